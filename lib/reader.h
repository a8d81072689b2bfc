/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_READER_H
#define HWCPC_READER_H

#include <hwcpc.h>

/* A mapped ring, and the descriptor that polls readable when it wants reading. */
struct hwcpc_ring_map {
	int fd;
	struct hwcpc_ring_control *control;
	const unsigned char *data;	/* the ring, two times over */
	uint32_t bytes;
	/* Called, unless it is NULL, after the reader has moved the tail. */
	void (*released)(const struct hwcpc_ring_map *ring);
	struct hwcpc_session *owner;
};

/* Reads a live session. @preamble is copied; @ring stays the caller's and outlives the reader. */
int hwcpc_reader_open_ring(struct hwcpc_reader **result, const struct hwcpc_ring_map *ring,
			   const void *preamble, size_t bytes);

/* The preamble's layout with this id, already checked against the format's limits, or NULL. */
const struct hwcpc_layout_record *hwcpc_reader_layout(const struct hwcpc_reader *reader,
						      uint32_t id);

/* Whether any layout of the stream holds this counter. */
bool hwcpc_reader_has(const struct hwcpc_reader *reader, struct hwcpc_counter_id id);

/* Why a reader would refuse this description, or NULL. */
const char *hwcpc_gpu_fault(const struct hwcpc_gpu_info *gpu);

/* Where a counter lies in the samples of a layout. */
struct hwcpc_place {
	const struct hwcpc_layout_block *block;
	size_t first_value;	/* position of the block's first value */
	size_t index;		/* of the counter among the block's countables */
};

/* The sizes of the parts of a layout's samples. */
struct hwcpc_sample_shape {
	size_t values_offset;
	size_t nr_values;
	size_t nr_instances;
};

static inline const struct hwcpc_layout_block *
hwcpc_layout_blocks(const struct hwcpc_layout_record *layout)
{
	return (const void *)(layout + 1);
}

bool hwcpc_layout_find(const struct hwcpc_layout_record *layout, struct hwcpc_counter_id id,
		       struct hwcpc_place *place);
struct hwcpc_sample_shape hwcpc_layout_shape(const struct hwcpc_layout_record *layout);

/* The size of a sample, up to its extras. */
static inline size_t hwcpc_sample_bytes(const struct hwcpc_sample_shape *shape, size_t value_bytes)
{
	return shape->values_offset + ((shape->nr_values * value_bytes + 7) & ~(size_t)7);
}

/* hwcpc_span_next(), for the library's own loops. */
static inline const struct hwcpc_record *hwcpc_span_take(struct hwcpc_span *span)
{
	const struct hwcpc_record *record = span->data;

	if (span->bytes < sizeof(*record) || record->size < sizeof(*record) ||
	    record->size > span->bytes)
		return NULL;
	span->data = (const char *)record + record->size;
	span->bytes -= record->size;
	return record;
}

#endif
