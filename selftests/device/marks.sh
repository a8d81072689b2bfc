#!/bin/sh
# SPDX-License-Identifier: MIT
# Marks from programs, and the events that hwcpc record adds to its samples.
# shellcheck source=selftests/common/events.sh
. "$(dirname "$0")/../common/events.sh"

inject="echo inject fe 0 4"

test_a_region_has_its_own_counts_with_the_module_or_without() {
	need_idle_gpu
	for mode in self-attach no-module; do
		HWCPC_MODE=$mode exits 0 hwcpc record -F 1 -o run -- sh -ec "
			exec 3>$sim/mali0/control
			$inject 1 >&3; hwcpc mark --begin 'a b'
			$inject 20 >&3; hwcpc mark --end 'a b'
			$inject 300 >&3; hwcpc mark last"
		matches err '^Events +[0-9]+ recorded, 0 lost'
		capture_holds run '
			events("mark|region") == ["region_begin:a b", "region_end:a b", "mark:last"] and
			[.samples[].values.MaliGPUActiveCy | select(. > 0)] == [1, 20, 300]'
	done
}

test_only_a_recorded_program_marks_with_no_privilege() {
	setpriv --reuid 65534 true 2>/dev/null || skip "needs util-linux's setpriv"
	need_idle_gpu
	refuses 1 'no permission to write to /dev/hwcpc' setpriv --reuid 65534 hwcpc mark a
	for mode in self-attach no-module; do
		HWCPC_MODE=$mode exits 0 hwcpc record -F 10 -- setpriv --reuid 65534 example-mark_frames
		matches err '^Events +30 recorded'
	done
}

test_any_process_marks_every_session_that_takes_events() {
	exits 0 hwcpc mark nobody-listens
	is_empty err
	hwcpc record -F 1 -o hears -- hwcpc record -F 1 --no-events -o deaf -- \
		env -u HWCPC_MARK_FD hwcpc mark outside
	strings hears >heard
	has heard outside
	strings deaf >heard
	lacks heard outside
}

test_tracepoints_and_marks_are_merged() {
	need_idle_gpu
	need_tracer
	tracepoint='"tracepoint:power:gpu_frequency"'
	exits 0 hwcpc record -F 100 -e GPUActiveCy --event power:gpu_frequency -o run -- sh -c \
		"hwcpc mark a; echo frequency 400 >$sim/mali0/control; hwcpc mark b"
	is_in_order run
	capture_holds run "
		events(\"mark|tracepoint\") == [\"mark:a\", $tracepoint, $tracepoint, \"mark:b\"] and
		(.events | length) == $(sed -n 's/^Events *\([0-9]*\) recorded, 0 lost/\1/p' err)"
	leaves_no_tracer
}

test_with_no_module_frames_and_csf_jobs_are_traced() {
	need_idle_gpu
	need_tracer
	HWCPC_MODE=no-module hwcpc record -F 10 --jobs --frame-event power:gpu_frequency -o run -- \
		sh -c "exec >$sim/mali0/control; echo frequency 400; echo job steady 2000"
	strings run >texts
	has texts traced
	capture_holds run '(events("frame") | length) == 2 and (events("job") | length) == 2'
}

test_an_unknown_name_changes_nothing() {
	need_tracer
	echo precious >run
	refuses 1 no_such hwcpc record -o run --event power:no_such -- touch ran
	refuses 1 no_such hwcpc record -o run --flight 1 --trigger event:power:no_such -- touch ran
	exits 1 hwcpc record -o run --span no_such -- touch ran
	same "$(echo r*) $(cat run)" 'run precious'
	leaves_no_tracer
}

test_the_tracer_goes_on_every_way_out() {
	need_tracer
	hwcpc record --event power:gpu_frequency -o - 2>err | head -c 100 >/dev/null
	has err 'Broken pipe'
	leaves_no_tracer
	for signal in TERM KILL; do
		hwcpc record -F 100 --event power:gpu_frequency -o $signal &
		eventually has_samples $signal
		kill -$signal $!
		wait $! || hwcpc record -o /dev/null -- true
		leaves_no_tracer
	done
}

run_tests "$@"
