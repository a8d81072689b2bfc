#!/bin/sh
# SPDX-License-Identifier: MIT
# Help, options, and what needs a module when there is none.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

need_no_module() {
	[ ! -e /dev/hwcpc ] || skip "the module is loaded"
}

test_help_lists_each_subcommand_and_each_has_its_own() {
	hwcpc --help >help
	for subcommand in info gpus list explain record report export decode; do
		matches help "^  $subcommand "
		exits 0 hwcpc $subcommand --help
		has out "Usage: hwcpc $subcommand"
		hwcpc help $subcommand | cmp - out
	done
}

test_version() {
	exits 0 hwcpc --version
	matches out '^hwcpc [0-9]+\.[0-9]+\.[0-9]+$'
}

test_wrong_arguments_are_named() {
	exits 2 hwcpc
	has err Usage
	refuses 2 "no subcommand 'reprot'" hwcpc reprot
	refuses 2 "no option '--jsno'" hwcpc report --jsno file
	refuses 2 "no option '-x'" hwcpc report -xy file
	refuses 2 '--json takes no value' hwcpc report --json=1 file
	refuses 2 '-F needs a value' hwcpc record -F
	refuses 2 '--gpu needs a value' hwcpc list --gpu
	refuses 2 'needs a FILE' hwcpc report
	refuses 2 "unexpected argument 'second'" hwcpc report first second
	refuses 2 "no format 'xml'" hwcpc export --format xml file
	refuses 2 'not the index of a GPU' hwcpc record --gpu Mali-G610
}

test_impossible_rates_and_durations() {
	for rate in 0 -5 100001 1MHz 0.0001 1e999; do
		refuses 2 "the rate '$rate' is impossible" hwcpc record -F $rate
	done
	for rate in '' fast nan inf 0x10 1,000 '10 000' 5ms; do
		refuses 2 "'$rate' is not a rate" hwcpc record -F "$rate"
	done
	for duration in 0 -1s 1ns 1e30; do
		refuses 2 "the duration '$duration' is impossible" hwcpc record -d $duration
	done
	for duration in '' s 1,5s 1m30s 5Hz; do
		refuses 2 "'$duration' is not a duration" hwcpc record -d "$duration"
	done
}

test_no_module() {
	need_no_module
	for subcommand in info list record; do
		refuses 1 'insmod hwcpc.ko' hwcpc $subcommand
	done
	refuses 1 '--gpu Mali-G610' hwcpc list
	exits 1 hwcpc info --json
	holds out '.gpus == []'
	exits 1 example-watch_counters
	has err 'insmod hwcpc.ko'
}

test_failed_start_touches_no_file_and_runs_nothing() {
	need_no_module
	echo precious >run.hwcpc
	refuses 1 insmod hwcpc record -F ' 10 KHz' -d '1.5 S' -- touch ran
	same "$(echo ./*)" './err ./out ./run.hwcpc'
	same "$(cat run.hwcpc)" precious
}

test_unwritable_output_is_an_error() {
	for subcommand in --help gpus 'list --gpu g610 --json'; do
		refuses 1 'No space left on device' sh -c "hwcpc $subcommand >/dev/full"
		refuses 1 'Bad file descriptor' sh -c "hwcpc $subcommand >&-"
	done
}

run_tests "$@"
