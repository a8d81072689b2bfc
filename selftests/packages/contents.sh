#!/bin/sh
# SPDX-License-Identifier: MIT
# What "make deb" has built.
# shellcheck source=selftests/packages/common.sh
. "$(dirname "$0")/common.sh"

unpack() {
	for package; do
		dpkg-deb -x "$debs/${package}_"*.deb .
	done
}

test_lintian() {
	lintian --allow-root --no-override --fail-on error,warning "$debs"/*.changes
}

test_one_version() {
	unpack hwcpc hwcpc-dkms
	same "$(usr/bin/hwcpc --version)" "hwcpc $version"
	has "usr/src/hwcpc-$version/dkms.conf" "PACKAGE_VERSION=\"$version\""
	same "$(grep -m1 '^## ' "$top/CHANGELOG.md")" "## $version"
}

test_each_option_is_in_a_manual() {
	unpack hwcpc
	MANWIDTH=200 man -l usr/share/man/man1/hwcpc.1.gz >index
	for name in $(usr/bin/hwcpc --help | awk '/^  / { print $1 }'); do
		has index "hwcpc-$name(1)"
		MANWIDTH=200 man -l "usr/share/man/man1/hwcpc-$name.1.gz" >page
		for option in $(usr/bin/hwcpc "$name" --help | sed -n 's/^ *\(-., \)*--/--/p' |
				cut -d ' ' -f 1); do
			matches page "^ *(-., )?$option( |\$)"
		done
	done
	has page --help
}

test_udev_rule_is_inactive() {
	unpack hwcpc hwcpc-dkms libhwcpc0 libhwcpc-dev
	same "$(find . -name '*.rules')" ./usr/share/hwcpc/60-hwcpc.rules
}

test_drivers_header_hides_nothing() {
	unpack libhwcpc-dev hwcpc-dkms
	cmp usr/include/linux/hwcpc.h "$top/include/uapi/linux/hwcpc.h"
	cmp "usr/src/hwcpc-$version/include/linux/hwcpc.h" "$top/include/linux/hwcpc.h"
}

test_dkms_passes_over_old_kernels() {
	unpack hwcpc-dkms
	pattern=$(sed -n 's/^BUILD_EXCLUSIVE_KERNEL="\(.*\)"/\1/p' usr/src/*/dkms.conf)
	same "$(printf '%s\n' 4.19.0 5.4.210 5.9.16 5.10.198 5.15.0 6.1.115-rk 7.2 10.0 |
		grep -E "$pattern" | xargs)" '5.10.198 5.15.0 6.1.115-rk 7.2 10.0'
}

test_symbols_have_their_releases_version() {
	unpack libhwcpc0
	nm -Dj --defined-only usr/lib/*/libhwcpc.so.0 >names
	has names hwcpc_db_open@@HWCPC_0.1
	has names hwcpc_pairing_open@@HWCPC_0.2
}

run_tests "$@"
