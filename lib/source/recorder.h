/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The recorder: says when a source is to be dumped, and writes its stream into a ring. One thread
 * calls it, and does the sleeping and the waking.
 */
#ifndef HWCPC_SOURCE_RECORDER_H
#define HWCPC_SOURCE_RECORDER_H

#include "interval.h"
#include "journal.h"

#define HWCPC_PREAMBLE_BYTES \
	(HWCPC_OPENING_BYTES + sizeof(struct hwcpc_clocks_record) + sizeof(struct hwcpc_start_record))

/* Why a sample on demand was refused. */
#define HWCPC_RING_FULL	"the ring is full: read it, and a later sample has these counts"
#define HWCPC_STOPPED	"the session was stopped"

struct hwcpc_recorder {
	struct hwcpc_source *source;
	struct hwcpc_ring ring;
	bool wake;		/* the reader is to be woken; the caller clears it */
	u64 deadline_ns;	/* of the next hwcpc_recorder_tick(), on CLOCK_MONOTONIC */

	u64 period_ns;
	u64 usual_ns;		/* the end of a longer interval is checked against the clock */
	u64 sample_due_ns;	/* on CLOCK_MONOTONIC */
	u64 clocks_due_ns;
	u64 ticked_ns;		/* where the last periodic dump ended */
	u64 wake_due_ns;	/* a sample that ends this late wakes the reader */
	u64 latency_ns;
	u32 watermark;
	struct hwcpc_intervals intervals;
	struct hwcpc_journal journal;	/* its hooks and its drain are the caller's to provide */
	u32 preamble_bytes;
	u64 preamble[HWCPC_PREAMBLE_BYTES / sizeof(u64)];
};

/* Refuses what is wrong with @config whatever the GPU. */
int hwcpc_config_check(const struct hwcpc_config *config, char *message);

/* Sizes the ring for a source that has started. The caller then provides its memory. */
int hwcpc_recorder_init(struct hwcpc_recorder *recorder, struct hwcpc_source *source,
			const struct hwcpc_config *config);
void hwcpc_recorder_release(struct hwcpc_recorder *recorder);

/*
 * These four dump. An error means that the source has failed for good, and its message says why.
 * @now_ns is on CLOCK_MONOTONIC.
 */

/* Drops what was counted so far, and writes the preamble. */
int hwcpc_recorder_begin(struct hwcpc_recorder *recorder, enum hwcpc_mode mode);
/* Does what is due at the deadline, and sets the next. */
int hwcpc_recorder_tick(struct hwcpc_recorder *recorder, u64 now_ns);
/* Ends the interval now. Returns 1 if the ring has no room, and the counts are kept. */
int hwcpc_recorder_sample(struct hwcpc_recorder *recorder);
/* Ends it for an event, with no hurry to wake the reader. */
int hwcpc_recorder_cut(struct hwcpc_recorder *recorder);

/* Ask before each cut: they are limited in rate and in room. */
bool hwcpc_recorder_may_cut(struct hwcpc_recorder *recorder);

/* Writes an event. None may be later than the next dump. */
void hwcpc_recorder_event(struct hwcpc_recorder *recorder, const struct hwcpc_event *event);

/* Writes the last sample, after a dump if @dump, and the summary. Returns @error or a new one. */
int hwcpc_recorder_end(struct hwcpc_recorder *recorder, bool dump, int error);

/* The clocks have moved apart, as they do across a suspend. */
static inline void hwcpc_recorder_resumed(struct hwcpc_recorder *recorder)
{
	recorder->clocks_due_ns = 0;
}

#endif
