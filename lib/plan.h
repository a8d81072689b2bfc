/* SPDX-License-Identifier: MIT */
/* A selection, compiled for one layout: the slots to sum, and the steps that follow. */
#ifndef HWCPC_PLAN_H
#define HWCPC_PLAN_H

#include "vector.h"

struct hwcpc_output {
	struct hwcpc_column column;
	void *own;		/* the name, or the user's metric: either outlives the selection */
	uint32_t source;	/* if native, its slot's column; else its node while compiling */
};

/* A native counter whose hardware counts in steps of several events. */
struct hwcpc_scaling {
	const uint64_t *steps;
	uint64_t *events;
	uint64_t scale;
};

struct hwcpc_plan {
	struct hwcpc_chunk *chunks;
	size_t nr_chunks;
	struct hwcpc_scaling *scalings;
	size_t nr_scalings;
	struct hwcpc_step *steps;
	size_t nr_steps;
	struct hwcpc_output *outputs;
	size_t nr_outputs;

	/* Columns, HWCPC_COLUMN_STRIDE apart, in one allocation. */
	uint64_t *durations;	/* of the rows, in nanoseconds */
	uint64_t *sums;		/* one for each slot of each chunk */
	double *reals;
};

/* @plan starts as zeros, and is to be released even if this fails. */
int hwcpc_plan_compile(struct hwcpc_plan *plan, const struct hwcpc_reader *reader,
		       const struct hwcpc_selection *selection, bool per_core,
		       unsigned int chunk_slots);
int hwcpc_plan_compile_cpu(struct hwcpc_plan *plan, const struct hwcpc_reader *reader, uint32_t set,
			   unsigned int chunk_slots);
void hwcpc_plan_release(struct hwcpc_plan *plan);

#endif
