// SPDX-License-Identifier: MIT
/* Descriptions, errata and the glossary. Their files are parsed when one is first asked for. */
#include <errno.h>

#include "error.h"
#include "text.h"
#include "view.h"

static const char *const keys[] = {
	[HWCPC_PROSE_COUNTER] = "counters",
	[HWCPC_PROSE_ERRATUM] = "errata",
	[HWCPC_PROSE_GROUP] = "groups",
	[HWCPC_PROSE_SECTION] = "sections",
	[HWCPC_PROSE_TERM] = "glossary",
};

#define MAX_ENTRIES	10000
#define MAX_TERMS	1000
#define NR_KINDS	(sizeof(keys) / sizeof(*keys))

static const cJSON *find_entry(const cJSON *entries, const char *name)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, entries)
		if (hwcpc_same_letters(hwcpc_name_key(entry->string), hwcpc_name_key(name)))
			break;
	return entry;
}

/* A GPU of another family, or of none, has only the prose that holds for every design. */
static int pick(const struct hwcpc_view *view, const cJSON *entry, const cJSON **text)
{
	if (view->design && view->design->family == view->db->mali)
		return hwcpc_db_pick(view->design, entry, text);
	*text = cJSON_IsObject(entry) ? hwcpc_member(entry, "*") : entry;
	return 0;
}

/* Adds to @prose what one file says of this GPU. The first entry of a name wins. */
static int take_entries(const struct hwcpc_view *view, cJSON *prose, const cJSON *entries)
{
	bool is_glossary = !strcmp(prose->string, keys[HWCPC_PROSE_TERM]);
	int limit = is_glossary ? MAX_TERMS : MAX_ENTRIES;
	const cJSON *entry, *text;

	if (entries && !cJSON_IsObject(entries))
		return hwcpc_fail(EINVAL, "\"%s\" must be an object", entries->string);
	if (cJSON_GetArraySize(prose) + cJSON_GetArraySize(entries) > limit)
		return hwcpc_fail(E2BIG, "more than %d entries of \"%s\" in all", limit,
				  prose->string);
	cJSON_ArrayForEach(entry, entries) {
		if (is_glossary && find_entry(prose, entry->string))
			continue;
		if (pick(view, entry, &text))
			return hwcpc_fail(EINVAL, "%s: %s", entry->string, hwcpc_error());
		if (text && !cJSON_IsString(text))
			return hwcpc_fail(EINVAL, "%s: its text must be a string", entry->string);
		if (text && !cJSON_AddStringToObject(prose, entry->string, text->valuestring))
			return hwcpc_fail(ENOMEM, "out of memory");
	}
	return 0;
}

static int take_file(const struct hwcpc_view *view, cJSON *prose, const struct hwcpc_db_file *file)
{
	cJSON *json;
	int err;

	if (!hwcpc_db_is_text(file) || hwcpc_db_file(view->db, file->name) != file)
		return 0;
	err = hwcpc_db_parse(file, &json);
	if (err)
		return err;
	for (size_t kind = 0; !err && kind < NR_KINDS; kind++)
		err = take_entries(view, cJSON_GetArrayItem(prose, (int)kind),
				   hwcpc_member(json, keys[kind]));
	cJSON_Delete(json);
	return err ? hwcpc_fail(-err, "%s: %s", hwcpc_db_file_label(file), hwcpc_error()) : 0;
}

static int load(struct hwcpc_view *view)
{
	const struct hwcpc_db *db = view->db;
	cJSON *prose = cJSON_CreateObject();
	int err = 0;

	for (size_t kind = 0; !err && kind < NR_KINDS; kind++)
		if (!cJSON_AddObjectToObject(prose, keys[kind]))
			err = hwcpc_fail(ENOMEM, "out of memory");
	for (size_t i = 0; !err && i < db->nr_user_files; i++)
		err = take_file(view, prose, &db->user_files[i]);
	for (const struct hwcpc_db_file *file = db->files; !err && file->name; file++)
		err = take_file(view, prose, file);
	if (err)
		cJSON_Delete(prose);
	else
		view->prose = prose;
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

const char *hwcpc_view_prose(struct hwcpc_view *view, enum hwcpc_prose kind, const char *name)
{
	const cJSON *entries = entries_of(view, kind), *entry;
	char wanted[HWCPC_MAX_NAME + 1];

	if (!entries || hwcpc_trim(wanted, name, strlen(name)) < 0)
		return NULL;
	entry = find_entry(entries, wanted);
	if (entry)
		return entry->valuestring;
	hwcpc_set_error(ENOENT, "the database's \"%s\" say nothing of '%s'", keys[kind], wanted);
	return NULL;
}

const char *hwcpc_view_term(struct hwcpc_view *view, size_t index)
{
	const cJSON *entries = entries_of(view, HWCPC_PROSE_TERM), *entry;

	cJSON_ArrayForEach(entry, entries)
		if (!index--)
			return entry->string;
	return NULL;
}
