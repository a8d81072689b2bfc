// SPDX-License-Identifier: GPL-2.0
#include <linux/freezer.h>
#include <linux/sched/signal.h>

#include "thread.h"

#define GIVING_UP (BIT(HWCPC_REQUEST_REVOKE) | BIT(HWCPC_REQUEST_ABANDON))

/* Returns true once the job is done, or withdrawn because nobody may ever do it. */
static bool collect(struct hwcpc_sampler *sampler, bool *done)
{
	struct hwcpc_lender *lender = &sampler->lender;
	bool over;

	raw_spin_lock_irq(&lender->lock);
	*done = lender->state == HWCPC_JOB_DONE;
	over = *done || (lender->state != HWCPC_JOB_RUNNING &&
			 (lender->killed || READ_ONCE(sampler->requests) & GIVING_UP));
	if (over)
		lender->state = HWCPC_JOB_NONE;
	raw_spin_unlock_irq(&lender->lock);
	return over;
}

static int post(struct hwcpc_sampler *sampler, int (*job)(struct hwcpc_sampler *sampler))
{
	struct hwcpc_lender *lender = &sampler->lender;
	bool done;

	raw_spin_lock_irq(&lender->lock);
	lender->job = job;
	lender->state = HWCPC_JOB_POSTED;
	raw_spin_unlock_irq(&lender->lock);
	wake_up_all(&sampler->progress);

	for (;;) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (collect(sampler, &done))
			break;
		if (!freezing(current))
			schedule();
		__set_current_state(TASK_RUNNING);
		try_to_freeze();
	}
	__set_current_state(TASK_RUNNING);
	if (done)
		return lender->result;
	return hwcpc_thread_revoked(sampler) ?:
	       hwcpc_refuse(sampler->message, ESRCH, "the program that lent a thread is gone");
}

int hwcpc_lender_run(struct hwcpc_sampler *sampler, int (*job)(struct hwcpc_sampler *sampler))
{
	return sampler->lender.needed ? post(sampler, job) : job(sampler);
}

int hwcpc_lender_map(struct hwcpc_sampler *sampler)
{
	return post(sampler, NULL);
}

void hwcpc_lender_dismiss(struct hwcpc_sampler *sampler)
{
	/* After the sampler's error, which the lent thread may report. */
	smp_store_release(&sampler->lender.needed, false);
	wake_up_all(&sampler->progress);
}

/* Moves the job from one state to the next, unless it has been withdrawn. */
static bool advance(struct hwcpc_sampler *sampler, enum hwcpc_job_state from, int result)
{
	struct hwcpc_lender *lender = &sampler->lender;
	bool moved;

	raw_spin_lock_irq(&lender->lock);
	moved = lender->state == from;
	if (moved && from == HWCPC_JOB_POSTED) {
		lender->state = HWCPC_JOB_RUNNING;
		WRITE_ONCE(lender->task, current);
	} else if (moved) {
		lender->state = result == -EINPROGRESS ? HWCPC_JOB_MAPPING : HWCPC_JOB_DONE;
		lender->result = result;
		WRITE_ONCE(lender->task, NULL);
		wake_up_process(sampler->thread);
	}
	raw_spin_unlock_irq(&lender->lock);
	return moved;
}

static bool is_dismissed(const struct hwcpc_sampler *sampler)
{
	/* Pairs with hwcpc_lender_dismiss(). */
	return !smp_load_acquire(&sampler->lender.needed);
}

static bool wants_ring(const struct hwcpc_sampler *sampler)
{
	return !sampler->lender.gave_ring && hwcpc_sampler_phase(sampler) == HWCPC_PHASE_ATTACHED;
}

static bool has_just_started(const struct hwcpc_sampler *sampler)
{
	return !sampler->lender.told_started &&
	       hwcpc_sampler_phase(sampler) >= HWCPC_PHASE_RUNNING && sampler->began;
}

static int serve(struct hwcpc_sampler *sampler, struct hwcpc_hand_over *arg, char *message)
{
	struct hwcpc_lender *lender = &sampler->lender;
	bool dismissed;
	int err = 0;

	while (!err) {
		if (signal_pending(current) ||
		    wait_event_interruptible(sampler->progress,
					     READ_ONCE(lender->state) == HWCPC_JOB_POSTED ||
					     wants_ring(sampler) || has_just_started(sampler) ||
					     is_dismissed(sampler)))
			return -ERESTARTSYS;
		dismissed = is_dismissed(sampler);

		if (has_just_started(sampler)) {
			lender->told_started = true;
			return HWCPC_HAND_OVER_STARTED;
		} else if (dismissed) {
			return lender->told_started ? HWCPC_HAND_OVER_DONE :
			       hwcpc_refuse(message, -sampler->error ?: ESRCH, "%s", sampler->message);
		} else if (wants_ring(sampler)) {
			lender->gave_ring = true;
			err = hwcpc_sampler_give_ring(sampler, message);
		} else if (advance(sampler, HWCPC_JOB_POSTED, 0)) {
			if (lender->job) {
				advance(sampler, HWCPC_JOB_RUNNING, lender->job(sampler));
				continue;
			}
			arg->map_bytes = sampler->source->mapping.bytes;
			advance(sampler, HWCPC_JOB_RUNNING, -EINPROGRESS);
			return HWCPC_HAND_OVER_MAP;
		}
	}
	hwcpc_sampler_abandon(sampler);
	return err;
}

int hwcpc_lender_serve(struct hwcpc_sampler *sampler, struct hwcpc_hand_over *arg, char *message)
{
	int step;

	/* It is only ever copied from, like any address of the program's. */
	if (READ_ONCE(sampler->lender.state) == HWCPC_JOB_MAPPING) {
		sampler->port.lent_mapping = arg->map_address;
		advance(sampler, HWCPC_JOB_MAPPING, 0);
	}
	step = serve(sampler, arg, message);
	if (fatal_signal_pending(current)) {
		WRITE_ONCE(sampler->lender.killed, true);
		wake_up_process(sampler->thread);
	}
	return step;
}
