#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc top, replaying captures in tmux. Their clock is 800 MHz, and a bus beat is 16 bytes.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"
# shellcheck source=selftests/common/tmux.sh
. "$(dirname "$0")/../common/tmux.sh"

half='1000 on GPUActiveCy=400000000 ExtBusRdBt=67108864 ExtBusWrBt=1048576'
half="$half AnyActiveCy=400000000/200000000/80000000/0 CoreActiveCy=400000000"
half="$half TilerActiveCy=100000000"

make_run() {
	trap stop_terminal EXIT
	cli-make_capture "$@" >run
}

# Ends with the last frame, whatever the speed of the machine.
replay() {
	start "$1" "${3-} hwcpc top run ${2-}"
	shows 'ended at'
}

test_figures_are_those_of_the_capture() {
	make_run "$half" "$half"
	replay 80x30 "-d 3 -e 'GPUActiveCy,twice=2*TilerUtil'"
	shows '^ Mali-G610  run' '^Load .* 50%$' 'Clock +800 MHz +Read 1 GiB/s +Write 16 MiB/s' \
		'Core 0 .* 50%  Core 2 .* 25%' 'Core 16 .* 10%  Core 18 .* 0%' 'Tiler .* 25%' \
		'^Reading +(bound by|no clear limit)' \
		'GPUActiveCy +400,000,000 cycles/s' 'twice +50' 'No processes: record with --jobs'
	term send-keys q
	ends 0
}

test_idle_off_and_failed_differ_and_are_no_zero() {
	make_run '1000 on' '1000 off' '1000 failed' '500 failed' '500 off' "$half"
	start 80x24 'hwcpc top run -n 1'
	ends 0
	shows '^Load .* idle$' 'Core 0 .* idle' 'Read - '
	lacks screen ' 0%'
	start 80x24 'hwcpc top run -n 2'
	shows '^Load .* off$' 'Clock +- '
	lacks screen ' 0%'
	start 80x24 'hwcpc top run -n 3'
	shows '^Load .* failed$' 'No dump of the counters succeeded' 'iox  '
	lacks screen ' 0%'
}

test_time_that_is_off_lowers_the_load_but_failed_time_does_not() {
	make_run "$half" '1000 off' '2000 failed'
	replay 80x24 '-d 10'
	shows '^Load .* 25%$' 'Clock +800 MHz' 'Some dumps failed'
}

test_a_capture_with_few_counters_shows_what_it_has() {
	make_run -e GPUActiveCy "$half"
	replay 80x24 '-d 2'
	shows '^Load .* 50%$' 'Read - +Write -'
	lacks screen Core
	start 80x24 'hwcpc top run -e TilerUtil 2>err'
	ends 1
	has err 'not recorded'
}

test_processes_have_their_shares_and_their_names_stay_text() {
	make_run '@0 job_begin 12 0 1 game' '@100000 job_begin 12 1 1 game' '@200000 job_end 0 0 1' \
		'@300000 job_end 0 1 1' "$(printf '@400000 job_begin 13 0 2 \033[2J%%s\377é')" "$half"
	replay 80x24 '-d 2'
	shows '12 game .* 30% +2 +0.30 s' '13 \\x1b\[2J%s\\xffé .* 60% +1 +0.60 s'
	same "$(grep -oE '^ +1[23] ' screen | xargs)" '13 12'
}

test_a_job_is_divided_among_the_intervals_it_spans() {
	make_run '@500000 job_begin 12 0 1 game' "$half" '@250000 job_end 0 0 1' \
		'@300000 lost 0 300000 7' "$half"
	start 80x24 'hwcpc top run -n 2'
	shows '12 game .* 25% +0 +0.75 s' 'Events were lost'
}

test_keys() {
	make_run -n 600 -e GPUActiveCy "$half"
	start 80x24 'hwcpc top run -d 1min'
	shows 'replay 60.0 s, every 60 s'
	term send-keys p
	shows 'paused 60.0 s' Resume
	term send-keys - n
	shows 'paused 90.0 s, every 30 s'
	term send-keys + Right
	shows 'paused 150.0 s, every 60 s'
	term send-keys h
	shows 'powered down'
	term send-keys h p
	shows 'replay 150.0 s|replay 210.0 s' '^Load'
	term send-keys C-c
	ends 0
}

test_32_cores_fit_at_any_size() {
	make_run -m 0xffffffff "$half"
	replay 40x12 '-d 2'
	shows '^Load .* 50%$' '^Cores ▄▂▁(·){29}$' 'R 1 GiB/s' '^Load to 100%' '^q Quit'
	term resize-window -x 160 -y 50
	shows 'Core 31 .* 0%' 'Read \+ write'
	term resize-window -x 20 -y 5
	shows '^Too small'
	term resize-window -x 80 -y 24
	shows '^Load .* 50%$'
}

test_plain_terminals_get_ascii_and_no_colour() {
	make_run '@0 job_begin 12 0 1 café' "$half"
	replay 80x24 '-d 2'
	term capture-pane -pe >styled
	has styled '[32m'
	for setting in NO_COLOR=1 TERM=vt100; do
		replay 80x24 '-d 2' "LC_ALL=C $setting"
		shows '^Load +\|+\.+ +50%$' '12 caf[?]+ '
		same "$(LC_ALL=C tr -d ' -~\n' <screen)" ''
		term capture-pane -pe >styled
		lacks styled '[32m'
	done
}

test_signals_and_ctrl_z_restore_the_terminal() {
	make_run "$half"
	replay 80x24 '-d 2' "sh -c 'echo \$\$ >pid; exec \"\$@\"' -"
	kill "$(cat pid)"
	ends 143
	start 80x24 "set -m; hwcpc top run -d 2; stty -g >after; echo stopped; read -r _; fg"
	shows 'ended at'
	term send-keys C-z
	shows '^stopped'
	is_restored
	term send-keys Enter
	shows '^Load .* 50%$'
	term send-keys q
	ends 0
}

test_a_pipe_is_followed_and_keys_still_work() {
	make_run -n 3 "$half"
	start 80x24 'cat run | hwcpc top -'
	shows 'standard input +ended at 3.0 s'
	term send-keys q
	ends 0
}

test_damage_and_emptiness_are_errors() {
	make_run "$half" "$half"
	printf damage | dd of=run bs=1 seek=$(($(wc -c <run) - 1000)) conv=notrunc 2>/dev/null
	start 80x24 'hwcpc top run -d 5 -n 9 2>err'
	ends 1
	shows 'damaged at 1.0 s'
	has err 'only what came before'
	make_run
	start 80x24 'hwcpc top run 2>err'
	ends 1
	has err 'run has no samples'
}

test_refusals() {
	make_run "$half"
	refuses 1 'top needs a terminal' hwcpc top run
	refuses 2 'from 100 ms to an hour' hwcpc top -d 10ms
	refuses 2 'is not a duration' hwcpc top -d soon
	refuses 2 "unexpected argument 'more'" hwcpc top run more
	refuses 2 'does not go with a capture' hwcpc top --gpu 1 run
	for count in 0 -1 1x ''; do
		refuses 2 'not a number of updates' hwcpc top -n "$count"
	done
	for type in dumb no-such-terminal; do
		start 80x24 "TERM=$type hwcpc top run 2>err"
		ends 1
		has err "cannot draw on a terminal of type '$type'"
	done
	start 80x24 "hwcpc top run -e '*' 2>err"
	ends 2
	has err 'shows at most 64'
}

run_tests "$@"
