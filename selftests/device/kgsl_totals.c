// SPDX-License-Identifier: MIT
/* Totals are exact on each generation of Adreno, in each mode, whatever its tracepoints. */
#include <kselftest_harness.h>

#include "sim_adreno.h"

ADRENO_FIXTURE(totals, true);
ADRENO_EACH_MODE(totals, a530, A530);
ADRENO_EACH_MODE(totals, a650, A650);
ADRENO_EACH_MODE(totals, a740, A740);
ADRENO_EACH_MODE(totals, a830, A830);
ADRENO_VARIANT(totals, a702, A702, SELF_ATTACH);
ADRENO_VARIANT(totals, before_5_4, A650 " legacy=1", SELF_ATTACH);
ADRENO_VARIANT(totals, untraced, A740 " traced=0", SELF_ATTACH);
ADRENO_VARIANT(totals, untraced_hand_over, A740 " traced=0", HAND_OVER);

TEST_F(totals, of_the_default_counters)
{
	struct sim_run *run = SIM_RUN(adreno, .period_ns = SIM_MS);
	const struct hwcpc_start_record *start = run->stream.start;
	bool watched = adreno_is_watched(&variant->setup);

	EXPECT_EQ(HWCPC_DRIVER_KGSL, run->stream.gpu->driver);
	EXPECT_EQ(strtoull(variant->setup.settings + strlen("id="), NULL, 0), run->stream.gpu->gpu_id);
	EXPECT_EQ(680000u, run->stream.gpu->max_khz);
	EXPECT_EQ(variant->setup.mode, start->mode);
	EXPECT_EQ(watched ? 0 : HWCPC_START_KEEPS_AWAKE, start->flags);
	if (!watched && start->mode != HWCPC_MODE_NO_MODULE)
		EXPECT_NE(NULL, strstr(start->reason, "tracepoint"));
	EXPECT_GE(run->stream.nr_counters, 8u);
	EXPECT_EQ((long)run->stream.nr_counters, sim_stat(adreno, "reservations"));

	sim_run_work(run);
	adreno_finish(run);
	sim_run_close(run);
	adreno_await_release();
}

/* As many countables as any generation has slots for, which is more than one READ takes. */
static const char *many_names(void)
{
	static const struct {
		const char *name;
		unsigned int count;
	} groups[] = {
		{ "CP", 8 }, { "RBBM", 3 }, { "PC", 8 }, { "VFD", 8 }, { "HLSQ", 6 }, { "VPC", 4 },
		{ "TSE", 4 }, { "RAS", 4 }, { "UCHE", 8 }, { "TP", 8 }, { "SP", 12 }, { "RB", 8 },
		{ "VSC", 2 }, { "CCU", 4 }, { "LRZ", 4 }, { "CMP", 4 }, { "VBIF_PWR", 3 },
	};
	static char names[2048];
	char *end = names;

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		for (unsigned int countable = 0; countable < groups[i].count; countable++)
			end += sprintf(end, "%s.%u,", groups[i].name, countable);
	return names;
}

TEST_F(totals, of_more_than_100_counters)
{
	char names[4096];
	struct sim_run *run;

	/* Beside the driver's own, a5xx and a8xx have free bus slots, and the others can share. */
	snprintf(names, sizeof(names), "%sVBIF.34,VBIF.35,VBIF.46", many_names());
	run = SIM_RUN(adreno, .period_ns = 2 * SIM_MS, .names = names);
	ASSERT_EQ(101u, run->stream.nr_counters);
	/* The slowest counts once in a millisecond. */
	sim_command(adreno, "work steady");
	usleep(2000);
	sim_run_work(run);
	adreno_finish(run);
	for (size_t i = 0; i < run->stream.nr_counters; i++)
		EXPECT_GT(sim_stream_total(&run->stream, 0, i), 0u);
}

TEST_HARNESS_MAIN
