/* SPDX-License-Identifier: MIT */
/* A stream's counts by job, process, frame, region or kernel function. <hwcpc.h> has the rules. */
#ifndef HWCPC_ATTRIBUTION_H
#define HWCPC_ATTRIBUTION_H

#include <hwcpc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Past any of these, a call fails with E2BIG. */
#define HWCPC_MAX_OPEN_ACTIVITIES	16384	/* begun, and not yet ended */
#define HWCPC_MAX_GROUPS		65536	/* different names, or processes */
#define HWCPC_MAX_GROUP_COLUMNS		5000000	/* those, times an attribution's columns */
#define HWCPC_MAX_WAITING_EVENTS	1000000	/* added, and not yet reached */

#define HWCPC_MAX_LISTED_SHARERS	64

enum hwcpc_by {
	HWCPC_BY_JOB,
	HWCPC_BY_PROCESS,
	HWCPC_BY_MARK,		/* frames and regions */
	HWCPC_BY_SPAN,
};

enum hwcpc_activity_kind {
	HWCPC_ACTIVITY_JOB,
	HWCPC_ACTIVITY_FRAME,	/* from a mark or a frame event to the next of its name */
	HWCPC_ACTIVITY_REGION,
	HWCPC_ACTIVITY_SPAN,
	HWCPC_ACTIVITY_LOSS,	/* from a pairing only: a time in which @value events were lost */
	/* In rows only. */
	HWCPC_ACTIVITY_PROCESS,
	HWCPC_ACTIVITY_SHARED,	/* samples that several overlap */
	HWCPC_ACTIVITY_NONE,	/* samples that none overlaps */
};

#define HWCPC_ACTIVITY_NO_BEGIN	(1u << 0)	/* it began before the stream, or in a loss */
#define HWCPC_ACTIVITY_NO_END	(1u << 1)
#define HWCPC_ACTIVITY_LOST	(1u << 2)	/* events were lost during it */
/* In rows only. */
#define HWCPC_ACTIVITY_LATE	(1u << 3)	/* an event came after its samples were given out */
#define HWCPC_ACTIVITY_CLIPPED	(1u << 4)	/* it runs past the first or the last sample */
#define HWCPC_ACTIVITY_SHARES	(1u << 5)	/* some of its samples are in shared rows */
/* Nothing waited for a sample to end at one of its edges, so its counts include time outside it. */
#define HWCPC_ACTIVITY_COARSE	(1u << 6)

#define HWCPC_NO_GROUP UINT32_MAX

struct hwcpc_activity {
	enum hwcpc_activity_kind kind;
	uint32_t flags;		/* HWCPC_ACTIVITY_* flags */
	const char *name;	/* a job's is its process's. May be empty, and need not be UTF-8 */
	uint32_t pid;		/* 0 if not known */
	uint32_t group;		/* from 0, for each kind and name or, of jobs, each pid and name */
	uint64_t number;	/* from 1, in order of beginning: among all jobs, or in its group */
	uint64_t track;		/* these two are its event's */
	uint64_t value;
	uint64_t begin_ns;
	uint64_t end_ns;
	bool ended;
	void *user;		/* the caller's, kept from the begin to the end */
};

/*
 * Pairings: events to activities
 */

struct hwcpc_pairing;

HWCPC_API int hwcpc_pairing_open(struct hwcpc_pairing **pairing, const struct hwcpc_reader *reader,
				 enum hwcpc_by by);
HWCPC_API void hwcpc_pairing_close(struct hwcpc_pairing *pairing);

/* Queues the events of @span, in any order. */
HWCPC_API int hwcpc_pairing_add(struct hwcpc_pairing *pairing, struct hwcpc_span span);

/* No more will be added: what is still open after the last event ends at @end_ns. */
HWCPC_API void hwcpc_pairing_finish(struct hwcpc_pairing *pairing, uint64_t end_ns);

/*
 * Returns 1 with the activity that next begins or ends, or 0 if none does up to @until_ns. A loss,
 * and an end with no begin, come only once. One that has ended is valid until the next call.
 */
HWCPC_API int hwcpc_pairing_next(struct hwcpc_pairing *pairing, uint64_t until_ns,
				 struct hwcpc_activity **activity);

/*
 * Attributions: samples to rows
 *
 * Each sample is in one row: that of the only job or process that overlaps it, a shared row, or
 * the row of none. Frames, regions and spans divide the samples in that way once for each name.
 */

struct hwcpc_attribution;

/* Valid during the call that is given it. Names live as long as the attribution. */
struct hwcpc_row {
	/* A shared row, or that of none, has the group and name that it is part of, if any. */
	const struct hwcpc_activity *activity;
	uint64_t duration_ns;		/* of a process: while it had any job */
	uint64_t jobs;			/* of a process */
	uint64_t samples;		/* its own, which are in @total */
	uint64_t sampled_ns;		/* their time */
	uint64_t shared_ns;		/* the time of its other samples, which are not */
	uint64_t covered_begin_ns;	/* from the first of either sort to the last */
	uint64_t covered_end_ns;
	bool exact;			/* it has no flags, and no counts may be missing */
	bool complete;			/* it is exact, but for being coarse */
	const struct hwcpc_batch *total;	/* one row; UNKNOWN if it has no samples */
	size_t nr_sharers;
	const struct hwcpc_activity *const *sharers;	/* of a shared row; times are not final */
	size_t nr_unlisted_sharers;	/* past HWCPC_MAX_LISTED_SHARERS */
};

struct hwcpc_attribution_options {
	size_t size;			/* sizeof(struct hwcpc_attribution_options) */
	enum hwcpc_by by;
	/* Of the GPU's samples, with no total begun. It outlives the attribution, which uses it. */
	struct hwcpc_decoder *decoder;
	/* Is given each row as it ends. A negative result stops the caller, which returns it. */
	int (*take_row)(void *context, const struct hwcpc_row *row);
	void *context;
};

HWCPC_API int hwcpc_attribution_open(struct hwcpc_attribution **attribution,
				     const struct hwcpc_reader *reader,
				     const struct hwcpc_attribution_options *options);
HWCPC_API void hwcpc_attribution_close(struct hwcpc_attribution *attribution);

/*
 * An end with no begin changes rows from long before it. A caller that can read the stream twice
 * gives all of it to this first; otherwise only the ends in its first second are foreseen.
 */
HWCPC_API int hwcpc_attribution_foresee(struct hwcpc_attribution *attribution,
					struct hwcpc_span span);

/* Rows lag the stream by two seconds, up to 64 MiB, so that late events can take their places. */
HWCPC_API int hwcpc_attribution_add(struct hwcpc_attribution *attribution, struct hwcpc_span span);

/* Gives the remaining rows. There are none at all if the stream has no such activity. */
HWCPC_API int hwcpc_attribution_finish(struct hwcpc_attribution *attribution);

/* How many events came too late. Rows that were given before them may wrongly be exact. */
HWCPC_API uint64_t hwcpc_attribution_late(const struct hwcpc_attribution *attribution);

/*
 * Digests: percentiles and the longest rows, for each group
 */

struct hwcpc_digest;

#define HWCPC_NR_PERCENTILES	4	/* 50, 90, 99 and 100, by nearest rank */
#define HWCPC_NR_LONGEST	5

struct hwcpc_group {
	const struct hwcpc_activity *first;
	uint64_t rows;
	uint64_t timed_rows;		/* with a sure begin and end; @durations are theirs */
	uint64_t exact_rows;
	uint64_t complete_rows;		/* @percentiles are theirs */
	uint64_t duration_ns;		/* these three are sums over all rows */
	uint64_t sampled_ns;
	uint64_t shared_ns;
	uint64_t moved_ns;		/* the most that a sample's edge lies from a timed row's */
	/* Past 100,000 rows or 2 million values, percentiles may be up to 0.4% too high. */
	bool approximate;
	uint64_t durations[HWCPC_NR_PERCENTILES];
	const struct hwcpc_batch *percentiles;	/* a row for each */
	size_t nr_longest;
	const struct hwcpc_row *longest[HWCPC_NR_LONGEST];	/* timed rows, the longest first */
};

/* @batch is the decoder's. The attribution, whose names it keeps, outlives the digest. */
HWCPC_API int hwcpc_digest_open(struct hwcpc_digest **digest, const struct hwcpc_batch *batch);
HWCPC_API void hwcpc_digest_close(struct hwcpc_digest *digest);

/* Ignores shared rows, and those of none. */
HWCPC_API int hwcpc_digest_add(struct hwcpc_digest *digest, const struct hwcpc_row *row);

/* Group number @index, valid until the digest is next used. NULL past the last. */
HWCPC_API const struct hwcpc_group *hwcpc_digest_group(struct hwcpc_digest *digest, size_t index);

#ifdef __cplusplus
}
#endif

#endif /* HWCPC_ATTRIBUTION_H */
