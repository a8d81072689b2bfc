// SPDX-License-Identifier: MIT
/* The netlink family: who is refused, malformed requests, long lists and slow subscribers. */
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include <hwcpc/monitor.h>

#include "family.h"
#include "sim_mali.h"

#define NOBODY 65534

static int open_unprivileged_socket(void)
{
	int fd;

	sim_use_capabilities(0);
	fd = family_socket();
	sim_use_capabilities(-1);
	return fd;
}

/* Returns the open device. */
static int start_session(void)
{
	const struct hwcpc_counter_id id = { HWCPC_BLOCK_TILER, 4 };
	struct hwcpc_config config = {
		.gpu = sim_index(mali), .counters = (uintptr_t)&id, .nr_counters = 1, .ring_bytes = 1,
	};
	int fd = open(SIM_DEVICE, O_RDWR);

	SIM_CHECK(!ioctl(fd, HWCPC_IOC_START, &config), "no session: %s", strerror(errno));
	return fd;
}

/* A GPU leaves and arrives, which is told before the writes return. */
static void make_news(void)
{
	sim_set_bound(mali, false);
	sim_set_bound(mali, true);
}

static struct hwcpc_monitor *subscribed_monitor(void)
{
	struct hwcpc_monitor *monitor;

	SIM_CHECK(!hwcpc_monitor_open(&monitor) && !hwcpc_monitor_subscribe(monitor), "%s",
		  hwcpc_error());
	return monitor;
}

static void expect_refusals(struct __test_metadata *_metadata, int fd)
{
	EXPECT_EQ(-EPERM, family_ask(fd, HWCPC_CMD_GET_GPUS));
	EXPECT_EQ(-EPERM, family_ask(fd, HWCPC_CMD_GET_SESSIONS));
	EXPECT_EQ(-EPERM, family_ask(fd, HWCPC_CMD_SUBSCRIBE));
}

static void begin(void)
{
	family_find();
	sim_add(mali, "");
}

MALI_FIXTURE(netlink);

TEST_F(netlink, either_capability_is_enough_and_no_other_is)
{
	const uint64_t perfmon = 1ull << CAP_PERFMON, admin = 1ull << CAP_SYS_ADMIN;

	begin();
	sim_use_capabilities(perfmon);
	EXPECT_EQ(1, family_ask(family_socket(), HWCPC_CMD_GET_GPUS));
	sim_use_capabilities(admin);
	EXPECT_EQ(0, family_ask(family_socket(), HWCPC_CMD_SUBSCRIBE));
	sim_use_capabilities(~(perfmon | admin));
	expect_refusals(_metadata, family_socket());
	sim_use_capabilities(-1);
}

TEST_F(netlink, both_the_opener_and_the_sender_are_checked)
{
	int theirs = open_unprivileged_socket(), ours = family_socket();

	begin();
	expect_refusals(_metadata, theirs);
	sim_use_capabilities(0);
	expect_refusals(_metadata, ours);
	sim_use_capabilities(-1);
	/* With a subscriber, so that there is something to leak. */
	subscribed_monitor();
	make_news();
	EXPECT_EQ(0, family_drain(theirs) + family_drain(ours));
}

TEST_F(netlink, the_library_names_the_capability)
{
	struct hwcpc_monitor *monitor;

	ASSERT_EQ(0, seteuid(NOBODY));
	ASSERT_EQ(0, hwcpc_monitor_open(&monitor));
	EXPECT_EQ(-EPERM, hwcpc_monitor_list(monitor));
	EXPECT_EQ(NULL, hwcpc_monitor_gpu(monitor, 0));
	EXPECT_EQ(-EPERM, hwcpc_monitor_subscribe(monitor));
	EXPECT_NE(NULL, strstr(hwcpc_error(), "CAP_PERFMON"));
	ASSERT_EQ(0, seteuid(0));
}

TEST_F(netlink, root_of_a_user_namespace_is_refused)
{
	int status;

	if (access("/proc/self/ns/user", F_OK))
		SKIP(return, "this kernel has no user namespaces");
	family_find();
	if (!fork()) {
		int flags[] = { CLONE_NEWUSER, CLONE_NEWNET }, served = 0;

		for (int i = 0; i < 2; i++) {
			SIM_CHECK(!unshare(flags[i]), "no namespace: %s", strerror(errno));
			for (int command = 1; command <= HWCPC_CMD_SUBSCRIBE; command++)
				served += family_ask(family_socket(), command) != -EPERM;
		}
		_exit(served);
	}
	wait(&status);
	EXPECT_EQ(0, status);
}

TEST_F(netlink, joining_every_group_brings_nothing)
{
	int subscriber = family_socket(), fd = open_unprivileged_socket(), joined = 0;

	begin();
	ASSERT_EQ(0, family_ask(subscriber, HWCPC_CMD_SUBSCRIBE));
	sim_use_capabilities(0);
	/* That binds it. */
	ASSERT_EQ(-EPERM, family_ask(fd, HWCPC_CMD_SUBSCRIBE));
	for (int group = 1; group < 1024; group++)
		joined += !setsockopt(fd, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group));
	sim_use_capabilities(-1);
	EXPECT_GT(joined, 0);
	make_news();
	EXPECT_EQ(2, family_drain(subscriber));
	EXPECT_EQ(0, family_drain(fd));
}

TEST_F(netlink, taking_over_a_port_id_brings_nothing)
{
	int first = family_socket(), second = open_unprivileged_socket(), other = family_socket();
	struct sockaddr_nl address;

	begin();
	ASSERT_EQ(0, family_ask(first, HWCPC_CMD_SUBSCRIBE));
	ASSERT_EQ(0, family_ask(other, HWCPC_CMD_SUBSCRIBE));
	ASSERT_EQ(0, getsockname(first, (void *)&address, &(socklen_t){ sizeof(address) }));
	close(first);
	ASSERT_EQ(0, bind(second, (void *)&address, sizeof(address)));
	make_news();
	EXPECT_EQ(0, family_drain(second));
	EXPECT_EQ(2, family_drain(other));
}

TEST_F(netlink, subscribers_are_bounded_and_a_closed_one_makes_room)
{
	struct hwcpc_monitor *monitor;
	int fd = -1;

	begin();
	for (int i = 0; i < HWCPC_MAX_SUBSCRIBERS; i++) {
		fd = family_socket();
		ASSERT_EQ(0, family_ask(fd, HWCPC_CMD_SUBSCRIBE));
	}
	EXPECT_EQ(0, family_ask(fd, HWCPC_CMD_SUBSCRIBE));
	ASSERT_EQ(0, hwcpc_monitor_open(&monitor));
	EXPECT_EQ(-EBUSY, hwcpc_monitor_subscribe(monitor));
	make_news();
	EXPECT_EQ(2, family_drain(fd));
	close(fd);
	EXPECT_EQ(0, hwcpc_monitor_subscribe(monitor));
}

TEST_F(netlink, malformed_requests_are_refused)
{
	int fd = family_socket();
	struct family_request request;

	begin();
	for (int command = 1; command <= HWCPC_CMD_SUBSCRIBE; command++) {
		request = family_request(command);
		request.header.nlmsg_flags ^= NLM_F_DUMP;
		EXPECT_EQ(-EOPNOTSUPP, family_send(fd, request));
		request = family_request(command);
		request.header.nlmsg_len = NLMSG_HDRLEN + 1;
		EXPECT_EQ(-EINVAL, family_send(fd, request));
		request.header.nlmsg_len = sizeof(request);
		request.attribute = (struct nlattr){ NLA_HDRLEN + 8, HWCPC_ATTR_SESSION_ID };
		EXPECT_EQ(-EINVAL, family_send(fd, request));
		request.attribute.nla_len = UINT16_MAX;
		EXPECT_EQ(-EINVAL, family_send(fd, request));
	}
	EXPECT_EQ(-EOPNOTSUPP, family_ask(fd, 0));
	EXPECT_EQ(-EOPNOTSUPP, family_ask(fd, HWCPC_CMD_UNLOADED));
	EXPECT_EQ(-EOPNOTSUPP, family_ask(fd, UINT8_MAX));
	make_news();
	EXPECT_EQ(0, family_drain(fd));
}

TEST_F(netlink, the_most_sessions_are_listed_in_several_parts)
{
	const struct hwcpc_listed_session *session;
	struct hwcpc_monitor *monitor;
	int devices[HWCPC_MAX_SESSIONS], fd = family_socket();
	uint64_t id = 0;
	size_t count;

	begin();
	for (int i = 0; i < HWCPC_MAX_SESSIONS; i++)
		devices[i] = start_session();
	ASSERT_EQ(1, family_ask(fd, HWCPC_CMD_GET_SESSIONS));
	EXPECT_GT(family_drain(fd), 0);

	ASSERT_EQ(0, hwcpc_monitor_open(&monitor));
	ASSERT_EQ(0, hwcpc_monitor_list(monitor));
	for (count = 0; (session = hwcpc_monitor_session(monitor, count)); count++) {
		EXPECT_GT(session->id, id);
		EXPECT_EQ((uint32_t)getpid(), session->pid);
		EXPECT_EQ(sim_index(mali), session->gpu->index);
		id = session->id;
	}
	EXPECT_EQ((size_t)HWCPC_MAX_SESSIONS, count);
	for (int i = 0; i < HWCPC_MAX_SESSIONS; i++)
		close(devices[i]);
	mali_await_release(mali);
	ASSERT_EQ(0, hwcpc_monitor_list(monitor));
	EXPECT_EQ(NULL, hwcpc_monitor_session(monitor, 0));
}

TEST_F(netlink, listing_leaves_a_session_exact)
{
	struct hwcpc_monitor *monitor = subscribed_monitor();
	struct sim_run *run;

	begin();
	run = SIM_RUN(mali, .period_ns = 0);
	sim_command(mali, "work steady");
	sim_run_sample(run);
	ASSERT_EQ(0, hwcpc_monitor_list(monitor));
	EXPECT_STREQ("/dev/mali5", hwcpc_monitor_gpu(monitor, sim_index(mali))->node);
	EXPECT_EQ(1u, hwcpc_monitor_session(monitor, 0)->stats->samples);
	sim_run_sample(run);
	sim_run_finish(run);
}

TEST_F(netlink, failed_dumps_are_told_together_and_all_counted)
{
	struct hwcpc_monitor *monitor = subscribed_monitor();
	const struct hwcpc_notification *news;
	uint64_t failures = 0, told = 0;
	int fd;

	begin();
	fd = start_session();
	sim_command(mali, "fail");
	for (int i = 0; i < 50; i++)
		ioctl(fd, HWCPC_IOC_SAMPLE);
	close(fd);
	do {
		ASSERT_EQ(1, hwcpc_monitor_read(monitor, &news, -1));
		failures += news->failures;
		told += news->kind == HWCPC_CMD_DUMPS_FAILED;
	} while (news->kind != HWCPC_CMD_SESSION_ENDED);
	EXPECT_GE(failures, 50u);
	EXPECT_EQ(news->session->stats->failed, failures);
	EXPECT_LE(told, 2 + news->session->age_ns / (HWCPC_FAULT_MS * SIM_MS));
}

TEST_F(netlink, the_perf_pmus_session_has_no_owner)
{
	struct hwcpc_monitor *monitor = subscribed_monitor();
	struct perf_event_attr attr = { .size = sizeof(attr) };
	const struct hwcpc_notification *news;
	FILE *type = fopen("/sys/bus/event_source/devices/hwcpc/type", "re");

	if (!type)
		SKIP(return, "this kernel has no perf events");
	ASSERT_EQ(1, fscanf(type, "%u", &attr.type));
	fclose(type);
	begin();
	attr.config = 4ull << 32 | (uint64_t)sim_index(mali) << 48;
	ASSERT_LE(0, syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0));
	do {
		ASSERT_EQ(1, hwcpc_monitor_read(monitor, &news, -1));
	} while (news->kind != HWCPC_CMD_SESSION_STARTED);
	EXPECT_TRUE(news->session->perf);
	EXPECT_EQ(0u, news->session->pid);
}

static void overflow(struct hwcpc_monitor *monitor)
{
	setsockopt(hwcpc_monitor_fd(monitor), SOL_SOCKET, SO_RCVBUF, &(int){ 0 }, sizeof(int));
	for (int i = 0; i < 4; i++)
		make_news();
}

/* Reads all that is waiting, of which the loss comes first. */
static int read_after_loss(struct __test_metadata *_metadata, struct hwcpc_monitor *monitor)
{
	const struct hwcpc_notification *news;
	int result;

	EXPECT_EQ(1, hwcpc_monitor_read(monitor, &news, 0));
	EXPECT_EQ((uint32_t)HWCPC_NOTIFICATIONS_LOST, news->kind);
	while ((result = hwcpc_monitor_read(monitor, &news, 0)) == 1)
		EXPECT_NE(NULL, news->gpu);
	return result;
}

TEST_F(netlink, a_subscriber_that_overflows_is_told_and_goes_on)
{
	struct hwcpc_monitor *monitor = subscribed_monitor();
	const struct hwcpc_notification *news;

	begin();
	overflow(monitor);
	EXPECT_EQ(0, read_after_loss(_metadata, monitor));
	sim_set_bound(mali, false);
	ASSERT_EQ(1, hwcpc_monitor_read(monitor, &news, 0));
	EXPECT_EQ((uint32_t)HWCPC_CMD_GPU_LEFT, news->kind);
	sim_set_bound(mali, true);
}

TEST_F(netlink, an_unload_is_noticed_even_with_a_full_queue)
{
	struct hwcpc_monitor *monitor = subscribed_monitor();

	begin();
	overflow(monitor);
	ASSERT_EQ(0, system("rmmod hwcpc && insmod \"$HWCPC_MODULES/hwcpc.ko\""));
	EXPECT_EQ(-ENODEV, read_after_loss(_metadata, monitor));
	EXPECT_EQ(-ENODEV, hwcpc_monitor_list(monitor));
}

TEST_HARNESS_MAIN
