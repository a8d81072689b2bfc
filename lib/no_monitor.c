// SPDX-License-Identifier: MIT
/* Takes the place of monitor.c in a build without libnl. */
#include <errno.h>

#include <hwcpc/monitor.h>

#include "error.h"

static int refuse(void)
{
	return hwcpc_fail(ENOTSUP,
			  "this build has no netlink: on Linux, install libnl-genl-3-dev and build it again");
}

int hwcpc_monitor_open(struct hwcpc_monitor **monitor)
{
	*monitor = NULL;
	return refuse();
}

void hwcpc_monitor_close(struct hwcpc_monitor *monitor)
{
}

int hwcpc_monitor_list(struct hwcpc_monitor *monitor)
{
	return refuse();
}

const struct hwcpc_listed_gpu *hwcpc_monitor_gpu(const struct hwcpc_monitor *monitor, size_t index)
{
	return NULL;
}

const struct hwcpc_listed_session *hwcpc_monitor_session(const struct hwcpc_monitor *monitor,
							 size_t index)
{
	return NULL;
}

int hwcpc_monitor_subscribe(struct hwcpc_monitor *monitor)
{
	return refuse();
}

int hwcpc_monitor_fd(const struct hwcpc_monitor *monitor)
{
	return refuse();
}

int hwcpc_monitor_read(struct hwcpc_monitor *monitor,
		       const struct hwcpc_notification **notification, int64_t timeout_ns)
{
	return refuse();
}
