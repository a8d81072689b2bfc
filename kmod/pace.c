// SPDX-License-Identifier: GPL-2.0
/* The sampling loop, on the sampler's thread or a lent one: sleeps until a deadline or a request. */
#include <linux/freezer.h>
#include <linux/sched/signal.h>

#include "thread.h"

/* How often the loop reconsiders its priority, and shows its statistics. */
#define REVIEW_NS (20 * HWCPC_MS)

/* With a longer period, a needless timer is cheaper than asking the clock each time. */
#define SHORT_PERIOD_NS (500 * HWCPC_US)

/* The loop's cost as of the last review. */
struct review {
	u64 due_ns, cpu_ns, dumps;
	bool real_time;
};

static u64 cpu_ns(void)
{
	return READ_ONCE(current->se.sum_exec_runtime);
}

void hwcpc_pace_publish(struct hwcpc_sampler *sampler)
{
	struct hwcpc_recorder *recorder = &sampler->recorder;

	spin_lock(&sampler->lock);
	sampler->stats = recorder->intervals.stats;
	if (recorder->wake && sampler->readers)
		wake_up_interruptible_all(sampler->readers);
	spin_unlock(&sampler->lock);
	recorder->wake = false;
}

/* Real-time while all samplers together need under half a CPU, so that none starves the machine. */
static void review_priority(struct review *review, const struct hwcpc_recorder *recorder, u64 now_ns)
{
	const struct hwcpc_stats *stats = &recorder->intervals.stats;
	u64 allowed_ns = (stats->dumps - review->dumps) * (recorder->period_ns ?: HWCPC_SECOND);
	u64 used_ns = stats->cpu_ns - review->cpu_ns;
	bool real_time;

	/* Dumps for events come on top of the periodic ones, and earn no time. */
	if (review->due_ns)
		allowed_ns = min(allowed_ns, now_ns - (review->due_ns - REVIEW_NS));
	real_time = used_ns * 2 * hwcpc_thread_count() <= allowed_ns;
	/* A lent thread that came with a priority of its own keeps it. */
	if (!review->real_time && current->policy != SCHED_NORMAL && !(current->flags & PF_KTHREAD))
		real_time = false;
	if (real_time && !review->real_time)
		sched_set_fifo_low(current);
	else if (!real_time && review->real_time)
		sched_set_normal(current, task_nice(current));
	*review = (struct review){ now_ns + REVIEW_NS, stats->cpu_ns, stats->dumps, real_time };
}

bool hwcpc_pace_doze(struct hwcpc_sampler *sampler, unsigned long requests, u64 deadline_ns)
{
	set_current_state(TASK_INTERRUPTIBLE);
	if (!(READ_ONCE(sampler->requests) & requests) && !freezing(current)) {
		if (deadline_ns)
			hwcpc_alarm_schedule(&sampler->alarm, deadline_ns);
		else
			schedule();
	}
	__set_current_state(TASK_RUNNING);
	/* A lent thread is frozen by a signal, on its way out. */
	return current->flags & PF_KTHREAD && try_to_freeze();
}

/* Returns the time at which the pause ended. */
static u64 pause_until_due(struct hwcpc_sampler *sampler)
{
	u64 deadline_ns = sampler->recorder.deadline_ns;

	/* When behind, do not pay for a timer that has run out already. */
	if (sampler->recorder.period_ns < SHORT_PERIOD_NS) {
		u64 now_ns = ktime_get_ns();

		if (now_ns >= deadline_ns && !need_resched() && !freezing(current))
			return now_ns;
	}
	if (need_resched())
		cond_resched();
	if (hwcpc_pace_doze(sampler, ~0UL, deadline_ns))
		hwcpc_recorder_resumed(&sampler->recorder);
	return ktime_get_ns();
}

static int serve_tickets(struct hwcpc_sampler *sampler)
{
	u64 ticket;
	int result;

	spin_lock(&sampler->lock);
	ticket = sampler->tickets;
	spin_unlock(&sampler->lock);
	/* Its request bit came after the sample that served it. */
	if (ticket == sampler->served)
		return 0;

	result = hwcpc_recorder_sample(&sampler->recorder);
	if (result < 0)
		return result;
	hwcpc_pace_publish(sampler);
	spin_lock(&sampler->lock);
	sampler->served = ticket;
	if (!result)
		sampler->stored = ticket;
	spin_unlock(&sampler->lock);
	wake_up_all(&sampler->progress);
	return 0;
}

static bool take_request(struct hwcpc_sampler *sampler, enum hwcpc_request request)
{
	if (!test_bit(request, &sampler->requests))
		return false;
	hwcpc_listing_asked(&sampler->listing, true);
	return test_and_clear_bit(request, &sampler->requests);
}

static noinline int serve_requests(struct hwcpc_sampler *sampler)
{
	int err = take_request(sampler, HWCPC_REQUEST_CUT) ? hwcpc_marks_serve_cut(sampler) : 0;

	if (sampler->recorder.wake)
		hwcpc_pace_publish(sampler);
	if (!err && take_request(sampler, HWCPC_REQUEST_SAMPLE))
		err = serve_tickets(sampler);
	hwcpc_listing_asked(&sampler->listing, false);
	return err;
}

int hwcpc_pace(struct hwcpc_sampler *sampler)
{
	struct hwcpc_recorder *recorder = &sampler->recorder;
	struct hwcpc_stats *stats = &recorder->intervals.stats;
	u64 now_ns = ktime_get_ns(), other_ns = cpu_ns() - stats->cpu_ns;
	struct review review = { .cpu_ns = stats->cpu_ns, .dumps = stats->dumps };
	unsigned long requests;
	int err = 0;

	hwcpc_alarm_init(&sampler->alarm, recorder->period_ns);
	while (!err && !((requests = READ_ONCE(sampler->requests)) & HWCPC_ENDING_REQUESTS)) {
		stats->cpu_ns = cpu_ns() - other_ns;
		if ((unlikely(requests) && take_request(sampler, HWCPC_REQUEST_WORK)) ||
		    now_ns >= recorder->deadline_ns)
			err = hwcpc_recorder_tick(recorder, now_ns);
		if (unlikely(recorder->wake || now_ns >= review.due_ns))
			hwcpc_pace_publish(sampler);
		if (unlikely(now_ns >= review.due_ns))
			review_priority(&review, recorder, now_ns);
		if (unlikely(requests) && !err)
			err = serve_requests(sampler);
		if (!err)
			now_ns = pause_until_due(sampler);
		if (unlikely(signal_pending(current)) && !err)
			err = -ERESTARTSYS;
	}
	hwcpc_alarm_stop(&sampler->alarm);
	stats->cpu_ns = cpu_ns() - other_ns;
	if (review.real_time && !(current->flags & PF_KTHREAD))
		sched_set_normal(current, task_nice(current));
	return err;
}
