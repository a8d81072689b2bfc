// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/timekeeping.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>

#include "kgsl_watch.h"
#include "port.h"
#include "tracepoints.h"

#define MAX_CONTEXTS 64

/* Batches from before the session showed no start. They are over once none has counted for this. */
#define SETTLING_NS (250 * HWCPC_MS)

/* INIT, SUSPEND and SLUMBER. */
#define KGSL_ASLEEP_STATES	0x91
#define KGSL_AWARE_STATE	0x20

/* KGSL's own objects, as far as every release agrees. The tags are part of the probes' types. */
struct kgsl_context;
struct kgsl_device;
struct kgsl_drawobj_cmd;
struct submission_info;

struct kgsl_drawobj {
	const struct kgsl_device *device;
	const struct kgsl_context *context;
	u32 type, timestamp;
};

struct retire_info {
	u32 others[5];
	u32 timestamp;
};

/* A context's batches end in order, so only its last one matters. The pointers are only compared. */
struct queue {
	const void *context, *batch;
	u32 submitted, retired;		/* timestamps */
	bool has_retired, busy;
};

enum probe { SUBMITTED, RETIRED, POWER, NR_NEEDED, FAULT = NR_NEEDED, DESTROYED, NR_PROBES };

struct kgsl_watch {
	struct hwcpc_watch watch;
	void (*on_work)(void *data);
	void *data;
	struct tracepoint *tracepoints[NR_PROBES];	/* those that are hooked */
	u64 settled_ns;
	bool calm;		/* no work was seen between the last two reads */

	raw_spinlock_t lock;
	struct hwcpc_power power;
	u64 quiet_until_ns;	/* as hwcpc_watch.quiet_until() gives it */
	bool stirred;		/* there has been work since the present read began */
	bool asleep;
	bool blind;		/* a batch could not be followed, so none is known to be the last */
	unsigned int nr_busy, nr_queues;
	struct queue queues[MAX_CONTEXTS];
};

#define to_watch(pointer) container_of(pointer, struct kgsl_watch, watch)

static void stir(struct kgsl_watch *watch)
{
	watch->stirred = true;
	if (watch->quiet_until_ns != HWCPC_NEVER)
		return;
	WRITE_ONCE(watch->quiet_until_ns, ktime_get_ns());
	watch->on_work(watch->data);
}

static void set_busy(struct kgsl_watch *watch, struct queue *queue, bool busy)
{
	watch->nr_busy += busy - queue->busy;
	queue->busy = busy;
}

static struct queue *queue_for(struct kgsl_watch *watch, const void *context)
{
	struct queue *queue, *spare = NULL;

	for (queue = watch->queues; queue < watch->queues + watch->nr_queues; queue++) {
		if (queue->context == context)
			return queue;
		if (!queue->busy)
			spare = queue;
	}
	if (watch->nr_queues < MAX_CONTEXTS)
		spare = &watch->queues[watch->nr_queues++];
	if (spare)
		*spare = (struct queue){ .context = context };
	return spare;
}

/* Before 5.4 the later arguments are others, and are not looked at. */
HWCPC_PROBE(on_submitted, struct kgsl_drawobj *batch, struct submission_info *info, u64 ticks,
	    unsigned long seconds, unsigned long us, int in_flight)
{
	struct kgsl_watch *watch = data;
	struct queue *queue = NULL;
	struct kgsl_drawobj copy;
	unsigned long flags;

	raw_spin_lock_irqsave(&watch->lock, flags);
	if (!copy_from_kernel_nofault(&copy, batch, sizeof(copy)))
		queue = queue_for(watch, copy.context);
	if (queue) {
		queue->batch = batch;
		queue->submitted = copy.timestamp;
		/* When the GPU schedules for itself, a short batch's end can be traced first. */
		set_busy(watch, queue, !queue->has_retired || queue->retired != copy.timestamp);
	} else {
		watch->blind = true;
	}
	stir(watch);
	raw_spin_unlock_irqrestore(&watch->lock, flags);
}

/* Before 5.4 it names the batch instead of its context, and has no @info. */
HWCPC_PROBE(on_retired, struct kgsl_context *context, struct retire_info *info,
	    unsigned int batch_flags, int in_flight, unsigned long recovery)
{
	struct kgsl_watch *watch = data;
	unsigned long flags;
	struct queue *queue;

	raw_spin_lock_irqsave(&watch->lock, flags);
	for (queue = watch->queues; queue < watch->queues + watch->nr_queues; queue++) {
		if (queue->context == context) {
			queue->has_retired = !copy_from_kernel_nofault(&queue->retired,
								       &info->timestamp, sizeof(u32));
			if (queue->has_retired && (s32)(queue->retired - queue->submitted) >= 0)
				set_busy(watch, queue, false);
		} else if (queue->batch == context) {
			set_busy(watch, queue, false);
		}
	}
	/* A batch with nothing in it retires without waking the GPU. */
	if (!watch->asleep)
		stir(watch);
	raw_spin_unlock_irqrestore(&watch->lock, flags);
}

HWCPC_PROBE(on_power, struct kgsl_device *device, unsigned int state)
{
	struct kgsl_watch *watch = data;
	unsigned long flags;

	raw_spin_lock_irqsave(&watch->lock, flags);
	watch->asleep = state & KGSL_ASLEEP_STATES;
	if (watch->asleep) {
		watch->power.sleeps++;
		watch->power.unread_sleeps += watch->quiet_until_ns != HWCPC_NEVER;
	}
	/* Recovery from a fault drops batches untraced, and traces those that it runs again. */
	if (watch->asleep || state == KGSL_AWARE_STATE) {
		watch->nr_queues = 0;
		watch->nr_busy = 0;
		watch->blind = false;
	}
	raw_spin_unlock_irqrestore(&watch->lock, flags);
}

HWCPC_PROBE(on_fault, struct kgsl_drawobj_cmd *batch, unsigned int fault)
{
	struct kgsl_watch *watch = data;
	unsigned long flags;

	raw_spin_lock_irqsave(&watch->lock, flags);
	watch->power.faults++;
	stir(watch);
	raw_spin_unlock_irqrestore(&watch->lock, flags);
}

/* A context that faults can go without retiring its batches. */
HWCPC_PROBE(on_destroyed, struct kgsl_device *device, struct kgsl_context *context)
{
	struct kgsl_watch *watch = data;
	unsigned long flags;
	struct queue *queue;

	raw_spin_lock_irqsave(&watch->lock, flags);
	for (queue = watch->queues; queue < watch->queues + watch->nr_queues; queue++) {
		if (queue->context != context)
			continue;
		set_busy(watch, queue, false);
		*queue = (struct queue){};
	}
	raw_spin_unlock_irqrestore(&watch->lock, flags);
}

static const struct {
	const char *name;
	void *function, *model;
} probes[NR_PROBES] = {
	[SUBMITTED] = { "adreno_cmdbatch_submitted", on_submitted, on_submitted_model },
	[RETIRED] = { "adreno_cmdbatch_retired", on_retired, on_retired_model },
	[POWER] = { "kgsl_pwr_set_state", on_power, on_power_model },
	[FAULT] = { "adreno_cmdbatch_fault", on_fault, on_fault_model },
	[DESTROYED] = { "kgsl_context_destroy", on_destroyed, on_destroyed_model },
};

static void begin_read(struct hwcpc_watch *base, struct hwcpc_power *power)
{
	struct kgsl_watch *watch = to_watch(base);

	raw_spin_lock_irq(&watch->lock);
	watch->calm = !watch->stirred;
	watch->stirred = watch->nr_busy || watch->blind;
	*power = watch->power;
	raw_spin_unlock_irq(&watch->lock);
}

static void end_read(struct hwcpc_watch *base, enum hwcpc_motion motion,
		     struct hwcpc_power *power)
{
	struct kgsl_watch *watch = to_watch(base);

	raw_spin_lock_irq(&watch->lock);
	if (base->unsure && watch->calm && !watch->stirred) {
		if (motion == HWCPC_MOTION_NONE)
			base->unsure = ktime_get_ns() < watch->settled_ns;
		else
			watch->settled_ns = ktime_get_ns() + SETTLING_NS;
	}
	if (motion != HWCPC_MOTION_UNKNOWN && !watch->stirred && !base->unsure)
		watch->quiet_until_ns = HWCPC_NEVER;
	*power = watch->power;
	raw_spin_unlock_irq(&watch->lock);
}

static u64 quiet_until(struct hwcpc_watch *base)
{
	struct kgsl_watch *watch = to_watch(base);
	u64 until_ns;

	/* Only this thread moves it on from 0. */
	if (!READ_ONCE(watch->quiet_until_ns))
		return 0;
	raw_spin_lock_irq(&watch->lock);
	until_ns = watch->quiet_until_ns;
	if (until_ns != HWCPC_NEVER)
		watch->quiet_until_ns = 0;
	raw_spin_unlock_irq(&watch->lock);
	return until_ns;
}

static void unhook(struct kgsl_watch *watch)
{
	int i;

	for (i = 0; i < NR_PROBES; i++)
		if (watch->tracepoints[i])
			hwcpc_tracepoint_unhook(watch->tracepoints[i], probes[i].function, watch);
	tracepoint_synchronize_unregister();
	kfree(watch);
}

void hwcpc_kgsl_watch_attach(struct hwcpc_source *source, void (*on_work)(void *data), void *data)
{
	struct module *owner = source->device->file->f_op->owner;
	struct kgsl_watch *watch;
	int i;

	if (source->driver != &hwcpc_kgsl_driver)
		return;
	watch = kzalloc(sizeof(*watch), GFP_KERNEL);
	if (!watch) {
		snprintf(source->reason, sizeof(source->reason), "out of memory");
		return;
	}
	watch->watch = (struct hwcpc_watch){ true, begin_read, end_read, quiet_until };
	watch->on_work = on_work;
	watch->data = data;
	watch->settled_ns = ktime_get_ns() + SETTLING_NS;
	raw_spin_lock_init(&watch->lock);

	/* Ends are hooked before starts, or a batch could seem never to end. */
	for (i = NR_PROBES - 1; i >= 0; i--) {
		watch->tracepoints[i] = hwcpc_tracepoint_hook(owner, probes[i].name,
							      probes[i].function, probes[i].model,
							      watch, source->reason);
		if (!watch->tracepoints[i] && i < NR_NEEDED) {
			unhook(watch);
			return;
		}
	}
	source->reason[0] = '\0';
	source->keeps_awake = false;
	source->watch = &watch->watch;
}

void hwcpc_kgsl_watch_detach(struct hwcpc_source *source)
{
	if (source->watch)
		unhook(to_watch(source->watch));
	source->watch = NULL;
}
