/* SPDX-License-Identifier: MIT */
/* How `sessions` and `monitor` describe what the module lists. */
#ifndef TOOLS_LISTING_H
#define TOOLS_LISTING_H

#include <hwcpc/monitor.h>

#include "json.h"
#include "quantity.h"

void json_listed_gpu(struct json *json, const char *key, const struct hwcpc_listed_gpu *gpu);
void json_listed_session(struct json *json, const char *key,
			 const struct hwcpc_listed_session *session);

/* As "GPU 0 (kbase at /dev/mali0, device fb000000.gpu)", with no line end. */
void print_listed_gpu(const struct hwcpc_listed_gpu *gpu);

/* As "1 kHz" or "on demand". */
struct shown show_pace(const struct hwcpc_listed_session *session);

#endif
