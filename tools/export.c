// SPDX-License-Identifier: MIT
#include <string.h>
#include <strings.h>

#include "describe.h"
#include "export.h"
#include "output.h"

/* Large enough to make system calls rare, and small enough to stay in the cache. */
#define WRITE_BYTES (128u << 10)

#define FORMAT_NAMES "csv, json, perfetto, openmetrics or prometheus"

static const struct export_format *const formats[] = {
	&csv_format,
	&json_format,
	&openmetrics_format,
	&prometheus_format,
	&perfetto_format,
};

static struct capture_options options;
static const char *format_name, *by_name;
static bool rates, only_events;

char *export_flags(char *out, const struct export_part *part, uint32_t flags, const char *between)
{
	flags &= (1u << NR_SAMPLE_FLAGS) - 1;
	if (part->is_cpu)
		out = stpcpy(stpcpy(out, "cpu"), flags ? between : "");
	for (; flags; flags &= flags - 1) {
		out = stpcpy(out, sample_flag_name(__builtin_ctz(flags)));
		if (flags & (flags - 1))
			out = stpcpy(out, between);
	}
	return out;
}

static bool is_listed(const char *name, const char *list)
{
	for (size_t length; list && *list; list += length + (list[length] == '|')) {
		length = strcspn(list, "|");
		if (!strncasecmp(name, list, length) && !name[length])
			return true;
	}
	return false;
}

static const struct export_format *find_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(name, formats[i]->name) || is_listed(name, formats[i]->ending))
			return formats[i];
	return NULL;
}

static const struct export_format *choose_format(void)
{
	const char *ending = options.output ? strrchr(options.output, '.') : NULL;
	const struct export_format *implied = ending ? find_format(ending + 1) : NULL;

	if (format_name)
		return find_format(format_name);
	return implied ? implied : &csv_format;
}

/* Writes all the rows of @span before it returns, so that a live stream is not held back. */
static int write_span(struct export *export, const struct export_format *format,
		      const struct export_part *part, struct hwcpc_span span, char *buffer)
{
	char *end = buffer;
	int count;

	while ((count = capture_decode(&export->capture, part->decoder, &span)) > 0) {
		for (int row = 0; row < count; row++) {
			end = format->row(export, part, end, row);
			if (end < buffer + WRITE_BYTES)
				continue;
			if (!fwrite(buffer, end - buffer, 1, stdout))
				return output_flush();
			end = buffer;
		}
	}
	fwrite(buffer, 1, end - buffer, stdout);
	return count < 0 ? fail_library() : output_flush();
}

static void add_part(struct export *export, struct hwcpc_decoder *decoder)
{
	const struct hwcpc_batch *batch = hwcpc_decoder_batch(decoder);

	export->parts[export->nr_parts++] = (struct export_part){
		decoder, batch, export->nr_columns, decoder == export->capture.cpu
	};
	export->names = must(realloc(export->names,
				     (export->nr_columns + batch->nr_columns + 1) * sizeof(char *)));
	for (size_t i = 0; i < batch->nr_columns; i++)
		export->names[export->nr_columns++] = column_name(batch->columns[i]);
}

int export_samples(struct export *export, const struct export_format *format)
{
	char *buffer = must(malloc(WRITE_BYTES + format->begin(export)));
	struct hwcpc_span span;
	int status = 0;

	while (!status && capture_next(&export->capture, &span)) {
		if (format->has_events)
			status = event_list_add(&export->events, &export->capture, span);
		if (!status && format->span)
			status = format->span(export, span);
		for (size_t i = 0; !status && i < export->nr_parts; i++)
			status = write_span(export, format, &export->parts[i], span, buffer);
	}
	if (format->end)
		status |= format->end(export);
	free(buffer);
	return status;
}

static int write_all(struct export *export, const struct export_format *format)
{
	struct capture *capture = &export->capture;
	int status;

	if (!capture->only_cpu)
		add_part(export, capture->cores ? capture->cores : capture->sums);
	if (capture->cpu)
		add_part(export, capture->cpu);
	status = format->write ? format->write(export) : export_samples(export, format);
	for (size_t i = 0; i < export->nr_columns; i++)
		free(export->names[i]);
	free(export->names);
	return status ? status : capture_finish(capture);
}

static int check_options(const struct export_format *format)
{
	uint64_t interval_ns = UINT64_MAX;

	if (!format)
		return fail_usage("there is no format '%s': choose " FORMAT_NAMES, format_name);
	if (rates && format != &perfetto_format)
		return fail_usage("--rates is for the perfetto format: try -e 'NAME=COUNTER/TIME_SPAN'");
	if (only_events && (by_name || options.counters.count || options.per_core))
		return fail_usage("--events writes no counters, so it takes no --by, -e or --per-core");
	if (only_events && options.interval)
		return fail_usage("--events writes no samples for --interval to merge");
	if (options.interval && parse_duration(options.interval, &interval_ns))
		return EXIT_USAGE;
	if (interval_ns < format->least_interval_ns)
		return fail_usage("the %s format needs an --interval of %s or more", format->name,
				  show_duration(format->least_interval_ns).text);
	if (format->write && (only_events || (by_name && !format->takes_by)))
		return fail_usage("the %s format takes no %s: choose csv or json", format->name,
				  only_events ? "--events" : "--by");
	return 0;
}

static int run(char **operands)
{
	const struct export_format *format = choose_format();
	struct export export = { 0 };
	enum hwcpc_by by = HWCPC_BY_JOB;
	int status;

	if (check_options(format) || (by_name && parse_by(by_name, &options, &by)))
		return EXIT_USAGE;
	options.crossing |= format->crossing;
	export.rates = rates;
	export.by = by_name ? &by : NULL;
	status = capture_open(&export.capture, operands[0], &options);
	if (!status && only_events)
		status = export_events(&export.capture, format == &json_format);
	else if (!status && by_name && !format->write)
		status = export_rows(&export.capture, by, format == &json_format);
	else if (!status)
		status = write_all(&export, format);
	if (!status && export.capture.range.is_part)
		note("the samples cover %s to %s",
		     show_offset(&export.capture, export.capture.range.begin_ns).text,
		     show_offset(&export.capture, export.capture.range.end_ns).text);
	capture_close(&export.capture);
	return status;
}

const struct command export_command = {
	.name = "export",
	.summary = "Write a capture in a format that other programs read",
	.details = "The format follows the ending of -o by default, and is otherwise CSV.\n",
	.options = (const struct command_option[]){
		{ "format", 'f', "FORMAT", FORMAT_NAMES,
		  .value = &format_name },
		OPTION_BY(&by_name),
		{ "events", 0, NULL, "write the events alone", .given = &only_events },
		{ "rates", 0, NULL, "in a Perfetto trace, give counts per second", .given = &rates },
		CAPTURE_OPTIONS(options),
		{ 0 }
	},
	.operands = OPERANDS_FILE,
	.run = run,
};
