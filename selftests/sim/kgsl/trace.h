/* SPDX-License-Identifier: GPL-2.0 */
/* KGSL's tracepoints. The tags of their arguments, and the fields that are named, are the real. */
#ifndef SIM_KGSL_TRACE_H
#define SIM_KGSL_TRACE_H

#include <linux/tracepoint.h>

struct adreno_ringbuffer;
struct kgsl_device;

struct kgsl_context {
	u32 refcount, id, priority;
	pid_t tid;
};

struct kgsl_drawobj {
	struct kgsl_device *device;
	struct kgsl_context *context;
	u32 type, timestamp;
	unsigned long flags;
};

struct kgsl_drawobj_cmd {
	struct kgsl_drawobj base;
};

struct submission_info {
	int inflight;
	u32 rb_id, others[3];
};

struct retire_info {
	int inflight, rb_id;
	u32 others[3], timestamp;
	u64 submitted_to_rb, sop, eop, retired_on_gmu, active;
};

/* Batches' tracepoints have today's prototypes, those from before 5.4, or are missing. */
void kgsl_trace_choose(bool traced, bool legacy);

void kgsl_trace_queued(struct kgsl_drawobj *batch);
void kgsl_trace_submitted(struct kgsl_drawobj *batch, int in_flight, u64 ticks);
void kgsl_trace_retired(struct kgsl_drawobj *batch, int in_flight, u64 start_ticks, u64 end_ticks);
void kgsl_trace_fault(struct kgsl_drawobj_cmd *batch);
void kgsl_trace_context(struct kgsl_device *gpu, struct kgsl_context *context, bool exists);
void kgsl_trace_state(struct kgsl_device *gpu, u32 state);
void kgsl_trace_level(struct kgsl_device *gpu, u32 previous);

#endif
