/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_BENCH_H
#define HWCPC_BENCH_H

#include <stdint.h>

struct hwcpc_batch;

/* Returns the sum of the bits of every value. */
uint64_t bench_read_values(const struct hwcpc_batch *batch);

/* Each takes the arguments from its own name on, and returns the exit status. */
int bench_decode(int argc, char **argv);
int bench_library(int argc, char **argv);
int bench_marks(int argc, char **argv);
int bench_open(int argc, char **argv);
int bench_profiler(int argc, char **argv);
int bench_sampling(int argc, char **argv);
int bench_steady(int argc, char **argv);

#endif
