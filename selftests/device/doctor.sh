#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc doctor, with its trial sample and its measurements.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

test_both_paths_agree_on_a_busy_gpu() {
	need_idle_gpu
	tell_gpu work steady
	exits 0 hwcpc doctor --measure --json --module "$HWCPC_MODULES/hwcpc.ko"
	holds out '.comparison.verdict == "agree" and .comparison.counting > 50 and
		([.speeds[] | select(.top_rate_hz > 0 and .latency_median_ns > 0) | .path] ==
			["ioctl", "direct"]) and
		any(.checks[]; .topic == "trial" and (.text | test("Mali-G610.*direct"))) and
		all(.checks[]; .topic != "module" or .level == "ok")'
}

test_an_idle_gpu_proves_nothing() {
	need_idle_gpu
	exits 1 hwcpc doctor --measure -d 100ms
	has out 'the GPU was idle, which proves nothing'
	lacks out agree
	exits 0 env HWCPC_MODE=no-module hwcpc doctor --measure -d 100ms
	has out 'no direct path to compare, since it needs the module'
	has out 'top rate'
}

test_a_driver_that_fails_the_trial() {
	need_simulator
	echo 'add mali0 release=mute' >$sim/control
	exits 1 hwcpc doctor
	matches out '^FAULT +trial +GPU 0 cannot be sampled'
}

test_the_gate_of_an_adreno() {
	[ -e "${HWCPC_MODULES-}/sim_kgsl.ko" ] || skip "needs the simulated KGSL"
	need_simulator
	trap 'echo "remove kgsl-3d0" >/sys/kernel/debug/sim_kgsl/control; add_gpu Mali-G610' EXIT
	add_gpu Adreno-740 open=0
	exits 1 hwcpc doctor
	has out 'echo 1 | sudo tee /sys/class/kgsl/kgsl-3d0/perfcounter'
	same "$(cat /sys/class/kgsl/kgsl-3d0/perfcounter)" 0
	echo 1 >/sys/class/kgsl/kgsl-3d0/perfcounter
	exits 0 hwcpc doctor --measure -d 100ms
	has out 'since only kbase has one'
	has out 'top rate'
}

run_tests "$@"
