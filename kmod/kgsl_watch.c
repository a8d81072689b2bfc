// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/timekeeping.h>

#include "kgsl_trace.h"
#include "kgsl_watch.h"
#include "port.h"

#define MAX_CONTEXTS 64

/* Batches from before the session showed no start. They are over once none has counted for this. */
#define SETTLING_NS (250 * HWCPC_MS)

/* A context's batches end in order, so only its last one matters. The pointers are only compared. */
struct queue {
	const void *context, *batch;
	u32 submitted, retired;		/* timestamps */
	bool has_retired, busy;
};

struct kgsl_watch {
	struct hwcpc_watch watch;
	void (*on_work)(void *data);
	void *data;
	struct hwcpc_probes probes;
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

KGSL_SUBMITTED_PROBE(on_submitted)
{
	struct kgsl_watch *watch = data;
	struct queue *queue = NULL;
	struct kgsl_drawobj copy;
	unsigned long flags;

	raw_spin_lock_irqsave(&watch->lock, flags);
	if (kgsl_read(&copy, batch))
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

static void retire(struct kgsl_watch *watch, struct queue *queue, u32 timestamp)
{
	if (!queue)
		return;
	queue->has_retired = true;
	queue->retired = timestamp;
	if (kgsl_reached(timestamp, queue->submitted))
		set_busy(watch, queue, false);
}

KGSL_RETIRED_PROBE(on_retired)
{
	struct kgsl_watch *watch = data;
	unsigned long flags;
	struct queue *queue;
	u32 timestamp;

	raw_spin_lock_irqsave(&watch->lock, flags);
	if (kgsl_read(&timestamp, &info->timestamp))
		retire(watch, queue_for(watch, context), timestamp);
	else
		for (queue = watch->queues; queue < watch->queues + watch->nr_queues; queue++)
			if (queue->batch == context)
				set_busy(watch, queue, false);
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
	if (kgsl_drops_batches(state)) {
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
	hwcpc_probes_unhook(&watch->probes);
	kfree(watch);
}

static int hook(struct kgsl_watch *watch, struct hwcpc_source *source,
		const struct hwcpc_probe *probe)
{
	return hwcpc_probes_hook(&watch->probes, source->device->file->f_op->owner, probe, watch,
				 source->reason);
}

void hwcpc_kgsl_watch_attach(struct hwcpc_source *source, void (*on_work)(void *data), void *data)
{
	struct kgsl_watch *watch;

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

	hook(watch, source, HWCPC_PROBE_AT(KGSL_DESTROYED, on_destroyed));
	hook(watch, source, HWCPC_PROBE_AT("adreno_cmdbatch_fault", on_fault));
	/* Ends are hooked before starts, or a batch could seem never to end. */
	if (hook(watch, source, HWCPC_PROBE_AT(KGSL_POWER, on_power)) ||
	    hook(watch, source, HWCPC_PROBE_AT(KGSL_RETIRED, on_retired)) ||
	    hook(watch, source, HWCPC_PROBE_AT(KGSL_SUBMITTED, on_submitted))) {
		unhook(watch);
		return;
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
