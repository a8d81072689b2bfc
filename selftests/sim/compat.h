/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the kernels that the simulated drivers build for. */
#ifndef SIM_COMPAT_H
#define SIM_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/tracepoint.h>
#include <linux/version.h>

/* What a platform driver's remove() returns. */
#if KERNEL_VERSION(6, 11, 0) > LINUX_VERSION_CODE
#define SIM_REMOVE_TYPE	int
#define SIM_REMOVED	0
#else
#define SIM_REMOVE_TYPE	void
#define SIM_REMOVED
#endif

#if KERNEL_VERSION(6, 13, 0) > LINUX_VERSION_CODE
#define hrtimer_setup(timer, callback, clock, mode) \
	({ struct hrtimer *__new = timer; hrtimer_init(__new, clock, mode); __new->function = callback; })
#endif

/* From 6.16 DECLARE_TRACE() adds a suffix to the name. */
#ifndef DECLARE_TRACE_EVENT
#define DECLARE_TRACE_EVENT DECLARE_TRACE
#endif

#endif
