// SPDX-License-Identifier: MIT
/* The simple API, on a simulated GPU and on the CPU's own PMU where there is one. */
#include <math.h>

#include "expect.h"
#include "sim_mali.h"

#define NO_GPU		"{\"gpu_index\": 15, \"gpu\": [\"GpuCycles\"], \"cpu\": [\"Cycles\"]"
#define CROWD		40

MALI_FIXTURE(profiler);
MALI_VARIANT(profiler, kinstr, .settings = "release=r50");
MALI_VARIANT(profiler, vinstr, .settings = "release=r32 csf=0 id=0x90930010");

static struct hwcpc_profiler *open_on(const struct sim_gpu *gpu, const char *members)
{
	struct hwcpc_profiler *profiler;
	char json[256];

	snprintf(json, sizeof(json), "{\"gpu_index\": %u%s}", sim_index(gpu), members);
	SIM_CHECK(!hwcpc_profiler_open(&profiler, json), "%s", hwcpc_error());
	return profiler;
}

static const struct hwcpc_sample *take(struct hwcpc_profiler *profiler)
{
	const struct hwcpc_sample *sample = hwcpc_profiler_sample(profiler);

	SIM_CHECK(sample, "%s", hwcpc_error());
	return sample;
}

static bool supports(struct hwcpc_profiler *profiler, const char *name)
{
	const struct hwcpc_counter *counter;

	for (size_t i = 0; (counter = hwcpc_profiler_supported(profiler, i)); i++)
		if (!strcmp(counter->machine_name, name))
			return true;
	return false;
}

TEST_F(profiler, a_sample_is_what_happened_since_the_last)
{
	struct hwcpc_profiler *profiler = open_on(mali, ", \"gpu\": [\"tiler.4\", \"tiler.9\"]");
	const struct hwcpc_sample *sample;
	uint64_t end_ns = 0;

	EXPECT_EQ(NULL, hwcpc_profiler_sample(profiler));
	EXPECT_ERROR("not running");
	for (int run = 0; run < 2; run++) {
		sim_command(mali, "inject tiler 0 4 999");
		ASSERT_EQ(0, hwcpc_profiler_start(profiler));
		EXPECT_EQ(-EBUSY, hwcpc_profiler_start(profiler));
		for (unsigned int events = 1; events <= 3; events++) {
			sim_command(mali, "inject tiler 0 4 %u", events);
			sample = take(profiler);
			ASSERT_EQ(2u, sample->nr_values);
			EXPECT_EQ(events, sample->values[0]->count);
			EXPECT_EQ(0u, sample->values[1]->count);
			EXPECT_EQ(0u, sample->flags & HWCPC_SAMPLE_INEXACT);
			EXPECT_TRUE(events == 1 ? sample->begin_ns > end_ns : sample->begin_ns == end_ns);
			end_ns = sample->end_ns;
		}
		hwcpc_profiler_stop(profiler);
		mali_await_release(mali);
	}
	hwcpc_profiler_close(profiler);
}

static long nr_dumps(void)
{
	return sim_stat(mali, "direct_dumps") + sim_stat(mali, "reader_dumps");
}

TEST_F(profiler, a_long_gap_passes_32_bits)
{
	struct hwcpc_profiler *profiler = open_on(mali, ", \"gpu\": [\"tiler.4\"]");

	ASSERT_EQ(0, hwcpc_profiler_start(profiler));
	for (int i = 0; i < 2; i++) {
		long before;

		sim_command(mali, "inject tiler 0 4 3000000000");
		before = nr_dumps();
		SIM_AWAIT(nr_dumps() > before + 1);
	}
	EXPECT_EQ(6000000000ull, take(profiler)->values[0]->count);
	hwcpc_profiler_close(profiler);
}

static void change_counters(struct __test_metadata *_metadata)
{
	struct hwcpc_profiler *profiler = open_on(mali, ", \"gpu\": [\"tiler.5\", \"tiler.4\"]");
	const struct hwcpc_sample *sample;

	ASSERT_EQ(0, hwcpc_profiler_start(profiler));
	sim_command(mali, "inject tiler 0 4 100");
	sim_command(mali, "inject tiler 0 9 7");
	ASSERT_EQ(0, hwcpc_profiler_enable(profiler, "tiler.4,tiler.9"));
	sim_command(mali, "inject tiler 0 4 20");
	EXPECT_EQ(-ENOENT, hwcpc_profiler_enable(profiler, "tiler.5,GpuCylces"));
	EXPECT_ERROR("did you mean GpuCycles");
	EXPECT_EQ(-EINVAL, hwcpc_profiler_enable(profiler, " ,"));

	sample = take(profiler);
	EXPECT_TRUE(hwcpc_sample_value(sample, "TILER.4") == 120);
	EXPECT_TRUE(hwcpc_sample_value(sample, "tiler.9") == 7);
	EXPECT_TRUE(isnan(hwcpc_sample_value(sample, "tiler.5")));
	EXPECT_EQ(0u, sample->flags & HWCPC_SAMPLE_INEXACT);
	EXPECT_STREQ("tiler.9", hwcpc_profiler_enabled(profiler, 1)->machine_name);
	EXPECT_EQ(NULL, hwcpc_profiler_enabled(profiler, 2));
	EXPECT_EQ(0u, take(profiler)->values[0]->count);
	hwcpc_profiler_close(profiler);
}

TEST_F(profiler, a_change_of_counters_loses_and_doubles_nothing)
{
	change_counters(_metadata);
}

TEST_F(profiler, the_module_is_not_needed)
{
	setenv("HWCPC_MODE", "no-module", 1);
	change_counters(_metadata);
	EXPECT_EQ(0, sim_stat(mali, "direct_dumps"));
}

TEST_F(profiler, a_failed_dump_is_no_value_and_a_lost_gpu_an_error)
{
	struct hwcpc_profiler *profiler = open_on(mali, ", \"gpu\": [\"GpuCycles\"]");
	const struct hwcpc_sample *sample;

	ASSERT_EQ(0, hwcpc_profiler_start(profiler));
	sim_command(mali, "fail");
	take(profiler);
	sample = take(profiler);
	EXPECT_TRUE(sample->flags & sample->values[0]->flags & HWCPC_SAMPLE_UNKNOWN);
	EXPECT_TRUE(isnan(sample->values[0]->value));
	sim_command(mali, "reset");
	sim_set_bound(mali, false);
	EXPECT_EQ(NULL, hwcpc_profiler_sample(profiler));
	hwcpc_profiler_close(profiler);
}

TEST_F(profiler, defaults_are_the_portable_counters)
{
	struct hwcpc_profiler *profiler = open_on(mali, "");

	EXPECT_STREQ("GpuCycles", hwcpc_profiler_enabled(profiler, 0)->machine_name);
	EXPECT_NE(NULL, hwcpc_profiler_enabled(profiler, 24));
	EXPECT_TRUE(supports(profiler, "ExternalMemoryWriteBytes"));
	EXPECT_TRUE(supports(profiler, "MaliTilerUtil"));
	EXPECT_EQ(supports(profiler, "CpuCycles"), !!hwcpc_profiler_cpu_scope(profiler));
	hwcpc_profiler_close(profiler);
}

TEST_F(profiler, what_a_gpu_lacks_is_left_out)
{
	struct hwcpc_profiler *profiler;

	sim_add(mali_other, "release=r21 csf=0 id=0x08600020 cores=0xf slices=1");
	profiler = open_on(mali_other, ", \"gpu\": [\"Instructions\", \"GpuCycles\"]");
	EXPECT_NE(NULL, strstr(hwcpc_profiler_notice(profiler), "Instructions is unsupported"));
	EXPECT_FALSE(supports(profiler, "Instructions"));
	EXPECT_EQ(NULL, hwcpc_profiler_enabled(profiler, 1));
	EXPECT_EQ(-ENOTSUP, hwcpc_profiler_enable(profiler, "Instructions"));
	hwcpc_profiler_close(profiler);
}

TEST_F(profiler, cpu_counters_come_and_go_or_are_explained)
{
	struct hwcpc_profiler *profiler = open_on(mali, ", \"gpu\": [\"tiler.4\"]");
	const struct hwcpc_sample *sample;

	ASSERT_EQ(0, hwcpc_profiler_start(profiler));
	sim_command(mali, "inject tiler 0 4 5");
	ASSERT_EQ(0, hwcpc_profiler_enable(profiler, "CpuCycles,tiler.4"));
	sample = take(profiler);
	EXPECT_EQ(5u, sample->values[0]->count);
	if (supports(profiler, "CpuCycles")) {
		EXPECT_EQ(HWCPC_SAMPLE_RESET, sample->values[1]->flags);
		ASSERT_EQ(0, hwcpc_profiler_enable(profiler, "CpuCycles"));
		mali_await_release(mali);
		ASSERT_EQ(0, hwcpc_profiler_enable(profiler, "CpuCycles,tiler.4"));
		sample = take(profiler);
		EXPECT_TRUE(sample->values[0]->flags & HWCPC_SAMPLE_RESET);
		EXPECT_EQ(0u, sample->values[1]->flags);
		EXPECT_GT(sample->values[1]->count, 0u);
	} else {
		EXPECT_EQ(1u, sample->nr_values);
		EXPECT_NE(NULL, strstr(hwcpc_profiler_notice(profiler), "cannot count CpuCycles"));
	}
	hwcpc_profiler_close(profiler);
}

TEST(cpu_counters_need_no_gpu)
{
	struct hwcpc_profiler *profiler;
	const struct hwcpc_sample *sample;
	volatile unsigned int turns;

	if (hwcpc_profiler_open(&profiler, NO_GPU "}")) {
		EXPECT_ERROR("cannot count on the GPU");
		EXPECT_ERROR("cannot count CpuCycles");
		SKIP(return, "no CPU counters");
	}
	EXPECT_NE(NULL, strstr(hwcpc_profiler_notice(profiler), "cannot count on the GPU"));
	EXPECT_NE(NULL, strstr(hwcpc_profiler_cpu_scope(profiler), "all threads of this process"));
	ASSERT_EQ(0, hwcpc_profiler_start(profiler));
	for (turns = 0; turns < 1000000; turns++)
		continue;
	sample = take(profiler);
	ASSERT_EQ(1u, sample->nr_values);
	EXPECT_GT(sample->values[0]->count, 100000u);
	EXPECT_GT(sample->end_ns, sample->begin_ns);
	EXPECT_EQ(0u, sample->flags);
	hwcpc_profiler_close(profiler);
}

TEST(more_events_than_the_pmu_holds_are_flagged)
{
	struct hwcpc_profiler *crowd[CROWD];
	uint32_t flags = 0;

	for (int i = 0; i < CROWD; i++) {
		if (hwcpc_profiler_open(&crowd[i], NO_GPU ", \"cpu_scope\": \"thread\"}"))
			SKIP(return, "no CPU counters");
		ASSERT_EQ(0, hwcpc_profiler_start(crowd[i]));
	}
	for (int i = 0; i < CROWD; i++)
		flags |= take(crowd[i])->flags;
	EXPECT_EQ(HWCPC_SAMPLE_MULTIPLEXED, flags);
	for (int i = 0; i < CROWD; i++)
		hwcpc_profiler_close(crowd[i]);
}

TEST_F(profiler, a_user_who_may_not_count_the_cpu_keeps_the_gpu)
{
	struct hwcpc_profiler *profiler = open_on(mali, ", \"cpu_scope\": \"system\"");

	ASSERT_EQ(0, hwcpc_profiler_enable(profiler, "tiler.4"));
	ASSERT_EQ(0, hwcpc_profiler_start(profiler));
	sim_command(mali, "inject tiler 0 4 5");
	ASSERT_EQ(0, seteuid(65534));
	ASSERT_EQ(0, hwcpc_profiler_enable(profiler, "tiler.4,CpuCycles"));
	EXPECT_EQ(5u, take(profiler)->values[0]->count);
	ASSERT_NE(NULL, hwcpc_profiler_notice(profiler));
	/* A kernel may find that it has no perf events, or no PMU, before it asks who calls. */
	if (!strstr(hwcpc_profiler_notice(profiler), " has no ")) {
		EXPECT_NE(NULL, strstr(hwcpc_profiler_notice(profiler), "perf_event_paranoid=0"));
		EXPECT_NE(NULL, strstr(hwcpc_profiler_notice(profiler), "perf_harden 0"));
	}
	hwcpc_profiler_close(profiler);
	ASSERT_EQ(0, seteuid(0));
}

TEST_HARNESS_MAIN
