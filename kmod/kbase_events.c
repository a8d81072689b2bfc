// SPDX-License-Identifier: GPL-2.0
/*
 * kbase's jobs, power and frequency.
 *
 * A job manager's slot runs one atom and holds the next. The driver traces a start when it hands an
 * atom over, so the next one's job begins only when the first ends. A stop names only the slot. An
 * atom that is taken back before it ran has no stop, and starts again later. Where that leaves
 * doubt, a slot here holds too few atoms rather than too many: that error ends once the real slot
 * is empty, while the other would give each later job to the owner of the one before.
 *
 * A slot that holds too few takes each job for the next one's. So until it is sure, as it is not
 * at the start, a job has an owner only if the atom before it had the same.
 */
#include <linux/fs.h>
#include <linux/ktime.h>

#include "driver_probes.h"
#include "port.h"

#define JOB_SLOTS	16
#define SLOT_ATOMS	2
#define CORE_TYPE_L2	0x120

enum slot_event { SLOT_START = 1, SLOT_STOP, SLOT_SOFT_STOP };

struct kbase_device;
struct kbase_queue;
struct kbase_queue_group;

struct atom {
	u32 tgid, pid;
	u8 id;
	u64 job;	/* its number, once it has begun */
	u32 owner;	/* of that job: @tgid, or 0 */
};

struct slot {
	struct atom atoms[SLOT_ATOMS];
	u8 count;
	bool doubtful;	/* the first atom may have been taken back */
	bool sure;	/* it has no atom that is not here */
	u32 last_tgid;
	unsigned int idle_dumps;	/* as of when it stopped being sure */
	u64 unsure_ns;
};

struct kbase_events {
	struct hwcpc_driver_events driver;
	u32 gpu;	/* the N of /dev/maliN */
	u64 jobs;
	struct slot slots[JOB_SLOTS];
};

static void begin_job(struct kbase_events *kbase, struct slot *slot, struct atom *atom)
{
	if (atom->job)
		return;
	atom->job = ++kbase->jobs;
	atom->owner = slot->sure || atom->tgid == slot->last_tgid ? atom->tgid : 0;
	slot->last_tgid = atom->tgid;
	hwcpc_events_post(kbase->driver.events, HWCPC_EVENT_JOB_BEGIN, atom->owner,
			  slot - kbase->slots, atom->job, NULL);
}

static void remove_atom(struct kbase_events *kbase, struct slot *slot, unsigned int place)
{
	const struct atom *atom = &slot->atoms[place];

	if (atom->job)
		hwcpc_events_post(kbase->driver.events, HWCPC_EVENT_JOB_END, atom->owner,
				  slot - kbase->slots, atom->job, NULL);
	slot->count--;
	if (!place) {
		slot->atoms[0] = slot->atoms[1];
		slot->doubtful = false;
	}
}

static void empty_slot(struct kbase_events *kbase, struct slot *slot)
{
	while (slot->count)
		remove_atom(kbase, slot, 0);
}

static bool is_empty(const struct kbase_events *kbase)
{
	for (int i = 0; i < JOB_SLOTS; i++)
		if (kbase->slots[i].count)
			return false;
	return true;
}

static void start(struct kbase_events *kbase, struct slot *slot, struct atom atom)
{
	/* An atom that starts again was taken back, and so was one of two if a third starts. */
	for (int i = slot->count - 1; i >= 0; i--)
		if (slot->atoms[i].pid == atom.pid && slot->atoms[i].id == atom.id)
			remove_atom(kbase, slot, i);
	if (slot->count == SLOT_ATOMS)
		remove_atom(kbase, slot, !slot->doubtful);

	slot->atoms[slot->count++] = atom;
	slot->sure |= (slot->count == SLOT_ATOMS && !slot->doubtful) ||
		      hwcpc_events_idle_dumps(kbase->driver.events) != slot->idle_dumps;
	begin_job(kbase, slot, &slot->atoms[0]);
	if (slot->doubtful)
		begin_job(kbase, slot, &slot->atoms[1]);
}

static void stop(struct kbase_events *kbase, struct slot *slot, bool soft)
{
	/* A soft stop takes back a next atom of the same context, and may take another's. */
	bool both = slot->doubtful || (soft && slot->atoms[0].tgid == slot->atoms[1].tgid);

	/* An atom that was never seen to run: from before the stream, or hidden by a soft stop. */
	if (!slot->count && !slot->sure && !slot->unsure_ns)
		hwcpc_events_post(kbase->driver.events, HWCPC_EVENT_JOB_END, 0, slot - kbase->slots,
				  0, NULL);
	else if (!slot->count && !slot->sure)
		hwcpc_events_post(kbase->driver.events, HWCPC_EVENT_LOST, 0, slot->unsure_ns, 1, NULL);
	if (slot->doubtful && slot->count == SLOT_ATOMS) {
		slot->sure = false;
		slot->idle_dumps = hwcpc_events_idle_dumps(kbase->driver.events);
		slot->unsure_ns = ktime_get_raw_ns();
	}
	if (both || slot->count < SLOT_ATOMS) {
		empty_slot(kbase, slot);
		if (!slot->sure && is_empty(kbase))
			hwcpc_events_look_for_idle(kbase->driver.events);
		return;
	}
	remove_atom(kbase, slot, 0);
	begin_job(kbase, slot, &slot->atoms[0]);
	slot->doubtful = soft;
}

static void take_slot_event(struct kbase_events *kbase, u32 event, struct atom atom)
{
	u8 type = event >> 24, number = event >> 16;
	unsigned long flags;

	if (number >= JOB_SLOTS)
		return;
	raw_spin_lock_irqsave(&kbase->driver.lock, flags);
	if (type == SLOT_START)
		start(kbase, &kbase->slots[number], atom);
	else if (type == SLOT_STOP || type == SLOT_SOFT_STOP)
		stop(kbase, &kbase->slots[number], type == SLOT_SOFT_STOP);
	raw_spin_unlock_irqrestore(&kbase->driver.lock, flags);
}

/* Before r17 there is no @gpu, and the other arguments come a place earlier. No version shows it. */
HWCPC_PROBE(on_slot, u32 gpu, u32 event, u32 tgid, u32 pid, u8 atom)
{
	struct kbase_events *kbase = data;

	if (gpu >> 24)
		take_slot_event(kbase, gpu, (struct atom){ event, tgid, pid });
	else if (gpu == kbase->gpu)
		take_slot_event(kbase, event, (struct atom){ tgid, pid, atom });
}

/* The L2 cache is the first part to be powered, and the last. The arguments move as above. */
HWCPC_PROBE(on_power, u32 gpu, u32 core_type, u64 powered)
{
	struct kbase_events *kbase = data;
	unsigned long flags;

	if (gpu == CORE_TYPE_L2)
		powered = core_type;
	else if (gpu != kbase->gpu || core_type != CORE_TYPE_L2)
		return;
	raw_spin_lock_irqsave(&kbase->driver.lock, flags);
	for (int i = 0; !powered && i < JOB_SLOTS; i++) {
		empty_slot(kbase, &kbase->slots[i]);
		kbase->slots[i].sure = true;
	}
	raw_spin_unlock_irqrestore(&kbase->driver.lock, flags);
	hwcpc_driver_tell_power(&kbase->driver, powered);
}

HWCPC_PROBE(on_frequency, unsigned int khz, unsigned int clock)
{
	if (!clock)
		hwcpc_driver_tell_frequency(data, khz * 1000ull);
}

/* What these point to differs in every release, so the owner has to come from tracefs. */
HWCPC_PROBE(on_group, struct kbase_device *device, struct kbase_queue_group *group,
	    struct kbase_queue *queue, u64 info)
{
	struct hwcpc_driver_events *driver = data;

	hwcpc_events_cut(driver->events);
}

static int name_option(struct hwcpc_driver_events *driver, int err, const char *option)
{
	size_t used = strlen(driver->lack);

	if (err == -ENOENT)
		snprintf(driver->lack + used, sizeof(driver->lack) - used,
			 ": build kbase with CONFIG_MALI_%s (Rockchip: CONFIG_MALI_BIFROST_%s or CONFIG_MALI_VALHALL_%s)",
			 option, option, option);
	return err;
}

/* A reset empties a slot without stopping it. */
static int hook_groups(struct hwcpc_driver_events *driver)
{
	return hwcpc_driver_hook(driver, HWCPC_PROBE_AT("mali_CSG_SLOT_START_REQ", on_group)) ?:
	       hwcpc_driver_hook(driver, HWCPC_PROBE_AT("mali_CSG_SLOT_STOPPED", on_group)) ?:
	       hwcpc_driver_hook(driver, HWCPC_PROBE_AT("mali_CSG_SLOT_CLEANED", on_group));
}

static int hook_kbase(struct hwcpc_driver_events *driver, bool cut_at_jobs)
{
	const struct hwcpc_probe *frequency = HWCPC_PROBE_AT("gpu_frequency", on_frequency);
	struct kbase_events *kbase = container_of(driver, struct kbase_events, driver);
	struct hwcpc_source *source = driver->source;
	char node[16];
	int err;

	snprintf(node, sizeof(node), "%pD", source->device->file);
	if (sscanf(node, "mali%u", &kbase->gpu) != 1)
		return hwcpc_refuse(driver->lack, ENODEV, "the GPU's node is not called maliN");

	/* Some kernels define this one for the driver. */
	if (hwcpc_driver_hook(driver, frequency) == -ENOENT && driver->owner)
		hwcpc_probes_hook(&driver->probes, NULL, frequency, driver, NULL);
	hwcpc_driver_hook(driver, HWCPC_PROBE_AT("mali_pm_status", on_power));
	if (source->gpu.flags & HWCPC_GPU_CSF)
		return cut_at_jobs ? name_option(driver, hook_groups(driver), "SYSTEM_TRACE") : 0;

	err = hwcpc_driver_hook(driver, HWCPC_PROBE_AT("mali_job_slots_event", on_slot));
	if (!err)
		source->start_flags |= HWCPC_START_JOBS;
	return name_option(driver, err, "GATOR_SUPPORT");
}

const struct hwcpc_driver_probes hwcpc_kbase_probes = { sizeof(struct kbase_events), hook_kbase };
