/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_DB_H
#define HWCPC_DB_H

#include <string.h>

#include <cjson/cJSON.h>

#include <hwcpc.h>

#define HWCPC_MAX_PRODUCT_NAMES	8
#define HWCPC_MAX_PRODUCT_IDS	16
#define HWCPC_MAX_BLOCK_SLOTS	256
#define HWCPC_MAX_PRODUCTS	1024
#define HWCPC_MAX_PRESETS	64
#define HWCPC_MAX_DB_FILES	128
#define HWCPC_MAX_DB_FILE_BYTES	(1 << 20)
#define HWCPC_MAX_DB_BYTES	(4 << 20)	/* in all; parsed, they can be 40 times that */
#define HWCPC_MAX_DESIGNS	256
#define HWCPC_MAX_DB_DEPTH	32

#define HWCPC_TEXT_FOLDER	"text/"

struct hwcpc_db_file {
	const char *name;
	const char *text;
	const char *path;	/* NULL if it is built in */
};

/* db/, embedded by the build. Ends with a NULL name. */
extern const struct hwcpc_db_file hwcpc_db_builtin[];

/* The parts of a family's counters. */
enum hwcpc_part {
	HWCPC_PART_CATALOG,
	HWCPC_PART_PORTABLE,
	HWCPC_PART_RETIRED,	/* names that the vendor has dropped */
	HWCPC_NR_PARTS,
};

/* The keys under which a family lists the files of each part. */
extern const char *const hwcpc_part_keys[HWCPC_NR_PARTS];

/* The Adreno generation of the first cell in a row of countables. */
#define HWCPC_FIRST_GENERATION	5
#define HWCPC_LAST_GENERATION	32

/* Products with the same counters share a design. */
struct hwcpc_design {
	const cJSON *family;	/* the file that declares it */
	const cJSON *designs;	/* the family's, oldest first */
	int position;		/* in @designs */
	bool inferred;		/* its counters follow from slot names, not the vendor's catalog */
	unsigned int generation;	/* Adreno: as 7; 0 for the design that all have in common */
};

struct hwcpc_db_product {
	struct hwcpc_product product;
	struct hwcpc_design design;
	const cJSON *json;
	const cJSON *file;	/* the one that declares it */
	const cJSON *sold_as;	/* names, each with its fewest cores; may be NULL */
	const char *names[HWCPC_MAX_PRODUCT_NAMES + 1];
	uint64_t ids[HWCPC_MAX_PRODUCT_IDS];
	uint64_t name_hash;	/* of the first, in lower case */
	bool any_patch[HWCPC_MAX_PRODUCT_IDS];	/* the id was written with a last byte of xx */
};

struct hwcpc_db {
	const struct hwcpc_db_file *files;
	cJSON *mali;
	cJSON *adreno;
	struct hwcpc_db_file user_files[HWCPC_MAX_DB_FILES];
	size_t nr_user_files;
	size_t user_bytes;
	/* The user's files that add to the built-in ones, each under its path. */
	cJSON *additions;
	struct hwcpc_db_product *products;
	size_t nr_products;
};

static inline const cJSON *hwcpc_member(const cJSON *object, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* @files ends with a NULL name, and outlives the database. */
int hwcpc_db_open_files(struct hwcpc_db **db, const struct hwcpc_db_file *files);

/* Fills the database's user files. */
int hwcpc_db_read_directory(struct hwcpc_db *db, const char *path);

/* The user's file of this name, or else the built-in one. NULL, and an error, if neither. */
const struct hwcpc_db_file *hwcpc_db_file(const struct hwcpc_db *db, const char *name);

/* The file as messages name it. */
static inline const char *hwcpc_db_file_label(const struct hwcpc_db_file *file)
{
	return file->path ? file->path : file->name;
}

static inline bool hwcpc_db_is_text(const struct hwcpc_db_file *file)
{
	return !strncmp(file->name, HWCPC_TEXT_FOLDER, strlen(HWCPC_TEXT_FOLDER));
}

/* Whether a file's name makes it Adreno's. */
bool hwcpc_db_is_adreno_file(const char *path);

/* The caller deletes @json. */
int hwcpc_db_parse(const struct hwcpc_db_file *file, cJSON **json);

/* Whether @json is a whole number from @low to @high. */
bool hwcpc_db_is_integer(const cJSON *json, int low, int high);

/* Whether @design is in a list like "T720 G71..G76 G720..", or "*". Negative if that is faulty. */
int hwcpc_db_holds(const struct hwcpc_design *design, const char *list);

/*
 * Sets @value to what @field says of @design, or NULL if it says nothing. A field is a plain
 * value, or an object from lists of designs to values, in which the first list that fits wins.
 */
int hwcpc_db_pick(const struct hwcpc_design *design, const cJSON *field, const cJSON **value);

/* The Mali with this GPU_ID register or 16-bit product id, or NULL. */
const struct hwcpc_db_product *hwcpc_db_match_id(const struct hwcpc_db *db, uint64_t gpu_id);

/* The Adreno with this chip id, or NULL. */
const struct hwcpc_db_product *hwcpc_db_match_chip(const struct hwcpc_db *db, uint64_t chip_id);

/* The entry that stands for this chip's generation, with no BV_ groups if @lite; or NULL. */
const struct hwcpc_db_product *hwcpc_db_match_generation(const struct hwcpc_db *db,
							 uint64_t chip_id, bool lite);

/* The product, or else the Adreno generation, of a GPU that a driver described; or NULL. */
const struct hwcpc_db_product *hwcpc_db_match_gpu(const struct hwcpc_db *db,
						  const struct hwcpc_gpu_info *gpu);

/* The product with this name or hexadecimal id, or NULL and an error. Sets @name to its name. */
const struct hwcpc_db_product *hwcpc_db_match_text(const struct hwcpc_db *db, const char *text,
						   const char **name);

/* The name under which @product is sold with these shader cores. */
const char *hwcpc_db_display_name(const struct hwcpc_db_product *product, uint64_t core_mask);

#endif
