// SPDX-License-Identifier: MIT
#include <sys/socket.h>

#include "error.h"
#include "session.h"
#include "session_marks.h"

struct hwcpc_mark_socket {
	int fd;
	pthread_t thread;
	void (*on_mark)(void *data, struct hwcpc_event *event);
	void *data;
};

/* Returns false once the socket has been shut down. */
static bool receive(struct hwcpc_mark_socket *marks)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
	char text[HWCPC_MARK_TEXT_BYTES];
	struct msghdr message = {
		.msg_iov = &(struct iovec){ text, sizeof(text) },
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};
	ssize_t bytes = recvmsg(marks->fd, &message, MSG_CMSG_CLOEXEC);
	struct hwcpc_event event = { 0 };
	const int *sent = NULL, *sent_end = NULL;

	if (bytes < 0)
		return errno == EINTR;
	for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
		if (part->cmsg_type == SCM_CREDENTIALS) {
			event.pid = ((const struct ucred *)CMSG_DATA(part))->pid;
			event.track = event.pid;
		} else if (part->cmsg_type == SCM_RIGHTS) {
			sent = (const int *)CMSG_DATA(part);
			sent_end = (const int *)((char *)part + part->cmsg_len);
		}
	}
	if (!(message.msg_flags & MSG_TRUNC) && !hwcpc_mark_parse(&event, text, bytes))
		marks->on_mark(marks->data, &event);
	while (sent != sent_end)
		close(*sent++);
	/* Even an empty message has credentials. */
	return message.msg_controllen;
}

static void *receive_all(void *marks)
{
	while (receive(marks))
		;
	return NULL;
}

int hwcpc_mark_socket_open(struct hwcpc_mark_socket **out,
			   void (*on_mark)(void *data, struct hwcpc_event *event), void *data)
{
	struct hwcpc_mark_socket *marks = malloc(sizeof(*marks));
	int ends[2], err;

	if (!marks || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
		free(marks);
		return hwcpc_fail(errno, "cannot make a socket for marks: %s", strerror(errno));
	}
	*marks = (struct hwcpc_mark_socket){ .fd = ends[0], .on_mark = on_mark, .data = data };
	setsockopt(marks->fd, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int));
	err = hwcpc_start_thread(&marks->thread, receive_all, marks);
	if (err) {
		close(ends[0]);
		close(ends[1]);
		free(marks);
		return err;
	}
	*out = marks;
	return ends[1];
}

void hwcpc_mark_socket_close(struct hwcpc_mark_socket *marks)
{
	if (!marks)
		return;
	shutdown(marks->fd, SHUT_RDWR);
	pthread_join(marks->thread, NULL);
	close(marks->fd);
	free(marks);
}
