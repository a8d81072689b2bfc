// SPDX-License-Identifier: MIT
/* One object, with a line for each sample. */
#include <string.h>

#include "export.h"
#include "number.h"

/* The fixed words and the three numbers of a row. */
#define ROW_BYTES (128 + 3 * NUMBER_BYTES + FLAGS_BYTES)

struct state {
	struct json json;
	char *keys[2];		/* for each part */
	size_t *key_starts[2];
};

static size_t begin(struct export *export)
{
	struct state *state = must(calloc(1, sizeof(*state)));
	struct json *json = &state->json;
	size_t bytes = ROW_BYTES;

	export->state = state;
	json->line_depth = 2;
	json_begin(json, NULL, '{');
	json_capture_start(json, &export->capture);
	json_begin(json, "units", '{');
	for (struct export_part *part = export->parts; part < export->parts + export->nr_parts; part++)
		for (size_t i = 0; i < part->batch->nr_columns; i++)
			json_text(json, export->names[part->first_column + i],
				  part->batch->columns[i]->counter->unit);
	json_end(json, '}');
	json_begin(json, "samples", '[');
	for (size_t i = 0; i < export->nr_parts; i++)
		bytes += column_keys(export->parts[i].batch, &state->keys[i], &state->key_starts[i]);
	return bytes;
}

static char *write_row(struct export *export, const struct export_part *part, char *out, size_t row)
{
	const struct hwcpc_batch *batch = part->batch;
	struct state *state = export->state;
	size_t index = part - export->parts;
	uint32_t flags = batch->flags[row];
	char *start;

	if (state->json.has_members)
		*out++ = ',';
	state->json.has_members = true;
	out = number_integer(stpcpy(out, "\n    {\"begin_ns\":"), batch->begin_ns[row]);
	out = number_integer(stpcpy(out, ",\"end_ns\":"), batch->end_ns[row]);
	start = stpcpy(out, ",\"flags\":[\"");
	out = export_flags(start, part, flags, "\",\"");
	out = out == start ? start - 1 : stpcpy(out, "\"");
	out = stpcpy(out, "],\"cycles\":");
	if (batch->cycles && !(flags & HWCPC_SAMPLE_UNKNOWN))
		out = number_integer(out, batch->cycles[row]);
	else
		out = stpcpy(out, "null");

	out = stpcpy(out, ",\"values\":{");
	out = json_values(out, batch, row, state->keys[index], state->key_starts[index]);
	return stpcpy(out, "}}");
}

static int end(struct export *export)
{
	struct state *state = export->state;
	int status;

	json_end(&state->json, ']');
	status = json_event_list(&state->json, &export->events);
	json_capture_end(&state->json, &export->capture);
	json_end(&state->json, '}');
	for (size_t i = 0; i < export->nr_parts; i++) {
		free(state->keys[i]);
		free(state->key_starts[i]);
	}
	free(state);
	return status;
}

const struct export_format json_format = {
	.name = "json",
	.begin = begin,
	.row = write_row,
	.end = end,
	.has_events = true,
};
