#!/bin/sh
# SPDX-License-Identifier: MIT
#
# The manual's page on profiling a driver, and the example driver that it uses.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

# Where the example is built in, the page's insmod and rmmod have nothing to do.
need_example() {
	[ -d $sim ] || skip "needs the simulated driver"
	if [ -e /dev/annotated ]; then
		left_out='^\(insmod\|rmmod\) '
	else
		left_out='^$'
		ln -s "$HWCPC_MODULES/annotated.ko" .
		trap 'rmmod annotated 2>/dev/null || true' EXIT
	fi
}

test_the_pages_commands_work() {
	need_example
	sed -n 's/^    # //p' "$selftests/../Documentation/profiling.md" | grep -v "$left_out" >page
	exits 0 sh -ex page
	for name in game inference annotated_open sched:sched_process_exec 'in use' completed; do
		has out "$name"
	done
	hwcpc report --json --by mark marks.hwcpc -o report
	holds report '[.rows[] | select(.kind == "region" and .name == "in use" and .exact)] | length == 3'
	hwcpc report --json hitch.hwcpc -o report
	holds report '.trigger_ns > .start_ns'
}

test_the_example_needs_nothing_of_the_module() {
	need_example
	[ ! -e /dev/annotated ] || skip "the example is built in"
	rmmod hwcpc
	status=0
	insmod annotated.ko && echo >/dev/annotated || status=$?
	insmod "$HWCPC_MODULES/hwcpc.ko"
	same $status 0
}

run_tests "$@"
