#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc gpus, list and explain, for Adreno.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

product_of() {
	hwcpc list --gpu "$1" --json no-such-word | jq -r .product
}

test_gpus_lists_chips_and_generations() {
	exits 0 hwcpc gpus --json
	holds out '.[] | select(.product == "Adreno-740") | .ids[0] == "0x43050a01" and
		.names == ["Adreno-740"] and .architecture == "a7xx" and .frontend == null'
	exits 0 hwcpc gpus
	matches out '^0x07030001 +a7xx +Adreno-730$'
	matches out '^ +a8xx +Adreno-8xx$'
}

test_a_chip_goes_by_its_name_as_people_type_it_or_its_id() {
	for name in Adreno-740 'adreno 740' A740 740 'Qualcomm Adreno (TM) 740' 0x43050A01; do
		same "$(product_of "$name")" Adreno-740
	done
	same "$(product_of a7xx)" Adreno-7xx
	same "$(product_of 0x44990000)" Adreno-8xx
	same "$(product_of A612)" Adreno-612
	same "$(product_of 0xa612)" Mali-G710
	same "$(product_of 0x06200010)" Mali-T620
	refuses 1 'did you mean Adreno-740' hwcpc list --gpu Adreno-7400
	refuses 1 "no GPU named 'Mali'" hwcpc list --gpu Mali
}

# Those of freedreno's lists that are no placeholders, ALWAYSON, and a6xx's four for the bus.
test_each_generation_has_all_its_countables() {
	for expected in 5xx:501 6xx:548 7xx-lite:822 7xx:1417 8xx:2408; do
		hwcpc list --gpu "Adreno-${expected%:*}" --native --json >out
		holds out "[.counters[] | [.block, .index]] | length == ${expected#*:} and
			(unique | length) == length"
	done
	holds out '.counters[] | select(.machine_name == "BV_PC_VERTEX_HITS") |
		[.source_name, .block, .index] == ["BV_PC_S_VERTEX_HITS", "BV_PC", 68]'
}

test_a_search_finds_the_l1_miss_rate_and_explain_says_how_sure_it_is() {
	exits 0 hwcpc list texture --gpu Adreno-740
	matches out 'texture_l1_miss += Texture L1 miss rate \(percent\)'
	lacks out vertex_rate
	exits 0 hwcpc explain texture_l1_miss --gpu Adreno-740
	has out 'Formula     100 * (TP_L1_CACHELINE_MISSES + BV_TP_L1_CACHELINE_MISSES) /'
	has out 'BV_TP_L1_CACHELINE_MISSES at BV_TP.7'
	has out 'Confidence  published'
	has out "not Qualcomm's"
	exits 0 hwcpc explain texture_l1_miss --gpu Adreno-540
	has out 'Confidence  assumed'
	exits 0 hwcpc explain texture_l2_miss --gpu Adreno-650
	has out 'Confidence  doubtful'
	has out 'Erratum     Mesa halves'
}

test_an_undocumented_countable_says_so_and_spells_out_its_name() {
	for name in vfd_stall_cycles_uche PERF_VFD_STALL_CYCLES_UCHE A7XX_PERF_VFD_STALL_CYCLES_UCHE; do
		exits 0 hwcpc explain "$name" --gpu Adreno-740
	done
	tr '\n' ' ' <out >line
	has line 'Qualcomm does not document'
	has line 'vertex fetcher stall cycles L2 cache.'
	has out 'VFD counts 8 at a time'
}

test_explain_takes_only_what_the_chip_has() {
	refuses 1 "no counter 'SP_PIXELS'" hwcpc explain SP_PIXELS --gpu Adreno-702
	refuses 1 "no counter 'SP_PIXELS'" hwcpc explain SP_PIXELS --gpu Adreno
	refuses 1 "no counter 'UCHE'" hwcpc explain UCHE --gpu Adreno-740
	refuses 1 'no counter' hwcpc explain MaliGPUActiveCy --gpu Adreno-740
	exits 0 hwcpc explain SP_PIXELS
	exits 0 hwcpc explain UCHE
	has out 'unified L2 cache'
}

test_each_vendor_has_its_own_words_for_a_portable_counter() {
	exits 0 hwcpc explain Pixels --gpu Adreno-740
	has out 'Fragments shaded'
	exits 0 hwcpc explain Pixels --gpu Mali-G610
	has out 'The area of all render passes'
}

test_the_common_counters_have_no_selectors() {
	exits 0 hwcpc list --gpu Adreno --json
	holds out 'all(.counters[]; .index == null) and any(.counters[]; .block == "SP") and
		all(.counters[] | select(.derived); .formula)'
}

test_a_users_file_adds_a_chip_and_a_counter() {
	mkdir db
	echo '{"products": [{"design": "a7xx-lite", "ids": ["0x070100xx"], "names": ["Adreno-710"],
		"cores": 2}]}' >db/adreno-710.json
	echo '{"counters": [{"name": "Gated", "title": "Gated", "unit": "cycles", "source": "GATED",
		"slot": "GMU_XOCLK.32"}]}' >db/adreno-mine.json
	export HWCPC_DB=db
	exits 0 hwcpc explain Gated --gpu 0x07010002
	has out Adreno-710
	has out 'at GMU_XOCLK.32'
	refuses 1 'no counter' hwcpc explain Gated --gpu Mali-G610
	sed -i s/XOCLK.32/XOCLK/ db/adreno-mine.json
	refuses 1 "Gated: 'GMU_XOCLK' is not a group and a selector" hwcpc list --gpu A740
	echo '{"counters": [{"block": "CP", "countables": {"CP mine": "1 2 x"}}]}' >db/adreno-mine.json
	refuses 1 'CP mine: a selector must be' hwcpc list --gpu A740
}

run_tests "$@"
