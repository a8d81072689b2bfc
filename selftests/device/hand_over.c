// SPDX-License-Identifier: MIT
/* Hand-over as the library does it. */
#include <dirent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <termios.h>

#include "hand_over.h"

MALI_FIXTURE(each_way);
MALI_EACH_WAY(each_way);
MALI_BOTH_PATHS(each_way, one_opener, "release=r46", MALI_KINSTR, false);

MALI_FIXTURE(each_path);
MALI_BOTH_PATHS(each_path, kinstr, "", MALI_KINSTR, false);

MALI_FIXTURE(machine);

static struct sim_run *start(uint64_t period_ns)
{
	struct sim_run *run;

	setenv("HWCPC_MODE", "hand-over", 1);
	run = SIM_RUN(mali, .period_ns = period_ns);
	SIM_CHECK(run->stream.start->mode == HWCPC_MODE_HAND_OVER, "the GPU was not handed over");
	return run;
}

static struct sim_run *start_working(void)
{
	struct sim_run *run = start(PERIOD_NS);

	sim_command(mali, "work steady");
	sim_run_fresh(run);
	return run;
}

static int count_entries(const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;
	int count = 0;

	while ((entry = readdir(directory)))
		count += entry->d_name[0] != '.';
	closedir(directory);
	return count;
}

static int count_threads(void)
{
	return count_entries("/proc/self/task");
}

TEST_F(each_way, is_exact)
{
	struct sim_run *run = start(PERIOD_NS);

	sim_run_work(run);
	sim_run_finish(run);
	mali_check_path(run, variant->setup.interface, variant->setup.path);
	EXPECT_STREQ("/dev/mali5", run->stream.gpu->node);
	mali_await_release(mali);
}

TEST_F(each_path, is_exact_on_demand)
{
	struct sim_run *run = start(0);

	sim_run_work(run);
	sim_run_finish(run);
}

TEST_F(each_path, keeps_the_thread_only_if_dumps_need_it)
{
	int descriptors = count_entries("/proc/self/fd");
	struct sim_run *run = start_working();

	if (IS_DIRECT(variant))
		SIM_AWAIT(count_threads() == 1);
	sim_run_fresh(run);
	EXPECT_EQ(IS_DIRECT(variant) ? 1 : 2, count_threads());
	sim_run_close(run);
	await_nothing_left();
	SIM_AWAIT(count_threads() == 1);
	EXPECT_EQ(descriptors, count_entries("/proc/self/fd"));
}

TEST_F(each_path, close_does_not_wait_for_a_hung_dump)
{
	struct sim_run *run = start_working();

	sim_command(mali, "hang on");
	SIM_AWAIT(sim_stat(mali, "hung_dumps"));
	sim_run_close(run);
	EXPECT_EQ(1, sim_stat(mali, "hung_dumps"));
	sim_command(mali, "hang off");
	await_nothing_left();
}

static void stop_thrice_and_finish(bool direct)
{
	struct sim_run *run = start_working();

	if (direct)
		SIM_AWAIT(count_threads() == 1);
	for (int i = 0; i < 3; i++) {
		raise(SIGSTOP);
		sim_run_fresh(run);
	}
	sim_run_finish(run);
	_exit(0);
}

TEST_F(each_path, a_stop_keeps_the_session)
{
	pid_t child = fork();

	if (!child)
		stop_thrice_and_finish(IS_DIRECT(variant));
	for (int i = 0; i < 3; i++) {
		long dumps;

		await_stop(child);
		sim_command(mali, "inject tiler 0 4 5");
		dumps = sim_stat(mali, "direct_dumps");
		if (IS_DIRECT(variant))
			SIM_AWAIT(sim_stat(mali, "direct_dumps") > dumps + 1);
		kill(child, SIGCONT);
	}
	await_success(child);
}

static void *sample_during_a_hang(void *session)
{
	SIM_AWAIT(sim_stat(mali, "hung_dumps"));
	_exit(!!hwcpc_session_sample(session));
}

/* The lent thread stops without having taken the sample, and its waiter has to stop too. */
TEST_F(each_path, a_program_that_waits_for_a_sample_can_be_stopped)
{
	pid_t child = fork();
	pthread_t thread;
	int status;

	if (!child) {
		struct hwcpc_session *session = start(PERIOD_NS)->session;

		sim_command(mali, "hang on");
		_exit(pthread_create(&thread, NULL, sample_during_a_hang, session) ?: pause());
	}
	SIM_AWAIT(sim_stat(mali, "hung_dumps"));
	usleep(200000);
	kill(child, SIGSTOP);
	usleep(100000);
	sim_command(mali, "hang off");
	SIM_AWAIT(waitpid(child, &status, WUNTRACED | WNOHANG));
	ASSERT_TRUE(WIFSTOPPED(status));
	kill(child, SIGCONT);
	await_success(child);
}

/* Wherever these fall, they land in steps that the library takes too quickly to be aimed at. */
TEST_F(each_path, a_kill_at_any_moment_leaves_nothing)
{
	uint64_t begin_ns = sim_now_ns(), whole_us;

	sim_run_close(start(PERIOD_NS));
	whole_us = (sim_now_ns() - begin_ns) / 1000;
	for (int i = 0; i < 12; i++) {
		pid_t child = fork();

		if (!child)
			for (;;)
				sim_run_close(start(PERIOD_NS));
		usleep((whole_us < 100000 ? whole_us : 100000) * i / 10);
		kill(child, SIGKILL);
		await_kill(child);
		await_nothing_left();
	}
}

static void check_unbound(struct sim_run *run)
{
	sim_run_drain(run);
	SIM_CHECK(run->stream.summary->error == ENODEV, "the session ended with '%s'",
		  run->stream.summary->message);
	sim_run_compare(run);
}

TEST_F(each_way, unbind_does_not_wait_for_a_forked_child)
{
	struct sim_run *run = start_working();
	pid_t child = fork();

	if (!child)
		_exit(pause());
	sim_command(mali, "work idle");
	sim_command(mali, "inject tiler 0 4 5");
	sim_set_bound(mali, false);
	check_unbound(run);
	kill(child, SIGKILL);
	await_kill(child);

	sim_set_bound(mali, true);
	sim_run_finish(start_working());
}

TEST_F(each_path, a_forked_child_that_closes_leaves_the_session_running)
{
	struct sim_run *run = start_working();
	pid_t child = fork();

	if (!child) {
		sim_run_close(run);
		_exit(0);
	}
	await_success(child);
	sim_run_fresh(run);
	sim_run_finish(run);
}

TEST_F(each_path, unbind_waits_for_a_stopped_program_only_if_it_maps_the_reader)
{
	pid_t child = fork();
	pthread_t unbinder;

	if (!child) {
		struct sim_run *run = start_working();

		if (IS_DIRECT(variant))
			SIM_AWAIT(count_threads() == 1);
		sim_command(mali, "work idle");
		sim_run_fresh(run);
		raise(SIGSTOP);
		check_unbound(run);
		_exit(0);
	}
	await_stop(child);
	unbinder = begin_unbind();
	if (!IS_DIRECT(variant)) {
		check_still_waiting(unbinder);
		kill(child, SIGCONT);
	}
	pthread_join(unbinder, NULL);
	kill(child, SIGCONT);
	await_success(child);
}

/* The kernel freezes every task, waits for a second and thaws them. */
TEST_F(machine, suspend_keeps_the_session_on_each_path)
{
	struct sim_run *direct, *lent;
	int err;

	sim_add(mali, "");
	if (sim_try_write("/sys/module/suspend/parameters/pm_test_delay", "1"))
		SKIP(return, "this kernel lacks CONFIG_PM_DEBUG");
	direct = start(PERIOD_NS);
	sim_write("/sys/module/hwcpc/parameters/direct", "N");
	lent = start_working();
	sim_write("/sys/power/pm_test", "freezer");
	err = sim_try_write("/sys/power/state", "freeze");
	sim_write("/sys/power/pm_test", "none");
	ASSERT_EQ(0, err);

	sim_run_fresh(lent);
	sim_run_finish(lent);
	sim_run_stop(direct);
	sim_run_compare(direct);
	EXPECT_EQ(HWCPC_PATH_DIRECT, direct->stream.start->path);
	EXPECT_EQ(HWCPC_PATH_IOCTL, lent->stream.start->path);
}

static void enter_own_mounts(void)
{
	SIM_CHECK(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL),
		  "cannot have mounts of our own: %s", strerror(errno));
}

#define GROUP "/dev/shm/frozen"

static bool group_is_frozen(void)
{
	int fd = open(GROUP "/cgroup.events", O_RDONLY | O_CLOEXEC);
	char events[128] = "";

	SIM_CHECK(read(fd, events, sizeof(events) - 1) > 0, "the group has no events");
	close(fd);
	return strstr(events, "frozen 1");
}

/* Android does this to a program that leaves the screen. */
TEST_F(each_path, a_frozen_control_group_keeps_the_session)
{
	struct sim_run *run;
	pid_t freezer;

	enter_own_mounts();
	if (mount("groups", "/dev/shm", "cgroup2", 0, NULL))
		SKIP(return, "this kernel has no control groups");
	mkdir(GROUP, 0700);
	run = start_working();
	sim_write(GROUP "/cgroup.procs", "0");
	freezer = fork();
	if (!freezer) {
		sim_write(GROUP "/../cgroup.procs", "0");
		sim_write(GROUP "/cgroup.freeze", "1");
		SIM_AWAIT(group_is_frozen());
		sim_command(mali, "inject tiler 0 4 5");
		sim_write(GROUP "/cgroup.freeze", "0");
		_exit(0);
	}
	await_success(freezer);
	sim_write(GROUP "/../cgroup.procs", "0");
	rmdir(GROUP);
	sim_run_fresh(run);
	sim_run_finish(run);
}

#define NODE "/dev/mali5"

/* The node is refused to the module, as SELinux may do, but not in this process's own mounts. */
static void reach_a_refused_node(void)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options),
		.gpu = sim_index(mali),
	};
	struct hwcpc_session *session;
	struct hwcpc_gpu_info gpu;
	struct sim_run *run;

	SIM_CHECK(hwcpc_session_open(&session, &options) == -EACCES && strstr(hwcpc_error(), NODE),
		  "a node that nobody can open gave '%s'", hwcpc_error());
	enter_own_mounts();
	SIM_CHECK(!umount(NODE), "cannot uncover the node: %s", strerror(errno));
	SIM_CHECK(!hwcpc_gpu_query(options.gpu, &gpu), "%s", hwcpc_error());
	run = SIM_RUN(mali, .period_ns = PERIOD_NS);
	SIM_CHECK(run->stream.start->mode == HWCPC_MODE_HAND_OVER, "the GPU was not handed over");
	sim_run_work(run);
	sim_run_finish(run);

	setenv("HWCPC_MODE", "self-attach", 1);
	SIM_CHECK(hwcpc_session_open(&session, &options) == -EACCES, "the mode was not kept to");
	_exit(0);
}

TEST_F(machine, is_chosen_only_when_the_module_cannot_open_the_node)
{
	struct sim_run *run;
	int status = -1;

	sim_add(mali, "");
	run = SIM_RUN(mali, .period_ns = 0);
	EXPECT_EQ(HWCPC_MODE_SELF_ATTACH, run->stream.start->mode);
	sim_run_close(run);
	mali_await_release(mali);

	ASSERT_EQ(0, mount(NODE, NODE, NULL, MS_BIND, NULL));
	EXPECT_EQ(0, mount(NULL, NODE, NULL, MS_REMOUNT | MS_BIND | MS_NODEV, NULL));
	if (!fork())
		reach_a_refused_node();
	wait(&status);
	EXPECT_EQ(0, umount2(NODE, MNT_DETACH));
	EXPECT_EQ(0, status);
}

/* It runs a command on a raw terminal, which is its standard output and its standard error. */
TEST_F(machine, adb_exec_out_gets_a_whole_capture)
{
	int status, master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), terminal;
	static struct sim_stream stream;
	struct termios settings;
	char data[4096];
	ssize_t bytes;

	ASSERT_EQ(0, unlockpt(master));
	terminal = open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC);
	ASSERT_EQ(0, tcgetattr(terminal, &settings));
	cfmakeraw(&settings);
	ASSERT_EQ(0, tcsetattr(terminal, TCSANOW, &settings));
	if (!fork()) {
		dup2(terminal, STDOUT_FILENO);
		dup2(terminal, STDERR_FILENO);
		setenv("HWCPC_MODE", "hand-over", 1);
		_exit(execlp("hwcpc", "hwcpc", "record", "-o", "-", "--", "echo", "said", NULL));
	}
	close(terminal);
	while ((bytes = read(master, data, sizeof(data))) > 0)
		sim_stream_append(&stream, data, bytes);
	wait(&status);
	ASSERT_EQ(0, status);
	ASSERT_NE(NULL, stream.summary);
	EXPECT_EQ(stream.bytes, stream.checked_bytes);
	EXPECT_EQ(HWCPC_MODE_HAND_OVER, stream.start->mode);
}

TEST_HARNESS_MAIN
