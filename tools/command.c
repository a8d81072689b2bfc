// SPDX-License-Identifier: MIT
/* A subcommand's table of options gives both its parser and its help. */
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "text.h"

#define MAX_OPTIONS	32
/* What getopt_long() returns for an option with no letter, plus its position. */
#define FIRST_LONG_KEY	256

void note(const char *format, ...)
{
	char message[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	fputs("hwcpc: ", stderr);
	text_print(stderr, message);
	fputc('\n', stderr);
}

void *must(void *allocation)
{
	if (!allocation)
		exit(fail("out of memory"));
	return allocation;
}

static void print_option(const struct command_option *option)
{
	char spelling[64];

	snprintf(spelling, sizeof(spelling), "%s %s", option->name,
		 option->argument ? option->argument : "");
	if (option->letter)
		printf("  -%c, --%-15s  %s\n", option->letter, spelling, option->help);
	else
		printf("      --%-15s  %s\n", spelling, option->help);
}

static void print_help(const struct command *command)
{
	static const struct command_option help = { "help", 'h', .help = "show this help" };
	static const char *const operands[] = {
		[OPERANDS_NONE] = "",
		[OPERANDS_FILE] = " FILE",
		[OPERANDS_OPTIONAL_FILE] = " [FILE]",
		[OPERANDS_PAIR] = " BASE NEW",
		[OPERANDS_WORDS] = " [WORD]...",
		[OPERANDS_COMMAND] = " [-- COMMAND...]",
	};

	printf("Usage: hwcpc %s [OPTION]...%s\n%s.\n\n", command->name,
	       operands[command->operands], command->summary);
	for (const struct command_option *option = command->options; option->name; option++)
		print_option(option);
	print_option(&help);
	if (command->operands == OPERANDS_FILE)
		printf("\nA FILE of - is standard input.\n");
	if (command->details)
		printf("\n%s", command->details);
}

static int key_of(const struct command *command, const struct command_option *option)
{
	return option->letter ? option->letter : FIRST_LONG_KEY + (int)(option - command->options);
}

static void describe_options(const struct command *command, struct option *longs, char *letters)
{
	letters = stpcpy(letters, command->operands == OPERANDS_COMMAND ? "+:h" : ":h");
	*longs++ = (struct option){ "help", no_argument, NULL, 'h' };
	for (const struct command_option *option = command->options; option->name; option++) {
		*longs++ = (struct option){ option->name, !option->given, NULL,
					    key_of(command, option) };
		if (option->letter)
			*letters++ = option->letter;
		if (option->letter && !option->given)
			*letters++ = ':';
	}
}

static const struct command_option *find_option(const struct command *command, int key)
{
	for (const struct command_option *option = command->options; option->name; option++)
		if (key_of(command, option) == key)
			return option;
	return NULL;
}

static void store(const struct command_option *option, const char *value)
{
	struct words *words = option->values;

	if (option->given) {
		*option->given = true;
	} else if (option->value) {
		*option->value = value;
	} else {
		words->items = must(realloc(words->items, (words->count + 1) * sizeof(value)));
		words->items[words->count++] = value;
	}
}

/* Explains why getopt_long() refused @argument. */
static int refuse_option(const struct command *command, const char *argument)
{
	const struct command_option *option = find_option(command, optopt);
	char letter[] = { '-', (char)optopt, '\0' };

	if (option && option->given)
		return fail_usage("--%s takes no value", option->name);
	if (option)
		return fail_usage("%s needs a value: %s", argument, option->argument);
	return fail_usage("%s has no option '%s': see 'hwcpc %s --help'", command->name,
			  optopt ? letter : argument, command->name);
}

int command_run(const struct command *command, int argc, char **argv)
{
	struct option longs[MAX_OPTIONS + 2] = { 0 };
	char letters[2 * MAX_OPTIONS + 4] = "";
	int key, wanted = command->operands == OPERANDS_FILE;

	describe_options(command, longs, letters);
	while ((key = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		const struct command_option *option = find_option(command, key);

		if (key == 'h') {
			print_help(command);
			return 0;
		}
		if (!option)
			return refuse_option(command, argv[optind - 1]);
		store(option, optarg);
	}
	if (argc - optind < wanted)
		return fail_usage("%s needs a FILE, or - for standard input", command->name);
	wanted += command->operands == OPERANDS_OPTIONAL_FILE;
	if (argc - optind > wanted && command->operands < OPERANDS_PAIR)
		return fail_usage("unexpected argument '%s': see 'hwcpc %s --help'",
				  argv[optind + wanted], command->name);
	return command->run(argv + optind);
}
