// SPDX-License-Identifier: GPL-2.0
/* The GPU under the driver: counters, power, and the faults that tests can ask for. */
#include <linux/delay.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "gpu.h"

const char *const sim_block_names[BLOCK_TYPES] = {
	"fe", "tiler", "memory", "core", "firmware", "csg",
};

int sim_hardware_init(struct sim_gpu *gpu)
{
	struct sim_hardware *hw = &gpu->hw;

	mutex_init(&hw->lock);
	init_waitqueue_head(&hw->released);
	hw->cores_on = gpu->shape.cores;
	hw->dumped = kvcalloc(gpu_totals(gpu), sizeof(u64), GFP_KERNEL);
	hw->scratch = kvcalloc(gpu_totals(gpu), sizeof(u64), GFP_KERNEL);
	if (!hw->dumped || !hw->scratch)
		return -ENOMEM;
	return sim_workload_init(&hw->work, gpu_slots(gpu)) ?: sim_rates_init(gpu);
}

void sim_hardware_release(struct sim_gpu *gpu)
{
	sim_workload_release(&gpu->hw.work);
	kvfree(gpu->hw.scratch);
	kvfree(gpu->hw.dumped);
}

static bool block_powered(const struct sim_gpu *gpu, const struct sim_block *block)
{
	return block->type != BLOCK_CORE || gpu->hw.cores_on & BIT_ULL(block->index);
}

static u8 block_state(const struct sim_gpu *gpu, const struct sim_block *block)
{
	u8 state = STATE_NORMAL;

	/* The job manager's driver stops counting for protected work, and calls that off. */
	if (gpu->hw.off || (gpu->hw.protected && !gpu->shape.csf))
		return STATE_OFF;
	if (gpu->hw.protected)
		state |= STATE_PROTECTED;
	state |= block->present ? STATE_AVAILABLE : STATE_UNAVAILABLE;
	return state | (block->present && block_powered(gpu, block) ? STATE_ON : STATE_OFF);
}

static void note_states(struct sim_gpu *gpu)
{
	for (unsigned int i = 0; i < gpu->block_count; i++)
		gpu->hw.states[i] |= block_state(gpu, &gpu->blocks[i]);
}

static void read_totals(const struct sim_gpu *gpu, u64 *totals)
{
	u64 *cycles = totals + gpu_slots(gpu);

	sim_workload_read(&gpu->hw.work, totals);
	/* The cores' clock is a little slower, so that the two cannot be mistaken. */
	cycles[0] = div_u64(gpu->hw.work.running_ns * gpu->shape.mhz, NSEC_PER_USEC);
	cycles[1] = cycles[0] - cycles[0] / 64;
}

void sim_hardware_truth(struct sim_gpu *gpu, u64 *totals)
{
	mutex_lock(&gpu->hw.lock);
	sim_workload_advance(&gpu->hw.work);
	read_totals(gpu, totals);
	mutex_unlock(&gpu->hw.lock);
}

/* Whatever was counted since the last good dump is lost. */
static void restart_counting(struct sim_gpu *gpu)
{
	gpu->hw.failed = false;
	read_totals(gpu, gpu->hw.dumped);
	memset(gpu->hw.states, 0, sizeof(gpu->hw.states));
}

void sim_hardware_enable(struct sim_gpu *gpu)
{
	mutex_lock(&gpu->hw.lock);
	sim_workload_advance(&gpu->hw.work);
	restart_counting(gpu);
	mutex_unlock(&gpu->hw.lock);
}

static void drain(struct sim_gpu *gpu, u64 *totals, u8 *states)
{
	/* Releases with wide values have a watchdog that drains the 32-bit counters in time. */
	const u64 limit = gpu_since(gpu, SINCE_WIDE_VALUES) ? U64_MAX : U32_MAX;
	const unsigned int slots = gpu_slots(gpu);
	struct sim_hardware *hw = &gpu->hw;

	read_totals(gpu, hw->scratch);
	for (unsigned int i = 0; i < slots + CLOCK_DOMAINS; i++)
		totals[i] += min(hw->scratch[i] - hw->dumped[i], i < slots ? limit : U64_MAX);
	swap(hw->scratch, hw->dumped);

	note_states(gpu);
	memcpy(states, hw->states, gpu->block_count);
	memset(hw->states, 0, gpu->block_count);
}

/* Adds to @totals what was counted since the last dump. */
int sim_hardware_dump(struct sim_gpu *gpu, u64 *totals, u8 *states, u64 *time_ns)
{
	struct sim_hardware *hw = &gpu->hw;
	u32 delay_us;
	bool failed;

	mutex_lock(&hw->lock);
	*time_ns = sim_workload_advance(&hw->work);
	/* A dump leaves a GPU that is not counting alone, and so cannot go wrong there. */
	if (hw->fail_next && !hw->work.halted) {
		hw->fail_next = false;
		hw->failed = true;
	}
	failed = hw->failed;
	if (!failed)
		drain(gpu, totals, states);
	delay_us = hw->delay_us;
	hw->delay_us = 0;
	mutex_unlock(&hw->lock);

	if (delay_us)
		usleep_range(delay_us, delay_us + 1);
	if (READ_ONCE(hw->hang)) {
		atomic_inc(&gpu->stats.hung_dumps);
		wait_event_idle(hw->released, !READ_ONCE(hw->hang));
		atomic_dec(&gpu->stats.hung_dumps);
	}
	return failed ? -EIO : 0;
}

/* Parses BLOCK INDEX SLOT into the counter's position. */
static int parse_counter(const struct sim_gpu *gpu, char **argv)
{
	int type = match_string(sim_block_names, BLOCK_TYPES, argv[0]);
	u8 index, slot;

	if (kstrtou8(argv[1], 0, &index) || kstrtou8(argv[2], 0, &slot) || slot < HEADER_SLOTS ||
	    slot >= gpu->shape.slots)
		return -EINVAL;

	for (unsigned int i = 0; i < gpu->block_count; i++) {
		const struct sim_block *block = &gpu->blocks[i];

		if (block->present && block->type == type && block->index == index)
			return i * gpu->shape.slots + slot;
	}
	return -EINVAL;
}

static int inject(struct sim_gpu *gpu, char **argv)
{
	int counter = parse_counter(gpu, argv);
	u64 events;

	if (counter < 0 || kstrtou64(argv[3], 0, &events) || gpu->hw.work.halted)
		return -EINVAL;
	sim_workload_inject(&gpu->hw.work, counter, events);
	return 0;
}

static int inject_late(struct sim_gpu *gpu, char **argv)
{
	int counter = parse_counter(gpu, argv);
	u64 events;
	u32 us;

	if (counter < 0 || kstrtou64(argv[3], 0, &events) || kstrtou32(argv[4], 0, &us))
		return -EINVAL;
	sim_workload_inject_late(&gpu->hw.work, counter, events, us);
	return 0;
}

static int set_rate(struct sim_gpu *gpu, char **argv)
{
	int counter = parse_counter(gpu, argv);
	u32 per_ms;

	if (counter < 0 || kstrtou32(argv[3], 0, &per_ms))
		return -EINVAL;
	sim_workload_set_rate(&gpu->hw.work, counter, per_ms);
	return 0;
}

static int reset(struct sim_gpu *gpu, char **argv)
{
	if (gpu->hw.failed)
		restart_counting(gpu);
	for (unsigned int i = 0; i < gpu->block_count; i++)
		gpu->hw.states[i] |= STATE_OFF;
	return 0;
}

static int set_power(struct sim_gpu *gpu, char **argv)
{
	bool on;

	if (kstrtobool(argv[0], &on))
		return -EINVAL;
	if (gpu->hw.off == on)
		reset(gpu, NULL);
	gpu->hw.off = !on;
	return 0;
}

static int set_cores(struct sim_gpu *gpu, char **argv)
{
	if (kstrtou64(argv[0], 0, &gpu->hw.cores_on))
		return -EINVAL;
	for (unsigned int i = 0; i < gpu_slots(gpu); i++)
		sim_workload_pause(&gpu->hw.work, i,
				   !block_powered(gpu, &gpu->blocks[i / (u32)gpu->shape.slots]));
	return 0;
}

static int set_protected(struct sim_gpu *gpu, char **argv)
{
	return kstrtobool(argv[0], &gpu->hw.protected);
}

static int fail(struct sim_gpu *gpu, char **argv)
{
	gpu->hw.fail_next = true;
	return 0;
}

static int set_delay(struct sim_gpu *gpu, char **argv)
{
	return kstrtou32(argv[0], 0, &gpu->hw.delay_us);
}

static int set_hang(struct sim_gpu *gpu, char **argv)
{
	int err = kstrtobool(argv[0], &gpu->hw.hang);

	wake_up_all(&gpu->hw.released);
	return err;
}

static const struct {
	const char *name;
	int arguments;
	int (*run)(struct sim_gpu *gpu, char **argv);
} commands[] = {
	{ "inject", 4, inject },
	{ "late", 5, inject_late },
	{ "rate", 4, set_rate },
	{ "power", 1, set_power },
	{ "cores", 1, set_cores },
	{ "protected", 1, set_protected },
	{ "fail", 0, fail },
	{ "reset", 0, reset },
	{ "delay", 1, set_delay },
	{ "hang", 1, set_hang },
};

int sim_hardware_command(struct sim_gpu *gpu, int argc, char **argv)
{
	struct sim_hardware *hw = &gpu->hw;
	int err;

	mutex_lock(&hw->lock);
	sim_workload_advance(&hw->work);
	note_states(gpu);
	err = sim_workload_command(&hw->work, argc, argv);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			err = argc - 1 == commands[i].arguments ? commands[i].run(gpu, argv + 1) :
								  -EINVAL;
	hw->work.halted = hw->off || hw->protected;
	mutex_unlock(&hw->lock);
	return err;
}
