#!/bin/sh
# SPDX-License-Identifier: MIT
# Builds for other machines and C libraries, and with parts left out.
# shellcheck source=selftests/embed/common.sh
. "$(dirname "$0")/common.sh"

# decodes_the_vectors [EMULATOR]: made/hwcpc passes the command's own test of them.
decodes_the_vectors() {
	need_oracle
	mkdir bin
	printf '#!/bin/sh\nexec %s "%s" "$@"\n' "${1-}" "$PWD/made/hwcpc" >bin/hwcpc
	chmod +x bin/hwcpc
	PATH=$PWD/bin:$PATH "$selftests/cli/decode.sh" all_reference_vectors
}

# build_static COMPILER [CMAKE OPTION]...
build_static() {
	compiler=$1
	shift
	build_alone made -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$compiler" \
		-DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2 \
		-DCMAKE_EXE_LINKER_FLAGS=-static "$@"
	readelf -d made/hwcpc >needs
	has needs 'no dynamic section'
}

test_static_arm64() {
	build_static aarch64-linux-gnu-gcc
	decodes_the_vectors qemu-aarch64
}

test_static_arm32() {
	build_static arm-linux-gnueabihf-gcc
	decodes_the_vectors qemu-arm
}

test_static_musl() {
	# Debian's musl comes without the kernel's headers.
	mkdir kernel
	ln -s /usr/include/linux /usr/include/asm-generic "/usr/include/$(cc -dumpmachine)/asm" kernel
	build_static musl-gcc -DCMAKE_C_FLAGS="-idirafter $PWD/kernel"
	has_only_our_names made/libhwcpc.a
	refuses 1 libncurses-dev made/hwcpc top
	decodes_the_vectors
}

test_module_refuses_an_old_kernel() {
	for version in 4.19 5.9; do
		exits 2 "$selftests/embed/module" "$(uname -m | sed s/aarch64/arm64/)" 6.1 \
			VERSION=${version%.*} PATCHLEVEL=${version#*.}
		has err "needs Linux 5.10 or later, and these headers are of $version"
	done
}

test_without_sources() {
	build_alone made -DHWCPC_SOURCES=OFF -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-ffast-math
	exports_the_header made/libhwcpc.so
	nm -Du made/libhwcpc.so made/hwcpc >imports
	lacks imports ioctl
	refuses 1 'this build only reads captures' made/hwcpc info
	refuses 1 'this build only reads captures' made/hwcpc record -d 1s -o run.hwcpc
	decodes_the_vectors
}

# leaves_out OPTION SOURCE BRAND GPU: a build with that vendor off has neither its code nor its GPUs.
leaves_out() {
	build_alone made "-D$1=OFF" -DCMAKE_BUILD_TYPE=Debug
	exports_the_header made/libhwcpc.so
	nm made/libhwcpc.so >names
	lacks names "$2"
	exits 0 made/hwcpc gpus --json
	lacks out "$3"
	refuses 1 "$4" made/hwcpc list --gpu "$4"
}

test_without_mali() {
	leaves_out HWCPC_MALI hwcpc_kbase Mali G610
	exits 0 made/hwcpc explain texture_l1_miss
}

test_without_adreno() {
	leaves_out HWCPC_ADRENO hwcpc_kgsl Adreno Adreno-740
	exits 0 made/hwcpc explain GPUActiveCy
}

test_macos() {
	zig=$top/build/kernels/zig/env/bin/zig
	[ -x "$zig" ] || skip "no compiler for macOS: zig comes from conda-forge, through micromamba"
	export ZIG_GLOBAL_CACHE_DIR="$top/build/zig-cache"
	export ZIG_LOCAL_CACHE_DIR="$ZIG_GLOBAL_CACHE_DIR"
	for tool in ar ranlib; do
		printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$zig" $tool >$tool
		chmod +x $tool
	done
	CC="$zig cc -target aarch64-macos" build_alone made -DCMAKE_SYSTEM_NAME=Darwin \
		-DCMAKE_AR="$PWD/ar" -DCMAKE_RANLIB="$PWD/ranlib" -DCMAKE_INSTALL_NAME_TOOL=false
	# The magic number of 64-bit Mach-O, and arm64.
	for file in hwcpc libhwcpc.dylib; do
		same "$(od -An -tx4 -N8 made/$file)" ' feedfacf 0100000c'
	done
}

run_tests "$@"
