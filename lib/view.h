/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_VIEW_H
#define HWCPC_VIEW_H

#include "db.h"
#include "names.h"
#include "source/adreno.h"

#define HWCPC_MAX_VIEW_COUNTERS 8192

/* Of the groups and countables of an Adreno's binning pipe. */
#define HWCPC_TWIN_PREFIX "BV_"

/* Kinds of name, in the order in which look-ups and globs prefer them. */
enum hwcpc_name_kind {
	HWCPC_NAME_MACHINE,
	HWCPC_NAME_SOURCE,
	HWCPC_NAME_UNLISTED,
	HWCPC_NAME_POSITION,	/* an Adreno's, which is not among the view's names */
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
	struct hwcpc_names prose_index;	/* by kind and folded name, each with its entry */
	/* For each counter, a description made from its name. NULL until one is asked for. */
	char **spelled;

	/* Adreno: the positions that were asked for, and the slots of each group. */
	struct hwcpc_position *positions;
	uint32_t slots[HWCPC_ADRENO_GROUPS];

	/* Stands in for a product that the database lacks. */
	struct hwcpc_db_product unknown;
	char unknown_name[sizeof(((struct hwcpc_gpu_info *)0)->model)];
};

/* Refuses a GPU on which the view's names would stand for other events. */
int hwcpc_view_check_gpu(const struct hwcpc_view *view, const struct hwcpc_gpu_info *gpu);

/* Appends a counter, with the view's own copies of its strings. */
int hwcpc_view_append(struct hwcpc_view *view, const struct hwcpc_counter *counter);

/* Appends the counters that the database gives the view's design. */
int hwcpc_view_load(struct hwcpc_view *view);

/* Whether this is the view of what all Adrenos have in common. */
static inline bool hwcpc_view_is_common(const struct hwcpc_view *view)
{
	return view->product->adreno && view->design && !view->design->generation;
}

/* Reads the slots of an Adreno's groups. */
int hwcpc_view_load_slots(struct hwcpc_view *view);

/* Appends the countables of an Adreno's group and of its twin, with @counter's other fields. */
int hwcpc_view_load_table(struct hwcpc_view *view, struct hwcpc_counter counter,
			  const char *group, const cJSON *rows);

/* A counter whose only name is its position, @name. */
struct hwcpc_counter hwcpc_position_counter(const char *name, struct hwcpc_counter_id id);

/* Whether @text is a position on an Adreno, as "SP.0". */
bool hwcpc_adreno_parse_position(struct hwcpc_counter_id *id, const char *text);

/* The name of a position in one of an Adreno's groups. NULL, and an error, if out of memory. */
const struct hwcpc_name *hwcpc_view_position(const struct hwcpc_view *view,
					     struct hwcpc_counter_id id);
void hwcpc_view_free_positions(struct hwcpc_view *view);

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
