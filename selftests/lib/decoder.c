// SPDX-License-Identifier: MIT
/* What decoded values, flags and totals mean, on inputs that can be checked by hand. */
#include <math.h>

#include "fixture_capture.h"

#define ON HWCPC_STATE_ON

TEST_F(capture, a_rate_for_each_slice_ignores_the_slice_size)
{
	struct capture *capture = begin(self, "G610", "ExtBusRdStallRate");

	capture_set(capture, "ExtBusRdStallCy", 2000);
	capture_set(capture, "GPUActiveCy", 1000);
	capture_add(capture, MS, 0, ON);
	EXPECT_TRUE(decode(capture, finish(capture, 0))->columns[0]->reals[0] == 50);
}

TEST_F(capture, gpu_cycles_leave_out_the_waits_that_a_g715_counts)
{
	for (int g715 = 0; g715 <= 1; g715++) {
		struct capture *capture = begin(self, g715 ? "G715" : "G710", "GPUActiveCy");
		const struct hwcpc_column *column;

		capture_set(capture, "GPU_ACTIVE", 1000);
		capture_set(capture, "GPU_ITER_ACTIVE", 600);
		capture_add(capture, MS, 0, ON);
		column = decode(capture, finish(capture, 0))->columns[0];
		EXPECT_TRUE(g715 ? column->reals[0] == 600 : column->integers[0] == 1000);
	}
}

TEST_F(capture, a_total_adds_counts_and_not_ratios)
{
	struct capture *capture = begin(self, "G610", "TilerUtil");
	const double *percent;
	struct hwcpc_span span;

	capture_set(capture, "TilerActiveCy", 10);
	capture_set(capture, "GPUActiveCy", 100);
	capture_add(capture, MS, 0, ON);
	capture_set(capture, "TilerActiveCy", 900);
	capture_set(capture, "GPUActiveCy", 900);
	capture_add(capture, MS, 0, ON);
	span = finish(capture, 0);
	percent = decode(capture, span)->columns[0]->reals;
	EXPECT_TRUE(percent[0] == 10 && percent[1] == 100);
	total(capture, span);
	EXPECT_TRUE(percent[0] == 91);
}

TEST_F(capture, a_late_dump_keeps_the_total_and_the_rate)
{
	static const uint64_t lengths_ms[] = { 1, 3, 1 };
	struct capture *capture = begin(self, "G610", "ExtBusRdBt,ExtBusRdBPS");
	const struct hwcpc_tally *tally;
	const struct hwcpc_batch *batch;
	struct hwcpc_span span;

	for (size_t i = 0; i < ARRAY_SIZE(lengths_ms); i++) {
		capture_set(capture, "ExtBusRdBt", 100 * lengths_ms[i]);
		capture_add(capture, lengths_ms[i] * MS, 0, ON);
	}
	span = finish(capture, 0);
	batch = decode(capture, span);
	ASSERT_EQ(3u, batch->nr_rows);
	for (size_t row = 0; row < batch->nr_rows; row++) {
		/* 100 beats of 16 bytes in each millisecond. */
		EXPECT_TRUE(fabs(batch->columns[1]->reals[row] - 1.6e6) < 1e-6);
		EXPECT_EQ(row == 1 ? HWCPC_SAMPLE_STRETCHED : 0, batch->flags[row]);
		EXPECT_EQ(lengths_ms[row] * MS, batch->end_ns[row] - batch->begin_ns[row]);
		EXPECT_EQ(lengths_ms[row] * 800000, batch->cycles[row]);
	}
	tally = total(capture, span);
	EXPECT_EQ(500u, batch->columns[0]->integers[0]);
	EXPECT_EQ(5 * 800000u, batch->cycles[0]);
	EXPECT_EQ(5 * MS, tally->known_ns);
	EXPECT_EQ(1u, flagged(tally, HWCPC_SAMPLE_STRETCHED));
}

TEST_F(capture, off_idle_and_failed_intervals_differ)
{
	struct capture *capture = begin(self, "G610", "ExtBusRdBy,TilerUtil,ConfigCoreCount");
	const struct hwcpc_tally *tally;
	const struct hwcpc_batch *batch;
	struct hwcpc_span span;

	capture_add(capture, MS, 0, HWCPC_STATE_OFF);
	capture_add(capture, MS, HWCPC_SAMPLE_FAILED, ON);
	capture_add(capture, MS, 0, ON);
	span = finish(capture, 0);
	batch = decode(capture, span);
	EXPECT_EQ(HWCPC_SAMPLE_OFF, batch->flags[0]);
	EXPECT_NE(0u, batch->flags[1] & HWCPC_SAMPLE_UNKNOWN);
	EXPECT_EQ(HWCPC_SAMPLE_IDLE, batch->flags[2]);
	for (size_t row = 0; row < 3; row++) {
		double bytes = batch->columns[0]->reals[row], cores = batch->columns[2]->reals[row];

		EXPECT_TRUE(row == 1 ? isnan(bytes) && isnan(cores) : bytes == 0 && cores == 4);
		EXPECT_TRUE(isnan(batch->columns[1]->reals[row]));
	}

	tally = total(capture, span);
	EXPECT_EQ(3u, tally->samples);
	EXPECT_EQ(2 * MS, tally->known_ns);
	EXPECT_EQ(HWCPC_SAMPLE_FAILED, batch->flags[0] & ~HWCPC_SAMPLE_POWER_UNKNOWN);
	EXPECT_EQ(3 * MS, batch->end_ns[0] - batch->begin_ns[0]);
}

TEST_F(capture, each_total_begins_anew)
{
	struct capture *capture = begin(self, "G610", "GPUActiveCy,ConfigCoreCount");
	const struct hwcpc_batch *batch;
	struct hwcpc_span span;

	capture_set(capture, "GPUActiveCy", 7);
	capture_add(capture, MS, 0, ON);
	span = finish(capture, 0);
	batch = hwcpc_decoder_batch(capture->decoder);
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(1u, total(capture, span)->samples);
		EXPECT_TRUE(batch->columns[0]->integers[0] == 7 && batch->columns[1]->reals[0] == 4);
		EXPECT_EQ(0u, hwcpc_decoder_total(capture->decoder)->samples);
		EXPECT_EQ(HWCPC_SAMPLE_UNKNOWN, batch->flags[0]);
		EXPECT_TRUE(isnan(batch->columns[1]->reals[0]));
	}
}

TEST_F(capture, counts_are_exact_until_they_are_flagged_saturated)
{
	/* The G725 counts these hits sixteen at a time. */
	static const char *const names[] = { "TilerActiveCy", "TilerPosCacheHit" };
	const uint64_t most = (1ull << 56) - 1;

	for (int scaled = 0; scaled <= 1; scaled++) {
		for (int extra = 0; extra <= 1; extra++) {
			struct capture *capture = begin(self, "G725", names[scaled]);
			const struct hwcpc_batch *batch;

			capture_set(capture, names[scaled], most);
			for (int i = 0; i < (scaled ? 16 : 256) + extra; i++)
				capture_add(capture, MS, 0, ON);
			total(capture, finish(capture, 0));
			batch = hwcpc_decoder_batch(capture->decoder);
			EXPECT_EQ(extra ? UINT64_MAX : most * 256, batch->columns[0]->integers[0]);
			EXPECT_EQ(extra ? HWCPC_SAMPLE_SATURATED : 0, batch->flags[0]);
		}
	}
}

TEST_F(capture, cores_go_by_their_hardware_numbers)
{
	static const int cores[] = { 0, 2, 16, 18 };
	struct capture *capture = begin(self, "G610", "CoreActiveCy,GPUActiveCy,FragOverdraw");
	struct hwcpc_counter_id id = hwcpc_view_find(capture->view, "CoreActiveCy")->id;
	const struct hwcpc_batch *batch;

	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		capture->values[capture_position(capture, id, i)] = 10 * (i + 1);
	capture_add(capture, MS, 0, ON);
	batch = decode(capture, finish(capture, HWCPC_DECODE_PER_CORE));
	ASSERT_EQ(6u, batch->nr_columns);
	for (size_t i = 0; i < ARRAY_SIZE(cores); i++) {
		EXPECT_EQ(cores[i], batch->columns[i]->core);
		EXPECT_EQ(10 * (i + 1), batch->columns[i]->integers[0]);
	}
	/* Overdraw sets the cores' threads against the pixels of the whole GPU. */
	EXPECT_TRUE(batch->columns[4]->core == -1 && batch->columns[5]->core == -1);
}

TEST_F(capture, an_untold_bus_width_gives_no_value)
{
	struct hwcpc_gpu_info gpu = capture_gpu("G610", 1, 1);
	struct capture *capture = &self->capture;

	gpu.bus_bits = 0;
	capture_open(capture, &gpu, "ExtBusRdBy", false);
	capture_set(capture, "ExtBusRdBt", 5);
	capture_add(capture, MS, 0, ON);
	EXPECT_TRUE(isnan(decode(capture, finish(capture, 0))->columns[0]->reals[0]));
}

TEST_F(capture, a_counter_that_was_not_recorded_is_named)
{
	struct capture *capture = begin(self, "G610", "GPUActiveCy");

	capture_finish(capture);
	EXPECT_EQ(-EINVAL, hwcpc_decoder_open(&capture->decoder, capture->reader,
					      capture->selection, 1u << 31));
	must(hwcpc_selection_add(capture->selection, "TilerUtil"));
	EXPECT_EQ(-ENOENT, hwcpc_decoder_open(&capture->decoder, capture->reader,
					      capture->selection, 0));
	EXPECT_ERROR("MaliTilerUtil needs MaliTilerActiveCy, which was not recorded");
}

TEST_F(capture, counters_of_another_product_are_refused)
{
	struct hwcpc_gpu_info gpu = capture_gpu("G57", 1, 1);
	struct capture *capture = begin(self, "G610", "GPUActiveCy");
	struct capture other;

	capture_open(&other, &gpu, "GPUActiveCy", true);
	capture_finish(&other);
	EXPECT_EQ(-EINVAL, hwcpc_decoder_open(&other.decoder, other.reader, capture->selection, 0));
	EXPECT_ERROR("the counters are the Mali-G610's, but the GPU is a Mali-G57");
	capture_close(&other);
}

TEST_F(capture, a_span_that_is_not_whole_is_refused)
{
	struct capture *capture = begin(self, "G610", "GPUActiveCy");
	struct hwcpc_span span;

	capture_add(capture, MS, 0, ON);
	span = finish(capture, 0);
	span.bytes -= 8;
	EXPECT_EQ(-EINVAL, hwcpc_decoder_decode(capture->decoder, &span));
	EXPECT_EQ(-EINVAL, hwcpc_decoder_add(capture->decoder, &span));
	EXPECT_ERROR("whole records");
}

TEST_HARNESS_MAIN
