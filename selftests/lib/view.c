// SPDX-License-Identifier: MIT
/* Identifying GPUs and finding their counters. */
#include <math.h>

#include "evaluate.h"
#include "fixture_view.h"
#include "products.h"
#include "view.h"

static const char *found(const struct hwcpc_view *view, const char *name)
{
	const struct hwcpc_counter *counter = hwcpc_view_find(view, name);

	return counter ? counter->machine_name : hwcpc_error();
}

static size_t count_listed(const struct hwcpc_view *view)
{
	size_t count = 0;

	while (hwcpc_view_counter(view, count))
		count++;
	return count;
}

/* Ids and core masks as drivers have printed them on real devices. */
TEST_F(view, real_devices_are_identified)
{
	static const struct {
		uint64_t id, core_mask;
		const char *name;
	} devices[] = {
		{ 0xa867, 0x50005, "Mali-G610" },
		{ 0xa007, 0, "Mali-G610" },
		{ 0xc870, 0x550555, "Immortalis-G720" },
		{ 0x9002, 0x77777777, "Mali-G78" },
		{ 0xa862, 0, "Mali-G710" },
		{ 0x9080, 0, "Mali-G77" },
		{ 0x9093, 0x50045, "Mali-G57" },
		{ 0x9091, 0x1, "Mali-G57" },
		{ 0x7402, 0x1, "Mali-G52" },
		{ 0x7212, 0, "Mali-G52" },
		{ 0x6221, 0x7, "Mali-G72" },
		{ 0x0750, 0xf, "Mali-T760" },
		{ 0x0600, 0xf, "Mali-T600" },
		{ 0x6956, 0xf, "Mali-T600" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		struct hwcpc_gpu_info gpu = {
			.gpu_id = devices[i].id << 16 | 0x1005,
			.core_mask = devices[i].core_mask,
		};

		REOPEN(hwcpc_view_open_gpu, &gpu);
		EXPECT_STREQ(devices[i].name, hwcpc_view_display_name(self->view));
	}
}

TEST_F(view, products_open_as_people_type_them)
{
	static const char *const spellings[][2] = {
		{ "g610", "Mali-G610" },
		{ "MALI G610", "Mali-G610" },
		{ "\xef\xbb\xbf Arm Mali-G610\r\n", "Mali-G610" },
		{ "mali-g1-ultra", "Mali G1-Ultra" },
		{ "G1 Pro", "Mali G1-Pro" },
		{ "G925", "Immortalis-G925" },
		{ "G715", "Mali-G715" },
		{ "immortalis-g715", "Immortalis-G715" },
		{ "0xa867", "Mali-G610" },
		{ "A867", "Mali-G610" },
		{ "0XA8670005", "Mali-G610" },
		{ "0x0e080003f0000000", "Mali G1-Pro" },
		{ "0x600", "Mali-T600" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		REOPEN(hwcpc_view_open, spellings[i][0]);
		EXPECT_STREQ(spellings[i][1], hwcpc_view_display_name(self->view));
	}
}

TEST_F(view, a_missing_product_is_named_with_the_nearest)
{
	struct hwcpc_view *view;

	EXPECT_EQ(-ENOENT, hwcpc_view_open(&view, self->db, "Mali-G6100"));
	EXPECT_ERROR("no GPU named 'Mali-G6100'; did you mean Mali-G610");
	EXPECT_EQ(-ENOENT, hwcpc_view_open(&view, self->db, "G1"));
	EXPECT_ERROR("Mali G1-Pro, Mali G1-Ultra or Mali G1-Premium?");
	EXPECT_EQ(-ENOENT, hwcpc_view_open(&view, self->db, "720"));
	EXPECT_ERROR("Mali-T720, Mali-G720");
	EXPECT_EQ(-ENOENT, hwcpc_view_open(&view, self->db, "0xa00f"));
	EXPECT_ERROR("the id 0xa00f");
	EXPECT_EQ(-ENOENT, hwcpc_view_open(&view, self->db, ""));
}

TEST_F(view, counters_answer_to_each_spelling)
{
	EXPECT_STREQ("MaliGPUActiveCy", found(self->view, "maligpuactivecy"));
	EXPECT_STREQ("MaliGPUActiveCy", found(self->view, " GPUACTIVECY\r\n"));
	EXPECT_STREQ("MaliGPUActiveCy", found(self->view, "gpu_active"));
	EXPECT_STREQ("core.17", found(self->view, "Core.17"));
	EXPECT_EQ(267u, count_listed(self->view));
}

TEST_F(view, a_missing_counter_is_named_with_the_nearest)
{
	char name[200] = "";

	EXPECT_EQ(NULL, hwcpc_view_find(self->view, "GPUActivCy"));
	EXPECT_EQ(ENOENT, errno);
	EXPECT_ERROR("Mali-G610 has no counter 'GPUActivCy'; did you mean MaliGPUActiveCy");
	EXPECT_STREQ("Mali-G610 has no counter 'zzzzzz'", found(self->view, "zzzzzz"));
	EXPECT_EQ(NULL, hwcpc_view_find(self->view, "core.3"));
	EXPECT_EQ(NULL, hwcpc_view_find(self->view, "core.64"));
	memset(name, 'x', sizeof(name) - 1);
	EXPECT_EQ(NULL, hwcpc_view_find(self->view, name));
	EXPECT_EQ(ENAMETOOLONG, errno);
}

TEST_F(view, an_unknown_gpu_has_slots_by_position)
{
	struct hwcpc_gpu_info gpu = { .gpu_id = 0x0f000001f0000000, .block_slots = 128 };
	const struct hwcpc_counter *counter;
	struct hwcpc_view *view;

	REOPEN(hwcpc_view_open_gpu, &gpu);
	EXPECT_STREQ("0xf000001f0000000", hwcpc_view_product(self->view)->name);
	EXPECT_STREQ("0xf000001f0000000", hwcpc_view_display_name(self->view));
	ASSERT_EQ(4u * 124, count_listed(self->view));
	EXPECT_STREQ("fe.4", hwcpc_view_counter(self->view, 0)->machine_name);
	counter = hwcpc_view_find(self->view, "core.127");
	ASSERT_EQ(hwcpc_view_counter(self->view, 4 * 124 - 1), counter);
	EXPECT_EQ((uint32_t)HWCPC_BLOCK_CORE, counter->id.block);
	EXPECT_EQ(127u, counter->id.countable);
	EXPECT_EQ(1u, counter->scale);

	gpu.block_slots = UINT32_MAX;
	EXPECT_EQ(-E2BIG, hwcpc_view_open_gpu(&view, self->db, &gpu));
}

TEST_F(view, another_counter_set_has_no_names)
{
	struct hwcpc_gpu_info gpu = { .gpu_id = 0xa8670005, .counter_set = 1 };

	REOPEN(hwcpc_view_open_gpu, &gpu);
	EXPECT_STREQ("Mali-G610", hwcpc_view_product(self->view)->name);
	EXPECT_EQ(NULL, hwcpc_view_find(self->view, "MaliGPUActiveCy"));
	EXPECT_EQ(4u * 60, count_listed(self->view));
}

TEST_F(view, inferred_counters_are_listed_only_for_a_real_gpu)
{
	struct hwcpc_gpu_info gpu = { .gpu_id = 0x06200010 };

	REOPEN(hwcpc_view_open, "T620");
	EXPECT_EQ(0u, count_listed(self->view));
	EXPECT_EQ(evaluate(self->view, "core.8"), evaluate(self->view, "FragFPKActiveCy"));
	REOPEN(hwcpc_view_open_gpu, &gpu);
	EXPECT_EQ(99u, count_listed(self->view));
}

TEST_F(view, gpu_cycles_avoid_the_g715_erratum)
{
	REOPEN(hwcpc_view_open, "G710");
	EXPECT_EQ(evaluate(self->view, "GPU_ACTIVE"), evaluate(self->view, "MaliGPUActiveCy"));
	REOPEN(hwcpc_view_open, "G715");
	EXPECT_EQ(evaluate(self->view, "GPU_ITER_ACTIVE"), evaluate(self->view, "MaliGPUActiveCy"));
	EXPECT_STREQ("MaliGPUActiveRawCy", found(self->view, "GPU_ACTIVE"));
}

TEST_F(view, midgard_equations_are_corrected)
{
	REOPEN(hwcpc_view_open, "T720");
	EXPECT_EQ(evaluate(self->view, "JS0_TASKS * 256"), evaluate(self->view, "GPUPix"));
	REOPEN(hwcpc_view_open, "T760");
	EXPECT_EQ(evaluate(self->view, "JS0_TASKS * 1024"), evaluate(self->view, "GPUPix"));
	EXPECT_EQ(evaluate(self->view, "FRAG_DUMMY_THREADS / FRAG_THREADS * 100"),
		  evaluate(self->view, "FragHelpTdRate"));
}

static struct hwcpc_facts facts_of(const struct hwcpc_view *view, const struct hwcpc_gpu_info *gpu)
{
	struct hwcpc_facts facts = { .size = sizeof(facts) };

	if (hwcpc_view_facts(view, gpu, &facts))
		ksft_exit_fail_msg("%s\n", hwcpc_error());
	return facts;
}

TEST_F(view, engines_follow_the_product_and_its_configuration)
{
	static const uint64_t cases[][5] = {
		/* id, core mask, CORE_FEATURES, THREAD_FEATURES, engines */
		{ 0x0830, 0x1, 0, 0, 2 },	{ 0x0880, 0xf, 0, 0, 3 },
		{ 0x7093, 0x1, 0, 0x2000, 1 },	{ 0x7093, 0x3, 0, 0x2000, 2 },
		{ 0x7212, 0x3, 3, 0, 3 },	{ 0x7402, 0x1, 2, 0, 2 },
		{ 0xac74, 0x1, 5, 0, 1 },	{ 0xac74, 0x1, 4, 0, 2 },
		{ 0xa867, 0x50005, 0, 0, 2 },	{ 0xa00f, 0x1, 0, 0, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct hwcpc_gpu_info gpu = {
			.driver = HWCPC_DRIVER_KBASE,
			.gpu_id = cases[i][0] << 16,
			.core_mask = cases[i][1],
			.core_features = cases[i][2],
			.thread_features = cases[i][3],
		};

		REOPEN(hwcpc_view_open_gpu, &gpu);
		EXPECT_EQ(cases[i][4], facts_of(self->view, &gpu).engines);
	}
	REOPEN(hwcpc_view_open, "G52");
	EXPECT_EQ(0u, facts_of(self->view, NULL).engines);
}

TEST_F(view, tile_size_and_warp_width_agree_with_the_constants)
{
	const struct hwcpc_product *product;

	for (size_t i = 0; (product = mali_product(self->db, i)); i++) {
		bool midgard = !strcmp(product->architecture, "Midgard");
		struct hwcpc_facts facts;

		REOPEN(hwcpc_view_open, product->name);
		facts = facts_of(self->view, NULL);
		EXPECT_TRUE(facts.tile_size ==
			    (midgard ? 16 : evaluate(self->view, "GPUTileSize")));
		EXPECT_TRUE(facts.warp_width ==
			    (midgard ? 1 : evaluate(self->view, "GPUWarpSize")));
	}
}

TEST_F(view, a_formula_reads_back_as_the_same_equation)
{
	static const char *const equations[][2] = {
		{ "fe.4-(fe.5-fe.6)-1", "fe.4 - (fe.5 - fe.6) - 1" },
		{ "(fe.4/(fe.5/.1))*(2+3)", "fe.4 / (fe.5 / 0.1) * (2 + 3)" },
		{ "min(max(1,2,3),mali_config_time_span)",
		  "min(max(1, 2, 3), MALI_CONFIG_TIME_SPAN)" },
		{ "GPUPix", "MaliFragQueueTask * 32 * 32" },
	};
	const struct hwcpc_counter *counter;
	char text[4096];

	for (size_t i = 0; i < ARRAY_SIZE(equations); i++) {
		struct hwcpc_counter own = { .machine_name = "own", .equation = equations[i][0] };

		EXPECT_EQ((int)strlen(equations[i][1]),
			  hwcpc_view_formula(self->view, &own, text, 4));
		EXPECT_EQ(3u, strlen(text));
		hwcpc_view_formula(self->view, &own, text, sizeof(text));
		EXPECT_STREQ(equations[i][1], text);
	}
	for (size_t i = 0; (counter = hwcpc_view_counter(self->view, i)); i++) {
		hwcpc_view_formula(self->view, counter, text, sizeof(text));
		EXPECT_TRUE(evaluate(self->view, text) ==
			    evaluate(self->view, counter->machine_name));
	}
}

static bool is_described(struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	return hwcpc_view_prose(view, HWCPC_PROSE_COUNTER, counter->machine_name) &&
	       hwcpc_view_prose(view, HWCPC_PROSE_GROUP, counter->group) &&
	       hwcpc_view_prose(view, HWCPC_PROSE_SECTION, counter->section);
}

TEST_F(view, every_counter_group_and_section_of_every_product_is_described)
{
	const struct hwcpc_product *product;

	for (size_t i = 0; (product = mali_product(self->db, i)); i++) {
		struct hwcpc_gpu_info gpu = { .gpu_id = product->ids[0] << 16 };

		REOPEN(hwcpc_view_open_gpu, &gpu);
		EXPECT_EQ(NULL, self->view->prose);
		EXPECT_LT(0u, self->view->ends[HWCPC_PART_RETIRED]);
		for (size_t j = 0; j < self->view->ends[HWCPC_PART_RETIRED]; j++)
			EXPECT_TRUE(is_described(self->view, &self->view->counters[j]))
				TH_LOG("%s: %s", product->name, hwcpc_error());
	}
}

/* This guards edits to db/ where there are no reference answers. */
TEST_F(view, every_equation_of_every_product_resolves)
{
	const struct hwcpc_product *product;

	for (size_t i = 0; (product = mali_product(self->db, i)); i++) {
		struct hwcpc_gpu_info gpu = { .gpu_id = product->ids[0] << 16 };
		const struct hwcpc_counter *counter;

		REOPEN(hwcpc_view_open_gpu, &gpu);
		EXPECT_EQ(product, hwcpc_view_product(self->view));
		for (size_t j = 0; (counter = hwcpc_view_counter(self->view, j)); j++)
			EXPECT_FALSE(isnan(evaluate(self->view, counter->machine_name)))
				TH_LOG("%s: %s", product->name, hwcpc_error());
	}
}

TEST_HARNESS_MAIN
