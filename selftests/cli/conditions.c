// SPDX-License-Identifier: MIT
/* cli-conditions SYSFS DRIVER NODE: prints the notes that a recording would get from that tree. */
#include <stdlib.h>

#include "conditions.h"

int main(int argc, char **argv)
{
	struct hwcpc_gpu_info gpu = { 0 };
	struct conditions conditions;

	if (argc != 4)
		return 2;
	gpu.driver = strtoul(argv[2], NULL, 10);
	snprintf(gpu.node, sizeof(gpu.node), "%s", argv[3]);
	conditions_read(&conditions, argv[1], &gpu);
	for (int i = 0; i < NR_CONDITIONS; i++)
		if (*conditions.values[i].text)
			printf("%s=%s\n", condition_keys[i], conditions.values[i].text);
	return 0;
}
