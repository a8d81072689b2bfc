// SPDX-License-Identifier: MIT
/* Which counters hwcpc diff compares: names are resolved on each side, and then matched. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "diff.h"

char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *take_item(char **list)
{
	char *item = *list + strspn(*list, ", \t\r\n"), *end = item;

	for (int depth = 0; *end && (depth > 0 || !strchr(",\r\n", *end)); end++)
		depth += (*end == '(') - (*end == ')');
	*list = end + (*end != '\0');
	*end = '\0';
	return *item ? trim(item) : NULL;
}

bool is_same_product(const struct diff *diff)
{
	const struct gpu *base = &diff->sides[BASE].capture.gpu, *next = &diff->sides[NEW].capture.gpu;

	return !strcmp(hwcpc_view_product(base->view)->name, hwcpc_view_product(next->view)->name) &&
	       base->info.counter_set == next->info.counter_set;
}

void name_columns(struct name_set *names, const struct hwcpc_decoder *decoder)
{
	const struct hwcpc_batch *batch = hwcpc_decoder_batch(decoder);

	for (size_t i = 0; i < batch->nr_columns; i++)
		name_set_add(names, batch->columns[i]->name);
}

/* Marks the lines of the metrics that @text names, and those that they do. */
static void find_used(const struct diff *diff, const char *text, bool *used)
{
	char *copy = must(strdup(text)), *rest = copy;

	for (const char *word; (word = strsep(&rest, "=+-*/(), \t\r\n"));) {
		size_t index = name_set_find(&diff->names, word);

		if (index < diff->nr_lines && diff->lines[index].is_metric && !used[index]) {
			used[index] = true;
			find_used(diff, diff->lines[index].request, used);
		}
	}
	free(copy);
}

/* An empty selection, but for the metrics so far that this side can give: all, or @request's. */
static struct hwcpc_selection *open_selection(const struct diff *diff, int which, const char *request)
{
	const struct capture *capture = &diff->sides[which].capture;
	bool *used = must(calloc(diff->nr_lines + 1, sizeof(*used)));
	struct hwcpc_selection *selection = NULL;

	hwcpc_selection_open(&selection, capture->gpu.view);
	hwcpc_selection_learn_metrics(must(selection), capture->reader);
	if (request)
		find_used(diff, request, used);
	for (size_t i = 0; i < diff->nr_lines; i++)
		if ((request ? used[i] : diff->lines[i].is_metric) && diff->lines[i].on[which])
			hwcpc_selection_add(selection, diff->lines[i].request);
	free(used);
	return selection;
}

static bool can_give(const struct diff *diff, int which, const char *request)
{
	struct hwcpc_selection *selection = open_selection(diff, which, request);
	struct hwcpc_decoder *decoder = NULL;
	bool can = !hwcpc_selection_add(selection, request) &&
		   !hwcpc_decoder_open(&decoder, diff->sides[which].capture.reader, selection, 0);

	hwcpc_decoder_close(decoder);
	hwcpc_selection_close(selection);
	return can;
}

static bool is_metric(const struct hwcpc_counter *counter)
{
	return counter->equation && counter->section &&
	       !strcmp(counter->section, HWCPC_METRIC_SECTION);
}

/* What was recorded needs no trial. */
static bool is_on(const struct diff *diff, int which, const struct line *line)
{
	const struct side *side = &diff->sides[which];
	size_t index = name_set_find(&side->recorded, line->name);

	if (index < side->recorded.count) {
		const struct hwcpc_counter *counter =
			hwcpc_decoder_batch(side->capture.sums)->columns[index]->counter;

		if (!line->is_metric ||
		    (is_metric(counter) &&
		     !strcmp(counter->equation, line->request + strlen(line->name) + 1)))
			return true;
	}
	return can_give(diff, which, line->request);
}

/* Returns its line, which is new unless one has this name. */
static size_t add_line(struct diff *diff, int which, const struct hwcpc_counter *counter,
		       const char *name)
{
	size_t index = name_set_find(&diff->names, name);
	struct line line = { 0 };

	if (index < diff->nr_lines)
		return index;
	line.name = name_set_add(&diff->names, name);
	line.is_metric = is_metric(counter);
	if (line.is_metric)
		must(asprintf(&line.request, "%s=%s", name, counter->equation) < 0 ? NULL : &line);
	else
		line.request = must(strdup(name));
	line.on[which] = is_on(diff, which, &line);
	/* A position, as "core.17", means something else on another GPU. */
	if (!strchr(name, '.') || is_same_product(diff))
		line.on[!which] = is_on(diff, !which, &line);
	diff->lines = must(realloc(diff->lines, (diff->nr_lines + 1) * sizeof(line)));
	diff->lines[diff->nr_lines] = line;
	return diff->nr_lines++;
}

static void add_check(struct diff *diff, size_t first, const struct check *check, size_t line)
{
	for (size_t i = first; i < diff->nr_checks; i++)
		if (diff->checks[i].line == line)
			return;
	diff->checks = must(realloc(diff->checks, (diff->nr_checks + 1) * sizeof(*check)));
	diff->checks[diff->nr_checks] = *check;
	diff->checks[diff->nr_checks++].line = line;
}

static size_t nr_selected(const struct hwcpc_selection *selection)
{
	size_t count = 0;

	while (hwcpc_selection_counter(selection, count))
		count++;
	return count;
}

/* The metric that @item names or defines, if the selection had it already. */
static size_t find_earlier(const struct hwcpc_selection *selection, const char *item)
{
	size_t length = strcspn(item, "= \t"), i;
	const struct hwcpc_counter *counter;

	for (i = 0; (counter = hwcpc_selection_counter(selection, i)); i++)
		if (!strncasecmp(counter->machine_name, item, length) && !counter->machine_name[length])
			break;
	return i;
}

/* Returns how many lines @item names on this side, or -1 with the library's error. */
static int want_on_side(struct diff *diff, int which, const char *item, const struct check *check,
			size_t first_check)
{
	struct hwcpc_selection *selection = open_selection(diff, which, item);
	size_t first = nr_selected(selection), last;
	bool is_one;
	int count = 0;

	if (hwcpc_selection_add(selection, item)) {
		hwcpc_selection_close(selection);
		return -1;
	}
	last = nr_selected(selection);
	if (first == last) {
		first = find_earlier(selection, item);
		last = first + (first < last);
	}
	is_one = last == first + 1 && (strchr(item, '=') || !strpbrk(item, "*?["));
	for (size_t i = first; i < last; i++) {
		const struct hwcpc_counter *counter = hwcpc_selection_counter(selection, i);
		bool by_source = counter->source_name && !strcasecmp(item, counter->source_name);
		size_t index = add_line(diff, which, counter,
					by_source ? counter->source_name : counter->machine_name);
		struct line *line = &diff->lines[index];

		/* A glob or a preset stands for those of its counters that were recorded. */
		if (!is_one && !line->on[BASE] && !line->on[NEW])
			continue;
		line->required |= is_one;
		if (check)
			add_check(diff, first_check, check, index);
		count++;
	}
	hwcpc_selection_close(selection);
	return count;
}

int diff_want(struct diff *diff, const char *item, const struct check *check)
{
	size_t first_check = diff->nr_checks;
	int base = want_on_side(diff, BASE, item, check, first_check);
	int next = want_on_side(diff, NEW, item, check, first_check);

	if (base > 0 || next > 0)
		return 0;
	if (!strncasecmp(item, "Cpu", 3))
		return fail("diff compares only a GPU's counters, not '%s'", item);
	if (base < 0 && next < 0)
		return fail_library();
	return fail("neither capture has a counter that matches '%s'", item);
}

void diff_want_recorded(struct diff *diff)
{
	const struct hwcpc_view *view = diff->sides[BASE].capture.gpu.view;
	const struct hwcpc_counter *counter;
	bool differ = !is_same_product(diff);

	for (int which = 0; which < NR_SIDES; which++) {
		const struct hwcpc_batch *batch = hwcpc_decoder_batch(diff->sides[which].capture.sums);

		for (size_t i = 0; i < batch->nr_columns; i++) {
			size_t index = add_line(diff, which, batch->columns[i]->counter,
						batch->columns[i]->name);

			differ |= !is_compared(&diff->lines[index]);
		}
	}
	for (size_t i = 0; differ && (counter = hwcpc_view_portable(view, i)); i++)
		if (can_give(diff, BASE, counter->machine_name) &&
		    can_give(diff, NEW, counter->machine_name))
			add_line(diff, BASE, counter, counter->machine_name);
}

int diff_compile(struct diff *diff)
{
	for (int which = 0; which < NR_SIDES; which++) {
		struct hwcpc_selection *selection = open_selection(diff, which, NULL);
		struct side *side = &diff->sides[which];
		int err = 0;

		for (size_t i = 0; !err && i < diff->nr_lines; i++)
			if (is_compared(&diff->lines[i]))
				err = hwcpc_selection_add(selection, diff->lines[i].request);
		/* The other counters tell an idle GPU from one that did other work. */
		err = err || hwcpc_selection_add_recorded(selection, side->capture.reader) ||
		      hwcpc_decoder_open(&side->decoder, side->capture.reader, selection, 0) ||
		      hwcpc_decoder_open(&side->whole, side->capture.reader, selection, 0);
		hwcpc_selection_close(selection);
		if (err)
			return fail("%s: %s", side->capture.name, hwcpc_error());
		name_columns(&side->columns, side->decoder);
	}
	return 0;
}

size_t side_column(const struct side *side, const struct line *line)
{
	const struct hwcpc_batch *batch = hwcpc_decoder_batch(side->decoder);
	size_t i = name_set_find(&side->columns, line->name);
	const struct hwcpc_counter *counter;

	if (i < batch->nr_columns)
		return i;
	/* This side spells it in another way. It is there, so the last needs no test. */
	counter = hwcpc_view_find(side->capture.gpu.view, line->name);
	for (i = 0; i + 1 < batch->nr_columns && batch->columns[i]->counter != counter; i++)
		;
	return i;
}
