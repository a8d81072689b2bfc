// SPDX-License-Identifier: MIT
#include <string.h>

#include <hwcpc/events.h>

#include "command.h"
#include "in_force.h"

static void forget(struct in_force *list, size_t index)
{
	free(list->events[index]);
	for (list->count--; index < list->count; index++)
		list->events[index] = list->events[index + 1];
}

void in_force_release(struct in_force *list)
{
	while (list->count)
		forget(list, list->count - 1);
}

static bool is_frame(const struct hwcpc_event_record *event)
{
	return event->kind == HWCPC_EVENT_MARK || event->kind == HWCPC_EVENT_FRAME;
}

static bool is_state(const struct hwcpc_event_record *event)
{
	return event->kind == HWCPC_EVENT_POWER || event->kind == HWCPC_EVENT_FREQUENCY;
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
	size_t found = list->count;

	for (size_t i = list->count; i--;) {
		if (!ends(event, list->events[i]))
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

bool in_force_add(struct in_force *list, const struct hwcpc_event_record *event)
{
	bool ended = in_force_end(list, event);

	/* Their ends may be among the lost. */
	if (event->kind == HWCPC_EVENT_LOST)
		in_force_release(list);
	if (event->kind == HWCPC_EVENT_JOB_BEGIN || event->kind == HWCPC_EVENT_REGION_BEGIN ||
	    event->kind == HWCPC_EVENT_SPAN_BEGIN || is_state(event) ||
	    (list->with_frames && is_frame(event))) {
		if (list->count == MAX_IN_FORCE)
			forget(list, 0);
		list->events[list->count++] =
			memcpy(must(malloc(event->record.size)), event, event->record.size);
	}
	return ended;
}

bool in_force_has_begin(const struct in_force *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!is_state(list->events[i]))
			return true;
	return false;
}
