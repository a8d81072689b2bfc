/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_VIEW_H
#define HWCPC_VIEW_H

#include "db.h"

#define HWCPC_MAX_VIEW_COUNTERS 8192

/* Kinds of name, in the order in which look-ups and globs prefer them. */
enum hwcpc_name_kind {
	HWCPC_NAME_MACHINE,
	HWCPC_NAME_SOURCE,
	HWCPC_NAME_UNLISTED,
};

struct hwcpc_name {
	const char *text;
	const struct hwcpc_counter *counter;
	enum hwcpc_name_kind kind;
};

struct hwcpc_view {
	const struct hwcpc_db *db;
	const struct hwcpc_db_product *entry;	/* NULL if the database lacks the GPU */
	const struct hwcpc_product *product;
	const char *display_name;
	const struct hwcpc_design *design;	/* NULL if the database has no names for the slots */

	/* Those that are listed come first. The rest answer only to their names. */
	struct hwcpc_counter *counters;
	size_t nr_counters;
	size_t nr_listed;
	size_t capacity;
	/* Where each part of @counters ends. Those named by position follow. */
	size_t ends[HWCPC_NR_PARTS];
	/* The portable counters that this GPU cannot give, each between commas. */
	char unsupported[1024];

	/* By kind, and then in the order of @counters. */
	struct hwcpc_name *names;
	size_t nr_names;
	/* A hash table of @names, with open addressing. Its size is a power of two. */
	const struct hwcpc_name **buckets;
	size_t nr_buckets;

	/* The listed native counters, by block and slot. Ends with NULL. */
	const struct hwcpc_counter **hardware;

	struct hwcpc_strings *strings;
	/* The prose for this GPU, by kind and name. NULL until some is asked for. */
	cJSON *prose;

	/* Stands in for a product that the database lacks. */
	struct hwcpc_db_product unknown;
	char unknown_name[sizeof("0x0123456789abcdef")];
};

/* Refuses a GPU on which the view's names would stand for other events. */
int hwcpc_view_check_gpu(const struct hwcpc_view *view, const struct hwcpc_gpu_info *gpu);

/* Appends a counter, with the view's own copies of its strings. */
int hwcpc_view_append(struct hwcpc_view *view, const struct hwcpc_counter *counter);

/* Appends the counters that the database gives the view's design. */
int hwcpc_view_load(struct hwcpc_view *view);

/* Whether one of the database's additions speaks of this view, which has a design. */
bool hwcpc_view_takes(const struct hwcpc_view *view, const cJSON *addition);

/* Puts the native counters in hardware order, once every counter is there. */
int hwcpc_view_order(struct hwcpc_view *view);

/* The preset of this name as the database has it, or NULL. */
const cJSON *hwcpc_view_find_preset(const struct hwcpc_view *view, const char *name);

/* Makes the table of names, once every counter is there. */
int hwcpc_view_index(struct hwcpc_view *view);

/* The name that @text spells, or NULL and no error. */
const struct hwcpc_name *hwcpc_view_look_up(const struct hwcpc_view *view, const char *text);

/* The same, but with an error that gives the nearest names if there is none. */
const struct hwcpc_name *hwcpc_view_find_name(const struct hwcpc_view *view, const char *text);

/* A name or a glob, less the vendor's prefix that users may leave out. */
const char *hwcpc_name_key(const char *name);

#endif
