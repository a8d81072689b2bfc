// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "command.h"

#define MAX_COMMAND_BYTES 1024

ssize_t sim_command_write(const char __user *user, size_t size,
			  int (*run)(void *data, int argc, char **argv), void *data)
{
	char *text, **argv;
	int argc, err;

	if (size > MAX_COMMAND_BYTES)
		return -E2BIG;
	text = memdup_user_nul(user, size);
	if (IS_ERR(text))
		return PTR_ERR(text);
	argv = argv_split(GFP_KERNEL, text, &argc);
	kfree(text);
	if (!argv)
		return -ENOMEM;

	err = argc ? run(data, argc, argv) : 0;
	argv_free(argv);
	return err ?: size;
}

int sim_setting_parse(const struct sim_setting *settings, size_t count, char *word)
{
	const char *name = strsep(&word, "=");

	for (size_t i = 0; word && i < count; i++) {
		u64 *field = settings[i].field;

		if (strcmp(name, settings[i].name) || kstrtou64(word, 0, field))
			continue;
		return *field < settings[i].min || *field > settings[i].max ? -ERANGE : 0;
	}
	return -EINVAL;
}
