/* SPDX-License-Identifier: MIT */
/* A capture that is being read: what every subcommand that reads one has in common. */
#ifndef TOOLS_CAPTURE_H
#define TOOLS_CAPTURE_H

#include <stdio.h>

#include "gpu.h"
#include "json.h"
#include "quantity.h"
#include "range.h"

struct capture_options {
	struct words counters;
	const char *output;
	const char *from;
	const char *to;
	const char *interval;
	bool per_core;
	bool crossing;		/* as in struct range_request; no option sets it */
};

#define CAPTURE_OPTIONS(options) \
	OPTION_COUNTERS(&(options).counters), \
	{ "from", 0, "TIME", "leave out what is before TIME from the capture's start", \
	  .value = &(options).from }, \
	{ "to", 0, "TIME", "leave out what is after TIME from the capture's start", \
	  .value = &(options).to }, \
	{ "interval", 'I', "TIME", "merge the samples into a row for each TIME", \
	  .value = &(options).interval }, \
	{ "per-core", 0, NULL, "give shader core counters for each core", \
	  .given = &(options).per_core }, \
	OPTION_OUTPUT(&(options).output)

/* The row of --interval that a decoder is adding up. */
struct open_row {
	struct hwcpc_decoder *decoder;
	uint64_t until_ns;		/* from the capture's start; 0 if it has no sample */
};

struct capture {
	const char *name;
	struct hwcpc_reader *reader;
	struct gpu gpu;			/* with its counters selected */
	struct hwcpc_decoder *sums;
	struct hwcpc_decoder *cores;	/* NULL unless asked for */
	struct hwcpc_decoder *cpu;	/* NULL unless CPU counters are to be shown */
	uint32_t cpu_set;		/* which of them; 0 for all */
	bool only_cpu;			/* none of the GPU's is */
	bool is_device;
	bool is_file;			/* and so can be read again by its name */
	char *damage;			/* why it could not be read to its end */
	struct range range;
	uint64_t interval_ns;		/* 0 without --interval */
	struct open_row *rows;
	size_t nr_rows;
	bool at_end;			/* the last span has been given, which is empty */
	bool drained;			/* the reader has no more, or no more is wanted */
	bool has_ahead;			/* what the range has kept is yet to be given */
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

/*
 * Makes the keys and their starts that json_values() takes for @batch, which the caller frees.
 * Returns the most room that a row of values can need.
 */
size_t column_keys(const struct hwcpc_batch *batch, char **keys, size_t **starts);

/* Gives the next records of the range. Returns false at the end, or at damage. */
bool capture_next(struct capture *capture, struct hwcpc_span *span);

/* How many events that has given. */
uint64_t capture_events(const struct capture *capture);

/*
 * As hwcpc_decoder_decode(), for every span in turn, but with the rows of --interval. These use the
 * decoder's running total.
 */
int capture_decode(struct capture *capture, struct hwcpc_decoder *decoder, struct hwcpc_span *span);
/* That, with --interval, for any decoder of this layout's samples. */
int capture_merge(struct capture *capture, struct hwcpc_decoder *decoder, uint32_t layout,
		  struct hwcpc_span *span);

/* Opens @again on the same range of a capture that is a file. It has no GPU and no decoders. */
int capture_reopen(struct capture *again, const struct capture *capture);

/* A time on the capture's clock, as seconds from its start. */
struct shown show_offset(const struct capture *capture, uint64_t time_ns);
/* The times that the range's samples cover. Prints nothing for a whole capture. */
void print_range(FILE *out, const struct capture *capture);

/* Members of the open object: what the preamble says, and how the capture ended. */
void json_capture_start(struct json *json, const struct capture *capture);
void json_capture_end(struct json *json, const struct capture *capture);

/* Follows the results with a note if the capture was cut, or an error if it is damaged. */
int capture_finish(const struct capture *capture);

#endif
