/* SPDX-License-Identifier: MIT */
/* Requests to hwcpc's netlink family, made without the library. */
#ifndef FAMILY_H
#define FAMILY_H

#include <linux/genetlink.h>
#include <sys/socket.h>

#include <linux/hwcpc_netlink.h>

struct family_request {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	struct nlattr attribute;
	char value[8];
};

/* A socket that does not block. */
int family_socket(void);

/* Looks the family up for the functions below. Returns 0, or -ENOENT if the module is not loaded. */
int family_find(void);

struct family_request family_request(int command);

/* These give the first reply's error, or 1 if that is no error message. */
int family_send(int fd, struct family_request request);
int family_ask(int fd, int command);

/* How many of the family's messages were waiting. */
int family_drain(int fd);

#endif
