#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc gpus and hwcpc list.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

test_gpus_agrees_with_the_reference() {
	need_oracle
	fields='{product, names, architecture, frontend, counters_per_block}'
	zcat "$oracle/products.jsonl.gz" | jq -c "$fields" | sort >expected
	hwcpc gpus --json | jq -c ".[] | $fields" | sort | diff expected -
	same "$(wc -l <expected)" 32
}

# Arm published no ids, groups or order for Midgard, so those are ours.
test_list_agrees_with_the_catalog_for_every_product() {
	need_oracle
	hwcpc gpus --json | jq -r '.[].product' | while read -r product; do
		hwcpc list --gpu "$product" --json
	done | jq -c '.product as $product | .counters | to_entries[] |
		.value + {$product, layout_order: .key}' >listed
	rows='{product, machine_name, source_name, human_name, block, index, scale, unit, derived,
		stable_id} + if .product | startswith("Mali-T") then {} else
		{section, group, group_human_name, visibility, trend, layout_order} end'
	zcat "$oracle/catalog.jsonl.gz" | jq -c "$rows" | sort >expected
	jq -c "$rows" listed | sort | diff expected -
	same "$(wc -l <expected)" 7247
}

test_gpus_shows_every_name() {
	exits 0 hwcpc gpus
	matches out '^0xc000 +5th Generation +Mali-G720, Immortalis-G720$'
}

test_list_shows_every_counter_in_its_group() {
	hwcpc list --gpu Mali-G610 --json >json
	holds json 'all(.counters[]; has("description"))'
	exits 0 hwcpc list --gpu Mali-G610
	same "$(sed -n 's/^    \([^ ]*\) .*/\1/p' out)" "$(jq -r '.counters[].machine_name' json)"
	same "$(sed -n '3,4p' out)" "$(printf 'GPU Front-end\n  GPU Cycles')"
	matches out '^    MaliTilerUtil += Tiler utilization \(percent\)$'
}

test_gpu_is_named_as_people_type_it() {
	for gpu in mali-g610 'MALI G610' ' g610 ' 0xa867 0XA867 a867 0xa8670005; do
		exits 0 hwcpc list --gpu "$gpu" --json
		holds out '.product == "Mali-G610"'
	done
}

test_unknown_gpu_gets_the_nearest_names() {
	refuses 1 Mali-G610 hwcpc list --gpu Mali-G611
	refuses 1 0xbeef hwcpc list --gpu 0xbeef
}

run_tests "$@"
