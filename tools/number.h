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
