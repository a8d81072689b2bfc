// SPDX-License-Identifier: MIT
/* The portable layer: names that mean the same on every GPU, and the CPU's beside them. */
#include <stdio.h>
#include <unistd.h>

#include <hwcpc.h>

int main(void)
{
	struct hwcpc_profiler *profiler;
	int frame = 0;

	if (hwcpc_profiler_open(&profiler, NULL) ||
	    hwcpc_profiler_enable(profiler, "GpuCycles,ExternalMemoryReadBytes,CpuCycles") ||
	    hwcpc_profiler_start(profiler))
		goto close;
	if (hwcpc_profiler_notice(profiler))
		fprintf(stderr, "%s\n", hwcpc_profiler_notice(profiler));

	for (; frame < 3; frame++) {
		const struct hwcpc_sample *sample;

		usleep(16000);	/* Draw a frame here. */
		sample = hwcpc_profiler_sample(profiler);
		if (!sample)
			break;
		for (size_t i = 0; i < sample->nr_values; i++)
			printf("frame %d: %s %.0f\n", frame, sample->values[i]->name,
			       sample->values[i]->value);
	}
	hwcpc_profiler_stop(profiler);
close:
	if (frame < 3)
		fprintf(stderr, "%s\n", hwcpc_error());
	hwcpc_profiler_close(profiler);
	return frame < 3;
}
