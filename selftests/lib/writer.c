// SPDX-License-Identifier: MIT
/* Streams made from raw dumps. */
#include "fixture_capture.h"

static const struct hwcpc_sample_record *next_sample(struct hwcpc_span *span)
{
	return (const void *)hwcpc_span_next(span);
}

TEST_F(capture, a_sample_is_as_narrow_as_its_values_allow)
{
	static const struct {
		uint64_t value;
		unsigned int bytes;
	} widths[] = { { 0, 0 }, { 1, 4 }, { UINT32_MAX, 4 }, { 1ull << 32, 8 }, { 0, 0 } };
	struct capture *capture = begin(self, "G610", "CoreActiveCy");
	struct hwcpc_span span;

	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		for (size_t n = 0; n < capture->nr_values; n++)
			capture->values[n] = widths[i].value;
		capture_add(capture, MS, 0, HWCPC_STATE_ON);
	}
	span = finish(capture, 0);
	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		const struct hwcpc_sample_record *sample = next_sample(&span);

		/* One clock, and four cores. */
		EXPECT_EQ(sizeof(*sample) + 8 + 4ul * widths[i].bytes, sample->record.size);
		EXPECT_EQ(widths[i].bytes, sample->value_bytes);
		EXPECT_EQ(CAPTURE_START_NS + i * MS, sample->begin_ns);
	}
	EXPECT_EQ(ARRAY_SIZE(widths), hwcpc_reader_summary(capture->reader)->stats.samples);
}

TEST_F(capture, values_that_add_up_to_a_multiple_of_2_to_the_64_are_kept)
{
	struct hwcpc_gpu_info gpu = capture_gpu("G720", UINT32_MAX, 1);
	struct capture *capture = &self->capture;

	/* 16 slots of 32 cores, of 2^55 each. */
	capture_open(capture, &gpu, "core.[4-9],core.1[0-9]", false);
	for (size_t i = 0; i < capture->nr_values; i++)
		capture->values[i] = 1ull << 55;
	capture_add(capture, MS, 0, HWCPC_STATE_ON);
	EXPECT_EQ(1ull << 60, decode(capture, finish(capture, 0))->columns[0]->integers[0]);
}

TEST_F(capture, a_refused_dump_leaves_the_stream_whole)
{
	struct capture *capture = begin(self, "G610", "GPUActiveCy");
	struct hwcpc_raw_dump dump = { .size = sizeof(dump), .duration_ns = MS };

	EXPECT_EQ(-EINVAL, hwcpc_writer_add(capture->writer, &dump));
	EXPECT_ERROR("needs values");
	dump.values = capture->values;
	capture_set(capture, "GPUActiveCy", 1ull << 56);
	EXPECT_EQ(-ERANGE, hwcpc_writer_add(capture->writer, &dump));
	EXPECT_ERROR("2^56");
	capture_set(capture, "GPUActiveCy", 1);
	dump.flags = HWCPC_SAMPLE_OFF;
	EXPECT_EQ(-EINVAL, hwcpc_writer_add(capture->writer, &dump));
	dump.flags = 0;
	dump.duration_ns = UINT64_MAX;
	EXPECT_EQ(-ERANGE, hwcpc_writer_add(capture->writer, &dump));

	capture_add(capture, MS, 0, HWCPC_STATE_ON);
	EXPECT_EQ(1u, total(capture, finish(capture, 0))->samples);
	dump.duration_ns = MS;
	EXPECT_EQ(-EINVAL, hwcpc_writer_add(capture->writer, &dump));
	EXPECT_ERROR("finished");
}

TEST_F(capture, an_impossible_gpu_is_refused)
{
	static const struct {
		struct hwcpc_gpu_info gpu;
		const char *message;
	} faults[] = {
		{ { .l2_slices = 1, .block_slots = 64 }, "core mask is empty" },
		{ { .core_mask = 1, .l2_slices = 65, .block_slots = 64 }, "65 L2 slices" },
		{ { .core_mask = 1, .l2_slices = 1, .block_slots = 129 }, "129 slots" },
		{ { .core_mask = 1, .l2_slices = 1, .block_slots = 64, .bus_bits = 12 }, "bus" },
		{ { .core_mask = 1, .l2_slices = 1, .block_slots = 64,
		    .model = { [0 ... 31] = 'x' } }, "has no end" },
	};
	struct hwcpc_writer_options options = { .size = sizeof(options) };
	struct hwcpc_writer *writer;

	EXPECT_EQ(-EINVAL, hwcpc_writer_open(&writer, &options));
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		options.gpu = &faults[i].gpu;
		EXPECT_EQ(-EINVAL, hwcpc_writer_open(&writer, &options));
		EXPECT_ERROR(faults[i].message);
	}
}

TEST_F(capture, counters_of_another_product_are_refused)
{
	struct hwcpc_gpu_info gpu = capture_gpu("G57", 1, 1);
	struct hwcpc_writer_options options = {
		.size = sizeof(options),
		.gpu = &gpu,
		.selection = begin(self, "G610", "GPUActiveCy")->selection,
	};
	struct hwcpc_writer *writer;

	EXPECT_EQ(-EINVAL, hwcpc_writer_open(&writer, &options));
	EXPECT_ERROR("but the GPU is a Mali-G57");
}

TEST_F(capture, options_may_be_older_or_newer)
{
	struct hwcpc_gpu_info gpu = capture_gpu("G57", 1, 1);
	struct {
		struct hwcpc_writer_options options;
		uint64_t future;
	} newer = { { .size = sizeof(newer), .gpu = &gpu, .nr_clocks = 9 }, 1 };

	EXPECT_EQ(-E2BIG, hwcpc_writer_open(&self->capture.writer, &newer.options));
	newer.future = 0;
	EXPECT_EQ(-EINVAL, hwcpc_writer_open(&self->capture.writer, &newer.options));
	EXPECT_ERROR("one clock");
	newer.options.size = offsetof(struct hwcpc_writer_options, nr_clocks);
	EXPECT_EQ(0, hwcpc_writer_open(&self->capture.writer, &newer.options));
}

TEST_HARNESS_MAIN
