// SPDX-License-Identifier: MIT
#include <math.h>

#include "diff_noise.h"

/* Keeps a change of exactly the limit from failing through rounding. */
#define ROUNDING 1e-12

void spread_add(struct spread *spread, double value)
{
	double distance = (isfinite(value) ? value : NAN) - spread->mean;

	spread->count++;
	spread->mean += distance / (double)spread->count;
	spread->squares += distance * (value - spread->mean);
}

double spread_deviation(const struct spread *spread)
{
	return spread->count > 1 ? sqrt(spread->squares / (double)(spread->count - 1)) : NAN;
}

/* The 95th percentile of Student's t. Between and past the entries it errs a little high. */
static double student(double freedom)
{
	static const double table[] = {
		6.314, 2.920, 2.353, 2.132, 2.015, 1.943, 1.895, 1.860, 1.833, 1.813
	};
	int whole;

	if (freedom >= 10)
		return 1.645 + 1.68 / freedom;
	whole = freedom > 1 ? (int)freedom : 1;
	return table[whole - 1] + (freedom - whole) * (table[whole] - table[whole - 1]);
}

double noise_margin(const struct spread *base, const struct spread *next)
{
	double a = spread_deviation(base), b = spread_deviation(next);
	double nr_a = (double)base->count, nr_b = (double)next->count, share;

	/* A single run is taken to be as noisy as the other side's. */
	if (isnan(a) && isnan(b))
		return NAN;
	if (isnan(a) || isnan(b))
		return student(nr_a + nr_b - 2) * fmax(a, b) * sqrt(1 / nr_a + 1 / nr_b);

	/* Welch's interval. */
	a = a * a / nr_a;
	b = b * b / nr_b;
	if (a + b == 0)
		return 0;
	share = a / (a + b);
	return student(1 / (share * share / (nr_a - 1) + (1 - share) * (1 - share) / (nr_b - 1))) *
	       sqrt(a + b);
}

enum verdict judge_change(double worse, double margin, double limit)
{
	if (isnan(margin))
		margin = 0;
	limit *= 1 + ROUNDING;
	if (worse > limit)
		return worse > margin ? VERDICT_REGRESSION : VERDICT_UNKNOWN;
	return worse + margin <= 2 * limit ? VERDICT_PASS : VERDICT_UNKNOWN;
}
