// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: its requests, and who may make them. */
#include <linux/module.h>
#include <linux/user_namespace.h>
#include <net/sock.h>

#include "netlink.h"
#include "netlink_parts.h"

static bool opener_has(const struct file *file, int capability)
{
#ifdef HWCPC_ANDROID
	/* file_ns_capable() is not exported. Only the initial namespace has no parent. */
	return !file->f_cred->user_ns->parent && cap_raised(file->f_cred->cap_effective, capability);
#else
	return file_ns_capable(file, &init_user_ns, capability);
#endif
}

/*
 * A privileged program can be led to write to another's socket. netlink_capable() passes over the
 * opener whenever the sender names a destination.
 */
static int admit(const struct sk_buff *request, const struct nlmsghdr *header)
{
	const struct file *file = NETLINK_CB(request).sk->sk_socket->file;

	if (!file || !perfmon_capable() ||
	    !(opener_has(file, CAP_PERFMON) || opener_has(file, CAP_SYS_ADMIN)))
		return -EPERM;
	/* Before 6.1 the attributes of a request that has no policy are ignored. */
	return nlmsg_len(header) == GENL_HDRLEN ? 0 : -EINVAL;
}

static int start_dump(struct netlink_callback *dump)
{
	return admit(dump->skb, dump->nlh);
}

static int subscribe(struct sk_buff *request, struct genl_info *info)
{
	int err = admit(request, info->nlhdr) ?: hwcpc_subscribe(NETLINK_CB(request).sk);

	if (!err)
		hwcpc_sessions_watch();
	return err;
}

static const struct genl_ops requests[] = {
	{ .cmd = HWCPC_CMD_GET_GPUS, .start = start_dump, .dumpit = hwcpc_gpus_dump },
	{ .cmd = HWCPC_CMD_GET_SESSIONS, .start = start_dump, .dumpit = hwcpc_sessions_dump },
	{ .cmd = HWCPC_CMD_SUBSCRIBE, .doit = subscribe },
};

struct genl_family hwcpc_family = {
	.name = HWCPC_GENL_NAME,
	.version = HWCPC_GENL_VERSION,
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = requests,
	.n_ops = ARRAY_SIZE(requests),
};

bool hwcpc_dump_one(struct sk_buff *skb, struct netlink_callback *dump, hwcpc_put_fn put,
		    void *object)
{
	const struct genlmsghdr *request = nlmsg_data(dump->nlh);
	void *header = genlmsg_put(skb, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
				   &hwcpc_family, NLM_F_MULTI, request->cmd);

	if (!header || put(skb, object)) {
		genlmsg_cancel(skb, header);
		return false;
	}
	genlmsg_end(skb, header);
	return true;
}

int hwcpc_netlink_init(void)
{
	int err = hwcpc_subscribers_init();

	if (err)
		return err;
	err = hwcpc_gpus_init();
	if (err)
		goto exit_subscribers;
	err = genl_register_family(&hwcpc_family);
	if (err)
		goto exit_gpus;
	return 0;

exit_gpus:
	hwcpc_gpus_exit();
exit_subscribers:
	hwcpc_subscribers_exit();
	return err;
}

void hwcpc_netlink_exit(void)
{
	genl_unregister_family(&hwcpc_family);
	hwcpc_gpus_exit();
	hwcpc_sessions_exit();
	hwcpc_notify(HWCPC_CMD_UNLOADED, NULL, NULL);
	hwcpc_subscribers_exit();
}
