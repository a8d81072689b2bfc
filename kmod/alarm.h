/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's alarm clock. Having rung, it sets itself a period on, in the interrupt that has to
 * program the hardware anyway. That saves the thread a new timer for each sample.
 */
#ifndef HWCPC_ALARM_H
#define HWCPC_ALARM_H

#include <linux/hrtimer.h>

struct hwcpc_alarm {
	struct hrtimer timer;
	u64 period_ns;			/* 0 to ring only when set */
	u64 set_ns;			/* when it will ring; 0 if that is not sure */
	struct task_struct *sleeper;	/* it takes this as it rings, and stops if there is none */
};

void hwcpc_alarm_init(struct hwcpc_alarm *alarm, u64 period_ns);
void hwcpc_alarm_stop(struct hwcpc_alarm *alarm);

/* As schedule(), but only until @deadline_ns on CLOCK_MONOTONIC. It may return early. */
void hwcpc_alarm_schedule(struct hwcpc_alarm *alarm, u64 deadline_ns);

#endif
