// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>

#include "capture.h"
#include "conditions.h"
#include "describe.h"
#include "events.h"
#include "report_by.h"
#include "report_html.h"
#include "report_intervals.h"
#include "text.h"
#include "verdict.h"

#define UNIT_WIDTH 14

static struct capture_options options;
static const char *by_name;
static bool as_json;
static bool as_html;

struct totals {
	/* These three are the CPU's if there is no GPU. */
	const struct hwcpc_batch *timed;
	const struct hwcpc_tally *tally;
	uint64_t duration_ns;

	const struct hwcpc_batch *sums;
	const struct hwcpc_batch *cores;	/* NULL unless asked for */
	const struct hwcpc_batch *cpu;		/* NULL unless the CPU's counters are shown */
	const struct hwcpc_tally *cpu_tally;
	struct event_counts events;
	struct breakdown *breakdown;		/* NULL without --by */
	struct judge judge;
	const struct hwcpc_verdict *verdict;
	struct page *page;			/* NULL without --html */
	struct intervals *intervals;		/* NULL without --interval */
};

/* A counter, with its columns in both batches. */
struct line {
	size_t place;		/* in the database's order */
	size_t sum;
	size_t first_core;
	size_t nr_cores;
};

static uint64_t duration_of(const struct hwcpc_batch *total)
{
	return total->end_ns[0] - total->begin_ns[0];
}

static bool is_exact(const struct hwcpc_batch *total)
{
	return !total || !(total->flags[0] & HWCPC_SAMPLE_INEXACT);
}

static int add_up(struct capture *capture, struct totals *totals)
{
	struct hwcpc_span span;

	while (capture_next(capture, &span)) {
		struct hwcpc_span for_cores = span, for_cpu = span;

		event_counts_add(&totals->events, capture, span);
		if (judge_add(&totals->judge, span))
			return EXIT_FAILURE;
		if (totals->page && page_add(totals->page, span))
			return EXIT_FAILURE;
		if (totals->breakdown && breakdown_add(totals->breakdown, span))
			return EXIT_FAILURE;
		if (totals->intervals && intervals_add(totals->intervals, span))
			return EXIT_FAILURE;
		if (hwcpc_decoder_add(capture->sums, &span) ||
		    (capture->cores && hwcpc_decoder_add(capture->cores, &for_cores)) ||
		    (capture->cpu && hwcpc_decoder_add(capture->cpu, &for_cpu)))
			return fail_library();
	}
	if (totals->breakdown && breakdown_finish(totals->breakdown))
		return EXIT_FAILURE;
	if (capture->cpu) {
		totals->cpu_tally = hwcpc_decoder_total(capture->cpu);
		totals->cpu = hwcpc_decoder_batch(capture->cpu);
	}
	totals->verdict = judge_total(&totals->judge);
	totals->tally = hwcpc_decoder_total(capture->sums);
	totals->sums = hwcpc_decoder_batch(capture->sums);
	totals->timed = totals->sums;
	if (totals->cpu && !capture_has_gpu(capture)) {
		totals->tally = totals->cpu_tally;
		totals->timed = totals->cpu;
	}
	totals->duration_ns = duration_of(totals->timed);
	if (capture->cores) {
		hwcpc_decoder_total(capture->cores);
		totals->cores = hwcpc_decoder_batch(capture->cores);
	}
	return 0;
}

static struct line *make_lines(const struct hwcpc_view *view, const struct totals *totals)
{
	struct line *lines = must(calloc(totals->sums->nr_columns + 1, sizeof(*lines)));
	const struct hwcpc_batch *cores = totals->cores;
	size_t next = 0, place = 0;

	for (size_t i = 0; i < totals->sums->nr_columns; i++) {
		const struct hwcpc_column *sum = totals->sums->columns[i];

		place = counter_place(view, sum->counter, place);
		lines[i] = (struct line){ place, i, next, 0 };
		while (cores && next < cores->nr_columns &&
		       !strcmp(cores->columns[next]->name, sum->name))
			lines[i].nr_cores += cores->columns[next++]->core >= 0;
	}
	return lines;
}

static bool has_cycles(const struct hwcpc_batch *total)
{
	return total->cycles && !(total->flags[0] & HWCPC_SAMPLE_UNKNOWN);
}

static void json_cores(struct json *json, const struct totals *totals, const struct line *line)
{
	json_begin(json, totals->sums->columns[line->sum]->name, '{');
	for (size_t i = line->first_core; i < line->first_core + line->nr_cores; i++) {
		char core[16];

		snprintf(core, sizeof(core), "%d", totals->cores->columns[i]->core);
		json_cell(json, core, totals->cores, i);
	}
	json_end(json, '}');
}

static void json_totals(struct json *json, const struct hwcpc_batch *total)
{
	for (size_t i = 0; total && i < total->nr_columns; i++)
		json_cell(json, total->columns[i]->name, total, i);
}

static void json_units(struct json *json, const struct hwcpc_batch *total)
{
	for (size_t i = 0; total && i < total->nr_columns; i++)
		json_text(json, total->columns[i]->name, total->columns[i]->counter->unit);
}

static uint64_t nr_multiplexed(const struct totals *totals)
{
	return totals->cpu_tally->flagged[__builtin_ctz(HWCPC_SAMPLE_MULTIPLEXED)];
}

static void json_cpu(struct json *json, const struct totals *totals)
{
	json_begin(json, "cpu", '{');
	json_integer(json, "samples", totals->cpu_tally->samples);
	json_integer(json, "duration_ns", duration_of(totals->cpu));
	json_integer(json, "multiplexed", nr_multiplexed(totals));
	json_end(json, '}');
}

static void write_json(const struct capture *capture, const struct totals *totals,
		       const struct line *lines)
{
	const struct hwcpc_batch *sums = totals->sums;
	struct json json = { .line_depth = 2 };

	if (totals->breakdown) {
		json = json_breakdown(totals->breakdown);
	} else if (totals->intervals) {
		json = json_intervals(totals->intervals);
	} else {
		json_begin(&json, NULL, '{');
		json_capture_start(&json, capture);
	}
	json_capture_end(&json, capture);
	json_conditions(&json, capture->reader);
	json_integer(&json, "samples", totals->tally->samples);
	json_integer(&json, "duration_ns", totals->duration_ns);
	json_integer(&json, "known_ns", totals->tally->known_ns);
	for (unsigned int bit = 0; bit < NR_SAMPLE_FLAGS; bit++)
		json_integer(&json, sample_flag_name(bit), totals->tally->flagged[bit]);
	json_bool(&json, "exact", is_exact(sums) && is_exact(totals->cpu));
	if (has_cycles(sums))
		json_integer(&json, "cycles", sums->cycles[0]);
	else
		json_null(&json, "cycles");
	json_event_counts(&json, &totals->events);
	if (totals->cpu)
		json_cpu(&json, totals);
	json_verdict(&json, totals->verdict);
	json_begin(&json, "totals", '{');
	json_totals(&json, sums);
	json_totals(&json, totals->cpu);
	json_end(&json, '}');
	if (totals->cores) {
		json_begin(&json, "per_core", '{');
		for (size_t i = 0; i < sums->nr_columns; i++)
			if (lines[i].nr_cores)
				json_cores(&json, totals, &lines[i]);
		json_end(&json, '}');
	}
	json_begin(&json, "units", '{');
	json_units(&json, sums);
	json_units(&json, totals->cpu);
	json_end(&json, '}');
	json_end(&json, '}');
}

static struct shown show_total(const struct hwcpc_batch *total, size_t index)
{
	return show_cell(total, index, 0);
}

static int by_place(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	return a->sum < b->sum ? -1 : 1;
}

static void widen(int *width, const char *text)
{
	if (strlen(text) > (size_t)*width)
		*width = strlen(text);
}

struct table {
	int label_width;
	int value_width;
	struct headings headings;
};

static void measure(struct table *table, const struct hwcpc_batch *total)
{
	for (size_t i = 0; total && i < total->nr_columns; i++) {
		widen(&table->label_width, counter_label(total->columns[i]->counter));
		widen(&table->value_width, show_total(total, i).text);
	}
}

static void print_total(struct table *table, const struct hwcpc_batch *total, size_t index)
{
	const struct hwcpc_column *column = total->columns[index];

	print_headings(&table->headings, column->counter);
	fputs("    ", stdout);
	text_print_padded(counter_label(column->counter), table->label_width);
	printf("  %*s ", table->value_width, show_total(total, index).text);
	text_print_padded(unit_label(column->counter), UNIT_WIDTH);
	text_print(stdout, column->name);
	putchar('\n');
}

static void print_lines(const struct totals *totals, struct line *lines)
{
	const struct hwcpc_batch *sums = totals->sums, *cores = totals->cores;
	struct table table = { .label_width = strlen("  core 00") };

	measure(&table, sums);
	measure(&table, cores);
	measure(&table, totals->cpu);
	qsort(lines, sums->nr_columns, sizeof(*lines), by_place);
	for (const struct line *line = lines; line < lines + sums->nr_columns; line++) {
		print_total(&table, sums, line->sum);
		for (size_t i = line->first_core; cores && i < line->first_core + line->nr_cores; i++)
			printf("      core %-*d  %*s\n", table.label_width - (int)strlen("  core "),
			       cores->columns[i]->core, table.value_width, show_total(cores, i).text);
	}
	for (size_t i = 0; totals->cpu && i < totals->cpu->nr_columns; i++)
		print_total(&table, totals->cpu, i);
}

static void write_text(const struct capture *capture, const struct totals *totals,
		       struct line *lines)
{
	const struct hwcpc_batch *sums = totals->sums;
	uint64_t known_ns = totals->tally->known_ns;

	if (totals->page)
		page_begin();
	if (totals->intervals)
		putchar('\n');
	if (capture_has_gpu(capture))
		print_gpu(stdout, &capture->gpu);
	print_method(stdout, hwcpc_reader_start(capture->reader));
	print_conditions(stdout, capture->reader);
	print_range(stdout, capture);
	print_samples(stdout, capture->reader, totals->tally, totals->duration_ns);
	if (sums->flags[0] & HWCPC_SAMPLE_INEXACT)
		print_field(stdout, "Caution", "totals may be too low, as counts are missing");
	if (known_ns != totals->duration_ns)
		print_field(stdout, "Caution", "%s has no values, and is left out of the rates",
			    show_duration(totals->duration_ns - known_ns).text);
	if (has_cycles(sums) && known_ns)
		print_field(stdout, "Clock", "%s on average",
			    show_rate(1e9 * sums->cycles[0] / known_ns).text);
	if (!capture->range.is_part)
		print_cost(stdout, capture->reader);
	if (totals->cpu && capture_cpu_scope(capture))
		print_field(stdout, "CPU", "counted %s", capture_cpu_scope(capture));
	if (!is_exact(totals->cpu))
		print_field(stdout, "Caution", "the CPU's totals are too low: %s",
			    nr_multiplexed(totals) ? "its counters had to take turns; record fewer" :
						     "counts are missing");
	print_event_counts(&totals->events, capture->range.origin_ns);
	if (totals->breakdown)
		print_breakdown(totals->breakdown, sums);
	else if (!totals->intervals && !totals->page)
		print_lines(totals, lines);
	print_verdict(stdout, totals->verdict);
	if (totals->page)
		page_end(totals->page);
}

static int run(char **operands)
{
	struct totals totals = { 0 };
	struct capture capture;
	enum hwcpc_by by = HWCPC_BY_JOB;
	int status;

	if (by_name && parse_by(by_name, &options, &by))
		return EXIT_USAGE;
	if (as_html && (as_json || by_name))
		return fail_usage("--html and %s are different reports: choose one",
				  as_json ? "--json" : "--by");
	status = as_html ? page_prepare(&options) : 0;
	if (status)
		return status;
	status = capture_open(&capture, operands[0], &options);
	if (!status)
		status = judge_open(&totals.judge, &capture);
	if (!status && as_html)
		status = page_open(&totals.page, &capture);
	if (!status && by_name)
		status = breakdown_open(&totals.breakdown, &capture, by, as_json);
	if (!status && capture.interval_ns && !as_html)
		status = intervals_open(&totals.intervals, &capture, as_json, options.counters.count);
	if (!status)
		status = add_up(&capture, &totals);
	if (!status) {
		struct line *lines = make_lines(capture.gpu.view, &totals);

		if (as_json)
			write_json(&capture, &totals, lines);
		else
			write_text(&capture, &totals, lines);
		free(lines);
		status = capture_finish(&capture);
	}
	judge_close(&totals.judge);
	page_close(totals.page);
	intervals_close(totals.intervals);
	breakdown_close(totals.breakdown);
	capture_close(&capture);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show the totals of a capture",
	.options = (const struct command_option[]){
		OPTION_BY(&by_name),
		CAPTURE_OPTIONS(options),
		OPTION_JSON(&as_json),
		{ "html", 0, NULL, "write a page with charts, which opens offline", .given = &as_html },
		{ 0 }
	},
	.operands = OPERANDS_FILE,
	.run = run,
};
