/* SPDX-License-Identifier: MIT */
/* The events that were asked for, as a tracer and as a session's flags and hooks. */
#ifndef TOOLS_TRACING_H
#define TOOLS_TRACING_H

#include <hwcpc/tracer.h>

#include "command.h"

struct tracing_options {
	struct words tracepoints;
	struct words functions;
	const char *frame;
	bool jobs;
	bool no_events;
};

#define TRACING_OPTIONS(options) \
	{ "jobs", 0, NULL, "tell the GPU's jobs apart, by ending samples with them", \
	  .given = &(options).jobs }, \
	{ "event", 0, "SYSTEM:NAME", "also record these kernel tracepoints, with commas", \
	  .values = &(options).tracepoints }, \
	{ "span", 0, "FUNCTION", "also record calls of these kernel functions, with commas", \
	  .values = &(options).functions }, \
	{ "frame-event", 0, "SYSTEM:NAME", "the tracepoint that begins a frame", \
	  .value = &(options).frame }, \
	{ "no-events", 0, NULL, "leave out marks and the driver's events", \
	  .given = &(options).no_events }

/* Starts as zeros, and is released whether or not parsing succeeds. Each list ends with NULL. */
struct tracing {
	struct words tracepoints;
	struct words functions;
	struct words triggers;
	struct words frames;		/* one at most */
	bool jobs;
	size_t nr_hooks;
	/* The last is kept for the frame's. */
	struct hwcpc_hook hooks[HWCPC_MAX_HOOKS];
};

/* Also sets the session's flags. */
int tracing_parse(struct tracing *tracing, const struct tracing_options *options,
		  struct hwcpc_session_options *session);
void tracing_release(struct tracing *tracing);

/* Has the session, or the tracer, watch for a trigger. */
int tracing_add_mark_trigger(struct tracing *tracing, const char *name);
int tracing_add_event_trigger(struct tracing *tracing, const char *list);

/* Whether it has more than the events that every session has. */
bool tracing_is_asked(const struct tracing *tracing);

/* Leaves @tracer alone if none is needed. */
int tracing_open(const struct tracing *tracing, const struct hwcpc_gpu_info *gpu,
		 uint32_t history_ms, struct hwcpc_tracer **tracer);

/* Close the session whether or not this succeeds. */
int tracing_open_session(const struct tracing *tracing, const struct hwcpc_tracer *tracer,
			 struct hwcpc_session_options options, struct hwcpc_session **session);

#endif
