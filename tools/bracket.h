/* SPDX-License-Identifier: MIT */
/*
 * Compares two sessions of one GPU. They cannot be dumped at the same instant, so the direct one is
 * dumped just before and just after each dump of the other:
 *
 *	direct	|-edge-|--------inner--------|-edge-|
 *	ioctl	    |-----------between----------|
 *
 * Counters only rise, so each count between is at least the inner one, and at most that and the
 * edges. That holds exactly; the edges only say how large an error could hide.
 */
#ifndef TOOLS_BRACKET_H
#define TOOLS_BRACKET_H

#include <hwcpc.h>

/* With wider edges than this share of the counts, agreement says too little. */
#define BRACKET_MOST_SLACK 0.05

enum bracket_verdict { BRACKET_AGREE, BRACKET_DISAGREE, BRACKET_IDLE, BRACKET_INCONCLUSIVE };

struct bracket_counts {
	uint64_t inner, edges, between;
};

/* Starts as zeros. */
struct bracket {
	size_t compared;
	size_t counting;	/* those that were not 0 inside the edges */
	size_t differing;
	double inner, edges;	/* over all counters */
	uint32_t flags;		/* HWCPC_SAMPLE_* of any interval */
	bool idle;		/* both sessions say so */
};

/* Returns whether the counter is within its bounds. */
static inline bool bracket_add(struct bracket *bracket, struct bracket_counts counts)
{
	bool within = counts.between >= counts.inner && counts.between - counts.inner <= counts.edges;

	bracket->compared++;
	bracket->counting += counts.inner > 0;
	bracket->differing += !within;
	bracket->inner += counts.inner;
	bracket->edges += counts.edges;
	return within;
}

static inline double bracket_slack(const struct bracket *bracket)
{
	return bracket->inner ? bracket->edges / bracket->inner : 0;
}

static inline enum bracket_verdict bracket_verdict(const struct bracket *bracket)
{
	if (bracket->flags & (HWCPC_SAMPLE_INEXACT | HWCPC_SAMPLE_UNKNOWN))
		return BRACKET_INCONCLUSIVE;
	if (bracket->differing)
		return BRACKET_DISAGREE;
	if (bracket->idle || !bracket->counting)
		return BRACKET_IDLE;
	return bracket_slack(bracket) > BRACKET_MOST_SLACK ? BRACKET_INCONCLUSIVE : BRACKET_AGREE;
}

#endif
