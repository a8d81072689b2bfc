// SPDX-License-Identifier: MIT
/* Descriptions, errata and the glossary. Their files are parsed when one is first asked for. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "error.h"
#include "text.h"
#include "view.h"

static const char *const keys[] = {
	[HWCPC_PROSE_COUNTER] = "counters",
	[HWCPC_PROSE_ERRATUM] = "errata",
	[HWCPC_PROSE_GROUP] = "groups",
	[HWCPC_PROSE_SECTION] = "sections",
	[HWCPC_PROSE_TERM] = "glossary",
	[HWCPC_PROSE_CONFIDENCE] = "confidence",
	[HWCPC_PROSE_ABBREVIATION] = "abbreviations",
};

#define MAX_ENTRIES	10000
#define MAX_TERMS	1000
#define NR_KINDS	(sizeof(keys) / sizeof(*keys))

static const cJSON *find_entry(const struct hwcpc_view *view, enum hwcpc_prose kind, const char *name)
{
	char folded[HWCPC_MAX_NAME + 1];
	const struct hwcpc_named *found;

	hwcpc_fold(folded, hwcpc_name_key(name));
	found = hwcpc_names_find(&view->prose_index, kind, folded);
	return found ? found->data : NULL;
}

/* The first entry of a name wins. */
static int add_entry(struct hwcpc_view *view, enum hwcpc_prose kind, const char *name,
		     const char *text)
{
	char folded[HWCPC_MAX_NAME + 1];
	struct hwcpc_named *named;

	hwcpc_fold(folded, hwcpc_name_key(name));
	named = hwcpc_names_get(&view->prose_index, kind, folded);
	if (named && !named->data)
		named->data = cJSON_AddStringToObject(cJSON_GetArrayItem(view->prose, kind), name, text);
	return named && named->data ? 0 : hwcpc_out_of_memory();
}

/* A GPU of another family, or of none, has only the prose that holds for every design. */
static int pick(const struct hwcpc_view *view, const cJSON *family, const cJSON *entry,
		const cJSON **text)
{
	if (view->design && view->design->family == family)
		return hwcpc_db_pick(view->design, entry, text);
	*text = cJSON_IsObject(entry) ? hwcpc_member(entry, "*") : entry;
	return 0;
}

/* Adds what one file says of this GPU. */
static int take_entries(struct hwcpc_view *view, const cJSON *family, enum hwcpc_prose kind,
			const cJSON *entries)
{
	const cJSON *prose = cJSON_GetArrayItem(view->prose, kind), *entry, *text;
	int limit = kind == HWCPC_PROSE_TERM ? MAX_TERMS : MAX_ENTRIES;

	if (entries && !cJSON_IsObject(entries))
		return hwcpc_fail(EINVAL, "\"%s\" must be an object", entries->string);
	if (entries && cJSON_GetArraySize(prose) + cJSON_GetArraySize(entries) > limit)
		return hwcpc_fail(E2BIG, "more than %d entries of \"%s\" in all", limit,
				  prose->string);
	cJSON_ArrayForEach(entry, entries) {
		if (pick(view, family, entry, &text))
			return hwcpc_fail(EINVAL, "%s: %s", entry->string, hwcpc_error());
		if (text && !cJSON_IsString(text))
			return hwcpc_fail(EINVAL, "%s: its text must be a string", entry->string);
		if (text && add_entry(view, kind, entry->string, text->valuestring))
			return -ENOMEM;
	}
	return 0;
}

static int take_file(struct hwcpc_view *view, const struct hwcpc_db_file *file)
{
	bool adreno = hwcpc_db_is_adreno_file(file->name);
	cJSON *json;
	int err;

	if (!hwcpc_db_is_text(file) || adreno != view->product->adreno ||
	    hwcpc_db_file(view->db, file->name) != file)
		return 0;
	err = hwcpc_db_parse(file, &json);
	if (err)
		return err;
	for (size_t kind = 0; !err && kind < NR_KINDS; kind++)
		err = take_entries(view, adreno ? view->db->adreno : view->db->mali, kind,
				   hwcpc_member(json, keys[kind]));
	cJSON_Delete(json);
	return err ? hwcpc_fail(-err, "%s: %s", hwcpc_db_file_label(file), hwcpc_error()) : 0;
}

static int load(struct hwcpc_view *view)
{
	const struct hwcpc_db *db = view->db;
	int err = 0;

	view->prose = cJSON_CreateObject();
	for (size_t kind = 0; !err && kind < NR_KINDS; kind++)
		if (!cJSON_AddObjectToObject(view->prose, keys[kind]))
			err = hwcpc_fail(ENOMEM, "out of memory");
	for (size_t i = 0; !err && i < db->nr_user_files; i++)
		err = take_file(view, &db->user_files[i]);
	for (const struct hwcpc_db_file *file = db->files; !err && file->name; file++)
		err = take_file(view, file);
	if (err) {
		cJSON_Delete(view->prose);
		view->prose = NULL;
		hwcpc_names_release(&view->prose_index);
	}
	return err;
}

static const cJSON *entries_of(struct hwcpc_view *view, enum hwcpc_prose kind)
{
	if ((size_t)kind >= NR_KINDS) {
		hwcpc_set_error(EINVAL, "there is no kind of prose %d", kind);
		return NULL;
	}
	return view->prose || !load(view) ? cJSON_GetArrayItem(view->prose, kind) : NULL;
}

/* Writes the words of @title, with those for which the database has a meaning spelled out. */
static void spell_out(struct hwcpc_view *view, char *text, size_t size, const char *title)
{
	const cJSON *meanings = entries_of(view, HWCPC_PROSE_ABBREVIATION);

	for (size_t used = 0; *title && used < size; title += strspn(title, " ")) {
		int length = (int)strcspn(title, " ");
		char word[HWCPC_MAX_NAME + 1];
		const char *meaning;

		snprintf(word, sizeof(word), "%.*s", length, title);
		meaning = cJSON_GetStringValue(hwcpc_member(meanings, word));
		used += snprintf(text + used, size - used, "%s%s", used ? " " : "",
				 meaning ? meaning : word);
		title += length;
	}
}

/* Most of an Adreno's countables have a name and nothing more. NULL if @name is not of one. */
static const char *describe_countable(struct hwcpc_view *view, const char *name)
{
	const struct hwcpc_name *found = hwcpc_view_look_up(view, name);
	const char *base = hwcpc_skip_prefix(name, "bv_");
	const cJSON *twin = find_entry(view, HWCPC_PROSE_COUNTER, base);
	char words[1024] = "", text[2048];
	char **spelled;

	if (!found || found->counter->equation || found->kind == HWCPC_NAME_POSITION)
		return NULL;
	if (!view->spelled)
		view->spelled = (char **)calloc(view->nr_counters, sizeof(char *));
	if (!view->spelled)
		return NULL;
	spelled = &view->spelled[found->counter - view->counters];
	if (*spelled)
		return *spelled;
	spell_out(view, words, sizeof(words), found->counter->human_name);
	if (twin)
		snprintf(text, sizeof(text), "%s This one counts for the binning pipe alone.",
			 twin->valuestring);
	else
		snprintf(text, sizeof(text),
			 "Qualcomm does not document this countable of the %s group. Its name reads: %s.",
			 hwcpc_block_name(found->counter->id.block), words);
	*spelled = strdup(text);
	return *spelled;
}

const char *hwcpc_view_prose(struct hwcpc_view *view, enum hwcpc_prose kind, const char *name)
{
	const cJSON *entries = entries_of(view, kind), *entry;
	char wanted[HWCPC_MAX_NAME + 1];
	const char *text = NULL;

	if (!entries || hwcpc_trim(wanted, name, strlen(name)) < 0)
		return NULL;
	entry = find_entry(view, kind, wanted);
	if (entry)
		return entry->valuestring;
	if (kind == HWCPC_PROSE_COUNTER && view->product->adreno)
		text = describe_countable(view, wanted);
	if (!text)
		hwcpc_set_error(ENOENT, "the database's \"%s\" say nothing of '%s'", keys[kind],
				wanted);
	return text;
}

const char *hwcpc_view_term(struct hwcpc_view *view, size_t index)
{
	const cJSON *entries = entries_of(view, HWCPC_PROSE_TERM), *entry;

	cJSON_ArrayForEach(entry, entries)
		if (!index--)
			return entry->string;
	return NULL;
}
