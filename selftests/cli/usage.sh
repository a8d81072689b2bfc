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
	for subcommand in info gpus list explain stat record mark report diff export decode sessions monitor; do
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

test_faulty_triggers_and_events_are_named() {
	long=$(printf '%0128d' 0)
	for trigger in '' MaliGPUActiveCy mark 'a = 1' signals; do
		refuses 2 "'$trigger' is not a trigger" hwcpc record --flight 1s --trigger "$trigger"
	done
	for trigger in 'a >' 'a > b' 'a > 1 2' '1 < a < 2' 'a > nan' 'a >> 1' 'a > 1e999'; do
		refuses 2 "'$trigger' must end with" hwcpc record --flight 1s --trigger "$trigger"
	done
	refuses 2 'needs a counter before' hwcpc record --flight 1s --trigger ' > 1'
	refuses 2 'cannot be empty' hwcpc record --flight 1s --trigger mark:
	refuses 2 '128 bytes is too long' hwcpc record --flight 1s --trigger "Mark:$long"
	refuses 2 'event: needs a name' hwcpc record --flight 1s --trigger event:
	# shellcheck disable=SC2046
	refuses 2 'at most 15' hwcpc record --flight 1s $(seq -f --trigger=mark:%g 16)
	# shellcheck disable=SC2046
	refuses 2 'at most 16' hwcpc record --flight 1s $(seq -f '--trigger=a>%g' 17)
	refuses 2 '--trigger needs --flight' hwcpc record --trigger signal
	refuses 2 '--after needs --flight' hwcpc record --after 1s
	refuses 2 "the duration '0' is impossible" hwcpc record --flight 0
	refuses 2 "'soon' is not a duration" hwcpc record --flight 1s --after soon
	refuses 2 'more than a day' hwcpc record --flight 25h
	refuses 2 "cannot record the CPU's" hwcpc record --flight 1s -e CpuCycles
	refuses 2 'does not go with a trigger' hwcpc record --no-events --flight 1 --trigger mark:a
	refuses 2 'does not go with --jobs' hwcpc record --no-events --jobs
	refuses 2 '--event needs a name' hwcpc record --event ,
	refuses 2 'takes one tracepoint' hwcpc record --frame-event a:b,c:d
	refuses 2 "beside a GPU's counters" hwcpc record -e CpuCycles --span schedule
}

test_mark_checks_its_name_and_needs_nobody() {
	refuses 2 'needs one name' hwcpc mark
	refuses 2 'needs one name' hwcpc mark two words
	refuses 2 'cannot be empty' hwcpc mark ''
	refuses 2 '128 bytes is too long' hwcpc mark "$(printf '%0128d' 0)"
	refuses 2 'do not go together' hwcpc mark --begin --end name
	need_no_module
	exits 0 hwcpc mark "$(printf '%0127d' 0)"
	is_empty err
	exits 0 example-mark_frames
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
