/* SPDX-License-Identifier: GPL-2.0 */
/* Follows KGSL's tracepoints to know when the GPU has work, since reading an idle one wakes it. */
#ifndef HWCPC_KGSL_WATCH_H
#define HWCPC_KGSL_WATCH_H

#include "source/source.h"

/*
 * Gives a started KGSL source a watch if the driver has the tracepoints. If not, its reason says
 * why. @on_work(@data) is called, in any context, when work begins after a quiet time.
 */
void hwcpc_kgsl_watch_attach(struct hwcpc_source *source, void (*on_work)(void *data), void *data);

/* Call this before closing any source. */
void hwcpc_kgsl_watch_detach(struct hwcpc_source *source);

#endif
