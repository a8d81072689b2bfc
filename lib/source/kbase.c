// SPDX-License-Identifier: GPL-2.0 OR MIT
/* kbase's device node: the handshake, the GPU's properties, and the choice of reader. */
#include "kbase.h"

#define KBASE_VERSION_JM	0xc0048000u
#define KBASE_VERSION_CSF	0xc0048034u
#define KBASE_SET_FLAGS		0x40048001u
#define KBASE_GET_PROPERTIES	0x40108003u
#define KBASE_GET_RELEASE	0x4010800du

#define KBASE_MONITOR_ONLY	2
#define KBASE_SUPPORTED		"10.6 to 11.47 (job manager) and 1.0 to 1.38 (CSF)"

enum kbase_property {
	PROPERTY_MAX_KHZ = 6,
	PROPERTY_L2_LOG2_BYTES = 14,
	PROPERTY_L2_SLICES = 15,
	PROPERTY_SHADER_PRESENT = 25,
	PROPERTY_L2_FEATURES = 29,
	PROPERTY_CORE_FEATURES = 30,
	PROPERTY_GPU_ID = 55,
	PROPERTY_THREAD_FEATURES = 59,
	PROPERTY_CORE_GROUPS = 62,
	PROPERTY_GROUP_0 = 64,
};

struct kbase_buffer {
	u64 address;
	u32 bytes;
	u32 zero;
};

static struct kbase_buffer scratch_buffer(const struct kbase_source *kbase)
{
	return (struct kbase_buffer){ hwcpc_port_scratch(kbase->source.port), HWCPC_SCRATCH_BYTES, 0 };
}

int hwcpc_kbase_refused(struct kbase_source *kbase, int err, const char *what)
{
	const struct hwcpc_gpu_info *gpu = &kbase->source.gpu;

	if (err == -EFAULT)
		return hwcpc_lost_memory(kbase->source.message);
	if (kbase_since(kbase, KBASE_UNSEEN) && err != -ENOMEM)
		return hwcpc_refuse(kbase->source.message, EPROTONOSUPPORT,
				    "%s has kbase interface %u.%u and refused %s (error %d); hwcpc supports %s",
				    gpu->node, gpu->uapi_major, gpu->uapi_minor, what, -err,
				    KBASE_SUPPORTED);
	return hwcpc_refuse(kbase->source.message, -err, "%s refused %s (error %d)", gpu->node,
			    what, -err);
}

static int handshake(struct kbase_source *kbase)
{
	struct hwcpc_gpu_info *gpu = &kbase->source.gpu;
	u32 flags = KBASE_MONITOR_ONLY;
	/* Offered a version that it does not have, the driver answers with its own. */
	u16 version[2] = { 0, 0 };
	int err, csf_err = 0;

	err = hwcpc_port_ioctl(kbase->source.device, KBASE_VERSION_JM, version);
	if (err) {
		gpu->flags |= HWCPC_GPU_CSF;
		csf_err = hwcpc_port_ioctl(kbase->source.device, KBASE_VERSION_CSF, version);
	}
	if (csf_err == -EFAULT)
		return hwcpc_lost_memory(kbase->source.message);
	/* kbase says this to a second check, as to the check of the other kind of GPU. */
	if (err == -EPERM && csf_err == -EPERM)
		return hwcpc_refuse(kbase->source.message, EBUSY,
				    "this descriptor of %s has been used: hand over a newly opened one",
				    gpu->node);
	if (csf_err)
		return hwcpc_refuse(kbase->source.message, EPROTONOSUPPORT,
				    "%s gives no kbase interface version; hwcpc supports %s",
				    gpu->node, KBASE_SUPPORTED);
	gpu->uapi_major = version[0];
	gpu->uapi_minor = version[1];
	err = hwcpc_port_ioctl(kbase->source.device, KBASE_SET_FLAGS, &flags);
	return err ? hwcpc_kbase_refused(kbase, err, "a context") : 0;
}

static void take_property(struct kbase_source *kbase, u32 property, u64 value)
{
	struct hwcpc_gpu_info *gpu = &kbase->source.gpu;

	hwcpc_source_add_property(&kbase->source, property, value);
	switch (property) {
	case PROPERTY_MAX_KHZ:
		gpu->max_khz = value;
		break;
	case PROPERTY_L2_LOG2_BYTES:
		gpu->l2_slice_bytes = hwcpc_mali_power_of_two(value);
		break;
	case PROPERTY_L2_SLICES:
		gpu->l2_slices = value;
		break;
	case PROPERTY_L2_FEATURES:
		gpu->bus_bits = hwcpc_mali_power_of_two(value >> 24 & 0xff);
		break;
	case PROPERTY_CORE_FEATURES:
		gpu->core_features = value;
		break;
	case PROPERTY_THREAD_FEATURES:
		gpu->thread_features = value;
		break;
	case PROPERTY_GPU_ID:
		gpu->gpu_id = value;
		break;
	case PROPERTY_CORE_GROUPS:
		kbase->nr_groups = value < KBASE_MAX_GROUPS ? value : KBASE_MAX_GROUPS;
		break;
	/* Some drivers put the cores in a group that they do not count. */
	case PROPERTY_GROUP_0 ... PROPERTY_GROUP_0 + KBASE_MAX_GROUPS - 1:
		kbase->groups[property - PROPERTY_GROUP_0] = value;
		gpu->core_mask |= value;
		break;
	case PROPERTY_SHADER_PRESENT:
		gpu->core_mask |= value;
		break;
	default:
		break;
	}
}

/* A property is a 32-bit key, whose two low bits give the size of the value that follows. */
static int read_properties(struct kbase_source *kbase)
{
	struct kbase_buffer buffer = scratch_buffer(kbase);
	int err, bytes = hwcpc_port_ioctl(kbase->source.device, KBASE_GET_PROPERTIES, &buffer);
	u64 at = buffer.address;

	for (err = bytes < 0 ? bytes : 0; !err && at + sizeof(u32) < buffer.address + bytes;) {
		u64 value = 0;
		u32 key = 0;

		err = hwcpc_port_read(&key, at, sizeof(key));
		if (!err)
			err = hwcpc_port_read(&value, at + sizeof(key), 1u << (key & 3));
		take_property(kbase, key >> 2, value);
		at += sizeof(key) + (1u << (key & 3));
	}
	return err ? hwcpc_kbase_refused(kbase, err, "the GPU's properties") : 0;
}

/* Only people read it, so a driver that gives none is served all the same. */
static void read_release(struct kbase_source *kbase)
{
	struct kbase_buffer buffer = scratch_buffer(kbase);
	int bytes = hwcpc_port_ioctl(kbase->source.device, KBASE_GET_RELEASE, &buffer);
	char text[sizeof(kbase->source.gpu.release)] = "";

	if (bytes > 0 && !hwcpc_port_read(text, buffer.address, sizeof(text) - 1))
		snprintf(kbase->source.gpu.release, sizeof(text), "%.*s", bytes, text);
}

static void describe_groups(struct kbase_source *kbase)
{
	struct hwcpc_gpu_info *gpu = &kbase->source.gpu;
	u32 group;

	gpu->l2_slices = kbase->nr_groups;
	gpu->core_mask = 0;
	for (group = 0; group < kbase->nr_groups; group++) {
		/* The virtualizer counts no core past the fourth. They must not pass for idle. */
		if (kbase_since(kbase, KBASE_R16))
			kbase->groups[group] &= 0xf;
		gpu->core_mask |= kbase->groups[group];
	}
}

static int choose_reader(struct kbase_source *kbase)
{
	struct hwcpc_gpu_info *gpu = &kbase->source.gpu;
	/* Before r42 kinstr_prfcnt can lose samples, but only it shows 128 slots. */
	bool listed = kbase_since(kbase, KBASE_R35) && !hwcpc_kinstr_enumerate(kbase);

	kbase->kinstr = listed && (kbase_since(kbase, KBASE_R42) || gpu->block_slots > 64);
	if (kbase->source.options & HWCPC_SOURCE_VINSTR && !kbase_since(kbase, KBASE_R45))
		kbase->kinstr = false;
	kbase->source.interface = kbase->kinstr ? "kinstr_prfcnt" : "vinstr";
	if (!kbase->kinstr)
		gpu->block_slots = 64;

	if (hwcpc_mali_is_grouped(gpu->gpu_id))
		describe_groups(kbase);
	else
		kbase->nr_groups = 0;
	return hwcpc_mali_check(gpu, kbase->source.message);
}

static int kbase_open(struct hwcpc_source *source)
{
	struct kbase_source *kbase = to_kbase(source);
	int err;

	err = handshake(kbase);
	if (!err)
		err = read_properties(kbase);
	if (err)
		return err;
	read_release(kbase);
	source->keeps_awake = !kbase_since(kbase, KBASE_R16);
	return choose_reader(kbase);
}

void hwcpc_kbase_enabled(const struct kbase_source *kbase, u32 block, u64 mask[2])
{
	const struct hwcpc_layout *layout = &kbase->source.layout;
	const u32 *countables = layout->countables;
	u32 entry, i;

	mask[0] = 0;
	mask[1] = 0;
	/* It tells an idle GPU from one whose work the chosen counters do not see. */
	if (block == HWCPC_BLOCK_FRONT_END) {
		mask[0] = hwcpc_low_bits(kbase->map.slots);
		mask[1] = kbase->map.slots > 64 ? hwcpc_low_bits(kbase->map.slots - 64) : 0;
	}
	for (entry = 0; entry < layout->nr_blocks; entry++) {
		u32 count = layout->blocks[entry].nr_countables;

		for (i = 0; layout->blocks[entry].block == block && i < count; i++)
			mask[countables[i] / 64] |= BIT_ULL(countables[i] % 64);
		countables += count;
	}
}

int hwcpc_kbase_open_reader(struct kbase_source *kbase, u32 command, void *arg)
{
	int err = hwcpc_port_ioctl(kbase->source.device, command, arg);

	if (err >= 0)
		err = hwcpc_port_adopt(kbase->source.port, err, kbase_reader_name(kbase),
				       &kbase->reader);
	return err ? hwcpc_kbase_refused(kbase, err, "a counter reader") : 0;
}

/*
 * kbase stops the counters for a moment whenever a reader comes or goes, and tells nobody. So each
 * GPU has a count of our own changes: those under way in its low bits, those made above them.
 */
#define CHANGES_UNDER_WAY	0xff
#define CHANGE_BEGINS		1
#define CHANGE_ENDS		CHANGES_UNDER_WAY

static int note_change(struct kbase_source *kbase, int step)
{
	static atomic_t changes[HWCPC_MAX_GPUS];

	kbase->changes = &changes[kbase->source.gpu.index];
	return atomic_add_return(step, kbase->changes);
}

void hwcpc_kbase_flag_changes(struct kbase_source *kbase, struct hwcpc_dump *dump)
{
	int changes = atomic_read(kbase->changes);

	/* The stop may have come just before this dump's end, or just after it. */
	if (changes != kbase->seen_changes)
		kbase->suspect_dumps = 2;
	kbase->seen_changes = changes & ~CHANGES_UNDER_WAY;
	kbase->suspect_dumps--;
	/* Even if idle or off: a job can fall wholly within the stop, which kbase reports as off. */
	dump->flags |= HWCPC_SAMPLE_RESET;
}

static int kbase_prepare(struct hwcpc_source *source, const struct hwcpc_counter_id *ids, u32 count)
{
	struct kbase_source *kbase = to_kbase(source);
	int err;

	note_change(kbase, CHANGE_BEGINS);
	err = kbase->kinstr ? hwcpc_kinstr_prepare(kbase, ids, count) :
			      hwcpc_vinstr_prepare(kbase, ids, count);
	note_change(kbase, CHANGE_ENDS);
	if (err)
		return err;
	source->mapping.file = kbase->reader;
	kbase->sample = hwcpc_zalloc(kbase->sample_bytes);
	return kbase->sample ? 0 : hwcpc_no_memory(source->message);
}

static int kbase_start(struct hwcpc_source *source)
{
	struct kbase_source *kbase = to_kbase(source);
	int err;

	note_change(kbase, CHANGE_BEGINS);
	err = kbase->kinstr ? hwcpc_kinstr_start(kbase) : hwcpc_vinstr_start(kbase);
	kbase->seen_changes = note_change(kbase, CHANGE_ENDS) & ~CHANGES_UNDER_WAY;
	return err;
}

static void kbase_close(struct hwcpc_source *source)
{
	struct kbase_source *kbase = to_kbase(source);

	if (kbase->reader) {
		note_change(kbase, CHANGE_BEGINS);
		hwcpc_port_close(kbase->reader);
		note_change(kbase, CHANGE_ENDS);
	}
	hwcpc_free(kbase->sample);
	hwcpc_free(kbase->widened);
}

const struct hwcpc_source_driver hwcpc_kbase_driver = {
	.bytes = sizeof(struct kbase_source),
	.id = HWCPC_DRIVER_KBASE,
	.name = "kbase",
	/* It takes a new number each time that it is bound. */
	.nodes = { "/dev/mali", 0, 256, NULL },
	.ioctl_name = "kbase_ioctl",
	.open = kbase_open,
	.prepare = kbase_prepare,
	.start = kbase_start,
	.close = kbase_close,
};
