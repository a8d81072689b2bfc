/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The port: all that a source may ask of the place where it runs.
 *
 * A driver takes its arguments from user memory, which in the kernel is not the source's own. So
 * a source never follows an address that it shares with the driver: it copies through the port.
 * Functions return a negative errno value on failure.
 */
#ifndef HWCPC_SOURCE_PORT_H
#define HWCPC_SOURCE_PORT_H

#include "base.h"

#define HWCPC_SCRATCH_BYTES	(24u << 10)	/* holds the largest panfrost dump */
#define HWCPC_MAX_IOCTL_BYTES	64

/* Leads to the driver of the character device with this major and minor number. */
#define HWCPC_DRIVER_LINK	"/sys/dev/char/%u:%u/device/driver"

struct hwcpc_port;
struct hwcpc_file;

/*
 * Returns 0 if a character device is at @node and, unless that is NULL, is bound to @driver;
 * -ENOMEM if that cannot be told now; and otherwise another error.
 */
int hwcpc_port_probe(const char *node, const char *driver);

/* The decimal number with which a file begins, or 0. */
u64 hwcpc_port_read_number(const char *path);

/* Whether drivers take this thread's pointers and longs to be 32 bits wide. */
bool hwcpc_port_is_32bit(void);

/* These two may set @file even if they fail. Close it all the same. */
int hwcpc_port_open(struct hwcpc_port *port, const char *path, struct hwcpc_file **file);
/* Takes over the descriptor that an ioctl returned for an anonymous file called @name. */
int hwcpc_port_adopt(struct hwcpc_port *port, int fd, const char *name, struct hwcpc_file **file);

/* Unmaps and closes @file, which may be NULL. The driver has released it on return. */
void hwcpc_port_close(struct hwcpc_file *file);

/* Passes @arg by the size and direction in @command, or passes 0 if @arg is NULL. */
int hwcpc_port_ioctl(struct hwcpc_file *file, u32 command, void *arg);

/* Passes an argument that lies in the scratch memory already. */
int hwcpc_port_ioctl_at(struct hwcpc_file *file, u32 command, u64 address);

/* Maps the start of @file for reading, once. */
int hwcpc_port_map(struct hwcpc_file *file, size_t bytes, u64 *address);

/* The address of HWCPC_SCRATCH_BYTES for what an ioctl's argument points to. */
u64 hwcpc_port_scratch(struct hwcpc_port *port);

int hwcpc_port_read(void *to, u64 address, size_t bytes);
int hwcpc_port_write(u64 address, const void *from, size_t bytes);

/* CLOCK_MONOTONIC_RAW, which stamps the samples. */
u64 hwcpc_port_now_ns(void);
void hwcpc_port_clocks(struct hwcpc_clocks_record *clocks);

#endif
