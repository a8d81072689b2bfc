// SPDX-License-Identifier: MIT
/*
 * A Perfetto trace, with a counter track for each column. Perfetto draws a value from the one
 * before it up to its own time, and has no value for "unknown": such a stretch ends in a 0, and has
 * a slice over it.
 */
#include <unistd.h>

#include "describe.h"
#include "export.h"
#include "export_perfetto.h"
#include "number.h"

enum { INFO_GPUS = 1 };
enum { GPU_NAME = 1, GPU_VENDOR = 2, GPU_ARCHITECTURE = 4 };
enum { EVENT_DESCRIPTOR = 1, EVENT_COUNTERS = 2, EVENT_GPU_ID = 3 };
enum { COUNTER_ID = 1, COUNTER_INT_VALUE = 2, COUNTER_DOUBLE_VALUE = 3 };
enum { DESCRIPTOR_SPECS = 1, DESCRIPTOR_GROUPS = 6 };
enum { SPEC_ID = 1, SPEC_NAME = 2, SPEC_DESCRIPTION = 3, SPEC_NUMERATOR = 7, SPEC_DENOMINATOR = 8 };
enum { GROUP_ID = 1, GROUP_NAME = 2, GROUP_COUNTER_IDS = 4 };

/* Perfetto has its own meanings for the first few. */
#define FIRST_GROUP	100
#define UNIT_SECOND	22

#define VALUE_BYTES	24
#define FRAMING_BYTES	64

#define SHOWN_FLAGS (HWCPC_SAMPLE_INEXACT | HWCPC_SAMPLE_UNKNOWN | HWCPC_SAMPLE_STRETCHED | \
		     HWCPC_SAMPLE_OFF | HWCPC_SAMPLE_CARRIED)

/* Samples in a row that have the same thing wrong with them. */
struct stretch {
	uint64_t track;		/* 0 until it is needed */
	uint64_t begin_ns;
	uint32_t flags;		/* 0 if nothing is */
};

struct state {
	struct timeline *timeline;
	struct progress {
		struct stretch flagged;
		uint64_t end_ns;
		bool has_begun;
	} parts[2];
	uint64_t no_value_track;
	struct stretch no_value[];	/* of each column */
};

static void print_first_clocks(const struct hwcpc_reader *reader)
{
	uint64_t start_ns = hwcpc_reader_start(reader)->start_ns;
	const struct hwcpc_record *record;
	struct hwcpc_span span;

	span.data = (const struct hwcpc_stream_header *)hwcpc_reader_preamble(reader, &span.bytes) + 1;
	span.bytes -= sizeof(struct hwcpc_stream_header);
	do {
		record = hwcpc_span_next(&span);
	} while (record && record->type != HWCPC_RECORD_CLOCKS);
	/* Another tool's dumps have none, and without a snapshot Perfetto drops every packet. */
	print_clocks(record ? (const void *)record : &(const struct hwcpc_clocks_record){
		.monotonic_raw_ns = start_ns, .boottime_ns = start_ns
	});
}

static void print_gpu_info(const struct gpu *gpu)
{
	const struct hwcpc_product *product = hwcpc_view_product(gpu->view);
	char buffer[PACKET_BYTES];
	struct packet packet;
	char *start = begin_message(begin_packet(&packet, buffer, PACKET_GPU_INFO, NO_TIME), INFO_GPUS);
	char *out = put_text(start, GPU_NAME, hwcpc_view_display_name(gpu->view));

	out = put_text(out, GPU_VENDOR, product->adreno ? "Qualcomm" : "Arm");
	if (product->architecture)
		out = put_text(out, GPU_ARCHITECTURE, product->architecture);
	print_packet(&packet, end_message(start, out));
}

/* Perfetto has no units for the rest, such as cycles. Descriptions have them all. */
static char *put_unit(char *out, const char *unit, bool per_second)
{
	static const struct {
		const char *name;
		uint8_t number;
		bool per_second;
	} units[] = {
		{ "bits", 1, false },
		{ "bytes", 7, false },
		{ "bytes/second", 7, true },
		{ "cycles/second", 13, false },
		{ "Hz", 13, false },
		{ "instructions", 40, false },
		{ "microseconds", 20, false },
		{ "per second", 0, true },
		{ "percent", 37, false },
		{ "pixels", 26, false },
		{ "primitives", 38, false },
		{ "vertices", 25, false },
	};

	for (size_t i = 0; unit && i < ARRAY_SIZE(units); i++) {
		if (strcmp(unit, units[i].name) != 0)
			continue;
		out = put_integer(out, SPEC_NUMERATOR, units[i].number);
		per_second |= units[i].per_second;
	}
	return per_second ? put_integer(out, SPEC_DENOMINATOR, UNIT_SECOND) : out;
}

static const struct hwcpc_column *column_at(const struct export *export, size_t column)
{
	const struct export_part *part = &export->parts[export->nr_parts - 1];

	if (column < part->first_column)
		part = export->parts;
	return part->batch->columns[column - part->first_column];
}

static char *put_spec(char *out, const struct export *export, size_t column)
{
	const struct hwcpc_counter *counter = column_at(export, column)->counter;
	const char *prose = hwcpc_view_prose(export->capture.gpu.view, HWCPC_PROSE_COUNTER,
					     counter->machine_name);
	const char *unit = counter->unit && *counter->unit ? counter->unit : NULL;
	bool is_rate = export->rates && column_at(export, column)->accumulates;
	char *start = begin_message(out, DESCRIPTOR_SPECS), text[TEXT_BYTES];

	snprintf(text, sizeof(text), "%s%s%s%s. %s",
		 counter->human_name ? counter->human_name : counter->machine_name,
		 unit ? ", in " : "", unit ? unit : "", is_rate ? " per second" : "",
		 prose ? prose : counter->equation ? counter->equation : "");
	for (char *line_end = text; (line_end = strchr(line_end, '\n'));)
		*line_end = ' ';
	out = put_text(put_integer(start, SPEC_ID, column), SPEC_NAME, export->names[column]);
	return end_message(start, put_unit(put_text(out, SPEC_DESCRIPTION, text), unit, is_rate));
}

/* Writes the group of @column, unless an earlier column has. */
static char *put_group(char *out, const struct export *export, size_t column, bool *grouped)
{
	const char *name = column_at(export, column)->counter->group;
	char *start;

	if (!name || grouped[column])
		return out;
	start = begin_message(out, DESCRIPTOR_GROUPS);
	out = put_text(put_integer(start, GROUP_ID, FIRST_GROUP + column), GROUP_NAME, name);
	for (; column < export->nr_columns; column++) {
		const char *other = column_at(export, column)->counter->group;

		if (other && !strcmp(other, name)) {
			out = put_integer(out, GROUP_COUNTER_IDS, column);
			grouped[column] = true;
		}
	}
	return end_message(start, out);
}

/* It has no time, which sorts it before every sample. */
static void print_descriptor(const struct export *export)
{
	char *buffer = must(calloc(export->nr_columns + 1, PACKET_BYTES));
	bool *grouped = must(calloc(export->nr_columns + 1, sizeof(bool)));
	struct packet packet;
	char *out = begin_packet(&packet, buffer, PACKET_GPU_COUNTER_EVENT, NO_TIME);
	char *start = begin_message(put_integer(out, EVENT_GPU_ID, 0), EVENT_DESCRIPTOR);

	out = start;
	for (size_t i = 0; i < export->nr_columns; i++)
		out = put_group(put_spec(out, export, i), export, i, grouped);
	print_packet(&packet, end_message(start, out));
	free(grouped);
	free(buffer);
}

static size_t begin(struct export *export)
{
	struct capture *capture = &export->capture;

	print_first_clocks(capture->reader);
	print_sequence_start();
	if (capture_has_gpu(capture))
		print_gpu_info(&capture->gpu);
	print_descriptor(export);
	return 2 * (FRAMING_BYTES + export->nr_columns * VALUE_BYTES);
}

static int take_span(struct export *export, struct hwcpc_span span)
{
	struct state *state = export->state;

	return timeline_add(state->timeline, span);
}

static void set_flags(const struct export_part *part, struct stretch *stretch, uint32_t flags,
		      uint64_t time_ns)
{
	char name[FLAGS_BYTES];

	if (stretch->flags) {
		*export_flags(name, part, stretch->flags, ", ") = '\0';
		if (!stretch->track)
			stretch->track = print_track(0, part->is_cpu ? "CPU samples" : "GPU samples");
		print_slice(stretch->track, stretch->begin_ns, time_ns, &(struct label){ .name = name });
	}
	stretch->flags = flags;
	stretch->begin_ns = time_ns;
}

static void set_no_value(struct export *export, size_t column, bool no_value, uint64_t time_ns)
{
	struct state *state = export->state;
	struct stretch *stretch = &state->no_value[column];

	if (stretch->flags) {
		if (!state->no_value_track)
			state->no_value_track = print_track(0, "Counters with no value");
		if (!stretch->track)
			stretch->track = print_track(state->no_value_track, export->names[column]);
		print_slice(stretch->track, stretch->begin_ns, time_ns,
			    &(struct label){ .name = "no value" });
	}
	stretch->flags = no_value;
	stretch->begin_ns = time_ns;
}

/* This is most of a trace, so its length takes one byte. */
static inline char *put_value(char *out, size_t column, uint64_t integer, double real)
{
	char *end = put_integer(out + 2, COUNTER_ID, column);

	if (real != 0)
		end = put_double(end, COUNTER_DOUBLE_VALUE, real);
	else
		end = put_integer(end, COUNTER_INT_VALUE, integer);
	out[0] = EVENT_COUNTERS << 3 | WIRE_MESSAGE;
	out[1] = (char)(end - out - 2);
	return end;
}

static char *begin_values(struct packet *packet, char *out, uint64_t time_ns)
{
	return put_integer(begin_packet(packet, out, PACKET_GPU_COUNTER_EVENT, time_ns),
			   EVENT_GPU_ID, 0);
}

/* A track's first value is not drawn, but says where the second begins. */
static char *open_tracks(const struct export_part *part, char *out, uint64_t time_ns)
{
	struct packet packet;

	out = begin_values(&packet, out, time_ns);
	for (size_t i = 0; i < part->batch->nr_columns; i++)
		out = put_value(out, part->first_column + i, 0, 0);
	return end_packet(&packet, out);
}

static double as_real(const struct hwcpc_column *column, size_t row)
{
	return column->integers ? (double)column->integers[row] : column->reals[row];
}

static char *write_row(struct export *export, const struct export_part *part, char *out, size_t row)
{
	const struct hwcpc_batch *batch = part->batch;
	struct state *state = export->state;
	struct progress *progress = &state->parts[part - export->parts];
	uint64_t begin_ns = batch->begin_ns[row];
	uint64_t duration_ns = batch->end_ns[row] - begin_ns;
	uint32_t flags = batch->flags[row];
	struct packet packet;

	if (!progress->has_begun)
		out = open_tracks(part, out, begin_ns);
	progress->has_begun = true;
	if ((flags & SHOWN_FLAGS) != progress->flagged.flags)
		set_flags(part, &progress->flagged, flags & SHOWN_FLAGS, begin_ns);
	progress->end_ns = batch->end_ns[row];

	out = begin_values(&packet, out, progress->end_ns);
	for (size_t i = 0, id = part->first_column; i < batch->nr_columns; i++, id++) {
		const struct hwcpc_column *column = batch->columns[i];
		bool is_rate = export->rates && column->accumulates;
		bool no_value = !has_value(column, row, flags) || (is_rate && !duration_ns);

		if (no_value != state->no_value[id].flags)
			set_no_value(export, id, no_value, begin_ns);
		if (no_value)
			out = put_value(out, id, 0, 0);
		else if (is_rate)
			out = put_value(out, id, 0, as_real(column, row) * 1e9 / (double)duration_ns);
		else if (!column->integers || column->integers[row] > INT64_MAX)
			out = put_value(out, id, 0, as_real(column, row));
		else
			out = put_value(out, id, column->integers[row], 0);
	}
	return end_packet(&packet, out);
}

/* Returns where the last sample ends. */
static uint64_t end_stretches(struct export *export)
{
	struct state *state = export->state;
	uint64_t last_ns = 0;

	for (size_t i = 0; i < export->nr_parts; i++) {
		const struct export_part *part = &export->parts[i];
		uint64_t end_ns = state->parts[i].end_ns;

		set_flags(part, &state->parts[i].flagged, 0, end_ns);
		for (size_t column = 0; column < part->batch->nr_columns; column++)
			set_no_value(export, part->first_column + column, false, end_ns);
		last_ns = end_ns > last_ns ? end_ns : last_ns;
	}
	return last_ns;
}

static int write_trace(struct export *export)
{
	struct state *state;
	int status;

	if (isatty(STDOUT_FILENO))
		return fail_usage("a trace is binary, and this is a terminal: add -o NAME.pftrace");
	state = must(calloc(1, sizeof(*state) + export->nr_columns * sizeof(struct stretch)));
	export->state = state;
	status = timeline_open(&state->timeline, &export->capture);
	if (!status)
		status = export_samples(export, &perfetto_format);
	if (!status)
		status = timeline_finish(state->timeline, end_stretches(export));
	timeline_close(state->timeline);
	free(state);
	return status;
}

const struct export_format perfetto_format = {
	.name = "perfetto",
	.ending = "pftrace|perfetto-trace",
	.crossing = true,
	.write = write_trace,
	.begin = begin,
	.span = take_span,
	.row = write_row,
};
