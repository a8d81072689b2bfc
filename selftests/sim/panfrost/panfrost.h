/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_PANFROST_H
#define SIM_PANFROST_H

#include <linux/platform_device.h>

#include "../kbase/gpu.h"

#define BLOCK_SLOTS 64

struct sim_panfrost {
	struct sim_gpu gpu;
	char node[24];
	/* With a name, this takes panfrost's place, as the DRM driver of some other device. */
	struct platform_driver other;
	char other_name[16];

	struct mutex lock;		/* guards the rest; held while a dump waits */
	const struct file *owner;	/* of the counters */
	u32 dump[MAX_BLOCKS * BLOCK_SLOTS];
};

#define to_panfrost(pointer) container_of(pointer, struct sim_panfrost, gpu)

extern const struct file_operations sim_drm_fops;

#endif
