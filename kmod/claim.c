// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/wait.h>

#include "claim.h"

/* A character device whose parent is being unbound. */
struct departure {
	struct list_head node;
	const struct device *parent;
	dev_t number;
};

static DEFINE_MUTEX(lock);
static LIST_HEAD(claims);
static LIST_HEAD(departures);
static DECLARE_WAIT_QUEUE_HEAD(dropped);

int hwcpc_claim_take(struct hwcpc_claim *claim, dev_t number,
		     void (*revoke)(struct hwcpc_claim *claim))
{
	const struct departure *departure;
	int err = 0;

	claim->number = number;
	claim->revoke = revoke;
	mutex_lock(&lock);
	list_for_each_entry(departure, &departures, node)
		if (departure->number == number)
			err = -ENODEV;
	if (!err)
		list_add(&claim->node, &claims);
	mutex_unlock(&lock);
	return err;
}

void hwcpc_claim_drop(struct hwcpc_claim *claim)
{
	mutex_lock(&lock);
	list_del(&claim->node);
	mutex_unlock(&lock);
	wake_up_all(&dropped);
}

/* Returns whether there was any claim to revoke. */
static bool revoke_claims(dev_t number)
{
	struct hwcpc_claim *claim;
	bool any = false;

	mutex_lock(&lock);
	list_for_each_entry(claim, &claims, node) {
		if (claim->number != number)
			continue;
		claim->revoke(claim);
		any = true;
	}
	mutex_unlock(&lock);
	return any;
}

static int see_off(struct device *child, void *parent)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	struct departure *departure;

	if (!MAJOR(child->devt))
		return 0;
	departure = kmalloc(sizeof(*departure), GFP_KERNEL | __GFP_NOFAIL);
	departure->parent = parent;
	departure->number = child->devt;
	mutex_lock(&lock);
	list_add(&departure->node, &departures);
	mutex_unlock(&lock);

	add_wait_queue(&dropped, &wait);
	while (revoke_claims(child->devt))
		wait_woken(&wait, TASK_UNINTERRUPTIBLE, MAX_SCHEDULE_TIMEOUT);
	remove_wait_queue(&dropped, &wait);
	return 0;
}

/* Forgets the departures of @parent, or all of them if it is NULL. */
static void forget_departures(const struct device *parent)
{
	struct departure *departure, *next;

	mutex_lock(&lock);
	list_for_each_entry_safe(departure, next, &departures, node) {
		if (parent && departure->parent != parent)
			continue;
		list_del(&departure->node);
		kfree(departure);
	}
	mutex_unlock(&lock);
}

static int on_bus_event(struct notifier_block *block, unsigned long event, void *device)
{
	if (event == BUS_NOTIFY_UNBIND_DRIVER)
		device_for_each_child(device, device, see_off);
	else if (event == BUS_NOTIFY_UNBOUND_DRIVER)
		forget_departures(device);
	return NOTIFY_DONE;
}

static struct notifier_block bus_notifier = { .notifier_call = on_bus_event };

int hwcpc_claims_init(void)
{
	return bus_register_notifier(&platform_bus_type, &bus_notifier);
}

void hwcpc_claims_exit(void)
{
	bus_unregister_notifier(&platform_bus_type, &bus_notifier);
	forget_departures(NULL);
}
