// SPDX-License-Identifier: GPL-2.0
#include <linux/rculist.h>
#include <linux/uaccess.h>

#include "driver_marks.h"
#include "thread.h"

/* Outside any task, a mark's track is its CPU, above every thread's number. */
#define CPU_TRACKS BIT_ULL(32)

static DEFINE_MUTEX(listeners_lock);
static LIST_HEAD(listeners);
static DECLARE_WAIT_QUEUE_HEAD(cuts_served);
static atomic_t last_number = ATOMIC_INIT(0);

#define for_each_listener(sampler) list_for_each_entry_rcu(sampler, &listeners, listener.node)

void hwcpc_marks_join(struct hwcpc_sampler *sampler)
{
	if (sampler->privileged)
		hwcpc_driver_marks_get();
	mutex_lock(&listeners_lock);
	list_add_rcu(&sampler->listener.node, &listeners);
	mutex_unlock(&listeners_lock);
	sampler->listener.listens = true;
}

static void serve_up_to(struct hwcpc_listener *listener, u32 number)
{
	WRITE_ONCE(listener->stuck, false);
	WRITE_ONCE(listener->served, number);
	wake_up_all(&cuts_served);
}

void hwcpc_marks_begin_cuts(struct hwcpc_sampler *sampler)
{
	if (!(sampler->config.flags & HWCPC_CONFIG_CUT_AT_MARKS))
		return;
	WRITE_ONCE(sampler->listener.cuts, true);
	/* A mark with a later number sees the store, and asks. Pairs with taking a number. */
	smp_mb();
	serve_up_to(&sampler->listener, atomic_read(&last_number));
}

int hwcpc_marks_serve_cut(struct hwcpc_sampler *sampler)
{
	/* The marks up to this one are in the queue. Pairs with taking a number. */
	u32 number = atomic_read_acquire(&last_number);
	int err = hwcpc_events_serve_cut(sampler->events);

	if (sampler->listener.served != number)
		serve_up_to(&sampler->listener, number);
	return err;
}

void hwcpc_marks_leave(struct hwcpc_sampler *sampler)
{
	if (!sampler->listener.listens)
		return;
	mutex_lock(&listeners_lock);
	list_del_rcu(&sampler->listener.node);
	mutex_unlock(&listeners_lock);
	wake_up_all(&cuts_served);
	if (sampler->privileged)
		hwcpc_driver_marks_put();
	synchronize_rcu();
}

static __always_inline void post(unsigned int kind, const char *name, bool from_driver, bool waits)
{
	struct hwcpc_sampler *sampler;
	bool has_task = in_task();
	u64 track = has_task ? current->pid : CPU_TRACKS + raw_smp_processor_id();

	rcu_read_lock();
	for_each_listener(sampler)
		if (sampler->privileged || !from_driver)
			hwcpc_events_post(sampler->events, kind, has_task ? current->tgid : 0, track,
					  waits && READ_ONCE(sampler->listener.cuts) ? 0 : HWCPC_MARK_UNCUT,
					  name);
	rcu_read_unlock();
}

void hwcpc_marks_post(unsigned int kind, const char *name)
{
	post(kind, name, true, false);
}

enum errand { ASK, LOOK, GO_ON, GIVE_UP };

/* Does @errand for each listener that owes mark @number a dump. Returns whether all are done. */
static bool visit(u32 number, bool from_driver, enum errand errand, bool *passed_over)
{
	struct hwcpc_sampler *sampler;
	bool done = true;

	rcu_read_lock();
	for_each_listener(sampler) {
		struct hwcpc_listener *listener = &sampler->listener;

		if (!READ_ONCE(listener->cuts) || (from_driver && !sampler->privileged) ||
		    (s32)(READ_ONCE(listener->served) - number) >= 0)
			continue;
		if (errand == ASK)
			hwcpc_thread_ask(sampler, HWCPC_REQUEST_CUT);
		if (errand == GIVE_UP)
			WRITE_ONCE(listener->stuck, true);
		if (errand == GO_ON || READ_ONCE(listener->stuck)) {
			hwcpc_events_miss_cut(sampler->events);
			*passed_over = true;
		} else {
			done = false;
		}
	}
	rcu_read_unlock();
	return done;
}

static int post_and_wait(unsigned int kind, const char *name, unsigned int timeout_ms,
			 bool from_driver)
{
	bool passed_over = false;
	u32 number;
	long left;

	post(kind, name, from_driver, true);
	number = atomic_inc_return(&last_number);
	visit(number, from_driver, ASK, &passed_over);
	left = wait_event_killable_timeout(cuts_served, visit(number, from_driver, LOOK, &passed_over),
					   msecs_to_jiffies(timeout_ms));
	/* A dump can last for ever, and must not slow every mark that follows. */
	if (left <= 0)
		visit(number, from_driver, !left && timeout_ms >= HWCPC_MARK_WAIT_MS ? GIVE_UP : GO_ON,
		      &passed_over);
	return left < 0 ? -EINTR : passed_over ? -ETIMEDOUT : 0;
}

int hwcpc_marks_post_and_wait(unsigned int kind, const char *name, unsigned int timeout_ms)
{
	might_sleep();
	return post_and_wait(kind, name, timeout_ms, true);
}

ssize_t hwcpc_marks_write(const char __user *from, size_t bytes)
{
	char text[HWCPC_MARK_TEXT_BYTES];
	struct hwcpc_event event;
	int err;

	if (bytes > sizeof(text))
		return -ENAMETOOLONG;
	if (copy_from_user(text, from, bytes))
		return -EFAULT;
	err = hwcpc_mark_parse(&event, text, bytes);
	if (err)
		return err;
	/* The mark is made even if its dump is late, so the write must not be repeated. */
	post_and_wait(event.kind, event.name, HWCPC_MARK_WAIT_MS, false);
	return bytes;
}
