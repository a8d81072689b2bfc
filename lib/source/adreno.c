// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "adreno.h"

unsigned int hwcpc_adreno_generation(u64 chip_id)
{
	/* The A702 is an a6xx. */
	if (chip_id >> 8 == 0x070002)
		return 6;
	switch (chip_id >> 24) {
	case 0x05:
		return 5;
	case 0x06:
		return 6;
	case 0x07:
	case 0x43:
		return 7;
	case 0x44:
		return 8;
	default:
		return 0;
	}
}

bool hwcpc_adreno_shows_work(u32 group, u32 countable)
{
	enum { CP = 0x00, RBBM = 0x01, RB = 0x0b, VSC = 0x17, CMP = 0x1a, UFC = 0x2b, BV_CP = 0x2c };

	/* Their first countables are clocks. So may the bus's and the power controller's be. */
	if (group == CP || group == RBBM || group == BV_CP)
		return countable > 2;
	return group <= RB || (group >= VSC && group <= CMP) || group >= UFC;
}

const char *hwcpc_adreno_group_name(u32 group)
{
	static const char *const names[HWCPC_ADRENO_GROUPS] = {
		"CP", "RBBM", "PC", "VFD", "HLSQ", "VPC", "TSE", "RAS", "UCHE", "TP", "SP", "RB",
		[0x0d] = "VBIF", "VBIF_PWR",
		[0x17] = "VSC", "CCU", "LRZ", "CMP", "ALWAYSON", "SP_PWR", "TP_PWR", "RB_PWR",
		"CCU_PWR", "UCHE_PWR", "CP_PWR", "GPMU_PWR", "ALWAYSON_PWR",
		[0x27] = "GMU_XOCLK", "GMU_GMUCLK", "GMU_PERF",
		[0x2b] = "UFC", "BV_CP", "BV_PC", "BV_VFD", "BV_VPC", "BV_TP", "BV_SP", "BV_UFC",
		"BV_TSE", "BV_RAS", "BV_LRZ", "BV_HLSQ",
	};

	return group < HWCPC_ADRENO_GROUPS ? names[group] : NULL;
}
