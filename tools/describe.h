/* SPDX-License-Identifier: MIT */
/* The words and the JSON in which every subcommand describes a GPU, a session and its samples. */
#ifndef TOOLS_DESCRIBE_H
#define TOOLS_DESCRIBE_H

#include <stdio.h>

#include "driver.h"
#include "gpu.h"
#include "json.h"
#include "quantity.h"

/* The HWCPC_SAMPLE_* flags that have names. */
#define NR_SAMPLE_FLAGS 11

/* The name of a flag in CSV and JSON, by its bit number. */
const char *sample_flag_name(unsigned int bit);

/* Each is NULL if the stream has none, or one from a later version. */
const char *path_name(uint32_t path);
const char *mode_name(uint32_t mode);

/* Members of the open object: "product" and "display_name". */
void json_product(struct json *json, const struct gpu *gpu);
/* Those, and "gpu". */
void json_gpu(struct json *json, const struct gpu *gpu);
/* "interface", "path", "mode", "keeps_awake" and "reason". */
void json_method(struct json *json, const struct hwcpc_start_record *start);

/* Each of these prints whole lines, which begin with a label. */
PRINTF_LIKE(3) void print_field(FILE *out, const char *label, const char *format, ...);
void print_gpu(FILE *out, const struct gpu *gpu);
void print_method(FILE *out, const struct hwcpc_start_record *start);
void print_samples(FILE *out, const struct hwcpc_reader *reader, const struct hwcpc_tally *tally,
		   uint64_t duration_ns);
/* @summary may be NULL. */
void print_flag_counts(FILE *out, const struct hwcpc_tally *tally,
		       const struct hwcpc_summary_record *summary);
/* Prints nothing if the stream does not state its cost. */
void print_cost(FILE *out, const struct hwcpc_reader *reader);
void print_cpu_time(FILE *out, const char *label, uint64_t cpu_ns, uint64_t samples,
		    uint64_t duration_ns);

/* Where a listing of counters is. Starts as zeros. */
struct headings {
	const char *section;
	const char *group;
};

/* Prints the headings that @counter needs. */
void print_headings(struct headings *headings, const struct hwcpc_counter *counter);
/* Its index in the view, looked for from @near on. One that is not listed comes after the rest. */
size_t counter_place(const struct hwcpc_view *view, const struct hwcpc_counter *counter, size_t near);
/* The name that it has under them. */
const char *counter_label(const struct hwcpc_counter *counter);
const char *unit_label(const struct hwcpc_counter *counter);

/* A dash for "no value". */
struct shown show_cell(const struct hwcpc_batch *batch, size_t column, size_t row);

#endif
