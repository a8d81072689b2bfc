/* SPDX-License-Identifier: MIT */
/* The parts of the comparison with stock kbase. Each exits with a message if it fails. */
#ifndef HWCPC_BENCH_SAMPLING_H
#define HWCPC_BENCH_SAMPLING_H

#include <stdbool.h>
#include <stdint.h>

#include "stock.h"

#define MS	1000000ull
#define SECOND	1000000000ull

/* What a reader has been given. */
struct delivery {
	uint64_t samples;
	uint64_t with_values;	/* samples that carried values */
	uint64_t value_bytes;	/* the size of those samples */
	uint64_t end_ns;	/* of the last sample */
};

/* A way to read the first GPU periodically, with all counters on. */
struct contender {
	const char *name;
	/* Returns how the dumps are made, valid until the next call. */
	const char *(*open)(const struct stock_device *device, uint64_t period_ns);
	/* Waits for at least one sample. */
	void (*read)(struct delivery *delivery);
	void (*close)(void);
};

#define NR_CONTENDERS 2
extern const struct contender contenders[NR_CONTENDERS];
/* Takes the place of the first on an Adreno. */
extern const struct contender kgsl_contender;

/* Makes hwcpc's reader also decode every counter of every sample. */
void contender_enable_decoding(void);

uint64_t meter_now_ns(void);
void meter_sleep_until(uint64_t time_ns);

/* Grows by the time that any processor spends out of idle, interrupts included. */
int64_t meter_busy_ns(void);

/* Runs @work in a traced child, where *@count grows by one for each system call. */
double meter_syscalls(double (*work)(const volatile uint64_t *count, const void *arg),
		      const void *arg);

/* Keeps a kbase that has no GPU counting. False if the driver is any other kind. */
bool injector_start(const struct stock_device *device, uint64_t period_ns);
void injector_stop(void);

#endif
