// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The only file that the module compiles with vector registers, which it must borrow first. */
#include "pack.h"

/* sparse has no vector types. */
#ifndef __CHECKER__

typedef u64 wide_pair __attribute__((vector_size(16), aligned(4), may_alias));
typedef u32 narrow_four __attribute__((vector_size(16), aligned(4), may_alias));

/* Holds a value in a register. Left alone, the compiler loads it twice and spills the sums. */
#if defined(__x86_64__)
#define pin(vector) __asm__("" : "+x"(vector))
#elif defined(__aarch64__)
#define pin(vector) __asm__("" : "+w"(vector))
#else
#define pin(vector) ((void)(vector))
#endif

#ifdef __clang__
#define low_halves(a, b) __builtin_shufflevector((narrow_four)(a), (narrow_four)(b), 0, 2, 4, 6)
#else
#define low_halves(a, b) \
	__builtin_shuffle((narrow_four)(a), (narrow_four)(b), (narrow_four) { 0, 2, 4, 6 })
#endif

/* These loops mostly run once, and working out how often would cost more than they do. */
static __always_inline u32 hide(u32 count)
{
	__asm__("" : "+r"(count));
	return count;
}

static __always_inline void pack_fours(const u64 *in, u32 *out, wide_pair *sums, const int fours)
{
	int i;

#pragma GCC unroll 15
	for (i = 0; i < fours; i++) {
		wide_pair a = ((const wide_pair *)in)[2 * i], b = ((const wide_pair *)in)[2 * i + 1];

		pin(a);
		pin(b);
		*sums += a;
		pin(*sums);
		*sums += b;
		pin(*sums);
		((narrow_four *)out)[i] = low_halves(a, b);
	}
}

u64 hwcpc_pack_vector(const struct hwcpc_packer *packer, const u64 *values, u32 *out)
{
	const struct hwcpc_pack_row *row = packer->rows, *end = row + packer->nr_rows;
	wide_pair sums = { 0, 0 };
	u64 sum = 0;

	for (; row < end; row++) {
		const u64 *in = values + row->first;
		u32 left = row->count;

		/* A block has 60 counters, or twice that and four. */
		for (; left >= 60; left = hide(left - 60), in += 60, out += 60)
			pack_fours(in, out, &sums, 15);
		for (; left >= 4; left = hide(left - 4), in += 4, out += 4)
			pack_fours(in, out, &sums, 1);
		for (; left; left = hide(left - 1)) {
			u64 value = *in++;

			sum += value;
			*out++ = value;
		}
	}
	return sum + sums[0] + sums[1];
}

#endif
