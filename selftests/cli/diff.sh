#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc diff on made captures, and the conditions that it compares.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

begin='@0 region_begin 7 7 0 hwcpc stat run'
end='@0 region_end 7 7 0 hwcpc stat run'
gate='--fail-above=MaliGPUActiveCy=3%'

# made FILE WORD...: a number stands for a sample of 1 ms with that many cycles.
made() {
	file=$1
	shift
	for word; do
		case $word in
		*[!0-9]*) set -- "$@" "$word" ;;
		*) set -- "$@" "1 on GPUActiveCy=$word TilerActiveCy=100" ;;
		esac
		shift
	done
	cli-make_capture -e GPUActiveCy,TilerUtil,FragActiveCy "$@" >"$file"
}

# runs FILE SAMPLE...: a run for each, with other work between them.
runs() {
	file=$1
	shift
	for sample; do
		set -- "$@" 77777 "$begin" "$sample" "$end"
		shift
	done
	made "$file" "$@"
}

test_one_run_is_judged_by_its_change() {
	made base 400 600
	made limit 1030
	made over 1031
	exits 0 hwcpc diff base limit $gate
	has out 'not known from one run'
	exits 1 hwcpc diff base over $gate
	matches out '^REGRESSION +MaliGPUActiveCy \+3.10% \(limit \+3%\)$'
	matches out '^  MaliGPUActiveCy +1,000 +1,031 +\+3.10% +cycles$'
	exits 0 hwcpc diff base over
	exits 0 hwcpc diff over base $gate
}

test_runs_give_a_mean_and_a_spread() {
	runs base 990 1010 1000 980 1020
	runs same 1015 985 1005 1020 1000
	runs worse 1040 1060 1050 1030 1070
	exits 0 hwcpc diff base same $gate
	matches out 'MaliGPUActiveCy +1,000 +\+-1.58% +1,005 +\+-1.36% +~ \+0.50%'
	exits 1 hwcpc diff base worse $gate --json
	holds out '.result == "regression" and .base.runs == 5 and .checks[0].result == "regression"'
	holds out '.counters.MaliGPUActiveCy | .state == "changed" and .change_percent == 5 and
		   .base.mean == 1000 and (.noise - 18.6 | fabs) < 0.01'
	holds out '.counters | keys_unsorted[0] == "MaliGPUActiveCy"'
	hwcpc diff - worse $gate --json <base | jq .counters >piped || true
	jq .counters out | cmp - piped
	made one 1100
	exits 1 hwcpc diff base one $gate
}

test_too_much_noise_is_not_a_pass() {
	runs base 800 1200 1000 900 1100
	runs new 850 1250 1050 950 1150
	refuses 2 'too much noise' hwcpc diff base base $gate
	refuses 2 'too much noise' hwcpc diff base new $gate
	runs far 1800 2200 2000 1900 2100
	exits 1 hwcpc diff base far $gate
}

test_odds_with_five_runs_and_two_percent_of_noise() {
	cli-diff_odds uniform 2 5 5 3 >odds
	holds odds '.[1] > 99'
	cli-diff_odds uniform 2 5 0 3 >odds
	holds odds '.[0] > 99.9'
	cli-diff_odds normal 10 5 6 3 >odds
	holds odds '.[0] < 5.5'
}

test_limits_as_people_type_them() {
	made base 1000
	made less 900
	for limit in MaliGPUActiveCy=3% ' gpuactivecy = -3 % ' 'Mali*ActiveCy=3%' GpuCycles=9.9% \
		     'TilerUtil=1%,GPU_ACTIVE=3%' 'twice=max(GPUActiveCy,0)*2=3%'; do
		exits 1 hwcpc diff base less --fail-below "$limit"
	done
	exits 0 hwcpc diff base less --fail-below GPUActiveCy=10% --fail-above GPUActiveCy=0%
	exits 1 hwcpc diff base less -e 'half=GPUActiveCy/2' --fail-below HALF=3%
	exits 1 hwcpc diff base less --fail-above TilerUtil=5%
	exits 0 hwcpc diff base less --fail-above TilerUtil=5pp
	exits 1 hwcpc diff base less --fail-above TilerUtil=1pp
	refuses 2 'not a percentage' hwcpc diff base less --fail-above GPUActiveCy=1pp
	for limit in 3 '' nan% inf% 0x3% 3%% 1e999% 3,5%; do
		refuses 2 'has no limit' hwcpc diff base less --fail-above "GPUActiveCy=$limit"
	done
	refuses 2 'is unclear' hwcpc diff base less --fail-above GPUActiveCy=-3%
	refuses 2 'is unclear' hwcpc diff base less --fail-below GPUActiveCy=+3%
	refuses 2 'needs NAME=LIMIT' hwcpc diff base less --fail-above GPUActiveCy
	refuses 2 'is empty' hwcpc diff base less --fail-above ''
}

test_a_base_of_zero() {
	made base 1000
	made new '1 on GPUActiveCy=1000 FragActiveCy=1'
	exits 0 hwcpc diff base base -e FragActiveCy --fail-above FragActiveCy=3%
	exits 1 hwcpc diff base new --fail-above FragActiveCy=300%
	has out 'up from 0'
}

test_missing_and_undefined_counters_never_pass() {
	made base 1000
	cli-make_capture -e FragActiveCy '1 on FragActiveCy=5' >other
	cli-make_capture -e ExtBusRdBt '1 on ExtBusRdBt=5' >apart
	exits 0 hwcpc diff base other
	matches out '^Base only +MaliGPUActiveCy, MaliTilerUtil$'
	refuses 2 'new capture lacks it' hwcpc diff base other $gate
	refuses 2 'base capture lacks it' hwcpc diff other base --fail-below 'Mali*ActiveCy=900%'
	refuses 2 'neither capture has it' hwcpc diff base base --fail-above ExtBusRdBy=3%
	refuses 2 'neither capture has a counter' hwcpc diff base base --fail-above 'MaliExt*=3%'
	refuses 2 MaliGPUActiveCy hwcpc diff base base --fail-above MaliGPUActivCy=3%
	refuses 2 'missing or undefined' hwcpc diff base other -e GPUActiveCy,FragActiveCy
	refuses 2 'no counter in common' hwcpc diff base apart
	refuses 2 undefined hwcpc diff base base --fail-above 'x=GPUActiveCy/FragActiveCy=3%'
}

test_unsound_captures_never_pass() {
	made base 1000
	made failed 500 '1 failed' 500
	made idle '1 on' '1 off'
	made empty
	made aborted -tgone 1000
	runs idle_run 1000 '1 off' 1000
	runs failed_run 1000 '1 failed' 1000
	made crashed "$begin" 1000 "$end" '@0 mark 7 7 0 hwcpc stat failed' 5
	made unended "$begin" 1000 "$end" "$begin" 1000
	head -c -8 base >truncated
	{ head -c -8 base && echo garbage; } >damaged
	for case in 'failed:1 failed interval' 'idle:was idle' 'empty:no samples' 'aborted:gone' \
		    'idle_run:idle in run 2' 'failed_run:run 2 is not exact' 'unended:no_end' \
		    'crashed:command of a run failed' \
		    'truncated:was cut' 'damaged:damage' 'absent:No such file'; do
		refuses 2 "${case#*:}" hwcpc diff base "${case%%:*}" $gate
		refuses 2 "${case#*:}" hwcpc diff "${case%%:*}" base
	done
	made mixed 5 "$begin" '1 on' '1 off' "$end"
	refuses 2 'idle in run 1' hwcpc diff base mixed -e rate=1/TIME_SPAN
	made between '1 failed' 5 "$begin" 1000 "$end" '1 failed' 5 "$begin" 1000 "$end"
	exits 0 hwcpc diff base between $gate
}

test_per_second_divides_counts_but_not_ratios() {
	made base 1000
	made long "$begin" 1000 1000 '@0 mark 7 7 0 hwcpc stat exit' '9 on' "$end"
	exits 0 hwcpc diff base long --per Second --json $gate \
		-e 'TilerUtil,sum=GPUActiveCy+TilerActiveCy'
	holds out '.counters | map_values(.new.mean) ==
		   {MaliTilerUtil: 10, sum: 1100000, MaliGPUActiveCy: 1000000}'
	exits 1 hwcpc diff base long $gate
}

test_per_region_and_frame() {
	from='@0 region_begin 7 7 0 blur pass' to='@0 region_end 7 7 0 blur pass'
	mark='@0 mark 7 7 0 vsync'
	made base 5 "$from" 1000 "$to" 9000 "$from" 1002 "$to" "$mark" 50 "$mark" 50 "$mark" 1
	made new 5 "$from" 1100 "$to" "$mark" 50 "$mark" '1 failed'
	exits 1 hwcpc diff base new --per 'region:blur pass' $gate --json
	holds out '.base.regions == 2 and .counters.MaliGPUActiveCy.base.mean == 1001'
	exits 0 hwcpc diff base new --per frame:vsync $gate
	refuses 2 "has 'blur pass', 'vsync'" hwcpc diff base new --per region:blur
	refuses 2 'choose one' hwcpc diff base new --per region
	refuses 2 "no '--per minute'" hwcpc diff base new --per minute

	# What lies between the last mark of a run and the first of the next is no frame.
	made twice -n2 9 "$begin" 999 "$mark" 40 "$mark" 60 "$mark" 999 "$end"
	exits 0 hwcpc diff new twice --per frame:vsync $gate --json
	holds out '.new.runs == 2 and .new.regions == 4 and .counters.MaliGPUActiveCy.new.mean == 50'
}

test_different_gpus_compare_what_they_share() {
	cli-make_capture '1 busy' >g610
	cli-make_capture -g 0x70930000 '1 busy' >g76
	exits 0 hwcpc diff g610 g76 --json
	holds out '.differences == ["gpu"] and (.counters | has("GpuCycles") and has("MaliGPUActiveCy"))'
	holds out '[.missing[]] | unique == ["base", "new"]'
	exits 0 hwcpc diff g610 g76
	has out 'the GPUs differ'
}

test_names_stay_text_and_captures_are_kept() {
	name=$(printf 'a\033[2Jb')
	made "$name" "-Ngovernor=$name" "@0 region_begin 7 7 0 $name" 10 "@0 region_end 7 7 0 $name"
	made new -Ngovernor=other 10
	exits 2 hwcpc diff "$name" new --per region
	has out 'a\x1b[2Jb'
	lacks out "$name"
	exits 2 hwcpc diff "$name" new --per region --json
	holds out '.region == "a\u001b[2Jb"'
	cp new copy
	exits 2 hwcpc diff copy new -o new
	cmp new copy
	exits 2 hwcpc diff new new -o /dev/full
	refuses 2 'two captures' hwcpc diff new
}

test_conditions_are_shown_and_compared() {
	made base -Nkernel=6.1.1 -Ngovernor=performance -Nclock_range_hz=300000000-1000000000 \
		-Ntemperature_mc=40000 1000
	made near -Nkernel=6.1.1 -Ntemperature_mc=45000 1000
	made far -Nkernel=6.1.2 -Ngovernor=powersave -Nclock_range_hz=300000000-800000000 \
		-Ntemperature_mc=45001 1000
	exits 0 hwcpc report base
	has out 'kernel 6.1.1, governor performance, clock 300 MHz to 1000 MHz, 40.0 C at the start'
	exits 0 hwcpc report --json near
	holds out '.conditions ==
		   {kernel: "6.1.1", governor: null, clock_range_hz: null, temperature_mc: 45000}'
	exits 0 hwcpc diff base near
	lacks out Caution
	exits 0 hwcpc diff base far $gate
	has out 'base governor performance, new governor powersave'
	exits 0 hwcpc diff base far --json
	holds out '.differences == ["kernel", "governor", "clock_range_hz", "temperature_mc"]'
}

# put DIRECTORY FILE=LINE...
put() {
	directory=sys/class/$1
	shift
	mkdir -p "$directory"
	for pair; do
		echo "${pair#*=}" >"$directory/${pair%%=*}"
	done
}

# reads DRIVER NODE NOTE...
reads() {
	got=$(cli-conditions sys "$1" "$2")
	shift 2
	same "$got" "$(printf '%s\n' "kernel=$(uname -r)" "$@")"
}

test_conditions_are_read_for_the_gpu_at_hand() {
	reads 1 /dev/mali0
	put misc/mali0/device/devfreq/fb000000.gpu governor=simple_ondemand min_freq=300 max_freq=900
	put misc/mali1/device/devfreq/devfreq0 governor=userspace min_freq=300 max_freq=junk
	put drm/renderD129/device/devfreq/ff9a0000.gpu governor=performance min_freq=2 max_freq=8
	put kgsl/kgsl-3d0 min_clock_mhz=220 max_clock_mhz=680 temp=0
	put kgsl/kgsl-3d0/devfreq governor=msm-adreno-tz
	put thermal/thermal_zone0 type=soc-thermal temp=90000
	reads 1 /dev/mali0 governor=simple_ondemand clock_range_hz=300-900
	reads 1 /dev/mali1 governor=userspace
	reads 2 /dev/kgsl-3d0 governor=msm-adreno-tz clock_range_hz=220000000-680000000
	put thermal/thermal_zone5 type=gpu-thermal temp=41000
	put thermal/thermal_zone6 type=G3D temp=43000
	put thermal/thermal_zone7 type=gpuss-1
	reads 3 /dev/dri/renderD129 governor=performance clock_range_hz=2-8 temperature_mc=43000
	put kgsl/kgsl-3d0 temp=38500
	reads 2 /dev/kgsl-3d0 governor=msm-adreno-tz clock_range_hz=220000000-680000000 \
		temperature_mc=38500
}

run_tests "$@"
