// SPDX-License-Identifier: MIT
#include <string.h>

#include "command.h"
#include "quantity.h"
#include "range.h"

/* How far past its end a range is read: for events that were held up, and for what is still open. */
#define LATE_NS		NS_PER_S
#define FOLLOW_NS	(10 * NS_PER_S)

void range_open(struct range *range, const struct range_request *request,
		const struct hwcpc_reader *reader)
{
	const struct hwcpc_start_record *start = hwcpc_reader_start(reader);

	*range = (struct range){
		.request = *request,
		.is_part = request->from_ns || request->to_ns != RANGE_NO_END,
		.origin_ns = start->start_ns,
		.begin_ns = start->start_ns,
		.read_ns = start->start_ns,
		.has_origin = !(start->flags & HWCPC_START_OVERWRITES),
		.cpu_ended = !request->with_cpu,
		.has_events = start->flags & HWCPC_START_EVENTS,
		.open.with_frames = true,
	};
}

void range_close(struct range *range)
{
	free(range->kept.data);
	free(range->waiting.data);
	in_force_release(&range->open);
	in_force_release(&range->later);
}

/* @record may lie further on in the same buffer, and is then overwritten by its own copy. */
void record_buffer_add(struct record_buffer *buffer, const struct hwcpc_record *record)
{
	size_t size = record->size;

	if (buffer->bytes + size > buffer->capacity) {
		buffer->capacity = (buffer->bytes + size) / 2 * 3;
		buffer->data = must(realloc(buffer->data, buffer->capacity));
	}
	memmove(buffer->data + buffer->bytes, record, size);
	buffer->bytes += size;
}

static void keep_event(struct range *range, const struct hwcpc_event_record *event)
{
	record_buffer_add(&range->kept, &event->record);
	range->nr_events++;
}

uint64_t range_place(const struct range *range, const struct hwcpc_sample_record *sample)
{
	uint64_t middle_ns = sample->begin_ns + (sample->end_ns - sample->begin_ns) / 2;

	return middle_ns > range->origin_ns ? middle_ns - range->origin_ns : 0;
}

/* The first range of a capture also has the events from before its first sample. */
static bool is_first(const struct range *range)
{
	return !range->is_part || (range->begun && range->begin_ns <= range->origin_ns);
}

bool range_holds(const struct range *range, uint64_t time_ns)
{
	return (is_first(range) || (range->begun && time_ns >= range->begin_ns)) &&
	       (!range->ended || time_ns < range->end_ns);
}

bool range_overlaps(const struct range *range, uint64_t begin_ns, uint64_t end_ns)
{
	return range_holds(range, begin_ns) ||
	       (begin_ns < range->begin_ns && end_ns > range->begin_ns);
}

static bool is_end(const struct hwcpc_event_record *event)
{
	return event->kind == HWCPC_EVENT_JOB_END || event->kind == HWCPC_EVENT_REGION_END ||
	       event->kind == HWCPC_EVENT_SPAN_END;
}

/* Of an event after the range. An end with no begin is of something from before the capture. */
static bool reaches_back(struct range *range, const struct hwcpc_event_record *event)
{
	if (event->kind == HWCPC_EVENT_LOST)
		return event->track < range->end_ns || in_force_has_begin(&range->open);
	if (in_force_add(&range->later, event))
		return false;
	if (event->kind == HWCPC_EVENT_POWER || event->kind == HWCPC_EVENT_FREQUENCY)
		return false;
	return in_force_end(&range->open, event) || is_end(event);
}

static void place_event(struct range *range, const struct hwcpc_event_record *event)
{
	bool wanted = range_holds(range, event->time_ns);

	if (range->request.crossing && range->ended && event->time_ns >= range->end_ns) {
		wanted = reaches_back(range, event);
	} else if (range->request.crossing) {
		in_force_add(&range->open, event);
		wanted = range->begun;
	}
	if (wanted)
		keep_event(range, event);
}

static void add_waiting(struct range *range, const struct hwcpc_event_record *event)
{
	range->disordered |= range->waiting.bytes && event->time_ns < range->last_waiting_ns;
	range->last_waiting_ns = event->time_ns;
	record_buffer_add(&range->waiting, &event->record);
}

static void place_events(struct range *range, uint64_t before_ns)
{
	struct record_buffer *waiting = &range->waiting;
	const struct hwcpc_event_record *event;
	struct hwcpc_span rest;

	for (; range->placed_bytes < waiting->bytes; range->placed_bytes += event->record.size) {
		event = (const void *)(waiting->data + range->placed_bytes);
		if (event->time_ns >= before_ns)
			break;
		place_event(range, event);
	}
	/* The rest are gone through only if one may be due, or if that frees half of the room. */
	if (!range->disordered && range->placed_bytes <= waiting->bytes / 2)
		return;
	rest.data = waiting->data + range->placed_bytes;
	rest.bytes = waiting->bytes - range->placed_bytes;
	waiting->bytes = 0;
	range->placed_bytes = 0;
	range->disordered = false;
	while ((event = (const void *)hwcpc_span_next(&rest))) {
		if (event->time_ns < before_ns)
			place_event(range, event);
		else
			add_waiting(range, event);
	}
}

static void take_leading(struct range *range, const struct hwcpc_sample_record *sample, bool inside)
{
	if (inside && !range->begun) {
		place_events(range, sample->begin_ns > range->origin_ns ? sample->begin_ns : 0);
		range->begun = true;
		range->begin_ns = sample->begin_ns;
		for (size_t i = 0; i < range->open.count; i++)
			keep_event(range, range->open.events[i]);
	}
	if (inside)
		range->end_ns = sample->end_ns;
	else
		range->ended = range->begun;
	range->read_ns = sample->end_ns;
	if (range->waiting.bytes)
		place_events(range, sample->end_ns);
}

static bool has_read_enough(const struct range *range)
{
	uint64_t past_ns = range->read_ns - range->end_ns;

	if (!range->ended || !range->cpu_ended || (range->has_events && past_ns < LATE_NS))
		return false;
	return past_ns >= FOLLOW_NS || !in_force_has_begin(&range->open);
}

static void take_sample(struct range *range, const struct hwcpc_sample_record *sample)
{
	uint64_t place_ns;
	bool inside;

	if (!range->has_origin)
		range->origin_ns = sample->begin_ns;
	range->has_origin = true;
	place_ns = range_place(range, sample);
	inside = place_ns >= range->request.from_ns && place_ns < range->request.to_ns;
	if (sample->record.source == range->request.layout)
		take_leading(range, sample, inside);
	if (sample->record.source == HWCPC_LAYOUT_CPU && place_ns >= range->request.to_ns)
		range->cpu_ended = true;
	if (inside)
		record_buffer_add(&range->kept, &sample->record);
	range->done = has_read_enough(range);
}

bool range_filter(struct range *range, struct hwcpc_span span)
{
	const struct hwcpc_record *record;

	while (!range->done && (record = hwcpc_span_next(&span))) {
		if (record->type == HWCPC_RECORD_SAMPLE) {
			take_sample(range, (const void *)record);
		} else if (record->type == HWCPC_RECORD_EVENT) {
			add_waiting(range, (const void *)record);
			range->has_events = true;
		} else if (record->type == HWCPC_RECORD_CLOCKS) {
			record_buffer_add(&range->kept, record);
		}
	}
	return range->waiting.bytes - range->placed_bytes <= RANGE_MAX_WAITING_MIB << 20;
}

void range_finish(struct range *range)
{
	place_events(range, UINT64_MAX);
}
