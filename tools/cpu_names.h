/* SPDX-License-Identifier: MIT */
/* The CPU's counters, among the names that were asked for. */
#ifndef TOOLS_CPU_NAMES_H
#define TOOLS_CPU_NAMES_H

#include <stdint.h>

#include <hwcpc.h>

#include "command.h"

/* Starts as zeros, and is released whether or not adding succeeds. */
struct sorted_names {
	struct words gpu;
	uint32_t cpu_set;
};

int sorted_names_add(struct sorted_names *sorted, const char *const *lists, size_t count);
void sorted_names_release(struct sorted_names *sorted);

/* The one CPU counter that @name means, as it would to -e; or NULL. */
const struct hwcpc_counter *find_cpu_counter(const char *name);
const char *cpu_description(const struct hwcpc_counter *counter);

/* Whether there are names, and all of them are the CPU's. */
static inline bool only_cpu(const struct sorted_names *sorted)
{
	return sorted->cpu_set && !sorted->gpu.count;
}

#endif
