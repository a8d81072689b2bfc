/* SPDX-License-Identifier: MIT */
/* Divides a session's or a capture's stream into the frames of "hwcpc top". */
#ifndef TOOLS_TOP_FEED_H
#define TOOLS_TOP_FEED_H

#include <hwcpc/tracer.h>

#include "capture.h"
#include "quantity.h"
#include "top_meters.h"
#include "top_processes.h"

#define TOP_PERIOD_NS (NS_PER_S / 10)

/* Starts as zeros, and is closed whether or not it opened. */
struct top_feed {
	struct capture capture;		/* of a session, only the GPU is filled in */
	struct hwcpc_session *session;
	struct hwcpc_tracer *tracer;
	struct hwcpc_reader *reader;
	struct top_meters meters;
	struct top_processes processes;
	char *why_untraced;
	struct hwcpc_span unused;	/* read, and not yet in any interval */
	uint64_t start_ns;		/* of the first sample */
	uint64_t begin_ns;		/* these three are of the interval that is open */
	uint64_t end_ns;
	uint64_t samples;
	bool ended;
	struct top_frame frame;
};

int top_feed_open_gpu(struct top_feed *feed, unsigned int index, const struct words *extras);
int top_feed_open_capture(struct top_feed *feed, const char *path, const struct words *extras);
void top_feed_close(struct top_feed *feed);

/* Reads on, without waiting, and returns whether that made a new frame. */
bool top_feed_next(struct top_feed *feed, uint64_t delay_ns);

/* Says what was wrong with the end of the stream, if it has been reached. */
int top_feed_finish(const struct top_feed *feed);

#endif
