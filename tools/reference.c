// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "reference.h"
#include "text.h"

#define LINE_WIDTH	80
#define BLANKS		"\n "

const char *const visibility_names[HWCPC_INTERNAL + 1] = {
	[HWCPC_NOVICE] = "novice",
	[HWCPC_ADVANCED_APPLICATION] = "advanced_application",
	[HWCPC_ADVANCED_SYSTEM] = "advanced_system",
	[HWCPC_INTERNAL] = "internal",
};

int open_chosen_gpu(struct gpu *gpu, const char *which)
{
	struct hwcpc_gpu_info info;
	unsigned int index = 0;

	if (which && !is_gpu_index(which))
		return gpu_open_product(gpu, which);
	if (which)
		parse_gpu_index(which, &index);
	if (hwcpc_gpu_query(index, &info))
		return fail("%s; or name a product, as with --gpu Mali-G610", hwcpc_error());
	return gpu_open(gpu, &info);
}

int load_prose(struct hwcpc_view *view)
{
	if (!hwcpc_view_prose(view, HWCPC_PROSE_TERM, "") && errno != ENOENT)
		return fail_library();
	return 0;
}

char *join_words(char **words)
{
	size_t bytes = 1;
	char *text, *end;

	for (char **word = words; *word; word++)
		bytes += strlen(*word) + 1;
	text = must(calloc(1, bytes));
	end = text;
	for (char **word = words; *word; word++)
		end = stpcpy(stpcpy(end, word == words ? "" : " "), *word);
	return text;
}

const struct hwcpc_counter *find_counter(const struct hwcpc_view *view, const char *key)
{
	const struct hwcpc_counter *counter = hwcpc_view_find(view, key);
	const char *colon = strchr(key, ':');
	size_t digits = strspn(key, "0123456789");

	if (counter)
		return counter;
	if (digits && digits < 10 && !key[digits])
		return hwcpc_view_find_id(view, (int32_t)strtol(key, NULL, 10));
	if (colon) {
		char *group = must(strndup(key, colon - key));

		counter = hwcpc_view_find_human(view, group, colon + 1);
		free(group);
		return counter;
	}
	counter = hwcpc_view_find_human(view, NULL, key);
	/* One word is more likely a machine name, so that is the error to leave. */
	return counter || strchr(key, ' ') ? counter : hwcpc_view_find(view, key);
}

struct hwcpc_selection *open_preset(const struct hwcpc_view *view, const char *name)
{
	struct hwcpc_selection *selection = NULL;
	const char *preset;

	for (size_t i = 0; (preset = hwcpc_view_preset(view, i)); i++)
		if (!strcasecmp(preset, name))
			break;
	if (preset && !hwcpc_selection_open(&selection, view) &&
	    !hwcpc_selection_add(selection, preset))
		return selection;
	hwcpc_selection_close(selection);
	return NULL;
}

char *formula_of(const struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	int length = counter->equation ? hwcpc_view_formula(view, counter, NULL, 0) : -1;
	char *text = length < 0 ? NULL : must(malloc(length + 1));

	if (text)
		hwcpc_view_formula(view, counter, text, length + 1);
	return text;
}

void print_wrapped(const char *label, int indent, const char *text)
{
	int column = indent;

	if (!text)
		return;
	printf("%-*s", indent, label);
	while (*text) {
		int length = (int)strcspn(text, BLANKS);
		char *word = must(strndup(text, length));

		if (column > indent && column + 1 + length > LINE_WIDTH)
			column = printf("\n%*s", indent, "") - 1;
		else if (column > indent)
			column += printf(" ");
		text_print(stdout, word);
		free(word);
		column += length;
		text += length;
		if (*text == '\n' && text[1])
			column = printf("\n\n%*s", indent, "") - 2;
		text += strspn(text, BLANKS);
	}
	putchar('\n');
}
