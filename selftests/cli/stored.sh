#!/bin/sh
# SPDX-License-Identifier: MIT
# The captures that earlier releases wrote still open, and still give the same numbers.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

stored=$selftests/captures

test_each_has_its_totals_samples_and_events() {
	same "$(jq -r 'keys[]' "$stored/expected.json" | sort)" \
		"$(cd "$stored" && printf '%s\n' *.hwcpc | sort)"
	for capture in "$stored"/*.hwcpc; do
		exits 0 hwcpc report --json "$capture"
		jq -S --arg name "${capture##*/}" '.[$name]' "$stored/expected.json" >expected
		# A report may have more than is expected of it, but for events.
		jq -S --slurpfile expected expected '
			def only($keys): with_entries(select(.key | in($keys)));
			only($expected[0]) | .totals |= only($expected[0].totals) |
			.events |= with_entries(select(.value > 0))' out >found
		diff expected found || fail "${capture##*/} reads differently"
	done
}

test_each_exports_all_its_samples_and_events() {
	for capture in "$stored"/*.hwcpc; do
		exits 0 hwcpc export -f json "$capture"
		holds out "$(jq -c --arg name "${capture##*/}" '.[$name]' "$stored/expected.json") as \$it |
			(.samples | length) == \$it.samples + (\$it.cpu.samples // 0) and
			(.events | length) == ([\$it.events[]] | add // 0)"
	done
}

test_jobs_runs_and_metrics_keep_their_meaning() {
	exits 0 hwcpc report --json --by job "$stored/events.hwcpc"
	holds out '[.rows[] | select(.kind == "job") | [.name, .values.MaliGPUActiveCy]] ==
		[["game", 2400000], ["game", 1600000]]'
	exits 0 hwcpc diff "$stored/stat.hwcpc" "$stored/stat.hwcpc" -e MaliGPUActiveCy
	matches out '3 runs'
	matches out '4,000,000 .* 4,000,000'
	exits 0 hwcpc report --json "$stored/mali-csf.hwcpc"
	holds out '.totals | .per_beat == .MaliFragActiveCy / .MaliExtBusRdBt'
}

test_they_have_every_type_of_record() {
	for capture in "$stored"/*.hwcpc; do
		od -An -v -tu4 -w4 "$capture" |
			awk '{ word[NR] = $1 } END { for (at = 5; at < NR; at += word[at + 1] / 4) print word[at] }'
	done | sort -nu >found
	sed -n 's/^\tHWCPC_RECORD_[A-Z_]* = \([0-9]*\),.*/\1/p' \
		"$selftests/../include/uapi/linux/hwcpc.h" | diff - found
}

run_tests "$@"
