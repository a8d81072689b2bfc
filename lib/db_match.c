// SPDX-License-Identifier: MIT
/* From a GPU's id, or a name as people type it, to a product. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "db.h"
#include "error.h"
#include "source/adreno.h"
#include "source/mali.h"
#include "suggest.h"

const struct hwcpc_db_product *hwcpc_db_match_id(const struct hwcpc_db *db, uint64_t gpu_id)
{
	uint64_t id = hwcpc_mali_product_id(gpu_id);

	/* A user's products come last, and may give a whole register as their id. */
	for (size_t i = db->nr_products; i--;)
		for (size_t j = 0; j < db->products[i].product.nr_ids; j++)
			if (!db->products[i].product.adreno &&
			    (db->products[i].ids[j] == id ||
			     hwcpc_mali_product_id(db->products[i].ids[j]) == id))
				return &db->products[i];
	return NULL;
}

const struct hwcpc_db_product *hwcpc_db_match_gpu(const struct hwcpc_db *db,
						  const struct hwcpc_gpu_info *gpu)
{
	const struct hwcpc_db_product *chip;

	if (!hwcpc_is_adreno(gpu))
		return hwcpc_db_match_id(db, gpu->gpu_id);
	chip = hwcpc_db_match_chip(db, gpu->gpu_id);
	return chip ? chip : hwcpc_db_match_generation(db, gpu->gpu_id,
						       gpu->flags & HWCPC_GPU_NO_BV);
}

/* With no 0x it takes four digits, so that "720" is not taken for the T720's id. */
static bool is_id(const char *text)
{
	const char *digits = hwcpc_skip_prefix(text, "0x");
	size_t length = strspn(digits, "0123456789abcdefABCDEF");

	return !digits[length] && length >= (digits == text ? 4 : 1) && length <= 16;
}

/* Reduces a name like "Arm Mali-G1 Pro" to "malig1pro". The result is in @buffer. */
static const char *name_key(char buffer[HWCPC_MAX_NAME + 1], const char *name)
{
	size_t length = 0;

	for (; *name && length < HWCPC_MAX_NAME; name++) {
		/* Drivers say "Adreno (TM) 740". */
		if (hwcpc_skip_prefix(name, "(tm)") != name)
			name += strlen("(tm)") - 1;
		else if (!strchr(" \t-_", *name))
			buffer[length++] = hwcpc_lower(*name);
	}
	buffer[length] = '\0';
	return hwcpc_skip_prefix(hwcpc_skip_prefix(buffer, "arm"), "qualcomm");
}

static const char *without_brand(const char *key)
{
	const char *model = hwcpc_skip_prefix(key, "adreno");

	if (model[0] == 'a' && model[1] >= '0' && model[1] <= '9')
		return model + 1;
	if (model != key && *model)
		return model;
	return hwcpc_skip_prefix(hwcpc_skip_prefix(key, "mali"), "immortalis");
}

static const struct hwcpc_db_product *match_name(const struct hwcpc_db *db, const char *text,
						 const char **name)
{
	char wanted_buffer[HWCPC_MAX_NAME + 1], buffer[HWCPC_MAX_NAME + 1];
	const char *wanted = name_key(wanted_buffer, text);
	const struct hwcpc_db_product *found = NULL;
	struct hwcpc_suggest suggest;

	hwcpc_suggest_init(&suggest, without_brand(wanted));
	for (size_t i = 0; i < db->nr_products; i++) {
		for (const char *const *own = db->products[i].names; *own; own++) {
			const char *key = name_key(buffer, *own);

			if (!strcmp(key, wanted) ||
			    (!found && !strcmp(without_brand(key), without_brand(wanted)))) {
				found = &db->products[i];
				*name = *own;
			}
			hwcpc_suggest_offer(&suggest, *own, without_brand(key));
		}
	}
	if (!found)
		hwcpc_set_error(ENOENT, "the database has no GPU named '%s'%s", text,
				hwcpc_suggest_text(&suggest));
	return found;
}

const struct hwcpc_db_product *hwcpc_db_match_text(const struct hwcpc_db *db, const char *text,
						   const char **name)
{
	const struct hwcpc_db_product *found;
	char trimmed[HWCPC_MAX_NAME + 1];
	uint64_t id;

	if (hwcpc_trim(trimmed, text, strlen(text)) < 0)
		return NULL;
	if (!is_id(trimmed))
		return match_name(db, trimmed, name);

	/* "A612" is an Adreno, though it reads as the id of a Mali. */
	found = hwcpc_lower(*trimmed) == 'a' ? match_name(db, trimmed, name) : NULL;
	if (found)
		return found;
	id = strtoull(trimmed, NULL, 16);
	found = hwcpc_db_match_chip(db, id);
	if (!found)
		found = hwcpc_db_match_id(db, id);
	if (!found)
		found = hwcpc_db_match_generation(db, id, false);
	if (found)
		*name = found->product.name;
	else
		hwcpc_set_error(ENOENT, "the database has no GPU with the id 0x%llx",
				(unsigned long long)id);
	return found;
}

const char *hwcpc_db_display_name(const struct hwcpc_db_product *product, uint64_t core_mask)
{
	const cJSON *name;

	cJSON_ArrayForEach(name, product->sold_as)
		if (__builtin_popcountll(core_mask) >= name->valueint)
			return name->string;
	return product->product.name;
}
