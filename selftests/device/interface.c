// SPDX-License-Identifier: MIT
/* The ioctls, mappings and wake-ups of /dev/hwcpc, on this machine's first GPU, real or not. */
#include <poll.h>
#include <sys/stat.h>
#include <sys/time.h>

#include <kselftest_harness.h>

#include "sim_run.h"

#define RING_BYTES	(256 << 10)
#define LONG_MS		20000
#define NEVER_US	UINT32_MAX
#define NOBODY		65534

/* The errno of a call that fails, or 0. */
#define ERROR_OF(call) ((long)(call) == -1 ? errno : 0)

FIXTURE(device) {
	int fd;
	size_t page;
	struct hwcpc_config config;
};

typedef FIXTURE_DATA(device) device_data;

FIXTURE_SETUP(device)
{
	struct hwcpc_gpu_info info;

	self->fd = open(SIM_DEVICE, O_RDWR);
	ASSERT_GE(self->fd, 0);
	if (hwcpc_gpu_query(0, &info))
		SKIP(return, "%s", hwcpc_error());
	self->page = sysconf(_SC_PAGESIZE);
	self->config = (struct hwcpc_config){ .ring_bytes = RING_BYTES };
}

FIXTURE_TEARDOWN(device)
{
}

static struct hwcpc_status status_of(int fd)
{
	struct hwcpc_status status;

	SIM_CHECK(!ioctl(fd, HWCPC_IOC_STATUS, &status), "no status");
	return status;
}

/* Starts the session and reads exactly its preamble. */
static struct sim_run *start(device_data *self)
{
	struct sim_run *run;

	SIM_CHECK(!ioctl(self->fd, HWCPC_IOC_START, &self->config), "cannot start: %s",
		  status_of(self->fd).message);
	run = sim_run_adopt(NULL, self->fd, self->config.preamble_bytes);
	SIM_CHECK(run->stream.bytes == self->config.preamble_bytes, "wrong size of preamble");
	return run;
}

static struct hwcpc_ring_control *map_control(device_data *self)
{
	void *map = mmap(NULL, self->page, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);

	SIM_CHECK(map != MAP_FAILED, "cannot map the control page: %s", strerror(errno));
	return map;
}

static void *map_ring(device_data *self)
{
	void *map = mmap(NULL, 2 * RING_BYTES, PROT_READ, MAP_SHARED, self->fd, self->page);

	SIM_CHECK(map != MAP_FAILED, "cannot map the ring: %s", strerror(errno));
	return map;
}

static uint32_t head_of(const struct hwcpc_ring_control *control)
{
	return __atomic_load_n(&control->head, __ATOMIC_ACQUIRE);
}

static int events(int fd, int timeout_ms)
{
	struct pollfd wanted = { .fd = fd, .events = POLLIN };

	poll(&wanted, 1, timeout_ms);
	return wanted.revents;
}

TEST_F(device, is_for_root_alone)
{
	struct hwcpc_gpu_info info;
	struct stat node;

	ASSERT_EQ(0, fstat(self->fd, &node));
	EXPECT_EQ((mode_t)(S_IFCHR | 0600), node.st_mode);
	EXPECT_EQ(0u, node.st_uid);
	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(-EACCES, hwcpc_gpu_query(0, &info));
}

TEST_F(device, refuses_a_bad_configuration_with_its_cause)
{
	static const struct hwcpc_counter_id ids[] = {
		{ HWCPC_BLOCK_CORE, 4 }, { UINT32_MAX, 4 }, { HWCPC_BLOCK_CORE, UINT32_MAX },
	};
	const struct {
		int error;
		struct hwcpc_config config;
	} cases[] = {
		{ ENODEV, { .gpu = HWCPC_MAX_GPUS } },
		{ ENODEV, { .gpu = UINT32_MAX } },
		{ EINVAL, { .flags = 1u << 31 } },
		{ EINVAL, { .reserved[0] = 1 } },
		{ EINVAL, { .reserved[2] = 1 } },
		{ EINVAL, { .period_ns = HWCPC_MIN_PERIOD_NS - 1 } },
		{ EINVAL, { .period_ns = HWCPC_MAX_PERIOD_NS + 1 } },
		{ E2BIG, { .ring_bytes = HWCPC_MAX_RING_BYTES + 1 } },
		{ E2BIG, { .ring_bytes = UINT32_MAX } },
		{ E2BIG, { .counters = (uintptr_t)ids, .nr_counters = HWCPC_MAX_COUNTERS + 1 } },
		{ E2BIG, { .counters = (uintptr_t)ids, .nr_counters = UINT32_MAX } },
		{ EINVAL, { .counters = (uintptr_t)&ids[1], .nr_counters = 1 } },
		{ EINVAL, { .counters = (uintptr_t)&ids[2], .nr_counters = 1 } },
		{ EFAULT, { .counters = 8, .nr_counters = 1 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct hwcpc_config config = cases[i].config;
		int error = ERROR_OF(ioctl(self->fd, HWCPC_IOC_START, &config));
		struct hwcpc_status status = status_of(self->fd);

		ASSERT_EQ(cases[i].error, error)
			TH_LOG("in case %zu: %s", i, status.message);
		EXPECT_EQ(HWCPC_SESSION_NEW, status.state);
		EXPECT_EQ(error, status.error);
		EXPECT_STRNE("", status.message);
	}
	sim_run_stop(start(self));
}

TEST_F(device, refuses_malformed_ioctls)
{
	struct hwcpc_gpu_info dirty = { .reserved[3] = 1 }, absent = { .index = UINT32_MAX };
	char spare[1024] = { 0 };

	EXPECT_EQ(ENOTTY, ERROR_OF(ioctl(self->fd, _IO(HWCPC_IOC_TYPE, 0x7f))));
	EXPECT_EQ(ENOTTY, ERROR_OF(ioctl(self->fd, _IOWR(HWCPC_IOC_TYPE, 0x41, __u64), spare)));
	EXPECT_EQ(ENOTTY, ERROR_OF(ioctl(self->fd, TCGETS, spare)));
	EXPECT_EQ(EFAULT, ERROR_OF(ioctl(self->fd, HWCPC_IOC_GPU_INFO, NULL)));
	EXPECT_EQ(EFAULT, ERROR_OF(ioctl(self->fd, HWCPC_IOC_START, NULL)));
	EXPECT_EQ(EFAULT, ERROR_OF(ioctl(self->fd, HWCPC_IOC_STATUS, NULL)));
	EXPECT_EQ(EINVAL, ERROR_OF(ioctl(self->fd, HWCPC_IOC_GPU_INFO, &dirty)));
	EXPECT_EQ(ENODEV, ERROR_OF(ioctl(self->fd, HWCPC_IOC_GPU_INFO, &absent)));
	EXPECT_EQ(EINVAL, ERROR_OF(write(self->fd, spare, 8)));
	EXPECT_EQ(ESPIPE, ERROR_OF(lseek(self->fd, 8, SEEK_SET)));
}

TEST_F(device, takes_ioctls_only_in_order)
{
	struct hwcpc_config again = { 0 };
	struct sim_run *run;
	char byte;

	EXPECT_EQ(EINVAL, ERROR_OF(ioctl(self->fd, HWCPC_IOC_SAMPLE)));
	EXPECT_EQ(EINVAL, ERROR_OF(ioctl(self->fd, HWCPC_IOC_STOP)));
	run = start(self);
	EXPECT_EQ(HWCPC_SESSION_RUNNING, status_of(self->fd).state);
	EXPECT_EQ(EBUSY, ERROR_OF(ioctl(self->fd, HWCPC_IOC_START, &again)));
	sim_run_stop(run);
	EXPECT_EQ(HWCPC_SESSION_ENDED, status_of(self->fd).state);
	EXPECT_EQ(EBUSY, ERROR_OF(ioctl(self->fd, HWCPC_IOC_START, &again)));
	EXPECT_NE(0, ERROR_OF(ioctl(self->fd, HWCPC_IOC_SAMPLE)));
	EXPECT_EQ(0, read(self->fd, &byte, 1));
}

TEST_F(device, rounds_the_ring_up_until_it_serves)
{
	struct sim_run *run;

	self->config.ring_bytes = 1;
	run = start(self);
	EXPECT_EQ(1, __builtin_popcount(self->config.ring_bytes));
	EXPECT_EQ(self->config.ring_bytes, map_control(self)->data_bytes);
	for (int i = 0; i < 40; i++)
		sim_run_sample(run);
	sim_run_stop(run);
}

TEST_F(device, loses_nothing_to_a_read_that_faults)
{
	void *unwritable = mmap(NULL, self->page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct sim_run *run = start(self);

	ASSERT_EQ(0, ioctl(self->fd, HWCPC_IOC_SAMPLE));
	EXPECT_EQ(EFAULT, ERROR_OF(read(self->fd, unwritable, 64)));
	EXPECT_EQ(0, read(self->fd, unwritable, 0));
	sim_run_stop(run);
	EXPECT_EQ(2u, run->stream.nr_samples);
}

static void ignore(int signal)
{
}

TEST_F(device, with_nothing_to_read_waits_for_a_signal_or_not_at_all)
{
	const struct itimerval often = { { 0, 20000 }, { 0, 20000 } };
	const struct sigaction action = { .sa_handler = ignore };
	char buffer[4096];

	start(self);
	fcntl(self->fd, F_SETFL, O_NONBLOCK);
	while (read(self->fd, buffer, sizeof(buffer)) > 0)
		;
	EXPECT_EQ(EAGAIN, errno);
	fcntl(self->fd, F_SETFL, 0);
	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	while (read(self->fd, buffer, sizeof(buffer)) > 0)
		;
	EXPECT_EQ(EINTR, errno);
}

TEST_F(device, refuses_malformed_mappings)
{
	const size_t page = self->page;
	const struct {
		size_t bytes, offset;
		int protection, flags;
	} cases[] = {
		{ 2 * page, 0, PROT_READ, MAP_SHARED },
		{ page, 0, PROT_READ | PROT_WRITE, MAP_PRIVATE },
		{ 2 * RING_BYTES, page, PROT_READ | PROT_WRITE, MAP_SHARED },
		{ 2 * RING_BYTES, page, PROT_READ | PROT_WRITE, MAP_PRIVATE },
		{ 2 * RING_BYTES, 2 * page, PROT_READ, MAP_SHARED },
		{ 2 * RING_BYTES + page, page, PROT_READ, MAP_SHARED },
		{ RING_BYTES, page, PROT_READ, MAP_SHARED },
		{ page, 1u << 31, PROT_READ, MAP_SHARED },
	};
	void *ring;

	EXPECT_NE(0, ERROR_OF(mmap(NULL, page, PROT_READ, MAP_SHARED, self->fd, 0)));
	start(self);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_NE(0, ERROR_OF(mmap(NULL, cases[i].bytes, cases[i].protection,
					   cases[i].flags, self->fd, cases[i].offset)))
			TH_LOG("in case %zu", i);
	}
	ring = map_ring(self);
	EXPECT_EQ(EACCES, ERROR_OF(mprotect(ring, page, PROT_READ | PROT_WRITE)));
	EXPECT_NE(0, ERROR_OF(mremap(ring, 2 * RING_BYTES, 4 * RING_BYTES, MREMAP_MAYMOVE)));
}

TEST_F(device, maps_the_bytes_that_it_reads_twice_over_and_past_close)
{
	struct sim_run *run = start(self);
	const struct hwcpc_ring_control *control = map_control(self);
	const char *ring = map_ring(self), *records;

	sim_run_sample(run);
	sim_run_stop(run);
	close(self->fd);
	records = (const char *)run->stream.data + self->config.preamble_bytes;
	ASSERT_EQ(run->stream.bytes - self->config.preamble_bytes, control->head);
	EXPECT_EQ(control->head, control->tail);
	EXPECT_EQ(self->page, control->data_offset);
	EXPECT_EQ(0, memcmp(ring, records, control->head));
	EXPECT_EQ(0, memcmp(ring, ring + RING_BYTES, RING_BYTES));
}

TEST_F(device, trusts_only_the_tail_of_the_control_page)
{
	struct hwcpc_ring_control *control;
	struct sim_run *run;

	self->config.period_ns = SIM_MS;
	self->config.latency_us = 1000;
	run = start(self);
	control = map_control(self);
	for (int fill = 0; fill <= 0xff; fill += 0x55) {
		memset(control, fill, offsetof(struct hwcpc_ring_control, tail));
		memset(control->reserved2, fill, sizeof(control->reserved2));
		sim_run_fresh(run);
	}
	sim_run_stop(run);
}

TEST_F(device, survives_nonsense_in_the_tail)
{
	static const int32_t leads[] = { 1, 8, -3, -RING_BYTES, -RING_BYTES - 8, INT32_MIN };
	static char buffer[4 * RING_BYTES];
	struct hwcpc_ring_control *control;
	struct sim_run *run;

	self->config.period_ns = SIM_MS;
	run = start(self);
	control = map_control(self);
	fcntl(self->fd, F_SETFL, O_NONBLOCK);
	for (size_t i = 0; i < ARRAY_SIZE(leads); i++) {
		control->tail = head_of(control) + leads[i];
		sim_run_await_dump(run);
		events(self->fd, 0);
		EXPECT_LE(read(self->fd, buffer, sizeof(buffer)), RING_BYTES);
	}
	control->tail = head_of(control) + INT32_MAX;
	EXPECT_EQ(0, ioctl(self->fd, HWCPC_IOC_STOP));
	EXPECT_EQ(HWCPC_SESSION_ENDED, status_of(self->fd).state);
}

TEST_F(device, polls_readable_after_a_request_and_hung_up_at_the_end)
{
	struct sim_run *run;

	self->config.latency_us = NEVER_US;
	run = start(self);
	run->read_bytes = 65536;
	EXPECT_EQ(0, events(self->fd, 0));
	ASSERT_EQ(0, ioctl(self->fd, HWCPC_IOC_SAMPLE));
	EXPECT_EQ(POLLIN, events(self->fd, 0));
	ASSERT_EQ(0, ioctl(self->fd, HWCPC_IOC_STOP));
	EXPECT_EQ(POLLIN | POLLHUP, events(self->fd, 0));
	sim_run_drain(run);
	EXPECT_TRUE(events(self->fd, 0) & POLLHUP);
}

TEST_F(device, wakes_the_reader_no_sooner_than_the_watermark)
{
	struct hwcpc_ring_control *control;

	self->config.period_ns = SIM_MS;
	self->config.latency_us = NEVER_US;
	self->config.watermark_bytes = 16 << 10;
	start(self);
	control = map_control(self);
	for (uint32_t i = 1; i <= 3; i++) {
		ASSERT_EQ(POLLIN, events(self->fd, LONG_MS));
		EXPECT_GE(head_of(control), i * self->config.watermark_bytes);
		control->tail = head_of(control);
	}
}

/* At this rate the watermark is minutes away. */
TEST_F(device, wakes_the_reader_at_the_latency_bound)
{
	struct hwcpc_ring_control *control;

	self->config.ring_bytes = 16 << 20;
	self->config.watermark_bytes = 8 << 20;
	self->config.period_ns = 100 * SIM_MS;
	self->config.latency_us = 10000;
	start(self);
	control = map_control(self);
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(POLLIN, events(self->fd, LONG_MS));
		EXPECT_NE(control->tail, head_of(control));
		control->tail = head_of(control);
	}
}

TEST_F(device, wakes_the_reader_of_a_full_ring_whatever_the_watermark)
{
	self->config.ring_bytes = 1;
	self->config.period_ns = SIM_MS;
	self->config.latency_us = NEVER_US;
	self->config.watermark_bytes = UINT32_MAX;
	start(self);
	EXPECT_EQ(POLLIN, events(self->fd, LONG_MS));
}

TEST_HARNESS_MAIN
