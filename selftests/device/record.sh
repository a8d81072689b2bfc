#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc record, and cat of the device.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

# A command that makes the GPU count so many active cycles.
count() {
	echo "echo inject fe 0 4 $1 >$sim/mali0/control"
}

test_duration_and_rate() {
	exits 0 hwcpc record -F 0.2kHz -d 300ms -o run
	is_empty out
	is_whole run
	holds report '.period_ns == 5000000 and .duration_ns >= 290000000'
	matches err "^Samples +$(jq .samples report) in .* of the 200 Hz asked for"
	matches err "^Intervals +$(jq .stretched report) stretched"
	matches err '^Sampler +cost [0-9.]+% of a CPU'
	matches err '^Recorder +cost [0-9.]+% of a CPU'
	lacks err "$(printf '\r')"
}

test_a_command_is_counted_exactly() {
	need_idle_gpu
	tell_gpu inject fe 0 4 999
	exits 0 hwcpc record -F 1 -e MaliGPUActiveCy -e 'extbus*by' -- sh -c "$(count 12345); echo said"
	same "$(cat out)" said
	is_whole run.hwcpc
	holds report '.totals == {MaliGPUActiveCy: 12345, MaliExtBusRdBy: 0, MaliExtBusWrBy: 0}'
}

test_a_command_gives_its_status() {
	exits 7 hwcpc record -o run sh -c 'exit 7'
	is_whole run
	exits 137 hwcpc record -o run -- sh -c 'kill -KILL $$'
	is_whole run
}

test_a_command_outlives_the_duration() {
	exits 5 hwcpc record -d 10ms -o run -- sh -c 'until grep -q waiting err; do sleep 0.1; done; exit 5'
	is_whole run
}

test_only_the_capture_reaches_standard_output() {
	exits 0 hwcpc record -o - -- echo said
	has err said
	is_whole out
	hwcpc record -o - -- sh -c 'echo said; echo said >&2' >merged 2>&1
	is_whole merged
	hwcpc record -o closed -- true <&- >&- 2>&-
	is_whole closed
	hwcpc record -d 50ms -o - | hwcpc report --json - >piped
	holds piped '.end == "whole"'
}

test_each_signal_leaves_a_whole_capture() {
	for signal in INT TERM HUP; do
		hwcpc record -o $signal &
		eventually has_samples $signal
		kill -$signal $!
		wait $!
		is_whole $signal
	done
}

test_a_signal_reaches_the_command() {
	hwcpc record -o run -- sleep 500 &
	eventually has_samples run
	kill -TERM $!
	exits 143 wait $!
	is_whole run
}

test_an_earlier_capture_is_kept() {
	hwcpc record -o run -- true
	chmod 600 run
	cp run first
	ln -s run link
	exits 0 hwcpc record -o link -- true
	has err run.old
	cmp first run.old
	echo precious >run.old.1
	exits 0 hwcpc record -d 1ms -o run
	cmp first run.old.2
	same "$(cat run.old.1)" precious
	is_whole link
	same "$(stat -c %a run) $(readlink link)" '600 run'
}

test_a_failed_start_changes_nothing() {
	mkdir captures
	echo newer >captures/run
	echo older >captures/run.old
	for name in run new; do
		refuses 127 'cannot run no-such-program' hwcpc record -o captures/$name no-such-program
		refuses 126 'Permission denied' hwcpc record -o captures/$name -- captures/run
		refuses 1 MaliGPUActiveCy hwcpc record -o captures/$name -e MaliGPUActivCy
	done
	refuses 1 'cannot create absent/run' hwcpc record -o absent/run -- touch captures/ran
	refuses 1 'Is a directory' hwcpc record -o captures
	same "$(echo captures/*) $(cat captures/* | xargs)" 'captures/run captures/run.old newer older'
}

test_a_terminal_gets_progress_and_no_capture() {
	refuses 1 'is a terminal' hwcpc record -o /dev/ptmx
	refuses 1 'standard output is a terminal' sh -c 'hwcpc record -o - >/dev/ptmx'
	command -v script >/dev/null || skip "needs script"
	SHELL=/bin/sh script -qec 'hwcpc record -d 300ms -o run' screen
	matches screen 'Recording: [0-9.]+ s, [0-9,]+ samples'
	is_whole run
}

test_a_full_disk_leaves_what_was_recorded() {
	refuses 1 'cannot write /dev/full: No space left on device' hwcpc record -o /dev/full
	mkdir small
	mount -t tmpfs -o size=32k small small
	trap 'umount small' EXIT
	refuses 1 'cannot write small/run: No space left on device' hwcpc record -o small/run
	refuses 0 'was cut' hwcpc report --json small/run
	holds out '.samples > 0'

	cp small/run first
	refuses 1 'No space left on device' hwcpc record -o small/run
	cmp first small/run
	same "$(echo small/*)" small/run
}

test_a_closed_pipe_ends_the_recording() {
	{ hwcpc record -o - 2>err || echo $? >status; } | head -c 100 >/dev/null
	has err 'Broken pipe'
	same "$(cat status)" 1
}

test_a_gpu_that_goes_leaves_what_was_recorded() {
	need_idle_gpu
	hwcpc record -o run 2>log &
	eventually has_samples run
	sh -c "$(count 77)"
	remove_gpus
	exits 1 wait $!
	has log 'the recording ended early'
	refuses 0 'the recording ended early' hwcpc report --json run
	holds out '.end == "aborted" and .totals.MaliGPUActiveCy == 77'
}

test_off_failed_and_late_intervals_are_told_apart() {
	need_idle_gpu
	hwcpc record -F 100 -e MaliGPUActiveCy -o run 2>log &
	eventually has_samples run
	tell_gpu delay 50000
	eventually has_samples run stretched
	tell_gpu fail
	eventually has_samples run failed
	tell_gpu reset
	tell_gpu power off
	eventually has_samples run off
	kill $!
	wait $!
	matches log '^Intervals +[1-9].* stretched \([1-9].* late.* [1-9][0-9,]* failed.* powered off'
	same "$(hwcpc report run | grep ^Intervals)" "$(grep ^Intervals log)"
}

test_unknown_gpu_records() {
	need_simulator
	echo 'add mali0 id=0x7ff70000' >$sim/control
	exits 0 hwcpc record -- sh -c "$(count 42)"
	has err 0x7ff70000
	is_whole run.hwcpc
	holds report '.product == "0x7ff70000" and .totals["fe.4"] == 42'
}

counted() {
	hwcpc report --json "$1" 2>/dev/null | grep -q "\"MaliGPUActiveCy\": $2,"
}

test_killed_cat_is_one_note_and_success() {
	need_idle_gpu
	cat /dev/hwcpc >run &
	eventually has_samples run
	sh -c "$(count 500)"
	eventually counted run 500
	kill -KILL $!
	exits 137 wait $!
	refuses 0 'was cut' hwcpc report run
	matches out ' 500 cycles +MaliGPUActiveCy$'
}

test_export_follows_the_device_until_interrupted() {
	hwcpc export /dev/hwcpc --format json -e MaliGPUActiveCy >rows 2>log &
	eventually grep -q begin_ns rows
	kill -INT $!
	wait $!
	holds rows '.end == "cut" and (.samples | length) > 0'
}

run_tests "$@"
