// SPDX-License-Identifier: MIT
#include <string.h>

#include "describe.h"
#include "text.h"

static struct {
	const char *gpu;
	bool json;
} options;

static void json_counter(struct json *json, const struct hwcpc_counter *counter)
{
	static const char *const visibilities[] = {
		[HWCPC_NOVICE] = "novice",
		[HWCPC_ADVANCED_APPLICATION] = "advanced_application",
		[HWCPC_ADVANCED_SYSTEM] = "advanced_system",
		[HWCPC_INTERNAL] = "internal",
	};
	static const char *const trends[] = { "lower_better", NULL, "higher_better" };
	bool derived = counter->equation;

	json_begin(json, NULL, '{');
	if (counter->stable_id < 0)
		json_null(json, "stable_id");
	else
		json_integer(json, "stable_id", counter->stable_id);
	json_text(json, "machine_name", counter->machine_name);
	json_text(json, "source_name", counter->source_name);
	json_text(json, "human_name", counter->human_name);
	json_text(json, "section", counter->section);
	json_text(json, "group", counter->group);
	json_text(json, "group_human_name", counter->group_human_name);
	json_text(json, "block", derived ? NULL : hwcpc_block_name(counter->id.block));
	if (derived)
		json_null(json, "index");
	else
		json_integer(json, "index", counter->id.countable);
	json_integer(json, "scale", derived ? 1 : counter->scale);
	json_text(json, "unit", counter->unit);
	json_text(json, "trend", trends[counter->trend + 1]);
	json_text(json, "visibility", visibilities[counter->visibility]);
	json_bool(json, "derived", derived);
	json_text(json, "equation", counter->equation);
	json_null(json, "description");
	json_end(json, '}');
}

static void write_json(const struct gpu *gpu)
{
	const struct hwcpc_counter *counter;
	struct json json = { .line_depth = 2 };

	json_begin(&json, NULL, '{');
	json_integer(&json, "format_version", JSON_FORMAT_VERSION);
	json_product(&json, gpu);
	json_begin(&json, "counters", '[');
	for (size_t i = 0; (counter = hwcpc_view_counter(gpu->view, i)); i++)
		json_counter(&json, counter);
	json_end(&json, ']');
	json_end(&json, '}');
}

static void write_table(const struct hwcpc_view *view)
{
	const struct hwcpc_counter *counter;
	struct headings headings = { 0 };
	size_t count, derived = 0, width = 0;

	for (count = 0; (counter = hwcpc_view_counter(view, count)); count++) {
		derived += !!counter->equation;
		if (strlen(counter->machine_name) > width)
			width = strlen(counter->machine_name);
	}
	text_print(stdout, hwcpc_view_display_name(view));
	printf(": %zu counters, %zu of them derived (=)\n", count, derived);
	for (size_t i = 0; (counter = hwcpc_view_counter(view, i)); i++) {
		print_headings(&headings, counter);
		fputs("    ", stdout);
		text_print_padded(counter->machine_name, width);
		fputs(counter->equation ? " = " : "   ", stdout);
		text_print(stdout, counter->human_name);
		fputs(" (", stdout);
		text_print(stdout, counter->unit);
		puts(")");
	}
}

static int open_chosen(struct gpu *gpu)
{
	struct hwcpc_gpu_info info;
	unsigned int index = 0;

	if (options.gpu && !is_gpu_index(options.gpu))
		return gpu_open_product(gpu, options.gpu);
	if (options.gpu)
		parse_gpu_index(options.gpu, &index);
	if (hwcpc_gpu_query(index, &info))
		return fail("%s; or name a product, as in 'hwcpc list --gpu Mali-G610'",
			    hwcpc_error());
	return gpu_open(gpu, &info);
}

static int run(char **operands)
{
	struct gpu gpu = { 0 };
	int status = open_chosen(&gpu);

	if (!status && options.json)
		write_json(&gpu);
	else if (!status)
		write_table(gpu.view);
	gpu_close(&gpu);
	return status;
}

const struct command list_command = {
	.name = "list",
	.summary = "List a GPU's counters",
	.details = "GPU is a name from 'hwcpc gpus', an id such as 0xa867, or the index of one of\n"
		   "this machine's GPUs. Only an index needs the module.\n",
	.options = (const struct command_option[]){
		{ "gpu", 0, "GPU", "whose counters (default 0)", .value = &options.gpu },
		OPTION_JSON(&options.json),
		{ 0 }
	},
	.run = run,
};
