// SPDX-License-Identifier: MIT
#include <string.h>
#include <strings.h>

#include "cpu_names.h"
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

static void follow_names(const struct hwcpc_view *view, const char *equation, struct trail *trail);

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
	follow_names(view, counter->equation, trail);
}

static void follow_names(const struct hwcpc_view *view, const char *equation, struct trail *trail)
{
	for (const char *at = equation; at && *at; at += strcspn(at, NAME_BYTES)) {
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
	const char *block = hwcpc_block_name(counter->id.block);
	char place[64], scale[32] = "";

	if (counter->id.countable == HWCPC_NO_COUNTABLE)
		snprintf(place, sizeof(place), "in %s", block);
	else
		snprintf(place, sizeof(place), "at %s.%u", block, counter->id.countable);
	if (counter->scale != 1)
		snprintf(scale, sizeof(scale), ", times %u", counter->scale);
	named = named && strcmp(counter->machine_name, counter->source_name) != 0;
	print_field(stdout, label, "%s%s%s %s%s", named ? counter->machine_name : "",
		    named ? ": " : "", counter->source_name, place, scale);
}

static void print_confidence(struct hwcpc_view *view, const char *confidence)
{
	if (!confidence)
		return;
	print_field(stdout, "Confidence", "%s", confidence);
	print_wrapped("", INDENT, hwcpc_view_prose(view, HWCPC_PROSE_CONFIDENCE, confidence));
}

static void print_origin(struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	char *formula = formula_of(view, counter);
	struct trail trail = { 0 };
	const char *label = "Reads";

	follow(view, counter, &trail);
	/* Only the formula names the twins that both() adds. */
	follow_names(view, formula, &trail);
	if (!counter->equation)
		print_native("Hardware", counter, false);
	if (!counter->equation && hwcpc_view_slots(view, counter->id.block))
		print_field(stdout, "Slots", "%s counts %u at a time",
			    hwcpc_block_name(counter->id.block),
			    hwcpc_view_slots(view, counter->id.block));
	print_wrapped("Equation", INDENT, counter->equation);
	if (counter->equation && formula && strcmp(formula, counter->equation) != 0)
		print_wrapped("Formula", INDENT, formula);
	for (size_t i = 1; i < trail.count; i++) {
		if (trail.counters[i]->equation)
			continue;
		print_native(label, trail.counters[i], true);
		label = "";
	}
	print_confidence(view, counter->confidence);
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

static void print_unit(const struct hwcpc_counter *counter)
{
	static const char *const trends[] = { ", lower is better", "", ", higher is better" };

	print_field(stdout, "Unit", "%s%s", counter->unit, trends[counter->trend + 1]);
}

static bool explain_cpu_counter(const char *name)
{
	const struct hwcpc_counter *counter = find_cpu_counter(name);

	if (!counter)
		return false;
	print_title(counter->machine_name, counter->human_name);
	print_wrapped("", 0, cpu_description(counter));
	putchar('\n');
	print_unit(counter);
	return true;
}

static void explain_counter(struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	const char *text = hwcpc_view_prose(view, HWCPC_PROSE_COUNTER, counter->machine_name);

	print_title(counter->machine_name, counter->human_name);
	print_wrapped("", 0, text);
	if (text)
		putchar('\n');
	print_field(stdout, "GPU", "%s", hwcpc_view_display_name(view));
	print_unit(counter);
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

/* Returns whether @name is known as something other than one of the view's counters. */
static bool explain_other(struct hwcpc_view *view, const char *name)
{
	bool known = explain_prose(view, HWCPC_PROSE_TERM, name, "a term of the glossary");

	return explain_preset(view, name) || known || explain_cpu_counter(name) ||
	       explain_prose(view, HWCPC_PROSE_GROUP, find_heading(view, HWCPC_PROSE_GROUP, name),
			     "a group of counters") ||
	       explain_prose(view, HWCPC_PROSE_SECTION,
			     find_heading(view, HWCPC_PROSE_SECTION, name),
			     "a section of counters") ||
	       explain_prose(view, HWCPC_PROSE_ABBREVIATION, name,
			     "an abbreviation in Adreno's names");
}

/* With @others, a name that is no counter's may be that of a term, a preset or a heading. */
static int explain(struct hwcpc_view *view, const char *name, bool others)
{
	const struct hwcpc_counter *counter = find_counter(view, name);

	if (load_prose(view))
		return EXIT_FAILURE;
	if (counter)
		explain_counter(view, counter);
	else if (!(others && explain_other(view, name)) && !find_counter(view, name))
		return fail_library();
	return 0;
}

/* Opens the vendor's newest product that has the counter, or else its newest, if it has any. */
static int open_newest(struct gpu *gpu, const char *name, bool adreno, const char **newest)
{
	size_t count = 0;

	while (hwcpc_db_product(gpu->db, count))
		count++;
	while (count--) {
		const struct hwcpc_product *product = hwcpc_db_product(gpu->db, count);

		if (product->adreno != adreno)
			continue;
		if (!*newest)
			*newest = product->name;
		if (gpu_open_product(gpu, product->name))
			return EXIT_FAILURE;
		if (find_counter(gpu->view, name))
			return 0;
	}
	return *newest ? gpu_open_product(gpu, *newest) : 0;
}

/* With no GPU to go by, Mali is asked first, and has the last word on a name that neither knows. */
static int explain_anywhere(struct gpu *gpu, const char *name)
{
	const char *mali = NULL, *adreno = NULL;

	if (gpu_open_db(gpu))
		return EXIT_FAILURE;
	for (int turn = 0; turn < 2; turn++) {
		if (open_newest(gpu, name, turn, turn ? &adreno : &mali))
			return EXIT_FAILURE;
		if (!(turn ? adreno : mali))
			continue;
		if (find_counter(gpu->view, name))
			return explain(gpu->view, name, false);
		if (load_prose(gpu->view))
			return EXIT_FAILURE;
		if (explain_other(gpu->view, name))
			return 0;
	}
	if (!mali && !adreno)
		return fail("the database has no GPUs");
	return gpu_open_product(gpu, mali ? mali : adreno) || explain(gpu->view, name, false);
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
		status = open_chosen_gpu(&gpu, chosen_gpu) || explain(gpu.view, name, false);
	else if (!hwcpc_gpu_query(0, &info))
		status = gpu_open(&gpu, &info) || explain(gpu.view, name, true);
	else
		status = explain_anywhere(&gpu, name);
	gpu_close(&gpu);
	free(name);
	return status;
}

const struct command explain_command = {
	.name = "explain",
	.summary = "Explain a counter, a group, a section, a preset or a term",
	.details = "A counter goes by its machine, hardware or human name, its stable id, or\n"
		   "GROUP:NAME. With no GPU here, the newest product that has it is used.\n"
		   "With --gpu, it explains only a counter, and fails if that GPU lacks it.\n",
	.options = (const struct command_option[]){
		{ "gpu", 0, "GPU", "a name, an id or an index (default 0)", .value = &chosen_gpu },
		{ 0 }
	},
	.operands = OPERANDS_WORDS,
	.run = run,
};
