// SPDX-License-Identifier: MIT
#include "number.h"
#include "stat.h"

/* Less than this, in percent, is the driver's own upkeep. */
#define NOTABLY_BUSY 1

double overhead_noise(const struct overhead *overhead)
{
	/* Student's t by degrees of freedom, then a fit that is within 1%. */
	static const double first[] = { NAN, 12.71, 4.303, 3.182, 2.776, 2.571, 2.447 };
	uint64_t count = overhead->extra.count, freedom = count ? count - 1 : 0;
	double t = freedom < ARRAY_SIZE(first) ? first[freedom] : 1.96 + 2.7 / freedom;

	return t * spread_deviation(&overhead->extra) / sqrt(count);
}

static void end_interval(struct stats *stats)
{
	if (stats->interval_end_ns)
		stats_print_interval(stats);
	stats->interval_end_ns = 0;
}

/* An interval is printed when the next begins, so that the last one gets the late counts. */
static void tend_interval(struct stats *stats, const struct hwcpc_sample_record *sample)
{
	uint64_t middle_ns = sample->begin_ns + (sample->end_ns - sample->begin_ns) / 2;
	uint64_t offset_ns = middle_ns - stats->run_begin_ns;

	if (offset_ns >= stats->interval_end_ns && stats->runs.phase == RUN_WORKING)
		end_interval(stats);
	if (!stats->interval_end_ns)
		stats->interval_end_ns = (offset_ns / stats->interval_ns + 1) * stats->interval_ns;
}

static int add_to(struct hwcpc_decoder *decoder, struct hwcpc_span span)
{
	return decoder ? hwcpc_decoder_add(decoder, &span) : 0;
}

static int take_sample(void *owner, struct hwcpc_span span)
{
	const struct hwcpc_sample_record *sample = span.data;
	struct stats *stats = owner;

	if (stats->runs.phase == RUN_BEFORE)
		return hwcpc_reading_add(stats->prelude, span) ? fail_library() : 0;
	if (!stats->run_begin_ns)
		stats->run_begin_ns = sample->begin_ns;
	if (stats->interval)
		tend_interval(stats, sample);
	if (add_to(stats->all, span) || add_to(stats->run, span) || add_to(stats->interval, span) ||
	    hwcpc_reading_add(stats->reading, span))
		return fail_library();
	return 0;
}

static void leave_phase(void *owner, enum run_phase next)
{
	struct stats *stats = owner;
	double busy;

	if (stats->runs.phase != RUN_BEFORE)
		return;
	busy = hwcpc_reading_total(stats->prelude)->busy;
	stats->busy_before = fmax(stats->busy_before, busy);
	stats->was_shared |= isnan(busy) ? stats->runs.shared : busy >= NOTABLY_BUSY;
}

static int open_totals(struct stats *stats, const struct hwcpc_reader *reader)
{
	const struct gpu *gpu = stats->gpu;

	if (hwcpc_decoder_open(&stats->all, reader, gpu->selection, 0) ||
	    hwcpc_decoder_open(&stats->run, reader, gpu->selection, 0) ||
	    (stats->interval_ns && hwcpc_decoder_open(&stats->interval, reader, gpu->selection, 0)) ||
	    hwcpc_reading_open(&stats->reading, gpu->view, reader) ||
	    hwcpc_reading_open(&stats->prelude, gpu->view, reader))
		return fail_library();
	stats->busy_before = NAN;
	stats->columns = must(calloc(hwcpc_decoder_batch(stats->all)->nr_columns + 1,
				     sizeof(*stats->columns)));
	return 0;
}

int stats_attach(struct stats *stats, const struct hwcpc_reader *reader)
{
	if (!stats->all && open_totals(stats, reader))
		return EXIT_FAILURE;
	stats->runs = (struct runs){
		.take = take_sample,
		.leave = leave_phase,
		.owner = stats,
		.has_cycles = hwcpc_decoder_batch(stats->all)->cycles,
		.from_ns = UINT64_MAX,
	};
	return 0;
}

void stats_end_run(struct stats *stats, uint64_t elapsed_ns, int status)
{
	const struct hwcpc_batch *total = hwcpc_decoder_batch(stats->run);

	end_interval(stats);
	hwcpc_decoder_total(stats->run);
	for (size_t i = 0; i < total->nr_columns; i++)
		if (!isnan(total_value(total, i)))
			spread_add(&stats->columns[i], total_value(total, i));
	spread_add(&stats->elapsed, elapsed_ns);
	stats->nr_failed += !!status;
	stats->run_begin_ns = 0;
	stats_print_run(stats, elapsed_ns, status);
}

void stats_release(struct stats *stats)
{
	hwcpc_decoder_close(stats->all);
	hwcpc_decoder_close(stats->run);
	hwcpc_decoder_close(stats->interval);
	hwcpc_reading_close(stats->reading);
	hwcpc_reading_close(stats->prelude);
	free(stats->columns);
}
