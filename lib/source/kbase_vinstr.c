// SPDX-License-Identifier: GPL-2.0 OR MIT
/* kbase's older reader, vinstr: 32-bit values that saturate, in a layout that the GPU implies. */
#include "kbase.h"

#define VINSTR_SETUP		0x40148008u
#define VINSTR_GET_LAYOUT	0x8004be00u
#define VINSTR_GET_BYTES	0x8004be01u
#define VINSTR_DUMP		0x4004be10u
#define VINSTR_GET_SAMPLE	0x8010be20u
#define VINSTR_PUT_SAMPLE	0x4010be21u
#define VINSTR_GET_FEATURES	0x4008beffu

/* Added to GET_SAMPLE and PUT_SAMPLE, it makes their argument longer by the cycle counts. */
#define VINSTR_WITH_CYCLES	0x00100000u

#define VINSTR_MAX_BUFFERS	32
#define VINSTR_LAYOUT_GROUPED	4

struct vinstr_setup {
	u32 buffers, front_end, core, tiler, memory;
};

struct vinstr_sample {
	u64 end_ns;
	u32 event, buffer;
	u64 cycles[2];
};

/* A bit enables four slots. */
static u32 enabled_fours(const struct kbase_source *kbase, u32 block)
{
	u32 four, fours = 0;
	u64 mask[2];

	hwcpc_kbase_enabled(kbase, block, mask);
	for (four = 0; four < 16; four++)
		if (mask[0] >> 4 * four & 0xf)
			fours |= 1u << four;
	return fours;
}

int hwcpc_vinstr_prepare(struct kbase_source *kbase, const struct hwcpc_counter_id *ids, u32 count)
{
	struct hwcpc_source *source = &kbase->source;
	struct vinstr_setup setup = { .buffers = 1 };
	u32 layout = 0, bytes = 0;
	int err;

	if (kbase->nr_groups)
		hwcpc_mali_map_grouped(&kbase->map, kbase->groups, kbase->nr_groups);
	else
		hwcpc_mali_map_flat(&kbase->map, &source->gpu, true);
	err = hwcpc_mali_layout(&source->layout, &kbase->map, ids, count, source->message);
	if (err)
		return err;
	kbase->sample_bytes = kbase->map.nr_positions * kbase->map.slots * sizeof(u32);

	/* The buffers take pages in a row, so ask for few. Old releases map only whole pages. */
	while (!kbase_since(kbase, KBASE_R31) && setup.buffers < VINSTR_MAX_BUFFERS &&
	       setup.buffers * kbase->sample_bytes % hwcpc_page_bytes())
		setup.buffers *= 2;
	kbase->source.mapping.bytes = setup.buffers * kbase->sample_bytes;
	if (!kbase_since(kbase, KBASE_R31) && source->mapping.bytes % hwcpc_page_bytes())
		return hwcpc_refuse(source->message, EOPNOTSUPP,
				    "kbase before r31 cannot map this GPU's samples with pages over 4 KiB");
	setup.front_end = enabled_fours(kbase, HWCPC_BLOCK_FRONT_END);
	setup.core = enabled_fours(kbase, HWCPC_BLOCK_CORE);
	setup.tiler = enabled_fours(kbase, HWCPC_BLOCK_TILER);
	setup.memory = enabled_fours(kbase, HWCPC_BLOCK_MEMORY);
	err = hwcpc_kbase_open_reader(kbase, VINSTR_SETUP, &setup);
	if (err)
		return err;

	err = hwcpc_port_ioctl(kbase->reader, VINSTR_GET_LAYOUT, &layout);
	if (!err)
		err = hwcpc_port_ioctl(kbase->reader, VINSTR_GET_BYTES, &bytes);
	if (err)
		return hwcpc_kbase_refused(kbase, err, "its samples' layout");
	if (bytes != kbase->sample_bytes || (layout == VINSTR_LAYOUT_GROUPED) != !!kbase->nr_groups)
		return hwcpc_refuse(source->message, EPROTO,
				    "%s dumps %u bytes in layout %u, but its cores and slices make %u",
				    source->gpu.node, bytes, layout, kbase->sample_bytes);
	return 0;
}

static int fetch_sample(struct kbase_source *kbase, struct vinstr_sample *sample)
{
	u32 longer = kbase->source.layout.nr_clocks ? VINSTR_WITH_CYCLES : 0;
	int err = hwcpc_port_ioctl(kbase->reader, VINSTR_GET_SAMPLE + longer, sample);
	u64 offset = (u64)sample->buffer * kbase->sample_bytes;

	if (!err && offset >= kbase->source.mapping.bytes)
		err = -EPROTO;
	if (!err)
		err = hwcpc_port_read(kbase->sample, kbase->source.mapping.address + offset,
				      kbase->sample_bytes);
	if (!err)
		err = hwcpc_port_ioctl(kbase->reader, VINSTR_PUT_SAMPLE + longer, sample);
	return err ? hwcpc_kbase_refused(kbase, err, "a sample") : 0;
}

static int vinstr_dump(struct hwcpc_source *source, struct hwcpc_dump *dump)
{
	struct kbase_source *kbase = to_kbase(source);
	struct vinstr_sample sample = { 0 };
	int err;

	*dump = (struct hwcpc_dump){ .cycles = kbase->cycles };
	if (!hwcpc_port_ioctl(kbase->reader, VINSTR_DUMP, NULL)) {
		err = fetch_sample(kbase, &sample);
		if (err)
			return err;
		memcpy(kbase->cycles, sample.cycles, sizeof(sample.cycles));
		dump->end_ns = sample.end_ns;
		dump->values = kbase->widened;
		dump->flags = hwcpc_mali_widen(kbase->widened, kbase->sample, &source->layout,
					       &kbase->map);
	}
	kbase_finish_dump(kbase, dump);
	return 0;
}

int hwcpc_vinstr_start(struct kbase_source *kbase)
{
	struct {
		u32 version, clocks;
	} features = { 0 };

	kbase->widened = hwcpc_zalloc(2 * (size_t)kbase->sample_bytes);
	if (!kbase->widened)
		return hwcpc_no_memory(kbase->source.message);
	/* Earlier releases forget the cycles from before a power-down. */
	if (kbase_since(kbase, KBASE_R35) &&
	    !hwcpc_port_ioctl(kbase->reader, VINSTR_GET_FEATURES, &features))
		kbase->source.layout.nr_clocks = features.clocks & 2 ? 2 : features.clocks & 1;
	kbase->source.dump = vinstr_dump;
	return 0;
}
