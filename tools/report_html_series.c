// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "report_html_series.h"

#define VALUE_BYTES	4	/* 24 bits of a float, in base64 */
#define BUCKET_BYTES	20	/* its length and its flags, in decimal */
#define MIN_BUCKETS	16
#define MAX_BUCKETS	131072
#define MAX_RUN		64
#define NO_VALUES	(HWCPC_SAMPLE_FAILED | HWCPC_SAMPLE_UNKNOWN)

enum statistic { HIGH, LOW, MEAN, NR_STATISTICS };

/* With no value yet, @low is above @high. */
struct extent {
	float low;
	float high;
	float area;		/* under its values */
	float seconds;		/* that have values */
};

struct bucket {
	uint64_t end_ns;
	uint32_t flags;		/* of any of its samples */
};

struct series {
	struct capture *capture;
	struct hwcpc_decoder *decoder;
	const struct hwcpc_batch *batch;
	bool *reads_clock;	/* for each column */
	struct bucket *buckets;
	struct extent *extents;	/* for each bucket, for each column */
	size_t capacity;	/* even */
	uint64_t samples;
	unsigned int shift;	/* a bucket has 2^shift samples */
	uint64_t begin_ns;
	uint32_t last_flags;
};

static const struct extent no_extent = { INFINITY, -INFINITY, 0, 0 };

/* An Adreno's clocks count on while it is idle and unread, and a later sample carries that. */
static bool reads_clock(const struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	char formula[4096];

	return hwcpc_view_product(view)->adreno &&
	       (hwcpc_view_formula(view, counter, formula, sizeof(formula)) < 0 ||
		strstr(formula, "ALWAYS_COUNT"));
}

struct series *series_open(struct capture *capture, struct hwcpc_decoder *decoder, size_t bytes)
{
	const struct hwcpc_batch *batch = hwcpc_decoder_batch(decoder);
	struct series *series = must(calloc(1, sizeof(*series)));
	size_t room = bytes / (batch->nr_columns * VALUE_BYTES + BUCKET_BYTES) & ~1ul;

	series->capture = capture;
	series->last_flags = HWCPC_SAMPLE_IDLE;
	series->decoder = decoder;
	series->batch = batch;
	series->capacity = room < MIN_BUCKETS ? MIN_BUCKETS : room > MAX_BUCKETS ? MAX_BUCKETS : room;
	series->buckets = must(calloc(series->capacity, sizeof(*series->buckets)));
	series->extents = must(calloc(series->capacity * batch->nr_columns + 1, sizeof(no_extent)));
	series->reads_clock = must(calloc(batch->nr_columns + 1, sizeof(bool)));
	for (size_t i = 0; i < batch->nr_columns; i++)
		series->reads_clock[i] = decoder != capture->cpu &&
					 reads_clock(capture->gpu.view, batch->columns[i]->counter);
	return series;
}

void series_close(struct series *series)
{
	if (!series)
		return;
	free(series->buckets);
	free(series->extents);
	free(series->reads_clock);
	free(series);
}

static size_t nr_buckets(const struct series *series)
{
	return series->samples ? ((series->samples - 1) >> series->shift) + 1 : 0;
}

static struct extent *extents_of(const struct series *series, size_t bucket)
{
	return series->extents + bucket * series->batch->nr_columns;
}

static struct extent widen(struct extent extent, struct extent other)
{
	return (struct extent){ other.low < extent.low ? other.low : extent.low,
				other.high > extent.high ? other.high : extent.high,
				extent.area + other.area, extent.seconds + other.seconds };
}

static void halve(struct series *series)
{
	size_t count = nr_buckets(series);

	for (size_t first = 0; first < count; first += 2) {
		size_t second = first + 1 < count ? first + 1 : first;

		series->buckets[first / 2] = (struct bucket){
			series->buckets[second].end_ns,
			series->buckets[first].flags | series->buckets[second].flags,
		};
		for (size_t i = 0; i < series->batch->nr_columns; i++)
			extents_of(series, first / 2)[i] =
				widen(extents_of(series, first)[i],
				      second == first ? no_extent : extents_of(series, second)[i]);
	}
	series->shift++;
}

/* The extent of a column's rows from @first, each times its factor. */
static struct extent extent_of(const struct hwcpc_column *column, size_t first, size_t count,
			       const double *factors, const float *seconds)
{
	struct extent extent = no_extent;

	for (size_t i = 0; i < count; i++) {
		float value = (float)(factors[i] * (column->reals ? column->reals[first + i] :
						    (double)column->integers[first + i]));

		if (!isnan(value))
			extent = widen(extent, (struct extent){ value, value, value * seconds[i],
								seconds[i] });
	}
	return extent;
}

/* Adds rows that all fall into the last bucket. */
static void add_run(struct series *series, size_t first, size_t count)
{
	const struct hwcpc_batch *batch = series->batch;
	struct bucket *bucket = &series->buckets[series->samples >> series->shift];
	struct extent *extents = extents_of(series, bucket - series->buckets);
	double factors[2][2][MAX_RUN];	/* by whether it reads a clock, and accumulates */
	float seconds[MAX_RUN];

	if (!(series->samples & ((1ull << series->shift) - 1))) {
		bucket->flags = 0;
		for (size_t i = 0; i < batch->nr_columns; i++)
			extents[i] = no_extent;
	}
	for (size_t i = 0, row = first; i < count; i++, row++) {
		uint64_t ns = batch->end_ns[row] - batch->begin_ns[row];
		uint32_t flags = batch->flags[row];
		bool carried = flags & HWCPC_SAMPLE_CARRIED &&
			       series->last_flags & (HWCPC_SAMPLE_IDLE | NO_VALUES);

		/* It has the counts of the failure too, which would be a false peak. */
		if (carried && series->last_flags & NO_VALUES)
			flags |= HWCPC_SAMPLE_UNKNOWN;
		seconds[i] = (float)ns / 1e9f;
		factors[0][0][i] = flags & NO_VALUES || !ns ? NAN : 1;
		factors[0][1][i] = factors[0][0][i] * 1e9 / (double)ns;
		factors[1][0][i] = carried ? NAN : factors[0][0][i];
		factors[1][1][i] = carried ? NAN : factors[0][1][i];
		series->last_flags = batch->flags[row];
		bucket->flags |= flags;
		bucket->end_ns = batch->end_ns[row];
	}
	for (size_t i = 0; i < batch->nr_columns; i++) {
		const struct hwcpc_column *column = batch->columns[i];
		const double *own = factors[series->reads_clock[i]][column->accumulates];

		extents[i] = widen(extents[i], extent_of(column, first, count, own, seconds));
	}
	series->samples += count;
}

static void add_batch(struct series *series)
{
	const struct hwcpc_batch *batch = series->batch;
	uint64_t count;

	if (!series->samples)
		series->begin_ns = batch->begin_ns[0];
	for (size_t row = 0; row < batch->nr_rows; row += count) {
		if (series->samples >> series->shift == series->capacity)
			halve(series);
		count = (1ull << series->shift) - (series->samples & ((1ull << series->shift) - 1));
		if (count > batch->nr_rows - row)
			count = batch->nr_rows - row;
		if (count > MAX_RUN)
			count = MAX_RUN;
		add_run(series, row, count);
	}
}

static int decode(struct series *series, struct hwcpc_span *span)
{
	/* The report needs this one's running total. */
	if (series->decoder == series->capture->cpu)
		return hwcpc_decoder_decode(series->decoder, span);
	return capture_decode(series->capture, series->decoder, span);
}

int series_add(struct series *series, struct hwcpc_span span)
{
	int rows;

	while ((rows = decode(series, &span)) > 0)
		add_batch(series);
	return rows;
}

static char *put_value(char *out, float value)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	bits += 0x80;
	for (int shift = 26; shift >= 8; shift -= 6)
		*out++ = digits[bits >> shift & 63];
	return out;
}

static float statistic_of(struct extent extent, enum statistic statistic)
{
	if (statistic == MEAN && extent.low < extent.high)
		return extent.area / extent.seconds;
	return statistic == LOW ? extent.low : extent.high;
}

/* A string for each column. */
static void json_statistic(struct json *json, const struct series *series, enum statistic statistic)
{
	static const char *const keys[NR_STATISTICS] = { "highs", "lows", "means" };
	size_t count = nr_buckets(series);
	char *text = must(malloc(count * VALUE_BYTES + 2));

	json_begin(json, keys[statistic], '[');
	for (size_t i = 0; i < series->batch->nr_columns; i++) {
		char *end = text;

		*end++ = '"';
		for (size_t bucket = 0; bucket < count; bucket++)
			end = put_value(end, statistic_of(extents_of(series, bucket)[i], statistic));
		*end++ = '"';
		json_key(json, NULL);
		fwrite(text, 1, end - text, stdout);
	}
	json_end(json, ']');
	free(text);
}

void json_series(struct json *json, struct series *series)
{
	uint64_t origin_ns = series->capture->range.origin_ns, last_ns = series->begin_ns;

	/* A bucket of several samples takes more values, so fewer fit. */
	while (series->shift && nr_buckets(series) > series->capacity / NR_STATISTICS)
		halve(series);
	json_integer(json, "perBucket", 1ull << series->shift);
	json_key(json, "begin");
	printf("%" PRId64, series->samples ? (int64_t)(series->begin_ns - origin_ns) : 0);
	json_begin(json, "lengths", '[');
	for (size_t i = 0; i < nr_buckets(series); i++) {
		json_integer(json, NULL, series->buckets[i].end_ns - last_ns);
		last_ns = series->buckets[i].end_ns;
	}
	json_end(json, ']');
	json_begin(json, "flags", '[');
	for (size_t i = 0; i < nr_buckets(series); i++)
		json_integer(json, NULL, series->buckets[i].flags);
	json_end(json, ']');
	for (enum statistic each = HIGH; each < (series->shift ? NR_STATISTICS : LOW); each++)
		json_statistic(json, series, each);
}
