// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "bench.h"

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "decode"))
		return bench_decode(argc - 1, argv + 1);
	if (argc > 1 && !strcmp(argv[1], "flight"))
		return bench_flight(argc - 1, argv + 1);
	if (argc > 1 && !strcmp(argv[1], "library"))
		return bench_library(argc - 1, argv + 1);
	if (argc > 1 && !strcmp(argv[1], "profiler"))
		return bench_profiler(argc - 1, argv + 1);
	if (argc > 1 && !strcmp(argv[1], "marks"))
		return bench_marks(argc - 1, argv + 1);
	if (argc > 1 && !strcmp(argv[1], "open"))
		return bench_open(argc - 1, argv + 1);
	if (argc > 1 && !strcmp(argv[1], "sampling"))
		return bench_sampling(argc - 1, argv + 1);
	fputs("usage: hwcpc-bench decode|flight|library|marks|open|profiler|sampling [--help]\n", stderr);
	return 2;
}
