#!/bin/sh
# SPDX-License-Identifier: MIT
# The Android build imports only what Android's generic kernel exports.
# shellcheck source=selftests/common/tap.sh
. "$(dirname "$0")/../common/tap.sh"

modules=$selftests/../build/modules/arm64-android

test_the_android_build_would_load() {
	"$selftests/android/check-imports" 6.1 "$modules/android/hwcpc.ko"
}

test_the_ordinary_build_would_not() {
	exits 1 "$selftests/android/check-imports" 6.1 "$modules/hwcpc.ko"
	has out filp_open
	has out kthread_use_mm
}

run_tests "$@"
