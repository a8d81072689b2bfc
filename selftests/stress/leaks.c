// SPDX-License-Identifier: MIT
/* What must be gone once every session is. On the debug kernel, the guest runs kmemleak too. */
#include "stress.h"

#define REFERENCES	"/sys/module/hwcpc/refcnt"
#define SAMPLERS	"hwcpc/"

static bool any_ring_is_mapped(void)
{
	FILE *file = fopen("/proc/vmallocinfo", "re");
	char line[300];
	bool found = false;

	SIM_CHECK(file, "cannot list the kernel's mappings: %s", strerror(errno));
	while (fgets(line, sizeof(line), file))
		found |= strstr(line, "[hwcpc]") && strstr(line, " vmap");
	fclose(file);
	return found;
}

/* The signs by which a leak is found have to show while there are sessions. */
void check_module_is_busy(void)
{
	SIM_CHECK(machine_number(REFERENCES) > 0 && find_threads(SAMPLERS, false) &&
		  any_ring_is_mapped(), "a leak would not be seen on this kernel");
}

void check_module_is_idle(void)
{
	SIM_AWAIT(machine_number(REFERENCES) == 0);
	SIM_AWAIT(!find_threads(SAMPLERS, false));
	SIM_AWAIT(!any_ring_is_mapped());
}
