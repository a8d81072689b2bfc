// SPDX-License-Identifier: MIT
#include <string.h>

#include "cpu_names.h"

int sorted_names_add(struct sorted_names *sorted, const char *const *lists, size_t count)
{
	struct words *gpu = &sorted->gpu;

	gpu->items = must(realloc((void *)gpu->items, (gpu->count + count + 1) * sizeof(char *)));
	for (size_t i = 0; i < count; i++) {
		char *rest = must(strdup(lists[i]));
		uint32_t cpu_set = 0;
		int others = hwcpc_cpu_take_names(rest, &cpu_set);

		/* An empty list is the selection's to refuse. */
		if (others > 0 || (!others && !cpu_set))
			gpu->items[gpu->count++] = rest;
		else
			free(rest);
		if (others < 0)
			return fail_library();
		sorted->cpu_set |= cpu_set;
	}
	return 0;
}

void sorted_names_release(struct sorted_names *sorted)
{
	for (size_t i = 0; i < sorted->gpu.count; i++)
		free((void *)sorted->gpu.items[i]);
	free((void *)sorted->gpu.items);
}

const struct hwcpc_counter *find_cpu_counter(const char *name)
{
	char *rest = must(strdup(name));
	uint32_t set = 0;
	int others = hwcpc_cpu_take_names(rest, &set);

	free(rest);
	return !others && __builtin_popcount(set) == 1 ? hwcpc_cpu_counter(__builtin_ctz(set)) : NULL;
}

const char *cpu_description(const struct hwcpc_counter *counter)
{
	static const char *const texts[] = {
		[HWCPC_CPU_CYCLES] =
		"Clock cycles, whose length follows the core's frequency. On Arm: CPU_CYCLES.",
		[HWCPC_CPU_INSTRUCTIONS] = "Instructions that completed. On Arm: INST_RETIRED.",
		[HWCPC_CPU_CACHE_REFERENCES] =
		"Accesses to a cache. On Arm: L1D_CACHE, the L1 data cache. On x86: usually the last level.",
		[HWCPC_CPU_CACHE_MISSES] =
		"Those of CpuCacheReferences that had to go further. On Arm: L1D_CACHE_REFILL.",
		[HWCPC_CPU_BRANCHES] =
		"Branches that completed. On Arm: BR_RETIRED, or PC_WRITE_RETIRED.",
		[HWCPC_CPU_BRANCH_MISSES] =
		"Branches that were predicted wrongly. On Arm: BR_MIS_PRED_RETIRED, or BR_MIS_PRED.",
	};

	return counter->id.countable < ARRAY_SIZE(texts) ? texts[counter->id.countable] : NULL;
}
