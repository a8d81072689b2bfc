// SPDX-License-Identifier: MIT
/* Waits for a round. If it hangs, says what each process was doing, and where its threads are. */
#include <glob.h>
#include <libgen.h>
#include <limits.h>

#include "stress.h"

/* Far beyond what a round takes on a debug kernel, under emulation, on a loaded host. */
#define LIMIT_SECONDS 300

static void print_file(const char *directory, const char *name)
{
	char path[PATH_MAX], line[200];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	file = fopen(path, "re");
	while (file && fgets(line, sizeof(line), file))
		printf("#   %.*s\n", (int)strcspn(line, "\n"), line);
	if (file)
		fclose(file);
}

size_t find_threads(const char *prefix, bool print)
{
	size_t count = 0;
	glob_t names;

	SIM_CHECK(!glob("/proc/[0-9]*/task/*/comm", 0, NULL, &names), "cannot list the threads");
	for (char **path = names.gl_pathv; *path; path++) {
		int fd = open(*path, O_RDONLY | O_CLOEXEC);
		char name[16] = "";
		bool ours = read(fd, name, sizeof(name) - 1) > 0 &&
			    !strncmp(name, prefix, strlen(prefix));

		close(fd);
		count += ours;
		if (ours && print) {
			const char *directory = dirname(*path);

			printf("# %s, %.*s\n", directory, (int)strcspn(name, "\n"), name);
			print_file(directory, "stack");
		}
	}
	globfree(&names);
	return count;
}

static void name_the_hang(void)
{
	printf("# hung for %d s: process %d is in %s\n", LIMIT_SECONDS, shared->conductor.pid,
	       shared->conductor.deed);
	for (struct actor *worker = shared->workers; worker < shared->workers + NR_WORKERS; worker++)
		if (worker->pid)
			printf("# process %d is in '%s'\n", worker->pid, worker->deed ?: "no action");
	find_threads("hwcpc", true);
}

bool watch_round(pid_t round)
{
	uint64_t began_ns = sim_now_ns();
	int status = -1;

	while (!waitpid(round, &status, WNOHANG)) {
		if (sim_now_ns() - began_ns > SIM_MS * 1000 * LIMIT_SECONDS) {
			name_the_hang();
			break;
		}
		usleep(50000);
	}
	if (status)
		kill(-round, SIGKILL);
	return !status;
}
