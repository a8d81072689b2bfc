/* SPDX-License-Identifier: MIT */
/* The CPU's counters by name, on any system. perf_event.h counts them. */
#ifndef HWCPC_CPU_H
#define HWCPC_CPU_H

#include <hwcpc.h>

#define HWCPC_NR_CPU_COUNTERS	(HWCPC_CPU_BRANCH_MISSES + 1)
#define HWCPC_CPU_ALL		((1u << HWCPC_NR_CPU_COUNTERS) - 1)

/* Adds what a name or a glob stands for to @set. Its "Cpu" may be left out. */
int hwcpc_cpu_match(const char *name, uint32_t *set);

#endif
