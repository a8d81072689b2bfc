// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <hwcpc.h>

#include "command.h"
#include "output.h"

static const struct command *const commands[] = {
	&doctor_command,
	&info_command,
	&gpus_command,
	&list_command,
	&explain_command,
	&top_command,
	&stat_command,
	&record_command,
	&mark_command,
	&report_command,
	&diff_command,
	&export_command,
	&decode_command,
	&sessions_command,
	&monitor_command,
};

static void print_usage(FILE *out)
{
	fputs("Usage: hwcpc SUBCOMMAND [OPTION]...\n"
	      "Record GPU hardware counters, and read the captures.\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s  %s\n", commands[i]->name, commands[i]->summary);
	fputs("\n'hwcpc SUBCOMMAND --help' gives its options, and 'hwcpc --version' the version.\n",
	      out);
}

static int run(int argc, char **argv)
{
	if (!argc) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		printf("hwcpc %s\n", hwcpc_version());
		return 0;
	}
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
		if (argc > 1)
			return run(2, (char *[]){ argv[1], "--help", NULL });
		print_usage(stdout);
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcasecmp(argv[0], commands[i]->name))
			return command_run(commands[i], argc, argv);
	return fail_usage("there is no subcommand '%s': see 'hwcpc --help'", argv[0]);
}

/* A capture must not get the number of a closed standard stream, and with it our messages. */
static void occupy_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

/* setlocale() is never called, so that output is the same in any locale. */
int main(int argc, char **argv)
{
	static char message_buffer[BUFSIZ];

	occupy_standard_streams();
	setvbuf(stderr, message_buffer, _IOLBF, sizeof(message_buffer));
	return output_close(run(argc - 1, argv + 1));
}
