// SPDX-License-Identifier: MIT
/* Sessions whose driver hangs, is unbound or sleeps. */
#include <pthread.h>

#include <kselftest_harness.h>

#include "sim_mali.h"

MALI_FIXTURE(lifetime);
MALI_EACH_WAY(lifetime);

static struct sim_run *start_working(void)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 2 * SIM_MS);

	sim_command(mali, "work steady");
	sim_run_fresh(run);
	return run;
}

static void hang(void)
{
	sim_command(mali, "hang on");
	SIM_AWAIT(sim_stat(mali, "hung_dumps"));
}

static void expect_unbound(struct __test_metadata *_metadata, struct sim_run *run)
{
	sim_run_drain(run);
	EXPECT_EQ(ENODEV, run->stream.summary->error);
	EXPECT_STRNE("", run->stream.summary->message);
	EXPECT_EQ(-ENODEV, hwcpc_session_sample(run->session));
	sim_run_compare(run);
}

/* The counts of the last moment can come only from a last sample. */
static void unbind(void)
{
	sim_command(mali, "work idle");
	sim_command(mali, "inject tiler 0 4 5");
	sim_set_bound(mali, false);
}

static void *unbind_thread(void *unused)
{
	unbind();
	return NULL;
}

TEST_F(lifetime, close_does_not_wait_for_a_hung_dump)
{
	struct sim_run *run = start_working();

	hang();
	EXPECT_GT(sim_run_stats(run).samples, 0u);
	sim_run_close(run);
	EXPECT_EQ(1, sim_stat(mali, "hung_dumps"));
}

TEST_F(lifetime, a_hung_dump_that_returns_loses_nothing)
{
	struct sim_run *run = start_working();

	hang();
	usleep(10000);
	sim_command(mali, "hang off");
	sim_run_fresh(run);
	sim_run_finish(run);
	EXPECT_GE(run->stream.summary->stats.late, 1u);
}

TEST_F(lifetime, a_program_that_waits_for_a_hung_dump_can_be_killed)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);
	pid_t child;
	int status;

	sim_command(mali, "hang on");
	child = fork();
	if (!child)
		_exit(ioctl(run->fd, HWCPC_IOC_STOP));
	SIM_AWAIT(sim_stat(mali, "hung_dumps"));
	kill(child, SIGTERM);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_TRUE(WIFSIGNALED(status));
}

TEST_F(lifetime, unbind_ends_each_session_and_binding_allows_new_ones)
{
	struct sim_run *on_demand = SIM_RUN(mali, .period_ns = 0), *periodic = start_working();

	unbind();
	expect_unbound(_metadata, on_demand);
	expect_unbound(_metadata, periodic);
	sim_set_bound(mali, true);
	periodic = start_working();
	sim_run_finish(periodic);
	mali_check_path(periodic, variant->setup.interface, variant->setup.path);
}

TEST_F(lifetime, unbind_is_safe_after_a_fork)
{
	struct sim_run *run = start_working();
	pid_t child = fork();

	if (!child)
		_exit(pause());
	unbind();
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	expect_unbound(_metadata, run);
}

TEST_F(lifetime, unbind_finds_room_in_a_full_ring)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = SIM_MS, .ring_bytes = 64 << 10);

	sim_command(mali, "work steady");
	sim_run_await_full_ring(run);
	unbind();
	expect_unbound(_metadata, run);
}

TEST_F(lifetime, unbind_waits_for_the_hung_dump_of_a_closed_session)
{
	struct sim_run *run = start_working();
	pthread_t thread;

	hang();
	sim_run_close(run);
	ASSERT_EQ(0, pthread_create(&thread, NULL, unbind_thread, NULL));
	usleep(50000);
	EXPECT_EQ(EBUSY, pthread_tryjoin_np(thread, NULL));
	sim_command(mali, "hang off");
	pthread_join(thread, NULL);
}

MALI_FIXTURE(machine);

TEST_F(machine, unbinding_one_gpu_leaves_the_other_sampled)
{
	struct sim_run *run, *other;

	sim_add(mali, "");
	sim_add(mali_other, "");
	other = SIM_RUN(mali_other, .period_ns = 2 * SIM_MS);
	run = start_working();
	unbind();
	expect_unbound(_metadata, run);
	sim_run_work(other);
	sim_run_finish(other);
}

static void *rebind_thread(void *done)
{
	for (int i = 0; i < 20; i++) {
		sim_set_bound(mali, false);
		sim_set_bound(mali, true);
		usleep(500 * i);
	}
	__atomic_store_n((bool *)done, true, __ATOMIC_RELEASE);
	return NULL;
}

TEST_F(machine, unbinding_may_race_with_sessions_that_start_and_close)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options),
		.gpu = sim_index(mali),
		.period_ns = SIM_MS,
		.ring_bytes = 64 << 10,
	};
	bool done = false;
	pthread_t thread;

	sim_add(mali, "");
	ASSERT_EQ(0, pthread_create(&thread, NULL, rebind_thread, &done));
	while (!__atomic_load_n(&done, __ATOMIC_ACQUIRE)) {
		struct hwcpc_session *session;
		int err = hwcpc_session_open(&session, &options);

		if (!err)
			hwcpc_session_close(session);
		else
			EXPECT_STRNE("", hwcpc_error());
	}
	pthread_join(thread, NULL);
	mali_await_release(mali);
	sim_run_finish(start_working());
}

/* The kernel freezes every task, waits for a second and thaws them. */
TEST_F(machine, suspend_stops_the_sampler_and_loses_nothing)
{
	struct sim_run *on_demand, *run;
	uint64_t longest_ns = 0;
	int err;

	sim_add(mali, "");
	if (sim_try_write("/sys/module/suspend/parameters/pm_test_delay", "1"))
		SKIP(return, "this kernel lacks CONFIG_PM_DEBUG");
	on_demand = SIM_RUN(mali, .period_ns = 0);
	run = start_working();
	sim_write("/sys/power/pm_test", "freezer");
	err = sim_try_write("/sys/power/state", "freeze");
	sim_write("/sys/power/pm_test", "none");
	ASSERT_EQ(0, err);

	sim_run_fresh(run);
	sim_run_finish(run);
	sim_run_stop(on_demand);
	sim_run_compare(on_demand);
	for (size_t i = 0; i < run->stream.nr_samples; i++)
		if (sim_sample_ns(run->stream.samples[i]) > longest_ns)
			longest_ns = sim_sample_ns(run->stream.samples[i]);
	EXPECT_GT(longest_ns, 500 * SIM_MS);
}

TEST_HARNESS_MAIN
