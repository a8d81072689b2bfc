/* SPDX-License-Identifier: MIT */
/* Gives each different pair of a number and a text one record, and so one index. */
#ifndef HWCPC_NAMES_H
#define HWCPC_NAMES_H

#include <stddef.h>
#include <stdint.h>

struct hwcpc_named {
	struct hwcpc_named *next;	/* with the same hash */
	uint64_t key;
	uint32_t index;
	uint64_t count;			/* these two are the user's, and start as zero */
	void *data;
	char text[];
};

/* Starts as zeros. */
struct hwcpc_names {
	struct hwcpc_named **buckets;
	struct hwcpc_named **list;
	size_t count;
	size_t capacity;
};

/* Adds @word to a hash, whose high bits are the good ones. */
static inline uint64_t hwcpc_mix(uint64_t hash, uint64_t word)
{
	return ((hash ^ hash >> 32) + word) * 0x9e3779b97f4a7c15;
}

struct hwcpc_named *hwcpc_names_find(const struct hwcpc_names *names, uint64_t key,
				     const char *text);
/* Adds it if it is new. NULL if there is no memory. */
struct hwcpc_named *hwcpc_names_get(struct hwcpc_names *names, uint64_t key, const char *text);
void hwcpc_names_release(struct hwcpc_names *names);

/* Makes room in the array at @address for @count items. */
int hwcpc_grow(void *address, size_t *capacity, size_t count, size_t item_bytes);
/* The same, and new ones are zeros. */
int hwcpc_reserve(void *address, size_t *capacity, size_t count, size_t item_bytes);

int hwcpc_out_of_memory(void);

#endif
