/* SPDX-License-Identifier: MIT */
/* The counters behind the figures of "hwcpc top". */
#ifndef TOOLS_TOP_METERS_H
#define TOOLS_TOP_METERS_H

#include <hwcpc/reading.h>

#include "gpu.h"
#include "top.h"

enum top_meter {
	METER_TIME,	/* has no counters: only time, flags and cycles */
	METER_ACTIVE,
	METER_READ,
	METER_WRITTEN,
	METER_EXTRAS,
	METER_CLOCK,
	METER_CORES,
	METER_FIRST_UNIT,
	NR_METERS = METER_FIRST_UNIT + TOP_MAX_UNITS,
};

/* How much a session counts beside the user's own choice. Each has all of those before it. */
enum top_scope {
	SCOPE_MAIN,
	SCOPE_UNITS,
	SCOPE_READING,
};

/* Starts as zeros. Each figure has its own decoder, since a stream may lack any of them. */
struct top_meters {
	struct hwcpc_decoder *decoders[NR_METERS];
	struct hwcpc_reading *reading;
	double top_hz;
	double told_hz;		/* by the last event; 0 if there was none */
	uint64_t clocked_ns;	/* the time of this interval's samples in which the clock ran */
};

/* Selects what a session has to count. */
int top_meters_select(struct gpu *gpu, const struct words *extras, enum top_scope scope);

int top_meters_open(struct top_meters *meters, const struct gpu *gpu,
		    const struct hwcpc_reader *reader, const struct words *extras);
void top_meters_close(struct top_meters *meters);

void top_meters_add(struct top_meters *meters, struct hwcpc_span span);

/* Puts the figures of all that was added in @frame, and begins the next interval. */
void top_meters_take(struct top_meters *meters, struct top_frame *frame);

#endif
