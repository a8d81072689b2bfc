// SPDX-License-Identifier: MIT
/* The portable counters, against the hardware names that they stand for. */
#include <math.h>

#include "evaluate.h"
#include "fixture_view.h"
#include "products.h"

static const char *const gpus[] = { "T860", "G76", "G78", "G610", "G720" };

/* NULL repeats the entry before it, and "" is unsupported. */
static const char *const meanings[][1 + ARRAY_SIZE(gpus)] = {
	{ "GpuCycles", "GPU_ACTIVE" },
	{ "VertexComputeCycles", "JS1_ACTIVE", NULL, NULL, "VertQueueActiveCy + CompQueueActiveCy",
	  "BinningQueueActiveCy + CompQueueActiveCy" },
	{ "FragmentCycles", "JS0_ACTIVE", NULL, NULL, "FragQueueActiveCy", "MainQueueActiveCy" },
	{ "TilerCycles", "TI_ACTIVE", "TILER_ACTIVE" },
	{ "VertexComputeJobs", "JS1_JOBS", NULL, NULL, "VertQueueJob + CompQueueJob",
	  "BinningQueueJob + CompQueueJob" },
	{ "FragmentJobs", "JS0_JOBS", NULL, NULL, "FragQueueJob", "MainQueueJob" },
	{ "Pixels", "FragQueueTask * 1024", NULL, NULL, NULL, "MainQueueTask * 4096" },
	{ "EarlyZTests", "FRAG_QUADS_EZS_TEST" },
	{ "EarlyZKilled", "FragEZSKillQd" },
	{ "LateZTests", "FragLZSTestTd", "FragLZSTestQd" },
	{ "LateZKilled", "FragLZSKillTd", "FragLZSKillQd" },
	{ "Instructions", "", "EngInstr", "EngArithInstr" },
	{ "DivergedInstructions", "", "EngDivergedInstr" },
	{ "ShaderCycles", "CoreActiveCy" },
	{ "ShaderArithmeticCycles", "ALUIssueCy" },
	{ "ShaderLoadStoreCycles", "LSIssueCy" },
	{ "ShaderTextureCycles", "TexIssueCy" },
	{ "CacheReadLookups", "L2_READ_LOOKUP" },
	{ "CacheWriteLookups", "L2_WRITE_LOOKUP" },
	{ "ExternalMemoryReadAccesses", "memory.48", "L2_EXT_READ" },
	{ "ExternalMemoryWriteAccesses", "memory.50", "L2_EXT_WRITE" },
	{ "ExternalMemoryReadStalls", "L2_EXT_AR_STALL" },
	{ "ExternalMemoryWriteStalls", "L2_EXT_W_STALL" },
	{ "ExternalMemoryReadBytes", "L2_EXT_READ_BEATS * MALI_CONFIG_EXT_BUS_BYTE_SIZE" },
	{ "ExternalMemoryWriteBytes", "L2_EXT_WRITE_BEATS * MALI_CONFIG_EXT_BUS_BYTE_SIZE" },
};

TEST_F(view, each_generation_gives_the_right_counts)
{
	for (size_t gpu = 0; gpu < ARRAY_SIZE(gpus); gpu++) {
		REOPEN(hwcpc_view_open, gpus[gpu]);
		for (size_t i = 0; i < ARRAY_SIZE(meanings); i++) {
			const char *const *meaning = &meanings[i][1 + gpu];
			double value = evaluate(self->view, meanings[i][0]);

			while (!*meaning)
				meaning--;
			EXPECT_TRUE(**meaning ? value == evaluate(self->view, *meaning) :
						isnan(value))
				TH_LOG("%s on %s", meanings[i][0], gpus[gpu]);
		}
	}
}

TEST_F(view, each_is_supported_or_says_that_it_is_not)
{
	const struct hwcpc_product *product;

	for (size_t i = 0; (product = mali_product(self->db, i)); i++) {
		size_t expected = strcmp(product->architecture, "Midgard") ? 25 : 23, count = 0;

		REOPEN(hwcpc_view_open, product->name);
		for (size_t j = 0; j < ARRAY_SIZE(meanings); j++) {
			const struct hwcpc_counter *counter =
				hwcpc_view_find(self->view, meanings[j][0]);

			EXPECT_TRUE(counter || errno == ENOTSUP);
			if (counter)
				EXPECT_EQ(counter, hwcpc_view_portable(self->view, count++));
		}
		EXPECT_EQ(strcmp(product->name, "Mali-T720") ? expected : 19, count);
		EXPECT_EQ(NULL, hwcpc_view_portable(self->view, count));
	}
}

TEST_F(view, a_single_count_is_native_and_avoids_the_erratum)
{
	const struct hwcpc_counter *cycles;

	REOPEN(hwcpc_view_open, "G715");
	cycles = hwcpc_view_find(self->view, "gpucycles");
	ASSERT_NE(NULL, cycles);
	EXPECT_EQ(NULL, cycles->equation);
	EXPECT_EQ(hwcpc_view_find(self->view, "GPU_ITER_ACTIVE")->id.countable,
		  cycles->id.countable);
}

TEST_F(view, retired_names_keep_their_slots)
{
	static const char *const names[] = {
		"VertQueueTotalActiveCy", "CompQueueTotalActiveCy", "FragQueueTotalActiveCy"
	};

	for (uint32_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct hwcpc_counter *counter = hwcpc_view_find(self->view, names[i]);

		ASSERT_NE(NULL, counter);
		EXPECT_EQ(19 + 8 * i, counter->id.countable);
		EXPECT_EQ(1024u, counter->scale);
	}
	EXPECT_EQ(evaluate(self->view, "GPU_ITER_ACTIVE"),
		  evaluate(self->view, "GPUQueueActiveCy"));
}

TEST_HARNESS_MAIN
