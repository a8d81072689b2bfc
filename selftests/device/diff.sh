#!/bin/sh
# SPDX-License-Identifier: MIT
# From hwcpc stat to hwcpc diff.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

gate='--fail-above=MaliGPUActiveCy=3%'

# five_runs FILE SEED MICROSECONDS: each is one job, up to 2% longer or shorter.
five_runs() {
	tell_gpu noise 2 "$2"
	# shellcheck disable=SC2016
	hwcpc stat -r 5 -e MaliGPUActiveCy -o "$1" -- sh -c 'echo "job compute $1" >"$0"' \
		"$sim/mali0/control" "$3" 2>err || fail "$(cat err)"
}

test_a_planted_regression_is_caught_in_noise() {
	need_simulator
	add_gpu Mali-G610
	tell_gpu work idle
	five_runs base 1 20000
	five_runs same 2 20000
	five_runs worse 3 21000
	exits 0 hwcpc diff base same $gate
	exits 1 hwcpc diff base worse $gate --json
	read -r kernel </proc/sys/kernel/osrelease
	holds out ".base.runs == 5 and .new.conditions.kernel == \"$kernel\" and
		   (.counters.MaliGPUActiveCy | .base.deviation > 0 and .change_percent < 7)"

	exits 0 hwcpc stat -e MaliGPUActiveCy -o idle -- true
	refuses 2 'was idle' hwcpc diff base idle $gate
	exits 3 hwcpc stat -e MaliGPUActiveCy -o crashed -- \
		sh -c "echo job compute 1000 >$sim/mali0/control; exit 3"
	refuses 2 'command of a run failed' hwcpc diff base crashed $gate
}

run_tests "$@"
