/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_NOTE_H
#define HWCPC_NOTE_H

#include <hwcpc.h>

/*
 * Returns a copy of a preamble with @records, and then a note if there is a @value, before its
 * start record. Updates @bytes. The caller frees it.
 */
void *hwcpc_note_insert(const void *preamble, size_t *bytes, struct hwcpc_span records,
			const char *key, const char *value);

/* The same, with only a note of @selection, if there is one. */
void *hwcpc_note_selection(const void *preamble, size_t *bytes,
			   const struct hwcpc_selection *selection);

#endif
