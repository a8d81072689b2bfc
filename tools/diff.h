/* SPDX-License-Identifier: MIT */
/* What the parts of hwcpc diff share. */
#ifndef TOOLS_DIFF_H
#define TOOLS_DIFF_H

#include <math.h>

#include "capture.h"
#include "diff_noise.h"
#include "name_set.h"

enum { BASE, NEW, NR_SIDES };

enum per {
	PER_TOTAL,
	PER_SECOND,
	PER_REGION,
};

struct side {
	struct capture capture;
	struct name_set recorded;	/* the columns of the capture's own decoder */
	/* These have the same columns. */
	struct hwcpc_decoder *decoder;	/* of runs and regions */
	struct hwcpc_decoder *whole;
	struct name_set columns;
	struct spread *spreads;		/* for each column */
	struct spread duration_ns;	/* of a run, or per region of a region */
	uint64_t nr_runs;
	uint64_t nr_regions;
	char *region;			/* their name */
	char *doubt;			/* why it cannot be judged, or NULL */
};

/* A counter that is wanted. */
struct line {
	const char *name;
	char *request;			/* its name or, of a metric, its definition */
	bool is_metric;
	bool required;			/* it was asked for by name */
	bool on[NR_SIDES];		/* whether each capture can give it */

	/* The rest is set only if both can. */
	const char *unit;
	bool is_rate;			/* it has been divided by time */
	const struct spread *spreads[NR_SIDES];
	double change;			/* NaN if either side has no value */
	double margin;
};

/* A limit on one line. */
struct check {
	size_t line;
	bool below;
	bool in_points;
	double limit;			/* not negative */
	enum verdict verdict;
	const char *reason;		/* why it cannot be judged */
};

struct diff {
	enum per per;
	const char *region;		/* NULL for the only name that there is */
	struct side sides[NR_SIDES];
	struct line *lines;
	size_t nr_lines;
	struct name_set names;		/* of the lines */
	struct check *checks;
	size_t nr_checks;
	enum verdict verdict;
	const char *reason;		/* why it cannot be judged */
};

static inline bool is_compared(const struct line *line)
{
	return line->on[BASE] && line->on[NEW];
}

/* The change as a percentage of the base. Infinite from a base of zero. */
static inline double percent_of_base(const struct line *line, double amount)
{
	return amount == 0 ? 0 : 100 * amount / fabs(line->spreads[BASE]->mean);
}

/* diff.c: its options */

/* The region's name stays in @text. */
int parse_per(struct diff *diff, char *text);
/* Leaves the name in @item. */
int parse_limit(char *item, struct check *check);

/* diff_lines.c: which counters are compared */

/* Takes the next item off a list with commas, without its spaces; NULL at the end. */
char *take_item(char **list);
char *trim(char *text);

void name_columns(struct name_set *names, const struct hwcpc_decoder *decoder);

bool is_same_product(const struct diff *diff);

/* Adds the lines that @item names. With @check, adds a copy of that for each. */
int diff_want(struct diff *diff, const char *item, const struct check *check);
/* Adds all that either side recorded and, where they differ, the portable counters. */
void diff_want_recorded(struct diff *diff);

/* Opens each side's decoders. */
int diff_compile(struct diff *diff);
/* The column of @line in them. */
size_t side_column(const struct side *side, const struct line *line);

/* diff_side.c */

/* Reads a capture to its end. Whatever makes its values unsound is left in its doubt. */
int side_read(struct side *side, enum per per, const char *region);

/* diff_output.c */

void diff_print(const struct diff *diff);
void diff_print_json(const struct diff *diff);
/* Says on standard error why it cannot be judged. */
void diff_explain(const struct diff *diff);

#endif
