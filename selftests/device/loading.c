// SPDX-License-Identifier: MIT
/* The module loads before the GPU's driver, after it or without it, and both unload. */
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include "sim_mali.h"

#define LOAD_HWCPC	"insmod \"$HWCPC_MODULES/hwcpc.ko\""
#define LOAD_DRIVER	"'" SOURCE_DIR "/selftests/sim/load' \"$HWCPC_MODULES\" Mali-G610"

FIXTURE(loading) { int unused; };

static void shell(const char *command)
{
	SIM_CHECK(!system(command), "%s failed", command);
}

static int unload(const char *module)
{
	return syscall(SYS_delete_module, module, O_NONBLOCK) ? errno : 0;
}

FIXTURE_SETUP(loading)
{
	if (!sim_exists(mali_guest) || !getenv("HWCPC_MODULES"))
		SKIP(return, "this is not a guest with a simulated kbase");
}

FIXTURE_TEARDOWN_PARENT(loading)
{
	if (!sim_driver_exists(&sim_kbase))
		shell(LOAD_DRIVER);
	if (access(SIM_DEVICE, F_OK))
		shell(LOAD_HWCPC);
	mali_clean_up();
}

static void sample_exactly(struct sim_run *run, enum hwcpc_path path)
{
	sim_command(mali, "work steady");
	sim_run_fresh(run);
	sim_run_finish(run);
	mali_check_path(run, MALI_KINSTR, path);
	sim_run_close(run);
}

static void reload_hwcpc(const char *command)
{
	SIM_AWAIT(!unload("hwcpc"));
	shell(command);
}

static void expect_no_gpu(struct __test_metadata *_metadata, int fd)
{
	struct hwcpc_gpu_info info;
	struct hwcpc_status status;
	char byte;

	EXPECT_EQ(-ENODEV, hwcpc_gpu_query(0, &info));
	EXPECT_EQ(-1, read(fd, &byte, 1));
	EXPECT_EQ(ENODEV, errno);
	ASSERT_EQ(0, ioctl(fd, HWCPC_IOC_STATUS, &status));
	EXPECT_NE(NULL, strstr(status.message, "no GPU"));
}

TEST_F(loading, before_the_gpu_appears)
{
	int fd;

	sim_set_bound(mali_guest, false);
	reload_hwcpc(LOAD_HWCPC);
	fd = open(SIM_DEVICE, O_RDONLY);
	expect_no_gpu(_metadata, fd);
	sim_add(mali, "");
	sample_exactly(sim_run_adopt(mali, fd, 4096), HWCPC_PATH_DIRECT);
}

TEST_F(loading, after_the_driver_with_the_direct_dump_off)
{
	sim_add(mali, "");
	reload_hwcpc(LOAD_HWCPC " direct=0");
	sample_exactly(SIM_RUN(mali, 0), HWCPC_PATH_IOCTL);
}

/* The driver's functions move each time that it is loaded. */
TEST_F(loading, without_the_driver_which_then_comes_and_goes)
{
	if (access("/sys/module/sim_kbase/refcnt", F_OK))
		SKIP(return, "the driver is built in");
	SIM_AWAIT(!unload("sim_kbase"));
	reload_hwcpc(LOAD_HWCPC);
	for (int i = 0; i < 2; i++) {
		int fd = open(SIM_DEVICE, O_RDONLY);
		struct sim_run *run;

		expect_no_gpu(_metadata, fd);
		shell("insmod \"$HWCPC_MODULES/sim_kbase.ko\"");
		sim_add(mali, "");
		run = sim_run_adopt(mali, fd, 4096);
		EXPECT_EQ(EWOULDBLOCK, unload("sim_kbase"));
		sample_exactly(run, HWCPC_PATH_DIRECT);
		SIM_AWAIT(!unload("sim_kbase"));
	}
}

TEST_F(loading, unloading_is_refused_until_a_hung_dump_returns)
{
	struct sim_run *run;

	sim_add(mali, "");
	run = SIM_RUN(mali, .period_ns = SIM_MS);
	EXPECT_EQ(EWOULDBLOCK, unload("hwcpc"));
	sim_command(mali, "hang on");
	SIM_AWAIT(sim_stat(mali, "hung_dumps"));
	sim_run_close(run);
	EXPECT_EQ(EWOULDBLOCK, unload("hwcpc"));
	sim_command(mali, "hang off");
	SIM_AWAIT(!unload("hwcpc"));
	mali_await_release(mali);
}

TEST_HARNESS_MAIN
