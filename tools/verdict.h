/* SPDX-License-Identifier: MIT */
/* The reading of a capture, and its words and JSON. */
#ifndef TOOLS_VERDICT_H
#define TOOLS_VERDICT_H

#include <stdio.h>

#include <hwcpc/reading.h>

#include "capture.h"
#include "runs.h"

/* A reading that, of a capture by 'hwcpc stat', takes only the runs. Starts as zeros. */
struct judge {
	struct hwcpc_reading *reading;	/* NULL if no counter of a GPU is shown */
	struct runs runs;		/* has no owner for any other capture */
};

/* Close it whether or not this succeeds. */
int judge_open(struct judge *judge, const struct capture *capture);
int judge_add(struct judge *judge, struct hwcpc_span span);
/* NULL if there is no reading. */
const struct hwcpc_verdict *judge_total(struct judge *judge);
void judge_close(struct judge *judge);

/* Each takes NULL. The first prints whole lines, and the second the member "reading". */
void print_verdict(FILE *out, const struct hwcpc_verdict *verdict);
void json_verdict(struct json *json, const struct hwcpc_verdict *verdict);

#endif
