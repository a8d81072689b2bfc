// SPDX-License-Identifier: MIT
/* The database's files, designs and products. Counters are parsed when a view needs them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "db.h"
#include "error.h"
#include "json.h"
#include "suggest.h"

#define MALI_FILE	"mali.json"
#define ADRENO_FILE	"adreno.json"

const char *const hwcpc_part_keys[HWCPC_NR_PARTS] = { "files", "portable", "retired" };

static const struct hwcpc_db_file *builtin_file(const struct hwcpc_db *db, const char *name)
{
	for (const struct hwcpc_db_file *file = db->files; file->name; file++)
		if (!strcmp(file->name, name))
			return file;
	return NULL;
}

const struct hwcpc_db_file *hwcpc_db_file(const struct hwcpc_db *db, const char *name)
{
	const struct hwcpc_db_file *file = builtin_file(db, name);

	for (size_t i = 0; i < db->nr_user_files; i++)
		if (!strcmp(db->user_files[i].name, name))
			return &db->user_files[i];
	if (!file)
		hwcpc_set_error(ENOENT, "the database has no file %s", name);
	return file;
}

bool hwcpc_db_is_adreno_file(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

	return hwcpc_skip_prefix(name, "adreno") != name;
}

int hwcpc_db_parse(const struct hwcpc_db_file *file, cJSON **json)
{
	int err = 0;

	if (file->path)
		err = hwcpc_json_check_depth(file->path, file->text, HWCPC_MAX_DB_DEPTH);
	return err ? err : hwcpc_json_parse(json, hwcpc_db_file_label(file), file->text,
					    strlen(file->text));
}

bool hwcpc_db_is_integer(const cJSON *json, int low, int high)
{
	return cJSON_IsNumber(json) && json->valuedouble == json->valueint &&
	       json->valueint >= low && json->valueint <= high;
}

/* Every list of designs looks up names, and a design has its name first as a rule. */
static const char *design_name(const cJSON *design)
{
	const cJSON *name = design->child;

	if (!name || !name->string || strcmp(name->string, "name") != 0)
		name = hwcpc_member(design, "name");
	return name ? name->valuestring : NULL;
}

static int fail_design(const cJSON *designs, const char *name, size_t length)
{
	char wanted[HWCPC_MAX_NAME + 1];
	struct hwcpc_suggest suggest;
	const cJSON *design;

	snprintf(wanted, sizeof(wanted), "%.*s", (int)length, name);
	hwcpc_suggest_init(&suggest, wanted);
	cJSON_ArrayForEach(design, designs) {
		const char *own = design_name(design);

		if (own)
			hwcpc_suggest_offer(&suggest, own, own);
	}
	return hwcpc_fail(EINVAL, "there is no design '%s'%s", wanted,
			  hwcpc_suggest_text(&suggest));
}

/* The position of the design whose name is the @length bytes at @name. */
static int find_design(const cJSON *designs, const char *name, size_t length)
{
	const cJSON *design;
	int position = 0;

	cJSON_ArrayForEach(design, designs) {
		const char *own = design_name(design);

		if (own && *own == *name && !strncmp(own, name, length) && !own[length])
			return position;
		position++;
	}
	return fail_design(designs, name, length);
}

int hwcpc_db_holds(const struct hwcpc_design *design, const char *list)
{
	if (!strcmp(list, "*"))
		return 1;
	while (*list) {
		size_t length = strcspn(list, ". ");
		int first = find_design(design->designs, list, length), last = first;

		if (first < 0)
			return first;
		list += length;
		if (!strncmp(list, "..", 2)) {
			list += 2;
			length = strcspn(list, " ");
			last = length ? find_design(design->designs, list, length) : INT32_MAX;
			if (last < 0)
				return last;
			if (last < first)
				return hwcpc_fail(EINVAL, "a range of designs runs backwards");
			list += length;
		}
		if (design->position >= first && design->position <= last)
			return 1;
		list += strspn(list, " ");
	}
	return 0;
}

int hwcpc_db_pick(const struct hwcpc_design *design, const cJSON *field, const cJSON **value)
{
	*value = field;
	if (!cJSON_IsObject(field))
		return 0;
	for (*value = field->child; *value; *value = (*value)->next) {
		int holds = hwcpc_db_holds(design, (*value)->string);

		if (holds)
			return holds < 0 ? holds : 0;
	}
	return 0;
}

static int load_adreno_design(struct hwcpc_db_product *entry, const cJSON *json, const char *name)
{
	const cJSON *generation = hwcpc_member(json, "generation");

	if (!entry->product.architecture ||
	    (generation &&
	     !hwcpc_db_is_integer(generation, HWCPC_FIRST_GENERATION, HWCPC_LAST_GENERATION)))
		return hwcpc_fail(EINVAL, "design %s needs an architecture, and a generation from %d",
				  name, HWCPC_FIRST_GENERATION);
	entry->design.generation = generation ? generation->valueint : 0;
	return 0;
}

static int load_design(struct hwcpc_db_product *entry, const cJSON *family, const char *name)
{
	const cJSON *designs = hwcpc_member(family, "designs"), *json, *slots;
	int position = find_design(designs, name, strlen(name));

	if (position < 0)
		return position;
	json = cJSON_GetArrayItem(designs, position);
	slots = hwcpc_member(json, "slots");
	entry->product.architecture = cJSON_GetStringValue(hwcpc_member(json, "architecture"));
	entry->design = (struct hwcpc_design) {
		.family = family,
		.designs = designs,
		.position = position,
		.inferred = cJSON_IsTrue(hwcpc_member(json, "inferred")),
	};
	if (entry->product.adreno)
		return load_adreno_design(entry, json, name);
	if (!entry->product.architecture ||
	    !hwcpc_db_is_integer(slots, HWCPC_MALI_HEADER_SLOTS, HWCPC_MAX_BLOCK_SLOTS))
		return hwcpc_fail(EINVAL, "design %s needs an architecture and %d to %d slots",
				  name, HWCPC_MALI_HEADER_SLOTS, HWCPC_MAX_BLOCK_SLOTS);
	entry->product.block_slots = slots->valueint;
	entry->product.csf = cJSON_IsTrue(hwcpc_member(json, "csf"));
	return 0;
}

static int load_product(struct hwcpc_db_product *entry, const cJSON *family, const cJSON *json)
{
	const char *design = cJSON_GetStringValue(hwcpc_member(json, "design"));
	const cJSON *names = hwcpc_member(json, "names"), *ids = hwcpc_member(json, "ids"), *item;
	struct hwcpc_product *product = &entry->product;
	size_t nr_names = 0;

	cJSON_ArrayForEach(item, names) {
		if (!cJSON_IsString(item) || nr_names == HWCPC_MAX_PRODUCT_NAMES)
			return hwcpc_fail(EINVAL, "\"names\" must be up to %d strings",
					  HWCPC_MAX_PRODUCT_NAMES);
		entry->names[nr_names++] = item->valuestring;
	}
	cJSON_ArrayForEach(item, ids) {
		char *end = NULL;

		if (cJSON_IsString(item) && product->nr_ids < HWCPC_MAX_PRODUCT_IDS)
			entry->ids[product->nr_ids++] = strtoull(item->valuestring, &end, 16);
		if (end && product->adreno && hwcpc_same_letters(end, "xx")) {
			entry->ids[product->nr_ids - 1] <<= 8;
			entry->any_patch[product->nr_ids - 1] = true;
		} else if (!end || *end || end == item->valuestring) {
			return hwcpc_fail(EINVAL, "\"ids\" must be up to %d hexadecimal strings",
					  HWCPC_MAX_PRODUCT_IDS);
		}
	}
	if (!nr_names || (!product->nr_ids && !product->adreno) || !design)
		return hwcpc_fail(EINVAL, "it needs \"names\", \"ids\" and a \"design\"");

	for (const char *at = entry->names[0]; *at; at++)
		entry->name_hash = entry->name_hash * 65599 + hwcpc_lower(*at);
	entry->json = json;
	entry->sold_as = hwcpc_member(json, "sold_as");
	cJSON_ArrayForEach(item, entry->sold_as)
		if (!item->string || !hwcpc_db_is_integer(item, 1, HWCPC_MAX_INSTANCES))
			return hwcpc_fail(EINVAL, "\"sold_as\" must give each name a core count");

	return load_design(entry, family, design);
}

/* A file with no designs of its own uses the built-in ones. */
static int load_products(struct hwcpc_db *db, const cJSON *file, const char *label)
{
	bool adreno = hwcpc_db_is_adreno_file(label);
	const cJSON *builtin = adreno ? db->adreno : db->mali;
	const cJSON *family = hwcpc_member(file, "designs") ? file : builtin, *json;
	size_t number = 0;

	cJSON_ArrayForEach(json, hwcpc_member(file, "products")) {
		struct hwcpc_db_product *entry = &db->products[db->nr_products];
		size_t same = 0;
		int err;

		entry->product.adreno = adreno;
		err = load_product(entry, family, json);
		number++;
		if (err)
			return hwcpc_fail(-err, "%s: product %zu: %s", label, number,
					  hwcpc_error());
		entry->file = file;
		/* Only a user's product can have the name of an earlier one. */
		if (file == builtin)
			same = db->nr_products;
		while (db->products[same].name_hash != entry->name_hash ||
		       !hwcpc_same_letters(db->products[same].names[0], entry->names[0]))
			same++;
		/* The last of a name wins, and comes last so that its ids win too. */
		if (same < db->nr_products) {
			memmove(&db->products[same], &db->products[same + 1],
				(db->nr_products - same) * sizeof(*entry));
			memset(entry, 0, sizeof(*entry));
		} else {
			db->nr_products++;
		}
	}
	return 0;
}

static int count_products(const cJSON *file)
{
	return cJSON_GetArraySize(hwcpc_member(file, "products"));
}

static int check_presets(const struct hwcpc_db *db)
{
	int count = cJSON_GetArraySize(hwcpc_member(db->mali, "presets"));
	const cJSON *file;

	cJSON_ArrayForEach(file, db->additions)
		count += cJSON_GetArraySize(hwcpc_member(file, "presets"));
	if (count > HWCPC_MAX_PRESETS)
		return hwcpc_fail(E2BIG, "the database has more than %d presets",
				  HWCPC_MAX_PRESETS);
	return 0;
}

static int load_vendor(struct hwcpc_db *db, const cJSON *family, const char *name)
{
	const char *label = family ? hwcpc_db_file_label(hwcpc_db_file(db, name)) : NULL;

	if (family && !count_products(family))
		return hwcpc_fail(EINVAL, "%s: there are no \"products\"", label);
	return family ? load_products(db, family, label) : 0;
}

static int list_products(struct hwcpc_db *db)
{
	int count = count_products(db->mali) + count_products(db->adreno), err;
	const cJSON *file;

	cJSON_ArrayForEach(file, db->additions)
		count += count_products(file);
	if (count > HWCPC_MAX_PRODUCTS)
		return hwcpc_fail(E2BIG, "the database has more than %d products",
				  HWCPC_MAX_PRODUCTS);
	db->products = calloc(count + 1, sizeof(*db->products));
	if (!db->products)
		return hwcpc_fail(ENOMEM, "out of memory");

	err = load_vendor(db, db->mali, MALI_FILE);
	if (!err)
		err = load_vendor(db, db->adreno, ADRENO_FILE);
	cJSON_ArrayForEach(file, db->additions)
		if (!err)
			err = load_products(db, file, file->string);
	for (struct hwcpc_db_product *entry = db->products; entry < db->products + count; entry++) {
		entry->product.name = entry->names[0];
		entry->product.names = entry->names;
		entry->product.ids = entry->ids;
	}
	return err;
}

static bool lists(const cJSON *family, const char *name)
{
	const cJSON *item;

	for (size_t part = 0; part < HWCPC_NR_PARTS; part++)
		cJSON_ArrayForEach(item, hwcpc_member(family, hwcpc_part_keys[part]))
			if (cJSON_IsString(item) && !strcmp(item->valuestring, name))
				return true;
	return false;
}

/* Every file is parsed now, so that a mistake shows whichever GPU is opened. */
static int load_user_file(struct hwcpc_db *db, const struct hwcpc_db_file *file)
{
	cJSON *json;
	int err = hwcpc_db_parse(file, &json);

	if (err)
		return err;
	if (cJSON_GetArraySize(hwcpc_member(json, "designs")) > HWCPC_MAX_DESIGNS) {
		cJSON_Delete(json);
		return hwcpc_fail(E2BIG, "%s has more than %d designs", file->path,
				  HWCPC_MAX_DESIGNS);
	}
	if (builtin_file(db, file->name) || hwcpc_db_is_text(file))
		cJSON_Delete(json);
	else
		cJSON_AddItemToObjectCS(db->additions, file->path, json);
	return 0;
}

/* A file that a family lists belongs to it. Any other must say something by itself. */
static int check_addition(struct hwcpc_db *db, const struct hwcpc_db_file *file)
{
	const cJSON *json = hwcpc_member(db->additions, file->path), *family;
	bool listed = lists(db->mali, file->name) || lists(db->adreno, file->name);

	cJSON_ArrayForEach(family, db->additions)
		listed |= family != json && lists(family, file->name);
	if (!json || listed) {
		cJSON_DeleteItemFromObjectCaseSensitive(db->additions, file->path);
		return 0;
	}
	if (hwcpc_member(json, "files") && !hwcpc_member(json, "designs"))
		return hwcpc_fail(EINVAL, "%s has \"files\" but no \"designs\"", file->path);
	if (!count_products(json) && !hwcpc_member(json, "counters") &&
	    !hwcpc_member(json, "presets"))
		return hwcpc_fail(EINVAL, "%s has no \"products\", \"counters\" or \"presets\"",
				  file->path);
	return 0;
}

/* A build may leave the vendor out. */
static int parse_vendor(const struct hwcpc_db *db, const char *name, cJSON **family)
{
	const struct hwcpc_db_file *file = hwcpc_db_file(db, name);

	return file ? hwcpc_db_parse(file, family) : 0;
}

static int load(struct hwcpc_db *db, const char *directory)
{
	int err = directory ? hwcpc_db_read_directory(db, directory) : 0;

	if (err)
		return err;
	db->additions = cJSON_CreateObject();
	if (!db->additions)
		return hwcpc_fail(ENOMEM, "out of memory");
	err = parse_vendor(db, MALI_FILE, &db->mali);
	if (!err)
		err = parse_vendor(db, ADRENO_FILE, &db->adreno);
	for (size_t i = 0; !err && i < db->nr_user_files; i++)
		err = load_user_file(db, &db->user_files[i]);
	for (size_t i = 0; !err && i < db->nr_user_files; i++)
		err = check_addition(db, &db->user_files[i]);
	if (!err)
		err = check_presets(db);
	return err ? err : list_products(db);
}

static int open_db(struct hwcpc_db **result, const struct hwcpc_db_file *files,
		   const char *directory)
{
	struct hwcpc_db *db = calloc(1, sizeof(*db));
	int err;

	if (!db)
		return hwcpc_fail(ENOMEM, "out of memory");
	db->files = files;
	err = load(db, directory && *directory ? directory : NULL);
	if (err) {
		hwcpc_db_close(db);
		return err;
	}
	*result = db;
	return 0;
}

int hwcpc_db_open_files(struct hwcpc_db **db, const struct hwcpc_db_file *files)
{
	return open_db(db, files, NULL);
}

int hwcpc_db_open_directory(struct hwcpc_db **db, const char *path)
{
	return open_db(db, hwcpc_db_builtin, path);
}

int hwcpc_db_open(struct hwcpc_db **db)
{
	/* Whoever runs a set-id program must not choose the files that it reads. */
	bool trusted = getuid() == geteuid() && getgid() == getegid();

	return hwcpc_db_open_directory(db, trusted ? getenv("HWCPC_DB") : NULL);
}

void hwcpc_db_close(struct hwcpc_db *db)
{
	if (!db)
		return;
	cJSON_Delete(db->mali);
	cJSON_Delete(db->adreno);
	cJSON_Delete(db->additions);
	for (size_t i = 0; i < db->nr_user_files; i++)
		free((void *)db->user_files[i].path);
	free(db->products);
	free(db);
}

const struct hwcpc_product *hwcpc_db_product(const struct hwcpc_db *db, size_t index)
{
	return index < db->nr_products ? &db->products[index].product : NULL;
}
