/* SPDX-License-Identifier: MIT */
/* 'hwcpc stat': stat.c runs the command, stat_totals.c adds up, and stat_print.c tells. */
#ifndef TOOLS_STAT_H
#define TOOLS_STAT_H

#include "diff_noise.h"
#include "verdict.h"

/* Nanoseconds of the command, by pairs of runs. */
struct overhead {
	struct spread with;
	struct spread without;
	struct spread extra;
};

/* Half the width of the 95% confidence interval of the extra time. */
double overhead_noise(const struct overhead *overhead);

/* Starts as zeros, but for its first members, and is released whether or not it opened. */
struct stats {
	const struct gpu *gpu;
	char **command;
	FILE *out;			/* standard output, for JSON */
	bool as_json;
	uint64_t interval_ns;		/* 0 for no intervals */
	uint64_t nr_asked;		/* runs */

	struct hwcpc_decoder *all, *run, *interval;
	struct hwcpc_reading *reading;
	struct hwcpc_reading *prelude;	/* of the time before the command */
	struct runs runs;
	struct json json;
	uint64_t run_begin_ns;		/* 0 until the run has a sample */
	uint64_t interval_end_ns;	/* 0 until the interval has one */
	double busy_before;		/* percent */
	bool was_shared;

	struct spread *columns;
	struct spread elapsed;
	struct overhead overhead;
	uint64_t nr_failed;
	bool was_interrupted;		/* the last run was */
};

/* Selects what is to be shown in @gpu, and that with the reading's counters in @recorded. */
int stat_select(struct gpu *gpu, const struct words *asked, struct hwcpc_selection **recorded);

/* Takes each session in turn. They all record the same counters. */
int stats_attach(struct stats *stats, const struct hwcpc_reader *reader);
void stats_end_run(struct stats *stats, uint64_t elapsed_ns, int status);
void stats_release(struct stats *stats);

void stats_print_start(struct stats *stats, const struct hwcpc_reader *reader);
void stats_print_run_start(struct stats *stats);
void stats_print_interval(struct stats *stats);
void stats_print_run(struct stats *stats, uint64_t elapsed_ns, int status);
void stats_print_end(struct stats *stats);

#endif
