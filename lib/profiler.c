// SPDX-License-Identifier: MIT
/*
 * The simple API. Its session samples on demand. On Mali that holds all counters whichever are
 * enabled: kbase loses counts whenever a reader opens or closes, so a change of counters must
 * change only the decoder. An Adreno has few slots, and its session holds only what was needed.
 */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "perf_event.h"
#include "selection.h"
#include "source/adreno.h"
#include "source/port.h"

/* A set of enabled counters. */
struct choice {
	struct hwcpc_selection *selection;	/* NULL if none is the GPU's */
	struct hwcpc_decoder *decoder;		/* of @selection, while running */
	uint32_t cpu_set;
	size_t nr_gpu;
	size_t nr_values;
	struct hwcpc_value *values;
	const struct hwcpc_value **pointers;
	char notice[2 * HWCPC_NOTICE_BYTES];
};

struct hwcpc_profiler {
	uint32_t gpu;
	bool few_slots;
	struct hwcpc_db *db;
	struct hwcpc_view *view;		/* NULL with no GPU, and then: */
	int gpu_error;
	char gpu_cause[HWCPC_NOTICE_BYTES];
	struct choice choice;
	bool cpu_probed;
	uint32_t cpu_supported;

	bool running;
	struct hwcpc_session *session;
	struct hwcpc_perf perf;
	/* What began after the current interval did. */
	bool gpu_is_late;
	uint32_t cpu_late;
	uint64_t begin_ns;
	struct hwcpc_sample sample;
};

static void release_choice(struct choice *choice)
{
	hwcpc_decoder_close(choice->decoder);
	hwcpc_selection_close(choice->selection);
	free(choice->values);
	free((void *)choice->pointers);
}

/* Keeps the last error as a reason why counters are left out. */
static void leave_out(struct choice *choice)
{
	size_t used = strlen(choice->notice);

	snprintf(choice->notice + used, sizeof(choice->notice) - used, "%s%s", used ? "; " : "",
		 hwcpc_error());
}

static int add_item(struct choice *choice, const char *item)
{
	int err = hwcpc_selection_add(choice->selection, item);

	if (err != -ENOTSUP)
		return err;
	leave_out(choice);
	return 0;
}

/* With no @names, chooses the portable counters. */
static int choose_gpu(const struct hwcpc_profiler *profiler, struct choice *choice, char *names)
{
	const struct hwcpc_counter *counter;
	int err;

	if (!profiler->view) {
		hwcpc_set_error(profiler->gpu_error, "cannot count on the GPU: %s",
				profiler->gpu_cause);
		leave_out(choice);
		return 0;
	}
	err = hwcpc_selection_open(&choice->selection, profiler->view);
	/* The preset holds as many of them as fit together. */
	if (!err && !names && profiler->few_slots && hwcpc_view_portable(profiler->view, 0))
		err = add_item(choice, "portable");
	for (size_t i = 0; !err && !names && !profiler->few_slots &&
	     (counter = hwcpc_view_portable(profiler->view, i)); i++)
		err = add_item(choice, counter->machine_name);
	while (!err && names && *names) {
		char *item = names;

		names += hwcpc_item_length(names);
		if (*names)
			*names++ = '\0';
		err = add_item(choice, item);
	}
	if (!err && hwcpc_selection_lacking(choice->selection)) {
		hwcpc_set_error(ENOTSUP, "%s lacks %s", hwcpc_view_display_name(profiler->view),
				hwcpc_selection_lacking(choice->selection));
		leave_out(choice);
	}
	while (!err && hwcpc_selection_entry(choice->selection, choice->nr_gpu))
		choice->nr_gpu++;
	return err;
}

static int make_values(struct choice *choice)
{
	uint32_t cpu_left = choice->cpu_set;

	choice->nr_values = choice->nr_gpu + __builtin_popcount(cpu_left);
	choice->values = calloc(choice->nr_values + 1, sizeof(*choice->values));
	choice->pointers = calloc(choice->nr_values + 1, sizeof(void *));
	if (!choice->values || !choice->pointers)
		return hwcpc_fail(ENOMEM, "out of memory");
	for (size_t i = 0; i < choice->nr_values; i++) {
		struct hwcpc_value *value = &choice->values[i];

		if (i < choice->nr_gpu) {
			value->name = hwcpc_selection_entry(choice->selection, i)->name;
			value->counter = hwcpc_selection_entry(choice->selection, i)->counter;
		} else {
			value->counter = hwcpc_cpu_counter(__builtin_ctz(cpu_left));
			value->name = value->counter->machine_name;
			cpu_left &= cpu_left - 1;
		}
		choice->pointers[i] = value;
	}
	return 0;
}

static int open_session(struct hwcpc_profiler *profiler, const struct choice *choice)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options),
		.gpu = profiler->gpu,
		.selection = profiler->few_slots ? choice->selection : NULL,
	};

	hwcpc_session_close(profiler->session);
	profiler->session = NULL;
	profiler->gpu_is_late = true;
	return hwcpc_session_open(&profiler->session, &options);
}

static int open_decoder(const struct hwcpc_profiler *profiler, struct choice *choice)
{
	hwcpc_decoder_close(choice->decoder);
	choice->decoder = NULL;
	return hwcpc_decoder_open(&choice->decoder, hwcpc_session_reader(profiler->session),
				  choice->selection, 0);
}

/* Trades the session for one of @choice, and if that fails, back again or stops. */
static int change_slots(struct hwcpc_profiler *profiler, struct choice *choice)
{
	char cause[HWCPC_NOTICE_BYTES];
	int err = open_session(profiler, choice) ?: open_decoder(profiler, choice);

	if (!err)
		return 0;
	snprintf(cause, sizeof(cause), "%s", hwcpc_error());
	if (open_session(profiler, &profiler->choice) || open_decoder(profiler, &profiler->choice))
		profiler->running = false;
	return hwcpc_fail(-err, "%s", cause);
}

/* Opens the decoder that @choice needs, and a session if none has its counters. */
static int start_gpu(struct hwcpc_profiler *profiler, struct choice *choice)
{
	int err;

	if (!choice->nr_gpu)
		return 0;
	if (!profiler->session)
		return open_session(profiler, choice) ?: open_decoder(profiler, choice);
	err = open_decoder(profiler, choice);
	return err == -ENOENT && profiler->few_slots ? change_slots(profiler, choice) : err;
}

/* Gives back the hardware that is not needed now. Keeps errno. */
static void release_unused(struct hwcpc_profiler *profiler)
{
	struct choice *choice = &profiler->choice;
	int error = errno;

	hwcpc_perf_remove(&profiler->perf, profiler->running ? ~choice->cpu_set : HWCPC_CPU_ALL);
	if (!profiler->running || !choice->nr_gpu) {
		hwcpc_decoder_close(choice->decoder);
		hwcpc_session_close(profiler->session);
		choice->decoder = NULL;
		profiler->session = NULL;
	}
	errno = error;
}

/* With no @names, chooses the defaults. */
static int choose(struct hwcpc_profiler *profiler, struct choice *choice, char *names)
{
	uint32_t cpu_wanted = names ? 0 : HWCPC_CPU_ALL;
	int ret = names ? hwcpc_cpu_take_names(names, &cpu_wanted) : 1;

	if (!ret && !cpu_wanted)
		return hwcpc_fail(EINVAL, "the list of counters is empty");
	if (ret > 0)
		ret = choose_gpu(profiler, choice, names);
	if (ret)
		return ret;
	profiler->cpu_late |= cpu_wanted & ~profiler->perf.set;
	if (hwcpc_perf_add(&profiler->perf, cpu_wanted))
		leave_out(choice);
	choice->cpu_set = cpu_wanted & profiler->perf.set;
	/* A GPU that has no portable counters still has others to enable. */
	if (!choice->nr_gpu && !choice->cpu_set && (names || !profiler->view))
		return hwcpc_fail(ENOTSUP, "%s", choice->notice);
	ret = make_values(choice);
	return ret || !profiler->running ? ret : start_gpu(profiler, choice);
}

static int replace_choice(struct hwcpc_profiler *profiler, const char *names)
{
	char *copy = names ? strdup(names) : NULL;
	struct choice choice = { 0 };
	int err = names && !copy ? hwcpc_fail(ENOMEM, "out of memory") :
				   choose(profiler, &choice, copy);

	release_choice(err ? &choice : &profiler->choice);
	if (!err)
		profiler->choice = choice;
	release_unused(profiler);
	free(copy);
	return err;
}

int hwcpc_profiler_enable(struct hwcpc_profiler *profiler, const char *names)
{
	return replace_choice(profiler, names ? names : "");
}

static int find_gpu(struct hwcpc_profiler *profiler)
{
	struct hwcpc_gpu_info gpu;
	int err;

	profiler->gpu_error = -hwcpc_gpu_query(profiler->gpu, &gpu);
	if (profiler->gpu_error) {
		snprintf(profiler->gpu_cause, sizeof(profiler->gpu_cause), "%s", hwcpc_error());
		return 0;
	}
	profiler->few_slots = hwcpc_is_adreno(&gpu);
	err = hwcpc_db_open(&profiler->db);
	return err ? err : hwcpc_view_open_gpu(&profiler->view, profiler->db, &gpu);
}

/* Closes @settings, which may be NULL. */
static int open_profiler(struct hwcpc_profiler **result, struct hwcpc_settings *settings)
{
	static const struct hwcpc_settings defaults;
	const struct hwcpc_settings *given = settings ? settings : &defaults;
	struct hwcpc_profiler *profiler = calloc(1, sizeof(*profiler));
	int err;

	if (!profiler) {
		hwcpc_settings_close(settings);
		return hwcpc_fail(ENOMEM, "out of memory");
	}
	profiler->gpu = given->gpu;
	hwcpc_perf_init(&profiler->perf, given->cpu_scope, "/sys");
	err = find_gpu(profiler);
	if (!err)
		err = replace_choice(profiler, given->counters);
	hwcpc_settings_close(settings);
	if (err) {
		hwcpc_profiler_close(profiler);
		errno = -err;
		return err;
	}
	*result = profiler;
	return 0;
}

int hwcpc_profiler_open(struct hwcpc_profiler **profiler, const char *json)
{
	struct hwcpc_settings *settings = NULL;
	int err = json ? hwcpc_settings_open(&settings, json) : 0;

	*profiler = NULL;
	return err ? err : open_profiler(profiler, settings);
}

int hwcpc_profiler_open_file(struct hwcpc_profiler **profiler, const char *path)
{
	struct hwcpc_settings *settings;
	int err = hwcpc_settings_open_file(&settings, path);

	*profiler = NULL;
	return err ? err : open_profiler(profiler, settings);
}

void hwcpc_profiler_close(struct hwcpc_profiler *profiler)
{
	if (!profiler)
		return;
	hwcpc_profiler_stop(profiler);
	release_choice(&profiler->choice);
	hwcpc_view_close(profiler->view);
	hwcpc_db_close(profiler->db);
	free(profiler);
}

const char *hwcpc_profiler_notice(const struct hwcpc_profiler *profiler)
{
	return *profiler->choice.notice ? profiler->choice.notice : NULL;
}

/* Only opening an event shows whether it is allowed. */
static uint32_t cpu_supported(struct hwcpc_profiler *profiler)
{
	if (!profiler->cpu_probed) {
		hwcpc_perf_add(&profiler->perf, HWCPC_CPU_ALL);
		profiler->cpu_supported = profiler->perf.set;
		profiler->cpu_probed = true;
		release_unused(profiler);
	}
	return profiler->cpu_supported;
}

const struct hwcpc_counter *hwcpc_profiler_supported(struct hwcpc_profiler *profiler, size_t index)
{
	const struct hwcpc_counter *counter;

	for (uint32_t left = cpu_supported(profiler); left; left &= left - 1)
		if (!index--)
			return hwcpc_cpu_counter(__builtin_ctz(left));
	if (!profiler->view)
		return NULL;
	for (size_t i = 0; (counter = hwcpc_view_portable(profiler->view, i)); i++)
		if (!index--)
			return counter;
	return hwcpc_view_counter(profiler->view, index);
}

const struct hwcpc_counter *hwcpc_profiler_enabled(const struct hwcpc_profiler *profiler,
						   size_t index)
{
	return index < profiler->choice.nr_values ? profiler->choice.values[index].counter : NULL;
}

const struct hwcpc_view *hwcpc_profiler_view(const struct hwcpc_profiler *profiler)
{
	return profiler->view;
}

const char *hwcpc_profiler_cpu_scope(const struct hwcpc_profiler *profiler)
{
	return profiler->choice.cpu_set ? profiler->perf.words : NULL;
}

static uint32_t sample_cpu(struct hwcpc_profiler *profiler)
{
	struct hwcpc_value *value = profiler->choice.values + profiler->choice.nr_gpu;
	uint32_t flags = 0;

	for (uint32_t left = profiler->choice.cpu_set; left; left &= left - 1, value++) {
		value->flags = hwcpc_perf_read(&profiler->perf, __builtin_ctz(left), &value->count);
		value->value = (double)value->count;
		if (profiler->cpu_late & left & -left)
			value->flags |= HWCPC_SAMPLE_RESET;
		flags |= value->flags;
	}
	profiler->cpu_late = 0;
	return flags;
}

int hwcpc_profiler_start(struct hwcpc_profiler *profiler)
{
	struct choice *choice = &profiler->choice;
	int err;

	if (profiler->running)
		return hwcpc_fail(EBUSY, "the profiler is already running");
	if (!choice->nr_values)
		return hwcpc_fail(EINVAL, "no counter is enabled, as this GPU has no portable ones");
	err = hwcpc_perf_add(&profiler->perf, choice->cpu_set);
	if (!err)
		err = start_gpu(profiler, choice);
	if (err) {
		release_unused(profiler);
		return err;
	}
	profiler->running = true;
	profiler->gpu_is_late = false;
	profiler->begin_ns = profiler->session ?
		hwcpc_reader_start(hwcpc_session_reader(profiler->session))->start_ns :
		hwcpc_port_now_ns();
	/* Starting the GPU took the CPU a while. */
	sample_cpu(profiler);
	return 0;
}

/* Leaves what the GPU has counted in the decoder's batch. */
static int dump_gpu(struct hwcpc_profiler *profiler)
{
	struct hwcpc_span span;
	int ret;

	do
		ret = hwcpc_session_sample(profiler->session);
	while (ret == -EINTR);
	if (ret)
		return ret;
	/* An interrupted request may have left a sample as well. One span holds both. */
	ret = hwcpc_reader_read(hwcpc_session_reader(profiler->session), &span, 0);
	if (ret <= 0)
		return ret ? ret : hwcpc_fail(ENODEV, "the GPU has gone");
	ret = hwcpc_decoder_add(profiler->choice.decoder, &span);
	hwcpc_decoder_total(profiler->choice.decoder);
	return ret;
}

static void take_gpu_values(struct hwcpc_profiler *profiler)
{
	const struct hwcpc_batch *batch = hwcpc_decoder_batch(profiler->choice.decoder);
	uint32_t flags = batch->flags[0] | (profiler->gpu_is_late ? HWCPC_SAMPLE_RESET : 0);

	for (size_t i = 0; i < batch->nr_columns; i++) {
		const struct hwcpc_column *column = batch->columns[i];
		struct hwcpc_value *value = &profiler->choice.values[i];

		value->count = column->integers ? column->integers[0] : 0;
		value->value = column->integers ? (double)value->count : column->reals[0];
		if (flags & HWCPC_SAMPLE_UNKNOWN)
			value->value = NAN;
		value->flags = flags;
	}
	profiler->gpu_is_late = false;
	profiler->sample.flags = flags;
	profiler->sample.end_ns = batch->end_ns[0];
}

const struct hwcpc_sample *hwcpc_profiler_sample(struct hwcpc_profiler *profiler)
{
	struct hwcpc_sample *sample = &profiler->sample;

	if (!profiler->running) {
		hwcpc_set_error(EINVAL, "the profiler is not running");
		return NULL;
	}
	if (profiler->session && dump_gpu(profiler))
		return NULL;
	*sample = (struct hwcpc_sample){
		.begin_ns = profiler->begin_ns,
		.nr_values = profiler->choice.nr_values,
		.values = profiler->choice.pointers,
	};
	if (profiler->session)
		take_gpu_values(profiler);
	else
		sample->end_ns = hwcpc_port_now_ns();
	sample->flags |= sample_cpu(profiler);
	profiler->begin_ns = sample->end_ns;
	return sample;
}

void hwcpc_profiler_stop(struct hwcpc_profiler *profiler)
{
	profiler->running = false;
	release_unused(profiler);
}
