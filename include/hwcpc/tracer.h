/* SPDX-License-Identifier: MIT */
/* Tracers: the kernel's tracepoints and functions as events, on the samples' clock. */
#ifndef HWCPC_TRACER_H
#define HWCPC_TRACER_H

#include <hwcpc/events.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hwcpc_tracer;

/* Each list ends with NULL, and may be NULL. A tracepoint is "SYSTEM:NAME". */
struct hwcpc_tracer_options {
	size_t size;			/* sizeof(struct hwcpc_tracer_options) */
	const char *const *tracepoints;
	const char *const *functions;
	const char *const *triggers;	/* tracepoints that also make the descriptor readable */
	const char *frame;		/* the tracepoint that begins a frame */
	const struct hwcpc_gpu_info *jobs;	/* a GPU whose jobs only tracefs tells of */
	uint64_t history_ns;		/* if not 0: it is read late, so keep the newest events */
};

/* Whether the jobs of @gpu have to come from a tracer, as those of a CSF Mali do. */
HWCPC_API bool hwcpc_tracer_has_jobs(const struct hwcpc_gpu_info *gpu);

/* Starts tracing, or names what is unknown or lacking. ENOTSUP in a build without libtracefs. */
HWCPC_API int hwcpc_tracer_open(struct hwcpc_tracer **tracer,
				const struct hwcpc_tracer_options *options);
HWCPC_API void hwcpc_tracer_close(struct hwcpc_tracer *tracer);

/* Clears what killed tracers have left in tracefs, as hwcpc_tracer_open() does. Never fails. */
HWCPC_API void hwcpc_tracer_clear_stale(void);

/* The tracepoint that begins a frame, as the kernel spells it; NULL if there is none. */
HWCPC_API const char *hwcpc_tracer_frame(const struct hwcpc_tracer *tracer);

/* Polls readable once a trigger has fired; -1 if there are none. */
HWCPC_API int hwcpc_tracer_fd(const struct hwcpc_tracer *tracer);

/* When the first trigger fired, and through @name which one; 0 if none has. */
HWCPC_API uint64_t hwcpc_tracer_triggered(struct hwcpc_tracer *tracer, const char **name);

/*
 * Gives the next event records, in time order, which stay valid until the next call. Never waits.
 * Returns 1 with records, or 0 if there are none from before @until_ns.
 */
HWCPC_API int hwcpc_tracer_read(struct hwcpc_tracer *tracer, struct hwcpc_span *span,
				uint64_t until_ns);

#ifdef __cplusplus
}
#endif

#endif /* HWCPC_TRACER_H */
