// SPDX-License-Identifier: MIT
/* Layout records: whether one can be believed, and where it puts each counter. */
#include "reader_stream.h"

static const uint32_t *first_countables(const struct hwcpc_layout_record *layout)
{
	return (const void *)(hwcpc_layout_blocks(layout) + layout->nr_blocks);
}

const char *hwcpc_layout_fault(const struct hwcpc_layout_record *layout)
{
	const struct hwcpc_layout_block *blocks = hwcpc_layout_blocks(layout);
	const uint32_t *countables;
	size_t bytes, nr_counters = 0;

	if (layout->nr_blocks > HWCPC_MAX_BLOCKS)
		return "a layout has more than " HWCPC_DIGITS(HWCPC_MAX_BLOCKS) " block types";
	if (layout->nr_clocks > HWCPC_MAX_CLOCKS)
		return "a layout has more than " HWCPC_DIGITS(HWCPC_MAX_CLOCKS) " clocks";
	bytes = sizeof(*layout) + layout->nr_blocks * sizeof(*blocks);
	if (bytes > layout->record.size)
		return "a layout is too short for its blocks";

	countables = first_countables(layout);
	for (uint32_t i = 0; i < layout->nr_blocks; i++) {
		uint32_t count = blocks[i].nr_countables;

		if (i && blocks[i].block <= blocks[i - 1].block)
			return "a layout's blocks are out of order";
		if (!count || !blocks[i].instance_mask)
			return "a layout has an empty block";
		if (count > HWCPC_MAX_COUNTERS - nr_counters)
			return "a layout has more than " HWCPC_DIGITS(HWCPC_MAX_COUNTERS) " counters";
		nr_counters += count;
		if (bytes + nr_counters * sizeof(*countables) > layout->record.size)
			return "a layout is too short for its counters";
		for (uint32_t n = 1; n < count; n++)
			if (countables[n] <= countables[n - 1])
				return "a layout's counters are out of order";
		countables += count;
	}
	return NULL;
}

const char *hwcpc_topology_fault(const struct hwcpc_gpu_info *gpu,
				 const struct hwcpc_layout_record *layout)
{
	const struct hwcpc_layout_block *blocks = hwcpc_layout_blocks(layout);

	/* Equations divide the layout's sums by the GPU's numbers, so the two have to agree. */
	for (uint32_t i = 0; i < layout->nr_blocks; i++) {
		uint64_t mask = blocks[i].instance_mask;

		if (blocks[i].block == HWCPC_BLOCK_CORE && gpu->core_mask && mask != gpu->core_mask)
			return "the layout's shader cores are not the GPU's";
		if (blocks[i].block == HWCPC_BLOCK_MEMORY && gpu->l2_slices &&
		    (uint32_t)__builtin_popcountll(mask) != gpu->l2_slices)
			return "the layout's L2 slices are not the GPU's";
	}
	return NULL;
}

bool hwcpc_layout_find(const struct hwcpc_layout_record *layout, struct hwcpc_counter_id id,
		       struct hwcpc_place *place)
{
	const struct hwcpc_layout_block *block = hwcpc_layout_blocks(layout);
	const uint32_t *countables = first_countables(layout);
	size_t first_value = 0;

	for (uint32_t left = layout->nr_blocks; left; left--, block++) {
		for (size_t i = 0; block->block == id.block && i < block->nr_countables; i++) {
			if (countables[i] == id.countable) {
				*place = (struct hwcpc_place){ block, first_value, i };
				return true;
			}
		}
		countables += block->nr_countables;
		first_value += (size_t)block->nr_countables *
			       __builtin_popcountll(block->instance_mask);
	}
	return false;
}

struct hwcpc_sample_shape hwcpc_layout_shape(const struct hwcpc_layout_record *layout)
{
	const struct hwcpc_layout_block *blocks = hwcpc_layout_blocks(layout);
	struct hwcpc_sample_shape shape = {
		.values_offset = sizeof(struct hwcpc_sample_record) +
				 layout->nr_clocks * sizeof(uint64_t),
	};

	for (uint32_t i = 0; i < layout->nr_blocks; i++) {
		size_t instances = __builtin_popcountll(blocks[i].instance_mask);

		shape.nr_instances += instances;
		shape.nr_values += instances * blocks[i].nr_countables;
	}
	return shape;
}
