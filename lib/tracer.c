// SPDX-License-Identifier: MIT
/* Sets the kernel up to trace what was asked for, and hands the trace out in batches. */
#include "source/port.h"
#include "tracer.h"

/* Of each CPU. A history gets this much for each of its seconds, up to a limit. */
#define BUFFER_KB	2048
#define MAX_BUFFER_KB	16384
#define ALARM_KB	4

/* Calls of one function that can be under way at once. */
#define MAX_CALLS	"1024"
#define BATCH_BYTES	(64 << 10)
#define BATCH_ENTRIES	4096

/*
 * Reading may take half of the caller's time, and this much more. Past that, entries are counted
 * and dropped. An entry is charged for only so much, so that being descheduled drops nothing.
 */
#define BURST_NS	((int64_t)(200 * HWCPC_MS))
#define MAX_ENTRY_NS	(200 * HWCPC_US)

static const struct {
	const char *name;
	enum hwcpc_role role;
	bool needed;
} slot_tracepoints[] = {
	/* The firmware starts at the request. kbase may see that it runs much later. */
	{ "mali:mali_CSG_SLOT_START_REQ", HWCPC_ROLE_SLOT_TAKEN, false },
	{ "mali:mali_CSG_SLOT_RUNNING", HWCPC_ROLE_SLOT_TAKEN, true },
	{ "mali:mali_CSG_SLOT_IDLE_SET", HWCPC_ROLE_SLOT_HELD, false },
	{ "mali:mali_CSG_SLOT_STOPPED", HWCPC_ROLE_SLOT_STOPPED, true },
	/* After a reset or a timeout there is only this. */
	{ "mali:mali_CSG_SLOT_CLEANED", HWCPC_ROLE_SLOT_CLEANED, false },
};

struct hwcpc_tracer {
	struct hwcpc_instance instance;
	struct hwcpc_buffers buffers;
	struct hwcpc_translator translator;
	struct hwcpc_watch watches[HWCPC_MAX_TRACEPOINTS + 2 * HWCPC_MAX_FUNCTIONS];
	const char *frame;

	/* Has the triggers alone, so that nothing else wakes whoever waits for them. */
	struct hwcpc_instance alarm;
	struct hwcpc_buffers alarm_buffers;
	bool triggers[HWCPC_MAX_TRACEPOINTS];
	int alarm_fd;
	const char *trigger;
	u64 trigger_ns;

	bool read_late;
	int64_t credit_ns;
	u64 returned_ns;
	u64 batch[BATCH_BYTES / sizeof(u64)];
};

static bool is_empty(const char *const *list)
{
	return !list || !*list;
}

/* Returns the index of the watch on "SYSTEM:NAME", which it adds if there is none. */
static int watch_event(struct hwcpc_tracer *tracer, const char *name)
{
	struct hwcpc_translator *translator = &tracer->translator;
	struct hwcpc_watch *watch = tracer->watches;
	char system[HWCPC_MAX_NAME + 1], *event = system, *format;
	int bytes;

	for (; watch < tracer->watches + translator->nr_watches; watch++)
		if (!strcmp(watch->name, name))
			return (int)(watch - tracer->watches);
	snprintf(watch->name, sizeof(watch->name), "%s", name);
	snprintf(system, sizeof(system), "%s", name);
	strsep(&event, ":");
	format = tracefs_event_file_read(NULL, system, event, "format", &bytes);
	/* It fails if it cannot follow how the fields are printed, and yet gives the fields. */
	if (format)
		tep_parse_event(translator->tep, format, bytes, system);
	free(format);
	watch->format = tep_find_event_by_name(translator->tep, system, event);
	if (!watch->format)
		return hwcpc_fail(EIO, "cannot read the format of the tracepoint %s", name);
	return (int)translator->nr_watches++;
}

static int watch_tracepoint(struct hwcpc_tracer *tracer, const char *list, const char *typed)
{
	char name[HWCPC_MAX_NAME + 1];
	int result = hwcpc_find_tracepoint(name, list, typed);

	if (!result)
		result = watch_event(tracer, name);
	if (result >= HWCPC_MAX_TRACEPOINTS)
		return hwcpc_fail(E2BIG, "at most %d tracepoints can be traced", result);
	return result;
}

static int watch_list(struct hwcpc_tracer *tracer, const char *list, const char *const *typed,
		      u32 kind, bool triggers)
{
	for (; typed && *typed; typed++) {
		int index = watch_tracepoint(tracer, list, *typed);

		if (index < 0)
			return index;
		tracer->watches[index].kind = kind;
		tracer->triggers[index] |= triggers;
		if (kind == HWCPC_EVENT_FRAME)
			tracer->frame = tracer->watches[index].name;
	}
	return 0;
}

static int watch_slots(struct hwcpc_tracer *tracer, const char *list)
{
	for (size_t i = 0; i < ARRAY_SIZE(slot_tracepoints); i++) {
		int index = watch_tracepoint(tracer, list, slot_tracepoints[i].name);

		if (index >= 0)
			tracer->watches[index].role = slot_tracepoints[i].role;
		else if (index != -ENOENT)
			return index;
		else if (slot_tracepoints[i].needed)
			return hwcpc_fail(ENOTSUP,
					  "the jobs of a CSF Mali show only in its CSG_SLOT tracepoints: build kbase with CONFIG_MALI_SYSTEM_TRACE (in Rockchip's kernels, CONFIG_MALI_BIFROST_SYSTEM_TRACE or CONFIG_MALI_VALHALL_SYSTEM_TRACE)");
	}
	return 0;
}

static int watch_tracepoints(struct hwcpc_tracer *tracer,
			     const struct hwcpc_tracer_options *options)
{
	const char *const frames[] = { options->frame, NULL };
	int error = 0;
	char *list;

	if (!options->jobs && !options->frame && is_empty(options->tracepoints) &&
	    is_empty(options->triggers))
		return 0;
	list = tracefs_instance_file_read(NULL, "available_events", NULL);
	if (!list)
		return hwcpc_fail(EACCES, "cannot read %s/available_events: run as root",
				  tracefs_tracing_dir());
	if (options->jobs && hwcpc_tracer_has_jobs(options->jobs))
		error = watch_slots(tracer, list);
	if (!error)
		error = watch_list(tracer, list, options->tracepoints, HWCPC_EVENT_TRACEPOINT,
				   false);
	if (!error)
		error = watch_list(tracer, list, options->triggers, HWCPC_EVENT_TRACEPOINT, true);
	if (!error)
		error = watch_list(tracer, list, frames, HWCPC_EVENT_FRAME, false);
	free(list);
	return error;
}

static int enable(struct hwcpc_instance *instance, const struct hwcpc_watch *watch)
{
	if (tracefs_event_file_write(instance->tracefs, watch->format->system, watch->format->name,
				     "enable", "1") >= 0)
		return 0;
	return hwcpc_fail(errno, "cannot enable %s: %s", watch->name, strerror(errno));
}

static int watch_calls(struct hwcpc_tracer *tracer, const char *name, enum hwcpc_role role,
		       u32 function)
{
	int index = watch_event(tracer, name);

	if (index >= 0) {
		tracer->watches[index].role = role;
		tracer->watches[index].function = function;
	}
	return index;
}

static int refuse_untraceable(const struct hwcpc_function *function)
{
	return hwcpc_fail(EINVAL,
			  "the kernel cannot trace its function '%s' (%s): try one that it calls, or its caller",
			  function->name, strerror(errno));
}

static int add_kprobe(struct hwcpc_tracer *tracer, u32 number, enum hwcpc_role role)
{
	const struct hwcpc_function *function = &tracer->translator.functions[number];
	const char *system = tracefs_instance_get_name(tracer->instance.tracefs);
	char name[HWCPC_MAX_NAME + 1], line[4 * HWCPC_MAX_NAME];
	bool enter = role == HWCPC_ROLE_ENTER;
	const char *event = enter ? "enter" : "return";
	int result;

	/* libtracefs 1.6 misspells a return probe that has a limit. */
	snprintf(line, sizeof(line), "%s:%s/%s%u %s%s%s\n", enter ? "p" : "r" MAX_CALLS, system,
		 event, number, function->module, *function->module ? ":" : "", function->name);
	if (tracefs_instance_file_append(NULL, "kprobe_events", line) < 0)
		return refuse_untraceable(function);
	snprintf(name, sizeof(name), "%s:%s%u", system, event, number);
	result = watch_calls(tracer, name, role, number);
	return result < 0 ? result : enable(&tracer->instance, &tracer->watches[result]);
}

static int start_kprobes(struct hwcpc_tracer *tracer)
{
	int error = 0;

	for (u32 i = 0; i < tracer->translator.nr_functions && !error; i++) {
		error = add_kprobe(tracer, i, HWCPC_ROLE_ENTER);
		if (!error)
			error = add_kprobe(tracer, i, HWCPC_ROLE_RETURN);
	}
	return error;
}

/* On all but recent kernels the function-graph tracer works only at the top level. */
static int start_graph(struct hwcpc_tracer *tracer)
{
	struct hwcpc_translator *translator = &tracer->translator;
	int result;

	for (size_t i = 0; i < translator->nr_functions; i++) {
		const struct hwcpc_function *function = &translator->functions[i];
		char filter[2 * HWCPC_MAX_NAME + 8];

		if (i && !function->address)
			return hwcpc_fail(EPERM,
					  "without kprobes, spans on several functions need their addresses: set the sysctl kernel.kptr_restrict to 1");
		/* Without a line end the kernel would keep an error to itself. */
		snprintf(filter, sizeof(filter), "%s%s%s\n", function->name,
			 *function->module ? ":mod:" : "", function->module);
		if (tracefs_instance_file_append(NULL, "set_ftrace_filter", filter) < 0)
			return refuse_untraceable(function);
	}
	result = watch_calls(tracer, "ftrace:funcgraph_entry", HWCPC_ROLE_ENTER, 0);
	if (result >= 0)
		result = watch_calls(tracer, "ftrace:funcgraph_exit", HWCPC_ROLE_RETURN, 0);
	if (result >= 0)
		result = hwcpc_tracefs_set(NULL, "current_tracer", "function_graph");
	return result ? result : hwcpc_buffers_add(&tracer->buffers, NULL, translator->tep);
}

/* Returns whether they are for the function-graph tracer. */
static int find_functions(struct hwcpc_tracer *tracer, const char *const *functions)
{
	bool graph = !tracefs_file_exists(NULL, "kprobe_events");
	int count;

	if (is_empty(functions))
		return false;
	if (graph && !tracefs_file_exists(NULL, "set_graph_function"))
		return hwcpc_fail(ENOTSUP,
				  "spans need a kernel with CONFIG_KPROBE_EVENTS, or with CONFIG_FUNCTION_GRAPH_TRACER and CONFIG_DYNAMIC_FTRACE");
	count = hwcpc_find_functions(tracer->translator.functions, functions);
	if (count < 0)
		return count;
	tracer->translator.nr_functions = count;
	return graph;
}

static int set_alarm(struct hwcpc_tracer *tracer)
{
	int error = hwcpc_instance_create(&tracer->alarm, ALARM_KB, false);
	struct tracefs_instance *alarm = tracer->alarm.tracefs;

	/* The first trigger is the one to keep. With "block", trace_pipe always polls readable. */
	if (!error)
		error = hwcpc_tracefs_set(alarm, "options/overwrite", "0");
	if (!error)
		error = hwcpc_tracefs_set(alarm, "options/block", "0");
	for (size_t i = 0; i < ARRAY_SIZE(tracer->triggers) && !error; i++)
		if (tracer->triggers[i])
			error = enable(&tracer->alarm, &tracer->watches[i]);
	if (!error)
		error = hwcpc_buffers_add(&tracer->alarm_buffers, alarm, tracer->translator.tep);
	if (error)
		return error;
	/* Unlike a CPU's own, this wakes at the first entry on any, whatever buffer_percent is. */
	tracer->alarm_fd = tracefs_instance_file_open(alarm, "trace_pipe", O_RDONLY | O_CLOEXEC);
	if (tracer->alarm_fd < 0)
		return hwcpc_fail(errno, "cannot open tracefs's trace_pipe: %s", strerror(errno));
	return 0;
}

static unsigned int buffer_kb(u64 history_ns)
{
	u64 kb = (history_ns / HWCPC_SECOND + 1) * BUFFER_KB;

	return kb < MAX_BUFFER_KB ? kb : MAX_BUFFER_KB;
}

static int start(struct hwcpc_tracer *tracer, const struct hwcpc_tracer_options *options)
{
	struct hwcpc_translator *translator = &tracer->translator;
	int error = watch_tracepoints(tracer, options), graph;

	if (error)
		return error;
	graph = find_functions(tracer, options->functions);
	if (graph < 0)
		return graph;

	error = hwcpc_instance_create(&tracer->instance, buffer_kb(options->history_ns), graph);
	for (size_t i = 0; i < translator->nr_watches && !error; i++)
		error = enable(&tracer->instance, &tracer->watches[i]);
	if (!error)
		error = graph ? start_graph(tracer) : start_kprobes(tracer);
	if (!error)
		error = hwcpc_buffers_add(&tracer->buffers, tracer->instance.tracefs,
					  translator->tep);
	if (!error && !is_empty(options->triggers))
		error = set_alarm(tracer);

	if (!error && graph)
		error = hwcpc_tracefs_set(NULL, "tracing_on", "1");
	if (!error)
		error = hwcpc_tracefs_set(tracer->instance.tracefs, "tracing_on", "1");
	if (!error && tracer->alarm.tracefs)
		error = hwcpc_tracefs_set(tracer->alarm.tracefs, "tracing_on", "1");
	return error;
}

int hwcpc_tracer_open(struct hwcpc_tracer **result, const struct hwcpc_tracer_options *given)
{
	struct hwcpc_tracer_options options;
	int error = hwcpc_copy_options(&options, sizeof(options), given), lock;
	struct hwcpc_tracer *tracer;

	*result = NULL;
	if (error)
		return error;
	tracer = calloc(1, sizeof(*tracer));
	if (!tracer)
		return hwcpc_fail(ENOMEM, "out of memory");
	tracer->alarm_fd = -1;
	tracer->read_late = options.history_ns;
	tracer->translator.watches = tracer->watches;
	tracer->translator.tep = tep_alloc();
	trace_seq_init(&tracer->translator.detail);
	hwcpc_tasks_init(&tracer->translator.tasks);

	lock = tracer->translator.tep ? hwcpc_tracefs_lock() : hwcpc_fail(ENOMEM, "out of memory");
	error = lock < 0 ? lock : start(tracer, &options);
	if (error)
		hwcpc_tracer_close(tracer);
	else
		*result = tracer;
	if (lock >= 0)
		close(lock);
	if (error)
		errno = -error;
	return error;
}

void hwcpc_tracer_close(struct hwcpc_tracer *tracer)
{
	if (!tracer)
		return;
	if (tracer->alarm_fd >= 0)
		close(tracer->alarm_fd);
	hwcpc_buffers_close(&tracer->alarm_buffers);
	hwcpc_buffers_close(&tracer->buffers);
	hwcpc_instance_remove(&tracer->alarm);
	hwcpc_instance_remove(&tracer->instance);
	trace_seq_destroy(&tracer->translator.detail);
	tep_free(tracer->translator.tep);
	free(tracer);
}

const char *hwcpc_tracer_frame(const struct hwcpc_tracer *tracer)
{
	return tracer->frame;
}

int hwcpc_tracer_fd(const struct hwcpc_tracer *tracer)
{
	return tracer->alarm_fd;
}

uint64_t hwcpc_tracer_triggered(struct hwcpc_tracer *tracer, const char **name)
{
	struct hwcpc_entry entry;

	while (!tracer->trigger && hwcpc_buffers_next(&tracer->alarm_buffers, UINT64_MAX, &entry)) {
		const struct hwcpc_watch *watch =
			entry.record.data ? hwcpc_watch_of(&tracer->translator, &entry.record) : NULL;

		if (!watch)
			continue;
		tracer->trigger = watch->name;
		tracer->trigger_ns = entry.record.ts;
		/* The entry has been taken, and the descriptor is to stay readable. */
		tracefs_instance_file_append(tracer->alarm.tracefs, "trace_marker", "fired");
	}
	if (name)
		*name = tracer->trigger;
	return tracer->trigger_ns;
}

/* These two return how many entries they took. */
static size_t translate_batch(struct hwcpc_tracer *tracer, u64 until_ns)
{
	const u8 *full = (u8 *)tracer->batch + BATCH_BYTES - HWCPC_TRANSLATED_BYTES;
	struct hwcpc_entry entry;
	size_t count = 0;

	for (; tracer->translator.out <= full &&
	       hwcpc_buffers_next(&tracer->buffers, until_ns, &entry); count++)
		hwcpc_translate(&tracer->translator, &entry);
	return count;
}

static size_t drop_batch(struct hwcpc_tracer *tracer, u64 until_ns)
{
	struct hwcpc_entry entry, gap = { .lost_since_ns = UINT64_MAX };
	size_t count = 0;

	for (; count < BATCH_ENTRIES && hwcpc_buffers_next(&tracer->buffers, until_ns, &entry);
	     count++) {
		u64 since_ns = entry.record.data ? entry.record.ts : entry.lost_since_ns;

		gap.record.ts = entry.record.ts;
		gap.lost += entry.record.data ? 1 : entry.lost;
		if (since_ns < gap.lost_since_ns)
			gap.lost_since_ns = since_ns;
	}
	if (count)
		hwcpc_translate(&tracer->translator, &gap);
	return count;
}

int hwcpc_tracer_read(struct hwcpc_tracer *tracer, struct hwcpc_span *span, uint64_t until_ns)
{
	u64 called_ns = hwcpc_port_now_ns(), spent_ns, most_ns;

	tracer->credit_ns += (int64_t)(called_ns - tracer->returned_ns);
	if (tracer->credit_ns > BURST_NS)
		tracer->credit_ns = BURST_NS;
	/* Entries that come meanwhile could be of one CPU and not yet of another. */
	if (until_ns > called_ns)
		until_ns = called_ns;

	tracer->translator.out = (u8 *)tracer->batch;
	if (tracer->credit_ns < 0 && !tracer->read_late)
		most_ns = drop_batch(tracer, until_ns) * MAX_ENTRY_NS;
	else
		most_ns = translate_batch(tracer, until_ns) * MAX_ENTRY_NS;

	tracer->returned_ns = hwcpc_port_now_ns();
	spent_ns = tracer->returned_ns - called_ns;
	tracer->credit_ns -= (int64_t)(spent_ns < most_ns ? spent_ns : most_ns);
	if (tracer->credit_ns < -BURST_NS)
		tracer->credit_ns = -BURST_NS;
	span->data = tracer->batch;
	span->bytes = tracer->translator.out - (u8 *)tracer->batch;
	return span->bytes != 0;
}
