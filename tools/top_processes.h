/* SPDX-License-Identifier: MIT */
/* For how much of each interval each process had a job on the GPU. */
#ifndef TOOLS_TOP_PROCESSES_H
#define TOOLS_TOP_PROCESSES_H

#include <hwcpc/attribution.h>

#include "top.h"

/* Starts as zeros. */
struct top_processes {
	struct hwcpc_pairing *pairing;
	struct top_account *accounts;	/* by the pairing's group */
	size_t nr_accounts;
	bool lost;			/* events, in this interval */
	char *failure;			/* why they are no longer followed */
};

int top_processes_open(struct top_processes *processes, const struct hwcpc_reader *reader);
void top_processes_close(struct top_processes *processes);

void top_processes_add(struct top_processes *processes, struct hwcpc_span span);

/* Lists in @frame those that had a job in its interval, or shortly before. */
void top_processes_take(struct top_processes *processes, struct top_frame *frame);

#endif
