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

run_tests "$@"
