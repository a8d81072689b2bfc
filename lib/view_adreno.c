// SPDX-License-Identifier: MIT
/* An Adreno's groups: their slots, their tables of countables, and counters named by position. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "error.h"
#include "text.h"
#include "view.h"

#define DIGITS		"0123456789"
#define MAX_SELECTOR	1023

/* A counter that was asked for by its position. */
struct hwcpc_position {
	struct hwcpc_position *previous;
	struct hwcpc_name name;
	struct hwcpc_counter counter;
	char text[sizeof("ALWAYSON_PWR.4294967295")];
};

/* The block of the group whose name is the @length bytes at @text, or 0. */
static uint32_t find_group(const char *text, size_t length)
{
	char name[HWCPC_MAX_NAME + 1] = "";

	if (length < sizeof(name))
		memcpy(name, text, length);
	for (uint32_t group = 0; group < HWCPC_ADRENO_GROUPS; group++)
		if (hwcpc_adreno_group_name(group) &&
		    hwcpc_same_letters(hwcpc_adreno_group_name(group), name))
			return HWCPC_BLOCK_ADRENO + group;
	return 0;
}

bool hwcpc_adreno_parse_position(struct hwcpc_counter_id *id, const char *text)
{
	size_t length = strcspn(text, ".");
	const char *number = text + length + !!text[length];
	size_t digits = strspn(number, DIGITS);

	if (!digits || digits > 4 || number[digits])
		return false;
	*id = (struct hwcpc_counter_id) { find_group(text, length), strtoul(number, NULL, 10) };
	return id->block && id->countable <= MAX_SELECTOR;
}

static bool same_id(struct hwcpc_counter_id a, struct hwcpc_counter_id b)
{
	return a.block == b.block && a.countable == b.countable;
}

/* There are too many positions to make them all beforehand, as a Mali's view does. */
const struct hwcpc_name *hwcpc_view_position(const struct hwcpc_view *view,
					     struct hwcpc_counter_id id)
{
	struct hwcpc_view *owner = (struct hwcpc_view *)view;
	const char *group = hwcpc_block_name(id.block);
	struct hwcpc_position *position;

	for (position = view->positions; position; position = position->previous)
		if (same_id(position->counter.id, id))
			return &position->name;
	position = calloc(1, sizeof(*position));
	if (!position) {
		hwcpc_set_error(ENOMEM, "out of memory");
		return NULL;
	}
	snprintf(position->text, sizeof(position->text), "%s.%u", group, id.countable);
	position->counter = hwcpc_position_counter(position->text, id);
	position->name = (struct hwcpc_name) {
		position->text, &position->counter, HWCPC_NAME_POSITION
	};
	position->previous = view->positions;
	owner->positions = position;
	return &position->name;
}

void hwcpc_view_free_positions(struct hwcpc_view *view)
{
	while (view->positions) {
		struct hwcpc_position *position = view->positions;

		view->positions = position->previous;
		free(position);
	}
}

uint32_t hwcpc_view_slots(const struct hwcpc_view *view, uint32_t block)
{
	uint32_t group = block - HWCPC_BLOCK_ADRENO;

	return group < HWCPC_ADRENO_GROUPS ? view->slots[group] : 0;
}

static int set_slots(struct hwcpc_view *view, const char *list)
{
	while (list && *list) {
		size_t length = strcspn(list, "=");
		uint32_t block = find_group(list, length);
		char *end;

		if (!block || !list[length])
			break;
		view->slots[block - HWCPC_BLOCK_ADRENO] = strtoul(list + length + 1, &end, 10);
		list = end + strspn(end, " ");
	}
	return list && !*list ? 0 : hwcpc_fail(EINVAL, "expected groups and counts, as CP=8 PC=8");
}

/* Every list that holds the design adds to those before it. */
int hwcpc_view_load_slots(struct hwcpc_view *view)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, hwcpc_member(view->design->family, "slots")) {
		int ret = hwcpc_db_holds(view->design, entry->string ? entry->string : "*");

		if (ret > 0)
			ret = set_slots(view, cJSON_GetStringValue(entry));
		if (ret < 0)
			return hwcpc_fail(-ret, "\"slots\": %s", hwcpc_error());
	}
	return 0;
}

/* A title such as "SP stall cycles TP" spells the name. Words with digits keep their case. */
static void spell_name(char *name, const char *title)
{
	while (*title) {
		const char *end = title;
		bool has_digit = false;

		for (; *end && *end != ' '; end++)
			has_digit |= *end >= '0' && *end <= '9';
		for (; title < end; title++)
			*name++ = (char)(*title - (!has_digit && *title >= 'a' ? 'a' - 'A' : 0));
		if (*title) {
			*name++ = '_';
			title++;
		}
	}
	*name = '\0';
}

/* The name is all that tells what is counted. */
static const char *unit_of(const char *title)
{
	static const char *const units[] = { "cycles", "beats", "instructions", "requests" };

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strstr(title, units[i]))
			return units[i];
	return "counts";
}

/*
 * A row has a cell for each generation: "-", a selector, or a selector and the name that it has
 * there, as "3:RBBM_US_STATUS_MASKED". Sets @cell to that of @generation or, for 0, to the first
 * if none is "-". Sets it to NULL if there is no such countable.
 */
static int find_cell(const char **cell, const char *row, unsigned int generation)
{
	*cell = NULL;
	if (!row)
		return hwcpc_fail(EINVAL, "its selectors must be a string");
	if (!generation && strchr(row, '-'))
		return 0;
	row += strspn(row, " ");
	for (unsigned int at = HWCPC_FIRST_GENERATION; at < generation; at++) {
		row += strcspn(row, " ");
		row += strspn(row, " ");
	}
	if (*row && *row != '-')
		*cell = row;
	return 0;
}

static int append_row(struct hwcpc_view *view, struct hwcpc_counter counter, const cJSON *row)
{
	char name[HWCPC_MAX_NAME + 1], source[HWCPC_MAX_NAME + 1], *end;
	unsigned int generation = view->design->generation;
	unsigned long selector;
	const char *cell;
	int err = find_cell(&cell, cJSON_GetStringValue(row), generation);

	if (err || !cell)
		return err;
	selector = strtoul(cell, &end, 10);
	if (end == cell || (*end && *end != ' ' && *end != ':') || selector > MAX_SELECTOR)
		return hwcpc_fail(EINVAL, "a selector must be - or from 0 to %d", MAX_SELECTOR);
	if (strlen(row->string) > HWCPC_MAX_NAME - strlen(HWCPC_TWIN_PREFIX))
		return hwcpc_fail(ENAMETOOLONG, "its name is too long");
	spell_name(name, row->string);
	counter.machine_name = name;
	counter.source_name = name;
	counter.human_name = row->string;
	counter.group_human_name = row->string;
	counter.unit = unit_of(row->string);
	counter.id.countable = generation ? selector : HWCPC_NO_COUNTABLE;
	if (generation && *end == ':') {
		snprintf(source, sizeof(source), "%.*s", (int)strcspn(end + 1, " "), end + 1);
		counter.source_name = source;
	}
	return hwcpc_view_append(view, &counter);
}

static const char *prefixed(char *buffer, const char *prefix, const char *text)
{
	strcpy(stpcpy(buffer, prefix), text);
	return buffer;
}

/* The binning pipe's group counts the same things as the one whose counters begin at @first. */
static int append_twins(struct hwcpc_view *view, size_t first, const char *group)
{
	char name[2 * HWCPC_MAX_NAME], source[2 * HWCPC_MAX_NAME], title[2 * HWCPC_MAX_NAME];
	uint32_t block = find_group(prefixed(name, HWCPC_TWIN_PREFIX, group),
				    strlen(HWCPC_TWIN_PREFIX) + strlen(group));
	size_t end = view->nr_counters;
	int err = 0;

	for (size_t i = first; !err && hwcpc_view_slots(view, block) && i < end; i++) {
		struct hwcpc_counter twin = view->counters[i];

		twin.source_name = twin.source_name == twin.machine_name ? name :
				   prefixed(source, HWCPC_TWIN_PREFIX, twin.source_name);
		twin.machine_name = prefixed(name, HWCPC_TWIN_PREFIX, twin.machine_name);
		twin.human_name = prefixed(title, "BV ", twin.human_name);
		twin.group_human_name = title;
		twin.group = hwcpc_block_name(block);
		twin.id.block = block;
		err = hwcpc_view_append(view, &twin);
	}
	return err;
}

int hwcpc_view_load_table(struct hwcpc_view *view, struct hwcpc_counter counter,
			  const char *group, const cJSON *rows)
{
	size_t first = view->nr_counters;
	const cJSON *row;

	counter.id.block = find_group(group, strlen(group));
	counter.group = hwcpc_block_name(counter.id.block);
	if (!counter.id.block)
		return hwcpc_fail(EINVAL, "'%s' is not one of an Adreno's groups", group);
	cJSON_ArrayForEach(row, rows) {
		int err = append_row(view, counter, row);

		if (err)
			return hwcpc_fail(-err, "%.127s: %s", row->string, hwcpc_error());
	}
	return append_twins(view, first, counter.group);
}
