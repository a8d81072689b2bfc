#!/bin/sh
# SPDX-License-Identifier: MIT
# In a guest: five everyday jobs, with the module and the command that are installed under $ROOT.
# shellcheck source=selftests/common/device.sh
. "$(dirname "$0")/../common/device.sh"

installed() {
	chroot "$ROOT" /usr/bin/env -C "$PWD" PATH=/usr/sbin:/usr/bin "$@"
}

hwcpc() {
	installed hwcpc "$@"
}

# use GPU CONTROL: with the installed module.
use() {
	rmmod hwcpc
	remove_gpus
	add_gpu "$1"
	installed modprobe hwcpc
	gpu=$1 control=/sys/kernel/debug/$2/control
}

# bring_up COUNTER
bring_up() {
	exits 0 hwcpc doctor
	has out "$gpu"
	exits 0 hwcpc info --json
	has out self-attach
	exits 0 hwcpc list bandwidth
	has out "$1"
	exits 0 hwcpc explain "$1"
	has out "$1"
}

find_a_hitch() {
	exits 0 hwcpc record -F 2000 -d 10s -o game.hwcpc
	exits 0 hwcpc report game.hwcpc --from 4.1s --to 4.2s
	has out "$gpu"
	exits 0 hwcpc export game.hwcpc --format perfetto -o game.pftrace
	has game.pftrace "$gpu"
}

# watch PERF_EVENT COUNTER
watch() {
	# shellcheck disable=SC2094
	{ eventually grep -qs "$gpu" screen && echo q; } |
		installed TERM=xterm script -qec 'stty rows 30 cols 100; hwcpc top' /dev/null >screen
	has screen "$gpu"
	exits 0 perf stat -a -I 100 -e "hwcpc/$1/,cycles" sleep 1
	matches err "[1-9][0-9,]* cycles hwcpc/$1/"
	exits 0 hwcpc record -d 200ms
	exits 0 hwcpc export run.hwcpc --format csv
	matches out "^begin_ns,end_ns,flags,.*$2"
}

# find_the_limit COUNTERS ONE_OF_THEM
find_the_limit() {
	echo 'work idle' >"$control"
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho "job compute $(cat "$1")" >%s\n' "$control" >infer
	chmod +x infer
	echo 20000 >net.tflite
	exits 0 hwcpc stat -r 5 -e "$1" -- ./infer net.tflite
	cat out err >both
	has both "$2"
	matches both 'bound by|no clear limit'
}

# gate_a_change COUNTER
gate_a_change() {
	for side in base:20000 same:20000 new:24000; do
		echo "${side#*:}" >net.tflite
		exits 0 hwcpc stat -r 3 -o "${side%:*}.hwcpc" -- ./infer net.tflite
	done
	exits 0 hwcpc diff base.hwcpc same.hwcpc --fail-above "$1=3%"
	exits 1 hwcpc diff base.hwcpc new.hwcpc --fail-above "$1=3%"
}

test_mali() {
	use Mali-G610 sim_kbase/mali0
	bring_up MaliExtBusRdBy
	find_a_hitch
	watch gpu_active_cy MaliGPUActiveCy
	find_the_limit 'MaliGPUActiveCy,MaliALUUtil,MaliExtBus*By' MaliExtBusWrBy
	gate_a_change MaliGPUActiveCy
}

test_adreno() {
	use Adreno-740 sim_kgsl/kgsl-3d0
	bring_up read_bytes
	find_a_hitch
	watch gpu_cycles gpu_utilization
	# A busy host can hold the sampler up for longer than the usual 80 ms.
	echo 1000 >/sys/class/kgsl/kgsl-3d0/idle_timer
	find_the_limit 'GpuCycles,ShaderArithmeticCycles,External*Bytes' ExternalMemoryWriteBytes
	gate_a_change GpuCycles
}

# shellcheck disable=SC2016
test_udev_rule() {
	use Mali-G610 sim_kbase/mali0
	mount -t tmpfs rules "$ROOT/etc/udev/rules.d"
	apply='udevadm test /sys/class/misc/hwcpc >&2 && stat -c "%a %G" /dev/hwcpc'
	same "$(installed sh -c "$apply")" '600 root'
	installed ln -s /usr/share/hwcpc/60-hwcpc.rules /etc/udev/rules.d/
	same "$(installed sh -c "$apply")" '660 render'
	installed setpriv --reuid nobody --regid render --clear-groups \
		hwcpc record -d 100ms -o - >run.hwcpc
	exits 0 hwcpc report run.hwcpc
	matches out ' [1-9][0-9,]* cycles +MaliGPUActiveCy'
}

for directory in dev proc sys run; do
	mount --rbind /$directory "$ROOT/$directory"
done
export TMPDIR=/run
run_tests "$@"
