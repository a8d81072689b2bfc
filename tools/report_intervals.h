/* SPDX-License-Identifier: MIT */
/* What --interval adds to a report: its rows, which are written as they come. */
#ifndef TOOLS_REPORT_INTERVALS_H
#define TOOLS_REPORT_INTERVALS_H

#include "capture.h"

struct intervals;

/* Close it whether or not this succeeds. @named says that the user chose the counters. */
int intervals_open(struct intervals **result, struct capture *capture, bool as_json, bool named);
void intervals_close(struct intervals *intervals);

int intervals_add(struct intervals *intervals, struct hwcpc_span span);

/* Returns the document, still open, which has the capture's start and the rows. */
struct json json_intervals(struct intervals *intervals);

#endif
