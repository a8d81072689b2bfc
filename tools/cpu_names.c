// SPDX-License-Identifier: MIT
#include <string.h>

#include <hwcpc.h>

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
