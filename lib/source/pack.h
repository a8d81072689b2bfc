/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The packer: the loops that take a layout's values out of a dump. */
#ifndef HWCPC_SOURCE_PACK_H
#define HWCPC_SOURCE_PACK_H

#include "source.h"

struct hwcpc_pack_row {
	const u32 *picks;	/* offsets from @first; NULL if the values lie side by side */
	u32 first;
	u32 count;
};

struct hwcpc_packer {
	u32 nr_rows;
	u32 nr_values;
	bool vector;		/* every row's values lie side by side, and there are many */
	struct hwcpc_pack_row rows[HWCPC_MAX_ROWS];
};

/* @layout outlives the packer. */
void hwcpc_packer_init(struct hwcpc_packer *packer, const struct hwcpc_layout *layout);

/*
 * Stores the low halves of the values and returns their whole sum. That one sum tells whether all
 * were zero, shows that all fitted if it fits itself, and is their share of the record's check.
 */
u64 hwcpc_pack_narrow(const struct hwcpc_packer *packer, const u64 *values, u32 *out);

/* The same for a packer that has @vector set, while the vector registers are borrowed. */
u64 hwcpc_pack_vector(const struct hwcpc_packer *packer, const u64 *values, u32 *out);

/* Cheaper than packing, when the answer is likely to be yes. */
bool hwcpc_pack_is_zero(const struct hwcpc_packer *packer, const u64 *values);

void hwcpc_pack_add(const struct hwcpc_packer *packer, const u64 *values, u64 *sums);

#endif
