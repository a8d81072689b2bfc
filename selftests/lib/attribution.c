// SPDX-License-Identifier: MIT
/* Rows of random streams, against a search of every job for every sample. */
#include <stdlib.h>
#include <string.h>

#include <hwcpc/attribution.h>
#include <hwcpc/events.h>

#include "fixture_capture.h"

#define NR_SAMPLES	600
#define SAMPLE_NS	(10 * MS)
#define NR_JOBS		150
#define NR_NAMES	3
#define NR_SEEDS	40

static const char *const names[NR_NAMES] = { "a", "b", "c" };

struct job {
	uint64_t begin_ns;
	uint64_t end_ns;
	uint64_t cycles;	/* of its row */
};

struct result {
	struct job jobs[NR_JOBS];
	uint64_t of_name[NR_NAMES + 1];		/* in all rows; the last is for no name */
	uint64_t shared;
	uint64_t samples;
	uint64_t ns;
	uint32_t last_flags;
	bool last_exact;
};

static int take_row(void *context, const struct hwcpc_row *row)
{
	const struct hwcpc_activity *activity = row->activity;
	uint64_t cycles = row->total->columns[0]->integers[0];
	struct result *result = context;

	result->of_name[*activity->name ? *activity->name - 'a' : NR_NAMES] += cycles;
	result->samples += row->samples;
	result->ns += row->sampled_ns;
	if (activity->kind == HWCPC_ACTIVITY_SHARED)
		result->shared += cycles;
	if (activity->kind == HWCPC_ACTIVITY_JOB) {
		result->jobs[activity->value % NR_JOBS].cycles += cycles;
		result->last_flags = row->total->flags[0];
		result->last_exact = row->exact;
	}
	return 0;
}

static struct hwcpc_attribution *start(struct capture *capture, enum hwcpc_by by,
				       struct result *result)
{
	struct hwcpc_attribution_options options = {
		sizeof(options), by, capture->decoder, take_row, result
	};
	struct hwcpc_attribution *attribution;

	must(hwcpc_attribution_open(&attribution, capture->reader, &options));
	return attribution;
}

static void add_event(struct hwcpc_attribution *attribution, struct hwcpc_event_record event,
		      unsigned int name)
{
	uint64_t record[HWCPC_MAX_EVENT_BYTES / sizeof(uint64_t)];
	struct hwcpc_span span = { record, hwcpc_event_write(record, &event, names[name], "") };

	must(hwcpc_attribution_add(attribution, span));
}

/* Gives the next record of @span, and returns it if it is a sample. */
static const struct hwcpc_sample_record *add_record(struct hwcpc_attribution *attribution,
						    struct hwcpc_span *span)
{
	const struct hwcpc_record *record = hwcpc_span_next(span);

	must(hwcpc_attribution_add(attribution, (struct hwcpc_span){ record, record->size }));
	return record->type == HWCPC_RECORD_SAMPLE ? (const void *)record : NULL;
}

static void end(struct hwcpc_attribution *attribution)
{
	must(hwcpc_attribution_finish(attribution));
	hwcpc_attribution_close(attribution);
}

/* Sample number n counts n + 1 cycles. */
#define ALL_CYCLES (NR_SAMPLES * (NR_SAMPLES + 1ull) / 2)

static struct hwcpc_span make_samples(struct capture *capture)
{
	for (unsigned int i = 0; i < NR_SAMPLES; i++) {
		capture_set(capture, "GPUActiveCy", i + 1);
		capture_add(capture, SAMPLE_NS, 0, HWCPC_STATE_ON);
	}
	return finish(capture, 0);
}

/* Each event comes up to half a second late. Times often fall on the edges of samples. */
static void play_jobs(struct capture *capture, struct hwcpc_span span, struct result *result)
{
	struct hwcpc_attribution *attribution = start(capture, HWCPC_BY_JOB, result);
	uint64_t due[2 * NR_JOBS];

	for (unsigned int i = 0; i < 2 * NR_JOBS; i++) {
		struct job *job = &result->jobs[i / 2];

		if (!(i % 2))
			job->begin_ns = CAPTURE_START_NS + capture_random(capture) % 2000 * 2500000;
		job->end_ns = job->begin_ns + (1 + capture_random(capture) % 20) * 2500000;
		due[i] = ((i % 2 ? job->end_ns : job->begin_ns) - CAPTURE_START_NS) / SAMPLE_NS +
			 capture_random(capture) % 50;
	}
	for (unsigned int now = 0; span.bytes; now += !!add_record(attribution, &span)) {
		for (unsigned int i = 0; i < 2 * NR_JOBS; i++) {
			const struct job *job = &result->jobs[i / 2];

			if (due[i] != now)
				continue;
			due[i] = UINT64_MAX;
			add_event(attribution, (struct hwcpc_event_record){
				.time_ns = i % 2 ? job->end_ns : job->begin_ns,
				.kind = HWCPC_EVENT_JOB_BEGIN + i % 2,
				.value = i / 2,
			}, 0);
		}
	}
	end(attribution);
}

TEST_F(capture, a_job_has_the_samples_that_it_alone_overlaps)
{
	struct capture *capture = begin(self, "Mali-G610", "GPUActiveCy");
	struct hwcpc_span span = make_samples(capture);

	for (unsigned int seed = 0; seed < NR_SEEDS; seed++) {
		uint64_t wanted[NR_JOBS] = { 0 }, shared = 0;
		struct result result = { 0 };

		play_jobs(capture, span, &result);
		for (uint64_t i = 0, at = CAPTURE_START_NS; i < NR_SAMPLES; i++, at += SAMPLE_NS) {
			unsigned int count = 0, last = 0;

			for (unsigned int j = 0; j < NR_JOBS; j++) {
				if (result.jobs[j].begin_ns >= at + SAMPLE_NS ||
				    result.jobs[j].end_ns <= at)
					continue;
				count++;
				last = j;
			}
			wanted[last] += count == 1 ? i + 1 : 0;
			shared += count > 1 ? i + 1 : 0;
		}
		ASSERT_NE(shared, 0);
		ASSERT_EQ(result.shared, shared);
		for (unsigned int j = 0; j < NR_JOBS; j++)
			ASSERT_EQ(result.jobs[j].cycles, wanted[j]);
	}
}

/* Ends with no begins, losses, and events from the future or from seconds before. */
static void play_noise(struct capture *capture, struct hwcpc_span span, enum hwcpc_by by,
		       struct result *result)
{
	struct hwcpc_attribution *attribution = start(capture, by, result);

	while (span.bytes) {
		const struct hwcpc_sample_record *sample = add_record(attribution, &span);

		while (sample && capture_random(capture) % 3) {
			uint64_t reach_ns = capture_random(capture) % 50 ? SAMPLE_NS : 4000 * MS;
			struct hwcpc_event_record event = {
				.time_ns = sample->end_ns + 2 * SAMPLE_NS -
					   capture_random(capture) % reach_ns,
				.kind = capture_random(capture) % (HWCPC_EVENT_LOST + 2),
				.pid = capture_random(capture) % 3,
				.track = capture_random(capture) % 2,
				.value = capture_random(capture) % 2,
			};

			if (event.kind == HWCPC_EVENT_LOST)
				event.track = event.time_ns - MS;
			add_event(attribution, event, capture_random(capture) % NR_NAMES);
		}
	}
	end(attribution);
}

TEST_F(capture, rows_add_up_whatever_the_events)
{
	struct capture *capture = begin(self, "Mali-G610", "GPUActiveCy");
	struct hwcpc_span span = make_samples(capture);

	for (unsigned int seed = 0; seed < 4 * NR_SEEDS; seed++) {
		enum hwcpc_by by = seed % 4;
		/* A name has both frames and regions. */
		uint64_t of_each = by == HWCPC_BY_MARK ? 2 : 1, sum = 0;
		uint64_t partitions = by < HWCPC_BY_MARK ? 1 : of_each * NR_NAMES;
		struct result result = { 0 };

		play_noise(capture, span, by, &result);
		for (unsigned int i = 0; i <= NR_NAMES; i++) {
			sum += result.of_name[i];
			if (by >= HWCPC_BY_MARK && i < NR_NAMES)
				ASSERT_EQ(result.of_name[i], of_each * ALL_CYCLES);
		}
		ASSERT_EQ(sum, partitions * ALL_CYCLES);
		ASSERT_EQ(result.samples, partitions * NR_SAMPLES);
		ASSERT_EQ(result.ns, partitions * NR_SAMPLES * SAMPLE_NS);
	}
}

/* A job in the second of two samples, which carries the first's counts. */
static void play_carried(struct capture *capture, uint32_t first_flags, struct result *result)
{
	struct hwcpc_sample_record *first;
	struct hwcpc_attribution *attribution;
	struct hwcpc_span span, rest;

	capture_add(capture, MS, 0, HWCPC_STATE_ON);
	capture_set(capture, "GPUActiveCy", 1);
	capture_add(capture, MS, 0, HWCPC_STATE_ON);
	rest = span = finish(capture, 0);
	first = (void *)hwcpc_span_next(&rest);
	first->flags = first_flags;
	((struct hwcpc_sample_record *)rest.data)->flags = HWCPC_SAMPLE_CARRIED;
	attribution = start(capture, HWCPC_BY_JOB, result);
	for (unsigned int i = 0; i < 2; i++)
		add_event(attribution, (struct hwcpc_event_record){
			.time_ns = first->end_ns + 1 + i, .kind = HWCPC_EVENT_JOB_BEGIN + i
		}, 0);
	must(hwcpc_attribution_add(attribution, span));
	end(attribution);
}

TEST_F(capture, counts_carried_over_a_failed_dump_are_not_exact)
{
	struct result result = { 0 };

	play_carried(begin(self, "Mali-G610", "GPUActiveCy"), HWCPC_SAMPLE_IDLE, &result);
	EXPECT_EQ(result.last_flags, HWCPC_SAMPLE_CARRIED);
	EXPECT_TRUE(result.last_exact);
	play_carried(begin(self, "Mali-G610", "GPUActiveCy"),
		     HWCPC_SAMPLE_FAILED | HWCPC_SAMPLE_UNKNOWN, &result);
	EXPECT_EQ(result.last_flags, HWCPC_SAMPLE_CARRIED | HWCPC_SAMPLE_FAILED);
	EXPECT_FALSE(result.last_exact);
}

TEST(percentiles_of_many_rows_are_within_their_bound)
{
	static const double percents[HWCPC_NR_PERCENTILES] = { 50, 90, 99, 100 };
	const uint64_t nr_rows = 300000;
	const uint32_t flags = 0;
	double real;
	const struct hwcpc_column column = { .reals = &real }, *columns = &column;
	const struct hwcpc_batch total = { .flags = &flags, .nr_columns = 1, .columns = &columns };
	const struct hwcpc_activity activity = { .name = "" };
	struct hwcpc_row row = { .activity = &activity, .total = &total, .complete = true };
	const struct hwcpc_group *group;
	struct hwcpc_digest *digest;

	must(hwcpc_digest_open(&digest, &total));
	for (uint64_t i = 0; i < nr_rows; i++) {
		row.duration_ns = i * 7919 % nr_rows + 1;
		real = (double)row.duration_ns - 200000;
		must(hwcpc_digest_add(digest, &row));
	}
	group = hwcpc_digest_group(digest, 0);
	EXPECT_TRUE(group->approximate);
	for (size_t i = 0; i < HWCPC_NR_PERCENTILES; i++) {
		double wanted = percents[i] * nr_rows / 100;
		double error = group->percentiles->columns[0]->reals[i] - (wanted - 200000);

		EXPECT_TRUE(group->durations[i] >= wanted && group->durations[i] <= wanted * 1.004);
		EXPECT_TRUE(error >= 0 && error <= 0.004 * abs((int)wanted - 200000));
	}
	EXPECT_EQ(group->longest[0]->duration_ns, nr_rows);
	EXPECT_EQ(group->longest[4]->duration_ns, nr_rows - 4);
	EXPECT_EQ(hwcpc_digest_group(digest, 1), NULL);
	hwcpc_digest_close(digest);
}

TEST_HARNESS_MAIN
