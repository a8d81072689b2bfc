// SPDX-License-Identifier: MIT
/* What samples say of a GPU that is idle, off, protected, failing, late or saturated. */
#include <kselftest_harness.h>

#include "sim_mali.h"

#define FIVE_BILLION	5000000000ull
#define STATE_FLAGS	(~HWCPC_SAMPLE_STRETCHED)

static const struct sim_counter tiler_4 = { HWCPC_BLOCK_TILER, 0, 4 };

static uint32_t flags_after(struct sim_run *run, const char *command)
{
	sim_command(mali, "%s", command);
	return sim_run_fresh(run)->flags & STATE_FLAGS;
}

MALI_FIXTURE(state);
MALI_EACH_WAY(state);

TEST_F(state, busy_idle_and_off_differ_where_the_driver_tells)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 2 * SIM_MS);
	bool told = !strcmp(variant->setup.interface, MALI_KINSTR);
	uint32_t unknown = told ? 0 : HWCPC_SAMPLE_POWER_UNKNOWN;

	EXPECT_EQ(unknown, flags_after(run, "work steady"));
	EXPECT_EQ(unknown | HWCPC_SAMPLE_IDLE, flags_after(run, "work idle"));
	EXPECT_EQ(told ? HWCPC_SAMPLE_OFF : unknown | HWCPC_SAMPLE_IDLE,
		  flags_after(run, "power off"));
	EXPECT_EQ(unknown | HWCPC_SAMPLE_IDLE, flags_after(run, "power on"));
	sim_run_finish(run);
}

TEST_F(state, a_failed_dump_has_no_values_and_the_next_good_one_is_reset)
{
	const uint32_t failed = HWCPC_SAMPLE_FAILED | HWCPC_SAMPLE_UNKNOWN;
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);

	sim_run_work(run);
	EXPECT_EQ(failed, flags_after(run, "fail") & (failed | HWCPC_SAMPLE_OFF));
	sim_command(mali, "work idle");
	sim_command(mali, "reset");
	EXPECT_EQ(HWCPC_SAMPLE_RESET,
		  sim_run_sample(run)->flags & (HWCPC_SAMPLE_RESET | HWCPC_SAMPLE_UNKNOWN));

	sim_run_rebase(run);
	sim_run_work(run);
	sim_run_finish(run);
	EXPECT_GE(run->stream.summary->stats.failed, 2u);
	EXPECT_EQ(1u, sim_stream_count(&run->stream, HWCPC_SAMPLE_RESET));
}

TEST_F(state, a_failure_while_the_ring_is_full_is_still_flagged)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = SIM_MS, .ring_bytes = 64 << 10);
	const struct hwcpc_sample_record *last;

	sim_command(mali, "work steady");
	sim_run_await_full_ring(run);
	sim_command(mali, "fail");
	sim_run_await_dump(run);
	sim_command(mali, "reset");
	sim_run_await_dump(run);
	sim_run_stop(run);
	last = run->stream.samples[run->stream.nr_samples - 1];
	EXPECT_EQ(HWCPC_SAMPLE_FAILED | HWCPC_SAMPLE_RESET, last->flags & HWCPC_SAMPLE_INEXACT);
	EXPECT_NE(0, last->value_bytes);
}

TEST_F(state, a_session_whose_dumps_fail_still_stops)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 2 * SIM_MS);

	flags_after(run, "fail");
	sim_run_stop(run);
	EXPECT_TRUE(run->stream.samples[run->stream.nr_samples - 1]->flags & HWCPC_SAMPLE_UNKNOWN);
}

TEST_F(state, a_session_cannot_start_until_dumps_work_again)
{
	const struct hwcpc_session_options options = { .size = sizeof(options),
						       .gpu = sim_index(mali) };
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);
	struct hwcpc_session *session;

	flags_after(run, "fail");
	ASSERT_EQ(-EIO, hwcpc_session_open(&session, &options));
	EXPECT_NE(NULL, strstr(hwcpc_error(), "/dev/mali5"));
	sim_command(mali, "reset");
	run = SIM_RUN(mali, .period_ns = 0);
	sim_run_work(run);
	sim_run_finish(run);
}

TEST_F(state, a_late_dump_is_flagged_and_keeps_the_rate)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = SIM_MS);
	const struct sim_stream *stream = &run->stream;
	size_t position = sim_stream_find(stream, tiler_4), first, end;
	uint64_t longest_ns = 0;

	sim_command(mali, "rate tiler 0 4 100");
	flags_after(run, "work steady");
	first = stream->nr_samples;
	flags_after(run, "delay 3000");
	sim_run_fresh(run);
	end = stream->nr_samples;
	sim_run_finish(run);

	for (size_t i = first; i < end; i++) {
		uint64_t ns = sim_sample_ns(stream->samples[i]);
		bool stretched = stream->samples[i]->flags & HWCPC_SAMPLE_STRETCHED;

		/* The count is the rate times the length, rounded either way. */
		EXPECT_LE(sim_stream_value(stream, stream->samples[i], position) - ns / 10000, 1u);
		EXPECT_EQ(ns > SIM_MS * 3 / 2, stretched);
		longest_ns = ns > longest_ns ? ns : longest_ns;
	}
	EXPECT_GE(longest_ns, 3 * SIM_MS);
}

TEST_F(state, a_late_dump_in_5_ms_of_work_leaves_a_total_of_500)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = SIM_MS);
	uint64_t done_ns;

	sim_command(mali, "rate tiler 0 4 100");
	sim_command(mali, "once steady:5000");
	done_ns = sim_now_ns() + 5 * SIM_MS;
	sim_command(mali, "delay 3000");
	while (sim_run_fresh(run)->begin_ns < done_ns)
		;
	sim_run_finish(run);
	EXPECT_EQ(500u, sim_stream_total(&run->stream, 0, sim_stream_find(&run->stream, tiler_4)));
	EXPECT_GE(run->stream.summary->stats.late, 1u);
}

MALI_FIXTURE(blocks);
MALI_BOTH_PATHS(blocks, csf, "release=r50 csgs=2", MALI_KINSTR, false);
MALI_BOTH_PATHS(blocks, jm, "release=r46 csf=0", MALI_KINSTR, false);

TEST_F(blocks, in_protected_mode_never_pass_for_idle)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 2 * SIM_MS);
	/* A job manager's driver says only that they are off. */
	bool told = run->stream.gpu->flags & HWCPC_GPU_CSF;

	EXPECT_EQ(0u, flags_after(run, "work steady"));
	EXPECT_EQ(told ? HWCPC_SAMPLE_PROTECTED : HWCPC_SAMPLE_OFF,
		  flags_after(run, "protected on"));
	EXPECT_EQ(0u, flags_after(run, "protected off"));
	sim_run_stop(run);
	sim_run_compare(run);
}

TEST_F(blocks, have_their_own_power_states)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);
	const struct sim_stream *stream = &run->stream;
	const struct hwcpc_sample_record *sample;

	sim_command(mali, "work steady");
	sim_command(mali, "cores 0x10001");
	sample = sim_run_fresh(run);
	for (size_t i = 0; i < stream->nr_counters; i++) {
		struct sim_counter counter = stream->counters[i];
		bool on = counter.block != HWCPC_BLOCK_CORE || 0x10001 >> counter.instance & 1;
		uint8_t state = sim_stream_state(stream, sample, i);

		ASSERT_EQ(on ? HWCPC_STATE_ON : HWCPC_STATE_OFF,
			  state & (HWCPC_STATE_ON | HWCPC_STATE_OFF));
	}
	EXPECT_EQ(0u, sample->flags);
	sim_run_finish(run);
}

/* vinstr has 32-bit values, and so has the driver beneath it before r34. */
MALI_FIXTURE(narrow);
MALI_BOTH_PATHS(narrow, r32, "release=r32", MALI_VINSTR, false);
MALI_VARIANT(narrow, r38_ioctl, "release=r38", MALI_VINSTR, HWCPC_PATH_IOCTL, true, false);

TEST_F(narrow, values_that_saturate_are_flagged)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);
	size_t position = sim_stream_find(&run->stream, tiler_4);
	const struct hwcpc_sample_record *sample;

	sim_command(mali, "inject tiler 0 4 %llu", FIVE_BILLION);
	sample = sim_run_sample(run);
	EXPECT_EQ(HWCPC_SAMPLE_SATURATED, sample->flags & HWCPC_SAMPLE_INEXACT);
	EXPECT_EQ(UINT32_MAX, sim_stream_value(&run->stream, sample, position));

	sim_run_rebase(run);
	sim_command(mali, "inject tiler 0 4 %u", UINT32_MAX - 1);
	sim_run_finish(run);
}

MALI_FIXTURE(wide);
MALI_BOTH_PATHS(wide, r50, "release=r50", MALI_KINSTR, false);
MALI_VARIANT(wide, r38_direct, "release=r38", MALI_VINSTR, HWCPC_PATH_DIRECT, false, false);

TEST_F(wide, values_take_64_bits_only_when_they_need_them)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);

	sim_command(mali, "inject tiler 0 4 %u", UINT32_MAX);
	sim_command(mali, "inject core 18 63 %u", UINT32_MAX);
	EXPECT_EQ(4, sim_run_sample(run)->value_bytes);
	sim_command(mali, "inject core 18 63 %llu", FIVE_BILLION);
	EXPECT_EQ(8, sim_run_sample(run)->value_bytes);
	EXPECT_EQ(0, sim_run_sample(run)->value_bytes);
	sim_run_finish(run);
}

TEST_HARNESS_MAIN
