// SPDX-License-Identifier: MIT
/* Keeps a group's values until they are many, and from then on a histogram of them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwcpc/attribution.h>

#include "names.h"

#define EXACT_ROWS	100000
#define EXACT_VALUES	2000000
#define MANY_ROWS	16
#define SIGN		(1ull << 63)
/* In a column of reals, where it would be a NaN. */
#define NO_KEY		0
/* A page is a double's sign and exponent, and a bucket the next 8 bits. */
#define NR_PAGES	4096
#define NR_BUCKETS	256

static const unsigned int percents[HWCPC_NR_PERCENTILES] = { 50, 90, 99, 100 };

/* A key is an integer, or a double's bits changed to sort as one. */
struct bucket {
	uint64_t count;
	uint64_t highest;
};

struct histogram {
	uint64_t count;
	struct bucket *pages[NR_PAGES];
};

/* Rows of keys: each row itself while they are few, and then a histogram for each column. */
struct series {
	uint64_t nr_rows;
	uint64_t *keys;
	size_t capacity;	/* in rows */
	struct histogram *histograms;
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
	struct series values;
	struct series durations;
	uint64_t *percentiles;	/* as they were last found, if that was slow */
};

struct hwcpc_digest {
	const struct hwcpc_batch *batch;
	struct table *percentiles;	/* these two are of the group that was last asked for */
	struct table *longest[HWCPC_NR_LONGEST];
	size_t nr_columns;
	uint64_t exact_rows;
	uint64_t *row;			/* the keys that are being added */
	uint64_t *column;		/* those whose percentiles are being found */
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
		return hwcpc_out_of_memory();
	digest->percentiles = make_table(batch, HWCPC_NR_PERCENTILES);
	digest->nr_columns = batch->nr_columns;
	digest->exact_rows = fitting < EXACT_ROWS ? fitting : EXACT_ROWS;
	digest->row = calloc(batch->nr_columns + 1, sizeof(uint64_t));
	digest->column = calloc(digest->exact_rows + 1, sizeof(uint64_t));
	whole = digest->percentiles && digest->row && digest->column;
	for (size_t i = 0; whole && i < HWCPC_NR_LONGEST; i++) {
		digest->longest[i] = make_table(batch, 1);
		whole = digest->longest[i];
	}
	if (!whole) {
		hwcpc_digest_close(digest);
		return hwcpc_out_of_memory();
	}
	digest->batch = batch;
	*result = digest;
	return 0;
}

static void release_series(const struct series *series, size_t width)
{
	for (size_t i = 0; series->histograms && i < width; i++)
		for (size_t page = 0; page < NR_PAGES; page++)
			if (series->histograms[i].pages[page])
				free(series->histograms[i].pages[page]);
	free(series->histograms);
	free(series->keys);
}

static void free_group(struct group *group, size_t nr_columns)
{
	release_series(&group->values, nr_columns);
	release_series(&group->durations, 1);
	free(group->percentiles);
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
			free_group(digest->groups[i], digest->nr_columns);
	for (size_t i = 0; i < HWCPC_NR_LONGEST; i++)
		free(digest->longest[i]);
	free(digest->groups);
	free(digest->row);
	free(digest->column);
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

/* A series has a column for each of @like's or, if that is NULL, one of integers. */
static size_t width_of(const struct hwcpc_batch *like)
{
	return like ? like->nr_columns : 1;
}

static bool is_integer(const struct hwcpc_batch *like, size_t column)
{
	return !like || like->columns[column]->integers;
}

static int count_row(struct histogram *histogram, const struct hwcpc_batch *like,
		     const uint64_t *keys)
{
	for (size_t i = 0, width = width_of(like); i < width; i++, histogram++) {
		uint64_t place = is_integer(like, i) ? key_of((double)keys[i]) : keys[i];
		struct bucket **page = &histogram->pages[place >> 52], *bucket;

		if (place == NO_KEY)
			continue;
		if (!*page)
			*page = calloc(NR_BUCKETS, sizeof(**page));
		if (!*page)
			return hwcpc_out_of_memory();
		bucket = *page + (place >> 44) % NR_BUCKETS;
		bucket->count++;
		bucket->highest = keys[i] > bucket->highest ? keys[i] : bucket->highest;
		histogram->count++;
	}
	return 0;
}

static int make_histograms(struct series *series, const struct hwcpc_batch *like)
{
	int ret = 0;

	series->histograms = calloc(width_of(like), sizeof(*series->histograms));
	if (!series->histograms)
		return hwcpc_out_of_memory();
	for (size_t i = 0; !ret && i < series->nr_rows; i++)
		ret = count_row(series->histograms, like, series->keys + i * width_of(like));
	free(series->keys);
	series->keys = NULL;
	return ret;
}

/* There may be thousands of groups with one row each, so the first gets no room to spare. */
static int keep_row(struct series *series, const uint64_t *keys, size_t width)
{
	if (series->nr_rows == series->capacity) {
		size_t capacity = 2 * series->capacity + 1;
		uint64_t *grown = realloc(series->keys, capacity * width * sizeof(*keys));

		if (!grown)
			return hwcpc_out_of_memory();
		series->keys = grown;
		series->capacity = capacity;
	}
	memcpy(series->keys + series->nr_rows++ * width, keys, width * sizeof(*keys));
	return 0;
}

static int add_row(const struct hwcpc_digest *digest, struct series *series,
		   const struct hwcpc_batch *like, const uint64_t *keys)
{
	int ret;

	if (series->nr_rows < digest->exact_rows)
		return keep_row(series, keys, width_of(like));
	ret = series->histograms ? 0 : make_histograms(series, like);
	return ret ? ret : count_row(series->histograms, like, keys);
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
			return hwcpc_out_of_memory();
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
	int ret = add_row(digest, &group->durations, NULL, &row->duration_ns);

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
	*group = calloc(1, sizeof(**group));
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
		return hwcpc_out_of_memory();
	free(group->percentiles);
	group->percentiles = NULL;
	group->shown.rows++;
	group->shown.exact_rows += row->exact;
	group->shown.complete_rows += row->complete;
	group->shown.duration_ns += row->duration_ns;
	group->shown.sampled_ns += row->sampled_ns;
	group->shown.shared_ns += row->shared_ns;
	if (!(row->activity->flags & untimed))
		ret = add_timed(digest, group, row);
	if (ret || !row->complete || !digest->nr_columns)
		return ret;
	for (size_t i = 0; i < digest->nr_columns; i++) {
		const struct hwcpc_column *column = row->total->columns[i];

		digest->row[i] = column->integers ? column->integers[0] :
				 isfinite(column->reals[0]) ? key_of(column->reals[0]) : NO_KEY;
	}
	return add_row(digest, &group->values, digest->batch, digest->row);
}

/* In these two, @rank counts from 1. */
static uint64_t key_in_histogram(const struct histogram *histogram, uint64_t rank)
{
	for (struct bucket *const *page = histogram->pages;; page++) {
		for (size_t i = 0; *page && i < NR_BUCKETS; i++) {
			if (rank <= (*page)[i].count)
				return (*page)[i].highest;
			rank -= (*page)[i].count;
		}
	}
}

/*
 * Narrows @keys down by the highest bit in which they differ: 64 passes at most, in any order. It
 * leaves the lower ones before that rank, and the higher ones after it.
 */
static uint64_t key_among(uint64_t *keys, size_t count, uint64_t rank)
{
	for (;;) {
		uint64_t differing = 0, bit;
		size_t lower = 0;

		for (size_t i = 1; i < count; i++)
			differing |= keys[i] ^ keys[0];
		if (!differing)
			return keys[0];
		bit = SIGN >> __builtin_clzll(differing);
		for (size_t i = 0; i < count; i++) {
			uint64_t key = keys[i];

			keys[i] = keys[lower];
			keys[lower] = key;
			lower += !(key & bit);
		}
		if (rank <= lower) {
			count = lower;
		} else {
			keys += lower;
			count -= lower;
			rank -= lower;
		}
	}
}

static void find_percentiles(const struct hwcpc_digest *digest, const struct series *series,
			     const struct hwcpc_batch *like, size_t column, uint64_t *values)
{
	const struct histogram *histogram = series->histograms ? &series->histograms[column] : NULL;
	uint64_t count = histogram ? histogram->count : 0;
	bool integer = is_integer(like, column);
	size_t passed = 0;

	for (size_t row = 0, width = width_of(like); !histogram && row < series->nr_rows; row++) {
		digest->column[count] = series->keys[row * width + column];
		count += integer || digest->column[count] != NO_KEY;
	}
	for (size_t i = 0; i < HWCPC_NR_PERCENTILES; i++) {
		uint64_t key = integer ? 0 : key_of(NAN), rank = (count * percents[i] + 99) / 100;

		if (count && histogram) {
			key = key_in_histogram(histogram, rank);
		} else if (count) {
			key = key_among(digest->column + passed, count - passed, rank - passed);
			passed = rank - 1;
		}
		values[i] = integer ? key : key & SIGN ? key & ~SIGN : ~key;
	}
}

static void show_percentiles(const struct hwcpc_digest *digest, struct group *group)
{
	size_t bytes = digest->nr_columns * HWCPC_NR_PERCENTILES * sizeof(uint64_t);
	uint64_t *values = digest->percentiles->values;

	if (group->percentiles) {
		memcpy(values, group->percentiles, bytes);
		return;
	}
	find_percentiles(digest, &group->durations, NULL, 0, group->shown.durations);
	for (size_t i = 0; i < digest->nr_columns; i++)
		find_percentiles(digest, &group->values, digest->batch, i,
				 values + i * HWCPC_NR_PERCENTILES);
	if (group->values.nr_rows >= MANY_ROWS)
		group->percentiles = malloc(bytes);
	if (group->percentiles)
		memcpy(group->percentiles, values, bytes);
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
	show_percentiles(digest, group);
	return shown;
}
