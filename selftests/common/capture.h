/* SPDX-License-Identifier: MIT */
/* Makes captures in memory, through the public API. A call that fails ends the program. */
#ifndef HWCPC_TEST_CAPTURE_H
#define HWCPC_TEST_CAPTURE_H

#include <hwcpc.h>

#define CAPTURE_START_NS	5000000000ull
#define CAPTURE_PERIOD_NS	1000000ull

struct capture {
	struct hwcpc_gpu_info gpu;
	struct hwcpc_db *db;
	struct hwcpc_view *view;
	struct hwcpc_selection *selection;
	struct hwcpc_writer *writer;
	uint64_t *values;	/* of the next dump */
	size_t nr_values;
	uint64_t random;

	/* Set by capture_finish(). */
	unsigned char *data;
	size_t bytes;
	struct hwcpc_reader *reader;

	struct hwcpc_decoder *decoder;	/* the caller's to open */
};

/* Returns @result, which is from the library, unless it is an error. */
int must(int result);

/* A GPU of the product with this name, with 256 KiB slices and a 128-bit bus. */
struct hwcpc_gpu_info capture_gpu(const char *name, uint64_t core_mask, uint32_t slices);

/* Selects @counters, and records the slots that they need, or every slot. */
void capture_open(struct capture *capture, const struct hwcpc_gpu_info *gpu, const char *counters,
		  bool every_slot);
void capture_close(struct capture *capture);

/* The position of a counter in a dump, in the block's present instance number @instance. */
size_t capture_position(const struct capture *capture, struct hwcpc_counter_id id,
			unsigned int instance);

/* Sets a native counter in the next dump, in its block's first instance. */
void capture_set(struct capture *capture, const char *name, uint64_t value);

/* Adds the dump, with a clock that runs at 800 MHz. */
void capture_add(struct capture *capture, uint64_t duration_ns, uint32_t flags, uint32_t state);

/* Ends the stream, and opens a reader of it. */
void capture_finish(struct capture *capture);

/* The same sequence for every capture. */
uint64_t capture_random(struct capture *capture);

#endif
