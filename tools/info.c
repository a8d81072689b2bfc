// SPDX-License-Identifier: MIT
#include <errno.h>

#include <hwcpc/events.h>

#include "describe.h"
#include "quantity.h"

/* The session takes no sample. */
#define PROBE_RING_BYTES 1

static struct {
	const char *gpu;
	bool json, raw;
} options;

/* A part that a build can leave out: its name in JSON, and in words. */
struct part {
	const char *name, *words;
};

#define BIT_OF(feature) __builtin_ctz(HWCPC_FEATURE_##feature)

static const struct part module_parts[] = {
	[BIT_OF(SELF_ATTACH)] = { "self-attach", "self-attach" },
	[BIT_OF(DRIVER_EVENTS)] = { "driver-events", "driver events" },
	[BIT_OF(KERNEL_MARKS)] = { "kernel-marks", "kernel marks" },
	[BIT_OF(NETLINK)] = { "netlink", "netlink" },
	[BIT_OF(PMU)] = { "pmu", "the perf PMU" },
	{ NULL, NULL }
};

static const struct part library_lacks[] = {
#ifdef HWCPC_NO_SOURCES
	{ "sources", "sampling" },
#endif
#ifdef HWCPC_NO_MALI
	{ "mali", "Mali" },
#endif
#ifdef HWCPC_NO_ADRENO
	{ "adreno", "Adreno" },
#endif
#ifdef HWCPC_NO_TRACEFS
	{ "tracefs", "tracepoints and spans (libtracefs)" },
#endif
#ifdef HWCPC_NO_NETLINK
	{ "netlink", "sessions and monitor (libnl)" },
#endif
	{ NULL, NULL }
};

static void json_lacks(struct json *json, const char *key, const struct part *parts, uint32_t present)
{
	json_begin(json, key, '[');
	for (; parts->name; parts++, present >>= 1)
		if (!(present & 1))
			json_text(json, NULL, parts->name);
	json_end(json, ']');
}

static void print_lacks(const char *label, const struct part *parts, uint32_t present)
{
	char text[256] = "", *end = text;

	for (; parts->name; parts++, present >>= 1)
		if (!(present & 1))
			end += sprintf(end, ", %s", parts->words);
	print_field(stdout, label, "leaves out %s", *text ? text + 2 : "nothing");
}

static void describe_builds(struct json *json)
{
	int features = hwcpc_module_features();

	if (options.json) {
		if (features < 0)
			json_null(json, "module_leaves_out");
		else
			json_lacks(json, "module_leaves_out", module_parts, features);
		json_lacks(json, "library_leaves_out", library_lacks, 0);
		return;
	}
	if (features < 0)
		print_field(stdout, "Module", "%s", features == -ENOENT ? "not loaded" : hwcpc_error());
	else
		print_lacks("Module", module_parts, features);
	print_lacks("Library", library_lacks, 0);
}

static int print_properties(const struct hwcpc_gpu_info *info, struct json *json)
{
	static struct hwcpc_gpu_properties all;

	if (hwcpc_gpu_query_properties(info->index, &all))
		return fail_library();
	if (options.json)
		json_begin(json, "properties", '[');
	for (uint32_t i = 0; i < all.count; i++) {
		const char *name = hwcpc_property_name(info->driver, all.list[i].id);
		unsigned long long value = all.list[i].value;

		if (!options.json) {
			printf("  %3u %-36s %#llx (%llu)\n", all.list[i].id, name ?: "unknown", value,
			       value);
			continue;
		}
		json_begin(json, NULL, '{');
		json_integer(json, "id", all.list[i].id);
		json_text(json, "name", name);
		json_hex(json, "value", value);
		json_end(json, '}');
	}
	if (options.json)
		json_end(json, ']');
	return 0;
}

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
	int status = 0;

	if (hwcpc_session_open(&session, &probe))
		error = hwcpc_error();
	else
		start = hwcpc_reader_start(hwcpc_session_reader(session));

	if (options.json) {
		json_begin(json, NULL, '{');
		json_gpu(json, gpu);
		json_method(json, start);
		json_text(json, "error", error);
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
	if (error)
		status = fail("GPU %u cannot be sampled: %s", gpu->info.index, error);
	if (options.raw)
		status |= print_properties(&gpu->info, json);
	if (options.json)
		json_end(json, '}');
	return status;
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
		if (!err && !options.json)
			putchar('\n');
		status |= err ? fail_library() : gpu_open(&gpu, &info) || describe(&gpu, json);
		/* These hold for every index. A GPU whose driver refuses does not hide the next. */
		if (err == -ENOENT || err == -EACCES || err == -ENODEV || err == -EINVAL)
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
	}
	describe_builds(&json);
	fflush(stdout);
	if (options.json)
		json_begin(&json, "gpus", '[');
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
		{ "raw", 0, NULL, "also every property that the driver gives", .given = &options.raw },
		OPTION_JSON(&options.json),
		{ 0 }
	},
	.run = run,
};
