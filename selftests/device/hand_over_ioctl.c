// SPDX-License-Identifier: MIT
/* HWCPC_IOC_HAND_OVER a step at a time, as the UAPI describes it and with no library. */
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "hand_over.h"

/* Each test has a process of its own, and one session that is handed over. */
static struct {
	int device;
	struct hwcpc_hand_over arg;
	void *scratch, *map;
	pthread_t thread;
} lender;

static int open_node(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);

	SIM_CHECK(fd >= 0, "cannot open %s: %s", path, strerror(errno));
	return fd;
}

static void prepare(void)
{
	lender.device = open_node(SIM_DEVICE);
	lender.scratch = mmap(NULL, HWCPC_LENT_BYTES, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	lender.arg = (struct hwcpc_hand_over){
		.config = { .period_ns = PERIOD_NS, .latency_us = 2000, .ring_bytes = 1 << 20 },
		.scratch = (uintptr_t)lender.scratch,
		.reader_fd = -1,
		.fd = open_node("/dev/mali5"),
		.node = "/dev/mali5",
	};
}

/* Returns a step or a negative errno value. */
static int call(struct hwcpc_hand_over *arg)
{
	int step = ioctl(lender.device, HWCPC_IOC_HAND_OVER, arg);

	return step < 0 ? -errno : step;
}

/* Does what the step that came back asks for. */
static int follow(int step)
{
	struct hwcpc_hand_over *arg = &lender.arg;

	if (step == HWCPC_HAND_OVER_MAP) {
		lender.map = mmap(NULL, arg->map_bytes, PROT_READ, MAP_SHARED, arg->reader_fd, 0);
		SIM_CHECK(lender.map != MAP_FAILED, "cannot map the reader: %s", strerror(errno));
		arg->map_address = (uintptr_t)lender.map;
	}
	close(arg->fd);
	close(arg->reader_fd);
	arg->fd = -1;
	arg->reader_fd = -1;
	if (step <= 0 && lender.map)
		munmap(lender.map, arg->map_bytes);
	return step;
}

static struct hwcpc_status status_now(void)
{
	struct hwcpc_status status;

	SIM_CHECK(!ioctl(lender.device, HWCPC_IOC_STATUS, &status), "there is no status");
	return status;
}

static void take_step(int expected)
{
	int step = follow(call(&lender.arg));

	SIM_CHECK(step == expected, "step %d came, not %d: %s", step, expected,
		  status_now().message);
}

static void *take_last_step(void *unused)
{
	take_step(HWCPC_HAND_OVER_DONE);
	return NULL;
}

/* Gives a session that has sampled, with the last step on another thread. */
static struct sim_run *start(void)
{
	struct sim_run *run;

	take_step(HWCPC_HAND_OVER_MAP);
	take_step(HWCPC_HAND_OVER_STARTED);
	SIM_CHECK(!pthread_create(&lender.thread, NULL, take_last_step, NULL), "no thread");
	run = sim_run_adopt(mali, lender.device, 1 << 16);
	sim_run_fresh(run);
	return run;
}

static void work_and_finish(struct sim_run *run)
{
	sim_run_work(run);
	sim_run_finish(run);
}

static void check_cause(int result, int error, const char *cause)
{
	struct hwcpc_status status = status_now();

	SIM_CHECK(result == -error && status.error == error && strstr(status.message, cause),
		  "expected error %d for '%s', and got %d: %s", error, cause, result, status.message);
}

MALI_FIXTURE(each_way);
MALI_EACH_WAY(each_way);

TEST_F(each_way, is_exact)
{
	struct sim_run *run;

	prepare();
	run = start();
	if (IS_DIRECT(variant))
		pthread_join(lender.thread, NULL);
	else
		EXPECT_EQ(EBUSY, pthread_tryjoin_np(lender.thread, NULL));
	work_and_finish(run);
	mali_check_path(run, variant->setup.interface, variant->setup.path);
	EXPECT_EQ(HWCPC_MODE_HAND_OVER, run->stream.start->mode);
	sim_run_close(run);
	await_nothing_left();
}

/* Takes memory from a running session, which has a bystander on the same GPU. */
static void unmap(bool scratch, bool direct)
{
	struct sim_run *run, *bystander = SIM_RUN(mali, .period_ns = 0);

	prepare();
	run = start();
	if (direct)
		pthread_join(lender.thread, NULL);
	sim_command(mali, "work steady");
	if (scratch)
		munmap(lender.scratch, HWCPC_LENT_BYTES);
	else if (!direct)
		munmap(lender.map, lender.arg.map_bytes);

	if (direct) {
		work_and_finish(run);
	} else {
		sim_run_drain(run);
		pthread_join(lender.thread, NULL);
		check_cause(-run->stream.summary->error, EFAULT, "memory");
	}
	sim_run_stop(bystander);
	sim_run_compare(bystander);
	mali_await_release(mali);
}

TEST_F(each_way, losing_the_scratch_ends_only_a_session_that_needs_it)
{
	unmap(true, IS_DIRECT(variant));
}

/* On the direct path the last step has unmapped it. */
TEST_F(each_way, losing_the_mapping_ends_only_a_session_that_needs_it)
{
	unmap(false, IS_DIRECT(variant));
}

enum moment { ASKED_TO_MAP, MAPPED, STARTED, SAMPLING, HUNG_IN_START, HUNG_IN_SAMPLING, MOMENTS };

static bool is_hung(enum moment moment)
{
	return moment >= HUNG_IN_START;
}

static void stop_at(enum moment moment, enum moment now)
{
	if (moment == now)
		raise(SIGSTOP);
}

/* Takes every step, in a child. It succeeds if an unbind ends its session. */
static void lend_until_unbound(enum moment moment)
{
	int step;

	prepare();
	step = call(&lender.arg);
	stop_at(moment, ASKED_TO_MAP);
	follow(step);
	stop_at(moment, MAPPED);
	if (moment == HUNG_IN_START)
		sim_command(mali, "hang on");
	step = follow(call(&lender.arg));
	stop_at(moment, STARTED);
	if (step == HWCPC_HAND_OVER_STARTED) {
		struct sim_run *run = sim_run_adopt(mali, lender.device, 1 << 16);

		if (moment == HUNG_IN_SAMPLING)
			sim_command(mali, "hang on");
		take_step(HWCPC_HAND_OVER_DONE);
		sim_run_drain(run);
		step = -run->stream.summary->error;
	}
	check_cause(step, ENODEV, "unbound");
	_exit(0);
}

static long count_dumps(void)
{
	return sim_stat(mali, "reader_dumps") + sim_stat(mali, "direct_dumps");
}

static pid_t lend_in_a_child(enum moment moment)
{
	long dumps = count_dumps();
	pid_t child = fork();

	if (!child)
		lend_until_unbound(moment);
	if (is_hung(moment))
		SIM_AWAIT(sim_stat(mali, "hung_dumps"));
	else if (moment == SAMPLING)
		SIM_AWAIT(count_dumps() > dumps + 10);
	else
		await_stop(child);
	return child;
}

TEST_F(each_way, a_kill_at_each_step_leaves_nothing)
{
	for (enum moment moment = 0; moment < MOMENTS; moment++) {
		pid_t child = lend_in_a_child(moment);

		kill(child, SIGKILL);
		sim_command(mali, "hang off");
		await_kill(child);
		await_nothing_left();
	}
}

TEST_F(each_way, an_unbind_at_each_step_waits_for_the_program_and_tells_it)
{
	for (enum moment moment = 0; moment < MOMENTS; moment++) {
		pid_t child = lend_in_a_child(moment);
		pthread_t unbinder = begin_unbind();

		if (moment != SAMPLING)
			check_still_waiting(unbinder);
		sim_command(mali, "hang off");
		kill(child, SIGCONT);
		pthread_join(unbinder, NULL);
		await_success(child);
		await_nothing_left();
		sim_set_bound(mali, true);
	}
}

MALI_FIXTURE(one_way);
MALI_VARIANT(one_way, kinstr_ioctl, "", MALI_KINSTR, HWCPC_PATH_IOCTL, true, false);

TEST_F(one_way, a_kill_frees_an_unbind_that_waits_for_a_stopped_program)
{
	for (enum moment moment = 0; moment <= STARTED; moment++) {
		pid_t child = lend_in_a_child(moment);
		pthread_t unbinder = begin_unbind();

		check_still_waiting(unbinder);
		kill(child, SIGKILL);
		pthread_join(unbinder, NULL);
		await_kill(child);
		sim_set_bound(mali, true);
	}
}

static pid_t fork_idler(void)
{
	pid_t child = fork();

	if (!child)
		_exit(pause());
	return child;
}

/* The child has the driver's descriptors or its mapping, and knows nothing of them. */
TEST_F(one_way, an_unbind_waits_for_a_child_that_was_forked_at_each_step)
{
	for (enum moment moment = 0; moment <= STARTED; moment++) {
		pid_t child = 0;
		pthread_t unbinder;
		int step;

		prepare();
		step = call(&lender.arg);
		if (moment == ASKED_TO_MAP)
			child = fork_idler();
		follow(step);
		if (moment == STARTED)
			take_step(HWCPC_HAND_OVER_STARTED);
		child = child ?: fork_idler();

		unbinder = begin_unbind();
		while (follow(call(&lender.arg)) > 0)
			;
		check_still_waiting(unbinder);
		kill(child, SIGKILL);
		pthread_join(unbinder, NULL);
		await_kill(child);
		close(lender.device);
		await_nothing_left();
		sim_set_bound(mali, true);
	}
}

TEST_F(one_way, a_wrong_file_is_refused_and_a_right_one_then_works)
{
	struct hwcpc_hand_over wrong;

	prepare();
	wrong = lender.arg;
	const int files[] = {
		open("/proc/self/exe", O_RDONLY), open("/dev", O_RDONLY), open_node("/dev/null"),
		open("/dev/mali5", O_PATH), open_node(SIM_DEVICE), lender.device, 999, -1,
	};
	const int errors[] = { ENOTTY, ENOTTY, ENOTTY, EBADF, ENOTTY, ENOTTY, EBADF, EBADF };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		wrong.fd = files[i];
		check_cause(call(&wrong), errors[i], errors[i] == EBADF ? "not open" : "is no GPU");
	}
	work_and_finish(start());
}

TEST_F(one_way, a_used_descriptor_and_a_reader_are_refused)
{
	struct hwcpc_hand_over first, wrong;
	int first_device;

	prepare();
	ASSERT_EQ(HWCPC_HAND_OVER_MAP, call(&lender.arg));
	first = lender.arg;
	first_device = lender.device;

	prepare();
	wrong = lender.arg;
	wrong.fd = first.reader_fd;
	check_cause(call(&wrong), ENOTTY, "is no GPU");
	wrong.fd = first.fd;
	check_cause(call(&wrong), EBUSY, "newly opened");
	EXPECT_EQ(-1, wrong.reader_fd);
	follow(-EBUSY);
	close(first.fd);
	close(first.reader_fd);
	close(first_device);
	close(lender.device);
	await_nothing_left();
}

TEST_F(one_way, a_bad_argument_is_refused_and_a_good_one_then_works)
{
	struct hwcpc_hand_over wrong;

	prepare();
	for (size_t i = 0; i < ARRAY_SIZE(wrong.reserved); i++) {
		wrong = lender.arg;
		wrong.reserved[i] = 1ull << 63;
		check_cause(call(&wrong), EINVAL, "reserved");
	}
	wrong = lender.arg;
	wrong.config.reserved[2] = 1;
	check_cause(call(&wrong), EINVAL, "reserved");
	wrong = lender.arg;
	wrong.config.flags = 1u << 31;
	check_cause(call(&wrong), EINVAL, "flags");
	wrong = lender.arg;
	wrong.config.gpu = HWCPC_MAX_GPUS;
	check_cause(call(&wrong), ENODEV, "GPU number");
	check_cause(call(NULL), EFAULT, "address");

	memset(lender.arg.node, 'n', sizeof(lender.arg.node));
	EXPECT_EQ(sizeof(lender.arg.node) - 1, strlen(start()->stream.gpu->node));
}

TEST_F(one_way, a_bad_address_fails_the_start_and_leaves_nothing)
{
	prepare();
	lender.arg.scratch = 0;
	check_cause(follow(call(&lender.arg)), EFAULT, "memory");
	close(lender.device);

	prepare();
	take_step(HWCPC_HAND_OVER_MAP);
	lender.arg.map_address = 0;
	check_cause(follow(call(&lender.arg)), EFAULT, "memory");
	close(lender.device);
	await_nothing_left();
}

TEST_F(one_way, a_second_lender_and_a_second_start_are_refused)
{
	struct hwcpc_config config = { .gpu = sim_index(mali) };
	struct hwcpc_hand_over second;
	struct sim_run *run;

	prepare();
	second = lender.arg;
	run = start();
	check_cause(call(&second), EBUSY, "lent thread already");
	EXPECT_EQ(-1, ioctl(lender.device, HWCPC_IOC_START, &config));
	check_cause(-errno, EBUSY, "open another");
	work_and_finish(run);
}

TEST_F(one_way, a_file_that_has_attached_by_itself_is_refused)
{
	struct sim_run *run = SIM_RUN(mali, .period_ns = PERIOD_NS, .read_bytes = 1 << 16);

	prepare();
	lender.device = run->fd;
	check_cause(follow(call(&lender.arg)), EBUSY, "open another");
	work_and_finish(run);
}

TEST_F(one_way, needs_cap_perfmon_and_no_other)
{
	prepare();
	sim_use_capabilities(~(1ull << CAP_PERFMON | 1ull << CAP_SYS_ADMIN));
	check_cause(call(&lender.arg), EPERM, "CAP_PERFMON");
	EXPECT_EQ(0, sim_stat(mali, "kinstr_readers"));
	sim_use_capabilities(1ull << CAP_PERFMON);
	work_and_finish(start());
}

TEST_HARNESS_MAIN
