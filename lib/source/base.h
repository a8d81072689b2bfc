/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The basics that let this directory compile into the module and the library alike. */
#ifndef HWCPC_SOURCE_BASE_H
#define HWCPC_SOURCE_BASE_H

#ifdef __KERNEL__

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>

#include <uapi/linux/hwcpc.h>

#include "../../kmod/compat.h"

/* A fragmented phone has no two free pages in a row, so nothing may need them. */
#define hwcpc_zalloc(bytes)	kvzalloc(bytes, GFP_KERNEL)
#define hwcpc_free(pointer)	kvfree(pointer)
#define hwcpc_page_bytes()	PAGE_SIZE

#else

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/hwcpc.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __s32 s32;
typedef __u32 u32;
typedef __u64 u64;

#define hwcpc_zalloc(bytes)	calloc(1, bytes)
#define hwcpc_free(pointer)	free(pointer)
#define hwcpc_page_bytes()	((size_t)sysconf(_SC_PAGESIZE))

#define HWCPC_HAS_VECTORS	1
#define hwcpc_vectors_begin()	((void)0)
#define hwcpc_vectors_end()	((void)0)

#define atomic_t		int
#define atomic_read(pointer)	__atomic_load_n(pointer, __ATOMIC_RELAXED)
#define atomic_add_return(step, pointer) __atomic_add_fetch(pointer, step, __ATOMIC_SEQ_CST)

#define U32_MAX			0xffffffffu
#define BIT_ULL(bit)		(1ull << (bit))
#define ALIGN(value, to)	(((value) + (to) - 1) & ~(size_t)((to) - 1))
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#endif
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define likely(condition)	__builtin_expect(!!(condition), 1)
#define unlikely(condition)	__builtin_expect(!!(condition), 0)
#define hweight64(bits)		((unsigned int)__builtin_popcountll(bits))
#define __ffs64(bits)		((unsigned int)__builtin_ctzll(bits))
#define div64_u64(a, b)		((u64)(a) / (u64)(b))
#ifndef __always_inline
#define __always_inline		inline __attribute__((always_inline))
#endif
/* Each use of this names its partner. */
#define smp_load_acquire(pointer)		__atomic_load_n(pointer, __ATOMIC_ACQUIRE)
/* And of this. */
#define smp_store_release(pointer, value)	__atomic_store_n(pointer, value, __ATOMIC_RELEASE)

static inline int fls64(u64 bits)
{
	return bits ? 64 - __builtin_clzll(bits) : 0;
}

#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "hwcpc's stream is little-endian, and so is every machine with one of its GPUs"
#endif

#define HWCPC_US	1000ull
#define HWCPC_MS	1000000ull
#define HWCPC_SECOND	1000000000ull

/* A mask of the lowest @count bits, up to all 64. */
static inline u64 hwcpc_low_bits(unsigned int count)
{
	return count < 64 ? BIT_ULL(count) - 1 : ~0ull;
}

/* Writes the cause of a failure into @message, of HWCPC_MESSAGE_BYTES, and gives -@error. */
#define hwcpc_refuse(message, error, ...) \
	(snprintf(message, HWCPC_MESSAGE_BYTES, __VA_ARGS__), -(error))
#define hwcpc_no_memory(message)	hwcpc_refuse(message, ENOMEM, "out of memory")
#define hwcpc_lost_memory(message) \
	hwcpc_refuse(message, EFAULT, "the memory shared with the GPU's driver is gone")

#endif
