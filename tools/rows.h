/* SPDX-License-Identifier: MIT */
/* The option --by: a capture's rows by job, process, mark or span, and their words and JSON. */
#ifndef TOOLS_ROWS_H
#define TOOLS_ROWS_H

#include <hwcpc/attribution.h>

#include "capture.h"

#define OPTION_BY(where) \
	{ "by", 0, "WHAT", "a row for each job, process, mark (frame or region) or span", \
	  .value = (where) }

/* Also readies @options for rows. */
int parse_by(const char *text, struct capture_options *options, enum hwcpc_by *by);

struct rows {
	/* Set by the caller, with zeros for the rest. */
	struct capture *capture;
	enum hwcpc_by by;
	int (*take_row)(struct rows *rows, const struct hwcpc_row *row);	/* as the library's */

	struct hwcpc_decoder *decoder;
	struct hwcpc_attribution *attribution;
	const struct hwcpc_batch *batch;
	char **names;		/* of its columns */
	uint64_t count;		/* of rows that have been taken */
	char *text;		/* room for the numbers and words of a row */
	char *keys;		/* what goes before each value in JSON, one after another */
	size_t *key_starts;	/* and the end of the last */
	struct json json;
};

/* Close it whether or not this succeeds. */
int rows_open(struct rows *rows);
void rows_close(struct rows *rows);

int rows_add(struct rows *rows, struct hwcpc_span span);
/* Fails, saying how to record some, if there were none. */
int rows_finish(struct rows *rows);

const char *activity_kind_name(enum hwcpc_activity_kind kind);

/* Its group goes by a pid as well as a name. */
static inline bool is_of_process(const struct hwcpc_activity *activity)
{
	return activity->kind == HWCPC_ACTIVITY_JOB || activity->kind == HWCPC_ACTIVITY_PROCESS;
}

/* Writes a row's flags and those of its samples, with @between. */
#define ROW_FLAGS_BYTES 320
char *row_flags(char *out, const struct hwcpc_row *row, const char *between);

/* A row's numbers, which are the same in CSV and JSON. */
#define NR_ROW_NUMBERS 15
extern const char *const row_number_names[NR_ROW_NUMBERS];
/* Writes each after a comma. */
char *row_numbers(char *out, const struct hwcpc_row *row, bool as_json);

/* As "game (12)", and as "job 3 of game (12) + job 4 of ui (7)". The caller frees them. */
char *group_label(const struct hwcpc_activity *activity);
char *sharers_label(const struct hwcpc_row *row, size_t most);

/* Members of the open object: "kind" and "name". */
void json_activity(struct json *json, const struct hwcpc_activity *activity);
/* An element of the open list. */
void json_activity_row(struct rows *rows, const struct hwcpc_row *row);
/* Adds to the member "rows". The first call begins the document. */
void json_next_row(struct rows *rows, const struct hwcpc_row *row);
/* Ends that member, and leaves the document open. */
void json_end_rows(struct rows *rows);

#endif
