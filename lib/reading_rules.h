/* SPDX-License-Identifier: MIT */
/* The rules of a reading, as the database gives them for one GPU. */
#ifndef HWCPC_READING_RULES_H
#define HWCPC_READING_RULES_H

#include <hwcpc/reading.h>

#include "view.h"

#define HWCPC_MAX_RULES 32

/* Its strings live in @json. */
struct hwcpc_rules {
	cJSON *json;
	const char *clock;	/* an equation for the clock's cycles, if the samples have none */
	/* In percent: */
	double idle;		/* of the time, under which a GPU that is busy counts as idle */
	double lead;		/* by which a limit must be ahead of the next */
	double inexact;		/* of the samples, beyond which nothing is judged */
	/* The first is the CPU's, whose equation gives the cycles with work. */
	struct hwcpc_finding list[HWCPC_MAX_RULES];
	size_t count;
};

/* The caller deletes the JSON, even after a failure. */
int hwcpc_rules_load(struct hwcpc_rules *rules, const struct hwcpc_view *view);

/* Adds the native counters that @equation reads. */
int hwcpc_rules_select(struct hwcpc_selection *selection, const char *equation);

/* Whether the stream has all of them. */
bool hwcpc_rules_recorded(const struct hwcpc_view *view, const char *equation,
			  const struct hwcpc_reader *reader);

/* As "bound by memory"; NULL if there is no such limit. */
const char *hwcpc_limit_text(const char *limit);

#endif
