// SPDX-License-Identifier: MIT
/* Programs that are stopped or killed, and sessions that cross fork() and exec(). */
#include "stress.h"

static _Noreturn void use_sessions_for_ever(bool hand_over)
{
	for (;;) {
		struct hwcpc_session_options options = random_options();
		struct hwcpc_session *session = open_victim_with(&options, hand_over);

		while (session && !ONE_IN(4))
			use_victim(session);
		hwcpc_session_close(session);
		random_nap(20000);
	}
}

/* As a shell does after Ctrl-Z, it waits until every thread has stopped. */
static void stop(pid_t child)
{
	int status;

	kill(child, SIGSTOP);
	SIM_CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status),
		  "a program ended with status %#x", status);
	tally("kills: stops");
}

void disturb_kills(void)
{
	bool hand_over = ONE_IN(2);
	/* The child's own lock would go before its node is closed. */
	int lock = hand_over ? lock_node(false) : -1;
	pid_t child = spawn();

	if (!child)
		use_sessions_for_ever(hand_over);
	for (uint32_t stops = random_below(4); stops; stops--) {
		random_nap(200000);
		stop(child);
		random_nap(10000);
		if (stops > 1 || ONE_IN(2))
			kill(child, SIGCONT);
	}
	random_nap(200000);
	kill(child, SIGKILL);
	reap(child);
	if (hand_over)
		unlock_node(lock);
}

/* The new program keeps the file, and has neither the mappings nor any lent thread. */
static _Noreturn void exec_with(int fd)
{
	SIM_CHECK(dup(fd) >= 0, "cannot copy a descriptor");
	tally("forks: execs");
	execlp("true", "true", NULL);
	sim_fail("cannot run 'true': %s", strerror(errno));
}

static _Noreturn void use_inherited(int fd)
{
	struct hwcpc_status status;

	random_nap(20000);
	SIM_CHECK(!ioctl(fd, HWCPC_IOC_STATUS, &status), "a child gets no status");
	ioctl(fd, HWCPC_IOC_SAMPLE);
	if (ONE_IN(2))
		exec_with(fd);
	_exit(EXIT_SUCCESS);
}

static _Noreturn void fork_and_exec(void)
{
	struct hwcpc_session *session = open_victim();
	pid_t child;

	if (!session)
		_exit(EXIT_SUCCESS);
	child = spawn();
	if (!child)
		use_inherited(victim_fd(session));
	use_victim(session);
	if (ONE_IN(2)) {
		hwcpc_session_close(session);
		session = NULL;
	}
	reap(child);
	if (session)
		exec_with(victim_fd(session));
	_exit(EXIT_SUCCESS);
}

void disturb_forks(void)
{
	pid_t child = spawn();

	if (!child)
		fork_and_exec();
	reap(child);
}
