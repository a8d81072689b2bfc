/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * hwcpc's generic netlink family: what is system-wide.
 *
 * A request has no attributes. It needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace,
 * of both its sender and whoever opened the socket. A reader skips the commands and attributes that
 * it does not know.
 */
#ifndef _UAPI_LINUX_HWCPC_NETLINK_H
#define _UAPI_LINUX_HWCPC_NETLINK_H

#define HWCPC_GENL_NAME		"hwcpc"
#define HWCPC_GENL_VERSION	1

#define HWCPC_MAX_SUBSCRIBERS	64
/* A dump that is this late is stuck, and a session tells of failed dumps no more often. */
#define HWCPC_FAULT_MS		1000

enum hwcpc_command {
	HWCPC_CMD_GET_GPUS = 1,		/* with NLM_F_DUMP: a message for each GPU */
	HWCPC_CMD_GET_SESSIONS = 2,	/* with NLM_F_DUMP: one for each session, by id */
	/*
	 * Sends this socket the notifications until it is closed; there is no multicast group.
	 * EBUSY past HWCPC_MAX_SUBSCRIBERS. A socket that had no room for one gives ENOBUFS.
	 */
	HWCPC_CMD_SUBSCRIBE = 3,

	/* The notifications. Each has HWCPC_ATTR_TIME_NS. */
	HWCPC_CMD_GPU_ARRIVED = 4,	/* a GPU */
	HWCPC_CMD_GPU_LEFT = 5,		/* a GPU, with the index that it had */
	HWCPC_CMD_SESSION_STARTED = 6,	/* a session */
	HWCPC_CMD_SESSION_ENDED = 7,	/* a session, CAUSE, and with an error ERROR and MESSAGE */
	HWCPC_CMD_DUMPS_FAILED = 8,	/* a session, and FAILURES */
	HWCPC_CMD_DUMP_STUCK = 9,	/* a session; once for each such dump */
	HWCPC_CMD_UNLOADED = 10,	/* the module is going, and nothing follows */
};

enum hwcpc_attribute {
	HWCPC_ATTR_PAD = 1,
	HWCPC_ATTR_TIME_NS = 2,		/* u64, on CLOCK_MONOTONIC_RAW */

	/* A GPU. A session has the first three, as they were when it started. */
	HWCPC_ATTR_GPU_INDEX = 3,	/* u32 */
	HWCPC_ATTR_GPU_DRIVER = 4,	/* u32: enum hwcpc_driver */
	HWCPC_ATTR_GPU_NODE = 5,	/* string */
	HWCPC_ATTR_GPU_DEVICE = 6,	/* string: its name on the platform bus */

	/* A session. Its owner is the process that started it, as of then. */
	HWCPC_ATTR_SESSION_ID = 7,	/* u64, from 1; not used again while the module is loaded */
	HWCPC_ATTR_OWNER_PID = 8,	/* u32, in the first pid namespace */
	HWCPC_ATTR_OWNER_UID = 9,	/* u32, effective, in the first user namespace */
	HWCPC_ATTR_OWNER_NAME = 10,	/* string, which need not be valid UTF-8 */
	HWCPC_ATTR_PERF = 11,		/* flag: the perf PMU's, in place of an owner */
	HWCPC_ATTR_MODE = 12,		/* u32: enum hwcpc_mode */
	HWCPC_ATTR_PATH = 13,		/* u32: enum hwcpc_path */
	HWCPC_ATTR_PERIOD_NS = 14,	/* u64; 0 if sampled on demand */
	HWCPC_ATTR_COUNTERS = 15,	/* u32: (block, countable) pairs */
	HWCPC_ATTR_RING_BYTES = 16,	/* u32 */
	HWCPC_ATTR_AGE_NS = 17,		/* u64: since it started */
	HWCPC_ATTR_STUCK_NS = 18,	/* u64: how late its dump is, if that is stuck; else 0 */
	HWCPC_ATTR_STATS = 19,		/* struct hwcpc_stats, which may grow */

	HWCPC_ATTR_CAUSE = 20,		/* u32: enum hwcpc_end_cause */
	HWCPC_ATTR_ERROR = 21,		/* u32: a positive errno */
	HWCPC_ATTR_MESSAGE = 22,	/* string */
	HWCPC_ATTR_FAILURES = 23,	/* u64: dumps that failed since the last such notification */
};

enum hwcpc_end_cause {
	HWCPC_END_STOPPED = 1,		/* by its owner, with a last sample */
	HWCPC_END_CLOSED = 2,		/* its owner closed it, or died */
	HWCPC_END_UNBOUND = 3,		/* the GPU's driver is leaving */
	HWCPC_END_FAILED = 4,
};

#endif /* _UAPI_LINUX_HWCPC_NETLINK_H */
