// SPDX-License-Identifier: MIT
/* Adds to a preamble what only the library knows, such as the names that were asked for. */
#include "error.h"
#include "note.h"
#include "selection.h"
#include "source/record.h"

void *hwcpc_note_insert(const void *preamble, size_t *bytes, struct hwcpc_span records,
			const char *key, const char *value)
{
	size_t note = value ? sizeof(struct hwcpc_record) + strlen(key) + strlen(value) + 2 : 0;
	size_t start = sizeof(struct hwcpc_stream_header);
	const struct hwcpc_record *record;
	char *copy, *end;

	if (note > HWCPC_MAX_RECORD_BYTES) {
		hwcpc_set_error(E2BIG, "the %s's names take more than %u bytes", key,
				HWCPC_MAX_RECORD_BYTES);
		return NULL;
	}
	copy = malloc(*bytes + records.bytes + ALIGN(note, 8));
	if (!copy) {
		hwcpc_set_error(ENOMEM, "out of memory");
		return NULL;
	}

	for (;; start += record->size) {
		record = (const struct hwcpc_record *)((const char *)preamble + start);
		if (record->type == HWCPC_RECORD_START)
			break;
	}
	memcpy(copy, preamble, start);
	memcpy(copy + start, records.data, records.bytes);
	end = copy + start + records.bytes;
	if (value) {
		stpcpy(stpcpy(end + sizeof(*record), key) + 1, value);
		end += hwcpc_record_seal(end, HWCPC_RECORD_NOTE, 0, note);
	}
	memcpy(end, record, *bytes - start);
	*bytes += end - (copy + start);
	return copy;
}

void *hwcpc_note_selection(const void *preamble, size_t *bytes,
			   const struct hwcpc_selection *selection)
{
	char *text = selection ? hwcpc_selection_text(selection) : NULL;
	void *copy;

	if (selection && !text)
		return NULL;
	copy = hwcpc_note_insert(preamble, bytes, (struct hwcpc_span){ "", 0 },
				 HWCPC_NOTE_SELECTION, text);
	free(text);
	return copy;
}
