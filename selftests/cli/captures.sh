#!/bin/sh
# SPDX-License-Identifier: MIT
# How hwcpc report and hwcpc export treat their files: cut, damaged, hostile, large, in the way.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

# Ten samples of 100 cycles.
make_run() {
	cli-make_capture -n 10 '1 on GPUActiveCy=100' >run
	size=$(wc -c <run)
}

test_a_whole_capture_gets_no_note() {
	make_run
	exits 0 hwcpc report --json - <run
	is_empty err
	holds out '.end == "whole" and .error == null and .samples == 10'
}

test_a_cut_capture_is_one_note_and_success() {
	make_run
	head -c $((size - 1000)) run >part
	refuses 0 'part was cut' hwcpc report part
	matches out ' 900 cycles +MaliGPUActiveCy$'
	refuses 0 'standard input was cut' hwcpc report --json - <part
	holds out '.end == "cut" and .samples == 9 and .stats == null'
	refuses 0 'was cut' hwcpc export part
	same "$(wc -l <out)" 10
	refuses 0 'was cut' hwcpc export part --format json
	holds out '.end == "cut" and (.samples | length) == 9'
}

test_damage_is_an_error_after_what_was_readable() {
	make_run
	printf X | dd of=run bs=1 seek=$((size - 1000)) conv=notrunc 2>/dev/null
	refuses 1 'run: the capture is damaged at byte' hwcpc report run
	matches out ' 900 cycles +MaliGPUActiveCy$'
	refuses 1 damaged hwcpc report --json run
	holds out '.end == "damaged" and .samples == 9 and (.error | test("damaged at byte"))'
	refuses 1 damaged hwcpc export run
	same "$(wc -l <out)" 10
	refuses 1 damaged hwcpc export run --format json
	holds out '.end == "damaged" and (.samples | length) == 9'
}

test_what_is_not_a_capture_is_named() {
	make_run
	head -c 100 run >stub
	echo some text >text
	for subcommand in report export; do
		refuses 1 'absent: No such file' hwcpc $subcommand absent
		refuses 1 'a directory' hwcpc $subcommand .
		refuses 1 'text: not an hwcpc capture' hwcpc $subcommand text
		refuses 1 'standard input: the capture is empty' hwcpc $subcommand -
		refuses 1 'within its preamble' hwcpc $subcommand stub
		is_empty out
	done
}

test_unknown_counter_gets_the_nearest_names() {
	make_run
	refuses 1 MaliGPUActiveCy hwcpc report run -e MaliGPUActivCy
	refuses 1 "matches 'Nothing*'" hwcpc export run -e 'Nothing*'
	refuses 1 empty hwcpc export run -e ' , '
}

test_text_from_a_capture_stays_text() {
	text=$(printf '=a"b\\\033[2J\n\302\233\377\342\200\256\303\251')
	cli-make_capture -t "$text" '1 busy' >run
	shown='=a"b\\x1b[2J\x0a\xc2\x9b\xff\xe2\x80\xaeé'
	refuses 0 "the recording ended early: $shown" hwcpc report run
	has out "release $shown"
	has out "$shown interface"
	for subcommand in 'report --json' 'export --format json' report export; do
		# shellcheck disable=SC2086
		hwcpc $subcommand run 2>&1 | sed 's/é//g' | LC_ALL=C tr -d ' -~\n' >unsafe
		is_empty unsafe
	done
	exits 0 hwcpc report --json run
	holds out '.end == "aborted" and ([.error, .reason, .gpu.node, .gpu.driver_release] | unique) ==
		["=a\"b\\\u001b[2J\n\u009b\ufffd\u202eé"]'
	refuses 1 'a\x1b[2J: No such file' hwcpc report "$(printf 'a\033[2J')"
}

test_output_goes_to_a_file_in_the_format_of_its_ending() {
	make_run
	exits 0 hwcpc export run -o rows.JSON
	is_empty out
	holds rows.JSON '.samples | length == 10'
	hwcpc export run --format CSV -o rows.JSON
	hwcpc export run -o - | cmp rows.JSON -
}

test_output_never_overwrites_a_capture() {
	make_run
	cp run other
	for subcommand in report export; do
		refuses 1 'other is a capture' hwcpc $subcommand run -o other
		refuses 1 'run is a capture' hwcpc $subcommand run -o run
	done
	cli-make_capture -n 10 '1 on GPUActiveCy=100' | cmp - run
	cmp run other
}

test_a_refusal_leaves_the_output_alone() {
	make_run
	echo precious >rows.csv
	refuses 1 'no counter' hwcpc export run -e Nonsense -o rows.csv
	same "$(cat rows.csv)" precious
}

test_a_full_disk_is_an_error() {
	cli-make_capture -n 200 '1 busy' >run
	for subcommand in report export 'export --format json'; do
		# shellcheck disable=SC2086
		refuses 1 'cannot write /dev/full: No space left on device' \
			hwcpc $subcommand run -o /dev/full
	done
	refuses 1 'cannot write rows: File too large' sh -c 'ulimit -f 8 && hwcpc export run -o rows'
	refuses 1 'cannot create absent/rows: No such file' hwcpc export run -o absent/rows
}

test_interrupted_pipe_is_read_to_its_end() {
	make_run
	mkfifo pipe
	hwcpc export pipe -e MaliGPUActiveCy >rows &
	exec 3>pipe
	head -c $((size - 1000)) run >&3
	eventually grep -q ^8000000, rows
	kill -INT $!
	tail -c 1000 run >&3
	exec 3>&-
	wait $!
	same "$(wc -l <rows)" 11
}

# The address space bounds what can be resident.
test_a_million_samples_fit_in_32_mib() {
	# shellcheck disable=SC3045
	cli-make_capture -n 1000000 '1 on GPUActiveCy=3' | (ulimit -v 32768 && hwcpc report --json -) >out
	holds out '.samples == 1000000 and .totals.MaliGPUActiveCy == 3000000 and
		(.totals | length) == 267'
}

run_tests "$@"
