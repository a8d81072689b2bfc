/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Builds an ioctl's argument whose pointers and longs are as wide as the calling task's. */
#ifndef HWCPC_SOURCE_ARGUMENT_H
#define HWCPC_SOURCE_ARGUMENT_H

#include "port.h"

struct hwcpc_argument {
	u32 words[HWCPC_MAX_IOCTL_BYTES / sizeof(u32)];
	u32 nr_words;
	bool wide;
};

static inline struct hwcpc_argument hwcpc_argument(void)
{
	return (struct hwcpc_argument){ .wide = !hwcpc_port_is_32bit() };
}

static inline void hwcpc_argument_u32(struct hwcpc_argument *arg, u32 value)
{
	arg->words[arg->nr_words++] = value;
}

static inline void hwcpc_argument_align(struct hwcpc_argument *arg)
{
	arg->nr_words += arg->wide && arg->nr_words % 2;
}

static inline void hwcpc_argument_long(struct hwcpc_argument *arg, u64 value)
{
	hwcpc_argument_align(arg);
	hwcpc_argument_u32(arg, value);
	if (arg->wide)
		hwcpc_argument_u32(arg, value >> 32);
}

/* Completes the argument, and gives @command its size. */
static inline u32 hwcpc_argument_command(struct hwcpc_argument *arg, u32 command)
{
	hwcpc_argument_align(arg);
	return command | arg->nr_words * sizeof(u32) << 16;
}

static inline int hwcpc_argument_ioctl(struct hwcpc_argument *arg, struct hwcpc_file *file,
				       u32 command)
{
	return hwcpc_port_ioctl(file, hwcpc_argument_command(arg, command), arg->words);
}

#endif
