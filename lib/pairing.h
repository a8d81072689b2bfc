/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_PAIRING_H
#define HWCPC_PAIRING_H

#include <hwcpc/attribution.h>

/* Supplies a begin for @orphan, an end with none that another pairing of the same stream gave. */
int hwcpc_pairing_expect(struct hwcpc_pairing *pairing, const struct hwcpc_activity *orphan);

/* Whether hwcpc_pairing_next() may have anything up to @until_ns. */
bool hwcpc_pairing_due(const struct hwcpc_pairing *pairing, uint64_t until_ns);

#endif
