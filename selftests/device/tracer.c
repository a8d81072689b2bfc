// SPDX-License-Identifier: MIT
/* The library's tracer, on tracepoints and functions that every kernel has. */
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <hwcpc/tracer.h>

#include "expect.h"
#include "sim.h"

#define TRACEFS		"/sys/kernel/tracing/"
#define RENAME		"task:task_rename"
#define MAX_EVENTS	256
#define TIMEOUT		180
#define LIST(...)	((const char *const[]){ __VA_ARGS__, NULL })
#define OPEN(...) \
	hwcpc_tracer_open(&self->tracer, &(struct hwcpc_tracer_options){ \
		.size = sizeof(struct hwcpc_tracer_options), __VA_ARGS__ })
#define START(...)	ASSERT_EQ(0, OPEN(__VA_ARGS__)) TH_LOG("%s", hwcpc_error())

struct event {
	struct hwcpc_event_record record;
	char name[64], detail[128];
};

FIXTURE(tracer) {
	struct hwcpc_tracer *tracer;
	struct event events[MAX_EVENTS];	/* the first of this process */
	size_t count;
	uint64_t lost, last_ns;
};

FIXTURE_SETUP(tracer)
{
#ifdef HWCPC_NO_TRACEFS
	SKIP(return, "built without libtracefs");
#endif
	if (access(TRACEFS "events/task/task_rename", F_OK))
		SKIP(return, "needs tracefs");
}

FIXTURE_TEARDOWN(tracer)
{
	hwcpc_tracer_close(self->tracer);
}

static void take(struct _test_data_tracer *self, const struct hwcpc_event_record *record)
{
	struct event *event;

	SIM_CHECK(record->time_ns >= self->last_ns, "an event is out of order");
	self->last_ns = record->time_ns;
	if (record->kind == HWCPC_EVENT_LOST)
		self->lost += record->value;
	else if (record->pid == (uint32_t)getpid() && self->count++ < MAX_EVENTS) {
		event = &self->events[self->count - 1];
		event->record = *record;
		snprintf(event->name, sizeof(event->name), "%s", hwcpc_event_name(record));
		snprintf(event->detail, sizeof(event->detail), "%s", hwcpc_event_detail(record));
	}
}

static void read_until(struct _test_data_tracer *self, uint64_t until_ns)
{
	struct hwcpc_span span;

	while (hwcpc_tracer_read(self->tracer, &span, until_ns) == 1) {
		for (size_t at = 0; at < span.bytes;) {
			const struct hwcpc_event_record *record = span.data + at;

			take(self, record);
			at += record->record.size;
		}
	}
}

/* Moves to each CPU in turn, so that the buffers have to be merged. */
static void rename_on_cpu(unsigned int number)
{
	cpu_set_t cpus;
	char name[16];

	CPU_ZERO(&cpus);
	CPU_SET(number % sysconf(_SC_NPROCESSORS_ONLN), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	snprintf(name, sizeof(name), "step%u", number);
	prctl(PR_SET_NAME, name);
}

TEST_F_TIMEOUT(tracer, merges_cpus_on_the_samples_clock, TIMEOUT)
{
	uint64_t times[21];

	START(.tracepoints = LIST(" Task_Rename\r\n", RENAME));
	for (unsigned int i = 0; i < 20; i++) {
		times[i] = sim_now_ns();
		rename_on_cpu(i);
	}
	times[20] = sim_now_ns();
	read_until(self, times[7]);
	EXPECT_EQ(7, self->count);
	read_until(self, UINT64_MAX);
	ASSERT_EQ(20, self->count);
	for (unsigned int i = 0; i < 20; i++) {
		const struct event *event = &self->events[i];
		char field[32];

		snprintf(field, sizeof(field), " newcomm=step%u ", i);
		EXPECT_EQ(HWCPC_EVENT_TRACEPOINT, event->record.kind);
		EXPECT_STREQ(RENAME, event->name);
		EXPECT_NE(NULL, strstr(event->detail, field)) TH_LOG("%s", event->detail);
		EXPECT_EQ((uint64_t)gettid(), event->record.track);
		EXPECT_GE(event->record.time_ns, times[i]);
		EXPECT_LE(event->record.time_ns, times[i + 1]);
	}
	EXPECT_EQ(-1, hwcpc_tracer_fd(self->tracer));
}

TEST_F_TIMEOUT(tracer, a_flood_is_counted, TIMEOUT)
{
	const unsigned int flood = 60000;

	START(.frame = "task_rename");
	EXPECT_STREQ(RENAME, hwcpc_tracer_frame(self->tracer));
	rename_on_cpu(0);
	for (unsigned int i = 1; i < flood; i++)
		prctl(PR_SET_NAME, "flood");
	read_until(self, UINT64_MAX);
	ASSERT_GT(self->count, 0);
	EXPECT_EQ(HWCPC_EVENT_FRAME, self->events[0].record.kind);
	EXPECT_GT(self->lost, 0);
	/* The kernel's workers take names too. */
	EXPECT_GE(self->count + self->lost, flood);
	EXPECT_LT(self->count + self->lost, flood + 50);
}

TEST_F_TIMEOUT(tracer, only_a_trigger_wakes, TIMEOUT)
{
	struct pollfd wait = { .events = POLLIN };
	uint64_t before_ns, after_ns, fired_ns;
	const char *name;

	START(.tracepoints = LIST(RENAME), .triggers = LIST("oom_score_adj_update"),
	      .history_ns = 1);
	wait.fd = hwcpc_tracer_fd(self->tracer);
	rename_on_cpu(0);
	EXPECT_EQ(0, poll(&wait, 1, 20));
	EXPECT_EQ(0, hwcpc_tracer_triggered(self->tracer, &name));

	rename_on_cpu(1);
	before_ns = sim_now_ns();
	if (!fork()) {
		usleep(50000);
		sim_write("/proc/self/oom_score_adj", "1");
		_exit(0);
	}
	ASSERT_EQ(1, poll(&wait, 1, 60000));
	after_ns = sim_now_ns();
	waitpid(-1, NULL, 0);
	/* These are later, and would overwrite it. */
	for (unsigned int i = 0; i < 1000; i++)
		sim_write("/proc/self/oom_score_adj", "1");
	fired_ns = hwcpc_tracer_triggered(self->tracer, &name);
	EXPECT_GT(fired_ns, before_ns);
	EXPECT_LT(fired_ns, after_ns);
	ASSERT_STREQ("oom:oom_score_adj_update", name);
	EXPECT_EQ(1, poll(&wait, 1, 0));
	read_until(self, UINT64_MAX);
	EXPECT_EQ(1002, self->count);
}

static pthread_barrier_t barrier;

/* It lives until its events have been read, so that its process can be found. */
static void *nap(void *unused)
{
	for (unsigned int i = 0; i < 3; i++)
		usleep(20000);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

/* The end that has the track and value of @begin. There must be just one. */
static const struct event *end_of(struct _test_data_tracer *self, const struct event *begin)
{
	const struct event *end = NULL;

	for (const struct event *event = begin + 1; event < self->events + self->count; event++) {
		if (event->record.track != begin->record.track ||
		    event->record.value != begin->record.value)
			continue;
		SIM_CHECK(!end && event->record.kind == HWCPC_EVENT_SPAN_END &&
			  !strcmp(event->name, begin->name), "%s is paired wrongly", begin->name);
		end = event;
	}
	SIM_CHECK(end, "%s does not end", begin->name);
	return end;
}

TEST_F_TIMEOUT(tracer, spans_pair_across_threads_and_recursion, TIMEOUT)
{
	char path[] = "/tmp/tracer-XXXXXX";
	int file = mkstemp(path);
	unsigned int naps = 0;
	pthread_t threads[3];
	struct statfs mount;

	START(.functions = LIST("Notify_Change ", "hrtimer_nanosleep", "notify_change"));
	/* Writing to tracefs calls it too. */
	read_until(self, UINT64_MAX);
	self->count = 0;
	ASSERT_EQ(0, fchmod(file, 0600));
	unlink(path);
	ASSERT_EQ(0, statfs("/tmp", &mount));
	pthread_barrier_init(&barrier, NULL, ARRAY_SIZE(threads) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, nap, NULL));
	pthread_barrier_wait(&barrier);
	read_until(self, UINT64_MAX);
	pthread_barrier_wait(&barrier);

	ASSERT_LT(self->count, MAX_EVENTS);
	for (const struct event *event = self->events; event < self->events + self->count; event++) {
		if (event->record.kind != HWCPC_EVENT_SPAN_BEGIN ||
		    strcmp(event->name, "hrtimer_nanosleep") != 0)
			continue;
		EXPECT_NE((uint64_t)gettid(), event->record.track);
		/* The sleep is on a clock that may be slewed. */
		EXPECT_GE(end_of(self, event)->record.time_ns - event->record.time_ns, 19000000);
		naps++;
	}
	ASSERT_EQ(9, naps);
	EXPECT_STREQ("notify_change", self->events[0].name);
	if (mount.f_type != OVERLAYFS_SUPER_MAGIC)
		SKIP(return, "only an overlay on /tmp makes notify_change() call itself");
	EXPECT_EQ(&self->events[3], end_of(self, &self->events[0]));
	EXPECT_EQ(&self->events[2], end_of(self, &self->events[1]));
}

TEST_F_TIMEOUT(tracer, names_what_is_wrong, TIMEOUT)
{
	EXPECT_EQ(-ENOENT, OPEN(.tracepoints = LIST("task:task_renam")));
	EXPECT_ERROR("no tracepoint 'task:task_renam'; did you mean " RENAME);
	EXPECT_EQ(-ENOENT, OPEN(.triggers = LIST("../task/task_rename")));
	EXPECT_EQ(-EINVAL, OPEN(.frame = "task:"));
	EXPECT_ERROR("'task:' does not name a tracepoint");

	EXPECT_EQ(-ENOENT, OPEN(.functions = LIST("vfs_statsf")));
	EXPECT_ERROR("no function 'vfs_statsf' (it may be inlined");
	EXPECT_ERROR("vfs_stat");
	/* tracefs itself has several of the first, and cannot trace the second. */
	EXPECT_EQ(-EINVAL, OPEN(.functions = LIST("t_start")));
	EXPECT_ERROR("several functions called 't_start'");
	/* Only a kernel with the function tracer knows which functions must not be traced. */
	if (!access("/sys/kernel/tracing/available_filter_functions", F_OK)) {
		EXPECT_EQ(-EINVAL, OPEN(.functions = LIST("vfs_statfs", "ring_buffer_lock_reserve")));
		EXPECT_ERROR("cannot trace its function 'ring_buffer_lock_reserve'");
	}
	EXPECT_EQ(NULL, self->tracer);

	ASSERT_EQ(0, seteuid(65534));
	EXPECT_EQ(-EACCES, OPEN(.tracepoints = LIST(RENAME)));
	EXPECT_ERROR("run as root");
}

TEST_HARNESS_MAIN
