#!/bin/sh
# SPDX-License-Identifier: MIT
# The command, and cat of the device, on the simulated panfrost.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

panfrost=/sys/kernel/debug/sim_panfrost

# use_panfrost PRODUCT: an idle GPU, and no other.
use_panfrost() {
	[ -e "${HWCPC_MODULES-}/sim_panfrost.ko" ] || skip "needs the simulated panfrost"
	need_simulator
	trap 'rmmod sim_panfrost; add_gpu Mali-G610' EXIT
	[ ! -d $panfrost ] || rmmod sim_panfrost
	add_gpu "Mali-$1-panfrost"
	node=$panfrost/renderD128
	echo work idle >$node/control
}

# is_exact PROGRAM: in each mode, on a GPU whose second core is missing.
is_exact() {
	use_panfrost G57
	for mode in self-attach hand-over no-module; do
		exits 0 env HWCPC_MODE=$mode "$1" record -e MaliGPUActiveCy,MaliFragActiveCy -o run -- \
			sh -c "echo inject fe 0 6 4000000007 >$node/control
				echo inject core 0 4 5 >$node/control
				echo inject core 2 4 70 >$node/control"
		is_whole run
		holds report "(.product | test(\"G57\")) and .mode == \"$mode\" and
			.totals == {MaliGPUActiveCy: 4000000007, MaliFragActiveCy: 75}"
	done
}

test_the_command_is_exact() {
	is_exact hwcpc
}

# DRM's version call has another layout for it.
test_a_32_bit_program_is_exact() {
	command -v hwcpc32 >/dev/null || skip "needs hwcpc32, which is built for x86-64 guests"
	is_exact hwcpc32
}

test_cat_records_the_gpu_that_panfrost_renumbers() {
	use_panfrost T600
	echo work steady >$node/control
	head -c 20000 /dev/hwcpc >run
	hwcpc report --json run -o report
	holds report '(.product | test("T600")) and .totals.MaliGPUActiveCy > 0'
}

run_tests "$@"
