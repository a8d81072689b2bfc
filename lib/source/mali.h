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

/* Appends a block type. With @holes, absent instances below the highest take room too. */
void hwcpc_mali_map_append(struct hwcpc_mali_map *map, u32 block, u64 instances, bool holes);

/* The usual order: front end, tiler, L2 slices, shader cores. */
void hwcpc_mali_map_flat(struct hwcpc_mali_map *map, const struct hwcpc_gpu_info *gpu, bool holes);

/* Mali-T600, T620 and T720 have eight blocks for each core group. */
void hwcpc_mali_map_grouped(struct hwcpc_mali_map *map, const u64 *groups, u32 nr_groups);

static inline bool hwcpc_mali_is_grouped(u64 gpu_id)
{
	u64 product = gpu_id >> 16;

	return product == 0x6956 || product == 0x0620 || product == 0x0720;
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

#endif
