// SPDX-License-Identifier: MIT
/* The CPU time in which a new process opens the database and one GPU's view. */
#include <err.h>
#include <stdio.h>
#include <time.h>

#include <hwcpc.h>

#include "bench.h"

int bench_open(int argc, char **argv)
{
	struct timespec begin, end;
	struct hwcpc_view *view;
	struct hwcpc_db *db;

	if (argc != 2 || argv[1][0] == '-')
		errx(2, "usage: hwcpc-bench open GPU");
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &begin);
	if (hwcpc_db_open(&db) || hwcpc_view_open(&view, db, argv[1]))
		errx(1, "%s", hwcpc_error());
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	printf("%.3f ms\n",
	       (end.tv_sec - begin.tv_sec) * 1e3 + (end.tv_nsec - begin.tv_nsec) / 1e6);
	hwcpc_view_close(view);
	hwcpc_db_close(db);
	return 0;
}
