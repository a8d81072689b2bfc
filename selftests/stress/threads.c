// SPDX-License-Identifier: MIT
/* Many threads call on one descriptor, which is closed under them. */
#include <poll.h>
#include <pthread.h>

#include "stress.h"

#define NR_THREADS 5

static int device;
static atomic_bool closed;

static void map_and_unmap(void)
{
	size_t page = sysconf(_SC_PAGESIZE), bytes;
	const struct hwcpc_ring_control *control = mmap(NULL, page, PROT_READ, MAP_SHARED, device, 0);
	void *ring;

	if (control == MAP_FAILED)
		return;
	bytes = 2 * (size_t)control->data_bytes;
	ring = mmap(NULL, bytes, PROT_READ, MAP_SHARED, device, (off_t)page);
	munmap((void *)control, page);
	if (ring != MAP_FAILED)
		munmap(ring, bytes);
}

static long call_one(void)
{
	struct hwcpc_config config = { .gpu = shared->target_index, .ring_bytes = 1 };
	struct hwcpc_status status;
	char buffer[8192];

	switch (random_below(7)) {
	case 0:
		return read(device, buffer, 1 + random_below(sizeof(buffer)));
	case 1:
		return poll(&(struct pollfd){ .fd = device, .events = POLLIN }, 1, 2);
	case 2:
		return ioctl(device, HWCPC_IOC_STATUS, &status);
	case 3:
		return ioctl(device, HWCPC_IOC_START, &config);
	case 4:
		return write(device, "mark", 4);
	case 5:
		map_and_unmap();
		return 0;
	default:
		return ioctl(device, ONE_IN(16) ? ONE_OF(HWCPC_IOC_STOP, HWCPC_IOC_ABANDON) :
						  HWCPC_IOC_SAMPLE);
	}
}

static void *call_until_closed(void *seed)
{
	random_seed(*(uint64_t *)seed);
	while (!closed)
		tally(call_one() < 0 ? "threads: calls refused" : "threads: calls served");
	return NULL;
}

static void interrupt(int signal)
{
}

/* With no session yet the threads race to start one. Their read() may start it on any GPU. */
static int open_device(struct hwcpc_session **session)
{
	*session = NULL;
	if (ONE_IN(4) && this_round.driver != PANFROST)
		return open(SIM_DEVICE, O_RDWR | O_CLOEXEC);
	*session = open_victim();
	return *session ? dup(victim_fd(*session)) : -1;
}

void disturb_threads(void)
{
	struct hwcpc_session *session;
	pthread_t threads[NR_THREADS];
	uint64_t seeds[NR_THREADS];

	device = open_device(&session);
	if (device < 0)
		return;
	closed = false;
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	for (int i = 0; i < NR_THREADS; i++) {
		seeds[i] = random_bits();
		SIM_CHECK(!pthread_create(&threads[i], NULL, call_until_closed, &seeds[i]),
			  "cannot start a thread");
	}
	random_nap(100000);
	hwcpc_session_close(session);
	random_nap(50000);
	close(device);
	closed = true;
	for (int i = 0; i < NR_THREADS; i++) {
		while (pthread_tryjoin_np(threads[i], NULL)) {
			pthread_kill(threads[i], SIGUSR1);
			usleep(2000);
		}
	}
}
