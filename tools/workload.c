// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <hwcpc/mark.h>

#include "command.h"
#include "quantity.h"
#include "workload.h"

/* sudo and timeout deliver one request twice, so only a later one means that we are stuck. */
#define IMPATIENCE_S 2
/* Shell scripts take the numbers below this for their own. */
#define LOWEST_MARK_FD 20

static volatile sig_atomic_t stop_signal, signal_to_pass_on, time_is_up, child_changed;
static const char *child_name;
static pid_t child;
static int child_status, mark_fd = -1;

static void on_stop(int number, siginfo_t *info, void *context)
{
	static struct timespec first;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (!stop_signal) {
		first = now;
	} else if (now.tv_sec - first.tv_sec - (now.tv_nsec < first.tv_nsec) >= IMPATIENCE_S) {
		signal(number, SIG_DFL);
		raise(number);
	}
	stop_signal = number;
	/* The terminal, which has no process id, sends Ctrl-C to the command itself. */
	if (number != SIGINT || info->si_pid)
		signal_to_pass_on = number;
}

static void on_event(int number)
{
	if (number == SIGALRM)
		time_is_up = true;
	if (number == SIGCHLD)
		child_changed = true;
}

void workload_catch_signals(void)
{
	struct sigaction stop = { .sa_sigaction = on_stop, .sa_flags = SA_SIGINFO };
	struct sigaction event = { .sa_handler = on_event, .sa_flags = SA_NOCLDSTOP };
	struct sigaction inherited;

	sigfillset(&stop.sa_mask);
	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGTERM, &stop, NULL);
	/* Under nohup, a recording outlives its terminal. */
	if (!sigaction(SIGHUP, NULL, &inherited) && inherited.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &stop, NULL);
	sigaction(SIGALRM, &event, NULL);
	sigaction(SIGCHLD, &event, NULL);
	/* These become errors of write(). The command would inherit SIG_IGN, but not a handler. */
	sigaction(SIGPIPE, &event, NULL);
	sigaction(SIGXFSZ, &event, NULL);
}

void workload_set_duration(uint64_t ns)
{
	/* It repeats, in case it comes just before a system call instead of interrupting it. */
	const struct itimerval timer = {
		.it_value = { ns / NS_PER_S, ns % NS_PER_S / 1000 },
		.it_interval = { 0, 20000 },
	};

	setitimer(ITIMER_REAL, &timer, NULL);
}

static void redirect(posix_spawn_file_actions_t *actions, int fd, int target)
{
	if (fd < 0)
		posix_spawn_file_actions_addopen(actions, target, "/dev/null", O_WRONLY, 0);
	else if (fd != target)
		posix_spawn_file_actions_adddup2(actions, fd, target);
}

int workload_run(char **command, int output_fd, int error_fd)
{
	posix_spawn_file_actions_t actions;
	int error;

	posix_spawn_file_actions_init(&actions);
	redirect(&actions, output_fd, STDOUT_FILENO);
	redirect(&actions, error_fd, STDERR_FILENO);
	error = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (mark_fd >= 0)
		close(mark_fd);
	mark_fd = -1;
	child_name = command[0];
	if (!error)
		return 0;
	child = 0;
	note("cannot run %s: %s", command[0], strerror(error));
	return error == ENOENT ? 127 : 126;
}

int workload_pass_marks(int fd)
{
	struct stat file;
	char text[64];

	mark_fd = fcntl(fd, F_DUPFD, LOWEST_MARK_FD);
	if (mark_fd < 0 || fstat(mark_fd, &file))
		return fail("cannot give the command a way to mark: %s", strerror(errno));
	snprintf(text, sizeof(text), "%d:%ju:%ju", mark_fd, (uintmax_t)file.st_dev,
		 (uintmax_t)file.st_ino);
	setenv(HWCPC_MARK_VARIABLE, text, true);
	return 0;
}

/* Passes on a request to stop, and collects the command if it has ended. */
static void tend_child(int wait_flags)
{
	int status;

	if (signal_to_pass_on) {
		kill(child, signal_to_pass_on);
		signal_to_pass_on = 0;
	}
	child_changed = false;
	if (waitpid(child, &status, wait_flags) != child)
		return;
	child = 0;
	child_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

bool workload_is_over(void)
{
	if (child && (child_changed || signal_to_pass_on))
		tend_child(WNOHANG);
	if (!stop_signal && !time_is_up && (child || !child_name))
		return false;
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	return true;
}

bool workload_is_interrupted(void)
{
	return stop_signal;
}

int workload_join(void)
{
	while (child)
		tend_child(0);
	return child_status;
}

int workload_wait(void)
{
	if (child)
		tend_child(WNOHANG);
	if (child && !stop_signal)
		note("the recording has ended; waiting for %s", child_name);
	return workload_join();
}
