/* SPDX-License-Identifier: MIT */
/* The begins and ends that wait for a pairing, in time order. */
#ifndef HWCPC_EDGES_H
#define HWCPC_EDGES_H

#include "names.h"

enum hwcpc_edge_type {
	EDGE_IGNORED,
	EDGE_EXPECTED,	/* the begin that an end lacks */
	EDGE_BEGIN,
	EDGE_END,
};

struct hwcpc_edge {
	uint64_t time_ns;
	uint64_t serial;	/* its event's place in the stream; if expected, its end's */
	uint64_t track;		/* of a loss, its end */
	uint64_t value;
	struct hwcpc_named *group;	/* NULL for a loss, and for a job's end */
	uint32_t pid;
	uint8_t kind;		/* enum hwcpc_activity_kind */
	uint8_t type;		/* enum hwcpc_edge_type */
	uint8_t flags;		/* that it gives its activity */
};

/* Starts as zeros. Nearly all come in order, and go in the queue. The heap takes the others. */
struct hwcpc_edges {
	struct hwcpc_edge *queue;
	size_t head;
	size_t tail;
	size_t queue_capacity;
	struct hwcpc_edge *heap;
	size_t nr_heaped;
	size_t heap_capacity;
};

int hwcpc_edges_add(struct hwcpc_edges *edges, const struct hwcpc_edge *edge);

/* The earliest, valid until the next change, or NULL. */
const struct hwcpc_edge *hwcpc_edges_first(const struct hwcpc_edges *edges);
void hwcpc_edges_drop_first(struct hwcpc_edges *edges);

void hwcpc_edges_release(struct hwcpc_edges *edges);

#endif
