/* SPDX-License-Identifier: MIT */
/* What a kernel module's file says of itself. */
#ifndef TOOLS_MODULE_FILE_H
#define TOOLS_MODULE_FILE_H

#include "command.h"

/* The strings last until it is closed. */
struct module_file {
	char *data;
	size_t bytes;
	const char *compression;	/* as "xz"; then nothing else is known */
	const char *name, *vermagic;
	const char *architecture;	/* how uname's name for it begins; NULL if not known */
	bool is_signed;
	struct words imports;		/* those that it cannot load without */
};

/* Returns NULL, or why @path cannot be read as a module. It is closed in either case. */
const char *module_file_open(struct module_file *module, const char *path);
void module_file_close(struct module_file *module);

#endif
