/* SPDX-License-Identifier: MIT */
/* Books samples to the activities that overlap them, and makes the rows. */
#ifndef HWCPC_LEDGER_H
#define HWCPC_LEDGER_H

#include <hwcpc/attribution.h>

/* A sample's flag, never in a stream: events were lost during it. */
#define HWCPC_SAMPLE_EVENTS_LOST (1u << 31)

struct hwcpc_ledger;

struct hwcpc_ledger *hwcpc_ledger_open(const struct hwcpc_attribution_options *options);
void hwcpc_ledger_close(struct hwcpc_ledger *ledger);

/* Adds samples of the GPU, which end at @end_ns. */
int hwcpc_ledger_add(struct hwcpc_ledger *ledger, struct hwcpc_span samples, uint64_t end_ns);

/*
 * Notes a begin or an end. @next is the sample that covers it, if any, which is added next and by
 * itself. Then hwcpc_ledger_step() gives the rows of those that ended.
 */
int hwcpc_ledger_note(struct hwcpc_ledger *ledger, struct hwcpc_activity *activity,
		      const struct hwcpc_sample_record *next);
int hwcpc_ledger_step(struct hwcpc_ledger *ledger);

/* Flags every row that is not yet given, of those that have begun. */
void hwcpc_ledger_doubt(struct hwcpc_ledger *ledger);

/* Gives the rows that last to the end. */
int hwcpc_ledger_finish(struct hwcpc_ledger *ledger);

#endif
