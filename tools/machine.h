/* SPDX-License-Identifier: MIT */
/* Reads the /sys, /proc and /dev of this machine, or of a copy. Paths are as the machine has them. */
#ifndef TOOLS_MACHINE_H
#define TOOLS_MACHINE_H

#include <glob.h>
#include <stdio.h>

#include "line.h"

int machine_set_root(const char *directory);
bool machine_is_this_one(void);

/* Where this process finds @path. */
struct line machine_path(const char *path);

bool machine_has(const char *path);
FILE *machine_open(const char *path);

/* A short file, with spaces between its lines or strings. Empty if it cannot be read. */
struct line machine_read(const char *path);

/* The rest of the first line of a file that begins with @key; empty if there is none. */
struct line machine_field(const char *path, const char *key);

/* The last part of a link's target; empty if it is no link. */
struct line machine_link_name(const char *path);

/* Gives the paths that match, sorted; NULL past the last. globfree() ends the search. */
void machine_find(glob_t *found, const char *pattern);
const char *machine_found(const glob_t *found, size_t index);

/* The first path that matches; empty if none does. */
struct line machine_find_first(const char *pattern);

#endif
