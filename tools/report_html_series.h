/* SPDX-License-Identifier: MIT */
/*
 * A decoder's columns over time, in a fixed room. Counts become rates. When the room is full,
 * neighbouring buckets are merged, and each keeps its lowest and highest value, and the mean
 * height of its line.
 */
#ifndef TOOLS_REPORT_HTML_SERIES_H
#define TOOLS_REPORT_HTML_SERIES_H

#include "capture.h"

struct series;

/* Its JSON takes up to @bytes. Only the GPU's samples are merged for --interval. */
struct series *series_open(struct capture *capture, struct hwcpc_decoder *decoder, size_t bytes);
void series_close(struct series *series);

/* Fails as the library does. */
int series_add(struct series *series, struct hwcpc_span span);

/* Members of the open object, which page/data.js reads. Nothing may be added afterwards. */
void json_series(struct json *json, struct series *series);

#endif
