// SPDX-License-Identifier: GPL-2.0
/*
 * The GPUs, and their arrivals and departures. They are found on the platform bus by the names of
 * their nodes: no driver is called, so none is disturbed and a stuck one delays nothing.
 */
#include <linux/mutex.h>
#include <linux/platform_device.h>

#include "netlink_parts.h"

struct gpu {
	struct hwcpc_node node;
	int rank;
	char device[64];
};

/* In the order of their indices. */
struct gpus {
	u32 count;
	struct gpu list[HWCPC_MAX_GPUS];
};

static DEFINE_MUTEX(lock);
static struct gpus known, found;

int hwcpc_put_node(struct sk_buff *skb, const struct hwcpc_node *node)
{
	return nla_put_u32(skb, HWCPC_ATTR_GPU_INDEX, node->index) ||
	       nla_put_u32(skb, HWCPC_ATTR_GPU_DRIVER, node->driver->id) ||
	       nla_put_string(skb, HWCPC_ATTR_GPU_NODE, node->path);
}

static int put_gpu(struct sk_buff *skb, void *object)
{
	const struct gpu *gpu = object;

	return hwcpc_put_node(skb, &gpu->node) ||
	       nla_put_string(skb, HWCPC_ATTR_GPU_DEVICE, gpu->device);
}

/* The parent's driver stays, since unbinding it ends with a notification that needs the lock. */
static int examine_child(struct device *child, void *parent)
{
	struct gpu gpu = {};
	u32 i;

	if (!MAJOR(child->devt))
		return 0;
	gpu.rank = hwcpc_source_recognise(&gpu.node, dev_name(child), dev_driver_string(parent));
	if (gpu.rank < 0)
		return 0;
	strscpy(gpu.device, dev_name(parent), sizeof(gpu.device));
	for (i = 0; i < found.count; i++)
		if (found.list[i].rank > gpu.rank)
			swap(found.list[i], gpu);
	if (found.count < HWCPC_MAX_GPUS)
		found.list[found.count++] = gpu;
	return 0;
}

static int examine_device(struct device *device, void *unused)
{
	return device_for_each_child(device, device, examine_child);
}

/* Tells of each of @these that is not among @others. */
static void notify_of(enum hwcpc_command command, struct gpus *these, const struct gpus *others)
{
	u32 i, j;

	for (i = 0; i < these->count; i++) {
		for (j = 0; j < others->count && others->list[j].rank != these->list[i].rank; j++)
			continue;
		if (j == others->count)
			hwcpc_notify(command, put_gpu, &these->list[i]);
	}
}

/* Of the whole bus, since KGSL makes its node when the last of several devices is bound. */
static void survey(void)
{
	u32 i;

	mutex_lock(&lock);
	found.count = 0;
	bus_for_each_dev(&platform_bus_type, NULL, NULL, examine_device);
	for (i = 0; i < found.count; i++)
		found.list[i].node.index = i;
	notify_of(HWCPC_CMD_GPU_LEFT, &known, &found);
	notify_of(HWCPC_CMD_GPU_ARRIVED, &found, &known);
	known = found;
	mutex_unlock(&lock);
}

int hwcpc_gpus_dump(struct sk_buff *skb, struct netlink_callback *dump)
{
	long *next = &dump->args[0];

	mutex_lock(&lock);
	while (*next < known.count && hwcpc_dump_one(skb, dump, put_gpu, &known.list[*next]))
		++*next;
	mutex_unlock(&lock);
	return skb->len;
}

static int on_bus_event(struct notifier_block *block, unsigned long event, void *device)
{
	if (event == BUS_NOTIFY_BOUND_DRIVER || event == BUS_NOTIFY_UNBOUND_DRIVER ||
	    event == BUS_NOTIFY_DRIVER_NOT_BOUND)
		survey();
	return NOTIFY_DONE;
}

static struct notifier_block bus_notifier = { .notifier_call = on_bus_event };

int hwcpc_gpus_init(void)
{
	int err = bus_register_notifier(&platform_bus_type, &bus_notifier);

	if (!err)
		survey();
	return err;
}

void hwcpc_gpus_exit(void)
{
	bus_unregister_notifier(&platform_bus_type, &bus_notifier);
}
