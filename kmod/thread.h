/* SPDX-License-Identifier: GPL-2.0 */
/* What a sampler's owner and its thread say to one another. */
#ifndef HWCPC_THREAD_H
#define HWCPC_THREAD_H

#include <linux/sched.h>

#include "sampler.h"

enum hwcpc_request {
	HWCPC_REQUEST_BEGIN,	/* the ring has its memory */
	HWCPC_REQUEST_SAMPLE,
	HWCPC_REQUEST_STOP,
	HWCPC_REQUEST_REVOKE,	/* the driver is being unbound */
	HWCPC_REQUEST_ABANDON,	/* nobody will read any more */
};

static inline void hwcpc_thread_ask(struct hwcpc_sampler *sampler, enum hwcpc_request request)
{
	/* What the request refers to comes first. The thread takes it with a full barrier. */
	smp_mb__before_atomic();
	set_bit(request, &sampler->requests);
	wake_up_process(sampler->thread);
}

/* Gives the sampler a thread, which holds a reference to it and to the module. */
int hwcpc_thread_start(struct hwcpc_sampler *sampler, char *message);

void hwcpc_sampler_put(struct hwcpc_sampler *sampler);

#endif
