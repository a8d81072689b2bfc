# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# Inputs of any size, other than captures, which cli-make_load writes.

# repeat COUNT FORMAT [BETWEEN]: FORMAT for each number from 1, which stands in for each "@".
repeat() {
	awk -v count="$1" -v format="$2" -v between="${3-}" 'BEGIN {
		pieces = split(format, piece, "@")
		for (i = 1; i <= count; i++) {
			printf "%s%s", (i > 1 ? between : ""), piece[1]
			for (j = 2; j <= pieces; j++)
				printf "%d%s", i, piece[j]
		}
	}'
}

# metrics COUNT [TERMS]: a list for -e, with no number in it twice.
metrics() {
	repeat "$1" "m@=$(repeat "${2:-1}" 'GPUActiveCy*#.@1' + | tr '#' @)" ,
}

# dumps LINES CORES: raw dumps of a Mali-G725, for hwcpc decode.
dumps() {
	jq -nc --argjson lines "$1" --argjson cores "$2" '
		def block($type; $index): {$type, $index, values: [range(128) | . * . * 61 + $index]};
		{gpu_id: "0xd0000000", l2_slices: 4, bus_bits: 128, counters_per_block: 128,
		 core_mask: "0x\(["0", "1", "3", "7"][$cores % 4])\("f" * ($cores / 4 | floor) // "")",
		 blocks: [block("fe", "tiler"; 0), block("memory"; range(4)),
			  block("core"; range($cores))]} | .time_span_ns = 1000000 + range($lines)'
}

# database KIND COUNT: makes the directory "db", with that many of one kind of entry.
database() {
	rm -rf db
	mkdir -p db/text
	case $1 in
	counters)
		printf '{"section": "Mine", "group": "Mine", "unit": "cycles", "counters": [%s]}' \
			"$(repeat "$2" '{"name": "Mine@", "title": "Mine @", "equation": "GPUActiveCy*@"}' ,)" \
			>db/mine.json
		printf '{"counters": {%s}}' "$(repeat "$2" '"Mine@": "Cycles, @ times."' ,)" \
			>db/text/mine.json
		;;
	designs)
		printf '{"designs": [%s], "products": [{"design": "D1", "ids": ["1"], "names": ["D"]}]}' \
			"$(repeat "$2" '{"name": "D@", "architecture": "New", "slots": 64}' ,)" >db/mine.json
		;;
	files)
		for file in $(seq "$2"); do
			echo "{\"presets\": {}, \"file\": $file}" >"db/$file.json"
		done
		;;
	presets)
		printf '{"presets": {%s}}' "$(repeat "$2" '"mine@": ["GPUActiveCy"]' ,)" >db/mine.json
		;;
	products)
		printf '{"products": [%s]}' \
			"$(repeat "$2" '{"design": "G710", "ids": ["0xf@"], "names": ["Mine-@"]}' ,)" \
			>db/mine.json
		;;
	glossary | errata)
		printf '{"%s": {%s}}' "$1" "$(repeat "$2" '"word@": "Number @."' ,)" >db/text/mine.json
		;;
	esac
}
