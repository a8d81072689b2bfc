// SPDX-License-Identifier: MIT
/* Finds a view's counters by any of their names, in any letter case. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "suggest.h"
#include "view.h"

const char *hwcpc_name_key(const char *name)
{
	return hwcpc_skip_prefix(name, "mali");
}

/* The bucket that holds this name, or the empty one where it belongs. */
static const struct hwcpc_name **find_bucket(const struct hwcpc_view *view, const char *name)
{
	const char *key = hwcpc_name_key(name);
	uint32_t hash = 2166136261u;	/* FNV-1a */

	for (const char *at = key; *at; at++)
		hash = (hash ^ (unsigned char)hwcpc_lower(*at)) * 16777619u;
	for (;; hash++) {
		const struct hwcpc_name **bucket = &view->buckets[hash & (view->nr_buckets - 1)];

		if (!*bucket || hwcpc_same_letters(hwcpc_name_key((*bucket)->text), key))
			return bucket;
	}
}

/* Returns false if the name was taken. */
static bool add_name(struct hwcpc_view *view, const char *text, size_t counter,
		     enum hwcpc_name_kind kind)
{
	const struct hwcpc_name **bucket = find_bucket(view, text);

	if (*bucket)
		return false;
	view->names[view->nr_names] = (struct hwcpc_name) { text, &view->counters[counter], kind };
	*bucket = &view->names[view->nr_names++];
	return true;
}

static int add_names(struct hwcpc_view *view, size_t begin, size_t end,
		     enum hwcpc_name_kind machine, enum hwcpc_name_kind source)
{
	for (size_t i = begin; i < end; i++)
		if (!add_name(view, view->counters[i].machine_name, i, machine))
			return hwcpc_fail(EINVAL, "the database gives %s two counters named %s",
					  view->product->name, view->counters[i].machine_name);
	for (size_t i = begin; i < end; i++)
		if (view->counters[i].source_name &&
		    view->counters[i].source_name != view->counters[i].machine_name)
			add_name(view, view->counters[i].source_name, i, source);
	return 0;
}

int hwcpc_view_index(struct hwcpc_view *view)
{
	size_t most = 2 * view->nr_counters + 1;
	int err;

	view->nr_buckets = 1;
	while (view->nr_buckets < most)
		view->nr_buckets *= 2;
	view->buckets = calloc(view->nr_buckets, sizeof(const struct hwcpc_name *));
	view->names = malloc(most * sizeof(*view->names));
	if (!view->buckets || !view->names)
		return hwcpc_fail(ENOMEM, "out of memory");

	err = add_names(view, 0, view->nr_listed, HWCPC_NAME_MACHINE, HWCPC_NAME_SOURCE);
	if (err)
		return err;
	return add_names(view, view->nr_listed, view->nr_counters, HWCPC_NAME_UNLISTED,
			 HWCPC_NAME_UNLISTED);
}

static bool is_unsupported(const struct hwcpc_view *view, const char *text)
{
	char item[HWCPC_MAX_NAME + 3];

	snprintf(item, sizeof(item), ",%s,", text);
	return hwcpc_contains(view->unsupported, item);
}

/* Mesa and Qualcomm's driver write "PERF_SP_BUSY_CYCLES", or "A7XX_PERF_SP_BUSY_CYCLES". */
static const char *without_perf(const char *text)
{
	const char *rest = text;

	if (hwcpc_lower(text[0]) == 'a' && text[1])
		rest = hwcpc_skip_prefix(text + 2, "xx_");
	return hwcpc_skip_prefix(rest == text + 2 ? text : rest, "perf_");
}

const struct hwcpc_name *hwcpc_view_look_up(const struct hwcpc_view *view, const char *text)
{
	const struct hwcpc_name *name = *find_bucket(view, text);
	struct hwcpc_counter_id id;

	if (name || !view->product->adreno)
		return name;
	if (hwcpc_adreno_parse_position(&id, text))
		return hwcpc_view_is_common(view) ? NULL : hwcpc_view_position(view, id);
	return *find_bucket(view, without_perf(text));
}

const struct hwcpc_name *hwcpc_view_find_name(const struct hwcpc_view *view, const char *text)
{
	const struct hwcpc_name *name = hwcpc_view_look_up(view, text);
	const char *preset;
	struct hwcpc_suggest suggest;

	if (name)
		return name;
	if (is_unsupported(view, text)) {
		hwcpc_set_error(ENOTSUP, "the portable counter %s is unsupported on %s", text,
				view->display_name);
		return NULL;
	}
	if (view->product->adreno && !view->design) {
		hwcpc_set_error(ENOENT, "%s has no counter '%s': the database lacks this Adreno, so name a group and a selector, as CP.0",
				view->display_name, text);
		return NULL;
	}
	hwcpc_suggest_init(&suggest, hwcpc_name_key(text));
	for (name = view->names; name < view->names + view->nr_names; name++)
		hwcpc_suggest_offer(&suggest, name->text, hwcpc_name_key(name->text));
	for (size_t i = 0; (preset = hwcpc_view_preset(view, i)); i++)
		hwcpc_suggest_offer(&suggest, preset, preset);
	hwcpc_set_error(ENOENT, "%s has no counter '%s'%s", view->display_name, text,
			hwcpc_suggest_text(&suggest));
	return NULL;
}

const struct hwcpc_counter *hwcpc_view_find(const struct hwcpc_view *view, const char *text)
{
	char trimmed[HWCPC_MAX_NAME + 1];
	const struct hwcpc_name *name;

	if (hwcpc_trim(trimmed, text, strlen(text)) < 0)
		return NULL;
	name = hwcpc_view_find_name(view, trimmed);
	return name ? name->counter : NULL;
}
