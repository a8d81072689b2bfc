#!/bin/sh
# SPDX-License-Identifier: MIT
# What Perfetto's own trace processor finds in an export. It passes over most faults in silence, so
# these count rows. Its version, 47, keeps each value at the time that it was written with.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

processor=$selftests/../build/kernels/perfetto

# Times are in microseconds.
values="select name || ':' || group_concat(printf(' %g@%d', value, ts / 1000), '') from
	(select * from counter join counter_track on counter_track.id = track_id order by ts)
	group by name"
slices="select printf('%s: %s %d+%d', track.name, slice.name, ts / 1000, dur / 1000) ||
	ifnull(' (' || coalesce(extract_arg(arg_set_id, 'debug.detail'),
				extract_arg(arg_set_id, 'detail')) || ')', '')
	from slice join track on track.id = track_id order by track.name, ts"

# load OPTIONS SQL...: exports "run", and leaves the answers in "out". It must load with no fault.
load() {
	[ -e "$processor/.done" ] ||
		skip "no trace processor: it comes from conda-forge, through micromamba"
	# shellcheck disable=SC2086
	exits 0 hwcpc export run $1 -o run.pftrace
	shift
	exits 0 node "$selftests/cli/trace_query.js" "$processor" run.pftrace "$@" \
		"select 'fault: ' || name from stats where value and severity != 'info'
		 union all select distinct 'fault: nested' from slice where depth and dur
		 union all select 'fault: misplaced end' from stats
			where value and name = 'misplaced_end_event'"
	lacks out 'fault: '
}

answers() {
	same "$(cat out)" "$(printf '%s\n' "$@")"
}

# agrees OPTIONS SQL...: each track has a row for each of its samples and one to open it, and its
# sum is that of the CSV's column. The other answers are left in "out".
agrees() {
	# shellcheck disable=SC2086
	exits 0 hwcpc export run $1 -o run.csv
	load "$@" "select printf('track,%s,%d,%!.17g', name, count(*), sum(value))
		from counter join gpu_counter_track on gpu_counter_track.id = track_id group by name"
	awk -F, 'FILENAME == "out" { if ($1 == "track") { rows[$2] = $3; sum[$2] = $4; tracks++ } next }
		FNR == 1 { columns = split($0, name); next }
		{ samples[$3 ~ /cpu/]++; for (i = 4; i <= NF; i++) wanted[i] += $i }
		END {
			for (i = 4; i <= columns; i++) {
				slack = wanted[i] == int(wanted[i]) && wanted[i] < 1e12 ? 0 : 1e-12
				if (rows[name[i]] != samples[name[i] ~ /^Cpu/] + 1 ||
				    (sum[name[i]] - wanted[i]) ^ 2 > (slack * wanted[i]) ^ 2)
					print name[i], rows[name[i]], sum[name[i]], wanted[i]
			}
			if (!tracks || tracks != columns - 3)
				print tracks, "tracks"
		}' out run.csv >differences
	is_empty differences
	sed -i '/^track,/d' out
}

jobs_and_marks="select printf('%s %d: %d jobs, %d us', process.name, pid, count(*), sum(dur) / 1000)
	from gpu_slice join process using (upid) group by pid
	union all select count(*) || ' marks' from slice where name = 'frame'"

test_zeros_are_written() {
	cli-make_capture -e GPUActiveCy '1 on GPUActiveCy=5' '1 on' '1 on' '1 on GPUActiveCy=7' >run
	load '-e MaliGPUActiveCy' "$values" "$slices"
	answers 'MaliGPUActiveCy: 0@0 5@1000 0@2000 0@3000 7@4000'
}

test_a_value_is_at_the_end_of_its_interval_after_an_opening_zero() {
	cli-make_capture -e GPUActiveCy '10 on GPUActiveCy=3' '10 on GPUActiveCy=5' >run
	load '-e MaliGPUActiveCy --from 10ms' "$values"
	answers 'MaliGPUActiveCy: 0@10000 5@20000'
}

test_a_mali_capture_keeps_its_rows_and_sums() {
	cli-make_capture -n 40 '@0 mark 12 12 0 frame' '@100 job_begin 12 0 1 game' \
		'@200 job_begin 13 1 1 infer' '@500 job_end 0 1 1' '1 busy' '@100 job_end 0 0 1' \
		'3 busy' '1 off' '1 failed' >run
	agrees --per-core "$jobs_and_marks" \
		"select group_concat(name, ' ') from gpu_counter_track where name glob 'MaliFragActiveCy*'" \
		"select unit from gpu_counter_track where name in ('MaliTilerUtil', 'MaliExtBusRdBy')
		 and description glob '*, in *. ?*' order by name"
	answers 'game 12: 40 jobs, 40000 us' 'infer 13: 40 jobs, 12000 us' '40 marks' \
		"$(printf 'MaliFragActiveCy.core%s\n' 0 2 16 18 | xargs)" 7 37
}

test_an_adreno_capture_keeps_its_rows_and_sums_and_follows_the_clocks() {
	cli-make_adreno >run
	agrees '' "$jobs_and_marks" \
		"select printf('%d to %d ms', min(ts) / 1000000, max(ts) / 1000000) from counter" \
		"select printf('reset at %d ms', ts / 1000000) from slice where name = 'reset'" \
		"select count(*) || ' of the CPU' from counter_track where name glob 'Cpu*'"
	answers 'game 12: 600 jobs, 1500000 us' '300 marks' '105000 to 208000 ms' \
		'reset at 106000 ms' '2 of the CPU'
}

test_what_was_not_measured_has_a_slice_over_it() {
	cli-make_capture -e GPUActiveCy,TilerUtil '1 on GPUActiveCy=8' '1 off' '1 off' '1 failed' \
		'3 on GPUActiveCy=4' '1 on' >run
	load '-e MaliGPUActiveCy,ratio=16/MaliGPUActiveCy' "$values" "$slices"
	answers 'MaliGPUActiveCy: 0@0 8@1000 0@2000 0@3000 0@4000 4@7000 0@8000' \
		'ratio: 0@0 2@1000 0@2000 0@3000 0@4000 4@7000 0@8000' \
		'GPU samples: off 1000+2000' 'GPU samples: failed, unknown 3000+1000' \
		'GPU samples: stretched 4000+3000' 'MaliGPUActiveCy: no value 3000+1000' \
		'ratio: no value 1000+3000' 'ratio: no value 7000+1000'
}

test_every_kind_of_event_is_shown_and_none_upsets_another() {
	cli-make_capture -e GPUActiveCy '@10 power 0 0 1' '@20 frequency 0 0 800' \
		'@50 region_end 5 5 0 early' '@60 job_end 0 0 9' \
		'@100 region_begin 5 5 0 a' '@200 region_begin 5 5 0 b' '@250 region_begin 5 6 0 a' \
		'@300 region_end 5 5 0 a' '@400 region_end 5 5 0 b' '@450 region_end 5 6 0 a' \
		'@500 span_begin 5 5 0 flush' '@600 span_end 5 5 0 flush' \
		'@610 tracepoint 5 5 0 irq:entry' '@620 frame 5 5 0 drm:vblank' '@630 trigger 0 0 0 hitch' \
		"@640 mark 5 5 0 $(printf 'bad\377\033<é>')" '@700 region_begin 5 5 0 late' \
		'@900 lost 0 800 3' '@950 power 0 0 0' '1 on' '@-700 mark 5 5 0 held up' '1 on' >run
	load '-e MaliGPUActiveCy' "$values" "$slices"
	answers 'GPU frequency: 800@20' 'GPU power: 1@10 0@950' 'MaliGPUActiveCy: 0@0 0@1000 0@2000' \
		'Frames: drm:vblank 620+0' 'Lost events: events lost 800+100' 'Marks: held up 300+0' \
		"Marks: $(printf 'bad\357\277\275\357\277\275<é>') 640+0" \
		'Tracepoints: irq:entry 610+0' 'Trigger: hitch 630+0' 'a: a 100+200' 'a: a 250+200' \
		'b: b 200+200' 'early: early 0+50 (its begin was not seen)' 'flush: flush 500+100' \
		'late: late 700+1300 (its end was not seen)' \
		'unknown process, queue 0: unknown process 0+60 (its begin was not seen)'
}

test_a_range_has_what_crosses_its_edges_and_no_more() {
	cli-make_capture -e GPUActiveCy '@10 frequency 0 0 800' '@20 mark 5 5 0 frame' \
		'@100 region_begin 5 5 0 before' '@200 region_end 5 5 0 before' \
		'@500 job_begin 12 0 1 game' '1 on GPUActiveCy=1' '@20 mark 5 5 0 frame' \
		'1 on GPUActiveCy=2' '1 on GPUActiveCy=4' '@20 mark 5 5 0 frame' '@500 job_end 0 0 1' \
		'1 on GPUActiveCy=8' >run
	load '-e MaliGPUActiveCy --from 1ms --to 3ms --interval 2ms' "$values" "$slices"
	answers 'GPU frequency: 800@1000' 'MaliGPUActiveCy: 0@1000 6@3000' 'Marks: frame 1020+0' \
		'game 12, queue 0: game 500+3000'
}

test_rates_stay_level_over_a_late_dump_and_leave_ratios_alone() {
	cli-make_capture '1 on GPUActiveCy=100 ExtBusRdBt=1' '3 on GPUActiveCy=300 ExtBusRdBt=3' >run
	load '--rates -e MaliGPUActiveCy,MaliExtBusRdBy,ratio=MaliGPUActiveCy/MaliExtBusRdBt' \
		"$values" "select unit from counter_track where name = 'MaliExtBusRdBy'"
	answers 'MaliExtBusRdBy: 0@0 16000@1000 16000@4000' \
		'MaliGPUActiveCy: 0@0 100000@1000 100000@4000' 'ratio: 0@0 100@1000 100@4000' 7/22
	refuses 2 'for the perfetto format' hwcpc export run --rates
}

test_either_ending_chooses_the_format() {
	cli-make_capture -e GPUActiveCy '1 on' >run
	exits 0 hwcpc export run --format perfetto
	for name in a.pftrace B.Perfetto-Trace; do
		hwcpc export run -o $name
		cmp out $name
	done
}

test_a_terminal_gets_no_trace() {
	command -v script >/dev/null || skip "needs script"
	cli-make_capture -e GPUActiveCy '1 on' >run
	exits 2 script -qec 'hwcpc export run --format perfetto' /dev/null
	has out 'add -o NAME.pftrace'
	same "$(wc -l <out)" 1
}

run_tests "$@"
