// SPDX-License-Identifier: MIT
/*
 * Makes instances, and takes away all that goes with one. An instance's owner holds a lock on its
 * directory, so one that can be locked is stale. Its name says all that has to be undone: it is
 * "hwcpc_ID", which is also the system of its kprobes, and if it has borrowed the top level, then
 * ".VALUE" for each setting to put back. So the record lasts exactly as long as the changes do.
 */
#include <dirent.h>
#include <limits.h>
#include <sys/file.h>

#include "source/port.h"
#include "tracer.h"

#define PREFIX		"hwcpc_"
#define ID_DIGITS	16
#define SYSTEM_LENGTH	(sizeof(PREFIX) - 1 + ID_DIGITS)
#define CLOCK		"mono_raw"

/* The clock is first: it is set first and put back last, and so shows that the rest are ours. */
static const struct {
	const char *file;
	const char *value;	/* NULL for the size of the buffers */
} settings[] = {
	{ "trace_clock", CLOCK },
	{ "tracing_on", "0" },
	{ "options/overwrite", "1" },
	{ "buffer_size_kb", NULL },
};

int hwcpc_tracefs_set(struct tracefs_instance *instance, const char *file, const char *value)
{
	if (tracefs_instance_file_write(instance, file, value) >= 0)
		return 0;
	return hwcpc_fail(errno, "cannot set tracefs's %s to %s: %s", file, value, strerror(errno));
}

/* The word that a top-level file is set to: "b" of "a [b] c", or "9" of "7 (expanded: 9)". */
static const char *read_word(char word[32], const char *file)
{
	char *text = tracefs_instance_file_read(NULL, file, NULL);
	const char *start = text ? text : "", *mark = strpbrk(start, "[:");

	if (mark)
		start = mark + 1 + (mark[1] == ' ');
	snprintf(word, 32, "%.*s", (int)strcspn(start, "\n]) "), start);
	free(text);
	return word;
}

static bool reads(const char *file, const char *value)
{
	char word[32];

	return !strcmp(read_word(word, file), value);
}

static void give_back_top_level(char *saved)
{
	const char *values[ARRAY_SIZE(settings)];

	/* After a kill, somebody may have put it to another use. */
	if (!reads("trace_clock", CLOCK) ||
	    !(reads("current_tracer", "function_graph") || reads("current_tracer", "nop")))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		values[i] = strsep(&saved, ".");
	tracefs_instance_file_write(NULL, "current_tracer", "nop");
	/* With no filter, a tracer that could not be stopped would trace every function. */
	if (!reads("current_tracer", "nop"))
		return;
	tracefs_instance_file_clear(NULL, "set_ftrace_filter");
	for (size_t i = ARRAY_SIZE(settings); i--;)
		if (values[i])
			tracefs_instance_file_write(NULL, settings[i].file, values[i]);
}

static void remove_kprobes(const char *system)
{
	struct tracefs_dynevent **probes =
		tracefs_dynevent_get_all(TRACEFS_DYNEVENT_KPROBE | TRACEFS_DYNEVENT_KRETPROBE,
					 system);

	for (size_t i = 0; probes && probes[i]; i++)
		tracefs_dynevent_destroy(probes[i], false);
	tracefs_dynevent_list_free(probes);
}

void hwcpc_instance_remove(struct hwcpc_instance *instance)
{
	char name[NAME_MAX + 1], *saved = name;

	if (!instance->tracefs)
		return;
	snprintf(name, sizeof(name), "%s", tracefs_instance_get_name(instance->tracefs));
	strsep(&saved, ".");
	if (saved) {
		give_back_top_level(saved);
	} else {
		tracefs_instance_file_clear(instance->tracefs, "set_event");
		remove_kprobes(name);
	}
	tracefs_instance_destroy(instance->tracefs);
	tracefs_instance_free(instance->tracefs);
	instance->tracefs = NULL;
	if (instance->lock >= 0)
		close(instance->lock);
}

static int lock_directory(const char *tracefs, const char *name, int flags)
{
	char path[PATH_MAX];
	int fd, error;

	snprintf(path, sizeof(path), "%s/instances/%s", tracefs, name);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || !flock(fd, LOCK_EX | flags))
		return fd;
	error = errno;
	close(fd);
	errno = error;
	return -1;
}

static bool is_ours(const char *name)
{
	return !strncmp(name, PREFIX, strlen(PREFIX)) &&
	       strspn(name + strlen(PREFIX), "0123456789abcdef") == ID_DIGITS &&
	       (!name[SYSTEM_LENGTH] || name[SYSTEM_LENGTH] == '.');
}

/* The lock on "instances" keeps this from one that has been made but not yet locked. */
static void clear_stale(const char *tracefs)
{
	struct dirent **entries;
	char path[PATH_MAX];
	int count;

	snprintf(path, sizeof(path), "%s/instances", tracefs);
	count = scandir(path, &entries, NULL, NULL);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		struct hwcpc_instance stale = { NULL, -1 };

		if (is_ours(name))
			stale.lock = lock_directory(tracefs, name, LOCK_NB);
		if (stale.lock >= 0) {
			stale.tracefs = tracefs_instance_alloc(tracefs, name);
			if (!stale.tracefs)
				close(stale.lock);
			hwcpc_instance_remove(&stale);
		}
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

void hwcpc_tracer_clear_stale(void)
{
	const char *tracefs;
	int lock;

	if (tracefs_tracing_dir_is_mounted(false, &tracefs) != 1)
		return;
	/* Whoever has the lock is clearing them. */
	lock = lock_directory(tracefs, "", LOCK_NB);
	if (lock < 0)
		return;
	clear_stale(tracefs);
	close(lock);
}

int hwcpc_tracefs_lock(void)
{
	const char *tracefs = tracefs_tracing_dir();
	int lock = tracefs ? lock_directory(tracefs, "", 0) : -1;

	if (lock >= 0) {
		clear_stale(tracefs);
		return lock;
	}
	if (errno == EACCES || errno == EPERM)
		return hwcpc_fail(EACCES,
				  "tracepoints and spans need access to tracefs: run as root");
	if (errno == EINTR)
		return hwcpc_fail(EINTR, "interrupted while another tracer was starting");
	return hwcpc_fail(ENOTSUP,
			  "tracepoints and spans need tracefs, from a kernel with CONFIG_FTRACE and CONFIG_EVENT_TRACING");
}

/* Whether a top-level file has a line that is not a comment. Reading stops there. */
static bool has_content(const char *name)
{
	int fd = tracefs_instance_file_open(NULL, name, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	bool found = false;
	char line[256];

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = line[0] != '#' && strcmp(line, "no pid\n") != 0 && strcmp(line, "0\n") != 0;
	fclose(file);
	return found;
}

/* The file that shows the top level to be in use. Each would spoil our trace, or we theirs. */
static const char *top_level_user(void)
{
	static const char *const files[] = {
		"set_event", "set_ftrace_filter", "set_ftrace_notrace", "set_ftrace_pid",
		"set_ftrace_notrace_pid", "set_graph_function", "set_graph_notrace",
		"max_graph_depth", "tracing_thresh", "trace",
	};

	if (!reads("current_tracer", "nop"))
		return "current_tracer";
	if (reads("buffer_size_kb", "X"))
		return "buffer_size_kb";
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (has_content(files[i]))
			return files[i];
	return NULL;
}

static int apply_settings(struct tracefs_instance *instance, unsigned int buffer_kb)
{
	char size[16];
	int error = 0;

	snprintf(size, sizeof(size), "%u", buffer_kb);
	for (size_t i = 0; i < ARRAY_SIZE(settings) && !error; i++)
		error = hwcpc_tracefs_set(instance, settings[i].file,
					  settings[i].value ? settings[i].value : size);
	return error;
}

int hwcpc_instance_create(struct hwcpc_instance *instance, unsigned int buffer_kb, bool graph)
{
	const char *user = graph ? top_level_user() : NULL;
	char name[NAME_MAX + 1], word[32];
	int length, error;

	if (user)
		return hwcpc_fail(EBUSY,
				  "without kprobes, spans need the kernel's one function-graph tracer, which is in use: see %s/%s",
				  tracefs_tracing_dir(), user);
	length = snprintf(name, sizeof(name), PREFIX "%0*llx", ID_DIGITS,
			  (unsigned long long)hwcpc_port_now_ns());
	for (size_t i = 0; graph && i < ARRAY_SIZE(settings); i++)
		length += snprintf(name + length, sizeof(name) - length, ".%s",
				   read_word(word, settings[i].file));

	instance->tracefs = tracefs_instance_create(name);
	instance->lock = -1;
	if (instance->tracefs)
		instance->lock = lock_directory(tracefs_tracing_dir(), name, LOCK_NB);
	if (instance->lock < 0)
		return hwcpc_fail(errno, "cannot make an instance in %s: %s", tracefs_tracing_dir(),
				  strerror(errno));
	/*
	 * On Linux 6.1, sizing any buffer first would leave the top level at its few KiB for
	 * good. This makes the kernel give it the usual size.
	 */
	error = hwcpc_tracefs_set(instance->tracefs, "events/enable", "0");
	if (!error)
		error = apply_settings(instance->tracefs, buffer_kb);
	return !error && graph ? apply_settings(NULL, buffer_kb) : error;
}
