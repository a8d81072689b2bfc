/* SPDX-License-Identifier: MIT */
/* Gives each different pair of a number and a text one record, and so one index. */
#ifndef HWCPC_NAMES_H
#define HWCPC_NAMES_H

#include <stddef.h>
#include <stdint.h>

struct hwcpc_name {
	struct hwcpc_name *next;	/* with the same hash */
	uint64_t key;
	uint32_t index;
	uint64_t count;			/* these two are the user's, and start as zero */
	void *data;
	char text[];
};

/* Starts as zeros. */
struct hwcpc_names {
	struct hwcpc_name **buckets;
	struct hwcpc_name **list;
	size_t count;
	size_t capacity;
};

/* Adds it if it is new. NULL if there is no memory. */
struct hwcpc_name *hwcpc_names_get(struct hwcpc_names *names, uint64_t key, const char *text);
void hwcpc_names_release(struct hwcpc_names *names);

/* Makes room in the array at @address for @count items. New ones are zeros. */
int hwcpc_reserve(void *address, size_t *capacity, size_t count, size_t item_bytes);

int hwcpc_no_memory(void);

#endif
