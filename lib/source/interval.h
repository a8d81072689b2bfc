/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Turns dumps into samples that tile time and add up, however many dumps each has to cover. */
#ifndef HWCPC_SOURCE_INTERVAL_H
#define HWCPC_SOURCE_INTERVAL_H

#include "pack.h"

/* Dumps that no sample holds yet. */
struct hwcpc_backlog {
	bool held;
	u32 flags;
	bool known;		/* a dump succeeded */
	bool busy;		/* a dump was not idle */
	bool ring_full;
	u8 state;
	u8 states[HWCPC_MAX_ROWS];
	u64 cycles[HWCPC_MAX_CLOCKS];
	u64 *sums;
};

struct hwcpc_intervals {
	const struct hwcpc_layout *layout;
	u64 begin_ns;		/* of the next sample */
	u64 dumped_ns;		/* where the last dump ended */
	u64 late_ns;		/* a longer sample is stretched */
	size_t max_bytes;	/* of a sample */
	bool was_zero;
	struct hwcpc_stats stats;
	struct hwcpc_backlog backlog;
	struct hwcpc_packer packer;
};

/* @layout outlives @intervals. */
int hwcpc_intervals_init(struct hwcpc_intervals *intervals, const struct hwcpc_layout *layout,
			 u64 period_ns);
void hwcpc_intervals_release(struct hwcpc_intervals *intervals);

static inline void hwcpc_intervals_begin(struct hwcpc_intervals *intervals, u64 start_ns)
{
	intervals->begin_ns = start_ns;
	intervals->dumped_ns = start_ns;
}

/* Keeps @dump for a later sample. */
void hwcpc_intervals_hold(struct hwcpc_intervals *intervals, const struct hwcpc_dump *dump);

/*
 * Writes a sample of what is held and of @dump, which may be NULL if something is held. @out has
 * room for max_bytes. Returns the sample's size.
 */
size_t hwcpc_intervals_emit(struct hwcpc_intervals *intervals, const struct hwcpc_dump *dump,
			    void *out);

/* Writes the closing summary, and returns its size. */
size_t hwcpc_intervals_summary(const struct hwcpc_intervals *intervals, int error,
			       const char *message, void *out);

#endif
