#!/bin/sh
# SPDX-License-Identifier: MIT
# The values and states that hwcpc report and hwcpc export give, in each of their outputs.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

# Writes the files "text", "json", "csv" and "rows" from the capture "run".
each_output() {
	hwcpc report run "$@" >text
	hwcpc report run "$@" --json >json
	hwcpc export run "$@" >csv
	hwcpc export run "$@" --format json >rows
}

lines_are() {
	file=$1
	shift
	printf '%s\n' "$@" | diff - "$file"
}

test_a_total_ratio_is_the_ratio_of_the_totals() {
	cli-make_capture '1 on TilerActiveCy=10 GPUActiveCy=100' \
		'1 on TilerActiveCy=900 GPUActiveCy=900' >run
	each_output -e MaliTilerUtil
	matches text ' 91 % +MaliTilerUtil$'
	holds json '.totals == {MaliTilerUtil: 91} and .units == {MaliTilerUtil: "percent"}'
	lines_are csv begin_ns,end_ns,flags,MaliTilerUtil 0,1000000,,10 1000000,2000000,,100
	holds rows '[.samples[].values.MaliTilerUtil] == [10, 100]'
}

test_off_failed_late_and_idle_are_different_states() {
	cli-make_capture '1 off' '1 failed' '3 on GPUActiveCy=300' '1 on' >run
	each_output -e MaliGPUActiveCy,MaliExtBusRdBy
	has text '1 stretched (1 late, 0 by a full ring), 1 failed, 1 with no values, 1 idle, 1 powered off'
	has text 'totals may be too low'
	holds json '[.samples, .off, .failed, .stretched, .idle, .stats.late] == [4, 1, 1, 1, 1, 1] and
		.duration_ns == 6000000 and .known_ns == 5000000 and .exact == false'
	lines_are csv begin_ns,end_ns,flags,MaliGPUActiveCy,MaliExtBusRdBy 0,1000000,off,0,0 \
		'1000000,2000000,failed|unknown|power_unknown,,' 2000000,5000000,stretched,300,0 \
		5000000,6000000,idle,0,0
	holds rows '[.samples[] | [.flags, .cycles, .values[]]] == [[["off"], 0, 0, 0],
		[["failed", "unknown", "power_unknown"], null, null, null],
		[["stretched"], 2400000, 300, 0],
		[["idle"], 800000, 0, 0]]'
}

test_a_late_dump_loses_nothing() {
	cli-make_capture '1 on GPUActiveCy=100' '3 on GPUActiveCy=300' '1 on GPUActiveCy=100' >run
	each_output -e MaliGPUActiveCy
	matches text ' 500 cycles +MaliGPUActiveCy$'
	has text '3 in 5 ms'
	has text '1 stretched'
	has text '800 MHz'
	holds json '.product == "Mali-G610" and .totals.MaliGPUActiveCy == 500 and .exact and
		[.samples, .duration_ns, .stretched] == [3, 5000000, 1]'
	lines_are csv begin_ns,end_ns,flags,MaliGPUActiveCy 0,1000000,,100 \
		1000000,4000000,stretched,300 4000000,5000000,,100
	holds rows '[.samples[] | .values.MaliGPUActiveCy * 1e6 / (.end_ns - .begin_ns)] ==
		[100, 100, 100] and [.samples[].flags] == [[], ["stretched"], []]'
}

test_unknown_gpu_shows_slots_by_position() {
	cli-make_capture -g 0x7ff70000 '1 on core.17=10/20/30/40' >run
	each_output
	matches text '^GPU +0x7ff70000 '
	matches text ' 100 counts +core.17$'
	holds json '.product == "0x7ff70000" and .totals["core.17"] == 100'
	holds rows '.gpu.gpu_id == "0x7ff70000" and .samples[0].values["core.17"] == 100'
	same "$(cut -d , -f 197 csv | xargs)" 'core.17 100'
}

test_no_value_is_a_dash_null_or_empty() {
	cli-make_capture '1 on TilerActiveCy=5' >run
	each_output -e MaliTilerUtil
	matches text ' - % +MaliTilerUtil$'
	holds json '.totals == {MaliTilerUtil: null}'
	same "$(tail -n 1 csv)" 0,1000000,,
	holds rows '.samples[0].values == {MaliTilerUtil: null}'
}

test_no_dump_is_not_zero() {
	for intervals in 0 2; do
		cli-make_capture -n $intervals '1 failed' >run
		each_output -e MaliGPUActiveCy
		matches text ' - cycles +MaliGPUActiveCy$'
		holds json ".samples == $intervals and .totals == {MaliGPUActiveCy: null}"
		holds rows ".samples | length == $intervals"
		same "$(wc -l <csv)" $((intervals + 1))
	done
}

test_integers_above_2_to_the_53_stay_exact() {
	cli-make_capture -n 3 '1 on GPUActiveCy=9007199254740993' >run
	each_output -e MaliGPUActiveCy
	has text ' 27,021,597,764,222,979 cycles'
	has json '"MaliGPUActiveCy": 27021597764222979'
	has csv 0,1000000,,9007199254740993
	has rows '"MaliGPUActiveCy":9007199254740993}'
}

test_reals_are_shortest_and_read_back() {
	cli-numbers 100000
	cli-make_capture '1 on TilerActiveCy=1 GPUActiveCy=3 CompQueueAssignStallCy=1234567' >run
	each_output -e MaliTilerUtil,MaliCompQueueActiveCy
	has text ' 33.33 %'
	has text ' -1,234,567 cycles'
	has csv ,33.33333333333333,-1234567
}

test_cores_go_by_their_hardware_numbers() {
	cli-make_capture '1 on FragActiveCy=10/20/30/40 AnyActiveCy=100/100/100/100 GPUActiveCy=7' >run
	each_output --per-core -e MaliFragActiveCy,MaliGPUActiveCy,MaliFragUtil
	same "$(grep -A 4 'MaliFragActiveCy$' text | tail -n 4 | xargs)" \
		'core 0 10 core 2 20 core 16 30 core 18 40'
	holds json '.totals == {MaliFragActiveCy: 100, MaliGPUActiveCy: 7, MaliFragUtil: 25} and
		.per_core == ({"0": 10, "2": 20, "16": 30, "18": 40} |
			      {MaliFragActiveCy: ., MaliFragUtil: .})'
	has csv MaliFragActiveCy.core16,MaliFragActiveCy.core18,MaliGPUActiveCy,MaliFragUtil.core0,
	has csv ,10,20,30,40,7,10,20,30,40
	holds rows '.samples[0].values["MaliFragUtil.core16"] == 30'
}

test_report_follows_the_database_and_export_the_request() {
	cli-make_capture '1 busy' >run
	each_output -e ' extbus*by, GPU_ACTIVE' -e MaliTilerActiveCy -e maliextbusrdby
	same "$(head -n 1 csv)" \
		begin_ns,end_ns,flags,MaliExtBusRdBy,MaliExtBusWrBy,GPU_ACTIVE,MaliTilerActiveCy
	sed -e '1,/^$/d' -e '/^Load /,$d' -e 's/^    .* //' text >order
	lines_are order 'GPU Front-end' '  GPU Cycles' GPU_ACTIVE MaliTilerActiveCy '' \
		'External Memory System' '  External Bus Bytes' MaliExtBusRdBy MaliExtBusWrBy ''
}

test_the_default_is_what_was_recorded() {
	cli-make_capture -e MaliTilerUtil,GPU_ACTIVE '1 busy' >run
	each_output
	holds json '.totals | keys_unsorted == ["MaliTilerUtil", "GPU_ACTIVE"]'
	refuses 1 MaliFragActiveCy hwcpc report run -e MaliFragActiveCy
}

# More rows than a batch, a span or the output's buffer holds.
test_the_outputs_of_a_long_capture_agree() {
	cli-make_capture -n 150 '1 busy' '1 off' '2 busy' '1 failed' >run
	each_output
	jq -r '.samples[] | [.begin_ns, .end_ns, (.flags | join("|")), .values[]] |
		map(. // "" | tostring) | join(",")' rows | cut -d , -f 1-12 >expected
	tail -n +2 csv | cut -d , -f 1-12 | diff expected -
	same "$(awk -F , '{ print NF }' csv | uniq)" 270
	same "$(awk -F , 'NR > 1 { sum += $4 } END { print NR - 1, sum }' csv)" \
		"$(jq -r '"\(.samples) \(.totals.MaliGPUActiveCy)"' json)"
}

test_any_locale_gives_the_same() {
	localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 2>/dev/null ||
		skip "localedef cannot make a German locale: the locales package has it"
	same "$(LOCPATH=$PWD LC_ALL=de_DE.UTF-8 locale decimal_point)" ,
	cli-make_capture '1 busy' >run
	each_output
	cat text json csv rows >expected
	export LOCPATH="$PWD" LC_ALL=de_DE.UTF-8
	each_output
	cat text json csv rows | cmp expected -
}

test_a_metric_is_recorded_and_its_name_stays_text() {
	cli-make_capture -e '@half=max(GPUActiveCy, 0) / 2,twice=2*GPUActiveCy' \
		'1 on GPUActiveCy=10' '1 on GPUActiveCy=30' >run
	exits 0 hwcpc report --json run
	holds out '.totals == {"@half": 20, "twice": 80}'
	exits 0 hwcpc report --json run -e 'twice,more=twice+1'
	holds out '.totals == {"twice": 80, "more": 81}'
	exits 0 hwcpc report run
	matches out '^ +twice +80'
	exits 0 hwcpc export run
	has out "'@half"
	matches out ',15,60.?$'
}

test_a_preset_says_once_what_the_gpu_lacks() {
	cli-make_capture -g 0x07200000 '1 busy' >run
	refuses 0 'lacks them: Instructions, DivergedInstructions, CacheReadLookups' \
		hwcpc report --json run -e portable -e portable
	holds out '.totals | length == 19'
	refuses 1 'unsupported on Mali-T720' hwcpc report run -e Instructions
}

run_tests "$@"
