#!/bin/sh
# SPDX-License-Identifier: MIT
# What hwcpc record takes from tracefs, and what it leaves there.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

tracefs=/sys/kernel/tracing
# Renaming a task calls this function, which fires the tracepoint.
function=__set_task_comm

need_tracefs() {
	[ -d $tracefs/events/task ] || skip "needs tracefs"
}

# Leaves the capture "run" in the file "json".
export_run() {
	hwcpc export --format json -e MaliGPUActiveCy -o json run
	holds json '[.events[].time_ns] | . == sort'
}

tracefs_state() (
	cd $tracefs
	ls instances
	for file in kprobe_events current_tracer trace_clock tracing_on set_event set_ftrace_filter \
		options/overwrite; do
		[ ! -e $file ] || cat $file
	done
	# In pages. The kernel puts off allocating them until anything is traced.
	echo $(($(sed 's/.*expanded: \(.*\))/\1/' buffer_size_kb) / 4))
)

# Starts a recording with these options, and waits until it runs. Sets $recorder and $workload.
start_recording() {
	rm -f started
	# shellcheck disable=SC2016
	hwcpc record -F 5 "$@" -- sh -c 'echo $$ >started; exec sleep 600' &
	recorder=$!
	eventually test -s started
	workload=$(cat started)
}

test_a_tracepoint_falls_inside_its_span() {
	need_tracefs
	before=$(tracefs_state)
	# shellcheck disable=SC2016
	exits 0 hwcpc record -F 100 --span $function --frame-event TASK_RENAME -o run -- \
		sh -c 'echo $$; printf renamed >/proc/$$/comm; ls -l /proc/$$/fd; :'
	lacks out tracing
	export_run
	holds json "[.events[] | select(.track == $(head -n 1 out))][-3:] |
		map([.kind, .name]) == [[\"span_begin\", \"$function\"],
			[\"frame\", \"task:task_rename\"], [\"span_end\", \"$function\"]] and
		(.[1].detail | contains(\"newcomm=renamed\"))"
	same "$(tracefs_state)" "$before"
}

test_what_a_kill_leaves_is_cleared_and_nothing_else() {
	need_tracefs
	trap 'kill ${survivor-} 2>/dev/null || true; wait; rmdir $tracefs/instances/hwcpc_mine
		[ ! -e $tracefs/kprobe_events ] || echo -:mine >>$tracefs/kprobe_events' EXIT
	mkdir $tracefs/instances/hwcpc_mine
	[ ! -e $tracefs/kprobe_events ] || echo p:mine vfs_statfs >>$tracefs/kprobe_events
	before=$(tracefs_state)
	start_recording --event task:task_rename -o run
	survivor=$workload
	with_survivor=$(tracefs_state)

	start_recording --span $function -o killed
	kill -KILL $recorder "$workload"
	wait $recorder || true
	[ "$(tracefs_state)" != "$with_survivor" ] || fail "the kill left nothing"
	exits 0 hwcpc record -d 1ms -o plain
	same "$(tracefs_state)" "$with_survivor"

	printf survived >/proc/self/comm
	kill "$survivor"
	wait
	export_run
	has json newcomm=survived
	same "$(tracefs_state)" "$before"
}

test_the_graph_tracer_is_not_taken_from_its_user() {
	need_tracefs
	[ ! -e $tracefs/kprobe_events ] || skip "this kernel's spans use kprobes"
	trap 'echo nop >$tracefs/current_tracer; : >$tracefs/set_ftrace_filter; : >$tracefs/trace' EXIT
	echo precious >$tracefs/trace_marker
	refuses 1 "in use: see $tracefs/trace" hwcpc record --span $function -d 1ms -o run
	has $tracefs/trace precious

	echo vfs_statfs >$tracefs/set_ftrace_filter
	echo function >$tracefs/current_tracer
	before=$(tracefs_state)
	refuses 1 "in use: see $tracefs/current_tracer" hwcpc record --span $function -d 1ms -o run
	same "$(tracefs_state)" "$before"
}

test_a_csf_job_is_a_stay_on_a_slot() {
	need_tracefs
	need_idle_gpu
	tell_gpu slot start 2
	# shellcheck disable=SC2016
	exits 0 hwcpc record -F 20 --jobs --event csg_slot_running -o run -- sh -c '
		echo $$
		printf game >/proc/$$/comm
		for command in "slot stop 2" "job steady 1000 1" "job steady 1000 1"; do
			echo "$command" >"$0"
		done' $sim/mali0/control
	export_run
	jq --argjson pid "$(cat out)" '[.events[] | select(.kind | startswith("job_")) |
		select(.pid == $pid and .name == "game")]' json >stays
	holds stays '.[0] | [.kind, .track] == ["job_end", 2]'
	holds stays 'map(select(.track == 1)) | map(.kind[4:]) == ["begin", "end", "begin", "end"] and
		.[0].value == .[1].value and .[1].value != .[2].value and
		.[1].time_ns - .[0].time_ns > 900000'
	holds json '[.events[] | select(.name == "mali:mali_CSG_SLOT_RUNNING")] |
		length == 2 and all(.detail | contains("slot=1"))'
}

test_csf_jobs_need_their_tracepoints() {
	need_tracefs
	need_idle_gpu
	tell_gpu tracepoints off
	refuses 1 CONFIG_MALI_SYSTEM_TRACE hwcpc record --jobs -d 1ms -o run
	[ ! -e run ] || fail "it made a capture"
}

# Load one with selftests/vm --driver. Opening a context makes it allocate pages.
test_arms_own_kbase() {
	need_tracefs
	if [ -d $sim/mali0 ] || [ ! -e /dev/mali0 ]; then
		skip "needs Arm's own kbase"
	fi
	exits 0 hwcpc record -F 100 --span kbase_create_context --span kbase_hwcnt_accumulator_dump \
		--event mali:mali_total_alloc_pages_change -o run -- hwcpc record -d 50ms -o inner
	export_run
	for name in kbase_create_context kbase_hwcnt_accumulator_dump; do
		holds json "[.events[] | select(.name == \"$name\")] | group_by(.value) |
			any(map(.kind) == [\"span_begin\", \"span_end\"])"
	done
	holds json '[.events[].name] | index("kbase_create_context") <
		rindex("mali:mali_total_alloc_pages_change")'
	# shellcheck disable=SC2016
	holds json '.samples as $all | [.events[] | select(.name == "kbase_create_context").time_ns] |
		min > $all[0].begin_ns and max < $all[-1].end_ns'
}

run_tests "$@"
