/* SPDX-License-Identifier: MIT */
/* A capture that is being read: what every subcommand that reads one has in common. */
#ifndef TOOLS_CAPTURE_H
#define TOOLS_CAPTURE_H

#include "gpu.h"
#include "json.h"

struct capture_options {
	struct words counters;
	const char *output;
	bool per_core;
};

#define CAPTURE_OPTIONS(options) \
	OPTION_COUNTERS(&(options).counters), \
	{ "per-core", 0, NULL, "give shader core counters for each core", \
	  .given = &(options).per_core }, \
	OPTION_OUTPUT(&(options).output)

struct capture {
	const char *name;
	struct hwcpc_reader *reader;
	struct gpu gpu;			/* with its counters selected */
	struct hwcpc_decoder *sums;
	struct hwcpc_decoder *cores;	/* NULL unless asked for */
	struct hwcpc_decoder *cpu;	/* NULL unless CPU counters are to be shown */
	bool only_cpu;			/* none of the GPU's is */
	bool is_device;
	bool is_file;			/* and so can be read again by its name */
	char *damage;			/* why it could not be read to its end */
};

/* Also opens the output, once nothing else can fail. Close it whether or not this succeeds. */
int capture_open(struct capture *capture, const char *path, const struct capture_options *options);
void capture_close(struct capture *capture);

/* A capture of CPU counters alone has none. */
bool capture_has_gpu(const struct capture *capture);

/* Whose threads the CPU counters counted, or NULL. */
const char *capture_cpu_scope(const struct capture *capture);

/* A column's name in a table, which gives its core. The caller frees it. */
char *column_name(const struct hwcpc_column *column);

/* Returns false at the end, or at damage. */
bool capture_next(struct capture *capture, struct hwcpc_span *span);

/* Members of the open object: what the preamble says, and how the capture ended. */
void json_capture_start(struct json *json, const struct capture *capture);
void json_capture_end(struct json *json, const struct capture *capture);

/* Follows the results with a note if the capture was cut, or an error if it is damaged. */
int capture_finish(const struct capture *capture);

#endif
