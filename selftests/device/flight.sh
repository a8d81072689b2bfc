#!/bin/sh
# SPDX-License-Identifier: MIT
# The flight recorder.
# shellcheck source=selftests/common/events.sh
. "$(dirname "$0")/../common/events.sh"

# take_off NAME OPTION...: starts a recorder into the file NAME, and leaves its process id in $pid.
take_off() {
	name=$1
	shift
	hwcpc record -o "$name" "$@" 2>"$name.log" &
	pid=$!
	eventually grep -qs 'waiting for a trigger' "$name.log"
	eventually grep -q '^State:.S' /proc/$pid/status
}

status_of() {
	grep -E "^($2)" "/proc/$1/status"
}

test_a_hitch_in_a_long_run_is_saved_in_constant_memory() {
	need_idle_gpu
	tell_gpu work steady
	take_off marked --flight 200ms --after 100ms --trigger mark:hitch
	marked=$pid
	take_off run --flight 200ms --after 100ms --trigger 'MaliExtBusRdStallRate > 40'
	sleep 1
	memory=$(status_of $pid VmSize) switches=$(status_of $marked '.*ctxt_switches')
	sleep 6
	same "$(status_of $pid VmSize)" "$memory"
	# It has not run, and so has made no system call.
	same "$(status_of $marked '.*ctxt_switches')" "$switches"

	# The mark ends a sample, so that other work cannot dilute the hitch in a late one.
	tell_gpu work idle
	hwcpc mark hitch
	tell_gpu hitch 2000
	wait $pid
	wait $marked
	capture_holds marked 'window(200; 100)'
	capture_holds run 'window(200; 100) and trigger_ns ==
		[.samples[] | select(.values.MaliExtBusRdStallRate > 40)][0].begin_ns' MaliExtBusRdStallRate
}

test_the_first_mark_triggers_and_open_regions_stay_open() {
	for mode in self-attach no-module; do
		HWCPC_MODE=$mode exits 0 hwcpc record -F 100 -o run --flight 50ms --after 200ms \
			--trigger mark:late --trigger mark:later -- sh -ec '
			hwcpc mark --begin open; hwcpc mark --begin shut; hwcpc mark --end shut
			hwcpc mark early; sleep 0.3; hwcpc mark late; hwcpc mark later'
		matches err '^Trigger +mark:late, '
		capture_holds run 'window(50; 200) and
			events("trigger|region") == ["region_begin:open", "trigger:mark:late"]'
		lacks rows early
	done
}

test_the_signal_is_always_a_trigger() {
	for trigger in mark:never 'MaliGPUActiveCy < 0'; do
		take_off run -F 100 --flight 100ms --after 0 --trigger "$trigger"
		sleep 0.1
		kill -USR1 $pid
		wait $pid
		capture_holds run 'window(100; 0) and events("trigger") == ["trigger:signal"]'
		rm run.log
	done
}

test_a_tracepoint_is_waited_for_with_no_system_call() {
	need_idle_gpu
	need_tracer
	take_off run -F 100 -e GPUActiveCy --flight 200ms --after 100ms --trigger event:power:gpu_frequency
	sleep 0.3
	switches=$(status_of $pid '.*ctxt_switches')
	sleep 1.2
	same "$(status_of $pid '.*ctxt_switches')" "$switches"
	tell_gpu frequency 400
	wait $pid
	is_in_order run
	capture_holds run 'window(200; 100) and events("trigger|tracepoint")[:2] ==
		["tracepoint:power:gpu_frequency", "trigger:event:power:gpu_frequency"]'
	leaves_no_tracer
}

test_a_condition_brings_its_counters_and_keeps_its_bound() {
	need_idle_gpu
	set -- -F 100 -o run --flight 1s --after 0 -e 'MaliTilerActiveCy,twice=2 * GPUActiveCy'
	work="echo inject fe 0 4 50 >$sim/mali0/control"
	for trigger in 'twice >= 100' '-gpuactivecy-ExtBusRdBy<=-50'; do
		exits 0 hwcpc record "$@" --trigger "$trigger" -- sh -c "$work"
		has err "$trigger (it was"
	done
	exits 0 hwcpc record "$@" --trigger 'twice > 100' --trigger '-GPUActiveCy < -50' \
		--trigger 'ExtBusRdBy / ExtBusRdBy < 1' -- sh -c "$work"
	has err 'none fired'
}

test_an_inexact_sample_is_no_trigger() {
	need_idle_gpu
	tell_gpu protected on
	exits 0 hwcpc record -F 100 -d 50ms --flight 1s --trigger 'GPUActiveCy >= 0'
	matches err '^Intervals .* protected'
	has err 'none fired'
}

test_with_no_trigger_the_last_window_is_saved() {
	exits 7 hwcpc record -F 100 -o run --flight 100ms -- sh -c 'sleep 0.3; exit 7'
	matches err '^Trigger +none fired'
	capture_holds run 'events("trigger") == [] and .samples[-1].end_ns - .start_ns >= 100e6 and
		.samples[-1].end_ns - .samples[0].end_ns < 100e6'
	take_off stopped -F 100 --flight 100ms --trigger mark:never
	kill -INT $pid
	wait $pid
	is_whole stopped
}

test_a_gpu_that_goes_leaves_the_last_window() {
	need_idle_gpu
	take_off run -F 100 --flight 1min
	tell_gpu inject fe 0 4 77
	hwcpc mark counted
	remove_gpus
	exits 1 wait $pid
	has run.log 'the recording ended early'
	exits 0 hwcpc report --json run
	holds out '.end == "aborted" and .totals.MaliGPUActiveCy == 77'
}

test_a_faulty_trigger_changes_nothing() {
	echo precious >run
	set -- hwcpc record -o run --flight 1s
	refuses 1 "the trigger 'GPUActivCy > 1'" "$@" --trigger 'GPUActivCy > 1' -- touch ran
	refuses 1 "the trigger 'GPUPix,GPUPix > 1'" "$@" -e GPUPix --trigger 'GPUPix,GPUPix > 1'
	refuses 1 'ask for less time' hwcpc record -o run --flight 5h -- touch ran
	same "$(echo r*) $(cat run)" 'run precious'
}

run_tests "$@"
