/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's directory "events", which has the names of the first GPU, whichever that is now. */
#ifndef HWCPC_PMU_SYSFS_H
#define HWCPC_PMU_SYSFS_H

#include <linux/kobject.h>

/* The number of the one event that is not from db/. */
#define HWCPC_PMU_INEXACT 0xffff

int hwcpc_pmu_sysfs_init(struct kobject *pmu);
void hwcpc_pmu_sysfs_exit(void);

#endif
