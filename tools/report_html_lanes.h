/* SPDX-License-Identifier: MIT */
/*
 * A capture's events as slices in lanes, in a fixed room: a lane for each process's jobs, and for
 * each name of a region, span or mark. When the room is full, slices that begin close together
 * are merged.
 */
#ifndef TOOLS_REPORT_HTML_LANES_H
#define TOOLS_REPORT_HTML_LANES_H

#include "capture.h"

struct lanes;

struct lanes *lanes_open(const struct capture *capture);
void lanes_close(struct lanes *lanes);

void lanes_add(struct lanes *lanes, struct hwcpc_span span);

/* Members of the open object, which page/timeline.js reads. Nothing may be added afterwards. */
void json_lanes(struct json *json, struct lanes *lanes);

#endif
