/* SPDX-License-Identifier: MIT */
/* Monitors: every GPU and session that the module knows, and what happens to them. */
#ifndef HWCPC_MONITOR_H
#define HWCPC_MONITOR_H

#include <linux/hwcpc_netlink.h>

#include <hwcpc.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hwcpc_monitor;

/* The library owns these three, and may add to their ends. See enum hwcpc_attribute. */
struct hwcpc_listed_gpu {
	uint32_t index;
	uint32_t driver;	/* enum hwcpc_driver */
	char node[32];
	char device[64];	/* empty in a session's */
};

struct hwcpc_listed_session {
	uint64_t id;
	const struct hwcpc_listed_gpu *gpu;
	const struct hwcpc_stats *stats;
	bool perf;		/* it is the perf PMU's, and has no @pid, @uid or @name */
	uint32_t pid, uid;
	char name[16];		/* need not be valid UTF-8 */
	uint32_t mode;		/* enum hwcpc_mode */
	uint32_t path;		/* enum hwcpc_path */
	uint32_t counters;
	uint32_t ring_bytes;
	uint64_t period_ns;
	uint64_t age_ns;
	uint64_t stuck_ns;
};

/* The kind that says that notifications were dropped, since the monitor was read too late. */
#define HWCPC_NOTIFICATIONS_LOST 256

struct hwcpc_notification {
	uint32_t kind;		/* enum hwcpc_command, or HWCPC_NOTIFICATIONS_LOST */
	uint64_t time_ns;	/* on the samples' clock */
	const struct hwcpc_listed_gpu *gpu;		/* NULL if it concerns none */
	const struct hwcpc_listed_session *session;	/* likewise */
	uint64_t failures;
	uint32_t cause;		/* enum hwcpc_end_cause */
	uint32_t error;
	char message[HWCPC_MESSAGE_BYTES];
};

/* ENOENT if no module with netlink is loaded, and ENOTSUP in a build without libnl. */
HWCPC_API int hwcpc_monitor_open(struct hwcpc_monitor **monitor);
HWCPC_API void hwcpc_monitor_close(struct hwcpc_monitor *monitor);

/* Lists the GPUs and sessions as they are now, and disturbs none. EPERM without CAP_PERFMON. */
HWCPC_API int hwcpc_monitor_list(struct hwcpc_monitor *monitor);

/* Entries of the last list, valid until the next; NULL past the end. */
HWCPC_API const struct hwcpc_listed_gpu *hwcpc_monitor_gpu(const struct hwcpc_monitor *monitor,
							   size_t index);
HWCPC_API const struct hwcpc_listed_session *
hwcpc_monitor_session(const struct hwcpc_monitor *monitor, size_t index);

/* Asks for notifications from now on. A list that is taken afterwards leaves no gap. */
HWCPC_API int hwcpc_monitor_subscribe(struct hwcpc_monitor *monitor);

/* When this polls as ready, call hwcpc_monitor_read() until it gives 0. */
HWCPC_API int hwcpc_monitor_fd(const struct hwcpc_monitor *monitor);

/*
 * Returns 1 with a @notification, valid until the next call, or 0 if none came in @timeout_ns: 0
 * does not wait, and a negative value waits for ever. ENODEV once the module has been unloaded, and
 * EINTR after a signal.
 */
HWCPC_API int hwcpc_monitor_read(struct hwcpc_monitor *monitor,
				 const struct hwcpc_notification **notification, int64_t timeout_ns);

#ifdef __cplusplus
}
#endif

#endif /* HWCPC_MONITOR_H */
