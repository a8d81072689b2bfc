// SPDX-License-Identifier: GPL-2.0
#include <linux/hwcpc.h>

#include "driver_marks.h"
#include "marks.h"
#include "source/base.h"
#include "symbols.h"
#include "tracepoints.h"

#if HWCPC_HAS_DRIVER_MARKS

#define SAME_KIND(drivers, streams) static_assert((int)(drivers) == (int)(streams))

SAME_KIND(HWCPC_MARK, HWCPC_EVENT_MARK);
SAME_KIND(HWCPC_REGION_BEGIN, HWCPC_EVENT_REGION_BEGIN);
SAME_KIND(HWCPC_REGION_END, HWCPC_EVENT_REGION_END);

static DEFINE_MUTEX(users_lock);
static unsigned int nr_users;

HWCPC_PROBE(on_mark, unsigned int kind, const char *name, struct hwcpc_mark_waiter *waiter)
{
	if (unlikely(kind < HWCPC_MARK || kind > HWCPC_REGION_END || !name))
		return;
	if (likely(!waiter)) {
		hwcpc_marks_post(kind, name);
	} else if (try_module_get(THIS_MODULE)) {
		waiter->mark = hwcpc_marks_post_and_wait;
		waiter->owner = THIS_MODULE;
	}
}

static bool is_for_marks(struct tracepoint *tracepoint)
{
	return str_has_prefix(tracepoint->name, "hwcpc_marks1_") &&
	       hwcpc_symbols_same_type(tracepoint->iterator, on_mark_model);
}

static void hook(struct tracepoint *tracepoint, void *unused)
{
	if (is_for_marks(tracepoint) && tracepoint_probe_register(tracepoint, on_mark, NULL))
		pr_warn(KBUILD_MODNAME ": cannot hook %s, so its marks are missed\n", tracepoint->name);
}

static void unhook(struct tracepoint *tracepoint, void *unused)
{
	struct tracepoint_func *probe;
	bool hooked = false;

	if (!is_for_marks(tracepoint))
		return;
	/* The kernel warns of a probe that is removed without having been added. */
	rcu_read_lock();
	for (probe = rcu_dereference(tracepoint->funcs); probe && probe->func; probe++)
		hooked |= probe->func == on_mark;
	rcu_read_unlock();
	if (hooked)
		tracepoint_probe_unregister(tracepoint, on_mark, NULL);
}

/* Registering it shows it each module coming, and unregistering it each one going. */
static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;
	unsigned int i;

	for (i = 0; i < module->num_tracepoints; i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);

		if (state == MODULE_STATE_COMING)
			hook(tracepoint, NULL);
		else if (state == MODULE_STATE_GOING)
			unhook(tracepoint, NULL);
	}
	return NOTIFY_OK;
}

static struct notifier_block modules = { .notifier_call = on_module };

void hwcpc_driver_marks_get(void)
{
	mutex_lock(&users_lock);
	if (!nr_users++) {
		for_each_kernel_tracepoint(hook, NULL);
		register_tracepoint_module_notifier(&modules);
	}
	mutex_unlock(&users_lock);
}

void hwcpc_driver_marks_put(void)
{
	mutex_lock(&users_lock);
	if (!--nr_users) {
		unregister_tracepoint_module_notifier(&modules);
		for_each_kernel_tracepoint(unhook, NULL);
		/* Newer kernels can preempt a probe, and then RCU alone does not wait for it. */
		tracepoint_synchronize_unregister();
	}
	mutex_unlock(&users_lock);
}

#endif
