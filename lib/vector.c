// SPDX-License-Identifier: MIT
#define VECTOR_BYTES	16
#define VECTOR_TARGET
#define VECTOR_LOOPS	hwcpc_loops_baseline
#include "vector_loops.h"

const struct hwcpc_loops *hwcpc_loops_best(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return &hwcpc_loops_avx2;
#endif
	return &hwcpc_loops_baseline;
}
