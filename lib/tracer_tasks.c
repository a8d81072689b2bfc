// SPDX-License-Identifier: MIT
/* Finds the process and the name of a thread, of which a trace has only the number. */
#include <sys/stat.h>

#include "tracer.h"

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE	0xeffffffcu
/* Numbers are used again, and names change. */
#define TRUSTED_NS		(HWCPC_SECOND / 4)

void hwcpc_tasks_init(struct hwcpc_tasks *tasks)
{
	struct stat space;

	tasks->same_ids = stat("/proc/self/ns/pid", &space) || space.st_ino == FIRST_PID_NAMESPACE;
}

/* Copies the rest of the line that begins with @label. */
static bool read_line(char value[16], const char *text, const char *label)
{
	const char *found = strstr(text, label);

	while (found && found != text && found[-1] != '\n')
		found = strstr(found + 1, label);
	if (!found)
		return false;
	found += strlen(label);
	snprintf(value, 16, "%.*s", (int)strcspn(found, "\n"), found);
	return true;
}

static void read_status(struct hwcpc_task *task)
{
	char path[32], status[256] = "", process[16];
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/status", task->thread);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	if (read(fd, status, sizeof(status) - 1) > 0 && read_line(process, status, "Tgid:\t")) {
		task->process = strtoul(process, NULL, 10);
		read_line(task->name, status, "Name:\t");
	}
	close(fd);
}

/* A thread that has gone keeps what was known of it. */
static struct hwcpc_task *look_up(struct hwcpc_tasks *tasks, u32 thread, u64 time_ns)
{
	struct hwcpc_task *task = &tasks->cache[thread % ARRAY_SIZE(tasks->cache)];

	if (task->thread != thread)
		*task = (struct hwcpc_task){ .thread = thread };
	if (tasks->same_ids && thread && time_ns >= task->expires_ns) {
		task->expires_ns = time_ns + TRUSTED_NS;
		read_status(task);
	}
	return task;
}

u32 hwcpc_tasks_process(struct hwcpc_tasks *tasks, u32 thread, u64 time_ns)
{
	return look_up(tasks, thread, time_ns)->process;
}

const char *hwcpc_tasks_name(struct hwcpc_tasks *tasks, u32 thread, u64 time_ns)
{
	struct hwcpc_task *task = look_up(tasks, thread, time_ns);
	char label[16], *names;

	if (*task->name || !thread)
		return task->name;
	/* The kernel remembers the last few that ran while it traced. */
	names = tracefs_instance_file_read(NULL, "saved_cmdlines", NULL);
	snprintf(label, sizeof(label), "%u ", thread);
	if (names)
		read_line(task->name, names, label);
	free(names);
	return task->name;
}
