/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hand-over: a program lends a thread, for its user memory. The sampler's own thread stays in
 * charge, and posts each step that calls the driver as a job. So the lent thread can leave for a
 * signal, or for good, between any two jobs.
 */
#ifndef HWCPC_LENDER_H
#define HWCPC_LENDER_H

#include <linux/spinlock.h>

#include <uapi/linux/hwcpc.h>

struct hwcpc_sampler;

enum hwcpc_job_state {
	HWCPC_JOB_NONE,
	HWCPC_JOB_POSTED,
	HWCPC_JOB_RUNNING,
	HWCPC_JOB_MAPPING,	/* the program has been asked to map the driver's samples */
	HWCPC_JOB_DONE,
};

struct hwcpc_lender {
	raw_spinlock_t lock;	/* probes take it */
	bool needed;		/* until it is dismissed */
	bool killed;
	enum hwcpc_job_state state;
	int (*job)(struct hwcpc_sampler *sampler);	/* NULL asks for the mapping */
	int result;
	struct task_struct *task;	/* while a job runs */

	/* The lent thread's. */
	bool gave_ring, told_started;
};

/* For the sampler's thread. With no lender, it runs @job itself. */
int hwcpc_lender_run(struct hwcpc_sampler *sampler, int (*job)(struct hwcpc_sampler *sampler));
/* Has the program make the source's mapping. */
int hwcpc_lender_map(struct hwcpc_sampler *sampler);
void hwcpc_lender_dismiss(struct hwcpc_sampler *sampler);

/* For one lent thread at a time: serves until it has an enum hwcpc_hand_over_step to return. */
int hwcpc_lender_serve(struct hwcpc_sampler *sampler, struct hwcpc_hand_over *arg, char *message);

#endif
