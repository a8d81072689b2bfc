/* SPDX-License-Identifier: MIT */
/* Readings: what limited a GPU's work, by the rules of the database. */
#ifndef HWCPC_READING_H
#define HWCPC_READING_H

#include <hwcpc.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hwcpc_reading;

/* One rule, and how it fared. */
struct hwcpc_finding {
	const char *limit;	/* as in a verdict; NULL if it can only keep others from winning */
	const char *title;	/* as "arithmetic unit busy" */
	const char *equation;	/* over the GPU's counters */
	const char *source;	/* of the equation and of the threshold */
	double value;		/* in percent; NaN if it was not recorded, or has no value */
	double threshold;
	bool below;		/* it holds below its threshold, and not from there up */
	bool holds;
};

struct hwcpc_verdict {
	/* "arithmetic", "texturing", "memory", "geometry" or "cpu"; NULL if none is clear. */
	const char *limit;
	const char *text;	/* as "bound by memory" or "no clear limit" */
	const char *reason;
	double busy;		/* the percentage of the time in which the GPU had work, or NaN */
	double clock_hz;	/* on average; NaN if it is not known */
	size_t nr_findings;	/* 0 for a GPU that has no rules */
	const struct hwcpc_finding *const *findings;
};

/* Adds the native counters that the rules for the selection's GPU read. */
HWCPC_API int hwcpc_reading_select(struct hwcpc_selection *selection);

/*
 * Compiles the rules for the samples of @reader. Missing counters or rules are no failure: the
 * verdict tells of them. @view must outlive the reading; @reader need not.
 */
HWCPC_API int hwcpc_reading_open(struct hwcpc_reading **reading, const struct hwcpc_view *view,
				 const struct hwcpc_reader *reader);
HWCPC_API void hwcpc_reading_close(struct hwcpc_reading *reading);

/* Adds the samples of @span to a running total. Allocates nothing. */
HWCPC_API int hwcpc_reading_add(struct hwcpc_reading *reading, struct hwcpc_span span);

/* Judges the running total, and begins a new one. The verdict is valid until the next call. */
HWCPC_API const struct hwcpc_verdict *hwcpc_reading_total(struct hwcpc_reading *reading);

#ifdef __cplusplus
}
#endif

#endif /* HWCPC_READING_H */
