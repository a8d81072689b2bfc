/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HWCPC_DEVICE_H
#define HWCPC_DEVICE_H

#include <linux/fs.h>

extern const struct file_operations hwcpc_fops;

#endif
