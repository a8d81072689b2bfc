/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_SELECTION_H
#define HWCPC_SELECTION_H

#include "equation.h"

/* The key of the note in which a stream keeps hwcpc_selection_text(). */
#define HWCPC_NOTE_SELECTION "selection"

/* The most names and globs in one list. */
#define HWCPC_MAX_SELECTION_ITEMS 4096
#define HWCPC_MAX_METRICS 256

struct hwcpc_selected {
	const char *name;	/* the one asked for, in the view's spelling */
	const struct hwcpc_counter *counter;
	const struct hwcpc_metric *metric;	/* if it is one; it lives with the selection */
	bool is_position;			/* of an Adreno */
};

/* A list's first item ends at a comma or a line end, but not within an equation's brackets. */
size_t hwcpc_item_length(const char *list);

const struct hwcpc_view *hwcpc_selection_view(const struct hwcpc_selection *selection);

/* Entry number @index, or NULL past the last. */
const struct hwcpc_selected *hwcpc_selection_entry(const struct hwcpc_selection *selection,
						   size_t index);

/* As hwcpc_equation_resolve(). */
int hwcpc_selection_resolve(const struct hwcpc_selection *selection,
			    const struct hwcpc_selected *entry,
			    struct hwcpc_term terms[HWCPC_MAX_TERMS]);

/* Fills @ids with each native counter that the selection reads, once. Returns how many. */
int hwcpc_selection_natives(const struct hwcpc_selection *selection,
			    struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS]);

/* Text from which hwcpc_selection_add_recorded() makes this selection again. The caller frees. */
char *hwcpc_selection_text(const struct hwcpc_selection *selection);

#endif
