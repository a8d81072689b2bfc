/* SPDX-License-Identifier: MIT */
/* The loops in which reading and decoding spend their time, built for each instruction set. */
#ifndef HWCPC_VECTOR_H
#define HWCPC_VECTOR_H

#include "equation.h"

/* Rows in a batch. The loops may compute rows past those that they are asked for, up to this. */
#define HWCPC_ROWS		64
/* Columns lie a cache line more than their length apart, so that they do not share cache sets. */
#define HWCPC_COLUMN_STRIDE	(HWCPC_ROWS + 8)
#define HWCPC_COLUMN_ALIGN	64
#define HWCPC_MAX_CHUNK_SLOTS	8
/* A row's values are read a vector at a time, which may begin this far before them. */
#define HWCPC_VALUES_LEAD	(HWCPC_MAX_CHUNK_SLOTS * sizeof(uint32_t))
/* The rows that are summed come in a multiple of this many. */
#define HWCPC_ROW_GROUP		4

/* Neighbouring slots, as many as fill a vector, to be summed over instances of their block. */
struct hwcpc_chunk {
	ptrdiff_t first;	/* position among the sample's values, in the first instance */
	size_t stride;		/* values from one instance to the next */
	unsigned int instances;
	unsigned int skip;	/* slots at its start that are not its own */
};

/*
 * One operation on whole columns. HWCPC_OP_NATIVE converts the integers of @left, and
 * HWCPC_OP_DIV multiplies its quotient by @factor.
 */
struct hwcpc_step {
	enum hwcpc_op op;
	double factor;
	const void *left;
	const void *right;
	double *result;
};

struct hwcpc_loops {
	unsigned int chunk_slots;

	/* The sum of a record's 32-bit words. */
	uint32_t (*check)(const struct hwcpc_record *record);

	/* Sums the chunks of each row into a column for each slot, starting at @columns. */
	void (*sum)(const struct hwcpc_chunk *chunks, size_t nr_chunks,
		    const uint32_t *const *rows, size_t nr_rows, uint64_t *columns);

	/* Adds the chunks of all rows to a total for each slot. Returns whether any overflowed. */
	bool (*total)(const struct hwcpc_chunk *chunks, size_t nr_chunks,
		      const uint32_t *const *rows, size_t nr_rows, uint64_t *totals);

	/* Unless @wide, every integer is below 2^52. */
	void (*run)(const struct hwcpc_step *steps, size_t nr_steps, size_t nr_rows, bool wide);
};

/* Returns whether the sum stuck at the highest value. */
static inline bool hwcpc_add_saturating(uint64_t *sum, uint64_t value)
{
	if (!__builtin_add_overflow(*sum, value, sum))
		return false;
	*sum = UINT64_MAX;
	return true;
}

/* 16-byte vectors: NEON, SSE2, or plain code where there is neither. */
extern const struct hwcpc_loops hwcpc_loops_baseline;
/* Defined on x86-64 only. */
extern const struct hwcpc_loops hwcpc_loops_avx2;

/* The fastest that this processor runs. */
const struct hwcpc_loops *hwcpc_loops_best(void);

#endif
