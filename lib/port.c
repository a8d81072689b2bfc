// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "port.h"

struct hwcpc_file {
	int fd;
	void *map;
	size_t mapped_bytes;
};

int hwcpc_port_probe(const char *node, const char *driver)
{
	char link[64], target[PATH_MAX];
	struct stat status;

	if (stat(node, &status))
		return -errno;
	if (!S_ISCHR(status.st_mode))
		return -ENODEV;
	if (!driver)
		return 0;
	snprintf(link, sizeof(link), HWCPC_DRIVER_LINK, major(status.st_rdev),
		 minor(status.st_rdev));
	if (!realpath(link, target))
		return -errno;
	return strcmp(strrchr(target, '/') + 1, driver) ? -ENODEV : 0;
}

u64 hwcpc_port_read_number(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[24] = "";
	ssize_t bytes;

	if (fd < 0)
		return 0;
	bytes = read(fd, text, sizeof(text) - 1);
	close(fd);
	return bytes > 0 ? strtoull(text, NULL, 10) : 0;
}

bool hwcpc_port_is_32bit(void)
{
	return sizeof(long) == 4;
}

int hwcpc_port_adopt(struct hwcpc_port *port, int fd, const char *name, struct hwcpc_file **file)
{
	*file = calloc(1, sizeof(**file));
	if (!*file) {
		close(fd);
		return -ENOMEM;
	}
	(*file)->fd = fd;
	return 0;
}

int hwcpc_port_open(struct hwcpc_port *port, const char *path, struct hwcpc_file **file)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);

	return fd < 0 ? -errno : hwcpc_port_adopt(port, fd, path, file);
}

void hwcpc_port_close(struct hwcpc_file *file)
{
	if (!file)
		return;
	if (file->map)
		munmap(file->map, file->mapped_bytes);
	close(file->fd);
	free(file);
}

int hwcpc_port_ioctl(struct hwcpc_file *file, u32 command, void *arg)
{
	int result = ioctl(file->fd, command, arg);

	return result < 0 ? -errno : result;
}

int hwcpc_port_ioctl_at(struct hwcpc_file *file, u32 command, u64 address)
{
	return hwcpc_port_ioctl(file, command, (void *)(uintptr_t)address);
}

int hwcpc_port_map(struct hwcpc_file *file, size_t bytes, u64 *address)
{
	void *map = mmap(NULL, bytes, PROT_READ, MAP_SHARED, file->fd, 0);

	if (map == MAP_FAILED)
		return -errno;
	file->map = map;
	file->mapped_bytes = bytes;
	*address = (uintptr_t)map;
	return 0;
}

u64 hwcpc_port_scratch(struct hwcpc_port *port)
{
	return (uintptr_t)port->scratch;
}

int hwcpc_port_read(void *to, u64 address, size_t bytes)
{
	memcpy(to, (const void *)(uintptr_t)address, bytes);
	return 0;
}

int hwcpc_port_write(u64 address, const void *from, size_t bytes)
{
	memcpy((void *)(uintptr_t)address, from, bytes);
	return 0;
}

u64 hwcpc_port_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * HWCPC_SECOND + now.tv_nsec;
}

u64 hwcpc_port_now_ns(void)
{
	return hwcpc_port_clock_ns(CLOCK_MONOTONIC_RAW);
}

void hwcpc_port_clocks(struct hwcpc_clocks_record *clocks)
{
	clocks->monotonic_raw_ns = hwcpc_port_now_ns();
	clocks->monotonic_ns = hwcpc_port_clock_ns(CLOCK_MONOTONIC);
	clocks->boottime_ns = hwcpc_port_clock_ns(CLOCK_BOOTTIME);
	clocks->realtime_ns = hwcpc_port_clock_ns(CLOCK_REALTIME);
}
