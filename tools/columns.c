// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "columns.h"
#include "command.h"

#define BLOCK_CELLS (1u << 20)

void columns_open(struct columns *columns, size_t count)
{
	/* An odd distance keeps a row's cells from contending for one set of the cache. */
	*columns = (struct columns){ .count = count, .block_rows = BLOCK_CELLS / count | 1 };
	columns->block = must(calloc(count * columns->block_rows, sizeof(uint64_t)));
}

void columns_close(struct columns *columns)
{
	if (columns->earlier)
		fclose(columns->earlier);
	free(columns->block);
}

uint64_t *columns_add_row(struct columns *columns)
{
	size_t row = columns->nr_rows % columns->block_rows;

	if (columns->nr_rows && !row) {
		if (!columns->earlier)
			columns->earlier = tmpfile();
		if (!columns->earlier ||
		    !fwrite(columns->block, columns->count * columns->block_rows * sizeof(uint64_t), 1,
			    columns->earlier) || fflush(columns->earlier)) {
			note("cannot write a temporary file: %s", strerror(errno));
			return NULL;
		}
	}
	columns->nr_rows++;
	return columns->block + row;
}

int columns_read(const struct columns *columns, size_t column, uint64_t first, uint64_t *cells)
{
	size_t bytes = columns_rows_from(columns, first) * sizeof(*cells);
	size_t start = column * columns->block_rows;

	if (columns->nr_rows - first <= columns->block_rows)
		memcpy(cells, columns->block + start, bytes);
	else if (pread(fileno(columns->earlier), cells, bytes,
		       (first * columns->count + start) * sizeof(*cells)) != (ssize_t)bytes)
		return fail("cannot read a temporary file: %s", strerror(errno));
	return 0;
}
