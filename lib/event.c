// SPDX-License-Identifier: MIT
#include <hwcpc/tracer.h>

#include "source/record.h"

const char *hwcpc_event_name(const struct hwcpc_event_record *event)
{
	return (const char *)(event + 1);
}

const char *hwcpc_event_detail(const struct hwcpc_event_record *event)
{
	return strchr(hwcpc_event_name(event), '\0') + 1;
}

const char *hwcpc_event_kind_name(uint32_t kind)
{
	static const char *const names[] = {
		[HWCPC_EVENT_JOB_BEGIN] = "job_begin",
		[HWCPC_EVENT_JOB_END] = "job_end",
		[HWCPC_EVENT_POWER] = "power",
		[HWCPC_EVENT_FREQUENCY] = "frequency",
		[HWCPC_EVENT_MARK] = "mark",
		[HWCPC_EVENT_REGION_BEGIN] = "region_begin",
		[HWCPC_EVENT_REGION_END] = "region_end",
		[HWCPC_EVENT_SPAN_BEGIN] = "span_begin",
		[HWCPC_EVENT_SPAN_END] = "span_end",
		[HWCPC_EVENT_TRACEPOINT] = "tracepoint",
		[HWCPC_EVENT_FRAME] = "frame",
		[HWCPC_EVENT_TRIGGER] = "trigger",
		[HWCPC_EVENT_LOST] = "lost",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : NULL;
}

size_t hwcpc_event_write(void *out, const struct hwcpc_event_record *event, const char *name,
			 const char *detail)
{
	memmove(out, event, sizeof(*event));
	return hwcpc_record_event(out, name, detail, HWCPC_MAX_EVENT_BYTES);
}

bool hwcpc_tracer_has_jobs(const struct hwcpc_gpu_info *gpu)
{
	return gpu->driver == HWCPC_DRIVER_KBASE && (gpu->flags & HWCPC_GPU_CSF);
}
