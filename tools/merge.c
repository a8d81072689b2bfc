// SPDX-License-Identifier: MIT
#include "command.h"
#include "merge.h"

uint64_t record_time(const struct hwcpc_record *record)
{
	if (record->type == HWCPC_RECORD_SAMPLE)
		return ((const struct hwcpc_sample_record *)record)->end_ns;
	if (record->type == HWCPC_RECORD_EVENT)
		return ((const struct hwcpc_event_record *)record)->time_ns;
	return 0;
}

void merge_release(struct merge *merge)
{
	in_force_release(&merge->held);
}

static int pass_on(struct merge *merge, const struct hwcpc_record *record)
{
	bool is_event = record->type == HWCPC_RECORD_EVENT;

	if (merge->begun)
		return sink_add(merge->sink, span_of(record));
	if (record_time(record) + is_event <= merge->from_ns) {
		if (is_event)
			in_force_add(&merge->held, (const void *)record);
		return 0;
	}
	merge->begun = true;
	for (size_t i = 0; i < merge->held.count; i++)
		if (sink_add(merge->sink, span_of(&merge->held.events[i]->record)))
			return EXIT_FAILURE;
	return sink_add(merge->sink, span_of(record));
}

void merge_expect(struct merge *merge, uint64_t until_ns)
{
	merge->until_ns = until_ns;
	merge->drained = !merge->tracer;
}

static int read_tracer(struct merge *merge)
{
	int ret;

	/* The sink may still point at the events that the tracer gave last. */
	if (merge->traced.data && sink_flush(merge->sink))
		return EXIT_FAILURE;
	ret = hwcpc_tracer_read(merge->tracer, &merge->traced, merge->until_ns);
	if (ret > 0)
		return 0;
	merge->traced = (struct hwcpc_span){ 0 };
	merge->drained = true;
	if (!ret)
		return 0;
	sink_erase_progress(merge->sink);
	return fail_library();
}

int merge_add(struct merge *merge, const struct hwcpc_record *record)
{
	/* An event at the very end of a sample is the next one's. */
	uint64_t before_ns = record_time(record) + (record->type == HWCPC_RECORD_EVENT);
	int status = 0;

	while (!status && (merge->traced.bytes || !merge->drained)) {
		if (!merge->traced.bytes)
			status = read_tracer(merge);
		else if (record_time(merge->traced.data) < before_ns)
			status = pass_on(merge, hwcpc_span_next(&merge->traced));
		else
			break;
	}
	return status ? status : pass_on(merge, record);
}

static int write_summary(struct sink *sink, const struct hwcpc_summary_record *given)
{
	struct hwcpc_summary_record summary = *given;

	summary.record.size = sizeof(summary);
	summary.stats.events = sink->events;
	if (summary.stats.events_lost < sink->events_lost)
		summary.stats.events_lost = sink->events_lost;
	reseal(&summary.record);
	return sink_write(sink, span_of(&summary.record));
}

int merge_write(struct merge *merge, struct hwcpc_span records)
{
	const struct hwcpc_record *record;
	uint64_t until_ns = 0;

	if (!merge->tracer)
		return sink_write(merge->sink, records);
	for (struct hwcpc_span rest = records; (record = hwcpc_span_next(&rest));)
		if (record_time(record) > until_ns)
			until_ns = record_time(record);
	merge_expect(merge, until_ns);
	while ((record = hwcpc_span_next(&records))) {
		if (record->type == HWCPC_RECORD_SUMMARY)
			return write_summary(merge->sink, (const void *)record);
		if (merge_add(merge, record))
			return EXIT_FAILURE;
	}
	return sink_flush(merge->sink);
}
