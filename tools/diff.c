// SPDX-License-Identifier: MIT
#include <string.h>
#include <strings.h>

#include "diff.h"
#include "output.h"

static struct words counters, above, below;
static const char *per_text = "total", *output;
static bool as_json;

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && !strncasecmp(text, word, length);
}

int parse_per(struct diff *diff, char *text)
{
	char *name = strchr(text, ':');
	size_t length = strcspn(text, ": \t");

	diff->region = name ? trim(name + 1) : NULL;
	if (is_word(text, length, "region") || is_word(text, length, "frame") ||
	    is_word(text, length, "mark"))
		diff->per = PER_REGION;
	else if (!name && is_word(text, length, "second"))
		diff->per = PER_SECOND;
	else if (name || !is_word(text, length, "total"))
		length = 0;
	if (length && text + length + strspn(text + length, " \t") == (name ?: strchr(text, '\0')))
		return 0;
	return fail("there is no '--per %s': choose total, second, region:NAME or frame:NAME",
		    per_text);
}

int parse_limit(char *item, struct check *check)
{
	const char *option = check->below ? "--fail-below" : "--fail-above";
	char *equals = strrchr(item, '='), *text, *unit;
	size_t digits;

	if (!equals || equals == item)
		return fail("%s needs NAME=LIMIT, as MaliGPUActiveCy=3%%, not '%s'", option, item);
	text = trim(equals + 1);
	/* With the other sign it might demand a gain, or allow a loss. */
	if (*text == (check->below ? '+' : '-'))
		return fail("%s limits a %s, so the sign in '%s' is unclear: leave it out", option,
			    check->below ? "fall" : "rise", item);
	text = trim(text + (*text == '+' || *text == '-'));
	digits = strspn(text, "0123456789.");
	check->limit = strtod(text, &unit);
	if (digits && unit == text + digits && isfinite(check->limit)) {
		unit = trim(unit);
		check->in_points = !strcasecmp(unit, "pp");
		if (check->in_points || !strcmp(unit, "%")) {
			*equals = '\0';
			return 0;
		}
	}
	return fail("'%s' has no limit such as 3%% (of the base) or 3pp (percentage points)", item);
}

/* With @limit, each item has one. */
static int want_lists(struct diff *diff, const struct words *lists, const struct check *limit)
{
	int status = 0;

	for (size_t i = 0; !status && i < lists->count; i++) {
		char *copy = must(strdup(lists->items[i])), *rest = copy, *item = take_item(&rest);

		if (!item)
			status = fail("the list of %s is empty", limit ? "limits" : "counters");
		for (; !status && item; item = take_item(&rest)) {
			struct check check = { .below = limit && limit->below };

			status = (limit && parse_limit(item, &check)) ||
				 diff_want(diff, trim(item), limit ? &check : NULL);
		}
		free(copy);
	}
	return status;
}

static int choose_lines(struct diff *diff)
{
	if (!counters.count)
		diff_want_recorded(diff);
	return want_lists(diff, &counters, NULL) ||
	       want_lists(diff, &above, &(struct check){ .below = false }) ||
	       want_lists(diff, &below, &(struct check){ .below = true }) || diff_compile(diff);
}

static void compare(const struct diff *diff, struct line *line)
{
	for (int which = 0; which < NR_SIDES; which++) {
		const struct side *side = &diff->sides[which];
		size_t index = side_column(side, line);
		const struct hwcpc_column *column = hwcpc_decoder_batch(side->decoder)->columns[index];

		line->spreads[which] = &side->spreads[index];
		line->unit = column->counter->unit;
		line->is_rate = diff->per == PER_SECOND && column->accumulates;
	}
	line->change = line->spreads[NEW]->mean - line->spreads[BASE]->mean;
	line->margin = noise_margin(line->spreads[BASE], line->spreads[NEW]);
}

/* Why nothing can be judged, or NULL. */
static const char *find_doubt(const struct diff *diff)
{
	const struct side *base = &diff->sides[BASE], *next = &diff->sides[NEW];

	if (base->doubt || next->doubt)
		return base->doubt ? "the base capture is unsound" : "the new capture is unsound";
	if (diff->per == PER_REGION && strcmp(base->region, next->region) != 0)
		return "the regions have different names";
	return NULL;
}

static const char *find_fault(const struct line *line)
{
	if (!is_compared(line))
		return line->on[BASE] ? "the new capture lacks it" :
		       line->on[NEW] ? "the base capture lacks it" : "neither capture has it";
	return isfinite(line->change) ? NULL : "its value is undefined";
}

static void judge_check(const struct diff *diff, struct check *check)
{
	const struct line *line = &diff->lines[check->line];
	double limit = check->limit;

	check->verdict = VERDICT_UNKNOWN;
	check->reason = find_doubt(diff) ?: find_fault(line);
	if (!check->reason && check->in_points && !line->is_metric && strcmp(line->unit, "percent") != 0)
		check->reason = "it is not a percentage, so its limit cannot be in points";
	if (check->reason)
		return;
	if (!check->in_points)
		limit *= fabs(line->spreads[BASE]->mean) / 100;
	check->verdict = judge_change(check->below ? -line->change : line->change, line->margin, limit);
	if (check->verdict == VERDICT_UNKNOWN)
		check->reason = "too much noise to tell; take more runs";
}

static void judge(struct diff *diff)
{
	bool has_any = false, regressed = false;

	diff->reason = find_doubt(diff);
	for (size_t i = 0; i < diff->nr_lines; i++) {
		struct line *line = &diff->lines[i];

		if (is_compared(line))
			compare(diff, line);
		has_any |= is_compared(line);
		if (line->required && find_fault(line) && !diff->reason &&
		    (!is_compared(line) || !diff->nr_checks))
			diff->reason = "a counter that was named is missing or undefined";
	}
	if (!has_any && !diff->reason)
		diff->reason = "the captures have no counter in common";
	for (size_t i = 0; i < diff->nr_checks; i++) {
		struct check *check = &diff->checks[i];

		judge_check(diff, check);
		regressed |= check->verdict == VERDICT_REGRESSION;
		diff->reason = diff->reason ?: check->reason;
	}
	if (regressed)
		diff->reason = NULL;
	diff->verdict = regressed ? VERDICT_REGRESSION : diff->reason ? VERDICT_UNKNOWN : VERDICT_PASS;
}

static int open_sides(struct diff *diff, char **paths)
{
	if (!paths[0] || !paths[1] || paths[2])
		return fail("diff needs two captures, BASE and NEW; 'hwcpc stat -r N -o FILE' puts several runs in one");
	if (is_standard_stream(paths[BASE]) && is_standard_stream(paths[NEW]))
		return fail("only one of the captures can be standard input");
	for (int which = 0; which < NR_SIDES; which++) {
		struct capture *capture = &diff->sides[which].capture;

		if (capture_open(capture, paths[which], &(struct capture_options){ 0 }))
			return EXIT_FAILURE;
		if (!capture_has_gpu(capture))
			return fail("diff compares only a GPU's counters, and %s has none", capture->name);
		name_columns(&diff->sides[which].recorded, capture->sums);
	}
	return 0;
}

static void release(struct diff *diff)
{
	for (struct side *side = diff->sides; side < diff->sides + NR_SIDES; side++) {
		hwcpc_decoder_close(side->decoder);
		hwcpc_decoder_close(side->whole);
		capture_close(&side->capture);
		name_set_release(&side->recorded);
		name_set_release(&side->columns);
		free(side->spreads);
		free(side->region);
		free(side->doubt);
	}
	for (size_t i = 0; i < diff->nr_lines; i++)
		free(diff->lines[i].request);
	name_set_release(&diff->names);
	free(diff->lines);
	free(diff->checks);
}

/* Every failure gives 2, since 1 means a regression. */
static int run(char **operands)
{
	char *per = must(strdup(per_text));
	struct diff diff = { 0 };
	bool failed = parse_per(&diff, trim(per)) || open_sides(&diff, operands) ||
		      choose_lines(&diff) || side_read(&diff.sides[BASE], diff.per, diff.region) ||
		      side_read(&diff.sides[NEW], diff.per, diff.region) ||
		      output_open(output, hwcpc_reader_fd(diff.sides[BASE].capture.reader));

	if (!failed) {
		judge(&diff);
		if (as_json)
			diff_print_json(&diff);
		else
			diff_print(&diff);
		failed = output_flush();
	}
	if (!failed && diff.verdict == VERDICT_UNKNOWN)
		diff_explain(&diff);
	release(&diff);
	free(per);
	return failed ? VERDICT_UNKNOWN : (int)diff.verdict;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Compare two captures, and fail on a regression",
	.details = "BASE and NEW each hold one run, or several from 'hwcpc stat -r N -o FILE'.\n"
		   "A limit is as 3% of the base or, for a percentage, as 3pp: percentage points.\n"
		   "The exit status is 0 for a pass, 1 for a regression, and 2 if it cannot judge.\n",
	.options = (const struct command_option[]){
		OPTION_COUNTERS(&counters),
		{ "per", 0, "WHAT", "total (the default), second, region:NAME or frame:NAME",
		  .value = &per_text },
		{ "fail-above", 0, "NAME=3%", "fail if the counter rises by more than this",
		  .values = &above },
		{ "fail-below", 0, "NAME=3%", "fail if it falls by more than this", .values = &below },
		OPTION_JSON(&as_json),
		OPTION_OUTPUT(&output),
		{ 0 }
	},
	.operands = OPERANDS_PAIR,
	.run = run,
};
