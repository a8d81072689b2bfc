// SPDX-License-Identifier: MIT
/* Chooses what 'hwcpc stat' shows, and what it records besides for the reading. */
#include <errno.h>
#include <string.h>

#include "cpu_names.h"
#include "stat.h"

#define DEFAULT_PRESET "overview"

static int select_shown(struct gpu *gpu, const struct words *names)
{
	struct sorted_names sorted = { 0 };
	int status = sorted_names_add(&sorted, names->items, names->count);

	if (!status && sorted.cpu_set)
		status = fail_usage("stat counts only the GPU: for the CPU's counters, use 'hwcpc record'");
	sorted_names_release(&sorted);
	return status ? status : gpu_select(gpu, names, NULL);
}

/* Selects @names, and of @extras the first @count but for those that are @crowded_out. */
static int select_with(struct hwcpc_selection **selection, const struct gpu *gpu,
		       const struct words *names, const struct hwcpc_selection *extras, size_t count,
		       const bool *crowded_out)
{
	int err;

	hwcpc_selection_close(*selection);
	*selection = NULL;
	err = hwcpc_selection_open(selection, gpu->view);
	for (size_t i = 0; !err && i < names->count; i++)
		err = hwcpc_selection_add(*selection, names->items[i]);
	for (size_t i = 0; !err && i < count; i++)
		if (!crowded_out[i])
			err = hwcpc_selection_add(*selection,
						  hwcpc_selection_counter(extras, i)->machine_name);
	return err;
}

/* Only the driver knows which slots are free. Any other failure is for the real session to tell. */
static bool finds_slots(const struct gpu *gpu, const struct hwcpc_selection *selection)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options),
		.selection = selection,
		.gpu = gpu->info.index,
	};
	struct hwcpc_session *session = NULL;
	int err = hwcpc_view_product(gpu->view)->adreno ? hwcpc_session_open(&session, &options) : 0;

	hwcpc_session_close(session);
	return err != -EBUSY && err != -ENOENT;
}

static int add_extras(struct hwcpc_selection **recorded, const struct gpu *gpu,
		      const struct words *names, const struct hwcpc_selection *extras)
{
	bool *crowded_out;
	size_t count = 0;
	int err;

	while (hwcpc_selection_counter(extras, count))
		count++;
	crowded_out = must(calloc(count + 1, sizeof(*crowded_out)));
	err = select_with(recorded, gpu, names, extras, count, crowded_out);
	if (!err && !finds_slots(gpu, *recorded)) {
		for (size_t i = 0; !err && i < count; i++) {
			err = select_with(recorded, gpu, names, extras, i + 1, crowded_out);
			crowded_out[i] = !err && !finds_slots(gpu, *recorded);
		}
		if (!err)
			err = select_with(recorded, gpu, names, extras, count, crowded_out);
		if (!err && finds_slots(gpu, *recorded))
			note("no slot is free for some of the reading's counters: choose fewer with -e");
	}
	free(crowded_out);
	return err;
}

static bool has_default(const struct hwcpc_view *view)
{
	const char *preset;

	for (size_t i = 0; (preset = hwcpc_view_preset(view, i)); i++)
		if (!strcmp(preset, DEFAULT_PRESET))
			return true;
	return false;
}

int stat_select(struct gpu *gpu, const struct words *asked, struct hwcpc_selection **recorded)
{
	const struct words usual = { (const char *[]){ DEFAULT_PRESET }, 1 };
	const struct words *names = asked->count ? asked : &usual;
	struct hwcpc_selection *extras = NULL;
	int status;

	if (!asked->count && !has_default(gpu->view))
		return fail("the database has no names for the counters of %s: choose some with -e",
			    hwcpc_view_display_name(gpu->view));
	status = select_shown(gpu, names);
	if (!status && (hwcpc_selection_open(&extras, gpu->view) || hwcpc_reading_select(extras) ||
			add_extras(recorded, gpu, names, extras)))
		status = fail_library();
	hwcpc_selection_close(extras);
	return status;
}
