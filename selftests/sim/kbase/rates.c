// SPDX-License-Identifier: GPL-2.0
/*
 * How fast each counter counts. The figures are invented to resemble a game on a Mali-G610, whose
 * slots most products from Bifrost on share. No two counters of a GPU have the same rate, so a
 * value that comes from the wrong block or slot cannot pass for the right one.
 */
#include <linux/bitmap.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "gpu.h"

#define CYCLES 100000
#define SLOTS 64
#define READ_STALL_SLOT 33

/* Events in CYCLES cycles for which the unit is busy. */
struct rate {
	u8 unit;
	u32 events;
};

#define ANY(n)	{ SIM_ANY, n }
#define GEO(n)	{ SIM_GEOMETRY, n }
#define COMP(n)	{ SIM_COMPUTE, n }
#define NONF(n)	{ SIM_NON_FRAGMENT, n }
#define FRAG(n)	{ SIM_FRAGMENT, n }
#define ALU(n)	{ SIM_ARITHMETIC, n }
#define TEX(n)	{ SIM_TEXTURE, n }
#define MEM(n)	{ SIM_MEMORY, n }
#define STALL(n) { SIM_STALL, n }

static const struct rate job_manager[SLOTS] = {
	[6] = ANY(CYCLES), ANY(900), FRAG(1), FRAG(32), FRAG(97000),
	[16] = NONF(2), NONF(40), NONF(95000),
};

static const struct rate command_stream[SLOTS] = {
	[4] = ANY(CYCLES), ANY(6000), ANY(99000),
	[10] = ANY(900), ANY(1), ANY(700), ANY(1),
	[16] = GEO(96000), GEO(3), GEO(40), [20] = GEO(300), [22] = GEO(2500), GEO(1500),
	[24] = COMP(95000), COMP(1), COMP(30), [28] = COMP(200), [30] = COMP(1800), COMP(900),
	[32] = FRAG(97000), FRAG(1), FRAG(32), [36] = FRAG(400), [38] = FRAG(1200),
	[40] = ANY(4200), [45] = ANY(1600),
	[48] = GEO(90000), [51] = GEO(21000), FRAG(92000), [55] = FRAG(14000), COMP(88000),
};

static const struct rate tiler[SLOTS] = {
	[4] = GEO(82000), [6] = GEO(12000), GEO(12), GEO(5), GEO(6500), GEO(5500), GEO(4900),
	GEO(6100), GEO(220), GEO(797), [17] = GEO(9000), [21] = GEO(2300),
	[23] = GEO(7000), GEO(3100), [26] = GEO(27000), GEO(9200),
	[34] = GEO(10500), GEO(4200), [37] = GEO(1050), GEO(2600),
};

static const struct rate memory[SLOTS] = {
	[4] = MEM(900), MEM(120), MEM(30), MEM(100), MEM(26), [12] = MEM(1500),
	[16] = MEM(14000), MEM(2100), MEM(5200), MEM(800),
	[22] = MEM(3000), MEM(400), MEM(1100), MEM(21000), MEM(15000), MEM(5600),
	[29] = MEM(2900), MEM(2800), MEM(100), MEM(11600), STALL(4300), MEM(1700), MEM(800),
	MEM(300), MEM(3900), MEM(4100), MEM(2000), MEM(900), MEM(450),
	[42] = MEM(1400), MEM(1250), MEM(110), MEM(25), MEM(15), MEM(5300), MEM(1900), MEM(850),
	MEM(380), MEM(120),
};

static const struct rate core[SLOTS] = {
	[4] = FRAG(93000), FRAG(900), FRAG(760), FRAG(78000),
	[9] = FRAG(3300), FRAG(2900), FRAG(19000), FRAG(17500), FRAG(9800), FRAG(3900), FRAG(1300),
	FRAG(310), FRAG(500), FRAG(31), FRAG(22), FRAG(10400), FRAG(2700),
	[22] = NONF(88000), NONF(60), NONF(950),
	[26] = ANY(91000), ALU(61000), ALU(17000), ALU(5200),
	[31] = ALU(2600), ALU(40), ALU(3500), FRAG(25),
	[35] = TEX(21000), TEX(600), TEX(5400), TEX(1700), TEX(42000), TEX(23000), TEX(8500),
	TEX(7600), TEX(15200),
	[44] = MEM(11000), MEM(4100), MEM(3200), MEM(1200), MEM(45),
	[49] = FRAG(6100), FRAG(14500), FRAG(22000), NONF(1900), ANY(97000),
	[54] = FRAG(2400), FRAG(700), MEM(12500), MEM(3400), TEX(18000), TEX(4600), MEM(800),
	MEM(1500), FRAG(3600), MEM(2700),
};

static struct rate listed_rate(const struct sim_gpu *gpu, int type, unsigned int slot)
{
	const struct rate *const tables[BLOCK_TYPES] = {
		gpu->shape.csf ? command_stream : job_manager, tiler, memory, core,
	};

	return tables[type] && slot < SLOTS ? tables[type][slot] : (struct rate){};
}

/* Gives a rate to the counters that the tables list, or to the others. */
static void assign(struct sim_gpu *gpu, unsigned long *taken, bool listed)
{
	for (unsigned int i = 0; i < gpu_slots(gpu); i++) {
		const struct sim_block *block = &gpu->blocks[i / (u32)gpu->shape.slots];
		unsigned int slot = i % (u32)gpu->shape.slots;
		struct rate rate = listed_rate(gpu, block->type, slot);
		u32 per_ms = rate.events * (u32)gpu->shape.mhz / (CYCLES / 1000);

		if (!block->present || slot < HEADER_SLOTS || listed != !!rate.events)
			continue;

		/* Later instances get a little less of the work. */
		per_ms -= per_ms / 256 * block->index;
		per_ms = find_next_zero_bit(taken, gpu->shape.mhz * 2000, per_ms ?: 1);
		__set_bit(per_ms, taken);
		gpu->hw.work.counters[i] = (struct sim_counter){
			.per_ms = per_ms,
			.unit = rate.unit,
			.stalls = block->type == BLOCK_MEMORY && slot == READ_STALL_SLOT,
		};
	}
}

/* The architectures differ in how many instructions their arithmetic unit takes in a cycle. */
static void set_saturation(struct sim_gpu *gpu)
{
	u16 *saturation = gpu->hw.work.saturation;
	u64 architecture = gpu->shape.id >> 28;

	saturation[SIM_ARITHMETIC] = !gpu->shape.csf ? 150 :
				     architecture == 11 || architecture == 12 ? 220 : 108;
	saturation[SIM_GEOMETRY] = 104;
	saturation[SIM_TEXTURE] = 215;
	saturation[SIM_STALL] = 1200;
}

int sim_rates_init(struct sim_gpu *gpu)
{
	size_t words = BITS_TO_LONGS((u32)gpu->shape.mhz * 2000);
	unsigned long *taken = kvcalloc(words, sizeof(*taken), GFP_KERNEL);

	if (!taken)
		return -ENOMEM;
	set_saturation(gpu);
	assign(gpu, taken, true);
	assign(gpu, taken, false);
	kvfree(taken);
	return 0;
}
