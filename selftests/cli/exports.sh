#!/bin/sh
# SPDX-License-Identifier: MIT
# Exports, as the programs that they are meant for read them. selftests/cli/fetch gets those.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

PATH=$PATH:$selftests/../build/kernels/promtool
HOSTILE=$(printf 'a"b\\c\n\033[2J\377},x="')

# Prometheus's client has the strict parser of OpenMetrics, which the server lacks.
is_openmetrics() {
	/usr/bin/python3 -c 'import sys
from prometheus_client.openmetrics.parser import text_fd_to_metric_families as parse
for name in sys.argv[1:]:
	assert list(parse(open(name, encoding="utf-8")))' "$@"
}

# Leaves in "stored" what a database that is filled from a file holds.
store() {
	promtool tsdb create-blocks-from openmetrics "$1" data >log
	mkdir data/wal
	promtool tsdb dump data >stored
}

# Each GPU's totals pass the linter, and its series can be stored.
all_are_accepted() {
	hwcpc export run "$@" -o totals.prom
	promtool check metrics <totals.prom
	hwcpc export run "$@" -o totals.om
	hwcpc export run "$@" -I "${interval:-2ms}" -o series.om
	is_openmetrics totals.om series.om
	store series.om
	same "$(wc -l <stored)" "$(grep -vc '^#' series.om)"
	rm -r data
}

test_promtool_accepts_every_counter_of_a_mali() {
	cli-make_capture '@0 clocks 1700000000' '1 busy' '1 off' '1 busy' '1 failed' '2 failed' >run
	all_are_accepted -e '*' --per-core
	matches totals.prom '^hwcpc_mali_frag_active_cycles_total\{gpu="0",product="Mali-G610",core="18"\} [1-9]'
	same "$(grep -c '^# TYPE' totals.om)" \
		"$(hwcpc report run -e '*' --json | jq '.totals | length + 2')"
	lacks totals.om _2_
}

test_promtool_accepts_every_counter_of_an_adreno() {
	cli-make_adreno_capture bv >run
	all_are_accepted
	cli-make_adreno_capture >run
	all_are_accepted
	has totals.om '# TYPE hwcpc_sp_busy_cycles counter'
	has totals.om '# TYPE hwcpc_gpu_utilization_percent gauge'
	[ "$(grep -c '^# TYPE' totals.om)" -gt 500 ] || fail "too few counters"
	exits 0 hwcpc report run
	lacks out 'power state'
	exits 0 hwcpc report run --json
	holds out '.power_unknown == .samples'
}

test_promtool_accepts_the_cpus_counters() {
	cli-make_adreno >run
	# That parser takes 5.998 s to be after 6.000 s.
	interval=1s
	all_are_accepted
	matches totals.prom '^hwcpc_cpu_cycles_total [1-9]'
}

test_totals_are_counters_and_ratios_are_gauges_with_no_sample_if_undefined() {
	cli-make_capture -n 2 '1 on GPUActiveCy=9007199254740993' >run
	exits 0 hwcpc export run -f openmetrics -e 'GPUActiveCy,myRatio=1 / 8,my_ratio=1 / TilerActiveCy'
	same "$(sed -n '/mali_gpu/,$p' out)" '# TYPE hwcpc_mali_gpu_active_cycles counter
# UNIT hwcpc_mali_gpu_active_cycles cycles
# HELP hwcpc_mali_gpu_active_cycles GPU active cycles (MaliGPUActiveCy)
hwcpc_mali_gpu_active_cycles_total{gpu="0",product="Mali-G610"} 18014398509481986
# TYPE hwcpc_my_ratio_value gauge
# HELP hwcpc_my_ratio_value myRatio
hwcpc_my_ratio_value{gpu="0",product="Mali-G610"} 0.125
# TYPE hwcpc_my_ratio_2_value gauge
# HELP hwcpc_my_ratio_2_value my_ratio
# EOF'
}

test_a_series_adds_up_on_the_wall_clock_even_if_that_is_set() {
	cli-make_capture -e GPUActiveCy '@0 clocks 1700000000' '2 on GPUActiveCy=5' '2 failed' \
		'@0 clocks 1700000060' '2 on GPUActiveCy=7' '@1 clocks 1600000000' '2 on GPUActiveCy=1' >run
	hwcpc export run -I 2ms -o series.om
	store series.om
	same "$(grep active_cycles stored | sed 's/.*} //' | paste -sd ,)" \
		'0 1700000000000,5 1700000000002,12 1700000060002,13 1700000060003'
	same "$(grep inexact stored | sed 's/.*} //; s/ .*//' | paste -sd ,)" 0,1,0,0
	refuses 2 '1 ms or more' hwcpc export run -I 500us -f openmetrics
	cli-make_capture '1 on' >run
	refuses 1 'does not tell the time of day' hwcpc export run -I 1ms -f openmetrics
}

test_a_series_that_outgrows_memory_keeps_its_order() {
	cli-make_capture -n 2500 '@0 clocks 1700000000' '1 on GPUActiveCy=1' '1 on GPUActiveCy=2' \
		'1 on GPUActiveCy=4' >run
	hwcpc export run --per-core -I 1ms -f openmetrics | grep '^hwcpc_mali_gpu_active_cycles' |
		cut -d ' ' -f 2 >out
	seq 0 17500 | awk '$1 % 7 == 0 || $1 % 7 == 1 || $1 % 7 == 3' | cmp - out
}

test_names_stay_text_in_labels() {
	cli-make_capture -e GPUActiveCy "@100 job_begin 12 0 1 $HOSTILE" "@100 mark 1 1 0 $HOSTILE" \
		'1 on GPUActiveCy=3' '@100 job_begin 13 1 1 b' "@100 mark 1 1 0 $HOSTILE" '1 on' \
		'@0 job_end 0 0 1' '@0 job_end 0 1 1' '1 on' >run
	for what in job mark process; do
		hwcpc export run --by $what -o $what.om
		hwcpc export run --by $what -f prometheus | promtool check metrics
	done
	is_openmetrics job.om mark.om process.om
	has process.om ',kind="process",process="a\"b\\c\\x0a\\x1b[2J\\xff},x=\"",pid="12"} 3'
}

test_pandas_keeps_large_integers_beside_empty_cells() {
	cli-make_capture '1 on GPUActiveCy=9007199254740993' '1 failed' '1 on GPUActiveCy=2' >run
	hwcpc export run -e 'GPUActiveCy,third=1 / 3,none=1 / TilerActiveCy' |
		"$selftests/../tools/examples/read_csv.py" >out
	same "$(cat out)" 'MaliGPUActiveCy sum 9007199254740995 peak 9007199254740993
third peak 0.3333333333333333
none has no values'
}

test_no_format_overwrites_a_capture_by_any_of_its_names() {
	cli-make_capture '1 busy' >run
	cp run other && cp run expected
	ln other hard.csv && ln -s other soft.prom && ln -s run input.om
	for name in other hard.csv soft.prom input.om; do
		for command in 'report run' 'report run --json -I 1ms' 'export run' 'export -' 'decode -'; do
			# shellcheck disable=SC2086
			refuses 1 'is a capture, and is not overwritten' hwcpc $command -o $name <run
		done
	done
	cmp run expected && cmp other expected
}

test_output_is_the_same_where_a_comma_is_the_decimal_point() {
	localedef -i tr_TR -f ISO-8859-9 ./tr_TR
	same "$(env LOCPATH=. LC_ALL=tr_TR printf %.1f 1)" 1,0
	cli-make_capture -n 9 '@0 clocks 1700000000' '1 busy' >run
	for command in report 'report --json' export 'export -f json' 'export -f OPENMETRICS'; do
		# shellcheck disable=SC2086
		set -- hwcpc $command run --from 0.001 -I 2.5ms
		LC_ALL=C "$@" >expected 2>&1
		LOCPATH=. LC_ALL=tr_TR "$@" 2>&1 | cmp - expected
	done
}

run_tests "$@"
