/* SPDX-License-Identifier: MIT */
/* The formats of 'hwcpc export'. Each has a file of its own, and writes to standard output. */
#ifndef TOOLS_EXPORT_H
#define TOOLS_EXPORT_H

#include <stdio.h>

#include "capture.h"

struct export {
	struct capture capture;
	const struct hwcpc_batch *batch;	/* the rows to write */
	char **names;				/* of its columns; no two are the same */
	void *state;				/* the format's own */
};

struct export_format {
	const char *name;	/* and the ending of its files */
	/* Returns the most room that a row can need. */
	size_t (*begin)(struct export *export);
	/* Writes a row of the batch at @out, and returns its end. */
	char *(*row)(struct export *export, char *out, size_t row);
	void (*end)(struct export *export);	/* may be NULL */
};

extern const struct export_format csv_format, json_format;

/* Writes the names of a sample's flags, with @between them. Takes up to FLAGS_BYTES. */
#define FLAGS_BYTES 256
char *export_flags(char *out, uint32_t flags, const char *between);

#endif
