// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <hwcpc/attribution.h>
#include <hwcpc/events.h>

#include "command.h"
#include "report_html_lanes.h"

#define NAMED_LANES	24	/* of each kind. One more takes all the others */
#define MAX_SLICES	32768
#define EVENT_LAG	65536	/* events by which one may be late, and still take its place */

/* The first three are paired. */
enum kind { JOBS, REGIONS, SPANS, MARKS, TRACEPOINTS, TRIGGERS, LOSSES, NR_KINDS };

#define NR_PAIRED MARKS

struct lane {
	char *name;		/* NULL for the others */
	uint32_t pid;
};

struct slice {
	uint64_t begin_ns;
	uint64_t end_ns;
	uint64_t count;
	uint64_t longest_ns;
	uint16_t kind;
	uint16_t lane;
	bool unsure;		/* a begin or an end was not seen */
};

struct lanes {
	const struct capture *capture;
	struct hwcpc_pairing *pairings[NR_PAIRED];	/* NULL once one has failed */
	char failure[512];
	uint64_t events;
	uint64_t settled_ns;	/* the time of the event at the last multiple of EVENT_LAG */
	struct lane lanes[NR_KINDS][NAMED_LANES + 1];
	struct slice slices[MAX_SLICES];
	size_t nr_slices;
	unsigned int shift;	/* unless 0, slices that begin in the same 2^shift ns are one */
};

/* The counters are still worth a page. */
static void give_up(struct lanes *lanes, enum kind kind)
{
	snprintf(lanes->failure, sizeof(lanes->failure), "%s", hwcpc_error());
	note("the page leaves some events out: %s", lanes->failure);
	hwcpc_pairing_close(lanes->pairings[kind]);
	lanes->pairings[kind] = NULL;
}

struct lanes *lanes_open(const struct capture *capture)
{
	static const enum hwcpc_by by[NR_PAIRED] = { HWCPC_BY_JOB, HWCPC_BY_MARK, HWCPC_BY_SPAN };
	struct lanes *lanes = must(calloc(1, sizeof(*lanes)));

	lanes->capture = capture;
	for (enum kind kind = 0; kind < NR_PAIRED; kind++)
		if (hwcpc_pairing_open(&lanes->pairings[kind], capture->reader, by[kind]))
			give_up(lanes, kind);
	return lanes;
}

void lanes_close(struct lanes *lanes)
{
	for (enum kind kind = 0; kind < NR_KINDS; kind++) {
		if (kind < NR_PAIRED)
			hwcpc_pairing_close(lanes->pairings[kind]);
		for (size_t i = 0; i < NAMED_LANES; i++)
			free(lanes->lanes[kind][i].name);
	}
	free(lanes);
}

static int by_lane_and_time(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind - b->kind;
	if (a->lane != b->lane)
		return a->lane - b->lane;
	return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

static bool share_lane(const struct slice *a, const struct slice *b)
{
	return a->kind == b->kind && a->lane == b->lane;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* The slices are sorted, and there is at least one. */
static void merge_neighbours(struct lanes *lanes)
{
	struct slice *kept = lanes->slices, *end = kept + lanes->nr_slices;

	for (const struct slice *next = kept + 1; next < end; next++) {
		if (!share_lane(kept, next) || (kept->begin_ns ^ next->begin_ns) >> lanes->shift) {
			*++kept = *next;
			continue;
		}
		kept->end_ns = larger(kept->end_ns, next->end_ns);
		kept->longest_ns = larger(kept->longest_ns, next->longest_ns);
		kept->count += next->count;
		kept->unsure |= next->unsure;
	}
	lanes->nr_slices = kept + 1 - lanes->slices;
}

static void sort(struct lanes *lanes)
{
	qsort(lanes->slices, lanes->nr_slices, sizeof(*lanes->slices), by_lane_and_time);
}

/* The slices are sorted. */
static void thin(struct lanes *lanes)
{
	merge_neighbours(lanes);
	while (lanes->nr_slices > MAX_SLICES / 2) {
		lanes->shift++;
		merge_neighbours(lanes);
	}
}

static uint16_t find_lane(struct lane *list, const char *name, uint32_t pid)
{
	uint16_t i;

	for (i = 0; i < NAMED_LANES; i++) {
		if (!list[i].name)
			list[i] = (struct lane){ must(strdup(name)), pid };
		if (list[i].pid == pid && !strcmp(list[i].name, name))
			break;
	}
	return i;
}

static void add_slice(struct lanes *lanes, enum kind kind, const struct hwcpc_activity *activity)
{
	if (!range_overlaps(&lanes->capture->range, activity->begin_ns, activity->end_ns))
		return;
	if (lanes->nr_slices == MAX_SLICES) {
		sort(lanes);
		thin(lanes);
	}
	lanes->slices[lanes->nr_slices++] = (struct slice){
		.begin_ns = activity->begin_ns,
		.end_ns = activity->end_ns,
		.count = kind == LOSSES ? activity->value : 1,
		.longest_ns = activity->end_ns - activity->begin_ns,
		.kind = kind,
		.lane = find_lane(lanes->lanes[kind], activity->name,
				  kind == JOBS ? activity->pid : 0),
		.unsure = activity->flags & (HWCPC_ACTIVITY_NO_BEGIN | HWCPC_ACTIVITY_NO_END),
	};
}

static void take_ended(struct lanes *lanes, uint64_t until_ns)
{
	for (enum kind kind = 0; kind < NR_PAIRED; kind++) {
		struct hwcpc_activity *activity;
		int ret = 0;

		while (lanes->pairings[kind] &&
		       (ret = hwcpc_pairing_next(lanes->pairings[kind], until_ns, &activity)) > 0) {
			bool is_loss = activity->kind == HWCPC_ACTIVITY_LOSS;

			/* Every pairing tells of each loss. */
			if (activity->ended && (!is_loss || kind == JOBS))
				add_slice(lanes, is_loss ? LOSSES : kind, activity);
		}
		if (ret < 0)
			give_up(lanes, kind);
	}
}

static void add_event(struct lanes *lanes, const struct hwcpc_event_record *event)
{
	struct hwcpc_span span = { event, event->record.size };
	struct hwcpc_activity instant = {
		.name = hwcpc_event_name(event),
		.begin_ns = event->time_ns,
		.end_ns = event->time_ns,
	};

	if (event->kind == HWCPC_EVENT_MARK || event->kind == HWCPC_EVENT_FRAME) {
		add_slice(lanes, MARKS, &instant);
	} else if (event->kind == HWCPC_EVENT_TRACEPOINT) {
		add_slice(lanes, TRACEPOINTS, &instant);
	} else if (event->kind == HWCPC_EVENT_TRIGGER) {
		add_slice(lanes, TRIGGERS, &instant);
	} else {
		for (enum kind kind = 0; kind < NR_PAIRED; kind++)
			if (lanes->pairings[kind] && hwcpc_pairing_add(lanes->pairings[kind], span))
				give_up(lanes, kind);
	}
	if (++lanes->events % EVENT_LAG == 0) {
		take_ended(lanes, lanes->settled_ns);
		lanes->settled_ns = event->time_ns;
	}
}

void lanes_add(struct lanes *lanes, struct hwcpc_span span)
{
	const struct hwcpc_record *record;

	while (lanes->events != capture_events(lanes->capture) && (record = hwcpc_span_next(&span)))
		if (record->type == HWCPC_RECORD_EVENT)
			add_event(lanes, (const void *)record);
}

/* Writes the lane of @slice, which is its first, and returns the slice after its last. */
static const struct slice *json_lane(struct json *json, const struct lanes *lanes,
				     const struct slice *slice)
{
	static const char *const nouns[NR_KINDS] = {
		"job", "region", "span", "mark", "tracepoint", "trigger", "lost event"
	};
	const struct slice *first = slice, *end = lanes->slices + lanes->nr_slices;
	const struct lane *lane = &lanes->lanes[slice->kind][slice->lane];
	uint64_t origin_ns = lanes->capture->range.origin_ns;

	json_begin(json, NULL, '{');
	json_text(json, "noun", nouns[slice->kind]);
	json_text(json, "name", lane->name ? lane->name : "all others");
	json_if_known(json, "pid", lane->pid);
	json_begin(json, "slices", '[');
	for (; slice < end && share_lane(first, slice); slice++) {
		json_key(json, NULL);
		printf("[%" PRId64 ",%" PRIu64, (int64_t)(slice->begin_ns - origin_ns),
		       slice->end_ns - slice->begin_ns);
		if (slice->count != 1 || slice->unsure)
			printf(",%" PRIu64 ",%" PRIu64 ",%d", slice->count, slice->longest_ns,
			       slice->unsure);
		putchar(']');
	}
	json_end(json, ']');
	json_end(json, '}');
	return slice;
}

void json_lanes(struct json *json, struct lanes *lanes)
{
	const struct slice *slice = lanes->slices;

	for (enum kind kind = 0; kind < NR_PAIRED; kind++)
		if (lanes->pairings[kind])
			hwcpc_pairing_finish(lanes->pairings[kind], lanes->capture->range.end_ns);
	take_ended(lanes, UINT64_MAX);
	sort(lanes);
	if (lanes->shift)
		thin(lanes);
	json_text(json, "eventFailure", lanes->failure);
	json_integer(json, "eventGrain", lanes->shift ? 1ull << lanes->shift : 0);
	json_begin(json, "lanes", '[');
	while (slice < lanes->slices + lanes->nr_slices)
		slice = json_lane(json, lanes, slice);
	json_end(json, ']');
}
