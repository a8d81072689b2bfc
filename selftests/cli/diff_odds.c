// SPDX-License-Identifier: MIT
/*
 * cli-diff_odds uniform|normal NOISE RUNS CHANGE LIMIT: how often, in percent, hwcpc diff passes,
 * fails and cannot judge. NOISE is the most or the standard deviation. All but RUNS are percentages.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "diff_noise.h"

#define NR_TRIALS 100000

static double draw(int is_normal)
{
	static unsigned short state[3] = { 1, 2, 3 };
	double first = erand48(state);

	return is_normal ? sqrt(-2 * log(1 - first)) * cos(2 * M_PI * erand48(state)) : 2 * first - 1;
}

int main(int argc, char **argv)
{
	double noise, change, limit, counts[3] = { 0 };
	int is_normal;
	long runs;

	if (argc != 6)
		return 2;
	is_normal = !strcmp(argv[1], "normal");
	noise = strtod(argv[2], NULL) / 100;
	runs = strtol(argv[3], NULL, 10);
	change = strtod(argv[4], NULL) / 100;
	limit = strtod(argv[5], NULL) / 100;
	for (int trial = 0; trial < NR_TRIALS; trial++) {
		struct spread base = { 0 }, next = { 0 };

		for (long run = 0; run < runs; run++) {
			spread_add(&base, 1 + noise * draw(is_normal));
			spread_add(&next, (1 + change) * (1 + noise * draw(is_normal)));
		}
		counts[judge_change(next.mean - base.mean, noise_margin(&base, &next),
				    limit * base.mean)] += 100.0 / NR_TRIALS;
	}
	printf("[%.2f, %.2f, %.2f]\n", counts[0], counts[1], counts[2]);
	return 0;
}
