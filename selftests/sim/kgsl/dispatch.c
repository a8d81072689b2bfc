// SPDX-License-Identifier: GPL-2.0
/* Batches and power. Each busy phase of the script is a batch, and counts only while it is one. */
#include <linux/kthread.h>
#include <linux/sched.h>

#include "gpu.h"

static void set_state(struct kgsl_device *gpu, enum kgsl_state state)
{
	gpu->state = state;
	gpu->stats.awake = state == KGSL_STATE_ACTIVE;
	kgsl_trace_state(gpu, state);
}

static void tell_dispatcher(struct kgsl_device *gpu)
{
	WRITE_ONCE(gpu->has_news, true);
	wake_up(&gpu->news);
}

int kgsl_wake(struct kgsl_device *gpu)
{
	if (gpu->state == KGSL_STATE_SUSPEND)
		return -EINVAL;
	gpu->used_ns = gpu->work.now_ns;
	if (gpu->state == KGSL_STATE_ACTIVE)
		return 0;

	set_state(gpu, KGSL_STATE_AWARE);
	if (!gpu->is.retains || gpu->is.generation >= 6)
		kgsl_counters_clear(gpu, gpu->is.retains);
	set_state(gpu, KGSL_STATE_ACTIVE);
	gpu->stats.boots++;
	tell_dispatcher(gpu);
	return 0;
}

int kgsl_slumber(struct kgsl_device *gpu)
{
	if (gpu->stats.in_flight)
		return -EBUSY;
	if (gpu->state == KGSL_STATE_ACTIVE) {
		set_state(gpu, KGSL_STATE_SLUMBER);
		gpu->stats.slumbers++;
	}
	return 0;
}

static struct kgsl_drawobj *new_batch(struct kgsl_device *gpu, u32 context)
{
	struct sim_queue *queue = &gpu->queues[context];
	struct kgsl_drawobj *batch = &queue->batches[++queue->submitted % SIM_QUEUE_LENGTH].base;

	if (!queue->exists) {
		queue->exists = true;
		queue->context = (struct kgsl_context){ 1, context + 1, 8, current->pid };
		kgsl_trace_context(gpu, &queue->context, true);
	}
	*batch = (struct kgsl_drawobj){ gpu, &queue->context, 1, queue->submitted };
	kgsl_trace_queued(batch);
	return batch;
}

int kgsl_submit(struct kgsl_device *gpu, u32 context)
{
	struct sim_queue *queue = &gpu->queues[context];
	u64 ticks = kgsl_ticks(gpu->work.now_ns);
	int err = queue->submitted - queue->retired < SIM_QUEUE_LENGTH ? kgsl_wake(gpu) : -EBUSY;

	if (err)
		return err;
	gpu->stats.batches++;
	kgsl_trace_submitted(new_batch(gpu, context), ++gpu->stats.in_flight, ticks);
	queue->start_ticks[queue->submitted % SIM_QUEUE_LENGTH] = ticks;
	return 0;
}

int kgsl_retire(struct kgsl_device *gpu, u32 context)
{
	struct sim_queue *queue = &gpu->queues[context];
	u32 place = (queue->retired + 1) % SIM_QUEUE_LENGTH;

	if (queue->retired == queue->submitted)
		return -ENOENT;
	queue->retired++;
	gpu->used_ns = gpu->work.now_ns;
	kgsl_trace_retired(&queue->batches[place].base, --gpu->stats.in_flight,
			   queue->start_ticks[place], kgsl_ticks(gpu->work.now_ns));
	return 0;
}

/* A batch with nothing in it retires without reaching the GPU. */
int kgsl_skip(struct kgsl_device *gpu, u32 context)
{
	struct sim_queue *queue = &gpu->queues[context];

	if (queue->retired != queue->submitted)
		return -EBUSY;
	kgsl_trace_retired(new_batch(gpu, context), -1, 0, 0);
	queue->retired++;
	return 0;
}

/* When the GPU schedules for itself, a short batch's end can be traced before its start. */
int kgsl_overtake(struct kgsl_device *gpu, u32 context)
{
	struct sim_queue *queue = &gpu->queues[context];
	u64 ticks = kgsl_ticks(gpu->work.now_ns);
	int err = queue->retired == queue->submitted ? kgsl_wake(gpu) : -EBUSY;
	struct kgsl_drawobj *batch;

	if (err)
		return err;
	batch = new_batch(gpu, context);
	kgsl_trace_retired(batch, -1, ticks, ticks);
	kgsl_trace_submitted(batch, -1, ticks);
	queue->retired++;
	return 0;
}

/* Recovery resets the GPU, and replays its batches. */
int kgsl_fault(struct kgsl_device *gpu, u32 context)
{
	struct sim_queue *queue = &gpu->queues[context];

	if (queue->retired == queue->submitted)
		return -ENOENT;
	kgsl_trace_fault(&queue->batches[(queue->retired + 1) % SIM_QUEUE_LENGTH]);
	kgsl_counters_clear(gpu, false);
	return 0;
}

/* Its batches never retire. The next context has its address, and timestamps from the start. */
int kgsl_destroy_context(struct kgsl_device *gpu, u32 context)
{
	struct sim_queue *queue = &gpu->queues[context];

	if (!queue->exists)
		return -ENOENT;
	gpu->stats.in_flight -= queue->submitted - queue->retired;
	kgsl_trace_context(gpu, &queue->context, false);
	memset(queue, 0, sizeof(*queue));
	return 0;
}

static void follow_script(struct kgsl_device *gpu)
{
	struct sim_queue *previous = gpu->scripted;
	u32 context = SIM_SCRIPT_CONTEXT + gpu->work.step % 2;
	bool busy = sim_workload_is_busy(&gpu->work);

	if (previous && busy && gpu->scripted_step == gpu->work.step)
		return;
	gpu->scripted = busy && !kgsl_submit(gpu, context) ? &gpu->queues[context] : NULL;
	gpu->scripted_step = gpu->work.step;
	gpu->work.halted = !gpu->scripted;
	if (previous)
		kgsl_retire(gpu, previous - gpu->queues);
}

void kgsl_dispatch(struct kgsl_device *gpu)
{
	follow_script(gpu);
	tell_dispatcher(gpu);
}

/* The driver lets the batches in flight finish first. */
void kgsl_suspend(struct kgsl_device *gpu, bool suspended)
{
	if (suspended) {
		for (u32 context = 0; context < SIM_CONTEXTS; context++)
			while (!kgsl_retire(gpu, context))
				;
		gpu->scripted = NULL;
		kgsl_slumber(gpu);
		set_state(gpu, KGSL_STATE_SUSPEND);
	} else if (gpu->state == KGSL_STATE_SUSPEND) {
		set_state(gpu, KGSL_STATE_SLUMBER);
	}
	kgsl_dispatch(gpu);
}

/* Gives the time until there is more to do. */
static u64 dispatch_once(struct kgsl_device *gpu)
{
	u64 idle_ns = (u64)gpu->idle_ms * NSEC_PER_MSEC, unused_ns;
	u64 wait_ns = min_t(u64, sim_workload_phase_left_ns(&gpu->work), KTIME_MAX);

	follow_script(gpu);
	if (gpu->state != KGSL_STATE_ACTIVE || gpu->stats.in_flight)
		return wait_ns;
	unused_ns = gpu->work.now_ns - gpu->used_ns;
	if (unused_ns < idle_ns)
		return min(wait_ns, idle_ns - unused_ns);
	kgsl_slumber(gpu);
	return wait_ns;
}

int kgsl_dispatcher(void *data)
{
	struct kgsl_device *gpu = data;

	current->timer_slack_ns = 1;
	while (!kthread_should_stop()) {
		ktime_t wait;

		kgsl_lock(gpu);
		wait = dispatch_once(gpu);
		gpu->has_news = false;
		mutex_unlock(&gpu->mutex);
		wait_event_interruptible_hrtimeout(gpu->news, READ_ONCE(gpu->has_news) ||
						   kthread_should_stop(), wait);
	}
	return 0;
}
