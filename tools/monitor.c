// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <time.h>

#include "clock.h"
#include "describe.h"
#include "listing.h"
#include "output.h"
#include "text.h"

static struct {
	const char *duration;
	bool json;
} options;

/* NULL for one from a later module. */
static const char *kind_name(uint32_t kind)
{
	static const char *const names[] = {
		[HWCPC_CMD_GPU_ARRIVED] = "gpu_arrived",
		[HWCPC_CMD_GPU_LEFT] = "gpu_left",
		[HWCPC_CMD_SESSION_STARTED] = "session_started",
		[HWCPC_CMD_SESSION_ENDED] = "session_ended",
		[HWCPC_CMD_DUMPS_FAILED] = "dumps_failed",
		[HWCPC_CMD_DUMP_STUCK] = "dump_stuck",
	};

	if (kind == HWCPC_NOTIFICATIONS_LOST)
		return "lost";
	return kind < ARRAY_SIZE(names) ? names[kind] : NULL;
}

static const char *cause_name(uint32_t cause)
{
	static const char *const names[] = {
		[HWCPC_END_STOPPED] = "stopped",
		[HWCPC_END_CLOSED] = "closed",
		[HWCPC_END_UNBOUND] = "unbound",
		[HWCPC_END_FAILED] = "failed",
	};

	return cause && cause < ARRAY_SIZE(names) ? names[cause] : "unknown";
}

static void print_json(const struct hwcpc_notification *news)
{
	struct json json = { 0 };

	json_begin(&json, NULL, '{');
	json_integer(&json, "time_ns", news->time_ns);
	json_text(&json, "kind", kind_name(news->kind));
	if (news->session)
		json_listed_session(&json, "session", news->session);
	else if (news->gpu)
		json_listed_gpu(&json, "gpu", news->gpu);
	if (news->failures)
		json_integer(&json, "failures", news->failures);
	if (news->cause) {
		json_text(&json, "cause", cause_name(news->cause));
		json_if_known(&json, "error", news->error);
		json_text(&json, "message", news->message);
	}
	json_end(&json, '}');
}

/* When it happened, which is long ago if the output was held up. */
static void print_time(uint64_t time_ns)
{
	uint64_t ns = read_clock(CLOCK_REALTIME) - (read_clock(CLOCK_MONOTONIC_RAW) - time_ns);
	time_t seconds = ns / NS_PER_S;
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	printf("%02d:%02d:%02d.%03d ", local.tm_hour, local.tm_min, local.tm_sec,
	       (int)(ns % NS_PER_S / 1000000));
}

static void print_session_news(const struct hwcpc_notification *news)
{
	const struct hwcpc_listed_session *session = news->session;

	printf("session %" PRIu64 " of ", session->id);
	text_print(stdout, session->perf ? "the perf PMU" : session->name);
	if (!session->perf)
		printf(" (pid %u, uid %u)", session->pid, session->uid);
	switch (news->kind) {
	case HWCPC_CMD_SESSION_STARTED:
		fputs(" started on ", stdout);
		print_listed_gpu(session->gpu);
		printf(": %s, %u counter%s", show_pace(session).text, session->counters,
		       plural(session->counters));
		break;
	case HWCPC_CMD_SESSION_ENDED:
		printf(" ended after %s and %s sample%s: ", show_duration(session->age_ns).text,
		       show_count(session->stats->samples).text, plural(session->stats->samples));
		text_print(stdout, *news->message ? news->message : cause_name(news->cause));
		break;
	case HWCPC_CMD_DUMPS_FAILED:
		printf(" had %s failed dump%s on GPU %u, %s in all", show_count(news->failures).text,
		       plural(news->failures), session->gpu->index,
		       show_count(session->stats->failed).text);
		break;
	default:
		printf(" is stuck: its dump of GPU %u is %s late", session->gpu->index,
		       show_duration(session->stuck_ns).text);
	}
}

static void print_text(const struct hwcpc_notification *news)
{
	print_time(news->time_ns);
	if (news->session) {
		print_session_news(news);
	} else if (news->gpu) {
		print_listed_gpu(news->gpu);
		fputs(news->kind == HWCPC_CMD_GPU_ARRIVED ? " arrived" : " left", stdout);
	} else {
		fputs("notifications were lost, since these were read too slowly", stdout);
	}
	putchar('\n');
}

static int watch(struct hwcpc_monitor *monitor, uint64_t duration_ns)
{
	uint64_t end_ns = read_clock(CLOCK_MONOTONIC_RAW) + duration_ns;
	const struct hwcpc_notification *news;

	/* A script can wait for this line. */
	note("watching GPUs and sessions");
	for (;;) {
		int64_t left_ns = end_ns - read_clock(CLOCK_MONOTONIC_RAW);
		int result = hwcpc_monitor_read(monitor, &news,
						!duration_ns ? -1 : left_ns > 0 ? left_ns : 0);

		if (result == -EINTR)
			continue;
		if (result <= 0)
			return result ? fail_library() : 0;
		/* What happened in time is reported, however late it is read. */
		if (duration_ns && news->time_ns > end_ns && news->kind != HWCPC_NOTIFICATIONS_LOST)
			return 0;
		if (!kind_name(news->kind))
			continue;
		if (options.json)
			print_json(news);
		else
			print_text(news);
		if (output_flush())
			return EXIT_FAILURE;
	}
}

static int run(char **operands)
{
	struct hwcpc_monitor *monitor;
	uint64_t duration_ns = 0;
	int status;

	if (options.duration && parse_duration(options.duration, &duration_ns))
		return EXIT_USAGE;
	if (hwcpc_monitor_open(&monitor) || hwcpc_monitor_subscribe(monitor))
		status = fail_library();
	else
		status = watch(monitor, duration_ns);
	hwcpc_monitor_close(monitor);
	return status;
}

const struct command monitor_command = {
	.name = "monitor",
	.summary = "Report GPUs and sessions as they come, go and fail",
	.options = (const struct command_option[]){
		{ "duration", 'd', "TIME", "stop after this long", .value = &options.duration },
		{ "json", 0, NULL, "write a line of JSON for each", .given = &options.json },
		{ 0 }
	},
	.run = run,
};
