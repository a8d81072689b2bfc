// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "driver_probes.h"
#include "port.h"

#define UNTOLD U64_MAX

static void tell(struct hwcpc_driver_events *driver, enum hwcpc_event_kind kind, u64 *told,
		 u64 value)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&driver->lock, flags);
	if (*told != value)
		hwcpc_events_post(driver->events, kind, 0, 0, value, NULL);
	*told = value;
	raw_spin_unlock_irqrestore(&driver->lock, flags);
}

void hwcpc_driver_tell_power(struct hwcpc_driver_events *driver, bool on)
{
	tell(driver, HWCPC_EVENT_POWER, &driver->told_power, on);
}

void hwcpc_driver_tell_frequency(struct hwcpc_driver_events *driver, u64 hz)
{
	tell(driver, HWCPC_EVENT_FREQUENCY, &driver->told_hz, hz);
}

/* Every calling convention lets it ignore the tracepoint's arguments, though CFI does not. */
static void on_any(void *data)
{
	hwcpc_events_cut(*(struct hwcpc_events **)data);
}

static int on_any_model(void *data)
{
	return 0;
}

/* A name is looked for in the driver, then in the kernel, then in the other modules. */
static void cut_at(struct hwcpc_driver_events *driver, const char *name, struct hwcpc_events **data)
{
	const struct hwcpc_probe *probe = HWCPC_PROBE_AT(name, on_any);
	int err = hwcpc_probes_hook(&driver->probes, driver->owner, probe, data, NULL);

	if (err == -ENOENT && driver->owner)
		err = hwcpc_probes_hook(&driver->probes, NULL, probe, data, NULL);
	if (err == -ENOENT)
		hwcpc_probes_hook_in_modules(&driver->probes, probe, data);
}

static int hook_nothing(struct hwcpc_driver_events *driver, bool cut_at_jobs)
{
	return hwcpc_refuse(driver->lack, EOPNOTSUPP, "%s's jobs are not supported",
			    driver->source->driver->name);
}

static const struct hwcpc_driver_probes *probes_of(const struct hwcpc_source *source)
{
	/* panfrost's tracepoints pass only pointers, and fire for every GPU of the machine. */
	static const struct hwcpc_driver_probes *const known[] = {
		[HWCPC_DRIVER_KBASE] = &hwcpc_kbase_probes,
		[HWCPC_DRIVER_KGSL] = &hwcpc_kgsl_probes,
	};
	static const struct hwcpc_driver_probes none = {
		sizeof(struct hwcpc_driver_events), hook_nothing
	};
	enum hwcpc_driver id = source->driver->id;

	return id < ARRAY_SIZE(known) && known[id] ? known[id] : &none;
}

int hwcpc_driver_events_attach(struct hwcpc_driver_events **out, struct hwcpc_events *events,
			       struct hwcpc_source *source, const struct hwcpc_config *config,
			       const struct hwcpc_hook *hooks)
{
	const struct hwcpc_driver_probes *probes = probes_of(source);
	struct hwcpc_driver_events *driver = kvzalloc(probes->bytes, GFP_KERNEL_ACCOUNT);
	bool cut_at_jobs = config->flags & HWCPC_CONFIG_CUT_AT_JOBS;

	*out = driver;
	if (!driver)
		return hwcpc_no_memory(source->message);
	driver->events = events;
	driver->source = source;
	driver->owner = source->device->file->f_op->owner;
	driver->told_power = UNTOLD;
	driver->told_hz = UNTOLD;
	raw_spin_lock_init(&driver->lock);

	if (probes->hook(driver, cut_at_jobs) && cut_at_jobs)
		return hwcpc_refuse(source->message, EOPNOTSUPP, "cannot follow jobs: %s",
				    driver->lack);
	if (cut_at_jobs)
		source->start_flags |= HWCPC_START_CUT_AT_JOBS;

	for (u32 i = 0; i < config->nr_hooks; i++) {
		driver->cutters[i] = events;
		if (hooks[i].kind == HWCPC_HOOK_CUT_AT_TRACEPOINT)
			cut_at(driver, hooks[i].name, &driver->cutters[i]);
	}
	return 0;
}

void hwcpc_driver_events_detach(struct hwcpc_driver_events *driver)
{
	if (driver)
		hwcpc_probes_unhook(&driver->probes);
	kvfree(driver);
}
