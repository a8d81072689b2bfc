// SPDX-License-Identifier: GPL-2.0
/* The groups of each generation, and the registers that their slots are. */
#include <linux/math64.h>

#include "gpu.h"

/* For a5xx, a6xx, a7xx and a8xx. */
static const u8 slot_counts[KGSL_GROUPS][4] = {
	[CP] = { 8, 14, 14, 14 }, [RBBM] = { 3, 4, 4, 4 }, [PC] = { 8, 8, 8, 8 },
	[VFD] = { 8, 8, 8, 8 }, [HLSQ] = { 8, 6, 6, 6 }, [VPC] = { 4, 6, 6, 6 },
	[TSE] = { 4, 4, 4, 4 }, [RAS] = { 4, 4, 4, 4 }, [UCHE] = { 8, 12, 12, 24 },
	[TP] = { 8, 12, 12, 12 }, [SP] = { 12, 24, 24, 24 }, [RB] = { 8, 8, 8, 8 },
	[VBIF] = { 4, 4, 4, 8 }, [VBIF_PWR] = { 3, 3, 3, 3 }, [VSC] = { 2, 2, 2, 2 },
	[CCU] = { 4, 5, 5, 5 }, [LRZ] = { 4, 4, 4, 4 }, [CMP] = { 4, 4, 4, 4 },
	[ALWAYSON] = { 1, 1, 1, 1 },
	[SP_PWR] = { 4 }, [TP_PWR] = { 4 }, [RB_PWR] = { 4 }, [CCU_PWR] = { 2 }, [UCHE_PWR] = { 4 },
	[CP_PWR] = { 4 }, [GPMU_PWR] = { 6 }, [ALWAYSON_PWR] = { 1 },
	[GMU_XOCLK] = { 0, 10, 11, 40 }, [GMU_GMUCLK] = { 0, 2, 2, 16 }, [GMU_PERF] = { 0, 6, 6, 6 },
	[UFC] = { 0, 0, 4, 4 }, [BV_CP] = { 0, 0, 7, 7 }, [BV_PC] = { 0, 0, 8, 8 },
	[BV_VFD] = { 0, 0, 8, 8 }, [BV_VPC] = { 0, 0, 6, 6 }, [BV_TP] = { 0, 0, 6, 8 },
	[BV_SP] = { 0, 0, 12, 12 }, [BV_UFC] = { 0, 0, 2, 2 }, [BV_TSE] = { 0, 0, 4, 4 },
	[BV_RAS] = { 0, 0, 4, 4 }, [BV_LRZ] = { 0, 0, 4, 4 }, [BV_HLSQ] = { 0, 0, 6, 6 },
};

static bool is_bus(u32 group)
{
	return group == VBIF || group == VBIF_PWR;
}

static bool is_gmu(u32 group)
{
	return group >= GMU_XOCLK && group <= GMU_PERF;
}

static bool is_fixed(u32 group)
{
	return group == VBIF_PWR || group == ALWAYSON;
}

static bool is_withheld(u32 group, u32 slot)
{
	return group == GMU_XOCLK && (slot == 0 || slot == 4);
}

static u32 slot_count(const struct sim_settings *is, u32 group)
{
	if ((group >= BV_CP && !is->bv) || (is_gmu(group) && !is->gmu))
		return 0;
	return group == UCHE && is->uche ? is->uche : slot_counts[group][is->generation - 5];
}

/* The driver scales the bus by its own counters. */
static void reserve_for_driver(struct kgsl_device *gpu)
{
	static const u8 beats[] = { 34, 35, 46, 47 };

	kgsl_counter_get(gpu, VBIF_PWR, 0);
	if (gpu->is.generation == 5 || gpu->is.id >> 8 == 0x060300) {
		kgsl_counter_get(gpu, VBIF, 85);
		return;
	}
	kgsl_counter_get(gpu, VBIF_PWR, 1);
	for (size_t i = 0; i < ARRAY_SIZE(beats); i++)
		kgsl_counter_get(gpu, VBIF, beats[i]);
}

void kgsl_counters_init(struct kgsl_device *gpu)
{
	for (u32 id = 0; id < KGSL_GROUPS; id++) {
		struct sim_group *group = &gpu->groups[id];

		group->nr_slots = slot_count(&gpu->is, id);
		/* A register keeps what earlier users left in it. */
		for (u32 i = 0; i < group->nr_slots; i++)
			group->slots[i] = (struct sim_slot){
				.countable = is_withheld(id, i) ? KGSL_SLOT_WITHHELD : KGSL_SLOT_FREE,
				.offset = 1000003 * (id * KGSL_MAX_SLOTS + i + 1),
			};
	}
	if (gpu->is.bus)
		reserve_for_driver(gpu);
}

void kgsl_lock(struct kgsl_device *gpu)
{
	u64 before_ns, now_ns;

	mutex_lock(&gpu->mutex);
	before_ns = gpu->work.now_ns;
	now_ns = sim_workload_advance(&gpu->work);

	for (u32 i = 0; gpu->nr_clocks && i < gpu->nr_countables; i++) {
		u32 mhz = kgsl_mhz(gpu, gpu->level);

		if (!gpu->countables[i].is_clock || gpu->work.counters[i].paused)
			continue;
		if (gpu->countables[i].group == ALWAYSON)
			sim_workload_inject(&gpu->work, i, kgsl_ticks(now_ns) - kgsl_ticks(before_ns));
		else if (gpu->state == KGSL_STATE_ACTIVE)
			sim_workload_inject(&gpu->work, i, div_u64((now_ns - before_ns) * mhz, 1000));
	}
}

static int counter_for(struct kgsl_device *gpu, u32 group, u32 number)
{
	u32 i;

	for (i = 0; i < gpu->nr_countables; i++)
		if (gpu->countables[i].group == group && gpu->countables[i].number == number)
			return i;
	if (i == SIM_MAX_COUNTABLES)
		return -ENOMEM;
	gpu->countables[gpu->nr_countables++] = (struct sim_countable){ group, number };
	gpu->work.counters[i].paused = true;
	kgsl_rate_assign(gpu, i);
	gpu->nr_clocks += gpu->countables[i].is_clock;
	return i;
}

struct sim_slot *kgsl_slot_of(struct kgsl_device *gpu, u32 id, u32 countable)
{
	for (u32 i = 0; id < KGSL_GROUPS && i < gpu->groups[id].nr_slots; i++)
		if (gpu->groups[id].slots[i].holders &&
		    gpu->groups[id].slots[i].countable == countable)
			return &gpu->groups[id].slots[i];
	return NULL;
}

static void clear(struct kgsl_device *gpu, struct sim_slot *slot)
{
	slot->offset = slot->holders ? -sim_workload_total(&gpu->work, slot->counter) : 0;
}

static int free_slot(const struct sim_group *group, u32 id, u32 countable)
{
	if (is_fixed(id))
		return countable < group->nr_slots ? countable : -EINVAL;
	for (int i = group->nr_slots - 1; i >= 0; i--)
		if (group->slots[i].countable == KGSL_SLOT_FREE)
			return (is_bus(id) || is_gmu(id)) && countable > 0xff ? -EINVAL : i;
	return -EBUSY;
}

int kgsl_counter_get(struct kgsl_device *gpu, u32 id, u32 countable)
{
	struct sim_slot *slot = kgsl_slot_of(gpu, id, countable);
	int place, counter;

	if (id >= KGSL_GROUPS)
		return -EINVAL;
	/* The real driver would share a slot that nobody holds, and count nothing in it. */
	if (WARN(countable >= KGSL_SLOT_WITHHELD, "a slot's mark was taken for a countable\n"))
		return -EINVAL;
	if (slot) {
		slot->holders++;
		return slot - gpu->groups[id].slots;
	}
	place = free_slot(&gpu->groups[id], id, countable);
	counter = place < 0 ? place : counter_for(gpu, id, countable);
	if (counter < 0)
		return counter;

	slot = &gpu->groups[id].slots[place];
	*slot = (struct sim_slot){
		countable, 1, counter, slot->offset - sim_workload_total(&gpu->work, counter),
	};
	sim_workload_pause(&gpu->work, counter, false);
	if (is_bus(id))
		clear(gpu, slot);
	return place;
}

static u64 value_of(struct kgsl_device *gpu, const struct sim_slot *slot)
{
	return slot->offset + sim_workload_total(&gpu->work, slot->counter);
}

void kgsl_counter_put(struct kgsl_device *gpu, u32 group, u32 countable)
{
	struct sim_slot *slot = kgsl_slot_of(gpu, group, countable);

	if (--slot->holders)
		return;
	sim_workload_pause(&gpu->work, slot->counter, true);
	*slot = (struct sim_slot){ .countable = KGSL_SLOT_FREE, .offset = value_of(gpu, slot) };
}

u64 kgsl_counter_read(struct kgsl_device *gpu, u32 group, u32 countable)
{
	struct sim_slot *slot = kgsl_slot_of(gpu, group, countable);
	u64 value = slot ? value_of(gpu, slot) : 0;

	if (!slot || !gpu->countables[slot->counter].tears)
		return value;

	/* The low word is read as all ones, and carries before the high word is read. */
	gpu->countables[slot->counter].tears = false;
	sim_workload_inject(&gpu->work, slot->counter, BIT_ULL(32) - lower_32_bits(value));
	return value_of(gpu, slot) | U32_MAX;
}

void kgsl_counters_clear(struct kgsl_device *gpu, bool only_bus)
{
	for (u32 id = 0; id < KGSL_GROUPS; id++)
		for (u32 i = 0; i < gpu->groups[id].nr_slots; i++)
			if (is_bus(id) || (!only_bus && id != ALWAYSON))
				clear(gpu, &gpu->groups[id].slots[i]);
}
