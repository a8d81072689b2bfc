// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "names.h"

#define NR_BUCKETS 16384

int hwcpc_no_memory(void)
{
	return hwcpc_fail(ENOMEM, "out of memory");
}

int hwcpc_reserve(void *address, size_t *capacity, size_t count, size_t item_bytes)
{
	char **items = address, *grown;

	if (count <= *capacity)
		return 0;
	grown = count < SIZE_MAX / 2 / item_bytes ? realloc(*items, 2 * count * item_bytes) : NULL;
	if (!grown)
		return hwcpc_no_memory();
	memset(grown + *capacity * item_bytes, 0, (2 * count - *capacity) * item_bytes);
	*items = grown;
	*capacity = 2 * count;
	return 0;
}

static size_t bucket_of(uint64_t key, const char *text)
{
	const uint64_t golden = 0x9e3779b97f4a7c15;
	uint64_t hash = key * golden;

	while (*text)
		hash = (hash + (unsigned char)*text++) * golden;
	return (hash >> 40) % NR_BUCKETS;
}

struct hwcpc_name *hwcpc_names_get(struct hwcpc_names *names, uint64_t key, const char *text)
{
	struct hwcpc_name **bucket, *name;

	if (!names->buckets)
		names->buckets = calloc(NR_BUCKETS, sizeof(void *));
	if (!names->buckets)
		return NULL;
	bucket = &names->buckets[bucket_of(key, text)];
	for (name = *bucket; name; name = name->next)
		if (name->key == key && !strcmp(name->text, text))
			return name;

	if (hwcpc_reserve(&names->list, &names->capacity, names->count + 1, sizeof(void *)))
		return NULL;
	name = malloc(sizeof(*name) + strlen(text) + 1);
	if (!name)
		return NULL;
	*name = (struct hwcpc_name){ .next = *bucket, .key = key, .index = names->count };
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
}
