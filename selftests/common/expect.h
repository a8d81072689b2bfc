/* SPDX-License-Identifier: MIT */
/* The kernel's test harness, and what the library's tests add to it. */
#ifndef HWCPC_TEST_EXPECT_H
#define HWCPC_TEST_EXPECT_H

#include <errno.h>

#include <hwcpc.h>

#include "kselftest_harness.h"

#define EXPECT_ERROR(part)						\
	EXPECT_NE(NULL, strstr(hwcpc_error(), part))			\
		TH_LOG("the error is: %s", hwcpc_error())

#endif
