/* SPDX-License-Identifier: MIT */
/* The PMUs of the CPU's cores, as sysfs describes them: one for each kind of core. */
#ifndef HWCPC_PERF_PMU_H
#define HWCPC_PERF_PMU_H

#include <sched.h>

#include "cpu.h"

#define HWCPC_MAX_PMUS 8

struct hwcpc_pmu {
	uint32_t type;
	cpu_set_t cpus;		/* those of its own that are online */
	uint64_t configs[HWCPC_NR_CPU_COUNTERS];
};

struct hwcpc_pmus {
	struct hwcpc_pmu pmus[HWCPC_MAX_PMUS];
	size_t count;
	uint32_t set;		/* the counters that every one of them has */
};

/*
 * @sysfs is where that is mounted. If it shows no PMU, as it does not to an Android app, this gives
 * one with the kernel's generic events.
 */
void hwcpc_pmus_find(struct hwcpc_pmus *pmus, const char *sysfs);

#endif
