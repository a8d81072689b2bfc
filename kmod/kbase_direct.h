/* SPDX-License-Identifier: GPL-2.0 */
/* The direct dump: asks kbase's virtualizer for a reader's counts, and skips the reader's copy. */
#ifndef HWCPC_KBASE_DIRECT_H
#define HWCPC_KBASE_DIRECT_H

#include "source/source.h"

/* Makes a started source dump directly if every check passes. If not, its reason says why. */
void hwcpc_kbase_direct_attach(struct hwcpc_source *source);

/* Call this before closing any source. */
void hwcpc_kbase_direct_detach(struct hwcpc_source *source);

#endif
