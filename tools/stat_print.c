// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "describe.h"
#include "number.h"
#include "stat.h"
#include "text.h"

#define VALUE_WIDTH	20
#define UNIT_WIDTH	13

static double spread_percent(const struct spread *spread)
{
	double deviation = spread_deviation(spread);

	return deviation == 0 ? 0 : 100 * deviation / fabs(spread->mean);
}

static struct shown show_spread(const struct spread *spread)
{
	struct shown shown = { "" };

	if (isfinite(spread_percent(spread)))
		snprintf(shown.text, sizeof(shown.text), "  +- %.2f%%", spread_percent(spread));
	return shown;
}

static void print_value(FILE *out, const char *value, const struct hwcpc_column *column)
{
	const char *unit = unit_label(column->counter);

	fprintf(out, "%*s ", VALUE_WIDTH, value);
	text_print(out, unit);
	fprintf(out, "%*s ", strlen(unit) < UNIT_WIDTH ? UNIT_WIDTH - (int)strlen(unit) : 0, "");
	text_print(out, column->name);
}

void stats_print_start(struct stats *stats, const struct hwcpc_reader *reader)
{
	struct json *json = &stats->json;

	if (!stats->as_json)
		return;
	json->line_depth = 2;
	json_begin(json, NULL, '{');
	json_integer(json, "format_version", JSON_FORMAT_VERSION);
	json_gpu(json, stats->gpu);
	json_method(json, hwcpc_reader_start(reader));
	json_begin(json, "command", '[');
	for (char **word = stats->command; *word; word++) {
		json_key(json, NULL);
		text_print_json(stdout, *word);
	}
	json_end(json, ']');
	json_begin(json, "runs", '[');
}

void stats_print_run_start(struct stats *stats)
{
	if (stats->as_json)
		json_begin(&stats->json, NULL, '{');
	if (stats->as_json && stats->interval)
		json_begin(&stats->json, "intervals", '[');
	else if (stats->interval && stats->nr_asked > 1)
		fprintf(stats->out, "Run %" PRIu64 "\n", stats->elapsed.count + 1);
}

static void json_total(struct json *json, const struct hwcpc_batch *total)
{
	json_bool(json, "exact", !(total->flags[0] & (HWCPC_SAMPLE_INEXACT | HWCPC_SAMPLE_UNKNOWN)));
	json_row(json, "totals", total);
}

void stats_print_interval(struct stats *stats)
{
	const struct hwcpc_tally *tally = hwcpc_decoder_total(stats->interval);
	const struct hwcpc_batch *total = hwcpc_decoder_batch(stats->interval);
	uint64_t end_ns = total->end_ns[0] - stats->run_begin_ns;

	if (stats->as_json) {
		json_begin(&stats->json, NULL, '{');
		json_integer(&stats->json, "begin_ns", total->begin_ns[0] - stats->run_begin_ns);
		json_integer(&stats->json, "end_ns", end_ns);
		json_integer(&stats->json, "known_ns", tally->known_ns);
		json_total(&stats->json, total);
		json_end(&stats->json, '}');
	}
	for (size_t i = 0; !stats->as_json && i < total->nr_columns; i++) {
		fprintf(stats->out, "%10.3f s", end_ns / 1e9);
		print_value(stats->out, show_cell(total, i, 0).text, total->columns[i]);
		fputs(total->flags[0] & HWCPC_SAMPLE_INEXACT ? "  (counts are missing)\n" : "\n",
		      stats->out);
	}
	fflush(stats->out);
}

void stats_print_run(struct stats *stats, uint64_t elapsed_ns, int status)
{
	struct json *json = &stats->json;

	if (!stats->as_json)
		return;
	if (stats->interval)
		json_end(json, ']');
	json_integer(json, "elapsed_ns", elapsed_ns);
	json_integer(json, "status", status);
	json_total(json, hwcpc_decoder_batch(stats->run));
	json_end(json, '}');
}

/* What one run gives: a count's mean, or the ratio of the sums. */
static double typical(const struct stats *stats, const struct hwcpc_batch *total, size_t index)
{
	return total->columns[index]->accumulates && stats->columns[index].count ?
	       stats->columns[index].mean : total_value(total, index);
}

static bool is_significant(const struct overhead *overhead)
{
	return fabs(overhead->extra.mean) > overhead_noise(overhead);
}

static void json_spread(struct json *json, const char *key, const struct spread *spread)
{
	json_begin(json, key, '{');
	json_real(json, "mean", spread->mean);
	json_real(json, "deviation", spread_deviation(spread));
	json_end(json, '}');
}

static void json_overhead(struct json *json, const struct overhead *overhead)
{
	json_begin(json, "overhead", '{');
	json_integer(json, "pairs", overhead->extra.count);
	json_spread(json, "with_ns", &overhead->with);
	json_spread(json, "without_ns", &overhead->without);
	json_spread(json, "extra_ns", &overhead->extra);
	json_real(json, "noise_ns", overhead_noise(overhead));
	json_bool(json, "within_noise", !is_significant(overhead));
	json_end(json, '}');
}

static void write_json(struct stats *stats, const struct hwcpc_tally *tally)
{
	const struct hwcpc_batch *total = hwcpc_decoder_batch(stats->all);
	struct json *json = &stats->json;

	json_end(json, ']');
	json_bool(json, "interrupted", stats->was_interrupted);
	json_bool(json, "busy_before", stats->was_shared);
	json_integer(json, "samples", tally->samples);
	json_integer(json, "known_ns", tally->known_ns);
	for (unsigned int bit = 0; bit < NR_SAMPLE_FLAGS; bit++)
		json_integer(json, sample_flag_name(bit), tally->flagged[bit]);
	json_spread(json, "elapsed_ns", &stats->elapsed);
	json_total(json, total);
	json_begin(json, "per_run", '{');
	for (size_t i = 0; i < total->nr_columns; i++) {
		json_begin(json, total->columns[i]->name, '{');
		json_real(json, "value", typical(stats, total, i));
		json_real(json, "deviation", spread_deviation(&stats->columns[i]));
		json_text(json, "unit", total->columns[i]->counter->unit);
		json_end(json, '}');
	}
	json_end(json, '}');
	if (stats->overhead.extra.count)
		json_overhead(json, &stats->overhead);
	json_verdict(json, hwcpc_reading_total(stats->reading));
	json_end(json, '}');
}

static void print_heading(const struct stats *stats)
{
	FILE *out = stats->out;

	fputs("\nCounters of the whole ", out);
	text_print(out, hwcpc_view_display_name(stats->gpu->view));
	for (char **word = stats->command; *word; word++) {
		fputs(word == stats->command ? " during '" : " ", out);
		text_print(out, *word);
	}
	fputs(*stats->command ? "'" : "", out);
	if (stats->elapsed.count > 1)
		fprintf(out, " (mean and standard deviation of %" PRIu64 " runs)",
			stats->elapsed.count);
	fputs(":\n\n", out);
}

static struct shown show_typical(const struct stats *stats, const struct hwcpc_batch *total,
				 size_t index)
{
	double value = typical(stats, total, index);

	if (stats->elapsed.count == 1 || isnan(value))
		return show_cell(total, index, 0);
	return show_real(total->columns[index]->accumulates && value >= 1000 ? round(value) : value);
}

static void print_totals(const struct stats *stats, const struct hwcpc_batch *total)
{
	size_t width = 0;

	for (size_t i = 0; i < total->nr_columns; i++)
		if (strlen(total->columns[i]->name) > width)
			width = strlen(total->columns[i]->name);
	for (size_t i = 0; i < total->nr_columns; i++) {
		struct shown tail = show_spread(&stats->columns[i]);
		int padding = *tail.text ? width - strlen(total->columns[i]->name) : 0;

		print_value(stats->out, show_typical(stats, total, i).text, total->columns[i]);
		fprintf(stats->out, "%*s%s\n", padding, "", tail.text);
	}
	putc('\n', stats->out);
}

static void print_overhead(FILE *out, const struct overhead *overhead)
{
	double percent = 100 / overhead->without.mean;

	print_field(out, "Unsampled", "%s%s", show_duration(overhead->without.mean).text,
		    show_spread(&overhead->without).text);
	if (overhead->extra.count < 2)
		print_field(out, "Overhead", "not known from one pair of runs");
	else
		print_field(out, "Overhead", "%+.2f%%, %s the noise of +- %.2f%% (95%% confidence)",
			    overhead->extra.mean * percent,
			    is_significant(overhead) ? "beyond" : "within",
			    overhead_noise(overhead) * percent);
}

static void print_cautions(const struct stats *stats, const struct hwcpc_tally *tally)
{
	FILE *out = stats->out;

	if (stats->was_shared && *stats->command && isnan(stats->busy_before))
		print_field(out, "Caution", "the GPU was busy before the command began: others' work is counted too");
	else if (stats->was_shared && *stats->command)
		print_field(out, "Caution",
			    "the GPU was %.0f%% busy before the command began: others' work is counted too",
			    stats->busy_before);
	if (hwcpc_decoder_batch(stats->all)->flags[0] & HWCPC_SAMPLE_INEXACT) {
		print_flag_counts(out, tally, NULL);
		print_field(out, "Caution", "totals may be too low, as counts are missing");
	}
	if (stats->was_interrupted)
		print_field(out, "Caution", "run %" PRIu64 " of %" PRIu64 " was interrupted, and is counted",
			    stats->elapsed.count, stats->nr_asked);
	else if (stats->nr_failed && stats->nr_asked > 1)
		print_field(out, "Caution", "the command failed in %" PRIu64 " run%s", stats->nr_failed,
			    plural(stats->nr_failed));
}

void stats_print_end(struct stats *stats)
{
	const struct hwcpc_tally *tally = hwcpc_decoder_total(stats->all);
	const struct hwcpc_verdict *verdict;

	if (stats->as_json) {
		write_json(stats, tally);
		return;
	}
	verdict = hwcpc_reading_total(stats->reading);
	print_heading(stats);
	print_totals(stats, hwcpc_decoder_batch(stats->all));
	print_field(stats->out, "Elapsed", "%s%s", show_duration(stats->elapsed.mean).text,
		    show_spread(&stats->elapsed).text);
	if (stats->overhead.extra.count)
		print_overhead(stats->out, &stats->overhead);
	if (!isnan(verdict->clock_hz))
		print_field(stats->out, "Clock", "%s on average", show_rate(verdict->clock_hz).text);
	print_cautions(stats, tally);
	print_verdict(stats->out, verdict);
}
