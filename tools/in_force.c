// SPDX-License-Identifier: MIT
#include <string.h>

#include <hwcpc/events.h>

#include "command.h"
#include "in_force.h"

static bool is_frame(const struct hwcpc_event_record *event)
{
	return event->kind == HWCPC_EVENT_MARK || event->kind == HWCPC_EVENT_FRAME;
}

static bool is_state(const struct hwcpc_event_record *event)
{
	return event->kind == HWCPC_EVENT_POWER || event->kind == HWCPC_EVENT_FREQUENCY;
}

static bool is_begin(const struct hwcpc_event_record *event)
{
	return event->kind == HWCPC_EVENT_JOB_BEGIN || event->kind == HWCPC_EVENT_REGION_BEGIN ||
	       event->kind == HWCPC_EVENT_SPAN_BEGIN;
}

static void forget(struct in_force *list, size_t index)
{
	size_t later = --list->count - index;

	list->nr_states -= is_state(list->events[index]);
	free(list->events[index]);
	memmove((void *)&list->events[index], (void *)&list->events[index + 1],
		later * sizeof(void *));
	memmove(&list->hashes[index], &list->hashes[index + 1], later * sizeof(*list->hashes));
}

void in_force_release(struct in_force *list)
{
	while (list->count)
		forget(list, list->count - 1);
}

static uint32_t hash_of(const struct hwcpc_event_record *event)
{
	uint32_t hash = 0;

	if (event->kind == HWCPC_EVENT_JOB_BEGIN || event->kind == HWCPC_EVENT_JOB_END)
		return event->track * 65599 + event->value;
	for (const char *at = hwcpc_event_name(event); *at && !is_state(event); at++)
		hash = hash * 65599 + *at;
	return hash;
}

static bool same_name(const struct hwcpc_event_record *a, const struct hwcpc_event_record *b)
{
	return !strcmp(hwcpc_event_name(a), hwcpc_event_name(b));
}

static bool ends(const struct hwcpc_event_record *event, const struct hwcpc_event_record *held)
{
	bool same_track = event->track == held->track;

	switch (held->kind) {
	case HWCPC_EVENT_JOB_BEGIN:
		return event->kind == HWCPC_EVENT_JOB_END && same_track && event->value == held->value;
	case HWCPC_EVENT_REGION_BEGIN:
		return event->kind == HWCPC_EVENT_REGION_END && same_name(event, held);
	case HWCPC_EVENT_SPAN_BEGIN:
		return event->kind == HWCPC_EVENT_SPAN_END && same_track && same_name(event, held);
	default:
		return is_frame(held) ? is_frame(event) && same_name(event, held) :
					event->kind == held->kind;
	}
}

/* Takes the newest, on the event's own track for choice. */
bool in_force_end(struct in_force *list, const struct hwcpc_event_record *event)
{
	uint32_t hash = hash_of(event);
	size_t found = list->count;

	for (size_t i = is_begin(event) ? 0 : list->count; i--;) {
		if (list->hashes[i] != hash || !ends(event, list->events[i]))
			continue;
		if (found == list->count || list->events[i]->track == event->track)
			found = i;
		if (list->events[i]->track == event->track)
			break;
	}
	if (found == list->count)
		return false;
	forget(list, found);
	return true;
}

/* No recorder writes texts so long that this cuts them. */
static void keep(struct in_force *list, const struct hwcpc_event_record *event)
{
	void *copy = must(malloc(HWCPC_MAX_EVENT_BYTES));

	if (event->record.size <= HWCPC_MAX_EVENT_BYTES)
		memcpy(copy, event, event->record.size);
	else
		hwcpc_event_write(copy, event, hwcpc_event_name(event), hwcpc_event_detail(event));
	if (list->count == MAX_IN_FORCE)
		forget(list, 0);
	list->nr_states += is_state(event);
	list->hashes[list->count] = hash_of(event);
	list->events[list->count++] = copy;
}

bool in_force_add(struct in_force *list, const struct hwcpc_event_record *event)
{
	bool ended = in_force_end(list, event);

	/* Their ends may be among the lost. */
	if (event->kind == HWCPC_EVENT_LOST)
		in_force_release(list);
	if (is_begin(event) || is_state(event) || (list->with_frames && is_frame(event)))
		keep(list, event);
	return ended;
}

bool in_force_has_begin(const struct in_force *list)
{
	return list->count > list->nr_states;
}
