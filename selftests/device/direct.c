// SPDX-License-Identifier: MIT
/*
 * The direct dump is used only on objects and functions that are beyond doubt. The simulated
 * driver warns if it is called wrongly, which fails the guest.
 */
#include <kselftest_harness.h>

#include "sim_mali.h"

MALI_FIXTURE(corrupt);
MALI_VARIANT(corrupt, kinstr, "cores=0x5 slices=1", MALI_KINSTR, HWCPC_PATH_IOCTL, 0, 0);
MALI_VARIANT(corrupt, vinstr, "cores=0x5 slices=1 release=r38", MALI_VINSTR, HWCPC_PATH_IOCTL, 0, 0);

static void expect_path(const char *interface, enum hwcpc_path path)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);

	sim_command(mali, "work steady");
	sim_run_sample(run);
	sim_run_finish(run);
	mali_check_path(run, interface, path);
	sim_run_close(run);
	mali_await_release(mali);
}

static void expect_fallback(const struct mali_setup *setup, const char *field)
{
	static const char *const ways[] = { "null", "wild", "stray" };

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		sim_command(mali, "corrupt %s %s", field, ways[i]);
		expect_path(setup->interface, HWCPC_PATH_IOCTL);
	}
	/* So the corruption was the cause, and it is not held against later sessions. */
	sim_command(mali, "corrupt nothing null");
	expect_path(setup->interface, HWCPC_PATH_DIRECT);
}

#define FALLS_BACK(name, field) \
	TEST_F(corrupt, name##_falls_back) { expect_fallback(&variant->setup, field); }

FALLS_BACK(reader_context, "reader-context")
FALLS_BACK(reader_client, "reader-client")
FALLS_BACK(context_virtualizer, "context-virtualizer")
FALLS_BACK(virtualizer_metadata, "virtualizer-metadata")
FALLS_BACK(client_virtualizer, "client-virtualizer")
FALLS_BACK(client_metadata, "client-metadata")
FALLS_BACK(buffer_size, "buffer-size")

/* Rockchip's kernels have two drivers built in, with the same symbol names. */
MALI_FIXTURE(twins);
MALI_VARIANT(twins, kinstr, "release=r50", MALI_KINSTR, HWCPC_PATH_DIRECT, 0, 0);
MALI_VARIANT(twins, vinstr, "release=r21 csf=0", MALI_VINSTR, HWCPC_PATH_DIRECT, 0, 0);

static void run_both(const struct mali_setup *first, const struct mali_setup *twin)
{
	struct sim_run *runs[2];

	sim_add(mali_twin, twin->settings);
	runs[0] = SIM_RUN(mali, .period_ns = 2 * SIM_MS);
	runs[1] = SIM_RUN(mali_twin, .period_ns = 2 * SIM_MS);
	for (int i = 0; i < 2; i++)
		sim_run_work(runs[i]);
	for (int i = 0; i < 2; i++)
		sim_run_finish(runs[i]);
	mali_check_path(runs[0], first->interface, first->path);
	mali_check_path(runs[1], twin->interface, twin->path);
}

TEST_F(twins, each_get_their_own_functions)
{
	if (!sim_driver_exists(&sim_midgard))
		SKIP(return, "this kernel has no second driver built in");
	run_both(&variant->setup, &variant->setup);
}

TEST_F(twins, an_old_one_is_not_dumped_with_the_functions_of_the_new)
{
	const struct mali_setup old = { "release=r15 csf=0", MALI_VINSTR, HWCPC_PATH_IOCTL, 0, 0 };

	if (!sim_driver_exists(&sim_midgard))
		SKIP(return, "this kernel has no second driver built in");
	run_both(&variant->setup, &old);
}

TEST_HARNESS_MAIN
