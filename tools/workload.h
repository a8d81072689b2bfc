/* SPDX-License-Identifier: MIT */
/* What ends a measurement: a signal, its duration, or the end of the command that it runs. */
#ifndef TOOLS_WORKLOAD_H
#define TOOLS_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>

/* POSIX has no header for it. */
extern char **environ;	/* NOLINT(readability-redundant-declaration) */

/* From now on each of those interrupts a system call, and ends nothing by itself. */
void workload_catch_signals(void);

void workload_set_duration(uint64_t ns);

/*
 * Runs a command with these as its standard output and error; -1 is /dev/null. Fails as a shell
 * does, with 126 or 127.
 */
int workload_run(char **command, int output_fd, int error_fd);

/* Lets the next command mark through @fd, as <hwcpc/mark.h> does. */
int workload_pass_marks(int fd);

/* Makes no system call until something has happened. */
bool workload_is_over(void);

/* Whether a signal has asked this program to stop. */
bool workload_is_interrupted(void);

/* Waits for the command, and returns its status as a shell gives it; 0 if there is none. */
int workload_wait(void);

/* The same, but says nothing of a command that is still running. */
int workload_join(void);

#endif
