// SPDX-License-Identifier: MIT
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "quantity.h"
#include "recording.h"
#include "trigger.h"

#define BLANKS " \t\r\n"

static volatile sig_atomic_t signalled;
static volatile uint64_t signalled_ns;

static bool is_blank(const char *text)
{
	return !text[strspn(text, BLANKS)];
}

/* What follows @prefix, in any letter case; NULL if @text begins otherwise. */
static const char *after(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static int add_condition(struct triggers *triggers, const char *text, const char *comparison)
{
	struct condition *condition = &triggers->conditions[triggers->nr_conditions];
	bool inclusive = comparison[1] == '=';
	const char *number = comparison + 1 + inclusive;
	int length = comparison - text;
	char *end;
	double limit = strtod(number, &end);

	if (triggers->nr_conditions == MAX_CONDITIONS)
		return fail_usage("at most %d triggers can be conditions", MAX_CONDITIONS);
	if (!length)
		return fail_usage("the trigger '%s' needs a counter before its '%c'", text, *comparison);
	if (end == number || !is_blank(end) || !isfinite(limit))
		return fail_usage("the trigger '%s' must end with one comparison and a plain number",
				  text);
	*condition = (struct condition){ text, must(malloc(length + 32)), -INFINITY, INFINITY };
	if (*comparison == '>')
		condition->lowest = inclusive ? limit : nextafter(limit, INFINITY);
	else
		condition->highest = inclusive ? limit : nextafter(limit, -INFINITY);
	/* In brackets, a comma cannot begin another item of a list. */
	sprintf(condition->metric, strcspn(text, ",\r\n") < (size_t)length ? "trigger_%zu=(%.*s)" :
		"trigger_%zu=%.*s", ++triggers->nr_conditions, length, text);
	return 0;
}

int triggers_add(struct triggers *triggers, const char *text, struct tracing *tracing)
{
	const char *rest;

	text += strspn(text, BLANKS);
	rest = after(text, "mark:");
	if (rest)
		return tracing_add_mark_trigger(tracing, rest);
	rest = after(text, "event:");
	if (rest)
		return tracing_add_event_trigger(tracing, rest);
	rest = after(text, "signal");
	if (rest && is_blank(rest))
		return 0;
	rest = strpbrk(text, "<>");
	if (rest)
		return add_condition(triggers, text, rest);
	return fail_usage("'%s' is not a trigger: write mark:NAME, event:SYSTEM:NAME, signal, or a condition in quotes, as 'GpuCycles > 1000'",
			  text);
}

void triggers_release(struct triggers *triggers)
{
	hwcpc_decoder_close(triggers->decoder);
	for (size_t i = 0; i < triggers->nr_conditions; i++)
		free(triggers->conditions[i].metric);
}

static int add_metrics(const struct triggers *triggers, struct hwcpc_selection *selection)
{
	for (size_t i = 0; i < triggers->nr_conditions; i++)
		if (hwcpc_selection_add(selection, triggers->conditions[i].metric))
			return fail("the trigger '%s': %s", triggers->conditions[i].text, hwcpc_error());
	return 0;
}

int triggers_select(const struct triggers *triggers, struct gpu *gpu)
{
	static const char *preset = "default";

	if (!triggers->nr_conditions)
		return 0;
	/* With no selection a Mali records every counter, but an Adreno only these. */
	if (!gpu->selection && hwcpc_view_product(gpu->view)->adreno &&
	    gpu_select(gpu, &(struct words){ &preset, 1 }, NULL))
		return EXIT_FAILURE;
	return gpu->selection ? add_metrics(triggers, gpu->selection) : 0;
}

int triggers_compile(struct triggers *triggers, const struct hwcpc_view *view,
		     const struct hwcpc_reader *reader)
{
	struct hwcpc_selection *selection;
	int status;

	if (!triggers->nr_conditions)
		return 0;
	if (hwcpc_selection_open(&selection, view))
		return fail_library();
	hwcpc_selection_learn_metrics(selection, reader);
	status = add_metrics(triggers, selection);
	if (!status && hwcpc_decoder_open(&triggers->decoder, reader, selection, 0))
		status = fail("a trigger cannot be watched: %s", hwcpc_error());
	hwcpc_selection_close(selection);
	return status;
}

static void fire(struct cause *cause, uint64_t time_ns, const char *kind, const char *name,
		 const char *detail)
{
	if (cause->time_ns && cause->time_ns <= time_ns)
		return;
	cause->time_ns = time_ns;
	snprintf(cause->name, sizeof(cause->name), "%s%s", kind, name);
	snprintf(cause->detail, sizeof(cause->detail), "%s", detail);
}

/* A sample that makes up for a failed one has the counts of both. */
static bool is_exact(const struct triggers *triggers, const struct hwcpc_batch *batch, size_t row)
{
	bool after_failure = row ? batch->flags[row - 1] & HWCPC_SAMPLE_FAILED : triggers->after_failure;

	return !(batch->flags[row] & (HWCPC_SAMPLE_INEXACT | HWCPC_SAMPLE_UNKNOWN)) &&
	       !(after_failure && batch->flags[row] & HWCPC_SAMPLE_CARRIED);
}

static void check_column(struct triggers *triggers, const struct hwcpc_batch *batch, size_t column)
{
	const struct condition *condition = &triggers->conditions[column];
	const double *values = batch->columns[column]->reals;
	char detail[sizeof(triggers->cause.detail)];

	for (size_t row = 0; row < batch->nr_rows; row++) {
		if (values[row] >= condition->lowest && values[row] <= condition->highest &&
		    is_exact(triggers, batch, row)) {
			snprintf(detail, sizeof(detail), "it was %s", show_real(values[row]).text);
			fire(&triggers->cause, batch->begin_ns[row], "", condition->text, detail);
			return;
		}
	}
}

int triggers_check_conditions(struct triggers *triggers, struct hwcpc_span records)
{
	const struct hwcpc_batch *batch = hwcpc_decoder_batch(triggers->decoder);
	int rows;

	while ((rows = hwcpc_decoder_decode(triggers->decoder, &records)) > 0) {
		for (size_t i = 0; i < triggers->nr_conditions; i++)
			check_column(triggers, batch, i);
		triggers->after_failure = batch->flags[rows - 1] & HWCPC_SAMPLE_FAILED;
	}
	return rows ? fail_library() : 0;
}

void triggers_check_marks(struct triggers *triggers, struct hwcpc_span records)
{
	const struct hwcpc_record *record;

	while ((record = hwcpc_span_next(&records))) {
		const struct hwcpc_event_record *event = (const void *)record;

		if (record->type == HWCPC_RECORD_EVENT && event->kind == HWCPC_EVENT_TRIGGER)
			fire(&triggers->cause, event->time_ns, "mark:", hwcpc_event_name(event), "");
	}
}

static void on_signal(int number)
{
	if (!signalled)
		signalled_ns = read_clock(CLOCK_MONOTONIC_RAW);
	signalled = true;
}

void triggers_catch_signal(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	sigaction(SIGUSR1, &action, NULL);
}

void triggers_check_signal(struct triggers *triggers)
{
	if (signalled)
		fire(&triggers->cause, signalled_ns, "signal", "", "");
}

void triggers_check_tracer(struct triggers *triggers, struct hwcpc_tracer *tracer)
{
	const char *name;
	uint64_t time_ns = hwcpc_tracer_triggered(tracer, &name);

	if (time_ns)
		fire(&triggers->cause, time_ns, "event:", name, "");
}
