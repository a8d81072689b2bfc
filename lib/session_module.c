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
#include "source/base.h"

struct module_session {
	struct hwcpc_session session;
	struct hwcpc_lent_thread *lent;
};

static int open_device(int access)
{
	int fd = open(HWCPC_DEVICE, access | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == ENOENT || errno == ENXIO || errno == ENODEV)
		return hwcpc_fail(ENOENT, "no %s: load the module with 'sudo insmod hwcpc.ko' or 'sudo modprobe hwcpc'",
				  HWCPC_DEVICE);
	if (errno == EACCES || errno == EPERM)
		return hwcpc_fail(EACCES,
				  "no permission to open %s: run this as root, or set HWCPC_MODE=no-module; see 'hwcpc doctor'",
				  HWCPC_DEVICE);
	return hwcpc_fail(errno, "cannot open " HWCPC_DEVICE ": %s", strerror(errno));
}

int hwcpc_module_refusal(int device, int error)
{
	struct hwcpc_status status;

	if (!ioctl(device, HWCPC_IOC_STATUS, &status) && status.error == error)
		return hwcpc_fail(error, "%s", status.message);
	return hwcpc_fail(error, HWCPC_DEVICE ": %s", strerror(error));
}

static int command(int fd, unsigned int request, void *arg)
{
	return ioctl(fd, request, arg) ? hwcpc_module_refusal(fd, errno) : 0;
}

/* Android's kernels export too little to attach with, or their SELinux forbids it. */
static bool wants_hand_over(enum hwcpc_mode mode, int err)
{
	return mode != HWCPC_MODE_SELF_ATTACH && (err == -EOPNOTSUPP || err == -EACCES);
}

static int module_describe(enum hwcpc_mode mode, uint32_t index, struct hwcpc_gpu_info *gpu,
			   struct hwcpc_gpu_properties *properties)
{
	int err, fd = open_device(O_RDWR);

	if (fd < 0)
		return fd;
	if (mode == HWCPC_MODE_HAND_OVER) {
		err = -EOPNOTSUPP;
	} else if (gpu) {
		*gpu = (struct hwcpc_gpu_info){ .index = index };
		err = command(fd, HWCPC_IOC_GPU_INFO, gpu);
	} else {
		*properties = (struct hwcpc_gpu_properties){ .index = index };
		err = command(fd, HWCPC_IOC_GPU_PROPERTIES, properties);
	}
	close(fd);
	if (wants_hand_over(mode, err))
		return hwcpc_local_backend.describe(mode, index, gpu, properties);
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
	struct module_session *module = container_of(session, struct module_session, session);
	int err = -EOPNOTSUPP, fd = open_device(O_RDWR);

	if (fd < 0)
		return fd;
	session->ring.fd = fd;
	if (session->mode != HWCPC_MODE_HAND_OVER)
		err = command(fd, HWCPC_IOC_START, config);
	if (wants_hand_over(session->mode, err))
		err = hwcpc_hand_over(&module->lent, fd, config);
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

static int module_open_marks(struct hwcpc_session *session)
{
	return open_device(O_WRONLY);
}

int hwcpc_module_features(void)
{
	int features, fd = open_device(O_RDONLY);

	if (fd < 0)
		return fd;
	features = ioctl(fd, HWCPC_IOC_FEATURES);
	if (features < 0)
		features = hwcpc_fail(errno, "the module is older than this program: rebuild and reload it");
	close(fd);
	return features;
}

static void module_close(struct hwcpc_session *session)
{
	hwcpc_hand_over_end(container_of(session, struct module_session, session)->lent,
			    session->ring.fd);
}

const struct hwcpc_backend hwcpc_module_backend = {
	.bytes = sizeof(struct module_session),
	.describe = module_describe,
	.start = module_start,
	.sample = module_sample,
	.stop = module_stop,
	.stats = module_stats,
	.open_marks = module_open_marks,
	.close = module_close,
};
