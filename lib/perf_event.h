/* SPDX-License-Identifier: MIT */
/* Counts the CPU's counters with perf_event_open(), and sums them over threads and clusters. */
#ifndef HWCPC_PERF_EVENT_H
#define HWCPC_PERF_EVENT_H

#include "perf_pmu.h"

#define HWCPC_NOTICE_BYTES 1024

/* What read() gives. */
struct hwcpc_reading {
	uint64_t count;
	uint64_t enabled_ns;	/* for a thread: the time that it ran, on any cluster */
	uint64_t running_ns;	/* the part of that in which this event was counting */
};

struct hwcpc_perf_event {
	int fd;
	struct hwcpc_reading last;
};

/* One counter: an event for each CPU, or for each PMU of each thread. */
struct hwcpc_perf_counter {
	struct hwcpc_perf_event *events;
	size_t nr_events;
};

struct hwcpc_perf {
	struct hwcpc_pmus pmus;
	enum hwcpc_cpu_scope scope;
	pid_t thread;		/* that opened this */
	bool user_only;		/* counting the kernel was forbidden */
	uint32_t set;		/* the counters that are open */
	struct hwcpc_perf_counter counters[HWCPC_NR_CPU_COUNTERS];
	char words[128];	/* whose threads, and in which modes */
};

void hwcpc_perf_init(struct hwcpc_perf *perf, enum hwcpc_cpu_scope scope, const char *sysfs);

/*
 * Opens those of @set that are not yet open, which count from now on. If any cannot be, fails and
 * names them; the rest are open all the same.
 */
int hwcpc_perf_add(struct hwcpc_perf *perf, uint32_t set);
void hwcpc_perf_remove(struct hwcpc_perf *perf, uint32_t set);

/* Gives an open counter's count since the last call, and returns its HWCPC_SAMPLE_* flags. */
uint32_t hwcpc_perf_read(struct hwcpc_perf *perf, size_t countable, uint64_t *count);

/* Whether one thread's or CPU's events, one for each of @nr_pmus, missed some of an interval. */
bool hwcpc_perf_missed(const struct hwcpc_reading *changes, size_t nr_pmus);

#endif
