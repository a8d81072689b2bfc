// SPDX-License-Identifier: MIT
#include <search.h>
#include <string.h>
#include <strings.h>

#include "command.h"
#include "name_set.h"

struct member {
	const char *name;
	size_t number;
};

static int by_name(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return strcasecmp(a->name, b->name);
}

size_t name_set_find(const struct name_set *set, const char *name)
{
	struct member **found = (void *)tfind(&(struct member){ name, 0 }, &set->tree, by_name);

	return found ? (*found)->number : set->count;
}

const char *name_set_add(struct name_set *set, const char *name)
{
	struct member *member = must(malloc(sizeof(*member) + strlen(name) + 1)), **found;

	*member = (struct member){ memcpy(member + 1, name, strlen(name) + 1), set->count++ };
	found = (void *)must(tsearch(member, &set->tree, by_name));
	if (*found != member)
		free(member);
	return (*found)->name;
}

/* tdestroy() is not in POSIX. */
void name_set_release(struct name_set *set)
{
	while (set->tree) {
		struct member *member = *(struct member **)set->tree;

		tdelete(member, &set->tree, by_name);
		free(member);
	}
}
