// SPDX-License-Identifier: MIT
/* What a command that keeps running costs the whole system, once it has settled. */
#include <err.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "sampling.h"

/* By then a flight recorder's ring has gone round, and every page of it is mapped. */
#define WARM_UP_NS	(14 * SECOND)
#define DURATION_NS	(2 * SECOND)
#define NR_TRIES	3

static const char usage[] =
	"usage: hwcpc-bench steady COMMAND...\n"
	"Runs COMMAND for 20 s from its first output, which is not shown. Prints the nanoseconds of\n"
	"CPU time that it costs each second: the whole system's, less its rest. Run it as root.\n";

/* The least of several tries, since the rest of the system has bursts of work. */
static double busy_ns_per_second(void)
{
	int64_t least_ns = INT64_MAX;

	for (int i = 0; i < NR_TRIES; i++) {
		int64_t busy_ns = meter_busy_ns();

		meter_sleep_until(meter_now_ns() + DURATION_NS);
		busy_ns = meter_busy_ns() - busy_ns;
		if (busy_ns < least_ns)
			least_ns = busy_ns;
	}
	return (double)least_ns * SECOND / DURATION_NS;
}

static pid_t start(char **command, int output)
{
	posix_spawn_file_actions_t actions;
	pid_t child;

	if (output < 0 || posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
	    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) ||
	    posix_spawnp(&child, command[0], &actions, NULL, command, environ))
		errx(1, "cannot run %s", command[0]);
	posix_spawn_file_actions_destroy(&actions);
	return child;
}

static void require_running(pid_t child, int output)
{
	char text[1024];
	ssize_t length;

	if (!waitpid(child, NULL, WNOHANG))
		return;
	length = pread(output, text, sizeof(text), 0);
	errx(1, "the command ended before it was measured:\n%.*s", length < 0 ? 0 : (int)length,
	     text);
}

int bench_steady(int argc, char **argv)
{
	double busy_ns;
	pid_t child;
	int output;

	if (argc < 2 || argv[1][0] == '-') {
		fputs(usage, stderr);
		return 2;
	}
	meter_busy_ns(); /* its first call costs more */
	output = memfd_create("output", MFD_CLOEXEC);
	child = start(argv + 1, output);
	/* Under --icount, any length of time can pass while the host serves the command's files. */
	while (!lseek(output, 0, SEEK_CUR)) {
		require_running(child, output);
		meter_sleep_until(meter_now_ns() + 10 * MS);
	}
	meter_sleep_until(meter_now_ns() + WARM_UP_NS);
	busy_ns = busy_ns_per_second();
	require_running(child, output);
	kill(child, SIGTERM);
	waitpid(child, NULL, 0);
	printf("%.0f\n", busy_ns - busy_ns_per_second());
	return 0;
}
