/* SPDX-License-Identifier: MIT */
/* Puts a session's records and a tracer's events into a sink, in one order of time. */
#ifndef TOOLS_MERGE_H
#define TOOLS_MERGE_H

#include <hwcpc/tracer.h>

#include "in_force.h"
#include "sink.h"

/* Starts as zeros, but for its first three members. */
struct merge {
	struct sink *sink;
	struct hwcpc_tracer *tracer;	/* may be NULL */
	/* Of what came before this, only the events that are still in force are kept. */
	uint64_t from_ns;

	uint64_t until_ns;		/* how far the tracer is to be read */
	struct hwcpc_span traced;	/* what it gave, and is not yet in the sink */
	bool drained;
	bool begun;
	struct in_force held;
};

/* An event's time or a sample's end. A record of any other type has 0. */
uint64_t record_time(const struct hwcpc_record *record);

/* Says that records up to @until_ns are about to be added. */
void merge_expect(struct merge *merge, uint64_t until_ns);

/* As sink_add(), for one record, after the tracer's events that come before it. */
int merge_add(struct merge *merge, const struct hwcpc_record *record);

/* As sink_write(), for the next records of a stream. Its summary is made to count all events. */
int merge_write(struct merge *merge, struct hwcpc_span records);

void merge_release(struct merge *merge);

#endif
