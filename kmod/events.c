// SPDX-License-Identifier: GPL-2.0
/*
 * The queue takes no lock, since an NMI may post. A poster claims a slot by moving the head on,
 * fills it, and releases its turn (P). The sampler acquires that (Q), reads the slot, and releases
 * the tail (R), which a poster acquires (S) before it uses the slot again.
 */
#include <linux/irq_work.h>
#include <linux/pid_namespace.h>

#include "events.h"
#include "thread.h"

#define NR_SLOTS	1024
/* Enough to meet an idle moment, and few enough not to burden a GPU that has none. */
#define MAX_LOOKS	64

struct slot {
	u32 turn;		/* its position plus 1, once it has been filled */
	struct hwcpc_event event;
};

struct hwcpc_events {
	struct hwcpc_sampler *sampler;
	const struct hwcpc_journal *journal;
	/* Waking a thread takes the scheduler's locks, which a poster may hold. */
	struct irq_work irq_work;
	unsigned long requests;		/* bits, that it is to pass on */
	unsigned long no_cuts_in;	/* the jiffy in which the last one was refused */
	unsigned long flushed_in;

	atomic_t head, lost, cuts_skipped;
	u32 tail;
	u32 idle_dumps;
	u32 looks;			/* for an idle moment, so far */
	bool look_wanted;
	atomic_t uncut_before;		/* the marks before this position wait no longer */
	u64 drained_ns;			/* no earlier event can be lost any more */
	struct slot slots[NR_SLOTS];
};

static void pass_requests_on(struct irq_work *work)
{
	struct hwcpc_events *events = container_of(work, struct hwcpc_events, irq_work);

	if (test_and_clear_bit(HWCPC_REQUEST_CUT, &events->requests))
		hwcpc_thread_ask(events->sampler, HWCPC_REQUEST_CUT);
	if (test_and_clear_bit(HWCPC_REQUEST_WORK, &events->requests))
		hwcpc_thread_ask(events->sampler, HWCPC_REQUEST_WORK);
}

static void ask(struct hwcpc_events *events, enum hwcpc_request request)
{
	if (!test_and_set_bit(request, &events->requests))
		irq_work_queue(&events->irq_work);
}

static bool is_this_jiffy(const unsigned long *when)
{
	return jiffies - READ_ONCE(*when) == 0;
}

void hwcpc_events_cut(struct hwcpc_events *events)
{
	/* Both tests keep a tracepoint that the wake-up itself fires from going round for ever. */
	if (is_this_jiffy(&events->no_cuts_in))
		atomic_inc(&events->cuts_skipped);
	else if (!test_bit(HWCPC_REQUEST_CUT, &events->sampler->requests))
		ask(events, HWCPC_REQUEST_CUT);
}

int hwcpc_events_serve_cut(struct hwcpc_events *events)
{
	struct hwcpc_recorder *recorder = &events->sampler->recorder;

	if (hwcpc_recorder_may_cut(recorder))
		return hwcpc_recorder_cut(recorder);
	WRITE_ONCE(events->no_cuts_in, jiffies);
	hwcpc_events_miss_cut(events);
	return 0;
}

void hwcpc_events_miss_cut(struct hwcpc_events *events)
{
	int before = atomic_read_acquire(&events->uncut_before);

	/* The head is read afresh each time, so that this never goes back. */
	while (!atomic_try_cmpxchg(&events->uncut_before, &before, atomic_read(&events->head)))
		;
}

unsigned int hwcpc_events_idle_dumps(const struct hwcpc_events *events)
{
	return READ_ONCE(events->idle_dumps);
}

void hwcpc_events_look_for_idle(struct hwcpc_events *events)
{
	if (READ_ONCE(events->looks) >= MAX_LOOKS)
		return;
	WRITE_ONCE(events->look_wanted, true);
	ask(events, HWCPC_REQUEST_WORK);
}

/* With a long period the queue has to be emptied between samples, but not at a flood's pace. */
static void flush_soon(struct hwcpc_events *events)
{
	if (is_this_jiffy(&events->flushed_in))
		return;
	WRITE_ONCE(events->flushed_in, jiffies);
	ask(events, HWCPC_REQUEST_WORK);
}

void hwcpc_events_post(struct hwcpc_events *events, enum hwcpc_event_kind kind, u32 pid, u64 track,
		       u64 value, const char *name)
{
	const struct hwcpc_journal *journal = events->journal;
	bool urgent = unlikely(journal->nr_hooks) && hwcpc_journal_trigger(journal, kind, name);
	struct slot *slot;
	int at, waiting;
	u64 now_ns;
	char *to;

	/* Later events wait for this one. */
	preempt_disable();
	/* The clock is read between seeing the head and moving it, so the slots are in time order. */
	at = atomic_read_acquire(&events->head);
	do {
		/* S */
		waiting = at - smp_load_acquire(&events->tail);
		/* The last slot is kept for a trigger. */
		if (unlikely(waiting >= NR_SLOTS - !urgent)) {
			atomic_inc(&events->lost);
			goto out;
		}
		now_ns = hwcpc_clock_in_any_context();
	} while (!atomic_try_cmpxchg(&events->head, &at, at + 1));

	slot = &events->slots[(u32)at % NR_SLOTS];
	slot->event.time_ns = now_ns;
	slot->event.kind = kind;
	slot->event.pid = pid;
	slot->event.track = track;
	slot->event.value = value;
	/* A fortified copy would first measure the name byte by byte, at twice the cost. */
	to = slot->event.name;
	OPTIMIZER_HIDE_VAR(to);
	strscpy(to, name ?: "", sizeof(slot->event.name));
	/* P */
	smp_store_release(&slot->turn, at + 1);
out:
	if (unlikely(urgent))
		ask(events, HWCPC_REQUEST_WORK);
	else if (unlikely(waiting >= NR_SLOTS / 2))
		flush_soon(events);
	if (kind <= HWCPC_EVENT_JOB_END && journal->flags & HWCPC_CONFIG_CUT_AT_JOBS)
		hwcpc_events_cut(events);
	preempt_enable();
}

/* Here, and not in the driver's interrupt. A process that has gone by now stays unnamed. */
static void name_owner(struct hwcpc_event *event)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(event->pid, &init_pid_ns), PIDTYPE_PID);
	if (task)
		strscpy(event->name, task->comm, TASK_COMM_LEN);
	rcu_read_unlock();
}

static noinline void count_losses(struct hwcpc_events *events, struct hwcpc_journal *journal,
				  bool emptied)
{
	/* Events that were lost after those that still wait belong to a later sample too. */
	int lost = atomic_read(&events->lost) - !emptied;

	atomic_sub(lost, &events->lost);
	if (lost)
		hwcpc_journal_lose(journal, lost, events->drained_ns);
}

static bool is_mark(const struct hwcpc_event *event)
{
	return event->kind >= HWCPC_EVENT_MARK && event->kind <= HWCPC_EVENT_REGION_END;
}

static void drain(struct hwcpc_journal *journal, u64 until_ns, u32 flags)
{
	struct hwcpc_sampler *sampler = container_of(journal, struct hwcpc_sampler, recorder.journal);
	struct hwcpc_events *events = sampler->events;
	u32 tail = events->tail;
	bool emptied;

	for (;; tail++) {
		struct slot *slot = &events->slots[tail % NR_SLOTS];
		struct hwcpc_event *event = &slot->event;

		/* Q */
		emptied = smp_load_acquire(&slot->turn) != tail + 1;
		if (emptied || event->time_ns > until_ns)
			break;
		if (is_mark(event) && atomic_read(&events->uncut_before) - tail - 1 < NR_SLOTS)
			event->value = HWCPC_MARK_UNCUT;
		/* Whether it gets its sample is not known yet. */
		if (is_mark(event) && !event->value && flags & HWCPC_DUMP_BETWEEN)
			break;
		if (event->kind == HWCPC_EVENT_JOB_BEGIN && event->pid && !event->name[0])
			name_owner(event);
		if (event->kind == HWCPC_EVENT_LOST)
			hwcpc_journal_lose(journal, event->value, event->track);
		else
			hwcpc_recorder_event(&sampler->recorder, event);
	}
	if (flags & HWCPC_SAMPLE_IDLE)
		WRITE_ONCE(events->idle_dumps, events->idle_dumps + 1);
	/* This dump covers the work that has ended. The next will cover only a moment. */
	if (unlikely(READ_ONCE(events->look_wanted))) {
		WRITE_ONCE(events->look_wanted, false);
		WRITE_ONCE(events->looks, events->looks + 1);
		set_bit(HWCPC_REQUEST_WORK, &sampler->requests);
	}
	/* R */
	smp_store_release(&events->tail, tail);

	if (unlikely(atomic_read(&events->lost)))
		count_losses(events, journal, emptied);
	else if (until_ns)
		events->drained_ns = until_ns;
	if (unlikely(atomic_read(&events->cuts_skipped)))
		journal->stats->cuts_skipped += atomic_xchg(&events->cuts_skipped, 0);
}

struct hwcpc_events *hwcpc_events_new(struct hwcpc_sampler *sampler)
{
	struct hwcpc_events *events = kvzalloc(sizeof(*events), GFP_KERNEL_ACCOUNT);

	if (!events)
		return NULL;
	events->sampler = sampler;
	events->journal = &sampler->recorder.journal;
	events->no_cuts_in = jiffies - 1;
	events->drained_ns = ktime_get_raw_ns();
	/* A real-time kernel would otherwise leave it to a thread, and a cut would come late. */
	events->irq_work = IRQ_WORK_INIT_HARD(pass_requests_on);
	sampler->recorder.journal.drain = drain;
	return events;
}

void hwcpc_events_settle(struct hwcpc_events *events)
{
	irq_work_sync(&events->irq_work);
}
