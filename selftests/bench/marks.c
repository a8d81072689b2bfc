// SPDX-License-Identifier: MIT
/* What a kernel mark costs its caller, with sim_marks.ko loaded. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <hwcpc.h>

#include "bench.h"
#include "sim.h"

#define BURST_FILE	"/sys/module/sim_marks/parameters/burst"
/* Few enough for the queue, so that none takes the cheaper way of being dropped. */
#define BURST		400
#define ROUNDS		15

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* The median leaves out the bursts that an interrupt fell into. */
static double ns_a_mark(void)
{
	char text[32];
	int ns[ROUNDS], median;

	for (int i = 0; i < ROUNDS; i++) {
		FILE *file;

		snprintf(text, sizeof(text), "%d", BURST);
		sim_write(BURST_FILE, text);
		file = fopen(BURST_FILE, "r");
		if (!file || !fgets(text, sizeof(text), file))
			err(1, BURST_FILE);
		fclose(file);
		ns[i] = (int)strtol(text, NULL, 10);
		usleep(5000);
	}
	qsort(ns, ROUNDS, sizeof(*ns), compare);
	median = ns[ROUNDS / 2];
	return (double)median / BURST;
}

int bench_marks(int argc, char **argv)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options), .period_ns = 1000000, .flags = HWCPC_CONFIG_EVENTS,
	};
	struct hwcpc_session *session;
	struct hwcpc_stats stats;

	if (argc != 1 || access(BURST_FILE, W_OK))
		errx(2, "usage: insmod sim_marks.ko; hwcpc-bench marks");
	printf("no session:  %.1f ns a mark\n", ns_a_mark());
	if (hwcpc_session_open(&session, &options))
		errx(1, "%s", hwcpc_error());
	printf("one session: %.1f ns a mark\n", ns_a_mark());
	if (hwcpc_session_stop(session) || hwcpc_session_stats(session, &stats))
		errx(1, "%s", hwcpc_error());
	if (stats.events < (size_t)BURST * ROUNDS || stats.events_lost)
		errx(1, "not every mark arrived");
	hwcpc_session_close(session);
	return 0;
}
