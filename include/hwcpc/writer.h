/* SPDX-License-Identifier: MIT */
/* A stream from another tool's raw Mali dumps. <hwcpc.h> has the rules, and includes this. */
#ifndef HWCPC_WRITER_H
#define HWCPC_WRITER_H

#include <hwcpc.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hwcpc_writer;

struct hwcpc_raw_dump {
	size_t size;			/* sizeof(struct hwcpc_raw_dump) */
	/*
	 * The GPU's block_slots values for each of: the front end, the tiler, each L2 slice, each
	 * shader core that is present. Each is below 2^56.
	 */
	const uint64_t *values;
	uint64_t duration_ns;
	uint64_t cycles;		/* of the top-level clock */
	uint32_t flags;			/* any of HWCPC_SAMPLE_INEXACT; FAILED needs no values */
	uint32_t state;			/* HWCPC_STATE_* of every block */
};

struct hwcpc_writer_options {
	size_t size;			/* sizeof(struct hwcpc_writer_options) */
	const struct hwcpc_gpu_info *gpu;
	const struct hwcpc_selection *selection;	/* NULL for every slot */
	uint64_t start_ns;
	uint64_t period_ns;		/* a dump of over 1.5 periods is flagged as stretched */
	uint64_t nr_clocks;		/* 1 if the dumps have cycles */
};

HWCPC_API int hwcpc_writer_open(struct hwcpc_writer **writer,
				const struct hwcpc_writer_options *options);
HWCPC_API void hwcpc_writer_close(struct hwcpc_writer *writer);

HWCPC_API int hwcpc_writer_add(struct hwcpc_writer *writer, const struct hwcpc_raw_dump *dump);

/* Adds the closing summary. */
HWCPC_API int hwcpc_writer_finish(struct hwcpc_writer *writer);

/* The stream's bytes since the last call, 8-byte aligned, valid until @writer is next used. */
HWCPC_API const void *hwcpc_writer_take(struct hwcpc_writer *writer, size_t *bytes);

#ifdef __cplusplus
}
#endif

#endif
