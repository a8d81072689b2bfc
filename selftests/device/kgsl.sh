#!/bin/sh
# SPDX-License-Identifier: MIT
# The command, and cat of the device, on an Adreno.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

kgsl=/sys/kernel/debug/sim_kgsl
adreno=$kgsl/kgsl-3d0
gate=/sys/class/kgsl/kgsl-3d0/perfcounter

remove_adreno() {
	[ ! -d $adreno ] || echo 'remove kgsl-3d0' >$kgsl/control
}

is_released() {
	[ "$(cat $adreno/files $adreno/reservations | tr -d '\n')" = 00 ]
}

# use_adreno NUMBER [SETTING]...: it is the only GPU, runs a game, and never sleeps.
use_adreno() {
	[ -e "${HWCPC_MODULES-}/sim_kgsl.ko" ] || skip "needs the simulated KGSL"
	[ -d $adreno ] || need_simulator
	trap 'remove_adreno && remove_gpus && add_gpu Mali-G610' EXIT
	[ ! -d $adreno ] || eventually is_released
	remove_adreno
	model=Adreno-$1
	shift
	add_gpu "$model" "$@"
	echo 3600000 >${gate%/*}/idle_timer
}

test_cat_gives_a_useful_capture() {
	use_adreno 740
	head -c 30000 /dev/hwcpc >run
	exits 0 hwcpc report --json run
	holds out '(.product | test("740")) and (.totals | .gpu_utilization > 0 and
		.gpu_utilization <= 100 and .fragment_rate > 0 and .read_bandwidth > 0 and
		.texture_l1_miss > 0)'
	eventually is_released
}

test_chip_ids() {
	for chip in 730:a7xx 740:a7xx 702:a6xx; do
		use_adreno "${chip%:*}" model=0
		exits 0 hwcpc info
		matches out "^GPU +$model .${chip#*:}"
	done
	# Only a5xx and a6xx have this counter.
	exits 0 hwcpc record -d 20ms -e HLSQ_QUADS -o run
}

test_a_closed_gate_is_named() {
	use_adreno 650 open=0
	refuses 1 "echo 1 > $gate" hwcpc record -d 20ms -o run
	has err "echo 0 > $gate"
	exits 1 cat /dev/hwcpc
	dmesg | tail -n 3 >log
	has log "echo 1 > $gate"
	same "$(cat $gate)" 0
	eventually is_released

	echo 1 >$gate
	exits 1 hwcpc record -o run -- sh -c "echo 0 >$gate; until [ \$(cat $adreno/files) = 0 ]; do
		echo work steady >$adreno/control; done"
	has err "echo 1 > $gate"
}

test_keeping_the_gpu_awake_is_said() {
	use_adreno 650 traced=0
	exits 0 hwcpc info
	has out awake
	exits 0 hwcpc record -d 20ms -o run
	exits 0 hwcpc report run
	has out awake

	use_adreno 650
	exits 0 env HWCPC_MODE=no-module hwcpc info
	has out awake
	exits 0 hwcpc info
	[ "$(cat $adreno/traced)" = 0 ] || lacks out awake
}

# counts_32 NUMBER MODE...
counts_32() {
	use_adreno "$1"
	echo work idle >$adreno/control
	shift
	for mode; do
		exits 0 env HWCPC_MODE="$mode" hwcpc32 record -F 50 -e SP.200,TP.201 -o run -- sh -c \
			"echo 'inject 10 200 5000000007 ; inject 9 201 3' >$adreno/control"
		exits 0 hwcpc report run
		matches out "^GPU +$model "
		matches out "^Sampling .* $mode"
		matches out ' 5,000,000,007 .*SP.200$'
		matches out ' 3 .*TP.201$'
	done
}

# The layout of the driver's arguments follows the thread that calls it.
test_a_32_bit_program_is_exact() {
	command -v hwcpc32 >/dev/null || skip "needs hwcpc32, which is built for x86-64 guests"
	counts_32 530 no-module
	counts_32 650 hand-over
	counts_32 830 hand-over
	counts_32 740 self-attach hand-over no-module

	# Explaining a refusal takes one more kind of call.
	echo 'hold 23 100' >$adreno/control
	refuses 1 "2 slots, of which the driver or other programs hold 1" \
		env HWCPC_MODE=hand-over hwcpc32 record -e VSC.1,VSC.2 -d 20ms -o run
	eventually is_released
}

run_tests "$@"
