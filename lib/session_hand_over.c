// SPDX-License-Identifier: MIT
/* Starts a session on /dev/hwcpc by opening the GPU here, and lending the module a thread. */
#include <fcntl.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "error.h"
#include "port.h"
#include "session.h"
#include "source/source.h"

/* A thread whose dump is stuck in the driver is left to end by itself. */
#define LEAVE_WAIT_SECONDS 1

/* The thread's and the session's: whichever lets go last frees it. */
struct hwcpc_lent_thread {
	atomic_t holders;
	pid_t process;		/* that has the thread */
	int device;		/* the thread's own descriptor of the session */
	sem_t progress;		/* posted once started or failed, and once done */
	int error;
	struct hwcpc_config started;
	struct hwcpc_hand_over arg;
	u64 scratch[HWCPC_LENT_BYTES / sizeof(u64)];
};

static void let_go(struct hwcpc_lent_thread *lent)
{
	if (atomic_add_return(-1, &lent->holders))
		return;
	sem_destroy(&lent->progress);
	free(lent);
}

static void close_once(__s32 *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* A child must not inherit it: the mapping keeps the reader open, and an unbind waits for that. */
static void *map_reader(struct hwcpc_hand_over *arg)
{
	void *map = mmap(NULL, arg->map_bytes, PROT_READ, MAP_SHARED, arg->reader_fd, 0);

	/* The module then finds no samples at address 0, and says so. */
	if (map == MAP_FAILED)
		return NULL;
	madvise(map, arg->map_bytes, MADV_DONTFORK);
	arg->map_address = (uintptr_t)map;
	return map;
}

static void *lend_this_thread(void *data)
{
	struct hwcpc_lent_thread *lent = data;
	struct hwcpc_hand_over *arg = &lent->arg;
	bool started = false;
	void *map = NULL;
	int step;

	do {
		step = ioctl(lent->device, HWCPC_IOC_HAND_OVER, arg);
		if (step < 0 && !started)
			lent->error = errno;
		if (step == HWCPC_HAND_OVER_MAP)
			map = map_reader(arg);
		close_once(&arg->fd);
		close_once(&arg->reader_fd);
		if (step == HWCPC_HAND_OVER_STARTED) {
			started = true;
			lent->started = arg->config;
			sem_post(&lent->progress);
		}
	} while (step > 0);

	if (map)
		munmap(map, arg->map_bytes);
	close(lent->device);
	if (!started)
		sem_post(&lent->progress);
	sem_post(&lent->progress);
	let_go(lent);
	return NULL;
}

static int open_gpu(struct hwcpc_hand_over *arg)
{
	char message[HWCPC_MESSAGE_BYTES];
	struct hwcpc_node node = { .index = 0 };
	int err = hwcpc_source_find(&node, arg->config.gpu, message);

	if (!err) {
		arg->max_khz = hwcpc_source_max_khz(&node);
		memcpy(arg->node, node.path, sizeof(arg->node));
		arg->fd = open(node.path, O_RDWR | O_CLOEXEC);
		err = arg->fd < 0 ? hwcpc_source_cannot_open(&node, -errno, message) : 0;
	}
	return err ? hwcpc_fail(-err, "%s", message) : 0;
}

static int start_thread(struct hwcpc_lent_thread *lent, int device)
{
	pthread_t thread = { 0 };
	int err = open_gpu(&lent->arg);

	if (err)
		return err;
	lent->device = fcntl(device, F_DUPFD_CLOEXEC, 0);
	err = lent->device < 0 ? hwcpc_fail(errno, "cannot copy a descriptor: %s", strerror(errno)) :
				 hwcpc_start_thread(&thread, lend_this_thread, lent);
	if (!err)
		return -pthread_detach(thread);
	close_once(&lent->device);
	close_once(&lent->arg.fd);
	return err;
}

int hwcpc_hand_over(struct hwcpc_lent_thread **out, int device, struct hwcpc_config *config)
{
	struct hwcpc_lent_thread *lent = calloc(1, sizeof(*lent));
	int err;

	if (!lent)
		return hwcpc_fail(ENOMEM, "out of memory");
	lent->holders = 2;
	lent->process = getpid();
	sem_init(&lent->progress, 0, 0);
	lent->arg.config = *config;
	lent->arg.scratch = (uintptr_t)lent->scratch;
	lent->arg.reader_fd = -1;
	err = start_thread(lent, device);
	if (err) {
		lent->holders = 1;
		let_go(lent);
		return err;
	}

	while (sem_wait(&lent->progress) && errno == EINTR)
		;
	*out = lent;
	*config = lent->started;
	return lent->error ? hwcpc_module_refusal(device, lent->error) : 0;
}

void hwcpc_hand_over_end(struct hwcpc_lent_thread *lent, int device)
{
	struct timespec limit;

	/* A forked child has no such thread, and must not end its parent's session. */
	if (!lent || lent->process != getpid()) {
		free(lent);
		return;
	}
	/* The thread holds the file open, so closing ours would not end the session. */
	ioctl(device, HWCPC_IOC_ABANDON);
	clock_gettime(CLOCK_REALTIME, &limit);
	limit.tv_sec += LEAVE_WAIT_SECONDS;
	while (sem_timedwait(&lent->progress, &limit) && errno == EINTR)
		;
	let_go(lent);
}
