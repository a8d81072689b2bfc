// SPDX-License-Identifier: GPL-2.0
/* Shares one set of counters among clients, each of which sees the counts since its last dump. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "gpu.h"

#define ABSENT_CORE 0xdeadbeef
#define DISABLED_COUNTER 0x0badc0de

static int hwcnt_dump_hardware(struct sim_gpu *gpu)
{
	struct kbase_hwcnt_virtualizer *hvirt = &gpu->hvirt;
	struct kbase_hwcnt_virtualizer_client *hvcli;
	u8 states[MAX_BLOCKS];
	u64 time_ns;
	int err;

	err = sim_hardware_dump(gpu, hvirt->totals, states, &time_ns);
	if (err)
		return err;

	hvirt->last_dump_ns = time_ns;
	list_for_each_entry(hvcli, &hvirt->clients, node)
		for (unsigned int i = 0; i < gpu->block_count; i++)
			hvcli->states[i] |= states[i];
	return 0;
}

/* Writes a block as it is before a reader has cleaned it up. */
static void fill_block(const struct kbase_hwcnt_virtualizer_client *hvcli, unsigned int index,
		       void *values)
{
	const struct sim_gpu *gpu = hvcli->gpu;
	const struct sim_block *block = &gpu->blocks[index];
	const unsigned int slots = gpu->shape.slots, first = index * slots;
	const u64 header[HEADER_SLOTS] = { (u32)gpu->hvirt.last_dump_ns, 1, U32_MAX };
	const bool wide = gpu_since(gpu, SINCE_WIDE_VALUES);
	const bool dumped = hvcli->states[index] & STATE_NORMAL;

	for (unsigned int slot = 0, i = first; slot < slots; slot++, i++) {
		u64 value = gpu->hvirt.totals[i] - hvcli->totals[i];

		if (!dumped)
			value = 0;
		else if (!block->present)
			value = ABSENT_CORE;
		else if (slot < HEADER_SLOTS)
			value = header[slot];
		else if (!hwcnt_slot_enabled(&hvcli->enable_map, block->type, slot))
			value = DISABLED_COUNTER;

		if (wide)
			((u64 *)values)[i] = value;
		else
			((u32 *)values)[i] = min_t(u64, value, U32_MAX);
	}
}

static void fill_buffer(const struct kbase_hwcnt_virtualizer_client *hvcli,
			struct kbase_hwcnt_dump_buffer *dump_buf)
{
	const struct sim_gpu *gpu = hvcli->gpu;

	for (unsigned int i = 0; i < gpu->block_count; i++) {
		if (!hwcnt_block_enabled(&hvcli->enable_map, gpu->blocks[i].type))
			continue;
		fill_block(hvcli, i, dump_buf->dump_buf);
		if (gpu_since(gpu, SINCE_BLOCK_STATES))
			dump_buf->blk_stt_buf[i] = hvcli->states[i];
	}
	for (unsigned int clock = 0, i = gpu_slots(gpu); clock < gpu->shape.clocks; clock++, i++)
		dump_buf->clk_cnt_buf[clock] = gpu->hvirt.totals[i] - hvcli->totals[i];
}

static void begin_interval(struct kbase_hwcnt_virtualizer_client *hvcli)
{
	const struct sim_gpu *gpu = hvcli->gpu;

	hvcli->begin_ns = gpu->hvirt.last_dump_ns;
	memcpy(hvcli->totals, gpu->hvirt.totals, gpu_totals(gpu) * sizeof(u64));
	memset(hvcli->states, 0, sizeof(hvcli->states));
}

static void end_interval(struct kbase_hwcnt_virtualizer_client *hvcli, u64 *begin_ns, u64 *end_ns,
			 struct kbase_hwcnt_dump_buffer *dump_buf)
{
	if (dump_buf)
		fill_buffer(hvcli, dump_buf);
	*begin_ns = hvcli->begin_ns;
	*end_ns = hvcli->gpu->hvirt.last_dump_ns;
	begin_interval(hvcli);
}

struct kbase_hwcnt_virtualizer_client *
kbase_hwcnt_virtualizer_client_create(struct sim_gpu *gpu, const struct kbase_hwcnt_enable_map *map,
				      const struct kbase_hwcnt_dump_buffer *reader_buf)
{
	struct kbase_hwcnt_virtualizer_client *hvcli = kzalloc(sizeof(*hvcli), GFP_KERNEL);
	struct kbase_hwcnt_virtualizer *hvirt = &gpu->hvirt;
	int err = -ENOMEM;

	if (!hvcli)
		return ERR_PTR(err);
	hvcli->totals = kvcalloc(gpu_totals(gpu), sizeof(u64), GFP_KERNEL);
	if (!hvcli->totals)
		goto free_client;

	hvcli->gpu = gpu;
	hvcli->reader_buf = reader_buf;
	hvcli->hvirt = gpu_pointer(gpu, POINTER_CLIENT_VIRTUALIZER, hvirt);
	hvcli->enable_map = *map;
	hvcli->enable_map.metadata = gpu_pointer(gpu, POINTER_CLIENT_METADATA, &gpu->metadata);

	mutex_lock(&hvirt->lock);
	if (list_empty(&hvirt->clients))
		sim_hardware_enable(gpu);
	err = hwcnt_dump_hardware(gpu);
	if (!err) {
		begin_interval(hvcli);
		list_add(&hvcli->node, &hvirt->clients);
	}
	mutex_unlock(&hvirt->lock);
	if (!err)
		return hvcli;

	kvfree(hvcli->totals);
free_client:
	kfree(hvcli);
	return ERR_PTR(err);
}

void kbase_hwcnt_virtualizer_client_destroy(struct kbase_hwcnt_virtualizer_client *hvcli)
{
	struct sim_gpu *gpu = hvcli->gpu;

	mutex_lock(&gpu->hvirt.lock);
	list_del(&hvcli->node);
	if (!list_empty(&gpu->hvirt.clients))
		hwcnt_dump_hardware(gpu);
	mutex_unlock(&gpu->hvirt.lock);

	kvfree(hvcli->totals);
	kfree_sensitive(hvcli);
}

int kbase_hwcnt_virtualizer_client_set_counters(struct kbase_hwcnt_virtualizer_client *hvcli,
						const struct kbase_hwcnt_enable_map *map,
						u64 *ts_start_ns, u64 *ts_end_ns,
						struct kbase_hwcnt_dump_buffer *dump_buf)
{
	struct sim_gpu *gpu = hvcli->gpu;
	int err;

	mutex_lock(&gpu->hvirt.lock);
	err = hwcnt_dump_hardware(gpu);
	if (!err) {
		end_interval(hvcli, ts_start_ns, ts_end_ns, dump_buf);
		memcpy(hvcli->enable_map.bits, map->bits, sizeof(map->bits));
	}
	mutex_unlock(&gpu->hvirt.lock);
	return err;
}

/* Where a real driver could only crash or give nonsense, say what the caller did wrong. */
static bool direct_dump_is_wrong(const struct sim_gpu *gpu)
{
	bool known = gpu_since(gpu, SINCE_VIRTUALIZER) && !gpu_since(gpu, SINCE_UNKNOWN_LAYOUT);

	return WARN(!known, "%s: direct dump on a release with another layout\n", gpu->name) ||
	       WARN(gpu->corrupt, "%s: direct dump through corrupt pointers\n", gpu->name);
}

noinline int kbase_hwcnt_virtualizer_client_dump(struct kbase_hwcnt_virtualizer_client *hvcli,
						 u64 *ts_start_ns, u64 *ts_end_ns,
						 struct kbase_hwcnt_dump_buffer *dump_buf)
{
	struct kbase_hwcnt_virtualizer *hvirt;
	struct sim_gpu *gpu;
	bool direct;
	int err = 0;

	if (!hvcli || !ts_start_ns || !ts_end_ns)
		return -EINVAL;
	gpu = hvcli->gpu;
	if (WARN(!gpu || hvcli->freed, "dump of a freed client\n") || gpu_is_foreign(gpu))
		return -EINVAL;
	direct = dump_buf && dump_buf != hvcli->reader_buf;
	if ((direct && direct_dump_is_wrong(gpu)) ||
	    (dump_buf && dump_buf->metadata != &gpu->metadata))
		return -EINVAL;

	hvirt = &gpu->hvirt;
	mutex_lock(&hvirt->lock);
	/* Just after another client's dump, a client gets the counts up to that one. */
	if (hvirt->last_dump_ns == hvcli->begin_ns ||
	    ktime_get_raw_ns() - hvirt->last_dump_ns >= hvirt->dump_threshold_ns)
		err = hwcnt_dump_hardware(gpu);
	if (!err)
		end_interval(hvcli, ts_start_ns, ts_end_ns, dump_buf);
	atomic_inc(direct ? &gpu->stats.direct_dumps : &gpu->stats.reader_dumps);
	mutex_unlock(&hvirt->lock);
	return err;
}
