// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "source/base.h"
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

struct tracepoint *hwcpc_tracepoint_hook(struct module *owner, const char *name, void *probe,
					 const void *model, void *data, char *message)
{
	struct search search = { name };
	const char *fault = NULL;
	unsigned int i;

	if (!owner)
		for_each_kernel_tracepoint(consider, &search);
	for (i = 0; owner && i < owner->num_tracepoints; i++)
		consider(tracepoint_ptr_deref(&owner->tracepoints_ptrs[i]), &search);

	if (!search.found)
		fault = "is missing";
	else if (!hwcpc_symbols_same_type(search.found->iterator, model))
		fault = "cannot be hooked under this kernel's CFI";
	else if (tracepoint_probe_register(search.found, probe, data))
		fault = "cannot be hooked";
	if (!fault)
		return search.found;
	snprintf(message, HWCPC_MESSAGE_BYTES, "the driver's tracepoint %s %s", name, fault);
	return NULL;
}

void hwcpc_tracepoint_unhook(struct tracepoint *tracepoint, void *probe, void *data)
{
	tracepoint_probe_unregister(tracepoint, probe, data);
}

#else

struct tracepoint *hwcpc_tracepoint_hook(struct module *owner, const char *name, void *probe,
					 const void *model, void *data, char *message)
{
	snprintf(message, HWCPC_MESSAGE_BYTES, "the kernel has no tracepoints");
	return NULL;
}

void hwcpc_tracepoint_unhook(struct tracepoint *tracepoint, void *probe, void *data)
{
}

#endif
