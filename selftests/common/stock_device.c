// SPDX-License-Identifier: MIT
/* kbase's device node and its power policy. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/hwcpc.h>

#include "stock.h"

#define VERSION_CHECK_JM	0xc0048000u
#define VERSION_CHECK_CSF	0xc0048034u
#define SET_FLAGS		0x40048001u
#define GET_PROPERTIES		0x40108003u
#define INJECT			0x40108020u
#define ENUM_INFO		0xc0108038u

#define MONITOR_ONLY		2
#define PROPERTY_L2_SLICES	15
#define PROPERTY_CORE_MASK	25
#define MAX_ENUM_ITEMS		32

struct enum_item {
	uint16_t type;		/* 0 for a block, and for the end of the list */
	uint16_t version;
	uint32_t padding;
	struct stock_block block;
};

static char former_policy[32], policy_path[PATH_MAX + sizeof("/power_policy")];

/* Each property is a 32-bit key, whose low two bits give the size of the value after it. */
static int read_topology(struct stock_device *device)
{
	char properties[4096];
	struct {
		uint64_t buffer;
		uint32_t bytes, flags;
	} request = { (uintptr_t)properties, sizeof(properties), 0 };
	int bytes = ioctl(device->fd, GET_PROPERTIES, &request);

	for (int at = 0; at < bytes;) {
		uint64_t value = 0;
		uint32_t key;

		memcpy(&key, properties + at, sizeof(key));
		at += sizeof(key);
		memcpy(&value, properties + at, 1 << key % 4);
		at += 1 << key % 4;
		if (key / 4 == PROPERTY_L2_SLICES)
			device->l2_slices = value;
		else if (key / 4 == PROPERTY_CORE_MASK)
			device->core_mask = value;
	}
	return bytes < 0 ? -1 : 0;
}

static int list_blocks(struct stock_device *device)
{
	struct enum_item items[MAX_ENUM_ITEMS] = {};
	struct {
		uint32_t item_bytes, count;
		uint64_t items;
	} info = {};

	device->nr_blocks = 0;
	if (ioctl(device->fd, ENUM_INFO, &info))
		return 0;
	if (info.item_bytes != sizeof(*items) || info.count > MAX_ENUM_ITEMS) {
		errno = EPROTO;
		return -1;
	}
	info.items = (uintptr_t)items;
	if (ioctl(device->fd, ENUM_INFO, &info))
		return -1;

	for (uint32_t i = 0; i < info.count && device->nr_blocks < STOCK_MAX_BLOCKS; i++)
		if (!items[i].type && items[i].block.instances)
			device->blocks[device->nr_blocks++] = items[i].block;
	return 0;
}

static int open_first(char *sysfs)
{
	char link[PATH_MAX];
	glob_t nodes;
	int fd;

	if (glob(STOCK_NODE, GLOB_NOCHECK, NULL, &nodes))
		return -1;
	snprintf(link, sizeof(link), "/sys/class/misc%s/device", strrchr(*nodes.gl_pathv, '/'));
	fd = realpath(link, sysfs) ? open(*nodes.gl_pathv, O_RDWR | O_CLOEXEC) : -1;
	globfree(&nodes);
	return fd;
}

int stock_device_open(struct stock_device *device)
{
	uint32_t version = 0, flags = MONITOR_ONLY;

	device->fd = open_first(device->sysfs);
	if (device->fd < 0)
		return -1;
	if ((ioctl(device->fd, VERSION_CHECK_JM, &version) &&
	     ioctl(device->fd, VERSION_CHECK_CSF, &version)) ||
	    ioctl(device->fd, SET_FLAGS, &flags) || read_topology(device) || list_blocks(device)) {
		close(device->fd);
		return -1;
	}
	return 0;
}

size_t stock_inject_count(const struct stock_device *device)
{
	size_t count = 0;

	for (size_t i = 0; i < device->nr_blocks; i++)
		count += (size_t)device->blocks[i].instances *
			 (device->blocks[i].values - HWCPC_MALI_HEADER_SLOTS);
	return count;
}

int stock_inject(const struct stock_device *device, const uint32_t *counts)
{
	struct {
		uint64_t data;
		uint32_t bytes, padding;
	} injection = { (uintptr_t)counts, stock_inject_count(device) * sizeof(*counts), 0 };

	return ioctl(device->fd, INJECT, &injection);
}

static int write_policy(const char *policy)
{
	int fd = open(policy_path, O_WRONLY | O_CLOEXEC);
	ssize_t written;

	if (fd < 0)
		return -1;
	written = write(fd, policy, strlen(policy));
	close(fd);
	return written < 0 ? -1 : 0;
}

int stock_power_set(const struct stock_device *device, const char *policy)
{
	char word[sizeof(former_policy)];
	FILE *file;

	snprintf(policy_path, sizeof(policy_path), "%s/power_policy", device->sysfs);
	file = fopen(policy_path, "re");
	if (!file)
		return -1;
	/* The file lists every policy, with the current one in brackets. */
	while (!*former_policy && fscanf(file, "%31s", word) == 1)
		sscanf(word, "[%31[^]]", former_policy);
	fclose(file);
	return write_policy(policy);
}

void stock_power_restore(void)
{
	if (*former_policy)
		write_policy(former_policy);
}
