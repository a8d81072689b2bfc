/* SPDX-License-Identifier: MIT */
/*
 * Where a new capture goes. A file that is in its way is not touched until the recording has
 * started, and is then kept as FILE.old.
 */
#ifndef TOOLS_DESTINATION_H
#define TOOLS_DESTINATION_H

#include <stdbool.h>

struct destination {
	const char *name;
	int fd;
	char *provisional;	/* a file that was created, and goes if the recording never starts */
	char *replaces;		/* the file whose place it takes */
	char *kept;		/* what that one was renamed to */
};

/* Refuses a terminal that is not raw. Close it whether or not this succeeds. */
int destination_open(struct destination *destination, const char *path);

/* Whether what is written to @fd would land in the capture. */
bool destination_shares(const struct destination *destination, int fd);

/* Says that the recording has started. */
int destination_commit(struct destination *destination);

int destination_close(struct destination *destination);

#endif
