// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "json.h"
#include "number.h"
#include "text.h"

static void new_line(unsigned int depth)
{
	putchar('\n');
	while (depth--)
		fputs("  ", stdout);
}

void json_key(struct json *json, const char *key)
{
	if (json->has_members)
		putchar(',');
	if (json->depth && json->depth <= json->line_depth)
		new_line(json->depth);
	else if (json->has_members && json->line_depth)
		putchar(' ');
	json->has_members = true;
	if (key) {
		text_print_json(stdout, key);
		fputs(json->line_depth ? ": " : ":", stdout);
	}
}

void json_begin(struct json *json, const char *key, char bracket)
{
	json_key(json, key);
	putchar(bracket);
	json->depth++;
	json->has_members = false;
}

void json_end(struct json *json, char bracket)
{
	if (json->has_members && json->depth <= json->line_depth)
		new_line(json->depth - 1);
	putchar(bracket);
	json->has_members = --json->depth;
	if (!json->depth)
		putchar('\n');
}

void json_null(struct json *json, const char *key)
{
	json_key(json, key);
	fputs("null", stdout);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_key(json, key);
	fputs(value ? "true" : "false", stdout);
}

void json_integer(struct json *json, const char *key, uint64_t value)
{
	char text[NUMBER_BYTES];

	json_key(json, key);
	fwrite(text, 1, number_integer(text, value) - text, stdout);
}

void json_real(struct json *json, const char *key, double value)
{
	char text[NUMBER_BYTES];

	if (isfinite(value)) {
		json_key(json, key);
		fwrite(text, 1, number_real(text, value) - text, stdout);
	} else {
		json_null(json, key);
	}
}

void json_if_known(struct json *json, const char *key, uint64_t value)
{
	if (value)
		json_integer(json, key, value);
	else
		json_null(json, key);
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	json_key(json, key);
	printf("\"0x%" PRIx64 "\"", value);
}

void json_text(struct json *json, const char *key, const char *text)
{
	if (text && *text) {
		json_key(json, key);
		text_print_json(stdout, text);
	} else {
		json_null(json, key);
	}
}

void json_cell(struct json *json, const char *key, const struct hwcpc_batch *batch, size_t column)
{
	char text[NUMBER_BYTES];
	size_t length = number_cell(text, batch->columns[column], 0, batch->flags[0]) - text;

	if (length) {
		json_key(json, key);
		fwrite(text, 1, length, stdout);
	} else {
		json_null(json, key);
	}
}

void json_row(struct json *json, const char *key, const struct hwcpc_batch *batch)
{
	json_begin(json, key, '{');
	for (size_t i = 0; i < batch->nr_columns; i++)
		json_cell(json, batch->columns[i]->name, batch, i);
	json_end(json, '}');
}

char *json_values(char *out, const struct hwcpc_batch *batch, size_t row, const char *keys,
		  const size_t *key_starts)
{
	const size_t *key = key_starts;
	uint32_t flags = batch->flags[row];

	for (size_t i = 0; i < batch->nr_columns; i++, key++) {
		char *start = out + (key[1] - key[0]);

		memcpy(out, keys + key[0], key[1] - key[0]);
		out = number_cell(start, batch->columns[i], row, flags);
		if (out == start)
			out = stpcpy(out, "null");
	}
	return out;
}
