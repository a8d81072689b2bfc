// SPDX-License-Identifier: GPL-2.0 OR MIT
/* kbase's newer reader, kinstr_prfcnt: 64-bit values, in samples that describe themselves. */
#include "kbase.h"

#define KINSTR_ENUMERATE	0xc0108038u
#define KINSTR_SETUP		0xc0108039u
#define KINSTR_COMMAND		0x4010bf00u
#define KINSTR_GET_SAMPLE	0x8010bf01u
#define KINSTR_PUT_SAMPLE	0x4010bf10u

#define KINSTR_BUFFERS		32
#define KINSTR_SAMPLE_ERROR	(1u << 30)
#define KINSTR_MAX_SAMPLE_BYTES	(1u << 20)

enum kinstr_command { KINSTR_START = 1, KINSTR_SAMPLE_NOW = 3 };

enum kinstr_item_type {
	KINSTR_ENUM_BLOCK = 0x0000,
	KINSTR_REQUEST_MODE = 0x1000,
	KINSTR_REQUEST_ENABLE = 0x1001,
	KINSTR_META_SAMPLE = 0x2000,
	KINSTR_META_CLOCK = 0x2001,
	KINSTR_META_BLOCK = 0x2002,
};

union kinstr_list {
	struct {
		u32 item_bytes, count;
		u64 address;
	} enumeration;
	struct {
		u32 count, item_bytes;
		u64 address;
	} request;
	struct {
		u32 item_bytes, mapped_bytes;
	} reply;
};

/* An item of the enumeration, or of a request: there a mode of all zeros is manual. */
struct kinstr_item {
	u16 type, version;
	u32 pad;
	u8 block, set, pad2[2];
	u16 instances, slots;
	u64 mask[2];
};

struct kinstr_meta {
	u16 type, version;
	u32 pad;
	union {
		struct {
			u64 begin_ns, end_ns, sequence, tag;
			u32 flags;
		} sample;
		struct {
			u32 count, pad;
			u64 cycles[HWCPC_MAX_CLOCKS];
		} clock;
		struct {
			u8 type, index, set, pad;
			u32 state, offset;
		} block;
	};
};

struct kinstr_access {
	u64 sequence, offset;
};

int hwcpc_kinstr_enumerate(struct kbase_source *kbase)
{
	struct hwcpc_gpu_info *gpu = &kbase->source.gpu;
	union kinstr_list reply, list = { .enumeration = { 0 } };
	struct kinstr_item item;
	u32 i, cores;
	int err;

	err = hwcpc_port_ioctl(kbase->source.device, KINSTR_ENUMERATE, &list);
	if (err)
		return err;
	if (list.enumeration.item_bytes < sizeof(item) ||
	    (u64)list.enumeration.item_bytes * list.enumeration.count > HWCPC_SCRATCH_BYTES)
		return -EPROTO;
	list.enumeration.address = hwcpc_port_scratch(kbase->source.port);
	/* What comes back has been in user memory, so the checked numbers are kept. */
	reply = list;
	err = hwcpc_port_ioctl(kbase->source.device, KINSTR_ENUMERATE, &reply);

	for (i = 0; !err && i < list.enumeration.count; i++) {
		err = hwcpc_port_read(&item, list.enumeration.address, sizeof(item));
		list.enumeration.address += list.enumeration.item_bytes;
		if (err || item.type != KINSTR_ENUM_BLOCK || !item.slots ||
		    item.block >= HWCPC_MALI_BLOCKS)
			continue;
		if (item.instances > HWCPC_MAX_INSTANCES ||
		    (gpu->block_slots && gpu->block_slots != item.slots))
			return -EPROTO;
		kbase->nr_instances[item.block] = item.instances;
		gpu->block_slots = item.slots;
		gpu->counter_set = item.set;
	}
	if (err || !kbase->nr_instances[HWCPC_BLOCK_FRONT_END])
		return err ?: -EPROTO;

	/* The dumps follow this list, even where the properties say otherwise. */
	cores = kbase->nr_instances[HWCPC_BLOCK_CORE];
	if (cores && cores != hweight64(gpu->core_mask))
		gpu->core_mask = hwcpc_low_bits(cores);
	if (kbase->nr_instances[HWCPC_BLOCK_MEMORY])
		gpu->l2_slices = kbase->nr_instances[HWCPC_BLOCK_MEMORY];
	return 0;
}

int hwcpc_kinstr_prepare(struct kbase_source *kbase, const struct hwcpc_counter_id *ids, u32 count)
{
	struct kinstr_item items[HWCPC_MALI_BLOCKS + 2] = { { .type = KINSTR_REQUEST_MODE } };
	struct hwcpc_source *source = &kbase->source;
	struct kinstr_item *item = items + 1;
	union kinstr_list list;
	u32 block;
	int err;

	/* The first sample will give the positions. */
	kbase->map.slots = source->gpu.block_slots;
	for (block = 0; block < HWCPC_MALI_BLOCKS; block++)
		kbase->map.instances[block] = hwcpc_low_bits(kbase->nr_instances[block]);
	if (kbase->nr_instances[HWCPC_BLOCK_CORE])
		kbase->map.instances[HWCPC_BLOCK_CORE] = source->gpu.core_mask;
	err = hwcpc_mali_layout(&source->layout, &kbase->map, ids, count, source->message);
	if (err)
		return err;

	for (block = 0; block < HWCPC_MALI_BLOCKS; block++) {
		hwcpc_kbase_enabled(kbase, block, item->mask);
		if (!item->mask[0] && !item->mask[1])
			continue;
		item->type = KINSTR_REQUEST_ENABLE;
		item->block = block;
		item->set = source->gpu.counter_set;
		item++;
	}
	list.request.count = item + 1 - items;
	list.request.item_bytes = sizeof(*item);
	list.request.address = hwcpc_port_scratch(source->port);
	err = hwcpc_port_write(list.request.address, items, sizeof(items));
	if (err)
		return hwcpc_lost_memory(source->message);
	err = hwcpc_kbase_open_reader(kbase, KINSTR_SETUP, &list);
	if (err)
		return err;

	kbase->item_bytes = list.reply.item_bytes;
	kbase->source.mapping.bytes = list.reply.mapped_bytes;
	kbase->sample_bytes = list.reply.mapped_bytes / KINSTR_BUFFERS;
	if (kbase->item_bytes < sizeof(struct kinstr_meta) || kbase->item_bytes % 8 ||
	    kbase->item_bytes > kbase->sample_bytes ||
	    list.reply.mapped_bytes % (8 * KINSTR_BUFFERS) ||
	    kbase->sample_bytes > KINSTR_MAX_SAMPLE_BYTES)
		return hwcpc_kbase_refused(kbase, -EPROTO, "samples of a size that we know");
	return 0;
}

static int command(struct kbase_source *kbase, enum kinstr_command code)
{
	u64 arg[2] = { code, 0 };

	return hwcpc_port_ioctl(kbase->reader, KINSTR_COMMAND, arg);
}

/* Dumps into kbase->sample. Its blocks' offsets count from @offset bytes before it. */
static int fetch_sample(struct kbase_source *kbase, u32 *offset)
{
	struct kinstr_access access = { 0 };
	int err = command(kbase, KINSTR_SAMPLE_NOW);

	if (!err)
		err = hwcpc_port_ioctl(kbase->reader, KINSTR_GET_SAMPLE, &access);
	if (!err && access.offset > kbase->source.mapping.bytes - kbase->sample_bytes)
		err = -EPROTO;
	if (!err)
		err = hwcpc_port_read(kbase->sample, kbase->source.mapping.address + access.offset,
				      kbase->sample_bytes);
	if (!err)
		err = hwcpc_port_ioctl(kbase->reader, KINSTR_PUT_SAMPLE, &access);
	*offset = access.offset;
	return err ? hwcpc_kbase_refused(kbase, err, "a sample") : 0;
}

/* The item after @item, or the first after NULL; NULL after the last. */
static const struct kinstr_meta *next_item(const struct kbase_source *kbase,
					   const struct kinstr_meta *item)
{
	size_t at = item ? (const u8 *)item - (const u8 *)kbase->sample + kbase->item_bytes : 0;

	item = (const struct kinstr_meta *)((const u8 *)kbase->sample + at);
	return at + kbase->item_bytes <= kbase->sample_bytes && item->type ? item : NULL;
}

#define for_each_item(item, kbase) \
	for ((item) = next_item(kbase, NULL); item; (item) = next_item(kbase, item))

static int kinstr_dump(struct hwcpc_source *source, struct hwcpc_dump *dump)
{
	struct kbase_source *kbase = to_kbase(source);
	u32 offset, position, block_bytes = source->layout.stride * sizeof(u64);
	const struct kinstr_meta *item;
	int err = fetch_sample(kbase, &offset);

	if (err)
		return err;
	*dump = (struct hwcpc_dump){ .cycles = kbase->cycles, .states = kbase->states };
	for_each_item(item, kbase) {
		if (item->type == KINSTR_META_BLOCK) {
			position = (item->block.offset - offset - kbase->values_at) / block_bytes;
			if (position < HWCPC_MAX_ROWS)
				kbase->states[position] = item->block.state;
		} else if (item->type == KINSTR_META_CLOCK) {
			memcpy(kbase->cycles, item->clock.cycles, sizeof(kbase->cycles));
		} else if (item->type == KINSTR_META_SAMPLE &&
			   !(item->sample.flags & KINSTR_SAMPLE_ERROR)) {
			dump->end_ns = item->sample.end_ns;
			dump->values = (u64 *)((u8 *)kbase->sample + kbase->values_at);
		}
	}
	kbase_finish_dump(kbase, dump);
	return 0;
}

/* Learns from a sample where each block lies. Blocks come in the order of their instances. */
static bool place_blocks(struct kbase_source *kbase, u32 offset)
{
	u32 block, at, block_bytes = ALIGN(kbase->map.slots, 64) * sizeof(u64);
	struct hwcpc_mali_map *map = &kbase->map;
	u64 mask[2], left[HWCPC_MALI_BLOCKS];
	const struct kinstr_meta *item;

	memcpy(left, map->instances, sizeof(left));
	for_each_item(item, kbase) {
		if (item->type == KINSTR_META_CLOCK)
			kbase->source.layout.nr_clocks = item->clock.count;
		if (item->type != KINSTR_META_BLOCK || item->block.type >= HWCPC_MALI_BLOCKS)
			continue;

		block = item->block.type;
		at = item->block.offset - offset;
		if (!map->nr_positions)
			kbase->values_at = at;
		if (!left[block] || at % 8 || at < kbase->values_at ||
		    (u64)at + block_bytes > kbase->sample_bytes ||
		    (at - kbase->values_at) % block_bytes)
			return false;
		at = (at - kbase->values_at) / block_bytes;
		if (at < map->nr_positions || at >= HWCPC_MAX_ROWS)
			return false;
		map->positions[block][__ffs64(left[block])] = at;
		map->nr_positions = at + 1;
		left[block] &= left[block] - 1;
	}
	for (block = 0; block < HWCPC_MALI_BLOCKS; block++) {
		hwcpc_kbase_enabled(kbase, block, mask);
		if (left[block] && (mask[0] || mask[1]))
			return false;
	}
	return kbase->source.layout.nr_clocks <= HWCPC_MAX_CLOCKS;
}

int hwcpc_kinstr_start(struct kbase_source *kbase)
{
	int err = command(kbase, KINSTR_START);
	u32 offset;

	if (err)
		return hwcpc_kbase_refused(kbase, err, "to start counting");
	err = fetch_sample(kbase, &offset);
	if (err)
		return err;
	if (!place_blocks(kbase, offset))
		return hwcpc_kbase_refused(kbase, -EPROTO, "a sample of the blocks that it listed");

	hwcpc_mali_place(&kbase->source.layout, &kbase->map);
	kbase->source.layout.stride = ALIGN(kbase->map.slots, 64);
	kbase->source.dump = kinstr_dump;
	return 0;
}
