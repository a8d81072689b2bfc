// SPDX-License-Identifier: MIT
/* Keeps a group's values until they are many, and from then on a histogram of them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwcpc/attribution.h>

#include "names.h"

#define EXACT_ROWS	100000
#define EXACT_VALUES	2000000
#define SIGN		(1ull << 63)
/* A page is a double's sign and exponent, and a bucket the next 8 bits. */
#define NR_PAGES	4096
#define NR_BUCKETS	256

static const unsigned int percents[HWCPC_NR_PERCENTILES] = { 50, 90, 99, 100 };

/* A key is an integer, or a double's bits changed to sort as one. */
struct bucket {
	uint64_t count;
	uint64_t highest;
};

struct series {
	uint64_t count;
	uint64_t *keys;
	size_t capacity;
	struct bucket **pages;
};

/* A batch that the digest fills. */
struct table {
	struct hwcpc_batch batch;
	uint64_t times[HWCPC_NR_PERCENTILES];
	uint32_t flags[HWCPC_NR_PERCENTILES];
	uint64_t values[];	/* for each column, its rows; then the columns, and their list */
};

struct kept_row {
	struct hwcpc_row row;
	struct hwcpc_activity activity;
	uint64_t cycles;
	uint32_t flags;
	uint64_t values[];
};

struct group {
	struct hwcpc_group shown;
	struct hwcpc_activity first;
	struct kept_row *longest[HWCPC_NR_LONGEST];
	struct series series[];		/* each column's, then the durations */
};

struct hwcpc_digest {
	const struct hwcpc_batch *batch;
	struct table *percentiles;	/* these two are of the group that was last asked for */
	struct table *longest[HWCPC_NR_LONGEST];
	uint64_t exact_rows;
	struct group **groups;
	size_t capacity;
};

static struct table *make_table(const struct hwcpc_batch *like, size_t nr_rows)
{
	size_t count = like->nr_columns;
	struct table *table = calloc(1, sizeof(*table) + count * (nr_rows * sizeof(uint64_t) +
					sizeof(struct hwcpc_column) + sizeof(void *)));
	const struct hwcpc_column **list;
	struct hwcpc_column *columns;

	if (!table)
		return NULL;
	columns = (void *)(table->values + count * nr_rows);
	list = (void *)(columns + count);
	for (size_t i = 0; i < count; i++) {
		columns[i] = *like->columns[i];
		if (columns[i].integers)
			columns[i].integers = table->values + i * nr_rows;
		else
			columns[i].reals = (const void *)(table->values + i * nr_rows);
		list[i] = &columns[i];
	}
	table->batch = (struct hwcpc_batch){
		nr_rows, table->times, table->times, table->flags, NULL, count, list
	};
	return table;
}

int hwcpc_digest_open(struct hwcpc_digest **result, const struct hwcpc_batch *batch)
{
	struct hwcpc_digest *digest = calloc(1, sizeof(*digest));
	size_t fitting = EXACT_VALUES / (batch->nr_columns + 1);
	bool whole;

	*result = NULL;
	if (!digest)
		return hwcpc_no_memory();
	digest->percentiles = make_table(batch, HWCPC_NR_PERCENTILES);
	whole = digest->percentiles;
	for (size_t i = 0; whole && i < HWCPC_NR_LONGEST; i++) {
		digest->longest[i] = make_table(batch, 1);
		whole = digest->longest[i];
	}
	if (!whole) {
		hwcpc_digest_close(digest);
		return hwcpc_no_memory();
	}
	digest->batch = batch;
	digest->exact_rows = fitting < EXACT_ROWS ? fitting : EXACT_ROWS;
	*result = digest;
	return 0;
}

static void free_group(struct group *group, size_t nr_series)
{
	for (struct series *series = group->series; series < group->series + nr_series; series++) {
		for (size_t page = 0; series->pages && page < NR_PAGES; page++)
			free(series->pages[page]);
		free(series->pages);
		free(series->keys);
	}
	for (size_t i = 0; i < HWCPC_NR_LONGEST; i++)
		free(group->longest[i]);
	free(group);
}

void hwcpc_digest_close(struct hwcpc_digest *digest)
{
	if (!digest)
		return;
	for (size_t i = 0; i < digest->capacity; i++)
		if (digest->groups[i])
			free_group(digest->groups[i], digest->percentiles->batch.nr_columns + 1);
	for (size_t i = 0; i < HWCPC_NR_LONGEST; i++)
		free(digest->longest[i]);
	free(digest->groups);
	free(digest->percentiles);
	free(digest);
}

static uint64_t bits_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static uint64_t key_of(double value)
{
	return bits_of(value) & SIGN ? ~bits_of(value) : bits_of(value) | SIGN;
}

static inline int count_key(struct series *series, uint64_t key, bool integer)
{
	uint64_t place = integer ? key_of((double)key) : key;
	struct bucket **page = &series->pages[place >> 52], *bucket;

	if (!*page)
		*page = calloc(NR_BUCKETS, sizeof(**page));
	if (!*page)
		return hwcpc_no_memory();
	bucket = *page + (place >> 44) % NR_BUCKETS;
	bucket->count++;
	bucket->highest = key > bucket->highest ? key : bucket->highest;
	return 0;
}

static int make_histogram(struct series *series, bool integer)
{
	int ret = 0;

	series->pages = calloc(NR_PAGES, sizeof(void *));
	if (!series->pages)
		return hwcpc_no_memory();
	for (size_t i = 0; !ret && i < series->count; i++)
		ret = count_key(series, series->keys[i], integer);
	free(series->keys);
	series->keys = NULL;
	return ret;
}

static inline int add_key(const struct hwcpc_digest *digest, struct series *series, uint64_t key,
			  bool integer)
{
	int ret = series->count == digest->exact_rows ? make_histogram(series, integer) : 0;

	if (ret)
		return ret;
	if (series->pages) {
		series->count++;
		return count_key(series, key, integer);
	}
	ret = hwcpc_reserve(&series->keys, &series->capacity, series->count + 1, sizeof(key));
	if (!ret)
		series->keys[series->count++] = key;
	return ret;
}

static void copy_row(struct kept_row *kept, const struct hwcpc_row *row)
{
	const struct hwcpc_batch *total = row->total;

	kept->activity = *row->activity;
	kept->row = *row;
	kept->row.activity = &kept->activity;
	kept->flags = total->flags[0];
	kept->cycles = total->cycles ? total->cycles[0] : 0;
	for (size_t i = 0; i < total->nr_columns; i++)
		kept->values[i] = total->columns[i]->integers ? total->columns[i]->integers[0] :
								bits_of(total->columns[i]->reals[0]);
}

static int keep_if_long(struct group *group, const struct hwcpc_row *row)
{
	size_t at = group->shown.nr_longest;
	struct kept_row *kept;

	if (at == HWCPC_NR_LONGEST) {
		kept = group->longest[--at];
		if (row->duration_ns <= kept->row.duration_ns)
			return 0;
	} else {
		kept = malloc(sizeof(*kept) + row->total->nr_columns * sizeof(uint64_t));
		if (!kept)
			return hwcpc_no_memory();
		group->shown.nr_longest++;
	}
	copy_row(kept, row);
	for (; at && group->longest[at - 1]->row.duration_ns < row->duration_ns; at--)
		group->longest[at] = group->longest[at - 1];
	group->longest[at] = kept;
	return 0;
}

static void note_move(struct hwcpc_group *shown, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t moved_ns = from_ns < to_ns ? to_ns - from_ns : from_ns - to_ns;

	if (moved_ns > shown->moved_ns)
		shown->moved_ns = moved_ns;
}

static int add_timed(struct hwcpc_digest *digest, struct group *group, const struct hwcpc_row *row)
{
	int ret = add_key(digest, &group->series[digest->batch->nr_columns], row->duration_ns, true);

	group->shown.timed_rows++;
	if (row->covered_end_ns) {
		note_move(&group->shown, row->activity->begin_ns, row->covered_begin_ns);
		note_move(&group->shown, row->activity->end_ns, row->covered_end_ns);
	}
	return ret ? ret : keep_if_long(group, row);
}

static struct group *group_of(struct hwcpc_digest *digest, const struct hwcpc_activity *activity)
{
	struct group **group;

	if (hwcpc_reserve(&digest->groups, &digest->capacity, activity->group + 1, sizeof(void *)))
		return NULL;
	group = &digest->groups[activity->group];
	if (*group)
		return *group;
	*group = calloc(1, sizeof(**group) + (digest->batch->nr_columns + 1) * sizeof(struct series));
	if (*group)
		(*group)->first = *activity;
	return *group;
}

int hwcpc_digest_add(struct hwcpc_digest *digest, const struct hwcpc_row *row)
{
	const uint32_t untimed = HWCPC_ACTIVITY_NO_BEGIN | HWCPC_ACTIVITY_NO_END |
				 HWCPC_ACTIVITY_LOST;
	struct group *group;
	int ret = 0;

	if (row->activity->kind >= HWCPC_ACTIVITY_SHARED)
		return 0;
	group = group_of(digest, row->activity);
	if (!group)
		return hwcpc_no_memory();
	group->shown.rows++;
	group->shown.exact_rows += row->exact;
	group->shown.complete_rows += row->complete;
	group->shown.duration_ns += row->duration_ns;
	group->shown.sampled_ns += row->sampled_ns;
	group->shown.shared_ns += row->shared_ns;
	if (!(row->activity->flags & untimed))
		ret = add_timed(digest, group, row);
	for (size_t i = 0; !ret && row->complete && i < digest->batch->nr_columns; i++) {
		const struct hwcpc_column *column = row->total->columns[i];

		if (column->integers)
			ret = add_key(digest, &group->series[i], column->integers[0], true);
		else if (isfinite(column->reals[0]))
			ret = add_key(digest, &group->series[i], key_of(column->reals[0]), false);
	}
	return ret;
}

static int ascending(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* @rank counts from 1. */
static uint64_t key_at(const struct series *series, uint64_t rank)
{
	if (!series->pages)
		return series->keys[rank - 1];
	for (struct bucket **page = series->pages;; page++) {
		for (size_t i = 0; *page && i < NR_BUCKETS; i++) {
			if (rank <= (*page)[i].count)
				return (*page)[i].highest;
			rank -= (*page)[i].count;
		}
	}
}

static void find_percentiles(struct series *series, uint64_t *values, bool integer)
{
	if (series->count && !series->pages)
		qsort(series->keys, series->count, sizeof(*series->keys), ascending);
	for (size_t i = 0; i < HWCPC_NR_PERCENTILES; i++) {
		uint64_t key = integer ? 0 : key_of(NAN);

		if (series->count)
			key = key_at(series, (series->count * percents[i] + 99) / 100);
		values[i] = integer ? key : key & SIGN ? key & ~SIGN : ~key;
	}
}

static const struct hwcpc_row *show_row(const struct hwcpc_digest *digest, struct kept_row *kept,
					struct table *table)
{
	memcpy(table->values, kept->values, digest->batch->nr_columns * sizeof(uint64_t));
	table->flags[0] = kept->flags;
	table->batch.cycles = digest->batch->cycles ? &kept->cycles : NULL;
	kept->row.total = &table->batch;
	return &kept->row;
}

const struct hwcpc_group *hwcpc_digest_group(struct hwcpc_digest *digest, size_t index)
{
	struct group *group = index < digest->capacity ? digest->groups[index] : NULL;
	struct table *table = digest->percentiles;
	size_t nr_columns = digest->batch->nr_columns;
	struct hwcpc_group *shown;

	if (!group)
		return NULL;
	shown = &group->shown;
	shown->first = &group->first;
	shown->percentiles = &table->batch;
	shown->approximate = shown->timed_rows > digest->exact_rows;
	for (size_t i = 0; i < shown->nr_longest; i++)
		shown->longest[i] = show_row(digest, group->longest[i], digest->longest[i]);
	for (size_t i = 0; i < HWCPC_NR_PERCENTILES; i++)
		table->flags[i] = shown->complete_rows ? 0 : HWCPC_SAMPLE_UNKNOWN;
	find_percentiles(&group->series[nr_columns], shown->durations, true);
	for (size_t i = 0; i < nr_columns; i++)
		find_percentiles(&group->series[i], table->values + i * HWCPC_NR_PERCENTILES,
				 digest->batch->columns[i]->integers);
	return shown;
}
