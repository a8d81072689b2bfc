// SPDX-License-Identifier: MIT
/* Sessions start on a machine whose memory is fragmented, or is accounted to a cgroup. */
#include <sys/stat.h>

#include <kselftest_harness.h>

#include "machine.h"
#include "sim_mali.h"

#define FAULTS	"/sys/kernel/debug/fail_page_alloc/"
#define SLAB_BYTES "/sys/kernel/slab/names_cache/slab_size"

/* The GPU is so small that kbase's own buffers fit in a page each. */
MALI_FIXTURE(memory);
MALI_VARIANT(memory, kinstr, "cores=1 slices=1", MALI_KINSTR, HWCPC_PATH_DIRECT, 0, 0);
MALI_VARIANT(memory, vinstr, "cores=1 slices=1 release=r32", MALI_VINSTR, HWCPC_PATH_IOCTL, 1, 0);

static void fail_multi_page_allocations(void)
{
	sim_write(FAULTS "verbose", "0");
	sim_write(FAULTS "min-order", "1");
	sim_write(FAULTS "ignore-gfp-wait", "N");
	sim_write(FAULTS "ignore-gfp-highmem", "N");
	sim_write(FAULTS "times", "-1");
	sim_write(FAULTS "probability", "100");
}

TEST_F_TIMEOUT(memory, a_4_mib_ring_opens_100_times_with_no_two_pages_together, 300)
{
	struct hwcpc_session_options options = {
		.size = sizeof(options),
		.gpu = sim_index(mali),
		.ring_bytes = 4 << 20,
	};
	int opened = 0, usual_path = 0, large;
	struct hwcpc_session *session;

	if (access(FAULTS, F_OK))
		SKIP(return, "this kernel lacks CONFIG_FAIL_PAGE_ALLOC");
	if (machine_number(SLAB_BYTES) > getpagesize())
		SKIP(return, "with this kernel's red zones, even a path takes two pages");
	sim_add(mali_other, "slots=128");
	/* Paging this program in from the host takes large allocations too. */
	ASSERT_EQ(0, mlockall(MCL_CURRENT));
	fail_multi_page_allocations();
	for (; opened < 100; opened++) {
		if (hwcpc_session_open(&session, &options))
			break;
		usual_path += hwcpc_reader_start(hwcpc_session_reader(session))->path ==
			      variant->setup.path;
		hwcpc_session_close(session);
	}
	EXPECT_EQ(100, opened)
		TH_LOG("%s", hwcpc_error());
	/* kbase itself cannot serve a large GPU now, which shows that allocations do fail. */
	options.gpu = sim_index(mali_other);
	large = hwcpc_session_open(&session, &options);
	sim_write(FAULTS "probability", "0");
	EXPECT_EQ(-ENOMEM, large);
	EXPECT_EQ(opened, usual_path);
}

MALI_FIXTURE(cgroup);

/* Linux before 5.11 cannot map a page that is charged to a cgroup other than the root. */
TEST_F(cgroup, a_child_can_map_its_ring)
{
	struct sim_run *run;

	if (machine_enable_memory_cgroups())
		SKIP(return, "this kernel has no memory cgroups");
	mkdir(MACHINE_CGROUPS "/child", 0700);
	sim_write(MACHINE_CGROUPS "/child/cgroup.procs", "0");

	sim_add(mali, "");
	run = SIM_RUN(mali, .period_ns = 2 * SIM_MS);
	sim_run_work(run);
	sim_run_finish(run);
}

MALI_FIXTURE(vinstr);

TEST_F(vinstr, is_asked_for_one_buffer)
{
	sim_add(mali, "release=r32");
	SIM_RUN(mali, .period_ns = SIM_MS);
	EXPECT_EQ(1, sim_stat(mali, "vinstr_buffers"));
}

TEST_HARNESS_MAIN
