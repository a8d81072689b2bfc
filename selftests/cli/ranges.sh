#!/bin/sh
# SPDX-License-Identifier: MIT
# --from, --to and --interval. Each sample counts a different power of ten.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"
# shellcheck source=selftests/common/make_run.sh
. "$selftests/common/make_run.sh"

total() {
	hwcpc report --json run "$@" | jq .totals.MaliGPUActiveCy
}

# The rows of an export, on one line.
exported() {
	hwcpc export run -e GPUActiveCy "$@" 2>err | tail -n +2 | paste -sd ' '
}

by() {
	hwcpc report --json run --by "$@" |
		jq -r '[.rows[] | [.kind, .name // "-", .duration_ns / 1000,
				   .values.MaliGPUActiveCy // "-"] + .flags | map(tostring) | join(" ")] |
		       join(", ")'
}

test_ranges_that_meet_add_up_wherever_they_meet() {
	make_run 1 '@100 mark 1 1 0 a' 10 '@0 mark 1 1 0 b' '3 on GPUActiveCy=100' \
		'@900 mark 1 1 0 c' 1000 10000 '@500 mark 1 1 0 d'
	for at in 0.6ms 1ms 1.5ms 1.501ms 2ms 3.4ms 3.6ms 6.5ms; do
		same $(($(total --to $at) + $(total --from $at))) 11111
		same "$(exported --to $at) $(exported --from $at)" "$(exported)"
		same "$(for side in to from; do hwcpc export run --events --$side $at 2>err; done |
			grep mark | cut -d, -f6 | paste -sd '')" abcd
	done
}

test_a_long_event_that_waits_behind_a_short_one_is_whole() {
	long=$(printf %0100d 7)
	make_run '@500 mark 1 1 0 a' "@1500 mark 1 1 0 $long" '@1600 mark 1 1 0 c' 1 10 100
	same "$(hwcpc export run --events --to 2ms 2>err | grep mark | cut -d, -f6 | paste -sd ' ')" \
		"a $long c"
}

test_a_sample_goes_by_its_middle_and_the_times_covered_are_given() {
	make_run 1 10 '3 on GPUActiveCy=100' 1000 10000
	exits 0 hwcpc report run --from 1.4ms --to 3.6ms
	matches out '^Range +0.001 s to 0.005 s, in whole samples$'
	matches out ' 110 cycles'
	exits 0 hwcpc report run --from 1.4ms --to 3.6ms --json
	holds out '.range == { from_ns: 1000000, to_ns: 5000000 } and .end == "unread"'
	same "$(exported --from 1.6ms --to 3.6ms)" 2000000,5000000,stretched,100
	has err 'the samples cover 0.002 s to 0.005 s'
}

test_a_hitch_is_found_in_seconds_from_a_file_or_a_pipe() {
	cli-make_capture -e GPUActiveCy -n 5000 '1 on GPUActiveCy=3' >run
	same "$(total --from 4.1s --to 4.2s)" 300
	hwcpc export run --from 4.1s --to 4.2s -I 30ms -f json >expected
	holds expected '.samples | map(.values.MaliGPUActiveCy) == [90, 90, 90, 30]'
	dd if=run bs=100 2>err | hwcpc export - --from 4.1s --to 4.2s -I 30ms -f json | cmp - expected
}

test_an_empty_or_reversed_range_gives_the_length_and_writes_nothing() {
	make_run 1 10 '8 on'
	echo kept >old.csv
	for command in report export; do
		refuses 1 'run is 0.01 s long' hwcpc $command run --from 1s -o old.csv
		refuses 1 'run is 0.01 s long' hwcpc $command run --from 2ms --to 3ms
		refuses 2 '--to 0.001 s is not after --from 0.002 s; run is 0.01 s long' \
			hwcpc $command run --from 2ms --to 1ms
		is_empty out
		refuses 2 "'4,1s' is not a duration" hwcpc $command run --from 4,1s
		refuses 2 'choose one' hwcpc $command run --by job --interval 1s
	done
	same "$(cat old.csv)" kept
}

test_what_follows_the_range_is_not_read() {
	make_run 1 10 100
	echo 'this is no record' >>run
	exits 1 hwcpc report run
	exits 0 hwcpc report run --to 2ms
	is_empty err
	# This stream never ends.
	cli-make_capture -n 4000000000 '1 on GPUActiveCy=2' | hwcpc report - --to 1s --json >out
	holds out '.totals.MaliGPUActiveCy == 2000'
}

test_an_interval_has_the_ratio_of_its_sums_and_its_samples_flags() {
	cli-make_capture -e GPUActiveCy,TilerActiveCy '1 on GPUActiveCy=100 TilerActiveCy=10' \
		'1 on GPUActiveCy=900 TilerActiveCy=900' '1 failed' '1 on GPUActiveCy=8' '1 failed' \
		'1 failed' '1 off' '1 off' '5 on GPUActiveCy=5' >run
	set -- run -I 2ms -e 'share=100 * TilerActiveCy / GPUActiveCy,GPUActiveCy'
	exits 0 hwcpc export "$@"
	same "$(tail -n +2 out | paste -sd ' ')" "0,2000000,,91,1000 \
2000000,4000000,failed|power_unknown,0,8 4000000,6000000,failed|unknown|power_unknown,, \
6000000,8000000,off,,0 8000000,13000000,stretched,0,5"
	hwcpc export "$@" -f json | jq '.samples | map(del(.cycles))' >expected
	hwcpc report "$@" --json | jq .intervals | cmp - expected
	exits 0 hwcpc report "$@"
	matches out '^ +0.000000 +0.002000 +91 +1,000$'
	matches out '^ +0.004000 +0.006000 +- +-  failed  unknown$'
}

test_the_grid_of_intervals_does_not_drift() {
	cli-make_capture -e GPUActiveCy -n 1000 '3 on GPUActiveCy=1' >run
	exits 0 hwcpc export run -I 10ms -f json
	holds out '.samples | length == 300 and (map(.values.MaliGPUActiveCy) | add) == 1000 and
		   (to_entries | all(.value.begin_ns - .key * 1e7 | fabs <= 1.5e6))'
}

test_each_core_has_its_range_and_intervals() {
	cli-make_capture -n 6 '1 on FragActiveCy=1/2/3/4' >run
	set -- run -e FragActiveCy --per-core --from 1ms --to 5ms -I 2ms
	same "$(hwcpc export "$@" 2>err | tail -n 1)" 3000000,5000000,,2,4,6,8
	exits 0 hwcpc report "$@" --json
	holds out '.per_core.MaliFragActiveCy["18"] == 16 and
		   .intervals[1].values["MaliFragActiveCy.core16"] == 6'
}

test_the_cpus_samples_have_ranges_and_intervals_too() {
	cli-make_adreno >run
	for range in '--to 1.234s' '--from 1.234s' '--from 0'; do
		# shellcheck disable=SC2086
		hwcpc report run --json $range
	done | jq -s . >out
	holds out 'map(.totals.CpuCycles) | .[0] > 0 and .[1] > 0 and .[0] + .[1] == .[2]'
	holds out 'map(.cpu.samples) == [123, 177, 300]'
	whole=$(jq '.[2].totals.CpuCycles' out)
	exits 0 hwcpc report run -I 1s --json
	holds out ".intervals | length == 6 and (map(.values.CpuCycles) | add) == $whole"
	exits 0 hwcpc export run -e CpuCycles --from 1s -I 1s -f json
	holds out '.samples | map([.begin_ns, .end_ns]) == [[6e9, 7e9], [7e9, 8e9]]'
}

test_jobs_that_cross_an_edge_are_clipped_and_those_outside_are_left_out() {
	make_run '@100 job_begin 9 0 1 early' '@900 job_end 0 0 1' 1 \
		'@100 job_begin 12 0 2 game' 10 '@900 job_end 0 0 2' 100 \
		'@100 job_begin 13 0 3 infer' 1000 10000 '@900 job_end 0 0 3' 100000 \
		'@100 job_begin 14 0 4 late' '@900 job_end 0 0 4' 1000000
	same "$(by job --from 2ms --to 4ms)" 'job game 1800 100 clipped, job infer 2800 1000 clipped'
	same "$(by job --from 4ms --to 5ms)" 'job infer 2800 10000 clipped'
	hwcpc report --json run --by process --from 2ms --to 4ms >expected
	holds expected '.rows | map(.name) == ["game", "infer"] and all(.exact | not)'
	holds expected '.events.job_begin == 1 and .events.job_end == 1'
	hwcpc report --json - --by process --from 2ms --to 4ms <run | cmp - expected
}

test_a_job_that_ends_in_the_first_sample_still_shares_it() {
	make_run '@100 job_begin 12 0 1 game' 1 '@100 job_end 0 0 1' \
		'@300 job_begin 13 0 2 infer' 10 '@900 job_end 0 0 2' 100
	same "$(by job --from 1.2ms)" 'job game 1000 - clipped shared, shared - 1000 10, job infer 1600 100 shared'
}

test_a_job_from_before_the_capture_that_ends_after_the_range_is_seen() {
	make_run '@500 power 0 0 1' 1 10 100 '@500 job_end 0 0 1' 1000
	same "$(by job --from 1ms --to 2ms)" 'job - 3500 10 no_begin clipped'
}

test_frames_and_regions_that_cross_an_edge_are_clipped() {
	make_run '@0 mark 1 1 0 f' '@0 region_begin 1 1 0 r' 1 '@0 mark 1 1 0 f' 10 100 \
		'@0 mark 1 1 0 f' 1000 '@0 mark 1 1 0 f' 10000 100000 '@0 mark 1 1 0 f' \
		'@0 region_end 1 1 0 r' 1000000
	same "$(by mark --from 2ms --to 5ms)" "frame f 2000 100 clipped, frame f 1000 1000, \
region r 6000 11100 clipped, frame f 2000 10000 clipped"
}

test_a_region_whose_end_is_too_far_to_read_says_so() {
	make_run '@0 region_begin 1 1 0 r' 1 10 '20000 on' '@0 region_end 1 1 0 r' 100
	same "$(by mark --to 1ms)" 'region r 1000 1 no_end clipped'
}

run_tests "$@"
