// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <string.h>

#include "doctor.h"
#include "quantity.h"
#include "text.h"

#define DEFAULT_DURATION_NS	(2 * NS_PER_S)
#define SHORTEST_DURATION_NS	(NS_PER_S / 10)
#define LONGEST_DURATION_NS	(600 * NS_PER_S)

#define LABELS	"%-8s%-9s"
#define INDENT	17

static struct {
	const char *root, *module, *gpu, *duration;
	bool json, measure;
} options;

static struct json json = { .line_depth = 3 };
static unsigned int said[LEVEL_FAULT + 1];

static void print_fix(const char *fix)
{
	while (fix && *fix) {
		int length = strcspn(fix, "\n");

		printf("%*s", INDENT + 4, "");
		text_print(stdout, line_of("%.*s", length, fix).text);
		putchar('\n');
		fix += length + !!fix[length];
	}
}

void doctor_say(enum level level, const char *topic, const char *fix, const char *format, ...)
{
	static const char *const names[] = { "ok", "note", "warning", "fault" };
	char text[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	said[level]++;
	if (options.json) {
		json_begin(&json, NULL, '{');
		json_text(&json, "topic", topic);
		json_text(&json, "level", names[level]);
		json_text(&json, "text", text);
		json_text(&json, "fix", fix);
		json_end(&json, '}');
	} else {
		printf(LABELS, level == LEVEL_FAULT ? "FAULT" : names[level], topic);
		text_print(stdout, text);
		putchar('\n');
		print_fix(fix);
	}
	/* If the driver hangs in the next check, this much is known. */
	fflush(stdout);
}

const char *doctor_sudo(void)
{
	return machine_has("/system/bin") ? "" : "sudo ";
}

struct line doctor_write_command(const char *value, const char *path)
{
	return *doctor_sudo() ? line_of("echo %s | sudo tee %s", value, path) :
				line_of("echo %s > %s    # in a root shell", value, path);
}

static void try_gpus(unsigned int first, unsigned int end, uint64_t duration_ns)
{
	struct gpu gpu = { 0 };

	for (unsigned int index = first; index < end; index++) {
		uint32_t path = doctor_try(&gpu, index);

		if (path != HWCPC_PATH_NONE && options.measure && index == first)
			doctor_measure(&gpu, path, duration_ns);
	}
	gpu_close(&gpu);
}

static int check_options(unsigned int *index, uint64_t *duration_ns)
{
	if (options.duration && !options.measure)
		return fail_usage("--duration is for --measure");
	if (options.root && (options.measure || options.gpu))
		return fail_usage("--measure and --gpu sample this machine's GPU, and cannot go with --root");
	if ((options.gpu && parse_gpu_index(options.gpu, index)) ||
	    (options.duration && parse_duration(options.duration, duration_ns)))
		return EXIT_USAGE;
	if (*duration_ns < SHORTEST_DURATION_NS || *duration_ns > LONGEST_DURATION_NS)
		return fail_usage("--duration must be from 100 ms to 600 s");
	return options.root ? machine_set_root(options.root) : 0;
}

static void conclude(void)
{
	if (!options.json) {
		printf("\n%u fault%s, %u warning%s\n", said[LEVEL_FAULT], plural(said[LEVEL_FAULT]),
		       said[LEVEL_WARNING], plural(said[LEVEL_WARNING]));
		return;
	}
	json_end(&json, ']');
	doctor_json_measurements(&json);
	json_integer(&json, "faults", said[LEVEL_FAULT]);
	json_integer(&json, "warnings", said[LEVEL_WARNING]);
	json_end(&json, '}');
}

static int run(char **operands)
{
	uint64_t duration_ns = DEFAULT_DURATION_NS;
	static struct nodes nodes;
	unsigned int index = 0, earlier_faults;
	int status = check_options(&index, &duration_ns);

	if (status)
		return status;
	if (options.json) {
		json_begin(&json, NULL, '{');
		json_integer(&json, "format_version", JSON_FORMAT_VERSION);
		json_text(&json, "version", hwcpc_version());
		json_begin(&json, "checks", '[');
	}
	doctor_check_gpus(&nodes);
	doctor_check_module(options.module);
	earlier_faults = said[LEVEL_FAULT];
	doctor_check_access(&nodes);
	if (!machine_is_this_one())
		doctor_say(LEVEL_NOTE, "trial", NULL, "no sample is taken with --root");
	else if (said[LEVEL_FAULT] > earlier_faults)
		doctor_say(LEVEL_NOTE, "trial", NULL, "no sample can be taken without that access");
	else if (nodes.count)
		try_gpus(index, options.gpu ? index + 1 : nodes.count, duration_ns);
	conclude();
	return said[LEVEL_FAULT] ? EXIT_FAILURE : 0;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Find out why a GPU cannot be sampled, and how to fix it",
	.details = "It changes nothing. The exit status is 1 if there is a fault; warnings only limit\n"
		   "what can be done. Keep the GPU busy during --measure.\n",
	.options = (const struct command_option[]){
		{ "module", 0, "FILE", "check whether this hwcpc.ko would load",
		  .value = &options.module },
		{ "root", 0, "DIR", "examine the sys, proc and dev under DIR", .value = &options.root },
		{ "gpu", 0, "INDEX", "sample only this GPU", .value = &options.gpu },
		{ "measure", 0, NULL, "compare the direct dump with the ioctls, and time both",
		  .given = &options.measure },
		{ "duration", 'd', "TIME", "how long --measure compares them (default 2s)",
		  .value = &options.duration },
		OPTION_JSON(&options.json),
		{}
	},
	.run = run,
};
