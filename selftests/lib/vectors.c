// SPDX-License-Identifier: MIT
/* Raw dumps through the writer, the reader and the decoder, against Arm's own results. */
#include <math.h>

#include "capture.h"
#include "expect.h"
#include "oracle.h"

static void write_vector(struct capture *capture, const cJSON *vector)
{
	const struct hwcpc_gpu_info gpu = {
		.gpu_id = strtoull(oracle_string(vector, "gpu_id"), NULL, 16),
		.core_mask = strtoull(oracle_string(vector, "core_mask"), NULL, 16),
		.l2_slices = (uint32_t)oracle_number(vector, "l2_slices"),
		.l2_slice_bytes = (uint32_t)oracle_number(vector, "l2_slice_bytes"),
		.bus_bits = (uint32_t)oracle_number(vector, "bus_bits"),
		.block_slots = (uint32_t)oracle_number(vector, "counters_per_block"),
	};
	const cJSON *block, *value;
	size_t count = 0;

	capture_open(capture, &gpu, "*", false);
	cJSON_ArrayForEach(block, cJSON_GetObjectItem(vector, "blocks"))
		cJSON_ArrayForEach(value, cJSON_GetObjectItem(block, "values"))
			if (count < capture->nr_values)
				capture->values[count++] = (uint64_t)value->valuedouble;
	capture_add(capture, (uint64_t)oracle_number(vector, "time_span_ns"), 0, 0);
	capture_finish(capture);
}

static bool agrees(const struct hwcpc_column *column, double expected)
{
	if (column->integers)
		return !isnan(expected) && column->integers[0] == (uint64_t)expected;
	if (isnan(expected))
		return isnan(column->reals[0]);
	return fabs(column->reals[0] - expected) <= fabs(expected) * 1e-12;
}

/* Returns the number of values that were compared. */
static int expect_batch(struct __test_metadata *_metadata, const struct hwcpc_batch *batch,
			const cJSON *vector)
{
	const cJSON *expected = cJSON_GetObjectItem(vector, "expect");
	int compared = 0;

	ASSERT_EQ(1u, batch->nr_rows);
	ASSERT_EQ((size_t)cJSON_GetArraySize(expected), batch->nr_columns);
	for (size_t i = 0; i < batch->nr_columns; i++) {
		const struct hwcpc_column *column = batch->columns[i];

		ASSERT_TRUE(cJSON_HasObjectItem(expected, column->name));
		if (oracle_is_corrected(oracle_string(vector, "product"), column->name))
			continue;
		EXPECT_TRUE(agrees(column, oracle_number(expected, column->name)))
			TH_LOG("%s in %s", column->name, oracle_string(vector, "id"));
		compared++;
	}
	return compared;
}

TEST(every_vector_decodes_as_a_sample_and_as_a_total)
{
	cJSON *vectors = oracle_read("vectors"), *vector;
	int compared = 0;

	if (!vectors)
		SKIP(return, ORACLE_ABSENT);
	EXPECT_EQ(170, cJSON_GetArraySize(vectors));
	cJSON_ArrayForEach(vector, vectors) {
		struct hwcpc_span span, again;
		struct capture capture;

		write_vector(&capture, vector);
		must(hwcpc_decoder_open(&capture.decoder, capture.reader, capture.selection, 0));
		ASSERT_EQ(1, hwcpc_reader_read(capture.reader, &span, 0));
		again = span;
		ASSERT_EQ(1, hwcpc_decoder_decode(capture.decoder, &span));
		compared += expect_batch(_metadata, hwcpc_decoder_batch(capture.decoder), vector);

		ASSERT_EQ(0, hwcpc_decoder_add(capture.decoder, &again));
		hwcpc_decoder_total(capture.decoder);
		expect_batch(_metadata, hwcpc_decoder_batch(capture.decoder), vector);
		capture_close(&capture);
	}
	TH_LOG("%d values", compared);
	EXPECT_LT(41000, compared);
	cJSON_Delete(vectors);
}

TEST_HARNESS_MAIN
