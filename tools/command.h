/* SPDX-License-Identifier: MIT */
/*
 * Subcommands, their options and their messages.
 *
 * Unless it says otherwise, a function of the command that can fail prints the cause itself and
 * returns an exit status: 0, EXIT_FAILURE or EXIT_USAGE.
 */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include <stdbool.h>
#include <stdlib.h>

#define EXIT_USAGE	2

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define PRINTF_LIKE(n)	__attribute__((format(printf, n, (n) + 1)))

/* Every value that a repeatable option was given. */
struct words {
	const char **items;
	size_t count;
};

/* One of @given, @value and @values says where the option goes. */
struct command_option {
	const char *name;
	char letter;		/* 0 if it has no short form */
	const char *argument;	/* its name in the help */
	const char *help;
	bool *given;
	const char **value;
	struct words *values;
};

enum operands {
	OPERANDS_NONE,
	OPERANDS_FILE,		/* exactly one */
	OPERANDS_OPTIONAL_FILE,
	OPERANDS_PAIR,		/* two files, which the subcommand checks */
	OPERANDS_WORDS,		/* any number, among the options */
	OPERANDS_COMMAND,	/* any number; the first ends the options */
};

struct command {
	const char *name;
	const char *summary;
	const char *details;			/* closes the help; may be NULL */
	const struct command_option *options;	/* ends with an empty one */
	enum operands operands;
	int (*run)(char **operands);
};

extern const struct command decode_command, explain_command, export_command, gpus_command,
	info_command, list_command, mark_command, monitor_command, record_command, report_command,
	sessions_command;
extern const struct command top_command;
extern const struct command diff_command;
extern const struct command stat_command;

extern const struct command doctor_command;

/* Options that mean the same in several subcommands. */
#define OPTION_JSON(where) \
	{ "json", 0, NULL, "write JSON", .given = (where) }
#define OPTION_OUTPUT(where) \
	{ "output", 'o', "FILE", "write to FILE instead of standard output", .value = (where) }
#define OPTION_COUNTERS(where) \
	{ "counters", 'e', "NAMES", "names, globs, presets or NAME=EQUATION, with commas", \
	  .values = (where) }

/* Parses the arguments, of which the first is the subcommand's name, and runs it. */
int command_run(const struct command *command, int argc, char **argv);

/* Prints a line on standard error. Whatever its arguments hold stays text. */
PRINTF_LIKE(1) void note(const char *format, ...);

#define fail(...)	(note(__VA_ARGS__), EXIT_FAILURE)
#define fail_usage(...)	(note(__VA_ARGS__), EXIT_USAGE)
#define fail_library()	fail("%s", hwcpc_error())

/* Returns @allocation, or ends the program if there is none. */
void *must(void *allocation);

#endif
