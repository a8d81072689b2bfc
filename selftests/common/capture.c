// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "capture.h"

int must(int result)
{
	if (result < 0)
		errx(1, "%s", hwcpc_error());
	return result;
}

struct hwcpc_gpu_info capture_gpu(const char *name, uint64_t core_mask, uint32_t slices)
{
	const struct hwcpc_product *product;
	struct hwcpc_gpu_info gpu;
	struct hwcpc_view *view;
	struct hwcpc_db *db;

	must(hwcpc_db_open(&db));
	must(hwcpc_view_open(&view, db, name));
	product = hwcpc_view_product(view);
	gpu = (struct hwcpc_gpu_info){
		.driver = HWCPC_DRIVER_KBASE,
		.gpu_id = product->ids[0] << 16,
		.core_mask = core_mask,
		.l2_slices = slices,
		.l2_slice_bytes = 256 << 10,
		.bus_bits = 128,
		.block_slots = product->block_slots,
		.flags = product->csf ? HWCPC_GPU_CSF : 0,
	};
	hwcpc_view_close(view);
	hwcpc_db_close(db);
	return gpu;
}

void capture_open(struct capture *capture, const struct hwcpc_gpu_info *gpu, const char *counters,
		  bool every_slot)
{
	struct hwcpc_writer_options options = {
		.size = sizeof(options),
		.gpu = gpu,
		.start_ns = CAPTURE_START_NS,
		.period_ns = CAPTURE_PERIOD_NS,
		.nr_clocks = 1,
	};

	*capture = (struct capture){ .gpu = *gpu, .random = 1 };
	must(hwcpc_db_open(&capture->db));
	must(hwcpc_view_open_gpu(&capture->view, capture->db, gpu));
	must(hwcpc_selection_open(&capture->selection, capture->view));
	must(hwcpc_selection_add(capture->selection, counters));
	options.selection = every_slot ? NULL : capture->selection;
	must(hwcpc_writer_open(&capture->writer, &options));
	capture->nr_values = capture_position(capture,
					      (struct hwcpc_counter_id){ HWCPC_BLOCK_CORE, 0 },
					      __builtin_popcountll(gpu->core_mask));
	capture->values = calloc(capture->nr_values, sizeof(*capture->values));
	if (!capture->values)
		errx(1, "out of memory");
}

void capture_close(struct capture *capture)
{
	hwcpc_decoder_close(capture->decoder);
	hwcpc_reader_close(capture->reader);
	free(capture->data);
	free(capture->values);
	hwcpc_writer_close(capture->writer);
	hwcpc_selection_close(capture->selection);
	hwcpc_view_close(capture->view);
	hwcpc_db_close(capture->db);
	memset(capture, 0, sizeof(*capture));
}

size_t capture_position(const struct capture *capture, struct hwcpc_counter_id id,
			unsigned int instance)
{
	size_t first = id.block == HWCPC_BLOCK_CORE ? 2 + capture->gpu.l2_slices : id.block;

	return (first + instance) * capture->gpu.block_slots + id.countable;
}

void capture_set(struct capture *capture, const char *name, uint64_t value)
{
	const struct hwcpc_counter *counter = hwcpc_view_find(capture->view, name);

	if (!counter || counter->equation)
		errx(1, "%s is not a native counter", name);
	capture->values[capture_position(capture, counter->id, 0)] = value;
}

void capture_add(struct capture *capture, uint64_t duration_ns, uint32_t flags, uint32_t state)
{
	struct hwcpc_raw_dump dump = {
		.size = sizeof(dump),
		.values = capture->values,
		.duration_ns = duration_ns,
		.cycles = duration_ns / 5 * 4,
		.flags = flags,
		.state = state,
	};

	must(hwcpc_writer_add(capture->writer, &dump));
}

void capture_finish(struct capture *capture)
{
	const void *data;

	must(hwcpc_writer_finish(capture->writer));
	data = hwcpc_writer_take(capture->writer, &capture->bytes);
	/* A copy of the exact size lets a memory checker see any read past its end. */
	capture->data = malloc(capture->bytes);
	if (!capture->data)
		errx(1, "out of memory");
	memcpy(capture->data, data, capture->bytes);
	must(hwcpc_reader_open_memory(&capture->reader, capture->data, capture->bytes));
}

/* SplitMix64. */
uint64_t capture_random(struct capture *capture)
{
	uint64_t bits = capture->random += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}
