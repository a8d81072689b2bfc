/* SPDX-License-Identifier: GPL-2.0 */
/* What KGSL's tracepoints pass, as far as every release agrees. The tags are part of the types. */
#ifndef HWCPC_KGSL_TRACE_H
#define HWCPC_KGSL_TRACE_H

#include <linux/uaccess.h>

#include "tracepoints.h"

#define KGSL_SUBMITTED	"adreno_cmdbatch_submitted"
#define KGSL_RETIRED	"adreno_cmdbatch_retired"
#define KGSL_POWER	"kgsl_pwr_set_state"
#define KGSL_DESTROYED	"kgsl_context_destroy"

#define KGSL_ACTIVE_STATE	0x02
#define KGSL_AWARE_STATE	0x20
/* INIT, SUSPEND and SLUMBER. */
#define KGSL_ASLEEP_STATES	0x91

struct kgsl_device;
struct kgsl_drawobj_cmd;
struct submission_info;

struct kgsl_context {
	u32 refcount, id;
};

struct kgsl_drawobj {
	const struct kgsl_device *device;
	const struct kgsl_context *context;
	u32 type, timestamp;
};

struct retire_info {
	u32 others[5];
	u32 timestamp;
	u64 submitted_ticks, start_ticks, end_ticks;	/* 0 if it never reached the GPU */
};

/* Before 5.4 the arguments after @batch are others. */
#define KGSL_SUBMITTED_PROBE(name)							\
	HWCPC_PROBE(name, struct kgsl_drawobj *batch, struct submission_info *info, u64 ticks,	\
		    unsigned long seconds, unsigned long us, int in_flight)

/* Before 5.4 @context is the batch instead, and @info is a small number, which cannot be read. */
#define KGSL_RETIRED_PROBE(name)							\
	HWCPC_PROBE(name, struct kgsl_context *context, struct retire_info *info,	\
		    unsigned int batch_flags, int in_flight, unsigned long recovery)

/* The layouts are private, so nothing of the driver's is read in place. */
#define kgsl_read(copy, pointer) (!copy_from_kernel_nofault(copy, pointer, sizeof(*(copy))))

/* Timestamps wrap. */
static inline bool kgsl_reached(u32 timestamp, u32 goal)
{
	return (s32)(timestamp - goal) >= 0;
}

/* Recovery from a fault drops batches untraced, and traces those that it runs again. */
static inline bool kgsl_drops_batches(unsigned int state)
{
	return state & KGSL_ASLEEP_STATES || state == KGSL_AWARE_STATE;
}

#endif
