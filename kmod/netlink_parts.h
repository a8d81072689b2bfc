/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the netlink family say to one another. The subscribers' lock is taken last. */
#ifndef HWCPC_NETLINK_PARTS_H
#define HWCPC_NETLINK_PARTS_H

#include <net/genetlink.h>
#include <uapi/linux/hwcpc_netlink.h>

#include "source/source.h"

extern struct genl_family hwcpc_family;

/* Adds the attributes of @object to a message, and returns non-zero if they do not fit. */
typedef int (*hwcpc_put_fn)(struct sk_buff *skb, void *object);

static inline int hwcpc_put_u64(struct sk_buff *skb, enum hwcpc_attribute type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, HWCPC_ATTR_PAD);
}

/* Adds a whole message to a dump, or returns false if there is no room. */
bool hwcpc_dump_one(struct sk_buff *skb, struct netlink_callback *dump, hwcpc_put_fn put,
		    void *object);

int hwcpc_subscribers_init(void);
void hwcpc_subscribers_exit(void);
int hwcpc_subscribe(struct sock *sk);
bool hwcpc_has_subscribers(void);
/* It can sleep, but never waits for a subscriber. @put may be NULL. */
void hwcpc_notify(enum hwcpc_command command, hwcpc_put_fn put, void *object);

int hwcpc_gpus_init(void);
void hwcpc_gpus_exit(void);
int hwcpc_gpus_dump(struct sk_buff *skb, struct netlink_callback *dump);
int hwcpc_put_node(struct sk_buff *skb, const struct hwcpc_node *node);

/* Looks for faults from now on, for as long as there are sessions and subscribers. */
void hwcpc_sessions_watch(void);
void hwcpc_sessions_exit(void);
int hwcpc_sessions_dump(struct sk_buff *skb, struct netlink_callback *dump);

#endif
