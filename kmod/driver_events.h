/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the tracepoints of a session's GPU driver into its events. */
#ifndef HWCPC_DRIVER_EVENTS_H
#define HWCPC_DRIVER_EVENTS_H

#include "events.h"

struct hwcpc_driver_events;

/*
 * Hooks what the driver has, and the HWCPC_HOOK_CUT_AT_TRACEPOINT among @hooks, and adds
 * HWCPC_START_JOBS and HWCPC_START_CUT_AT_JOBS to source->start_flags as they come to hold. Only
 * HWCPC_CONFIG_CUT_AT_JOBS makes a tracepoint needed. Detach after a failure too.
 */
int hwcpc_driver_events_attach(struct hwcpc_driver_events **out, struct hwcpc_events *events,
			       struct hwcpc_source *source, const struct hwcpc_config *config,
			       const struct hwcpc_hook *hooks);
/* No probe is running when it returns. Accepts NULL. */
void hwcpc_driver_events_detach(struct hwcpc_driver_events *driver_events);

#endif
