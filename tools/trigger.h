/* SPDX-License-Identifier: MIT */
/* What a flight recorder waits for. */
#ifndef TOOLS_TRIGGER_H
#define TOOLS_TRIGGER_H

#include "gpu.h"
#include "tracing.h"

#define MAX_CONDITIONS 16

struct condition {
	const char *text;	/* as it was given */
	char *metric;		/* "NAME=EQUATION" */
	/* It holds from one to the other, both included. */
	double lowest;
	double highest;
};

/* The first trigger to have fired. */
struct cause {
	uint64_t time_ns;	/* 0 if none has */
	char name[256];
	char detail[64];
};

/* Starts as zeros, and is released whether or not anything succeeds. */
struct triggers {
	struct condition conditions[MAX_CONDITIONS];
	size_t nr_conditions;
	struct hwcpc_decoder *decoder;	/* a column for each condition */
	bool after_failure;		/* the last sample's dump failed */
	struct cause cause;
};

/* Marks and tracepoints are added to @tracing. */
int triggers_add(struct triggers *triggers, const char *text, struct tracing *tracing);
void triggers_release(struct triggers *triggers);

/* Sees to it that the counters of the conditions are recorded. */
int triggers_select(const struct triggers *triggers, struct gpu *gpu);
int triggers_compile(struct triggers *triggers, const struct hwcpc_view *view,
		     const struct hwcpc_reader *reader);

/* Makes SIGUSR1 a trigger. */
void triggers_catch_signal(void);

/* Each becomes the cause if it fired, and was the first to. */
int triggers_check_conditions(struct triggers *triggers, struct hwcpc_span records);
void triggers_check_marks(struct triggers *triggers, struct hwcpc_span records);
void triggers_check_signal(struct triggers *triggers);
void triggers_check_tracer(struct triggers *triggers, struct hwcpc_tracer *tracer);

#endif
