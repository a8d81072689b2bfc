#!/bin/sh
# SPDX-License-Identifier: MIT
# The Android build cannot serve a bare read, and names the command that takes its place.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

test_the_kernel_enforces_its_protections() {
	dmesg >log
	has log 'detected: Branch Target Identification'
	has log 'detected: Address authentication'
	grep -q ' report_cfi_failure$' /proc/kallsyms || fail "the kernel has no kCFI"
}

test_cat_fails_and_the_log_names_record() {
	exits 1 cat /dev/hwcpc
	is_empty out
	has err 'not supported'
	dmesg >log
	has log "run 'hwcpc record -o -'"
}

# adb exec-out merges the two outputs.
test_record_hands_over_by_itself() {
	need_idle_gpu
	hwcpc record -e MaliGPUActiveCy -o - -- \
		sh -c "echo inject fe 0 4 12345 >$sim/mali0/control" >merged 2>&1
	is_whole merged
	holds report '.totals.MaliGPUActiveCy == 12345'
	has report '"hand-over"'
	has report '"direct"'
}

test_info_lists_what_the_build_leaves_out() {
	need_idle_gpu
	exits 0 hwcpc info
	matches out '^Module +leaves out self-attach'
	exits 0 hwcpc info --json
	holds out '.module_leaves_out | index("self-attach") and index("pmu") and (index("netlink") | not)'
}

test_a_session_that_was_handed_over_is_listed() {
	need_idle_gpu
	hwcpc record -- hwcpc sessions --json >out
	holds out '.gpus[0].node == "/dev/mali0" and [.sessions[] | .mode, .owner.name] == ["hand-over", "hwcpc"]'
	hwcpc monitor --json >news 2>err &
	trap 'kill $!; remove_gpus && add_gpu Mali-G610' EXIT
	eventually grep -qs watching err
	hwcpc record -d 1ms
	eventually grep -q '"cause":"stopped"' news
}

run_tests "$@"
