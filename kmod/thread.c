// SPDX-License-Identifier: GPL-2.0
/* The sampler's thread, from attaching to detaching. Steps that need user memory are jobs. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/freezer.h>
#include <linux/moduleparam.h>
#include <linux/sched/task.h>

#include "compat.h"
#include "driver_events.h"
#include "kbase_direct.h"
#include "kgsl_watch.h"
#include "thread.h"

static bool vinstr;
module_param(vinstr, bool, 0644);
MODULE_PARM_DESC(vinstr, "Prefer kbase's older reader, vinstr, where it has both (default N)");

static atomic_t nr_threads = ATOMIC_INIT(0);

unsigned int hwcpc_thread_count(void)
{
	return atomic_read(&nr_threads);
}

void hwcpc_thread_ask(struct hwcpc_sampler *sampler, enum hwcpc_request request)
{
	unsigned long flags;

	/* What the request refers to comes first. The thread takes it with a full barrier. */
	smp_mb__before_atomic();
	set_bit(request, &sampler->requests);
	raw_spin_lock_irqsave(&sampler->lender.lock, flags);
	wake_up_process(sampler->lender.task ?: sampler->thread);
	raw_spin_unlock_irqrestore(&sampler->lender.lock, flags);
}

bool hwcpc_port_is_revoked(const struct hwcpc_port *port)
{
	const struct hwcpc_sampler *sampler = container_of(port, struct hwcpc_sampler, port);

	return test_bit(HWCPC_REQUEST_REVOKE, &sampler->requests);
}

int hwcpc_thread_revoked(struct hwcpc_sampler *sampler)
{
	if (!hwcpc_port_is_revoked(&sampler->port))
		return 0;
	return hwcpc_refuse(sampler->message, ENODEV, "the driver of %s was unbound",
			    sampler->node.path);
}

static void enter_phase(struct hwcpc_sampler *sampler, enum hwcpc_phase phase)
{
	/* Pairs with hwcpc_sampler_phase(). */
	smp_store_release(&sampler->phase, phase);
	wake_up_all(&sampler->progress);
}

static void on_work(void *sampler)
{
	hwcpc_thread_ask(sampler, HWCPC_REQUEST_WORK);
}

static int open_job(struct hwcpc_sampler *sampler)
{
	struct hwcpc_source *source;
	int err = hwcpc_source_open(&sampler->source, &sampler->port, &sampler->node,
				    READ_ONCE(vinstr) ? HWCPC_SOURCE_VINSTR : 0, sampler->message);

	if (err)
		return err;
	source = sampler->source;
	source->gpu.max_khz = source->gpu.max_khz ?: sampler->gpu.max_khz;
	sampler->gpu = source->gpu;
	sampler->properties = source->properties;
	if (sampler->only_describe)
		return 0;
	return source->driver->prepare(source, sampler->ids, sampler->config.nr_counters);
}

static int start_job(struct hwcpc_sampler *sampler)
{
	struct hwcpc_source *source = sampler->source;
	int err = hwcpc_source_start(source);

	if (err)
		return err;
	if (!(sampler->config.flags & HWCPC_CONFIG_NO_DIRECT))
		hwcpc_kbase_direct_attach(source);
	hwcpc_kgsl_watch_attach(source, on_work, sampler);
	return hwcpc_recorder_init(&sampler->recorder, source, &sampler->config);
}

static int attach_events(struct hwcpc_sampler *sampler)
{
	if (!sampler->events)
		return 0;
	hwcpc_marks_join(sampler);
	if (!sampler->privileged)
		return 0;
	return hwcpc_driver_events_attach(&sampler->driver_events, sampler->events, sampler->source,
					  &sampler->config, sampler->recorder.journal.hooks);
}

static void detach_events(struct hwcpc_sampler *sampler)
{
	if (!sampler->events)
		return;
	hwcpc_driver_events_detach(sampler->driver_events);
	hwcpc_marks_leave(sampler);
	hwcpc_events_settle(sampler->events);
}

static int begin_job(struct hwcpc_sampler *sampler)
{
	return hwcpc_recorder_begin(&sampler->recorder, sampler->port.lent ? HWCPC_MODE_HAND_OVER :
									     HWCPC_MODE_SELF_ATTACH);
}

static int record_job(struct hwcpc_sampler *sampler)
{
	int err = hwcpc_pace(sampler);
	bool dump = !err && !test_bit(HWCPC_REQUEST_ABANDON, &sampler->requests);

	if (err == -ERESTARTSYS)
		return err;
	sampler->summed_up = true;
	hwcpc_listing_asked(&sampler->listing, true);
	return hwcpc_recorder_end(&sampler->recorder, dump, err ?: hwcpc_thread_revoked(sampler));
}

static void await_ring(struct hwcpc_sampler *sampler)
{
	const unsigned long wanted = BIT(HWCPC_REQUEST_BEGIN) | HWCPC_ENDING_REQUESTS;

	/* A cut stays pending, or a tracepoint that going to sleep fires would ask for the next. */
	while (!(READ_ONCE(sampler->requests) & wanted))
		hwcpc_pace_doze(sampler, wanted, 0);
	/* The first dump answers these. */
	clear_bit(HWCPC_REQUEST_WORK, &sampler->requests);
	clear_bit(HWCPC_REQUEST_CUT, &sampler->requests);
}

static int attach(struct hwcpc_sampler *sampler)
{
	int err = hwcpc_lender_run(sampler, open_job);

	if (err || sampler->only_describe)
		return err;
	if (sampler->port.lent && sampler->source->mapping.file)
		err = hwcpc_lender_map(sampler);
	err = err ?: hwcpc_lender_run(sampler, start_job) ?: attach_events(sampler);
	if (err)
		return err;

	enter_phase(sampler, HWCPC_PHASE_ATTACHED);
	await_ring(sampler);
	if (!test_and_clear_bit(HWCPC_REQUEST_BEGIN, &sampler->requests))
		return hwcpc_thread_revoked(sampler) ?:
		       hwcpc_refuse(sampler->message, ECANCELED, "the session was given up");
	return hwcpc_lender_run(sampler, begin_job);
}

static int record(struct hwcpc_sampler *sampler)
{
	int err;

	sampler->began = true;
	hwcpc_marks_begin_cuts(sampler);
	hwcpc_netlink_started(sampler);
	enter_phase(sampler, HWCPC_PHASE_RUNNING);
	if (sampler->source->path == HWCPC_PATH_DIRECT)
		hwcpc_lender_dismiss(sampler);
	while ((err = hwcpc_lender_run(sampler, record_job)) == -ERESTARTSYS)
		hwcpc_recorder_resumed(&sampler->recorder);
	return sampler->summed_up ? err : hwcpc_recorder_end(&sampler->recorder, false, err);
}

static void use_source(struct hwcpc_sampler *sampler)
{
	if (hwcpc_port_enter(&sampler->port)) {
		sampler->error = hwcpc_no_memory(sampler->message);
		return;
	}
	sampler->error = attach(sampler);
	if (!sampler->error && !sampler->only_describe)
		sampler->error = record(sampler);
	hwcpc_netlink_ended(sampler);

	/* The program has to let go of the driver's files before they can be released. */
	hwcpc_lender_dismiss(sampler);
	detach_events(sampler);
	if (sampler->source) {
		hwcpc_kgsl_watch_detach(sampler->source);
		hwcpc_kbase_direct_detach(sampler->source);
	}
	hwcpc_source_close(sampler->source);
	hwcpc_port_leave(&sampler->port);
}

static void revoke(struct hwcpc_claim *claim)
{
	struct hwcpc_sampler *sampler = container_of(claim, struct hwcpc_sampler, claim);

	hwcpc_thread_ask(sampler, HWCPC_REQUEST_REVOKE);
}

static int claim_gpu(struct hwcpc_sampler *sampler)
{
	struct hwcpc_port *port = &sampler->port;
	int err;

	if (!port->lent) {
		if (!HWCPC_SELF_ATTACH)
			return hwcpc_refuse(sampler->message, EOPNOTSUPP,
					    "this build of the module cannot open a GPU by itself: run 'hwcpc record -o -', which hands one over");
		err = hwcpc_source_find(&sampler->node, sampler->config.gpu, sampler->message);
		if (err)
			return err;
		err = hwcpc_port_device_number(sampler->node.path, &port->claimed);
		if (err)
			return hwcpc_source_cannot_open(&sampler->node, err, sampler->message);
	}
	if (hwcpc_claim_take(&sampler->claim, port->claimed, revoke))
		return hwcpc_refuse(sampler->message, ENODEV, "the driver of %s is being unbound",
				    sampler->node.path);
	return 0;
}

static int thread_main(void *data)
{
	struct hwcpc_sampler *sampler = data;

	set_freezable();
	sampler->error = claim_gpu(sampler);
	if (!sampler->error) {
		use_source(sampler);
		hwcpc_claim_drop(&sampler->claim);
	}
	hwcpc_lender_dismiss(sampler);
	if (sampler->error && sampler->began)
		pr_notice_ratelimited("a session ended: %s\n", sampler->message);

	atomic_dec(&nr_threads);
	hwcpc_pace_publish(sampler);
	enter_phase(sampler, HWCPC_PHASE_ENDED);
	sampler->recorder.wake = true;
	hwcpc_pace_publish(sampler);
	hwcpc_sampler_put(sampler);
	hwcpc_thread_exit();
}

int hwcpc_thread_start(struct hwcpc_sampler *sampler, char *message)
{
	struct task_struct *thread;

	if (!atomic_add_unless(&nr_threads, 1, HWCPC_MAX_SESSIONS))
		return hwcpc_refuse(message, EBUSY, "%d sessions are open, which is the most",
				    HWCPC_MAX_SESSIONS);
	thread = kthread_create(thread_main, sampler, "hwcpc/%d", task_tgid_nr(current));
	if (IS_ERR(thread)) {
		atomic_dec(&nr_threads);
		return hwcpc_refuse(message, (int)-PTR_ERR(thread), "cannot make a kernel thread");
	}
	hwcpc_listing_own(&sampler->listing);
	sampler->thread = get_task_struct(thread);
	kref_get(&sampler->ref);
	__module_get(THIS_MODULE);
	wake_up_process(thread);
	return 0;
}
