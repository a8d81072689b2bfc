#!/bin/sh
# SPDX-License-Identifier: MIT
# What hwcpc report and hwcpc export make of events. Each sample counts a different power of ten.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"
# shellcheck source=selftests/common/make_run.sh
. "$selftests/common/make_run.sh"

# rows WHAT ROW...: each is "KIND NAME CYCLES", then "exact" or its flags.
rows() {
	exits 0 hwcpc report --json --by "$1" run
	shift
	same "$(jq -r '.rows[] | [.kind, .name // "-", .values.MaliGPUActiveCy // "-"] + .flags +
		       if .exact then ["exact"] else [] end | map(tostring) | join(" ")' out)" \
		"$(printf '%s\n' "$@")"
}

make_turns() {
	make_run '@100 job_begin 12 0 1 game' 1 '@900 job_end 0 0 1' 10 100 \
		'@100 job_begin 13 0 1 infer' '@900 job_end 0 0 1' 1000 \
		'@100 job_begin 12 0 2 game' '@900 job_end 0 0 2' 10000
}

test_processes_that_take_turns_get_exact_totals() {
	make_turns
	rows job 'job game 11 exact' 'job infer 1000 exact' 'job game 10000 exact' 'none - 100 exact'
	rows process 'process game 10011 exact' 'process infer 1000 exact' 'none - 100 exact'
	holds out '.rows[0] | .pid == 12 and .jobs == 2 and .duration_ns == 2600000'
	holds out '.by == "process" and .totals.MaliGPUActiveCy == 11111'
	exits 0 hwcpc report --by process run
	matches out '^MaliGPUActiveCy +10,011 +1,000 +100  cycles$'
	has out '80% in one process, 0% shared, 20% with no job'
}

test_an_interval_that_two_jobs_overlap_is_shared_and_not_split() {
	make_run '@100 job_begin 12 0 1 game' 1 '@100 job_begin 13 1 1 infer' \
		'@900 job_end 0 0 1' 10 '@900 job_end 0 1 1' 100
	rows job 'job game 1 shared' 'shared - 10' 'job infer 100 shared'
	holds out '.rows[1].shared_by | map([.name, .number]) == [["game", 1], ["infer", 2]]'
	holds out '.rows[0] | .shared_ns == 1000000 and .sampled_ns == 1000000'
	holds out '.groups[0] | .exact == 0 and .p50.values.MaliGPUActiveCy == null'
	rows process 'process game 1 shared' 'process infer 100 shared' 'shared - 10'
	exits 0 hwcpc report --by process run
	matches out '^shared 1 .* game \(12\) \+ infer \(13\)$'
	has out '(partial)'
	exits 0 hwcpc export --by job run
	has out 'shared,,job 1 of game (12) + job 2 of infer (13),'
}

test_jobs_of_one_process_are_shared_only_by_job() {
	make_run '@1 job_begin 12 0 1 game' '@2 job_begin 12 1 1 game' 1 10 '@5 job_end 0 0 1' \
		'@6 job_end 0 1 1' 100
	rows job 'job game - shared' 'job game - shared' 'shared - 111'
	rows process 'process game 111 exact'
}

test_a_pid_with_another_name_is_another_process() {
	make_run '@1 job_begin 12 0 1 old' '@5 job_end 0 0 1' 1 '@1 job_begin 12 0 1 new' \
		'@5 job_end 0 0 1' 10
	rows process 'process old 1 exact' 'process new 10 exact'
}

test_a_ratio_is_that_of_the_sums() {
	make_run '@1 job_begin 12 0 1 game' '1 on GPUActiveCy=100 TilerActiveCy=100' \
		'@900 job_end 0 0 1' 300
	exits 0 hwcpc export --by job --format json run
	holds out '.rows[0].values.MaliTilerUtil == 25 and .units.MaliTilerUtil == "percent"'
}

test_back_to_back_regions_are_not_shared() {
	make_run '@990 region_begin 1 1 0 run' 1 '@990 region_end 1 1 0 run' 10 \
		'@990 region_begin 1 1 0 run' 100 1000 '@990 region_end 1 1 0 run' 10000
	rows mark 'region run 10 exact' 'region run 11000 exact' 'none run 101 exact'
}

test_a_region_that_did_not_wait_has_its_first_sample() {
	make_run '@300 region_begin 0 1 1 irq' 1 '@300 region_end 0 1 1 irq' 10 100
	rows mark 'region irq 11 coarse' 'none irq 100 exact'
}

test_frames_move_to_the_ends_of_samples() {
	make_run '@300 frame 1 1 0 drm:flip' 1 10 '@300 frame 1 1 0 drm:flip' 100 \
		'@300 frame 1 1 0 drm:flip' 1000 10000
	for by in mark frame FRAMES Marks; do
		rows $by 'frame drm:flip 110 coarse' 'frame drm:flip 1000 coarse' \
			'frame drm:flip 10000 no_end coarse' 'none drm:flip 1 exact'
	done
	holds out '.rows[0] | [.begin_ns, .end_ns, .covered_begin_ns, .covered_end_ns] ==
		   [300000, 2300000, 1000000, 3000000]'
	holds out '.groups[0] | .count == 3 and .timed == 2 and .moved_ns == 700000'
	holds out '.groups[0] | .exact == 0 and .complete == 2 and .max.values.MaliGPUActiveCy == 1000'
}

test_a_frame_within_one_sample_shares_it() {
	make_run '@1 mark 1 1 0 f' 1 10 '@100 mark 1 1 0 f' '@900 mark 1 1 0 f' 100 1000
	rows mark 'frame f 10 shared' 'frame f - shared' 'shared f 100' 'frame f 1000 no_end' \
		'none f 1 exact'
}

test_each_name_divides_the_capture_by_itself() {
	make_run '@1 span_begin 1 1 0 outer' 1 '@1 span_begin 1 1 0 inner' \
		'@9 span_end 1 1 0 inner' 10 '@1 span_end 1 1 0 outer' 100 1000
	rows span 'span inner 10 coarse' 'span outer 111 coarse' 'none outer 1000 exact' \
		'none inner 1101 exact'
}

test_a_region_ends_on_its_own_thread_first() {
	make_run '@1 region_begin 1 1 0 r' '@2 region_begin 1 2 0 r' 1 '@1 region_end 1 2 0 r' 10 \
		'@1 region_end 7 7 0 r' 100
	rows mark 'region r - shared' 'shared r 10' 'region r 100 shared' 'none r 1 exact'
	holds out '[.rows[0, 2].track] == [2, 1]'
}

test_an_end_with_no_begin_shares_all_before_it() {
	make_run '@1 job_begin 12 0 1 game' '@5 job_end 0 0 1' 1 '@1 job_end 0 1 9' 10 \
		'@1 job_begin 12 0 1 game' 100
	rows job 'job game - shared' 'shared - 1' 'job - 10 no_begin shared' 'job game 100 no_end'
	exits 0 hwcpc report --json --by job - <run
	holds out '.rows | map(.values.MaliGPUActiveCy) == [null, 1, 10, 100]'
}

test_such_an_end_is_foreseen_in_a_file_and_owned_up_to_in_a_stream() {
	# Enough for several reads.
	for _ in $(seq 400); do set -- "$@" '10 busy'; done
	cli-make_capture '@1 job_begin 12 0 1 game' '@5 job_end 0 0 1' "$@" '@1 job_end 0 1 9' \
		'1 busy' >run
	exits 0 hwcpc export --by job -f json run
	holds out '.rows[0].flags - ["stretched"] == ["shared"] and .late_events == 0'
	refuses 0 '1 event came too late' hwcpc export --by process -f json - <run
	holds out 'all(.rows[]; .flags | index("late")) and .late_events == 1'
}

test_a_late_event_takes_its_place() {
	make_run 1 10 '@500 job_end 0 0 1' 100 1000 '@-2500 job_begin 12 0 1 game' 10000
	rows job 'job game 110 exact' 'none - 11001 exact'
	exits 0 hwcpc export --format json run
	holds out '.events | map([.time_ns, .kind, .pid, .name]) ==
		   [[1500000, "job_begin", 12, "game"], [2500000, "job_end", null, null]]'
	exits 0 hwcpc export --events run
	same "$(cat out)" "$(printf '%s\n' time_ns,kind,pid,track,value,name,detail \
		1500000,job_begin,12,0,1,game, 2500000,job_end,,0,1,,)"
}

test_lost_events_make_what_they_touch_inexact() {
	make_run '@1 job_begin 12 0 1 game' '@5 job_end 0 0 1' 1 '@1 job_begin 13 0 2 infer' \
		'@900 lost 0 500 3' 10 '@1 job_begin 12 0 3 game' '@5 job_end 0 0 3' 100 \
		'@1 job_begin 12 0 4 game' '@5 job_end 0 0 4' 1000
	rows job 'job game 1 exact' 'job infer 10 no_end lost_events shared' 'job game - shared' \
		'shared - 100' 'job game 1000 exact'
	exits 0 hwcpc report --by process --json run
	holds out '[.rows[] | select(.kind == "process") | .flags | index("lost_events")] | all'
	exits 0 hwcpc report run
	matches out '^Events +4 jobs, 3 lost$'
}

test_a_failed_dump_makes_its_row_inexact() {
	make_run '@1 job_begin 12 0 1 game' 1 '@5 job_end 0 0 1' '1 failed'
	exits 0 hwcpc report --json --by job run
	holds out '.rows[0] | (.exact | not) and (.flags | index("failed")) != null'
}

test_a_job_that_outlasts_the_samples_is_clipped() {
	make_run '@1 job_begin 12 0 1 game' 1 '@5 job_end 0 0 1'
	rows job 'job game 1 clipped'
}

test_percentiles_and_the_longest() {
	set --
	for n in $(seq 100); do
		set -- "$@" '@1 job_begin 12 0 1 game' "@$((n * 37 % 101 + 1)) job_end 0 0 1" "$n"
	done
	make_run "$@"
	exits 0 hwcpc report --json --by job run
	holds out '.groups[0] | [.p50, .p90, .p99, .max] |
		   map(.duration_ns) == [50000, 90000, 99000, 100000] and
		   map(.values.MaliGPUActiveCy) == [50, 90, 99, 100]'
	holds out '.groups[0].longest | map(.number) == [30, 60, 90, 19, 49]'
	exits 0 hwcpc report --by job run
	matches out '^game \(12\) +100 +100 +50 us +90 us +99 us +100 us '
	matches out '^  job 30 +0.029001 s +100 us '
	matches out '^  MaliGPUActiveCy +50 +90 +99 +100 +30  cycles$'
}

test_a_report_names_the_trigger() {
	make_run 1 '@500 trigger 0 0 0 signal' '@600 mark 1 1 0 m' 10
	exits 0 hwcpc report run
	matches out '^Trigger +signal, 1.5 ms into the capture$'
	exits 0 hwcpc report --json run
	holds out '.trigger_ns == 1500000 and .events.mark == 1 and .events.lost == 0'
}

test_names_stay_text() {
	name=$(printf '=cmd,"\033[2J\377')
	make_run "@1 job_begin 12 0 1 $name" "@2 job_begin 13 1 1 $name" "@3 mark 1 1 0 $name" \
		"@4 trigger 0 0 0 $name" 1 10
	for by in job process mark; do
		hwcpc report --by $by run >out
		has out '=cmd,"\x1b[2J\xff'
		hwcpc export --by $by run >>out
		has out ",\"'=cmd,\"\""
		hwcpc report --by $by --json run >json
		holds json '.rows[0].name == "=cmd,\"\u001b[2J\ufffd"'
		hwcpc export --events run | cat - json >>out
		lacks out ',=cmd'
		same "$(LC_ALL=C tr -dc '\033\377' <out | wc -c)" 0
	done
}

test_what_cannot_be_divided_is_refused() {
	make_run 1
	for subcommand in report 'report --json' export 'export -f json'; do
		for pair in 'job:--jobs' 'processes:--jobs' 'mark:hwcpc mark' 'span:--span'; do
			# shellcheck disable=SC2086
			refuses 1 "${pair#*:}" hwcpc $subcommand --by "${pair%:*}" run
			is_empty out
		done
	done
	refuses 2 'choose job, process, mark or span' hwcpc report --by thread run
	refuses 2 'takes no --by' hwcpc export --events --by job run
	cli-make_capture -e GPUActiveCy -n 16385 '@1 region_begin 1 1 0 r' '1 off' >run
	refuses 1 "more than 16384 are open at once, such as 'r'" hwcpc report --by mark run
}

run_tests "$@"
