/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_BENCH_H
#define HWCPC_BENCH_H

/* Each takes the arguments from its own name on, and returns the exit status. */
int bench_decode(int argc, char **argv);
int bench_flight(int argc, char **argv);
int bench_library(int argc, char **argv);
int bench_marks(int argc, char **argv);
int bench_open(int argc, char **argv);
int bench_profiler(int argc, char **argv);
int bench_sampling(int argc, char **argv);

#endif
