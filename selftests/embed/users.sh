#!/bin/sh
# SPDX-License-Identifier: MIT
# Other projects that use the library.
# shellcheck source=selftests/embed/common.sh
. "$(dirname "$0")/common.sh"

# It is used from another place than its prefix, as in a sysroot.
install_copy() {
	make -s -C "$top" -o programs install DESTDIR="$PWD/stage" PREFIX=/opt/hwcpc
	prefix=$PWD/stage/opt/hwcpc
	libdir=$(dirname "$(find "$prefix" -name libhwcpc.a)")
	export PKG_CONFIG_PATH="$libdir/pkgconfig"
	cp -r "$selftests/embed/program" .
}

works() {
	same "$("$@")" 'Mali-G610 bytes'
}

both_work() {
	works "$1/shared"
	works "$1/static"
	readelf -d "$1/shared" >needs
	has needs '[libhwcpc.so.0]'
	readelf -d "$1/static" >needs
	lacks needs libhwcpc
}

# shellcheck disable=SC2046
test_pkg_config() {
	install_copy
	same "hwcpc $(pkg-config --modversion hwcpc)" "$("$prefix/bin/hwcpc" --version)"
	cc program/main.c -o shared $(pkg-config --cflags --libs hwcpc) -Wl,-rpath,"$libdir"
	mv "$libdir/libhwcpc.so" .
	cc program/main.c -o static $(pkg-config --static --cflags --libs hwcpc)
	both_work .
}

test_find_package() {
	install_copy
	build program made -DCMAKE_PREFIX_PATH="$prefix"
	both_work made
}

test_header_is_strict_c99_and_cxx() {
	install_copy
	for compiler in 'gcc -std=c99' 'clang -std=c99' 'g++ -std=c++11' 'clang++ -std=c++20'; do
		case $compiler in *++*) language=c++ ;; *) language=c ;; esac
		$compiler -x $language -pedantic-errors -Wall -Wextra -Werror -I "$prefix/include" \
			program/main.c -L "$libdir" -lhwcpc -Wl,-rpath,"$libdir"
		works ./a.out
		echo '#include <hwcpc/mark.h>
			int main(void) { hwcpc_mark("alone"); return 0; }' |
			$compiler -x $language -pedantic-errors -Wall -Wextra -Wconversion -Wshadow \
				-Werror -I "$prefix/include" -
		./a.out
	done
}

test_add_subdirectory_leaves_the_parent_alone() {
	cp -r "$selftests/embed/program" .
	build program made -DHWCPC_TREE="$top" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
		-DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS=-ffast-math \
		-DCMAKE_C_STANDARD=99 -DCMAKE_C_EXTENSIONS=OFF
	both_work made
	holds made/compile_commands.json "map(select(.file | startswith(\"$top/\")) | .file) |
		length > 0 and all(startswith(\"$top/lib/\"))"
	jq -r '.[] | select(.file | endswith("program/main.c")) | .command | splits(" +") |
		select(test("^-([^Ioc]|isystem)"))' made/compile_commands.json | sort -u >flags
	same "$(xargs <flags)" '-ffast-math -std=c99'
	matches made/CMakeCache.txt '^CMAKE_BUILD_TYPE:STRING=$'
	cmake --install made --prefix "$PWD/installed"
	[ ! -e installed ] || fail "the parent installs our files"
}

test_symbols() {
	has_only_our_names "$top/build/libhwcpc.a"
	exports_the_header "$top/build/libhwcpc.so"
}

test_stripped_library_is_under_a_megabyte() {
	strip -o stripped "$top/build/libhwcpc.so"
	[ "$(wc -c <stripped)" -lt 1000000 ] || fail "it has $(wc -c <stripped) bytes"
}

run_tests "$@"
