// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "alarm.h"
#include "compat.h"

static enum hrtimer_restart ring(struct hrtimer *timer)
{
	struct hwcpc_alarm *alarm = container_of(timer, struct hwcpc_alarm, timer);
	struct task_struct *sleeper;

	/* Either this finds the sleeper, or the sleeper finds the alarm unset. */
	WRITE_ONCE(alarm->set_ns, 0);
	sleeper = xchg(&alarm->sleeper, NULL);
	if (!sleeper)
		return HRTIMER_NORESTART;
	if (alarm->period_ns) {
		hrtimer_add_expires_ns(timer, alarm->period_ns);
		WRITE_ONCE(alarm->set_ns, hrtimer_get_expires(timer));
	}
	/* The sleeper stops the alarm before it exits, and so outlives this. */
	wake_up_process(sleeper);
	return alarm->period_ns ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

void hwcpc_alarm_init(struct hwcpc_alarm *alarm, u64 period_ns)
{
	hwcpc_hrtimer_setup(&alarm->timer, ring, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
	alarm->period_ns = period_ns;
	alarm->set_ns = 0;
}

void hwcpc_alarm_stop(struct hwcpc_alarm *alarm)
{
	hrtimer_cancel(&alarm->timer);
}

void hwcpc_alarm_schedule(struct hwcpc_alarm *alarm, u64 deadline_ns)
{
	/* Pairs with the exchange in ring(). */
	smp_store_mb(alarm->sleeper, current);
	if (unlikely(READ_ONCE(alarm->set_ns) != deadline_ns)) {
		hrtimer_cancel(&alarm->timer);
		WRITE_ONCE(alarm->set_ns, deadline_ns);
		hrtimer_start(&alarm->timer, ns_to_ktime(deadline_ns), HRTIMER_MODE_ABS_HARD);
	}
	if (READ_ONCE(alarm->sleeper))
		schedule();
	WRITE_ONCE(alarm->sleeper, NULL);
}
