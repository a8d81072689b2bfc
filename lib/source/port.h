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

#define HWCPC_SCRATCH_BYTES	8192
#define HWCPC_MAX_IOCTL_BYTES	64

struct hwcpc_port;
struct hwcpc_file;

bool hwcpc_port_exists(const char *path);
int hwcpc_port_open(struct hwcpc_port *port, const char *path, struct hwcpc_file **file);

/* Takes over a descriptor that an ioctl returned, also on failure. */
int hwcpc_port_adopt(struct hwcpc_port *port, int fd, struct hwcpc_file **file);

/* Unmaps and closes @file, which may be NULL. The driver has released it on return. */
void hwcpc_port_close(struct hwcpc_file *file);

/* Passes @arg by the size and direction in @command, or passes 0 if @arg is NULL. */
int hwcpc_port_ioctl(struct hwcpc_file *file, u32 command, void *arg);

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
