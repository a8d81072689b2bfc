// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <hwcpc/attribution.h>

#include "edges.h"
#include "error.h"

static bool is_before(const struct hwcpc_edge *a, const struct hwcpc_edge *b)
{
	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns;
	if ((a->type == EDGE_EXPECTED) != (b->type == EDGE_EXPECTED))
		return a->type == EDGE_EXPECTED;
	return a->serial < b->serial;
}

static void sift_up(struct hwcpc_edge *heap, size_t at, const struct hwcpc_edge *edge)
{
	for (; at && is_before(edge, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = *edge;
}

static int add_to_heap(struct hwcpc_edges *edges, const struct hwcpc_edge *edge)
{
	int ret = hwcpc_grow(&edges->heap, &edges->heap_capacity, edges->nr_heaped + 1,
			     sizeof(*edge));

	if (!ret)
		sift_up(edges->heap, edges->nr_heaped++, edge);
	return ret;
}

static int add_to_queue(struct hwcpc_edges *edges, const struct hwcpc_edge *edge)
{
	int ret;

	if (edges->head > edges->tail / 4) {
		edges->tail -= edges->head;
		memmove(edges->queue, edges->queue + edges->head, edges->tail * sizeof(*edge));
		edges->head = 0;
	}
	ret = hwcpc_grow(&edges->queue, &edges->queue_capacity, edges->tail + 1, sizeof(*edge));
	if (!ret)
		edges->queue[edges->tail++] = *edge;
	return ret;
}

int hwcpc_edges_add(struct hwcpc_edges *edges, const struct hwcpc_edge *edge)
{
	size_t nr_queued = edges->tail - edges->head;

	if (nr_queued + edges->nr_heaped == HWCPC_MAX_WAITING_EVENTS)
		return hwcpc_fail(E2BIG, "more than %d events wait for their samples: %s",
				  HWCPC_MAX_WAITING_EVENTS, "record fewer, or at a higher rate");
	if (nr_queued && is_before(edge, &edges->queue[edges->tail - 1]))
		return add_to_heap(edges, edge);
	return add_to_queue(edges, edge);
}

static bool heap_is_first(const struct hwcpc_edges *edges)
{
	return edges->nr_heaped &&
	       (edges->head == edges->tail || is_before(edges->heap, &edges->queue[edges->head]));
}

const struct hwcpc_edge *hwcpc_edges_first(const struct hwcpc_edges *edges)
{
	if (heap_is_first(edges))
		return edges->heap;
	return edges->head < edges->tail ? &edges->queue[edges->head] : NULL;
}

void hwcpc_edges_drop_first(struct hwcpc_edges *edges)
{
	struct hwcpc_edge *heap = edges->heap, last;
	size_t at = 0;

	if (!heap_is_first(edges)) {
		edges->head++;
		return;
	}
	last = heap[--edges->nr_heaped];
	for (size_t child = 1; child < edges->nr_heaped; at = child, child = 2 * at + 1) {
		child += child + 1 < edges->nr_heaped && is_before(&heap[child + 1], &heap[child]);
		heap[at] = heap[child];
	}
	sift_up(heap, at, &last);
}

void hwcpc_edges_release(struct hwcpc_edges *edges)
{
	free(edges->queue);
	free(edges->heap);
}
