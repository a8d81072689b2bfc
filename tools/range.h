/* SPDX-License-Identifier: MIT */
/*
 * The options --from and --to, as a filter of a capture's records.
 *
 * A sample is never split: it is in the range that holds its middle. An event goes with the sample
 * that covers its time. So ranges that meet have each sample and each event once.
 */
#ifndef TOOLS_RANGE_H
#define TOOLS_RANGE_H

#include "in_force.h"

#define RANGE_NO_END UINT64_MAX
#define RANGE_MAX_WAITING_MIB 64

struct range_request {
	uint64_t from_ns;	/* these two count from the capture's start */
	uint64_t to_ns;
	uint32_t layout;	/* whose samples set the edges, and place the events */
	bool with_cpu;		/* the CPU's samples are wanted too */
	/* Also give the events outside it that begin or end what crosses its edges. */
	bool crossing;
};

struct record_buffer {
	char *data;
	size_t bytes;
	size_t capacity;
};

void record_buffer_add(struct record_buffer *buffer, const struct hwcpc_record *record);

struct range {
	struct range_request request;
	bool is_part;		/* if not, it is filtered only until its origin is known */

	/* On the capture's clock: */
	uint64_t origin_ns;	/* its start */
	uint64_t begin_ns;	/* of the range's first sample */
	uint64_t end_ns;	/* of its last so far */
	uint64_t read_ns;	/* of the last that was read */

	bool has_origin;
	bool begun;
	bool ended;
	bool cpu_ended;
	bool has_events;
	bool done;		/* nothing later is wanted */
	uint64_t nr_events;	/* that have been kept */
	struct record_buffer kept;	/* the caller empties it */
	struct record_buffer waiting;	/* events whose sample has not come */
	size_t placed_bytes;		/* at the start of those, which wait no more */
	uint64_t last_waiting_ns;
	bool disordered;		/* they are not in time order */
	struct in_force open;		/* begun before the range's end */
	struct in_force later;		/* begun after it */
};

void range_open(struct range *range, const struct range_request *request,
		const struct hwcpc_reader *reader);
void range_close(struct range *range);

/* Adds what is wanted of @span to the records that are kept. False if too many events wait. */
bool range_filter(struct range *range, struct hwcpc_span span);
/* Says that the capture has no more. */
void range_finish(struct range *range);

/* Time from the capture's start to the middle of @sample. */
uint64_t range_place(const struct range *range, const struct hwcpc_sample_record *sample);

/* Whether an event that was kept is in the range, and not one that crosses into it. */
bool range_holds(const struct range *range, uint64_t time_ns);
/* Whether any of an activity whose events were kept is. */
bool range_overlaps(const struct range *range, uint64_t begin_ns, uint64_t end_ns);

#endif
