// SPDX-License-Identifier: MIT
/* Any capture is read or refused, and what is read adds up however it is divided. */
#include <hwcpc/attribution.h>
#include <hwcpc/events.h>

#include "fuzz.h"
#include "view.h"

#define KEPT_VIEWS 61

/* Ranges and intervals suit the corpus, whose samples take a millisecond. */
static const struct {
	const struct command *command;
	const char *options[5];
} commands[] = {
	{ &report_command, { "--per-core" } },
	{ &report_command, { "--json", "--per-core" } },
	{ &report_command, { "--html" } },
	{ &report_command, { "--html", "--from=1ms", "--to=3ms" } },
	{ &report_command, { "-I2ms" } },
	{ &report_command, { "--json", "-I2ms", "--from=1ms" } },
	{ &report_command, { "--by=job" } },
	{ &report_command, { "--by=process", "--json" } },
	{ &report_command, { "--by=mark", "--from=1ms", "--to=3ms" } },
	{ &report_command, { "--by=span", "--json", "--to=3ms" } },
	{ &export_command, { "-fcsv", "--per-core" } },
	{ &export_command, { "-fjson" } },
	{ &export_command, { "-fjson", "--by=job" } },
	{ &export_command, { "-fcsv", "--by=mark", "--from=2ms" } },
	{ &export_command, { "-fjson", "--events" } },
	{ &export_command, { "-fperfetto", "--rates" } },
	{ &export_command, { "-fperfetto", "--by=job", "--from=1ms", "--to=3ms" } },
	{ &export_command, { "-fopenmetrics" } },
	{ &export_command, { "-fopenmetrics", "-I2ms" } },
	{ &export_command, { "-fprometheus", "--by=process" } },
	{ &export_command, { "-fcsv", "--events" } },
	{ &diff_command, { "--json", "--fail-above=GpuCycles=3%" } },
	{ &diff_command, { "--per=region" } },
	{ &diff_command, { "--per=second" } },
};

_Static_assert(ARRAY_SIZE(commands) <= FUZZ_REPLAYED_VARIANTS, "a replay runs each command");

static struct hwcpc_db *db;

static void set_up(void)
{
	require(!hwcpc_db_open(&db));
}

static void run_command(const char *path, uint32_t variant)
{
	const char *arguments[ARRAY_SIZE(commands->options) + 2] = { path, path };
	const struct command *command = commands[variant].command;

	memcpy((void *)(arguments + 1 + (command == &diff_command)), commands[variant].options,
	       sizeof(commands->options));
	fuzz_command(command, arguments);
}

/* Most inputs have the GPU of an earlier one. NULL if it is refused. */
static struct hwcpc_view *view_of(const struct hwcpc_gpu_info *gpu)
{
	static struct {
		struct hwcpc_gpu_info gpu;
		struct hwcpc_view *view;
	} views[KEPT_VIEWS], *kept;
	const struct hwcpc_record *record = (const struct hwcpc_record *)gpu - 1;

	kept = &views[record->check % KEPT_VIEWS];
	if (kept->view && !memcmp(&kept->gpu, gpu, sizeof(*gpu))) {
		hwcpc_view_free_positions(kept->view);
		return kept->view;
	}
	hwcpc_view_close(kept->view);
	kept->view = NULL;
	kept->gpu = *gpu;
	return refused(hwcpc_view_open_gpu(&kept->view, db, gpu)) ? NULL : kept->view;
}

/* All that is sound. The spans of a reader of memory lie end to end. */
static struct hwcpc_span read_all(struct hwcpc_reader *reader, const char *input)
{
	struct hwcpc_span all = { 0 }, span;
	size_t preamble_bytes;
	int ret;

	hwcpc_reader_preamble(reader, &preamble_bytes);
	all.data = input + preamble_bytes;
	while ((ret = hwcpc_reader_read(reader, &span, 0)) == 1) {
		require(span.bytes && span.data == (const char *)all.data + all.bytes);
		all.bytes += span.bytes;
	}
	require(!refused(ret) || ret == -EBADMSG);
	return all;
}

/* Returns the number of samples, whose counts and times must add up to their total. */
static uint64_t decode(struct hwcpc_decoder *decoder, struct hwcpc_span records)
{
	const struct hwcpc_batch *batch = hwcpc_decoder_batch(decoder);
	uint64_t *sums = must(calloc(batch->nr_columns + 1, sizeof(*sums)));
	uint64_t samples = 0, duration_ns = 0;
	struct hwcpc_span again = records;
	int rows;

	while ((rows = hwcpc_decoder_decode(decoder, &records)) > 0) {
		samples += rows;
		for (int row = 0; row < rows; row++)
			duration_ns += batch->end_ns[row] - batch->begin_ns[row];
		for (size_t i = 0; i < batch->nr_columns; i++)
			for (int row = 0; batch->columns[i]->integers && row < rows; row++)
				sums[i] += batch->columns[i]->integers[row];
	}
	require(!rows && !hwcpc_decoder_add(decoder, &again));
	require(hwcpc_decoder_total(decoder)->samples == samples);
	require(batch->end_ns[0] - batch->begin_ns[0] == duration_ns);
	for (size_t i = 0; i < batch->nr_columns; i++)
		require(!batch->columns[i]->integers || batch->columns[i]->integers[0] == sums[i] ||
			batch->flags[0] & HWCPC_SAMPLE_SATURATED);
	free(sums);
	return samples;
}

struct rows {
	struct hwcpc_digest *digest;
	uint64_t count;
	uint64_t samples;
};

static int take_row(void *context, const struct hwcpc_row *row)
{
	struct rows *rows = context;

	require(strlen(row->activity->name) < HWCPC_MAX_RECORD_BYTES);
	require(row->activity->begin_ns <= row->activity->end_ns);
	rows->count++;
	rows->samples += row->samples;
	return hwcpc_digest_add(rows->digest, row);
}

static void attribute(const struct hwcpc_reader *reader, struct hwcpc_decoder *decoder,
		      struct hwcpc_span records, enum hwcpc_by by, uint64_t samples)
{
	struct rows rows = { 0 };
	const struct hwcpc_attribution_options options = {
		sizeof(options), by, decoder, take_row, &rows
	};
	struct hwcpc_attribution *attribution;

	require(!hwcpc_attribution_open(&attribution, reader, &options));
	require(!hwcpc_digest_open(&rows.digest, hwcpc_decoder_batch(decoder)));
	require(!hwcpc_attribution_foresee(attribution, records));
	require(!hwcpc_attribution_add(attribution, records));
	require(!hwcpc_attribution_finish(attribution));
	require(by > HWCPC_BY_PROCESS || !rows.count || rows.samples == samples);
	for (size_t i = 0; hwcpc_digest_group(rows.digest, i); i++)
		;
	hwcpc_digest_close(rows.digest);
	hwcpc_attribution_close(attribution);
}

static void analyse(const struct hwcpc_reader *reader, struct hwcpc_span records, uint32_t variant)
{
	struct hwcpc_view *view = view_of(hwcpc_reader_gpu(reader));
	struct hwcpc_selection *selection;
	struct hwcpc_decoder *decoder;

	if (variant % 8 == 7) {
		if (!refused(hwcpc_decoder_open_cpu(&decoder, reader, 0)))
			decode(decoder, records);
		hwcpc_decoder_close(decoder);
	}
	if (!view)
		return;
	require(!hwcpc_selection_open(&selection, view));
	if (!refused(hwcpc_selection_add_recorded(selection, reader)) &&
	    !refused(hwcpc_decoder_open(&decoder, reader, selection,
					variant % 8 == 6 ? HWCPC_DECODE_PER_CORE : 0))) {
		uint64_t samples = decode(decoder, records);

		if (hwcpc_reader_events(reader) && variant % 8 <= HWCPC_BY_SPAN)
			attribute(reader, decoder, records, variant % 8, samples);
		hwcpc_decoder_close(decoder);
	}
	hwcpc_selection_close(selection);
}

static void run(const char *input, size_t bytes, uint32_t variant)
{
	struct hwcpc_reader *reader;
	int ret = hwcpc_reader_open_memory(&reader, input, bytes);

	if (refused(ret)) {
		require(ret == -EBADMSG);
		return;
	}
	analyse(reader, read_all(reader, input), variant);
	hwcpc_reader_close(reader);
	if (variant < ARRAY_SIZE(commands))
		run_command(fuzz_file(input, bytes), variant);
}

const struct fuzz_harness fuzz_harness = { FUZZ_CAPTURE, 1024, set_up, run };
