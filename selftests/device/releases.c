// SPDX-License-Identifier: MIT
/* Totals are exact on each release of kbase, over each of its interfaces, by each path. */
#include <kselftest_harness.h>

#include "sim_mali.h"

MALI_FIXTURE(release);
MALI_VARIANT(release, r15, "release=r15 csf=0 cores=0xf", MALI_VINSTR, HWCPC_PATH_IOCTL, 0, 0);
MALI_VARIANT(release, r15_two_core_groups, "release=r15 csf=0 id=0x06200010 cores=0x3f slices=1",
	     MALI_VINSTR, HWCPC_PATH_IOCTL, 0, 0);
MALI_BOTH_PATHS(release, r21_core_group, "release=r21 csf=0 id=0x07201000 cores=0x3 slices=1",
		MALI_VINSTR, false);
MALI_BOTH_PATHS(release, r21, "release=r21 csf=0 cores=0x7 slices=1", MALI_VINSTR, false);
MALI_BOTH_PATHS(release, r32_jm, "release=r32 csf=0 cores=0x33", MALI_VINSTR, false);
MALI_BOTH_PATHS(release, r32_csf, "release=r32", MALI_VINSTR, false);
MALI_BOTH_PATHS(release, r38_jm, "release=r38 csf=0 slices=2 clocks=1", MALI_VINSTR, false);
MALI_BOTH_PATHS(release, r38_128_slots, "release=r38 slots=128", MALI_KINSTR, false);
MALI_BOTH_PATHS(release, r43_jm, "release=r43 csf=0 cores=0x5 clocks=0", MALI_KINSTR, false);
MALI_BOTH_PATHS(release, r43_jm_vinstr, "release=r43 csf=0 cores=0x5", MALI_VINSTR, true);
MALI_BOTH_PATHS(release, r43_csf, "release=r43", MALI_KINSTR, false);
MALI_BOTH_PATHS(release, r46_128_slots, "release=r46 slots=128 cores=0x15", MALI_KINSTR, false);
MALI_BOTH_PATHS(release, r50_jm, "release=r50 csf=0 cores=0xff", MALI_KINSTR, false);
MALI_BOTH_PATHS(release, r50_csf_has_no_vinstr, "release=r50", MALI_KINSTR, true);
MALI_BOTH_PATHS(release, r54_firmware_and_csgs, "release=r54 slots=128 csgs=8", MALI_KINSTR, false);
MALI_VARIANT(release, unknown_jm, "release=future csf=0", MALI_KINSTR, HWCPC_PATH_IOCTL, 0, 0);
MALI_VARIANT(release, unknown_csf, "release=future", MALI_KINSTR, HWCPC_PATH_IOCTL, 0, 0);

TEST_F(release, read_is_exact_as_power_comes_and_goes)
{
	struct sim_run *run;

	sim_command(mali, "power off");
	run = SIM_RUN(mali, .period_ns = 2 * SIM_MS, .read_bytes = 4093);
	for (int i = 0; i < 2; i++) {
		sim_command(mali, "power on");
		sim_run_work(run);
		sim_command(mali, "power off");
		EXPECT_EQ(0, sim_run_fresh(run)->value_bytes);
	}
	sim_run_finish(run);
	mali_check_path(run, variant->setup.interface, variant->setup.path);
}

TEST_F(release, mapping_is_exact_and_has_the_cycles)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 2 * SIM_MS);
	const struct sim_stream *stream = &run->stream;
	const char *settings = variant->setup.settings;
	/* Releases before r35 lose cycles at a power-down, so theirs are left out. */
	bool clockless = strstr(settings, "r15") || strstr(settings, "r21") ||
			 strstr(settings, "r32") || strstr(settings, "clocks=0");

	sim_run_work(run);
	sim_run_finish(run);
	mali_check_path(run, variant->setup.interface, variant->setup.path);

	ASSERT_EQ(clockless, !stream->layout->nr_clocks);
	for (size_t i = 0; !clockless && i < stream->nr_samples; i++) {
		int64_t at_800_mhz = sim_sample_ns(stream->samples[i]) * 4 / 5;

		ASSERT_LE(llabs((int64_t)sim_sample_cycles(stream->samples[i])[0] - at_800_mhz), 1);
	}
}

MALI_FIXTURE(version);

static struct hwcpc_status refusal(struct __test_metadata *_metadata, const char *settings)
{
	struct hwcpc_config config = { .gpu = sim_index(mali) };
	int error, fd = open(SIM_DEVICE, O_RDONLY);
	struct hwcpc_status status;

	sim_add(mali, settings);
	ASSERT_EQ(-1, ioctl(fd, HWCPC_IOC_START, &config));
	error = errno;
	ASSERT_EQ(0, ioctl(fd, HWCPC_IOC_STATUS, &status));
	TH_LOG("%s", status.message);
	EXPECT_EQ(error, status.error);
	EXPECT_EQ(HWCPC_SESSION_NEW, status.state);
	/* The kernel's own codes begin here. */
	EXPECT_LT(error, 512);
	return status;
}

TEST_F(version, with_no_reader_is_refused_beside_those_supported)
{
	struct hwcpc_status status = refusal(_metadata, "release=alien");

	EXPECT_NE(NULL, strstr(status.message, "3.7"));
	EXPECT_NE(NULL, strstr(status.message, "11."));
	EXPECT_NE(NULL, strstr(status.message, " 1."));
}

TEST_F(version, that_is_not_told_is_refused)
{
	struct hwcpc_status status = refusal(_metadata, "release=mute");

	EXPECT_NE(NULL, strstr(status.message, "/dev/mali5"));
}

TEST_F(version, that_is_unknown_is_named_as_the_reason)
{
	sim_add(mali, "release=future");
	EXPECT_NE(NULL, strstr(SIM_RUN(mali, 0)->stream.start->reason, "1.90"));
}

/* vinstr shows 64 slots of each block, but the raw buffer under it has all 128. */
TEST_F(version, with_vinstr_on_128_slots_gives_the_first_64_exactly)
{
	struct sim_run *run;

	mali_set_up(&(struct mali_setup){ "release=r43 slots=128", .prefer_vinstr = true });
	run = SIM_RUN(mali, 0);
	run->partial = true;
	sim_run_work(run);
	sim_run_finish(run);
	EXPECT_STREQ(MALI_VINSTR, run->stream.start->interface);
	EXPECT_GE(run->stream.nr_counters, 10u * 60);
}

TEST_HARNESS_MAIN
