// SPDX-License-Identifier: MIT
/* Totals are exact however sessions are read, and whatever else is sampling. */
#include <kselftest_harness.h>

#include "sim_mali.h"

#define SMALL_RING	(64 << 10)
#define READ_BYTES	65536
#define THREE_BILLION	3000000000ull

static const struct sim_counter tiler_4 = { HWCPC_BLOCK_TILER, 0, 4 };

MALI_FIXTURE(totals);
MALI_EACH_WAY(totals);

/* Lets the ring fill and then empties it, often enough that records wrap. */
static void stall(struct __test_metadata *_metadata, struct sim_run *run)
{
	sim_command(mali, "work steady");
	for (int i = 0; i < 3; i++) {
		sim_run_await_full_ring(run);
		sim_run_fresh(run);
	}
	sim_run_finish(run);
	EXPECT_GE(run->stream.summary->stats.ring_full, 3u);
	EXPECT_GT(run->stream.bytes, 3u * SMALL_RING / 2);
}

TEST_F(totals, survive_a_full_ring_that_is_read)
{
	stall(_metadata, SIM_RUN(mali, .period_ns = SIM_MS, .ring_bytes = SMALL_RING,
				 .read_bytes = READ_BYTES));
}

TEST_F(totals, survive_a_full_ring_that_is_mapped)
{
	stall(_metadata, SIM_RUN(mali, .period_ns = SIM_MS, .ring_bytes = SMALL_RING));
}

TEST_F(totals, keep_every_sample_while_the_reader_stalls)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = SIM_MS, .ring_bytes = 16 << 20);

	sim_command(mali, "work steady");
	SIM_AWAIT(sim_run_stats(run).samples >= 50);
	sim_run_finish(run);
	EXPECT_EQ(0u, run->stream.summary->stats.ring_full);
	EXPECT_GT(run->stream.nr_samples, 50u);
}

TEST_F(totals, pass_32_bits_in_a_ring_that_is_full_to_the_end)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = SIM_MS, .ring_bytes = SMALL_RING);
	const struct hwcpc_sample_record *last;

	sim_command(mali, "work steady");
	sim_run_await_full_ring(run);
	for (int i = 0; i < 3; i++) {
		sim_command(mali, "inject tiler 0 4 %llu", THREE_BILLION / 3 * 2);
		sim_run_await_dump(run);
	}
	sim_run_finish(run);
	last = run->stream.samples[run->stream.nr_samples - 1];
	EXPECT_TRUE(last->flags & HWCPC_SAMPLE_STRETCHED);
	EXPECT_GT(sim_stream_value(&run->stream, last, sim_stream_find(&run->stream, tiler_4)),
		  2 * THREE_BILLION);
}

/* Sessions that come and go flag one another, though the simulated driver loses nothing. */
static void finish_among_others(struct sim_run *run)
{
	sim_run_stop(run);
	sim_run_compare(run);
	SIM_CHECK(!sim_stream_count(&run->stream, HWCPC_SAMPLE_INEXACT & ~HWCPC_SAMPLE_RESET),
		  "a sample claims to be inexact");
}

TEST_F(totals, of_two_sessions_are_each_exact)
{
	struct sim_run *fast = SIM_RUN(mali, .period_ns = SIM_MS);
	struct sim_run *slow = SIM_RUN(mali, .period_ns = 3 * SIM_MS, .read_bytes = READ_BYTES);

	sim_run_fresh(fast);
	sim_run_work(fast);
	sim_run_work(slow);
	sim_command(mali, "work idle");
	sim_run_fresh(slow);
	finish_among_others(fast);
	sim_run_close(fast);
	sim_run_fresh(slow);
	sim_run_work(slow);
	finish_among_others(slow);
}

/* The real kbase stops counting for a moment whenever a reader opens or closes. */
TEST_F(totals, are_flagged_where_another_session_comes_or_goes_during_work)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 2 * SIM_MS), *other;
	size_t flagged;

	sim_command(mali, "work steady");
	sim_run_fresh(run);
	EXPECT_EQ(0u, sim_stream_count(&run->stream, HWCPC_SAMPLE_RESET));
	other = SIM_RUN(mali, .period_ns = 0);
	sim_run_fresh(run);
	flagged = sim_stream_count(&run->stream, HWCPC_SAMPLE_RESET);
	EXPECT_GT(flagged, 0u);
	EXPECT_FALSE(sim_run_fresh(run)->flags & HWCPC_SAMPLE_RESET);

	sim_run_close(other);
	SIM_AWAIT(sim_stat(mali, "kinstr_readers") + sim_stat(mali, "vinstr_readers") == 1);
	sim_run_fresh(run);
	EXPECT_GT(sim_stream_count(&run->stream, HWCPC_SAMPLE_RESET), flagged);
}

/* A short job could fall wholly within that moment, in which the driver says that the GPU is off. */
TEST_F(totals, are_flagged_where_another_session_comes_while_idle)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);
	uint32_t flags;

	EXPECT_TRUE(sim_run_sample(run)->flags & HWCPC_SAMPLE_IDLE);
	SIM_RUN(mali, .period_ns = 0);
	flags = sim_run_sample(run)->flags;
	EXPECT_EQ(HWCPC_SAMPLE_RESET, flags & (HWCPC_SAMPLE_RESET | HWCPC_SAMPLE_IDLE));

	sim_command(mali, "power off");
	sim_run_sample(run);
	SIM_RUN(mali, .period_ns = 0);
	EXPECT_TRUE(sim_run_sample(run)->flags & HWCPC_SAMPLE_RESET);
}

TEST_F(totals, of_two_gpus_stay_apart)
{
	struct sim_run *first, *second;

	sim_add(mali_other, "release=r43 csf=0 id=0x90930010 cores=0x5 slices=1");
	first = SIM_RUN(mali, .period_ns = 2 * SIM_MS);
	second = SIM_RUN(mali_other, .period_ns = 2 * SIM_MS);
	sim_run_work(first);
	sim_run_work(second);
	sim_run_finish(first);
	sim_run_finish(second);
	EXPECT_STREQ("/dev/mali5", first->stream.gpu->node);
	EXPECT_STREQ("/dev/mali6", second->stream.gpu->node);
}

TEST_F(totals, on_demand_have_a_sample_for_each_request)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);
	size_t position = sim_stream_find(&run->stream, tiler_4);

	for (uint64_t events = 1; events <= 5; events++) {
		sim_command(mali, "inject tiler 0 4 %d", (int)events);
		EXPECT_EQ(events, sim_stream_value(&run->stream, sim_run_sample(run), position));
	}
	sim_command(mali, "inject tiler 0 4 6");
	sim_run_finish(run);
	EXPECT_EQ(6u, run->stream.nr_samples);
	EXPECT_EQ(0u, sim_stream_count(&run->stream, HWCPC_SAMPLE_STRETCHED));
}

TEST_F(totals, on_demand_outlast_a_full_ring)
{
	struct sim_run *run = SIM_RUN(mali, .ring_bytes = SMALL_RING);
	int err = 0;

	sim_command(mali, "work steady");
	for (int i = 0; i < 1000 && !err; i++)
		err = hwcpc_session_sample(run->session);
	EXPECT_EQ(-ENOSPC, err);
	sim_run_finish(run);
}

TEST_F(totals, of_chosen_counters_come_in_order_and_once)
{
	static const struct hwcpc_counter_id ids[] = {
		{ HWCPC_BLOCK_CORE, 63 }, { HWCPC_BLOCK_TILER, 4 }, { HWCPC_BLOCK_CORE, 26 },
		{ HWCPC_BLOCK_CORE, 63 },
	};
	struct sim_run *run = SIM_RUN(mali, .period_ns = SIM_MS, .read_bytes = READ_BYTES,
				      .counters = ids, .nr_counters = ARRAY_SIZE(ids));

	sim_run_work(run);
	sim_run_finish(run);
	mali_check_path(run, variant->setup.interface, variant->setup.path);
	ASSERT_EQ(1u + 4 * 2, run->stream.nr_counters);
	EXPECT_EQ(4u, run->stream.counters[0].countable);
	EXPECT_EQ(26u, run->stream.counters[1].countable);
	EXPECT_EQ(63u, run->stream.counters[2].countable);
}

TEST_F(totals, leave_out_what_came_before_the_start)
{
	struct sim_run *earlier = SIM_RUN(mali, .period_ns = 0), *run;

	sim_command(mali, "inject tiler 0 4 1000");
	run = SIM_RUN(mali, .period_ns = 0);
	sim_command(mali, "inject tiler 0 4 1");
	sim_run_finish(run);
	finish_among_others(earlier);
}

/* Just after one client's dump, kbase gives another only the counts up to that dump. */
MALI_FIXTURE(threshold);
MALI_BOTH_PATHS(threshold, kinstr, "threshold_us=60000000", MALI_KINSTR, false);
MALI_BOTH_PATHS(threshold, vinstr, "threshold_us=60000000 release=r32", MALI_VINSTR, false);

TEST_F(threshold, does_not_cut_a_requested_or_last_sample_short)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0), *other = SIM_RUN(mali, .period_ns = 0);
	size_t position = sim_stream_find(&run->stream, tiler_4);

	sim_run_fresh(other);
	sim_command(mali, "inject tiler 0 4 7");
	EXPECT_EQ(7u, sim_stream_value(&run->stream, sim_run_sample(run), position));
	sim_run_fresh(other);
	sim_command(mali, "inject tiler 0 4 8");
	finish_among_others(run);
	finish_among_others(other);
}

MALI_FIXTURE(reading);

TEST_F(reading, in_pieces_of_any_length_is_exact)
{
	static const size_t lengths[] = { 1, 7, 13, 1000 };

	sim_add(mali, "cores=1 slices=1");
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct sim_run *run = SIM_RUN(mali, .read_bytes = lengths[i]);

		sim_command(mali, "work steady");
		sim_run_sample(run);
		sim_run_finish(run);
		sim_run_close(run);
	}
}

TEST_F(reading, with_no_set_up_samples_everything_at_1_khz)
{
	struct sim_run *run;

	if (sim_exists(mali_guest))
		sim_set_bound(mali_guest, false);
	sim_add(mali, "");
	run = sim_run_adopt(mali, open(SIM_DEVICE, O_RDONLY), READ_BYTES);
	sim_command(mali, "work steady");
	sim_run_fresh(run);
	sim_run_finish(run);
	EXPECT_EQ(SIM_MS, run->stream.start->period_ns);
	mali_check_path(run, MALI_KINSTR, HWCPC_PATH_DIRECT);
}

TEST_F(reading, at_a_rate_that_no_guest_can_keep_is_exact)
{
	struct sim_run *run;

	sim_add(mali, "");
	run = SIM_RUN(mali, .period_ns = HWCPC_MIN_PERIOD_NS, .ring_bytes = 4 * SMALL_RING);
	sim_run_work(run);
	sim_run_finish(run);
}

TEST_F(reading, seldom_still_drains_32_bit_counters)
{
	struct sim_run *run;

	/* With 16 KiB pages this release can map only an even number of blocks. */
	sim_add(mali, "release=r21 csf=0 cores=0xf slices=2");
	run = SIM_RUN(mali, .period_ns = HWCPC_MAX_PERIOD_NS);
	sim_command(mali, "inject tiler 0 4 %llu", THREE_BILLION);
	sim_run_await_dump(run);
	sim_command(mali, "inject tiler 0 4 %llu", THREE_BILLION);
	sim_run_finish(run);
	EXPECT_EQ(1u, run->stream.nr_samples);
}

TEST_HARNESS_MAIN
