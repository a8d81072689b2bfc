// SPDX-License-Identifier: GPL-2.0 OR MIT
/* KGSL's device node: what the GPU is, and the reservation of its counters. */
#include "kgsl.h"

#define KGSL_GET_PROPERTY	0xc0000902u
#define KGSL_GET		0xc0140938u
#define KGSL_PUT		0x40100939u
#define KGSL_QUERY		0xc000093au

#define PROPERTY_DEVICE_INFO	0x01
#define PROPERTY_MODEL		0x29

#define SLOT_FREE		0xffffffffu
#define SLOT_WITHHELD		0xfffffffeu
#define MAX_SLOTS		64

/* Well inside the 80 ms after which the driver lets the GPU sleep, and some counters clear. */
#define DRAIN_NS		(20 * HWCPC_MS)

static int get_property(struct hwcpc_source *source, u32 property, void *value, u32 bytes)
{
	u64 scratch = hwcpc_port_scratch(source->port);
	struct hwcpc_argument arg = hwcpc_argument();
	int err;

	hwcpc_argument_u32(&arg, property);
	hwcpc_argument_long(&arg, scratch);
	hwcpc_argument_long(&arg, bytes);
	err = hwcpc_argument_ioctl(&arg, source->device, KGSL_GET_PROPERTY);
	return err ?: hwcpc_port_read(value, scratch, bytes);
}

/* Gives the number of the group's slots, and puts what each counts in @slots. */
static u32 query(struct hwcpc_source *source, u32 group, u32 slots[MAX_SLOTS])
{
	u64 scratch = hwcpc_port_scratch(source->port);
	struct hwcpc_argument arg = hwcpc_argument();
	u32 at, count;

	hwcpc_argument_u32(&arg, group);
	hwcpc_argument_long(&arg, scratch);
	hwcpc_argument_u32(&arg, MAX_SLOTS);
	at = arg.nr_words;
	arg.nr_words += 3;
	if (hwcpc_argument_ioctl(&arg, source->device, KGSL_QUERY))
		return 0;
	count = arg.words[at] < MAX_SLOTS ? arg.words[at] : MAX_SLOTS;
	return hwcpc_port_read(slots, scratch, count * sizeof(*slots)) ? 0 : count;
}

static int kgsl_open(struct hwcpc_source *source)
{
	bool narrow = hwcpc_port_is_32bit();
	struct hwcpc_gpu_info *gpu = &source->gpu;
	char model[sizeof(gpu->model)];
	u32 info[10] = { 0 }, slots[MAX_SLOTS];
	int err = get_property(source, PROPERTY_DEVICE_INFO, info, narrow ? 24 : 40);

	if (err)
		return hwcpc_refuse(source->message, -err, "%s gives no chip id (error %d)",
				    gpu->node, -err);
	gpu->gpu_id = info[1];
	if (!get_property(source, PROPERTY_MODEL, model, sizeof(model)))
		snprintf(gpu->model, sizeof(gpu->model), "%.*s", (int)sizeof(model) - 1, model);
	hwcpc_source_add_property(source, 0, info[0]);
	hwcpc_source_add_property(source, 1, info[1]);
	hwcpc_source_add_property(source, 2, info[2]);
	hwcpc_source_add_property(source, 3, narrow ? info[3] : info[4] | (u64)info[5] << 32);
	hwcpc_source_add_property(source, 4, narrow ? info[5] : info[8] | (u64)info[9] << 32);

	to_kgsl(source)->generation = hwcpc_adreno_generation(gpu->gpu_id);
	if (!query(source, HWCPC_ADRENO_BV_CP, slots))
		gpu->flags |= HWCPC_GPU_NO_BV;
	source->interface = "kgsl";
	source->keeps_awake = true;
	source->drain_ns = DRAIN_NS;
	return 0;
}

/* Keeps kgsl->entries in the layout's order, with each counter once. */
static void insert(struct kgsl_source *kgsl, u32 group, u32 countable)
{
	struct kgsl_entry *entry = kgsl->entries, *end = entry + kgsl->count;

	while (entry < end && (entry->group < group ||
			       (entry->group == group && entry->countable < countable)))
		entry++;
	if (entry < end && entry->group == group && entry->countable == countable)
		return;
	memmove(entry + 1, entry, (end - entry) * sizeof(*entry));
	*entry = (struct kgsl_entry){ group, countable, 0 };
	kgsl->count++;
}

static int take_ids(struct kgsl_source *kgsl, const struct hwcpc_counter_id *ids, u32 count)
{
	u32 i, group;

	for (i = 0; i < count; i++) {
		group = ids[i].block - HWCPC_BLOCK_ADRENO;
		if (!hwcpc_adreno_group_name(group))
			return hwcpc_refuse(kgsl->source.message, EINVAL,
					    "this GPU has no block of type %u", ids[i].block);
		/* The driver would take it for its own mark of a free or withheld slot. */
		if (ids[i].countable >= SLOT_WITHHELD)
			return hwcpc_refuse(kgsl->source.message, EINVAL, "%u is not a countable",
					    ids[i].countable);
		insert(kgsl, group, ids[i].countable);
	}
	return 0;
}

static int reserve(struct kgsl_source *kgsl, const struct kgsl_entry *entry, u32 command)
{
	u32 arg[5] = { entry->group, entry->countable };

	return hwcpc_port_ioctl(kgsl->source.device, command, arg);
}

static bool is_wanted(const struct kgsl_source *kgsl, u32 group, u32 countable)
{
	const struct kgsl_entry *entry = kgsl->entries;

	for (; entry < kgsl->entries + kgsl->count; entry++)
		if (entry->group == group && entry->countable == countable)
			return true;
	return false;
}

/* The driver says EBUSY both for a group that is full and for one that this chip lacks. */
static int explain(struct kgsl_source *kgsl, const struct kgsl_entry *refused, int err)
{
	const char *name = hwcpc_adreno_group_name(refused->group);
	u32 i, nr_slots, slots[MAX_SLOTS], wanted = 0, taken = 0;
	char *message = kgsl->source.message;

	if (err == -EFAULT)
		return hwcpc_lost_memory(message);
	nr_slots = query(&kgsl->source, refused->group, slots);
	if (!nr_slots && (err == -EBUSY || err == -EINVAL))
		return hwcpc_refuse(message, ENOENT,
				    "this GPU has no group %s: leave its counters out", name);
	if (err != -EBUSY)
		return hwcpc_refuse(message, -err, "%s refused countable %u of group %s (error %d)",
				    kgsl->source.gpu.node, refused->countable, name, -err);

	for (i = 0; i < kgsl->count; i++)
		wanted += kgsl->entries[i].group == refused->group;
	for (i = 0; i < nr_slots; i++)
		taken += slots[i] != SLOT_FREE && !is_wanted(kgsl, refused->group, slots[i]);
	if (!taken)
		return hwcpc_refuse(message, EBUSY,
				    "group %s has %u slots, and %u counters need one: choose fewer",
				    name, nr_slots, wanted);
	return hwcpc_refuse(message, EBUSY,
			    "group %s has %u slots, of which the driver or other programs hold %u, and %u counters need one: choose fewer, or stop the other profiler",
			    name, nr_slots, taken, wanted);
}

/* All or nothing, unless they are @optional: then those that find no slot are left out. */
static int reserve_all(struct kgsl_source *kgsl, bool optional)
{
	u32 i, held = 0;
	int err = 0;

	for (i = 0; !err && i < kgsl->count; i++) {
		err = reserve(kgsl, &kgsl->entries[i], KGSL_GET);
		if (!err)
			kgsl->entries[held++] = kgsl->entries[i];
		else if (optional && err == -EBUSY && (held || i + 1 < kgsl->count))
			err = 0;
		else
			err = explain(kgsl, &kgsl->entries[i], err);
	}
	/* Closing the file would do it too, but a file that was handed over can have other holders. */
	for (i = 0; err && i < held; i++)
		reserve(kgsl, &kgsl->entries[i], KGSL_PUT);
	kgsl->count = held;
	return err;
}

static void lay_out(struct kgsl_source *kgsl)
{
	struct hwcpc_layout *layout = &kgsl->source.layout;
	u32 i;

	for (i = 0; i < kgsl->count; i++) {
		if (!i || kgsl->entries[i].group != kgsl->entries[i - 1].group)
			layout->blocks[layout->nr_blocks++] = (struct hwcpc_layout_block){
				HWCPC_BLOCK_ADRENO + kgsl->entries[i].group, 0, 1
			};
		layout->blocks[layout->nr_blocks - 1].nr_countables++;
		layout->countables[i] = kgsl->entries[i].countable;
	}
	layout->nr_countables = kgsl->count;
	layout->nr_rows = layout->nr_blocks;
}

static int kgsl_prepare(struct hwcpc_source *source, const struct hwcpc_counter_id *ids, u32 count)
{
	struct kgsl_source *kgsl = to_kgsl(source);
	bool defaults = !count;
	struct hwcpc_counter_id usual[HWCPC_ADRENO_MAX_DEFAULTS];
	int err;

	if (defaults) {
		count = hwcpc_adreno_defaults(source->gpu.gpu_id, usual);
		ids = usual;
	}
	if (!count)
		return hwcpc_refuse(source->message, EINVAL,
				    "the Adreno with chip id %#010llx is not known, so it has no default counters: name some by position, as in 'hwcpc record -e CP.0'",
				    source->gpu.gpu_id);
	/* Reserving would succeed with the gate closed, and wake the GPU for nothing. */
	err = take_ids(kgsl, ids, count) ?: hwcpc_kgsl_check_gate(kgsl) ?:
	      reserve_all(kgsl, defaults);
	if (!err)
		lay_out(kgsl);
	return err;
}

/* Closing the device gives the slots back. */
const struct hwcpc_source_driver hwcpc_kgsl_driver = {
	.bytes = sizeof(struct kgsl_source),
	.id = HWCPC_DRIVER_KGSL,
	.name = "KGSL",
	.nodes = { "/dev/kgsl-3d", 0, 1, NULL },
	.ioctl_name = "kgsl_ioctl",
	.max_hz_path = KGSL_SYSFS "gpu_available_frequencies",
	.open = kgsl_open,
	.prepare = kgsl_prepare,
	.start = hwcpc_kgsl_start,
};
