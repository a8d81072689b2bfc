/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a sampler say to one another. */
#ifndef HWCPC_THREAD_H
#define HWCPC_THREAD_H

#include <linux/sched.h>

#include "sampler.h"

enum hwcpc_request {
	HWCPC_REQUEST_BEGIN,	/* the ring has its memory */
	HWCPC_REQUEST_WORK,	/* the GPU is no longer quiet, or events are waiting */
	HWCPC_REQUEST_SAMPLE,
	HWCPC_REQUEST_CUT,	/* a sample for an event */
	HWCPC_REQUEST_STOP,
	HWCPC_REQUEST_REVOKE,	/* the driver is being unbound */
	HWCPC_REQUEST_ABANDON,	/* nobody will read any more */
};

#define HWCPC_ENDING_REQUESTS \
	(BIT(HWCPC_REQUEST_STOP) | BIT(HWCPC_REQUEST_REVOKE) | BIT(HWCPC_REQUEST_ABANDON))

/* Safe in any context but NMI and the scheduler's own. */
void hwcpc_thread_ask(struct hwcpc_sampler *sampler, enum hwcpc_request request);

/* Gives the sampler a thread, which holds a reference to it and to the module. */
int hwcpc_thread_start(struct hwcpc_sampler *sampler, char *message);
unsigned int hwcpc_thread_count(void);

/* 0, or the error with which an unbind ends the session. */
int hwcpc_thread_revoked(struct hwcpc_sampler *sampler);

/* Samples until it is asked to end. ERESTARTSYS if a lent thread has a signal to take. */
int hwcpc_pace(struct hwcpc_sampler *sampler);
/* Sleeps until one of @requests or, unless it is 0, @deadline_ns. Returns whether it was frozen. */
bool hwcpc_pace_doze(struct hwcpc_sampler *sampler, unsigned long requests, u64 deadline_ns);
/* Shows the others what the recorder has done. */
void hwcpc_pace_publish(struct hwcpc_sampler *sampler);

/* Allocates the ring, charged to the caller, and lets the thread begin. */
int hwcpc_sampler_give_ring(struct hwcpc_sampler *sampler, char *message);
void hwcpc_sampler_put(struct hwcpc_sampler *sampler);

#endif
