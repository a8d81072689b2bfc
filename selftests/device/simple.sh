#!/bin/sh
# SPDX-License-Identifier: MIT
# Configurations and CPU counters in captures, and the examples of the simple API.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

pmus=/sys/bus/event_source/devices

need_pmu() {
	hwcpc record -e CpuCycles -o /dev/null -- true 2>err || skip "$(cat err)"
}

# Shows two clusters, with a CPU each if there are two, whose "cycles" are page faults.
make_clusters() {
	[ -d $sim ] || skip "changes /sys, and so needs a guest"
	[ -d $pmus ] || skip "this kernel has no perf events"
	mount -t tmpfs none $pmus
	trap 'umount $pmus' EXIT
	for cpu in 0 1; do
		mkdir -p $pmus/$cpu/events $pmus/$cpu/format
		echo 1 >$pmus/$cpu/type
		echo $cpu >$pmus/$cpu/cpus
		echo config:0-15 >$pmus/$cpu/format/event
		echo event=0x2 >$pmus/$cpu/events/cpu_cycles
	done
}

test_a_configuration_chooses_counters_and_rate() {
	need_idle_gpu
	printf '\357\273\277{"GPU": ["gpuactivecy"],\r\n "rate": 20}\r\n' >config
	exits 0 hwcpc record --config config -o run -- sh -c "echo inject fe 0 4 77 >$sim/mali0/control"
	is_whole run
	holds report '.period_ns == 50000000 and .totals == {MaliGPUActiveCy: 77}'
	exits 0 hwcpc record --config config -F 10 -e tiler.4 -o run -- true
	is_whole run
	holds report '.period_ns == 100000000 and (.totals | length) == 2'
}

test_a_faulty_configuration_records_nothing() {
	printf '{\n  "gpu": [GpuCycles]\n}' >config
	refuses 1 'config:2:11: not valid JSON' hwcpc record --config config -o run
	printf '\377\376{\000}\000' >config
	refuses 1 'save it as UTF-8' hwcpc record --config config -o run
	echo '{"gpu": ["GpuCylces"]}' >config
	refuses 1 'did you mean GpuCycles' hwcpc record --config config -o run
	echo '{"cpu": ["Cycles"], "cpu_scope": "thread"}' >config
	refuses 2 'needs a command' hwcpc record --config config -o run
	refuses 1 'absent: No such file' hwcpc record --config absent -o run
	[ ! -e run ]
}

test_cpu_counters_are_a_second_layout() {
	make_clusters
	echo '{"cpu": ["Cycles", "Instructions"], "gpu": ["GpuCycles"]}' >config
	exits 0 hwcpc record --config config -o run -- sleep 0.1
	has err 'cannot count CpuInstructions'
	has err 'counted the command and its children, in user and kernel mode'
	is_whole run
	holds report '(.totals | keys) == ["CpuCycles", "GpuCycles"] and .totals.CpuCycles > 0'
	holds report '.cpu.samples > 0 and .cpu.multiplexed == 0 and .units.CpuCycles == "cycles"'
	hwcpc report run >text
	matches text 'CPU cycles +[0-9,]+ cycles +CpuCycles'

	hwcpc export run -o rows.csv
	same "$(head -n 1 rows.csv)" begin_ns,end_ns,flags,GpuCycles,CpuCycles
	same "$(awk -F, 'NF != 5 || (NR > 1 && ($3 ~ /^cpu/) != ($4 == ""))' rows.csv)" ''
	same "$(awk -F, 'NR > 1 { sum += $5 } END { print sum }' rows.csv)" \
		"$(jq .totals.CpuCycles report)"
	hwcpc export run -o rows.json
	holds rows.json "[.samples[].values.CpuCycles] | add == $(jq .totals.CpuCycles report)"
	hwcpc export run -e cpu-cycles -o rows.json
	holds rows.json "(.samples | length) == $(jq .cpu.samples report)"
	hwcpc report --json run -e GpuCycles -o report
	holds report '(.totals | keys) == ["GpuCycles"]'
	refuses 1 'CpuBranchMisses was not recorded' hwcpc report run -e CpuBranchMisses
}

# The command waits while a process that is not its child makes faults.
test_only_the_command_is_counted_unless_the_system_is() {
	make_clusters
	mkfifo go back
	for scope in command system; do
		echo "{\"cpu\": [\"Cycles\"], \"cpu_scope\": \"$scope\"}" >config
		(
			read -r _ <go
			for _ in $(seq 200); do
				(:)
			done
			echo >back
		) &
		exits 0 hwcpc record --config config -o run -- sh -c 'echo >go; read -r _ <back'
		is_whole run
		holds report ".product == null and (.cpu_scope | contains(\"$scope\"))"
		holds report "(.totals.CpuCycles > 2000) == (\"$scope\" == \"system\")"
	done
}

test_the_gpu_is_recorded_when_the_cpu_cannot_be() {
	make_clusters
	exits 0 hwcpc record -e GpuCycles,CpuCacheMisses -o run -- true
	has err 'cannot count CpuCacheMisses'
	is_whole run
	holds report '(.totals | keys) == ["GpuCycles"]'
	refuses 1 'cannot count CpuCacheMisses' hwcpc record -e CpuCacheMisses -o other -- true
	[ ! -e other ]
}

test_a_real_pmu_needs_no_gpu() {
	need_pmu
	[ ! -d $sim ] || need_simulator
	exits 0 hwcpc record -e 'Cpu*' -d 50ms -o run
	is_whole run
	holds report '.totals.CpuCycles > 0 and (.cpu_scope | contains("whole system"))'
	hwcpc report run >text
	lacks text GPU
	refuses 1 "only the CPU's counters" hwcpc report run -e GpuCycles
}

test_each_layer_has_an_example() {
	need_simulator
	add_gpu Mali-G610
	tell_gpu work steady
	exits 0 example-portable_counters
	matches out '^frame 2: ExternalMemoryReadBytes [1-9][0-9]*$'
	exits 0 example-mali_counters
	matches out '^Mali-G610 read [0-9.]+ bytes in each active cycle$'
	exits 0 example-g610_counters
	matches out '^GPU_ACTIVE \(fe block, slot 4\): [1-9]'

	remove_gpus
	add_gpu Mali-G57
	exits 0 example-portable_counters
	exits 0 example-mali_counters
	refuses 1 'needs a Mali-G610' example-g610_counters
}

run_tests "$@"
