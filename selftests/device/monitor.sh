#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc sessions and hwcpc monitor.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

# Ends what a test left running, before its GPUs are taken away.
need_gpu() {
	need_idle_gpu
	started=
	trap 'tidy' EXIT
}

tidy() {
	# shellcheck disable=SC2086
	kill -KILL $started 2>/dev/null || true
	[ ! -d $sim/mali0 ] || tell_gpu hang off || true
	wait
	[ -e /dev/hwcpc ] || insmod "$HWCPC_MODULES/hwcpc.ko"
	remove_gpus && add_gpu Mali-G610
}

# watch FILE [OPTION]...: the monitor's pid is left in $monitor.
watch() {
	file=$1
	shift
	hwcpc monitor "$@" >"$file" 2>"$file.err" &
	monitor=$! started="$started $!"
	eventually grep -qs watching "$file.err"
}

# record PROGRAM: its pid is left in $recorder.
record() {
	"$1" record -e tiler.4,tiler.5 -F 100 &
	recorder=$! started="$started $!"
	eventually is_sampling
}

is_sampling() {
	hwcpc sessions --json | grep -q '"samples": [1-9]'
}

# told KIND EXPRESSION: jq finds it true of the notifications of that kind, as an array.
told() {
	eventually grep -q "\"$1\"" json
	echo "[$(grep "\"$1\"" json | paste -sd ,)]" >some
	holds some "$2"
}

test_a_start_a_failed_dump_and_an_unbind_are_reported() {
	need_gpu
	watch text
	watch json --json
	record hwcpc
	told session_started "length == 1 and (.[0].session | .gpu == 0 and .period_ns == 10000000
		and .owner == {pid: $recorder, uid: 0, name: \"hwcpc\"})"
	tell_gpu fail
	told dumps_failed '.[0] | .failures > 0 and .failures == .session.failed'
	echo mali.0 >/sys/bus/platform/drivers/mali/unbind
	told gpu_left 'map(.gpu) == [{index: 0, driver: "kbase", node: "/dev/mali0", device: "mali.0"}]'
	told session_ended '.[0] | .cause == "unbound" and .error == 19 and .session.samples > 0'
	echo "[$(paste -sd , json)]" >all
	holds all '(map(.failures) | add) == .[-2].session.failed and .[-1].kind == "gpu_left"'

	eventually grep -q left text
	matches text "^[0-9:.]{12} session [0-9]+ of hwcpc \\(pid $recorder, uid 0\\) started on GPU 0"
	matches text 'had [0-9]+ failed dumps? on GPU 0'
	matches text 'ended after .* samples?: the driver of /dev/mali0 was unbound'
	has text 'GPU 0 (kbase at /dev/mali0, device mali.0) left'
}

test_gpus_of_each_driver_come_and_go_with_no_session_open() {
	need_gpu
	watch json --json
	add_gpu Adreno-740
	add_gpu Mali-G52-panfrost
	add_gpu Mali-G57
	exits 0 hwcpc sessions --json
	echo 'remove kgsl-3d0' >/sys/kernel/debug/sim_kgsl/control
	rmmod sim_panfrost
	holds out '.sessions == [] and [.gpus[] | .index, .driver, .node] == [0, "kbase", "/dev/mali0",
		1, "kbase", "/dev/mali1", 2, "panfrost", "/dev/dri/renderD128", 3, "kgsl", "/dev/kgsl-3d0"]'
	eventually grep -q 'gpu_left.*panfrost' json
	told gpu_arrived 'map(.gpu.driver) == ["kgsl", "panfrost", "kbase"]'
	told gpu_left 'map(.gpu.driver) == ["kgsl", "panfrost"]'
}

test_a_session_is_listed_and_its_owners_name_stays_text() {
	need_gpu
	name=$(printf 'a\033[2J"\n\377')
	ln -s "$(command -v hwcpc)" "$name"
	watch text
	record "./$name"
	exits 0 hwcpc sessions
	matches out "^ *[0-9]+ +0 +self-attach +direct +100 Hz +2 +[0-9]+ [KM]iB .* $recorder +0  a"
	has out 'a\x1b[2J"\x0a\xff'
	exits 0 hwcpc sessions --json
	holds out '.sessions | length == 1 and (.[0] | .owner.name == "a\u001b[2J\"\n\ufffd" and
		.samples > 0 and .cpu_ns > 0 and .age_ns > 0 and .failed == 0 and .perf == false)'
	kill -INT "$recorder"
	eventually grep -q ': stopped$' text
	has text 'of a\x1b[2J"\x0a\xff (pid'
}

test_a_stuck_dump_is_reported_once_and_delays_no_list() {
	need_gpu
	watch json --json
	record hwcpc
	tell_gpu hang on
	eventually grep -q dump_stuck json
	exits 0 hwcpc sessions
	has out 'is stuck: its dump is'
	kill -KILL "$recorder"
	wait "$recorder" || true
	tell_gpu hang off
	told session_ended '.[0].cause == "closed"'
	told dump_stuck '(map(.session.samples) | . == unique) and .[-1].session.stuck_ns > 1e9'
}

test_monitor_ends_on_time_and_when_the_module_is_unloaded() {
	need_gpu
	exits 0 hwcpc monitor -d 10ms
	is_empty out
	refuses 2 'is not a duration' hwcpc monitor -d soon
	watch text
	rmmod hwcpc
	exits 1 wait "$monitor"
	has text.err 'the hwcpc module was unloaded'
	for subcommand in sessions monitor; do
		refuses 1 'module is not loaded' hwcpc $subcommand
	done
}

run_tests "$@"
