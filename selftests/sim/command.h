/* SPDX-License-Identifier: GPL-2.0 */
/* The words that tests write to a simulated driver's control files. */
#ifndef SIM_COMMAND_H
#define SIM_COMMAND_H

#include <linux/types.h>

struct sim_setting {
	const char *name;
	u64 *field, min, max;
};

/* One write is one command, whose words go to @run. Returns what a write() does. */
ssize_t sim_command_write(const char __user *user, size_t size,
			  int (*run)(void *data, int argc, char **argv), void *data);

/* Takes a word of the form NAME=NUMBER. */
int sim_setting_parse(const struct sim_setting *settings, size_t count, char *word);

#endif
