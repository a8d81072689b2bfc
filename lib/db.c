// SPDX-License-Identifier: MIT
/* The database's files, designs and products. Counters are parsed when a view needs them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "db.h"
#include "error.h"

#define MALI_FILE "mali.json"

int hwcpc_db_parse(const struct hwcpc_db *db, const char *name, cJSON **json)
{
	const struct hwcpc_db_file *file = db->files;
	unsigned int line = 1, column = 1;
	const char *end;

	while (file->name && strcmp(file->name, name) != 0)
		file++;
	if (!file->name)
		return hwcpc_fail(ENOENT, "the database has no file %s", name);

	*json = cJSON_ParseWithOpts(file->text, &end, true);
	if (*json)
		return 0;
	for (const char *at = file->text; at < end; at++) {
		line += *at == '\n';
		column = *at == '\n' ? 1 : column + 1;
	}
	return hwcpc_fail(EINVAL, "%s:%u:%u: not valid JSON", name, line, column);
}

bool hwcpc_db_is_integer(const cJSON *json, int low, int high)
{
	return cJSON_IsNumber(json) && json->valuedouble == json->valueint &&
	       json->valueint >= low && json->valueint <= high;
}

/* The position of the design whose name is the @length bytes at @name. */
static int find_design(const cJSON *designs, const char *name, size_t length)
{
	const cJSON *design;
	int position = 0;

	cJSON_ArrayForEach(design, designs) {
		const char *own = cJSON_GetStringValue(hwcpc_member(design, "name"));

		if (own && !strncmp(own, name, length) && !own[length])
			return position;
		position++;
	}
	return hwcpc_fail(EINVAL, "there is no design '%.*s'", (int)length, name);
}

/* Whether @design is in a list like "T720 G71..G76 G720..", or "*". Negative if that is faulty. */
static int list_holds(const struct hwcpc_design *design, const char *list)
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
		int holds = list_holds(design, (*value)->string);

		if (holds)
			return holds < 0 ? holds : 0;
	}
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
	if (!entry->product.architecture ||
	    !hwcpc_db_is_integer(slots, HWCPC_MALI_HEADER_SLOTS, HWCPC_MAX_BLOCK_SLOTS))
		return hwcpc_fail(EINVAL, "design %s needs an architecture and %d to %d slots",
				  name, HWCPC_MALI_HEADER_SLOTS, HWCPC_MAX_BLOCK_SLOTS);
	entry->product.block_slots = slots->valueint;
	entry->product.csf = cJSON_IsTrue(hwcpc_member(json, "csf"));
	entry->design = (struct hwcpc_design) {
		.family = family,
		.designs = designs,
		.position = position,
		.inferred = cJSON_IsTrue(hwcpc_member(json, "inferred")),
	};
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
		if (!end || *end || end == item->valuestring)
			return hwcpc_fail(EINVAL, "\"ids\" must be up to %d hexadecimal strings",
					  HWCPC_MAX_PRODUCT_IDS);
	}
	if (!nr_names || !product->nr_ids || !design)
		return hwcpc_fail(EINVAL, "it needs \"names\", \"ids\" and a \"design\"");

	entry->json = json;
	entry->sold_as = hwcpc_member(json, "sold_as");
	cJSON_ArrayForEach(item, entry->sold_as)
		if (!item->string || !hwcpc_db_is_integer(item, 1, HWCPC_MAX_INSTANCES))
			return hwcpc_fail(EINVAL, "\"sold_as\" must give each name a core count");

	product->name = entry->names[0];
	product->names = entry->names;
	product->ids = entry->ids;
	return load_design(entry, family, design);
}

static int load_products(struct hwcpc_db *db, const cJSON *family, const char *file)
{
	const cJSON *products = hwcpc_member(family, "products"), *json;
	int count = cJSON_GetArraySize(products);

	if (!count)
		return hwcpc_fail(EINVAL, "%s: there are no \"products\"", file);
	db->products = calloc(count, sizeof(*db->products));
	if (!db->products)
		return hwcpc_fail(ENOMEM, "out of memory");
	cJSON_ArrayForEach(json, products) {
		int err = load_product(&db->products[db->nr_products++], family, json);

		if (err)
			return hwcpc_fail(-err, "%s: product %zu: %s", file, db->nr_products,
					  hwcpc_error());
	}
	return 0;
}

int hwcpc_db_open_files(struct hwcpc_db **result, const struct hwcpc_db_file *files)
{
	struct hwcpc_db *db = calloc(1, sizeof(*db));
	int err;

	if (!db)
		return hwcpc_fail(ENOMEM, "out of memory");
	db->files = files;
	err = hwcpc_db_parse(db, MALI_FILE, &db->mali);
	if (!err)
		err = load_products(db, db->mali, MALI_FILE);
	if (err) {
		hwcpc_db_close(db);
		return err;
	}
	*result = db;
	return 0;
}

int hwcpc_db_open(struct hwcpc_db **db)
{
	return hwcpc_db_open_files(db, hwcpc_db_builtin);
}

void hwcpc_db_close(struct hwcpc_db *db)
{
	if (!db)
		return;
	cJSON_Delete(db->mali);
	free(db->products);
	free(db);
}

const struct hwcpc_product *hwcpc_db_product(const struct hwcpc_db *db, size_t index)
{
	return index < db->nr_products ? &db->products[index].product : NULL;
}
