/* SPDX-License-Identifier: MIT */
/* Counters' names, units and texts, as OpenMetrics spells them. */
#ifndef TOOLS_METRIC_NAMES_H
#define TOOLS_METRIC_NAMES_H

#include <stdio.h>

#include "command.h"
#include "name_set.h"

struct metric_unit {
	const char *ours;
	const char *name;	/* empty if there is none */
	double divisor;		/* from ours to this */
};

struct metric_unit metric_unit(const char *ours);

/* As "hwcpc_mali_gpu_active_cycles". It differs from all in @taken, which it joins, and is theirs. */
const char *metric_name(struct name_set *taken, const char *name, const char *unit);

/* A label's value or a help text, without quotes around it. */
void metric_print_text(FILE *out, const char *text, bool escape_quotes);

#endif
