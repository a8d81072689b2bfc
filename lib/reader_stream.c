// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "reader_stream.h"

#define MAGIC_BYTES		(sizeof(HWCPC_MAGIC) - 1)
#define TERMINATED(field)	memchr(field, 0, sizeof(field))

static int damaged(const struct hwcpc_stream *stream, const char *fault)
{
	return hwcpc_fail(EBADMSG, "the capture is damaged at byte %" PRIu64 ": %s", stream->offset,
			  fault);
}

static bool begins_with(struct hwcpc_span input, const char *text)
{
	return input.bytes >= strlen(text) && !memcmp(input.data, text, strlen(text));
}

static void advance(struct hwcpc_stream *stream, struct hwcpc_span *input, size_t bytes)
{
	input->data = (const char *)input->data + bytes;
	input->bytes -= bytes;
	stream->offset += bytes;
}

/* Judges as much of the header as there is. */
static int check_header(struct hwcpc_span input)
{
	const struct hwcpc_stream_header *header = input.data;

	if (begins_with(input, "\211HWCPC\n") || begins_with(input, "\211HWCPC\r\r"))
		return hwcpc_fail(EBADMSG, "%s%s", "the capture's line ends were translated: ",
				  "copy it as binary, as with adb exec-out or adb pull");
	if (memcmp(input.data, HWCPC_MAGIC, input.bytes < MAGIC_BYTES ? input.bytes : MAGIC_BYTES))
		return hwcpc_fail(EBADMSG, "not an hwcpc capture");
	if (input.bytes < sizeof(*header))
		return 0;
	if (header->version > HWCPC_FORMAT_VERSION)
		return hwcpc_fail(EBADMSG,
				  "the capture has format version %u: update hwcpc, which reads %u",
				  header->version, HWCPC_FORMAT_VERSION);
	if (!header->version || header->reserved)
		return hwcpc_fail(EBADMSG, "the capture's header is damaged at byte %d",
				  header->version ? 12 : 8);
	return 0;
}

static bool possible_size(uint32_t size)
{
	return !(size % 8) && size >= sizeof(struct hwcpc_record) && size <= HWCPC_MAX_RECORD_BYTES;
}

/* The size that this version of the format gives a record of fixed size, or its fixed part. */
static size_t fixed_bytes(uint32_t type)
{
	static const uint16_t sizes[] = {
		[HWCPC_RECORD_GPU] = sizeof(struct hwcpc_gpu_record),
		[HWCPC_RECORD_LAYOUT] = sizeof(struct hwcpc_layout_record),
		[HWCPC_RECORD_START] = sizeof(struct hwcpc_start_record),
		[HWCPC_RECORD_SAMPLE] = sizeof(struct hwcpc_sample_record),
		[HWCPC_RECORD_CLOCKS] = sizeof(struct hwcpc_clocks_record),
		[HWCPC_RECORD_SUMMARY] = sizeof(struct hwcpc_summary_record),
		[HWCPC_RECORD_EVENT] = sizeof(struct hwcpc_event_record),
	};

	return type < sizeof(sizes) / sizeof(*sizes) ? sizes[type] : 0;
}

static const char *size_fault(struct hwcpc_span input)
{
	const struct hwcpc_record *record = input.data;

	if (begins_with(input, HWCPC_MAGIC))
		return "another capture begins here";
	return record->size > HWCPC_MAX_RECORD_BYTES ? "a record is longer than 1 MiB" :
						       "a record has an impossible size";
}

/* Whether @input begins with a whole record. If it cannot, or a wrong one, sets @fault. */
static inline bool whole_record(const struct hwcpc_stream *stream, struct hwcpc_span input,
				const char **fault)
{
	const struct hwcpc_record *record = input.data;

	if (input.bytes < sizeof(*record))
		return false;
	if (!possible_size(record->size))
		*fault = size_fault(input);
	else if (record->size > input.bytes)
		return false;
	else if (stream->loops && stream->loops->check(record))
		*fault = "a record does not match its check word";
	else
		return true;
	return false;
}

/* The checks that are the same in the preamble and after it. */
static const char *record_fault(const struct hwcpc_record *record)
{
	const char *end = (const char *)record + record->size;
	bool is_event = record->type == HWCPC_RECORD_EVENT;
	const char *text = (const char *)record +
			   (is_event ? sizeof(struct hwcpc_event_record) : sizeof(*record));

	if (record->size < fixed_bytes(record->type))
		return "a record is too short for its type";
	for (int strings = 0; (is_event || record->type == HWCPC_RECORD_NOTE) && strings < 2; strings++) {
		text = memchr(text, 0, end - text);
		if (!text)
			return is_event ? "an event's text has no end" : "a note's text has no end";
		text++;
	}
	return NULL;
}

const struct hwcpc_stream_layout *hwcpc_stream_layout(const struct hwcpc_stream *stream,
						      uint32_t id)
{
	for (size_t i = 0; i < stream->nr_layouts; i++)
		if (stream->layouts[i].id == id)
			return &stream->layouts[i];
	return NULL;
}

static struct hwcpc_stream_layout *layout_of(struct hwcpc_stream *stream, uint32_t id)
{
	return (struct hwcpc_stream_layout *)hwcpc_stream_layout(stream, id);
}

const char *hwcpc_gpu_fault(const struct hwcpc_gpu_info *gpu)
{
	if (!TERMINATED(gpu->node) || !TERMINATED(gpu->release) || !TERMINATED(gpu->model))
		return "a name in the GPU's description has no end";
	if (gpu->l2_slices > HWCPC_MAX_INSTANCES)
		return "the GPU has more than " HWCPC_DIGITS(HWCPC_MAX_INSTANCES) " L2 slices";
	if (gpu->block_slots > HWCPC_MAX_COUNTERS)
		return "the GPU has more than " HWCPC_DIGITS(HWCPC_MAX_COUNTERS) " slots in a block";
	if (gpu->bus_bits % 8)
		return "the GPU's bus is not a whole number of bytes wide";
	return NULL;
}

static const char *accept_gpu(struct hwcpc_stream *stream, const struct hwcpc_gpu_record *record)
{
	if (stream->gpu_offset)
		return "the GPU is described twice";
	stream->gpu_offset = stream->offset;
	return hwcpc_gpu_fault(&record->gpu);
}

static const char *accept_layout(struct hwcpc_stream *stream,
				 const struct hwcpc_layout_record *layout)
{
	const char *fault = hwcpc_layout_fault(layout);

	if (fault)
		return fault;
	if (hwcpc_stream_layout(stream, layout->record.source))
		return "two layouts have the same id";
	if (stream->nr_layouts == HWCPC_MAX_LAYOUTS)
		return "there are more than " HWCPC_DIGITS(HWCPC_MAX_LAYOUTS) " layouts";
	stream->layouts[stream->nr_layouts++] = (struct hwcpc_stream_layout){
		.id = layout->record.source,
		.offset = stream->offset,
		.shape = hwcpc_layout_shape(layout),
	};
	return NULL;
}

static const char *accept_start(struct hwcpc_stream *stream, const struct hwcpc_start_record *start)
{
	struct hwcpc_stream_layout *layout = layout_of(stream, HWCPC_LAYOUT_GPU);
	const struct hwcpc_gpu_record *gpu = (const void *)(stream->preamble + stream->gpu_offset);

	if (!stream->gpu_offset || !layout)
		return "the preamble lacks the GPU or its layout";
	if (!TERMINATED(start->interface) || !TERMINATED(start->reason))
		return "a text in the start record has no end";
	layout->begun = !(start->flags & HWCPC_START_OVERWRITES);
	layout->next_ns = start->start_ns;
	stream->start_offset = stream->offset;
	return hwcpc_topology_fault(&gpu->gpu, (const void *)(stream->preamble + layout->offset));
}

static const char *accept_in_preamble(struct hwcpc_stream *stream,
				      const struct hwcpc_record *record)
{
	const char *fault = record_fault(record);

	if (fault)
		return fault;
	if (stream->offset + record->size > HWCPC_MAX_PREAMBLE_BYTES)
		return "the preamble is longer than 4 MiB";
	switch (record->type) {
	case HWCPC_RECORD_GPU:
		return accept_gpu(stream, (const void *)record);
	case HWCPC_RECORD_LAYOUT:
		return accept_layout(stream, (const void *)record);
	case HWCPC_RECORD_START:
		return accept_start(stream, (const void *)record);
	case HWCPC_RECORD_SAMPLE:
	case HWCPC_RECORD_SUMMARY:
		return "the preamble has no start record";
	default:
		return NULL;
	}
}

static int keep_in_preamble(struct hwcpc_stream *stream, struct hwcpc_span *input, size_t bytes)
{
	size_t needed = stream->preamble_bytes + bytes;

	if (needed > stream->preamble_capacity) {
		unsigned char *preamble = realloc(stream->preamble, 2 * needed);

		if (!preamble)
			return hwcpc_fail(ENOMEM, "out of memory");
		stream->preamble = preamble;
		stream->preamble_capacity = 2 * needed;
	}
	memcpy(stream->preamble + stream->preamble_bytes, input->data, bytes);
	stream->preamble_bytes = needed;
	advance(stream, input, bytes);
	return 0;
}

int hwcpc_stream_take_preamble(struct hwcpc_stream *stream, struct hwcpc_span *input)
{
	const char *fault = NULL;
	int ret = 0;

	if (!stream->offset) {
		if (input->bytes < sizeof(struct hwcpc_stream_header))
			return 0;
		ret = check_header(*input);
		if (!ret)
			ret = keep_in_preamble(stream, input, sizeof(struct hwcpc_stream_header));
	}
	while (!ret && !stream->start_offset && whole_record(stream, *input, &fault)) {
		const struct hwcpc_record *record = input->data;

		fault = accept_in_preamble(stream, record);
		if (fault)
			break;
		ret = keep_in_preamble(stream, input, record->size);
	}
	return fault ? damaged(stream, fault) : ret;
}

static size_t sample_bytes(const struct hwcpc_stream_layout *layout,
			   const struct hwcpc_sample_record *sample)
{
	size_t bytes = hwcpc_sample_bytes(&layout->shape, sample->value_bytes);

	if (sample->extras & HWCPC_EXTRA_STATES)
		bytes += (layout->shape.nr_instances + 7) & ~(size_t)7;
	return bytes;
}

static inline const char *accept_sample(struct hwcpc_stream *stream,
					const struct hwcpc_sample_record *sample)
{
	struct hwcpc_stream_layout *layout = layout_of(stream, sample->record.source);

	if (!layout)
		return "a sample's layout is not in the preamble";
	if (sample->value_bytes != 4 && sample->value_bytes != 8 && sample->value_bytes)
		return "a sample's values have an impossible width";
	if (sample->record.size < sample_bytes(layout, sample))
		return "a sample is too short for its layout";
	if (sample->flags & HWCPC_SAMPLE_UNKNOWN && sample->value_bytes)
		return "an unknown sample has values";
	if (sample->begin_ns != layout->next_ns && layout->begun)
		return "a sample does not begin where the one before it ends";
	if (sample->end_ns < sample->begin_ns)
		return "a sample ends before it begins";
	layout->begun = true;
	layout->next_ns = sample->end_ns;
	return NULL;
}

static const char *accept_summary(struct hwcpc_stream *stream,
				  const struct hwcpc_summary_record *summary)
{
	if (!TERMINATED(summary->message))
		return "the summary's message has no end";
	if (summary->end_ns != layout_of(stream, HWCPC_LAYOUT_GPU)->next_ns)
		return "the samples do not end where the summary says";
	stream->summary = *summary;
	stream->ended = true;
	return NULL;
}

static const char *accept_other(struct hwcpc_stream *stream, const struct hwcpc_record *record)
{
	const char *fault = record_fault(record);

	if (fault)
		return fault;
	switch (record->type) {
	case HWCPC_RECORD_GPU:
	case HWCPC_RECORD_LAYOUT:
	case HWCPC_RECORD_START:
		return "a record of the preamble comes after it";
	case HWCPC_RECORD_SUMMARY:
		return accept_summary(stream, (const void *)record);
	case HWCPC_RECORD_EVENT:
		stream->events++;
		return NULL;
	default:
		return NULL;
	}
}

int hwcpc_stream_take(struct hwcpc_stream *stream, struct hwcpc_span *input, size_t limit,
		      struct hwcpc_span *records)
{
	struct hwcpc_span rest = *input;
	size_t stop = rest.bytes > limit ? rest.bytes - limit : 0;
	const char *fault = NULL;

	if (stream->ended && rest.bytes)
		fault = "more follows its closing summary, as when two captures are joined";
	while (!stream->ended && rest.bytes > stop && whole_record(stream, rest, &fault)) {
		const struct hwcpc_record *record = rest.data;

		if (record->type == HWCPC_RECORD_SAMPLE &&
		    record->size >= sizeof(struct hwcpc_sample_record))
			fault = accept_sample(stream, rest.data);
		else
			fault = accept_other(stream, record);
		if (fault)
			break;
		rest.data = (const char *)record + record->size;
		rest.bytes -= record->size;
	}
	*records = (struct hwcpc_span){ input->data, input->bytes - rest.bytes };
	advance(stream, input, records->bytes);
	return fault && !records->bytes ? damaged(stream, fault) : 0;
}

/* The size that the record at the start of @rest would usually have, or 0. */
static size_t usual_bytes(const struct hwcpc_stream *stream, struct hwcpc_span rest)
{
	const struct hwcpc_sample_record *sample = rest.data;
	const struct hwcpc_stream_layout *layout;

	if (sample->record.type == HWCPC_RECORD_LAYOUT)
		return 0;
	if (sample->record.type != HWCPC_RECORD_SAMPLE)
		return fixed_bytes(sample->record.type);
	layout = hwcpc_stream_layout(stream, sample->record.source);
	return layout && rest.bytes >= sizeof(*sample) ? sample_bytes(layout, sample) : 0;
}

/*
 * A record that runs past the end was cut, or its size is damaged. It is the latter if a smaller
 * size satisfies its check word. Small counts can do that by chance, so that size must also be the
 * usual one, or have a sound record after it.
 */
static bool size_is_damaged(const struct hwcpc_stream *stream, struct hwcpc_span rest)
{
	const struct hwcpc_record *record = rest.data;
	const uint32_t *words = rest.data;
	const char *fault;
	size_t usual;
	uint32_t sum;

	if (rest.bytes < sizeof(*record))
		return false;
	usual = usual_bytes(stream, rest);
	sum = record->type;
	for (size_t size = sizeof(*record); size <= rest.bytes; size += 8) {
		struct hwcpc_span after = { (const char *)rest.data + size, rest.bytes - size };

		sum += words[size / 4 - 2] + words[size / 4 - 1];
		if ((uint32_t)(sum + size))
			continue;
		if (size == usual)
			return true;
		/* One look only, which keeps the search linear. */
		if (size > usual)
			return whole_record(stream, after, &fault);
	}
	return false;
}

int hwcpc_stream_finish(const struct hwcpc_stream *stream, struct hwcpc_span rest)
{
	if (!stream->offset) {
		int ret = rest.bytes ? check_header(rest) :
				       hwcpc_fail(EBADMSG, "the capture is empty");

		if (ret)
			return ret;
	}
	if (size_is_damaged(stream, rest))
		return damaged(stream, "a record has the wrong size");
	if (!stream->start_offset)
		return hwcpc_fail(EBADMSG,
				  "the capture is cut at byte %" PRIu64 ", within its preamble",
				  stream->offset + rest.bytes);
	return 0;
}
