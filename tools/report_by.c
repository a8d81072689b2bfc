// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>

#include "describe.h"
#include "report_by.h"
#include "table.h"
#include "text.h"

/* What a screen shows. JSON has everything. */
#define MAX_LISTED	20
#define MAX_DETAILED	5
#define SIDE_BY_SIDE	5
#define MAX_SHARERS	4

/* A row of --by process, in words. */
struct entry {
	enum hwcpc_activity_kind kind;
	char *label;
	uint64_t jobs;
	uint64_t duration_ns;
	uint64_t sampled_ns;
	uint64_t shared_ns;
	bool exact;
	char flags[ROW_FLAGS_BYTES];
	struct shown values[];
};

struct breakdown {
	struct rows rows;
	bool as_json;
	struct hwcpc_digest *digest;
	struct entry *entries[MAX_LISTED + 1];
	size_t nr_entries;
	uint64_t shared_ns;
	uint64_t none_ns;
	bool carried;
};

static const char *const percentile_names[HWCPC_NR_PERCENTILES] = { "p50", "p90", "p99", "max" };

/* Only the flags that cast doubt on a row. */
static void doubts(char *out, const struct hwcpc_row *row)
{
	uint32_t flags = row->total->flags[0] & HWCPC_SAMPLE_INEXACT;
	const struct hwcpc_batch total = { .flags = &flags };
	struct hwcpc_row doubted = *row;

	doubted.total = &total;
	row_flags(out, &doubted, ", ");
}

static void free_entry(struct entry *entry)
{
	free(entry->label);
	free(entry);
}

static int by_kind(const void *left, const void *right)
{
	const struct entry *const *a = left, *const *b = right;

	if ((*a)->kind != (*b)->kind)
		return (*a)->kind < (*b)->kind ? -1 : 1;
	if ((*a)->duration_ns != (*b)->duration_ns)
		return (*a)->duration_ns > (*b)->duration_ns ? -1 : 1;
	return strcmp((*a)->label, (*b)->label);
}

/* Keeps the longest, and the row of none, which comes last. */
static void keep_entry(struct breakdown *breakdown, const struct hwcpc_row *row)
{
	struct entry **place = &breakdown->entries[breakdown->nr_entries], *entry;
	enum hwcpc_activity_kind kind = row->activity->kind;

	if (breakdown->nr_entries == MAX_LISTED && kind != HWCPC_ACTIVITY_NONE) {
		place = breakdown->entries;
		for (size_t i = 1; i < MAX_LISTED; i++)
			if (breakdown->entries[i]->duration_ns < (*place)->duration_ns)
				place = &breakdown->entries[i];
		if ((*place)->duration_ns >= row->duration_ns)
			return;
		free_entry(*place);
	} else {
		breakdown->nr_entries++;
	}
	entry = must(malloc(sizeof(*entry) + row->total->nr_columns * sizeof(struct shown)));
	*entry = (struct entry){
		kind, row->nr_sharers ? sharers_label(row, MAX_SHARERS) : group_label(row->activity),
		row->jobs, row->duration_ns, row->sampled_ns, row->shared_ns, row->exact, ""
	};
	doubts(entry->flags, row);
	for (size_t i = 0; i < row->total->nr_columns; i++)
		entry->values[i] = show_cell(row->total, i, 0);
	*place = entry;
}

static int take_row(struct rows *rows, const struct hwcpc_row *row)
{
	struct breakdown *breakdown = (struct breakdown *)rows;

	if (row->activity->kind == HWCPC_ACTIVITY_SHARED)
		breakdown->shared_ns += row->sampled_ns;
	else if (row->activity->kind == HWCPC_ACTIVITY_NONE)
		breakdown->none_ns += row->sampled_ns;
	else
		breakdown->carried |= !!(row->total->flags[0] & HWCPC_SAMPLE_CARRIED);
	if (breakdown->as_json)
		json_next_row(rows, row);
	else if (rows->by == HWCPC_BY_PROCESS)
		keep_entry(breakdown, row);
	return hwcpc_digest_add(breakdown->digest, row);
}

int breakdown_open(struct breakdown **result, struct capture *capture, enum hwcpc_by by,
		   bool as_json)
{
	struct breakdown *breakdown = must(calloc(1, sizeof(*breakdown)));

	*result = breakdown;
	breakdown->rows = (struct rows){ .capture = capture, .by = by, .take_row = take_row };
	breakdown->as_json = as_json;
	if (rows_open(&breakdown->rows))
		return EXIT_FAILURE;
	return hwcpc_digest_open(&breakdown->digest, breakdown->rows.batch) ? fail_library() : 0;
}

void breakdown_close(struct breakdown *breakdown)
{
	if (!breakdown)
		return;
	for (size_t i = 0; i < breakdown->nr_entries; i++)
		free_entry(breakdown->entries[i]);
	hwcpc_digest_close(breakdown->digest);
	rows_close(&breakdown->rows);
	free(breakdown);
}

int breakdown_add(struct breakdown *breakdown, struct hwcpc_span span)
{
	return rows_add(&breakdown->rows, span);
}

int breakdown_finish(struct breakdown *breakdown)
{
	return rows_finish(&breakdown->rows);
}

static void json_percentiles(struct rows *rows, const struct hwcpc_group *group, size_t which)
{
	struct json *json = &rows->json;

	json_begin(json, percentile_names[which], '{');
	if (group->timed_rows)
		json_integer(json, "duration_ns", group->durations[which]);
	else
		json_null(json, "duration_ns");
	json_key(json, "values");
	putchar('{');
	fwrite(rows->text, 1, json_values(rows->text, group->percentiles, which, rows->keys,
					  rows->key_starts) - rows->text, stdout);
	putchar('}');
	json_end(json, '}');
}

struct json json_breakdown(struct breakdown *breakdown)
{
	struct rows *rows = &breakdown->rows;
	struct json *json = &rows->json;
	const struct hwcpc_group *group;

	json_end_rows(rows);
	json_begin(json, "groups", '[');
	for (size_t index = 0; (group = hwcpc_digest_group(breakdown->digest, index)); index++) {
		json_begin(json, NULL, '{');
		json_activity(json, group->first);
		json_if_known(json, "pid", is_of_process(group->first) ? group->first->pid : 0);
		json_integer(json, "count", group->rows);
		json_integer(json, "timed", group->timed_rows);
		json_integer(json, "exact", group->exact_rows);
		json_integer(json, "complete", group->complete_rows);
		json_integer(json, "duration_ns", group->duration_ns);
		json_integer(json, "sampled_ns", group->sampled_ns);
		json_integer(json, "shared_ns", group->shared_ns);
		json_integer(json, "moved_ns", group->moved_ns);
		json_bool(json, "approximate", group->approximate);
		for (size_t i = 0; i < HWCPC_NR_PERCENTILES; i++)
			json_percentiles(rows, group, i);
		json_begin(json, "longest", '[');
		for (size_t i = 0; i < group->nr_longest; i++)
			json_activity_row(rows, group->longest[i]);
		json_end(json, ']');
		json_end(json, '}');
	}
	json_end(json, ']');
	return *json;
}

static struct shown show_share(uint64_t part, uint64_t whole)
{
	double percent = part ? 100.0 * part / whole : 0;
	struct shown shown;

	/* A little is not none, and nearly all is not all. */
	if (part && percent < 0.1)
		return (struct shown){ "<0.1%" };
	if (part < whole && percent > 99.9)
		return (struct shown){ ">99.9%" };
	snprintf(shown.text, sizeof(shown.text), "%.3g%%", percent);
	return shown;
}

static void add_duration(struct text_table *table, uint64_t ns, bool known)
{
	table_add(table, known ? show_duration(ns).text : "-");
}

static void add_shared(struct text_table *table, uint64_t shared_ns, uint64_t sampled_ns)
{
	table_add(table, show_share(shared_ns, shared_ns + sampled_ns).text);
}

/* Adds a counter's line, unless it has nothing to show. Returns whether it did. */
static bool add_counter(struct text_table *table, const struct rows *rows, size_t column,
			const struct shown *values)
{
	size_t count = table->nr_columns - 2, blank = 0;

	for (size_t i = 0; i < count; i++)
		blank += !strcmp(values[i].text, "0") || !strcmp(values[i].text, "-");
	if (blank == count)
		return false;
	table_add(table, rows->names[column]);
	for (size_t i = 0; i < count; i++)
		table_add(table, values[i].text);
	table_add(table, unit_label(rows->batch->columns[column]->counter));
	return true;
}

static void print_counters(struct text_table *table, size_t left_out)
{
	putchar('\n');
	table_print(table);
	if (left_out)
		printf("%*sand %zu counter%s with only zeros or no values\n", table->indent, "",
		       left_out, plural(left_out));
}

static struct shown heading_of(const struct breakdown *breakdown, size_t index)
{
	struct shown heading;
	size_t number = 0;

	for (size_t i = 0; i <= index; i++)
		number += breakdown->entries[i]->kind == HWCPC_ACTIVITY_SHARED;
	snprintf(heading.text, sizeof(heading.text), "shared %zu", number);
	return heading;
}

static void add_label(struct text_table *table, const struct breakdown *breakdown, size_t index)
{
	const struct entry *entry = breakdown->entries[index];

	table_add(table, entry->kind == HWCPC_ACTIVITY_SHARED ? heading_of(breakdown, index).text :
								entry->label);
}

static void print_side_by_side(const struct breakdown *breakdown, size_t first, size_t count)
{
	struct text_table table = { .nr_columns = count + 2 };
	struct shown values[SIDE_BY_SIDE];
	size_t left_out = 0;

	table_add(&table, "Counter");
	for (size_t i = first; i < first + count; i++)
		add_label(&table, breakdown, i);
	table_add_each(&table, "|");
	for (size_t i = first; i < first + count; i++) {
		const struct entry *entry = breakdown->entries[i];

		table_add(&table, entry->kind == HWCPC_ACTIVITY_SHARED ? "(together)" :
				  entry->exact ? "(exact)" :
				  entry->shared_ns ? "(partial)" : "(inexact)");
	}
	table_add(&table, "");
	for (size_t column = 0; column < breakdown->rows.batch->nr_columns; column++) {
		for (size_t i = 0; i < count; i++)
			values[i] = breakdown->entries[first + i]->values[column];
		left_out += !add_counter(&table, &breakdown->rows, column, values);
	}
	print_counters(&table, left_out);
}

static void print_unlisted(uint64_t count)
{
	if (count)
		printf("and %s shorter; --json has them all\n", show_count(count).text);
}

static void print_processes(struct breakdown *breakdown)
{
	size_t count = breakdown->nr_entries;
	struct text_table table = { .nr_columns = 6 };

	qsort(breakdown->entries, count, sizeof(void *), by_kind);
	table_add_each(&table, "Process|Jobs|Time|Sampled|Shared|");
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = breakdown->entries[i];

		add_label(&table, breakdown, i);
		table_add(&table, entry->jobs ? show_count(entry->jobs).text : "");
		table_add(&table, entry->jobs ? show_duration(entry->duration_ns).text : "");
		add_duration(&table, entry->sampled_ns, true);
		if (entry->jobs)
			add_shared(&table, entry->shared_ns, entry->sampled_ns);
		else
			table_add(&table, "");
		table_add(&table, entry->kind == HWCPC_ACTIVITY_SHARED ? entry->label : entry->flags);
	}
	table_print(&table);
	print_unlisted(breakdown->rows.count - count);
	for (size_t first = 0; first < count; first += SIDE_BY_SIDE)
		print_side_by_side(breakdown, first,
				   count - first < SIDE_BY_SIDE ? count - first : SIDE_BY_SIDE);
}

static void print_longest(const struct hwcpc_group *group, uint64_t first_ns)
{
	struct text_table table = { .nr_columns = 6, .indent = 2 };
	char text[ROW_FLAGS_BYTES];

	table_add_each(&table, "Longest|Began at|Duration|Sampled|Shared|");
	for (size_t i = 0; i < group->nr_longest; i++) {
		const struct hwcpc_row *row = group->longest[i];

		snprintf(text, sizeof(text), "%s %" PRIu64, activity_kind_name(row->activity->kind),
			 row->activity->number);
		table_add(&table, text);
		snprintf(text, sizeof(text), "%.6f s",
			 (double)(int64_t)(row->activity->begin_ns - first_ns) / NS_PER_S);
		table_add(&table, text);
		add_duration(&table, row->duration_ns, true);
		add_duration(&table, row->sampled_ns, true);
		add_shared(&table, row->shared_ns, row->sampled_ns);
		doubts(text, row);
		table_add(&table, text);
	}
	table_print(&table);
}

static void print_group(const struct rows *rows, const struct hwcpc_group *group, uint64_t first_ns)
{
	const struct hwcpc_row *longest = group->nr_longest ? group->longest[0] : NULL;
	struct text_table table = { .nr_columns = HWCPC_NR_PERCENTILES + 3, .indent = 2 };
	struct shown values[HWCPC_NR_PERCENTILES + 1];
	char *label = group_label(group->first);
	size_t left_out = 0;

	putchar('\n');
	text_print(stdout, label);
	putchar('\n');
	free(label);
	if (longest)
		print_longest(group, first_ns);
	if (!group->complete_rows) {
		printf("  No %s is complete, so the counters have no percentiles. An export has each row.\n",
		       activity_kind_name(group->first->kind));
		return;
	}
	if (group->exact_rows < group->complete_rows)
		puts("  Coarse: no sample ends at these edges, so the counts are those of the sampled time.");
	table_add(&table, group->complete_rows == group->rows ? "Counter" : "Counter, of complete rows");
	table_add_each(&table, "p50|p90|p99|Max");
	table_add_each(&table, longest && longest->complete ? "Longest|" : "Longest (incomplete)|");
	for (size_t column = 0; column < rows->batch->nr_columns; column++) {
		for (size_t i = 0; i < HWCPC_NR_PERCENTILES; i++)
			values[i] = show_cell(group->percentiles, column, i);
		values[HWCPC_NR_PERCENTILES] = longest ? show_cell(longest->total, column, 0) :
							 (struct shown){ "-" };
		left_out += !add_counter(&table, rows, column, values);
	}
	print_counters(&table, left_out);
}

static void add_group(struct text_table *table, const struct hwcpc_group *group)
{
	char *label = group_label(group->first);

	table_add(table, label);
	free(label);
	table_add(table, show_count(group->rows).text);
	table_add(table, show_count(group->exact_rows).text);
	for (size_t i = 0; i < HWCPC_NR_PERCENTILES; i++)
		add_duration(table, group->durations[i], group->timed_rows);
	add_duration(table, group->duration_ns, true);
	add_shared(table, group->shared_ns, group->sampled_ns);
	table_add(table, group->approximate ? "percentiles within 0.4%" : "");
}

static void print_groups(struct breakdown *breakdown, uint64_t first_ns)
{
	struct {
		uint64_t duration_ns;
		size_t index;
	} order[MAX_LISTED + 1];
	struct text_table table = { .nr_columns = 10 };
	const struct hwcpc_group *group;
	size_t count = 0, index = 0, at;
	uint64_t moved_ns = 0;

	for (; (group = hwcpc_digest_group(breakdown->digest, index)); index++) {
		for (at = count; at && order[at - 1].duration_ns < group->duration_ns; at--)
			order[at] = order[at - 1];
		order[at].duration_ns = group->duration_ns;
		order[at].index = index;
		count += count < MAX_LISTED;
		moved_ns = group->moved_ns > moved_ns ? group->moved_ns : moved_ns;
	}
	if (moved_ns)
		print_field(stdout, "Edges", "a row has whole samples, which move its edges by up to %s",
			    show_duration(moved_ns).text);
	putchar('\n');
	table_add(&table, breakdown->rows.by == HWCPC_BY_JOB ? "Jobs of" : "Name");
	table_add_each(&table, "Count|Exact|p50|p90|p99|Max|Total|Shared|");
	for (at = 0; at < count; at++)
		add_group(&table, hwcpc_digest_group(breakdown->digest, order[at].index));
	table_print(&table);
	print_unlisted(index - count);
	for (at = 0; at < count && at < MAX_DETAILED; at++)
		print_group(&breakdown->rows, hwcpc_digest_group(breakdown->digest, order[at].index),
			    first_ns);
	if (count > MAX_DETAILED)
		puts("\n--json has the counters of the other names.");
}

void print_breakdown(struct breakdown *breakdown, const struct hwcpc_batch *total)
{
	const struct hwcpc_summary_record *summary =
		hwcpc_reader_summary(breakdown->rows.capture->reader);
	uint64_t whole_ns = total->end_ns[0] - total->begin_ns[0];
	enum hwcpc_by by = breakdown->rows.by;

	if (by == HWCPC_BY_JOB || by == HWCPC_BY_PROCESS)
		print_field(stdout, "Time", "%s in one %s, %s shared, %s with no job",
			    show_share(whole_ns - breakdown->shared_ns - breakdown->none_ns,
				       whole_ns).text, by == HWCPC_BY_JOB ? "job" : "process",
			    show_share(breakdown->shared_ns, whole_ns).text,
			    show_share(breakdown->none_ns, whole_ns).text);
	if (summary && !breakdown->rows.capture->range.is_part && summary->stats.cuts_skipped)
		print_field(stdout, "Caution", "%s of the boundaries came too fast to end a sample",
			    show_count(summary->stats.cuts_skipped).text);
	if (breakdown->carried)
		print_field(stdout, "Caution",
			    "a row that follows idle time also has that time's clock counts");
	if (by != HWCPC_BY_PROCESS) {
		print_groups(breakdown, breakdown->rows.capture->range.origin_ns);
		return;
	}
	putchar('\n');
	print_processes(breakdown);
}
