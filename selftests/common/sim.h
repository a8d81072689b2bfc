/* SPDX-License-Identifier: MIT */
/*
 * Drives a simulated GPU from a test in a guest. A function that cannot do its job ends the test's
 * process with a failure, unless it returns an error.
 */
#ifndef SIM_H
#define SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIM_MAX_ROWS	128
#define SIM_MAX_SLOTS	256

#define SIM_PRINTF(text, first) __attribute__((format(printf, text, first)))

struct sim_driver {
	const char *name;	/* its directory in debugfs */
	const char *bus_name;	/* of its platform driver */
	const char *node;	/* what its nodes in /dev are called, less their number */
};

extern const struct sim_driver sim_kbase, sim_kgsl, sim_midgard;

struct sim_gpu {
	const struct sim_driver *driver;
	unsigned int number;
};

/* What each block instance has counted since its GPU was added. */
struct sim_truth {
	size_t nr_rows;
	struct sim_row {
		uint32_t block, instance;
		uint64_t slots[SIM_MAX_SLOTS];
	} rows[SIM_MAX_ROWS];
};

_Noreturn void sim_fail(const char *format, ...) SIM_PRINTF(1, 2);

#define SIM_CHECK(condition, ...) ((condition) ? (void)0 : sim_fail(__VA_ARGS__))

/* Sleeps until @condition holds. The limit is far beyond what a loaded host needs. */
#define SIM_AWAIT(condition) \
	for (unsigned int naps = 0; !(condition); naps++) \
		sim_nap(naps, #condition)

void sim_nap(unsigned int naps, const char *awaited);

/* CLOCK_MONOTONIC_RAW, the clock of samples. */
uint64_t sim_now_ns(void);

/* Writes @text to a file in one piece. Returns 0 or a negative errno value. */
int sim_try_write(const char *path, const char *text);
void sim_write(const char *path, const char *text);

/* Keeps only these of the capabilities that the process may have in effect. */
void sim_use_capabilities(uint64_t mask);

bool sim_driver_exists(const struct sim_driver *driver);
bool sim_exists(const struct sim_gpu *gpu);

/* Settings and commands are those of selftests/sim/README.md. */
void sim_add(const struct sim_gpu *gpu, const char *settings);
void sim_remove(const struct sim_gpu *gpu);
void sim_command(const struct sim_gpu *gpu, const char *format, ...) SIM_PRINTF(2, 3);

bool sim_is_bound(const struct sim_gpu *gpu);
void sim_set_bound(const struct sim_gpu *gpu, bool bound);

/* The GPU's position among this machine's, by which hwcpc knows it. */
unsigned int sim_index(const struct sim_gpu *gpu);

/* The number in one of the GPU's files, such as "direct_dumps". */
long sim_stat(const struct sim_gpu *gpu, const char *name);

void sim_read_truth(const struct sim_gpu *gpu, struct sim_truth *truth);

#endif
