// SPDX-License-Identifier: MIT
#include <errno.h>

#include "describe.h"
#include "quantity.h"

/* The session takes no sample. */
#define PROBE_RING_BYTES 1

static struct {
	const char *gpu;
	bool json;
} options;

/* Only a session can tell which path passes its checks. */
static int describe(const struct gpu *gpu, struct json *json)
{
	const struct hwcpc_session_options probe = {
		.size = sizeof(probe),
		.gpu = gpu->info.index,
		.ring_bytes = PROBE_RING_BYTES,
	};
	const struct hwcpc_start_record none = { 0 }, *start = &none;
	struct hwcpc_session *session = NULL;
	const char *error = NULL;

	if (hwcpc_session_open(&session, &probe))
		error = hwcpc_error();
	else
		start = hwcpc_reader_start(hwcpc_session_reader(session));

	if (options.json) {
		json_begin(json, NULL, '{');
		json_gpu(json, gpu);
		json_method(json, start);
		json_text(json, "error", error);
		json_end(json, '}');
	} else {
		print_field(stdout, "Index", "%u", gpu->info.index);
		print_gpu(stdout, gpu);
		if (gpu->info.max_khz)
			print_field(stdout, "Clock", "up to %s",
				    show_rate(1e3 * gpu->info.max_khz).text);
		print_method(stdout, start);
	}
	hwcpc_session_close(session);
	fflush(stdout);
	return error ? fail("GPU %u cannot be sampled: %s", gpu->info.index, error) : 0;
}

static int describe_each(unsigned int first, unsigned int last, struct json *json)
{
	struct gpu gpu = { 0 };
	int status = 0;

	for (unsigned int index = first; index <= last; index++) {
		struct hwcpc_gpu_info info;
		int err = hwcpc_gpu_query(index, &info);

		if (err == -ENODEV && index > first)
			break;
		if (!err && index > first && !options.json)
			putchar('\n');
		status |= err ? fail_library() : gpu_open(&gpu, &info) || describe(&gpu, json);
		/* These hold for every index. A GPU whose driver refuses does not hide the next. */
		if (err == -ENOENT || err == -EACCES || err == -ENODEV)
			break;
	}
	gpu_close(&gpu);
	return status;
}

static int run(char **operands)
{
	struct json json = { .line_depth = 4 };
	unsigned int first = 0;
	int status;

	if (options.gpu && parse_gpu_index(options.gpu, &first))
		return EXIT_USAGE;
	if (options.json) {
		json_begin(&json, NULL, '{');
		json_integer(&json, "format_version", JSON_FORMAT_VERSION);
		json_text(&json, "version", hwcpc_version());
		json_begin(&json, "gpus", '[');
	}
	status = describe_each(first, options.gpu ? first : HWCPC_MAX_GPUS - 1, &json);
	if (options.json) {
		json_end(&json, ']');
		json_end(&json, '}');
	}
	return status;
}

const struct command info_command = {
	.name = "info",
	.summary = "Describe this machine's GPUs, and how each is sampled",
	.options = (const struct command_option[]){
		{ "gpu", 0, "INDEX", "only this GPU", .value = &options.gpu },
		OPTION_JSON(&options.json),
		{ 0 }
	},
	.run = run,
};
