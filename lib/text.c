// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>

#include "error.h"
#include "text.h"

#define NO_BREAK_SPACE	"\xc2\xa0"

size_t hwcpc_fold(char folded[HWCPC_MAX_NAME + 1], const char *text)
{
	size_t length;

	for (length = 0; length < HWCPC_MAX_NAME && text[length]; length++)
		folded[length] = hwcpc_lower(text[length]);
	folded[length] = '\0';
	return length;
}

bool hwcpc_same_letters(const char *a, const char *b)
{
	for (; hwcpc_lower(*a) == hwcpc_lower(*b); a++, b++)
		if (!*a)
			return true;
	return false;
}

bool hwcpc_contains(const char *text, const char *part)
{
	do {
		size_t same = 0;

		while (part[same] && hwcpc_lower(text[same]) == hwcpc_lower(part[same]))
			same++;
		if (!part[same])
			return true;
	} while (*text++);
	return false;
}

const char *hwcpc_skip_prefix(const char *text, const char *prefix)
{
	const char *rest = text;

	while (*prefix)
		if (hwcpc_lower(*rest++) != *prefix++)
			return text;
	return rest;
}

/* The length of the blank that begins @text, or 0. */
static size_t blank_length(const char *text, size_t length)
{
	static const char *const blanks[] = {
		" ", "\t", "\r", "\n", NO_BREAK_SPACE, HWCPC_BYTE_ORDER_MARK, NULL
	};

	for (const char *const *blank = blanks; *blank; blank++)
		if (strlen(*blank) <= length && !memcmp(text, *blank, strlen(*blank)))
			return strlen(*blank);
	return 0;
}

int hwcpc_trim(char name[HWCPC_MAX_NAME + 1], const char *text, size_t length)
{
	size_t begin = 0, end = 0;

	for (size_t at = 0; at < length;) {
		size_t blank = blank_length(text + at, length - at);

		if (!blank && !end)
			begin = at;
		if (!blank)
			end = ++at;
		at += blank;
	}
	if (end - begin > HWCPC_MAX_NAME)
		return hwcpc_fail(ENAMETOOLONG, "the name '%.32s...' is longer than %d bytes",
				  text + begin, HWCPC_MAX_NAME);
	memcpy(name, text + begin, end - begin);
	name[end - begin] = '\0';
	return (int)(end - begin);
}
