#!/bin/sh
# SPDX-License-Identifier: MIT
# What info, report and export show of an Adreno, and that its presets can be recorded.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

remove_adreno() {
	[ ! -d /sys/kernel/debug/sim_kgsl/kgsl-3d0 ] ||
		echo 'remove kgsl-3d0' >/sys/kernel/debug/sim_kgsl/control
}

# use_adreno NAME [SETTING]...: the only GPU, until the test ends.
use_adreno() {
	need_simulator
	trap 'remove_adreno && add_gpu Mali-G610' EXIT
	remove_adreno
	add_gpu "$@"
}

test_info_describes_the_chip_and_says_when_it_is_kept_awake() {
	use_adreno Adreno-730
	exits 0 hwcpc info --raw
	has out 'Adreno-730 (a7xx architecture), id 0x07030001'
	has out '4 shader cores, 256-bit bus'
	matches out '^Driver +kgsl at /dev/kgsl-3d0$'
	matches out 'chip_id +0x7030001'
	lacks out Topology
	if grep -q 'the kernel has no tracepoints' out; then has out awake; else lacks out awake; fi
	exits 0 env HWCPC_MODE=no-module hwcpc info
	has out 'sampling keeps the GPU awake'
	exits 0 env HWCPC_MODE=no-module hwcpc record -d 10ms -o run
	has err 'sampling keeps the GPU awake'
	exits 0 hwcpc report --json run
	holds out '.keeps_awake and (.gpu | .driver == "kgsl" and .cores == 4 and .core_mask == null)'
}

has_shaded() {
	hwcpc report --json run 2>/dev/null | grep -q '"fragments": [1-9]'
}

test_a_capture_by_cat_shows_every_metric_of_the_default_preset() {
	for chip in Adreno-530 Adreno-630 Adreno-702 Adreno-740 Adreno-840; do
		use_adreno $chip
		cat /dev/hwcpc >run &
		eventually has_shaded
		kill $!
		wait $! || true
		names=$(hwcpc explain default | sed -n 's/^.\{12\}\([A-Za-z0-9_]*\): .*/"\1"/p')
		same "$(echo "$names" | wc -l)" 12
		exits 0 hwcpc report --json run
		holds out "[.totals[$(echo "$names" | paste -s -d,)]] | all(. != null)"
		holds out '.totals.texture_l1_miss > 0 and .totals.gpu_utilization > 0'
	done
}

test_every_preset_finds_its_slots() {
	for chip in Adreno-530 Adreno-630 Adreno-650 Adreno-740 Adreno-840; do
		use_adreno $chip
		for preset in $(hwcpc list | sed -n 's/^Presets for -e://p' | tr -d ,); do
			exits 0 hwcpc record -d 1ms -e "$preset" -o run
		done
		same "$preset" portable
	done
}

test_an_unlisted_chip_with_no_binning_pipe_records_the_default_preset() {
	use_adreno Adreno-730 id=0x07010000 model=710 bv=0
	exits 0 hwcpc record -d 10ms -e default -o run
	exits 0 hwcpc report run
	matches out '^GPU +Adreno.*710.* \(a7xx architecture\), id 0x07010000$'
	matches out 'Shaders busy +- %'
}

run_tests "$@"
