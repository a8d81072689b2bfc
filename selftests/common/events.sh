# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# For shell tests of what hwcpc record does with events.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

instances=/sys/kernel/tracing/instances

need_tracer() {
	hwcpc record --event power:gpu_frequency -o /dev/null -- true 2>why || skip "$(cat why)"
}

leaves_no_tracer() {
	same "$(ls $instances)" ''
}

# exported FILE: the capture is whole. Leaves its samples and events in the file "rows".
exported() {
	is_whole "$1"
	hwcpc export "$1" --format json -e MaliGPUActiveCy -o rows
}

# events_are KINDS TEXT: those in "rows" whose kind matches are these, each as KIND:NAME.
events_are() {
	same "$(jq -r --arg kinds "$1" '[.events[] | select(.kind | test($kinds)) |
		.kind + ":" + .name] | join(" ")' rows)" "$2"
}
