/* SPDX-License-Identifier: MIT */
/* What the command knows of each driver that hwcpc samples through. */
#ifndef TOOLS_DRIVER_H
#define TOOLS_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

struct driver_facts {
	const char *name;
	const char *sysfs_class;	/* of its node */
	bool lacks_jobs;		/* nothing in hwcpc follows them */
};

/* For an enum hwcpc_driver. All zeros if the stream has none, or one from a later version. */
const struct driver_facts *driver_facts(uint32_t driver);

static inline const char *driver_name(uint32_t driver)
{
	return driver_facts(driver)->name;
}

#endif
