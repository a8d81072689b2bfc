/* SPDX-License-Identifier: MIT */
/*
 * Numbers as programs read them: exact, and several times faster than printf().
 *
 * Each function writes at @out, with no terminator, and returns the end. It may spoil anything up
 * to NUMBER_BYTES from @out.
 */
#ifndef TOOLS_NUMBER_H
#define TOOLS_NUMBER_H

#include <math.h>

#include <hwcpc.h>

#define NUMBER_BYTES 64

char *number_integer(char *out, uint64_t value);

/* The shortest decimal that reads back as @value, which is finite. */
char *number_real(char *out, double value);

static inline bool has_value(const struct hwcpc_column *column, size_t row, uint32_t flags)
{
	return column->integers ? !(flags & HWCPC_SAMPLE_UNKNOWN) : isfinite(column->reals[row]);
}

/* A total's value as a double, or NaN. */
static inline double total_value(const struct hwcpc_batch *total, size_t index)
{
	const struct hwcpc_column *column = total->columns[index];

	if (!has_value(column, 0, total->flags[0]))
		return NAN;
	return column->integers ? (double)column->integers[0] : column->reals[0];
}

/* Writes nothing for "no value". @flags are the row's. */
static inline char *number_cell(char *out, const struct hwcpc_column *column, size_t row,
				uint32_t flags)
{
	if (!has_value(column, row, flags))
		return out;
	return column->integers ? number_integer(out, column->integers[row]) :
				  number_real(out, column->reals[row]);
}

#endif
