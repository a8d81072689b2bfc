// SPDX-License-Identifier: MIT
/*
 * Writes a capture of an Adreno 740 and of the CPU, as the module would: 3 s at 100 Hz from 5 s
 * after boot, with a mark and two overlapping jobs in each sample. The machine is suspended for
 * 100 s before it, and for another 100 s at 2 s into it.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include <hwcpc/events.h>

#include "source/record.h"

#define MS		1000000ull
#define START_NS	(5000 * MS)
#define PERIOD_NS	(10 * MS)
#define SUSPEND_NS	(100000 * MS)
#define NR_SAMPLES	300
#define RESET_SAMPLE	100
#define SUSPEND_SAMPLE	200

#define PUT(type, source, body) \
	fwrite(&(body), hwcpc_record_seal(&(body), HWCPC_RECORD_##type, source, sizeof(body)), 1, stdout)

static void put_layout(uint32_t id, uint32_t block, uint32_t first, uint32_t second)
{
	struct {
		struct hwcpc_layout_record head;
		struct hwcpc_layout_block block;
		uint32_t countables[2];
	} layout = { .head.nr_blocks = 1, .block = { block, 2, 1 }, .countables = { first, second } };

	PUT(LAYOUT, id, layout);
}

static void put_clocks(uint64_t time_ns, uint64_t suspended_ns)
{
	struct hwcpc_clocks_record clocks = {
		.monotonic_raw_ns = time_ns,
		.monotonic_ns = time_ns,
		.boottime_ns = time_ns + suspended_ns,
		.realtime_ns = time_ns + suspended_ns + 1700000000000 * MS,
	};

	PUT(CLOCKS, 0, clocks);
}

static void put_sample(uint32_t layout, uint64_t begin_ns, uint32_t flags, uint64_t count)
{
	struct {
		struct hwcpc_sample_record head;
		uint64_t values[2];
	} sample = {
		{ .begin_ns = begin_ns, .end_ns = begin_ns + PERIOD_NS, .flags = flags,
		  .value_bytes = 8 },
		{ 3 * count, count },
	};

	PUT(SAMPLE, layout, sample);
}

static void put_event(uint32_t kind, uint64_t time_ns, uint32_t pid, uint64_t job, const char *name)
{
	struct hwcpc_event_record event = {
		.time_ns = time_ns, .kind = kind, .pid = pid, .track = 7, .value = job
	};
	uint64_t record[HWCPC_MAX_EVENT_BYTES / sizeof(uint64_t)];

	fwrite(record, hwcpc_event_write(record, &event, name, ""), 1, stdout);
}

static void put_preamble(void)
{
	struct hwcpc_stream_header header = { .version = HWCPC_FORMAT_VERSION };
	struct hwcpc_gpu_record gpu = { .gpu = { .driver = HWCPC_DRIVER_KGSL, .gpu_id = 0x43050a01 } };
	struct hwcpc_start_record start = { .start_ns = START_NS, .period_ns = PERIOD_NS };
	struct {
		struct hwcpc_record head;
		char text[24];
	} note = { .text = HWCPC_NOTE_CPU_SCOPE "\0the system" };
	const struct hwcpc_counter *busy;
	struct hwcpc_view *view;
	struct hwcpc_db *db;

	if (hwcpc_db_open(&db) || hwcpc_view_open_gpu(&view, db, &gpu.gpu))
		errx(1, "%s", hwcpc_error());
	busy = hwcpc_view_find(view, "SP_BUSY_CYCLES");
	memcpy(header.magic, HWCPC_MAGIC, sizeof(header.magic));
	fwrite(&header, sizeof(header), 1, stdout);
	PUT(GPU, 0, gpu);
	put_layout(HWCPC_LAYOUT_GPU, busy->id.block, busy->id.countable,
		   hwcpc_view_find(view, "SP_ALU_WORKING_CYCLES")->id.countable);
	put_layout(HWCPC_LAYOUT_CPU, HWCPC_BLOCK_CPU, HWCPC_CPU_CYCLES, HWCPC_CPU_INSTRUCTIONS);
	PUT(NOTE, 0, note);
	put_clocks(START_NS, SUSPEND_NS);
	PUT(START, 0, start);
	hwcpc_view_close(view);
	hwcpc_db_close(db);
}

int main(void)
{
	struct hwcpc_summary_record summary = { .end_ns = START_NS + NR_SAMPLES * PERIOD_NS };

	put_preamble();
	for (uint64_t i = 0, now_ns = START_NS; i < NR_SAMPLES; i++, now_ns += PERIOD_NS) {
		if (i == SUSPEND_SAMPLE)
			put_clocks(now_ns + 1, 2 * SUSPEND_NS);
		put_event(HWCPC_EVENT_MARK, now_ns + MS, 12, 0, "frame");
		put_event(HWCPC_EVENT_JOB_BEGIN, now_ns + 2 * MS, 12, 2 * i, "game");
		put_event(HWCPC_EVENT_JOB_BEGIN, now_ns + 3 * MS, 12, 2 * i + 1, "game");
		put_event(HWCPC_EVENT_JOB_END, now_ns + 4 * MS, 0, 2 * i, "");
		put_event(HWCPC_EVENT_JOB_END, now_ns + 6 * MS, 0, 2 * i + 1, "");
		put_sample(HWCPC_LAYOUT_GPU, now_ns, i == RESET_SAMPLE ? HWCPC_SAMPLE_RESET : 0,
			   i % 7 << 32);
		put_sample(HWCPC_LAYOUT_CPU, now_ns, 0, 1000 + i);
	}
	summary.stats.samples = NR_SAMPLES;
	PUT(SUMMARY, 0, summary);
	return fflush(stdout) ? 1 : 0;
}
