/* SPDX-License-Identifier: MIT */
/* Another tool's dump of a Mali's counters, as a line of JSON. */
#ifndef TOOLS_RAW_DUMP_H
#define TOOLS_RAW_DUMP_H

#include <cjson/cJSON.h>

#include <hwcpc.h>

#define RAW_MAX_SLOTS	128
#define RAW_MAX_BLOCKS	(2 + 2 * HWCPC_MAX_INSTANCES)

struct raw_dump {
	struct hwcpc_gpu_info gpu;
	uint64_t duration_ns;
	uint64_t values[RAW_MAX_BLOCKS * RAW_MAX_SLOTS];	/* as struct hwcpc_raw_dump has them */
	char fault[256];
};

/* Returns false, with the cause in @dump->fault, if @object is not a whole dump. */
bool raw_dump_parse(struct raw_dump *dump, const cJSON *object);

#endif
