/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The blocks of a Mali dump, whichever driver or tool made it. */
#ifndef HWCPC_SOURCE_MALI_H
#define HWCPC_SOURCE_MALI_H

#include "source.h"

#define HWCPC_MALI_BLOCKS	(HWCPC_BLOCK_NEURAL + 1)
#define HWCPC_MALI_MAX_SLOTS	128

/* Where each block instance lies in a dump, counted in blocks. */
struct hwcpc_mali_map {
	u32 slots;
	u32 nr_positions;
	u64 instances[HWCPC_MALI_BLOCKS];
	u16 positions[HWCPC_MALI_BLOCKS][HWCPC_MAX_INSTANCES];
};

/*
 * The usual order: front end, tiler, L2 slices, shader cores. With @holes, absent instances below
 * the highest take room too.
 */
void hwcpc_mali_map_flat(struct hwcpc_mali_map *map, const struct hwcpc_gpu_info *gpu, bool holes);

/* Mali-T600, T620 and T720 have eight blocks for each core group. */
void hwcpc_mali_map_grouped(struct hwcpc_mali_map *map, const u64 *groups, u32 nr_groups);

static inline bool hwcpc_mali_is_grouped(u64 gpu_id)
{
	u64 product = gpu_id >> 16;

	return product == 0x6956 || product == 0x0620 || product == 0x0720;
}

/* The id under which the database files a GPU_ID register or a 16-bit product id. */
static inline u64 hwcpc_mali_product_id(u64 gpu_id)
{
	enum {
		T600_ID = 0x6956,
		T600_PANFROST_ID = 0x0600,
		FIRST_NEW_ID = 0x1000,
		NEW_ID_MASK = 0xf00f,	/* the majors of the architecture and of the product */
		WIDE_ID_MARK = 0xf,	/* in bits 31:28 of a 64-bit GPU_ID */
	};
	u64 id = gpu_id > 0xffff ? gpu_id >> 16 & 0xffff : gpu_id;

	if ((gpu_id >> 28 & 0xf) == WIDE_ID_MARK)
		return (gpu_id >> 56) << 12 | (gpu_id >> 32 & 0xff);
	/* The T600's id is in the old format, although it looks like a Bifrost's. */
	if (id == T600_ID || id == T600_PANFROST_ID)
		return T600_ID;
	return id < FIRST_NEW_ID ? id : id & NEW_ID_MASK;
}

/* A size that a register gives as a logarithm; 0 if that is missing or absurd. */
static inline u32 hwcpc_mali_power_of_two(u64 log2)
{
	return log2 && log2 < 32 ? 1u << log2 : 0;
}

/* Refuses a topology that no Mali has, before anything is sized by it. */
int hwcpc_mali_check(const struct hwcpc_gpu_info *gpu, char *message);

/* Lays out these counters, or every slot of every block if there are none. */
int hwcpc_mali_layout(struct hwcpc_layout *layout, const struct hwcpc_mali_map *map,
		      const struct hwcpc_counter_id *ids, u32 count, char *message);

/* Takes the positions of @layout's rows from @map again. */
void hwcpc_mali_place(struct hwcpc_layout *layout, const struct hwcpc_mali_map *map);

/* Widens 32-bit values into @to. Returns HWCPC_SAMPLE_SATURATED if one of @layout's is stuck. */
u32 hwcpc_mali_widen(u64 *to, const u32 *from, const struct hwcpc_layout *layout,
		     const struct hwcpc_mali_map *map);

/* Any work at all shows in the front end. */
static inline bool hwcpc_mali_quiet(const u64 *front_end, u32 slots)
{
	u32 slot;

	for (slot = HWCPC_MALI_HEADER_SLOTS; slot < slots; slot++)
		if (front_end[slot])
			return false;
	return true;
}

/*
 * Flags a dump whose values are set, or are NULL; and returns whether they are set. @failed tells
 * the next call of a failure, after which a driver counts again only once it has restarted.
 */
static inline bool hwcpc_mali_flag_dump(struct hwcpc_dump *dump, const struct hwcpc_layout *layout,
					const struct hwcpc_mali_map *map, bool *failed)
{
	size_t front_end = map->positions[HWCPC_BLOCK_FRONT_END][0];

	if (unlikely(!dump->values)) {
		dump->flags = HWCPC_SAMPLE_FAILED;
		*failed = true;
		return false;
	}
	if (dump->states)
		dump->state = dump->states[front_end];
	if (hwcpc_mali_quiet(dump->values + front_end * layout->stride, map->slots))
		dump->flags |= HWCPC_SAMPLE_IDLE;
	if (unlikely(*failed)) {
		dump->flags |= HWCPC_SAMPLE_RESET;
		*failed = false;
	}
	return true;
}

#endif
