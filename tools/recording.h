/* SPDX-License-Identifier: MIT */
/* One run of a session, a tracer, the CPU's counters and a command, into a sink. */
#ifndef TOOLS_RECORDING_H
#define TOOLS_RECORDING_H

#include "clock.h"
#include "conditions.h"
#include "merge.h"
#include "tracing.h"

struct recording_plan {
	const struct hwcpc_view *view;	/* NULL for the CPU's counters alone */
	const struct hwcpc_gpu_info *gpu;
	struct hwcpc_session_options session;
	const struct tracing *tracing;
	uint32_t cpu_set;
	enum hwcpc_cpu_scope cpu_scope;
	uint64_t duration_ns;		/* 0 for no limit */
	const char *output;		/* NULL to write no capture */
	char **command;			/* ends with NULL, and may be empty */
	bool has_runs;			/* as in runs.h */
};

struct recording {
	const struct recording_plan *plan;
	struct hwcpc_session *session;	/* NULL for the CPU's counters alone */
	struct hwcpc_reader *reader;
	struct hwcpc_tracer *tracer;	/* NULL unless one is needed */
	struct hwcpc_cpu_recorder *cpu;	/* NULL for the GPU's alone */
	uint64_t cpu_period_ns;
	uint64_t cpu_due_ns;
	uint64_t started_ns;
	uint64_t started_cpu_ns;
	bool stopped;
	bool shows_progress;
	struct conditions conditions;	/* at the start */
	struct sink sink;
	struct merge merge;
};

/* Starts sampling, after workload_catch_signals(). Close it whether or not this succeeds. */
int recording_open(struct recording *recording, const struct recording_plan *plan);

/* Runs the command, and gives the sink the whole stream. */
int recording_run(struct recording *recording);

/* Prints the closing text, and fails if the stream ended early. */
int recording_summarise(const struct recording *recording);

/* Waits for the command. Returns @status if that is a failure, and otherwise the command's. */
int recording_close(struct recording *recording, int status);

/* The steps of recording_run(), for a caller that writes only part of the stream. */
struct hwcpc_span recording_preamble(const struct recording *recording);
int recording_write_preamble(struct recording *recording, struct hwcpc_span preamble);
int recording_launch(struct recording *recording);
int recording_stop(struct recording *recording);

/* And those of recording_summarise(). */
void recording_print_capture(const struct recording *recording);
void recording_print_samples(const struct recording *recording, const struct hwcpc_reader *reader);
int recording_conclude(const struct recording *recording, const struct hwcpc_summary_record *summary);

#endif
