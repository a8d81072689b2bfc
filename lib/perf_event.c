// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "error.h"
#include "perf_event.h"

#define MAX_THREADS	4096
#define THREAD_TRIES	8
/* A thread's events are read one after another, and it may change cluster in between. */
#define READ_SKEW_NS	50000

struct threads {
	pid_t ids[MAX_THREADS + 1];
	size_t count;
};

void hwcpc_perf_init(struct hwcpc_perf *perf, enum hwcpc_cpu_scope scope, const char *sysfs)
{
	*perf = (struct hwcpc_perf){
		.scope = scope ? scope : HWCPC_CPU_PROCESS,
		.thread = syscall(SYS_gettid),
	};
	hwcpc_pmus_find(&perf->pmus, sysfs);
}

static void close_counter(struct hwcpc_perf_counter *counter)
{
	while (counter->nr_events)
		close(counter->events[--counter->nr_events].fd);
	free(counter->events);
	*counter = (struct hwcpc_perf_counter){ 0 };
}

void hwcpc_perf_remove(struct hwcpc_perf *perf, uint32_t set)
{
	for (uint32_t left = set & perf->set; left; left &= left - 1)
		close_counter(&perf->counters[__builtin_ctz(left)]);
	perf->set &= ~set;
}

/* The functions that open return a negative errno value, but leave the message to explain(). */
static int open_event(struct hwcpc_perf *perf, size_t countable, const struct hwcpc_pmu *pmu,
		      pid_t thread, int cpu)
{
	struct hwcpc_perf_counter *counter = &perf->counters[countable];
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = pmu->type,
		.config = pmu->configs[countable],
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = perf->scope == HWCPC_CPU_PROCESS || perf->scope == HWCPC_CPU_COMMAND,
		/* The caller's own event never counts. Its children's copies do, and add to it. */
		.disabled = perf->scope == HWCPC_CPU_COMMAND,
		.enable_on_exec = perf->scope == HWCPC_CPU_COMMAND,
		.exclude_kernel = perf->user_only,
		.exclude_hv = perf->user_only,
	};
	void *events = realloc(counter->events, (counter->nr_events + 1) * sizeof(*counter->events));
	int fd;

	if (!events)
		return -ENOMEM;
	counter->events = events;
	fd = syscall(SYS_perf_event_open, &attr, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return hwcpc_negative(errno);
	counter->events[counter->nr_events++] = (struct hwcpc_perf_event){ .fd = fd };
	return 0;
}

static int open_on_cpus(struct hwcpc_perf *perf, size_t countable)
{
	const struct hwcpc_pmus *pmus = &perf->pmus;
	int error = 0;

	for (const struct hwcpc_pmu *pmu = pmus->pmus; pmu < pmus->pmus + pmus->count; pmu++)
		for (int cpu = 0; cpu < CPU_SETSIZE && !error; cpu++)
			if (CPU_ISSET(cpu, &pmu->cpus))
				error = open_event(perf, countable, pmu, -1, cpu);
	return error || perf->counters[countable].nr_events ? error : -ENODEV;
}

static int open_on_thread(struct hwcpc_perf *perf, size_t countable, pid_t thread)
{
	struct hwcpc_perf_counter *counter = &perf->counters[countable];
	size_t before = counter->nr_events;
	int error = 0;

	for (size_t i = 0; i < perf->pmus.count && !error; i++)
		error = open_event(perf, countable, &perf->pmus.pmus[i], thread, -1);
	/* A thread has an event on every PMU or on none. */
	while (error && counter->nr_events > before)
		close(counter->events[--counter->nr_events].fd);
	return error;
}

/* Adds the threads that @threads lacks. */
static int list_threads(struct threads *threads)
{
	DIR *directory = opendir("/proc/self/task");
	const struct dirent *entry;

	if (!directory)
		return errno == EMFILE ? -EMFILE : -ENOTDIR;
	while (threads->count <= MAX_THREADS && (entry = readdir(directory))) {
		pid_t id = strtol(entry->d_name, NULL, 10);
		size_t i = 0;

		while (i < threads->count && threads->ids[i] != id)
			i++;
		if (id && i == threads->count)
			threads->ids[threads->count++] = id;
	}
	closedir(directory);
	return threads->count <= MAX_THREADS ? 0 : -E2BIG;
}

/* A thread that starts meanwhile may or may not have inherited an event, so that means again. */
static int open_on_process(struct hwcpc_perf *perf, size_t countable)
{
	struct threads threads;

	for (int tries = 0; tries < THREAD_TRIES; tries++) {
		size_t known;
		int error;

		threads.count = 0;
		error = list_threads(&threads);
		known = threads.count;
		for (size_t i = 0; i < known && !error; i++) {
			error = open_on_thread(perf, countable, threads.ids[i]);
			if (error == -ESRCH)
				error = 0;
		}
		if (!error)
			error = list_threads(&threads);
		if (error || threads.count == known)
			return error;
		close_counter(&perf->counters[countable]);
	}
	return -EAGAIN;
}

static int open_counter(struct hwcpc_perf *perf, size_t countable)
{
	int error;

	if (!(perf->pmus.set & 1u << countable))
		return -ENOENT;
	if (perf->scope == HWCPC_CPU_SYSTEM)
		error = open_on_cpus(perf, countable);
	else if (perf->scope == HWCPC_CPU_PROCESS)
		error = open_on_process(perf, countable);
	else
		error = open_on_thread(perf, countable, perf->thread);
	if (error)
		close_counter(&perf->counters[countable]);
	return error;
}

/* Counters that are open together count the same modes. */
static int open_in_widest_mode(struct hwcpc_perf *perf, size_t countable)
{
	int error;

	if (perf->set)
		return open_counter(perf, countable);
	perf->user_only = false;
	error = open_counter(perf, countable);
	if (error != -EACCES && error != -EPERM)
		return error;
	perf->user_only = true;
	return open_counter(perf, countable);
}

static int explain(const struct hwcpc_perf *perf, const char *names, int error)
{
	switch (error) {
	case EACCES:
	case EPERM:
		return hwcpc_fail(EACCES, "cannot count %s: %s%d', %s", names,
				  "forbidden; run as root, or 'sysctl kernel.perf_event_paranoid=",
				  perf->scope == HWCPC_CPU_SYSTEM ? 0 : 2,
				  "or on Android 'adb shell setprop security.perf_harden 0'");
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
		return hwcpc_fail(ENOTSUP, "cannot count %s: %s", names,
				  perf->pmus.pmus[0].type == PERF_TYPE_HARDWARE && !perf->set ?
				  "this machine has no PMU that the kernel can use" :
				  "the CPU's PMU has no such event, or not on every cluster");
	case ENOSYS:
		return hwcpc_fail(ENOTSUP, "cannot count %s: this kernel has no perf events", names);
	case EMFILE:
		return hwcpc_fail(error, "cannot count %s: %s", names,
				  "each thread takes a descriptor; raise 'ulimit -n'");
	case E2BIG:
		return hwcpc_fail(error, "cannot count %s: the process has more than %d threads",
				  names, MAX_THREADS);
	case ENOTDIR:
		return hwcpc_fail(error, "cannot count %s: /proc does not list the threads", names);
	case EAGAIN:
		return hwcpc_fail(error, "cannot count %s: new threads kept starting", names);
	default:
		return hwcpc_fail(error, "cannot count %s: %s", names, strerror(error));
	}
}

int hwcpc_perf_add(struct hwcpc_perf *perf, uint32_t set)
{
	static const char *const whose[] = {
		[HWCPC_CPU_PROCESS] = "all threads of this process, and its new children",
		[HWCPC_CPU_THREAD] = "one thread",
		[HWCPC_CPU_SYSTEM] = "the whole system",
		[HWCPC_CPU_COMMAND] = "the command and its children",
	};
	char names[HWCPC_NOTICE_BYTES], *end = names;
	int first_error = 0;

	for (uint32_t left = set & ~perf->set; left; left &= left - 1) {
		size_t countable = __builtin_ctz(left);
		int error = open_in_widest_mode(perf, countable);
		uint64_t count;

		if (error) {
			end = stpcpy(stpcpy(end, first_error ? ", " : ""),
				     hwcpc_cpu_counter(countable)->machine_name);
			first_error = first_error ? first_error : error;
			continue;
		}
		perf->set |= 1u << countable;
		/* Its events began at different moments. */
		hwcpc_perf_read(perf, countable, &count);
	}
	snprintf(perf->words, sizeof(perf->words), "%s, in user %s", whose[perf->scope],
		 perf->user_only ? "mode only" : "and kernel mode");
	return first_error ? explain(perf, names, -first_error) : 0;
}

/*
 * An event does not run while its thread is on another cluster, and has missed nothing by that. So
 * only the clusters' times together can be set against the thread's.
 */
bool hwcpc_perf_missed(const struct hwcpc_reading *changes, size_t nr_pmus)
{
	uint64_t enabled_ns = UINT64_MAX, running_ns = 0;

	for (size_t i = 0; i < nr_pmus; i++) {
		if (changes[i].enabled_ns < enabled_ns)
			enabled_ns = changes[i].enabled_ns;
		running_ns += changes[i].running_ns;
	}
	return running_ns + (nr_pmus > 1 && running_ns ? READ_SKEW_NS : 0) < enabled_ns;
}

uint32_t hwcpc_perf_read(struct hwcpc_perf *perf, size_t countable, uint64_t *count)
{
	const struct hwcpc_perf_counter *counter = &perf->counters[countable];
	const size_t nr_pmus = perf->scope == HWCPC_CPU_SYSTEM ? 1 : perf->pmus.count;
	struct hwcpc_reading changes[HWCPC_MAX_PMUS];
	uint32_t flags = 0;

	*count = 0;
	for (size_t i = 0; i < counter->nr_events; i++) {
		struct hwcpc_perf_event *event = &counter->events[i];
		struct hwcpc_reading now;

		if (read(event->fd, &now, sizeof(now)) != sizeof(now)) {
			flags |= HWCPC_SAMPLE_FAILED;
			now = event->last;
		}
		changes[i % nr_pmus] = (struct hwcpc_reading){
			.enabled_ns = now.enabled_ns - event->last.enabled_ns,
			.running_ns = now.running_ns - event->last.running_ns,
		};
		*count += now.count - event->last.count;
		event->last = now;
		/* Counts are never scaled up: that would be a guess. */
		if (i % nr_pmus == nr_pmus - 1 && hwcpc_perf_missed(changes, nr_pmus))
			flags |= HWCPC_SAMPLE_MULTIPLEXED;
	}
	return flags;
}
