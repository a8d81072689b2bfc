// SPDX-License-Identifier: GPL-2.0
/* Fires kbase's tracepoints in the real driver's order, and as it does with interrupts off. */
#include <linux/irqflags.h>
#include <linux/platform_device.h>
#include <linux/string.h>

#include "gpu.h"

struct kbase_device;
struct kbase_queue;

struct kbase_queue_group {
	pid_t tgid;
	u32 context;
	s8 slot;
};

#define CREATE_TRACE_POINTS
#include "trace_mali.h"
#include "trace_power.h"

enum { CORE_SHADER = 0x100, CORE_TILER = 0x110, CORE_L2 = 0x120 };

static void trace_group(const struct sim_job *job, enum sim_slot_event event)
{
	struct kbase_queue_group group = { job->tgid, job->tgid % 1000, job->slot };

	if (event == SLOT_START) {
		trace_mali_CSG_SLOT_START_REQ(NULL, &group, NULL, 1);
		trace_mali_CSG_SLOT_RUNNING(NULL, &group, NULL, 1);
		return;
	}
	if (event == SLOT_STOP)
		trace_mali_CSG_SLOT_IDLE_SET(NULL, &group, NULL, BIT(job->slot));
	trace_mali_CSG_SLOT_STOP_REQ(NULL, &group, NULL, 2);
	trace_mali_CSG_SLOT_STOPPED(NULL, &group, NULL, 2);
	/* Emptying a slot clears its bit, which is no sign of work. */
	trace_mali_CSG_SLOT_IDLE_CLEAR(NULL, &group, NULL, 0);
	group.slot = -1;
	trace_mali_CSG_SLOT_CLEANED(NULL, &group, NULL, job->slot);
}

/* An old release passes no GPU. A probe gets what it would there, but tracefs misnames the fields. */
static void trace_slot(const struct sim_gpu *gpu, u32 event, const struct sim_job *job)
{
	if (gpu_since(gpu, SINCE_GPU_IN_EVENTS))
		trace_mali_job_slots_event(gpu->pdev->id, event, job->tgid, job->pid, job->atom);
	else
		trace_mali_job_slots_event(event, job->tgid, job->pid, job->atom, U8_MAX);
}

static void trace_cores(const struct sim_gpu *gpu, u32 type, u64 powered)
{
	if (gpu_since(gpu, SINCE_GPU_IN_EVENTS))
		trace_mali_pm_status(gpu->pdev->id, type, powered);
	else
		trace_mali_pm_status(type, powered, U64_MAX);
}

void sim_trace_job(const struct sim_gpu *gpu, const struct sim_job *job, enum sim_slot_event event)
{
	u32 id = event << 24 | job->slot << 16;
	unsigned long flags;

	local_irq_save(flags);
	if (gpu->shape.csf)
		trace_group(job, event);
	else
		trace_slot(gpu, id, event == SLOT_START ? job : &(struct sim_job){});
	local_irq_restore(flags);
}

void sim_trace_frequency(const struct sim_gpu *gpu, u32 mhz)
{
	for (unsigned int clock = 0; clock < gpu->shape.clocks; clock++)
		trace_gpu_frequency(mhz * 1000 - clock * (mhz * 1000 / 64), clock);
}

void sim_trace_power(const struct sim_gpu *gpu)
{
	bool on = !gpu->hw.off;

	if (!gpu->shape.csf || !gpu_since(gpu, SINCE_NO_CSF_POWER_EVENTS)) {
		trace_cores(gpu, CORE_L2, on);
		trace_cores(gpu, CORE_SHADER, on ? gpu->hw.cores_on : 0);
		trace_cores(gpu, CORE_TILER, on);
	}
	sim_trace_frequency(gpu, on ? gpu->shape.mhz : 0);
}

#define HIDE(event) (__tracepoint_mali_##event.name = hidden ? "hidden_" #event : "mali_" #event)

/* Under other names they are missing, to a search and in any new instance of tracefs. */
void sim_trace_hide(bool hidden)
{
#ifdef TRACEPOINTS_ENABLED
	HIDE(job_slots_event);
	HIDE(pm_status);
	HIDE(CSG_SLOT_START_REQ);
	HIDE(CSG_SLOT_RUNNING);
	HIDE(CSG_SLOT_IDLE_SET);
	HIDE(CSG_SLOT_IDLE_CLEAR);
	HIDE(CSG_SLOT_STOP_REQ);
	HIDE(CSG_SLOT_STOPPED);
	HIDE(CSG_SLOT_CLEANED);
#endif
}
