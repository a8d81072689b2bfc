/* SPDX-License-Identifier: GPL-2.0 */
/* A tally: the running total of one counter, which a sampler feeds for as long as it is open. */
#ifndef HWCPC_PMU_TALLY_H
#define HWCPC_PMU_TALLY_H

#include <linux/atomic.h>

#include "source/base.h"

struct hwcpc_tally {
	/* The owner's, set before opening. */
	struct hwcpc_gpu_info gpu;
	struct hwcpc_counter_id id;
	u64 instances;		/* a bit for each to add up; 0 for all */
	/* The owner sets it once it has used the total. Until then that may skip or repeat counts. */
	bool in_use;

	/* These can be read in any context. */
	atomic64_t total;
	atomic64_t inexact;	/* samples of this GPU that have a flag in HWCPC_SAMPLE_INEXACT */
	atomic_t losses;	/* those of them that certainly lack counts */
	unsigned long fed;	/* when the last sample came, in jiffies */
	bool ended;		/* no more will */

	struct list_head node;
	struct hwcpc_feed *feed;
	u32 first, stride;	/* of its values in a sample */
	u64 rows;		/* which of them to add up */
};

/* ENOENT if the GPU has no such counter. Puts the cause of a failure in @message. */
int hwcpc_tally_open(struct hwcpc_tally *tally, char *message);
void hwcpc_tally_close(struct hwcpc_tally *tally);

#endif
