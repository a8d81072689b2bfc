// SPDX-License-Identifier: MIT
#include "vector.h"

#ifdef __x86_64__
#define VECTOR_BYTES	32
#define VECTOR_TARGET	__attribute__((target("avx2")))
#define VECTOR_LOOPS	hwcpc_loops_avx2
#include "vector_loops.h"
#endif
