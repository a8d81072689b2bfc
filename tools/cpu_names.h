/* SPDX-License-Identifier: MIT */
/* Which of the counters that were asked for are the CPU's. */
#ifndef TOOLS_CPU_NAMES_H
#define TOOLS_CPU_NAMES_H

#include <stdint.h>

#include "command.h"

/* Starts as zeros, and is released whether or not adding succeeds. */
struct sorted_names {
	struct words gpu;
	uint32_t cpu_set;
};

int sorted_names_add(struct sorted_names *sorted, const char *const *lists, size_t count);
void sorted_names_release(struct sorted_names *sorted);

/* Whether there are names, and all of them are the CPU's. */
static inline bool only_cpu(const struct sorted_names *sorted)
{
	return sorted->cpu_set && !sorted->gpu.count;
}

#endif
