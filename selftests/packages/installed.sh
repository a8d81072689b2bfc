#!/bin/sh
# SPDX-License-Identifier: MIT
# The packages in a clean root, and a clone that is built by hand. The tests share that root, in
# their order. It is removed at the end, unless KEEP_ROOT is set.
# shellcheck source=selftests/packages/common.sh
. "$(dirname "$0")/common.sh"

arch=$(uname -m | sed s/aarch64/arm64/)
kernel=$(realpath "$top/build/kernels/$arch-6.1")
release=$(ls "$kernel/lib/modules")
root=$PWD/root
packages='hwcpc hwcpc-dkms libhwcpc0 libhwcpc-dev'

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Its mounts end with the command.
inside() {
	as_root unshare --mount --mount-proc="$root/proc" chroot "$root" \
		env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"
}

in_guest() {
	"$selftests/vm" --arch "$arch" --timeout 500 -- "$@"
}

test_install() {
	mkdir "$root"
	as_root tar -xf "$kernel/debian/root.tar" -C "$root"
	as_root ln -sfn /proc/self/fd "$root/dev/fd"
	as_root cp /etc/hosts /etc/resolv.conf "$root/etc"
	# DKMS takes this for an installed kernel.
	as_root cp "$kernel/boot/config-$release" "$root/boot"
	cp "$debs"/*.deb "$root/tmp"
	inside apt-get update
	inside sh -c 'apt-get install -y --no-install-recommends /tmp/*.deb pkgconf libc6-dev udev'
	same "$(inside hwcpc --version)" "hwcpc $version"
}

test_dkms_has_built_for_the_roots_kernel() {
	inside dkms status >modules
	matches modules "^hwcpc/$version, $release, .*: installed"
	same "$(inside modinfo -k "$release" -F vermagic hwcpc | cut -d ' ' -f 1)" "$release"
}

# shellcheck disable=SC2016
test_examples_build() {
	inside sh -ec 'cd /tmp
		cc /usr/share/doc/libhwcpc-dev/examples/watch_counters.c \
			$(pkg-config --cflags --libs hwcpc)
		ldd a.out | grep /libhwcpc.so.0
		cp -r /usr/src/hwcpc-* sources
		make -C "/lib/modules/$0/build" M=/tmp/sources/tools/examples/driver
		rm -r sources' "$release"
}

test_five_jobs() {
	in_guest env ROOT="$root" "$selftests/packages/jobs.sh"
}

# shellcheck disable=SC2086
test_purge() {
	inside apt-get purge -y $packages
	as_root find "$root" -name '*hwcpc*' ! -path "$root/tmp/*" >left
	is_empty left
}

test_install_module_without_packages() {
	git clone -q "file://$top" "$root/tmp/clone"
	inside make -C /tmp/clone install-module KVER="$release"
	test_dkms_has_built_for_the_roots_kernel
}

test_static_arm64() {
	make -s -C "$top" static-arm64
	static=$top/build/static-arm64/hwcpc
	readelf -d "$static" >needs
	has needs 'no dynamic section'
	"$top/build/hwcpc-bench" decode --write run.hwcpc --samples 100
	"$top/build/hwcpc" export run.hwcpc >native
	qemu-aarch64 "$static" export run.hwcpc | cmp - native
}

test_install_from_git() {
	git clone -q "file://$top" clone
	make -C clone KDIR="$kernel/build" >log 2>&1 || fail "$(tail -n 30 log)"
	make -s -C clone install PREFIX="$PWD/prefix"
	cp clone/hwcpc.ko .
	rm -rf clone
	ls prefix/share/man/man1/hwcpc-record.1 prefix/share/bash-completion/completions/hwcpc
	in_guest sh -ec 'rmmod hwcpc && insmod hwcpc.ko
		head -c 200000 /dev/hwcpc >cat.hwcpc
		prefix/bin/hwcpc record -d 1s -o record.hwcpc'
	for capture in cat record; do
		prefix/bin/hwcpc report "$capture.hwcpc" >totals
		matches totals ' [1-9][0-9,]* cycles +MaliGPUActiveCy'
	done
}

trap '[ -n "${KEEP_ROOT-}" ] || as_root rm -rf --one-file-system "$root"' EXIT
(run_tests "$@")
