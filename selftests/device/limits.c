// SPDX-License-Identifier: MIT
/* The module's limits, and who pays for a ring. netlink.c tests the limit on subscribers. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "expect.h"
#include "machine.h"
#include "sim_mali.h"

#define MIB	(1u << 20)
#define SMALL_GPU "cores=1 slices=1"
#define GROUP	MACHINE_CGROUPS "/owner"

static struct hwcpc_session *session;

static int try_session(uint32_t ring_bytes, uint64_t period_ns)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options),
		.gpu = sim_index(mali),
		.period_ns = period_ns,
		.ring_bytes = ring_bytes,
		.flags = HWCPC_CONFIG_NO_DIRECT,
	};

	return hwcpc_session_open(&session, &options);
}

FIXTURE(limits) { int unused; };
FIXTURE_VARIANT(limits) { const char *mode; };
FIXTURE_VARIANT_ADD(limits, self_attach) { "self-attach" };
FIXTURE_VARIANT_ADD(limits, hand_over) { "hand-over" };

FIXTURE_SETUP(limits)
{
	setenv("HWCPC_MODE", variant->mode, 1);
	if (sim_driver_exists(&sim_kbase))
		mali_set_up(&(struct mali_setup){ .settings = SMALL_GPU });
	else
		SKIP(, "there is no simulated kbase");
}

FIXTURE_TEARDOWN_PARENT(limits)
{
	mali_clean_up();
	rmdir(GROUP);
}

TEST_F(limits, the_rate_and_a_ring)
{
	EXPECT_EQ(-EINVAL, try_session(1, HWCPC_MIN_PERIOD_NS - 1));
	EXPECT_ERROR("the highest rate is 100000 Hz");
	EXPECT_EQ(-EINVAL, try_session(1, HWCPC_MAX_PERIOD_NS + 1));
	EXPECT_ERROR("the longest is an hour");
	EXPECT_EQ(-E2BIG, try_session(HWCPC_MAX_RING_BYTES + 1, 0));
	EXPECT_ERROR("the most is 1073741824");
	ASSERT_EQ(0, try_session(1, HWCPC_MAX_PERIOD_NS));
	ASSERT_EQ(0, try_session(1, HWCPC_MIN_PERIOD_NS));
	hwcpc_session_close(session);
}

static long charged_mib(void)
{
	return machine_number(GROUP "/memory.current") / MIB;
}

TEST_F(limits, a_ring_is_charged_to_its_owner_and_refused_past_the_owners_cap)
{
	long before;

	if (machine_enable_memory_cgroups())
		SKIP(return, "this kernel has no memory cgroups");
	if (!machine_is_since(5, 11))
		SKIP(return, "Linux before 5.11 cannot map a page that is charged to a cgroup");
	mkdir(GROUP, 0700);
	sim_write(GROUP "/memory.max", "32M");
	sim_write(GROUP "/cgroup.procs", "0");

	/* The charge is kept in batches, and this program has memory of its own. */
	before = charged_mib();
	ASSERT_EQ(0, try_session(16 * MIB, 0));
	EXPECT_GE(charged_mib(), before + 15);
	EXPECT_EQ(-ENOMEM, try_session(32 * MIB, 0));
	EXPECT_ERROR("memory cgroup");
	hwcpc_session_close(session);
	SIM_AWAIT(charged_mib() < before + 8);
	EXPECT_EQ(0, try_session(16 * MIB, 0));
}

MALI_FIXTURE(machine);

TEST_F(machine, sessions_of_which_an_ended_one_makes_room)
{
	sim_add(mali, SMALL_GPU);
	for (int i = 0; i < HWCPC_MAX_SESSIONS; i++)
		ASSERT_EQ(0, try_session(1, 0));
	EXPECT_EQ(-EBUSY, try_session(1, 0));
	EXPECT_ERROR("64 sessions are open");
	ASSERT_EQ(0, hwcpc_session_stop(session));
	EXPECT_EQ(0, try_session(1, 0));
}

/* Sessions that have ended keep their rings, and count against no other limit. */
TEST_F_TIMEOUT(machine, all_rings_together, 300)
{
	const uint32_t bytes = 64 * MIB;
	struct sysinfo memory;
	uint64_t half;

	ASSERT_EQ(0, sysinfo(&memory));
	half = (uint64_t)memory.totalram * memory.mem_unit / 2;
	if (half > HWCPC_MAX_RING_BYTES)
		SKIP(return, "this machine has too much memory to fill");
	sim_add(mali, SMALL_GPU);
	for (uint64_t held = bytes; held <= half; held += bytes) {
		ASSERT_EQ(0, try_session(bytes, 0))
			TH_LOG("%s", hwcpc_error());
		ASSERT_EQ(0, hwcpc_session_stop(session));
	}
	EXPECT_EQ(-ENOMEM, try_session(bytes, 0));
	EXPECT_ERROR("half of this machine's memory");
	hwcpc_session_close(session);
	SIM_AWAIT(!try_session(bytes, 0));
}

/* Each event takes a thread to open, and so many are too slow in the guests of other kinds. */
#ifdef __x86_64__
static int try_event(void)
{
	return machine_open_event(sim_index(mali), HWCPC_BLOCK_CORE, 4, -1);
}

TEST_F_TIMEOUT(machine, perf_events_of_which_a_closed_one_makes_room, 300)
{
	const struct rlimit files = { HWCPC_MAX_PERF_EVENTS + 64, HWCPC_MAX_PERF_EVENTS + 64 };
	int fd = -1;

	if (access(MACHINE_PMU, F_OK))
		SKIP(return, "the module has no PMU");
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &files));
	sim_add(mali, SMALL_GPU);
	EXPECT_EQ(-ENOENT, machine_open_event(sim_index(mali), HWCPC_BLOCK_CORE, 999, -1));
	for (int i = 0; i < HWCPC_MAX_PERF_EVENTS; i++) {
		fd = try_event();
		ASSERT_LE(0, fd);
	}
	EXPECT_EQ(-EBUSY, try_event());
	EXPECT_EQ(0, system("dmesg | grep -q 'hwcpc: perf: 1024 events are open'"));
	close(fd);
	EXPECT_LE(0, try_event());
}
#endif

TEST_HARNESS_MAIN
