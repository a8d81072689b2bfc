/* SPDX-License-Identifier: MIT */
/* Makes a whole capture of part of a stopped session's history. */
#ifndef TOOLS_WINDOW_H
#define TOOLS_WINDOW_H

#include "recording.h"
#include "trigger.h"

struct window {
	struct hwcpc_span history;
	struct cause *cause;	/* if none has fired, the window is the end of the history */
	uint64_t before_ns;
	uint64_t after_ns;

	/* Filled in by window_write(): */
	uint64_t begin_ns;	/* of its first sample */
	uint64_t end_ns;	/* of its last */
	uint64_t sample_bytes;
	bool overwritten;	/* it should have begun earlier */
	const struct hwcpc_clocks_record *clocks;	/* the nearest to its beginning, or NULL */
	const struct hwcpc_summary_record *summary;	/* of the whole run */
};

/* Writes every sample that has any of the window's time, and the events that go with them. */
int window_write(struct window *window, struct recording *recording);

#endif
