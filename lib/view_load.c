// SPDX-License-Identifier: MIT
/* Reads one design's counters from the database's files, of which one is in memory at a time. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "equation.h"
#include "error.h"
#include "suggest.h"
#include "view.h"

/* The view's first @count counters, by their folded names. Each name counts up to its counter. */
struct places {
	struct hwcpc_names names;
	size_t count;
};

struct loader {
	struct hwcpc_view *view;
	enum hwcpc_part part;
	/* Unless it is NULL, a counter takes the place of an earlier one of its name. */
	struct places *places;
};

/* What is known of a counter so far. A section or a group hands its own down to its members. */
struct draft {
	struct hwcpc_counter counter;
	const char *slot;
	const char *block;	/* of a table of countables */
	const char *trend;
	const char *visibility;
};

static const struct {
	const char *key;
	size_t offset;
} string_fields[] = {
	{ "name", offsetof(struct draft, counter.machine_name) },
	{ "title", offsetof(struct draft, counter.human_name) },
	{ "label", offsetof(struct draft, counter.group_human_name) },
	{ "source", offsetof(struct draft, counter.source_name) },
	{ "slot", offsetof(struct draft, slot) },
	{ "block", offsetof(struct draft, block) },
	{ "confidence", offsetof(struct draft, counter.confidence) },
	{ "equation", offsetof(struct draft, counter.equation) },
	{ "unit", offsetof(struct draft, counter.unit) },
	{ "trend", offsetof(struct draft, trend) },
	{ "visibility", offsetof(struct draft, visibility) },
	{ "group", offsetof(struct draft, counter.group) },
	{ "section", offsetof(struct draft, counter.section) },
};

/* In the order of their values: from -1, and of enum hwcpc_visibility. */
static const char *const trends[] = { "lower_better", "none", "higher_better", NULL };
static const char *const visibilities[] = {
	"novice", "advanced_application", "advanced_system", "internal", NULL
};

static int set_field(struct draft *draft, const char *key, const cJSON *value)
{
	bool is_scale = !strcmp(key, "scale");
	struct hwcpc_suggest suggest;

	if (is_scale || !strcmp(key, "id")) {
		if (!hwcpc_db_is_integer(value, is_scale, INT32_MAX))
			return hwcpc_fail(EINVAL, "\"%s\" must be a whole number from %d", key,
					  is_scale);
		if (is_scale)
			draft->counter.scale = value->valueint;
		else
			draft->counter.stable_id = value->valueint;
		return 0;
	}
	for (size_t i = 0; i < sizeof(string_fields) / sizeof(*string_fields); i++) {
		if (strcmp(key, string_fields[i].key) != 0)
			continue;
		if (!cJSON_IsString(value))
			return hwcpc_fail(EINVAL, "\"%s\" must be a string", key);
		*(const char **)((char *)draft + string_fields[i].offset) = value->valuestring;
		return 0;
	}
	hwcpc_suggest_init(&suggest, key);
	for (size_t i = 0; i < sizeof(string_fields) / sizeof(*string_fields); i++)
		hwcpc_suggest_offer(&suggest, string_fields[i].key, string_fields[i].key);
	return hwcpc_fail(EINVAL, "\"%s\" is not a field of a counter%s", key,
			  hwcpc_suggest_text(&suggest));
}

static int find_word(const char *const *words, const char *word, const char *what)
{
	for (int i = 0; words[i]; i++)
		if (!strcmp(words[i], word))
			return i;
	return hwcpc_fail(EINVAL, "'%s' is not a %s", word, what);
}

static int parse_slot(struct hwcpc_counter_id *id, const char *text,
		      const struct hwcpc_product *product)
{
	unsigned int slots = product->block_slots;

	if (product->adreno && hwcpc_adreno_parse_position(id, text))
		return 0;
	if (product->adreno)
		return hwcpc_fail(EINVAL, "'%s' is not a group and a selector, as SP.0", text);
	for (uint32_t block = 0; hwcpc_block_name(block); block++) {
		const char *dot = hwcpc_skip_prefix(text, hwcpc_block_name(block));
		unsigned long slot;
		char *end;

		if (dot == text || *dot != '.')
			continue;
		slot = strtoul(dot + 1, &end, 10);
		if (*end || slot < HWCPC_MALI_HEADER_SLOTS || slot >= slots)
			break;
		*id = (struct hwcpc_counter_id) { block, (uint32_t)slot };
		return 0;
	}
	return hwcpc_fail(EINVAL, "'%s' is not a block and a slot from %d to %u, as core.17", text,
			  HWCPC_MALI_HEADER_SLOTS, slots - 1);
}

static void note_unsupported(struct hwcpc_view *view, const char *name)
{
	size_t used = strlen(view->unsupported);

	snprintf(view->unsupported + used, sizeof(view->unsupported) - used, ",%s,", name);
}

/* Moves the newest counter over an earlier one of its name, whose place and id it keeps. */
static int replace_namesake(struct hwcpc_view *view, struct places *places)
{
	struct hwcpc_counter *added = &view->counters[view->nr_counters - 1], *old = added;

	while (places->count < view->nr_counters) {
		char folded[HWCPC_MAX_NAME + 1];
		struct hwcpc_named *name;

		hwcpc_fold(folded, hwcpc_name_key(view->counters[places->count++].machine_name));
		name = hwcpc_names_get(&places->names, 0, folded);
		if (!name)
			return hwcpc_out_of_memory();
		if (!name->count)
			name->count = places->count;
		old = &view->counters[name->count - 1];
	}
	if (old == added)
		return 0;
	added->machine_name = old->machine_name;
	added->section = old->section;
	added->group = old->group;
	if (added->stable_id < 0)
		added->stable_id = old->stable_id;
	*old = *added;
	places->count = --view->nr_counters;
	return 0;
}

static int settle_words(struct draft *draft)
{
	int trend = find_word(trends, draft->trend, "trend"), visibility;

	if (trend < 0)
		return trend;
	visibility = find_word(visibilities, draft->visibility, "visibility");
	if (visibility < 0)
		return visibility;
	draft->counter.trend = trend - 1;
	draft->counter.visibility = visibility;
	return 0;
}

static int add_counter(const struct loader *loader, struct draft *draft)
{
	const struct hwcpc_product *product = loader->view->product;
	struct hwcpc_counter *counter = &draft->counter;
	int err;

	if (!draft->slot && !counter->equation) {
		if (loader->part == HWCPC_PART_PORTABLE && counter->machine_name)
			note_unsupported(loader->view, counter->machine_name);
		return 0;
	}
	if (draft->slot && counter->equation)
		return hwcpc_fail(EINVAL, "it has both a slot and an equation on %s",
				  product->name);
	if (!counter->machine_name || !counter->human_name || !counter->unit ||
	    (draft->slot && !counter->source_name))
		return hwcpc_fail(EINVAL, "it needs a name, a title, a unit and, if native, a source");

	if (strlen(counter->machine_name) > HWCPC_MAX_NAME)
		return hwcpc_fail(ENAMETOOLONG, "its name is longer than %d bytes", HWCPC_MAX_NAME);
	err = settle_words(draft);
	if (err)
		return err;
	/* Arm gave stable ids only to the counters of Bifrost and later. */
	if (!strcmp(product->architecture, "Midgard"))
		counter->stable_id = -1;

	if (draft->slot) {
		err = parse_slot(&counter->id, draft->slot, product);
		if (err)
			return err;
	} else {
		counter->source_name = NULL;
		counter->scale = 1;
	}
	err = hwcpc_view_append(loader->view, counter);
	return err || !loader->places ? err : replace_namesake(loader->view, loader->places);
}

/* A table with no block is for other designs. */
static int add_table(const struct loader *loader, struct draft *draft, const cJSON *rows)
{
	int err = settle_words(draft);

	if (err || !draft->block)
		return err;
	return hwcpc_view_load_table(loader->view, draft->counter, draft->block, rows);
}

/* An equation that goes by design is common to all Adrenos if each has one. */
static int set_common_equation(const struct hwcpc_view *view, struct draft *draft,
			       const cJSON *field)
{
	struct hwcpc_design design = *view->design;
	const cJSON *value = field;
	int err = 0;

	for (design.position = cJSON_GetArraySize(design.designs); !err && value && design.position--;)
		if (design.position != view->design->position)
			err = hwcpc_db_pick(&design, field, &value);
	if (value)
		draft->counter.equation = hwcpc_constant_name(view, HWCPC_CONSTANT_VARIES);
	return err;
}

static int set_fields(const struct loader *loader, struct draft *draft, const cJSON *node,
		      const cJSON *members)
{
	const cJSON *field, *value;

	if (!cJSON_IsObject(node) || (members && !cJSON_IsArray(members)))
		return hwcpc_fail(EINVAL, "\"counters\" must be a list of objects");
	cJSON_ArrayForEach(field, node) {
		int err;

		if (field == members || (cJSON_IsObject(field) && !strcmp(field->string, "countables")))
			continue;
		if (hwcpc_view_is_common(loader->view) && cJSON_IsObject(field) &&
		    !strcmp(field->string, "equation")) {
			err = set_common_equation(loader->view, draft, field);
		} else {
			err = hwcpc_db_pick(loader->view->design, field, &value);
			if (!err && value)
				err = set_field(draft, field->string, value);
		}
		if (err)
			return err;
	}
	return 0;
}

/* The limit on nesting bounds the recursion. */
static int load_node(const struct loader *loader, const cJSON *node, const struct draft *parent)
{
	const cJSON *members = hwcpc_member(node, "counters"), *member;
	const cJSON *rows = loader->view->product->adreno ? hwcpc_member(node, "countables") : NULL;
	struct draft draft = *parent;
	int err = set_fields(loader, &draft, node, members);

	if (!err && !members)
		err = rows ? add_table(loader, &draft, rows) : add_counter(loader, &draft);
	if (err) {
		const char *name = cJSON_GetStringValue(hwcpc_member(node, "name"));

		return name ? hwcpc_fail(-err, "%.127s: %s", name, hwcpc_error()) : err;
	}
	cJSON_ArrayForEach(member, members) {
		err = load_node(loader, member, &draft);
		if (err)
			return err;
	}
	return 0;
}

static const struct draft defaults = {
	.counter = { .stable_id = -1, .scale = 1 },
	.trend = "none",
	.visibility = "novice",
};

static int load_files(const struct loader *loader, const cJSON *names)
{
	const cJSON *name;

	cJSON_ArrayForEach(name, names) {
		const struct hwcpc_db_file *file;
		cJSON *json;
		int err;

		if (!cJSON_IsString(name))
			return hwcpc_fail(EINVAL, "the database's \"files\" must be strings");
		file = hwcpc_db_file(loader->view->db, name->valuestring);
		err = file ? hwcpc_db_parse(file, &json) : -ENOENT;
		if (err)
			return err;
		err = load_node(loader, json, &defaults);
		cJSON_Delete(json);
		if (err)
			return hwcpc_fail(-err, "%s: %s", hwcpc_db_file_label(file), hwcpc_error());
	}
	return 0;
}

bool hwcpc_view_takes(const struct hwcpc_view *view, const cJSON *addition)
{
	if (hwcpc_member(addition, "products"))
		return addition == view->entry->file;
	return view->design->family ==
	       (hwcpc_db_is_adreno_file(addition->string) ? view->db->adreno : view->db->mali);
}

static int load_addition(struct hwcpc_view *view, const cJSON *file, struct places *places)
{
	const struct loader loader = { view, HWCPC_PART_CATALOG, places };
	const cJSON *node;
	int err = 0;

	if (!hwcpc_view_takes(view, file) || !hwcpc_member(file, "counters"))
		return 0;
	if (!hwcpc_member(file, "products") && !hwcpc_member(file, "presets"))
		return load_node(&loader, file, &defaults);
	cJSON_ArrayForEach(node, hwcpc_member(file, "counters"))
		if (!err)
			err = load_node(&loader, node, &defaults);
	return err;
}

static int load_additions(struct hwcpc_view *view)
{
	struct places places = { 0 };
	const cJSON *file;
	int err = 0;

	cJSON_ArrayForEach(file, view->db->additions) {
		err = load_addition(view, file, &places);
		if (err)
			break;
	}
	hwcpc_names_release(&places.names);
	return err ? hwcpc_fail(-err, "%s: %s", file->string, hwcpc_error()) : 0;
}

int hwcpc_view_load(struct hwcpc_view *view)
{
	int err = view->product->adreno ? hwcpc_view_load_slots(view) : 0;

	if (err)
		return err;
	for (enum hwcpc_part part = 0; part < HWCPC_NR_PARTS; part++) {
		const struct loader loader = { view, part, NULL };
		const cJSON *files = hwcpc_member(view->design->family, hwcpc_part_keys[part]);

		err = load_files(&loader, files);
		if (!err && part == HWCPC_PART_CATALOG)
			err = load_additions(view);
		if (err)
			return err;
		view->ends[part] = view->nr_counters;
	}
	return 0;
}
