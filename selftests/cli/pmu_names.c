// SPDX-License-Identifier: MIT
/* Writes the module's tables of perf events from the built-in database, into this directory. */
#include <ctype.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "equation.h"
#include "view.h"

#define MAX_DESIGNS	64
#define MAX_PLACES	16384

/* A number, times a native counter if there is one, times a power of the bus's bytes. */
struct product {
	double factor;
	const struct hwcpc_counter *native;
	int bus_power;
};

struct place {
	char name[128], unit[32];
	uint32_t block, slot, factor, times_bus_bytes;
	unsigned long long designs;
};

static struct place places[MAX_PLACES];
static size_t nr_places;
static const struct hwcpc_design *designs[MAX_DESIGNS];
static size_t nr_designs;

static bool multiply(struct product *left, const struct product *right, enum hwcpc_op op)
{
	if (op == HWCPC_OP_DIV && !right->native) {
		left->factor /= right->factor;
		left->bus_power -= right->bus_power;
		return true;
	}
	if (op != HWCPC_OP_MUL || (left->native && right->native))
		return false;
	left->factor *= right->factor;
	left->bus_power += right->bus_power;
	left->native = left->native ?: right->native;
	return true;
}

/* Whether @counter is one native count times a whole number, and perhaps the bus's bytes. */
static bool reduce(const struct hwcpc_view *view, const struct hwcpc_counter *counter,
		   struct product *result)
{
	static struct hwcpc_term terms[HWCPC_MAX_TERMS];
	static struct product stack[HWCPC_MAX_TERMS];
	int count = hwcpc_equation_resolve(view, counter, terms), depth = 0;

	if (count < 0)
		errx(1, "%s", hwcpc_error());
	for (const struct hwcpc_term *term = terms; term < terms + count; term++) {
		if (term->op == HWCPC_OP_LITERAL)
			stack[depth++] = (struct product){ term->literal, NULL, 0 };
		else if (term->op == HWCPC_OP_NATIVE)
			stack[depth++] = (struct product){ term->native->scale, term->native, 0 };
		else if (term->op == HWCPC_OP_CONSTANT && term->constant == HWCPC_CONSTANT_BUS_BYTES)
			stack[depth++] = (struct product){ 1, NULL, 1 };
		else if (term->op != HWCPC_OP_CONSTANT &&
			 multiply(&stack[depth - 2], &stack[depth - 1], term->op))
			depth--;
		else
			return false;
	}
	*result = stack[0];
	return result->native && (result->bus_power == 0 || result->bus_power == 1) &&
	       result->factor >= 1 && result->factor <= UINT16_MAX &&
	       result->factor == floor(result->factor);
}

/* MaliGPUActiveCy becomes gpu_active_cy, and SP_BUSY_CYCLES sp_busy_cycles. */
static void spell(char *out, size_t size, const char *name)
{
	const char *first = name + (strncmp(name, "Mali", 4) ? 0 : 4);
	bool has_humps = !strchr(name, '_');

	if (2 * strlen(name) >= size)
		errx(1, "%s is too long", name);
	/* perf looks its own names up in every PMU. */
	if (!strcmp(first, "Instructions"))
		out = stpcpy(out, "gpu_");
	for (const char *at = first; *at; at++) {
		if (has_humps && at > first && isupper(*at) && (!isupper(at[-1]) || islower(at[1])))
			*out++ = '_';
		*out++ = (char)tolower(*at);
	}
	*out = '\0';
}

static int compare(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->unit, b->unit) ?:
	       (a->designs > b->designs) - (a->designs < b->designs);
}

static void add_place(const struct place *new, uint64_t design)
{
	struct place *same = NULL;

	for (struct place *old = places; old < places + nr_places; old++) {
		if (!memcmp(old, new, offsetof(struct place, designs)))
			same = old;
		else if (old->designs & design && !strcmp(old->name, new->name))
			errx(1, "two counters of one GPU would be called %s", new->name);
	}
	if (!same && nr_places == MAX_PLACES)
		errx(1, "there are too many counters");
	if (!same) {
		same = &places[nr_places++];
		*same = *new;
	}
	same->designs |= design;
}

static void add_counters(const struct hwcpc_view *view, uint64_t design)
{
	for (size_t i = 0; i < view->ends[HWCPC_PART_PORTABLE]; i++) {
		const struct hwcpc_counter *counter = &view->counters[i];
		struct product product;
		struct place place;

		if (!reduce(view, counter, &product))
			continue;
		place = (struct place){
			.block = product.native->id.block,
			.slot = product.native->id.countable,
			.factor = (uint32_t)product.factor,
			.times_bus_bytes = product.bus_power,
		};
		spell(place.name, sizeof(place.name), counter->machine_name);
		snprintf(place.unit, sizeof(place.unit), "%s", counter->unit);
		add_place(&place, design);
	}
}

static size_t design_number(const struct hwcpc_view *view)
{
	for (size_t i = 0; i < nr_designs; i++)
		if (designs[i]->family == view->design->family &&
		    designs[i]->position == view->design->position)
			return i;
	if (nr_designs == MAX_DESIGNS)
		errx(1, "there are too many designs");
	designs[nr_designs] = view->design;
	add_counters(view, 1ull << nr_designs);
	return nr_designs++;
}

static void write_product(FILE *file, struct hwcpc_db *db, const struct hwcpc_db_product *entry,
			  const char *match, uint64_t id)
{
	struct hwcpc_facts facts = { .size = sizeof(facts) };
	struct hwcpc_view *view;

	if (hwcpc_view_open(&view, db, entry->product.name) || hwcpc_view_facts(view, NULL, &facts))
		errx(1, "%s", hwcpc_error());
	fprintf(file, "{ %s, %#llx, %zu, %u },\t/* %s */\n", match, (unsigned long long)id,
		design_number(view), facts.bus_bits, entry->product.name);
	hwcpc_view_close(view);
}

static void write_products(FILE *file, struct hwcpc_db *db)
{
	unsigned int last = 0;

	/* In the library, later products win. */
	for (size_t i = db->nr_products; i--;) {
		const struct hwcpc_db_product *entry = &db->products[i];

		for (size_t j = 0; j < entry->product.nr_ids; j++)
			write_product(file, db, entry, !entry->product.adreno ? "MALI_ID" :
				      entry->any_patch[j] ? "ADRENO_ANY_PATCH" : "ADRENO_ID",
				      entry->ids[j]);
	}
	for (uint64_t chip = 0; chip <= UINT32_MAX; chip += 1 << 24) {
		if (hwcpc_adreno_generation(chip) <= last)
			continue;
		last = hwcpc_adreno_generation(chip);
		write_product(file, db, hwcpc_db_match_generation(db, chip, false),
			      "ADRENO_GENERATION", last);
		write_product(file, db, hwcpc_db_match_generation(db, chip, true),
			      "ADRENO_GENERATION_NO_BV", last);
	}
}

static void write_names(FILE *file)
{
	qsort(places, nr_places, sizeof(*places), compare);
	for (const struct place *place = places; place < places + nr_places; place++) {
		if (place == places || memcmp(place, place - 1, offsetof(struct place, block)) != 0)
			fprintf(file, "\nNAME(\"%s\", \"%s\")", place->name, place->unit);
		fprintf(file, " AT(%#llx, %u, %u, %u, %u)", place->designs, place->block, place->slot,
			place->factor, place->times_bus_bytes);
	}
	fputc('\n', file);
}

static FILE *create(const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file)
		err(1, "%s", path);
	fprintf(file, "/* SPDX-License-%s: MIT */\n", "Identifier");
	fputs("/* Written by \"make pmu-names\" from db/, whose LICENSE covers it. Do not edit. */\n",
	      file);
	return file;
}

int main(void)
{
	FILE *products = create("pmu_products.inc"), *names = create("pmu_names.inc");
	struct hwcpc_db *db;

	if (hwcpc_db_open_directory(&db, NULL))
		errx(1, "%s", hwcpc_error());
	write_products(products, db);
	write_names(names);
	hwcpc_db_close(db);
	if (fclose(products) || fclose(names))
		err(1, "cannot write the tables");
	return 0;
}
