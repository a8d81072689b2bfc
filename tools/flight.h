/* SPDX-License-Identifier: MIT */
/* The flight recorder: samples into a ring, and saves only what is around a trigger. */
#ifndef TOOLS_FLIGHT_H
#define TOOLS_FLIGHT_H

#include "recording.h"
#include "trigger.h"

struct flight_options {
	const char *before;
	const char *after;
	struct words triggers;
};

/* Starts as zeros. */
struct flight {
	uint64_t before_ns;	/* 0 for an ordinary recording */
	uint64_t after_ns;
	struct triggers triggers;
	bool session_ended;
};

/* Adds what it needs to @tracing and @session. */
int flight_parse(struct flight *flight, const struct flight_options *options,
		 struct tracing *tracing, struct hwcpc_session_options *session);

/* Takes the place of recording_run() and recording_summarise(). */
int flight_run(struct flight *flight, struct recording *recording);

#endif
