// SPDX-License-Identifier: MIT
/* Takes the place of all that needs Linux, in a build that only reads captures. */
#include <errno.h>

#include <hwcpc/events.h>

#include "error.h"

static int refuse(void)
{
	return hwcpc_fail(ENODEV,
			  "this build only reads captures: to sample a GPU, build for Linux or Android with HWCPC_SOURCES=ON");
}

int hwcpc_gpu_query(unsigned int index, struct hwcpc_gpu_info *gpu)
{
	return refuse();
}

int hwcpc_gpu_query_properties(unsigned int index, struct hwcpc_gpu_properties *properties)
{
	return refuse();
}

int hwcpc_session_open(struct hwcpc_session **session, const struct hwcpc_session_options *options)
{
	return refuse();
}

void hwcpc_session_close(struct hwcpc_session *session)
{
}

struct hwcpc_reader *hwcpc_session_reader(struct hwcpc_session *session)
{
	refuse();
	return NULL;
}

int hwcpc_session_sample(struct hwcpc_session *session)
{
	return refuse();
}

int hwcpc_session_stop(struct hwcpc_session *session)
{
	return refuse();
}

int hwcpc_session_stats(struct hwcpc_session *session, struct hwcpc_stats *stats)
{
	return refuse();
}

int hwcpc_session_mark_fd(struct hwcpc_session *session)
{
	return refuse();
}

int hwcpc_session_history(struct hwcpc_session *session, struct hwcpc_span *span)
{
	return refuse();
}

int hwcpc_module_features(void)
{
	return refuse();
}

int hwcpc_cpu_recorder_open(struct hwcpc_cpu_recorder **recorder, uint32_t set,
			    enum hwcpc_cpu_scope scope, uint64_t period_ns,
			    const struct hwcpc_reader *gpu)
{
	*recorder = NULL;
	return refuse();
}

void hwcpc_cpu_recorder_close(struct hwcpc_cpu_recorder *recorder)
{
}

const char *hwcpc_cpu_recorder_notice(const struct hwcpc_cpu_recorder *recorder)
{
	return NULL;
}

const void *hwcpc_cpu_recorder_preamble(const struct hwcpc_cpu_recorder *recorder, size_t *bytes)
{
	refuse();
	return NULL;
}

struct hwcpc_span hwcpc_cpu_recorder_sample(struct hwcpc_cpu_recorder *recorder, bool last)
{
	return (struct hwcpc_span){ 0 };
}

int hwcpc_profiler_open(struct hwcpc_profiler **profiler, const char *json)
{
	*profiler = NULL;
	return refuse();
}

int hwcpc_profiler_open_file(struct hwcpc_profiler **profiler, const char *path)
{
	return hwcpc_profiler_open(profiler, NULL);
}

void hwcpc_profiler_close(struct hwcpc_profiler *profiler)
{
}

int hwcpc_profiler_enable(struct hwcpc_profiler *profiler, const char *names)
{
	return refuse();
}

const char *hwcpc_profiler_notice(const struct hwcpc_profiler *profiler)
{
	return NULL;
}

const struct hwcpc_counter *hwcpc_profiler_supported(struct hwcpc_profiler *profiler, size_t index)
{
	return NULL;
}

const struct hwcpc_counter *hwcpc_profiler_enabled(const struct hwcpc_profiler *profiler,
						   size_t index)
{
	return NULL;
}

const struct hwcpc_view *hwcpc_profiler_view(const struct hwcpc_profiler *profiler)
{
	return NULL;
}

const char *hwcpc_profiler_cpu_scope(const struct hwcpc_profiler *profiler)
{
	return NULL;
}

int hwcpc_profiler_start(struct hwcpc_profiler *profiler)
{
	return refuse();
}

const struct hwcpc_sample *hwcpc_profiler_sample(struct hwcpc_profiler *profiler)
{
	refuse();
	return NULL;
}

void hwcpc_profiler_stop(struct hwcpc_profiler *profiler)
{
}
