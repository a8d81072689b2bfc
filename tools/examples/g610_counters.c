// SPDX-License-Identifier: MIT
/* One product's layer: the Mali-G610's own counters, by hardware name and by block and slot. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <hwcpc.h>

static bool is_g610(const struct hwcpc_view *view)
{
	return view && !strcmp(hwcpc_view_product(view)->name, "Mali-G610");
}

int main(void)
{
	const struct hwcpc_sample *sample = NULL;
	struct hwcpc_profiler *profiler;
	const char *cause = NULL;

	if (hwcpc_profiler_open(&profiler, NULL))
		goto close;
	/* On another product the same slot may count something else. */
	if (!is_g610(hwcpc_profiler_view(profiler))) {
		cause = "this program needs a Mali-G610";
		goto close;
	}
	if (hwcpc_profiler_enable(profiler, "GPU_ACTIVE,EXEC_INSTR_FMA,core.26") ||
	    hwcpc_profiler_start(profiler))
		goto close;
	usleep(100000);
	sample = hwcpc_profiler_sample(profiler);
	for (size_t i = 0; sample && i < sample->nr_values; i++) {
		const struct hwcpc_value *value = sample->values[i];

		printf("%s (%s block, slot %u): %" PRIu64 "\n", value->name,
		       hwcpc_block_name(value->counter->id.block), value->counter->id.countable,
		       value->count);
	}
close:
	if (!sample)
		fprintf(stderr, "%s\n", cause ? cause : hwcpc_error());
	hwcpc_profiler_close(profiler);
	return !sample;
}
