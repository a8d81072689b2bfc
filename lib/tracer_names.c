// SPDX-License-Identifier: MIT
/* Finds the tracepoints and the kernel functions that users name. */
#include "suggest.h"
#include "tracer.h"

enum likeness { UNLIKE, SAME_LETTERS, SAME };

/* "NAME", or "SCOPE:NAME" where the scope is a system or a module. */
struct wanted {
	char text[HWCPC_MAX_NAME + 1];
	const char *scope;
	const char *name;
};

struct symbol {
	const char *name;
	const char *module;
	const char *address;
};

static int parse_wanted(struct wanted *wanted, const char *typed, const char *what)
{
	int length = hwcpc_trim(wanted->text, typed, strlen(typed));
	char *colon;

	if (length < 0)
		return length;
	colon = strpbrk(wanted->text, ":/");
	wanted->scope = colon ? wanted->text : NULL;
	wanted->name = colon ? colon + 1 : wanted->text;
	if (colon)
		*colon = '\0';
	return *wanted->name ? 0 : hwcpc_fail(EINVAL, "'%s' does not name a %s", typed, what);
}

static enum likeness compare(const struct wanted *wanted, const char *scope, const char *name)
{
	if (!hwcpc_same_letters(wanted->name, name) ||
	    (wanted->scope && !hwcpc_same_letters(wanted->scope, scope)))
		return UNLIKE;
	return strcmp(wanted->name, name) ? SAME_LETTERS : SAME;
}

/* kbase's source and manuals leave out the prefix that its tracepoints have in tracefs. */
static enum likeness compare_tracepoint(const struct wanted *wanted, char *line)
{
	char *colon = strchr(line, ':');
	enum likeness likeness;

	if (!colon)
		return UNLIKE;
	*colon = '\0';
	likeness = compare(wanted, line, colon + 1);
	if (!likeness && compare(wanted, line, hwcpc_skip_prefix(colon + 1, "mali_")))
		likeness = SAME_LETTERS;
	*colon = ':';
	return likeness;
}

static int refuse_tracepoint(const struct wanted *wanted, const char *typed, const char *lines,
			     size_t bytes)
{
	struct hwcpc_suggest suggest;

	hwcpc_suggest_init(&suggest, wanted->name);
	for (const char *line = lines; line < lines + bytes; line += strlen(line) + 1)
		if (strchr(line, ':'))
			hwcpc_suggest_offer(&suggest, line, strchr(line, ':') + 1);
	return hwcpc_fail(ENOENT, "the kernel has no tracepoint '%s'%s", typed,
			  hwcpc_suggest_text(&suggest));
}

int hwcpc_find_tracepoint(char found[HWCPC_MAX_NAME + 1], const char *list, const char *typed)
{
	const char *best = NULL, *rival = NULL;
	enum likeness most = UNLIKE;
	struct wanted wanted;
	int error = parse_wanted(&wanted, typed, "tracepoint");
	char *lines, *rest, *line;

	if (error)
		return error;
	rest = strdup(list);
	lines = rest;
	if (!lines)
		return hwcpc_fail(ENOMEM, "out of memory");
	while ((line = strsep(&rest, "\n"))) {
		enum likeness likeness = compare_tracepoint(&wanted, line);

		if (likeness > most) {
			most = likeness;
			best = line;
			rival = NULL;
		} else if (best && likeness == most && strcmp(best, line) != 0) {
			rival = line;
		}
	}
	if (!best)
		error = refuse_tracepoint(&wanted, typed, lines, strlen(list));
	else if (rival)
		error = hwcpc_fail(EINVAL, "the tracepoint '%s' could be %s or %s", typed, best,
				   rival);
	else
		snprintf(found, HWCPC_MAX_NAME + 1, "%s", best);
	free(lines);
	return error;
}

/* Splits the lines of kallsyms, "ADDRESS TYPE NAME\t[MODULE]". Returns how many are of code. */
static size_t split_symbols(struct symbol *symbols, char *text)
{
	size_t count = 0;
	char *line;

	while ((line = strsep(&text, "\n"))) {
		char *type = strchr(line, ' '), *module;

		if (!type || !type[1] || !strchr("tTW", type[1]) || type[2] != ' ')
			continue;
		*type = '\0';
		module = strchr(type + 3, '\t');
		if (module) {
			*module++ = '\0';
			module += *module == '[';
			module[strcspn(module, "]")] = '\0';
		}
		symbols[count++] = (struct symbol){ type + 3, module ? module : "", line };
	}
	return count;
}

static int refuse_function(const struct wanted *wanted, const char *typed,
			   const struct symbol *symbols, size_t count)
{
	struct hwcpc_suggest suggest;

	hwcpc_suggest_init(&suggest, wanted->name);
	for (size_t i = 0; i < count; i++)
		hwcpc_suggest_offer(&suggest, symbols[i].name, symbols[i].name);
	return hwcpc_fail(ENOENT,
			  "the kernel has no function '%s' (it may be inlined, or its module not loaded)%s",
			  typed, hwcpc_suggest_text(&suggest));
}

static int refuse_rivals(const char *typed, const struct symbol *one, const struct symbol *other)
{
	const struct symbol *in_module = *one->module ? one : other;

	if (strcmp(one->name, other->name) != 0)
		return hwcpc_fail(EINVAL, "the function '%s' could be %s or %s", typed, one->name,
				  other->name);
	if (strcmp(one->module, other->module) != 0)
		return hwcpc_fail(EINVAL,
				  "the kernel has several functions called '%s': name the module, as in %s:%s",
				  typed, in_module->module, in_module->name);
	return hwcpc_fail(EINVAL,
			  "the kernel has several functions called '%s', as when a driver is built in twice: choose one whose name is its own",
			  typed);
}

static int find_function(struct hwcpc_function *found, const char *typed,
			 const struct symbol *symbols, size_t count)
{
	const struct symbol *best = NULL, *rival = NULL;
	enum likeness most = UNLIKE;
	struct wanted wanted;
	int error = parse_wanted(&wanted, typed, "function");

	if (error)
		return error;
	for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
		enum likeness likeness = compare(&wanted, symbol->module, symbol->name);

		if (likeness > most) {
			most = likeness;
			best = symbol;
			rival = NULL;
		} else if (best && likeness == most) {
			rival = symbol;
		}
	}
	if (!best)
		return refuse_function(&wanted, typed, symbols, count);
	if (rival)
		return refuse_rivals(typed, best, rival);
	snprintf(found->name, sizeof(found->name), "%s", best->name);
	snprintf(found->module, sizeof(found->module), "%s", best->module);
	found->address = strtoull(best->address, NULL, 16);
	return 0;
}

static int find_each(struct hwcpc_function *found, const char *const *typed,
		     const struct symbol *symbols, size_t nr_symbols)
{
	int count = 0;

	for (; *typed; typed++) {
		struct hwcpc_function function = { 0 };
		int error = find_function(&function, *typed, symbols, nr_symbols), i = 0;

		if (error)
			return error;
		while (i < count && (strcmp(found[i].name, function.name) != 0 ||
				     strcmp(found[i].module, function.module) != 0))
			i++;
		if (i == HWCPC_MAX_FUNCTIONS)
			return hwcpc_fail(E2BIG, "at most %d functions can be traced", i);
		found[i] = function;
		count += i == count;
	}
	return count;
}

int hwcpc_find_functions(struct hwcpc_function found[HWCPC_MAX_FUNCTIONS],
			 const char *const *typed)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	struct symbol *symbols = NULL;
	size_t room = 0, lines = 1;
	char *text = NULL;
	int result;

	if (!file)
		return hwcpc_fail(errno, "spans need /proc/kallsyms (CONFIG_KALLSYMS): %s",
				  strerror(errno));
	if (getdelim(&text, &room, '\0', file) > 0) {
		for (const char *end = text; (end = strchr(end, '\n')); end++)
			lines++;
		symbols = calloc(lines, sizeof(*symbols));
	}
	if (symbols)
		result = find_each(found, typed, symbols, split_symbols(symbols, text));
	else
		result = hwcpc_fail(EIO, "cannot read /proc/kallsyms: %s", strerror(errno));
	free(symbols);
	free(text);
	fclose(file);
	return result;
}
