/* SPDX-License-Identifier: MIT */
/* Results go to standard output, which -o can point at a file. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <stdbool.h>
#include <sys/stat.h>

/* Whether @path is "-", which stands for standard input or output. */
bool is_standard_stream(const char *path);

/* Whether @fd is open on @file. */
bool is_same_file(int fd, const struct stat *file);

/* Sends standard output to @path, if not NULL. Refuses to overwrite a capture, or @input_fd. */
int output_open(const char *path, int input_fd);

/* Fails, saying why only once, if anything could not be written. */
int output_flush(void);

/* Returns @status, unless that is success and something could not be written. */
int output_close(int status);

#endif
