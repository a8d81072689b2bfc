// SPDX-License-Identifier: GPL-2.0
/* The sampler's thread: attaches, sleeps until each deadline or request, and detaches. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/freezer.h>
#include <linux/hrtimer.h>
#include <linux/moduleparam.h>
#include <linux/poll.h>
#include <linux/sched/task.h>

#include "compat.h"
#include "kbase_direct.h"
#include "thread.h"

#define ENDING_REQUESTS \
	(BIT(HWCPC_REQUEST_STOP) | BIT(HWCPC_REQUEST_REVOKE) | BIT(HWCPC_REQUEST_ABANDON))

/* How often the thread reconsiders its priority, and shows its statistics. */
#define REVIEW_NS (20 * HWCPC_MS)

static bool vinstr;
module_param(vinstr, bool, 0644);
MODULE_PARM_DESC(vinstr, "Prefer kbase's older reader, vinstr, where it has both (default N)");

static atomic_t nr_threads = ATOMIC_INIT(0);

/* The thread's cost as of the last review. */
struct review {
	u64 due_ns, cpu_ns, dumps;
	bool real_time;
};

static void enter_phase(struct hwcpc_sampler *sampler, enum hwcpc_phase phase)
{
	/* Pairs with hwcpc_sampler_phase(). */
	smp_store_release(&sampler->phase, phase);
	wake_up_all(&sampler->progress);
}

static u64 cpu_ns(void)
{
	return READ_ONCE(current->se.sum_exec_runtime);
}

/* Shows the others what the recorder has done. */
static void publish(struct hwcpc_sampler *sampler)
{
	struct hwcpc_recorder *recorder = &sampler->recorder;

	spin_lock(&sampler->lock);
	sampler->stats = recorder->intervals.stats;
	if (unlikely(recorder->wake) && sampler->readers)
		wake_up_interruptible_all(sampler->readers);
	spin_unlock(&sampler->lock);
	recorder->wake = false;
}

/* Real-time while all samplers together need under half a CPU, so that none starves the machine. */
static void review_priority(struct review *review, const struct hwcpc_recorder *recorder, u64 now_ns)
{
	const struct hwcpc_stats *stats = &recorder->intervals.stats;
	u64 allowed_ns = (stats->dumps - review->dumps) * (recorder->period_ns ?: HWCPC_SECOND);
	u64 used_ns = stats->cpu_ns - review->cpu_ns;
	bool real_time = used_ns * 2 * atomic_read(&nr_threads) <= allowed_ns;

	if (real_time && !review->real_time)
		sched_set_fifo_low(current);
	else if (!real_time && review->real_time)
		sched_set_normal(current, 0);
	*review = (struct review){ now_ns + REVIEW_NS, stats->cpu_ns, stats->dumps, real_time };
}

/* Sleeps until a request or, unless it is NULL, @deadline. Returns whether it was frozen. */
static bool doze(struct hwcpc_sampler *sampler, ktime_t *deadline)
{
	set_current_state(TASK_INTERRUPTIBLE);
	if (!READ_ONCE(sampler->requests) && !freezing(current))
		schedule_hrtimeout(deadline, HRTIMER_MODE_ABS);
	__set_current_state(TASK_RUNNING);
	return try_to_freeze();
}

/* Returns the time at which the pause ended. */
static u64 pause_until_due(struct hwcpc_sampler *sampler)
{
	ktime_t now = ktime_get(), deadline = ns_to_ktime(sampler->recorder.deadline_ns);

	/* When behind, do not pay for a timer that has run out already. */
	if (now >= deadline && !need_resched() && !freezing(current))
		return ktime_to_ns(now);
	cond_resched();
	if (doze(sampler, &deadline))
		hwcpc_recorder_resumed(&sampler->recorder);
	return ktime_get_ns();
}

static int serve_tickets(struct hwcpc_sampler *sampler)
{
	u64 ticket;
	int result;

	spin_lock(&sampler->lock);
	ticket = sampler->tickets;
	spin_unlock(&sampler->lock);
	/* Its request bit came after the sample that served it. */
	if (ticket == sampler->served)
		return 0;

	result = hwcpc_recorder_sample(&sampler->recorder);
	if (result < 0)
		return result;
	publish(sampler);
	spin_lock(&sampler->lock);
	sampler->served = ticket;
	if (!result)
		sampler->stored = ticket;
	spin_unlock(&sampler->lock);
	wake_up_all(&sampler->progress);
	return 0;
}

static int sample_until_asked(struct hwcpc_sampler *sampler)
{
	struct hwcpc_recorder *recorder = &sampler->recorder;
	struct hwcpc_stats *stats = &recorder->intervals.stats;
	u64 now_ns = ktime_get_ns(), setup_ns = cpu_ns();
	struct review review = {};
	int err = 0;

	while (!err && !(READ_ONCE(sampler->requests) & ENDING_REQUESTS)) {
		stats->cpu_ns = cpu_ns() - setup_ns;
		if (now_ns >= recorder->deadline_ns)
			err = hwcpc_recorder_tick(recorder, now_ns);
		if (unlikely(recorder->wake || now_ns >= review.due_ns))
			publish(sampler);
		if (unlikely(now_ns >= review.due_ns))
			review_priority(&review, recorder, now_ns);
		if (unlikely(!err && test_bit(HWCPC_REQUEST_SAMPLE, &sampler->requests) &&
			     test_and_clear_bit(HWCPC_REQUEST_SAMPLE, &sampler->requests)))
			err = serve_tickets(sampler);

		if (!err)
			now_ns = pause_until_due(sampler);
	}
	stats->cpu_ns = cpu_ns() - setup_ns;
	return err;
}

static int check_revoked(struct hwcpc_sampler *sampler)
{
	if (!test_bit(HWCPC_REQUEST_REVOKE, &sampler->requests))
		return 0;
	return hwcpc_refuse(sampler->message, ENODEV, "the driver of %s was unbound",
			    sampler->gpu.node);
}

static int record(struct hwcpc_sampler *sampler, struct hwcpc_source *source)
{
	struct hwcpc_recorder *recorder = &sampler->recorder;
	bool dump;
	int err;

	err = hwcpc_source_start(source, sampler->ids, sampler->config.nr_counters);
	if (err)
		return err;
	hwcpc_kbase_direct_attach(source);
	err = hwcpc_recorder_init(recorder, source, &sampler->config);
	if (err)
		return err;

	enter_phase(sampler, HWCPC_PHASE_ATTACHED);
	while (!READ_ONCE(sampler->requests))
		doze(sampler, NULL);
	if (!test_and_clear_bit(HWCPC_REQUEST_BEGIN, &sampler->requests))
		return check_revoked(sampler);
	err = hwcpc_recorder_begin(recorder, HWCPC_MODE_SELF_ATTACH);
	if (err)
		return err;
	sampler->began = true;
	enter_phase(sampler, HWCPC_PHASE_RUNNING);

	err = sample_until_asked(sampler);
	dump = !err && !test_bit(HWCPC_REQUEST_ABANDON, &sampler->requests);
	return hwcpc_recorder_end(recorder, dump, err ?: check_revoked(sampler));
}

static int use_source(struct hwcpc_sampler *sampler, const struct hwcpc_node *node)
{
	struct hwcpc_source *source;
	int err;

	if (hwcpc_port_enter(&sampler->port))
		return hwcpc_no_memory(sampler->message);
	err = hwcpc_source_open(&source, &sampler->port, node,
				READ_ONCE(vinstr) ? HWCPC_SOURCE_VINSTR : 0, sampler->message);
	if (err)
		goto leave_port;
	sampler->gpu = source->gpu;
	sampler->properties = source->properties;
	if (!sampler->only_describe)
		err = record(sampler, source);

	hwcpc_kbase_direct_detach(source);
	hwcpc_source_close(source);
leave_port:
	hwcpc_port_leave(&sampler->port);
	return err;
}

static void revoke(struct hwcpc_claim *claim)
{
	hwcpc_thread_ask(container_of(claim, struct hwcpc_sampler, claim), HWCPC_REQUEST_REVOKE);
}

static int use_gpu(struct hwcpc_sampler *sampler)
{
	struct hwcpc_node node;
	dev_t number;
	int err;

	err = hwcpc_source_find(&node, sampler->config.gpu, sampler->message);
	if (err)
		return err;
	number = hwcpc_port_device_number(node.path);
	if (!number || hwcpc_claim_take(&sampler->claim, number, revoke))
		return hwcpc_refuse(sampler->message, ENODEV, "the driver of %s is being unbound",
				    node.path);
	sampler->port.claimed = number;
	err = use_source(sampler, &node);
	hwcpc_claim_drop(&sampler->claim);
	return err;
}

static int thread_main(void *data)
{
	struct hwcpc_sampler *sampler = data;

	set_freezable();
	sampler->error = use_gpu(sampler);
	if (sampler->error && sampler->began)
		pr_notice_ratelimited("a session ended: %s\n", sampler->message);

	atomic_dec(&nr_threads);
	publish(sampler);
	enter_phase(sampler, HWCPC_PHASE_ENDED);
	sampler->recorder.wake = true;
	publish(sampler);
	hwcpc_sampler_put(sampler);
	module_put_and_kthread_exit(0);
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
	sampler->thread = get_task_struct(thread);
	kref_get(&sampler->ref);
	__module_get(THIS_MODULE);
	wake_up_process(thread);
	return 0;
}
