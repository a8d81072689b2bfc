// SPDX-License-Identifier: MIT
#include <string.h>

#include "sim_stream.h"

#define PADDED(bytes) (((bytes) + 7) / 8 * 8)

static void take_layout(struct sim_stream *stream, const struct hwcpc_layout_record *layout)
{
	const struct hwcpc_layout_block *block = (const void *)(layout + 1);
	const uint32_t *countables = (const void *)(block + layout->nr_blocks);

	stream->layout = layout;
	for (uint32_t left = layout->nr_blocks; left; left--, countables += block++->nr_countables) {
		for (uint32_t instance = 0; instance < HWCPC_MAX_INSTANCES; instance++) {
			if (!(block->instance_mask >> instance & 1))
				continue;
			SIM_CHECK(++stream->nr_rows <= SIM_MAX_ROWS &&
				  block->nr_countables <= SIM_MAX_SLOTS, "the layout is too large");
			for (uint32_t i = 0; i < block->nr_countables; i++)
				stream->counters[stream->nr_counters++] =
					(struct sim_counter){ block->block, instance, countables[i] };
		}
	}
}

static const void *values_of(const struct sim_stream *stream,
			     const struct hwcpc_sample_record *sample)
{
	return sim_sample_cycles(sample) + stream->layout->nr_clocks;
}

static const uint8_t *extras_of(const struct sim_stream *stream,
				const struct hwcpc_sample_record *sample)
{
	return (const uint8_t *)values_of(stream, sample) +
	       PADDED(stream->nr_counters * sample->value_bytes);
}

static void take_sample(struct sim_stream *stream, const struct hwcpc_sample_record *sample)
{
	const uint32_t empty = HWCPC_SAMPLE_UNKNOWN | HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_OFF;
	size_t number = stream->nr_samples, bytes;
	uint64_t period_ns;

	SIM_CHECK(stream->start && stream->layout, "a sample is in the preamble");
	period_ns = stream->start->period_ns;
	bytes = extras_of(stream, sample) - (const uint8_t *)sample +
		(sample->extras & HWCPC_EXTRA_STATES ? PADDED(stream->nr_rows) : 0);

	SIM_CHECK(sample->record.size == bytes, "sample %zu has %u bytes, not %zu", number,
		  sample->record.size, bytes);
	SIM_CHECK(sample->begin_ns == stream->end_ns && sample->end_ns >= sample->begin_ns,
		  "sample %zu is from %llu to %llu, after one that ended at %llu", number,
		  sample->begin_ns, sample->end_ns, (unsigned long long)stream->end_ns);
	SIM_CHECK(sample->flags & HWCPC_SAMPLE_STRETCHED || !period_ns ||
		  sim_sample_ns(sample) <= period_ns * 3 / 2,
		  "sample %zu is long but not flagged as stretched", number);
	SIM_CHECK(__builtin_popcount(sample->flags & empty) <= !sample->value_bytes,
		  "sample %zu has flags %#x with %u-byte values", number, sample->flags,
		  sample->value_bytes);
	SIM_CHECK(number < SIM_MAX_SAMPLES, "too many samples to keep");

	stream->samples[stream->nr_samples++] = sample;
	stream->end_ns = sample->end_ns;
}

static void take_summary(struct sim_stream *stream, const struct hwcpc_summary_record *summary)
{
	const struct hwcpc_stats *stats = &summary->stats;
	size_t stretched = sim_stream_count(stream, HWCPC_SAMPLE_STRETCHED), bytes = 0;

	for (size_t i = 0; i < stream->nr_samples; i++)
		bytes += stream->samples[i]->record.size;
	SIM_CHECK(summary->end_ns == stream->end_ns && stream->end_ns <= sim_now_ns(),
		  "the summary ends at the wrong time");
	SIM_CHECK(stats->samples == stream->nr_samples && stats->bytes == bytes,
		  "the summary has %llu samples in %llu bytes, the stream %zu in %zu",
		  stats->samples, stats->bytes, stream->nr_samples, bytes);
	SIM_CHECK(stats->late + stats->ring_full == stretched,
		  "the summary has %llu + %llu stretched samples, the stream %zu", stats->late,
		  stats->ring_full, stretched);
	stream->summary = summary;
}

static void take_record(struct sim_stream *stream, const struct hwcpc_record *record)
{
	const uint32_t *words = (const void *)record;
	uint32_t sum = 0;

	SIM_CHECK(record->size >= sizeof(*record) && !(record->size % 8) && !stream->summary,
		  "no record can be at byte %zu", stream->checked_bytes);
	for (size_t i = 0; i < record->size / sizeof(*words); i++)
		sum += words[i];
	SIM_CHECK(!sum, "the record at byte %zu has the wrong check word", stream->checked_bytes);

	if (record->type == HWCPC_RECORD_GPU) {
		stream->gpu = &((const struct hwcpc_gpu_record *)record)->gpu;
	} else if (record->type == HWCPC_RECORD_START) {
		stream->start = (const void *)record;
		stream->end_ns = stream->start->start_ns;
	} else if (record->type == HWCPC_RECORD_SUMMARY) {
		take_summary(stream, (const void *)record);
	} else if (record->source == HWCPC_LAYOUT_GPU && record->type == HWCPC_RECORD_LAYOUT) {
		take_layout(stream, (const void *)record);
	} else if (record->source == HWCPC_LAYOUT_GPU && record->type == HWCPC_RECORD_SAMPLE) {
		take_sample(stream, (const void *)record);
	}
}

void sim_stream_append(struct sim_stream *stream, const void *data, size_t bytes)
{
	char *kept = (char *)stream->data;

	SIM_CHECK(bytes <= sizeof(stream->data) - stream->bytes, "the stream is too long to keep");
	memcpy(kept + stream->bytes, data, bytes);
	stream->bytes += bytes;

	if (!stream->checked_bytes && stream->bytes >= sizeof(struct hwcpc_stream_header)) {
		SIM_CHECK(!memcmp(kept, HWCPC_MAGIC, strlen(HWCPC_MAGIC)), "the magic is wrong");
		stream->checked_bytes = sizeof(struct hwcpc_stream_header);
	}
	while (stream->bytes - stream->checked_bytes >= sizeof(struct hwcpc_record)) {
		const struct hwcpc_record *record = (const void *)(kept + stream->checked_bytes);

		if (record->size > stream->bytes - stream->checked_bytes)
			break;
		take_record(stream, record);
		stream->checked_bytes += record->size;
	}
}

size_t sim_stream_find(const struct sim_stream *stream, struct sim_counter counter)
{
	for (size_t i = 0; i < stream->nr_counters; i++)
		if (!memcmp(&stream->counters[i], &counter, sizeof(counter)))
			return i;
	sim_fail("the layout lacks slot %u of %s %u", counter.countable,
		 hwcpc_block_name(counter.block), counter.instance);
}

uint64_t sim_stream_value(const struct sim_stream *stream, const struct hwcpc_sample_record *sample,
			  size_t position)
{
	const void *values = values_of(stream, sample);

	if (sample->value_bytes == sizeof(uint64_t))
		return ((const uint64_t *)values)[position];
	return sample->value_bytes ? ((const uint32_t *)values)[position] : 0;
}

uint8_t sim_stream_state(const struct sim_stream *stream, const struct hwcpc_sample_record *sample,
			 size_t position)
{
	const struct sim_counter *counters = stream->counters;
	size_t row = 0;

	for (size_t i = 1; i <= position; i++)
		row += counters[i].block != counters[i - 1].block ||
		       counters[i].instance != counters[i - 1].instance;
	return sample->extras & HWCPC_EXTRA_STATES ? extras_of(stream, sample)[row] : sample->state;
}

uint64_t sim_stream_total(const struct sim_stream *stream, size_t first, size_t position)
{
	uint64_t total = 0;

	for (size_t i = first; i < stream->nr_samples; i++)
		total += sim_stream_value(stream, stream->samples[i], position);
	return total;
}

size_t sim_stream_count(const struct sim_stream *stream, uint32_t flags)
{
	size_t count = 0;

	for (size_t i = 0; i < stream->nr_samples; i++)
		count += !!(stream->samples[i]->flags & flags);
	return count;
}
