// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "journal.h"

#define CUT_NS		(HWCPC_SECOND / HWCPC_MAX_CUTS_A_SECOND)
#define CUT_BURST_NS	(256 * CUT_NS)

int hwcpc_journal_check(struct hwcpc_journal *journal, const struct hwcpc_config *config,
			char *message)
{
	const struct hwcpc_hook *hook;

	journal->flags = config->flags;
	journal->nr_hooks = config->nr_hooks;
	for (hook = journal->hooks; hook < journal->hooks + journal->nr_hooks; hook++) {
		size_t length = strnlen(hook->name, sizeof(hook->name));

		if (hook->kind != HWCPC_HOOK_TRIGGER_AT_MARK &&
		    (hook->kind != HWCPC_HOOK_CUT_AT_TRACEPOINT || hook->keep_ms))
			return hwcpc_refuse(message, EINVAL, "a hook is of an unknown kind");
		if (!length || length == sizeof(hook->name))
			return hwcpc_refuse(message, EINVAL, "a hook's name must have 1 to %d bytes",
					    HWCPC_MAX_NAME_BYTES - 1);
	}
	return 0;
}

int hwcpc_mark_parse(struct hwcpc_event *event, const char *text, size_t bytes)
{
	char prefix = bytes >= 2 && text[1] == '|' ? text[0] : '\0';

	event->kind = prefix == 'B' ? HWCPC_EVENT_REGION_BEGIN :
		      prefix == 'E' ? HWCPC_EVENT_REGION_END : HWCPC_EVENT_MARK;
	if (prefix == 'B' || prefix == 'E' || prefix == 'M') {
		text += 2;
		bytes -= 2;
	}
	bytes -= bytes && text[bytes - 1] == '\n';
	bytes -= bytes && text[bytes - 1] == '\r';
	if (bytes >= sizeof(event->name))
		return -ENAMETOOLONG;
	memcpy(event->name, text, bytes);
	event->name[bytes] = '\0';
	return event->name[0] ? 0 : -EINVAL;
}

const struct hwcpc_hook *hwcpc_journal_trigger(const struct hwcpc_journal *journal, u32 kind,
					       const char *name)
{
	const struct hwcpc_hook *hook;

	if ((kind != HWCPC_EVENT_MARK && kind != HWCPC_EVENT_REGION_BEGIN) || journal->triggered)
		return NULL;
	for (hook = journal->hooks; hook < journal->hooks + journal->nr_hooks; hook++)
		if (hook->kind == HWCPC_HOOK_TRIGGER_AT_MARK && !strcmp(hook->name, name))
			return hook;
	return NULL;
}

static bool can_afford(struct hwcpc_journal *journal, u64 now_ns, u32 bytes)
{
	struct hwcpc_ring *ring = journal->ring;

	if (ring->history_ns ? now_ns >= journal->renewal_ns :
			       hwcpc_ring_used(ring) < ring->bytes / 2) {
		journal->renewal_ns = now_ns + ring->history_ns;
		journal->spent = 0;
	}
	/* The first always fits, however small the ring. */
	if (journal->spent >= journal->allowance || !hwcpc_ring_has_room(ring))
		return false;
	journal->spent += bytes;
	return true;
}

static void write_event(struct hwcpc_journal *journal, const struct hwcpc_event *event, u32 kind)
{
	struct hwcpc_event_record *record = hwcpc_ring_at(journal->ring, journal->ring->head);

	if (event->time_ns > journal->written_ns)
		journal->written_ns = event->time_ns;
	*record = (struct hwcpc_event_record){
		.time_ns = journal->written_ns,
		.kind = kind,
		.pid = event->pid,
		.track = event->track,
		.value = event->value,
	};
	hwcpc_ring_publish(journal->ring,
			   hwcpc_record_event(record, event->name, "", HWCPC_EVENT_BYTES));
}

bool hwcpc_journal_add(struct hwcpc_journal *journal, const struct hwcpc_event *event)
{
	const struct hwcpc_hook *trigger = hwcpc_journal_trigger(journal, event->kind, event->name);

	if (trigger && event->time_ns > trigger->keep_ms * HWCPC_MS)
		journal->ring->keep_from_ns = event->time_ns - trigger->keep_ms * HWCPC_MS;
	else if (trigger)
		journal->ring->keep_from_ns = 0;
	if (can_afford(journal, event->time_ns,
		       ALIGN(sizeof(struct hwcpc_event_record) + strlen(event->name) + 2, 8))) {
		write_event(journal, event, event->kind);
		journal->stats->events++;
	} else {
		hwcpc_journal_lose(journal, 1, event->time_ns);
	}
	if (trigger) {
		journal->triggered = true;
		write_event(journal, event, HWCPC_EVENT_TRIGGER);
	}
	return trigger;
}

void hwcpc_journal_lose(struct hwcpc_journal *journal, u64 count, u64 since_ns)
{
	if (!journal->lost || since_ns < journal->lost_since_ns)
		journal->lost_since_ns = since_ns;
	journal->lost += count;
	journal->stats->events_lost += count;
}

void hwcpc_journal_own_up(struct hwcpc_journal *journal, u64 end_ns)
{
	const struct hwcpc_event loss = {
		.time_ns = end_ns, .track = journal->lost_since_ns, .value = journal->lost,
	};

	write_event(journal, &loss, HWCPC_EVENT_LOST);
	journal->lost = 0;
}

bool hwcpc_journal_may_cut(struct hwcpc_journal *journal, u64 now_ns, u32 bytes)
{
	if (journal->cuts_paid_ns < now_ns)
		journal->cuts_paid_ns = now_ns;
	if (journal->cuts_paid_ns - now_ns >= CUT_BURST_NS || !can_afford(journal, now_ns, bytes)) {
		journal->stats->cuts_skipped++;
		return false;
	}
	journal->cuts_paid_ns += CUT_NS;
	return true;
}
