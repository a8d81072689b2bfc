// SPDX-License-Identifier: GPL-2.0
/*
 * A real driver has one family of prototypes. This one has both, and gives the real names to those
 * of the family that a test chooses. None is exported.
 */
#include <linux/sched/clock.h>

#include "../compat.h"
#include "gpu.h"

#define RENAME(event, text) (__tracepoint_##event.name = (text))

#define TRACEPOINT(event, prototype, arguments)					\
	DECLARE_TRACE_EVENT(event, PARAMS(prototype), PARAMS(arguments));	\
	DEFINE_TRACE(event, PARAMS(prototype), PARAMS(arguments))

TRACEPOINT(adreno_cmdbatch_queued,
	   TP_PROTO(struct kgsl_drawobj *batch, unsigned int queued), TP_ARGS(batch, queued));
TRACEPOINT(adreno_cmdbatch_ready,
	   TP_PROTO(unsigned int id, unsigned int priority, unsigned int timestamp,
		    unsigned int requeues),
	   TP_ARGS(id, priority, timestamp, requeues));
TRACEPOINT(adreno_cmdbatch_submitted,
	   TP_PROTO(struct kgsl_drawobj *batch, struct submission_info *info, u64 ticks,
		    unsigned long seconds, unsigned long us, int in_flight),
	   TP_ARGS(batch, info, ticks, seconds, us, in_flight));
TRACEPOINT(adreno_cmdbatch_retired,
	   TP_PROTO(struct kgsl_context *context, struct retire_info *info, unsigned int flags,
		    int in_flight, unsigned long recovery),
	   TP_ARGS(context, info, flags, in_flight, recovery));
TRACEPOINT(adreno_cmdbatch_done,
	   TP_PROTO(unsigned int id, unsigned int priority, unsigned int timestamp),
	   TP_ARGS(id, priority, timestamp));
TRACEPOINT(adreno_cmdbatch_fault,
	   TP_PROTO(struct kgsl_drawobj_cmd *batch, unsigned int fault), TP_ARGS(batch, fault));
TRACEPOINT(legacy_submitted,
	   TP_PROTO(struct kgsl_drawobj *batch, int in_flight, u64 ticks, unsigned long seconds,
		    unsigned long us, struct adreno_ringbuffer *ring, unsigned int position),
	   TP_ARGS(batch, in_flight, ticks, seconds, us, ring, position));
TRACEPOINT(legacy_retired,
	   TP_PROTO(struct kgsl_drawobj *batch, int in_flight, u64 start, u64 end,
		    struct adreno_ringbuffer *ring, unsigned int position, unsigned long recovery),
	   TP_ARGS(batch, in_flight, start, end, ring, position, recovery));
TRACEPOINT(kgsl_context_create,
	   TP_PROTO(struct kgsl_device *gpu, struct kgsl_context *context, unsigned int flags),
	   TP_ARGS(gpu, context, flags));
TRACEPOINT(kgsl_context_destroy,
	   TP_PROTO(struct kgsl_device *gpu, struct kgsl_context *context), TP_ARGS(gpu, context));
TRACEPOINT(kgsl_pwr_set_state,
	   TP_PROTO(struct kgsl_device *gpu, unsigned int state), TP_ARGS(gpu, state));
TRACEPOINT(kgsl_pwrlevel,
	   TP_PROTO(struct kgsl_device *gpu, unsigned int level, unsigned int hz,
		    unsigned int previous_level, unsigned int previous_hz),
	   TP_ARGS(gpu, level, hz, previous_level, previous_hz));
TRACEPOINT(gpu_frequency, TP_PROTO(unsigned int khz, unsigned int id), TP_ARGS(khz, id));

void kgsl_trace_choose(bool traced, bool legacy)
{
#ifdef CONFIG_TRACEPOINTS
	bool modern = traced && !legacy;

	legacy &= traced;
	RENAME(adreno_cmdbatch_queued, traced ? "adreno_cmdbatch_queued" : "");
	RENAME(adreno_cmdbatch_fault, traced ? "adreno_cmdbatch_fault" : "");
	RENAME(adreno_cmdbatch_ready, modern ? "adreno_cmdbatch_ready" : "");
	RENAME(adreno_cmdbatch_done, modern ? "adreno_cmdbatch_done" : "");
	RENAME(adreno_cmdbatch_submitted, modern ? "adreno_cmdbatch_submitted" : "");
	RENAME(adreno_cmdbatch_retired, modern ? "adreno_cmdbatch_retired" : "");
	RENAME(legacy_submitted, legacy ? "adreno_cmdbatch_submitted" : "");
	RENAME(legacy_retired, legacy ? "adreno_cmdbatch_retired" : "");
#endif
}

void kgsl_trace_queued(struct kgsl_drawobj *batch)
{
	trace_adreno_cmdbatch_queued(batch, 1);
}

void kgsl_trace_submitted(struct kgsl_drawobj *batch, int in_flight, u64 ticks)
{
	struct submission_info info = { .inflight = in_flight };
	struct kgsl_context *context = batch->context;
	u32 ns;
	u64 seconds = div_u64_rem(local_clock(), NSEC_PER_SEC, &ns);

	trace_adreno_cmdbatch_ready(context->id, context->priority, batch->timestamp, 0);
	trace_adreno_cmdbatch_submitted(batch, &info, ticks, seconds, ns / 1000, in_flight);
	trace_legacy_submitted(batch, in_flight, ticks, seconds, ns / 1000, NULL, 0);
}

void kgsl_trace_retired(struct kgsl_drawobj *batch, int in_flight, u64 start_ticks, u64 end_ticks)
{
	struct kgsl_context *context = batch->context;
	struct retire_info info = {
		.inflight = in_flight,
		.timestamp = batch->timestamp,
		.submitted_to_rb = start_ticks,
		.sop = start_ticks,
		.eop = end_ticks,
		.active = end_ticks - start_ticks,
	};

	trace_adreno_cmdbatch_retired(context, &info, batch->flags, in_flight, 0);
	trace_legacy_retired(batch, in_flight, start_ticks, end_ticks, NULL, 0, 0);
	trace_adreno_cmdbatch_done(context->id, context->priority, batch->timestamp);
}

void kgsl_trace_fault(struct kgsl_drawobj_cmd *batch)
{
	trace_adreno_cmdbatch_fault(batch, 1);
}

void kgsl_trace_context(struct kgsl_device *gpu, struct kgsl_context *context, bool exists)
{
	if (exists)
		trace_kgsl_context_create(gpu, context, 0);
	else
		trace_kgsl_context_destroy(gpu, context);
}

void kgsl_trace_state(struct kgsl_device *gpu, u32 state)
{
	trace_kgsl_pwr_set_state(gpu, state);
}

void kgsl_trace_level(struct kgsl_device *gpu, u32 previous)
{
	u32 khz = kgsl_mhz(gpu, gpu->level) * 1000;

	trace_kgsl_pwrlevel(gpu, gpu->level, khz * 1000, previous,
			    kgsl_mhz(gpu, previous) * 1000000);
	trace_gpu_frequency(khz, 0);
}
