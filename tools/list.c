// SPDX-License-Identifier: MIT
#include <string.h>
#include <strings.h>

#include "cpu_names.h"
#include "describe.h"
#include "quantity.h"
#include "reference.h"
#include "text.h"

#define SOURCE_WIDTH 36

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_MARKDOWN,
};

static struct {
	const char *gpu;
	const char *format;
	const char *view;
	const char *visibility;
	bool native;
	bool derived;
	bool json;
} options = { .format = "text", .view = "semantic", .visibility = "internal" };

static void json_counter(struct json *json, struct hwcpc_view *view,
			 const struct hwcpc_counter *counter)
{
	static const char *const trends[] = { "lower_better", NULL, "higher_better" };
	const char *name = counter->machine_name;
	char *formula = formula_of(view, counter);
	bool derived = counter->equation;

	json_begin(json, NULL, '{');
	if (counter->stable_id < 0)
		json_null(json, "stable_id");
	else
		json_integer(json, "stable_id", counter->stable_id);
	json_text(json, "machine_name", counter->machine_name);
	json_text(json, "source_name", counter->source_name);
	json_text(json, "human_name", counter->human_name);
	json_text(json, "section", counter->section);
	json_text(json, "group", counter->group);
	json_text(json, "group_human_name", counter->group_human_name);
	json_text(json, "block", derived ? NULL : hwcpc_block_name(counter->id.block));
	if (derived || counter->id.countable == HWCPC_NO_COUNTABLE)
		json_null(json, "index");
	else
		json_integer(json, "index", counter->id.countable);
	json_integer(json, "scale", derived ? 1 : counter->scale);
	json_text(json, "unit", counter->unit);
	json_text(json, "trend", trends[counter->trend + 1]);
	json_text(json, "visibility", visibility_names[counter->visibility]);
	json_bool(json, "derived", derived);
	json_text(json, "equation", counter->equation);
	json_text(json, "formula", formula);
	json_text(json, "confidence", counter->confidence);
	json_text(json, "description", hwcpc_view_prose(view, HWCPC_PROSE_COUNTER, name));
	json_text(json, "erratum", hwcpc_view_prose(view, HWCPC_PROSE_ERRATUM, name));
	json_end(json, '}');
	free(formula);
}

/* An object from each section or group of the counters to its description. */
static void json_headings(struct json *json, const char *key, struct hwcpc_view *view,
			  const struct hwcpc_counter *const *counters, enum hwcpc_prose kind)
{
	bool groups = kind == HWCPC_PROSE_GROUP;

	json_begin(json, key, '{');
	for (size_t i = 0; counters[i]; i++) {
		const char *name = groups ? counters[i]->group : counters[i]->section;
		bool is_new = name;

		for (size_t j = i; is_new && j--;) {
			const char *earlier = groups ? counters[j]->group : counters[j]->section;

			is_new = !earlier || strcmp(earlier, name) != 0;
		}
		if (is_new)
			json_text(json, name, hwcpc_view_prose(view, kind, name));
	}
	json_end(json, '}');
}

static void json_cpu_counters(struct json *json)
{
	const struct hwcpc_counter *counter;

	json_begin(json, "cpu_counters", '[');
	for (size_t i = 0; (counter = hwcpc_cpu_counter(i)); i++) {
		json_begin(json, NULL, '{');
		json_text(json, "machine_name", counter->machine_name);
		json_text(json, "human_name", counter->human_name);
		json_text(json, "unit", counter->unit);
		json_text(json, "description", cpu_description(counter));
		json_end(json, '}');
	}
	json_end(json, ']');
}

static void write_json(const struct gpu *gpu, const struct hwcpc_counter *const *counters)
{
	struct json json = { .line_depth = 2 };
	const char *preset;

	json_begin(&json, NULL, '{');
	json_integer(&json, "format_version", JSON_FORMAT_VERSION);
	json_product(&json, gpu);
	json_begin(&json, "counters", '[');
	for (size_t i = 0; counters[i]; i++)
		json_counter(&json, gpu->view, counters[i]);
	json_end(&json, ']');
	json_headings(&json, "sections", gpu->view, counters, HWCPC_PROSE_SECTION);
	json_headings(&json, "groups", gpu->view, counters, HWCPC_PROSE_GROUP);
	json_begin(&json, "presets", '[');
	for (size_t i = 0; (preset = hwcpc_view_preset(gpu->view, i)); i++)
		json_text(&json, NULL, preset);
	json_end(&json, ']');
	json_cpu_counters(&json);
	json_end(&json, '}');
}

static void print_slot(const struct hwcpc_view *view, const struct hwcpc_counter *counter,
		       const struct hwcpc_counter *previous)
{
	uint32_t slots = hwcpc_view_slots(view, counter->id.block);

	if (!previous || previous->id.block != counter->id.block) {
		printf("\n%s", hwcpc_block_name(counter->id.block));
		if (slots)
			printf(", %u at a time", slots);
		putchar('\n');
	}
	if (counter->id.countable == HWCPC_NO_COUNTABLE)
		fputs("    - ", stdout);
	else
		printf("  %3u ", counter->id.countable);
	text_print_padded(counter->source_name, SOURCE_WIDTH);
	putchar(' ');
}

static void write_table(const struct hwcpc_view *view, const struct hwcpc_counter *const *counters,
			bool by_slot)
{
	struct headings headings = { 0 };
	size_t count, derived = 0, width = 0;

	for (count = 0; counters[count]; count++) {
		derived += !!counters[count]->equation;
		if (strlen(counters[count]->machine_name) > width)
			width = strlen(counters[count]->machine_name);
	}
	text_print(stdout, hwcpc_view_display_name(view));
	printf(": %zu counter%s, %zu of them derived (=)\n", count, plural(count), derived);
	for (size_t i = 0; i < count; i++) {
		const struct hwcpc_counter *counter = counters[i];

		if (by_slot) {
			print_slot(view, counter, i ? counters[i - 1] : NULL);
		} else {
			print_headings(&headings, counter);
			fputs("    ", stdout);
		}
		text_print_padded(counter->machine_name, width);
		fputs(counter->equation ? " = " : "   ", stdout);
		text_print(stdout, counter->human_name);
		fputs(" (", stdout);
		text_print(stdout, counter->unit);
		puts(")");
	}
}

static void print_presets(const struct hwcpc_view *view)
{
	const char *preset;

	for (size_t i = 0; (preset = hwcpc_view_preset(view, i)); i++) {
		fputs(i ? ", " : "\nPresets for -e: ", stdout);
		text_print(stdout, preset);
		if (!hwcpc_view_preset(view, i + 1))
			putchar('\n');
	}
}

static void print_cpu_counters(void)
{
	const struct hwcpc_counter *counter;

	for (size_t i = 0; (counter = hwcpc_cpu_counter(i)); i++)
		printf("%s%s", i ? ", " : "CPU counters for record: ", counter->machine_name);
	putchar('\n');
}

static bool mentions(struct hwcpc_view *view, const struct hwcpc_counter *counter, const char *word)
{
	const char *const texts[] = {
		counter->machine_name, counter->source_name, counter->human_name,
		counter->section, counter->group, counter->group_human_name,
		hwcpc_view_prose(view, HWCPC_PROSE_COUNTER, counter->machine_name),
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (texts[i] && strcasestr(texts[i], word))
			return true;
	return false;
}

static bool mentions_all(struct hwcpc_view *view, const struct hwcpc_counter *counter, char **words)
{
	while (*words && mentions(view, counter, *words))
		words++;
	return !*words;
}

static bool is_selected(const struct hwcpc_selection *selection,
			const struct hwcpc_counter *counter)
{
	const struct hwcpc_counter *member;

	for (size_t i = 0; selection && (member = hwcpc_selection_counter(selection, i)); i++)
		if (member == counter)
			return true;
	return false;
}

/* The counters that pass the filters and answer to the words, then NULL. The caller frees. */
static const struct hwcpc_counter **choose(struct hwcpc_view *view, char **words,
					   enum hwcpc_visibility visibility, unsigned int flags)
{
	const struct hwcpc_counter **counters = NULL, *counter, *named = NULL;
	struct hwcpc_selection *preset = NULL;
	size_t cursor = 0, count = 0;

	if (*words) {
		char *key = join_words(words);

		named = find_counter(view, key);
		preset = open_preset(view, key);
		free(key);
	}
	do {
		counter = hwcpc_view_next(view, &cursor, visibility, flags);
		if (counter && counter != named && !is_selected(preset, counter) &&
		    !mentions_all(view, counter, words))
			continue;
		counters = must(realloc((void *)counters, (count + 1) * sizeof(void *)));
		counters[count++] = counter;
	} while (counter);
	hwcpc_selection_close(preset);
	return counters;
}

/* The position of @value among @names, where a hyphen serves for an underscore; or -1. */
static int parse_choice(const char *what, const char *value, const char *const *names, size_t count)
{
	char spelled[32], known[128] = "", *end = known;

	snprintf(spelled, sizeof(spelled), "%s", value);
	for (char *hyphen; (hyphen = strchr(spelled, '-'));)
		*hyphen = '_';
	for (size_t i = 0; i < count; i++) {
		if (!strcasecmp(spelled, names[i]))
			return (int)i;
		end = stpcpy(stpcpy(end, i ? ", " : ""), names[i]);
	}
	note("there is no %s '%s': choose from %s", what, value, known);
	return -1;
}

static int show(const struct gpu *gpu, char **words, enum format format,
		enum hwcpc_visibility visibility, unsigned int flags)
{
	const struct hwcpc_counter **counters = choose(gpu->view, words, visibility, flags);
	int status = 0;

	if (format == FORMAT_JSON) {
		write_json(gpu, counters);
	} else if (*words && !*counters) {
		char *text = join_words(words);

		status = fail("no listed counter of %s mentions '%s'",
			      hwcpc_view_display_name(gpu->view), text);
		free(text);
	} else if (format == FORMAT_MARKDOWN) {
		write_markdown(gpu, counters, !*words);
	} else {
		write_table(gpu->view, counters, flags & HWCPC_LIST_HARDWARE);
		if (!*words && !flags) {
			print_presets(gpu->view);
			print_cpu_counters();
		}
		if (!hwcpc_view_counter(gpu->view, 0) && hwcpc_view_product(gpu->view)->adreno)
			puts("The database lacks this Adreno. Name a group and a selector, as CP.0.");
	}
	free((void *)counters);
	return status;
}

static int run(char **words)
{
	static const char *const formats[] = { "text", "json", "markdown" };
	static const char *const views[] = { "semantic", "hardware", "portable" };
	static const unsigned int view_flags[] = { 0, HWCPC_LIST_HARDWARE, HWCPC_LIST_PORTABLE };
	int format = parse_choice("format", options.json ? "json" : options.format, formats,
				  ARRAY_SIZE(formats));
	int view = parse_choice("view", options.view, views, ARRAY_SIZE(views));
	int visibility = parse_choice("visibility", options.visibility, visibility_names,
				      ARRAY_SIZE(visibility_names));
	struct gpu gpu = { 0 };
	unsigned int flags;
	int status;

	if (format < 0 || view < 0 || visibility < 0)
		return EXIT_USAGE;
	flags = view_flags[view];
	if (options.native != options.derived)
		flags |= options.native ? HWCPC_LIST_NO_DERIVED : HWCPC_LIST_NO_NATIVE;
	status = open_chosen_gpu(&gpu, options.gpu);
	if (!status && (*words || format != FORMAT_TEXT))
		status = load_prose(gpu.view);
	if (!status)
		status = show(&gpu, words, format, visibility, flags);
	gpu_close(&gpu);
	return status;
}

const struct command list_command = {
	.name = "list",
	.summary = "List a GPU's counters, or those that mention each WORD",
	.details = "GPU is a name from 'hwcpc gpus', an id such as 0xa867, or the index of one of\n"
		   "this machine's GPUs. 'Adreno' lists the counters that every Adreno has.\n"
		   "LEVEL is novice, advanced_application or advanced_system.\n",
	.options = (const struct command_option[]){
		{ "gpu", 0, "GPU", "whose counters (default 0)", .value = &options.gpu },
		{ "view", 0, "VIEW", "semantic (default), hardware or portable",
		  .value = &options.view },
		{ "visibility", 0, "LEVEL", "only counters up to this level",
		  .value = &options.visibility },
		{ "native", 0, NULL, "only what the hardware counts", .given = &options.native },
		{ "derived", 0, NULL, "only what equations give", .given = &options.derived },
		{ "format", 0, "FORMAT", "text (default), json or markdown",
		  .value = &options.format },
		OPTION_JSON(&options.json),
		{ 0 }
	},
	.operands = OPERANDS_WORDS,
	.run = run,
};
