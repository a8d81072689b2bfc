// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "machine.h"

#define MAX_ROOT_BYTES 256

/* Empty for this machine. */
static char root[MAX_ROOT_BYTES];

int machine_set_root(const char *directory)
{
	char *whole = realpath(directory, NULL);
	struct stat status;
	int result = 0;

	if (!whole || stat(whole, &status))
		result = fail("cannot examine %s: %s", directory, strerror(errno));
	else if (!S_ISDIR(status.st_mode))
		result = fail("cannot examine %s: it is not a directory", directory);
	else if (strlen(whole) >= sizeof(root))
		result = fail("cannot examine %s: its path is over %zu bytes", directory,
			      sizeof(root) - 1);
	else if (strcmp(whole, "/"))
		memcpy(root, whole, strlen(whole) + 1);
	free(whole);
	return result;
}

bool machine_is_this_one(void)
{
	return !*root;
}

struct line machine_path(const char *path)
{
	return line_of("%s%s", root, path);
}

bool machine_has(const char *path)
{
	return !access(machine_path(path).text, F_OK);
}

FILE *machine_open(const char *path)
{
	struct line whole = machine_path(path);
	struct stat status;

	/* Opening a pipe would wait for ever. */
	return !stat(whole.text, &status) && S_ISREG(status.st_mode) ? fopen(whole.text, "re") : NULL;
}

struct line machine_read(const char *path)
{
	FILE *file = machine_open(path);
	struct line line = { "" };
	size_t bytes;

	if (!file)
		return line;
	bytes = fread(line.text, 1, sizeof(line.text) - 1, file);
	fclose(file);
	for (size_t i = 0; i < bytes; i++)
		if (!line.text[i] || line.text[i] == '\n' || line.text[i] == '\r')
			line.text[i] = ' ';
	while (bytes && line.text[bytes - 1] == ' ')
		line.text[--bytes] = '\0';
	return line;
}

struct line machine_field(const char *path, const char *key)
{
	FILE *file = machine_open(path);
	struct line line, value = { "" };

	if (!file)
		return value;
	while (!*value.text && fgets(line.text, sizeof(line.text), file))
		if (!strncmp(line.text, key, strlen(key)))
			value = line_of("%s", line.text + strlen(key));
	fclose(file);
	return value;
}

struct line machine_link_name(const char *path)
{
	struct line target = { "" };
	const char *slash;

	if (readlink(machine_path(path).text, target.text, sizeof(target.text) - 1) < 0)
		return target;
	slash = strrchr(target.text, '/');
	return slash ? line_of("%s", slash + 1) : target;
}

void machine_find(glob_t *found, const char *pattern)
{
	char escaped[2 * MAX_ROOT_BYTES], *end = escaped;

	for (const char *from = root; *from; *end++ = *from++)
		if (strchr("*?[\\", *from))
			*end++ = '\\';
	*end = '\0';
	*found = (glob_t){ 0 };
	glob(line_of("%s%s", escaped, pattern).text, 0, NULL, found);
}

const char *machine_found(const glob_t *found, size_t index)
{
	return index < found->gl_pathc ? found->gl_pathv[index] + strlen(root) : NULL;
}

struct line machine_find_first(const char *pattern)
{
	struct line first;
	glob_t found;

	machine_find(&found, pattern);
	first = line_of("%s", machine_found(&found, 0) ?: "");
	globfree(&found);
	return first;
}
