/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of db/ that perf can count: one native count, times a whole number. */
#ifndef HWCPC_PMU_NAMES_H
#define HWCPC_PMU_NAMES_H

#include "source/base.h"

struct hwcpc_pmu_name {
	const char *name, *unit;
	u32 number;		/* from 1, and the same whatever the GPU */
	struct hwcpc_counter_id id;
	u32 factor;

	const struct hwcpc_pmu_place *place;	/* how far the walk has come */
};

/* Steps to the next name that @gpu has. @name starts as all zeros. */
bool hwcpc_pmu_next_name(struct hwcpc_pmu_name *name, const struct hwcpc_gpu_info *gpu);

#endif
