/* SPDX-License-Identifier: MIT */
/*
 * kbase as a program uses it without hwcpc. Nothing here comes from lib/source/, so that hwcpc is
 * compared with, and checked by, something other than itself.
 *
 * Functions return -1 and set errno on failure.
 */
#ifndef HWCPC_SELFTESTS_STOCK_H
#define HWCPC_SELFTESTS_STOCK_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* kbase gives a GPU a new number each time it is bound. */
#define STOCK_NODE		"/dev/mali[0-9]*"
#define STOCK_MAX_BLOCKS	8

/* A block type, as kinstr_prfcnt lists it. */
struct stock_block {
	uint8_t type;
	uint8_t set;
	uint8_t padding[2];
	uint16_t instances;
	uint16_t values;	/* in an instance, its header included */
	uint64_t counter_mask[2];
};

struct stock_device {
	int fd;
	char sysfs[PATH_MAX];	/* the platform device's directory */
	uint64_t core_mask;
	uint64_t l2_slices;
	size_t nr_blocks;	/* 0 if the driver is too old for kinstr_prfcnt */
	struct stock_block blocks[STOCK_MAX_BLOCKS];
};

/* Opens the first GPU. */
int stock_device_open(struct stock_device *device);

/*
 * A kbase built with no GPU counts only what is injected: a value for each counter of each
 * instance of each block in turn, with no headers. The next powered dump has them.
 */
size_t stock_inject_count(const struct stock_device *device);
int stock_inject(const struct stock_device *device, const uint32_t *counts);

/* Sets the power policy. Restoring the one from before is safe in a signal handler. */
int stock_power_set(const struct stock_device *device, const char *policy);
void stock_power_restore(void);

/* A periodic reader with all counters on. */
struct stock_reader {
	int fd;
	bool vinstr;
	const char *map;
	size_t map_bytes;
	size_t sample_bytes;
};

int stock_reader_open(struct stock_reader *reader, const struct stock_device *device, bool vinstr,
		      uint64_t period_ns);
void stock_reader_close(struct stock_reader *reader);

/* Waits for a sample, and gives it back to the driver with no more than its end time read. */
int stock_reader_next(struct stock_reader *reader, uint64_t *end_ns);

#endif
