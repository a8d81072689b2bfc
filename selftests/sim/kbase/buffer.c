// SPDX-License-Identifier: GPL-2.0
/* The metadata, and the raw dump buffer that it describes. */
#include <linux/slab.h>

#include "gpu.h"

u32 hwcnt_mask_to_hardware(const u64 bits[2])
{
	u32 mask = 0;

	for (int i = 0; i < 32; i++)
		if (bits[i / 16] >> (i % 16 * 4) & 0xf)
			mask |= BIT(i);
	return mask;
}

void hwcnt_mask_from_hardware(u64 bits[2], u32 mask)
{
	bits[0] = 0;
	bits[1] = 0;
	for (int i = 0; i < 32; i++)
		if (mask & BIT(i))
			bits[i / 16] |= 0xfULL << (i % 16 * 4);
}

static size_t value_bytes(const struct sim_gpu *gpu)
{
	return gpu_slots(gpu) * (gpu_since(gpu, SINCE_WIDE_VALUES) ? sizeof(u64) : sizeof(u32));
}

void kbase_hwcnt_metadata_init(struct sim_gpu *gpu)
{
	struct kbase_hwcnt_metadata *metadata = &gpu->metadata;
	size_t types = 0;
	u64 present = 0;

	for (unsigned int i = 0; i < gpu->block_count; i++) {
		types += !gpu->blocks[i].index;
		if (i < 64 && gpu->blocks[i].present)
			present |= BIT_ULL(i);
	}

	*metadata = (struct kbase_hwcnt_metadata){
		/* Older releases list one group of block types. */
		.table_length = gpu_since(gpu, SINCE_FIRMWARE_BLOCKS) ? types : 1,
		.table = gpu->blocks,
		.enable_map_bytes = gpu_slots(gpu) / BITS_PER_BYTE,
		.dump_buf_bytes = value_bytes(gpu),
		.avail_mask = present,
	};
	if (gpu_since(gpu, SINCE_BLOCK_STATES))
		metadata->blk_stt_bytes = gpu->block_count;
	if (gpu->corrupt == POINTER_BUFFER_SIZE) {
		metadata->enable_map_bytes *= 2;
		metadata->dump_buf_bytes *= 2;
	}
}

noinline int kbase_hwcnt_dump_buffer_alloc(const struct kbase_hwcnt_metadata *metadata,
					   struct kbase_hwcnt_dump_buffer *dump_buf)
{
	struct sim_gpu *gpu = container_of(metadata, struct sim_gpu, metadata);
	size_t cycles_at, states_at, bytes;
	void *memory;

	if (!metadata || !dump_buf || gpu_is_foreign(gpu))
		return -EINVAL;

	cycles_at = value_bytes(gpu);
	states_at = cycles_at + gpu->shape.clocks * sizeof(u64);
	bytes = states_at + (gpu_since(gpu, SINCE_BLOCK_STATES) ? gpu->block_count : 0);
	memory = kmalloc(bytes, GFP_KERNEL);
	if (!memory)
		return -ENOMEM;
	/* Not every release clears it. */
	memset(memory, 0xa5, bytes);

	dump_buf->metadata = metadata;
	dump_buf->dump_buf = memory;
	if (gpu_since(gpu, SINCE_CYCLES))
		dump_buf->clk_cnt_buf = memory + cycles_at;
	if (gpu_since(gpu, SINCE_BLOCK_STATES))
		dump_buf->blk_stt_buf = memory + states_at;
	kref_get(&gpu->ref);
	atomic_inc(&gpu->stats.dump_buffers);
	return 0;
}

noinline void kbase_hwcnt_dump_buffer_free(struct kbase_hwcnt_dump_buffer *dump_buf)
{
	struct sim_gpu *gpu;

	if (!dump_buf || !dump_buf->metadata)
		return;
	gpu = container_of(dump_buf->metadata, struct sim_gpu, metadata);
	if (gpu_is_foreign(gpu))
		return;

	kfree(dump_buf->dump_buf);
	dump_buf->metadata = NULL;
	dump_buf->dump_buf = NULL;
	atomic_dec(&gpu->stats.dump_buffers);
	sim_gpu_put(gpu);
}
