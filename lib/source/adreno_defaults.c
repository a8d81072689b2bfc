// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The module knows no names, so these are the numbers of the database's preset "default". */
#include "adreno.h"

#define ID(group, countable) { HWCPC_BLOCK_ADRENO + (group), countable }

static const struct hwcpc_counter_id a5xx[] = {
	ID(1, 6), ID(2, 26), ID(8, 4), ID(9, 0), ID(9, 6), ID(9, 7), ID(10, 0), ID(10, 1),
};

static const struct hwcpc_counter_id a6xx[] = {
	ID(1, 6), ID(2, 26), ID(8, 4), ID(9, 0), ID(9, 6), ID(9, 7), ID(10, 0), ID(10, 1),
};

static const struct hwcpc_counter_id a7xx[] = {
	ID(1, 6), ID(2, 25), ID(8, 4), ID(9, 0), ID(9, 6), ID(9, 7), ID(10, 0), ID(10, 1),
};

static const struct hwcpc_counter_id a8xx[] = {
	ID(1, 3), ID(2, 73), ID(8, 26), ID(9, 1), ID(9, 7), ID(9, 8), ID(10, 1), ID(10, 2),
};

u32 hwcpc_adreno_defaults(unsigned int generation, const struct hwcpc_counter_id **ids)
{
	static const struct {
		const struct hwcpc_counter_id *ids;
		u32 count;
	} sets[] = {
		[5] = { a5xx, ARRAY_SIZE(a5xx) }, [6] = { a6xx, ARRAY_SIZE(a6xx) },
		[7] = { a7xx, ARRAY_SIZE(a7xx) }, [8] = { a8xx, ARRAY_SIZE(a8xx) },
	};

	if (generation >= ARRAY_SIZE(sets))
		return 0;
	*ids = sets[generation].ids;
	return sets[generation].count;
}
