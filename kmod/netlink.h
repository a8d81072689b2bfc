/* SPDX-License-Identifier: GPL-2.0 */
/* Generic netlink, as the rest of the module sees it. */
#ifndef HWCPC_NETLINK_H
#define HWCPC_NETLINK_H

#include <linux/cred.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

struct hwcpc_sampler;

/* A session's entry in the list. */
struct hwcpc_listing {
	bool perf;		/* it is the PMU's, and so has no owner */
	u32 pid, uid;
	char name[TASK_COMM_LEN];
	u64 asked_ns;		/* when the thread took the request that it is serving, or 0 */

	/* Guarded by the list's lock. Times are on CLOCK_MONOTONIC. */
	struct list_head node;
	u64 id, started_ns;
	u64 failures_told, quiet_until_ns;
	u64 deadline_seen_ns, deadline_told_ns;
};

/* Makes the calling process the owner. */
static inline void hwcpc_listing_own(struct hwcpc_listing *listing)
{
	listing->pid = task_tgid_nr(current);
	listing->uid = __kuid_val(current_euid());
	get_task_comm(listing->name, current->group_leader);
}

/* Says that a dump is due now, whatever the deadline, or that it no longer is. */
static inline void hwcpc_listing_asked(struct hwcpc_listing *listing, bool asked)
{
	WRITE_ONCE(listing->asked_ns, asked ? ktime_get_ns() : 0);
}

#ifdef CONFIG_NET
int hwcpc_netlink_init(void);
void hwcpc_netlink_exit(void);

/* The sampler's thread calls both, while its source is open. */
void hwcpc_netlink_started(struct hwcpc_sampler *sampler);
void hwcpc_netlink_ended(struct hwcpc_sampler *sampler);
#else
static inline int hwcpc_netlink_init(void) { return 0; }
static inline void hwcpc_netlink_exit(void) {}
static inline void hwcpc_netlink_started(struct hwcpc_sampler *sampler) {}
static inline void hwcpc_netlink_ended(struct hwcpc_sampler *sampler) {}
#endif

#endif
