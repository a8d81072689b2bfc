#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc stat.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

kgsl=/sys/kernel/debug/sim_kgsl
control=$sim/mali0/control

need_adreno() {
	need_simulator
	trap 'echo remove kgsl-3d0 >$kgsl/control && add_gpu Mali-G610' EXIT
	[ ! -d $kgsl/kgsl-3d0 ] || echo remove kgsl-3d0 >$kgsl/control
	add_gpu "$@"
	control=$kgsl/kgsl-3d0/control
}

# says FILE PATTERN: as "matches" does, with a shell's pattern, but it starts no process.
says() {
	while read -r line; do
		# shellcheck disable=SC2254
		case $line in $2) return ;; esac
	done <"$1"
	fail "nothing matches '$2' in $1: $(cat "$1")"
}

# The work is steady, so that the time which a guest takes to start a command does not matter.
names_each_limit() {
	for pair in 'arithmetic-bound:bound by arithmetic' 'texture-bound:bound by texturing' \
		'memory-bound:bound by memory' 'geometry-bound:bound by geometry' \
		'cpu-bound:bound by the CPU' 'mixed:no clear limit: the load is mixed'; do
		echo "work ${pair%%:*}" >$control
		hwcpc stat -d 50ms -e GpuCycles 2>err
		says err "Reading     ${pair#*:}*"
	done
}

test_names_the_planted_limits_of_a_csf_mali() {
	need_idle_gpu
	names_each_limit
}

test_names_the_planted_limits_of_a_job_manager() {
	need_simulator
	echo 'add mali0 id=0x90930010 csf=0 release=r43 cores=0x5 slices=1' >$sim/control
	names_each_limit
}

test_names_the_planted_limits_of_an_adreno_and_yields_its_slots() {
	need_adreno Adreno-740
	names_each_limit
	echo 'work arithmetic-bound' >$control
	hwcpc stat -d 50ms -e PC.3,PC.4,PC.5,PC.6,PC.7,PC.8,PC.9,PC.10 2>err
	says err '*no slot is free*'
	says err "Reading     no clear limit: the counters for 'stalled on vertex fetch' were not*"
}

test_late_counts_are_counted_and_take_no_time() {
	need_idle_gpu
	hwcpc stat --json -I 20 -e core.17 -o run -- sh -c "echo said
		echo inject core 0 17 700 >$control; echo late core 0 17 300 3000 >$control" >out 2>err
	says err said
	hwcpc export run --events --format json >events
	# A guest may take 3 ms to end the command, so the wait is checked as well.
	jq -e --slurpfile events events 'def at($kind): first($events | .. | objects |
			select(.kind == $kind) | .time_ns);
		.totals == {"core.17": 1000} and ([.runs[0].intervals[].totals[]] | add) == 1000 and
		at("region_end") - at("mark") >= 10e6 and (.busy_before | not) and
		.known_ns <= at("region_end") - at("region_begin") - 10e6 and
		.reading.reason == "the GPU was idle, or nearly"' out >/dev/null || fail "$(cat out events)"
}

test_repeats_give_means_spread_and_the_ratio_of_sums() {
	need_idle_gpu
	# 10 of 100, then 900 of 900.
	exits 3 env HWCPC_MODE=no-module hwcpc stat -r 2 -e 'fe.4,share=100*fe.6/fe.4' -- sh -c "
		[ ! -e once ] && set 100 10 3 || set 900 900 0; : >once
		echo inject fe 0 4 \$1 >$control; echo inject fe 0 6 \$2 >$control; exit \$3"
	says err '500 *fe.4 *+- 113.14%'
	says err '91 *share *+- 115.71%'
	says err 'Caution     the command failed in 1 run'
	[ ! -s out ]
}

test_shows_only_what_was_asked_and_report_reads_the_same() {
	need_idle_gpu
	tell_gpu work memory-bound
	hwcpc stat -r 2 -e 'MaliGPUActiveCy,MaliALUUtil,MaliExtBus*By' -o run --log log -- true
	says log 'Caution     the GPU was *% busy before the command began*'
	says log 'Clock       800 MHz on average'
	says log 'Reading     bound by memory: memory bus stalled 5?%'
	says log '* MaliExtBusWrBy *+- *%'
	lacks log MaliTilerActiveCy
	hwcpc report run >out
	says out 'Reading     bound by memory: memory bus stalled 5?%'
}

test_overhead_runs_pairs_in_turns() {
	need_idle_gpu
	# shellcheck disable=SC2016
	hwcpc stat --overhead -r 2 -- sh -c 'printf %s "${HWCPC_MARK_FD:+sampled}-"' >out 2>err
	echo >>out
	says out sampled---sampled-
	says err 'Overhead    [+-]*%, * the noise of +- *'
}

test_a_failed_dump_is_said() {
	need_idle_gpu
	hwcpc stat -e GpuCycles -- sh -c "echo fail >$control" 2>err
	says err 'Caution     totals may be too low*'
}

run_tests "$@"
