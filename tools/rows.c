// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "describe.h"
#include "number.h"
#include "rows.h"
#include "text.h"

#define JOBS_ADVICE "jobs: record with --jobs, while the GPU has work"

static const struct {
	const char *name;
	const char *lacking;
} ways[] = {
	[HWCPC_BY_JOB] = { "job", JOBS_ADVICE },
	[HWCPC_BY_PROCESS] = { "process", JOBS_ADVICE },
	[HWCPC_BY_MARK] = { "mark",
		"marks or frames: run 'hwcpc mark' while recording, or record with --frame-event SYSTEM:NAME" },
	[HWCPC_BY_SPAN] = { "span", "spans: record with --span FUNCTION, while the function runs" },
};

static bool is_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	return !strncasecmp(text, word, length) &&
	       (!text[length] || !strcasecmp(text + length, word[length - 1] == 's' ? "es" : "s"));
}

int parse_by(const char *text, struct capture_options *options, enum hwcpc_by *by)
{
	if (options->interval)
		return fail_usage("--by and --interval each decide what a row is: choose one");
	options->crossing = true;
	*by = HWCPC_BY_MARK;
	if (is_word(text, "frame") || is_word(text, "region"))
		return 0;
	for (*by = 0; *by < ARRAY_SIZE(ways); ++*by)
		if (is_word(text, ways[*by].name))
			return 0;
	return fail_usage("there is no '--by %s': choose job, process, mark or span", text);
}

static int take_row(void *context, const struct hwcpc_row *row)
{
	struct rows *rows = context;
	const struct range *range = &rows->capture->range;
	struct hwcpc_activity activity = *row->activity;
	struct hwcpc_row shown = *row;
	int ret;

	if (activity.kind < HWCPC_ACTIVITY_PROCESS && !row->covered_end_ns &&
	    !range_overlaps(range, activity.begin_ns, activity.end_ns))
		return 0;
	/* Its end was not read. */
	if (range->ended && activity.flags & HWCPC_ACTIVITY_NO_END &&
	    activity.end_ns >= range->end_ns)
		activity.flags |= HWCPC_ACTIVITY_CLIPPED;
	shown.activity = &activity;
	ret = rows->take_row(rows, &shown);
	rows->count++;
	return ret;
}

static int fail_rows(const struct rows *rows)
{
	return fail("%s: %s", rows->capture->name, hwcpc_error());
}

/* Damage is left for the second reading to report. */
static int foresee(struct rows *rows)
{
	struct hwcpc_span span;
	struct capture again;
	int status = capture_reopen(&again, rows->capture);

	while (!status && capture_next(&again, &span))
		if (hwcpc_attribution_foresee(rows->attribution, span))
			status = fail_rows(rows);
	capture_close(&again);
	return status;
}

static void prepare_columns(struct rows *rows)
{
	size_t count = rows->batch->nr_columns;

	rows->names = must(calloc(count + 1, sizeof(char *)));
	for (size_t i = 0; i < count; i++)
		rows->names[i] = column_name(rows->batch->columns[i]);
	rows->text = must(malloc(column_keys(rows->batch, &rows->keys, &rows->key_starts) +
				 ROW_FLAGS_BYTES + 2ul * NR_ROW_NUMBERS * (NUMBER_BYTES + 1)));
}

int rows_open(struct rows *rows)
{
	struct hwcpc_attribution_options options = {
		.size = sizeof(options), .by = rows->by, .take_row = take_row, .context = rows
	};
	const struct capture *capture = rows->capture;

	if (capture->only_cpu)
		return fail("--by divides only a GPU's counters, and %s",
			    capture_has_gpu(capture) ? "none is named" : "the capture has none");
	if (hwcpc_decoder_open(&rows->decoder, capture->reader, capture->gpu.selection,
			       capture->cores ? HWCPC_DECODE_PER_CORE : 0))
		return fail_rows(rows);
	options.decoder = rows->decoder;
	rows->batch = hwcpc_decoder_batch(rows->decoder);
	prepare_columns(rows);
	if (hwcpc_attribution_open(&rows->attribution, capture->reader, &options))
		return fail_rows(rows);
	return capture->is_file ? foresee(rows) : 0;
}

void rows_close(struct rows *rows)
{
	for (char **name = rows->names; name && *name; name++)
		free(*name);
	free(rows->names);
	free(rows->keys);
	free(rows->key_starts);
	free(rows->text);
	hwcpc_attribution_close(rows->attribution);
	hwcpc_decoder_close(rows->decoder);
}

int rows_add(struct rows *rows, struct hwcpc_span span)
{
	return hwcpc_attribution_add(rows->attribution, span) ? fail_rows(rows) : 0;
}

int rows_finish(struct rows *rows)
{
	const struct capture *capture = rows->capture;
	uint64_t late;

	if (hwcpc_attribution_finish(rows->attribution))
		return fail_rows(rows);
	if (!rows->count && capture->damage)
		return capture_finish(capture);
	if (!rows->count)
		return fail("%s%s has no %s", capture->range.is_part ? "this range of " : "",
			    capture->name, ways[rows->by].lacking);
	late = hwcpc_attribution_late(rows->attribution);
	if (late)
		note("%s: %" PRIu64 " event%s came too late, so rows before one that is flagged 'late' may hold others' work%s",
		     capture->name, late, plural(late),
		     capture->is_file ? "" : "; naming the capture as a file may help");
	return 0;
}

const char *activity_kind_name(enum hwcpc_activity_kind kind)
{
	static const char *const names[] = {
		[HWCPC_ACTIVITY_JOB] = "job",
		[HWCPC_ACTIVITY_FRAME] = "frame",
		[HWCPC_ACTIVITY_REGION] = "region",
		[HWCPC_ACTIVITY_SPAN] = "span",
		[HWCPC_ACTIVITY_LOSS] = "loss",
		[HWCPC_ACTIVITY_PROCESS] = "process",
		[HWCPC_ACTIVITY_SHARED] = "shared",
		[HWCPC_ACTIVITY_NONE] = "none",
	};

	return names[kind];
}

char *row_flags(char *out, const struct hwcpc_row *row, const char *between)
{
	static const char *const names[] = {
		"no_begin", "no_end", "lost_events", "late", "clipped", "shared", "coarse"
	};
	uint32_t of_samples = row->samples ? row->total->flags[0] : 0;
	const char *before = "";

	*out = '\0';
	for (uint32_t left = row->activity->flags; left; left &= left - 1, before = between)
		out = stpcpy(stpcpy(out, before), names[__builtin_ctz(left)]);
	for (of_samples &= (1u << NR_SAMPLE_FLAGS) - 1; of_samples;
	     of_samples &= of_samples - 1, before = between)
		out = stpcpy(stpcpy(out, before), sample_flag_name(__builtin_ctz(of_samples)));
	return out;
}

const char *const row_number_names[] = {
	"pid", "group", "number", "track", "value", "jobs", "begin_ns", "end_ns", "duration_ns",
	"covered_begin_ns", "covered_end_ns", "samples", "sampled_ns", "shared_ns", "cycles",
};

char *row_numbers(char *out, const struct hwcpc_row *row, bool as_json)
{
	const struct hwcpc_activity *activity = row->activity;
	const uint64_t *cycles = row->total->cycles;
	const struct {
		uint64_t value;
		bool known;
	} numbers[NR_ROW_NUMBERS] = {
		{ activity->pid, activity->pid },
		{ activity->group, activity->group != HWCPC_NO_GROUP },
		{ activity->number, activity->number },
		{ activity->track, activity->number },
		{ activity->value, activity->kind == HWCPC_ACTIVITY_JOB },
		{ row->jobs, row->jobs },
		{ activity->begin_ns, true },
		{ activity->end_ns, true },
		{ row->duration_ns, true },
		{ row->covered_begin_ns, row->covered_end_ns },
		{ row->covered_end_ns, row->covered_end_ns },
		{ row->samples, true },
		{ row->sampled_ns, true },
		{ row->shared_ns, true },
		{ cycles ? *cycles : 0, cycles && !(row->total->flags[0] & HWCPC_SAMPLE_UNKNOWN) },
	};

	for (size_t i = 0; i < NR_ROW_NUMBERS; i++) {
		*out++ = ',';
		if (as_json)
			out = stpcpy(stpcpy(stpcpy(out, "\""), row_number_names[i]), "\":");
		if (numbers[i].known)
			out = number_integer(out, numbers[i].value);
		else if (as_json)
			out = stpcpy(out, "null");
	}
	return out;
}

static void write_group(FILE *out, const struct hwcpc_activity *activity)
{
	if (activity->kind == HWCPC_ACTIVITY_NONE)
		fputs("no job", out);
	else if (!is_of_process(activity))
		fprintf(out, "%s (%s)", activity->name, activity_kind_name(activity->kind));
	else if (activity->pid)
		fprintf(out, "%s (%u)", *activity->name ? activity->name : "unnamed", activity->pid);
	else
		fputs(*activity->name ? activity->name : "unknown", out);
}

/* Names the first @most of @count. */
static char *label(const struct hwcpc_activity *const *list, size_t count, size_t most, bool each)
{
	char *text = NULL;
	size_t bytes;
	FILE *out = must(open_memstream(&text, &bytes));

	for (size_t i = 0; i < count && i < most; i++) {
		fputs(i ? " + " : "", out);
		if (each && list[i]->number)
			fprintf(out, "%s %" PRIu64 " of ", activity_kind_name(list[i]->kind),
				list[i]->number);
		if (each && !is_of_process(list[i]))
			fputs(list[i]->name, out);
		else
			write_group(out, list[i]);
	}
	if (count > most)
		fprintf(out, " + %zu more", count - most);
	return must(fclose(out) ? NULL : text);
}

char *group_label(const struct hwcpc_activity *activity)
{
	return label(&activity, 1, 1, false);
}

char *sharers_label(const struct hwcpc_row *row, size_t most)
{
	return label(row->sharers, row->nr_sharers + row->nr_unlisted_sharers,
		     most < row->nr_sharers ? most : row->nr_sharers, true);
}

void json_activity(struct json *json, const struct hwcpc_activity *activity)
{
	json_text(json, "kind", activity_kind_name(activity->kind));
	json_text(json, "name", activity->name);
}

static void json_sharers(struct json *json, const struct hwcpc_row *row)
{
	json_begin(json, "shared_by", '[');
	for (size_t i = 0; i < row->nr_sharers; i++) {
		json_begin(json, NULL, '{');
		json_activity(json, row->sharers[i]);
		json_if_known(json, "pid", row->sharers[i]->pid);
		json_if_known(json, "number", row->sharers[i]->number);
		json_end(json, '}');
	}
	json_end(json, ']');
	if (row->nr_unlisted_sharers)
		json_integer(json, "shared_by_more", row->nr_unlisted_sharers);
}

void json_activity_row(struct rows *rows, const struct hwcpc_row *row)
{
	const struct hwcpc_batch *total = row->total;
	char *out = row_numbers(rows->text, row, true), *start;
	struct json members = { 0 };

	json_key(&rows->json, NULL);
	json_begin(&members, NULL, '{');
	json_activity(&members, row->activity);
	if (row->nr_sharers)
		json_sharers(&members, row);
	json_bool(&members, "exact", row->exact);
	start = stpcpy(out, ",\"flags\":[\"");
	out = row_flags(start, row, "\",\"");
	out = stpcpy(out == start ? start - 1 : stpcpy(out, "\""), "],\"values\":{");
	out = json_values(out, total, 0, rows->keys, rows->key_starts);
	fwrite(rows->text, 1, stpcpy(out, "}}") - rows->text, stdout);
}

void json_next_row(struct rows *rows, const struct hwcpc_row *row)
{
	struct json *json = &rows->json;

	if (!rows->count) {
		json->line_depth = 2;
		json_begin(json, NULL, '{');
		json_capture_start(json, rows->capture);
		json_text(json, "by", ways[rows->by].name);
		json_begin(json, "rows", '[');
	}
	json_activity_row(rows, row);
}

void json_end_rows(struct rows *rows)
{
	json_end(&rows->json, ']');
	json_integer(&rows->json, "late_events", hwcpc_attribution_late(rows->attribution));
}
