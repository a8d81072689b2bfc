// SPDX-License-Identifier: GPL-2.0
/*
 * The sockets that get notifications.
 *
 * Anybody can join a multicast group. A port id is no safer: a closing socket gives up its id
 * before NETLINK_URELEASE is sent, and netlink_unicast() would then find whoever took it. So a
 * subscriber is the socket itself, held by a reference, and messages go straight to its queue.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/mutex.h>
#include <net/sock.h>

#include "netlink_parts.h"

/* The largest is a session's end, with its message. */
#define NOTIFICATION_BYTES (512 + HWCPC_MESSAGE_BYTES)

static DEFINE_MUTEX(lock);
static struct sock *subscribers[HWCPC_MAX_SUBSCRIBERS];
static unsigned int nr_subscribers;

bool hwcpc_has_subscribers(void)
{
	return READ_ONCE(nr_subscribers);
}

int hwcpc_subscribe(struct sock *sk)
{
	unsigned int i = 0;

	mutex_lock(&lock);
	while (i < nr_subscribers && subscribers[i] != sk)
		i++;
	if (i == nr_subscribers && i < HWCPC_MAX_SUBSCRIBERS) {
		sock_hold(sk);
		subscribers[i] = sk;
		WRITE_ONCE(nr_subscribers, i + 1);
	}
	mutex_unlock(&lock);
	if (i < HWCPC_MAX_SUBSCRIBERS)
		return 0;
	pr_debug("%d sockets have subscribed, which is the most\n", HWCPC_MAX_SUBSCRIBERS);
	return -EBUSY;
}

static void drop_subscribers(bool only_closed)
{
	unsigned int i, kept = 0;

	mutex_lock(&lock);
	for (i = 0; i < nr_subscribers; i++) {
		if (only_closed && !sock_flag(subscribers[i], SOCK_DEAD))
			subscribers[kept++] = subscribers[i];
		else
			sock_put(subscribers[i]);
	}
	WRITE_ONCE(nr_subscribers, kept);
	mutex_unlock(&lock);
}

static struct sk_buff *compose(enum hwcpc_command command, hwcpc_put_fn put, void *object)
{
	struct sk_buff *skb = genlmsg_new(NOTIFICATION_BYTES, GFP_KERNEL);
	void *header = skb ? genlmsg_put(skb, 0, 0, &hwcpc_family, 0, command) : NULL;

	if (!header || hwcpc_put_u64(skb, HWCPC_ATTR_TIME_NS, ktime_get_raw_ns()) ||
	    (put && put(skb, object))) {
		consume_skb(skb);
		return NULL;
	}
	genlmsg_end(skb, header);
	/* A socket's filter may read from these. */
	skb_reset_network_header(skb);
	skb_reset_mac_header(skb);
	return skb;
}

/* With no @message, or no room for it, the subscriber learns that it has missed something. */
static void deliver(struct sock *sk, struct sk_buff *message)
{
	struct sk_buff *skb = message ? skb_clone(message, GFP_KERNEL) : NULL;
	int err = skb ? sock_queue_rcv_skb(sk, skb) : -ENOMEM;

	if (!err)
		return;
	consume_skb(skb);
	/* Its own filter did not want it. */
	if (err == -EPERM)
		return;
	WRITE_ONCE(sk->sk_err, ENOBUFS);
	sk->sk_error_report(sk);
}

void hwcpc_notify(enum hwcpc_command command, hwcpc_put_fn put, void *object)
{
	struct sk_buff *message;
	unsigned int i;

	if (!hwcpc_has_subscribers())
		return;
	mutex_lock(&lock);
	message = compose(command, put, object);
	for (i = 0; i < nr_subscribers; i++)
		deliver(subscribers[i], message);
	mutex_unlock(&lock);
	consume_skb(message);
}

/* By now the socket is marked dead. */
static int on_release(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *released = data;

	if (event == NETLINK_URELEASE && released->protocol == NETLINK_GENERIC)
		drop_subscribers(true);
	return NOTIFY_DONE;
}

static struct notifier_block release_notifier = { .notifier_call = on_release };

int hwcpc_subscribers_init(void)
{
	return netlink_register_notifier(&release_notifier);
}

void hwcpc_subscribers_exit(void)
{
	netlink_unregister_notifier(&release_notifier);
	drop_subscribers(false);
}
