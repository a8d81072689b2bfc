/* SPDX-License-Identifier: MIT */
/* The port in userspace: plain system calls. */
#ifndef HWCPC_LIB_PORT_H
#define HWCPC_LIB_PORT_H

#include <time.h>

#include "source/port.h"

struct hwcpc_port {
	u64 scratch[HWCPC_SCRATCH_BYTES / sizeof(u64)];
};

u64 hwcpc_port_clock_ns(clockid_t clock);

#endif
