// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "mark.h"
#include "tracing.h"

#define SEPARATORS ", \t\r\n"

static bool has_word(const struct words *words, const char *word)
{
	for (size_t i = 0; i < words->count; i++)
		if (!strcmp(words->items[i], word))
			return true;
	return false;
}

static int add_list(struct words *words, const char *list, const char *option)
{
	list += strspn(list, SEPARATORS);
	if (!*list)
		return fail_usage("%s needs a name", option);
	while (*list) {
		size_t length = strcspn(list, SEPARATORS);
		char *word = must(strndup(list, length));

		words->items = must(realloc((void *)words->items, (words->count + 2) * sizeof(word)));
		if (has_word(words, word))
			free(word);
		else
			words->items[words->count++] = word;
		words->items[words->count] = NULL;
		list += length + strspn(list + length, SEPARATORS);
	}
	return 0;
}

static int add_lists(struct words *words, const struct words *lists, const char *option)
{
	for (size_t i = 0; i < lists->count; i++)
		if (add_list(words, lists->items[i], option))
			return EXIT_USAGE;
	return 0;
}

int tracing_parse(struct tracing *tracing, const struct tracing_options *options,
		  struct hwcpc_session_options *session)
{
	if (add_lists(&tracing->tracepoints, &options->tracepoints, "--event") ||
	    add_lists(&tracing->functions, &options->functions, "--span") ||
	    (options->frame && add_list(&tracing->frames, options->frame, "--frame-event")))
		return EXIT_USAGE;
	if (tracing->frames.count > 1)
		return fail_usage("--frame-event takes one tracepoint");
	if (options->no_events && (options->jobs || options->frame))
		return fail_usage("--no-events does not go with %s",
				  options->jobs ? "--jobs" : "--frame-event");
	tracing->jobs = options->jobs;
	if (!options->no_events)
		session->flags |= HWCPC_CONFIG_EVENTS | HWCPC_CONFIG_CUT_AT_MARKS;
	if (options->jobs)
		session->flags |= HWCPC_CONFIG_CUT_AT_JOBS;
	return 0;
}

static void release_words(struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free((void *)words->items[i]);
	free((void *)words->items);
}

void tracing_release(struct tracing *tracing)
{
	release_words(&tracing->tracepoints);
	release_words(&tracing->functions);
	release_words(&tracing->triggers);
	release_words(&tracing->frames);
}

int tracing_add_mark_trigger(struct tracing *tracing, const char *name)
{
	struct hwcpc_hook *hook = &tracing->hooks[tracing->nr_hooks];

	if (tracing->nr_hooks == HWCPC_MAX_HOOKS - 1)
		return fail_usage("at most %d triggers can be marks", HWCPC_MAX_HOOKS - 1);
	hook->kind = HWCPC_HOOK_TRIGGER_AT_MARK;
	tracing->nr_hooks++;
	return copy_mark_name(hook->name, name);
}

int tracing_add_event_trigger(struct tracing *tracing, const char *list)
{
	return add_list(&tracing->triggers, list, "the trigger event:");
}

static bool names_any(const struct tracing *tracing)
{
	return tracing->tracepoints.count || tracing->functions.count || tracing->triggers.count ||
	       tracing->frames.count;
}

bool tracing_is_asked(const struct tracing *tracing)
{
	return tracing->jobs || names_any(tracing);
}

int tracing_open(const struct tracing *tracing, const struct hwcpc_gpu_info *gpu,
		 uint32_t history_ms, struct hwcpc_tracer **tracer)
{
	const struct hwcpc_tracer_options options = {
		.size = sizeof(options),
		.tracepoints = tracing->tracepoints.items,
		.functions = tracing->functions.items,
		.triggers = tracing->triggers.items,
		.frame = tracing->frames.count ? tracing->frames.items[0] : NULL,
		.jobs = tracing->jobs && hwcpc_tracer_has_jobs(gpu) ? gpu : NULL,
		.history_ns = history_ms * 1000000ull,
	};

	if (options.jobs || names_any(tracing))
		return hwcpc_tracer_open(tracer, &options) ? fail_library() : 0;
	hwcpc_tracer_clear_stale();
	return 0;
}

static int check_jobs(const struct hwcpc_reader *reader)
{
	const struct hwcpc_start_record *start = hwcpc_reader_start(reader);

	if (start->flags & HWCPC_START_JOBS || hwcpc_tracer_has_jobs(hwcpc_reader_gpu(reader)))
		return 0;
	if (start->mode == HWCPC_MODE_NO_MODULE)
		return fail("--jobs needs the module on this GPU: load it with 'sudo insmod hwcpc.ko' or 'sudo modprobe hwcpc'");
	return fail("--jobs: the module sees no jobs of this GPU: that needs root, and a driver with tracepoints for them");
}

int tracing_open_session(const struct tracing *tracing, const struct hwcpc_tracer *tracer,
			 struct hwcpc_session_options options, struct hwcpc_session **session)
{
	const char *frame = tracing->frames.count ? strchr(hwcpc_tracer_frame(tracer), ':') : NULL;
	struct hwcpc_hook hooks[HWCPC_MAX_HOOKS], *cut = &hooks[tracing->nr_hooks];
	int err;

	memcpy(hooks, tracing->hooks, sizeof(hooks));
	if (frame) {
		cut->kind = HWCPC_HOOK_CUT_AT_TRACEPOINT;
		snprintf(cut->name, sizeof(cut->name), "%s", frame + 1);
	}
	options.nr_hooks = tracing->nr_hooks + !!frame;
	options.hooks = options.nr_hooks ? hooks : NULL;
	err = hwcpc_session_open(session, &options);
	/* With no privilege or no module the tracer still tells its part, but samples are not cut. */
	if (tracer && (err == -EPERM || err == -EOPNOTSUPP)) {
		options.nr_hooks = tracing->nr_hooks;
		options.flags &= ~HWCPC_CONFIG_CUT_AT_JOBS;
		err = hwcpc_session_open(session, &options);
	}
	if (err)
		return fail_library();
	return tracing->jobs ? check_jobs(hwcpc_session_reader(*session)) : 0;
}
