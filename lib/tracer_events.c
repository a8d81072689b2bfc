// SPDX-License-Identifier: MIT
/* Turns the entries of a trace into event records. */
#include "tracer.h"

static void emit(struct hwcpc_translator *translator, struct hwcpc_event_record event,
		 const char *name, const char *detail)
{
	event.time_ns = translator->time_ns;
	translator->out += hwcpc_event_write(translator->out, &event, name, detail);
}

static struct hwcpc_event_record by_thread(struct hwcpc_translator *translator, u32 kind,
					   struct tep_record *record)
{
	u32 thread = tep_data_pid(translator->tep, record);

	return (struct hwcpc_event_record){
		.kind = kind,
		.pid = hwcpc_tasks_process(&translator->tasks, thread, record->ts),
		.track = thread,
	};
}

static bool read_field(const struct hwcpc_watch *watch, struct tep_record *record,
		       const char *name, unsigned long long *value)
{
	return !tep_get_field_val(NULL, watch->format, name, record, value, 0);
}

static void tell_tracepoint(struct hwcpc_translator *translator, const struct hwcpc_watch *watch,
			    struct tep_record *record)
{
	struct trace_seq *detail = &translator->detail;

	trace_seq_reset(detail);
	if (watch->format->flags & TEP_EVENT_FL_FAILED)
		tep_print_fields(detail, record->data, record->size, watch->format);
	else
		tep_print_event(translator->tep, detail, record, "%s", TEP_PRINT_INFO);
	while (detail->len && strchr("\n ", detail->buffer[detail->len - 1]))
		detail->len--;
	trace_seq_terminate(detail);
	emit(translator, by_thread(translator, watch->kind, record), watch->name,
	     detail->buffer + strspn(detail->buffer, " "));
}

/* The function-graph tracer gives an address just inside the function. */
static u32 function_of(const struct hwcpc_translator *translator, const struct hwcpc_watch *watch,
		       struct tep_record *record)
{
	const struct hwcpc_function *functions = translator->functions;
	unsigned long long address;
	u32 nearest = 0;

	if (!read_field(watch, record, "func", &address) ||
	    !(watch->format->flags & TEP_EVENT_FL_ISFTRACE))
		return watch->function;
	for (u32 i = 1; i < translator->nr_functions; i++)
		if (address - functions[i].address < address - functions[nearest].address)
			nearest = i;
	return nearest;
}

static void forget_call(struct hwcpc_translator *translator, size_t index)
{
	struct hwcpc_call *call = &translator->calls[index];

	memmove(call, call + 1, (--translator->nr_calls - index) * sizeof(*call));
}

/* Each call has a number of its own, which its return repeats. */
static void tell_span(struct hwcpc_translator *translator, const struct hwcpc_watch *watch,
		      struct tep_record *record)
{
	struct hwcpc_event_record event = by_thread(translator, HWCPC_EVENT_SPAN_BEGIN, record);
	u32 function = function_of(translator, watch, record);
	/* Every CPU's idle task is thread 0. */
	u32 stack = event.track ? (u32)event.track : ~(u32)record->cpu;
	struct hwcpc_call *calls = translator->calls;
	size_t depth = translator->nr_calls;

	if (watch->role == HWCPC_ROLE_ENTER) {
		if (depth == ARRAY_SIZE(translator->calls))
			forget_call(translator, 0);
		event.value = ++translator->serial;
		calls[translator->nr_calls++] = (struct hwcpc_call){ event.value, stack, function };
	} else {
		while (depth &&
		       (calls[depth - 1].stack != stack || calls[depth - 1].function != function))
			depth--;
		if (!depth)
			return;
		event.kind = HWCPC_EVENT_SPAN_END;
		event.value = calls[depth - 1].serial;
		forget_call(translator, depth - 1);
	}
	emit(translator, event, translator->functions[function].name, "");
}

static void tell_job(struct hwcpc_translator *translator, u32 kind, const struct hwcpc_slot *slot)
{
	struct hwcpc_event_record event = {
		.kind = kind,
		.pid = slot->process,
		.track = slot - translator->slots,
		.value = slot->serial,
	};

	emit(translator, event,
	     hwcpc_tasks_name(&translator->tasks, slot->process, translator->time_ns), "");
}

/*
 * A job is a group's stay on a slot. That it went idle there does not end it: its process wakes it
 * through a doorbell of its own, and no tracepoint tells of that.
 */
static void tell_slot(struct hwcpc_translator *translator, const struct hwcpc_watch *watch,
		      struct tep_record *record)
{
	bool stays = watch->role == HWCPC_ROLE_SLOT_TAKEN || watch->role == HWCPC_ROLE_SLOT_HELD;
	/* A group that is cleaned away no longer knows its slot. */
	const char *field = watch->role == HWCPC_ROLE_SLOT_CLEANED ? "info_val" : "csg_nr";
	unsigned long long number, process;
	struct hwcpc_slot *slot;

	if (!read_field(watch, record, field, &number) || number >= ARRAY_SIZE(translator->slots) ||
	    !read_field(watch, record, "kctx_tgid", &process))
		return;
	slot = &translator->slots[number];
	if (!slot->seen && watch->role != HWCPC_ROLE_SLOT_TAKEN) {
		/* It has been there since before the trace. */
		*slot = (struct hwcpc_slot){ true, process, ++translator->serial };
		tell_job(translator, HWCPC_EVENT_JOB_END, slot);
		slot->serial = 0;
	}
	if (slot->serial && (!stays || slot->process != process)) {
		tell_job(translator, HWCPC_EVENT_JOB_END, slot);
		slot->serial = 0;
	}
	if (!slot->serial && stays) {
		*slot = (struct hwcpc_slot){ true, process, ++translator->serial };
		tell_job(translator, HWCPC_EVENT_JOB_BEGIN, slot);
	}
}

static void tell_gap(struct hwcpc_translator *translator, const struct hwcpc_entry *gap)
{
	struct hwcpc_event_record event = {
		.kind = HWCPC_EVENT_LOST,
		.track = gap->lost_since_ns,
		.value = gap->lost,
	};

	/* The next return may be from a call that was lost. */
	translator->nr_calls = 0;
	emit(translator, event, "", "");
}

const struct hwcpc_watch *hwcpc_watch_of(struct hwcpc_translator *translator,
					 struct tep_record *record)
{
	int type = tep_data_type(translator->tep, record);

	for (size_t i = 0; i < translator->nr_watches; i++)
		if (translator->watches[i].format->id == type)
			return &translator->watches[i];
	return NULL;
}

void hwcpc_translate(struct hwcpc_translator *translator, struct hwcpc_entry *entry)
{
	struct tep_record *record = &entry->record;
	const struct hwcpc_watch *watch;

	/* An entry whose writer was held up can be read after a later one of another CPU. */
	if (record->ts > translator->time_ns)
		translator->time_ns = record->ts;
	if (!record->data) {
		tell_gap(translator, entry);
		return;
	}
	watch = hwcpc_watch_of(translator, record);
	if (!watch)
		return;
	if (watch->kind)
		tell_tracepoint(translator, watch, record);
	if (watch->role == HWCPC_ROLE_ENTER || watch->role == HWCPC_ROLE_RETURN)
		tell_span(translator, watch, record);
	else if (watch->role)
		tell_slot(translator, watch, record);
}
