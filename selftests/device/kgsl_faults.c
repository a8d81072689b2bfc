// SPDX-License-Identifier: MIT
/* What goes wrong while an Adreno is being read. */
#include <signal.h>
#include <sys/wait.h>

#include "expect.h"
#include "sim_adreno.h"

#define KILLS 12

ADRENO_FIXTURE(faults, true);
ADRENO_EACH_MODE(faults, a650, A650);

/* With a batch in flight, so that the GPU is read throughout. */
static struct sim_run *start_busy(uint64_t period_ns)
{
	struct sim_run *run = SIM_RUN(adreno, .period_ns = period_ns, .names = "SP.0,TP.0");

	sim_command(adreno, "submit 1 ; count %d 0 1000", ADRENO_SP);
	sim_run_fresh(run);
	return run;
}

static size_t count(const struct sim_run *run, uint32_t flags)
{
	return sim_stream_count(&run->stream, flags);
}

TEST_F(faults, a_fall_is_a_flagged_reset)
{
	struct sim_run *run;

	sim_command(adreno, "reset");
	run = start_busy(0);
	sim_command(adreno, "reset ; count %d 0 40", ADRENO_SP);
	EXPECT_EQ(HWCPC_SAMPLE_RESET, sim_run_sample(run)->flags & HWCPC_SAMPLE_INEXACT);
	EXPECT_EQ(1040u, adreno_total(run, ADRENO_SP, 0));
	sim_command(adreno, "count %d 0 2", ADRENO_SP);
	sim_run_stop(run);
	sim_run_compare(run);
	EXPECT_EQ(1u, count(run, HWCPC_SAMPLE_INEXACT));
}

TEST_F(faults, a_torn_read_changes_nothing)
{
	struct sim_run *run = start_busy(SIM_MS);

	for (int i = 0; i < 2; i++) {
		sim_command(adreno, "tear %d 0", ADRENO_SP);
		sim_run_fresh(run);
		sim_run_compare(run);
	}
	sim_command(adreno, "count %d 0 0x500000000", ADRENO_TP);
	sim_run_finish(run);
	EXPECT_GT(adreno_total(run, ADRENO_SP, 0), 1ull << 32);
}

TEST_F(faults, a_torn_first_read_changes_nothing)
{
	int rival = adreno_hold(ADRENO_SP, 0);
	struct sim_run *run;

	sim_command(adreno, "tear %d 0", ADRENO_SP);
	run = start_busy(SIM_MS);
	sim_run_stop(run);
	EXPECT_EQ(1000u, adreno_total(run, ADRENO_SP, 0));
	EXPECT_EQ(0u, count(run, HWCPC_SAMPLE_INEXACT));
	close(rival);
}

TEST_F(faults, eagain_is_tried_again)
{
	struct sim_run *run = start_busy(SIM_MS);

	sim_command(adreno, "fail-read %d 2 0 ; count %d 0 5", EAGAIN, ADRENO_SP);
	sim_run_fresh(run);
	sim_run_finish(run);
}

TEST_F(faults, failed_reads_lose_nothing)
{
	static const int errors[] = { EAGAIN, ENOMEM };

	/* On demand, the reads that fail may be those between samples. */
	for (uint64_t period_ns = 0; period_ns <= SIM_MS; period_ns += SIM_MS) {
		struct sim_run *run = start_busy(period_ns);

		for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
			size_t failed = count(run, HWCPC_SAMPLE_FAILED);

			sim_command(adreno, "fail-read %d 4 0 ; count %d 0 5", errors[i], ADRENO_SP);
			SIM_AWAIT(sim_run_fresh(run) && count(run, HWCPC_SAMPLE_FAILED) > failed);
			SIM_AWAIT(!(sim_run_fresh(run)->flags & HWCPC_SAMPLE_FAILED));
		}
		sim_run_stop(run);
		sim_run_compare(run);
		EXPECT_GE(count(run, HWCPC_SAMPLE_CARRIED), 2u);
		sim_run_close(run);
	}
}

TEST_F(faults, a_suspended_driver_loses_nothing)
{
	struct sim_run *run = start_busy(SIM_MS);

	sim_command(adreno, "count %d 0 5 ; suspend 1", ADRENO_SP);
	EXPECT_TRUE(sim_run_fresh(run)->flags & HWCPC_SAMPLE_FAILED);
	sim_command(adreno, "suspend 0 ; inject %d 0 20", ADRENO_SP);
	sim_run_stop(run);
	sim_run_compare(run);
	EXPECT_EQ(1025u, adreno_total(run, ADRENO_SP, 0));
	EXPECT_EQ(0u, count(run, HWCPC_SAMPLE_RESET));
}

TEST_F(faults, a_suspended_driver_refuses_a_start)
{
	sim_command(adreno, "suspend 1");
	EXPECT_EQ(EINVAL, sim_run_refusal(adreno, "SP.0"));
	EXPECT_ERROR(ADRENO_NODE " refused");
	adreno_await_release();
}

TEST_F(faults, a_slow_read_stretches_a_sample)
{
	struct sim_run *run = start_busy(SIM_MS);
	size_t before = count(run, HWCPC_SAMPLE_STRETCHED);

	sim_command(adreno, "delay 30000 0 ; count %d 0 5", ADRENO_SP);
	SIM_AWAIT(sim_stat(adreno, "delayed"));
	sim_run_fresh(run);
	sim_run_finish(run);
	EXPECT_GT(count(run, HWCPC_SAMPLE_STRETCHED), before);
}

TEST_F(faults, closing_the_gate_ends_the_session)
{
	struct sim_run *run = start_busy(SIM_MS);

	sim_write(ADRENO_GATE, "0");
	sim_run_drain(run);
	EXPECT_EQ(EPERM, run->stream.summary->error);
	EXPECT_NE(NULL, strstr(run->stream.summary->message, "echo 1 > " ADRENO_GATE));
	sim_run_compare(run);
	/* The reader has not closed yet. */
	adreno_await_release();
}

static pid_t start_recorder(void)
{
	pid_t child = fork();

	SIM_CHECK(child >= 0, "cannot fork");
	if (child)
		return child;
	for (;;) {
		struct sim_run *run = SIM_RUN(adreno, .period_ns = SIM_MS);

		sim_run_fresh(run);
		sim_run_close(run);
	}
}

static void kill_recorder(pid_t child)
{
	int status;

	kill(child, SIGKILL);
	SIM_CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status), "the recorder failed");
	adreno_await_release();
}

/* The driver holds the recorder in each of its first calls in turn: reservations, then reads. */
TEST_F(faults, a_killed_recorder_leaves_no_reservation)
{
	struct sim_run *run = SIM_RUN(adreno);
	long nr_gets = run->stream.nr_counters;
	const long points[] = { 0, 1, nr_gets / 2, nr_gets - 1, nr_gets, nr_gets + 1, nr_gets + 2 };

	sim_run_close(run);
	adreno_await_release();
	sim_command(adreno, "work steady");
	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		long delayed = sim_stat(adreno, "delayed");
		pid_t child;

		sim_command(adreno, "delay 40000 %ld", points[i]);
		child = start_recorder();
		SIM_AWAIT(sim_stat(adreno, "delayed") > delayed);
		kill_recorder(child);
	}
	/* And wherever it happens to be, starting, sampling or closing. */
	for (int i = 0; i < KILLS; i++) {
		pid_t child = start_recorder();

		usleep(3000 * i);
		kill_recorder(child);
	}
}

TEST_HARNESS_MAIN
