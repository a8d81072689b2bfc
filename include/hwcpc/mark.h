/* SPDX-License-Identifier: MIT */
/*
 * Marks and regions from a program, in C or C++. This header is all that it needs: there is nothing
 * to link, and it runs the same where hwcpc is absent.
 *
 * Any thread may call these. They leave errno alone, raise no signal and keep nothing open.
 */
#ifndef HWCPC_MARK_H
#define HWCPC_MARK_H

#include <errno.h>

/*
 * How a recorder tells the program that it starts of hwcpc_session_mark_fd(), as "FD:DEVICE:INODE"
 * in decimal. The last two are from fstat(), and tell that descriptor from a later one.
 */
#define HWCPC_MARK_VARIABLE	"HWCPC_MARK_FD"

/* Longer names are cut. */
#define HWCPC_MARK_NAME_LENGTH	127
/* A mark waits for the sample that ends with it, but no longer than this. */
#define HWCPC_MARK_TIMEOUT_MS	500

#ifdef __linux__
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define HWCPC_MARK_LOAD(from)		__atomic_load_n(&(from), __ATOMIC_ACQUIRE)
#define HWCPC_MARK_STORE(to, value)	__atomic_store_n(&(to), value, __ATOMIC_RELEASE)

/* glibc hides the usual name from strict ISO C. */
#ifdef O_CLOEXEC
#define HWCPC_MARK_CLOEXEC O_CLOEXEC
#else
#define HWCPC_MARK_CLOEXEC __O_CLOEXEC
#endif

/* The descriptor that a recorder passed on, if it is still that one; otherwise -1. */
static inline int hwcpc_mark_inherited(struct stat *file)
{
	/* Threads that race to read the environment all store the same. */
	static unsigned long numbers[3];
	static int nr_numbers = -1;
	int fd;

	if (HWCPC_MARK_LOAD(nr_numbers) < 0) {
		/* A set-user-ID program must not write where its caller says. */
		char *text = getauxval(AT_SECURE) ? NULL : getenv(HWCPC_MARK_VARIABLE);
		int count = 0;

		while (text && count < 3) {
			HWCPC_MARK_STORE(numbers[count++], strtoul(text, &text, 10));
			text = *text == ':' ? text + 1 : NULL;
		}
		HWCPC_MARK_STORE(nr_numbers, count);
	}
	fd = HWCPC_MARK_LOAD(numbers[0]) & 0x7fffffff;
	if (HWCPC_MARK_LOAD(nr_numbers) != 3 || fstat(fd, file) ||
	    file->st_dev != HWCPC_MARK_LOAD(numbers[1]) || file->st_ino != HWCPC_MARK_LOAD(numbers[2]))
		return -1;
	return fd;
}

static inline int hwcpc_mark_to_device(int fd, const char *message, size_t bytes)
{
	while (write(fd, message, bytes) < 0)
		if (errno != EINTR)
			return -errno;
	return 0;
}

/* Returns whether @events came in time. */
static inline int hwcpc_mark_await(int fd, short events)
{
	struct pollfd wanted = { fd, events, 0 };
	int ready;

	do
		ready = poll(&wanted, 1, HWCPC_MARK_TIMEOUT_MS);
	while (ready < 0 && errno == EINTR);
	return ready > 0;
}

/*
 * With no module, the recorder is also sent a descriptor, which it closes once the sample has ended.
 * A program that has none to spare marks without waiting.
 */
static inline int hwcpc_mark_to_socket(int fd, char *message, size_t bytes)
{
	size_t control[CMSG_SPACE(sizeof(int)) / sizeof(size_t)] = { 0 };
	struct iovec text = { message, bytes };
	struct msghdr parcel;
	struct cmsghdr rights;
	int ends[2], error = 0;

	memset(&parcel, 0, sizeof(parcel));
	parcel.msg_iov = &text;
	parcel.msg_iovlen = 1;
	if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		memset(&rights, 0, sizeof(rights));
		rights.cmsg_len = CMSG_LEN(sizeof(int));
		rights.cmsg_level = SOL_SOCKET;
		rights.cmsg_type = SCM_RIGHTS;
		memcpy(control, &rights, sizeof(rights));
		memcpy(&control[CMSG_LEN(0) / sizeof(size_t)], &ends[1], sizeof(int));
		parcel.msg_control = control;
		parcel.msg_controllen = sizeof(control);
	}
	while (!error && sendmsg(fd, &parcel, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		error = errno != EAGAIN ? -errno : hwcpc_mark_await(fd, POLLOUT) ? 0 : -EAGAIN;
	if (parcel.msg_control) {
		close(ends[1]);
		if (!error)
			hwcpc_mark_await(ends[0], POLLIN);
		close(ends[0]);
	}
	return error;
}

/* Sends a mark of the @kind 'M', 'B' or 'E'. Returns 0 or -errno, and may change errno. */
static inline int hwcpc_mark_send(char kind, const char *name)
{
	char message[2 + HWCPC_MARK_NAME_LENGTH];
	struct stat file;
	int error, fd = hwcpc_mark_inherited(&file);
	size_t bytes = 2;

	message[0] = kind;
	message[1] = '|';
	while (*name && bytes < sizeof(message))
		message[bytes++] = *name++;
	if (fd >= 0 && S_ISCHR(file.st_mode))
		return hwcpc_mark_to_device(fd, message, bytes);
	if (fd >= 0) {
		error = hwcpc_mark_to_socket(fd, message, bytes);
		if (!error || error == -EAGAIN)
			return error;
	}

	/* A descriptor that stayed open would stop the module from being unloaded. */
	fd = open("/dev/hwcpc", O_WRONLY | HWCPC_MARK_CLOEXEC);
	if (fd < 0)
		return -errno;
	error = hwcpc_mark_to_device(fd, message, bytes);
	close(fd);
	return error;
}

/* With nobody to tell, it looks again once a second. time() makes no system call. */
static inline void hwcpc_mark_quietly(char kind, const char *name)
{
	static time_t nobody_at = -1;
	int error, saved = errno;
	time_t now = time(NULL);

	if (now != HWCPC_MARK_LOAD(nobody_at) && name && *name) {
		error = hwcpc_mark_send(kind, name);
		if (error == -ENOENT || error == -ENODEV || error == -EACCES || error == -EPERM)
			HWCPC_MARK_STORE(nobody_at, now);
	}
	errno = saved;
}
#else
#define hwcpc_mark_to_device(fd, message, bytes) ((void)(fd), (void)(message), (void)(bytes), -ENOENT)
#define hwcpc_mark_to_socket hwcpc_mark_to_device

static inline int hwcpc_mark_send(char kind, const char *name)
{
	(void)kind;
	(void)name;
	return -ENOENT;
}

static inline void hwcpc_mark_quietly(char kind, const char *name)
{
	hwcpc_mark_send(kind, name);
}
#endif

/* A moment, such as the beginning of a frame. */
static inline void hwcpc_mark(const char *name)
{
	hwcpc_mark_quietly('M', name);
}

/* Regions may nest. An end has its begin's name, and may come from another thread. */
static inline void hwcpc_region_begin(const char *name)
{
	hwcpc_mark_quietly('B', name);
}

static inline void hwcpc_region_end(const char *name)
{
	hwcpc_mark_quietly('E', name);
}

#endif /* HWCPC_MARK_H */
