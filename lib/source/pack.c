// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The scalar loops, unrolled until the loop itself costs next to nothing. */
#include "pack.h"

/* Fewer values do not repay borrowing the vector registers. */
#define FEWEST_FOR_VECTORS 120

#define TIMES_2(step, at)	do { step(at); step((at) + 1); } while (0)
#define TIMES_4(step, at)	do { TIMES_2(step, at); TIMES_2(step, (at) + 2); } while (0)
#define TIMES_20(step, at)	do {						\
	TIMES_4(step, at); TIMES_4(step, (at) + 4); TIMES_4(step, (at) + 8);	\
	TIMES_4(step, (at) + 12); TIMES_4(step, (at) + 16);			\
} while (0)

/* Runs @step on each of @count elements. Twenty divides a block's 60 or 120 counters. */
#define UNROLLED(count, step, advance) do {					\
	u32 left = (count);							\
										\
	for (; left >= 20; left -= 20, advance(20))				\
		TIMES_20(step, 0);						\
	for (; left >= 4; left -= 4, advance(4))				\
		TIMES_4(step, 0);						\
	for (; left; left--, advance(1))					\
		step(0);							\
} while (0)

void hwcpc_packer_init(struct hwcpc_packer *packer, const struct hwcpc_layout *layout)
{
	const u32 *countables = layout->countables;
	u32 block, instance;

	packer->nr_rows = 0;
	packer->nr_values = 0;
	packer->vector = HWCPC_HAS_VECTORS;
	for (block = 0; block < layout->nr_blocks; block++) {
		const struct hwcpc_layout_block *entry = &layout->blocks[block];
		u32 count = entry->nr_countables;
		bool adjacent = countables[count - 1] - countables[0] == count - 1;

		for (instance = 0; instance < hweight64(entry->instance_mask); instance++) {
			struct hwcpc_pack_row *row = &packer->rows[packer->nr_rows];

			row->first = layout->positions[packer->nr_rows++] * layout->stride;
			row->first += adjacent ? countables[0] : 0;
			row->picks = adjacent ? NULL : countables;
			row->count = count;
			packer->nr_values += count;
		}
		packer->vector &= adjacent;
		countables += count;
	}
	if (!layout->stride) {
		packer->nr_rows = 1;
		packer->rows[0] = (struct hwcpc_pack_row){ NULL, 0, packer->nr_values };
	}
	packer->vector &= packer->nr_values >= FEWEST_FOR_VECTORS;
}

u64 hwcpc_pack_narrow(const struct hwcpc_packer *packer, const u64 *values, u32 *out)
{
	const struct hwcpc_pack_row *row = packer->rows, *end = row + packer->nr_rows;
	u64 sum = 0, value;

	if (HWCPC_HAS_VECTORS && packer->vector) {
		hwcpc_vectors_begin();
		sum = hwcpc_pack_vector(packer, values, out);
		hwcpc_vectors_end();
		return sum;
	}

/* The empty asm keeps the additions in order, or the compiler spills twenty values to add later. */
#define STORE(i, from)	do {		\
	value = from;			\
	out[i] = value;			\
	sum += value;			\
	__asm__("" : "+r"(sum));	\
} while (0)
#define COPY(i)		STORE(i, in[i])
#define COPIED(n)	(in += (n), out += (n))
#define PICK(i)		STORE(i, in[picks[i]])
#define PICKED(n)	(picks += (n), out += (n))
	for (; row < end; row++) {
		const u64 *in = values + row->first;
		const u32 *picks = row->picks;

		if (picks)
			UNROLLED(row->count, PICK, PICKED);
		else
			UNROLLED(row->count, COPY, COPIED);
	}
	return sum;
}

bool hwcpc_pack_is_zero(const struct hwcpc_packer *packer, const u64 *values)
{
	const struct hwcpc_pack_row *row = packer->rows, *end = row + packer->nr_rows;
	u64 bits = 0;

#define TEST(i)		(bits |= in[i])
#define TESTED(n)	(in += (n))
#define SPOT(i)		(bits |= in[picks[i]])
#define SPOTTED(n)	(picks += (n))
	for (; row < end && !bits; row++) {
		const u64 *in = values + row->first;
		const u32 *picks = row->picks;

		if (picks)
			UNROLLED(row->count, SPOT, SPOTTED);
		else
			UNROLLED(row->count, TEST, TESTED);
	}
	return !bits;
}

void hwcpc_pack_add(const struct hwcpc_packer *packer, const u64 *values, u64 *sums)
{
	const struct hwcpc_pack_row *row = packer->rows, *end = row + packer->nr_rows;
	u32 i;

	for (; row < end; row++)
		for (i = 0; i < row->count; i++)
			*sums++ += values[row->first + (row->picks ? row->picks[i] : i)];
}
