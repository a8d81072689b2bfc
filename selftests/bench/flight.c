// SPDX-License-Identifier: MIT
/* What a condition on counters adds to the cost of the flight recorder. */
#include <err.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "sampling.h"

/* By then the ring has gone round, and every page of it is mapped. */
#define WARM_UP_NS	(14 * SECOND)
#define DURATION_NS	(2 * SECOND)
#define NR_TRIES	3
#define PERIOD_NS	MS

static const char usage[] =
	"usage: hwcpc-bench flight [CONDITION]\n"
	"Runs 'hwcpc record --flight 2s' on all counters at 1 kHz, waiting first for a mark and\n"
	"then for CONDITION, which must never hold (default 'MaliExtBusRdStallRate > 1000').\n"
	"Prints, as JSON, the CPU time a sample of the whole system, less its rest. Run it as root,\n"
	"with the GPU powered and busy.\n";

/* The least of several tries, since the rest of the system has bursts of work. */
static double busy_ns_per_period(void)
{
	int64_t least_ns = INT64_MAX;

	for (int i = 0; i < NR_TRIES; i++) {
		int64_t busy_ns = meter_busy_ns();

		meter_sleep_until(meter_now_ns() + DURATION_NS);
		busy_ns = meter_busy_ns() - busy_ns;
		fprintf(stderr, "%.3f ms busy\n", busy_ns / 1e6);
		if (busy_ns < least_ns)
			least_ns = busy_ns;
	}
	return (double)least_ns * PERIOD_NS / DURATION_NS;
}

static double cost_of_waiting_for(char *trigger)
{
	char **argv = (char *[]){ "hwcpc", "record", "--flight=2s", "-o/dev/null", "--trigger",
				  trigger, NULL };
	double busy_ns;
	pid_t child;

	if (posix_spawnp(&child, argv[0], NULL, NULL, argv, environ))
		errx(1, "cannot run hwcpc, which must be on PATH");
	meter_sleep_until(meter_now_ns() + WARM_UP_NS);
	busy_ns = busy_ns_per_period();
	if (waitpid(child, NULL, WNOHANG))
		errx(1, "the recorder did not wait for '%s'", trigger);
	kill(child, SIGTERM);
	waitpid(child, NULL, 0);
	return busy_ns;
}

int bench_flight(int argc, char **argv)
{
	double rest_ns, mark_ns, condition_ns;

	if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
		fputs(usage, stderr);
		return 2;
	}
	meter_busy_ns(); /* its first call costs more */
	mark_ns = cost_of_waiting_for("mark:never");
	condition_ns = cost_of_waiting_for(argc == 2 ? argv[1] : "MaliExtBusRdStallRate > 1000");
	rest_ns = busy_ns_per_period();
	printf("{\"mark_cpu_ns_per_sample\": %.0f, \"condition_cpu_ns_per_sample\": %.0f, \"added\": %.4f}\n",
	       mark_ns - rest_ns, condition_ns - rest_ns, (condition_ns - mark_ns) / (mark_ns - rest_ns));
	return 0;
}
