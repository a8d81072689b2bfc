// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <linux/perf_event.h>

#include "perf_pmu.h"

#define DEVICES		"%s/bus/event_source/devices"
#define LINE_BYTES	512
#define NAMES		3

/*
 * Arm's names, the best first, and then those of x86. Before Linux 6.6 a generic event cannot be
 * aimed at one of Arm's clusters: it counts on whichever was found first.
 */
static const struct {
	uint64_t generic;
	const char *names[NAMES];
} events[HWCPC_NR_CPU_COUNTERS] = {
	{ PERF_COUNT_HW_CPU_CYCLES, { "cpu_cycles", "cpu-cycles" } },
	{ PERF_COUNT_HW_INSTRUCTIONS, { "inst_retired", "instructions" } },
	{ PERF_COUNT_HW_CACHE_REFERENCES, { "l1d_cache", "cache-references" } },
	{ PERF_COUNT_HW_CACHE_MISSES, { "l1d_cache_refill", "cache-misses" } },
	{ PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	  { "br_retired", "pc_write_retired", "branch-instructions" } },
	{ PERF_COUNT_HW_BRANCH_MISSES, { "br_mis_pred_retired", "br_mis_pred", "branch-misses" } },
};

__attribute__((format(printf, 2, 3)))
static bool read_line(char line[LINE_BYTES], const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	FILE *file;
	bool found;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file)
		return false;
	found = fgets(line, LINE_BYTES, file);
	fclose(file);
	return found;
}

/* Takes the first range off a list such as "0-3,6". */
static bool next_range(char **list, unsigned long *first, unsigned long *last)
{
	if (**list < '0' || **list > '9')
		return false;
	*first = strtoul(*list, list, 10);
	*last = **list == '-' ? strtoul(*list + 1, list, 10) : *first;
	*list += **list == ',';
	return true;
}

static void parse_cpus(cpu_set_t *cpus, char *list)
{
	unsigned long first, last;

	CPU_ZERO(cpus);
	while (next_range(&list, &first, &last))
		for (; first <= last && first < CPU_SETSIZE; first++)
			CPU_SET(first, cpus);
}

/* An event is like "event=0x2e,umask=0x4f", and each term's format like "config:0-7,32-35". */
static bool read_event(const char *directory, const char *name, uint64_t *config)
{
	char terms[LINE_BYTES], format[LINE_BYTES], *rest;

	if (!name || !read_line(terms, "%s/events/%s", directory, name))
		return false;
	*config = 0;
	for (char *term = strtok_r(terms, ",\n", &rest); term; term = strtok_r(NULL, ",\n", &rest)) {
		char *equals = strchr(term, '='), *bits = format + strlen("config:");
		uint64_t value = equals ? strtoull(equals + 1, NULL, 0) : 1;
		unsigned long first, last;

		if (!read_line(format, "%s/format/%.*s", directory, (int)strcspn(term, "="), term) ||
		    strncmp(format, "config:", bits - format))
			return false;
		while (next_range(&bits, &first, &last))
			for (; first <= last && first < 64; first++, value >>= 1)
				*config |= (value & 1) << first;
	}
	return true;
}

static void add_pmu(struct hwcpc_pmus *pmus, const char *directory, const cpu_set_t *online)
{
	struct hwcpc_pmu pmu = { .cpus = *online };
	char line[LINE_BYTES];

	/* The PMU of a cache or a bus has "cpumask" instead. That of a uniform x86 has neither. */
	if (read_line(line, "%s/cpus", directory)) {
		parse_cpus(&pmu.cpus, line);
		CPU_AND(&pmu.cpus, &pmu.cpus, online);
	} else if (strcmp(strrchr(directory, '/'), "/cpu")) {
		return;
	}
	if (!read_line(line, "%s/type", directory) || pmus->count == HWCPC_MAX_PMUS)
		return;
	pmu.type = strtoul(line, NULL, 10);
	for (size_t i = 0; i < HWCPC_NR_CPU_COUNTERS; i++) {
		size_t name = 0;

		while (name < NAMES && !read_event(directory, events[i].names[name], &pmu.configs[i]))
			name++;
		if (name == NAMES)
			pmus->set &= ~(1u << i);
	}
	pmus->pmus[pmus->count++] = pmu;
}

void hwcpc_pmus_find(struct hwcpc_pmus *pmus, const char *sysfs)
{
	char path[PATH_MAX], line[LINE_BYTES];
	const struct dirent *entry;
	cpu_set_t online;
	DIR *devices;

	*pmus = (struct hwcpc_pmus){ .set = HWCPC_CPU_ALL };
	if (!read_line(line, "%s/devices/system/cpu/online", sysfs))
		*line = '\0';
	parse_cpus(&online, line);

	snprintf(path, sizeof(path), DEVICES, sysfs);
	devices = opendir(path);
	while (devices && (entry = readdir(devices))) {
		snprintf(path, sizeof(path), DEVICES "/%s", sysfs, entry->d_name);
		add_pmu(pmus, path, &online);
	}
	if (devices)
		closedir(devices);
	if (pmus->count)
		return;

	pmus->pmus[pmus->count++] = (struct hwcpc_pmu){ .type = PERF_TYPE_HARDWARE, .cpus = online };
	for (size_t i = 0; i < HWCPC_NR_CPU_COUNTERS; i++)
		pmus->pmus[0].configs[i] = events[i].generic;
}
