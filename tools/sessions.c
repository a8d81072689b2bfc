// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "describe.h"
#include "line.h"
#include "listing.h"
#include "table.h"

#define HEADINGS	"ID|GPU|MODE|PATH|RATE|COUNTERS|RING|CPU|SAMPLES|LATE|FULL|FAILED|LOST|PID|UID|OWNER"
#define NR_COLUMNS	16

static struct {
	bool json;
} options;

static void add_row(struct text_table *table, const struct hwcpc_listed_session *session)
{
	const struct hwcpc_stats *stats = session->stats;

	table_add(table, line_of("%" PRIu64, session->id).text);
	table_add(table, line_of("%u", session->gpu->index).text);
	table_add(table, mode_name(session->mode) ?: "unknown");
	table_add(table, path_name(session->path) ?: "unknown");
	table_add(table, show_pace(session).text);
	table_add(table, show_count(session->counters).text);
	table_add(table, show_bytes(session->ring_bytes).text);
	table_add(table, line_of("%.2f%%", 100.0 * stats->cpu_ns / (session->age_ns ?: 1)).text);
	table_add(table, show_count(stats->samples).text);
	table_add(table, show_count(stats->late).text);
	table_add(table, show_count(stats->ring_full).text);
	table_add(table, show_count(stats->failed).text);
	table_add(table, show_count(stats->events_lost).text);
	table_add(table, session->perf ? "-" : line_of("%u", session->pid).text);
	table_add(table, session->perf ? "-" : line_of("%u", session->uid).text);
	table_add(table, session->perf ? "the perf PMU" : session->name);
}

static void print_table(const struct hwcpc_monitor *monitor)
{
	struct text_table table = { .nr_columns = NR_COLUMNS };
	const struct hwcpc_listed_session *session;

	table_add_each(&table, HEADINGS);
	for (size_t i = 0; (session = hwcpc_monitor_session(monitor, i)); i++)
		add_row(&table, session);
	table_print(&table);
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
