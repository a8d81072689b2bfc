// SPDX-License-Identifier: MIT
/* Sessions on /dev/hwcpc. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "error.h"
#include "session.h"

static int open_device(void)
{
	int fd = open(HWCPC_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == ENOENT || errno == ENXIO || errno == ENODEV)
		return hwcpc_fail(ENOENT, "no %s: load the module with 'sudo insmod hwcpc.ko'",
				  HWCPC_DEVICE);
	if (errno == EACCES || errno == EPERM)
		return hwcpc_fail(EACCES,
				  "no permission to open %s: run this as root, or set HWCPC_MODE=no-module",
				  HWCPC_DEVICE);
	return hwcpc_fail(errno, "cannot open " HWCPC_DEVICE ": %s", strerror(errno));
}

/* Makes an ioctl and, if it is refused, asks the module why. */
static int command(int fd, unsigned int request, void *arg)
{
	struct hwcpc_status status;
	int error;

	if (!ioctl(fd, request, arg))
		return 0;
	error = errno;
	if (!ioctl(fd, HWCPC_IOC_STATUS, &status) && status.error == error)
		return hwcpc_fail(error, "%s", status.message);
	return hwcpc_fail(error, HWCPC_DEVICE ": %s", strerror(error));
}

static int module_describe(uint32_t index, struct hwcpc_gpu_info *gpu,
			   struct hwcpc_gpu_properties *properties)
{
	int err, fd = open_device();

	if (fd < 0)
		return fd;
	if (gpu) {
		*gpu = (struct hwcpc_gpu_info){ .index = index };
		err = command(fd, HWCPC_IOC_GPU_INFO, gpu);
	} else {
		*properties = (struct hwcpc_gpu_properties){ .index = index };
		err = command(fd, HWCPC_IOC_GPU_PROPERTIES, properties);
	}
	close(fd);
	return err;
}

static int map_ring(struct hwcpc_ring_map *ring, uint32_t bytes)
{
	size_t page = sysconf(_SC_PAGESIZE);
	void *map;

	map = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
	if (map != MAP_FAILED) {
		ring->control = map;
		map = mmap(NULL, 2 * (size_t)bytes, PROT_READ, MAP_SHARED, ring->fd,
			   ring->control->data_offset);
	}
	if (map == MAP_FAILED)
		return hwcpc_fail(errno, "cannot map the ring: %s", strerror(errno));
	ring->data = map;
	ring->bytes = bytes;
	return 0;
}

static int module_start(struct hwcpc_session *session, struct hwcpc_config *config)
{
	int err, fd = open_device();

	if (fd < 0)
		return fd;
	session->ring.fd = fd;
	err = command(fd, HWCPC_IOC_START, config);
	if (err)
		return err;

	session->preamble_bytes = config->preamble_bytes;
	session->preamble = malloc(config->preamble_bytes);
	if (!session->preamble ||
	    read(fd, session->preamble, config->preamble_bytes) != (ssize_t)config->preamble_bytes)
		return hwcpc_fail(errno, "cannot read the preamble: %s", strerror(errno));
	return map_ring(&session->ring, config->ring_bytes);
}

static int module_sample(struct hwcpc_session *session)
{
	return command(session->ring.fd, HWCPC_IOC_SAMPLE, NULL);
}

static int module_stop(struct hwcpc_session *session)
{
	return command(session->ring.fd, HWCPC_IOC_STOP, NULL);
}

static int module_stats(struct hwcpc_session *session, struct hwcpc_stats *stats)
{
	struct hwcpc_status status;
	int err = command(session->ring.fd, HWCPC_IOC_STATUS, &status);

	if (!err)
		*stats = status.stats;
	return err;
}

const struct hwcpc_backend hwcpc_module_backend = {
	.bytes = sizeof(struct hwcpc_session),
	.describe = module_describe,
	.start = module_start,
	.sample = module_sample,
	.stop = module_stop,
	.stats = module_stats,
};
