#!/bin/sh
# SPDX-License-Identifier: MIT
# The limits of Documentation/limits.md: input at each is taken, and input past it is refused.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"
# shellcheck source=selftests/common/inputs.sh
. "$selftests/common/inputs.sh"

ENDLESS=1000000000000

# capped SECONDS ARGUMENT...: hwcpc, in 256 MiB and that much CPU time.
capped() {
	seconds=$1
	shift
	# shellcheck disable=SC3045
	(ulimit -v 262144 && ulimit -t "$seconds" && exec hwcpc "$@")
}

takes() {
	exits 0 capped 10 "$@"
}

# stops TEXT ARGUMENT...
stops() {
	text=$1
	shift
	refuses 1 "$text" capped 1 "$@"
}

misused() {
	text=$1
	shift
	refuses 2 "$text" capped 1 "$@"
}

load() {
	cli-make_load samples=2 "$@" >run
}

# edge KEY LIMIT STEP TEXT [KEY=VALUE]...: a capture's limit.
edge() {
	key=$1 limit=$2 step=$3 cause=$4
	shift 4
	load "$@" "$key=$limit"
	takes report run
	load "$@" "$key=$((limit + step))"
	stops "$cause" report run
}

letters() {
	repeat "$1" x
}

test_a_capture() {
	edge note_bytes 1048576 8 'a record is longer than 1 MiB' notes=1
	edge layouts 16 1 'more than 16 layouts'
	edge clocks 4 1 'more than 4 clocks'
	edge slices 64 1 'more than 64 L2 slices' cores=64
	edge blocks 64 1 'more than 64 block types' gpu=Adreno-740
	edge counters 1024 1 'more than 1024 counters' gpu=Adreno-740 blocks=8
	load notes=4 note_bytes=1048000 counters=1
	takes report run
	cli-make_load notes=$ENDLESS | stops 'the preamble is longer than 4 MiB' report -
}

test_endless_zeros() {
	for command in report export; do
		stops 'not an hwcpc capture' $command /dev/zero
	done
	misused 'not an hwcpc capture' diff /dev/zero /dev/zero
	stops 'line 1: longer than 4 MiB' decode /dev/zero
	stops 'larger than the limit of 65536 bytes' record --config /dev/zero
	mkdir db
	ln -s /dev/zero db/zero.json
	HWCPC_DB=db stops 'is not a regular file' gpus
}

test_activities_open_at_once() {
	load counters=8 kind=region unended=1 activities=16384 samples=16384
	takes report --by mark run
	takes export -e GPUActiveCy -f perfetto run
	for kind in job region span; do
		load counters=8 kind=$kind unended=1 activities=16385 samples=16385
		stops 'more than 16384 are open at once' report --by $kind run
		stops 'more than 16384 are open at once' report --by $kind - <run
		stops 'more than 16384 are open at once' export -f perfetto run
	done
}

test_a_shared_row_lists_64_and_counts_the_rest() {
	load counters=8 activities=70 open=70 samples=140
	takes report --by job --json run
	holds out '[.rows[] | select(.kind == "shared") | [(.shared_by | length), .shared_by_more]] |
		max == [64, 6] and index([[64, null]]) != null'
	holds out '[.rows[] | select(.kind == "job") | .sampled_ns + .shared_ns] | unique == [71e6]'
	takes export --by job run
	has out ' + 6 more,'
}

test_names_and_processes() {
	load counters=8 kind=span activities=65536 names=65536 samples=4000
	takes report --by span run
	load counters=8 kind=span activities=65537 names=65537 samples=4000
	stops 'more than 65536 different names' report --by span run
	load counters=8 activities=65537 names=65537 samples=4000
	stops 'more than 65536 different processes' report --by process - <run
	load activities=1 name_bytes=1024
	takes report --by job run
	load activities=1 name_bytes=1025
	stops 'is longer than 1024 bytes' report --by job run
}

test_names_times_counters() {
	set -- -e "$(metrics 250)"
	load cores=1 slices=1 kind=span activities=20000 names=20000 samples=40000 counters=8
	takes report --by span "$@" run
	load cores=1 slices=1 kind=span activities=20001 names=20001 samples=40002 counters=8
	stops '20001 names or processes times 250 counters are more than 5000000' \
		report --by span "$@" - <run
}

test_events_that_wait_for_a_sample() {
	load counters=8 activities=500000 early=1
	takes export --by process run
	set -- counters=8 activities=$ENDLESS early=1
	cli-make_load "$@" | stops 'more than 1000000 events wait' report --by job -
	cli-make_load "$@" | stops 'more than 1000000 events wait' export -f perfetto -
	load counters=8 kind=mark activities=65536 name_bytes=974 early=1
	takes report --from 1ms run
	cli-make_load "$@" | stops 'more than 64 MiB of events wait' report --from 1ms -
}

test_events_that_wait_out_of_order_keep_their_places() {
	cli-make_capture '@1500 mark 1 1 0 late' '@100 mark 1 1 0 a' "@1600 mark 1 1 0 $(letters 99)" \
		'@1700 mark 1 1 0 b' '1 on' '1 on' '1 on' >run
	takes export --events -f json --to 2ms run
	holds out '[.events[].name | length] == [1, 4, 99, 1]'
}

test_events_that_outgrow_memory_are_all_listed_in_order() {
	cli-make_load counters=8 kind=mark activities=300000 name_bytes=970 |
		capped 10 export --events -f json - | cut -d , -f 1 | grep time_ns | cut -d : -f 2 >instants
	same "$(wc -l <instants)" 300000
	sort -ncu instants
}

test_rows_of_openmetrics() {
	load counters=8 kind=region activities=9999 samples=39996
	takes export --by mark -f om -e GPUActiveCy run
	load counters=8 kind=region activities=10000 samples=40000
	stops 'over 10000 rows' export --by mark -f om -e GPUActiveCy run
}

# list_edge TAKEN REFUSED TEXT [OPTION]: a limit of -e.
list_edge() {
	takes report -e "$1" run ${4+"$4"}
	stops "$3" report -e "$2" run ${4+"$4"}
}

test_lists_of_counters() {
	load
	list_edge "$(letters 127)=1" "$(letters 128)=1" 'longer than 127 bytes'
	list_edge "$(repeat 4096 GPUActiveCy ,)" "$(repeat 4097 GPUActiveCy ,)" 'more than 4096 names'
	list_edge "$(metrics 256)" "$(metrics 257)" 'more than 256 metrics'
	takes diff -e "$(metrics 256)" run run
	misused 'more than 256 metrics' diff -e "$(metrics 257)" run run
	load gpu=Adreno-740
	stops 'more than 1024 positions' report -e "$(repeat 1000 SP.@ ,),$(repeat 25 TP.@ ,)" run
}

test_equations() {
	load
	list_edge "m=1$(repeat 4093 ' ')+1" "m=1$(repeat 4094 ' ')+1" 'longer than 4096 bytes'
	list_edge "m=$(repeat 64 1)" "m=$(repeat 65 1)" 'the limit is 64 digits'
	list_edge "m=$(repeat 512 1 +)" "m=$(repeat 513 1 +)" 'more than 1024 terms'
	list_edge "m=$(repeat 63 '(')1$(repeat 63 ')')" "m=$(repeat 64 '(')1$(repeat 64 ')')" \
		'nested more than 64 deep'
	stops 'the limit is 127 bytes' report -e "m=$(letters 128)" run
	load cores=64
	list_edge "$(repeat 5 "m@=FragActiveCy+@$(repeat 400 +2)" ,)" \
		"$(repeat 11 "m@=FragActiveCy+@$(repeat 400 +2)" ,)" 'over 262144 operations' --per-core
}

# database_edge KIND LIMIT TEXT ARGUMENT...
database_edge() {
	kind=$1 limit=$2 cause=$3
	shift 3
	database "$kind" "$limit"
	takes "$@"
	database "$kind" $((limit + 1))
	stops "$cause" "$@"
}

test_entries_of_a_database() {
	products=$(hwcpc gpus --json | jq length)
	terms=$(jq -s 'map(.glossary // {} | keys[] | ascii_downcase) | unique | length' \
		"$selftests"/../db/text/glossary.json)
	presets=$(jq '.presets | length' "$selftests/../db/mali.json")
	export HWCPC_DB=db
	database_edge files 128 'more than 128 files' gpus
	database_edge designs 256 'more than 256 designs' gpus
	database_edge products $((1024 - products)) 'more than 1024 products' gpus
	database_edge presets $((64 - presets)) 'more than 64 presets' gpus
	database_edge glossary $((1000 - terms)) 'more than 1000 entries' list --gpu G610 --json
	database errata 9900
	takes list --gpu G610 --json
	database errata 10001
	stops 'more than 10000 entries' list --gpu G610 --json
	database counters 7800
	takes list --gpu G610 --json
	database counters 8193
	stops 'more than 8192 counters' list --gpu G610
}

# product NAMES IDS SLOTS
product() {
	jq -n --argjson n "[$1, $2, $3]" '{designs: [{name: "D", architecture: "New", slots: $n[2]}],
		products: [{design: "D", names: [range($n[0]) | "D\(.)"], ids: [range($n[1]) | "f\(.)"]}]}' \
		>db/mine.json
}

rules() {
	jq ".rules = [.rules[range($1) | 0]]" "$selftests/../db/mali-reading.json" >db/mali-reading.json
}

test_a_product_and_its_rules() {
	load
	mkdir db
	export HWCPC_DB=db
	product 8 16 256
	rules 31
	takes report run
	product 9 16 256
	stops 'up to 8 strings' gpus
	product 8 17 256
	stops 'up to 16 hexadecimal strings' gpus
	product 8 16 257
	stops 'to 256 slots' gpus
	rm db/mine.json
	rules 32
	stops 'more than 31 rules' report run
}

# zeros BYTES: JSON that takes the most memory to parse.
zeros() {
	printf '{"presets":{},"x":[%s]}' "$(yes 0 | head -n $(($1 / 2 - 10)) | paste -s -d , -)"
}

test_sizes_of_a_database() {
	export HWCPC_DB=db
	mkdir db
	zeros 1048576 >db/1.json
	same "$(wc -c <db/1.json)" 1048576
	for file in 2 3 4; do
		cp db/1.json db/$file.json
	done
	takes gpus
	echo >db/5.json
	stops 'larger than 4194304 bytes in all' gpus
	echo >>db/1.json
	stops 'larger than 1048576 bytes' gpus
	rm db/*
	echo "{\"presets\": {}, \"x\": $(repeat 31 '[')$(repeat 31 ']')}" >db/deep.json
	takes gpus
	echo "{\"presets\": {}, \"x\": $(repeat 32 '[')$(repeat 32 ']')}" >db/deep.json
	stops 'nested more than 32 deep' gpus
}

test_a_raw_dump() {
	dump=$(dumps 1 64)
	printf "%-4194304s\n" "$dump" >lines
	takes decode lines
	printf "%-4194305s\n" "$dump" >lines
	stops 'longer than 4 MiB' decode lines
	zeros 4194304 >lines
	stops '"gpu_id" is missing' decode lines
	echo "$dump" | jq -c '.counters_per_block = 129' >lines
	stops '"counters_per_block" is too large: the limit is 128' decode lines
	echo "$dump" | jq -c '.l2_slices = 65' >lines
	stops '"l2_slices" is too large: the limit is 64' decode lines
}

# Options are read before any GPU is opened. That one at its limit gets further is all that shows.
option_edge() {
	taken=$1 refused=$2 cause=$3
	shift 3
	misused "$cause" "$@" "$refused" -- true
	capped 1 "$@" "$taken" --gpu 15 -- true >out 2>err || true
	lacks err "$cause"
}

test_options() {
	option_edge 100k 100001 'from once an hour to 100 kHz' record -F
	option_edge 0.000278 0.000277 'from once an hour to 100 kHz' record -F
	option_edge 8760h 8761h 'to 365 days' record -d
	option_edge 24h 86401 'a day' record --after 0 --flight
	option_edge 100000 100001 'from 1 to 100000' stat -r
	# shellcheck disable=SC2046
	misused 'at most 15 triggers' record --flight 1 $(repeat 16 '--trigger mark:@' ' ')
	# shellcheck disable=SC2046
	misused 'at most 16 triggers' record --flight 1 $(repeat 17 '--trigger GPUActiveCy>@' ' ')
	misused 'from 100 ms to 600 s' doctor --measure --duration 601
	printf '%-65537s' '{}' >config
	stops 'larger than the limit of 65536 bytes' record --config config
	load
	takes report -I 1us --to 8760h run
	misused 'from 1 us' report -I 999ns run
	misused 'the most is 127' mark "$(letters 128)"
}

run_tests "$@"
