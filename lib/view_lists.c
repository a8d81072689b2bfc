// SPDX-License-Identifier: MIT
/* A view's other orders and keys, its filters and its presets. */
#include <errno.h>
#include <stdlib.h>

#include "error.h"
#include "suggest.h"
#include "view.h"

static int by_slot(const void *a, const void *b)
{
	const struct hwcpc_counter *left = *(void *const *)a, *right = *(void *const *)b;

	if (left->id.block != right->id.block)
		return left->id.block < right->id.block ? -1 : 1;
	if (left->id.countable != right->id.countable)
		return left->id.countable < right->id.countable ? -1 : 1;
	return (left > right) - (left < right);
}

static bool is_named(const cJSON *json, const char *name)
{
	return cJSON_IsString(json) && hwcpc_same_letters(json->valuestring, name);
}

/* Appends a block's counters at @end, unless that was done. Returns the new end. */
static size_t order_block(struct hwcpc_view *view, uint32_t block, size_t end)
{
	size_t begin = end;

	for (size_t i = 0; i < begin; i++)
		if (view->hardware[i]->id.block == block)
			return end;
	for (size_t i = 0; i < view->nr_listed; i++)
		if (!view->counters[i].equation && view->counters[i].id.block == block)
			view->hardware[end++] = &view->counters[i];
	qsort((void *)&view->hardware[begin], end - begin, sizeof(void *), by_slot);
	return end;
}

/* An Adreno has too many groups to search the counters for each. */
static void order_groups(struct hwcpc_view *view)
{
	size_t end = 0;

	for (size_t i = 0; i < view->nr_listed; i++)
		if (!view->counters[i].equation)
			view->hardware[end++] = &view->counters[i];
	qsort((void *)view->hardware, end, sizeof(void *), by_slot);
}

int hwcpc_view_order(struct hwcpc_view *view)
{
	const struct hwcpc_design *design = view->design;
	const cJSON *blocks = NULL, *name;
	size_t end = 0;

	if (design && hwcpc_db_pick(design, hwcpc_member(design->family, "block_order"), &blocks))
		return hwcpc_fail(EINVAL, "\"block_order\": %s", hwcpc_error());
	view->hardware = (void *)calloc(view->nr_listed + 1, sizeof(void *));
	if (!view->hardware)
		return hwcpc_fail(ENOMEM, "out of memory");
	if (view->product->adreno) {
		order_groups(view);
		return 0;
	}
	cJSON_ArrayForEach(name, blocks)
		for (uint32_t block = 0; hwcpc_block_name(block); block++)
			if (is_named(name, hwcpc_block_name(block)))
				end = order_block(view, block, end);
	for (uint32_t block = 0; hwcpc_block_name(block); block++)
		end = order_block(view, block, end);
	return 0;
}

static const struct hwcpc_counter *counter_at(const struct hwcpc_view *view, size_t index,
					      unsigned int flags)
{
	if (flags & HWCPC_LIST_PORTABLE)
		return hwcpc_view_portable(view, index);
	if (flags & HWCPC_LIST_HARDWARE)
		return view->hardware[index];
	return hwcpc_view_counter(view, index);
}

const struct hwcpc_counter *hwcpc_view_next(const struct hwcpc_view *view, size_t *cursor,
					    enum hwcpc_visibility visibility, unsigned int flags)
{
	const struct hwcpc_counter *counter;

	while ((counter = counter_at(view, *cursor, flags))) {
		++*cursor;
		if (counter->visibility <= visibility &&
		    !(flags & (counter->equation ? HWCPC_LIST_NO_DERIVED : HWCPC_LIST_NO_NATIVE)))
			break;
	}
	return counter;
}

const struct hwcpc_counter *hwcpc_view_find_id(const struct hwcpc_view *view, int32_t stable_id)
{
	for (size_t i = 0; stable_id >= 0 && i < view->nr_counters; i++)
		if (view->counters[i].stable_id == stable_id)
			return &view->counters[i];
	hwcpc_set_error(ENOENT, "%s has no counter with the id %d", view->display_name, stable_id);
	return NULL;
}

/* Its human name or, given a group, its name there. NULL if it has none. */
static const char *title_in(const struct hwcpc_counter *counter, const char *group)
{
	if (!group)
		return counter->human_name;
	return counter->group && hwcpc_same_letters(counter->group, group) ?
	       counter->group_human_name : NULL;
}

const struct hwcpc_counter *hwcpc_view_find_human(const struct hwcpc_view *view, const char *group,
						  const char *name)
{
	char wanted[HWCPC_MAX_NAME + 1], wanted_group[HWCPC_MAX_NAME + 1];
	const struct hwcpc_counter *end = view->counters + view->nr_counters, *counter;
	const char *within = group ? wanted_group : NULL;
	struct hwcpc_suggest suggest;

	if (hwcpc_trim(wanted, name, strlen(name)) < 0 ||
	    (group && hwcpc_trim(wanted_group, group, strlen(group)) < 0))
		return NULL;
	for (counter = view->counters; counter < end; counter++)
		if (title_in(counter, within) &&
		    hwcpc_same_letters(title_in(counter, within), wanted))
			return counter;

	hwcpc_suggest_init(&suggest, wanted);
	for (counter = view->counters; counter < end; counter++)
		if (title_in(counter, within))
			hwcpc_suggest_offer(&suggest, title_in(counter, within),
					    title_in(counter, within));
	hwcpc_set_error(ENOENT, "%s has no counter '%s'%s%s%s", view->display_name, wanted,
			group ? " in the group " : "", group ? within : "",
			hwcpc_suggest_text(&suggest));
	return NULL;
}

/* Counts @index down through a file's presets. */
static const cJSON *preset_of(const cJSON *file, size_t *index)
{
	const cJSON *preset;

	cJSON_ArrayForEach(preset, hwcpc_member(file, "presets"))
		if (preset->string && !(*index)--)
			return preset;
	return NULL;
}

/* The user's come first. */
static const cJSON *preset_at(const struct hwcpc_view *view, size_t index)
{
	const cJSON *file, *preset;

	if (!view->design)
		return NULL;
	cJSON_ArrayForEach(file, view->db->additions) {
		if (file == view->design->family || !hwcpc_view_takes(view, file))
			continue;
		preset = preset_of(file, &index);
		if (preset)
			return preset;
	}
	return preset_of(view->design->family, &index);
}

const cJSON *hwcpc_view_find_preset(const struct hwcpc_view *view, const char *name)
{
	const cJSON *preset;

	for (size_t i = 0; (preset = preset_at(view, i)); i++)
		if (hwcpc_same_letters(preset->string, name))
			break;
	return preset;
}

const char *hwcpc_view_preset(const struct hwcpc_view *view, size_t index)
{
	const cJSON *preset;

	for (size_t i = 0; (preset = preset_at(view, i)); i++)
		if (hwcpc_view_find_preset(view, preset->string) == preset && !index--)
			return preset->string;
	return NULL;
}
