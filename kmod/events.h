/* SPDX-License-Identifier: GPL-2.0 */
/* A session's events, on their way from any context to the one thread that writes its ring. */
#ifndef HWCPC_KMOD_EVENTS_H
#define HWCPC_KMOD_EVENTS_H

#include "source/record.h"

struct hwcpc_events;
struct hwcpc_sampler;

/* For a sampler that takes events. The memory is charged to the caller; free it with kvfree(). */
struct hwcpc_events *hwcpc_events_new(struct hwcpc_sampler *sampler);
/* Waits for the wake-ups that are under way, once nothing can post or cut any more. */
void hwcpc_events_settle(struct hwcpc_events *events);

/*
 * These two are safe in any context. A job's begin with no @name gets that of its process. In a
 * session that cuts at jobs, posting a job's event cuts.
 */
void hwcpc_events_post(struct hwcpc_events *events, enum hwcpc_event_kind kind, u32 pid, u64 track,
		       u64 value, const char *name);
/* Has the present sample ended soon. */
void hwcpc_events_cut(struct hwcpc_events *events);

/* How many dumps have found that the GPU did no work since the one before. */
unsigned int hwcpc_events_idle_dumps(const struct hwcpc_events *events);
/* The GPU may just have become idle: dump twice, between samples, to see. */
void hwcpc_events_look_for_idle(struct hwcpc_events *events);

/* The marks that are in the queue go on without their sample. */
void hwcpc_events_miss_cut(struct hwcpc_events *events);

/* The sampler's answer to HWCPC_REQUEST_CUT. An error means that the source has failed for good. */
int hwcpc_events_serve_cut(struct hwcpc_events *events);

#endif
