// SPDX-License-Identifier: MIT
/* Marks, floods and histories, as the device and the library give them. */
#include <limits.h>
#include <poll.h>
#include <sys/syscall.h>

#include <hwcpc/events.h>

#include "expect.h"
#include "sim_mali.h"

#define CUTS	(HWCPC_CONFIG_EVENTS | HWCPC_CONFIG_CUT_AT_MARKS)
#define MARKS	"/sys/module/sim_marks/parameters/"

static const struct sim_counter tiler_4 = { HWCPC_BLOCK_TILER, 0, 4 };

/* What a stream says of its events. */
struct census {
	uint64_t named, uncut, lost, triggers, first_ns, first_sample_ns;
};

static struct census take_census(struct hwcpc_span span, const char *name)
{
	const struct hwcpc_record *record;
	struct census census = { 0 };
	uint64_t event_ns = 0;

	while ((record = hwcpc_span_next(&span))) {
		const struct hwcpc_sample_record *sample = (const void *)record;
		const struct hwcpc_event_record *event = (const void *)record;

		if (record->type == HWCPC_RECORD_SAMPLE) {
			SIM_CHECK(event_ns <= sample->end_ns, "an event is ahead of its sample");
			census.first_sample_ns = census.first_sample_ns ?: sample->begin_ns;
		}
		if (record->type != HWCPC_RECORD_EVENT)
			continue;
		SIM_CHECK(event->time_ns >= event_ns, "events are out of order");
		event_ns = event->time_ns;
		if (event->kind == HWCPC_EVENT_LOST) {
			census.lost += event->value;
		} else if (event->kind == HWCPC_EVENT_TRIGGER) {
			census.triggers++;
		} else if (!strcmp(hwcpc_event_name(event), name)) {
			census.named++;
			census.uncut += event->value == HWCPC_MARK_UNCUT;
			census.first_ns = census.first_ns ?: event_ns;
		}
	}
	return census;
}

static struct census census_of(const struct sim_run *run, const char *name)
{
	const size_t header = sizeof(struct hwcpc_stream_header);

	return take_census((struct hwcpc_span){ (const char *)run->stream.data + header,
						run->stream.bytes - header }, name);
}

static int try_start(int *fd, struct hwcpc_config config)
{
	config.gpu = sim_index(mali);
	*fd = open(SIM_DEVICE, O_RDONLY | O_CLOEXEC);
	return ioctl(*fd, HWCPC_IOC_START, &config) ? errno : 0;
}

static struct sim_run *start(struct hwcpc_config config)
{
	int fd;

	SIM_CHECK(!try_start(&fd, config), "the session was refused");
	return sim_run_adopt(mali, fd, SIZE_MAX);
}

static void load_marks(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/sim_marks.ko", getenv("HWCPC_MODULES"));
	SIM_CHECK(!syscall(SYS_finit_module, open(path, O_RDONLY), "", 0) || errno == EEXIST,
		  "cannot load %s", path);
}

static bool wait_timed_out(const char *timeout_ms)
{
	char result[16] = "";

	sim_write(MARKS "wait", timeout_ms);
	SIM_CHECK(read(open(MARKS "wait", O_RDONLY), result, sizeof(result) - 1) > 0, "no result");
	return strtol(result, NULL, 10) == -ETIMEDOUT;
}

MALI_FIXTURE(events);
MALI_VARIANT(events, direct, "release=r50", MALI_KINSTR, HWCPC_PATH_DIRECT, false, false);

TEST_F(events, a_region_has_a_sample_of_its_own)
{
	struct sim_run *run = start((struct hwcpc_config){ .flags = CUTS });
	size_t place = sim_stream_find(&run->stream, tiler_4);

	sim_command(mali, "inject tiler 0 4 5");
	sim_write(SIM_DEVICE, "B|work\n");
	sim_command(mali, "inject tiler 0 4 70");
	sim_write(SIM_DEVICE, "E|work\r\n");
	sim_command(mali, "inject tiler 0 4 900");
	sim_run_finish(run);
	ASSERT_EQ(3u, run->stream.nr_samples);
	EXPECT_EQ(70u, sim_stream_value(&run->stream, run->stream.samples[1], place));
	EXPECT_EQ(2u, census_of(run, "work").named);
}

TEST_F(events, marks_add_no_sample_unless_asked_and_no_record_unless_asked)
{
	struct sim_run *plain = start((struct hwcpc_config){ 0 });
	struct sim_run *uncut = start((struct hwcpc_config){ .flags = HWCPC_CONFIG_EVENTS });

	sim_write(SIM_DEVICE, "here");
	sim_run_stop(plain);
	sim_run_stop(uncut);
	EXPECT_EQ(0u, census_of(plain, "here").named);
	EXPECT_EQ(1u, census_of(uncut, "here").uncut);
	EXPECT_EQ(1u, uncut->stream.nr_samples);
}

TEST_F(events, a_file_for_marks_gives_nothing_and_refuses_bad_names)
{
	int fd = open(SIM_DEVICE, O_WRONLY);
	struct hwcpc_config config = { 0 };
	char name[HWCPC_MAX_NAME_BYTES];

	EXPECT_EQ(-1, ioctl(fd, HWCPC_IOC_START, &config));
	EXPECT_EQ(EBADF, errno);
	memset(name, 'x', sizeof(name));
	EXPECT_EQ((ssize_t)sizeof(name) - 1, write(fd, name, sizeof(name) - 1));
	EXPECT_EQ(-1, write(fd, name, sizeof(name)));
	EXPECT_EQ(ENAMETOOLONG, errno);
	EXPECT_EQ(-EINVAL, sim_try_write(SIM_DEVICE, "B|\n"));
}

TEST_F(events, a_faulty_configuration_is_refused)
{
	static const struct hwcpc_hook unknown = { 9, 0, "x" };
	static const struct hwcpc_hook nameless = { HWCPC_HOOK_TRIGGER_AT_MARK, 0, "" };
	const struct {
		int error;
		struct hwcpc_config config;
	} cases[] = {
		{ EINVAL, { .flags = HWCPC_CONFIG_CUT_AT_MARKS } },
		{ EINVAL, { .flags = HWCPC_CONFIG_OVERWRITE, .period_ns = SIM_MS } },
		{ EINVAL, { .history_ms = 10 } },
		{ E2BIG, { .history_ms = UINT32_MAX, .period_ns = SIM_MS } },
		{ E2BIG, { .flags = CUTS, .nr_hooks = HWCPC_MAX_HOOKS + 1 } },
		{ EFAULT, { .flags = CUTS, .nr_hooks = 1 } },
		{ EINVAL, { .flags = CUTS, .nr_hooks = 1, .hooks = (uintptr_t)&unknown } },
		{ EINVAL, { .flags = CUTS, .nr_hooks = 1, .hooks = (uintptr_t)&nameless } },
	};
	int fd;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].error, try_start(&fd, cases[i].config))
			TH_LOG("case %zu", i);
	}
}

TEST_F(events, a_flood_costs_events_which_are_counted_and_no_sample)
{
	struct sim_run *run = start((struct hwcpc_config){
		.flags = HWCPC_CONFIG_EVENTS, .period_ns = 100 * SIM_MS, .ring_bytes = 1 << 20,
	});
	struct census census;

	load_marks();
	sim_command(mali, "work steady");
	/* Nothing reads, and these would fill the ring three times over. */
	for (int i = 0; i < 25; i++) {
		sim_write(MARKS "burst", "2000");
		ASSERT_EQ(0, ioctl(run->fd, HWCPC_IOC_SAMPLE));
	}
	sim_run_finish(run);
	census = census_of(run, "burst_of_marks");
	EXPECT_GT(census.named, 5000u);
	EXPECT_GT(census.lost, 5000u);
	EXPECT_EQ(census.lost, run->stream.summary->stats.events_lost);
	EXPECT_EQ(50000u, census.named + census.lost);
	EXPECT_EQ(0u, run->stream.summary->stats.ring_full);
}

TEST_F(events, a_drivers_wait_ends_when_the_dump_cannot)
{
	struct sim_run *run;

	load_marks();
	EXPECT_FALSE(wait_timed_out("10000"));
	run = start((struct hwcpc_config){ .flags = CUTS });
	EXPECT_FALSE(wait_timed_out("10000"));
	sim_command(mali, "hang on");
	EXPECT_TRUE(wait_timed_out("500"));
	/* It has been given up on, so this returns at once. */
	EXPECT_TRUE(wait_timed_out("3600000"));
	sim_command(mali, "hang off");
	SIM_AWAIT(!wait_timed_out("10000"));
	sim_run_stop(run);
	EXPECT_GE(census_of(run, "waited").uncut, 2u);
	EXPECT_EQ(2u, census_of(run, "waited").named - census_of(run, "waited").uncut);
}

TEST_F(events, an_annotated_driver_comes_and_goes_during_a_session)
{
	struct sim_run *run;

	syscall(SYS_delete_module, "sim_marks", 0);
	run = start((struct hwcpc_config){ .flags = HWCPC_CONFIG_EVENTS });
	for (int i = 0; i < 2; i++) {
		load_marks();
		sim_write(MARKS "burst", "3");
		ASSERT_EQ(0, syscall(SYS_delete_module, "sim_marks", 0));
	}
	sim_run_stop(run);
	EXPECT_EQ(6u, census_of(run, "burst_of_marks").named);
}

TEST_F(events, a_ring_that_overwrites_reads_as_a_stream_of_its_newest_samples)
{
	struct sim_run *run = start((struct hwcpc_config){
		.flags = HWCPC_CONFIG_OVERWRITE, .period_ns = 10 * SIM_MS, .history_ms = 10,
	});
	static uint64_t data[1 << 20];
	size_t bytes = run->stream.bytes;
	struct hwcpc_reader *reader;
	struct hwcpc_span span;
	ssize_t more;

	sim_command(mali, "work steady");
	while (sim_run_stats(run).bytes < 3 << 20)
		ASSERT_EQ(0, ioctl(run->fd, HWCPC_IOC_SAMPLE));
	EXPECT_EQ(0, poll(&(struct pollfd){ run->fd, POLLIN, 0 }, 1, 0));
	ASSERT_EQ(0, ioctl(run->fd, HWCPC_IOC_STOP));
	memcpy(data, run->stream.data, bytes);
	while ((more = read(run->fd, (char *)data + bytes, sizeof(data) - bytes)) > 0)
		bytes += more;
	EXPECT_GT(bytes, 1u << 20);
	EXPECT_LT(bytes, 3u << 20);

	ASSERT_EQ(0, hwcpc_reader_open_memory(&reader, data, bytes));
	while ((more = hwcpc_reader_read(reader, &span, 0)) > 0)
		;
	EXPECT_EQ(0, more)
		TH_LOG("%s", hwcpc_error());
	ASSERT_NE(NULL, hwcpc_reader_summary(reader));
	EXPECT_EQ(0u, hwcpc_reader_summary(reader)->stats.ring_full);
}

FIXTURE(history) { int unused; };
FIXTURE_VARIANT(history) { const char *mode; };
FIXTURE_VARIANT_ADD(history, module) { "self-attach" };
FIXTURE_VARIANT_ADD(history, no_module) { "no-module" };
FIXTURE_TEARDOWN_PARENT(history) { mali_clean_up(); }
FIXTURE_SETUP(history)
{
	if (!sim_driver_exists(&sim_kbase))
		SKIP(return, "there is no simulated kbase");
	mali_set_up(&(struct mali_setup){ .settings = "release=r50" });
	setenv("HWCPC_MODE", variant->mode, 1);
}

TEST_F(history, what_led_to_a_trigger_is_kept_however_late_the_reader)
{
	const struct hwcpc_hook hook = { HWCPC_HOOK_TRIGGER_AT_MARK, 20, "hitch" };
	const struct hwcpc_session_options options = {
		.size = sizeof(options), .gpu = sim_index(mali), .period_ns = 10 * SIM_MS,
		.flags = CUTS | HWCPC_CONFIG_OVERWRITE, .history_ms = 40, .hooks = &hook, .nr_hooks = 1,
	};
	struct hwcpc_session *session;
	struct pollfd wake = { .events = POLLIN };
	struct hwcpc_span span;
	struct census census;
	int samples = 0;

	ASSERT_EQ(0, hwcpc_session_open(&session, &options));
	wake.fd = hwcpc_reader_fd(hwcpc_session_reader(session));
	EXPECT_EQ(-EINVAL, hwcpc_reader_read(hwcpc_session_reader(session), &span, 0));
	EXPECT_EQ(-EINVAL, hwcpc_session_history(session, &span));
	sim_command(mali, "work steady");
	ASSERT_EQ(5, write(hwcpc_session_mark_fd(session), "other", 5));
	usleep(30000);
	EXPECT_EQ(0, poll(&wake, 1, 0));
	ASSERT_EQ(5, write(hwcpc_session_mark_fd(session), "hitch", 5));
	ASSERT_EQ(1, poll(&wake, 1, 20000));
	while (!hwcpc_session_sample(session))
		ASSERT_LT(++samples, 5000);
	EXPECT_EQ(ENOSPC, errno);

	ASSERT_EQ(0, hwcpc_session_stop(session));
	ASSERT_EQ(0, hwcpc_session_history(session, &span));
	census = take_census(span, "hitch");
	EXPECT_EQ(1u, census.triggers);
	EXPECT_LE(census.first_sample_ns, census.first_ns - 20 * SIM_MS);
	hwcpc_session_close(session);
}

TEST_HARNESS_MAIN
