#!/bin/sh
# SPDX-License-Identifier: MIT
# hwcpc doctor on made-up machines.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

unset HWCPC_MODE
root='a [board]'
devices=/sys/bus/platform/devices
gate=/sys/class/kgsl/kgsl-3d0/perfcounter
modules=/lib/modules/5.10.160

# put PATH [LINE]...
put() {
	file=$root$1
	shift
	mkdir -p "${file%/*}"
	printf '%s\n' "$@" >"$file"
}

# device NAME DRIVER COMPATIBLE...
device() {
	place=$root$devices/$1
	mkdir -p "$place/of_node"
	rm -f "$place/driver"
	[ -z "$2" ] || ln -s "../../drivers/$2" "$place/driver"
	shift 2
	printf '%s\0' "$@" >"$place/of_node/compatible"
	put /proc/sys/kernel/osrelease 5.10.160
}

kbase_board() {
	device fb000000.gpu mali arm,mali-bifrost
	mkdir -p "$root$devices/fb000000.gpu/misc/mali0"
	put /dev/mali0
	put /proc/kallsyms '0 T filp_open' '0 r __ksymtab_printk' '0 r __ksymtab_filp_open_block'
}

# module FILE VERMAGIC [IMPORT]...
module() {
	file=$1
	printf '.section .modinfo\n.asciz "name=hwcpc", "vermagic=%s"\n.data\n' "$2" >module.s
	shift 2
	printf '.weak optional\n.long optional\n' >>module.s
	printf '.long %s\n' printk "$@" >>module.s
	mkdir -p "$(dirname "$file")"
	cc -c -o "$file" module.s
}

# examine STATUS [OPTION]...: as a user whom modes bind.
examine() {
	expected=$1
	shift
	set -- hwcpc doctor --root "$root" "$@"
	[ "$(id -u)" != 0 ] || set -- setpriv --bounding-set -all --inh-caps -all "$@"
	exits "$expected" "$@"
}

test_a_board_needs_no_module_and_is_left_as_it_was() {
	kbase_board
	before=$(find "$root" -printf '%p %T@ %m\n')
	examine 0 --json
	holds out '.faults == 0 and .warnings == 1 and (.checks[] | select(.level == "warning") |
		.fix | test("linux-headers-5.10.160(.|\n)*make module"))'
	has out 'on kbase, as /dev/mali0'
	same "$(find "$root" -printf '%p %T@ %m\n')" "$before"
}

test_another_driver_is_named_with_what_to_switch_to() {
	device fb000000.gpu panthor rockchip,rk3588-mali arm,mali-valhall-csf
	examine 1
	matches out '^FAULT .*Mali-G610 .* bound to panthor.*switch to kbase'
	has out 'blacklist panthor'
	lacks out 'no GPU'
	device fb000000.gpu adreno qcom,adreno-630.2 qcom,adreno
	examine 1
	matches out 'Adreno-630 .* bound to msm.*switch to KGSL'
	device fb000000.gpu lima allwinner,sun50i-a64-mali arm,mali-400
	examine 1
	matches out 'Mali-400 .* on lima, is of the Utgard family'
}

test_a_gpu_with_no_driver_or_node() {
	device ff9a0000.gpu '' rockchip,rk3399-mali arm,mali-t860
	examine 1
	matches out 'Mali-T860 .* has no driver bound'
	has out 'sudo modprobe mali_kbase'
	kbase_board
	examine 0
	matches out '^warning .*has no driver bound'
	rm "$root/dev/mali0"
	examine 1
	has out 'there is no /dev/mali0'
}

test_a_gpu_that_the_device_tree_disables() {
	put /sys/firmware/devicetree/base/soc/gpu@1/compatible arm,mali-bifrost
	put /sys/firmware/devicetree/base/soc/gpu@1/status disabled
	examine 1
	has out 'Mali at /soc/gpu@1 (arm,mali-bifrost) is disabled in the device tree'
}

test_with_neither_vendor_it_lists_what_it_checked() {
	device 1.display mali-dp arm,mali-dp650
	device 2.video '' arm,mali-v500
	mkdir -p "$root/sys/class/drm/renderD128/device"
	ln -s ../drivers/i915 "$root/sys/class/drm/renderD128/device/driver"
	examine 1
	matches out "no Mali or Adreno. Checked: /dev/mali.*/dev/kgsl-3d0.*$devices.*device tree.*i915"
}

test_closed_gates() {
	put /dev/kgsl-3d0
	put $gate 0
	examine 1
	has out "echo 1 | sudo tee $gate"
	put /system/bin/sh
	examine 1
	has out "echo 1 > $gate"
	put $gate 1
	examine 0

	device 1.gpu panfrost arm,mali-bifrost
	mkdir -p "$root$devices/1.gpu/drm/renderD129"
	put /dev/dri/renderD129
	put /sys/module/panfrost/parameters/unstable_ioctls N
	examine 1
	has out 'on panfrost, as /dev/dri/renderD129'
	has out 'echo Y > /sys/module/panfrost/parameters/unstable_ioctls'
}

test_a_module_for_another_kernel() {
	kbase_board
	module old.ko '5.10.110 SMP mod_unload'
	examine 1 --module old.ko
	has out 'old.ko was built for Linux 5.10.110, and this is 5.10.160'
	lacks out 'insmod old.ko'
	module "it's.ko" '5.10.110 SMP modversions'
	examine 0 --module "it's.ko"
	matches out '^warning .*5.10.110, and this is 5.10.160: it loads only if'
	has out "sudo insmod 'it'\\''s.ko'"
	put /proc/sys/kernel/arch riscv64
	examine 1 --module "it's.ko"
	has out 'this kernel is for riscv64'
}

test_trimmed_exports() {
	kbase_board
	module hwcpc.ko 5.10.160 filp_open
	examine 1 --module hwcpc.ko
	has out 'the kernel does not export filp_open, which hwcpc.ko imports'
	has out 'make android KDIR='
	put /proc/kallsyms '0 r __ksymtab_filp_open	[other]' '0 r __ksymtab_printk'
	examine 0 --module hwcpc.ko
	has out 'exports all'
	put /proc/kallsyms '0 T printk' '0 r __ksymtab_unrelated	[other]'
	examine 0 --module hwcpc.ko
	has out 'CONFIG_KALLSYMS_ALL'
}

test_signatures() {
	kbase_board
	module hwcpc.ko 5.10.160
	put /sys/kernel/security/lockdown '[none] integrity'
	examine 0 --module hwcpc.ko
	put /sys/kernel/security/lockdown 'none [integrity]'
	examine 1 --module hwcpc.ko
	has out 'is locked down, and hwcpc.ko is not signed'
	echo '~Module signature appended~' >>hwcpc.ko
	examine 0 --module hwcpc.ko
	has out 'must trust the key'
}

test_installed_modules() {
	kbase_board
	put /usr/src/hwcpc-1.0/dkms.conf
	put $modules/build/Makefile
	examine 0
	has out 'sudo dkms autoinstall -k 5.10.160'
	lacks out linux-headers
	put /lib/modules/5.10.110/updates/dkms/hwcpc.ko
	examine 0
	has out 'not installed for Linux 5.10.160, only as /lib/modules/5.10.110/'
	module "$root$modules/updates/dkms/hwcpc.ko" 5.10.160
	gzip "$root$modules/updates/dkms/hwcpc.ko"
	examine 0
	has out 'is compressed, so its kernel and imports were not checked'
	has out 'sudo modprobe hwcpc'
}

test_damaged_modules() {
	kbase_board
	module whole.ko 5.10.160
	for bytes in 0 20 64 100 $(($(wc -c <whole.ko) - 1)); do
		head -c "$bytes" whole.ko >cut.ko
		examine 1 --module cut.ko
		has out 'cut.ko is of no use'
	done
	mkfifo pipe
	examine 1 --module pipe
	examine 1 --module "$(printf 'lost\033[2J')"
	has out 'lost\x1b[2J is of no use: No such file'
}

test_permissions() {
	kbase_board
	put /etc/group root:x:0: video:x:44:
	chmod 060 "$root/dev/mali0"
	if chgrp 44 "$root/dev/mali0"; then
		examine 1
		has out 'sudo usermod -aG video'
	fi
	chmod 066 "$root/dev/mali0"
	put /sys/fs/selinux/enforce 1
	examine 1
	has out 'SELinux forbids opening /dev/mali0'

	# The module opens the GPU for whoever may open its own node.
	put /dev/hwcpc
	examine 0
	chmod 0 "$root/dev/hwcpc"
	examine 1
	has out 60-hwcpc.rules

	chmod 600 "$root/dev/hwcpc" "$root/dev/mali0"
	export HWCPC_MODE=hand-over
	examine 1
	has out 'needs CAP_PERFMON'
	put /proc/self/status 'CapEff:	0000004000000000'
	examine 0
}

test_usage() {
	refuses 1 'cannot examine nowhere' hwcpc doctor --root nowhere
	refuses 2 'cannot go with --root' hwcpc doctor --root . --measure
	refuses 2 'is for --measure' hwcpc doctor -d 1s
	refuses 2 'from 100 ms' hwcpc doctor --measure -d 1ms
}

run_tests "$@"
