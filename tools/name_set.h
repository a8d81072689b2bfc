/* SPDX-License-Identifier: MIT */
/* Names, in any letter case, numbered from 0 as they are added. */
#ifndef TOOLS_NAME_SET_H
#define TOOLS_NAME_SET_H

#include <stddef.h>

/* Starts as zeros. */
struct name_set {
	void *tree;
	size_t count;
};

/* The number of @name, or the set's count if it is not there. */
size_t name_set_find(const struct name_set *set, const char *name);

/* Returns the set's own copy. A name that is there already keeps its number, and uses one up. */
const char *name_set_add(struct name_set *set, const char *name);

void name_set_release(struct name_set *set);

#endif
