// SPDX-License-Identifier: MIT
#include <string.h>

#include <hwcpc/events.h>

#include "command.h"
#include "runs.h"

static void advance(struct runs *runs)
{
	if (runs->next == runs->phase)
		return;
	runs->leave(runs->owner, runs->next);
	runs->phase = runs->next;
}

static void add_event(struct runs *runs, const struct hwcpc_event_record *event)
{
	enum run_phase next = RUN_SETTLING;

	if (event->kind == HWCPC_EVENT_REGION_BEGIN)
		next = RUN_WORKING;
	else if (event->kind == HWCPC_EVENT_REGION_END)
		next = RUN_BETWEEN;
	else if (event->kind != HWCPC_EVENT_MARK)
		return;
	/* A mark reaches every session, so there may be those of another 'hwcpc stat'. */
	if (strcmp(hwcpc_event_name(event), next == RUN_SETTLING ? RUN_EXIT_MARK : RUN_REGION) != 0 ||
	    event->time_ns < runs->from_ns || (runs->has_pid && event->pid != runs->pid))
		return;
	runs->pid = event->pid;
	runs->has_pid = true;
	advance(runs);
	runs->next = next;
	runs->next_ns = event->time_ns;
	/* The command did not wait for this sample to end, and may have worked in it. */
	if (next == RUN_WORKING && event->value == HWCPC_MARK_UNCUT)
		advance(runs);
}

static int take_timeless(const struct runs *runs, const struct hwcpc_sample_record *sample)
{
	size_t bytes = sample->record.size;
	struct hwcpc_sample_record *copy = memcpy(must(malloc(bytes)), sample, bytes);
	int status;

	copy->begin_ns = copy->end_ns;
	if (runs->has_cycles && bytes >= sizeof(*copy) + sizeof(uint64_t))
		memset(copy + 1, 0, sizeof(uint64_t));
	status = runs->take(runs->owner, (struct hwcpc_span){ copy, bytes });
	free(copy);
	return status;
}

static int add_sample(struct runs *runs, const struct hwcpc_sample_record *sample)
{
	bool works = !(sample->flags & (HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_OFF | HWCPC_SAMPLE_UNKNOWN));
	int status = 0;

	if (runs->phase == RUN_BEFORE)
		runs->shared |= works;
	/* Others' work goes on meanwhile, and would swell the rates if it took no time. */
	if (runs->phase == RUN_SETTLING && !(runs->shared && works))
		status = take_timeless(runs, sample);
	else if (runs->phase != RUN_BETWEEN)
		status = runs->take(runs->owner, (struct hwcpc_span){ sample, sample->record.size });
	if (sample->end_ns >= runs->next_ns)
		advance(runs);
	return status;
}

int runs_add(struct runs *runs, struct hwcpc_span span)
{
	const struct hwcpc_record *record;
	int status = 0;

	while (!status && (record = hwcpc_span_next(&span))) {
		if (record->type == HWCPC_RECORD_EVENT)
			add_event(runs, (const void *)record);
		else if (record->type == HWCPC_RECORD_SAMPLE && record->source == HWCPC_LAYOUT_GPU)
			status = add_sample(runs, (const void *)record);
	}
	return status;
}
