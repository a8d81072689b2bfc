// SPDX-License-Identifier: MIT
/* Selections: lists of names, globs, presets and metrics, resolved against a view. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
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
	struct hwcpc_metric *last_metric;
	size_t nr_metrics;
	char lacking[1024];
	size_t nr_entries;
	struct hwcpc_selected entries[];
};

int hwcpc_selection_open(struct hwcpc_selection **result, const struct hwcpc_view *view)
{
	size_t capacity = view->nr_names + (view->product->adreno ? HWCPC_MAX_COUNTERS : 0);
	struct hwcpc_selection *selection;

	selection = calloc(1, sizeof(*selection) + (capacity + HWCPC_MAX_METRICS) *
						   sizeof(*selection->entries));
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

static void forget_metrics(struct hwcpc_selection *selection, size_t nr_metrics)
{
	for (; selection->nr_metrics > nr_metrics; selection->nr_metrics--) {
		struct hwcpc_metric *metric = selection->last_metric;

		selection->last_metric = metric->previous;
		free(metric);
	}
}

void hwcpc_selection_close(struct hwcpc_selection *selection)
{
	if (!selection)
		return;
	forget_metrics(selection, 0);
	free(selection->places);
	free(selection);
}

const char *hwcpc_selection_lacking(const struct hwcpc_selection *selection)
{
	return *selection->lacking ? selection->lacking : NULL;
}

int hwcpc_selection_resolve(const struct hwcpc_selection *selection,
			    const struct hwcpc_selected *entry,
			    struct hwcpc_term terms[HWCPC_MAX_TERMS])
{
	return entry->metric ? hwcpc_metric_resolve(selection->view, entry->metric, terms) :
			       hwcpc_equation_resolve(selection->view, entry->counter, terms);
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

const struct hwcpc_counter *hwcpc_selection_counter(const struct hwcpc_selection *selection,
						    size_t index)
{
	return index < selection->nr_entries ? selection->entries[index].counter : NULL;
}

static void append(struct hwcpc_selection *selection, const struct hwcpc_name *name)
{
	selection->entries[selection->nr_entries++] = (struct hwcpc_selected) {
		name->text, name->counter, NULL, name->kind == HWCPC_NAME_POSITION
	};
}

static int add_position(struct hwcpc_selection *selection, const struct hwcpc_name *name)
{
	size_t nr_positions = 0;

	for (size_t i = 0; i < selection->nr_entries; i++) {
		if (selection->entries[i].counter == name->counter)
			return 0;
		nr_positions += selection->entries[i].is_position;
	}
	if (nr_positions == HWCPC_MAX_COUNTERS)
		return hwcpc_fail(E2BIG, "there are more than %d positions", HWCPC_MAX_COUNTERS);
	append(selection, name);
	return 0;
}

/* Only an Adreno's position can fail. */
static int add_name(struct hwcpc_selection *selection, const struct hwcpc_name *name)
{
	size_t *place;

	if (name->kind == HWCPC_NAME_POSITION)
		return add_position(selection, name);
	place = &selection->places[name - selection->view->names];
	if (!*place) {
		append(selection, name);
		*place = selection->nr_entries;
	}
	return 0;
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

static bool has_metric(const struct hwcpc_selection *selection, const struct hwcpc_metric *metric)
{
	for (size_t i = 0; i < selection->nr_entries; i++)
		if (selection->entries[i].metric == metric)
			return true;
	return false;
}

static void add_metric(struct hwcpc_selection *selection, const struct hwcpc_metric *metric)
{
	if (!has_metric(selection, metric))
		selection->entries[selection->nr_entries++] = (struct hwcpc_selected) {
			metric->counter.machine_name, &metric->counter, metric, false
		};
}

/* Defines and adds the @length bytes of "name=equation" at @item. */
static int add_definition(struct hwcpc_selection *selection, const char *item, size_t length)
{
	const char *end = item + length, *equation = strchr(item, '=');
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	const struct hwcpc_metric *earlier;
	char name[HWCPC_MAX_NAME + 1];
	struct hwcpc_metric *metric;
	int ret = hwcpc_trim(name, item, equation++ - item);

	if (ret <= 0)
		return ret ? ret : hwcpc_fail(EINVAL, "a metric needs a name before its '='");
	if (hwcpc_view_look_up(selection->view, name))
		return hwcpc_fail(EEXIST, "%s has a counter '%s': give the metric another name",
				  selection->view->display_name, name);
	while (equation < end && strchr(" \t", *equation))
		equation++;
	while (end > equation && strchr(" \t", end[-1]))
		end--;
	length = end - equation;

	earlier = hwcpc_metric_find(selection->last_metric, name);
	if (earlier && !strncmp(earlier->counter.equation, equation, length) &&
	    !earlier->counter.equation[length]) {
		add_metric(selection, earlier);
		return 0;
	}
	if (earlier && has_metric(selection, earlier))
		return hwcpc_fail(EEXIST, "the metric '%s' is defined twice", name);
	if (selection->nr_metrics == HWCPC_MAX_METRICS)
		return hwcpc_fail(E2BIG, "there are more than %d metrics", HWCPC_MAX_METRICS);
	metric = hwcpc_metric_new(name, equation, length);
	if (!metric)
		return -ENOMEM;
	metric->previous = selection->last_metric;
	selection->last_metric = metric;
	selection->nr_metrics++;
	add_metric(selection, metric);
	ret = hwcpc_metric_resolve(selection->view, metric, terms);
	return ret < 0 ? ret : 0;
}

static void note_lacking(struct hwcpc_selection *selection, const char *name)
{
	char *list = selection->lacking;
	size_t used = strlen(list), length = strlen(name);

	for (const char *at = list; *at; at += strspn(at, ", ")) {
		size_t own = strcspn(at, ",");

		if (own == length && !strncmp(at, name, length))
			return;
		at += own;
	}
	snprintf(list + used, sizeof(selection->lacking) - used, "%s%s", used ? ", " : "", name);
}

/* A member is a name or, where GPUs call one thing differently, lists of designs with names. */
static int add_preset(struct hwcpc_selection *selection, const cJSON *preset)
{
	const struct hwcpc_view *view = selection->view;
	const cJSON *member, *text;
	bool has_any = false;

	cJSON_ArrayForEach(member, preset) {
		const struct hwcpc_name *name;

		if (hwcpc_db_pick(view->design, member, &text))
			return hwcpc_fail(EINVAL, "the preset %s: %s", preset->string,
					  hwcpc_error());
		if (!text)
			continue;
		if (!cJSON_IsString(text))
			return hwcpc_fail(EINVAL, "the preset %s must list names", preset->string);
		name = hwcpc_view_look_up(view, text->valuestring);
		if (name && add_name(selection, name))
			return -E2BIG;
		if (!name)
			note_lacking(selection, text->valuestring);
		has_any |= !!name;
	}
	if (!has_any)
		return hwcpc_fail(ENOENT, "%s has none of the counters of the preset %s",
				  view->display_name, preset->string);
	return 0;
}

static int add_item(struct hwcpc_selection *selection, const char *item)
{
	const struct hwcpc_metric *metric = hwcpc_metric_find(selection->last_metric, item);
	const cJSON *preset = hwcpc_view_find_preset(selection->view, item);
	const struct hwcpc_name *name;

	if (metric) {
		add_metric(selection, metric);
		return 0;
	}
	if (strpbrk(item, "*?["))
		return add_glob(selection, item);
	if (preset && !hwcpc_view_look_up(selection->view, item))
		return add_preset(selection, preset);
	name = hwcpc_view_find_name(selection->view, item);
	return name ? add_name(selection, name) : hwcpc_negative(errno);
}

size_t hwcpc_item_length(const char *list)
{
	size_t length = strcspn(list, "=,\r\n"), depth = 0;

	for (; list[length] && (depth || !strchr(",\r\n", list[length])); length++)
		if (list[length] == '(')
			depth++;
		else if (list[length] == ')' && depth)
			depth--;
	return length;
}

static int add_list(struct hwcpc_selection *selection, const char *list)
{
	size_t nr_items = 0;

	while (*list) {
		size_t length = hwcpc_item_length(list);
		bool defines = memchr(list, '=', length);
		char item[HWCPC_MAX_NAME + 1];
		int ret = defines ? 1 : hwcpc_trim(item, list, length);

		if (ret > 0 && ++nr_items > HWCPC_MAX_SELECTION_ITEMS)
			return hwcpc_fail(E2BIG, "the list of counters has more than %d names",
					  HWCPC_MAX_SELECTION_ITEMS);
		if (ret > 0)
			ret = defines ? add_definition(selection, list, length) :
					add_item(selection, item);
		if (ret < 0)
			return ret;
		list += length + (list[length] != '\0');
	}
	return nr_items ? 0 : hwcpc_fail(EINVAL, "the list of counters is empty");
}

int hwcpc_selection_add(struct hwcpc_selection *selection, const char *names)
{
	size_t nr_entries = selection->nr_entries, nr_metrics = selection->nr_metrics;
	size_t lacking = strlen(selection->lacking);
	int err = add_list(selection, names);

	if (err) {
		cut(selection, nr_entries);
		forget_metrics(selection, nr_metrics);
		selection->lacking[lacking] = '\0';
	}
	return err;
}

void hwcpc_selection_learn_metrics(struct hwcpc_selection *selection,
				   const struct hwcpc_reader *reader)
{
	const char *note = hwcpc_reader_note(reader, HWCPC_NOTE_SELECTION);
	size_t before = selection->nr_entries;

	if (note && strchr(note, '=') && !hwcpc_selection_add(selection, note))
		cut(selection, before);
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

static bool has_native(const struct hwcpc_selection *selection, struct hwcpc_counter_id id)
{
	for (size_t i = 0; i < selection->nr_entries; i++) {
		const struct hwcpc_counter *counter = selection->entries[i].counter;

		if (!counter->equation && counter->id.block == id.block &&
		    counter->id.countable == id.countable)
			return true;
	}
	return false;
}

/* Adds, by their positions, an Adreno's recorded countables that have no names. */
static int add_nameless(struct hwcpc_selection *selection, const struct hwcpc_reader *reader)
{
	const struct hwcpc_layout_record *layout = hwcpc_reader_layout(reader, HWCPC_LAYOUT_GPU);
	const struct hwcpc_layout_block *blocks = hwcpc_layout_blocks(layout);
	const uint32_t *countable = (const uint32_t *)(blocks + layout->nr_blocks);
	int err = 0;

	for (uint32_t i = 0; i < layout->nr_blocks; i++) {
		for (uint32_t j = 0; !err && j < blocks[i].nr_countables; j++) {
			struct hwcpc_counter_id id = { blocks[i].block, *countable++ };
			const struct hwcpc_name *name;

			if (!hwcpc_block_name(id.block) || has_native(selection, id))
				continue;
			name = hwcpc_view_position(selection->view, id);
			err = name ? add_position(selection, name) : -ENOMEM;
		}
	}
	return err;
}

int hwcpc_selection_add_recorded(struct hwcpc_selection *selection,
				 const struct hwcpc_reader *reader)
{
	const char *note = hwcpc_reader_note(reader, HWCPC_NOTE_SELECTION);
	const struct hwcpc_view *view = selection->view;
	size_t before = selection->nr_entries;
	bool has_named = false;
	int err;

	/* The note of another database may name what this one lacks. The counts are still good. */
	if (note && !hwcpc_selection_add(selection, note))
		return 0;

	for (size_t i = 0; i < view->nr_counters; i++) {
		const struct hwcpc_counter *counter = &view->counters[i];
		int recorded;

		/* A stream of nothing but unnamed slots shows them by position. */
		if (i == view->nr_listed && has_named && view->design)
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
			has_named |= !counter->equation;
		}
	}
	err = view->product->adreno ? add_nameless(selection, reader) : 0;
	if (err)
		cut(selection, before);
	return err;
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
		int nr_terms = hwcpc_selection_resolve(selection, &selection->entries[i], terms);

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
	const struct hwcpc_selected *last = selection->entries + selection->nr_entries, *entry;
	size_t bytes = 1;
	char *text, *end;

	for (entry = selection->entries; entry < last; entry++)
		bytes += strlen(entry->name) + 2 +
			 (entry->metric ? strlen(entry->counter->equation) : 0);
	text = calloc(1, bytes);
	if (!text) {
		hwcpc_set_error(ENOMEM, "out of memory");
		return NULL;
	}
	end = text;
	for (entry = selection->entries; entry < last; entry++) {
		end = stpcpy(stpcpy(end, end > text ? "," : ""), entry->name);
		if (entry->metric)
			end = stpcpy(stpcpy(end, "="), entry->counter->equation);
	}
	return text;
}
