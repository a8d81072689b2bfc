/* SPDX-License-Identifier: MIT */
/* The parts of a tracer. */
#ifndef HWCPC_LIB_TRACER_H
#define HWCPC_LIB_TRACER_H

#include <tracefs.h>

#include <hwcpc/tracer.h>

#include "error.h"
#include "source/base.h"
#include "text.h"

#define HWCPC_MAX_TRACEPOINTS	256
#define HWCPC_MAX_FUNCTIONS	64

/* tracer_names.c: what users type, to what the kernel calls it. */

struct hwcpc_function {
	char name[HWCPC_MAX_NAME + 1];
	char module[HWCPC_MAX_NAME + 1];	/* empty if it is built in */
	u64 address;				/* 0 if the kernel hides it */
};

/* @list is the text of available_events. Gives "SYSTEM:NAME". */
int hwcpc_find_tracepoint(char found[HWCPC_MAX_NAME + 1], const char *list, const char *typed);

/* Returns how many different functions @typed names. */
int hwcpc_find_functions(struct hwcpc_function found[HWCPC_MAX_FUNCTIONS],
			 const char *const *typed);

/* tracer_instance.c: all that is changed in tracefs, and how it is undone. */

struct hwcpc_instance {
	struct tracefs_instance *tracefs;
	int lock;
};

/* Mounts tracefs and clears what is stale. Other tracers wait until the result is closed. */
int hwcpc_tracefs_lock(void);

/* An @instance of NULL is the top level, as in libtracefs. */
int hwcpc_tracefs_set(struct tracefs_instance *instance, const char *file, const char *value);

/* Makes an instance that is not yet tracing. With @graph, it borrows the top level too. */
int hwcpc_instance_create(struct hwcpc_instance *instance, unsigned int buffer_kb, bool graph);

/* Also removes the kprobe events whose system has the name of the instance. */
void hwcpc_instance_remove(struct hwcpc_instance *instance);

/* tracer_buffers.c: the kernel's buffers, one for each CPU, as one sequence. */

struct hwcpc_buffers {
	struct hwcpc_buffer *all;
	size_t count;
};

/* An entry, or if it has no @record.data, a gap that ends at @record.ts. */
struct hwcpc_entry {
	struct tep_record record;
	u64 lost;
	u64 lost_since_ns;
};

/* Tells @tep of the kernel's word size too. */
int hwcpc_buffers_add(struct hwcpc_buffers *buffers, struct tracefs_instance *instance,
		      struct tep_handle *tep);
void hwcpc_buffers_close(struct hwcpc_buffers *buffers);

/* Takes the oldest entry, if it is from before @until_ns. It lasts until the next call. */
bool hwcpc_buffers_next(struct hwcpc_buffers *buffers, u64 until_ns, struct hwcpc_entry *entry);

/* tracer_tasks.c: who a thread is. */

struct hwcpc_task {
	u64 expires_ns;
	u32 thread;
	u32 process;		/* 0 if not known */
	char name[16];
};

struct hwcpc_tasks {
	bool same_ids;		/* /proc numbers tasks as tracefs does */
	struct hwcpc_task cache[256];
};

void hwcpc_tasks_init(struct hwcpc_tasks *tasks);
u32 hwcpc_tasks_process(struct hwcpc_tasks *tasks, u32 thread, u64 time_ns);
const char *hwcpc_tasks_name(struct hwcpc_tasks *tasks, u32 thread, u64 time_ns);

/* tracer_events.c: entries, to event records. */

enum hwcpc_role {
	HWCPC_ROLE_NONE,
	HWCPC_ROLE_ENTER,
	HWCPC_ROLE_RETURN,
	HWCPC_ROLE_SLOT_TAKEN,
	HWCPC_ROLE_SLOT_HELD,
	HWCPC_ROLE_SLOT_STOPPED,
	HWCPC_ROLE_SLOT_CLEANED,
};

/* A type of entry, and what is made of it. */
struct hwcpc_watch {
	char name[HWCPC_MAX_NAME + 1];
	struct tep_event *format;
	u32 kind;		/* HWCPC_EVENT_TRACEPOINT, HWCPC_EVENT_FRAME or 0 */
	enum hwcpc_role role;
	u32 function;		/* of a kprobe */
};

struct hwcpc_call {
	u64 serial;
	u32 stack;		/* the thread, or the CPU of an idle task */
	u32 function;
};

struct hwcpc_slot {
	bool seen;
	u32 process;
	u64 serial;		/* of the job on it; 0 if it is free */
};

struct hwcpc_translator {
	struct tep_handle *tep;
	struct hwcpc_watch *watches;
	size_t nr_watches;
	struct hwcpc_function functions[HWCPC_MAX_FUNCTIONS];
	size_t nr_functions;
	struct hwcpc_call calls[1024];	/* that have not returned, oldest first */
	size_t nr_calls;
	struct hwcpc_slot slots[32];
	struct hwcpc_tasks tasks;
	struct trace_seq detail;
	u64 serial;
	u64 time_ns;			/* of the last event */
	u8 *out;			/* where the next one goes */
};

/* The most that one entry becomes. */
#define HWCPC_TRANSLATED_BYTES	(3 * HWCPC_MAX_EVENT_BYTES)

const struct hwcpc_watch *hwcpc_watch_of(struct hwcpc_translator *translator,
					 struct tep_record *record);
void hwcpc_translate(struct hwcpc_translator *translator, struct hwcpc_entry *entry);

#endif
