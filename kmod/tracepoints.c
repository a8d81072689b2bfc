// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/tracepoint.h>

#include "symbols.h"
#include "tracepoints.h"

#ifdef CONFIG_TRACEPOINTS

struct search {
	const char *name;
	struct tracepoint *found;
};

static void consider(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static struct tracepoint *find(struct module *owner, const char *name)
{
	struct search search = { name };

	if (!owner)
		for_each_kernel_tracepoint(consider, &search);
	for (unsigned int i = 0; owner && i < owner->num_tracepoints; i++)
		consider(tracepoint_ptr_deref(&owner->tracepoints_ptrs[i]), &search);
	return search.found;
}

static int refuse(char *message, int error, const struct hwcpc_probe *probe, const char *fault)
{
	if (!message)
		return -error;
	return hwcpc_refuse(message, error, "the driver's tracepoint %s %s", probe->tracepoint, fault);
}

int hwcpc_probes_hook(struct hwcpc_probes *probes, struct module *owner,
		      const struct hwcpc_probe *probe, void *data, char *message)
{
	struct tracepoint *tracepoint = find(owner, probe->tracepoint);

	if (!tracepoint)
		return refuse(message, ENOENT, probe, "is missing");
	if (!hwcpc_symbols_same_type(tracepoint->iterator, probe->model))
		return refuse(message, EPERM, probe, "cannot be hooked under this kernel's CFI");
	if (probes->count == HWCPC_MAX_PROBES ||
	    tracepoint_probe_register(tracepoint, probe->function, data))
		return refuse(message, ENOMEM, probe, "cannot be hooked");
	probes->hooked[probes->count++] = (typeof(*probes->hooked)){
		tracepoint, probe->function, data
	};
	return 0;
}

void hwcpc_probes_unhook(struct hwcpc_probes *probes)
{
	if (!probes->count)
		return;
	for (unsigned int i = 0; i < probes->count; i++)
		tracepoint_probe_unregister(probes->hooked[i].tracepoint, probes->hooked[i].function,
					    probes->hooked[i].data);
	tracepoint_synchronize_unregister();
	while (probes->count)
		module_put(probes->hooked[--probes->count].held);
}

#else

int hwcpc_probes_hook(struct hwcpc_probes *probes, struct module *owner,
		      const struct hwcpc_probe *probe, void *data, char *message)
{
	return message ? hwcpc_refuse(message, ENOENT, "the kernel has no tracepoints") : -ENOENT;
}

void hwcpc_probes_unhook(struct hwcpc_probes *probes)
{
}

#endif

/* Android's kernels do not export the notifier. */
#if defined(CONFIG_TRACEPOINTS) && !defined(HWCPC_ANDROID)

struct module_search {
	struct notifier_block notifier;
	const char *name;
	struct module *held;
};

static int consider_module(struct notifier_block *notifier, unsigned long state, void *data)
{
	struct module_search *search = container_of(notifier, struct module_search, notifier);
	struct module *module = ((struct tp_module *)data)->mod;

	/* A module whose init fails is freed whoever holds it. */
	if (state == MODULE_STATE_COMING && !search->held && module->state == MODULE_STATE_LIVE &&
	    find(module, search->name) && try_module_get(module))
		search->held = module;
	return NOTIFY_OK;
}

int hwcpc_probes_hook_in_modules(struct hwcpc_probes *probes, const struct hwcpc_probe *probe,
				 void *data)
{
	struct module_search search = { { consider_module }, probe->tracepoint };
	int err;

	/* A new notifier is told of each module that is already loaded. */
	if (!register_tracepoint_module_notifier(&search.notifier))
		unregister_tracepoint_module_notifier(&search.notifier);
	if (!search.held)
		return -ENOENT;
	err = hwcpc_probes_hook(probes, search.held, probe, data, NULL);
	if (err)
		module_put(search.held);
	else
		probes->hooked[probes->count - 1].held = search.held;
	return err;
}

#else

int hwcpc_probes_hook_in_modules(struct hwcpc_probes *probes, const struct hwcpc_probe *probe,
				 void *data)
{
	return -ENOENT;
}

#endif
