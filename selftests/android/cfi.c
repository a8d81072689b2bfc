// SPDX-License-Identifier: MIT
/*
 * The module calls functions that it has looked up, and is called by tracepoints, under kCFI and
 * BTI. A call of the wrong type would panic the guest.
 */
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include "sim_adreno.h"
#include "sim_mali.h"

static void load(const char *build)
{
	char command[80];

	SIM_AWAIT(!syscall(SYS_delete_module, "hwcpc", O_NONBLOCK));
	snprintf(command, sizeof(command), "insmod \"$HWCPC_MODULES/%s/hwcpc.ko\"", build);
	SIM_CHECK(!system(command), "%s failed", command);
}

FIXTURE(cfi) { int unused; };

FIXTURE_VARIANT(cfi) {
	const char *build;
	enum hwcpc_mode mode;
	bool mistyped;
};

FIXTURE_VARIANT_ADD(cfi, android) { "android", HWCPC_MODE_HAND_OVER, false };
FIXTURE_VARIANT_ADD(cfi, ordinary) { ".", HWCPC_MODE_SELF_ATTACH, false };
FIXTURE_VARIANT_ADD(cfi, mistyped) { "mistyped", HWCPC_MODE_HAND_OVER, true };

FIXTURE_SETUP(cfi)
{
	ASSERT_TRUE(adreno_is_simulated());
	load(variant->build);
}

FIXTURE_TEARDOWN_PARENT(cfi)
{
	adreno_clean_up();
	mali_clean_up();
	load("android");
}

static void sample_mali(const struct mali_setup *setup, enum hwcpc_mode mode, bool refused)
{
	struct sim_run *run;

	mali_set_up(setup);
	run = SIM_RUN(mali, .period_ns = 2 * SIM_MS);
	sim_run_work(run);
	sim_run_finish(run);
	SIM_CHECK(run->stream.start->mode == mode, "mode %u", run->stream.start->mode);
	mali_check_path(run, setup->interface, refused ? HWCPC_PATH_IOCTL : HWCPC_PATH_DIRECT);
	SIM_CHECK(!refused || strstr(run->stream.start->reason, "through a pointer"),
		  "refused because '%s'", run->stream.start->reason);
	sim_run_close(run);
}

TEST_F(cfi, kinstr_is_exact)
{
	const struct mali_setup setup = { .settings = "release=r50", .interface = MALI_KINSTR };

	sample_mali(&setup, variant->mode, variant->mistyped);
}

TEST_F(cfi, vinstr_is_exact)
{
	const struct mali_setup setup = { .settings = "release=r32 csf=0", .interface = MALI_VINSTR };

	sample_mali(&setup, variant->mode, variant->mistyped);
}

static struct sim_run *start_adreno(const char *settings, enum hwcpc_mode mode, bool hooked)
{
	const struct hwcpc_start_record *start;
	struct sim_run *run;

	adreno_add(settings);
	run = SIM_RUN(adreno, .period_ns = 2 * SIM_MS);
	start = run->stream.start;
	SIM_CHECK(start->mode == mode, "mode %u", start->mode);
	SIM_CHECK(hooked == !(start->flags & HWCPC_START_KEEPS_AWAKE) &&
		  (hooked || strstr(start->reason, "CFI")),
		  "flags %#x because '%s'", start->flags, start->reason);
	return run;
}

TEST_F(cfi, adreno_is_exact_and_sleeps_if_hooked)
{
	struct sim_run *run = start_adreno(A650, variant->mode, !variant->mistyped);

	sim_run_work(run);
	if (!variant->mistyped) {
		sim_command(adreno, "work idle");
		adreno_await_idle(run);
		sim_command(adreno, "sleep");
		for (int i = 0; i < 20; i++)
			EXPECT_TRUE(sim_run_fresh(run)->flags & HWCPC_SAMPLE_IDLE);
		EXPECT_EQ(0, sim_stat(adreno, "awake"));
	}
	adreno_finish(run);
}

/* The other two probes. Without the second, the GPU would never seem idle again. */
TEST_F(cfi, adreno_outlives_a_fault_and_a_lost_context)
{
	struct sim_run *run = start_adreno(A650, variant->mode, !variant->mistyped);

	sim_command(adreno, "submit 1 ; fault 1 ; submit 2 ; destroy 1 ; destroy 2");
	if (!variant->mistyped)
		adreno_await_idle(run);
	sim_run_stop(run);
}

/* A probe that ignores its arguments has the wrong type, so its hook is left out. */
static void count_events(const struct sim_gpu *gpu, const char *change, __u64 wanted)
{
	const struct hwcpc_hook hook = { HWCPC_HOOK_CUT_AT_TRACEPOINT, .name = "gpu_frequency" };
	struct sim_run *run = SIM_RUN(gpu, .flags = HWCPC_CONFIG_EVENTS | HWCPC_CONFIG_CUT_AT_JOBS,
				      .hooks = &hook, .nr_hooks = 1);

	sim_command(gpu, "job steady 1000");
	sim_command(gpu, "%s", change);
	sim_run_stop(run);
	SIM_CHECK(run->stream.summary->stats.events == wanted, "%llu events after '%s'",
		  run->stream.summary->stats.events, change);
	sim_run_close(run);
}

TEST_F(cfi, each_driver_tells_its_events)
{
	sim_add(mali, "csf=0");
	count_events(mali, "power off", 4);
	sim_add(mali_other, "");
	count_events(mali_other, "frequency 300", 1);
	adreno_add(A650);
	if (!variant->mistyped)
		count_events(adreno, "level 1 ; sleep ; submit 1 ; destroy 1", 7);
}

TEST_F(cfi, tracepoints_of_an_older_type_are_refused)
{
	struct sim_run *run = start_adreno(A650 " legacy=1", variant->mode, false);

	sim_run_work(run);
	adreno_finish(run);
}

TEST_HARNESS_MAIN
