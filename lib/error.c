// SPDX-License-Identifier: MIT
/* What every entry point shares: error messages, sized options and the version. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <hwcpc.h>

#include "error.h"

static __thread char message[1024];

const char *hwcpc_version(void)
{
	return HWCPC_VERSION;
}

const char *hwcpc_error(void)
{
	return message;
}

int hwcpc_set_error(int error, const char *format, ...)
{
	char text[sizeof(message)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(message, text, strlen(text) + 1);
	errno = error;
	return error;
}

int hwcpc_copy_options(void *ours, size_t size, const void *theirs)
{
	const unsigned char *bytes = theirs;
	size_t given = theirs ? *(const size_t *)theirs : 0;

	if (given < sizeof(given))
		return hwcpc_fail(EINVAL, "the options do not begin with their size");
	for (size_t i = size; i < given; i++)
		if (bytes[i])
			return hwcpc_fail(E2BIG, "an option is newer than libhwcpc %s",
					  HWCPC_VERSION);
	memset(ours, 0, size);
	memcpy(ours, theirs, given < size ? given : size);
	return 0;
}
