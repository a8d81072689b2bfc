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
	struct kgsl_entry entries[HWCPC_MAX_COUNTERS];	/* in the layout's order, with their totals */
	struct kgsl_entry answer[KGSL_READ_LIMIT];
	u64 readings[HWCPC_MAX_COUNTERS];
	u64 values[HWCPC_MAX_COUNTERS];
};

static inline struct kgsl_source *to_kgsl(struct hwcpc_source *source)
{
	return container_of(source, struct kgsl_source, source);
}

/* Reads @count counters from number @first on into kgsl->answer. */
int hwcpc_kgsl_read(struct kgsl_source *kgsl, u32 first, u32 count);
int hwcpc_kgsl_gate_closed(struct kgsl_source *kgsl);
int hwcpc_kgsl_dump(struct hwcpc_source *source, struct hwcpc_dump *dump);

#endif
