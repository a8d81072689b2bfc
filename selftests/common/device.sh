# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# For shell tests that need /dev/hwcpc.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

sim=/sys/kernel/debug/sim_kbase

remove_gpus() {
	for gpu in "$sim"/mali*; do
		[ ! -d "$gpu" ] || echo "remove ${gpu##*/}" >$sim/control
	done
}

add_gpu() {
	"$selftests/sim/load" "${HWCPC_MODULES-}" "$@"
}

# Takes the simulated GPUs away, and leaves the usual one when the test ends.
need_simulator() {
	[ -d $sim ] || skip "needs the simulated driver"
	trap 'remove_gpus && add_gpu Mali-G610' EXIT
	remove_gpus
}

# An idle Mali-G610, which counts only what is injected.
need_idle_gpu() {
	need_simulator
	echo 'add mali0' >$sim/control
}

tell_gpu() {
	echo "$*" >$sim/mali0/control
}

# has_samples FILE [FLAG]: the capture, which may be growing, has a sample with that flag.
has_samples() {
	hwcpc report --json "$1" 2>/dev/null | grep -q "^  \"${2:-samples}\": [1-9]"
}

# is_whole FILE: leaves its report in the file "report".
is_whole() {
	hwcpc report --json "$1" -o report
	holds report '.end == "whole" and .samples > 0'
}
