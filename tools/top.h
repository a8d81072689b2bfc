/* SPDX-License-Identifier: MIT */
/* What "hwcpc top" shows: a feed makes a frame of each interval, and the screen draws it. */
#ifndef TOOLS_TOP_H
#define TOOLS_TOP_H

#include <hwcpc.h>

#define TOP_MAX_UNITS		12
#define TOP_MAX_EXTRAS		64
#define TOP_MAX_PROCESSES	64
#define TOP_HISTORY		512

enum top_state {
	TOP_WAITING,	/* for the first interval */
	TOP_BUSY,
	TOP_IDLE,
	TOP_OFF,
	TOP_FAILED,
};

/* Here and below, NaN is "no value". */
struct top_gauge {
	char label[48];
	const char *unit;	/* NULL for a percentage */
	bool is_rate;		/* of @unit a second */
	double value;
};

struct top_process {
	const char *name;
	uint32_t pid;
	double share;		/* of the interval, in percent */
	double jobs_per_s;
	uint64_t total_ns;
};

struct top_point {
	enum top_state state;
	uint64_t begin_ns;
	double load;
	double bytes_per_s;
};

struct top_frame {
	uint64_t number;	/* from 1; its point in @history is the one before, in a ring */
	uint64_t begin_ns;
	uint64_t end_ns;
	uint64_t elapsed_ns;
	enum top_state state;
	const char *caution;	/* may be NULL */
	char reading[160];	/* may be empty */
	double load;
	bool of_top_clock;	/* the driver counts no cycles to set the load against */
	double clock_hz;
	double read_per_s;
	double written_per_s;
	size_t nr_cores, nr_units, nr_extras, nr_processes;
	struct top_gauge cores[HWCPC_MAX_INSTANCES];
	struct top_gauge units[TOP_MAX_UNITS];
	struct top_gauge extras[TOP_MAX_EXTRAS];
	struct top_process processes[TOP_MAX_PROCESSES];	/* the busiest first */
	const char *why_no_processes;	/* NULL if the driver tells of them */
	struct top_point history[TOP_HISTORY];
};

struct top_view {
	const char *gpu_name;
	const char *source;	/* the GPU's node, or the capture */
	const char *ending;	/* how the capture ended; NULL until it has */
	uint64_t delay_ns;
	bool is_replay;
	bool paused;
	bool shows_help;
	bool is_last;		/* it stays on the terminal, where keys would mislead */
	struct top_frame frame;
};

void top_draw(const struct top_view *view);

#endif
