// SPDX-License-Identifier: MIT
/* The memory that a program shares with the module is spoiled, or taken away. */
#include <poll.h>
#include <pthread.h>

#include "stress.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)

static void spoil(volatile struct hwcpc_ring_control *control, uint32_t ring_bytes)
{
	uint32_t head = control->head;

	if (ONE_IN(3))
		random_fill((void *)control, sizeof(*control));
	else
		control->tail = head - ONE_OF(0, 1, -1, -8, ring_bytes, ring_bytes - 1, ring_bytes + 8,
					      INT32_MAX, 1u << 31, random_below(ring_bytes));
}

void disturb_control(void)
{
	struct hwcpc_session *session = open_victim();
	size_t page = sysconf(_SC_PAGESIZE), bytes;
	struct hwcpc_ring_control *control;
	static char buffer[1 << 16];
	char *ring;
	int fd;

	if (!session)
		return;
	fd = victim_fd(session);
	fcntl(fd, F_SETFL, O_NONBLOCK);
	control = mmap(NULL, page, READ_WRITE, MAP_SHARED, fd, 0);
	SIM_CHECK(control != MAP_FAILED, "cannot map the control page: %s", strerror(errno));
	bytes = control->data_bytes;
	ring = mmap(NULL, 2 * bytes, PROT_READ, MAP_SHARED, fd, (off_t)page);
	SIM_CHECK(ring != MAP_FAILED, "cannot map the ring: %s", strerror(errno));

	munmap(ring, bytes);
	for (uint32_t left = random_below(30); left; left--) {
		spoil(control, bytes);
		tally("control: values");
		if (ONE_IN(2))
			ioctl(fd, HWCPC_IOC_SAMPLE);
		poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 1);
		SIM_CHECK(read(fd, buffer, sizeof(buffer)) <= (ssize_t)bytes,
			  "a read gave more than the ring holds");
	}
	if (ONE_IN(2))
		ioctl(fd, HWCPC_IOC_STOP);
	/* The last mapping is then what holds the session. */
	hwcpc_session_close(session);
	munmap(control, page);
	random_nap(5000);
	munmap(ring + bytes, bytes);
}

static struct hwcpc_hand_over arg;
static void *scratch, *_Atomic samples;
static int device;

static void close_once(__s32 *fd)
{
	close(*fd);
	*fd = -1;
}

/* The library's loop hides its memory, and would unmap what has been taken from it. */
static void *lend(void *unused)
{
	int step;

	do {
		step = ioctl(device, HWCPC_IOC_HAND_OVER, &arg);
		if (step == HWCPC_HAND_OVER_MAP) {
			samples = mmap(NULL, arg.map_bytes, PROT_READ, MAP_SHARED, arg.reader_fd, 0);
			arg.map_address = (uintptr_t)samples;
		}
		close_once(&arg.fd);
		close_once(&arg.reader_fd);
	} while (step > 0);
	return NULL;
}

static void take_memory(void)
{
	switch (random_below(5)) {
	case 0:
		munmap(scratch, HWCPC_LENT_BYTES);
		break;
	case 1:
		mprotect(scratch, HWCPC_LENT_BYTES, ONE_IN(2) ? PROT_NONE : PROT_READ);
		break;
	case 2:
		if (samples)
			munmap(samples, arg.map_bytes);
		break;
	default:
		/* The driver's arguments are there too, and Arm's is not what is being tested. */
		for (int i = 0; i < 40 && this_round.driver != REAL_KBASE; i++) {
			memset(scratch, (int)ONE_OF(0, 0xff, random_bits()), HWCPC_LENT_BYTES);
			random_nap(2000);
		}
	}
}

static _Noreturn void hand_over_and_lose_memory(void)
{
	struct hwcpc_gpu_info gpu;
	pthread_t thread;

	choose_mode(true);
	device = open(SIM_DEVICE, O_RDWR | O_CLOEXEC);
	if (device < 0 || hwcpc_gpu_query(shared->target_index, &gpu))
		_exit(EXIT_SUCCESS);
	scratch = mmap(NULL, HWCPC_LENT_BYTES, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	arg = (struct hwcpc_hand_over){
		.config = { .gpu = gpu.index, .period_ns = SIM_MS, .ring_bytes = 1,
			    .flags = ONE_OF(0, HWCPC_CONFIG_NO_DIRECT, HWCPC_CONFIG_NO_DIRECT) },
		.scratch = (uintptr_t)scratch,
		.reader_fd = -1,
		.fd = open(gpu.node, O_RDWR | O_CLOEXEC),
	};
	SIM_CHECK(!pthread_create(&thread, NULL, lend, NULL), "cannot start a thread");
	random_nap(200000);
	take_memory();
	random_nap(20000);
	ioctl(device, HWCPC_IOC_STOP);
	_exit(EXIT_SUCCESS);
}

void disturb_scratch(void)
{
	int lock = lock_node(false);
	pid_t child = spawn();

	if (!child)
		hand_over_and_lose_memory();
	reap(child);
	unlock_node(lock);
}
