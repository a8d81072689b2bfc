// SPDX-License-Identifier: GPL-2.0
/* The PMU: each event follows a tally, and adds what that has gained since it last looked. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/bitfield.h>
#include <linux/cpuhotplug.h>
#include <linux/moduleparam.h>
#include <linux/perf_event.h>

#include "pmu.h"
#include "pmu_names.h"
#include "pmu_sysfs.h"
#include "pmu_tally.h"
#include "sampler.h"
#include "source/adreno.h"

#define TERM_EVENT	GENMASK_ULL(15, 0)
#define TERM_BLOCK	GENMASK_ULL(31, 16)
#define TERM_SLOT	GENMASK_ULL(47, 32)
#define TERM_GPU	GENMASK_ULL(55, 48)
#define ALL_TERMS	(TERM_EVENT | TERM_BLOCK | TERM_SLOT | TERM_GPU)

PMU_FORMAT_ATTR(event, "config:0-15");
PMU_FORMAT_ATTR(block, "config:16-31");
PMU_FORMAT_ATTR(slot, "config:32-47");
PMU_FORMAT_ATTR(gpu, "config:48-55");
PMU_FORMAT_ATTR(instance_mask, "config1:0-63");

/* With no sample for this long, a dump is stuck. */
#define STALE_JIFFIES (2 * HZ)

static bool enabled = true;
module_param_named(pmu, enabled, bool, 0444);
MODULE_PARM_DESC(pmu, "Offer a PMU to perf, which opens the first GPU once to name it (default Y)");

struct counter {
	struct hwcpc_tally tally;
	const atomic64_t *total;	/* one of the tally's */
	u32 factor;
	unsigned long left_in;		/* the round in which it was last taken off the PMU */

	/* As of when a program can last have read the event. */
	u64 running_ns;
	int losses;
};

static struct pmu pmu;
static enum cpuhp_state hotplug_state;
static int home_cpu = -1;

/*
 * To enable one event, perf takes all the others off the PMU and puts them back, as it does to
 * move them to another CPU. One that is back within the same round has not been stopped.
 */
static unsigned long this_round = 1;
static bool moving;

static void begin_round(struct pmu *unused)
{
	if (smp_processor_id() == READ_ONCE(home_cpu) && !READ_ONCE(moving))
		this_round++;
}

static void end_round(struct pmu *unused)
{
}

static void add_counts(struct perf_event *event)
{
	const struct counter *counter = event->pmu_private;
	u64 before, total;

	/* An NMI can read the event too. */
	do {
		before = local64_read(&event->hw.prev_count);
		total = atomic64_read(counter->total);
	} while (local64_cmpxchg(&event->hw.prev_count, before, total) != before);
	local64_add((total - before) * counter->factor, &event->count);
}

static bool is_stuck(const struct counter *counter)
{
	return READ_ONCE(counter->tally.ended) ||
	       time_after(jiffies, READ_ONCE(counter->tally.fed) + STALE_JIFFIES);
}

/*
 * A read cannot fail, and perf scales up a count that ran for part of the time. So if anything is
 * missing, the event has not run at all since it was last read, which perf shows as "not counted".
 */
static bool disown_if_incomplete(struct perf_event *event, int losses)
{
	struct counter *counter = event->pmu_private;

	if (counter->total == &counter->tally.inexact)
		losses = counter->losses;
	if (losses == counter->losses && !is_stuck(counter))
		return false;
	event->total_time_running = counter->running_ns;
	return true;
}

static void begin_interval(struct perf_event *event, int losses)
{
	struct counter *counter = event->pmu_private;

	counter->running_ns = event->total_time_running;
	/* When a stuck dump returns, its counts will not be this interval's alone. */
	counter->losses = losses - is_stuck(counter);
}

static int losses_of(const struct perf_event *event)
{
	return atomic_read(&((const struct counter *)event->pmu_private)->tally.losses);
}

static void event_read(struct perf_event *event)
{
	int losses;

	add_counts(event);
	losses = losses_of(event);
	disown_if_incomplete(event, losses);
	begin_interval(event, losses);
}

/* These two are for throttling, which only events that sample undergo. */
static void event_start_or_stop(struct perf_event *event, int flags)
{
}

static int event_add(struct perf_event *event, int flags)
{
	struct counter *counter = event->pmu_private;

	if (counter->left_in == this_round)
		return 0;
	WRITE_ONCE(counter->tally.in_use, true);
	begin_interval(event, losses_of(event));
	local64_set(&event->hw.prev_count, atomic64_read(counter->total));
	return 0;
}

static void event_del(struct perf_event *event, int flags)
{
	struct counter *counter = event->pmu_private;

	counter->left_in = this_round;
	add_counts(event);
	/* perf is about to set this state itself, after adding the time since the last read. */
	if (disown_if_incomplete(event, losses_of(event)))
		event->state = PERF_EVENT_STATE_INACTIVE;
}

/* Each sample is added to every event, with interrupts off. */
static atomic_t nr_counters = ATOMIC_INIT(0);

static int new_counter(struct counter **counter, char *message)
{
	if (!atomic_add_unless(&nr_counters, 1, HWCPC_MAX_PERF_EVENTS))
		return hwcpc_refuse(message, EBUSY, "%d events are open, which is the most",
				    HWCPC_MAX_PERF_EVENTS);
	*counter = kzalloc(sizeof(**counter), GFP_KERNEL_ACCOUNT);
	if (*counter)
		return 0;
	atomic_dec(&nr_counters);
	return hwcpc_no_memory(message);
}

static void free_counter(struct counter *counter)
{
	if (counter)
		atomic_dec(&nr_counters);
	kfree(counter);
}

static void event_destroy(struct perf_event *event)
{
	struct counter *counter = event->pmu_private;

	hwcpc_tally_close(&counter->tally);
	free_counter(counter);
}

static int check_event(struct perf_event *event)
{
	const struct perf_event *leader = event->group_leader;
	u64 config = event->attr.config;

	/* perf_event_paranoid can let anybody get this far. */
	if (!perfmon_capable())
		return -EACCES;
	if (has_branch_stack(event))
		return -EOPNOTSUPP;
	if (is_sampling_event(event) || event->attach_state & PERF_ATTACH_TASK ||
	    event_has_any_exclude_flag(event))
		return -EINVAL;
	/* A program that opened it on every CPU would multiply the count. */
	if (event->cpu != READ_ONCE(home_cpu))
		return -EINVAL;
	/* A group has only its leader's times, which have to tell of this GPU's losses. */
	if (leader->pmu != &pmu || (leader->attr.config ^ config) & TERM_GPU)
		return -EINVAL;
	if (config & ~ALL_TERMS || event->attr.config2 ||
	    (config & TERM_EVENT && config & (TERM_BLOCK | TERM_SLOT)))
		return -ENOENT;
	return 0;
}

static int describe(struct hwcpc_gpu_info *gpu, u32 index, char *message)
{
	struct hwcpc_sampler *described;
	int err = hwcpc_sampler_describe(&described, index, message);

	if (err)
		return err;
	*gpu = described->gpu;
	hwcpc_sampler_close(described);
	return 0;
}

/* A name is looked up for the GPU that is to count it, which need not be the first. */
static int choose_counter(struct counter *counter, const struct perf_event_attr *attr,
			  char *message)
{
	struct hwcpc_tally *tally = &counter->tally;
	u64 config = attr->config;
	u32 number = FIELD_GET(TERM_EVENT, config);
	struct hwcpc_pmu_name name = {
		.id = { FIELD_GET(TERM_BLOCK, config), FIELD_GET(TERM_SLOT, config) },
		.factor = 1,
	};

	tally->instances = attr->config1;
	counter->total = &tally->total;
	if (number == HWCPC_PMU_INEXACT) {
		counter->total = &tally->inexact;
		/* Any counter keeps the samples coming. Every GPU has this one. */
		if (hwcpc_is_adreno(&tally->gpu))
			name.id.block = HWCPC_BLOCK_ADRENO;
		else
			name.id.countable = HWCPC_MALI_HEADER_SLOTS;
		number = 0;
	}
	while (name.number != number)
		if (!hwcpc_pmu_next_name(&name, &tally->gpu))
			return hwcpc_refuse(message, ENOENT, "GPU %u has no event %#x",
					    tally->gpu.index, number);
	tally->id = name.id;
	counter->factor = name.factor;
	return 0;
}

static int open_event(struct perf_event *event)
{
	char message[HWCPC_MESSAGE_BYTES];
	u64 config = event->attr.config;
	struct counter *counter = NULL;
	int err = check_event(event);

	if (err)
		return err;
	err = new_counter(&counter, message) ?:
	      describe(&counter->tally.gpu, FIELD_GET(TERM_GPU, config), message) ?:
	      choose_counter(counter, &event->attr, message) ?:
	      hwcpc_tally_open(&counter->tally, message);
	if (err) {
		free_counter(counter);
		pr_notice_ratelimited("perf: %s\n", message);
		/* perf would blame its own permissions for a closed gate, and not point to the log. */
		return err == -EPERM ? -EIO : err;
	}
	event->pmu_private = counter;
	event->destroy = event_destroy;
	return 0;
}

/*
 * A group's member is opened under a lock of perf's that taking the home CPU offline needs, and it
 * waits for a sampler that may need the hotplug lock. So neither side may wait for the other.
 */
static DEFINE_MUTEX(home_lock);

static int event_init(struct perf_event *event)
{
	int err;

	if (event->attr.type != pmu.type)
		return -ENOENT;
	if (event->group_leader == event)
		return open_event(event);
	if (!mutex_trylock(&home_lock))
		return -EBUSY;
	err = open_event(event);
	mutex_unlock(&home_lock);
	return err;
}

static ssize_t cpumask_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%d\n", READ_ONCE(home_cpu));
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *own_files[] = { &dev_attr_cpumask.attr, NULL };
static struct attribute *format_files[] = {
	&format_attr_event.attr, &format_attr_block.attr, &format_attr_slot.attr,
	&format_attr_gpu.attr, &format_attr_instance_mask.attr, NULL
};

static const struct attribute_group own_group = { .attrs = own_files };
static const struct attribute_group format_group = { .name = "format", .attrs = format_files };
static const struct attribute_group *groups[] = { &own_group, &format_group, NULL };

static struct pmu pmu = {
	.module = THIS_MODULE,
	.attr_groups = groups,
	.task_ctx_nr = perf_invalid_context,
	.capabilities = PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_NO_EXCLUDE,
	.pmu_disable = begin_round,
	.pmu_enable = end_round,
	.event_init = event_init,
	.add = event_add,
	.del = event_del,
	.start = event_start_or_stop,
	.stop = event_start_or_stop,
	.read = event_read,
};

static int on_cpu_online(unsigned int cpu)
{
	if (home_cpu < 0)
		WRITE_ONCE(home_cpu, cpu);
	return 0;
}

static int on_cpu_offline(unsigned int cpu)
{
	unsigned int next = cpumask_any_but(cpu_online_mask, cpu);

	if (cpu != home_cpu || next >= nr_cpu_ids)
		return 0;
	if (!mutex_trylock(&home_lock))
		return -EBUSY;
	WRITE_ONCE(moving, true);
	WRITE_ONCE(home_cpu, next);
	perf_pmu_migrate_context(&pmu, cpu, next);
	WRITE_ONCE(moving, false);
	mutex_unlock(&home_lock);
	return 0;
}

int hwcpc_pmu_init(void)
{
	int err;

	if (!enabled)
		return 0;
	err = perf_pmu_register(&pmu, "hwcpc", -1);
	if (err)
		return err;
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/hwcpc:online", on_cpu_online,
				on_cpu_offline);
	if (err < 0)
		goto unregister;
	hotplug_state = err;
	err = hwcpc_pmu_sysfs_init(&pmu.dev->kobj);
	if (err)
		goto remove_state;
	return 0;

remove_state:
	cpuhp_remove_state_nocalls(hotplug_state);
unregister:
	perf_pmu_unregister(&pmu);
	return err;
}

void hwcpc_pmu_exit(void)
{
	if (!enabled)
		return;
	hwcpc_pmu_sysfs_exit();
	cpuhp_remove_state_nocalls(hotplug_state);
	perf_pmu_unregister(&pmu);
}

bool hwcpc_pmu_exists(void)
{
	return enabled;
}
