// SPDX-License-Identifier: MIT
/* The module's generic netlink family. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include <hwcpc/monitor.h>

#include "error.h"
#include "source/port.h"

#define LAST_ATTRIBUTE HWCPC_ATTR_FAILURES

/* Room for the ends of all sessions at once, and more; the kernel may allow less. */
#define QUEUE_BYTES (1 << 20)

/* All that a message can say. */
struct message {
	struct hwcpc_notification notification;
	struct hwcpc_listed_session session;
	struct hwcpc_listed_gpu gpu;
	struct hwcpc_stats stats;
};

struct list {
	size_t count;
	struct message entries[HWCPC_MAX_SESSIONS];
};

struct hwcpc_monitor {
	/* Two, so that a notification never comes in the middle of a list. */
	struct nl_sock *requests, *notifications;
	int family;
	bool subscribed, overflowed, unloaded;
	struct message last;
	struct list gpus, sessions;
};

#define FIELD(attribute, member, text) { \
	HWCPC_ATTR_##attribute, offsetof(struct message, member), \
	sizeof(((struct message *)0)->member) - (text) }
#define VALUE(attribute, member)	FIELD(attribute, member, 0)
#define TEXT(attribute, member)		FIELD(attribute, member, 1)

static const struct {
	enum hwcpc_attribute attribute;
	size_t offset, bytes;
} fields[] = {
	VALUE(TIME_NS, notification.time_ns),
	VALUE(GPU_INDEX, gpu.index),
	VALUE(GPU_DRIVER, gpu.driver),
	TEXT(GPU_NODE, gpu.node),
	TEXT(GPU_DEVICE, gpu.device),
	VALUE(SESSION_ID, session.id),
	VALUE(OWNER_PID, session.pid),
	VALUE(OWNER_UID, session.uid),
	TEXT(OWNER_NAME, session.name),
	VALUE(MODE, session.mode),
	VALUE(PATH, session.path),
	VALUE(PERIOD_NS, session.period_ns),
	VALUE(COUNTERS, session.counters),
	VALUE(RING_BYTES, session.ring_bytes),
	VALUE(AGE_NS, session.age_ns),
	VALUE(STUCK_NS, session.stuck_ns),
	VALUE(STATS, stats),
	VALUE(CAUSE, notification.cause),
	VALUE(ERROR, notification.error),
	TEXT(MESSAGE, notification.message),
	VALUE(FAILURES, notification.failures),
};

static int parse(struct message *message, struct nlmsghdr *header)
{
	struct nlattr *attributes[LAST_ATTRIBUTE + 1];
	int err = genlmsg_parse(header, 0, attributes, LAST_ATTRIBUTE, NULL);

	if (err)
		return err;
	memset(message, 0, sizeof(*message));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		nla_memcpy((char *)message + fields[i].offset, attributes[fields[i].attribute],
			   fields[i].bytes);
	message->session.perf = attributes[HWCPC_ATTR_PERF];
	message->session.gpu = &message->gpu;
	message->session.stats = &message->stats;
	message->notification.kind = genlmsg_hdr(header)->cmd;
	if (attributes[HWCPC_ATTR_GPU_NODE])
		message->notification.gpu = &message->gpu;
	if (attributes[HWCPC_ATTR_SESSION_ID])
		message->notification.session = &message->session;
	return 0;
}

static int unloaded(void)
{
	return hwcpc_fail(ENODEV, "the hwcpc module was unloaded");
}

/* @err is one of libnl's. */
static int failure(int err)
{
	switch (err) {
	case -NLE_PERM:
		return hwcpc_fail(EPERM,
				  "no permission to list or watch sessions: this needs CAP_PERFMON, so run it as root");
	case -NLE_OBJ_NOTFOUND:
		return unloaded();
	default:
		return hwcpc_fail(err == -NLE_NOMEM ? ENOMEM : EIO, "netlink: %s", nl_geterror(err));
	}
}

static int connect_socket(struct nl_sock **socket)
{
	*socket = nl_socket_alloc();
	if (!*socket)
		return -NLE_NOMEM;
	return genl_connect(*socket);
}

int hwcpc_monitor_open(struct hwcpc_monitor **out)
{
	struct hwcpc_monitor *monitor = calloc(1, sizeof(*monitor));
	int err;

	*out = NULL;
	if (!monitor)
		return failure(-NLE_NOMEM);
	err = connect_socket(&monitor->requests) ?: connect_socket(&monitor->notifications);
	monitor->family = err ?: genl_ctrl_resolve(monitor->requests, HWCPC_GENL_NAME);
	err = monitor->family;
	if (err >= 0) {
		*out = monitor;
		return 0;
	}
	hwcpc_monitor_close(monitor);
	if (err != -NLE_OBJ_NOTFOUND)
		return failure(err);
	return hwcpc_fail(ENOENT, "the hwcpc module is not loaded: load it with 'sudo insmod hwcpc.ko' or 'sudo modprobe hwcpc'");
}

void hwcpc_monitor_close(struct hwcpc_monitor *monitor)
{
	if (!monitor)
		return;
	nl_socket_free(monitor->requests);
	nl_socket_free(monitor->notifications);
	free(monitor);
}

static int add_entry(struct nl_msg *part, void *argument)
{
	struct list *list = argument;

	/* There can be more only if sessions end and start while they are being listed. */
	if (list->count < ARRAY_SIZE(list->entries) &&
	    !parse(&list->entries[list->count], nlmsg_hdr(part)))
		list->count++;
	return NL_OK;
}

static int fetch(struct hwcpc_monitor *monitor, enum hwcpc_command command, struct list *list)
{
	int err;

	list->count = 0;
	nl_socket_modify_cb(monitor->requests, NL_CB_VALID, NL_CB_CUSTOM, add_entry, list);
	err = genl_send_simple(monitor->requests, monitor->family, command, HWCPC_GENL_VERSION,
			       NLM_F_DUMP);
	if (err >= 0)
		err = nl_recvmsgs_default(monitor->requests);
	return err < 0 ? failure(err) : 0;
}

int hwcpc_monitor_list(struct hwcpc_monitor *monitor)
{
	return fetch(monitor, HWCPC_CMD_GET_GPUS, &monitor->gpus) ?:
	       fetch(monitor, HWCPC_CMD_GET_SESSIONS, &monitor->sessions);
}

const struct hwcpc_listed_gpu *hwcpc_monitor_gpu(const struct hwcpc_monitor *monitor, size_t index)
{
	return index < monitor->gpus.count ? &monitor->gpus.entries[index].gpu : NULL;
}

const struct hwcpc_listed_session *hwcpc_monitor_session(const struct hwcpc_monitor *monitor,
							 size_t index)
{
	return index < monitor->sessions.count ? &monitor->sessions.entries[index].session : NULL;
}

int hwcpc_monitor_subscribe(struct hwcpc_monitor *monitor)
{
	struct nl_sock *socket = monitor->notifications;
	int err;

	if (monitor->subscribed)
		return 0;
	/* With no acknowledgement to overtake, all that is queued is a refusal or notifications. */
	nl_socket_disable_auto_ack(socket);
	err = nl_socket_set_buffer_size(socket, QUEUE_BYTES, 0) ?: nl_socket_set_nonblocking(socket);
	if (!err)
		err = genl_send_simple(socket, monitor->family, HWCPC_CMD_SUBSCRIBE,
				       HWCPC_GENL_VERSION, 0);
	if (err < 0)
		return failure(err);

	/* The module has answered by the time that the request is sent. */
	struct nlmsghdr first = { 0 };

	recv(hwcpc_monitor_fd(monitor), &first, sizeof(first), MSG_PEEK);
	monitor->subscribed = first.nlmsg_type != NLMSG_ERROR;
	if (monitor->subscribed)
		return 0;
	err = nl_recvmsgs_default(socket);
	if (err != -NLE_BUSY)
		return failure(err);
	return hwcpc_fail(EBUSY, "%d programs are watching the sessions, which is the most",
			  HWCPC_MAX_SUBSCRIBERS);
}

int hwcpc_monitor_fd(const struct hwcpc_monitor *monitor)
{
	return nl_socket_get_fd(monitor->notifications);
}

static int note_loss(struct hwcpc_monitor *monitor)
{
	monitor->overflowed = true;
	monitor->last.notification = (struct hwcpc_notification){
		.kind = HWCPC_NOTIFICATIONS_LOST,
		.time_ns = hwcpc_port_now_ns(),
	};
	return 1;
}

/* The module's farewell may be among what was lost. A module that is loaded anew has another id. */
static int check_after_loss(struct hwcpc_monitor *monitor)
{
	if (monitor->overflowed)
		monitor->unloaded = genl_ctrl_resolve(monitor->requests, HWCPC_GENL_NAME) !=
				    monitor->family;
	monitor->overflowed = false;
	return monitor->unloaded ? unloaded() : 0;
}

/* Returns 1 with a notification in monitor->last, or 0 if none is waiting. */
static int receive(struct hwcpc_monitor *monitor)
{
	while (!monitor->unloaded) {
		struct sockaddr_nl sender;
		unsigned char *buffer = NULL;
		int bytes = nl_recv(monitor->notifications, &sender, &buffer, NULL);
		struct nlmsghdr *header = (struct nlmsghdr *)buffer;
		bool taken;

		if (bytes == -NLE_NOMEM && errno == ENOBUFS)
			return note_loss(monitor);
		if (!bytes || bytes == -NLE_AGAIN)
			return check_after_loss(monitor);
		if (bytes < 0)
			return failure(bytes);
		/* A process with CAP_NET_ADMIN can write to this socket too. */
		taken = !sender.nl_pid && nlmsg_ok(header, bytes) && !parse(&monitor->last, header);
		free(buffer);
		if (taken && monitor->last.notification.kind != HWCPC_CMD_UNLOADED)
			return 1;
		monitor->unloaded = taken;
	}
	return unloaded();
}

int hwcpc_monitor_read(struct hwcpc_monitor *monitor,
		       const struct hwcpc_notification **notification, int64_t timeout_ns)
{
	struct pollfd ready = { .fd = hwcpc_monitor_fd(monitor), .events = POLLIN };
	uint64_t began_ns = hwcpc_port_now_ns();
	int result;

	if (!monitor->subscribed)
		return hwcpc_fail(EINVAL, "the monitor has not subscribed");
	*notification = &monitor->last.notification;
	while (!(result = receive(monitor))) {
		uint64_t waited_ns = hwcpc_port_now_ns() - began_ns, left_ns = timeout_ns - waited_ns;
		struct timespec left = { left_ns / HWCPC_SECOND, left_ns % HWCPC_SECOND };

		if (waited_ns >= (uint64_t)timeout_ns)
			return 0;
		if (ppoll(&ready, 1, timeout_ns < 0 ? NULL : &left, NULL) < 0)
			return hwcpc_fail(errno, "cannot wait for notifications: %s", strerror(errno));
	}
	return result;
}
