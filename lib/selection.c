// SPDX-License-Identifier: MIT
/* Selections: lists of names and globs, resolved against a view. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "equation.h"
#include "error.h"
#include "reader.h"
#include "selection.h"
#include "text.h"
#include "view.h"

struct hwcpc_selection {
	const struct hwcpc_view *view;
	/* For each of the view's names, its position in @entries plus one, or 0. */
	size_t *places;
	size_t nr_entries;
	struct hwcpc_selected entries[];
};

int hwcpc_selection_open(struct hwcpc_selection **result, const struct hwcpc_view *view)
{
	struct hwcpc_selection *selection;

	selection = calloc(1, sizeof(*selection) + view->nr_names * sizeof(*selection->entries));
	if (selection)
		selection->places = calloc(view->nr_names + 1, sizeof(*selection->places));
	if (!selection || !selection->places) {
		free(selection);
		return hwcpc_fail(ENOMEM, "out of memory");
	}
	selection->view = view;
	*result = selection;
	return 0;
}

void hwcpc_selection_close(struct hwcpc_selection *selection)
{
	if (selection)
		free(selection->places);
	free(selection);
}

const struct hwcpc_view *hwcpc_selection_view(const struct hwcpc_selection *selection)
{
	return selection->view;
}

const struct hwcpc_selected *hwcpc_selection_entry(const struct hwcpc_selection *selection,
						   size_t index)
{
	return index < selection->nr_entries ? &selection->entries[index] : NULL;
}

static void add_name(struct hwcpc_selection *selection, const struct hwcpc_name *name)
{
	size_t *place = &selection->places[name - selection->view->names];

	if (*place)
		return;
	selection->entries[selection->nr_entries++] =
		(struct hwcpc_selected) { name->text, name->counter };
	*place = selection->nr_entries;
}

static void cut(struct hwcpc_selection *selection, size_t nr_entries)
{
	for (size_t i = 0; i < selection->view->nr_names; i++)
		if (selection->places[i] > nr_entries)
			selection->places[i] = 0;
	selection->nr_entries = nr_entries;
}

/* Takes the first kind of name that matches at all, so that "*" gives each counter once. */
static int add_glob(struct hwcpc_selection *selection, const char *glob)
{
	const struct hwcpc_view *view = selection->view;
	char pattern[HWCPC_MAX_NAME + 1], text[HWCPC_MAX_NAME + 1];
	const struct hwcpc_name *match = NULL;

	hwcpc_fold(pattern, glob);
	for (const struct hwcpc_name *name = view->names; name < view->names + view->nr_names;
	     name++) {
		if (match && name->kind != match->kind)
			break;
		hwcpc_fold(text, name->text);
		if (!fnmatch(pattern, text, 0) || !fnmatch(pattern, hwcpc_name_key(text), 0)) {
			add_name(selection, name);
			match = name;
		}
	}
	if (!match)
		return hwcpc_fail(ENOENT, "%s has no counter that matches '%s'",
				  view->display_name, glob);
	return 0;
}

static int add_item(struct hwcpc_selection *selection, const char *item)
{
	const struct hwcpc_name *name;

	if (strpbrk(item, "*?["))
		return add_glob(selection, item);
	name = hwcpc_view_find_name(selection->view, item);
	if (!name)
		return -ENOENT;
	add_name(selection, name);
	return 0;
}

static int add_list(struct hwcpc_selection *selection, const char *list)
{
	size_t nr_items = 0;

	while (*list) {
		size_t length = strcspn(list, ",\r\n");
		char item[HWCPC_MAX_NAME + 1];
		int ret = hwcpc_trim(item, list, length);

		if (ret > 0 && ++nr_items > HWCPC_MAX_SELECTION_ITEMS)
			return hwcpc_fail(E2BIG, "the list of counters has more than %d names",
					  HWCPC_MAX_SELECTION_ITEMS);
		if (ret > 0)
			ret = add_item(selection, item);
		if (ret < 0)
			return ret;
		list += length + (list[length] != '\0');
	}
	return nr_items ? 0 : hwcpc_fail(EINVAL, "the list of counters is empty");
}

int hwcpc_selection_add(struct hwcpc_selection *selection, const char *names)
{
	size_t before = selection->nr_entries;
	int err = add_list(selection, names);

	if (err)
		cut(selection, before);
	return err;
}

/* Returns 1 if the stream holds every native counter that @counter reads, and 0 if not. */
static int is_recorded(const struct hwcpc_view *view, const struct hwcpc_counter *counter,
		       const struct hwcpc_reader *reader)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int nr_terms = hwcpc_equation_resolve(view, counter, terms);

	for (int i = 0; i < nr_terms; i++)
		if (terms[i].op == HWCPC_OP_NATIVE && !hwcpc_reader_has(reader, terms[i].native->id))
			return 0;
	return nr_terms < 0 ? nr_terms : 1;
}

int hwcpc_selection_add_recorded(struct hwcpc_selection *selection,
				 const struct hwcpc_reader *reader)
{
	const char *note = hwcpc_reader_note(reader, HWCPC_NOTE_SELECTION);
	const struct hwcpc_view *view = selection->view;
	size_t before = selection->nr_entries;
	bool has_native = false;

	/* The note of another database may name what this one lacks. The counts are still good. */
	if (note && !hwcpc_selection_add(selection, note))
		return 0;

	for (size_t i = 0; i < view->nr_counters; i++) {
		const struct hwcpc_counter *counter = &view->counters[i];
		int recorded;

		/* A stream of nothing but unnamed slots shows them by position. */
		if (i == view->nr_listed && has_native && view->design)
			break;
		if (i >= view->ends[HWCPC_PART_CATALOG] && i < view->ends[HWCPC_PART_RETIRED])
			continue;
		recorded = is_recorded(view, counter, reader);
		if (recorded < 0) {
			cut(selection, before);
			return recorded;
		}
		if (recorded) {
			add_name(selection, hwcpc_view_find_name(view, counter->machine_name));
			has_native |= !counter->equation;
		}
	}
	return 0;
}

/* Returns the new number of @ids. */
static int add_id(struct hwcpc_counter_id *ids, int nr_ids, struct hwcpc_counter_id id)
{
	for (int i = 0; i < nr_ids; i++)
		if (ids[i].block == id.block && ids[i].countable == id.countable)
			return nr_ids;
	if (nr_ids == HWCPC_MAX_COUNTERS)
		return hwcpc_fail(E2BIG, "the selection reads more than %d hardware counters",
				  HWCPC_MAX_COUNTERS);
	ids[nr_ids] = id;
	return nr_ids + 1;
}

int hwcpc_selection_natives(const struct hwcpc_selection *selection,
			    struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS])
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int nr_ids = 0;

	for (size_t i = 0; i < selection->nr_entries && nr_ids >= 0; i++) {
		int nr_terms = hwcpc_equation_resolve(selection->view,
						      selection->entries[i].counter, terms);

		if (nr_terms < 0)
			return nr_terms;
		for (int j = 0; j < nr_terms && nr_ids >= 0; j++)
			if (terms[j].op == HWCPC_OP_NATIVE)
				nr_ids = add_id(ids, nr_ids, terms[j].native->id);
	}
	return nr_ids;
}

char *hwcpc_selection_text(const struct hwcpc_selection *selection)
{
	size_t bytes = 1;
	char *text, *end;

	for (size_t i = 0; i < selection->nr_entries; i++)
		bytes += strlen(selection->entries[i].name) + 1;
	text = calloc(1, bytes);
	if (!text) {
		hwcpc_set_error(ENOMEM, "out of memory");
		return NULL;
	}
	end = text;
	for (size_t i = 0; i < selection->nr_entries; i++)
		end = stpcpy(stpcpy(end, i ? "," : ""), selection->entries[i].name);
	return text;
}
