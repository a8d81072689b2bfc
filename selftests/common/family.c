// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "family.h"
#include "sim.h"

struct reply {
	struct nlmsghdr header;
	union {
		int error;
		char rest[32 << 10];
	};
};

static int family;

int family_socket(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_GENERIC);

	SIM_CHECK(fd >= 0, "no netlink socket");
	return fd;
}

static int exchange(int fd, const struct family_request *request, struct reply *reply)
{
	const struct sockaddr_nl kernel = { .nl_family = AF_NETLINK };

	SIM_CHECK(sendto(fd, request, request->header.nlmsg_len, 0, (const void *)&kernel,
			 sizeof(kernel)) > 0 && recv(fd, reply, sizeof(*reply), 0) > 0, "no reply");
	return reply->header.nlmsg_type == NLMSG_ERROR ? reply->error : 1;
}

int family_find(void)
{
	const struct family_request request = {
		.header.nlmsg_len = sizeof(request),
		.header.nlmsg_type = GENL_ID_CTRL,
		.header.nlmsg_flags = NLM_F_REQUEST,
		.generic = { .cmd = CTRL_CMD_GETFAMILY, .version = 1 },
		.attribute = { NLA_HDRLEN + sizeof(HWCPC_GENL_NAME), CTRL_ATTR_FAMILY_NAME },
		.value = HWCPC_GENL_NAME,
	};
	const struct nlattr *attribute;
	struct reply reply;
	int fd = family_socket(), result = exchange(fd, &request, &reply);

	close(fd);
	if (result != 1)
		return result;
	attribute = (const void *)(reply.rest + GENL_HDRLEN);
	while (attribute->nla_type != CTRL_ATTR_FAMILY_ID)
		attribute = (const void *)((const char *)attribute + NLA_ALIGN(attribute->nla_len));
	family = *(const uint16_t *)(attribute + 1);
	return 0;
}

struct family_request family_request(int command)
{
	int flags = command == HWCPC_CMD_SUBSCRIBE ? NLM_F_ACK : NLM_F_DUMP;

	SIM_CHECK(family, "the netlink family was not found");
	return (struct family_request){
		.header.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
		.header.nlmsg_type = family,
		.header.nlmsg_flags = NLM_F_REQUEST | flags,
		.generic = { .cmd = command, .version = HWCPC_GENL_VERSION },
	};
}

int family_send(int fd, struct family_request request)
{
	struct reply reply;

	return exchange(fd, &request, &reply);
}

int family_ask(int fd, int command)
{
	return family_send(fd, family_request(command));
}

int family_drain(int fd)
{
	struct reply reply;
	int count = 0;

	while (recv(fd, &reply, sizeof(reply), 0) > 0)
		count += reply.header.nlmsg_type == family;
	return count;
}
