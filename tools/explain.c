// SPDX-License-Identifier: MIT
#include <string.h>
#include <strings.h>

#include "describe.h"
#include "reference.h"
#include "text.h"

#define INDENT		12
#define NAME_BYTES	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

static const char *chosen_gpu;

/* The counters that an explanation has met, the one that it is about first. */
struct trail {
	const struct hwcpc_counter **counters;
	size_t count;
};

/* Adds @counter and whatever its equation names, once each. */
static void follow(const struct hwcpc_view *view, const struct hwcpc_counter *counter,
		   struct trail *trail)
{
	for (size_t i = 0; i < trail->count; i++)
		if (trail->counters[i] == counter)
			return;
	trail->counters = must(realloc((void *)trail->counters,
				       (trail->count + 1) * sizeof(void *)));
	trail->counters[trail->count++] = counter;
	for (const char *at = counter->equation; at && *at; at += strcspn(at, NAME_BYTES)) {
		char *name = must(strndup(at, strspn(at, NAME_BYTES)));
		const struct hwcpc_counter *named = hwcpc_view_find(view, name);

		if (named)
			follow(view, named, trail);
		at += strlen(name);
		free(name);
	}
}

static void print_native(const char *label, const struct hwcpc_counter *counter, bool named)
{
	char scale[32] = "";

	if (counter->scale != 1)
		snprintf(scale, sizeof(scale), ", times %u", counter->scale);
	print_field(stdout, label, "%s%s%s at %s.%u%s", named ? counter->machine_name : "",
		    named ? ": " : "", counter->source_name, hwcpc_block_name(counter->id.block),
		    counter->id.countable, scale);
}

static void print_origin(struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	char *formula = formula_of(view, counter);
	struct trail trail = { 0 };
	const char *label = "Reads";

	follow(view, counter, &trail);
	if (!counter->equation)
		print_native("Hardware", counter, false);
	print_wrapped("Equation", INDENT, counter->equation);
	if (counter->equation && formula && strcmp(formula, counter->equation) != 0)
		print_wrapped("Formula", INDENT, formula);
	for (size_t i = 1; i < trail.count; i++) {
		if (trail.counters[i]->equation)
			continue;
		print_native(label, trail.counters[i], true);
		label = "";
	}
	for (size_t i = 0; i < trail.count; i++) {
		const char *name = trail.counters[i]->machine_name;
		const char *erratum = hwcpc_view_prose(view, HWCPC_PROSE_ERRATUM, name);

		if (erratum && i)
			print_field(stdout, "Erratum", "in %s:", name);
		print_wrapped(i ? "" : "Erratum", INDENT, erratum);
	}
	free((void *)trail.counters);
	free(formula);
}

static void print_title(const char *name, const char *what)
{
	text_print(stdout, name);
	fputs(": ", stdout);
	text_print(stdout, what);
	fputs("\n\n", stdout);
}

static void explain_counter(struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	static const char *const trends[] = { ", lower is better", "", ", higher is better" };
	const char *text = hwcpc_view_prose(view, HWCPC_PROSE_COUNTER, counter->machine_name);

	print_title(counter->machine_name, counter->human_name);
	print_wrapped("", 0, text);
	if (text)
		putchar('\n');
	print_field(stdout, "GPU", "%s", hwcpc_view_display_name(view));
	print_field(stdout, "Unit", "%s%s", counter->unit, trends[counter->trend + 1]);
	if (counter->section && counter->group)
		print_field(stdout, "Group", "%s, in %s", counter->group, counter->section);
	if (counter->stable_id >= 0)
		print_field(stdout, "Stable id", "%d", counter->stable_id);
	print_origin(view, counter);
}

/* The name of the view's section or group that @name spells, or NULL. */
static const char *find_heading(const struct hwcpc_view *view, enum hwcpc_prose kind,
				const char *name)
{
	const struct hwcpc_counter *counter;

	for (size_t i = 0; (counter = hwcpc_view_counter(view, i)); i++) {
		const char *own = kind == HWCPC_PROSE_GROUP ? counter->group : counter->section;

		if (own && !strcasecmp(own, name))
			return own;
	}
	return NULL;
}

static bool explain_prose(struct hwcpc_view *view, enum hwcpc_prose kind, const char *name,
			  const char *what)
{
	const char *text = name ? hwcpc_view_prose(view, kind, name) : NULL;

	if (text) {
		print_title(name, what);
		print_wrapped("", 0, text);
	}
	return text;
}

static bool explain_preset(const struct hwcpc_view *view, const char *name)
{
	struct hwcpc_selection *preset = open_preset(view, name);
	const struct hwcpc_counter *counter;

	if (!preset)
		return false;
	print_title(name, "a preset for -e");
	print_field(stdout, "GPU", "%s", hwcpc_view_display_name(view));
	for (size_t i = 0; (counter = hwcpc_selection_counter(preset, i)); i++)
		print_field(stdout, i ? "" : "Counters", "%s: %s", counter->machine_name,
			    counter->human_name);
	print_wrapped("Lacks", INDENT, hwcpc_selection_lacking(preset));
	hwcpc_selection_close(preset);
	return true;
}

/* Returns whether the view knows @name. A counter comes before a term of the same spelling. */
static bool explain(struct hwcpc_view *view, const char *name)
{
	const struct hwcpc_counter *counter = find_counter(view, name);
	bool known;

	if (counter) {
		explain_counter(view, counter);
		return true;
	}
	known = explain_prose(view, HWCPC_PROSE_TERM, name, "a term of the glossary");
	return explain_preset(view, name) || known ||
	       explain_prose(view, HWCPC_PROSE_GROUP, find_heading(view, HWCPC_PROSE_GROUP, name),
			     "a group of counters") ||
	       explain_prose(view, HWCPC_PROSE_SECTION,
			     find_heading(view, HWCPC_PROSE_SECTION, name),
			     "a section of counters");
}

/* With no GPU to go by: the newest product that has the counter, or else the newest of all. */
static int open_any(struct gpu *gpu, const char *name)
{
	size_t count = 0;

	if (gpu_open_db(gpu))
		return EXIT_FAILURE;
	while (hwcpc_db_product(gpu->db, count))
		count++;
	if (!count)
		return fail("the database has no GPUs");
	for (size_t i = count; i--;) {
		if (gpu_open_product(gpu, hwcpc_db_product(gpu->db, i)->name))
			return EXIT_FAILURE;
		if (find_counter(gpu->view, name))
			return 0;
	}
	return gpu_open_product(gpu, hwcpc_db_product(gpu->db, count - 1)->name);
}

static int run(char **operands)
{
	struct hwcpc_gpu_info info;
	struct gpu gpu = { 0 };
	char *name;
	int status;

	if (!*operands)
		return fail_usage("explain needs the name of a counter or term: see 'hwcpc list'");
	name = join_words(operands);
	if (chosen_gpu)
		status = open_chosen_gpu(&gpu, chosen_gpu);
	else
		status = hwcpc_gpu_query(0, &info) ? open_any(&gpu, name) : gpu_open(&gpu, &info);
	if (!status)
		status = load_prose(gpu.view);
	if (!status && !explain(gpu.view, name) && !find_counter(gpu.view, name))
		status = fail_library();
	gpu_close(&gpu);
	free(name);
	return status;
}

const struct command explain_command = {
	.name = "explain",
	.summary = "Explain a counter, a group, a section, a preset or a term",
	.details = "A counter goes by its machine, hardware or human name, its stable id, or\n"
		   "GROUP:NAME. With no GPU here, the newest product that has it is used.\n",
	.options = (const struct command_option[]){
		{ "gpu", 0, "GPU", "a name, an id or an index (default 0)", .value = &chosen_gpu },
		{ 0 }
	},
	.operands = OPERANDS_WORDS,
	.run = run,
};
