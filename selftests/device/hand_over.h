/* SPDX-License-Identifier: MIT */
/* What the tests of hand-over share. */
#ifndef HAND_OVER_H
#define HAND_OVER_H

#include <pthread.h>

#include <kselftest_harness.h>

#include "sim_mali.h"

#define PERIOD_NS (2 * SIM_MS)

#define IS_DIRECT(variant) ((variant)->setup.path == HWCPC_PATH_DIRECT)

/* Each of the module's threads and open files holds a reference. */
static inline bool module_is_unused(void)
{
	int fd = open("/sys/module/hwcpc/refcnt", O_RDONLY | O_CLOEXEC);
	char digit;

	SIM_CHECK(read(fd, &digit, 1) == 1, "cannot read the module's count of references");
	close(fd);
	return digit == '0';
}

static inline void await_nothing_left(void)
{
	mali_await_release(mali);
	SIM_AWAIT(module_is_unused());
}

static inline void await_stop(pid_t child)
{
	int status;

	SIM_CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status),
		  "the child did not stop");
}

static inline void await_success(pid_t child)
{
	int status;

	SIM_CHECK(waitpid(child, &status, 0) == child && !status, "the child failed");
}

static inline void await_kill(pid_t child)
{
	int status;

	SIM_CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
		  WTERMSIG(status) == SIGKILL, "the child ended by itself");
}

static inline void *unbind(void *unused)
{
	sim_set_bound(mali, false);
	return NULL;
}

/* The simulated driver warns, and so ends the guest, if an unbind does not wait for its files. */
static inline pthread_t begin_unbind(void)
{
	pthread_t thread;

	SIM_CHECK(!pthread_create(&thread, NULL, unbind, NULL), "cannot start a thread");
	SIM_AWAIT(!sim_is_bound(mali));
	return thread;
}

static inline void check_still_waiting(pthread_t unbinder)
{
	usleep(20000);
	SIM_CHECK(pthread_tryjoin_np(unbinder, NULL) == EBUSY, "the unbind did not wait");
}

#endif
