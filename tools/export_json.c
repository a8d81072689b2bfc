// SPDX-License-Identifier: MIT
/* One object, with a line for each sample. */
#include <string.h>

#include "export.h"
#include "number.h"
#include "text.h"

/* The fixed words and the three numbers of a row. */
#define ROW_BYTES (128 + 3 * NUMBER_BYTES + FLAGS_BYTES)

struct state {
	struct json json;
	char *keys;		/* what goes before each column's value, one after another */
	size_t key_starts[];	/* and the end of the last */
};

static size_t prepare_keys(const struct export *export, struct state *state)
{
	size_t bytes;
	FILE *keys = must(open_memstream(&state->keys, &bytes));

	for (size_t i = 0; i < export->nr_columns; i++) {
		fputs(i && i != export->parts[export->nr_parts - 1].first_column ? "," : "", keys);
		text_print_json(keys, export->names[i]);
		putc(':', keys);
		state->key_starts[i + 1] = ftell(keys);
	}
	must(fclose(keys) ? NULL : state->keys);
	return bytes;
}

static size_t begin(struct export *export)
{
	size_t nr_columns = export->nr_columns;
	struct state *state = must(calloc(1, sizeof(*state) + (nr_columns + 1) * sizeof(size_t)));
	struct json *json = &state->json;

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
	return ROW_BYTES + prepare_keys(export, state) + nr_columns * NUMBER_BYTES;
}

static char *write_row(struct export *export, const struct export_part *part, char *out, size_t row)
{
	const struct hwcpc_batch *batch = part->batch;
	struct state *state = export->state;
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
	out = json_values(out, batch, row, state->keys, state->key_starts + part->first_column);
	return stpcpy(out, "}}");
}

static void end(struct export *export)
{
	struct state *state = export->state;

	json_end(&state->json, ']');
	json_event_list(&state->json, &export->events);
	json_capture_end(&state->json, &export->capture);
	json_end(&state->json, '}');
	free(state->keys);
	free(state);
}

const struct export_format json_format = {
	.name = "json",
	.begin = begin,
	.row = write_row,
	.end = end,
	.has_events = true,
};
