// SPDX-License-Identifier: MIT
/* One GPU's reference: its facts, a table for each group of counters, and the glossary. */
#include <string.h>

#include "describe.h"
#include "quantity.h"
#include "reference.h"
#include "text.h"

/* On one line, and with nothing that Markdown or HTML would act on. */
static void put(const char *text)
{
	while (text && *text) {
		size_t length = strcspn(text, "\\`*_[]<>&|#~!\n");
		char *plain = must(strndup(text, length));

		text_print(stdout, plain);
		free(plain);
		text += length;
		if (*text == '\n')
			putchar(' ');
		else if (*text)
			printf("\\%c", *text);
		text += !!*text;
	}
}

static void put_between(const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	fputs(before, stdout);
	put(text);
	fputs(after, stdout);
}

static void write_facts(const struct gpu *gpu)
{
	struct hwcpc_facts facts = { .size = sizeof(facts) };

	hwcpc_view_facts(gpu->view, &gpu->info, &facts);
	put_between("- Family: ", facts.family, "\n");
	if (facts.cores)
		printf("- Shader cores: %u\n", facts.cores);
	if (facts.engines)
		printf("- Execution engines in a core: %u\n", facts.engines);
	if (facts.bus_bits)
		printf("- Bus width: %u bits\n", facts.bus_bits);
	if (facts.l2_slice_bytes)
		printf("- L2 cache: %u x %s\n", facts.l2_slices,
		       show_bytes(facts.l2_slice_bytes).text);
	if (facts.tile_size)
		printf("- Tile size: %ux%u pixels\n", facts.tile_size, facts.tile_size);
	if (facts.warp_width)
		printf("- Warp width: %u thread%s\n", facts.warp_width, plural(facts.warp_width));
}

static bool differs(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) != 0 : a != b;
}

static void write_heading(struct hwcpc_view *view, enum hwcpc_prose kind, const char *name)
{
	if (!name)
		return;
	put_between(kind == HWCPC_PROSE_SECTION ? "\n## " : "\n### ", name, "\n");
	put_between("\n", hwcpc_view_prose(view, kind, name), "\n");
}

static void write_row(struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	const char *name = counter->machine_name;

	put_between("| ", name, " | ");
	put_between("", counter->human_name, " | ");
	put_between("", counter->unit, " | ");
	put(counter->equation ? counter->equation : counter->source_name);
	fputs(" | ", stdout);
	put(hwcpc_view_prose(view, HWCPC_PROSE_COUNTER, name));
	put_between(" **Confidence:** ", counter->confidence, ".");
	put_between(" **Erratum:** ", hwcpc_view_prose(view, HWCPC_PROSE_ERRATUM, name), "");
	puts(" |");
}

void write_markdown(const struct gpu *gpu, const struct hwcpc_counter *const *counters,
		    bool with_glossary)
{
	const struct hwcpc_counter *last = NULL;
	struct hwcpc_view *view = gpu->view;
	const char *term;

	put_between("# ", hwcpc_view_display_name(view), " counters\n\n");
	write_facts(gpu);
	for (; *counters; last = *counters++) {
		const struct hwcpc_counter *counter = *counters;
		bool new_section = !last || differs(last->section, counter->section);

		if (new_section)
			write_heading(view, HWCPC_PROSE_SECTION, counter->section);
		if (new_section || differs(last->group, counter->group)) {
			write_heading(view, HWCPC_PROSE_GROUP, counter->group);
			puts("\n| Counter | Name | Unit | Source or equation | Description |\n"
			     "|---|---|---|---|---|");
		}
		write_row(view, counter);
	}
	for (size_t i = 0; with_glossary && (term = hwcpc_view_term(view, i)); i++) {
		put_between(i ? "- **" : "\n## Glossary\n\n- **", term, "**: ");
		put_between("", hwcpc_view_prose(view, HWCPC_PROSE_TERM, term), "\n");
	}
}
