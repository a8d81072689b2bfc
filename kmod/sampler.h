/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampler: the kernel thread that attaches to a GPU and records it. Only that thread, or one
 * lent to it, calls the driver. A call can last for ever, so whoever waits can always give up.
 */
#ifndef HWCPC_SAMPLER_H
#define HWCPC_SAMPLER_H

#include <linux/kref.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "alarm.h"
#include "claim.h"
#include "events.h"
#include "lender.h"
#include "marks.h"
#include "netlink.h"
#include "pages.h"
#include "port.h"
#include "source/recorder.h"

/* They only advance. A sampler that fails goes straight to ENDED. */
enum hwcpc_phase {
	HWCPC_PHASE_ATTACHING,
	HWCPC_PHASE_ATTACHED,	/* and waiting for its ring */
	HWCPC_PHASE_RUNNING,
	HWCPC_PHASE_ENDED,	/* the driver is closed, and the ring changes no more */
};

struct hwcpc_sampler {
	struct kref ref;		/* the owner's and the thread's */
	struct task_struct *thread;
	unsigned long requests;		/* bits, for the thread */
	wait_queue_head_t progress;	/* the thread has changed phase, or served a ticket */
	enum hwcpc_phase phase;		/* stored with release */

	spinlock_t lock;		/* guards this group */
	wait_queue_head_t *readers;	/* NULL once the owner has gone */
	u64 tickets, served, stored;	/* samples asked for, dumped, and in the ring */
	struct hwcpc_stats stats;

	/* Set before the thread starts. */
	struct hwcpc_events *events;	/* NULL if it takes none */
	struct hwcpc_driver_events *driver_events;
	bool privileged;		/* its owner may see into the kernel */
	struct hwcpc_listener listener;

	/* The thread's. Others may read them once the phase says that they are settled. */
	bool only_describe;
	bool began, summed_up;
	int error;
	char message[HWCPC_MESSAGE_BYTES];
	struct hwcpc_gpu_info gpu;
	struct hwcpc_gpu_properties properties;
	struct hwcpc_node node;
	struct hwcpc_source *source;
	struct hwcpc_lender lender;
	struct hwcpc_claim claim;
	struct hwcpc_alarm alarm;
	struct hwcpc_listing listing;
	struct hwcpc_port port;
	struct hwcpc_pages pages;
	struct hwcpc_recorder recorder;
	struct hwcpc_config config;
	struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS];
};

/* Those that fail put the cause in @message. */

/* Opens a sampler that has ended already, and holds only the description of GPU number @index. */
int hwcpc_sampler_describe(struct hwcpc_sampler **sampler, u32 index, char *message);
/*
 * @readers is woken when there are records to read, until the sampler is closed. With @handed the
 * sampler gets no further until hwcpc_lender_serve() is called.
 */
int hwcpc_sampler_open(struct hwcpc_sampler **sampler, const struct hwcpc_config *config,
		       const struct hwcpc_hand_over *handed, wait_queue_head_t *readers,
		       bool privileged, char *message);
/* The same for the PMU, whose @config is sound and whose counters are in @ids. */
int hwcpc_sampler_open_kernel(struct hwcpc_sampler **sampler, const struct hwcpc_config *config,
			      const struct hwcpc_counter_id *ids, wait_queue_head_t *readers,
			      char *message);
void hwcpc_sampler_close(struct hwcpc_sampler *sampler);

int hwcpc_sampler_sample(struct hwcpc_sampler *sampler, char *message);
int hwcpc_sampler_stop(struct hwcpc_sampler *sampler);
void hwcpc_sampler_abandon(struct hwcpc_sampler *sampler);
void hwcpc_sampler_stats(struct hwcpc_sampler *sampler, struct hwcpc_stats *stats);

static inline enum hwcpc_phase hwcpc_sampler_phase(const struct hwcpc_sampler *sampler)
{
	/* Pairs with the release in enter_phase(). */
	return smp_load_acquire(&sampler->phase);
}

static inline bool hwcpc_sampler_ended(const struct hwcpc_sampler *sampler)
{
	return hwcpc_sampler_phase(sampler) == HWCPC_PHASE_ENDED;
}

#endif
