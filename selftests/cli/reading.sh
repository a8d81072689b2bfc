#!/bin/sh
# SPDX-License-Identifier: MIT
# The reading in a report, and the options of hwcpc stat.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

# A millisecond in which the GPU and one core are busy throughout.
busy='1 on GPUActiveCy=800000 AnyActiveCy=800000 CoreActiveCy=800000'

# reads TEXT ARGUMENT...: of a capture that cli-make_capture makes from those.
reads() {
	text=$1
	shift
	cli-make_capture "$@" >run
	hwcpc report run >out
	has out "Reading     $text"
}

test_clock_and_load() {
	reads 'bound by the CPU' '1 on GPUActiveCy=400000'
	has out 'Clock       800 MHz on average'
	has out 'Load        50% busy'
	hwcpc report --json run >out
	holds out '.reading | .clock_hz == 800e6 and .busy_percent == 50 and .limit == "cpu" and
		all(.rules[]; .source | contains("untested on hardware"))'
}

test_time_without_a_clock_is_not_busy() {
	reads 'bound by the CPU' "$busy EngFMAInstr=790000" '3 off'
	has out 'Load        25% busy'
	has out 'and was otherwise bound by arithmetic'
}

test_each_limit_and_its_evidence() {
	reads 'bound by arithmetic' "$busy EngFMAInstr=560000"
	matches out '^  \* arithmetic unit busy +70.0% +from +70% +MaliALUUtil'
	reads 'no clear limit: no unit' "$busy EngFMAInstr=559000"
	reads 'bound by texturing' "$busy TexFiltIssueCy=700000"
	reads 'bound by memory: load/store' "$busy LSAtomic=700000"
	reads 'bound by memory: memory bus' "$busy ExtBusWrStallCy=800000/800000 LSAtomic=700000"
	reads 'bound by geometry' "$busy TilerActiveCy=700000"
}

test_mixed_idle_and_failed_work_has_no_clear_limit() {
	reads 'no clear limit: the load is mixed' "$busy EngFMAInstr=800000 TexFiltIssueCy=570000"
	reads 'no clear limit: the load is mixed' "$busy EngFMAInstr=570000 TexFiltIssueCy=550000"
	reads "no clear limit: 'varying" "$busy EngFMAInstr=570000 Var32IssueSlot=3200000"
	reads 'no clear limit: the GPU was idle' '1 on'
	reads 'no clear limit: no sample has values' '1 failed'
	reads 'no clear limit: too many samples' "$busy EngFMAInstr=790000" '1 failed'
}

test_a_rule_that_was_not_recorded_lets_none_win() {
	reads "no clear limit: the counters for 'texture unit busy' were not recorded" \
		-e GPUActiveCy,ALUUtil,CoreUtil "$busy EngFMAInstr=790000"
	reads "no clear limit: the counters for 'GPU busy'" -e EngFMAInstr "$busy" '9 on'
	reads 'no clear limit: the database has no rules' -g 0xfff70000 '1 busy'
}

test_a_capture_of_stat_is_read_by_its_runs() {
	set -- '5 on' '@100 region_begin 7 7 0 hwcpc stat run' '1 on' "$busy EngFMAInstr=400000" \
		'@100 region_end 8 8 0 hwcpc stat run' "$busy EngFMAInstr=800000" \
		'@100 mark 7 7 0 hwcpc stat exit' "$busy EngFMAInstr=800000" '3 on' \
		'1 on EngFMAInstr=160000' '@100 region_end 7 7 0 hwcpc stat run' '1 on' '5 on'
	reads 'bound by arithmetic: arithmetic unit busy 90%' -N stat=runs "$@"
	has out 'Load        100% busy'
	reads 'bound by the CPU' "$@"
}

test_a_users_rules_replace_the_built_in_ones() {
	export HWCPC_DB=db
	mkdir db
	jq '.rules[0].threshold = 40' "$selftests/../db/mali-reading.json" >db/mali-reading.json
	reads 'bound by arithmetic' "$busy EngFMAInstr=400000"
	for pair in 'equation = "Nope":Nope' 'limit = "luck":luck' 'threshold = 0:threshold' \
		'source = 1:source'; do
		jq ".rules[1].${pair%:*}" "$selftests/../db/mali-reading.json" >db/mali-reading.json
		refuses 1 'db/mali-reading.json: rule 2: ' hwcpc report run
		has err "${pair#*:}"
	done
}

test_stat_refuses_what_cannot_work() {
	refuses 2 'not a number of runs' hwcpc stat -r 0 true
	refuses 2 'not a number of runs' hwcpc stat -r 2x true
	refuses 2 '-r needs a command' hwcpc stat -r 2
	refuses 2 '--overhead needs a command' hwcpc stat --overhead
	refuses 2 'at least 2 runs' hwcpc stat --overhead -r 1 true
	refuses 2 'writes no capture' hwcpc stat --overhead -o run true
	refuses 2 'a file of its own' hwcpc stat -o - true
	refuses 2 'shorter than a sample' hwcpc stat -I 0.5 true
}

run_tests "$@"
