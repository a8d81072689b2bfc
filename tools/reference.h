/* SPDX-License-Identifier: MIT */
/* What list and explain share: choosing a GPU, finding a counter, and printing prose. */
#ifndef TOOLS_REFERENCE_H
#define TOOLS_REFERENCE_H

#include "gpu.h"

/* By enum hwcpc_visibility. */
extern const char *const visibility_names[HWCPC_INTERNAL + 1];

/* @which is an index, a product, an id, or NULL for this machine's first GPU. */
int open_chosen_gpu(struct gpu *gpu, const char *which);

/* Reports a fault in the prose now, so that a later NULL means only that there is none. */
int load_prose(struct hwcpc_view *view);

/* The operands with spaces between them. The caller frees it. */
char *join_words(char **words);

/* By any name, by stable id, or as GROUP:NAME. NULL, with hwcpc_error() set, if there is none. */
const struct hwcpc_counter *find_counter(const struct hwcpc_view *view, const char *key);

/* What this GPU has of the preset, or NULL if there is no such preset. The caller closes it. */
struct hwcpc_selection *open_preset(const struct hwcpc_view *view, const char *name);

/* A counter's equation over native counters and constants; NULL if native. The caller frees it. */
char *formula_of(const struct hwcpc_view *view, const struct hwcpc_counter *counter);

/* Prints @label and then @text, wrapped, in a column from @indent on. NULL prints nothing. */
void print_wrapped(const char *label, int indent, const char *text);

/* Writes a reference of these counters, which end with NULL, as Markdown. */
void write_markdown(const struct gpu *gpu, const struct hwcpc_counter *const *counters,
		    bool with_glossary);

#endif
