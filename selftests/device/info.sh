#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc info and list on this machine's GPUs, what happens with none, and the library's example.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

test_info_describes_the_gpu_and_its_path() {
	need_idle_gpu
	exits 0 hwcpc info
	has out 'Mali-G610 (Valhall architecture), id 0xa8670005'
	has out '4 cores (mask 0x50005), 4 L2 slices of 256 KiB, 128-bit bus'
	has out '2 execution engines, 32x32-pixel tiles, 16-thread warps'
	has out 'kinstr_prfcnt interface, direct path'
	lacks out Why
	matches out '^Module +leaves out nothing$'
	matches out '^Library +leaves out nothing$'
	exits 0 hwcpc info --json
	holds out '.gpus | length == 1 and (.[0] | .product == "Mali-G610" and .path == "direct" and
		.reason == null and .gpu.core_mask == "0x50005" and .gpu.node == "/dev/mali0")'
}

test_info_says_why_a_path_is_slower() {
	need_simulator
	add_gpu Mali-G610 release=future
	exits 0 hwcpc info
	has out 'ioctl path'
	matches out '^Why +.*interface 1.90'
	exits 0 hwcpc info --json
	holds out '.gpus[0] | .path == "ioctl" and (.reason | contains("interface 1.90"))'
}

test_info_gives_the_drivers_own_properties() {
	need_idle_gpu
	exits 0 hwcpc info --raw
	matches out '25 raw_shader_present +0x50005 '
	for mode in self-attach no-module; do
		exits 0 env HWCPC_MODE=$mode hwcpc info --raw --json
		holds out ".gpus[0] | .mode == \"$mode\" and (.properties | length == 22 and
			any(.name == \"raw_gpu_id\" and .value == \"0xa8670005\"))"
	done
	refuses 1 "HWCPC_MODE is 'kernel'" env HWCPC_MODE=kernel hwcpc info
}

test_record_works_with_no_module() {
	need_idle_gpu
	rmmod hwcpc
	hwcpc record -e tiler.4 -- sh -c "echo inject tiler 0 4 1234 >$sim/mali0/control" || true
	hwcpc info >described || true
	insmod "$HWCPC_MODULES/hwcpc.ko"
	has described 'ioctl path, no-module mode'
	matches described '^Module +not loaded$'
	is_whole run.hwcpc
	holds report '.totals["tiler.4"] == 1234'
}

test_each_gpu_has_an_index() {
	need_simulator
	add_gpu Mali-G610
	add_gpu Mali-G57
	exits 0 hwcpc info --json
	holds out '[.gpus[] | .gpu.index, .product] == [0, "Mali-G610", 1, "Mali-G57"]'
	exits 0 hwcpc info --gpu 1
	lacks out Mali-G610
	exits 0 hwcpc list --json
	holds out '.product == "Mali-G610"'
	exits 0 hwcpc list --gpu 1 --json
	holds out '.product == "Mali-G57"'
	exits 0 hwcpc record --gpu 1 -d 10ms
	is_whole run.hwcpc
	holds report '.product == "Mali-G57"'
	refuses 1 'GPU' hwcpc record --gpu 2
}

test_a_gpu_that_refuses_does_not_hide_the_next() {
	need_simulator
	add_gpu Mali-G610 release=alien
	add_gpu Mali-G57
	refuses 1 'interface 3.7' hwcpc info
	has out Mali-G57
}

test_no_gpu() {
	need_simulator
	for subcommand in info list record; do
		refuses 1 'no GPU' hwcpc $subcommand
	done
	[ ! -e run.hwcpc ]
}

test_no_permission() {
	setpriv --reuid 65534 true 2>/dev/null || skip "needs util-linux's setpriv"
	for subcommand in info record; do
		refuses 1 'no permission to open /dev/hwcpc' setpriv --reuid 65534 hwcpc $subcommand
	done
}

test_example_prints_ten_samples() {
	need_simulator
	add_gpu Mali-G610
	exits 0 example-watch_counters
	same "$(awk '$3 == 16 * $1 { lines++; beats += $1 } END { print lines, (beats > 0) }' out)" '10 1'
}

run_tests "$@"
