/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU "hwcpc", through which perf counts the GPU's events. */
#ifndef HWCPC_PMU_H
#define HWCPC_PMU_H

#include "compat.h"

/* perf cannot hand a GPU over. */
#if defined(CONFIG_PERF_EVENTS) && HWCPC_SELF_ATTACH
int hwcpc_pmu_init(void);
void hwcpc_pmu_exit(void);
bool hwcpc_pmu_exists(void);
#else
static inline int hwcpc_pmu_init(void) { return 0; }
static inline void hwcpc_pmu_exit(void) {}
static inline bool hwcpc_pmu_exists(void) { return false; }
#endif

#endif
