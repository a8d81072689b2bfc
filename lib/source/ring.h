/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The writer's side of a ring.
 *
 *	writer					reader
 *	load tail, acquire (A)			load head, acquire (C)
 *	write records				read records
 *	store head, release (B)			store tail, release (D)
 *
 * B pairs with C, and D with A. The reader can write the whole control page, so the writer keeps
 * its own head, and believes the tail only as far as to withhold records.
 */
#ifndef HWCPC_SOURCE_RING_H
#define HWCPC_SOURCE_RING_H

#include "source.h"

/* A history gives up this part of its ring at a time. */
#define HWCPC_HISTORY_STEPS 32

struct hwcpc_ring {
	struct hwcpc_ring_control *control;
	u8 *data;		/* mapped twice in a row */
	u32 bytes;
	u32 head;		/* stored with release, as is @woken */
	u32 woken;		/* the head when the reader was last to be woken */
	u32 most_used;		/* with more in use, there is no room for a sample */
	const u32 *floor;	/* where what is in use begins: the reader's tail, or @oldest */

	u64 history_ns;		/* 0 if records are done with once they have been read */
	u64 keep_from_ns;	/* no later record is dropped */
	u32 oldest;
	bool overwrites;	/* records are dropped unread */
};

static inline u32 hwcpc_ring_used(const struct hwcpc_ring *ring)
{
	/* A */
	return ring->head - smp_load_acquire(ring->floor);
}

static inline void *hwcpc_ring_at(const struct hwcpc_ring *ring, u32 position)
{
	return ring->data + (position & (ring->bytes - 1));
}

static inline void hwcpc_ring_publish(struct hwcpc_ring *ring, size_t bytes)
{
	u32 head = ring->head + bytes;

	/* B, for the reader in the kernel. */
	smp_store_release(&ring->head, head);
	/* B, for the reader of the mapping. */
	smp_store_release(&ring->control->head, head);
}

/* Drops the oldest records of a history. Returns whether that made room. */
bool hwcpc_ring_make_room(struct hwcpc_ring *ring);

static inline bool hwcpc_ring_has_room(struct hwcpc_ring *ring)
{
	return likely(hwcpc_ring_used(ring) <= ring->most_used) || hwcpc_ring_make_room(ring);
}

/* These come once the ring has its memory, and before its last records are published. */
void hwcpc_ring_begin(struct hwcpc_ring *ring);
void hwcpc_ring_end(struct hwcpc_ring *ring);

#endif
