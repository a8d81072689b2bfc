/* SPDX-License-Identifier: MIT */
/* A table for a terminal, whose columns fit their cells. Whatever a cell holds stays text. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include <stddef.h>

#define TABLE_MAX_COLUMNS 16

/* Set the first two, and leave the rest as zeros. */
struct text_table {
	size_t nr_columns;	/* the first and the last are aligned left, the others right */
	int indent;
	char **cells;
	size_t nr_cells;
	int widths[TABLE_MAX_COLUMNS];
};

/* Adds the next cell, row by row. */
void table_add(struct text_table *table, const char *text);
/* Adds a cell for each part of @texts, which has '|' between them. */
void table_add_each(struct text_table *table, const char *texts);

/* Also releases it. */
void table_print(struct text_table *table);

#endif
