/* SPDX-License-Identifier: MIT */
/* Names are ASCII. The C library's case functions follow the locale, where I may not be i. */
#ifndef HWCPC_TEXT_H
#define HWCPC_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* The longest name of a GPU or a counter, and the longest glob. */
#define HWCPC_MAX_NAME 127

#define HWCPC_BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline char hwcpc_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

/* Copies @text in lower case, cut to HWCPC_MAX_NAME. Returns the copy's length. */
size_t hwcpc_fold(char folded[HWCPC_MAX_NAME + 1], const char *text);

/* These two ignore letter case. */
bool hwcpc_same_letters(const char *a, const char *b);
bool hwcpc_contains(const char *text, const char *part);

/* What follows @prefix, which is in lower case, or all of @text if it begins otherwise. */
const char *hwcpc_skip_prefix(const char *text, const char *prefix);

/*
 * Copies the @length bytes of a name as it was typed, less the white space around it and a byte
 * order mark. Returns the copy's length, or fails with ENAMETOOLONG.
 */
int hwcpc_trim(char name[HWCPC_MAX_NAME + 1], const char *text, size_t length);

#endif
