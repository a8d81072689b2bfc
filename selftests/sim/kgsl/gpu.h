/* SPDX-License-Identifier: GPL-2.0 */
/* The simulated Adreno. Like the real driver, this one has a single GPU behind one mutex. */
#ifndef SIM_KGSL_GPU_H
#define SIM_KGSL_GPU_H

#include <linux/fs.h>
#include <linux/math64.h>
#include <linux/mutex.h>
#include <linux/wait.h>

#include "../workload.h"
#include "trace.h"

#define KGSL_NODE		"kgsl-3d0"
#define KGSL_GROUPS		0x37
#define KGSL_MAX_SLOTS		40
#define KGSL_SLOT_FREE		0xffffffffu
#define KGSL_SLOT_WITHHELD	0xfffffffeu
#define KGSL_LEVELS		4

/* Different countables that can be reserved in a GPU's life. */
#define SIM_MAX_COUNTABLES	2048
#define SIM_CONTEXTS		128
#define SIM_QUEUE_LENGTH	8
/* The script's batches alternate between the last two contexts. Tests have the others. */
#define SIM_SCRIPT_CONTEXT	(SIM_CONTEXTS - 2)

enum kgsl_group {
	CP, RBBM, PC, VFD, HLSQ, VPC, TSE, RAS, UCHE, TP, SP, RB,
	VBIF = 0x0d, VBIF_PWR,
	VSC = 0x17, CCU, LRZ, CMP, ALWAYSON,
	SP_PWR, TP_PWR, RB_PWR, CCU_PWR, UCHE_PWR, CP_PWR, GPMU_PWR, ALWAYSON_PWR,
	GMU_XOCLK = 0x27, GMU_GMUCLK, GMU_PERF,
	UFC = 0x2b, BV_CP, BV_PC, BV_VFD, BV_VPC, BV_TP, BV_SP, BV_UFC, BV_TSE, BV_RAS, BV_LRZ,
	BV_HLSQ,
};

enum kgsl_state {
	KGSL_STATE_ACTIVE = 0x02,
	KGSL_STATE_SUSPEND = 0x10,
	KGSL_STATE_AWARE = 0x20,
	KGSL_STATE_SLUMBER = 0x80,
};

/* README.md describes these. */
struct sim_settings {
	u64 id, model, generation, cores, mhz, bv, gmu, uche, bus;
	u64 gated, open, traced, legacy, retains, clocks;
};

/* One for each of the workload's counters. It counts while it has a slot. */
struct sim_countable {
	u32 group, number;
	bool is_clock, tears;
};

struct sim_slot {
	u32 countable, holders;
	u32 counter;	/* in the workload */
	u64 offset;	/* the register's value, less the counter's total while it has one */
};

struct sim_group {
	u32 nr_slots;
	struct sim_slot slots[KGSL_MAX_SLOTS];
};

struct sim_queue {
	struct kgsl_context context;
	struct kgsl_drawobj_cmd batches[SIM_QUEUE_LENGTH];
	u64 start_ticks[SIM_QUEUE_LENGTH];
	u32 submitted, retired;		/* timestamps */
	bool exists;
};

/* After @skip calls, @count calls fail. */
struct sim_failure {
	u32 error, count, skip;
};

struct kgsl_device {
	struct mutex mutex;
	struct sim_settings is;
	struct platform_device *pdev;

	struct sim_workload work;
	struct sim_group groups[KGSL_GROUPS];
	struct sim_countable countables[SIM_MAX_COUNTABLES];
	u32 nr_countables, nr_clocks;

	struct task_struct *dispatcher;
	wait_queue_head_t news;
	bool has_news;
	struct sim_queue queues[SIM_CONTEXTS];
	struct sim_queue *scripted;	/* that of the script's present batch, if any */
	u32 scripted_step;

	enum kgsl_state state;
	u32 level, idle_ms;
	u64 used_ns;

	struct sim_failure get_failure, read_failure;
	u32 delay_us, delay_skip;

	struct {
		u32 files, reservations, gets, reads, delayed, boots, slumbers, awake, in_flight;
		u32 batches, traced, cfi;
	} stats;
};

static inline u32 kgsl_mhz(const struct kgsl_device *gpu, u32 level)
{
	return (u32)gpu->is.mhz * (KGSL_LEVELS + 1 - level) / (KGSL_LEVELS + 1);
}

/* The always-on clock runs at 19.2 MHz. */
static inline u64 kgsl_ticks(u64 ns)
{
	return div_u64(ns * 12, 625);
}

extern const struct file_operations kgsl_fops;

int kgsl_driver_register(void);
void kgsl_driver_unregister(void);
struct kgsl_device *kgsl_gpu_create(int argc, char **argv);
void kgsl_gpu_destroy(struct kgsl_device *gpu);
/* Counts a file of the GPU that is bound, if there is one. */
struct kgsl_device *kgsl_gpu_open(void);
void kgsl_gpu_close(struct kgsl_device *gpu);

/* Takes the mutex, and brings the counts up to the present. All that follows needs it. */
void kgsl_lock(struct kgsl_device *gpu);

void kgsl_counters_init(struct kgsl_device *gpu);
/* Gives the slot's number. */
int kgsl_counter_get(struct kgsl_device *gpu, u32 group, u32 countable);
void kgsl_counter_put(struct kgsl_device *gpu, u32 group, u32 countable);
u64 kgsl_counter_read(struct kgsl_device *gpu, u32 group, u32 countable);
struct sim_slot *kgsl_slot_of(struct kgsl_device *gpu, u32 group, u32 countable);
void kgsl_counters_clear(struct kgsl_device *gpu, bool only_bus);

/* Gives a counter its unit, and its rate at the present frequency. */
void kgsl_rate_assign(struct kgsl_device *gpu, u32 counter);
void kgsl_set_saturation(struct kgsl_device *gpu);

int kgsl_dispatcher(void *gpu);
/* Makes the batches agree with the script, after a change to either. */
void kgsl_dispatch(struct kgsl_device *gpu);
int kgsl_wake(struct kgsl_device *gpu);
int kgsl_slumber(struct kgsl_device *gpu);
void kgsl_suspend(struct kgsl_device *gpu, bool suspended);
int kgsl_submit(struct kgsl_device *gpu, u32 context);
int kgsl_retire(struct kgsl_device *gpu, u32 context);
int kgsl_skip(struct kgsl_device *gpu, u32 context);
int kgsl_overtake(struct kgsl_device *gpu, u32 context);
int kgsl_fault(struct kgsl_device *gpu, u32 context);
int kgsl_destroy_context(struct kgsl_device *gpu, u32 context);

#endif
