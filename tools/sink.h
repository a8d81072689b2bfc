/* SPDX-License-Identifier: MIT */
/* Writes a capture's records in few system calls, and keeps count of them. */
#ifndef TOOLS_SINK_H
#define TOOLS_SINK_H

#include <sys/uio.h>

#include <hwcpc.h>

#include "destination.h"

/* The most that one writev() takes. */
#define SINK_PIECES 1024

struct sink {
	struct destination destination;	/* with no name, records are only counted */
	uint32_t layout;		/* whose samples are counted */
	/* Either may be NULL. One is called while a slow pipe holds a write up, one with each piece. */
	int (*tend)(void *owner);
	void (*watch)(void *owner, struct hwcpc_span records);
	void *owner;

	/* Of what has been added: */
	struct hwcpc_tally tally;
	uint64_t duration_ns;
	uint64_t events;
	uint64_t events_lost;
	bool multiplexed;

	uint64_t bytes;			/* that have been written */
	uint64_t progress_ns;		/* when the progress line was last drawn; 0 if it is not up */
	size_t nr_pieces;
	struct iovec pieces[SINK_PIECES];
};

struct sink_note {
	const char *key;
	const char *value;	/* NULL or empty for no note */
};

/* Writes a preamble, with notes before its start record. */
int sink_begin(struct sink *sink, struct hwcpc_span preamble, const struct sink_note *notes,
	       size_t nr_notes);

/* The records stay the caller's, who keeps them as they are until the next flush. */
int sink_add(struct sink *sink, struct hwcpc_span records);
int sink_flush(struct sink *sink);

static inline int sink_write(struct sink *sink, struct hwcpc_span records)
{
	return sink_add(sink, records) || sink_flush(sink);
}

void sink_draw_progress(struct sink *sink, uint64_t elapsed_ns);
void sink_erase_progress(struct sink *sink);

static inline struct hwcpc_span span_of(const struct hwcpc_record *record)
{
	return (struct hwcpc_span){ record, record->size };
}

/* Puts right the check word of a record that was changed. */
void reseal(struct hwcpc_record *record);

#endif
