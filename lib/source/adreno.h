/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the module has to know of Adreno's chips and counter groups, whatever the driver. */
#ifndef HWCPC_SOURCE_ADRENO_H
#define HWCPC_SOURCE_ADRENO_H

#include "base.h"

#define HWCPC_ADRENO_GROUPS	0x37
#define HWCPC_ADRENO_VBIF	0x0d
#define HWCPC_ADRENO_VBIF_PWR	0x0e
#define HWCPC_ADRENO_BV_CP	0x2c
#define HWCPC_ADRENO_MAX_DEFAULTS 24

/* Otherwise it is a Mali. Ids cannot tell: 0x06200000 is a Mali-T620, and looks like an a6xx. */
static inline bool hwcpc_is_adreno(const struct hwcpc_gpu_info *gpu)
{
	return gpu->driver == HWCPC_DRIVER_KGSL;
}

/* 5 for a chip with the counters of a5xx, and so on; 0 if its id is of no known family. */
unsigned int hwcpc_adreno_generation(u64 chip_id);

/* Whether a counter is one that stands still on an idle GPU, as far as its group tells. */
bool hwcpc_adreno_shows_work(u32 group, u32 countable);

/* As "SP"; NULL if no chip from a5xx on has such a group. */
const char *hwcpc_adreno_group_name(u32 group);

/* The counters of a session that names none. Gives how many; 0 for an unknown generation. */
u32 hwcpc_adreno_defaults(u64 chip_id, struct hwcpc_counter_id ids[HWCPC_ADRENO_MAX_DEFAULTS]);

#endif
