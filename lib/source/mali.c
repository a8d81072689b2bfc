// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "mali.h"

#define GROUP_BLOCKS	8
#define GROUP_CORES	4
#define GROUP_TILER	4
#define GROUP_MEMORY	5
#define GROUP_FRONT_END	7

static void append_block(struct hwcpc_mali_map *map, u32 block, u64 instances, bool holes)
{
	int instance;

	for (instance = 0; instance < fls64(instances); instance++) {
		map->positions[block][instance] = map->nr_positions;
		if (holes || (instances & BIT_ULL(instance)))
			map->nr_positions++;
	}
	map->instances[block] = instances;
}

void hwcpc_mali_map_flat(struct hwcpc_mali_map *map, const struct hwcpc_gpu_info *gpu, bool holes)
{
	memset(map, 0, sizeof(*map));
	map->slots = gpu->block_slots;
	append_block(map, HWCPC_BLOCK_FRONT_END, 1, holes);
	append_block(map, HWCPC_BLOCK_TILER, 1, holes);
	append_block(map, HWCPC_BLOCK_MEMORY, hwcpc_low_bits(gpu->l2_slices), holes);
	append_block(map, HWCPC_BLOCK_CORE, gpu->core_mask, holes);
}

void hwcpc_mali_map_grouped(struct hwcpc_mali_map *map, const u64 *groups, u32 nr_groups)
{
	u32 group, core;

	memset(map, 0, sizeof(*map));
	map->slots = 64;
	map->nr_positions = nr_groups * GROUP_BLOCKS;
	map->instances[HWCPC_BLOCK_FRONT_END] = 1;
	map->positions[HWCPC_BLOCK_FRONT_END][0] = GROUP_FRONT_END;
	map->instances[HWCPC_BLOCK_TILER] = 1;
	map->positions[HWCPC_BLOCK_TILER][0] = GROUP_TILER;
	map->instances[HWCPC_BLOCK_MEMORY] = hwcpc_low_bits(nr_groups);
	for (group = 0; group < nr_groups; group++) {
		u64 cores = groups[group];

		map->positions[HWCPC_BLOCK_MEMORY][group] = group * GROUP_BLOCKS + GROUP_MEMORY;
		for (core = 0; cores && core < GROUP_CORES; core++, cores &= cores - 1) {
			u32 number = __ffs64(cores);

			map->instances[HWCPC_BLOCK_CORE] |= BIT_ULL(number);
			map->positions[HWCPC_BLOCK_CORE][number] = group * GROUP_BLOCKS + core;
		}
	}
}

int hwcpc_mali_check(const struct hwcpc_gpu_info *gpu, char *message)
{
	if (!gpu->core_mask)
		return hwcpc_refuse(message, EINVAL, "the GPU's core mask is empty");
	if (!gpu->l2_slices || gpu->l2_slices > HWCPC_MAX_INSTANCES)
		return hwcpc_refuse(message, EINVAL, "the GPU has %u L2 slices, not 1 to %d",
				    gpu->l2_slices, HWCPC_MAX_INSTANCES);
	if (gpu->block_slots <= HWCPC_MALI_HEADER_SLOTS || gpu->block_slots > HWCPC_MALI_MAX_SLOTS)
		return hwcpc_refuse(message, EINVAL, "the GPU's blocks have %u slots, not %d to %d",
				    gpu->block_slots, HWCPC_MALI_HEADER_SLOTS + 1,
				    HWCPC_MALI_MAX_SLOTS);
	return 0;
}

void hwcpc_mali_place(struct hwcpc_layout *layout, const struct hwcpc_mali_map *map)
{
	const struct hwcpc_layout_block *entry = layout->blocks;
	u16 *position = layout->positions;
	u64 left;

	for (; entry < layout->blocks + layout->nr_blocks; entry++)
		for (left = entry->instance_mask; left; left &= left - 1)
			*position++ = map->positions[entry->block][__ffs64(left)];
}

int hwcpc_mali_layout(struct hwcpc_layout *layout, const struct hwcpc_mali_map *map,
		      const struct hwcpc_counter_id *ids, u32 count, char *message)
{
	u64 chosen[HWCPC_MALI_BLOCKS][HWCPC_MALI_MAX_SLOTS / 64] = { { 0 } };
	u32 i, block, slot;

	for (i = 0; i < count; i++) {
		block = ids[i].block;
		slot = ids[i].countable;
		if (block >= HWCPC_MALI_BLOCKS || !map->instances[block])
			return hwcpc_refuse(message, EINVAL, "this GPU has no block of type %u",
					    block);
		if (slot < HWCPC_MALI_HEADER_SLOTS || slot >= map->slots)
			return hwcpc_refuse(message, EINVAL,
					    "block %u has no slot %u: the driver gives %d to %u",
					    block, slot, HWCPC_MALI_HEADER_SLOTS, map->slots - 1);
		chosen[block][slot / 64] |= BIT_ULL(slot % 64);
	}

	memset(layout, 0, sizeof(*layout));
	layout->stride = map->slots;
	for (block = 0; block < HWCPC_MALI_BLOCKS; block++) {
		struct hwcpc_layout_block *entry = &layout->blocks[layout->nr_blocks];
		u64 left = map->instances[block];

		for (slot = HWCPC_MALI_HEADER_SLOTS; left && slot < map->slots; slot++) {
			if (count && !(chosen[block][slot / 64] & BIT_ULL(slot % 64)))
				continue;
			layout->countables[layout->nr_countables++] = slot;
			entry->nr_countables++;
		}
		if (!entry->nr_countables)
			continue;
		if (layout->nr_rows + hweight64(left) > HWCPC_MAX_ROWS)
			return hwcpc_refuse(message, E2BIG, "the GPU has more than %d blocks",
					    HWCPC_MAX_ROWS);
		entry->block = block;
		entry->instance_mask = left;
		layout->nr_blocks++;
		layout->nr_rows += hweight64(left);
	}
	hwcpc_mali_place(layout, map);
	return 0;
}

u32 hwcpc_mali_widen(u64 *to, const u32 *from, const struct hwcpc_layout *layout,
		     const struct hwcpc_mali_map *map)
{
	const u32 *countables = layout->countables;
	const u16 *position = layout->positions;
	u32 first = map->positions[HWCPC_BLOCK_FRONT_END][0] * map->slots;
	u32 block, i, flags = 0;
	u64 left;

	/* For hwcpc_mali_quiet(), whatever the layout holds. */
	for (i = first; i < first + map->slots; i++)
		to[i] = from[i];

	for (block = 0; block < layout->nr_blocks; block++) {
		u32 count = layout->blocks[block].nr_countables;

		for (left = layout->blocks[block].instance_mask; left; left &= left - 1) {
			first = *position++ * map->slots;
			for (i = 0; i < count; i++) {
				u32 at = first + countables[i];

				to[at] = from[at];
				if (from[at] == U32_MAX)
					flags = HWCPC_SAMPLE_SATURATED;
			}
		}
		countables += count;
	}
	return flags;
}
