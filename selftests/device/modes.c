// SPDX-License-Identifier: MIT
/* Each mode of the library gives what the module gives when it attaches by itself. */
#include <poll.h>

#include <kselftest_harness.h>

#include "sim_mali.h"

#define SMALL_RING (64 << 10)

MALI_FIXTURE(no_module);
MALI_VARIANT(no_module, kinstr, "release=r50", MALI_KINSTR, HWCPC_PATH_IOCTL, false, false);
MALI_VARIANT(no_module, vinstr, "release=r21 csf=0", MALI_VINSTR, HWCPC_PATH_IOCTL, false, false);
MALI_VARIANT(no_module, one_opener, "release=r46", MALI_KINSTR, HWCPC_PATH_IOCTL, false, false);

static struct sim_run *start(const char *mode, uint64_t period_ns, uint32_t ring_bytes)
{
	setenv("HWCPC_MODE", mode, 1);
	return SIM_RUN(mali, .period_ns = period_ns, .ring_bytes = ring_bytes);
}

static short events_of(const struct sim_run *run)
{
	struct pollfd entry = { run->fd, POLLIN, 0 };

	poll(&entry, 1, 0);
	return entry.revents;
}

TEST_F(no_module, is_exact)
{
	struct sim_run *run = start("no-module", SIM_MS, 0);

	sim_run_work(run);
	sim_run_finish(run);
	mali_check_path(run, variant->setup.interface, variant->setup.path);
	EXPECT_EQ(HWCPC_MODE_NO_MODULE, run->stream.start->mode);
	EXPECT_GT(run->stream.summary->stats.cpu_ns, 0u);
	mali_await_release(mali);
}

TEST_F(no_module, gives_the_same_totals_as_each_mode_of_the_module)
{
	struct sim_run *inside[] = { start("self-attach", SIM_MS, 0), start("hand-over", 0, 0) };
	struct sim_run *outside = start("no-module", 3 * SIM_MS, 0);

	sim_run_work(outside);
	sim_run_finish(outside);
	for (size_t mode = 0; mode < ARRAY_SIZE(inside); mode++) {
		const struct sim_stream *stream = &inside[mode]->stream;

		sim_run_stop(inside[mode]);
		EXPECT_EQ(mode ? HWCPC_MODE_HAND_OVER : HWCPC_MODE_SELF_ATTACH, stream->start->mode);
		EXPECT_EQ(0, memcmp(stream->gpu, outside->stream.gpu, sizeof(*stream->gpu)));
		ASSERT_EQ(stream->nr_counters, outside->stream.nr_counters);
		for (size_t i = 0; i < stream->nr_counters; i++)
			ASSERT_EQ(sim_stream_total(stream, 0, i),
				  sim_stream_total(&outside->stream, 0, i));
	}
}

TEST_F(no_module, survives_a_full_ring)
{
	struct sim_run *run = start("no-module", SIM_MS, SMALL_RING);

	sim_command(mali, "work steady");
	for (int i = 0; i < 3; i++) {
		sim_run_await_full_ring(run);
		sim_run_fresh(run);
	}
	sim_run_finish(run);
	EXPECT_GE(run->stream.summary->stats.ring_full, 3u);
}

TEST_F(no_module, stops_a_thread_that_cannot_keep_up)
{
	struct sim_run *run = start("no-module", HWCPC_MIN_PERIOD_NS, 0);

	sim_run_work(run);
	sim_run_finish(run);
}

TEST_F(no_module, polls_readable_only_with_cause)
{
	struct sim_run *run = start("no-module", 0, 0);
	struct hwcpc_span span;

	EXPECT_EQ(0, events_of(run));
	ASSERT_EQ(0, hwcpc_session_sample(run->session));
	EXPECT_EQ(POLLIN, events_of(run));
	EXPECT_EQ(1, hwcpc_reader_read(hwcpc_session_reader(run->session), &span, 0));
	EXPECT_EQ(-EAGAIN, hwcpc_reader_read(hwcpc_session_reader(run->session), &span, 0));
	EXPECT_EQ(0, events_of(run));
	ASSERT_EQ(0, hwcpc_session_stop(run->session));
	EXPECT_TRUE(events_of(run) & POLLHUP);
	EXPECT_EQ(-EINVAL, hwcpc_session_sample(run->session));
}

TEST_F(no_module, gives_the_driver_back_on_close)
{
	sim_run_close(start("no-module", SIM_MS, 0));
	EXPECT_EQ(0, sim_stat(mali, "files"));
	EXPECT_EQ(0, sim_stat(mali, "kinstr_readers") + sim_stat(mali, "vinstr_readers"));
}

TEST_HARNESS_MAIN
