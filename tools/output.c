// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <hwcpc.h>

#include "command.h"
#include "output.h"

static const char *name = "standard output";
static bool failed;

bool is_standard_stream(const char *path)
{
	return !strcmp(path, "-");
}

bool is_same_file(int fd, const struct stat *file)
{
	struct stat other;

	return !fstat(fd, &other) && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_capture(const char *path)
{
	char magic[sizeof(HWCPC_MAGIC) - 1] = "";
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool found;

	if (fd < 0)
		return false;
	found = read(fd, magic, sizeof(magic)) > 0 && !memcmp(magic, HWCPC_MAGIC, sizeof(magic));
	close(fd);
	return found;
}

int output_open(const char *path, int input_fd)
{
	struct stat file;
	int fd;

	/* A limit on the size of files is then an error with a message, like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	if (!path || is_standard_stream(path))
		return 0;
	if (!stat(path, &file) && S_ISREG(file.st_mode)) {
		if (is_capture(path))
			return fail("%s is a capture, and is not overwritten: choose another name",
				    path);
		if (is_same_file(input_fd, &file))
			return fail("%s is the input, and is not overwritten: choose another name",
				    path);
	}
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY, 0666);
	if (fd < 0)
		return fail("cannot create %s: %s", path, strerror(errno));
	dup2(fd, STDOUT_FILENO);
	close(fd);
	name = path;
	return 0;
}

static int write_failed(void)
{
	if (!failed)
		note("cannot write %s: %s", name, strerror(errno));
	failed = true;
	return EXIT_FAILURE;
}

int output_flush(void)
{
	return fflush(stdout) || ferror(stdout) ? write_failed() : 0;
}

int output_close(int status)
{
	if (!output_flush() && fclose(stdout))
		write_failed();
	return failed && !status ? EXIT_FAILURE : status;
}
