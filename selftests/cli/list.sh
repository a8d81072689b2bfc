#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc gpus and hwcpc list.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

test_gpus_agrees_with_the_reference() {
	need_oracle
	fields='{product, names, architecture, frontend, counters_per_block}'
	zcat "$oracle/products.jsonl.gz" | jq -c "$fields" | sort >expected
	hwcpc gpus --json | jq -c ".[] | select(.frontend) | $fields" | sort | diff expected -
	same "$(wc -l <expected)" 32
}

# Arm published no ids, groups or order for Midgard, so those are ours.
test_list_agrees_with_the_catalog_for_every_product() {
	need_oracle
	hwcpc gpus --json | jq -r '.[] | select(.frontend).product' | while read -r product; do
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
	holds json 'all(.counters[].description, .sections[], .groups[]; length > 0)'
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

names() {
	hwcpc list --gpu Mali-G610 --json "$@" | jq -r '.counters[].machine_name'
}

test_every_name_of_libgpucounters_2_4_resolves_with_its_unit() {
	grep -v '^#' "$selftests/cli/names-2.4.txt" >rows
	same "$(wc -l <rows)" $((100 + 238 + 254))
	for gpu in T830 G57 G610; do
		id=$(hwcpc gpus --json | jq -r --arg gpu "Mali-$gpu" '.[] | select(.product == $gpu).ids[0]')
		cli-make_capture -g "${id}0000" '1 busy' >run
		sed -n "s/^$gpu /Mali/p" rows | sort >expected
		hwcpc report --json run -e "$(cut -d' ' -f1 expected)" |
			jq -r '.units | to_entries[] | "\(.key) \(.value)"' | sort | diff expected -
	done
}

test_filters() {
	hwcpc list --gpu Mali-G610 --json >all
	same "$(names --native --visibility advanced-application)" "$(jq -r '.counters[] |
		select((.derived | not) and .visibility != "advanced_system").machine_name' all)"
	same "$(names --derived --visibility NOVICE)" "$(jq -r '.counters[] |
		select(.derived and .visibility == "novice").machine_name' all)"
	refuses 2 "no visibility 'expert'" hwcpc list --visibility expert
}

test_hardware_and_portable_views() {
	exits 0 hwcpc list --gpu Mali-G610 --view hardware
	same "$(grep -E '^[a-z]+$' out | tr '\n' ' ')" 'fe memory core tiler '
	matches out '^ +4 GPU_ACTIVE +MaliGPUActiveCy '
	same "$(names --view portable | wc -l)" 25
}

test_search_reads_names_descriptions_keys_and_presets() {
	same "$(names gpu_iter_active | head -n 1)" MaliGPUAnyQueueActiveCy
	names BUDGET pixel >found
	has found MaliGPUCyPerPix
	lacks found MaliGPUPix
	same "$(names 65546)" MaliGPUPix
	names bandwidth >found
	has found MaliSCBusTileWrBy
	refuses 1 "mentions 'xyzzy'" hwcpc list --gpu G610 xyzzy
}

test_markdown_has_a_row_for_each_counter() {
	exits 0 hwcpc list --gpu Mali-G610 --format markdown
	same "$(sed -n 's/^| \(Mali[^ ]*\) |.*/\1/p' out)" "$(names)"
	same "$(grep '^|' out | tr -cd '|\n' | sort -u)" '||||||'
	has out '- Warp width: 16 threads'
	has out '## Glossary'
}

test_explain_takes_each_key() {
	for key in gpuactivecy GPU_ACTIVE 6 'gpu ACTIVE cycles' 'GPU Cycles: GPU active'; do
		exits 0 hwcpc explain "$key" --gpu G710
		same "$(head -n 1 out)" 'MaliGPUActiveCy: GPU active cycles'
	done
	matches out '^Unit +cycles'
	lacks out Erratum
}

test_explain_gives_the_formula_and_the_errata_of_what_it_reads() {
	exits 0 hwcpc explain GPUCyPerPix --gpu G715
	matches out '^Formula +MaliGPUAnyQueueActiveCy / \(MaliFragQueueTask \* 32 \* 32\)$'
	has out 'GPU_ITER_ACTIVE at fe.6'
	matches out '^Erratum +in MaliGPUActiveCy'
	exits 0 hwcpc explain GPUActiveCy --gpu G715
	matches out '^Erratum .*GPU_ACTIVE'
}

test_explain_knows_terms_groups_and_presets() {
	exits 0 hwcpc explain quad
	has out '2x2 pixels'
	exits 0 hwcpc explain gpu jobs
	has out 'GPU Jobs: a group'
	exits 0 hwcpc explain shader
	matches out '^Counters +MaliCoreActiveCy'
}

test_the_cpus_counters_are_listed_and_explained() {
	hwcpc list --gpu Mali-G610 --json >json
	holds json '.cpu_counters | length == 6 and all(.description | length > 0)'
	hwcpc list --gpu Mali-G610 >text
	for name in $(jq -r '.cpu_counters[].machine_name' json); do
		has text "$name"
		exits 0 hwcpc explain "$name"
		matches out "^$name: CPU "
	done
	exits 0 hwcpc explain cpu-cache-misses
	has out L1D_CACHE_REFILL
	refuses 1 "no counter 'CpuCycles'" hwcpc explain CpuCycles --gpu G610
	refuses 1 'no counter' hwcpc explain 'Cpu*'
}

test_explain_fails_for_what_the_gpu_lacks() {
	refuses 1 "no counter 'MaliMainQueueUtil'" hwcpc explain MaliMainQueueUtil --gpu G610
	refuses 1 'did you mean MaliCoreUtil' hwcpc explain CoreUtl --gpu G610
	refuses 1 'unsupported on Mali-T720' hwcpc explain CacheReadLookups --gpu T720
	for other in Quad 'gpu jobs' shader; do
		refuses 1 "no counter '$other'" hwcpc explain "$other" --gpu G610
	done
	refuses 2 'needs the name' hwcpc explain
}

run_tests "$@"
