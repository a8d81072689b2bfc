/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The source for Qualcomm's KGSL driver, whose counters are reserved one by one and only grow. */
#ifndef HWCPC_SOURCE_KGSL_H
#define HWCPC_SOURCE_KGSL_H

#include "adreno.h"
#include "argument.h"
#include "source.h"

#define KGSL_SYSFS		"/sys/class/kgsl/kgsl-3d0/"
#define KGSL_READ_LIMIT		100

/* As the driver's READ takes them. */
struct kgsl_entry {
	u32 group, countable;
	u64 value;
};

struct kgsl_source {
	struct hwcpc_source source;
	unsigned int generation;
	u32 count;
	bool has_baseline;
	u64 read_ns;		/* with no watch: when the last reading began */
	struct hwcpc_power power;	/* as of that reading */
	u32 read_command;
	u64 scratch;
	struct kgsl_entry entries[HWCPC_MAX_COUNTERS];	/* in the layout's order */
	struct kgsl_entry answer[KGSL_READ_LIMIT];
	u64 *totals, *readings;		/* as of the last dump, and of this one: the two sides */
	u64 sides[2][HWCPC_MAX_COUNTERS];
	u64 values[HWCPC_MAX_COUNTERS];
};

static inline struct kgsl_source *to_kgsl(struct hwcpc_source *source)
{
	return container_of(source, struct kgsl_source, source);
}

/* Refuses if the driver's gate is closed. Does not wake the GPU. */
int hwcpc_kgsl_check_gate(struct kgsl_source *kgsl);

/* Gets ready to read the counters that have been reserved. */
int hwcpc_kgsl_start(struct hwcpc_source *source);

#endif
