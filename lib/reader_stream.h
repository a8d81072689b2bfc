/* SPDX-License-Identifier: MIT */
/* The checks that a stream's bytes must pass, wherever they come from, and what they have told. */
#ifndef HWCPC_READER_STREAM_H
#define HWCPC_READER_STREAM_H

#include "reader.h"
#include "vector.h"

#define HWCPC_QUOTE(text)		#text
#define HWCPC_DIGITS(limit)		HWCPC_QUOTE(limit)

#define HWCPC_MAX_LAYOUTS		16
#define HWCPC_MAX_PREAMBLE_BYTES	(4u << 20)

struct hwcpc_stream_layout {
	uint32_t id;
	size_t offset;		/* of its record in the preamble */
	struct hwcpc_sample_shape shape;
	bool begun;		/* so that @next_ns is known */
	uint64_t next_ns;	/* where its next sample must begin */
};

struct hwcpc_stream {
	const struct hwcpc_loops *loops;	/* NULL if check words need no verifying */
	uint64_t offset;	/* of the first byte that has not been accepted */
	unsigned char *preamble;
	size_t preamble_bytes;
	size_t preamble_capacity;
	size_t gpu_offset;	/* in the preamble; 0 until it is seen */
	size_t start_offset;	/* likewise; the preamble is whole once it is not 0 */
	struct hwcpc_stream_layout layouts[HWCPC_MAX_LAYOUTS];
	size_t nr_layouts;
	uint64_t events;	/* that have been accepted */
	bool ended;		/* @summary has been accepted */
	struct hwcpc_summary_record summary;
};

/* Takes as much of the preamble off @input as is there. */
int hwcpc_stream_take_preamble(struct hwcpc_stream *stream, struct hwcpc_span *input);

/*
 * Moves whole, sound records from @input to @records, until they pass @limit bytes. Damage is an
 * error once no record is before it.
 */
int hwcpc_stream_take(struct hwcpc_stream *stream, struct hwcpc_span *input, size_t limit,
		      struct hwcpc_span *records);

/* Judges a stream that ends with @rest left over: 0 if it is whole or was only cut. */
int hwcpc_stream_finish(const struct hwcpc_stream *stream, struct hwcpc_span rest);

/* The layout with this id, or NULL. */
const struct hwcpc_stream_layout *hwcpc_stream_layout(const struct hwcpc_stream *stream,
						      uint32_t id);

/* What is wrong with a layout, or NULL. */
const char *hwcpc_layout_fault(const struct hwcpc_layout_record *layout);

/* How a GPU's description and the layout of its samples disagree, or NULL. */
const char *hwcpc_topology_fault(const struct hwcpc_gpu_info *gpu,
				 const struct hwcpc_layout_record *layout);

#endif
