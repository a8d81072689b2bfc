/* SPDX-License-Identifier: MIT */
/* The formats of 'hwcpc export'. Each has a file of its own, and writes to standard output. */
#ifndef TOOLS_EXPORT_H
#define TOOLS_EXPORT_H

#include <stdio.h>

#include "events.h"
#include "rows.h"

/* The samples of one layout. Each has intervals of its own, and so rows of its own. */
struct export_part {
	struct hwcpc_decoder *decoder;
	const struct hwcpc_batch *batch;	/* the rows to write */
	size_t first_column;			/* among those of all parts */
	bool is_cpu;
};

struct export {
	struct capture capture;
	struct export_part parts[2];
	size_t nr_parts;
	size_t nr_columns;
	char **names;				/* of the columns; no two are the same */
	struct event_list events;		/* so far, if the format has them */
	const enum hwcpc_by *by;		/* NULL without --by */
	bool rates;				/* counts are to be divided by time */
	void *state;				/* the format's own */
};

struct export_format {
	const char *name;	/* and an ending of its files */
	const char *ending;	/* any others, as "prom|om" */
	uint64_t least_interval_ns;
	bool crossing;		/* as in struct range_request */

	/* Either this, which reads the capture itself, and leaves it to be finished: */
	int (*write)(struct export *export);
	bool takes_by;

	/* Or these, for a row to each sample. */
	/* Returns the most room that a row can need. */
	size_t (*begin)(struct export *export);
	/* Writes a row of a part's batch at @out, and returns its end. */
	char *(*row)(struct export *export, const struct export_part *part, char *out, size_t row);
	int (*span)(struct export *export, struct hwcpc_span span);	/* before its rows, if set */
	int (*end)(struct export *export);	/* may be NULL */
	bool has_events;
};

extern const struct export_format csv_format, json_format, openmetrics_format, prometheus_format;
extern const struct export_format perfetto_format;

/* Reads the capture, and writes it through the second set of @format's functions. */
int export_samples(struct export *export, const struct export_format *format);

/* Writes a sample's flags, after "cpu" if it is the CPU's, with @between. Takes FLAGS_BYTES. */
#define FLAGS_BYTES 256
char *export_flags(char *out, const struct export_part *part, uint32_t flags, const char *between);

/* Each writes a table other than that of the samples, and finishes the capture. */
int export_events(struct capture *capture, bool as_json);
int export_rows(struct capture *capture, enum hwcpc_by by, bool as_json);

#endif
