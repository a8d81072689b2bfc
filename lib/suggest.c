// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "suggest.h"

/* A wrong letter costs this many letters that were left off either end of a name. */
#define EDIT_COST 6

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* The edit distance from @wanted to the part of @key that is most like it. */
static size_t distance(const char *wanted, const char *key, size_t key_length)
{
	size_t row[HWCPC_MAX_NAME + 1] = { 0 }, best = 0;

	for (; *wanted; wanted++) {
		size_t diagonal = row[0];

		best = ++row[0];
		for (size_t i = 1; i <= key_length; i++) {
			size_t replace = diagonal + (*wanted != key[i - 1]);

			diagonal = row[i];
			row[i] = least(replace, least(row[i], row[i - 1]) + 1);
			best = least(best, row[i]);
		}
	}
	return best;
}

void hwcpc_suggest_init(struct hwcpc_suggest *suggest, const char *wanted)
{
	memset(suggest, 0, sizeof(*suggest));
	hwcpc_fold(suggest->wanted, wanted);
}

void hwcpc_suggest_offer(struct hwcpc_suggest *suggest, const char *name, const char *key)
{
	char folded[HWCPC_MAX_NAME + 1];
	size_t length = hwcpc_fold(folded, key), wanted_length = strlen(suggest->wanted);
	size_t edits = distance(suggest->wanted, folded, length);
	size_t cost = edits * EDIT_COST + length - least(length, wanted_length);

	if (edits * 2 >= wanted_length)
		return;
	for (size_t i = HWCPC_SUGGESTIONS; i--;) {
		if (suggest->names[i] && suggest->costs[i] <= cost)
			break;
		if (i + 1 < HWCPC_SUGGESTIONS) {
			suggest->names[i + 1] = suggest->names[i];
			suggest->costs[i + 1] = suggest->costs[i];
		}
		suggest->names[i] = name;
		suggest->costs[i] = cost;
	}
}

const char *hwcpc_suggest_text(struct hwcpc_suggest *suggest)
{
	size_t used = 0;

	for (size_t i = 0; i < HWCPC_SUGGESTIONS && suggest->names[i]; i++) {
		int last = i + 1 == HWCPC_SUGGESTIONS || !suggest->names[i + 1];
		const char *joint = last ? " or " : ", ";

		used += snprintf(suggest->text + used, sizeof(suggest->text) - used, "%s%.*s%s",
				 i ? joint : "; did you mean ", HWCPC_MAX_NAME, suggest->names[i],
				 last ? "?" : "");
	}
	return suggest->text;
}
