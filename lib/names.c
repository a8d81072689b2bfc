// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "names.h"

#define NR_BUCKETS 16384

int hwcpc_out_of_memory(void)
{
	return hwcpc_fail(ENOMEM, "out of memory");
}

int hwcpc_grow(void *address, size_t *capacity, size_t count, size_t item_bytes)
{
	char **items = address, *grown;

	if (count <= *capacity)
		return 0;
	grown = count < SIZE_MAX / 2 / item_bytes ? realloc(*items, 2 * count * item_bytes) : NULL;
	if (!grown)
		return hwcpc_out_of_memory();
	*items = grown;
	*capacity = 2 * count;
	return 0;
}

int hwcpc_reserve(void *address, size_t *capacity, size_t count, size_t item_bytes)
{
	size_t before = *capacity;
	int ret = hwcpc_grow(address, capacity, count, item_bytes);

	if (*capacity != before)
		memset(*(char **)address + before * item_bytes, 0, (*capacity - before) * item_bytes);
	return ret;
}

static size_t bucket_of(uint64_t key, const char *text)
{
	uint64_t hash = hwcpc_mix(0, key);

	while (*text)
		hash = hwcpc_mix(hash, (unsigned char)*text++);
	return (hash >> 40) % NR_BUCKETS;
}

struct hwcpc_named *hwcpc_names_find(const struct hwcpc_names *names, uint64_t key,
				     const char *text)
{
	struct hwcpc_named *name = names->buckets ? names->buckets[bucket_of(key, text)] : NULL;

	while (name && (name->key != key || strcmp(name->text, text) != 0))
		name = name->next;
	return name;
}

struct hwcpc_named *hwcpc_names_get(struct hwcpc_names *names, uint64_t key, const char *text)
{
	struct hwcpc_named **bucket, *name = hwcpc_names_find(names, key, text);

	if (name)
		return name;
	if (!names->buckets)
		names->buckets = calloc(NR_BUCKETS, sizeof(void *));
	if (!names->buckets)
		return NULL;
	bucket = &names->buckets[bucket_of(key, text)];
	if (hwcpc_reserve(&names->list, &names->capacity, names->count + 1, sizeof(void *)))
		return NULL;
	name = malloc(sizeof(*name) + strlen(text) + 1);
	if (!name)
		return NULL;
	*name = (struct hwcpc_named){ .next = *bucket, .key = key, .index = names->count };
	memcpy(name->text, text, strlen(text) + 1);
	names->list[names->count++] = name;
	*bucket = name;
	return name;
}

void hwcpc_names_release(struct hwcpc_names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->list[i]);
	free(names->list);
	free(names->buckets);
	*names = (struct hwcpc_names){ 0 };
}
