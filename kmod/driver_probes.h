/* SPDX-License-Identifier: GPL-2.0 */
/* Between driver_events.c and the files that know each driver's tracepoints. */
#ifndef HWCPC_DRIVER_PROBES_H
#define HWCPC_DRIVER_PROBES_H

#include <linux/spinlock.h>

#include "driver_events.h"
#include "tracepoints.h"

/* A driver's file embeds this at the start of its own state. */
struct hwcpc_driver_events {
	struct hwcpc_events *events;
	struct hwcpc_source *source;
	struct module *owner;
	struct hwcpc_probes probes;
	/* Why samples cannot be cut at jobs, if not. */
	char lack[HWCPC_MESSAGE_BYTES];
	/* The data of the probes that only cut. Each has its own, as two may share a tracepoint. */
	struct hwcpc_events *cutters[HWCPC_MAX_HOOKS];

	raw_spinlock_t lock;	/* guards the rest, and the driver's state */
	u64 told_power, told_hz;
};

struct hwcpc_driver_probes {
	size_t bytes;
	/* Fails only if samples cannot be cut at jobs. */
	int (*hook)(struct hwcpc_driver_events *driver, bool cut_at_jobs);
};

extern const struct hwcpc_driver_probes hwcpc_kbase_probes, hwcpc_kgsl_probes;

/* Hooks one of the driver's tracepoints, with @driver as its data. */
static inline int hwcpc_driver_hook(struct hwcpc_driver_events *driver,
				    const struct hwcpc_probe *probe)
{
	return hwcpc_probes_hook(&driver->probes, driver->owner, probe, driver, driver->lack);
}

/* These post only what has changed, and take the lock. */
void hwcpc_driver_tell_power(struct hwcpc_driver_events *driver, bool on);
void hwcpc_driver_tell_frequency(struct hwcpc_driver_events *driver, u64 hz);

#endif
