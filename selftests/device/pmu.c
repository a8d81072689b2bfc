// SPDX-License-Identifier: MIT
/* The PMU, through perf_event_open(). perf.sh compares its names with a recording. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include "sim_adreno.h"
#include "sim_mali.h"

#define PMU		"/sys/bus/event_source/devices/hwcpc/"
#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define LOAD_HWCPC	"insmod \"$HWCPC_MODULES/hwcpc.ko\""
#define NOBODY		65534
#define SP		(HWCPC_BLOCK_ADRENO + ADRENO_SP)
#define TP		(HWCPC_BLOCK_ADRENO + ADRENO_TP)
#define TIMES		(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct reading {
	uint64_t count, enabled_ns, running_ns;
};

static long number_in(const char *path, const char *format)
{
	FILE *file = fopen(path, "re");
	long number;

	SIM_CHECK(file && fscanf(file, format, &number) == 1, "cannot read %s", path);
	fclose(file);
	return number;
}

static int home_cpu(void)
{
	return (int)number_in(PMU "cpumask", "%ld");
}

static bool has(const char *path)
{
	return !access(path, F_OK);
}

static struct perf_event_attr raw(const struct sim_gpu *gpu, uint64_t block, uint64_t slot)
{
	return (struct perf_event_attr){
		.type = number_in(PMU "type", "%ld"),
		.size = sizeof(struct perf_event_attr),
		.config = block << 16 | slot << 32 | (uint64_t)sim_index(gpu) << 48,
		.read_format = TIMES,
	};
}

static struct perf_event_attr named(const struct sim_gpu *gpu, const char *path)
{
	struct perf_event_attr attr = raw(gpu, 0, 0);

	attr.config |= number_in(path, "event=%li");
	return attr;
}

/* Returns a descriptor, or a negative errno value. */
static int try_open(struct perf_event_attr attr, pid_t pid, int cpu, int leader)
{
	long fd = syscall(SYS_perf_event_open, &attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

static int try_event(struct perf_event_attr attr)
{
	return try_open(attr, -1, home_cpu(), -1);
}

static int open_event(struct perf_event_attr attr)
{
	int fd = try_event(attr);

	SIM_CHECK(fd >= 0, "cannot open event %#llx: %s", attr.config, strerror(-fd));
	return fd;
}

static int open_core_4(void)
{
	return open_event(raw(mali, HWCPC_BLOCK_CORE, 4));
}

static struct reading read_event(int fd)
{
	struct reading reading;

	SIM_CHECK(read(fd, &reading, sizeof(reading)) == sizeof(reading), "cannot read an event");
	return reading;
}

static void await_count(int fd, uint64_t count)
{
	SIM_AWAIT(read_event(fd).count >= count);
	SIM_CHECK(read_event(fd).count == count, "counted %llu, not %llu",
		  (unsigned long long)read_event(fd).count, (unsigned long long)count);
}

static uint64_t missed_ns(int fd)
{
	struct reading reading = read_event(fd);

	return reading.enabled_ns - reading.running_ns;
}

static void control(int fd, unsigned long command)
{
	SIM_CHECK(!ioctl(fd, command, 0), "an event refused ioctl %#lx", command);
}

static int set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return sim_try_write(path, online ? "1" : "0");
}

static int unload(void)
{
	return syscall(SYS_delete_module, "hwcpc", O_NONBLOCK) ? errno : 0;
}

FIXTURE(pmu) { int unused; };

FIXTURE_SETUP(pmu)
{
	if (!sim_exists(mali_guest) || !has(PMU))
		SKIP(return, "this needs a simulated kbase, and a kernel with perf events");
	mali_set_up(&(struct mali_setup){ .settings = "" });
}

FIXTURE_TEARDOWN_PARENT(pmu)
{
	set_online(0, true);
	set_online(1, true);
	if (!has(PMU)) {
		unload();
		SIM_CHECK(!system(LOAD_HWCPC), "cannot load the module");
	}
	adreno_clean_up();
	mali_clean_up();
}

TEST_F(pmu, adds_up_instances_past_32_bits_while_it_is_open)
{
	struct perf_event_attr attr = raw(mali, HWCPC_BLOCK_CORE, 4);
	int all, one;

	EXPECT_EQ(0, sim_stat(mali, "files"));
	all = open_event(attr);
	attr.config1 = 1 << 16;
	one = open_event(attr);
	EXPECT_EQ(1, sim_stat(mali, "kinstr_readers"));
	for (uint64_t i = 1; i <= 3; i++) {
		sim_command(mali, "inject core 2 4 3000000000");
		sim_command(mali, "inject core 16 4 7");
		await_count(all, i * 3000000007);
	}
	await_count(one, 21);
	EXPECT_EQ(0u, missed_ns(all));
	close(all);
	close(one);
	mali_await_release(mali);
}

TEST_F(pmu, counts_nothing_while_disabled)
{
	int fd = open_core_4(), witness = open_core_4();

	control(fd, PERF_EVENT_IOC_DISABLE);
	sim_command(mali, "inject core 0 4 100");
	await_count(witness, 100);
	control(fd, PERF_EVENT_IOC_ENABLE);
	sim_command(mali, "inject core 0 4 5");
	await_count(witness, 105);
	await_count(fd, 5);
}

TEST_F(pmu, loses_nothing_while_another_event_is_switched)
{
	int fd = open_core_4(), other = open_core_4();
	uint64_t injected = 0;

	for (uint64_t end_ns = sim_now_ns() + 500 * SIM_MS; sim_now_ns() < end_ns; injected++) {
		sim_command(mali, "inject core 0 4 1");
		for (int i = 0; i < 20; i++) {
			control(other, PERF_EVENT_IOC_DISABLE);
			control(other, PERF_EVENT_IOC_ENABLE);
		}
	}
	await_count(fd, injected);
}

TEST_F(pmu, reads_a_group)
{
	struct perf_event_attr attr = raw(mali, HWCPC_BLOCK_CORE, 4);
	uint64_t values[3];
	int leader;

	attr.read_format = PERF_FORMAT_GROUP;
	leader = open_event(attr);
	ASSERT_LE(0, try_open(raw(mali, HWCPC_BLOCK_TILER, 9), -1, home_cpu(), leader));
	EXPECT_EQ(-EINVAL, try_open(raw(mali_guest, HWCPC_BLOCK_TILER, 9), -1, home_cpu(), leader));
	sim_command(mali, "inject core 0 4 11");
	sim_command(mali, "inject tiler 0 9 22");
	SIM_AWAIT(read(leader, values, sizeof(values)) == sizeof(values) && values[2]);
	ASSERT_EQ((ssize_t)sizeof(values), read(leader, values, sizeof(values)));
	EXPECT_EQ(11u, values[1]);
	EXPECT_EQ(22u, values[2]);
}

/* The first GPU is a G610, which has this counter in another slot. */
TEST_F(pmu, looks_a_name_up_for_the_gpu_that_counts_it)
{
	int fd;

	sim_add(mali_other, "id=0x07500010 csf=0 release=r21 cores=0xf slices=1");
	fd = open_event(named(mali_other, PMU "events/gpu_active_cy"));
	sim_command(mali_other, "inject fe 0 4 100");
	sim_command(mali_other, "inject fe 0 6 3");
	await_count(fd, 3);
	EXPECT_EQ(-ENOENT, try_event(named(mali_other, PMU "events/gpu_any_queue_active_cy")));
}

TEST_F(pmu, refuses_what_it_cannot_count)
{
	const struct perf_event_attr good = raw(mali, HWCPC_BLOCK_CORE, 4);
	struct perf_event_attr attr;

	/* First with no sampler running, and then with one. */
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(-ENOENT, try_event(raw(mali, HWCPC_BLOCK_CORE, 3)));
		EXPECT_EQ(-ENOENT, try_event(raw(mali, HWCPC_BLOCK_CORE, 64)));
		EXPECT_EQ(-ENOENT, try_event(raw(mali, HWCPC_BLOCK_CSG, 4)));
		EXPECT_EQ(-ENOENT, try_event(raw(mali, SP, 4)));
		attr = good;
		attr.config1 = 0x3;
		EXPECT_EQ(-ENOENT, try_event(attr));
		EXPECT_EQ(i, sim_stat(mali, "kinstr_readers"));
		open_event(good);
	}
	attr = good;
	attr.config |= 1;
	EXPECT_EQ(-ENOENT, try_event(attr));
	attr = good;
	attr.config |= 1ull << 63;
	EXPECT_EQ(-ENOENT, try_event(attr));
	attr = good;
	attr.config |= 0xfull << 48;
	EXPECT_EQ(-ENODEV, try_event(attr));
	attr = good;
	attr.sample_period = 1000;
	EXPECT_EQ(-EINVAL, try_event(attr));
	attr = good;
	attr.exclude_kernel = 1;
	EXPECT_EQ(-EINVAL, try_event(attr));
	attr = good;
	attr.sample_type = PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	EXPECT_EQ(-EOPNOTSUPP, try_event(attr));
	EXPECT_EQ(-EINVAL, try_open(good, getpid(), -1, -1));
	EXPECT_EQ(-EINVAL, try_open(good, -1, !home_cpu(), -1));
}

TEST_F(pmu, refuses_an_unprivileged_user_whatever_the_paranoia)
{
	struct perf_event_attr attr = raw(mali, HWCPC_BLOCK_CORE, 4);
	struct perf_event_attr clock = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(clock) };
	char former[32];
	int ours, theirs;

	snprintf(former, sizeof(former), "%ld", number_in(PARANOID, "%ld"));
	sim_write(PARANOID, "-1");
	EXPECT_EQ(0, seteuid(NOBODY));
	ours = try_event(attr);
	theirs = try_event(clock);
	EXPECT_EQ(0, seteuid(0));
	sim_write(PARANOID, former);
	EXPECT_EQ(-EACCES, ours);
	EXPECT_LE(0, theirs);
}

TEST_F(pmu, follows_its_cpu_going_offline)
{
	int fd, cpu = home_cpu();
	uint64_t injected = 0;
	pid_t unplugger;

	if (set_online(cpu, true))
		SKIP(return, "CPU %d cannot go offline", cpu);
	fd = open_core_4();
	unplugger = fork();
	if (!unplugger)
		_exit(set_online(cpu, false));
	do {
		sim_command(mali, "inject core 0 4 1");
		injected++;
		usleep(1000);
	} while (!waitpid(unplugger, NULL, WNOHANG));
	ASSERT_NE(cpu, home_cpu());
	sim_command(mali, "inject core 0 4 1000000");
	await_count(fd, injected + 1000000);
	EXPECT_EQ(0u, missed_ns(fd));
	open_core_4();
}

TEST_F(pmu, disowns_the_time_around_a_failed_dump)
{
	int fd = open_core_4(), inexact = open_event(named(mali, PMU "events/inexact"));
	struct reading before, after;

	sim_command(mali, "inject core 0 4 1");
	await_count(fd, 1);
	before = read_event(fd);
	sim_command(mali, "fail");
	SIM_AWAIT(read_event(inexact).count);
	after = read_event(fd);
	EXPECT_EQ(before.running_ns, after.running_ns);
	EXPECT_LT(before.enabled_ns, after.enabled_ns);
	EXPECT_EQ(0u, missed_ns(inexact));
	sim_command(mali, "reset");
	SIM_AWAIT(read_event(fd).running_ns > after.running_ns);
}

TEST_F(pmu, reads_without_waiting_for_a_stuck_dump)
{
	int fd = open_core_4();

	sim_command(mali, "hang on");
	SIM_AWAIT(missed_ns(fd));
}

TEST_F(pmu, ends_at_an_unbind_and_counts_anew_after_a_bind)
{
	struct perf_event_attr attr = raw(mali, HWCPC_BLOCK_CORE, 4);
	int fd = open_event(attr), unread = open_event(attr), fresh;
	uint64_t running_ns;

	sim_command(mali, "inject core 0 4 9");
	await_count(fd, 9);
	sim_set_bound(mali, false);
	SIM_AWAIT(missed_ns(fd));
	running_ns = read_event(fd).running_ns;
	control(unread, PERF_EVENT_IOC_DISABLE);
	EXPECT_EQ(0u, read_event(unread).running_ns);
	EXPECT_EQ(-ENODEV, try_event(attr));

	sim_set_bound(mali, true);
	fresh = open_event(attr);
	sim_command(mali, "inject core 0 4 4");
	await_count(fresh, 4);
	await_count(fd, 9);
	EXPECT_EQ(running_ns, read_event(fd).running_ns);
}

TEST_F(pmu, names_whichever_gpu_is_first_and_opens_no_reader_for_that)
{
	SIM_AWAIT(has(PMU "events/gpu_active_cy"));
	sim_remove(mali);
	sim_set_bound(mali_guest, false);
	SIM_AWAIT(!has(PMU "events"));

	sim_add(mali, "id=0xf00d0000");
	SIM_AWAIT(has(PMU "events/inexact"));
	EXPECT_FALSE(has(PMU "events/gpu_active_cy"));
	EXPECT_EQ(0, sim_stat(mali, "direct_dumps") + sim_stat(mali, "kinstr_readers"));
	mali_await_release(mali);
	open_core_4();

	sim_set_bound(mali_guest, true);
	SIM_AWAIT(has(PMU "events/gpu_active_cy"));
}

TEST_F(pmu, keeps_the_module_loaded_and_can_be_left_out)
{
	int fd = open_core_4();

	EXPECT_EQ(EWOULDBLOCK, unload());
	sim_set_bound(mali, false);
	SIM_AWAIT(missed_ns(fd));
	EXPECT_EQ(EWOULDBLOCK, unload());
	close(fd);
	SIM_AWAIT(!unload());
	ASSERT_EQ(0, system(LOAD_HWCPC " pmu=0"));
	EXPECT_FALSE(has(PMU));
}

static bool add_adreno(void)
{
	if (adreno_is_simulated())
		adreno_add(A650);
	return sim_exists(adreno);
}

TEST_F(pmu, adreno_loses_nothing_as_events_are_added)
{
	int fds[4];

	if (!add_adreno())
		SKIP(return, "there is no simulated KGSL");
	for (uint64_t i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = open_event(raw(adreno, SP, i));
		for (uint64_t slot = 0; slot <= i; slot++)
			sim_command(adreno, "inject %d %d 10", ADRENO_SP, (int)slot);
	}
	for (uint64_t i = 0; i < ARRAY_SIZE(fds); i++) {
		await_count(fds[i], 10 * (ARRAY_SIZE(fds) - i));
		close(fds[i]);
	}
	adreno_await_release();
}

TEST_F(pmu, adreno_fills_a_group_with_one_sampler_and_refuses_more)
{
	struct perf_event_attr attr;
	int first = -1, fd, count = 0;

	if (!add_adreno())
		SKIP(return, "there is no simulated KGSL");
	do {
		attr = raw(adreno, TP, count++);
		attr.disabled = 1;
		fd = try_event(attr);
		first = first < 0 ? fd : first;
	} while (fd >= 0 && count < 64);
	EXPECT_EQ(-EBUSY, fd);
	SIM_AWAIT(sim_stat(adreno, "files") == 1);
	EXPECT_EQ(count - 1, sim_stat(adreno, "reservations"));
	control(first, PERF_EVENT_IOC_ENABLE);
	sim_command(adreno, "inject %d 0 77", ADRENO_TP);
	await_count(first, 77);

	EXPECT_EQ(-ENOENT, try_event(raw(adreno, HWCPC_BLOCK_CORE, 4)));
	sim_write(ADRENO_GATE, "0");
	EXPECT_EQ(-EIO, try_event(raw(adreno, SP, 0)));
}

TEST_HARNESS_MAIN
