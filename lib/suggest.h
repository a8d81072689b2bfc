/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_SUGGEST_H
#define HWCPC_SUGGEST_H

#include "text.h"

#define HWCPC_SUGGESTIONS 3

/* The names nearest to one that was not found, best first. */
struct hwcpc_suggest {
	char wanted[HWCPC_MAX_NAME + 1];
	const char *names[HWCPC_SUGGESTIONS];
	size_t costs[HWCPC_SUGGESTIONS];
	char text[HWCPC_SUGGESTIONS * (HWCPC_MAX_NAME + 8) + 32];
};

void hwcpc_suggest_init(struct hwcpc_suggest *suggest, const char *wanted);

/* Considers @name, of which @key is the part to compare. @name outlives @suggest. */
void hwcpc_suggest_offer(struct hwcpc_suggest *suggest, const char *name, const char *key);

/* The end of a message, as "; did you mean A or B?". Empty if nothing was near. */
const char *hwcpc_suggest_text(struct hwcpc_suggest *suggest);

#endif
