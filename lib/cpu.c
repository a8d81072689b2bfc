// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "cpu.h"
#include "error.h"
#include "selection.h"
#include "suggest.h"

#define PREFIX "cpu"

#define COUNTER(countable, name, words, units, better) \
	[HWCPC_CPU_##countable] = { \
		.machine_name = "Cpu" name, .human_name = "CPU " words, .section = "CPU", \
		.group = "Processor events", .group_human_name = "CPU " words, .unit = (units), \
		.stable_id = -1, .trend = (better), .scale = 1, \
		.id = { HWCPC_BLOCK_CPU, HWCPC_CPU_##countable }, \
	}

static const struct hwcpc_counter counters[HWCPC_NR_CPU_COUNTERS] = {
	COUNTER(CYCLES, "Cycles", "cycles", "cycles", -1),
	COUNTER(INSTRUCTIONS, "Instructions", "instructions", "instructions", -1),
	COUNTER(CACHE_REFERENCES, "CacheReferences", "cache references", "requests", -1),
	COUNTER(CACHE_MISSES, "CacheMisses", "cache misses", "requests", -1),
	COUNTER(BRANCHES, "BranchInstructions", "branches", "instructions", 0),
	COUNTER(BRANCH_MISSES, "BranchMisses", "mispredicted branches", "instructions", -1),
};

const struct hwcpc_counter *hwcpc_cpu_counter(size_t countable)
{
	return countable < HWCPC_NR_CPU_COUNTERS ? &counters[countable] : NULL;
}

/* So that perf's spellings, as "cache-misses" and "cpu-cycles", are names too. */
static const char *make_key(char key[HWCPC_MAX_NAME + 1], const char *name)
{
	char *end = key;

	hwcpc_fold(key, name);
	for (const char *at = key; *at; at++)
		if (!strchr("-_ ", *at))
			*end++ = *at;
	*end = '\0';
	name = hwcpc_skip_prefix(key, PREFIX);
	return strcmp(name, "branches") ? name : "branchinstructions";
}

int hwcpc_cpu_match(const char *name, uint32_t *set)
{
	char wanted[HWCPC_MAX_NAME + 1], own[HWCPC_MAX_NAME + 1];
	const char *pattern = make_key(wanted, name);
	struct hwcpc_suggest suggest;
	uint32_t found = 0;

	for (size_t i = 0; i < HWCPC_NR_CPU_COUNTERS; i++)
		if (!fnmatch(pattern, make_key(own, counters[i].machine_name), 0))
			found |= 1u << i;
	*set |= found;
	if (found)
		return 0;
	hwcpc_suggest_init(&suggest, pattern);
	for (size_t i = 0; i < HWCPC_NR_CPU_COUNTERS; i++)
		hwcpc_suggest_offer(&suggest, counters[i].machine_name,
				    counters[i].machine_name + strlen(PREFIX));
	return hwcpc_fail(ENOENT, "the CPU has no counter '%s'%s", name,
			  hwcpc_suggest_text(&suggest));
}

int hwcpc_cpu_take_names(char *names, uint32_t *set)
{
	char *kept = names;
	int others = 0;

	while (*names) {
		size_t length = hwcpc_item_length(names), step = length + !!names[length];
		char name[HWCPC_MAX_NAME + 1] = "";
		/* A metric of the user's own may have any name, and any length. */
		int ret = memchr(names, '=', length) ? 1 : hwcpc_trim(name, names, length);

		if (hwcpc_skip_prefix(name, PREFIX) != name) {
			ret = hwcpc_cpu_match(name, set);
		} else if (ret > 0) {
			kept = (char *)memmove(kept, names, step) + step;
			others++;
		}
		if (ret < 0)
			return ret;
		names += step;
	}
	*kept = '\0';
	return others;
}
