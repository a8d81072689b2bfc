// SPDX-License-Identifier: MIT
/* Sessions on /dev/hwcpc. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <hwcpc.h>

#include "error.h"
#include "note.h"
#include "reader.h"
#include "selection.h"

#define DEVICE "/dev/hwcpc"

struct hwcpc_session {
	struct hwcpc_ring_map ring;
	struct hwcpc_reader *reader;
};

static int open_device(void)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == ENOENT || errno == ENXIO || errno == ENODEV)
		return hwcpc_fail(ENOENT, "no " DEVICE ": load the module with 'sudo insmod hwcpc.ko'");
	if (errno == EACCES || errno == EPERM)
		return hwcpc_fail(EACCES, "no permission to open " DEVICE ": run this as root");
	return hwcpc_fail(errno, "cannot open " DEVICE ": %s", strerror(errno));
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
	return hwcpc_fail(error, DEVICE ": %s", strerror(error));
}

int hwcpc_gpu_query(unsigned int index, struct hwcpc_gpu_info *gpu)
{
	int err, fd = open_device();

	if (fd < 0)
		return fd;
	*gpu = (struct hwcpc_gpu_info){ .index = index };
	err = command(fd, HWCPC_IOC_GPU_INFO, gpu);
	close(fd);
	return err;
}

static int start(int fd, const struct hwcpc_session_options *options, struct hwcpc_config *config)
{
	struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS];
	uint64_t latency_us = options->latency_ns / 1000 + !!(options->latency_ns % 1000);
	int count = options->selection ? hwcpc_selection_natives(options->selection, ids) : 0;

	if (count < 0)
		return count;
	*config = (struct hwcpc_config){
		.gpu = options->gpu,
		.period_ns = options->period_ns,
		.counters = count ? (uintptr_t)ids : 0,
		.nr_counters = count,
		.ring_bytes = options->ring_bytes,
		.latency_us = latency_us < UINT32_MAX ? latency_us : UINT32_MAX,
	};
	return command(fd, HWCPC_IOC_START, config);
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

static int open_reader(struct hwcpc_session *session, size_t bytes,
		       const struct hwcpc_selection *selection)
{
	void *noted = NULL, *preamble = malloc(bytes);
	int err;

	if (!preamble || read(session->ring.fd, preamble, bytes) != (ssize_t)bytes) {
		err = hwcpc_fail(errno, "cannot read the preamble: %s", strerror(errno));
	} else {
		noted = hwcpc_note_selection(preamble, &bytes, selection);
		err = noted ? hwcpc_reader_open_ring(&session->reader, &session->ring, noted, bytes) :
			      hwcpc_negative(errno);
	}
	free(noted);
	free(preamble);
	return err;
}

int hwcpc_session_open(struct hwcpc_session **out, const struct hwcpc_session_options *given)
{
	struct hwcpc_session_options options;
	struct hwcpc_session *session;
	struct hwcpc_config config;
	int err;

	err = hwcpc_copy_options(&options, sizeof(options), given);
	if (err)
		return err;
	session = calloc(1, sizeof(*session));
	if (!session)
		return hwcpc_fail(ENOMEM, "out of memory");

	session->ring.fd = open_device();
	err = session->ring.fd < 0 ? session->ring.fd : start(session->ring.fd, &options, &config);
	if (!err)
		err = map_ring(&session->ring, config.ring_bytes);
	if (!err)
		err = open_reader(session, config.preamble_bytes, options.selection);
	if (err) {
		hwcpc_session_close(session);
		errno = -err;
		return err;
	}
	*out = session;
	return 0;
}

void hwcpc_session_close(struct hwcpc_session *session)
{
	if (!session)
		return;
	hwcpc_reader_close(session->reader);
	if (session->ring.data)
		munmap((void *)session->ring.data, 2 * (size_t)session->ring.bytes);
	if (session->ring.control)
		munmap(session->ring.control, sysconf(_SC_PAGESIZE));
	if (session->ring.fd >= 0)
		close(session->ring.fd);
	free(session);
}

struct hwcpc_reader *hwcpc_session_reader(struct hwcpc_session *session)
{
	return session->reader;
}

int hwcpc_session_sample(struct hwcpc_session *session)
{
	return command(session->ring.fd, HWCPC_IOC_SAMPLE, NULL);
}

int hwcpc_session_stop(struct hwcpc_session *session)
{
	return command(session->ring.fd, HWCPC_IOC_STOP, NULL);
}

int hwcpc_session_stats(struct hwcpc_session *session, struct hwcpc_stats *stats)
{
	struct hwcpc_status status;
	int err = command(session->ring.fd, HWCPC_IOC_STATUS, &status);

	if (!err)
		*stats = status.stats;
	return err;
}
