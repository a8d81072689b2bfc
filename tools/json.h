/* SPDX-License-Identifier: MIT */
/*
 * Writes JSON to standard output as it goes. cJSON's writer would hold a whole document in memory,
 * and its numbers in doubles.
 *
 * @key is NULL for an element of an array, and for the document itself.
 */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include <hwcpc.h>

/* Raised when a field changes its meaning or goes, not when one is added. */
#define JSON_FORMAT_VERSION 1

struct json {
	unsigned int line_depth;	/* members down to this depth get a line each */
	unsigned int depth;
	bool has_members;
};

/* @bracket is '{' or '[', and then '}' or ']'. */
void json_begin(struct json *json, const char *key, char bracket);
void json_end(struct json *json, char bracket);

/* Begins a member whose value the caller writes. */
void json_key(struct json *json, const char *key);

void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
void json_integer(struct json *json, const char *key, uint64_t value);
/* null unless @value is finite. */
void json_real(struct json *json, const char *key, double value);
/* null if @value is 0. */
void json_if_known(struct json *json, const char *key, uint64_t value);
/* A string, since many readers lose integers above 2^53. */
void json_hex(struct json *json, const char *key, uint64_t value);
/* null if @text is NULL or empty. */
void json_text(struct json *json, const char *key, const char *text);
/* The first row of a batch's column. */
void json_cell(struct json *json, const char *key, const struct hwcpc_batch *batch, size_t column);
/* The first row of a batch, as an object of names and values. */
void json_row(struct json *json, const char *key, const struct hwcpc_batch *batch);

/*
 * Writes a batch's row at @out, and returns the end. Each value, which takes up to NUMBER_BYTES,
 * follows the part of @keys from its own start to the next.
 */
char *json_values(char *out, const struct hwcpc_batch *batch, size_t row, const char *keys,
		  const size_t *key_starts);

#endif
