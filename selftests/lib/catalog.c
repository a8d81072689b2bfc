// SPDX-License-Identifier: MIT
/* The built-in database against the reference answers of Arm's libraries. */
#include <math.h>
#include <stdlib.h>

#include "evaluate.h"
#include "kselftest_harness.h"
#include "oracle.h"
#include "products.h"
#include "view.h"

#define EXPECT_FIELD(row, key, seen) \
	EXPECT_STREQ(or_null(oracle_string(row, key)), or_null(seen))

static const char *or_null(const char *text)
{
	return text ? text : "null";
}

static bool has_number(const cJSON *row, const char *key)
{
	return !isnan(oracle_number(row, key));
}

FIXTURE(oracle) {
	struct hwcpc_db *db;
	cJSON *products;
};

FIXTURE_SETUP(oracle)
{
	self->products = oracle_read("products");
	if (!self->products)
		SKIP(return, ORACLE_ABSENT);
	ASSERT_EQ(0, hwcpc_db_open(&self->db));
}

FIXTURE_TEARDOWN(oracle)
{
	hwcpc_db_close(self->db);
	cJSON_Delete(self->products);
}

static void expect_opens(struct __test_metadata *_metadata, struct hwcpc_db *db, const char *text,
			 const cJSON *row)
{
	size_t count = (size_t)oracle_number(row, "counters");
	struct hwcpc_view *view;

	ASSERT_EQ(0, hwcpc_view_open(&view, db, text))
		TH_LOG("%s", hwcpc_error());
	EXPECT_FIELD(row, "product", hwcpc_view_product(view)->name);
	EXPECT_EQ(NULL, hwcpc_view_counter(view, count));
	EXPECT_TRUE(!count || hwcpc_view_counter(view, count - 1));
	hwcpc_view_close(view);
}

TEST_F(oracle, products_agree)
{
	const cJSON *row, *item;
	size_t index = 0;

	cJSON_ArrayForEach(row, self->products) {
		const struct hwcpc_product *product = mali_product(self->db, index++);
		size_t nr_names = 0, nr_ids = 0;

		ASSERT_NE(NULL, product);
		EXPECT_FIELD(row, "architecture", product->architecture);
		EXPECT_FIELD(row, "frontend", product->csf ? "csf" : "jm");
		EXPECT_EQ((unsigned int)oracle_number(row, "counters_per_block"),
			  product->block_slots);
		cJSON_ArrayForEach(item, hwcpc_member(row, "names")) {
			ASSERT_STREQ(item->valuestring, or_null(product->names[nr_names++]));
			expect_opens(_metadata, self->db, item->valuestring, row);
		}
		EXPECT_EQ(NULL, product->names[nr_names]);
		cJSON_ArrayForEach(item, hwcpc_member(row, "ids")) {
			EXPECT_EQ(strtoull(item->valuestring, NULL, 16), product->ids[nr_ids++]);
			expect_opens(_metadata, self->db, item->valuestring, row);
		}
		EXPECT_EQ(nr_ids, product->nr_ids);
	}
	EXPECT_EQ(32u, index);
	EXPECT_EQ(NULL, mali_product(self->db, index));
}

TEST_F(oracle, registers_give_products_and_display_names)
{
	cJSON *vectors = oracle_read("vectors"), *row;

	EXPECT_EQ(170, cJSON_GetArraySize(vectors));
	cJSON_ArrayForEach(row, vectors) {
		struct hwcpc_gpu_info gpu = {
			.gpu_id = strtoull(oracle_string(row, "gpu_id"), NULL, 16),
			.core_mask = strtoull(oracle_string(row, "core_mask"), NULL, 16),
		};
		struct hwcpc_view *view;

		ASSERT_EQ(0, hwcpc_view_open_gpu(&view, self->db, &gpu));
		EXPECT_FIELD(row, "product", hwcpc_view_product(view)->name);
		EXPECT_FIELD(row, "display_name", hwcpc_view_display_name(view));
		hwcpc_view_close(view);
	}
	cJSON_Delete(vectors);
}

static void expect_presentation(struct __test_metadata *_metadata, const struct hwcpc_view *view,
				const struct hwcpc_counter *counter, const cJSON *row)
{
	static const char *const visibilities[] = {
		"novice", "advanced_application", "advanced_system", "internal"
	};
	static const char *const trends[] = { "lower_better", NULL, "higher_better" };

	/* Arm published none of this for Midgard. */
	if (!has_number(row, "stable_id")) {
		EXPECT_EQ(-1, counter->stable_id);
		EXPECT_TRUE(counter->section && counter->group && counter->group_human_name);
		return;
	}
	EXPECT_EQ((int32_t)oracle_number(row, "stable_id"), counter->stable_id);
	EXPECT_FIELD(row, "section", counter->section);
	EXPECT_FIELD(row, "group", counter->group);
	EXPECT_FIELD(row, "group_human_name", counter->group_human_name);
	EXPECT_FIELD(row, "visibility", visibilities[counter->visibility]);
	EXPECT_FIELD(row, "trend", trends[counter->trend + 1]);
	EXPECT_FIELD(row, "equation", counter->equation);
	EXPECT_EQ(counter, hwcpc_view_counter(view, (size_t)oracle_number(row, "layout_order")));
}

static const struct hwcpc_counter *in_hardware_order(const struct hwcpc_view *view, int place)
{
	const struct hwcpc_counter *counter = NULL;
	size_t cursor = 0;

	for (int i = 0; i <= place; i++)
		counter = hwcpc_view_next(view, &cursor, HWCPC_INTERNAL, HWCPC_LIST_HARDWARE);
	return counter;
}

static void expect_keys(struct __test_metadata *_metadata, const struct hwcpc_view *view,
			const struct hwcpc_counter *counter)
{
	EXPECT_EQ(counter, hwcpc_view_find(view, counter->machine_name + strlen("Mali")));
	EXPECT_EQ(counter, hwcpc_view_find_human(view, NULL, counter->human_name))
		TH_LOG("%s on %s", counter->human_name, view->product->name);
	EXPECT_EQ(counter, hwcpc_view_find_human(view, counter->group, counter->group_human_name))
		TH_LOG("%s on %s", counter->group_human_name, view->product->name);
	if (counter->stable_id >= 0)
		EXPECT_EQ(counter, hwcpc_view_find_id(view, counter->stable_id));
}

static void expect_row(struct __test_metadata *_metadata, const struct hwcpc_view *view,
		       const cJSON *row)
{
	const char *name = oracle_string(row, "machine_name");
	const struct hwcpc_counter *counter = hwcpc_view_find(view, name);
	const char *resolved = oracle_string(row, "equation_resolved");

	ASSERT_NE(NULL, counter)
		TH_LOG("%s", hwcpc_error());
	EXPECT_FIELD(row, "machine_name", counter->machine_name);
	EXPECT_FIELD(row, "human_name", counter->human_name);
	EXPECT_FIELD(row, "source_name", counter->source_name);
	EXPECT_FIELD(row, "unit", counter->unit);
	EXPECT_EQ((uint32_t)oracle_number(row, "scale"), counter->scale);
	expect_presentation(_metadata, view, counter, row);
	expect_keys(_metadata, view, counter);
	ASSERT_EQ(!resolved, !counter->equation);

	if (resolved) {
		bool same = fabs(evaluate(view, name) / evaluate(view, resolved) - 1) < 1e-13;

		EXPECT_EQ(!oracle_is_corrected(view->product->name, name), same)
			TH_LOG("%s on %s", name, view->product->name);
		return;
	}
	EXPECT_FIELD(row, "block", hwcpc_block_name(counter->id.block));
	EXPECT_EQ((uint32_t)oracle_number(row, "index"), counter->id.countable);
	EXPECT_EQ(counter, hwcpc_view_find(view, counter->source_name));
	if (has_number(row, "hardware_order"))
		EXPECT_EQ(counter,
			  in_hardware_order(view, (int)oracle_number(row, "hardware_order")));
}

TEST_F(oracle, every_catalog_row_agrees)
{
	cJSON *catalog = oracle_read("catalog"), *row;
	struct hwcpc_view *view = NULL;

	EXPECT_EQ(7247, cJSON_GetArraySize(catalog));
	cJSON_ArrayForEach(row, catalog) {
		const char *product = oracle_string(row, "product");

		if (!view || strcmp(product, view->product->name) != 0) {
			hwcpc_view_close(view);
			ASSERT_EQ(0, hwcpc_view_open(&view, self->db, product));
		}
		expect_row(_metadata, view, row);
	}
	hwcpc_view_close(view);
	cJSON_Delete(catalog);
}

TEST_HARNESS_MAIN
