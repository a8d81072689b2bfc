/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writes the records that are not samples. Each function returns the bytes that it wrote. */
#ifndef HWCPC_SOURCE_RECORD_H
#define HWCPC_SOURCE_RECORD_H

#include "source.h"

/* The most that hwcpc_record_opening() writes. */
#define HWCPC_OPENING_BYTES							\
	(sizeof(struct hwcpc_stream_header) + sizeof(struct hwcpc_gpu_record) +	\
	 sizeof(struct hwcpc_layout_record) +					\
	 HWCPC_MAX_BLOCKS * sizeof(struct hwcpc_layout_block) + HWCPC_MAX_COUNTERS * sizeof(u32))

/* The sum of the 32-bit words in @bytes at @data. */
static inline u32 hwcpc_word_sum(const void *data, size_t bytes)
{
	const u32 *word = data;
	u32 sum = 0;

#pragma GCC unroll 10
	for (; bytes; bytes -= sizeof(*word))
		sum += *word++;
	return sum;
}

/* Pads the @bytes of a record whose body is in place, and fills in its start. */
size_t hwcpc_record_seal(void *out, u32 type, u32 source, size_t bytes);

/* Adds its texts to an event whose numbers are in place, cutting them to fit @room bytes in all. */
size_t hwcpc_record_event(struct hwcpc_event_record *event, const char *name, const char *detail,
			  size_t room);

/* The stream's header, the GPU and its layout. */
size_t hwcpc_record_opening(void *out, const struct hwcpc_gpu_info *gpu,
			    const struct hwcpc_layout *layout);

#endif
