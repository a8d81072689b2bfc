// SPDX-License-Identifier: GPL-2.0
/*
 * KGSL's jobs, power and frequency. A job is a batch. A context's batches run in order, so one
 * begins when it has been submitted and those before it have ended. The driver's pointers are kept
 * only to be compared.
 */
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "driver_probes.h"
#include "kgsl_trace.h"

#define MAX_CONTEXTS	128
#define MAX_BATCHES	256
#define SYNC_OBJECT	BIT(2)	/* a type that is traced as queued, and has no timestamp */

struct context {
	const void *address;
	u32 tgid;
	u32 retired;	/* a timestamp */
	bool has_retired;
	bool has_queued;
	u32 first_queued;
	bool has_submitted;
};

struct batch {
	const void *address, *context;
	u32 context_id, timestamp, tgid;
	bool begun;
};

struct kgsl_events {
	struct hwcpc_driver_events driver;
	bool follows;	/* both ends of a batch are hooked */
	unsigned int contexts_seen, nr_batches;
	struct context contexts[MAX_CONTEXTS];
	struct batch batches[MAX_BATCHES];	/* in the order of their submission */
};

/* A new context replaces the oldest, which is back as soon as it queues a batch. */
static struct context *context_at(struct kgsl_events *kgsl, const void *address)
{
	struct context *context;

	for (unsigned int i = 0; i < min_t(unsigned int, kgsl->contexts_seen, MAX_CONTEXTS); i++)
		if (kgsl->contexts[i].address == address)
			return &kgsl->contexts[i];
	context = &kgsl->contexts[kgsl->contexts_seen++ % MAX_CONTEXTS];
	*context = (struct context){ address };
	return context;
}

static void post(struct kgsl_events *kgsl, enum hwcpc_event_kind kind, const struct batch *batch)
{
	hwcpc_events_post(kgsl->driver.events, kind, batch->tgid, batch->context_id,
			  batch->timestamp, NULL);
}

static void begin_job(struct kgsl_events *kgsl, struct batch *batch)
{
	if (!batch->begun)
		post(kgsl, HWCPC_EVENT_JOB_BEGIN, batch);
	batch->begun = true;
}

/*
 * Ends the batches of @context up to @timestamp, or with no @timestamp all of them, and begins its
 * next. With no @context it ends every batch.
 */
static void end_batches(struct kgsl_events *kgsl, const void *context, const u32 *timestamp)
{
	struct batch *kept = kgsl->batches, *end = kgsl->batches + kgsl->nr_batches;
	bool has_next = false;

	for (struct batch *batch = kgsl->batches; batch < end; batch++) {
		bool its = !context || batch->context == context;

		if (its && (!timestamp || kgsl_reached(*timestamp, batch->timestamp))) {
			/* One that is dropped while it waits has done nothing. */
			if (timestamp)
				begin_job(kgsl, batch);
			if (batch->begun)
				post(kgsl, HWCPC_EVENT_JOB_END, batch);
			continue;
		}
		if (its && !has_next)
			begin_job(kgsl, batch);
		has_next |= its;
		*kept++ = *batch;
	}
	kgsl->nr_batches = kept - kgsl->batches;
}

static void note_queued(struct context *context, u32 timestamp)
{
	if (!context->has_queued)
		context->first_queued = timestamp;
	context->has_queued = true;
	/* What is only now queued has not retired, so that was another context at this address. */
	if (kgsl_reached(context->retired, timestamp))
		context->has_retired = false;
}

/* Only this one fires in the owner's own call. */
HWCPC_PROBE(on_queued, struct kgsl_drawobj *batch, unsigned int queued)
{
	struct kgsl_events *kgsl = data;
	struct context *context;
	struct kgsl_drawobj copy;
	unsigned long flags;

	if (!kgsl_read(&copy, batch))
		return;
	raw_spin_lock_irqsave(&kgsl->driver.lock, flags);
	context = context_at(kgsl, copy.context);
	context->tgid = current->tgid;
	if (!(copy.type & SYNC_OBJECT))
		note_queued(context, copy.timestamp);
	raw_spin_unlock_irqrestore(&kgsl->driver.lock, flags);
}

static void submit(struct kgsl_events *kgsl, struct batch batch)
{
	struct context *context = context_at(kgsl, batch.context);
	/* When the GPU schedules for itself, a short batch's end can be traced first. */
	bool over = context->has_retired && kgsl_reached(context->retired, batch.timestamp);
	bool waits = false;

	context->has_submitted = true;
	batch.tgid = context->tgid;
	for (unsigned int i = 0; i < kgsl->nr_batches; i++) {
		if (kgsl->batches[i].context != batch.context)
			continue;
		/* Recovery from a fault submits it again. */
		if (kgsl->batches[i].timestamp == batch.timestamp)
			return;
		waits = true;
	}
	if (kgsl->nr_batches == MAX_BATCHES) {
		hwcpc_events_post(kgsl->driver.events, HWCPC_EVENT_LOST, 0, ktime_get_raw_ns(), 2, NULL);
		return;
	}
	if (!waits)
		begin_job(kgsl, &batch);
	kgsl->batches[kgsl->nr_batches++] = batch;
	if (over)
		end_batches(kgsl, batch.context, &context->retired);
}

KGSL_SUBMITTED_PROBE(on_submitted)
{
	struct kgsl_events *kgsl = data;
	struct kgsl_context context;
	struct kgsl_drawobj copy;
	unsigned long flags;

	if (!kgsl_read(&copy, batch) || !kgsl_read(&context, copy.context))
		return;
	raw_spin_lock_irqsave(&kgsl->driver.lock, flags);
	submit(kgsl, (struct batch){ batch, copy.context, context.id, copy.timestamp });
	raw_spin_unlock_irqrestore(&kgsl->driver.lock, flags);
}

static void retire(struct kgsl_events *kgsl, const struct kgsl_context *address,
		   const struct retire_info *info)
{
	struct context *context = context_at(kgsl, address);
	bool seen = context->has_submitted ||
		    (context->has_queued && kgsl_reached(info->timestamp, context->first_queued));
	struct batch earlier = { .timestamp = info->timestamp };

	context->retired = info->timestamp;
	context->has_retired = true;
	end_batches(kgsl, address, &info->timestamp);
	if (!seen && info->end_ticks && kgsl_read(&earlier.context_id, &address->id))
		post(kgsl, HWCPC_EVENT_JOB_END, &earlier);
}

static void retire_by_address(struct kgsl_events *kgsl, const void *address)
{
	for (unsigned int i = 0; i < kgsl->nr_batches; i++) {
		struct batch batch = kgsl->batches[i];

		if (batch.address == address) {
			end_batches(kgsl, batch.context, &batch.timestamp);
			return;
		}
	}
}

KGSL_RETIRED_PROBE(on_retired)
{
	struct kgsl_events *kgsl = data;
	struct retire_info copy;
	unsigned long flags;

	if (!READ_ONCE(kgsl->follows))
		return;
	raw_spin_lock_irqsave(&kgsl->driver.lock, flags);
	if (kgsl_read(&copy, info))
		retire(kgsl, context, &copy);
	else
		retire_by_address(kgsl, context);
	raw_spin_unlock_irqrestore(&kgsl->driver.lock, flags);
}

HWCPC_PROBE(on_destroyed, struct kgsl_device *device, struct kgsl_context *context)
{
	struct kgsl_events *kgsl = data;
	unsigned long flags;

	raw_spin_lock_irqsave(&kgsl->driver.lock, flags);
	end_batches(kgsl, context, NULL);
	*context_at(kgsl, context) = (struct context){ context };
	raw_spin_unlock_irqrestore(&kgsl->driver.lock, flags);
}

HWCPC_PROBE(on_power, struct kgsl_device *device, unsigned int state)
{
	struct kgsl_events *kgsl = data;
	unsigned long flags;

	raw_spin_lock_irqsave(&kgsl->driver.lock, flags);
	if (kgsl_drops_batches(state))
		end_batches(kgsl, NULL, NULL);
	raw_spin_unlock_irqrestore(&kgsl->driver.lock, flags);
	if (state & KGSL_ASLEEP_STATES || state == KGSL_ACTIVE_STATE)
		hwcpc_driver_tell_power(&kgsl->driver, state == KGSL_ACTIVE_STATE);
}

HWCPC_PROBE(on_level, struct kgsl_device *device, unsigned int level, unsigned int hz,
	    unsigned int previous_level, unsigned int previous_hz)
{
	hwcpc_driver_tell_frequency(data, hz);
}

static int hook_kgsl(struct hwcpc_driver_events *driver, bool cut_at_jobs)
{
	struct kgsl_events *kgsl = container_of(driver, struct kgsl_events, driver);
	int err;

	hwcpc_driver_hook(driver, HWCPC_PROBE_AT(KGSL_POWER, on_power));
	hwcpc_driver_hook(driver, HWCPC_PROBE_AT("kgsl_pwrlevel", on_level));
	hwcpc_driver_hook(driver, HWCPC_PROBE_AT(KGSL_DESTROYED, on_destroyed));
	hwcpc_driver_hook(driver, HWCPC_PROBE_AT("adreno_cmdbatch_queued", on_queued));
	/* Ends are hooked before starts, or a batch could seem never to end. */
	err = hwcpc_driver_hook(driver, HWCPC_PROBE_AT(KGSL_RETIRED, on_retired));
	WRITE_ONCE(kgsl->follows, !err);
	err = err ?: hwcpc_driver_hook(driver, HWCPC_PROBE_AT(KGSL_SUBMITTED, on_submitted));
	WRITE_ONCE(kgsl->follows, !err);
	if (!err)
		driver->source->start_flags |= HWCPC_START_JOBS;
	return err;
}

const struct hwcpc_driver_probes hwcpc_kgsl_probes = { sizeof(struct kgsl_events), hook_kgsl };
