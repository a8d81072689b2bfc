/* SPDX-License-Identifier: GPL-2.0 */
/* The port in the kernel: a kernel thread calls the driver's file operations. */
#ifndef HWCPC_KMOD_PORT_H
#define HWCPC_KMOD_PORT_H

#include <linux/types.h>

#include "source/port.h"

struct hwcpc_port {
	unsigned long scratch;
	dev_t claimed;		/* the only device that may be opened */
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

/* A kernel thread may use @port between these. */
int hwcpc_port_enter(struct hwcpc_port *port);
void hwcpc_port_leave(struct hwcpc_port *port);

/* The number of the character device at @path, or 0. */
dev_t hwcpc_port_device_number(const char *path);

#endif
