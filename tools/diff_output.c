// SPDX-License-Identifier: MIT
#include <string.h>

#include "conditions.h"
#include "describe.h"
#include "diff.h"
#include "table.h"

#define MAX_NAMES_SHOWN 6

/* In the order of the table. */
enum state { CHANGED, UNDEFINED, NOISE, SAME, MISSING };

static const char *const state_names[] = { "changed", "undefined", "noise", "same", "missing" };
static const char *const verdict_names[] = { "pass", "regression", "cannot judge" };
static const char *const side_names[] = { "base", "new" };

static enum state state_of(const struct line *line)
{
	if (!is_compared(line))
		return MISSING;
	if (!isfinite(line->change))
		return UNDEFINED;
	if (line->change == 0)
		return SAME;
	return fabs(line->change) <= line->margin ? NOISE : CHANGED;
}

static int by_change(const void *left, const void *right)
{
	const struct line *a = *(const struct line *const *)left;
	const struct line *b = *(const struct line *const *)right;

	if (state_of(a) != state_of(b))
		return state_of(a) < state_of(b) ? -1 : 1;
	if (state_of(a) == CHANGED || state_of(a) == NOISE) {
		double size_a = fabs(percent_of_base(a, a->change));
		double size_b = fabs(percent_of_base(b, b->change));

		if (size_a != size_b)
			return size_a > size_b ? -1 : 1;
	}
	return a < b ? -1 : 1;
}

/* Ends with NULL. The caller frees it. */
static const struct line **sort_lines(const struct diff *diff)
{
	const struct line **sorted = must(calloc(diff->nr_lines + 1, sizeof(void *)));
	size_t count = 0;

	for (size_t i = 0; i < diff->nr_lines; i++) {
		const struct line *line = &diff->lines[i];

		if (line->required || line->on[BASE] || line->on[NEW])
			sorted[count++] = line;
	}
	qsort((void *)sorted, count, sizeof(void *), by_change);
	return sorted;
}

static bool is_same_gpu(const struct diff *diff)
{
	const struct hwcpc_gpu_info *a = &diff->sides[BASE].capture.gpu.info;
	const struct hwcpc_gpu_info *b = &diff->sides[NEW].capture.gpu.info;

	return is_same_product(diff) && a->core_mask == b->core_mask && a->l2_slices == b->l2_slices;
}

static bool differs(const struct diff *diff, enum run_condition which)
{
	return condition_differs(diff->sides[BASE].capture.reader, diff->sides[NEW].capture.reader,
				 which);
}

static struct shown show_percent(const char *sign, double percent)
{
	struct shown shown = { "" };

	if (isfinite(percent))
		snprintf(shown.text, sizeof(shown.text), fabs(percent) < 1e5 ? "%s%.2f%%" : "%s%.3g%%",
			 sign, percent);
	return shown;
}

static struct shown show_change(const struct line *line, bool in_points)
{
	double percent = percent_of_base(line, line->change);
	struct shown shown = { "-" };

	if (in_points && isfinite(line->change))
		snprintf(shown.text, sizeof(shown.text), "%+.4gpp", line->change);
	else if (isinf(percent))
		strcpy(shown.text, percent > 0 ? "up from 0" : "down from 0");
	else if (!isnan(percent))
		shown = show_percent(percent > 0 ? "+" : "", percent);
	return shown;
}

static void print_side(const struct diff *diff, int which)
{
	const struct side *side = &diff->sides[which];
	char regions[64] = "";

	if (diff->per == PER_REGION)
		snprintf(regions, sizeof(regions), ", %s region%s", show_count(side->nr_regions).text,
			 plural(side->nr_regions));
	print_field(stdout, which == BASE ? "Base" : "New", "%s: %s, %s run%s%s%s%s",
		    side->capture.name, hwcpc_view_display_name(side->capture.gpu.view),
		    show_count(side->nr_runs).text, plural(side->nr_runs), regions,
		    side->duration_ns.mean > 0 ? " of " : "",
		    side->duration_ns.mean > 0 ? show_duration(side->duration_ns.mean).text : "");
}

static void print_heading(const struct diff *diff)
{
	const struct side *base = &diff->sides[BASE], *next = &diff->sides[NEW];

	print_side(diff, BASE);
	print_side(diff, NEW);
	if (diff->per == PER_REGION)
		print_field(stdout, "Values", "the mean for each '%s'",
			    base->region ?: diff->region ?: "region");
	else
		print_field(stdout, "Values", "%s", diff->per == PER_SECOND ?
			    "counts for each second; ratios as they are" : "totals for each run");
	if (base->duration_ns.count < 2 && next->duration_ns.count < 2)
		print_field(stdout, "Noise", "not known from one run; 'hwcpc stat -r 5 -o FILE' measures it");
	if (!is_same_gpu(diff))
		print_field(stdout, "Caution",
			    "the GPUs differ: common names and portable counters are compared, and may count differently");
	for (enum run_condition which = 0; which < NR_CONDITIONS; which++)
		if (differs(diff, which))
			print_field(stdout, "Caution", "conditions differ: base %s, new %s",
				    show_condition(base->capture.reader, which).text,
				    show_condition(next->capture.reader, which).text);
	for (const struct side *side = base; side <= next; side++)
		if (side->doubt)
			print_field(stdout, "Unsound", "%s: %s", side->capture.name, side->doubt);
}

static void add_row(struct text_table *table, const struct line *line, bool has_spread)
{
	const char *unit = !line->unit ? "" : strcmp(line->unit, "percent") ? line->unit : "%";
	char cell[128];

	table_add(table, line->name);
	for (int which = 0; which < NR_SIDES; which++) {
		const struct spread *spread = line->spreads[which];

		table_add(table, isfinite(spread->mean) ? show_real(spread->mean).text : "-");
		if (has_spread)
			table_add(table, show_percent("+-", 100 * spread_deviation(spread) /
							    fabs(spread->mean)).text);
	}
	snprintf(cell, sizeof(cell), "%s%s", state_of(line) == NOISE ? "~ " : "",
		 show_change(line, false).text);
	table_add(table, cell);
	snprintf(cell, sizeof(cell), "%s%s", unit, line->is_rate ? "/s" : "");
	table_add(table, cell);
}

/* A counter that is zero or undefined on both sides says nothing. */
static bool is_blank(const struct line *line)
{
	return !line->required && !isnormal(line->spreads[BASE]->mean) &&
	       !isnormal(line->spreads[NEW]->mean) &&
	       isnan(line->spreads[BASE]->mean) == isnan(line->spreads[NEW]->mean);
}

static void print_table(const struct diff *diff, const struct line **sorted)
{
	bool has_spread = diff->sides[BASE].duration_ns.count > 1 ||
			  diff->sides[NEW].duration_ns.count > 1;
	struct text_table table = { .nr_columns = has_spread ? 7 : 5, .indent = 2 };
	bool has_noise = false;
	size_t nr_blank = 0;

	for (; *sorted && is_compared(*sorted); sorted++) {
		if (is_blank(*sorted)) {
			nr_blank++;
			continue;
		}
		if (!table.nr_cells)
			table_add_each(&table, has_spread ? "Counter|Base|Spread|New|Spread|Change|Unit" :
							    "Counter|Base|New|Change|Unit");
		add_row(&table, *sorted, has_spread);
		has_noise |= state_of(*sorted) == NOISE;
	}
	if (table.nr_cells)
		putchar('\n');
	table_print(&table);
	if (has_noise)
		puts("  ~ is within the noise.");
	putchar('\n');
	if (nr_blank)
		print_field(stdout, "Not shown", "%zu counter%s with 0 or no value on both sides",
			    nr_blank, plural(nr_blank));
}

static void print_missing(const struct line **sorted, const char *label, bool base, bool next)
{
	char names[1024] = "";
	size_t count = 0;

	for (; *sorted; sorted++) {
		size_t used = strlen(names);

		if ((*sorted)->on[BASE] == base && (*sorted)->on[NEW] == next && count++ < MAX_NAMES_SHOWN)
			snprintf(names + used, sizeof(names) - used, "%s%s", used ? ", " : "",
				 (*sorted)->name);
	}
	if (count > MAX_NAMES_SHOWN)
		print_field(stdout, label, "%s and %zu more", names, count - MAX_NAMES_SHOWN);
	else if (count)
		print_field(stdout, label, "%s", names);
}

static void print_check(const struct diff *diff, const struct check *check)
{
	static const char *const labels[] = { "Pass", "REGRESSION", "Not judged" };
	const struct line *line = &diff->lines[check->line];
	const char *unit = check->in_points ? "pp" : "%";
	char noise[64] = "";

	if (is_compared(line) && line->margin > 0) {
		double margin = check->in_points ? line->margin : percent_of_base(line, line->margin);

		if (isfinite(margin))
			snprintf(noise, sizeof(noise), ", noise %.3g%s", margin, unit);
	}
	print_field(stdout, labels[check->verdict], "%s%s%s (limit %c%g%s%s)%s%s", line->name,
		    is_compared(line) ? " " : "",
		    is_compared(line) ? show_change(line, check->in_points).text : "",
		    check->below ? '-' : '+', check->limit, unit, noise, check->reason ? ": " : "",
		    check->reason ?: "");
}

void diff_print(const struct diff *diff)
{
	const struct line **sorted = sort_lines(diff);

	print_heading(diff);
	print_table(diff, sorted);
	print_missing(sorted, "Base only", true, false);
	print_missing(sorted, "New only", false, true);
	print_missing(sorted, "In neither", false, false);
	for (size_t i = 0; i < diff->nr_checks; i++)
		print_check(diff, &diff->checks[i]);
	print_field(stdout, "Result", "%s", diff->nr_checks || diff->verdict ?
		    verdict_names[diff->verdict] : "no limit was set");
	free((void *)sorted);
}

void diff_explain(const struct diff *diff)
{
	for (const struct side *side = diff->sides; side < diff->sides + NR_SIDES; side++) {
		if (side->doubt) {
			note("cannot judge: %s: %s", side->capture.name, side->doubt);
			return;
		}
	}
	for (size_t i = 0; i < diff->nr_checks; i++) {
		const struct check *check = &diff->checks[i];

		if (check->reason) {
			note("cannot judge %s: %s", diff->lines[check->line].name, check->reason);
			return;
		}
	}
	note("cannot judge: %s", diff->reason);
}

static void json_side(struct json *json, const struct side *side, const char *key)
{
	json_begin(json, key, '{');
	json_text(json, "file", side->capture.name);
	json_product(json, &side->capture.gpu);
	json_integer(json, "runs", side->nr_runs);
	json_if_known(json, "regions", side->nr_regions);
	json_real(json, "mean_duration_ns", side->duration_ns.mean);
	json_conditions(json, side->capture.reader);
	json_text(json, "unsound", side->doubt);
	json_end(json, '}');
}

static void json_line(struct json *json, const struct line *line)
{
	json_begin(json, line->name, '{');
	json_text(json, "state", state_names[state_of(line)]);
	json_text(json, "unit", line->unit);
	json_bool(json, "per_second", line->is_rate);
	for (int which = 0; which < NR_SIDES; which++) {
		json_begin(json, side_names[which], '{');
		json_real(json, "mean", line->spreads[which]->mean);
		json_real(json, "deviation", spread_deviation(line->spreads[which]));
		json_end(json, '}');
	}
	json_real(json, "change", line->change);
	json_real(json, "change_percent", percent_of_base(line, line->change));
	json_real(json, "noise", line->margin);
	json_end(json, '}');
}

static void json_checks(struct json *json, const struct diff *diff)
{
	json_begin(json, "checks", '[');
	for (size_t i = 0; i < diff->nr_checks; i++) {
		const struct check *check = &diff->checks[i];

		json_begin(json, NULL, '{');
		json_text(json, "name", diff->lines[check->line].name);
		json_text(json, "direction", check->below ? "below" : "above");
		json_real(json, "limit", check->limit);
		json_text(json, "limit_unit", check->in_points ? "pp" : "%");
		json_text(json, "result", verdict_names[check->verdict]);
		json_text(json, "reason", check->reason);
		json_end(json, '}');
	}
	json_end(json, ']');
}

void diff_print_json(const struct diff *diff)
{
	static const char *const per_names[] = { "total", "second", "region" };
	const struct line **sorted = sort_lines(diff), **line;
	struct json json = { .line_depth = 2 };

	json_begin(&json, NULL, '{');
	json_integer(&json, "format_version", JSON_FORMAT_VERSION);
	json_text(&json, "result", verdict_names[diff->verdict]);
	json_text(&json, "reason", diff->reason);
	json_text(&json, "per", per_names[diff->per]);
	json_text(&json, "region", diff->sides[BASE].region ?: diff->region);
	for (int which = 0; which < NR_SIDES; which++)
		json_side(&json, &diff->sides[which], side_names[which]);
	json_begin(&json, "differences", '[');
	if (!is_same_gpu(diff))
		json_text(&json, NULL, "gpu");
	for (enum run_condition which = 0; which < NR_CONDITIONS; which++)
		if (differs(diff, which))
			json_text(&json, NULL, condition_keys[which]);
	json_end(&json, ']');
	json_checks(&json, diff);
	json_begin(&json, "counters", '{');
	for (line = sorted; *line && is_compared(*line); line++)
		json_line(&json, *line);
	json_end(&json, '}');
	json_begin(&json, "missing", '{');
	for (; *line; line++)
		json_text(&json, (*line)->name, (*line)->on[BASE] ? "new" :
			  (*line)->on[NEW] ? "base" : "both");
	json_end(&json, '}');
	json_end(&json, '}');
	free((void *)sorted);
}
