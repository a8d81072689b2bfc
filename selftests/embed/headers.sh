#!/bin/sh
# SPDX-License-Identifier: MIT
# The module compiles and links, without a warning, for kernels on which no suite runs it.
# shellcheck source=selftests/embed/common.sh
. "$(dirname "$0")/common.sh"

test_arm32() {
	module_builds arm 6.1 CONFIG_ARM
}

test_arm64_5_10() {
	module_builds arm64 5.10 CONFIG_ARM64
}

test_16_kib_pages() {
	module_builds arm64 16k CONFIG_ARM64_16K_PAGES
}

test_newest_arm64() {
	module_builds arm64 newest CONFIG_ARM64
}

test_newest_x86_64() {
	module_builds x86_64 newest CONFIG_X86_64
}

run_tests "$@"
