// SPDX-License-Identifier: MIT
/* The reading's rules, on every product. */
#include "capture.h"
#include "expect.h"
#include "reading_rules.h"
#include "selection.h"

/* The library passes over a built-in rule that does not compile, so this is what finds one. */
TEST(every_gpu_has_a_rule_that_compiles_for_each_limit)
{
	static const char *const limits[] = { "cpu", "arithmetic", "texturing", "memory", "geometry" };
	const struct hwcpc_product *product;
	struct hwcpc_db *db;

	must(hwcpc_db_open_directory(&db, NULL));
	for (size_t i = 0; (product = hwcpc_db_product(db, i)); i++) {
		struct hwcpc_selection *selection;
		struct hwcpc_rules rules;
		struct hwcpc_view *view;
		unsigned int found = 0;

		must(hwcpc_view_open(&view, db, product->name));
		must(hwcpc_selection_open(&selection, view));
		must(hwcpc_rules_load(&rules, view));
		for (size_t j = 0; !hwcpc_view_is_common(view) && j < rules.count; j++) {
			const struct hwcpc_finding *rule = &rules.list[j];
			char metric[256];

			snprintf(metric, sizeof(metric), "rule%zu=%s", j, rule->equation);
			EXPECT_EQ(0, hwcpc_selection_add(selection, metric))
				TH_LOG("%s: %s", product->name, hwcpc_error());
			for (size_t k = 0; rule->limit && k < ARRAY_SIZE(limits); k++)
				found |= !strcmp(rule->limit, limits[k]) << k;
		}
		if (!hwcpc_view_is_common(view)) {
			EXPECT_EQ(0x1f, found) TH_LOG("%s", product->name);
			EXPECT_EQ(0, hwcpc_reading_select(selection));
			EXPECT_TRUE(!product->adreno || hwcpc_view_find(view, rules.clock));
		}
		cJSON_Delete(rules.json);
		hwcpc_selection_close(selection);
		hwcpc_view_close(view);
	}
	hwcpc_db_close(db);
}

TEST_HARNESS_MAIN
