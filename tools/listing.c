// SPDX-License-Identifier: MIT
#include "describe.h"
#include "listing.h"
#include "text.h"

void json_listed_gpu(struct json *json, const char *key, const struct hwcpc_listed_gpu *gpu)
{
	json_begin(json, key, '{');
	json_integer(json, "index", gpu->index);
	json_text(json, "driver", driver_name(gpu->driver));
	json_text(json, "node", gpu->node);
	json_text(json, "device", gpu->device);
	json_end(json, '}');
}

static void json_owner(struct json *json, const struct hwcpc_listed_session *session)
{
	json_bool(json, "perf", session->perf);
	if (session->perf) {
		json_null(json, "owner");
		return;
	}
	json_begin(json, "owner", '{');
	json_integer(json, "pid", session->pid);
	json_integer(json, "uid", session->uid);
	json_text(json, "name", session->name);
	json_end(json, '}');
}

void json_listed_session(struct json *json, const char *key,
			 const struct hwcpc_listed_session *session)
{
	const struct hwcpc_stats *stats = session->stats;

	json_begin(json, key, '{');
	json_integer(json, "id", session->id);
	json_integer(json, "gpu", session->gpu->index);
	json_text(json, "node", session->gpu->node);
	json_owner(json, session);
	json_text(json, "mode", mode_name(session->mode));
	json_text(json, "path", path_name(session->path));
	json_if_known(json, "period_ns", session->period_ns);
	json_integer(json, "counters", session->counters);
	json_integer(json, "ring_bytes", session->ring_bytes);
	json_integer(json, "age_ns", session->age_ns);
	json_integer(json, "cpu_ns", stats->cpu_ns);
	json_integer(json, "samples", stats->samples);
	json_integer(json, "late", stats->late);
	json_integer(json, "ring_full", stats->ring_full);
	json_integer(json, "failed", stats->failed);
	json_integer(json, "events", stats->events);
	json_integer(json, "events_lost", stats->events_lost);
	json_if_known(json, "stuck_ns", session->stuck_ns);
	json_end(json, '}');
}

void print_listed_gpu(const struct hwcpc_listed_gpu *gpu)
{
	printf("GPU %u (%s at ", gpu->index, driver_name(gpu->driver) ?: "unknown");
	text_print(stdout, gpu->node);
	if (*gpu->device)
		fputs(", device ", stdout);
	text_print(stdout, gpu->device);
	putchar(')');
}

struct shown show_pace(const struct hwcpc_listed_session *session)
{
	if (!session->period_ns)
		return (struct shown){ "on demand" };
	return show_rate((double)NS_PER_S / session->period_ns);
}
