#!/bin/sh
# SPDX-License-Identifier: MIT
# The fuzzers' harnesses, on their seeds and on all that they have found. "make fuzz" looks for more.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

replay() {
	"replay-$1" "$selftests/fuzz/corpus/$1"/*
}

test_captures() {
	replay capture
}

test_configurations() {
	replay configuration
}

test_databases() {
	replay database
}

test_raw_dumps() {
	replay dump
}

test_equations() {
	replay equation
}

run_tests "$@"
