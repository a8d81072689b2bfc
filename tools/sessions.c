// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>

#include "describe.h"
#include "line.h"
#include "listing.h"
#include "text.h"

/* The owner's name comes after these, since it can be of any width on a terminal. */
static const char *const headings[] = {
	"ID", "GPU", "MODE", "PATH", "RATE", "COUNTERS", "RING", "CPU", "SAMPLES", "LATE", "FULL",
	"FAILED", "LOST", "PID", "UID",
};

#define NR_COLUMNS ARRAY_SIZE(headings)

static struct {
	bool json;
} options;

static struct line cell(const struct hwcpc_listed_session *session, size_t column)
{
	const struct hwcpc_stats *stats = session->stats;

	/* The texts last only as long as the expression that makes them. */
	return line_of("%s", (const char *[NR_COLUMNS]){
		line_of("%" PRIu64, session->id).text,
		line_of("%u", session->gpu->index).text,
		mode_name(session->mode) ?: "unknown",
		path_name(session->path) ?: "unknown",
		show_pace(session).text,
		show_count(session->counters).text,
		show_bytes(session->ring_bytes).text,
		line_of("%.2f%%", 100.0 * stats->cpu_ns / (session->age_ns ?: 1)).text,
		show_count(stats->samples).text,
		show_count(stats->late).text,
		show_count(stats->ring_full).text,
		show_count(stats->failed).text,
		show_count(stats->events_lost).text,
		session->perf ? "-" : line_of("%u", session->pid).text,
		session->perf ? "-" : line_of("%u", session->uid).text,
	}[column]);
}

static void print_table(const struct hwcpc_monitor *monitor)
{
	const struct hwcpc_listed_session *session;
	size_t widths[NR_COLUMNS];

	for (size_t column = 0; column < NR_COLUMNS; column++) {
		widths[column] = strlen(headings[column]);
		for (size_t i = 0; (session = hwcpc_monitor_session(monitor, i)); i++) {
			size_t width = strlen(cell(session, column).text);

			if (width > widths[column])
				widths[column] = width;
		}
		printf("%*s  ", (int)widths[column], headings[column]);
	}
	puts("OWNER");
	for (size_t i = 0; (session = hwcpc_monitor_session(monitor, i)); i++) {
		for (size_t column = 0; column < NR_COLUMNS; column++)
			printf("%*s  ", (int)widths[column], cell(session, column).text);
		text_print(stdout, session->perf ? "the perf PMU" : session->name);
		putchar('\n');
	}
	for (size_t i = 0; (session = hwcpc_monitor_session(monitor, i)); i++)
		if (session->stuck_ns)
			printf("Session %" PRIu64 " is stuck: its dump is %s late.\n", session->id,
			       show_duration(session->stuck_ns).text);
}

static void print_text(const struct hwcpc_monitor *monitor)
{
	const struct hwcpc_listed_gpu *gpu;

	if (!hwcpc_monitor_gpu(monitor, 0))
		puts("No GPU.");
	for (size_t i = 0; (gpu = hwcpc_monitor_gpu(monitor, i)); i++) {
		print_listed_gpu(gpu);
		putchar('\n');
	}
	putchar('\n');
	if (hwcpc_monitor_session(monitor, 0))
		print_table(monitor);
	else
		puts("No sessions.");
}

static void print_json(const struct hwcpc_monitor *monitor)
{
	const struct hwcpc_listed_session *session;
	const struct hwcpc_listed_gpu *gpu;
	struct json json = { .line_depth = 3 };

	json_begin(&json, NULL, '{');
	json_integer(&json, "format_version", JSON_FORMAT_VERSION);
	json_begin(&json, "gpus", '[');
	for (size_t i = 0; (gpu = hwcpc_monitor_gpu(monitor, i)); i++)
		json_listed_gpu(&json, NULL, gpu);
	json_end(&json, ']');
	json_begin(&json, "sessions", '[');
	for (size_t i = 0; (session = hwcpc_monitor_session(monitor, i)); i++)
		json_listed_session(&json, NULL, session);
	json_end(&json, ']');
	json_end(&json, '}');
}

static int run(char **operands)
{
	struct hwcpc_monitor *monitor;
	int status = 0;

	if (hwcpc_monitor_open(&monitor) || hwcpc_monitor_list(monitor))
		status = fail_library();
	else if (options.json)
		print_json(monitor);
	else
		print_text(monitor);
	hwcpc_monitor_close(monitor);
	return status;
}

const struct command sessions_command = {
	.name = "sessions",
	.summary = "List the module's GPUs and sessions, with their owners, costs and losses",
	.details = "CPU is the sampler's share of one CPU since it started. LATE and FULL count samples\n"
		   "stretched by a late dump or a full ring, FAILED dumps, and LOST events.\n",
	.options = (const struct command_option[]){
		OPTION_JSON(&options.json),
		{ 0 }
	},
	.run = run,
};
