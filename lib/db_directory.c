// SPDX-License-Identifier: MIT
/* Reads a user's directory of database files into memory. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "db.h"
#include "error.h"
#include "text.h"

static int is_json(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && suffix && hwcpc_same_letters(suffix, ".json");
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int fail_on(const char *path)
{
	return hwcpc_fail(errno, "%s: %s", path, strerror(errno));
}

static int read_text(const char *path, char *text, size_t bytes)
{
	FILE *in = fopen(path, "re");
	size_t got;

	if (!in)
		return fail_on(path);
	got = fread(text, 1, bytes, in);
	fclose(in);
	text[got] = '\0';
	if (got != bytes)
		return hwcpc_fail(EIO, "%s: it could not be read to its end", path);
	if (strlen(text) != bytes)
		return hwcpc_fail(EINVAL, "%s: it has zero bytes, as UTF-16 does; save it as UTF-8",
				  path);
	return 0;
}

/* The file's name is the end of its path, and its text follows in the same allocation. */
static int read_file(struct hwcpc_db *db, const char *root, const char *folder, const char *name)
{
	char path[PATH_MAX], *copy, *text;
	struct stat status;

	if (snprintf(path, sizeof(path), "%s/%s%s", root, folder, name) >= (int)sizeof(path))
		return hwcpc_fail(ENAMETOOLONG, "the path of %s is too long", name);
	if (db->nr_user_files == HWCPC_MAX_DB_FILES)
		return hwcpc_fail(E2BIG, "%s has more than %d files", root, HWCPC_MAX_DB_FILES);
	if (stat(path, &status))
		return fail_on(path);
	if (!S_ISREG(status.st_mode))
		return hwcpc_fail(EINVAL, "%s is not a regular file", path);
	if (status.st_size > HWCPC_MAX_DB_FILE_BYTES)
		return hwcpc_fail(E2BIG, "%s is larger than %d bytes", path,
				  HWCPC_MAX_DB_FILE_BYTES);
	db->user_bytes += status.st_size;
	if (db->user_bytes > HWCPC_MAX_DB_BYTES)
		return hwcpc_fail(E2BIG, "the files of %s are larger than %d bytes in all", root,
				  HWCPC_MAX_DB_BYTES);

	copy = malloc(strlen(path) + status.st_size + 2);
	if (!copy)
		return hwcpc_fail(ENOMEM, "out of memory");
	text = stpcpy(copy, path) + 1;
	db->user_files[db->nr_user_files++] =
		(struct hwcpc_db_file) { copy + strlen(root) + 1, text, copy };
	return read_text(path, text, status.st_size);
}

static int read_folder(struct hwcpc_db *db, const char *root, const char *folder)
{
	struct dirent **entries;
	char path[PATH_MAX];
	int count, err = 0;

	snprintf(path, sizeof(path), "%s/%s", root, folder);
	count = scandir(path, &entries, is_json, by_name);
	if (count < 0 && *folder && errno == ENOENT)
		return 0;
	if (count < 0)
		return hwcpc_fail(errno, "cannot read the database directory %s: %s",
				  *folder ? path : root, strerror(errno));
	for (int i = 0; i < count; i++) {
		if (!err)
			err = read_file(db, root, folder, entries[i]->d_name);
		free(entries[i]);
	}
	free((void *)entries);
	return err;
}

int hwcpc_db_read_directory(struct hwcpc_db *db, const char *path)
{
	int err = read_folder(db, path, "");

	return err ? err : read_folder(db, path, HWCPC_TEXT_FOLDER);
}
