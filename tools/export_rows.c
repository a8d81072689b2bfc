// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>

#include "export.h"
#include "number.h"
#include "output.h"
#include "text.h"

static void csv_header(const struct rows *rows)
{
	fputs("kind,name,shared_by", stdout);
	for (size_t i = 0; i < NR_ROW_NUMBERS; i++)
		printf(",%s", row_number_names[i]);
	fputs(",exact,flags", stdout);
	for (char **name = rows->names; *name; name++) {
		putchar(',');
		text_print_csv(stdout, *name);
	}
	putchar('\n');
}

static int csv_row(struct rows *rows, const struct hwcpc_row *row)
{
	const struct hwcpc_batch *total = row->total;
	char *out = row_numbers(rows->text, row, false);

	if (!rows->count)
		csv_header(rows);
	fputs(activity_kind_name(row->activity->kind), stdout);
	putchar(',');
	text_print_csv(stdout, row->activity->name);
	putchar(',');
	if (row->nr_sharers) {
		char *sharers = sharers_label(row, SIZE_MAX);

		text_print_csv(stdout, sharers);
		free(sharers);
	}
	out = row_flags(stpcpy(out, row->exact ? ",true," : ",false,"), row, "|");
	for (size_t i = 0; i < total->nr_columns; i++) {
		*out++ = ',';
		out = number_cell(out, total->columns[i], 0, total->flags[0]);
	}
	*out++ = '\n';
	fwrite(rows->text, 1, out - rows->text, stdout);
	return 0;
}

static int json_row_taken(struct rows *rows, const struct hwcpc_row *row)
{
	json_next_row(rows, row);
	return 0;
}

static void json_close(struct rows *rows)
{
	struct json *json = &rows->json;

	json_end_rows(rows);
	json_begin(json, "units", '{');
	for (size_t i = 0; rows->names[i]; i++)
		json_text(json, rows->names[i], rows->batch->columns[i]->counter->unit);
	json_end(json, '}');
	json_capture_end(json, rows->capture);
	json_end(json, '}');
}

int export_rows(struct capture *capture, enum hwcpc_by by, bool as_json)
{
	struct rows rows = {
		.capture = capture, .by = by, .take_row = as_json ? json_row_taken : csv_row
	};
	int status = rows_open(&rows);
	struct hwcpc_span span;

	while (!status && capture_next(capture, &span))
		status = rows_add(&rows, span) || output_flush();
	if (!status)
		status = rows_finish(&rows);
	if (!status && as_json)
		json_close(&rows);
	rows_close(&rows);
	return status ? status : capture_finish(capture);
}
