/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_ERROR_H
#define HWCPC_ERROR_H

#include <stddef.h>

/*
 * Sets hwcpc_error() and errno, and returns -@error. An argument may be hwcpc_error() itself, to
 * add context to a cause.
 */
#define hwcpc_fail(error, ...) hwcpc_negative(hwcpc_set_error(error, __VA_ARGS__))

int hwcpc_set_error(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Shows compilers and analysers that a failure is never 0. */
static inline int hwcpc_negative(int error)
{
	return error > 0 ? -error : -1;
}

/* Copies a caller's options, which may be older or newer than ours, into @ours. */
int hwcpc_copy_options(void *ours, size_t size, const void *theirs);

#endif
