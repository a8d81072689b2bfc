// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>

#include "gpu.h"
#include "json.h"
#include "text.h"

#define ID_WIDTH 23

static bool as_json;

static void write_json(const struct hwcpc_db *db)
{
	const struct hwcpc_product *product;
	struct json json = { .line_depth = 1 };

	json_begin(&json, NULL, '[');
	for (size_t i = 0; (product = hwcpc_db_product(db, i)); i++) {
		json_begin(&json, NULL, '{');
		json_text(&json, "product", product->name);
		json_begin(&json, "names", '[');
		for (const char *const *name = product->names; *name; name++)
			json_text(&json, NULL, *name);
		json_end(&json, ']');
		json_begin(&json, "ids", '[');
		for (size_t j = 0; j < product->nr_ids; j++)
			json_hex(&json, NULL, product->ids[j]);
		json_end(&json, ']');
		json_text(&json, "architecture", product->architecture);
		json_text(&json, "frontend", product->adreno ? NULL : product->csf ? "csf" : "jm");
		json_if_known(&json, "counters_per_block", product->block_slots);
		json_end(&json, '}');
	}
	json_end(&json, ']');
}

static void write_table(const struct hwcpc_db *db)
{
	const struct hwcpc_product *product;

	printf("%-*s%-16s%s\n", ID_WIDTH, "ID", "ARCHITECTURE", "NAMES");
	for (size_t i = 0; (product = hwcpc_db_product(db, i)); i++) {
		int width = 0;

		for (size_t j = 0; j < product->nr_ids; j++)
			width += printf("0x%0*" PRIx64 " ", product->adreno ? 8 : 4,
					product->ids[j]);
		printf("%*s", width < ID_WIDTH ? ID_WIDTH - width : 0, "");
		text_print_padded(product->architecture, 16);
		for (const char *const *name = product->names; *name; name++) {
			text_print(stdout, *name);
			fputs(name[1] ? ", " : "\n", stdout);
		}
	}
}

static int run(char **operands)
{
	struct gpu gpu = { 0 };
	int status = gpu_open_db(&gpu);

	if (!status && as_json)
		write_json(gpu.db);
	else if (!status)
		write_table(gpu.db);
	gpu_close(&gpu);
	return status;
}

const struct command gpus_command = {
	.name = "gpus",
	.summary = "List the GPUs that the counter database knows",
	.options = (const struct command_option[]){ OPTION_JSON(&as_json), { 0 } },
	.run = run,
};
