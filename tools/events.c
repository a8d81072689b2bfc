// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <hwcpc/events.h>

#include "describe.h"
#include "events.h"
#include "number.h"
#include "text.h"

/* An event that is late by half of this is listed out of order. */
#define LIST_BYTES (32u << 20)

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

static int by_time(const void *left, const void *right)
{
	const struct hwcpc_event_record *const *a = left, *const *b = right;

	if ((*a)->time_ns != (*b)->time_ns)
		return (*a)->time_ns < (*b)->time_ns ? -1 : 1;
	return *a < *b ? -1 : 1;
}

/* The caller frees the result. */
static const struct hwcpc_event_record **in_order(const struct event_list *list)
{
	const struct hwcpc_event_record **order = must(calloc(list->count + 1, sizeof(void *)));
	struct hwcpc_span span = { list->records.data, list->records.bytes };
	bool sorted = true;

	for (size_t i = 0; i < list->count; i++) {
		order[i] = (const void *)hwcpc_span_next(&span);
		sorted &= !i || order[i - 1]->time_ns <= order[i]->time_ns;
	}
	if (!sorted)
		qsort((void *)order, list->count, sizeof(void *), by_time);
	return order;
}

static void append(struct event_list *list, const struct hwcpc_event_record *event)
{
	record_buffer_add(&list->records, &event->record);
	list->count++;
}

/* Moves the earlier half to the temporary file. */
static int make_room(struct event_list *list)
{
	struct event_list rest = { .seen = list->seen, .earlier = list->earlier ?: tmpfile() };
	const struct hwcpc_event_record **order;
	size_t moved = 0, i = 0;

	if (!rest.earlier)
		return fail("cannot write a temporary file: %s", strerror(errno));
	order = in_order(list);
	for (; i < list->count && moved < LIST_BYTES / 2; i++)
		moved += fwrite(order[i], 1, order[i]->record.size, rest.earlier);
	for (; i < list->count; i++)
		append(&rest, order[i]);
	free((void *)order);
	free(list->records.data);
	*list = rest;
	if (fflush(list->earlier) || ferror(list->earlier))
		return fail("cannot write a temporary file: %s", strerror(errno));
	return 0;
}

int event_list_add(struct event_list *list, const struct capture *capture, struct hwcpc_span span)
{
	const struct hwcpc_event_record *event;

	while ((event = next_event(&list->seen, capture, &span)))
		append(list, event);
	return list->records.bytes > LIST_BYTES ? make_room(list) : 0;
}

static const char *kind_name(const struct hwcpc_event_record *event)
{
	const char *name = hwcpc_event_kind_name(event->kind);

	return name ? name : "unknown";
}

/* There may be millions, so the numbers of each are written at once. */
#define NUMBERS_BYTES (128 + 4 * NUMBER_BYTES)

static void print_text(const char *text)
{
	if (*text)
		text_print_json(stdout, text);
	else
		fputs("null", stdout);
}

static void json_event(struct json *json, const struct hwcpc_event_record *event)
{
	char line[NUMBERS_BYTES];
	char *out = number_integer(stpcpy(line, "{\"time_ns\": "), event->time_ns);

	out = stpcpy(stpcpy(stpcpy(out, ", \"kind\": \""), kind_name(event)), "\", \"pid\": ");
	out = event->pid ? number_integer(out, event->pid) : stpcpy(out, "null");
	out = number_integer(stpcpy(out, ", \"track\": "), event->track);
	out = number_integer(stpcpy(out, ", \"value\": "), event->value);
	json_key(json, NULL);
	fwrite(line, 1, stpcpy(out, ", \"name\": ") - line, stdout);
	print_text(hwcpc_event_name(event));
	fputs(", \"detail\": ", stdout);
	print_text(hwcpc_event_detail(event));
	putchar('}');
}

static void csv_event(const struct hwcpc_event_record *event)
{
	char line[NUMBERS_BYTES];
	char *out = number_integer(line, event->time_ns);

	out = stpcpy(stpcpy(stpcpy(out, ","), kind_name(event)), ",");
	if (event->pid)
		out = number_integer(out, event->pid);
	out = number_integer(stpcpy(out, ","), event->track);
	out = number_integer(stpcpy(out, ","), event->value);
	fwrite(line, 1, stpcpy(out, ",") - line, stdout);
	text_print_csv(stdout, hwcpc_event_name(event));
	putchar(',');
	text_print_csv(stdout, hwcpc_event_detail(event));
	putchar('\n');
}

/* As CSV if there is no @json. */
static void write_event(struct json *json, const struct hwcpc_event_record *event)
{
	if (json)
		json_event(json, event);
	else
		csv_event(event);
}

static int write_earlier(FILE *file, struct json *json)
{
	struct hwcpc_record *record = must(malloc(HWCPC_MAX_RECORD_BYTES));
	int status = fseek(file, 0, SEEK_SET);

	while (!status && fread(record, sizeof(*record), 1, file) &&
	       fread(record + 1, record->size - sizeof(*record), 1, file))
		write_event(json, (const void *)record);
	if (status || ferror(file))
		status = fail("cannot read a temporary file: %s", strerror(errno));
	free(record);
	fclose(file);
	return status;
}

static int write_list(struct event_list *list, struct json *json)
{
	int status = list->earlier ? write_earlier(list->earlier, json) : 0;
	const struct hwcpc_event_record **order = in_order(list);

	for (size_t i = 0; i < list->count; i++)
		write_event(json, order[i]);
	free((void *)order);
	free(list->records.data);
	*list = (struct event_list){ .seen = list->seen };
	return status;
}

int json_event_list(struct json *json, struct event_list *list)
{
	int status;

	json_begin(json, "events", '[');
	status = write_list(list, json);
	json_end(json, ']');
	return status;
}

int csv_event_list(struct event_list *list)
{
	return write_list(list, NULL);
}
