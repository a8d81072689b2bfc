// SPDX-License-Identifier: MIT
/* Sums what the rules read, and judges the total. */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "error.h"
#include "reader.h"
#include "reading_rules.h"
#include "selection.h"

#define NO_COLUMN	(-1)
#define WITHOUT_WORK	(HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_OFF | HWCPC_SAMPLE_UNKNOWN)
/* With no clock, only samples as short as this tell how long the GPU had work. */
#define SHORT_SAMPLE_NS	2500000

struct hwcpc_reading {
	struct hwcpc_rules rules;
	struct hwcpc_decoder *decoder;	/* NULL if nothing that the rules read was recorded */
	int columns[HWCPC_MAX_RULES];
	int clock_column;
	int nr_columns;
	uint64_t working_ns;		/* of the samples that had any work */
	uint64_t nr_inexact;
	const struct hwcpc_finding *findings[HWCPC_MAX_RULES];
	struct hwcpc_verdict verdict;
	char reason[512];
};

int hwcpc_reading_select(struct hwcpc_selection *selection)
{
	struct hwcpc_rules rules;
	int err = hwcpc_rules_load(&rules, hwcpc_selection_view(selection));

	if (!err && rules.clock)
		err = hwcpc_rules_select(selection, rules.clock);
	for (size_t i = 0; !err && i < rules.count; i++)
		err = hwcpc_rules_select(selection, rules.list[i].equation);
	cJSON_Delete(rules.json);
	return err;
}

static int add_column(struct hwcpc_reading *reading, struct hwcpc_selection *selection,
		      const struct hwcpc_reader *reader, const char *equation, int *column)
{
	char metric[HWCPC_MAX_EQUATION_BYTES + 32];

	*column = NO_COLUMN;
	if (!equation || !hwcpc_rules_recorded(hwcpc_selection_view(selection), equation, reader))
		return 0;
	*column = reading->nr_columns++;
	snprintf(metric, sizeof(metric), "hwcpc_rule_%d=(%s)", *column, equation);
	return hwcpc_selection_add(selection, metric);
}

static int compile(struct hwcpc_reading *reading, const struct hwcpc_view *view,
		   const struct hwcpc_reader *reader)
{
	const struct hwcpc_rules *rules = &reading->rules;
	struct hwcpc_selection *selection = NULL;
	int err = hwcpc_selection_open(&selection, view);

	if (!err)
		err = add_column(reading, selection, reader, rules->clock, &reading->clock_column);
	for (size_t i = 0; !err && i < rules->count; i++) {
		reading->findings[i] = &rules->list[i];
		err = add_column(reading, selection, reader, rules->list[i].equation,
				 &reading->columns[i]);
	}
	if (!err && reading->nr_columns)
		err = hwcpc_decoder_open(&reading->decoder, reader, selection, 0);
	hwcpc_selection_close(selection);
	return err;
}

int hwcpc_reading_open(struct hwcpc_reading **result, const struct hwcpc_view *view,
		       const struct hwcpc_reader *reader)
{
	struct hwcpc_reading *reading = calloc(1, sizeof(*reading));
	int err = 0;

	if (!reading)
		return hwcpc_fail(ENOMEM, "out of memory");
	if (view && hwcpc_reader_layout(reader, HWCPC_LAYOUT_GPU))
		err = hwcpc_rules_load(&reading->rules, view);
	if (!err && reading->rules.count)
		err = compile(reading, view, reader);
	if (err) {
		hwcpc_reading_close(reading);
		errno = -err;
		return err;
	}
	*result = reading;
	return 0;
}

void hwcpc_reading_close(struct hwcpc_reading *reading)
{
	if (!reading)
		return;
	hwcpc_decoder_close(reading->decoder);
	cJSON_Delete(reading->rules.json);
	free(reading);
}

int hwcpc_reading_add(struct hwcpc_reading *reading, struct hwcpc_span span)
{
	const struct hwcpc_sample_record *sample;
	struct hwcpc_span rest = span;
	int err;

	if (!reading->decoder)
		return 0;
	/* This also checks the size of each sample. */
	err = hwcpc_decoder_add(reading->decoder, &span);
	while (!err && rest.bytes && (sample = (const void *)hwcpc_span_take(&rest))) {
		if (sample->record.type != HWCPC_RECORD_SAMPLE ||
		    sample->record.source != HWCPC_LAYOUT_GPU)
			continue;
		if (!(sample->flags & WITHOUT_WORK))
			reading->working_ns += sample->end_ns - sample->begin_ns;
		reading->nr_inexact += !!(sample->flags & HWCPC_SAMPLE_INEXACT);
	}
	return err;
}

static double value_of(const struct hwcpc_reading *reading, int column)
{
	double value;

	if (column == NO_COLUMN)
		return NAN;
	value = hwcpc_decoder_batch(reading->decoder)->columns[column]->reals[0];
	return isfinite(value) ? value : NAN;
}

/*
 * A clock stops while the GPU is off, and a sample with work may have had little. So each of the
 * two shares can only be too high, and the lower is the better.
 */
static void measure_load(struct hwcpc_reading *reading, const struct hwcpc_tally *tally)
{
	const struct hwcpc_batch *total = hwcpc_decoder_batch(reading->decoder);
	double cycles = total->cycles ? total->cycles[0] : value_of(reading, reading->clock_column);
	double active = value_of(reading, reading->columns[0]);
	double share = active ? (double)reading->working_ns / tally->known_ns : 0;

	if (cycles > 0) {
		reading->verdict.clock_hz = 1e9 * cycles / tally->known_ns;
		share = fmin(share, active / cycles);
	} else if (tally->known_ns / tally->samples > SHORT_SAMPLE_NS &&
		   100 * share >= reading->rules.list[0].threshold) {
		share = NAN;
	}
	if (!isnan(active))
		reading->verdict.busy = 100 * share;
}

__attribute__((format(printf, 3, 4)))
static void conclude(struct hwcpc_reading *reading, const char *limit, const char *format, ...)
{
	va_list args;

	reading->verdict.limit = limit;
	reading->verdict.text = limit ? hwcpc_limit_text(limit) : "no clear limit";
	va_start(args, format);
	vsnprintf(reading->reason, sizeof(reading->reason), format, args);
	va_end(args);
}

static double score(const struct hwcpc_finding *rule)
{
	return rule->value / rule->threshold;
}

/* The unit that is furthest towards its threshold, but for those that speak as @leader does. */
static const struct hwcpc_finding *foremost(const struct hwcpc_rules *rules,
					    const struct hwcpc_finding *leader)
{
	const struct hwcpc_finding *best = NULL;

	for (const struct hwcpc_finding *rule = rules->list + 1; rule < rules->list + rules->count;
	     rule++) {
		if (leader && rule->limit && !strcmp(rule->limit, leader->limit))
			continue;
		if (!best || score(rule) > score(best))
			best = rule;
	}
	return best;
}

static void judge_units(struct hwcpc_reading *reading)
{
	const struct hwcpc_rules *rules = &reading->rules;
	const struct hwcpc_finding *first = foremost(rules, NULL);
	const struct hwcpc_finding *second = first && first->limit ? foremost(rules, first) : NULL;

	if (!first || !first->holds)
		conclude(reading, NULL, "no unit reaches its threshold");
	else if (!first->limit)
		conclude(reading, NULL, "'%s' leads, which is none of the usual limits", first->title);
	else if (second && (second->holds || score(first) < score(second) * (1 + rules->lead / 100)))
		conclude(reading, NULL, "the load is mixed: %s %.0f%%, %s %.0f%%", first->title,
			 first->value, second->title, second->value);
	else
		conclude(reading, first->limit, "%s %.0f%%", first->title, first->value);
}

/* A rule that cannot be judged might have won, so then none does. Returns whether there is one. */
static bool judge_missing(struct hwcpc_reading *reading)
{
	for (size_t i = 0; i < reading->rules.count; i++) {
		const struct hwcpc_finding *rule = &reading->rules.list[i];

		if (!isnan(rule->value))
			continue;
		conclude(reading, NULL, reading->columns[i] == NO_COLUMN ?
			 "the counters for '%s' were not recorded" : "'%s' has no value", rule->title);
		return true;
	}
	return false;
}

/* A command that is slow to start reads so too, and then its user wants to know the rest. */
static void judge_waiting(struct hwcpc_reading *reading)
{
	const struct hwcpc_verdict *verdict = &reading->verdict;

	if (!judge_missing(reading))
		judge_units(reading);
	conclude(reading, "cpu", "the GPU waited %.0f%% of the time (for the CPU, I/O or a frame cap)%s%s",
		 100 - verdict->busy, verdict->limit ? ", and was otherwise " : "",
		 verdict->limit ? verdict->text : "");
}

static void judge(struct hwcpc_reading *reading, const struct hwcpc_tally *tally)
{
	const struct hwcpc_rules *rules = &reading->rules;
	double busy = reading->verdict.busy;

	if (!rules->count)
		conclude(reading, NULL, "the database has no rules for these counters");
	else if (tally && !tally->known_ns)
		conclude(reading, NULL, "no sample has values");
	else if (tally && 100.0 * reading->nr_inexact > rules->inexact * tally->samples)
		conclude(reading, NULL, "too many samples lack counts");
	else if (busy < rules->idle)
		conclude(reading, NULL, "the GPU was idle, or nearly");
	else if (rules->list[0].holds)
		judge_waiting(reading);
	else if (!judge_missing(reading))
		judge_units(reading);
}

const struct hwcpc_verdict *hwcpc_reading_total(struct hwcpc_reading *reading)
{
	const struct hwcpc_tally *tally = reading->decoder ? hwcpc_decoder_total(reading->decoder) :
							     NULL;

	reading->verdict = (struct hwcpc_verdict){
		.reason = reading->reason,
		.busy = NAN,
		.clock_hz = NAN,
		.nr_findings = reading->rules.count,
		.findings = reading->findings,
	};
	if (tally && tally->known_ns)
		measure_load(reading, tally);
	for (size_t i = 0; i < reading->rules.count; i++) {
		struct hwcpc_finding *rule = &reading->rules.list[i];

		rule->value = i ? value_of(reading, reading->columns[i]) : reading->verdict.busy;
		rule->holds = rule->below ? rule->value < rule->threshold :
					    rule->value >= rule->threshold;
	}
	judge(reading, tally);
	reading->working_ns = 0;
	reading->nr_inexact = 0;
	return &reading->verdict;
}
