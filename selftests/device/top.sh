#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc top on a live GPU. selftests/cli/top.sh tests the rest, on captures.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"
# shellcheck source=selftests/common/tmux.sh
. "$(dirname "$0")/../common/tmux.sh"

test_follows_a_gpu_from_work_to_rest_until_it_goes() {
	command -v tmux >/dev/null || skip "needs tmux"
	need_simulator
	trap 'stop_terminal; remove_gpus && add_gpu Mali-G610' EXIT
	add_gpu Mali-G610
	start 80x24 'hwcpc top -d 0.3 2>err'
	shows '^Load .* [1-9][0-9]%$' 'Clock +800 MHz' 'Core 18 .* [1-9][0-9]%' ' game .* [1-9][0-9]%'
	tell_gpu work idle
	shows '^Load .* (idle|off)$'
	remove_gpus
	ends 1
	has err 'sampling ended: '
	same "$(ls /sys/kernel/tracing/instances)" ''
}

run_tests "$@"
