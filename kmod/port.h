/* SPDX-License-Identifier: GPL-2.0 */
/* The port in the kernel: a thread that has user memory calls the driver's file operations. */
#ifndef HWCPC_KMOD_PORT_H
#define HWCPC_KMOD_PORT_H

#include <linux/types.h>

#include "source/port.h"
#include "source/source.h"

struct hwcpc_port {
	unsigned long scratch;
	dev_t claimed;		/* the only device that may be opened */

	/* Hand-over: the memory, and the descriptors, are a program's. */
	bool lent;
	struct file *handed;	/* until the source opens it */
	int lent_fd;		/* that an ioctl made, for the program to map and close; or -1 */
	u64 lent_mapping;
};

struct hwcpc_file {
	struct hwcpc_port *port;
	struct file *file;
	unsigned long address;
	size_t mapped_bytes;
};

/* Keeps the calling process's address space for the threads, which have none of their own. */
int hwcpc_port_init(void);
void hwcpc_port_exit(void);
bool hwcpc_port_holds(const struct mm_struct *mm);

/* Takes the caller's GPU, once it is known to be one, and names its source in @node. */
int hwcpc_port_accept(struct hwcpc_port *port, const struct hwcpc_hand_over *arg,
		      struct hwcpc_node *node, char *message);

/* Whether the GPU's driver is waiting to be unbound. The port's thread answers. */
bool hwcpc_port_is_revoked(const struct hwcpc_port *port);

/* A kernel thread may use @port between these. */
int hwcpc_port_enter(struct hwcpc_port *port);
void hwcpc_port_leave(struct hwcpc_port *port);

/* Finds the number of the character device at @path. */
int hwcpc_port_device_number(const char *path, dev_t *number);

/* Between port.c and port_self.c, which holds all that Android's kernels do not export. */
int hwcpc_self_enter(struct hwcpc_port *port);
void hwcpc_self_leave(struct hwcpc_port *port);
struct file *hwcpc_self_open(const char *path);
void hwcpc_self_close_fd(int fd);
int hwcpc_self_map(struct hwcpc_file *file, size_t bytes);
/* Unmaps and flushes, and leaves the last reference to the caller. */
void hwcpc_self_close(struct hwcpc_file *file);

#endif
