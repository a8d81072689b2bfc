#!/bin/sh
# SPDX-License-Identifier: MIT
# perf stat and perf list on the PMU. pmu.c tests it where there is no perf.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

pmu=/sys/bus/event_source/devices/hwcpc
adreno=/sys/kernel/debug/sim_kgsl/kgsl-3d0

need_perf() {
	command -v perf >/dev/null || skip "there is no perf"
	[ -d $pmu ] || skip "the module has no PMU"
	need_simulator
}

# use_mali NAME: the only GPU, and idle.
use_mali() {
	need_perf
	add_gpu "$1"
	tell_gpu work idle
}

# compare EVENTS COUNTERS GPU: perf and a recording beside it give the same totals for some jobs.
compare() {
	exits 0 hwcpc record -F 100 -e "$2" -o run -- perf stat -a -x ';' -o counts -e "$1,cycles" \
		sh -c "for kind in steady geometry fragment compute; do
			echo job \$kind 2000 >$3/control
		done; sleep 0.5"
	is_whole run
	grep hwcpc/ counts | cut -d ';' -f 1 >perf
	jq '.totals[]' report >recorded
	diff recorded perf || fail "perf and the recording differ"
	matches perf '^[1-9]'
}

# names_are_exact GPU NAME: NAME counts the cycles of the jobs. Emulated, perf is too slow for all.
names_are_exact() {
	use_mali "$1"
	names=$(cd $pmu/events && printf '%s\n' * | grep -vE '\.unit$|^inexact$' |
		awk 'NR % 8 == 0 || /^gpu_|_by$/')
	compare "$(echo "$names" | sed 's|.*|hwcpc/&/|' | paste -s -d,)" "$(echo "$names" | tr -d _)" \
		$sim/mali0
	has counts "6400000;cycles;hwcpc/$2/;"
	matches counts '^[1-9][0-9]*;bytes;hwcpc/ext_bus_rd_by/;'
}

test_names_are_exact_on_a_job_manager() {
	names_are_exact Mali-G57 gpu_active_cy
}

# Its MaliGPUActiveCy reads another slot, and some counters have scales.
test_names_are_exact_with_a_command_stream() {
	names_are_exact Mali-G715 gpu_active_raw_cy
}

test_totals_are_exact_on_adreno() {
	need_perf
	trap 'echo remove kgsl-3d0 >$adreno/../control && add_gpu Mali-G610' EXIT
	[ ! -d $adreno ] || echo remove kgsl-3d0 >$adreno/../control
	add_gpu Adreno-740 clocks=0
	echo work idle >$adreno/control
	compare 'hwcpc/gpu_cycles/,{hwcpc/sp_busy_cycles/,hwcpc/block=0x109,slot=6/},hwcpc/bytes_written/' \
		GpuCycles,SP_BUSY_CYCLES,TP.6,bytes_written $adreno
	truth=$(awk '$1 == "adreno" && $2 == 10 { print $3 }' $adreno/truth)
	has counts "$truth;cycles;hwcpc/sp_busy_cycles/;"
	same "$(grep -c '^[1-9]' perf)" 4
}

test_list_shows_the_names_of_the_gpu_at_hand() {
	use_mali Mali-T760
	exits 0 perf list pmu
	has out hwcpc/gpu_active_cy/
	lacks out hwcpc/sp_busy_cycles/
	lacks out hwcpc/gpu_any_queue_active_cy/
}

test_intervals_add_up() {
	use_mali Mali-G610
	exits 0 perf stat -I 100 -x ';' -e hwcpc/gpu_active_cy/ sh -c "for i in 1 2 3; do
		echo job steady 2000 >$sim/mali0/control; sleep 0.1; done; sleep 0.5"
	same "$(awk -F ';' '{ sum += $2 } END { print sum, (NR > 1) }' err)" '4800000 1'
}

test_a_failed_dump_leaves_no_number() {
	use_mali Mali-G610
	exits 0 perf stat -a -x ';' -e hwcpc/gpu_active_cy/,hwcpc/inexact/ sh -c "
		for command in 'job steady 2000' fail; do echo \$command >$sim/mali0/control; done
		sleep 0.5"
	has err '<not counted>;cycles;hwcpc/gpu_active_cy/'
	matches err '^[1-9][0-9]*;samples;hwcpc/inexact/'
}

run_tests "$@"
