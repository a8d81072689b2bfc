// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "ring.h"

void hwcpc_ring_begin(struct hwcpc_ring *ring)
{
	ring->control->data_offset = hwcpc_page_bytes();
	ring->control->data_bytes = ring->bytes;
	ring->floor = ring->history_ns ? &ring->oldest : &ring->control->tail;
	ring->keep_from_ns = HWCPC_NEVER;
}

void hwcpc_ring_end(struct hwcpc_ring *ring)
{
	ring->control->oldest = ring->oldest;
	if (ring->overwrites)
		ring->control->tail = ring->oldest;
}

/* An event comes before the sample that covers it, so the first sample to keep does not guard it. */
static bool must_keep(const struct hwcpc_ring *ring, const struct hwcpc_record *record)
{
	if (record->type == HWCPC_RECORD_EVENT)
		return ((const struct hwcpc_event_record *)record)->time_ns >= ring->keep_from_ns;
	return record->type == HWCPC_RECORD_SAMPLE &&
	       ((const struct hwcpc_sample_record *)record)->end_ns > ring->keep_from_ns;
}

bool hwcpc_ring_make_room(struct hwcpc_ring *ring)
{
	u32 used = ring->head - ring->oldest, droppable = used;
	u32 wanted = ring->most_used - ring->bytes / HWCPC_HISTORY_STEPS;

	if (!ring->history_ns)
		return false;
	if (!ring->overwrites) {
		/* A */
		droppable = smp_load_acquire(&ring->control->tail) - ring->oldest;
	}
	if (droppable > used)
		return false;

	while (used > wanted) {
		const struct hwcpc_record *record = hwcpc_ring_at(ring, ring->oldest);
		u32 size = record->size;

		if (size > droppable || must_keep(ring, record))
			break;
		ring->oldest += size;
		droppable -= size;
		used -= size;
	}
	return used <= ring->most_used;
}
