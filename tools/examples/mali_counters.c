// SPDX-License-Identifier: MIT
/* One vendor's layer: Arm's names, which Mali GPUs share. */
#include <stdio.h>
#include <unistd.h>

#include <hwcpc.h>

int main(void)
{
	const char *settings = "{\"gpu\": [\"MaliGPUActiveCy\", \"MaliExtBusRdBy\"]}";
	const struct hwcpc_sample *sample = NULL;
	struct hwcpc_profiler *profiler;

	if (!hwcpc_profiler_open(&profiler, settings) && !hwcpc_profiler_start(profiler)) {
		usleep(100000);
		sample = hwcpc_profiler_sample(profiler);
	}
	if (sample) {
		printf("%s read %.2f bytes in each active cycle%s\n",
		       hwcpc_view_display_name(hwcpc_profiler_view(profiler)),
		       hwcpc_sample_value(sample, "MaliExtBusRdBy") /
		       hwcpc_sample_value(sample, "MaliGPUActiveCy"),
		       sample->flags & HWCPC_SAMPLE_INEXACT ? ", but counts may be missing" : "");
	} else {
		fprintf(stderr, "%s\n", hwcpc_error());
	}
	hwcpc_profiler_close(profiler);
	return !sample;
}
