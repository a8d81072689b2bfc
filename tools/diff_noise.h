/* SPDX-License-Identifier: MIT */
/* The statistics of hwcpc diff. Documentation/diff.md gives the rule and its reasons. */
#ifndef TOOLS_DIFF_NOISE_H
#define TOOLS_DIFF_NOISE_H

#include <stdint.h>

/* Starts as zeros. One NaN among the values makes the mean NaN. */
struct spread {
	uint64_t count;
	double mean;
	double squares;		/* of the distances from the mean, summed */
};

void spread_add(struct spread *spread, double value);

/* The standard deviation; NaN with fewer than two values. */
double spread_deviation(const struct spread *spread);

/*
 * How far noise may have moved the difference of the means in one direction, with 95% confidence.
 * NaN if neither side has a spread.
 */
double noise_margin(const struct spread *base, const struct spread *next);

/* These are the exit statuses too. */
enum verdict {
	VERDICT_PASS,
	VERDICT_REGRESSION,
	VERDICT_UNKNOWN,
};

/* All three are in the counter's unit. @worse is the change in the direction that is limited. */
enum verdict judge_change(double worse, double margin, double limit);

#endif
