// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The source for panfrost, Linux's own driver for job-manager Malis. */
#include "argument.h"
#include "mali.h"

#define DRM_VERSION		0xc0006400u
#define PANFROST_GET_PARAM	0xc0106444u
#define PANFROST_ENABLE		0x40086446u
#define PANFROST_DUMP		0x40086447u

#define MAX_POSITIONS		(2 + 16 + HWCPC_MAX_INSTANCES)
#define SLOTS			64
/* The two clocks are not read at one moment. */
#define SHORTEST_SUSPEND_NS	(500 * HWCPC_MS)

enum panfrost_param {
	PARAM_PRODUCT = 0,
	PARAM_REVISION = 1,
	PARAM_CORES = 2,
	PARAM_L2_PRESENT = 4,
	PARAM_L2_FEATURES = 8,
	PARAM_CORE_FEATURES = 9,
	PARAM_MEM_FEATURES = 11,
	PARAM_THREAD_FEATURES = 13,
	NR_PARAMS = 64
};

struct panfrost_source {
	struct hwcpc_source source;
	bool failed;		/* the last dump did */
	u64 suspended_ns;	/* the machine's time in suspend, as of then */
	struct hwcpc_mali_map map;
	u32 raw[MAX_POSITIONS * SLOTS];
	u64 values[MAX_POSITIONS * SLOTS];
};

#define to_panfrost(pointer) container_of(pointer, struct panfrost_source, source)

/* Every DRM driver has the same entry point, and its own meanings for our other ioctls. */
static int check_name(struct hwcpc_source *source)
{
	u64 scratch = hwcpc_port_scratch(source->port);
	struct hwcpc_argument arg = hwcpc_argument();
	char name[16] = "";
	int i, err;

	arg.nr_words = 3;
	hwcpc_argument_long(&arg, sizeof(name) - 1);
	hwcpc_argument_long(&arg, scratch);
	for (i = 0; i < 4; i++)
		hwcpc_argument_long(&arg, 0);
	err = hwcpc_port_write(scratch, name, sizeof(name)) ?:
	      hwcpc_argument_ioctl(&arg, source->device, DRM_VERSION) ?:
	      hwcpc_port_read(name, scratch, sizeof(name) - 1);
	if (err == -EFAULT)
		return hwcpc_lost_memory(source->message);
	if (err || strcmp(name, "panfrost"))
		return hwcpc_refuse(source->message, ENOTTY, "%s is not panfrost's, but '%s'",
				    source->gpu.node, name);
	source->gpu.uapi_major = arg.words[0];
	source->gpu.uapi_minor = arg.words[1];
	return 0;
}

static int panfrost_open(struct hwcpc_source *source)
{
	struct hwcpc_mali_map *map = &to_panfrost(source)->map;
	struct hwcpc_gpu_info *gpu = &source->gpu;
	u64 params[NR_PARAMS] = { 0 }, second_l2;
	int i, err = check_name(source);

	for (i = 0; !err && i < NR_PARAMS; i++) {
		u64 arg[2] = { i, 0 };

		if (hwcpc_port_ioctl(source->device, PANFROST_GET_PARAM, arg))
			continue;
		params[i] = arg[1];
		hwcpc_source_add_property(source, i, arg[1]);
	}
	if (err)
		return err;
	/* The driver gives the Mali-T600 a tidier number than its own. */
	if (params[PARAM_PRODUCT] == 0x0600)
		params[PARAM_PRODUCT] = 0x6956;
	gpu->gpu_id = params[PARAM_PRODUCT] << 16 | params[PARAM_REVISION];
	gpu->core_mask = params[PARAM_CORES];
	gpu->l2_slices = (params[PARAM_MEM_FEATURES] >> 8 & 0xf) + 1;
	gpu->l2_slice_bytes = hwcpc_mali_power_of_two(params[PARAM_L2_FEATURES] >> 16 & 0xff);
	gpu->bus_bits = hwcpc_mali_power_of_two(params[PARAM_L2_FEATURES] >> 24 & 0xff);
	gpu->core_features = params[PARAM_CORE_FEATURES];
	gpu->thread_features = params[PARAM_THREAD_FEATURES];
	gpu->block_slots = SLOTS;
	source->interface = "panfrost";
	source->keeps_awake = true;

	if (hwcpc_mali_is_grouped(gpu->gpu_id)) {
		/* The driver powers only the first core group, which ends at the second L2's bit. */
		second_l2 = params[PARAM_L2_PRESENT] & ~1ull;
		gpu->core_mask &= hwcpc_low_bits(second_l2 ? __ffs64(second_l2) : 64) & 0xf;
		gpu->l2_slices = 1;
		hwcpc_mali_map_grouped(map, &gpu->core_mask, 1);
	} else {
		hwcpc_mali_map_flat(map, gpu, true);
	}
	return hwcpc_mali_check(gpu, source->message);
}

static int panfrost_prepare(struct hwcpc_source *source, const struct hwcpc_counter_id *ids,
			    u32 count)
{
	return hwcpc_mali_layout(&source->layout, &to_panfrost(source)->map, ids, count,
				 source->message);
}

static int set_enabled(struct hwcpc_source *source, bool enabled)
{
	u32 arg[2] = { enabled, 0 };

	return hwcpc_port_ioctl(source->device, PANFROST_ENABLE, arg);
}

/* Whether the machine has been suspended since the last call. */
static bool was_suspended(struct panfrost_source *panfrost)
{
	struct hwcpc_clocks_record now;
	u64 before_ns = panfrost->suspended_ns;

	hwcpc_port_clocks(&now);
	panfrost->suspended_ns = now.boottime_ns - now.monotonic_ns;
	return panfrost->suspended_ns > before_ns + SHORTEST_SUSPEND_NS;
}

static int counters_are_off(struct hwcpc_source *source)
{
	return hwcpc_refuse(source->message, EPERM,
			    "panfrost's counters are off. Turn them on, which taints the kernel, with 'echo Y > /sys/module/panfrost/parameters/unstable_ioctls'");
}

static int panfrost_dump(struct hwcpc_source *source, struct hwcpc_dump *dump)
{
	struct panfrost_source *panfrost = to_panfrost(source);
	const struct hwcpc_mali_map *map = &panfrost->map;
	u64 scratch = hwcpc_port_scratch(source->port);
	int err;

	*dump = (struct hwcpc_dump){ .end_ns = hwcpc_port_now_ns() };
	err = was_suspended(panfrost) ? -EIO :
	      hwcpc_port_ioctl(source->device, PANFROST_DUMP, &scratch) ?:
	      hwcpc_port_read(panfrost->raw, hwcpc_port_scratch(source->port),
			      (size_t)map->nr_positions * SLOTS * sizeof(u32));
	if (err == -EFAULT)
		return hwcpc_lost_memory(source->message);
	if (err == -ENOSYS)
		return counters_are_off(source);
	if (!err) {
		dump->values = panfrost->values;
		dump->flags = hwcpc_mali_widen(panfrost->values, panfrost->raw, &source->layout, map);
	}
	/* A suspend or a reset turns the counters off, and the driver leaves them so. */
	if (!hwcpc_mali_flag_dump(dump, &source->layout, map, &panfrost->failed)) {
		set_enabled(source, false);
		set_enabled(source, true);
	}
	return 0;
}

static int panfrost_start(struct hwcpc_source *source)
{
	int err = set_enabled(source, true);

	was_suspended(to_panfrost(source));
	source->dump = panfrost_dump;
	if (err == -ENOSYS)
		return counters_are_off(source);
	if (err == -EBUSY)
		return hwcpc_refuse(source->message, EBUSY,
				    "panfrost gives its counters to one user at a time: stop the other session or profiler");
	return err ? hwcpc_refuse(source->message, -err, "%s refused to start counting (error %d)",
				  source->gpu.node, -err) : 0;
}

/* Closing the device turns the counters off. */
const struct hwcpc_source_driver hwcpc_panfrost_driver = {
	.bytes = sizeof(struct panfrost_source),
	.id = HWCPC_DRIVER_PANFROST,
	.name = "panfrost",
	.nodes = { "/dev/dri/renderD", 128, 64, "panfrost" },
	.ioctl_name = "drm_ioctl",
	.open = panfrost_open,
	.prepare = panfrost_prepare,
	.start = panfrost_start,
};
