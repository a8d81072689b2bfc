// SPDX-License-Identifier: MIT
/* Runs inputs and subcommands, over and over in one process. */
#include <getopt.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cjson/cJSON.h>

#include "../../tools/capture.h"
#include "fuzz.h"

#define MAX_WORDS 32

/* No input is larger than some kilobytes, so to fill this is a fault. */
static char output[16 << 20], messages[1 << 16];
static FILE *real_stdout, *real_stderr, *held_stdout, *held_stderr;
static size_t output_bytes;

void fuzz_fail(const char *file, int line, const char *claim)
{
	dprintf(STDERR_FILENO, "%s:%d: not so: %s\nThe last error: %s\n", file, line, claim,
		hwcpc_error());
	abort();
}

void fuzz_run(const void *data, size_t bytes, uint32_t variant)
{
	bool is_text = fuzz_harness.syntax != FUZZ_CAPTURE;
	char *copy = must(malloc(bytes + (is_text || !bytes)));

	memcpy(copy, data, bytes);
	if (is_text)
		copy[bytes] = '\0';
	fuzz_harness.run(copy, bytes, variant);
	free(copy);
}

const char *fuzz_file(const void *data, size_t bytes)
{
	static char path[32];
	static int fd;

	if (!*path) {
		fd = memfd_create("input", MFD_CLOEXEC);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	require(pwrite(fd, data, bytes, 0) == (ssize_t)bytes && !ftruncate(fd, bytes));
	return path;
}

void fuzz_hold_output(void)
{
	if (!held_stdout) {
		real_stdout = stdout;
		real_stderr = stderr;
		held_stdout = must(fmemopen(output, sizeof(output), "w"));
		held_stderr = must(fmemopen(messages, sizeof(messages), "w"));
	}
	stdout = held_stdout;
	stderr = held_stderr;
}

bool fuzz_release_output(void)
{
	bool has_message = ftell(stderr) > 0;

	output_bytes = ftell(stdout);
	require(!fflush(stdout) && !ferror(stdout) && output_bytes < sizeof(output));
	output[output_bytes] = '\0';
	rewind(stdout);
	rewind(stderr);
	stdout = real_stdout;
	stderr = real_stderr;
	return has_message;
}

/* A subcommand keeps its options in static variables, since it expects to run once. */
static void reset_option(const struct command_option *option, const char *value)
{
	if (option->given) {
		*option->given = false;
	} else if (option->value) {
		*option->value = value;
	} else {
		free((void *)option->values->items);
		*option->values = (struct words){ 0 };
	}
	if (!strcmp(option->name, "from")) {
		void *options = (char *)option->value - offsetof(struct capture_options, from);

		((struct capture_options *)options)->crossing = false;
	}
}

/* There may be several values, as in JSON Lines. */
static void check_json(void)
{
	const char *rest = output;

	require(output_bytes && strlen(output) == output_bytes);
	do {
		cJSON *json = cJSON_ParseWithOpts(rest, &rest, false);

		require(json);
		cJSON_Delete(json);
	} while (rest[strspn(rest, "\n")]);
}

int fuzz_command(const struct command *command, const char *const *arguments)
{
	const char *argv[MAX_WORDS] = { command->name }, *defaults[MAX_WORDS] = { 0 };
	bool writes_json = command == &decode_command, has_message;
	int argc = 1, status;

	for (; *arguments; arguments++) {
		writes_json |= !strcmp(*arguments, "--json") || !strcmp(*arguments, "-fjson");
		argv[argc++] = *arguments;
	}
	for (size_t i = 0; command->options[i].name; i++)
		if (command->options[i].value)
			defaults[i] = *command->options[i].value;
	optind = 0;
	fuzz_hold_output();
	status = command_run(command, argc, (char **)argv);
	has_message = fuzz_release_output();
	for (size_t i = 0; command->options[i].name; i++)
		reset_option(&command->options[i], defaults[i]);

	require(status >= 0 && status <= EXIT_USAGE);
	/* Its 1 is a regression, which is a result. */
	require(!status || has_message || (command == &diff_command && status == 1));
	if (!status && writes_json)
		check_json();
	return status;
}
