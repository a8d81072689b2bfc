# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

top=${selftests%/*}
cjson=$top/build/kernels/cjson
unset MAKEFLAGS MFLAGS MAKELEVEL

# build SOURCE DIRECTORY [CMAKE OPTION]...
build() {
	from=$1 into=$2
	shift 2
	cmake -G Ninja -S "$from" -B "$into" --log-level=warning --no-warn-unused-cli \
		-DHWCPC_WERROR=ON "$@"
	ninja -C "$into" --quiet
}

# build_alone DIRECTORY [CMAKE OPTION]...: the library and the command, with cJSON compiled in.
build_alone() {
	build "$top" "$@" -DHWCPC_TESTS=OFF -DHWCPC_CJSON_SOURCE="$cjson"
}

# has_only_our_names ARCHIVE: a compiler's own symbols begin with two underscores.
has_only_our_names() {
	nm -gj --defined-only "$1" >names
	has names hwcpc_db_open
	same "$(grep -vE '^(hwcpc_|__|$)|:$' names)" ''
}

# exports_the_header LIBRARY: it has each function that the headers declare, and nothing else.
exports_the_header() {
	printf '#include "%s"\n' "$top"/include/hwcpc.h "$top"/include/hwcpc/*.h |
		cc -E -P -D_GNU_SOURCE -I "$top/include/uapi" -I "$top/include" - | tr '\n;' ' \n' |
		sed -n 's/.*visibility("default")))[^(]*\(hwcpc_[a-z0-9_]*\)(.*/\1/p' | sort >declared
	has declared hwcpc_db_open
	nm -Dj --defined-only "$1" | sed -n '/^HWCPC_[0-9.]*$/!{s/@@HWCPC_[0-9.]*$//p;t;s/$/?/p}' |
		sort | diff declared -
}

# module_builds ARCH KERNEL OPTION: with no warning from any tool, for a kernel that has OPTION.
module_builds() {
	exits 0 "$selftests/embed/module" "$1" "$2"
	has "$top/build/kernels/$1-$2/build/.config" "$3=y"
	! grep -i warning out err || fail "the build warned"
	readelf -p .modinfo made/hwcpc.ko >information
	has information name=hwcpc
}
