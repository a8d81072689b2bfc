// SPDX-License-Identifier: MIT
/* Makes a stream from another tool's raw dumps, with the code that the module packs with. */
#include <hwcpc.h>

#include "error.h"
#include "note.h"
#include "reader.h"
#include "selection.h"
#include "source/interval.h"
#include "source/mali.h"
#include "source/record.h"
#include "view.h"

struct hwcpc_writer {
	struct hwcpc_mali_map map;
	struct hwcpc_layout layout;
	struct hwcpc_intervals intervals;
	bool finished;
	u8 *data;
	size_t bytes;
	size_t capacity;
};

static int choose_counters(struct hwcpc_writer *writer, const struct hwcpc_writer_options *options)
{
	struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS];
	char message[HWCPC_MESSAGE_BYTES];
	int count = 0, err;
	const char *fault;

	if (options->selection) {
		err = hwcpc_view_check_gpu(hwcpc_selection_view(options->selection), options->gpu);
		count = err ? err : hwcpc_selection_natives(options->selection, ids);
		if (count < 0)
			return count;
	}
	err = hwcpc_mali_check(options->gpu, message);
	if (!err) {
		hwcpc_mali_map_flat(&writer->map, options->gpu, false);
		err = hwcpc_mali_layout(&writer->layout, &writer->map, ids, count, message);
	}
	if (err)
		return hwcpc_fail(-err, "%s", message);
	fault = hwcpc_gpu_fault(options->gpu);
	if (fault)
		return hwcpc_fail(EINVAL, "%s", fault);
	writer->layout.nr_clocks = options->nr_clocks;
	return 0;
}

static int write_preamble(struct hwcpc_writer *writer, const struct hwcpc_writer_options *options)
{
	u64 preamble[(HWCPC_OPENING_BYTES + sizeof(struct hwcpc_start_record)) / sizeof(u64)];
	size_t bytes = hwcpc_record_opening(preamble, options->gpu, &writer->layout);
	struct hwcpc_start_record *start = (void *)((u8 *)preamble + bytes);

	*start = (struct hwcpc_start_record){
		.start_ns = options->start_ns,
		.period_ns = options->period_ns,
	};
	bytes += hwcpc_record_seal(start, HWCPC_RECORD_START, 0, sizeof(*start));
	writer->data = hwcpc_note_selection(preamble, &bytes, options->selection);
	writer->bytes = bytes;
	writer->capacity = bytes;
	return writer->data ? 0 : hwcpc_negative(errno);
}

int hwcpc_writer_open(struct hwcpc_writer **out, const struct hwcpc_writer_options *given)
{
	struct hwcpc_writer_options options;
	struct hwcpc_writer *writer;
	int err;

	err = hwcpc_copy_options(&options, sizeof(options), given);
	if (err)
		return err;
	if (!options.gpu)
		return hwcpc_fail(EINVAL, "a writer needs the GPU's description");
	if (options.nr_clocks > 1)
		return hwcpc_fail(EINVAL, "a raw dump has one clock at most");
	if (options.period_ns > HWCPC_MAX_PERIOD_NS)
		return hwcpc_fail(EINVAL, "the period is longer than an hour");
	writer = calloc(1, sizeof(*writer));
	if (!writer)
		return hwcpc_fail(ENOMEM, "out of memory");

	err = choose_counters(writer, &options);
	if (!err && hwcpc_intervals_init(&writer->intervals, &writer->layout, options.period_ns))
		err = hwcpc_fail(ENOMEM, "out of memory");
	if (!err)
		err = write_preamble(writer, &options);
	if (err) {
		hwcpc_writer_close(writer);
		return err;
	}
	hwcpc_intervals_begin(&writer->intervals, options.start_ns);
	*out = writer;
	return 0;
}

void hwcpc_writer_close(struct hwcpc_writer *writer)
{
	if (!writer)
		return;
	hwcpc_intervals_release(&writer->intervals);
	free(writer->data);
	free(writer);
}

static int make_room(struct hwcpc_writer *writer, size_t bytes)
{
	size_t capacity = 2 * (writer->bytes + bytes);
	u8 *data;

	if (writer->finished)
		return hwcpc_fail(EINVAL, "the stream is finished");
	if (writer->capacity - writer->bytes >= bytes)
		return 0;
	data = realloc(writer->data, capacity);
	if (!data)
		return hwcpc_fail(ENOMEM, "out of memory");
	writer->data = data;
	writer->capacity = capacity;
	return 0;
}

static int convert_dump(const struct hwcpc_writer *writer, const struct hwcpc_raw_dump *raw,
			struct hwcpc_dump *dump, bool *wide)
{
	size_t count = (size_t)writer->map.nr_positions * writer->map.slots;
	u64 bits = 0;

	*dump = (struct hwcpc_dump){
		.end_ns = writer->intervals.begin_ns + raw->duration_ns,
		.cycles = (const u64 *)&raw->cycles,
		.flags = raw->flags,
		.state = raw->state,
	};
	if ((raw->flags & ~HWCPC_SAMPLE_INEXACT) || raw->state >= 2 * HWCPC_STATE_PROTECTED)
		return hwcpc_fail(EINVAL, "a raw dump has an unknown flag or state");
	if (dump->end_ns < raw->duration_ns)
		return hwcpc_fail(ERANGE, "the dumps last longer than 2^64 ns");
	if (raw->flags & HWCPC_SAMPLE_FAILED)
		return 0;
	if (!raw->values)
		return hwcpc_fail(EINVAL, "a raw dump that did not fail needs values");

	for (size_t i = 0; i < count; i++)
		bits |= raw->values[i];
	if (bits > HWCPC_MAX_VALUE)
		return hwcpc_fail(ERANGE, "a raw value is 2^56 or more");
	*wide = bits > U32_MAX;
	dump->values = (const u64 *)raw->values;
	if (hwcpc_mali_quiet(dump->values, writer->map.slots))
		dump->flags |= HWCPC_SAMPLE_IDLE;
	return 0;
}

int hwcpc_writer_add(struct hwcpc_writer *writer, const struct hwcpc_raw_dump *given)
{
	struct hwcpc_raw_dump raw;
	struct hwcpc_dump dump;
	bool wide = false;
	int err;

	err = hwcpc_copy_options(&raw, sizeof(raw), given);
	if (!err)
		err = convert_dump(writer, &raw, &dump, &wide);
	if (!err)
		err = make_room(writer, writer->intervals.max_bytes);
	if (err)
		return err;
	/* The packer judges the width by the values' sum, which huge ones could wrap. */
	if (wide)
		hwcpc_intervals_hold(&writer->intervals, &dump);
	writer->bytes += hwcpc_intervals_emit(&writer->intervals, wide ? NULL : &dump,
					      writer->data + writer->bytes);
	return 0;
}

int hwcpc_writer_finish(struct hwcpc_writer *writer)
{
	int err = make_room(writer, sizeof(struct hwcpc_summary_record));

	if (err)
		return err;
	writer->bytes += hwcpc_intervals_summary(&writer->intervals, 0, "",
						 writer->data + writer->bytes);
	writer->finished = true;
	return 0;
}

const void *hwcpc_writer_take(struct hwcpc_writer *writer, size_t *bytes)
{
	*bytes = writer->bytes;
	writer->bytes = 0;
	return writer->data;
}
