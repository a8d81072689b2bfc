# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# For shell tests of what hwcpc record does with events.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

instances=/sys/kernel/tracing/instances

need_tracer() {
	[ -d $instances ] || mount -t tracefs tracefs ${instances%/*} || skip "needs tracefs"
}

leaves_no_tracer() {
	same "$(ls $instances)" ''
}

# capture_holds FILE EXPRESSION [COUNTER]: the capture is whole, and that is true of its export.
capture_holds() {
	hwcpc export "$1" --format json -e "${3:-MaliGPUActiveCy}" -o rows
	# shellcheck disable=SC2016
	holds rows '
		def events(kinds): [.events[] | select(.kind | test(kinds)) | .kind + ":" + .name];
		def trigger_ns: .events[] | select(.kind == "trigger") | .time_ns;
		# It has every sample with any of the time around the trigger, and no other.
		def window(before_ms; after_ms):
			(trigger_ns - before_ms * 1e6) as $from | (trigger_ns + after_ms * 1e6) as $to |
			.start_ns == .samples[0].begin_ns and
			(.samples[0] | .begin_ns <= $from and .end_ns > $from) and
			(.samples[-1] | .begin_ns <= $to and .end_ns >= $to);
		.end == "whole" and ('"$2)"
}

# is_in_order FILE: in the file itself, no event or end of a sample is earlier than the one before.
is_in_order() {
	od -An -v -tu4 "$1" | awk '
		{ for (i = 1; i <= NF; i++) word[count++] = $i }
		END {
			for (at = 4; at < count; at += word[at + 1] / 4) {
				field = word[at] == 4 ? at + 6 : word[at] == 8 ? at + 4 : 0
				time = field ? word[field] + word[field + 1] * 4294967296 : last
				if (time < last)
					exit 1
				last = time
			}
			exit !last
		}' || fail "$1 is not in order of time"
}
