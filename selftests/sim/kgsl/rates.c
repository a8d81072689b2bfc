// SPDX-License-Identifier: GPL-2.0
/*
 * How fast each countable counts. The figures are invented to resemble a game. Those that are not
 * listed count slowly, each at a rate of its own, so that one cannot pass for another.
 */
#include "gpu.h"

#define NONE 0xffff

/* Events in a million cycles for which the unit is busy; EACH of every shader unit. */
#define EACH(n) n, true

static const struct rate {
	u8 group;
	u16 numbers[4];		/* on a5xx, a6xx, a7xx and a8xx */
	u8 unit;
	u32 events;
	bool per_shader_unit;
} rates[] = {
	{ CP, { 2, 2, 2, 3 }, SIM_ANY, 985000 },			/* busy */
	{ CP, { 20, 3, 3, 4 }, SIM_COMPUTE, 5 },			/* preemptions */
	{ CP, { 21, 4, 4, 5 }, SIM_COMPUTE, 60000 },			/* their delay */
	{ RBBM, { 6, 6, 6, 3 }, SIM_ANY, 1000000 },			/* busy */
	{ PC, { 2, 2, 2, 62 }, SIM_GEOMETRY, 140000 },			/* stalled by VFD */
	{ PC, { 20, 20, 19, 68 }, SIM_GEOMETRY, 160000 },		/* vertex hits */
	{ PC, { 26, 26, 25, 73 }, SIM_GEOMETRY, 95000 },		/* vertices shaded */
	{ HLSQ, { 8, 8, NONE, NONE }, SIM_FRAGMENT, 262000 },		/* quads */
	{ TSE, { 6, 6, 6, 7 }, SIM_GEOMETRY, 85000 },			/* input primitives */
	{ TSE, { 8, 8, 8, 9 }, SIM_GEOMETRY, 31000 },			/* rejected */
	{ TSE, { 9, 9, 9, 10 }, SIM_GEOMETRY, 1300 },			/* clipped */
	{ TSE, { 14, 14, 14, 15 }, SIM_GEOMETRY, 44000 },		/* visible */
	{ UCHE, { NONE, 1, 1, 2 }, SIM_STALL, 210000 },		/* stalled */
	{ UCHE, { 4, 4, 4, 26 }, SIM_TEXTURE, 52000 },			/* beats read: TP */
	{ UCHE, { 5, 5, 5, 27 }, SIM_GEOMETRY, 71000 },			/* VFD */
	{ UCHE, { 8, 8, 8, 25 }, SIM_MEMORY, 23000 },			/* SP */
	{ UCHE, { 9, 9, 9, 12 }, SIM_TEXTURE, 290000 },			/* reads: TP */
	{ UCHE, { 10, 10, 10, 16 }, SIM_GEOMETRY, 180000 },		/* VFD */
	{ UCHE, { 13, 13, 13, 11 }, SIM_MEMORY, 120000 },		/* SP */
	{ UCHE, { 15, 15, 15, 21 }, SIM_MEMORY, 46000 },		/* writes: SP */
	{ UCHE, { 18, 18, 18, 40 }, SIM_MEMORY, 9000 },			/* evictions */
	{ TP, { 0, 0, 0, 1 }, SIM_TEXTURE, EACH(610000) },		/* busy */
	{ TP, { 6, 6, 6, 7 }, SIM_TEXTURE, 1250000 },			/* L1 requests */
	{ TP, { 7, 7, 7, 8 }, SIM_TEXTURE, 145000 },			/* misses */
	{ TP, { 10, 10, 10, 11 }, SIM_TEXTURE, 3300000 },		/* pixels */
	{ TP, { 29, 25, 25, 26 }, SIM_TEXTURE, 590000 },		/* nearest */
	{ TP, { 30, 26, 26, 27 }, SIM_TEXTURE, 2400000 },		/* bilinear */
	{ TP, { 32, 28, 28, 29 }, SIM_TEXTURE, 310000 },		/* anisotropic */
	{ TP, { 33, 29, 29, 30 }, SIM_TEXTURE, 1400000 },		/* base level */
	{ SP, { 0, 0, 0, 1 }, SIM_ANY, EACH(880000) },			/* busy */
	{ SP, { 1, 1, 1, 2 }, SIM_ARITHMETIC, EACH(1150000) },		/* ALU working */
	{ SP, { 2, 2, 2, 151 }, SIM_ARITHMETIC, EACH(130000) },		/* EFU working */
	{ SP, { 4, 4, 4, 4 }, SIM_TEXTURE, EACH(110000) },		/* stalled by TP */
	{ SP, { NONE, 7, 7, 7 }, SIM_ANY, EACH(150000) },		/* not executing */
	{ SP, { 8, 8, 8, 8 }, SIM_ANY, EACH(9100000) },			/* waves */
	{ SP, { 9, 9, 9, 9 }, SIM_ANY, EACH(860000) },			/* cycles with any */
	{ SP, { 35, 34, 34, 34 }, SIM_GEOMETRY, 105000 },		/* vertex: EFU */
	{ SP, { 36, 35, 35, 35 }, SIM_GEOMETRY, 2900000 },		/* ALU */
	{ SP, { 40, 39, 39, 39 }, SIM_FRAGMENT, EACH(420000) },		/* fragment: EFU */
	{ SP, { 41, 40, 40, 40 }, SIM_FRAGMENT, EACH(8000000) },	/* full ALU */
	{ SP, { 42, 41, 41, 41 }, SIM_FRAGMENT, EACH(6000000) },	/* half ALU */
	{ SP, { 44, 43, 43, 43 }, SIM_GEOMETRY, EACH(240000) },		/* instructions: vertex */
	{ SP, { 45, 44, 44, 44 }, SIM_FRAGMENT, EACH(720000) },		/* fragment */
	{ SP, { 59, 56, 56, 56 }, SIM_COMPUTE, EACH(690000) },		/* compute */
	{ SP, { 52, 51, 51, 51 }, SIM_ANY, EACH(200000) },		/* their fetches */
	{ SP, { NONE, 63, 63, 63 }, SIM_MEMORY, EACH(170000) },		/* load and store */
	{ SP, { NONE, 74, 74, 74 }, SIM_FRAGMENT, EACH(790000) },	/* working: fragment */
	{ SP, { NONE, 76, 76, 76 }, SIM_GEOMETRY, EACH(450000) },	/* vertex */
	{ SP, { NONE, 78, 78, 78 }, SIM_COMPUTE, EACH(830000) },	/* compute */
	{ SP, { NONE, NONE, 101, 101 }, SIM_FRAGMENT, 1048000 },	/* pixels */
	{ RB, { 18, 17, 17, 18 }, SIM_FRAGMENT, 910000 },		/* depth passed */
	{ RB, { 19, 18, 18, 19 }, SIM_FRAGMENT, 230000 },		/* failed */
	{ VBIF, { NONE, 34, 34, 34 }, SIM_MEMORY, 135000 },		/* beats read */
	{ VBIF, { NONE, 35, 35, 35 }, SIM_MEMORY, 128000 },
	{ VBIF, { NONE, 46, 46, 46 }, SIM_MEMORY, 57000 },		/* written */
	{ VBIF, { NONE, 47, 47, 47 }, SIM_MEMORY, 54000 },
	{ VBIF, { 63, 63, NONE, 150 }, SIM_MEMORY, 263000 },		/* all read */
	{ VBIF, { 84, 84, NONE, 151 }, SIM_MEMORY, 111000 },		/* all written */
	{ VBIF, { 85, 85, NONE, NONE }, SIM_MEMORY, 374000 },		/* both */
	{ VSC, { 0, 0, 0, 1 }, SIM_GEOMETRY, 520000 },			/* busy */
	{ LRZ, { 12, 12, 12, 13 }, SIM_GEOMETRY, 6000 },		/* primitives killed */
	{ LRZ, { 17, 17, 17, 18 }, SIM_FRAGMENT, 1700000 },		/* pixels */
	{ LRZ, { 18, 18, 18, 19 }, SIM_FRAGMENT, 1140000 },		/* visible */
	{ CMP, { 7, 7, 7, 8 }, SIM_TEXTURE, 64000 },			/* beats read */
};

/* A binning pipe's groups have their base groups' countables. */
static u32 base_group(u32 group)
{
	static const u8 bases[] = { CP, PC, VFD, VPC, TP, SP, UFC, TSE, RAS, LRZ, HLSQ };

	return group >= BV_CP ? bases[group - BV_CP] : group;
}

static const struct rate *listed_rate(u32 generation, const struct sim_countable *countable)
{
	for (const struct rate *rate = rates; rate < rates + ARRAY_SIZE(rates); rate++)
		if (rate->group == base_group(countable->group) && countable->number != NONE &&
		    rate->numbers[generation - 5] == countable->number)
			return rate;
	return NULL;
}

static bool is_clock(u32 generation, const struct sim_countable *countable)
{
	return countable->group == ALWAYSON ||
	       (countable->group <= RBBM && countable->number == (generation == 8));
}

void kgsl_set_saturation(struct kgsl_device *gpu)
{
	u16 *saturation = gpu->work.saturation;

	saturation[SIM_ARITHMETIC] = 150;
	saturation[SIM_GEOMETRY] = 190;
	saturation[SIM_TEXTURE] = 150;
	saturation[SIM_STALL] = 250 * (gpu->is.generation >= 7 ? 4 : gpu->is.cores);
}

void kgsl_rate_assign(struct kgsl_device *gpu, u32 counter)
{
	struct sim_countable *countable = &gpu->countables[counter];
	const struct rate *rate = listed_rate(gpu->is.generation, countable);
	u32 per_ms = 1 + countable->group + countable->number % 512 * KGSL_GROUPS;
	u32 mhz = kgsl_mhz(gpu, gpu->level);

	if (is_clock(gpu->is.generation, countable)) {
		countable->is_clock = gpu->is.clocks;
		per_ms = gpu->is.clocks ? 0 : countable->group == ALWAYSON ? 19200 : mhz * 1000;
	} else if (rate) {
		u64 events = countable->group >= BV_CP ? rate->events / 16 : rate->events;

		if (rate->per_shader_unit)
			events *= gpu->is.cores * (gpu->is.generation >= 7 ? 2 : 1);
		per_ms = div_u64(events * mhz, 1000);
		gpu->work.counters[counter].unit = rate->unit;
	}
	sim_workload_set_rate(&gpu->work, counter, per_ms);
}
