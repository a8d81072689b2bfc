/* SPDX-License-Identifier: MIT */
/*
 * Picks the samples of 'hwcpc stat' out of its stream. A run is a region. After the mark at which
 * its command ended come the late counts, which are given as taking no time.
 */
#ifndef TOOLS_RUNS_H
#define TOOLS_RUNS_H

#include <hwcpc.h>

#define RUN_REGION	"hwcpc stat run"
#define RUN_EXIT_MARK	"hwcpc stat exit"
/* Follows a run whose command failed or was interrupted. */
#define RUN_FAILED_MARK	"hwcpc stat failed"
/* The key of the note that such a stream has. */
#define RUNS_NOTE	"stat"

enum run_phase {
	RUN_BEFORE,		/* the first */
	RUN_WORKING,
	RUN_SETTLING,
	RUN_BETWEEN,
};

/* Starts as zeros, but for its first four members. */
struct runs {
	/* Is given each sample that is not between runs. */
	int (*take)(void *owner, struct hwcpc_span sample);
	/* Is called before @phase changes. */
	void (*leave)(void *owner, enum run_phase next);
	void *owner;
	bool has_cycles;

	uint64_t from_ns;	/* earlier marks are another program's */
	uint32_t pid;
	bool has_pid;
	bool shared;		/* the GPU had work before the first run */
	enum run_phase phase;
	enum run_phase next;
	uint64_t next_ns;
};

int runs_add(struct runs *runs, struct hwcpc_span span);

#endif
