// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>

#include <hwcpc/events.h>

#include "describe.h"
#include "events.h"
#include "text.h"

/* @seen counts the events that have been taken, so the search ends at the last one. */
static const struct hwcpc_event_record *next_event(uint64_t *seen, const struct capture *capture,
						   struct hwcpc_span *span)
{
	const struct hwcpc_event_record *event;

	while (*seen < capture_events(capture) && (event = (const void *)hwcpc_span_next(span))) {
		if (event->record.type != HWCPC_RECORD_EVENT)
			continue;
		++*seen;
		if (range_holds(&capture->range, event->time_ns))
			return event;
	}
	return NULL;
}

void event_counts_add(struct event_counts *counts, const struct capture *capture,
		      struct hwcpc_span span)
{
	const struct hwcpc_event_record *event;

	while ((event = next_event(&counts->seen, capture, &span))) {
		if (event->kind == HWCPC_EVENT_TRIGGER && !counts->of_kind[event->kind]) {
			counts->trigger_ns = event->time_ns;
			snprintf(counts->trigger, sizeof(counts->trigger), "%s",
				 hwcpc_event_name(event));
		}
		if (event->kind < ARRAY_SIZE(counts->of_kind))
			counts->of_kind[event->kind] += event->kind == HWCPC_EVENT_LOST ? event->value : 1;
	}
}

void json_event_counts(struct json *json, const struct event_counts *counts)
{
	json_begin(json, "events", '{');
	for (uint32_t kind = 1; kind < ARRAY_SIZE(counts->of_kind); kind++)
		json_integer(json, hwcpc_event_kind_name(kind), counts->of_kind[kind]);
	json_end(json, '}');
	if (counts->of_kind[HWCPC_EVENT_TRIGGER])
		json_integer(json, "trigger_ns", counts->trigger_ns);
	else
		json_null(json, "trigger_ns");
}

void print_event_counts(const struct event_counts *counts, uint64_t first_ns)
{
	static const char *const nouns[] = {
		[HWCPC_EVENT_JOB_BEGIN] = "job",
		[HWCPC_EVENT_POWER] = "power change",
		[HWCPC_EVENT_FREQUENCY] = "frequency change",
		[HWCPC_EVENT_MARK] = "mark",
		[HWCPC_EVENT_REGION_BEGIN] = "region",
		[HWCPC_EVENT_SPAN_BEGIN] = "span",
		[HWCPC_EVENT_TRACEPOINT] = "tracepoint",
		[HWCPC_EVENT_FRAME] = "frame",
	};
	uint64_t lost = counts->of_kind[HWCPC_EVENT_LOST], at_ns = counts->trigger_ns;
	char text[512], *end = text;

	for (size_t kind = 0; kind < ARRAY_SIZE(nouns); kind++)
		if (nouns[kind] && counts->of_kind[kind])
			end += sprintf(end, ", %s %s%s", show_count(counts->of_kind[kind]).text,
				       nouns[kind], plural(counts->of_kind[kind]));
	if (lost)
		end += sprintf(end, ", %s lost", show_count(lost).text);
	if (end != text)
		print_field(stdout, "Events", "%s", text + 2);
	if (counts->of_kind[HWCPC_EVENT_TRIGGER])
		print_field(stdout, "Trigger", "%s%s%s into the capture", counts->trigger,
			    *counts->trigger ? ", " : "",
			    show_duration(at_ns > first_ns ? at_ns - first_ns : 0).text);
}

void event_list_add(struct event_list *list, const struct capture *capture, struct hwcpc_span span)
{
	const struct hwcpc_event_record *event;

	while ((event = next_event(&list->seen, capture, &span))) {
		if (list->bytes + event->record.size > list->capacity) {
			list->capacity = 2 * (list->bytes + event->record.size);
			list->records = must(realloc(list->records, list->capacity));
		}
		memcpy(list->records + list->bytes, event, event->record.size);
		list->bytes += event->record.size;
		list->count++;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct hwcpc_event_record *const *a = left, *const *b = right;

	if ((*a)->time_ns != (*b)->time_ns)
		return (*a)->time_ns < (*b)->time_ns ? -1 : 1;
	return *a < *b ? -1 : 1;
}

static const char *kind_name(const struct hwcpc_event_record *event)
{
	const char *name = hwcpc_event_kind_name(event->kind);

	return name ? name : "unknown";
}

static void json_event(struct json *json, const struct hwcpc_event_record *event)
{
	json_begin(json, NULL, '{');
	json_integer(json, "time_ns", event->time_ns);
	json_text(json, "kind", kind_name(event));
	json_if_known(json, "pid", event->pid);
	json_integer(json, "track", event->track);
	json_integer(json, "value", event->value);
	json_text(json, "name", hwcpc_event_name(event));
	json_text(json, "detail", hwcpc_event_detail(event));
	json_end(json, '}');
}

static void csv_event(const struct hwcpc_event_record *event)
{
	/* A precision of 0 leaves a pid of 0 out. */
	printf("%" PRIu64 ",%s,%.0u,%" PRIu64 ",%" PRIu64 ",", (uint64_t)event->time_ns,
	       kind_name(event), event->pid, (uint64_t)event->track, (uint64_t)event->value);
	text_print_csv(stdout, hwcpc_event_name(event));
	putchar(',');
	text_print_csv(stdout, hwcpc_event_detail(event));
	putchar('\n');
}

/* As CSV if there is no @json. */
static void write_list(struct event_list *list, struct json *json)
{
	const struct hwcpc_event_record **order = must(calloc(list->count + 1, sizeof(void *)));
	struct hwcpc_span span = { list->records, list->bytes };

	for (size_t i = 0; i < list->count; i++)
		order[i] = (const void *)hwcpc_span_next(&span);
	qsort(order, list->count, sizeof(void *), by_time);
	for (size_t i = 0; i < list->count; i++) {
		if (json)
			json_event(json, order[i]);
		else
			csv_event(order[i]);
	}
	free(order);
	free(list->records);
	*list = (struct event_list){ .seen = list->seen };
}

void json_event_list(struct json *json, struct event_list *list)
{
	json_begin(json, "events", '[');
	write_list(list, json);
	json_end(json, ']');
}

void csv_event_list(struct event_list *list)
{
	write_list(list, NULL);
}
