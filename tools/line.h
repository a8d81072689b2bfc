/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_LINE_H
#define TOOLS_LINE_H

#include "command.h"

/* Returned by value, so that several can be the arguments of one printf(). Longer text is cut. */
struct line {
	char text[1024];
};

PRINTF_LIKE(1) struct line line_of(const char *format, ...);

#endif
