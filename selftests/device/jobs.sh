#!/bin/sh
# SPDX-License-Identifier: MIT
# From the jobs of simulated processes, through record --jobs, to each process's totals.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

kgsl=/sys/kernel/debug/sim_kgsl

# use_gpu NAME: it is the only GPU, and idle. Sets a counter, and its rate in steady work.
use_gpu() {
	need_simulator
	node=$sim/mali0 counter=MaliGPUActiveCy per_ms=800000
	case $1 in
	Mali-G610)
		[ -d /sys/kernel/tracing/events/mali ] || skip "needs kbase's tracepoints in tracefs"
		;;
	Adreno-*)
		node=$kgsl/kgsl-3d0 counter=SP_BUSY_CYCLES per_ms=7180800
		trap 'echo remove kgsl-3d0 >$kgsl/control; add_gpu Mali-G610' EXIT
		;;
	esac
	add_gpu "$1"
	echo work idle >$node/control
	# After a sleep, this Adreno's samples say that its counters may have restarted.
	[ $node = $sim/mali0 ] || echo 3600000 >/sys/class/kgsl/kgsl-3d0/idle_timer
	export node
}

# Two processes take turns. A mark waits for a dump, so one parts the turns however slow the guest.
write_turns() {
	cat >turns <<-'END'
	play() {
		printf %s "$1" >/proc/self/comm
		read -r pid _ </proc/self/stat
		echo "$pid" >"$1.pid"
		while read -r us; do
			echo "job steady $us" >"$node/control"
			echo gap >/dev/hwcpc
			echo >&3
		done
	}
	exec 3<>over
	play red <to-red &
	play blue <to-blue &
	exec 4>to-red 5>to-blue
	for turn in 1 2; do
		echo "${turn}000" >&4 && read -r _ <&3
		echo "${turn}5000" >&5 && read -r _ <&3
	done
	exec 4>&- 5>&-
	wait
	END
	mkfifo to-red to-blue over
}

# No periodic sample comes in time to part two jobs.
record_by_process() {
	exits 0 hwcpc record --jobs -F 0.01 -e "$counter" -o run -- sh "$@"
	hwcpc report --by process --json run -o report
}

turns_are_exact() {
	use_gpu "$1"
	write_turns
	for mode in self-attach hand-over; do
		export HWCPC_MODE=$mode
		record_by_process turns
		read -r red <red.pid
		read -r blue <blue.pid
		holds report ".mode == \"$mode\" and .totals.$counter == 43 * $per_ms and
			[.rows[] | select(.kind != \"none\") | [.name, .pid, .jobs, .exact, .values[]]] ==
			[[\"red\", $red, 2, true, 3 * $per_ms], [\"blue\", $blue, 2, true, 40 * $per_ms]]"
	done
}

test_turns_are_exact_on_a_job_manager() {
	turns_are_exact Mali-G57
}

test_turns_are_exact_on_csf() {
	turns_are_exact Mali-G610
}

test_turns_are_exact_on_adreno() {
	turns_are_exact Adreno-740
}

# overlap_is_shared GPU BEGIN END: a job runs wholly inside another process's, which does no work.
overlap_is_shared() {
	use_gpu "$1"
	record_by_process -c "echo $2 >$node/control
		(echo job steady 5000 1 >$node/control)
		echo gap >/dev/hwcpc
		echo $3 >$node/control"
	holds report "([.rows[] | select(.kind == \"shared\") | .values[]] | add) == 5 * $per_ms and
		([.rows[] | select(.kind == \"process\")] |
		 length == 2 and all((.exact | not) and (.values.$counter // 0) == 0))"
}

test_overlap_is_shared_on_a_job_manager() {
	overlap_is_shared Mali-G57 'slot start 0' 'slot stop 0'
}

test_overlap_is_shared_on_csf() {
	overlap_is_shared Mali-G610 'slot start 0' 'slot stop 0'
}

test_overlap_is_shared_on_adreno() {
	overlap_is_shared Adreno-740 'submit 0' 'retire 0'
}

test_a_driver_without_its_tracepoints_is_refused() {
	need_idle_gpu
	tell_gpu tracepoints off
	refuses 1 MALI_SYSTEM_TRACE hwcpc record --jobs -o run -d 1ms
	[ ! -e run ] || fail "it left a capture"
}

test_panfrost_is_refused() {
	[ -e "${HWCPC_MODULES-}/sim_panfrost.ko" ] || skip "needs the simulated panfrost"
	need_simulator
	trap 'rmmod sim_panfrost; add_gpu Mali-G610' EXIT
	add_gpu Mali-G57-panfrost
	refuses 1 "panfrost's jobs are not supported" hwcpc record --jobs -o run -d 1ms
}

run_tests "$@"
