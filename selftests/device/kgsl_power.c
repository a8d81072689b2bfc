// SPDX-License-Identifier: MIT
/* The module reads an Adreno while it has work and once after, and otherwise lets it sleep. */
#include <kselftest_harness.h>

#include "sim_adreno.h"

#define MANY_CONTEXTS	70
/* For so long after a start the module reads a GPU that shows no work. */
#define SETTLING_NS	(250 * SIM_MS)

ADRENO_FIXTURE(power, adreno_is_watched(&variant->setup));
ADRENO_VARIANT(power, self_attach, A650, SELF_ATTACH);
ADRENO_VARIANT(power, hand_over, A650, HAND_OVER);
ADRENO_VARIANT(power, before_5_4, A650 " legacy=1", SELF_ATTACH);

static struct sim_run *start_idle(const char *names, uint64_t period_ns)
{
	struct sim_run *run = SIM_RUN(adreno, .period_ns = period_ns, .names = names);

	adreno_await_idle(run);
	return run;
}

/* Takes at least @count more samples, all idle, for which the driver is not called. */
static void check_left_alone(struct sim_run *run, size_t count)
{
	long reads = sim_stat(adreno, "reads"), boots = sim_stat(adreno, "boots");
	size_t first = run->stream.nr_samples;

	while (run->stream.nr_samples < first + count)
		sim_run_fresh(run);
	for (size_t i = first; i < run->stream.nr_samples; i++)
		SIM_CHECK(run->stream.samples[i]->flags & HWCPC_SAMPLE_IDLE, "sample %zu is busy", i);
	SIM_CHECK(sim_stat(adreno, "reads") == reads && sim_stat(adreno, "boots") == boots,
		  "an idle GPU was read");
}

/* Counts seven events with no tracepoint, which only a read can find. */
static void check_still_read(struct sim_run *run)
{
	uint64_t before;

	for (int i = 0; i < 3; i++)
		SIM_CHECK(!(sim_run_fresh(run)->flags & HWCPC_SAMPLE_IDLE), "a busy GPU is idle");
	before = adreno_total(run, ADRENO_SP, 0);
	sim_command(adreno, "count %d 0 7", ADRENO_SP);
	sim_run_fresh(run);
	SIM_CHECK(adreno_total(run, ADRENO_SP, 0) == before + 7, "a busy GPU was not read");
}

static size_t resets(const struct sim_run *run)
{
	return sim_stream_count(&run->stream, HWCPC_SAMPLE_RESET);
}

TEST_F(power, an_idle_gpu_sleeps_at_10_khz)
{
	struct sim_run *run = SIM_RUN(adreno, .period_ns = SIM_MS / 10, .names = "SP.0,TP.0,PC.26");

	sim_write(ADRENO_TIMER, "80");
	for (int round = 0; round < 2; round++) {
		sim_run_work(run);
		sim_command(adreno, "work idle");
		adreno_await_idle(run);
		SIM_AWAIT(!sim_stat(adreno, "awake"));
		check_left_alone(run, 2000);
		sim_run_compare(run);
	}
	sim_run_finish(run);
	EXPECT_EQ(0, sim_stat(adreno, "awake"));
	EXPECT_GE(sim_stream_count(&run->stream, HWCPC_SAMPLE_CARRIED), 1u);
}

TEST_F(power, an_idle_gpu_is_kept_awake_on_request)
{
	struct sim_run *run = SIM_RUN(adreno, .period_ns = 5 * SIM_MS, .names = "SP.0,TP.0,PC.26",
				      .flags = HWCPC_CONFIG_KEEP_AWAKE);

	sim_write(ADRENO_TIMER, "700");
	sim_run_work(run);
	sim_command(adreno, "work idle");
	adreno_await_idle(run);
	usleep(900000);
	EXPECT_EQ(1, sim_stat(adreno, "awake"));
	EXPECT_NE(0u, sim_run_fresh(run)->flags & HWCPC_SAMPLE_IDLE);
	sim_run_work(run);
	sim_run_finish(run);
	EXPECT_NE(0u, run->stream.start->flags & HWCPC_START_KEEPS_AWAKE);
}

TEST_F(power, samples_on_demand_wake_nothing)
{
	struct sim_run *run = start_idle("SP.0", 0);

	sim_command(adreno, "inject %d 0 300", ADRENO_SP);
	sim_run_sample(run);
	EXPECT_EQ(300u, adreno_total(run, ADRENO_SP, 0));
	adreno_await_idle(run);
	sim_command(adreno, "sleep");
	check_left_alone(run, 5);
	sim_run_finish(run);
	EXPECT_EQ(0, sim_stat(adreno, "awake"));
}

TEST_F(power, work_is_read_long_before_a_long_period_ends)
{
	struct sim_run *run = SIM_RUN(adreno, .period_ns = 3600000 * SIM_MS, .names = "SP.0");
	long reads;

	SIM_AWAIT(sim_run_sample(run)->flags & HWCPC_SAMPLE_IDLE);
	reads = sim_stat(adreno, "reads");
	sim_command(adreno, "inject %d 0 300", ADRENO_SP);
	SIM_AWAIT(sim_stat(adreno, "reads") > reads);
	sim_run_finish(run);
}

TEST_F(power, batches_overlap_and_outlast_samples)
{
	struct sim_run *run = start_idle("SP.0", SIM_MS);

	sim_command(adreno, "submit 1 ; submit 2 ; submit 2 ; retire 1");
	check_still_read(run);
	sim_command(adreno, "retire 2");
	check_still_read(run);
	/* These retire with no submit. */
	sim_command(adreno, "skip 1 ; skip 3");
	check_still_read(run);
	sim_command(adreno, "count %d 0 100 ; retire 2", ADRENO_SP);
	adreno_await_idle(run);
	sim_command(adreno, "sleep ; skip 1");
	check_left_alone(run, 20);

	sim_command(adreno, "submit 1");
	check_still_read(run);
	sim_command(adreno, "destroy 1");
	adreno_await_idle(run);
	/* A new context at the same address. */
	sim_command(adreno, "submit 1");
	check_still_read(run);
	sim_command(adreno, "retire 1");
	adreno_await_idle(run);
	sim_run_finish(run);
	EXPECT_EQ(135u, adreno_total(run, ADRENO_SP, 0));
}

TEST_F(power, a_first_batch_may_retire_before_it_is_submitted)
{
	struct sim_run *run;

	if (strstr(variant->setup.settings, "legacy"))
		SKIP(return, "before 5.4 no GPU schedules for itself");
	run = start_idle("SP.0", SIM_MS);
	sim_command(adreno, "overtake 1");
	adreno_await_idle(run);
	check_left_alone(run, 20);
}

TEST_F(power, a_batch_from_before_the_session_is_counted)
{
	struct sim_run *run;

	sim_command(adreno, "submit 1");
	run = start_idle("SP.0", SIM_MS);
	sim_command(adreno, "count %d 0 100 ; retire 1", ADRENO_SP);
	sim_run_finish(run);
}

TEST_F(power, a_long_batch_from_before_the_session_is_never_idle)
{
	struct sim_run *run;

	sim_command(adreno, "once steady:4000000000");
	run = SIM_RUN(adreno, .period_ns = 10 * SIM_MS, .names = "SP.0");
	while (sim_run_fresh(run)->end_ns < run->stream.start->start_ns + 2 * SETTLING_NS)
		;
	EXPECT_EQ(0u, sim_stream_count(&run->stream, HWCPC_SAMPLE_IDLE));
	EXPECT_EQ(1, sim_stat(adreno, "batches"));
}

TEST_F(power, clocks_do_not_pass_for_work)
{
	char settings[128];

	snprintf(settings, sizeof(settings), "%s clocks=1", variant->setup.settings);
	adreno_add(settings);
	check_left_alone(start_idle("CP_ALWAYS_COUNT,RBBM_ALWAYS_COUNT,ALWAYSON.0,SP.0", SIM_MS), 20);
}

TEST_F(power, very_many_contexts_lose_nothing)
{
	struct sim_run *run = start_idle("SP.0", SIM_MS);

	for (int context = 0; context < MANY_CONTEXTS; context++)
		sim_command(adreno, "submit %d", context);
	for (int context = 0; context < MANY_CONTEXTS - 1; context++)
		sim_command(adreno, "retire %d", context);
	check_still_read(run);
	sim_run_finish(run);
}

TEST_F(power, bus_counters_restart_from_zero)
{
	struct sim_run *run = start_idle("VBIF.34,SP.0", SIM_MS);
	/* After each sleep the register passes its old value, falls short of it, and equals it. */
	static const unsigned int events[] = { 1000, 5000, 40, 40 };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		sim_command(adreno, "inject %d 34 %u", ADRENO_VBIF, events[i]);
		adreno_await_idle(run);
		sim_command(adreno, "sleep");
	}
	sim_run_finish(run);
	EXPECT_EQ(6080u, adreno_total(run, ADRENO_VBIF, 34));
}

TEST_F(power, a_sleep_before_the_last_read_is_flagged_where_it_loses)
{
	struct sim_run *bus = SIM_RUN(adreno, .period_ns = SIM_MS, .names = "VBIF.34");
	struct sim_run *shader = start_idle("SP.0", SIM_MS);

	adreno_await_idle(bus);
	sim_command(adreno, "inject %d 34 9 ; inject %d 0 9 ; sleep", ADRENO_VBIF, ADRENO_SP);
	sim_run_finish(shader);
	sim_run_stop(bus);
	EXPECT_EQ(0u, adreno_total(bus, ADRENO_VBIF, 34));
	EXPECT_EQ(1u, resets(bus));
}

TEST_F(power, a_fault_is_flagged_though_nothing_falls)
{
	struct sim_run *run = start_idle("SP.0", SIM_MS);

	sim_command(adreno, "submit 1 ; fault 1 ; count %d 0 1000000000 ; retire 1", ADRENO_SP);
	sim_run_stop(run);
	EXPECT_GE(resets(run), 1u);
}

TEST_F(power, a_gate_that_closed_while_idle_is_flagged)
{
	struct sim_run *run = start_idle("SP.0", SIM_MS);

	sim_write(ADRENO_GATE, "0");
	sim_write(ADRENO_GATE, "1");
	sim_command(adreno, "inject %d 0 40", ADRENO_SP);
	sim_run_stop(run);
	EXPECT_EQ(1u, resets(run));
	sim_run_compare(run);
}

/* Whether a7xx keeps its counters across a sleep is not known, so both are tried. */
ADRENO_FIXTURE(a7xx, adreno_is_watched(&variant->setup));
ADRENO_VARIANT(a7xx, retaining, A740, SELF_ATTACH);
ADRENO_VARIANT(a7xx, clearing, A740 " retains=0", HAND_OVER);

TEST_F(a7xx, a_wake_is_flagged)
{
	struct sim_run *run = start_idle("SP.0", SIM_MS);

	sim_command(adreno, "inject %d 0 1000", ADRENO_SP);
	adreno_await_idle(run);
	EXPECT_EQ(0u, resets(run));
	sim_command(adreno, "sleep ; inject %d 0 40", ADRENO_SP);
	sim_run_stop(run);
	EXPECT_EQ(1u, resets(run));
	sim_run_compare(run);
}

ADRENO_FIXTURE(unwatched, true);
ADRENO_VARIANT(unwatched, untraced, A650 " traced=0", SELF_ATTACH);
ADRENO_VARIANT(unwatched, no_module, A650, NO_MODULE);

TEST_F(unwatched, is_read_on_the_timer_and_never_idle)
{
	struct sim_run *run = SIM_RUN(adreno, .names = "SP.0");

	/* That takes longer than a watched GPU is read for after a start. */
	SIM_AWAIT(sim_stat(adreno, "reads") > 20);
	sim_command(adreno, "submit 1");
	check_still_read(run);
	sim_run_finish(run);
	EXPECT_EQ(0u, sim_stream_count(&run->stream, HWCPC_SAMPLE_IDLE));
}

TEST_F(unwatched, a_gap_that_could_hide_a_sleep_is_flagged)
{
	struct sim_run *run = SIM_RUN(adreno, .names = "VBIF.34");

	sim_command(adreno, "inject %d 34 1000", ADRENO_VBIF);
	sim_run_sample(run);
	sim_command(adreno, "delay 100000 0 ; sleep ; inject %d 34 5000", ADRENO_VBIF);
	EXPECT_TRUE(sim_run_sample(run)->flags & HWCPC_SAMPLE_RESET);
}

TEST_HARNESS_MAIN
