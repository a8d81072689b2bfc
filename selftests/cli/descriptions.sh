#!/bin/sh
# SPDX-License-Identifier: MIT
# The prose in db/text: it matches the counters, and it is not Arm's.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

db=$selftests/../db

# Both print lines of "TABLE NAME", as in "groups GPU Cycles".
defined() {
	jq -r '.. | objects | ("sections " + (.section | strings)), ("groups " + (.group | strings)),
		("counters " + (.name | strings))' "$db"/mali-*.json | sort -u
}

described() {
	find "$db/text" -name '*.json' ! -name 'adreno*' \
		-exec jq -r 'to_entries[] | "\(.key) \(.value | keys[])"' {} + | sort
}

texts() {
	jq -r 'del(.abbreviations) | .. | strings' "$db"/text/*.json
}

words() {
	tr '[:upper:]' '[:lower:]' | tr -cs '[:alnum:]\n' ' '
}

# shared_runs COUNT FILE FILE: the runs of that many words that a line of each file has.
shared_runs() {
	awk -v count="$1" '{
		for (first = 1; first + count - 1 <= NF; first++) {
			run = $first
			for (i = 1; i < count; i++)
				run = run " " $(first + i)
			if (NR == FNR)
				seen[run]
			else if (run in seen)
				print run
		}
	}' "$2" "$3" | sort -u
}

test_every_counter_group_and_section_is_described_once_and_nothing_else() {
	defined >expected
	has expected 'counters MaliGPUActiveCy'
	described | grep -vE '^(errata|glossary) ' | diff expected -
}

test_errata_and_references_name_counters_that_exist() {
	defined | sed -n 's/^counters //p' | sort >counters
	described | sed -n 's/^errata //p' >named
	texts | grep -oE '\<Mali[A-Z][A-Za-z0-9]*' >>named
	sort -u named | comm -23 - counters >unknown
	is_empty unknown
}

# Only an erratum may leave some designs without a text.
test_texts_for_some_designs_name_real_ones_and_have_a_default() {
	jq -r '.designs[].name, "*"' "$db/mali.json" "$db/adreno.json" | sort >designs
	jq -r '.[][] | objects | keys[] | scan("[^ .]+")' "$db"/text/*.json | sort -u |
		comm -23 - designs >unknown
	is_empty unknown
	jq -r 'del(.errata)[] | map_values(objects | select(has("*") | not)) | keys[]' \
		"$db"/text/*.json >without_default
	is_empty without_default
}

test_texts_are_sentences_in_ascii() {
	texts | LC_ALL=C grep -vE '^[A-Z][ -~]+\.$' >faulty || true
	is_empty faulty
}

test_no_text_shares_ten_words_with_arms() {
	need_oracle
	texts | words >ours
	zcat "$oracle/docs.jsonl.gz" | jq -r '.short, .long | strings | split("\n") | join(" ")' |
		sort -u | words >arms
	# Any two texts on one subject share this much, so finding none means a broken comparison.
	[ -n "$(shared_runs 3 ours arms)" ] || fail "nothing was compared"
	shared_runs 10 ours arms >copied
	is_empty copied
}

run_tests "$@"
