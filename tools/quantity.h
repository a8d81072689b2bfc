/* SPDX-License-Identifier: MIT */
/* Numbers as people type and read them. */
#ifndef TOOLS_QUANTITY_H
#define TOOLS_QUANTITY_H

#include <stdint.h>

#define NS_PER_S 1000000000ull

/* As "5s", "250 ms" or "1.5": seconds, with no unit. */
int parse_duration(const char *text, uint64_t *ns);

/* The same, but it may be 0. */
int parse_delay(const char *text, uint64_t *ns);

/* As "10000", "10k" or "0.5 Hz". */
int parse_rate(const char *text, uint64_t *period_ns);

/* Returned by value, so that several can be the arguments of one printf(). */
struct shown {
	char text[48];
};

struct shown show_count(uint64_t count);	/* 1,234,567 */
struct shown show_real(double value);		/* 1,234.57, and 0.00123 */
struct shown show_duration(double ns);		/* 1.5 ms */
struct shown show_rate(double hz);		/* 10 kHz */
struct shown show_bytes(uint64_t bytes);	/* 3.25 MiB */

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
