/* SPDX-License-Identifier: MIT */
/* What --by adds to a report. */
#ifndef TOOLS_REPORT_BY_H
#define TOOLS_REPORT_BY_H

#include "rows.h"

struct breakdown;

/* Close it whether or not this succeeds. With @as_json, rows are written as they come. */
int breakdown_open(struct breakdown **result, struct capture *capture, enum hwcpc_by by,
		   bool as_json);
void breakdown_close(struct breakdown *breakdown);

int breakdown_add(struct breakdown *breakdown, struct hwcpc_span span);
int breakdown_finish(struct breakdown *breakdown);

/* Returns the document, still open, which has the capture's start, the rows and the groups. */
struct json json_breakdown(struct breakdown *breakdown);
/* @total is the whole capture's. */
void print_breakdown(struct breakdown *breakdown, const struct hwcpc_batch *total);

#endif
