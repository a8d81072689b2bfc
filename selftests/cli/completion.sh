#!/bin/sh
# SPDX-License-Identifier: MIT
# What bash offers for a line.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

# offers WORD...: for the last word, on one line.
offers() {
	# shellcheck disable=SC2016
	bash -c '. "$0" && COMP_WORDS=(hwcpc "$@") COMP_CWORD=$# && _hwcpc && echo "${COMPREPLY[*]}"' \
		"$selftests/../packaging/completion.bash" "$@"
}

test_subcommands() {
	same "$(offers ex)" 'explain export'
	same "$(offers help ses)" sessions
	same "$(offers '' | wc -w)" "$(hwcpc --help | grep -c '^  ')"
}

test_options() {
	same "$(offers record --fr)" --frame-event
	same "$(offers record --jobs --co)" '--counters --config'
	same "$(offers record -- ls --co)" ''
	same "$(offers nothing --)" ''
}

test_choices() {
	same "$(offers list --format '')" 'text json markdown'
	same "$(offers list --view =)" 'semantic hardware portable'
	same "$(offers report --by '')" 'job process mark span'
	same "$(offers export -f c)" csv
	same "$(offers list --gpu = Mali-G61)" 'Mali-G610 Mali-G615'
}

test_counters_are_the_named_gpus_or_the_captures() {
	same "$(offers explain --gpu Adreno-740 read_band)" read_bandwidth
	same "$(offers explain --gpu = Mali-G610 MaliGPUAct)" MaliGPUActiveCy
	hwcpc-bench decode --write 'a run' --samples 10 >/dev/null
	same "$(offers report 'a run' -e GpuCycles,MaliGPUAct)" GpuCycles,MaliGPUActiveCy
	same "$(offers report 'a run' --counters GpuCy)" GpuCycles
}

test_files_are_left_to_the_shell() {
	same "$(offers report '')" ''
	same "$(offers record -o '')" ''
}

run_tests "$@"
