// SPDX-License-Identifier: MIT
/*
 * Marks each frame, and a region within it. It needs no library:
 *
 *	hwcpc record -- example-mark_frames
 *	hwcpc report --by mark run.hwcpc
 */
#include <unistd.h>

#include <hwcpc/mark.h>

int main(void)
{
	for (int frame = 0; frame < 10; frame++) {
		hwcpc_mark("frame");
		hwcpc_region_begin("shadows");
		usleep(4000);
		hwcpc_region_end("shadows");
		usleep(12000);
	}
	return 0;
}
