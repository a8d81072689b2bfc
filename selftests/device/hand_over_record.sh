#!/bin/sh
# SPDX-License-Identifier: MIT
# The command in hand-over mode, with standard error merged into its output as adb does.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

export HWCPC_MODE=hand-over

test_notes_stay_out_of_the_capture() {
	need_simulator
	add_gpu Mali-T860
	exits 0 hwcpc record -e portable -d 10ms -o -
	has err 'left out'
	matches err 'hand-over'
	hwcpc record -e 'portable,Cpu*' -o - -- sh -c 'echo said >&2' >merged 2>&1
	is_whole merged
}

test_a_failure_to_start_is_still_told() {
	exits 1 sh -c 'hwcpc record --gpu 15 -o - 2>&1'
	has out 'no GPU number 15'
}

# The driver is called on the program's thread, and so through its entry for 32-bit callers.
test_a_32_bit_program_is_exact() {
	command -v hwcpc32 >/dev/null || skip "needs hwcpc32, which is built for x86-64 guests"
	need_simulator
	# The direct path, then each reader's ioctls.
	for release in r50:direct future:ioctl r15:ioctl; do
		remove_gpus
		echo "add mali0 id=0x74021000 csf=0 release=${release%:*}" >$sim/control
		exits 0 hwcpc32 record -e MaliGPUActiveCy -o run -- \
			sh -c "echo inject fe 0 6 4000000007 >$sim/mali0/control"
		is_whole run
		holds report ".mode == \"hand-over\" and .path == \"${release#*:}\" and
			.totals == {MaliGPUActiveCy: 4000000007}"
	done
}

run_tests "$@"
