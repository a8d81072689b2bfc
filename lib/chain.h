/* SPDX-License-Identifier: MIT */
/* Lists that any member can leave in one step. Not every C library has <sys/queue.h>. */
#ifndef HWCPC_CHAIN_H
#define HWCPC_CHAIN_H

#include <stddef.h>

struct hwcpc_link {
	struct hwcpc_link *older;
	struct hwcpc_link *newer;
};

/* Starts as zeros. */
struct hwcpc_chain {
	struct hwcpc_link *oldest;
	struct hwcpc_link *newest;
};

#define hwcpc_linked(link, type, member) ((type *)(void *)((char *)(link) - offsetof(type, member)))

static inline void hwcpc_chain_add(struct hwcpc_chain *chain, struct hwcpc_link *link)
{
	*link = (struct hwcpc_link){ .older = chain->newest };
	*(link->older ? &link->older->newer : &chain->oldest) = link;
	chain->newest = link;
}

static inline void hwcpc_chain_remove(struct hwcpc_chain *chain, const struct hwcpc_link *link)
{
	*(link->older ? &link->older->newer : &chain->oldest) = link->newer;
	*(link->newer ? &link->newer->older : &chain->newest) = link->older;
}

#endif
