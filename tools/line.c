// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>

#include "line.h"

struct line line_of(const char *format, ...)
{
	struct line line;
	va_list args;

	va_start(args, format);
	vsnprintf(line.text, sizeof(line.text), format, args);
	va_end(args);
	return line;
}
