/* SPDX-License-Identifier: MIT */
/* A table that is written by rows and read by columns. What memory cannot hold goes to a file. */
#ifndef TOOLS_COLUMNS_H
#define TOOLS_COLUMNS_H

#include <stdint.h>
#include <stdio.h>

struct columns {
	size_t count;
	size_t block_rows;
	uint64_t nr_rows;
	uint64_t *block;	/* the last rows, column after column */
	FILE *earlier;		/* the blocks before it */
};

void columns_open(struct columns *columns, size_t count);
void columns_close(struct columns *columns);

/* Adds a row, and returns its first cell. The others follow @block_rows apart. NULL on failure. */
uint64_t *columns_add_row(struct columns *columns);

/* Copies a column's cells from row @first, which begins a block, to the end of that block. */
int columns_read(const struct columns *columns, size_t column, uint64_t first, uint64_t *cells);

static inline size_t columns_rows_from(const struct columns *columns, uint64_t first)
{
	return columns->nr_rows - first < columns->block_rows ? columns->nr_rows - first :
								columns->block_rows;
}

#endif
