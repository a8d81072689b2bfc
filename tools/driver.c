// SPDX-License-Identifier: MIT
#include <hwcpc.h>

#include "command.h"
#include "driver.h"

static const struct driver_facts drivers[] = {
	[HWCPC_DRIVER_KBASE] = { .name = "kbase", .sysfs_class = "misc" },
	[HWCPC_DRIVER_KGSL] = { .name = "kgsl", .sysfs_class = "kgsl" },
	[HWCPC_DRIVER_PANFROST] = { .name = "panfrost", .sysfs_class = "drm", .lacks_jobs = true },
};

const struct driver_facts *driver_facts(uint32_t driver)
{
	return &drivers[driver < ARRAY_SIZE(drivers) ? driver : 0];
}
