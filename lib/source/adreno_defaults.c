// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The module knows no names, so these are the numbers of the database's preset "default". */
#include "adreno.h"

#define NONE	0xff
#define A630	0x060300	/* its chip id less the patch; it has the bus interface of an a5xx */

enum { COLUMN_A5XX, COLUMN_A630, COLUMN_A6XX, COLUMN_A7XX, COLUMN_A8XX, NR_COLUMNS };

static const struct {
	u8 group;
	u8 selectors[NR_COLUMNS];
} defaults[] = {
	/*	  a5xx  A630  a6xx  a7xx  a8xx */
	{ 0x00, {    2,    2,    2, NONE, NONE } },	/* CP_BUSY_CYCLES */
	{ 0x01, {    6,    6,    6,    6,    3 } },	/* RBBM_STATUS_MASKED */
	{ 0x02, {   26,   26,   26,   25,   73 } },	/* PC_VS_INVOCATIONS */
	{ 0x04, {    8,    8,    8, NONE, NONE } },	/* HLSQ_QUADS */
	{ 0x09, {    7,    7,    7,    7,    8 } },	/* TP_L1_CACHELINE_MISSES */
	{ 0x09, {    6,    6,    6,    6,    7 } },	/* TP_L1_CACHELINE_REQUESTS */
	{ 0x09, {   10,   10,   10,   10,   11 } },	/* TP_OUTPUT_PIXELS */
	{ 0x09, {    0,    0,    0,    0,    1 } },	/* TP_BUSY_CYCLES */
	{ 0x0a, {    0,    0,    0,    0,    1 } },	/* SP_BUSY_CYCLES */
	{ 0x0a, {    1,    1,    1,    1,    2 } },	/* SP_ALU_WORKING_CYCLES */
	{ 0x0a, {    4,    4,    4,    4,    4 } },	/* SP_STALL_CYCLES_TP */
	{ 0x0a, { NONE, NONE, NONE,  101,  101 } },	/* SP_PIXELS */
	{ 0x0d, {   63,   63, NONE, NONE, NONE } },	/* AXI_READ_DATA_BEATS_TOTAL */
	{ 0x0d, {   84,   84, NONE, NONE, NONE } },	/* AXI_WRITE_DATA_BEATS_TOTAL */
	{ 0x0d, { NONE, NONE,   34,   34, NONE } },	/* GBIF_AXI0_READ_DATA_BEATS_TOTAL */
	{ 0x0d, { NONE, NONE,   35,   35, NONE } },	/* GBIF_AXI1_READ_DATA_BEATS_TOTAL */
	{ 0x0d, { NONE, NONE,   46,   46, NONE } },	/* GBIF_AXI0_WRITE_DATA_BEATS_TOTAL */
	{ 0x0d, { NONE, NONE,   47,   47, NONE } },	/* GBIF_AXI1_WRITE_DATA_BEATS_TOTAL */
	{ 0x0d, { NONE, NONE, NONE, NONE,  150 } },	/* GBIF_READ_BEAT_ALL_CHANNELS */
	{ 0x0d, { NONE, NONE, NONE, NONE,  151 } },	/* GBIF_WRITE_BEAT_ALL_CHANNELS */
	{ 0x2d, { NONE, NONE, NONE,   25,   73 } },	/* BV_PC_VS_INVOCATIONS */
	{ 0x30, { NONE, NONE, NONE,    7,    8 } },	/* BV_TP_L1_CACHELINE_MISSES */
	{ 0x30, { NONE, NONE, NONE,    6,    7 } },	/* BV_TP_L1_CACHELINE_REQUESTS */
	{ 0x31, { NONE, NONE, NONE,    4,    4 } },	/* BV_SP_STALL_CYCLES_TP */
};

_Static_assert(ARRAY_SIZE(defaults) <= HWCPC_ADRENO_MAX_DEFAULTS, "too many default counters");

u32 hwcpc_adreno_defaults(u64 chip_id, struct hwcpc_counter_id ids[HWCPC_ADRENO_MAX_DEFAULTS])
{
	unsigned int generation = hwcpc_adreno_generation(chip_id);
	u32 column = COLUMN_A6XX + generation - 6, count = 0, i;

	if (generation == 5)
		column = COLUMN_A5XX;
	else if (chip_id >> 8 == A630)
		column = COLUMN_A630;
	for (i = 0; generation && i < ARRAY_SIZE(defaults); i++) {
		if (defaults[i].selectors[column] == NONE)
			continue;
		ids[count].block = HWCPC_BLOCK_ADRENO + defaults[i].group;
		ids[count++].countable = defaults[i].selectors[column];
	}
	return count;
}
