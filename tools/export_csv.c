// SPDX-License-Identifier: MIT
/* A header, then a row for each sample. */
#include <string.h>

#include "export.h"
#include "number.h"
#include "text.h"

static size_t begin(struct export *export)
{
	fputs("begin_ns,end_ns,flags", stdout);
	for (size_t i = 0; i < export->nr_columns; i++) {
		putchar(',');
		text_print_csv(stdout, export->names[i]);
	}
	putchar('\n');
	return FLAGS_BYTES + (export->nr_columns + 2) * (NUMBER_BYTES + 1);
}

static char *empty_cells(char *out, size_t count)
{
	return count ? (char *)memset(out, ',', count) + count : out;
}

static char *write_row(struct export *export, const struct export_part *part, char *out, size_t row)
{
	const struct hwcpc_batch *batch = part->batch;
	const struct hwcpc_column *const *column = batch->columns;
	uint32_t flags = batch->flags[row];

	out = number_integer(out, batch->begin_ns[row]);
	*out++ = ',';
	out = number_integer(out, batch->end_ns[row]);
	*out++ = ',';
	out = empty_cells(export_flags(out, part, flags, "|"), part->first_column);
	for (size_t left = batch->nr_columns; left; left--) {
		*out++ = ',';
		out = number_cell(out, *column++, row, flags);
	}
	out = empty_cells(out, export->nr_columns - part->first_column - batch->nr_columns);
	*out++ = '\n';
	return out;
}

const struct export_format csv_format = { .name = "csv", .begin = begin, .row = write_row };
