// SPDX-License-Identifier: MIT
#include <string.h>

#include "command.h"
#include "table.h"
#include "text.h"

static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void table_add(struct text_table *table, const char *text)
{
	int *width = &table->widths[table->nr_cells % table->nr_columns];
	char *cell = NULL;
	size_t bytes;
	FILE *out = must(open_memstream(&cell, &bytes));

	text_print(out, text);
	must(fclose(out) ? NULL : cell);
	table->cells = must(realloc(table->cells, (table->nr_cells + 1) * sizeof(char *)));
	table->cells[table->nr_cells++] = cell;
	if (width_of(cell) > *width)
		*width = width_of(cell);
}

void table_add_each(struct text_table *table, const char *texts)
{
	char *copy = must(strdup(texts)), *rest = copy;

	while (rest)
		table_add(table, strsep(&rest, "|"));
	free(copy);
}

void table_print(struct text_table *table)
{
	int spaces = 0;

	for (size_t i = 0; i < table->nr_cells; i++) {
		size_t column = i % table->nr_columns;
		bool is_last = column == table->nr_columns - 1;
		int padding = table->widths[column] - width_of(table->cells[i]);

		spaces = column ? spaces + 2 + (is_last ? 0 : padding) : table->indent;
		if (*table->cells[i]) {
			printf("%*s%s", spaces, "", table->cells[i]);
			spaces = 0;
		}
		spaces += column ? 0 : padding;
		if (is_last)
			putchar('\n');
		free(table->cells[i]);
	}
	free(table->cells);
}
