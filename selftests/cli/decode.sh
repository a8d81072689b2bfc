#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc decode.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

# dump [FILTER]: an RK3588's dump, whose cores count 10, 20, 30 and 40 in every slot.
dump() {
	jq -nc 'def block($type; $index; $n): {$type, $index, values: [range(64) | $n]};
		{id: "one", gpu_id: "0xa8670005", core_mask: "0x50005", l2_slices: 4, bus_bits: 128,
		 time_span_ns: 1000000, counters_per_block: 64,
		 blocks: [block("fe"; 0; 1000), block("tiler"; 0; 0), block("memory"; range(4); 500),
			  block("core"; 0; 10), block("core"; 2; 20), block("core"; 16; 30),
			  block("core"; 18; 40)]} | '"${1:-.}"
}

refuses_dump() {
	dump "$1" >dumps
	refuses 1 "dumps, line 1: $2" hwcpc decode dumps
	is_empty out
}

# The database corrects four doubtful equations of Midgard's.
test_all_reference_vectors() {
	need_oracle
	zcat "$oracle/vectors.jsonl.gz" >vectors
	zcat "$oracle/catalog.jsonl.gz" | jq -n 'reduce (inputs | select(.derived | not)) as $row
		({}; .[$row.product][$row.machine_name] = true)' >native
	hwcpc decode - <vectors >decoded
	jq -nr --slurpfile vectors vectors --slurpfile decoded decoded --slurpfile native native '
		def corrected($product): ($product | startswith("Mali-T")) and
			(. == "MaliFragHelpTdRate" or ($product != "Mali-T720" and
			 IN("MaliGPUPix", "MaliGPUCyPerPix", "MaliFragOverdraw")));
		def near($a; $b): $a != null and $b != null and ($a - $b | fabs) <= ($b | fabs) * 1e-12;
		def heading: [.id, .product, .display_name, (.expect // .values | keys)];
		range($vectors | length) as $i | $vectors[$i] as $want | $decoded[$i] as $got |
		if ($want | heading) != ($got | heading) then "\($want.id): wrong names" else
			$want.expect | to_entries[] | $got.values[.key] as $value |
			select($value != .value) | select(.key | corrected($want.product) | not) |
			select($native[0][$want.product][.key] or (near($value; .value) | not)) |
			"\($want.id): \(.key) is \($value), not \(.value)" end' >wrong
	is_empty wrong
	same "$(wc -l <decoded)" 170
}

test_sums_cores_and_applies_constants() {
	dump | hwcpc decode - >out
	holds out '.id == "one" and .product == "Mali-G610" and .values.MaliFragActiveCy == 100 and
		.values.MaliExtBusRdStallRate == 50 and .values.MaliGeomVisibleRate == null'
}

test_holes_in_the_core_mask_are_left_out() {
	dump '.blocks += [{type: "core", index: (1, range(3; 16), 17),
			   values: [range(64) | 3735928559]}] | .blocks |= reverse' >dumps
	exits 0 hwcpc decode dumps
	holds out '.values.MaliFragActiveCy == 100 and .values.MaliConfigCoreCount == 4'
}

test_each_line_stands_alone() {
	dump '., (.blocks[6].values[4] = 11), (.bus_bits = 256), .' | hwcpc decode - | jq -s . >out
	holds out 'map(.values.MaliFragActiveCy) == [100, 101, 100, 100] and
		map(.values.MaliConfigExtBusBeatSize) == [16, 16, 32, 16]'
}

test_unknown_gpu_decodes_by_position() {
	dump '.gpu_id = "0x7ff70000"' | hwcpc decode - >out
	holds out '.product == "0x7ff70000" and .values["core.63"] == 100 and .values["fe.4"] == 1000'
}

test_large_integers_stay_exact() {
	dump '.blocks[0].values[4] = "9007199254740993"' | hwcpc decode - >out
	has out '"MaliGPUActiveCy":9007199254740993,'
	refuses_dump '.blocks[0].values[4] = 9007199254740993' 'fe 0: slot 4 is 2^53 or more'
}

test_id_stays_text() {
	dump '.id = "a\"b\\\u001b[2J\u009bé", .id = 7, del(.id)' | hwcpc decode - >out
	has out '{"id":"a\"b\\\u001b[2J\u009bé",'
	has out '{"id":7,'
	has out '{"id":null,'
}

test_files_as_editors_save_them() {
	dump '., .' | hwcpc decode - >clean
	printf '\357\273\277%s\r\n\r\n \t\n  %s' "$(dump)" "$(dump)" >dumps
	hwcpc decode dumps | cmp clean -
}

test_other_files_are_recognised() {
	dump | gzip >dumps
	refuses 1 'is compressed' hwcpc decode dumps
	dump | iconv -t UTF-16 >dumps
	refuses 1 'is UTF-16' hwcpc decode dumps
	cli-make_capture >dumps
	refuses 1 'is a capture' hwcpc decode dumps
	dump | jq . >dumps
	refuses 1 'a line of its own' hwcpc decode dumps
	refuses_dump '[.]' 'not an object'
	refuses 1 'holds no dumps' hwcpc decode /dev/null
	refuses 1 'longer than 4 MiB' hwcpc decode /dev/zero
	refuses 1 'Is a directory' hwcpc decode .
	refuses 1 'absent: No such file' hwcpc decode absent
}

test_faulty_dumps_are_refused() {
	refuses_dump 'del(.time_span_ns)' '"time_span_ns" is missing'
	refuses_dump '.core_mask = "50005"' '"core_mask" is a string that does not begin with 0x'
	refuses_dump '.core_mask = "0x0"' '"core_mask" is 0'
	refuses_dump '.l2_slices = 65' '"l2_slices" is too large'
	refuses_dump '.bus_bits = 0' '"bus_bits" is not'
	refuses_dump '.BUS_BITS = 64' '"bus_bits" is given twice'
	refuses_dump 'del(.blocks[8])' '"blocks" lacks core 16'
	refuses_dump '.blocks += [.blocks[8]]' 'core 16 is given twice'
	refuses_dump '.blocks[9].index = 19' 'the GPU that this line describes has no core 19'
	refuses_dump '.l2_slices = 3' 'the GPU that this line describes has no memory 3'
	refuses_dump '.blocks[1].type = "texture"' "a block's \"type\" is not"
	refuses_dump '.blocks[1].values += [0]' 'tiler 0: "values" is not a list of 64'
	for value in -1 1.5 null '"-1"' '""'; do
		refuses_dump ".blocks[1].values[9] = $value" 'tiler 0: slot 9 is not a whole number'
	done
}

test_lines_before_a_fault_are_decoded() {
	dump '., ., 5' >dumps
	refuses 1 'line 3' hwcpc decode dumps
	same "$(wc -l <out)" 2
}

test_output_is_not_the_input() {
	dump >dumps
	refuses 1 'is the input' hwcpc decode dumps -o ./dumps
	dump | cmp - dumps
	refuses 1 'No space left on device' hwcpc decode dumps -o /dev/full
}

run_tests "$@"
