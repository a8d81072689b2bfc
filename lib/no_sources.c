// SPDX-License-Identifier: MIT
/* Takes the place of all that needs Linux, in a build that only reads captures. */
#include <errno.h>

#include <hwcpc.h>

#include "error.h"

static int refuse(void)
{
	return hwcpc_fail(ENODEV,
			  "this build only reads captures: to sample a GPU, build for Linux or Android with HWCPC_SOURCES=ON");
}

int hwcpc_gpu_query(unsigned int index, struct hwcpc_gpu_info *gpu)
{
	return refuse();
}

int hwcpc_gpu_query_properties(unsigned int index, struct hwcpc_gpu_properties *properties)
{
	return refuse();
}

int hwcpc_session_open(struct hwcpc_session **session, const struct hwcpc_session_options *options)
{
	return refuse();
}

void hwcpc_session_close(struct hwcpc_session *session)
{
}

struct hwcpc_reader *hwcpc_session_reader(struct hwcpc_session *session)
{
	refuse();
	return NULL;
}

int hwcpc_session_sample(struct hwcpc_session *session)
{
	return refuse();
}

int hwcpc_session_stop(struct hwcpc_session *session)
{
	return refuse();
}

int hwcpc_session_stats(struct hwcpc_session *session, struct hwcpc_stats *stats)
{
	return refuse();
}
