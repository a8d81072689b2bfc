// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "command.h"
#include "destination.h"
#include "output.h"

static char *with_ending(const char *path, const char *ending)
{
	char *name = must(malloc(strlen(path) + strlen(ending) + 1));

	sprintf(name, "%s%s", path, ending);
	return name;
}

/* Follows links, so that they lead to the new capture too. */
static int open_beside(struct destination *destination, const char *path, mode_t mode)
{
	char *name;
	int fd;

	if (access(path, W_OK))
		return -1;
	destination->replaces = realpath(path, NULL);
	if (!destination->replaces)
		return -1;
	name = with_ending(destination->replaces, ".XXXXXX");
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0) {
		free(name);
		return -1;
	}
	destination->provisional = name;
	fchmod(fd, mode & 0777);
	return fd;
}

static int open_path(struct destination *destination, const char *path)
{
	const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;
	struct stat file;
	int fd;

	if (stat(path, &file)) {
		fd = open(path, flags | O_CREAT | O_EXCL, 0666);
		if (fd >= 0)
			destination->provisional = must(strdup(path));
		return fd;
	}
	if (S_ISREG(file.st_mode) && file.st_size)
		return open_beside(destination, path, file.st_mode);
	/* A pipe, a device or an empty file has nothing to keep. */
	return open(path, flags);
}

/* "adb exec-out" gives a terminal too, but a raw one, which passes every byte on as it is. */
static bool is_text_terminal(int fd)
{
	struct termios settings;

	return !tcgetattr(fd, &settings) && settings.c_oflag & OPOST;
}

int destination_open(struct destination *destination, const char *path)
{
	bool piped = is_standard_stream(path);

	*destination = (struct destination){ .name = piped ? "standard output" : path };
	destination->fd = piped ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) :
				  open_path(destination, path);
	if (destination->fd < 0)
		return fail("cannot create %s: %s", destination->name, strerror(errno));
	if (is_text_terminal(destination->fd))
		return fail("%s is a terminal, and a capture is binary: name a file with -o",
			    destination->name);
	return 0;
}

bool destination_shares(const struct destination *destination, int fd)
{
	struct stat file;

	return !fstat(destination->fd, &file) && is_same_file(fd, &file) &&
	       (!S_ISCHR(file.st_mode) || isatty(fd));
}

/* Moves whatever is at @path to the first free name that adds a number to it. */
static int make_way(const char *path)
{
	char *name = must(malloc(strlen(path) + sizeof(".4294967295")));
	unsigned int number = 0;
	struct stat file;
	int ret = 0;

	if (!lstat(path, &file)) {
		do
			sprintf(name, "%s.%u", path, ++number);
		while (!lstat(name, &file));
		ret = rename(path, name);
	}
	free(name);
	return ret;
}

int destination_commit(struct destination *destination)
{
	const char *path = destination->replaces;

	if (path) {
		destination->kept = with_ending(path, ".old");
		if (make_way(destination->kept) || rename(path, destination->kept))
			return fail("cannot keep %s as %s: %s", path, destination->kept,
				    strerror(errno));
		if (rename(destination->provisional, path))
			return fail("cannot create %s: %s; what was there is now %s", path,
				    strerror(errno), destination->kept);
	}
	free(destination->provisional);
	destination->provisional = NULL;
	return 0;
}

int destination_close(struct destination *destination)
{
	int status = 0;

	if (destination->fd >= 0 && close(destination->fd))
		status = fail("cannot write %s: %s", destination->name, strerror(errno));
	if (destination->provisional)
		unlink(destination->provisional);
	free(destination->provisional);
	free(destination->replaces);
	free(destination->kept);
	return status;
}
