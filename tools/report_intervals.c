// SPDX-License-Identifier: MIT
#include <string.h>

#include "describe.h"
#include "output.h"
#include "report_intervals.h"
#include "text.h"

/* Rows are not held back to be measured. This fits a number below 10^11. */
#define LEAST_WIDTH	14
#define TIME_WIDTH	11
/* With more counters than this, none of them named, a screen gets the first of the overview. */
#define MAX_UNASKED	6

struct intervals {
	struct capture *capture;
	bool as_json;
	struct json json;
	struct hwcpc_decoder *decoders[2];	/* the GPU's and the CPU's; either may be NULL */
	int *widths[2];
	char *keys[2];
	size_t *key_starts[2];
	char *text;				/* room for a row's values in JSON */
};

static const struct hwcpc_batch *batch_of(const struct intervals *intervals, size_t part)
{
	static const struct hwcpc_batch none;

	return intervals->decoders[part] ? hwcpc_decoder_batch(intervals->decoders[part]) : &none;
}

static bool has_counter(const struct hwcpc_batch *batch, const struct hwcpc_counter *counter)
{
	for (size_t i = 0; i < batch->nr_columns; i++)
		if (batch->columns[i]->counter == counter)
			return true;
	return false;
}

/* Selects a screenful of what was recorded, or leaves @few as NULL if the overview has none of it. */
static void select_few(const struct capture *capture, struct hwcpc_selection **few)
{
	const struct hwcpc_counter *counter;
	struct hwcpc_selection *overview;
	size_t count = 0;

	if (hwcpc_selection_open(&overview, capture->gpu.view))
		return;
	hwcpc_selection_add(overview, "overview");
	for (size_t i = 0; count < MAX_UNASKED && (counter = hwcpc_selection_counter(overview, i)); i++)
		if (has_counter(hwcpc_decoder_batch(capture->sums), counter) &&
		    (*few || !hwcpc_selection_open(few, capture->gpu.view)))
			count += !hwcpc_selection_add(*few, counter->machine_name);
	hwcpc_selection_close(overview);
}

static void print_right(const char *text, int width)
{
	printf("  %*s", width > (int)strlen(text) ? width - (int)strlen(text) : 0, "");
	text_print(stdout, text);
}

static void print_heading(struct intervals *intervals, bool units)
{
	printf("%*s %*s", TIME_WIDTH, units ? "s" : "From", TIME_WIDTH, units ? "s" : "To");
	for (size_t part = 0; part < ARRAY_SIZE(intervals->decoders); part++) {
		const struct hwcpc_batch *batch = batch_of(intervals, part);

		for (size_t i = 0; i < batch->nr_columns; i++) {
			char *name = column_name(batch->columns[i]);

			intervals->widths[part][i] = strlen(name) > LEAST_WIDTH ? strlen(name) : LEAST_WIDTH;
			print_right(units ? unit_label(batch->columns[i]->counter) : name,
				    intervals->widths[part][i]);
			free(name);
		}
	}
	putchar('\n');
}

static int open_decoders(struct intervals *intervals, bool may_choose)
{
	struct capture *capture = intervals->capture;
	struct hwcpc_selection *few = NULL;
	int ret = 0;

	if (may_choose && hwcpc_decoder_batch(capture->sums)->nr_columns > MAX_UNASKED)
		select_few(capture, &few);
	if (few)
		note("showing a few of the counters: name others with -e");
	if (!capture->only_cpu)
		ret = hwcpc_decoder_open(&intervals->decoders[0], capture->reader,
					 few ? few : capture->gpu.selection,
					 capture->cores ? HWCPC_DECODE_PER_CORE : 0);
	if (!ret && capture->cpu)
		ret = hwcpc_decoder_open_cpu(&intervals->decoders[1], capture->reader, capture->cpu_set);
	hwcpc_selection_close(few);
	return ret ? fail_library() : 0;
}

int intervals_open(struct intervals **result, struct capture *capture, bool as_json, bool named)
{
	struct intervals *intervals = must(calloc(1, sizeof(*intervals)));

	*result = intervals;
	*intervals = (struct intervals){ capture, as_json, .json.line_depth = 2 };
	if (open_decoders(intervals, !as_json && !named))
		return EXIT_FAILURE;
	if (as_json) {
		size_t bytes = 0;

		for (size_t part = 0; part < ARRAY_SIZE(intervals->decoders); part++)
			bytes += column_keys(batch_of(intervals, part), &intervals->keys[part],
					     &intervals->key_starts[part]);
		intervals->text = must(malloc(bytes));
		json_begin(&intervals->json, NULL, '{');
		json_capture_start(&intervals->json, capture);
		json_begin(&intervals->json, "intervals", '[');
		return 0;
	}
	for (size_t part = 0; part < ARRAY_SIZE(intervals->decoders); part++)
		intervals->widths[part] = must(calloc(batch_of(intervals, part)->nr_columns + 1,
						      sizeof(int)));
	print_heading(intervals, false);
	print_heading(intervals, true);
	return 0;
}

void intervals_close(struct intervals *intervals)
{
	if (!intervals)
		return;
	for (size_t part = 0; part < ARRAY_SIZE(intervals->decoders); part++) {
		hwcpc_decoder_close(intervals->decoders[part]);
		free(intervals->widths[part]);
		free(intervals->keys[part]);
		free(intervals->key_starts[part]);
	}
	free(intervals->text);
	free(intervals);
}

static void json_interval(struct intervals *intervals, size_t part)
{
	const struct hwcpc_batch *batch = batch_of(intervals, part);
	struct json *json = &intervals->json;
	char *end = json_values(intervals->text, batch, 0, intervals->keys[part],
				intervals->key_starts[part]);

	json_begin(json, NULL, '{');
	json_integer(json, "begin_ns", batch->begin_ns[0]);
	json_integer(json, "end_ns", batch->end_ns[0]);
	json_begin(json, "flags", '[');
	if (part)
		json_text(json, NULL, "cpu");
	for (unsigned int bit = 0; bit < NR_SAMPLE_FLAGS; bit++)
		if (batch->flags[0] & 1u << bit)
			json_text(json, NULL, sample_flag_name(bit));
	json_end(json, ']');
	json_key(json, "values");
	printf("{%.*s}", (int)(end - intervals->text), intervals->text);
	json_end(json, '}');
}

static void print_interval(const struct intervals *intervals, size_t part)
{
	const struct hwcpc_batch *batch = batch_of(intervals, part);
	uint32_t flags = batch->flags[0] & ~HWCPC_SAMPLE_POWER_UNKNOWN;
	uint64_t origin_ns = intervals->capture->range.origin_ns;

	printf("%*.6f %*.6f", TIME_WIDTH, (double)(int64_t)(batch->begin_ns[0] - origin_ns) / NS_PER_S,
	       TIME_WIDTH, (double)(int64_t)(batch->end_ns[0] - origin_ns) / NS_PER_S);
	for (size_t i = 0; part && i < batch_of(intervals, 0)->nr_columns; i++)
		print_right("", intervals->widths[0][i]);
	for (size_t i = 0; i < batch->nr_columns; i++)
		print_right(show_cell(batch, i, 0).text, intervals->widths[part][i]);
	for (unsigned int bit = 0; bit < NR_SAMPLE_FLAGS; bit++)
		if (flags & 1u << bit)
			printf("  %s", sample_flag_name(bit));
	putchar('\n');
}

int intervals_add(struct intervals *intervals, struct hwcpc_span span)
{
	for (size_t part = 0; part < ARRAY_SIZE(intervals->decoders); part++) {
		struct hwcpc_decoder *decoder = intervals->decoders[part];
		struct hwcpc_span rest = span;
		int count = 0;

		while (decoder && (count = capture_merge(intervals->capture, decoder,
							 part ? HWCPC_LAYOUT_CPU : HWCPC_LAYOUT_GPU,
							 &rest)) > 0) {
			if (intervals->as_json)
				json_interval(intervals, part);
			else
				print_interval(intervals, part);
		}
		if (count)
			return fail_library();
	}
	return output_flush();
}

struct json json_intervals(struct intervals *intervals)
{
	json_end(&intervals->json, ']');
	return intervals->json;
}
