// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "window.h"

static const struct hwcpc_sample_record *as_sample(const struct hwcpc_record *record)
{
	return record->type == HWCPC_RECORD_SAMPLE ? (const void *)record : NULL;
}

/* Finds the summary, and returns when the history begins. */
static uint64_t survey(struct window *window)
{
	struct hwcpc_span rest = window->history;
	const struct hwcpc_sample_record *first = NULL;
	const struct hwcpc_record *record;

	while ((record = hwcpc_span_next(&rest))) {
		if (!first)
			first = as_sample(record);
		if (record->type == HWCPC_RECORD_SUMMARY)
			window->summary = (const void *)record;
	}
	return first ? first->begin_ns : window->summary ? window->summary->end_ns : 0;
}

static void find_samples(struct window *window, uint64_t from_ns, uint64_t to_ns)
{
	struct hwcpc_span rest = window->history;
	const struct hwcpc_record *record;

	window->begin_ns = window->summary->end_ns;
	window->end_ns = window->summary->end_ns;
	while ((record = hwcpc_span_next(&rest))) {
		const struct hwcpc_sample_record *sample = as_sample(record);

		if (record->type == HWCPC_RECORD_CLOCKS && (!window->sample_bytes || !window->clocks))
			window->clocks = (const void *)record;
		if (!sample || sample->end_ns <= from_ns)
			continue;
		if (sample->begin_ns > to_ns)
			break;
		if (!window->sample_bytes)
			window->begin_ns = sample->begin_ns;
		window->end_ns = sample->end_ns;
		window->sample_bytes += record->size;
	}
}

static int place(struct window *window, uint64_t start_ns)
{
	uint64_t oldest_ns = survey(window), at_ns = window->cause->time_ns, from_ns;

	if (!window->summary)
		return fail("the stream ended with no summary");
	/* A signal or a tracepoint can come before the first sample, or after the last. */
	if (at_ns && at_ns < start_ns)
		at_ns = start_ns;
	if (at_ns > window->summary->end_ns)
		at_ns = window->summary->end_ns;
	window->cause->time_ns = at_ns;
	if (!at_ns)
		at_ns = window->summary->end_ns;
	from_ns = at_ns - start_ns > window->before_ns ? at_ns - window->before_ns : start_ns;
	window->overwritten = oldest_ns > from_ns;
	/* If even the trigger's time has gone, what is nearest to it is saved. */
	find_samples(window, from_ns, (at_ns > oldest_ns ? at_ns : oldest_ns) + window->after_ns);
	return 0;
}

static int write_preamble(const struct window *window, struct recording *recording)
{
	struct hwcpc_span preamble = recording_preamble(recording), rest;
	struct hwcpc_stream_header *copy = must(malloc(preamble.bytes));
	struct hwcpc_record *record;
	int status;

	preamble.data = memcpy(copy, preamble.data, preamble.bytes);
	rest = (struct hwcpc_span){ copy + 1, preamble.bytes - sizeof(*copy) };
	while ((record = (struct hwcpc_record *)hwcpc_span_next(&rest))) {
		struct hwcpc_start_record *start = (void *)record;

		if (record->type == HWCPC_RECORD_CLOCKS && window->clocks)
			memcpy(record + 1, &window->clocks->record + 1,
			       sizeof(*window->clocks) - sizeof(*record));
		if (record->type == HWCPC_RECORD_START) {
			start->start_ns = window->begin_ns;
			start->flags &= ~HWCPC_START_OVERWRITES;
		}
		reseal(record);
	}
	status = recording_write_preamble(recording, preamble);
	free(copy);
	return status;
}

static bool is_trigger(const struct hwcpc_record *record)
{
	return record->type == HWCPC_RECORD_EVENT &&
	       ((const struct hwcpc_event_record *)record)->kind == HWCPC_EVENT_TRIGGER;
}

/* The session's own trigger need not have been the first, so the cause takes its place. */
static int write_records(const struct window *window, struct merge *merge)
{
	const struct cause *cause = window->cause;
	struct hwcpc_event_record event = { .time_ns = cause->time_ns, .kind = HWCPC_EVENT_TRIGGER };
	uint64_t trigger[HWCPC_MAX_EVENT_BYTES / sizeof(uint64_t)];
	struct hwcpc_span rest = window->history;
	const struct hwcpc_record *record;
	bool pending = cause->time_ns, done = !window->sample_bytes;
	int status = 0;

	hwcpc_event_write(trigger, &event, cause->name, cause->detail);
	merge->from_ns = window->begin_ns;
	merge_expect(merge, window->end_ns);
	while (!status && !done && (record = hwcpc_span_next(&rest))) {
		done = as_sample(record) && record_time(record) == window->end_ns;
		if (pending && (done || record_time(record) > cause->time_ns)) {
			pending = false;
			status = cause->time_ns < window->begin_ns ?
				 sink_add(merge->sink, span_of((void *)trigger)) :
				 merge_add(merge, (void *)trigger);
		}
		if (!status && !is_trigger(record))
			status = merge_add(merge, record);
	}
	return status || sink_flush(merge->sink);
}

/* What the samples do not tell, which is cost and jitter, is the window's share of the run's. */
static int write_summary(const struct window *window, struct sink *sink)
{
	const struct hwcpc_stats *run = &window->summary->stats;
	uint64_t stretched = sink->tally.flagged[__builtin_ctz(HWCPC_SAMPLE_STRETCHED)];
	double share = run->samples ? (double)sink->tally.samples / run->samples : 0;
	struct hwcpc_summary_record summary = *window->summary;

	summary.record.size = sizeof(summary);
	summary.end_ns = window->end_ns;
	summary.stats = (struct hwcpc_stats){
		.samples = sink->tally.samples,
		.dumps = llround(run->dumps * share),
		.ring_full = run->ring_full < stretched ? run->ring_full : stretched,
		.failed = sink->tally.flagged[__builtin_ctz(HWCPC_SAMPLE_FAILED)],
		.bytes = window->sample_bytes,
		.cpu_ns = llround(run->cpu_ns * share),
		.jitter_sum_ns = llround(run->jitter_sum_ns * share),
		.jitter_max_ns = run->jitter_max_ns,
		.events = sink->events,
		.events_lost = sink->events_lost,
		.cuts_skipped = ceil(run->cuts_skipped * share),
	};
	summary.stats.late = stretched - summary.stats.ring_full;
	reseal(&summary.record);
	return sink_write(sink, span_of(&summary.record));
}

int window_write(struct window *window, struct recording *recording)
{
	return place(window, hwcpc_reader_start(recording->reader)->start_ns) ||
	       write_preamble(window, recording) || write_records(window, &recording->merge) ||
	       write_summary(window, &recording->sink);
}
