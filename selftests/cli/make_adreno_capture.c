// SPDX-License-Identifier: MIT
/*
 * cli-make_adreno_capture [bv]: writes four samples of an Adreno 740, with more counters than a real
 * one has slots for. A layout cannot hold them all, so it is those of the BV_ groups or the others.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "capture.h"
#include "source/record.h"

#define NR_SAMPLES 4

static void put(void *record, uint32_t type, uint32_t source, size_t bytes)
{
	if (!fwrite(record, hwcpc_record_seal(record, type, source, bytes), 1, stdout))
		err(1, "write");
}

/* Returns how many counters it has. */
static size_t put_layout(const struct hwcpc_view *view, bool bv)
{
	static uint64_t record[HWCPC_OPENING_BYTES / sizeof(uint64_t)];
	struct hwcpc_layout_record *layout = (void *)record;
	struct hwcpc_layout_block *blocks = (void *)(layout + 1), *end = blocks;
	uint32_t countables[HWCPC_MAX_COUNTERS];
	const struct hwcpc_counter *counter;
	size_t cursor = 0, count = 0;

	while ((counter = hwcpc_view_next(view, &cursor, HWCPC_INTERNAL, HWCPC_LIST_HARDWARE))) {
		if (!strncmp(hwcpc_block_name(counter->id.block), "BV_", 3) != bv)
			continue;
		if (count == HWCPC_MAX_COUNTERS)
			errx(1, "too many counters");
		if (end == blocks || end[-1].block != counter->id.block)
			*end++ = (struct hwcpc_layout_block){ counter->id.block, 0, 1 };
		end[-1].nr_countables++;
		countables[count++] = counter->id.countable;
	}
	layout->nr_blocks = end - blocks;
	memcpy(end, countables, count * sizeof(*countables));
	put(record, HWCPC_RECORD_LAYOUT, HWCPC_LAYOUT_GPU,
	    (char *)end - (char *)record + count * sizeof(*countables));
	return count;
}

int main(int argc, char **argv)
{
	static struct {
		struct hwcpc_sample_record head;
		uint32_t values[HWCPC_MAX_COUNTERS];
	} sample = { .head = { .flags = HWCPC_SAMPLE_POWER_UNKNOWN, .value_bytes = 4 } };
	struct hwcpc_stream_header header = { .version = HWCPC_FORMAT_VERSION };
	struct hwcpc_gpu_record gpu = { .gpu = { .driver = HWCPC_DRIVER_KGSL, .gpu_id = 0x43050a01 } };
	struct hwcpc_clocks_record clocks = { .realtime_ns = 1700000000000000000 };
	struct hwcpc_start_record start = { .period_ns = CAPTURE_PERIOD_NS };
	struct hwcpc_summary_record summary = { .end_ns = NR_SAMPLES * CAPTURE_PERIOD_NS };
	struct hwcpc_view *view;
	struct hwcpc_db *db;
	size_t count;

	must(hwcpc_db_open(&db));
	must(hwcpc_view_open_gpu(&view, db, &gpu.gpu));
	memcpy(header.magic, HWCPC_MAGIC, sizeof(header.magic));
	fwrite(&header, sizeof(header), 1, stdout);
	put(&gpu, HWCPC_RECORD_GPU, 0, sizeof(gpu));
	count = put_layout(view, argc > 1);
	put(&clocks, HWCPC_RECORD_CLOCKS, 0, sizeof(clocks));
	put(&start, HWCPC_RECORD_START, 0, sizeof(start));
	while (sample.head.end_ns < summary.end_ns) {
		sample.head.begin_ns = sample.head.end_ns;
		sample.head.end_ns += CAPTURE_PERIOD_NS;
		for (size_t i = 0; i < count; i++)
			sample.values[i] += 1000 + i;
		put(&sample, HWCPC_RECORD_SAMPLE, HWCPC_LAYOUT_GPU,
		    sizeof(sample.head) + count * sizeof(*sample.values));
	}
	put(&summary, HWCPC_RECORD_SUMMARY, 0, sizeof(summary));
	hwcpc_view_close(view);
	hwcpc_db_close(db);
	return 0;
}
