// SPDX-License-Identifier: MIT
#include <string.h>

#include <hwcpc.h>
#include <hwcpc/mark.h>

#include "command.h"
#include "mark.h"

_Static_assert(HWCPC_MAX_NAME_BYTES - HWCPC_MARK_NAME_LENGTH == 1, "mark.h stands alone");
_Static_assert(HWCPC_MARK_TIMEOUT_MS == HWCPC_MARK_WAIT_MS, "mark.h stands alone");

static struct {
	bool begin;
	bool end;
} options;

int copy_mark_name(char *name, const char *text)
{
	size_t length = strlen(text);

	while (length && strchr("\r\n", text[length - 1]))
		length--;
	if (!length)
		return fail_usage("a mark's name cannot be empty");
	if (length > HWCPC_MARK_NAME_LENGTH)
		return fail_usage("a mark's name of %zu bytes is too long: the most is %d", length,
				  HWCPC_MARK_NAME_LENGTH);
	memcpy(name, text, length);
	name[length] = '\0';
	return 0;
}

static int run(char **words)
{
	char name[HWCPC_MAX_NAME_BYTES];
	int error;

	if (!words[0] || words[1])
		return fail_usage("mark needs one name, in quotes if it has spaces");
	if (options.begin && options.end)
		return fail_usage("--begin and --end do not go together");
	if (copy_mark_name(name, words[0]))
		return EXIT_USAGE;

	error = -hwcpc_mark_send(options.begin ? 'B' : options.end ? 'E' : 'M', name);
	if (!error || error == ENOENT || error == ENXIO || error == ENODEV)
		return 0;
	if (error == EACCES || error == EPERM)
		return fail("no permission to write to /dev/hwcpc: run this as root, or under 'hwcpc record'");
	return fail("cannot mark: %s", error == EAGAIN ? "the recorder is stuck" : strerror(error));
}

const struct command mark_command = {
	.name = "mark",
	.summary = "Put a mark, named WORD, in whatever is being recorded",
	.details = "With nobody recording it does nothing, and succeeds.\n",
	.options = (const struct command_option[]){
		{ "begin", 0, NULL, "begin a region of that name", .given = &options.begin },
		{ "end", 0, NULL, "end it", .given = &options.end },
		{ 0 }
	},
	.operands = OPERANDS_WORDS,
	.run = run,
};
