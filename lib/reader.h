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
};

/* Reads a live session. @preamble is copied; @ring stays the caller's and outlives the reader. */
int hwcpc_reader_open_ring(struct hwcpc_reader **reader, const struct hwcpc_ring_map *ring,
			   const void *preamble, size_t bytes);

/* The preamble's layout with this id, already checked against the format's limits, or NULL. */
const struct hwcpc_layout_record *hwcpc_reader_layout(const struct hwcpc_reader *reader,
						      uint32_t id);

/* Whether any layout of the stream holds this counter. */
bool hwcpc_reader_has(const struct hwcpc_reader *reader, struct hwcpc_counter_id id);

#endif
