// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "source/base.h"

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
} benchmarks[] = {
	{ "decode", bench_decode },
	{ "library", bench_library },
	{ "marks", bench_marks },
	{ "open", bench_open },
	{ "profiler", bench_profiler },
	{ "sampling", bench_sampling },
	{ "steady", bench_steady },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(benchmarks); i++)
		if (argc > 1 && !strcmp(argv[1], benchmarks[i].name))
			return benchmarks[i].run(argc - 1, argv + 1);
	fputs("usage: hwcpc-bench ", stderr);
	for (size_t i = 0; i < ARRAY_SIZE(benchmarks); i++)
		fprintf(stderr, "%s%s", i ? "|" : "", benchmarks[i].name);
	fputs(" [--help]\n", stderr);
	return 2;
}
