// SPDX-License-Identifier: GPL-2.0
/*
 * The sessions, and their starts, ends and faults. Faults are looked for from outside: that costs a
 * sampler nothing, and finds one whose dump never returns.
 */
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "netlink_parts.h"
#include "thread.h"

#define FAULT_NS	(HWCPC_FAULT_MS * HWCPC_MS)
#define LOOK_JIFFIES	(HZ / 4)

static void look_for_faults(struct work_struct *work);

static DEFINE_MUTEX(lock);
static LIST_HEAD(sessions);	/* by id */
static u64 last_id;
static bool watching;
static DECLARE_DELAYED_WORK(look, look_for_faults);

#define for_each_session(sampler) list_for_each_entry(sampler, &sessions, listing.node)

/* A session at one moment. */
struct snapshot {
	const struct hwcpc_sampler *sampler;
	struct hwcpc_stats stats;
	u64 now_ns, deadline_ns, stuck_ns;
};

static void take_snapshot(struct snapshot *snapshot, struct hwcpc_sampler *sampler)
{
	s64 late_ns;

	snapshot->sampler = sampler;
	hwcpc_sampler_stats(sampler, &snapshot->stats);
	snapshot->now_ns = ktime_get_ns();
	/* It moves only once a dump is over. */
	snapshot->deadline_ns = min_not_zero(READ_ONCE(sampler->recorder.deadline_ns),
					     READ_ONCE(sampler->listing.asked_ns));
	late_ns = snapshot->now_ns - snapshot->deadline_ns;
	snapshot->stuck_ns = late_ns > (s64)FAULT_NS ? late_ns : 0;
}

static int put_owner(struct sk_buff *skb, const struct hwcpc_listing *listing)
{
	if (listing->perf)
		return nla_put_flag(skb, HWCPC_ATTR_PERF);
	return nla_put_u32(skb, HWCPC_ATTR_OWNER_PID, listing->pid) ||
	       nla_put_u32(skb, HWCPC_ATTR_OWNER_UID, listing->uid) ||
	       nla_put_string(skb, HWCPC_ATTR_OWNER_NAME, listing->name);
}

static int put_session(struct sk_buff *skb, void *object)
{
	const struct snapshot *snapshot = object;
	const struct hwcpc_sampler *sampler = snapshot->sampler;

	return hwcpc_put_u64(skb, HWCPC_ATTR_SESSION_ID, sampler->listing.id) ||
	       hwcpc_put_node(skb, &sampler->node) || put_owner(skb, &sampler->listing) ||
	       nla_put_u32(skb, HWCPC_ATTR_MODE,
			   sampler->port.lent ? HWCPC_MODE_HAND_OVER : HWCPC_MODE_SELF_ATTACH) ||
	       nla_put_u32(skb, HWCPC_ATTR_PATH, sampler->source->path) ||
	       hwcpc_put_u64(skb, HWCPC_ATTR_PERIOD_NS, sampler->recorder.period_ns) ||
	       nla_put_u32(skb, HWCPC_ATTR_COUNTERS, sampler->source->layout.nr_countables) ||
	       nla_put_u32(skb, HWCPC_ATTR_RING_BYTES, sampler->recorder.ring.bytes) ||
	       hwcpc_put_u64(skb, HWCPC_ATTR_AGE_NS, snapshot->now_ns - sampler->listing.started_ns) ||
	       hwcpc_put_u64(skb, HWCPC_ATTR_STUCK_NS, snapshot->stuck_ns) ||
	       nla_put_64bit(skb, HWCPC_ATTR_STATS, sizeof(snapshot->stats), &snapshot->stats,
			     HWCPC_ATTR_PAD);
}

static int put_failures(struct sk_buff *skb, void *object)
{
	const struct snapshot *snapshot = object;

	return put_session(skb, object) ||
	       hwcpc_put_u64(skb, HWCPC_ATTR_FAILURES,
			     snapshot->stats.failed - snapshot->sampler->listing.failures_told);
}

static enum hwcpc_end_cause end_cause(const struct hwcpc_sampler *sampler)
{
	if (sampler->error)
		return test_bit(HWCPC_REQUEST_REVOKE, &sampler->requests) ? HWCPC_END_UNBOUND :
									    HWCPC_END_FAILED;
	return test_bit(HWCPC_REQUEST_STOP, &sampler->requests) ? HWCPC_END_STOPPED :
								  HWCPC_END_CLOSED;
}

static int put_end(struct sk_buff *skb, void *object)
{
	const struct hwcpc_sampler *sampler = ((const struct snapshot *)object)->sampler;

	if (put_session(skb, object) || nla_put_u32(skb, HWCPC_ATTR_CAUSE, end_cause(sampler)))
		return -EMSGSIZE;
	return sampler->error && (nla_put_u32(skb, HWCPC_ATTR_ERROR, -sampler->error) ||
				  nla_put_string(skb, HWCPC_ATTR_MESSAGE, sampler->message));
}

static void tell_failures(struct hwcpc_listing *listing, struct snapshot *snapshot)
{
	if (snapshot->stats.failed == listing->failures_told)
		return;
	hwcpc_notify(HWCPC_CMD_DUMPS_FAILED, put_failures, snapshot);
	listing->failures_told = snapshot->stats.failed;
	listing->quiet_until_ns = snapshot->now_ns + FAULT_NS;
}

/* It takes two looks, since every deadline is long past just after the machine is thawed. */
static void tell_if_stuck(struct hwcpc_listing *listing, struct snapshot *snapshot)
{
	u64 overdue_ns = snapshot->stuck_ns ? snapshot->deadline_ns : 0;

	if (overdue_ns && overdue_ns == listing->deadline_seen_ns &&
	    overdue_ns != listing->deadline_told_ns) {
		hwcpc_notify(HWCPC_CMD_DUMP_STUCK, put_session, snapshot);
		listing->deadline_told_ns = overdue_ns;
	}
	listing->deadline_seen_ns = overdue_ns;
}

static void keep_watching(void)
{
	watching = hwcpc_has_subscribers() && !list_empty(&sessions);
	if (watching)
		queue_delayed_work(system_freezable_wq, &look, LOOK_JIFFIES);
}

static void look_for_faults(struct work_struct *work)
{
	struct hwcpc_sampler *sampler;
	struct snapshot snapshot;

	mutex_lock(&lock);
	for_each_session(sampler) {
		take_snapshot(&snapshot, sampler);
		if (snapshot.now_ns >= sampler->listing.quiet_until_ns)
			tell_failures(&sampler->listing, &snapshot);
		tell_if_stuck(&sampler->listing, &snapshot);
	}
	keep_watching();
	mutex_unlock(&lock);
}

void hwcpc_sessions_watch(void)
{
	struct hwcpc_sampler *sampler;
	struct snapshot snapshot;

	mutex_lock(&lock);
	/* What failed while nobody listened is no news, but a dump that is still stuck is. */
	if (!watching) {
		for_each_session(sampler) {
			take_snapshot(&snapshot, sampler);
			sampler->listing.failures_told = snapshot.stats.failed;
			sampler->listing.deadline_told_ns = 0;
		}
	}
	keep_watching();
	mutex_unlock(&lock);
}

void hwcpc_netlink_started(struct hwcpc_sampler *sampler)
{
	struct snapshot snapshot;

	mutex_lock(&lock);
	sampler->listing.id = ++last_id;
	sampler->listing.started_ns = ktime_get_ns();
	list_add_tail(&sampler->listing.node, &sessions);
	take_snapshot(&snapshot, sampler);
	hwcpc_notify(HWCPC_CMD_SESSION_STARTED, put_session, &snapshot);
	keep_watching();
	mutex_unlock(&lock);
}

void hwcpc_netlink_ended(struct hwcpc_sampler *sampler)
{
	struct snapshot snapshot;

	if (!sampler->began)
		return;
	mutex_lock(&lock);
	list_del(&sampler->listing.node);
	take_snapshot(&snapshot, sampler);
	/* The last of these have not been published yet. */
	snapshot.stats = sampler->recorder.intervals.stats;
	snapshot.stuck_ns = 0;
	tell_failures(&sampler->listing, &snapshot);
	hwcpc_notify(HWCPC_CMD_SESSION_ENDED, put_end, &snapshot);
	mutex_unlock(&lock);
}

/* Going by id, no session is missed or repeated when others come and go between the parts. */
int hwcpc_sessions_dump(struct sk_buff *skb, struct netlink_callback *dump)
{
	struct hwcpc_sampler *sampler;
	struct snapshot snapshot;
	u64 done;

	memcpy(&done, dump->ctx, sizeof(done));
	mutex_lock(&lock);
	for_each_session(sampler) {
		if (sampler->listing.id <= done)
			continue;
		take_snapshot(&snapshot, sampler);
		if (!hwcpc_dump_one(skb, dump, put_session, &snapshot))
			break;
		done = sampler->listing.id;
	}
	mutex_unlock(&lock);
	memcpy(dump->ctx, &done, sizeof(done));
	return skb->len;
}

void hwcpc_sessions_exit(void)
{
	cancel_delayed_work_sync(&look);
}
