// SPDX-License-Identifier: MIT
/* Adds to a preamble what only the library knows: the names that were asked for. */
#include "error.h"
#include "note.h"
#include "selection.h"
#include "source/record.h"

void *hwcpc_note_selection(const void *preamble, size_t *bytes,
			   const struct hwcpc_selection *selection)
{
	static const char key[] = HWCPC_NOTE_SELECTION;
	char *text = selection ? hwcpc_selection_text(selection) : NULL;
	size_t note = text ? sizeof(struct hwcpc_record) + sizeof(key) + strlen(text) + 1 : 0;
	size_t start = sizeof(struct hwcpc_stream_header);
	const struct hwcpc_record *record;
	char *copy = NULL;

	if (note > HWCPC_MAX_RECORD_BYTES) {
		hwcpc_set_error(E2BIG, "the selection's names take more than %u bytes",
				HWCPC_MAX_RECORD_BYTES);
		goto free_text;
	}
	if (text || !selection)
		copy = malloc(*bytes + ALIGN(note, 8));
	if (!copy) {
		hwcpc_set_error(ENOMEM, "out of memory");
		goto free_text;
	}

	for (;; start += record->size) {
		record = (const struct hwcpc_record *)((const char *)preamble + start);
		if (record->type == HWCPC_RECORD_START)
			break;
	}
	memcpy(copy, preamble, start);
	if (text) {
		char *body = copy + start + sizeof(*record);

		memcpy(body, key, sizeof(key));
		memcpy(body + sizeof(key), text, strlen(text) + 1);
		note = hwcpc_record_seal(copy + start, HWCPC_RECORD_NOTE, 0, note);
	}
	memcpy(copy + start + note, record, *bytes - start);
	*bytes += note;
free_text:
	free(text);
	return copy;
}
