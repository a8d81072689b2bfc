// SPDX-License-Identifier: MIT
/*
 * OpenMetrics, and Prometheus's older text format. Both want all of a metric's samples together, so
 * rows are gathered first: the totals, the rows of --interval, or those of --by.
 */
#include <inttypes.h>
#include <string.h>

#include "columns.h"
#include "export.h"
#include "metric_names.h"
#include "number.h"
#include "output.h"

#define NS_PER_MS	1000000
/* Each row of --by is a series of every counter. */
#define MAX_LABELLED	10000

/* The cells of a row. Its counters follow. */
enum { CELL_STAMP_MS, CELL_FLAGS, CELL_COVERED_NS, CELL_INEXACT, CELL_COUNTERS };

struct wall_clock {
	uint64_t raw_ns;
	uint64_t realtime_ns;
};

struct gathered {
	struct columns columns;
	const struct hwcpc_batch *batch;
	bool is_cpu;
	uint64_t opening_ms;	/* where a series begins */
	uint64_t stamp_ms;	/* of its last row */
	size_t clock;		/* the last that was read before that */
};

struct metrics {
	struct rows rows;	/* with --by */
	struct export *export;
	bool is_open_metrics;
	struct gathered parts[2];
	char *labels[MAX_LABELLED];
	struct wall_clock *clocks;
	size_t nr_clocks;
	struct name_set names;
};

/* What is being written: a metric, and one column of it. */
struct family {
	const char *name;
	bool is_counter;
	bool is_real;
	double divisor;
	size_t cell;
	int core;
};

static int add_row(struct gathered *part, const struct hwcpc_batch *total, uint64_t covered_ns,
		   bool exact)
{
	uint64_t *cells = columns_add_row(&part->columns);
	size_t apart = part->columns.block_rows;

	if (!cells)
		return EXIT_FAILURE;
	cells[CELL_STAMP_MS * apart] = part->stamp_ms;
	cells[CELL_FLAGS * apart] = total->flags[0];
	cells[CELL_COVERED_NS * apart] = covered_ns;
	cells[CELL_INEXACT * apart] = !exact;
	for (size_t i = 0; i < total->nr_columns; i++) {
		const struct hwcpc_column *column = total->columns[i];

		memcpy(&cells[(CELL_COUNTERS + i) * apart],
		       column->integers ? (const void *)column->integers : column->reals,
		       sizeof(*cells));
	}
	return 0;
}

static int add_total(struct gathered *part)
{
	const struct hwcpc_batch *total = part->batch;

	return add_row(part, total, total->end_ns[0] - total->begin_ns[0],
		       !(total->flags[0] & HWCPC_SAMPLE_INEXACT));
}

static int gather_totals(struct metrics *metrics)
{
	struct export *export = metrics->export;
	struct hwcpc_span span;

	while (capture_next(&export->capture, &span)) {
		for (size_t i = 0; i < export->nr_parts; i++) {
			struct hwcpc_span rest = span;

			if (hwcpc_decoder_add(export->parts[i].decoder, &rest))
				return fail_library();
		}
	}
	for (size_t i = 0; i < export->nr_parts; i++) {
		hwcpc_decoder_total(export->parts[i].decoder);
		if (add_total(&metrics->parts[i]))
			return EXIT_FAILURE;
	}
	return 0;
}

static void add_clocks(struct metrics *metrics, struct hwcpc_span span)
{
	const struct hwcpc_clocks_record *clocks;

	while ((clocks = (const void *)hwcpc_span_next(&span))) {
		if (clocks->record.type != HWCPC_RECORD_CLOCKS)
			continue;
		metrics->clocks = must(realloc(metrics->clocks,
					       (metrics->nr_clocks + 1) * sizeof(*metrics->clocks)));
		metrics->clocks[metrics->nr_clocks++] =
			(struct wall_clock){ clocks->monotonic_raw_ns, clocks->realtime_ns };
	}
}

/* Prometheus keeps milliseconds, and refuses a stamp that is not after the one before. */
static void stamp(const struct metrics *metrics, struct gathered *part, uint64_t time_ns)
{
	const struct wall_clock *clock;
	uint64_t ms;

	while (part->clock + 1 < metrics->nr_clocks &&
	       metrics->clocks[part->clock + 1].raw_ns <= time_ns)
		part->clock++;
	clock = &metrics->clocks[part->clock];
	ms = (clock->realtime_ns + (time_ns - clock->raw_ns)) / NS_PER_MS;
	part->stamp_ms = ms > part->stamp_ms ? ms : part->stamp_ms + 1;
}

static int add_intervals(struct metrics *metrics, size_t index, struct hwcpc_span span)
{
	struct capture *capture = &metrics->export->capture;
	struct gathered *part = &metrics->parts[index];
	int count;

	while ((count = capture_decode(capture, metrics->export->parts[index].decoder, &span)) > 0) {
		if (!metrics->nr_clocks)
			return fail("%s does not tell the time of day, which a series needs: leave out --interval",
				    capture->name);
		if (!part->columns.nr_rows) {
			stamp(metrics, part, part->batch->begin_ns[0]);
			part->opening_ms = part->stamp_ms;
		}
		stamp(metrics, part, part->batch->end_ns[0]);
		if (add_total(part))
			return EXIT_FAILURE;
	}
	return count ? fail_library() : 0;
}

static int gather_series(struct metrics *metrics)
{
	const size_t header_bytes = sizeof(struct hwcpc_stream_header);
	struct export *export = metrics->export;
	size_t bytes;
	const char *preamble = hwcpc_reader_preamble(export->capture.reader, &bytes);
	struct hwcpc_span span;

	add_clocks(metrics, (struct hwcpc_span){ preamble + header_bytes, bytes - header_bytes });
	while (capture_next(&export->capture, &span)) {
		add_clocks(metrics, span);
		for (size_t i = 0; i < export->nr_parts; i++)
			if (add_intervals(metrics, i, span))
				return EXIT_FAILURE;
	}
	return 0;
}

static void print_label(FILE *out, const char *key, const char *value)
{
	fprintf(out, ",%s=\"", key);
	metric_print_text(out, value, true);
	putc('"', out);
}

static char *row_labels(const struct rows *rows, const struct hwcpc_row *row)
{
	const struct hwcpc_activity *activity = row->activity;
	const char *key = rows->by == HWCPC_BY_MARK ? "mark" :
			  rows->by == HWCPC_BY_SPAN ? "span" : "process";
	char *text = NULL;
	size_t bytes;
	FILE *out = must(open_memstream(&text, &bytes));

	print_label(out, "kind", activity_kind_name(activity->kind));
	if (*activity->name)
		print_label(out, key, activity->name);
	if (is_of_process(activity) && activity->pid)
		fprintf(out, ",pid=\"%u\"", activity->pid);
	if (row->nr_sharers) {
		char *sharers = sharers_label(row, SIZE_MAX);

		print_label(out, "shared_by", sharers);
		free(sharers);
	}
	/* The same activities can share more than one row, and a frame and a region one name. */
	if (activity->number)
		fprintf(out, ",number=\"%" PRIu64 "\"", activity->number);
	else if (rows->by != HWCPC_BY_PROCESS)
		fprintf(out, ",row=\"%" PRIu64 "\"", rows->count + 1);
	return must(fclose(out) ? NULL : text);
}

/* After a failure, rows are only counted. */
static int take_row(struct rows *rows, const struct hwcpc_row *row)
{
	struct metrics *metrics = (struct metrics *)rows;

	if (rows->count < MAX_LABELLED && rows->count == metrics->parts[0].columns.nr_rows &&
	    !add_row(&metrics->parts[0], row->total, row->sampled_ns, row->exact))
		metrics->labels[rows->count] = row_labels(rows, row);
	return 0;
}

static int gather_rows(struct metrics *metrics)
{
	struct rows *rows = &metrics->rows;
	struct hwcpc_span span;
	int status;

	*rows = (struct rows){
		.capture = &metrics->export->capture, .by = *metrics->export->by, .take_row = take_row
	};
	status = rows_open(rows);
	while (!status && rows->count <= MAX_LABELLED && capture_next(rows->capture, &span))
		status = rows_add(rows, span);
	if (!status)
		status = rows_finish(rows);
	if (!status && rows->count > MAX_LABELLED)
		status = fail("over %d rows would each be a series: try --by process, a shorter range or CSV",
			      MAX_LABELLED);
	rows_close(rows);
	return status || rows->count != metrics->parts[0].columns.nr_rows;
}

/* The two formats differ in whether a counter's family has its samples' ending. */
static void begin_family(struct metrics *metrics, struct family *family, const char *name,
			 const char *our_unit, const char *help)
{
	const char *ending = family->is_counter && !metrics->is_open_metrics ? "_total" : "";
	struct metric_unit unit = metric_unit(our_unit);

	family->name = metric_name(&metrics->names, name, unit.name);
	family->divisor = unit.divisor;
	printf("# TYPE %s%s %s\n", family->name, ending, family->is_counter ? "counter" : "gauge");
	if (*unit.name && metrics->is_open_metrics)
		printf("# UNIT %s %s\n", family->name, unit.name);
	printf("# HELP %s%s ", family->name, ending);
	if (help) {
		metric_print_text(stdout, help, metrics->is_open_metrics);
		fputs(" (", stdout);
	}
	metric_print_text(stdout, name, metrics->is_open_metrics);
	puts(help ? ")" : "");
}

/* Up to the labels of a row. The caller frees it. */
static char *series_name(const struct metrics *metrics, const struct gathered *part,
			 const struct family *family)
{
	const struct gpu *gpu = &metrics->export->capture.gpu;
	char *text = NULL;
	size_t bytes;
	FILE *out = must(open_memstream(&text, &bytes));

	fprintf(out, "%s%s", family->name, family->is_counter ? "_total" : "");
	if (!part->is_cpu) {
		fprintf(out, "{gpu=\"%u\"", gpu->info.index);
		print_label(out, "product", hwcpc_view_display_name(gpu->view));
	}
	if (family->core >= 0)
		fprintf(out, ",core=\"%d\"", family->core);
	return must(fclose(out) ? NULL : text);
}

/* Writes what follows a sample's labels. A stamp of 0 is none. */
static void write_value(const struct gathered *part, const struct family *family, uint64_t cell,
			uint64_t stamp_ms)
{
	char line[3 * NUMBER_BYTES], *out = stpcpy(line, part->is_cpu ? " " : "} ");
	double real = cell;

	if (family->is_real)
		memcpy(&real, &cell, sizeof(real));
	out = family->is_real || family->divisor != 1 ? number_real(out, real / family->divisor) :
							number_integer(out, cell);
	if (stamp_ms) {
		char *point;

		*out++ = ' ';
		point = number_integer(out, stamp_ms / 1000);
		out = number_integer(point, 1000 + stamp_ms % 1000);
		*point = '.';
	}
	*out++ = '\n';
	fwrite(line, 1, out - line, stdout);
}

static bool is_defined(const struct family *family, uint64_t cell, uint64_t flags)
{
	double real;

	memcpy(&real, &cell, sizeof(real));
	return family->is_real ? isfinite(real) :
				 family->cell < CELL_COUNTERS || !(flags & HWCPC_SAMPLE_UNKNOWN);
}

/* In a series, a counter starts from 0 and adds up. */
static int write_samples(const struct metrics *metrics, const struct gathered *part,
			 const struct family *family)
{
	const struct columns *columns = &part->columns;
	size_t most = columns_rows_from(columns, 0);
	uint64_t *cells = must(malloc((3 * most + 1) * sizeof(*cells)));
	uint64_t *stamps = cells + most, *flags = stamps + most, sum = 0;
	bool adds_up = family->is_counter && part->opening_ms;
	char *name = series_name(metrics, part, family);
	int status = 0;

	if (adds_up) {
		fputs(name, stdout);
		write_value(part, family, 0, part->opening_ms);
	}
	for (uint64_t first = 0; !status && first < columns->nr_rows; first += most) {
		status = columns_read(columns, family->cell, first, cells) ||
			 columns_read(columns, CELL_STAMP_MS, first, stamps) ||
			 columns_read(columns, CELL_FLAGS, first, flags) ||
			 (ferror(stdout) && output_flush());
		for (size_t i = 0; !status && i < columns_rows_from(columns, first); i++) {
			if (!is_defined(family, cells[i], flags[i]))
				continue;
			if (__builtin_add_overflow(sum, cells[i], &sum))
				sum = UINT64_MAX;
			fputs(name, stdout);
			if (metrics->export->by)
				fputs(metrics->labels[first + i], stdout);
			write_value(part, family, adds_up ? sum : cells[i], stamps[i]);
		}
	}
	free(name);
	free(cells);
	return status;
}

static int write_part(struct metrics *metrics, const struct gathered *part)
{
	const struct hwcpc_column *const *columns = part->batch->columns;
	struct family family = { .is_counter = true, .cell = CELL_COVERED_NS, .core = -1 };
	int status;

	begin_family(metrics, &family, part->is_cpu ? "cpu_covered" : "covered", "nanoseconds",
		     "Time that the samples cover");
	status = write_samples(metrics, part, &family);
	family = (struct family){ .cell = CELL_INEXACT, .core = -1 };
	begin_family(metrics, &family, part->is_cpu ? "cpu_inexact" : "inexact", "",
		     "1 if counts may be missing, or are not all its own");
	status = status || write_samples(metrics, part, &family);

	for (size_t i = 0; !status && i < part->batch->nr_columns; i++) {
		const struct hwcpc_counter *counter = columns[i]->counter;

		if (!i || strcmp(columns[i]->name, columns[i - 1]->name)) {
			family.is_real = columns[i]->reals;
			family.is_counter = !family.is_real;
			begin_family(metrics, &family, counter->machine_name, counter->unit,
				     strcmp(counter->human_name, counter->machine_name) ?
					     counter->human_name : NULL);
		}
		family.cell = CELL_COUNTERS + i;
		family.core = columns[i]->core;
		status = write_samples(metrics, part, &family);
	}
	return status;
}

static int write_metrics(struct export *export, bool is_open_metrics)
{
	struct metrics *metrics = must(calloc(1, sizeof(*metrics)));
	size_t nr_parts = export->by ? 1 : export->nr_parts;
	int status;

	metrics->export = export;
	metrics->is_open_metrics = is_open_metrics;
	for (size_t i = 0; i < nr_parts; i++) {
		metrics->parts[i].batch = export->parts[i].batch;
		metrics->parts[i].is_cpu = export->parts[i].is_cpu;
		columns_open(&metrics->parts[i].columns,
			     CELL_COUNTERS + export->parts[i].batch->nr_columns);
	}
	if (export->by)
		status = gather_rows(metrics);
	else
		status = export->capture.interval_ns ? gather_series(metrics) : gather_totals(metrics);
	for (size_t i = 0; i < nr_parts; i++) {
		status = status || write_part(metrics, &metrics->parts[i]);
		columns_close(&metrics->parts[i].columns);
	}
	if (!status)
		puts("# EOF");

	for (size_t i = 0; i < MAX_LABELLED; i++)
		free(metrics->labels[i]);
	name_set_release(&metrics->names);
	free(metrics->clocks);
	free(metrics);
	return status;
}

static int write_open_metrics(struct export *export)
{
	return write_metrics(export, true);
}

/* The older format has no place for a series. */
static int write_prometheus(struct export *export)
{
	return write_metrics(export, export->capture.interval_ns);
}

const struct export_format openmetrics_format = {
	.name = "openmetrics",
	.ending = "om",
	.least_interval_ns = NS_PER_MS,
	.write = write_open_metrics,
	.takes_by = true,
};

const struct export_format prometheus_format = {
	.name = "prometheus",
	.ending = "prom",
	.least_interval_ns = NS_PER_MS,
	.write = write_prometheus,
	.takes_by = true,
};
