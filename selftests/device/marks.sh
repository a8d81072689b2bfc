#!/bin/sh
# SPDX-License-Identifier: MIT
# Marks from programs, and the events that hwcpc record adds to its samples.
# shellcheck source=selftests/common/events.sh
. "$(dirname "$0")/../common/events.sh"

inject="echo inject fe 0 4"

test_a_region_has_its_own_counts_in_each_mode() {
	need_idle_gpu
	for mode in self-attach hand-over no-module; do
		HWCPC_MODE=$mode exits 0 hwcpc record -F 1 -o run -- sh -ec "
			exec 3>$sim/mali0/control
			$inject 1 >&3; hwcpc mark --begin 'a b'
			$inject 20 >&3; hwcpc mark --end 'a b'
			$inject 300 >&3; hwcpc mark last"
		matches err '^Events +[0-9]+ recorded, 0 lost'
		exported run
		events_are 'mark|region' 'region_begin:a b region_end:a b mark:last'
		holds rows '[.samples[].values.MaliGPUActiveCy | select(. > 0)] == [1, 20, 300]'
	done
}

test_only_a_recorded_program_marks_with_no_privilege() {
	setpriv --reuid 65534 true 2>/dev/null || skip "needs util-linux's setpriv"
	refuses 1 'no permission to write to /dev/hwcpc' setpriv --reuid 65534 hwcpc mark a
	exits 0 setpriv --reuid 65534 example-mark_frames
	for mode in self-attach no-module; do
		HWCPC_MODE=$mode hwcpc record -F 10 -o run -- setpriv --reuid 65534 example-mark_frames
		exported run
		holds rows '[.events[] | select(.name == "frame" or .name == "shadows")] | length == 30'
	done
}

test_any_process_marks_through_the_device() {
	exits 0 hwcpc mark nobody-listens
	is_empty err
	hwcpc record -F 10 -o run -- env -u HWCPC_MARK_FD hwcpc mark outside
	exported run
	events_are mark mark:outside
}

test_no_events_leaves_marks_out() {
	exits 0 hwcpc record --no-events -F 10 -o run -- hwcpc mark unheard
	lacks err Events
	exported run
	holds rows '.events | length == 0'
}

test_tracepoints_and_marks_are_merged() {
	need_idle_gpu
	need_tracer
	exits 0 hwcpc record -F 100 --event power:gpu_frequency -o run -- sh -c \
		"hwcpc mark a; echo frequency 400 >$sim/mali0/control; hwcpc mark b"
	exported run
	events_are 'mark|tracepoint' \
		'mark:a tracepoint:power:gpu_frequency tracepoint:power:gpu_frequency mark:b'
	matches err "^Events +$(jq '.events | length' rows) recorded, 0 lost"
	exits 0 hwcpc record -F 1 --frame-event power:gpu_frequency -o run -- sh -c \
		"echo frequency 800 >$sim/mali0/control"
	exported run
	events_are frame 'frame:power:gpu_frequency frame:power:gpu_frequency'
	leaves_no_tracer
}

test_an_unknown_name_changes_nothing() {
	need_tracer
	echo precious >run
	refuses 1 no_such hwcpc record -o run --event power:no_such -- touch ran
	refuses 1 no_such hwcpc record -o run --frame-event power:no_such -- touch ran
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
