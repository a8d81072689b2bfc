// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing tells a module that a directory is about to be listed, so the first GPU is described
 * when it appears. That opens its node once, and no counter.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/perf_event.h>
#include <linux/platform_device.h>

#include "pmu_names.h"
#include "pmu_sysfs.h"
#include "sampler.h"

/* A bind waits so that the names are there when it returns, but not for a driver that is stuck. */
#define LONGEST_WAIT_JIFFIES (2 * HZ)

#define MOST_TRIES 5

static struct kobject *directory;
static struct attribute_group events = { .name = "events" };
static dev_t named;		/* the device whose names are shown, or 0 */

static atomic_t changes;
static int changes_seen;
static DECLARE_WAIT_QUEUE_HEAD(updated);

struct event_files {
	struct perf_pmu_events_attr terms, unit;
	char unit_name[];
};

static ssize_t show_file(struct device *device, struct device_attribute *attribute, char *page)
{
	struct perf_pmu_events_attr *file = container_of(attribute, typeof(*file), attr);

	if (file->event_str)
		return sysfs_emit(page, "%s\n", file->event_str);
	return sysfs_emit(page, "event=%#llx\n", file->id);
}

static struct attribute *init_file(struct perf_pmu_events_attr *file, const char *name)
{
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = name;
	file->attr.attr.mode = 0444;
	file->attr.show = show_file;
	return &file->attr.attr;
}

static int add_event(struct attribute **pair, const char *name, const char *unit, u32 number)
{
	size_t bytes = strlen(name) + sizeof(".unit");
	struct event_files *files = kzalloc(struct_size(files, unit_name, bytes), GFP_KERNEL);

	if (!files)
		return -ENOMEM;
	snprintf(files->unit_name, bytes, "%s.unit", name);
	files->terms.id = number;
	files->unit.event_str = unit;
	pair[0] = init_file(&files->terms, name);
	pair[1] = init_file(&files->unit, files->unit_name);
	return 0;
}

static void free_events(void)
{
	struct attribute **pair;

	for (pair = events.attrs; *pair; pair += 2)
		kfree(container_of(*pair, struct event_files, terms.attr.attr));
	kvfree(events.attrs);
	events.attrs = NULL;
}

static int show_events(const struct hwcpc_gpu_info *gpu)
{
	struct hwcpc_pmu_name name = {};
	struct attribute **pair;
	size_t count = 1;
	int err;

	while (hwcpc_pmu_next_name(&name, gpu))
		count++;
	pair = kvcalloc(2 * count + 1, sizeof(*pair), GFP_KERNEL);
	if (!pair)
		return -ENOMEM;
	events.attrs = pair;

	err = add_event(pair, "inexact", "samples", HWCPC_PMU_INEXACT);
	for (name = (struct hwcpc_pmu_name){}; !err && hwcpc_pmu_next_name(&name, gpu);)
		err = add_event(pair += 2, name.name, name.unit, name.number);
	err = err ?: sysfs_create_group(directory, &events);
	if (err)
		free_events();
	return err;
}

static void hide_events(void)
{
	WRITE_ONCE(named, 0);
	if (!events.attrs)
		return;
	sysfs_remove_group(directory, &events);
	free_events();
}

static int name_gpu(dev_t number, char *message)
{
	struct hwcpc_sampler *described;
	int err = hwcpc_sampler_describe(&described, 0, message);

	if (err) {
		pr_notice_ratelimited("perf has no names for the GPU: %s\n", message);
		return err;
	}
	err = show_events(&described->gpu);
	if (!err)
		WRITE_ONCE(named, number);
	hwcpc_sampler_close(described);
	return err;
}

static int name_first_gpu(void)
{
	char message[HWCPC_MESSAGE_BYTES];
	struct hwcpc_node node;
	dev_t first = 0;
	int err = hwcpc_source_find(&node, 0, message) ?: hwcpc_port_device_number(node.path, &first);

	if (!err && first == READ_ONCE(named))
		return 0;
	hide_events();
	return err ?: name_gpu(first, message);
}

static void update(struct work_struct *work)
{
	int seen = atomic_read(&changes), tries = MOST_TRIES;

	/* Nothing else would bring the names back before the next bind. */
	while (name_first_gpu() == -ENOMEM && --tries)
		schedule_timeout_idle(HZ / 10);
	WRITE_ONCE(changes_seen, seen);
	wake_up_all(&updated);
}

static DECLARE_WORK(update_work, update);

static void update_and_wait(void)
{
	int change = atomic_inc_return(&changes);

	queue_work(system_long_wq, &update_work);
	wait_event_timeout(updated, READ_ONCE(changes_seen) - change >= 0, LONGEST_WAIT_JIFFIES);
}

/* Another GPU may get its number. */
static int forget(struct device *child, void *unused)
{
	cmpxchg(&named, child->devt, 0);
	return 0;
}

/* Any bind may be the one: KGSL makes its node when the last of its components is bound. */
static int on_bus_event(struct notifier_block *block, unsigned long event, void *device)
{
	if (event == BUS_NOTIFY_UNBIND_DRIVER)
		device_for_each_child(device, NULL, forget);
	else if (event == BUS_NOTIFY_BOUND_DRIVER || event == BUS_NOTIFY_UNBOUND_DRIVER)
		update_and_wait();
	return NOTIFY_DONE;
}

static struct notifier_block bus_notifier = { .notifier_call = on_bus_event };

int hwcpc_pmu_sysfs_init(struct kobject *pmu)
{
	int err;

	directory = pmu;
	err = bus_register_notifier(&platform_bus_type, &bus_notifier);
	if (!err)
		update_and_wait();
	return err;
}

void hwcpc_pmu_sysfs_exit(void)
{
	bus_unregister_notifier(&platform_bus_type, &bus_notifier);
	cancel_work_sync(&update_work);
	hide_events();
}
