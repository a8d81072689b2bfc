/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_MARK_H
#define TOOLS_MARK_H

/* Checks a name that the user gave, and copies it to HWCPC_MAX_NAME_BYTES with no line end. */
int copy_mark_name(char *name, const char *text);

#endif
