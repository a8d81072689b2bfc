/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The journal: writes events between the samples, and sees to it that they never crowd one out. */
#ifndef HWCPC_SOURCE_JOURNAL_H
#define HWCPC_SOURCE_JOURNAL_H

#include "record.h"
#include "ring.h"

#define HWCPC_EVENT_BYTES	ALIGN(sizeof(struct hwcpc_event_record) + HWCPC_MAX_NAME_BYTES + 1, 8)
/* What it may write beyond the ring's most_used: an event, the trigger, and two losses. */
#define HWCPC_JOURNAL_BYTES	(4 * HWCPC_EVENT_BYTES)

/* A mark as it is written: its kind, its name and a line end. */
#define HWCPC_MARK_TEXT_BYTES	(HWCPC_MAX_NAME_BYTES + 3)

/* Beside a dump's HWCPC_SAMPLE_*: no sample ends with it. */
#define HWCPC_DUMP_BETWEEN	(1u << 31)

struct hwcpc_event {
	u64 time_ns;
	u32 kind, pid;
	u64 track, value;
	char name[HWCPC_MAX_NAME_BYTES];
};

struct hwcpc_journal {
	struct hwcpc_ring *ring;
	struct hwcpc_stats *stats;
	u32 flags;		/* HWCPC_CONFIG_* */
	/* Adds the events that are waiting, up to the end of a dump with these flags. May be NULL. */
	void (*drain)(struct hwcpc_journal *journal, u64 until_ns, u32 flags);

	u64 written_ns;		/* the time of the last event */
	u64 lost;		/* events that the stream has not been told of */
	u64 lost_since_ns;
	u64 cuts_paid_ns;	/* when the cuts so far will have been within their rate */

	/* In bytes: what events and cuts may add to a half-full ring, or in the time of a history. */
	u32 allowance, spent;
	u64 renewal_ns;

	bool triggered;
	u32 nr_hooks;
	struct hwcpc_hook hooks[HWCPC_MAX_HOOKS];
};

/* Refuses what is wrong with the hooks that have been copied in for @config. */
int hwcpc_journal_check(struct hwcpc_journal *journal, const struct hwcpc_config *config,
			char *message);

/* Takes the kind and the name of a mark from @bytes of @text, of HWCPC_MARK_TEXT_BYTES at most. */
int hwcpc_mark_parse(struct hwcpc_event *event, const char *text, size_t bytes);

/* The hook that such an event would trigger, or NULL. Safe in any context. */
const struct hwcpc_hook *hwcpc_journal_trigger(const struct hwcpc_journal *journal, u32 kind,
					       const char *name);

/* Writes @event, or counts it as lost. Returns whether it was the trigger. */
bool hwcpc_journal_add(struct hwcpc_journal *journal, const struct hwcpc_event *event);
void hwcpc_journal_lose(struct hwcpc_journal *journal, u64 count, u64 since_ns);

/* Tells of the losses, just before a sample that ends at @end_ns, for which there is room. */
void hwcpc_journal_own_up(struct hwcpc_journal *journal, u64 end_ns);

/* Whether an extra sample, of up to @bytes, may be taken now. If not, that is counted. */
bool hwcpc_journal_may_cut(struct hwcpc_journal *journal, u64 now_ns, u32 bytes);

#endif
