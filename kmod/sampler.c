// SPDX-License-Identifier: GPL-2.0
/* A sampler as its owner sees it. */
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/uaccess.h>

#include "thread.h"

/* Long enough for any thread to end, but one whose dump is stuck. */
#define CLOSE_WAIT_JIFFIES (HZ / 2)

/* How often the waiter for a sample looks whether the lent thread has left. */
#define AWAY_JIFFIES (HZ / 20)

static void free_sampler(struct kref *ref)
{
	struct hwcpc_sampler *sampler = container_of(ref, struct hwcpc_sampler, ref);

	if (sampler->thread)
		put_task_struct(sampler->thread);
	if (sampler->port.handed)
		fput(sampler->port.handed);
	hwcpc_pages_free(&sampler->pages);
	hwcpc_recorder_release(&sampler->recorder);
	kvfree(sampler->events);
	kvfree(sampler);
}

void hwcpc_sampler_put(struct hwcpc_sampler *sampler)
{
	kref_put(&sampler->ref, free_sampler);
}

static struct hwcpc_sampler *new_sampler(const struct hwcpc_config *config)
{
	struct hwcpc_sampler *sampler = kvzalloc(sizeof(*sampler), GFP_KERNEL_ACCOUNT);

	if (!sampler)
		return NULL;
	kref_init(&sampler->ref);
	init_waitqueue_head(&sampler->progress);
	spin_lock_init(&sampler->lock);
	raw_spin_lock_init(&sampler->lender.lock);
	sampler->config = *config;
	return sampler;
}

void hwcpc_sampler_abandon(struct hwcpc_sampler *sampler)
{
	hwcpc_thread_ask(sampler, HWCPC_REQUEST_ABANDON);
}

void hwcpc_sampler_close(struct hwcpc_sampler *sampler)
{
	spin_lock(&sampler->lock);
	sampler->readers = NULL;
	spin_unlock(&sampler->lock);
	if (sampler->thread) {
		hwcpc_sampler_abandon(sampler);
		/* Seeing the thread out lets the module be unloaded straight after a close. */
		if (wait_event_timeout(sampler->progress, hwcpc_sampler_ended(sampler),
				       CLOSE_WAIT_JIFFIES))
			kthread_stop(sampler->thread);
	}
	hwcpc_sampler_put(sampler);
}

static int killed(char *message)
{
	return hwcpc_refuse(message, EINTR, "the caller was killed");
}

/* Waits for the thread to reach @phase, and gives its error if it failed first. */
static int await(struct hwcpc_sampler *sampler, enum hwcpc_phase phase, char *message)
{
	if (wait_event_killable(sampler->progress, hwcpc_sampler_phase(sampler) >= phase))
		return killed(message);
	if (!hwcpc_sampler_ended(sampler) || sampler->began || !sampler->error)
		return 0;
	return hwcpc_refuse(message, -sampler->error, "%s", sampler->message);
}

int hwcpc_sampler_describe(struct hwcpc_sampler **out, u32 index, char *message)
{
	struct hwcpc_sampler *sampler = new_sampler(&(struct hwcpc_config){ .gpu = index });
	int err;

	if (!sampler)
		return hwcpc_no_memory(message);
	sampler->only_describe = true;
	err = hwcpc_thread_start(sampler, message) ?: await(sampler, HWCPC_PHASE_ENDED, message);
	if (err)
		hwcpc_sampler_close(sampler);
	else
		*out = sampler;
	return err;
}

int hwcpc_sampler_give_ring(struct hwcpc_sampler *sampler, char *message)
{
	int err = hwcpc_pages_alloc(&sampler->pages, &sampler->recorder.ring, message);

	if (!err)
		hwcpc_thread_ask(sampler, HWCPC_REQUEST_BEGIN);
	return err;
}

static int start_by_itself(struct hwcpc_sampler *sampler, char *message)
{
	return hwcpc_thread_start(sampler, message) ?:
	       await(sampler, HWCPC_PHASE_ATTACHED, message) ?:
	       hwcpc_sampler_give_ring(sampler, message) ?:
	       await(sampler, HWCPC_PHASE_RUNNING, message);
}

static int start_lent(struct hwcpc_sampler *sampler, const struct hwcpc_hand_over *arg,
		      char *message)
{
	sampler->lender.needed = true;
	sampler->gpu.max_khz = arg->max_khz;
	return hwcpc_port_accept(&sampler->port, arg, &sampler->node, message) ?:
	       hwcpc_thread_start(sampler, message);
}

static int prepare_events(struct hwcpc_sampler *sampler, char *message)
{
	struct hwcpc_journal *journal = &sampler->recorder.journal;
	const struct hwcpc_config *config = &sampler->config;
	bool probes = config->flags & HWCPC_CONFIG_CUT_AT_JOBS;
	unsigned int i;
	int err;

	if (!(config->flags & HWCPC_CONFIG_EVENTS))
		return 0;
	if (copy_from_user(journal->hooks, u64_to_user_ptr(config->hooks),
			   config->nr_hooks * sizeof(*journal->hooks)))
		return hwcpc_refuse(message, EFAULT, "the list of hooks cannot be read");
	err = hwcpc_journal_check(journal, config, message);
	if (err)
		return err;
	for (i = 0; i < journal->nr_hooks; i++)
		probes |= journal->hooks[i].kind == HWCPC_HOOK_CUT_AT_TRACEPOINT;
	if (probes && !sampler->privileged)
		return hwcpc_refuse(message, EPERM,
				    "hooking the kernel's tracepoints needs CAP_PERFMON: run this as root");
	sampler->events = hwcpc_events_new(sampler);
	return sampler->events ? 0 : hwcpc_no_memory(message);
}

int hwcpc_sampler_open(struct hwcpc_sampler **out, const struct hwcpc_config *config,
		       const struct hwcpc_hand_over *handed, wait_queue_head_t *readers,
		       bool privileged, char *message)
{
	struct hwcpc_sampler *sampler;
	int err = hwcpc_config_check(config, message);

	if (err)
		return err;
	sampler = new_sampler(config);
	if (!sampler)
		return hwcpc_no_memory(message);
	sampler->readers = readers;
	sampler->privileged = privileged;
	if (copy_from_user(sampler->ids, u64_to_user_ptr(config->counters),
			   config->nr_counters * sizeof(*sampler->ids)))
		err = hwcpc_refuse(message, EFAULT, "the list of counters cannot be read");
	err = err ?: prepare_events(sampler, message);
	if (!err)
		err = handed ? start_lent(sampler, handed, message) : start_by_itself(sampler, message);
	if (err)
		hwcpc_sampler_close(sampler);
	else
		*out = sampler;
	return err;
}

int hwcpc_sampler_open_kernel(struct hwcpc_sampler **out, const struct hwcpc_config *config,
			      const struct hwcpc_counter_id *ids, wait_queue_head_t *readers,
			      char *message)
{
	struct hwcpc_sampler *sampler = new_sampler(config);
	int err;

	if (!sampler)
		return hwcpc_no_memory(message);
	sampler->readers = readers;
	sampler->listing.perf = true;
	memcpy(sampler->ids, ids, config->nr_counters * sizeof(*ids));
	err = start_by_itself(sampler, message);
	if (err)
		hwcpc_sampler_close(sampler);
	else
		*out = sampler;
	return err;
}

static bool reached(struct hwcpc_sampler *sampler, const u64 *count, u64 ticket)
{
	bool result;

	spin_lock(&sampler->lock);
	result = *count >= ticket;
	spin_unlock(&sampler->lock);
	return result;
}

static bool is_answered(struct hwcpc_sampler *sampler, u64 ticket)
{
	return reached(sampler, &sampler->served, ticket) || hwcpc_sampler_ended(sampler);
}

/* Takes @ticket back if a lent thread is to serve it, and is away. */
static bool withdraw(struct hwcpc_sampler *sampler, u64 ticket)
{
	bool away;

	/* That thread is the lender's task from before it reads a ticket until it has served it. */
	spin_lock(&sampler->lock);
	away = READ_ONCE(sampler->lender.needed) && !READ_ONCE(sampler->lender.task) &&
	       sampler->served < ticket;
	if (away && sampler->tickets == ticket)
		sampler->tickets--;
	spin_unlock(&sampler->lock);
	return away;
}

/*
 * A signal that is not fatal waits for the sample, so that one call takes one. But a stop or the
 * freezer takes the lent thread too, and would then wait for this one for ever.
 */
static int await_ticket(struct hwcpc_sampler *sampler, u64 ticket, char *message)
{
	long left, patience = sampler->port.lent ? AWAY_JIFFIES : MAX_SCHEDULE_TIMEOUT;

	while (!(left = wait_event_killable_timeout(sampler->progress, is_answered(sampler, ticket),
						    patience)))
		if (signal_pending(current) && withdraw(sampler, ticket))
			return -ERESTARTNOINTR;
	return left < 0 ? killed(message) : 0;
}

int hwcpc_sampler_sample(struct hwcpc_sampler *sampler, char *message)
{
	u64 ticket;
	int err;

	spin_lock(&sampler->lock);
	ticket = ++sampler->tickets;
	spin_unlock(&sampler->lock);
	hwcpc_thread_ask(sampler, HWCPC_REQUEST_SAMPLE);
	err = await_ticket(sampler, ticket, message);
	if (err)
		return err;

	if (reached(sampler, &sampler->stored, ticket))
		return 0;
	if (reached(sampler, &sampler->served, ticket))
		return hwcpc_refuse(message, ENOSPC, HWCPC_RING_FULL);
	if (sampler->error)
		return hwcpc_refuse(message, -sampler->error, "%s", sampler->message);
	return hwcpc_refuse(message, EINVAL, HWCPC_STOPPED);
}

int hwcpc_sampler_stop(struct hwcpc_sampler *sampler)
{
	hwcpc_thread_ask(sampler, HWCPC_REQUEST_STOP);
	return wait_event_interruptible(sampler->progress, hwcpc_sampler_ended(sampler));
}

void hwcpc_sampler_stats(struct hwcpc_sampler *sampler, struct hwcpc_stats *stats)
{
	spin_lock(&sampler->lock);
	*stats = sampler->stats;
	spin_unlock(&sampler->lock);
}
