/* SPDX-License-Identifier: MIT */
/* With no module, marks reach a session through a socket. */
#ifndef HWCPC_SESSION_MARKS_H
#define HWCPC_SESSION_MARKS_H

#include "source/journal.h"

struct hwcpc_mark_socket;

/*
 * Returns the end to write to, which is the caller's to close. A thread calls @on_mark with each
 * mark, less its time. The writer waits until the descriptor that it sent along is closed.
 */
int hwcpc_mark_socket_open(struct hwcpc_mark_socket **out,
			   void (*on_mark)(void *data, struct hwcpc_event *event), void *data);
void hwcpc_mark_socket_close(struct hwcpc_mark_socket *marks);

#endif
