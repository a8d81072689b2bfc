/* SPDX-License-Identifier: GPL-2.0 */
/* Marks, from programs and from drivers. Each goes to every session that listens. */
#ifndef HWCPC_MARKS_H
#define HWCPC_MARKS_H

#include <linux/list.h>
#include <linux/types.h>

struct hwcpc_sampler;

/* Marks that wait are numbered, and a listener says up to which it has dumped. */
struct hwcpc_listener {
	struct list_head node;
	bool listens;
	bool cuts;		/* marks wait for it */
	bool stuck;		/* but not since one of them waited in vain */
	u32 served;
};

/* The sampler's thread calls these, in order. Leaving waits for the marks under way. */
void hwcpc_marks_join(struct hwcpc_sampler *sampler);
void hwcpc_marks_begin_cuts(struct hwcpc_sampler *sampler);
int hwcpc_marks_serve_cut(struct hwcpc_sampler *sampler);
void hwcpc_marks_leave(struct hwcpc_sampler *sampler);

/* A program's write() to the device. */
ssize_t hwcpc_marks_write(const char __user *from, size_t bytes);

/* A driver's marks. They tell of the kernel's insides, so they reach privileged sessions only. */
void hwcpc_marks_post(unsigned int kind, const char *name);
int hwcpc_marks_post_and_wait(unsigned int kind, const char *name, unsigned int timeout_ms);

#endif
