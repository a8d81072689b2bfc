// SPDX-License-Identifier: MIT
/* The instruments: a clock, the system's busy time, a count of system calls, and a load. */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sampling.h"

/* /proc/stat has the same idle times, but in steps of 10 ms. */
#define TIMER_LIST "/proc/timer_list"

static struct {
	const struct stock_device *device;
	uint32_t *counts;
	uint64_t period_ns;
	pthread_t thread;
} injector;

uint64_t meter_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

void meter_sleep_until(uint64_t time_ns)
{
	struct timespec until = { .tv_sec = time_ns / SECOND, .tv_nsec = time_ns % SECOND };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/* A processor adds to its idle time only as it wakes, so run on each for a moment. */
static void wake_processors(void)
{
	cpu_set_t allowed, one;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (long cpu = sysconf(_SC_NPROCESSORS_CONF) - 1; cpu >= 0; cpu--) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

int64_t meter_busy_ns(void)
{
	int64_t now_ns, idle_ns = 0, processors = 0;
	char line[256];
	FILE *file;

	wake_processors();
	now_ns = meter_now_ns();
	file = fopen(TIMER_LIST, "re");
	if (!file)
		err(1, "cannot open " TIMER_LIST);
	while (fgets(line, sizeof(line), file)) {
		const char *value = strstr(line, "_sleeptime");

		/* Each processor has an idle_sleeptime and an iowait_sleeptime. */
		value = value ? strchr(value, ':') : NULL;
		idle_ns += value ? strtoll(value + 1, NULL, 10) : 0;
		processors += !strncmp(line, "cpu:", 4);
	}
	fclose(file);
	if (!idle_ns)
		errx(1, TIMER_LIST " has no idle times: the kernel needs CONFIG_NO_HZ_COMMON");
	return processors * now_ns - idle_ns;
}

double meter_syscalls(double (*work)(const volatile uint64_t *count, const void *arg),
		      const void *arg)
{
	struct {
		uint64_t count;
		double result;
	} *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	uint64_t stops = 0;
	double result;
	pid_t child;
	int status;

	fflush(NULL);
	child = shared == MAP_FAILED ? -1 : fork();
	if (child < 0)
		err(1, "cannot start a child");
	if (!child) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			err(1, "cannot trace system calls");
		raise(SIGSTOP);
		shared->result = work(&shared->count, arg);
		_exit(0);
	}
	/* The child stops on the way into each call and on the way out. */
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		if (WSTOPSIG(status) == SIGTRAP)
			shared->count = ++stops / 2;
		else if (WSTOPSIG(status) != SIGSTOP)
			kill(child, SIGKILL);
		ptrace(PTRACE_SYSCALL, child, NULL, NULL);
	}
	if (status)
		errx(1, "cannot count system calls: the reader failed");
	result = shared->result;
	munmap(shared, sizeof(*shared));
	return result;
}

static void *inject(void *unused)
{
	for (uint64_t next_ns = meter_now_ns();; next_ns += injector.period_ns) {
		meter_sleep_until(next_ns);
		if (stock_inject(injector.device, injector.counts))
			err(1, "cannot inject counts");
	}
	return NULL;
}

bool injector_start(const struct stock_device *device, uint64_t period_ns)
{
	size_t count = stock_inject_count(device);

	if (!count)
		return false;
	injector.device = device;
	injector.period_ns = period_ns;
	injector.counts = calloc(count, sizeof(*injector.counts));
	if (!injector.counts)
		err(1, "cannot inject counts");
	/* Anything up to an event in every cycle at 1 GHz. */
	for (size_t i = 0; i < count; i++)
		injector.counts[i] = 1 + i * 7919 % period_ns;
	if (stock_inject(device, injector.counts)) {
		free(injector.counts);
		return false;
	}
	if (pthread_create(&injector.thread, NULL, inject, NULL))
		errx(1, "cannot start a thread");
	return true;
}

void injector_stop(void)
{
	pthread_cancel(injector.thread);
	pthread_join(injector.thread, NULL);
	free(injector.counts);
}
