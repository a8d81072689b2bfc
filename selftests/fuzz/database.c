// SPDX-License-Identifier: MIT
/*
 * A user's directory is refused with a cause, or all that it gives can be used. In the input, each
 * file begins with a line such as "= text/NAME", and has ".json" added to that name.
 */
#include <stdio.h>

#include <hwcpc/reading.h>

#include "error.h"
#include "fuzz.h"
#include "view.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz-"

static const char *directory;

static void set_up(void)
{
	fuzz_open_samples();
	setenv("HWCPC_DB", "user", 1);
}

/* The linker puts this in the place of the real one, to spare each input its system calls. */
int __wrap_hwcpc_db_read_directory(struct hwcpc_db *db, const char *root)
{
	for (const char *at = directory; *at == '=' && db->nr_user_files < HWCPC_MAX_DB_FILES;) {
		const char *name = at + 1 + (at[1] == ' ');
		size_t folder = strncmp(name, "text/", 5) ? 0 : 5;
		size_t length = folder + strspn(name + folder, NAME_LETTERS);
		const char *body = name + length, *next = strstr(body, "\n=");
		size_t bytes = next ? (size_t)(next + 1 - body) : strlen(body);
		char *path = must(malloc(strlen(root) + length + bytes + sizeof("/.json") + 1));
		char *own = stpcpy(stpcpy(path, root), "/");
		char *text = stpcpy(mempcpy(own, name, length), ".json") + 1;

		*(char *)mempcpy(text, body, bytes) = '\0';
		db->user_files[db->nr_user_files++] = (struct hwcpc_db_file){ own, text, path };
		for (size_t i = 0; i + 1 < db->nr_user_files; i++)
			if (!strcmp(db->user_files[i].name, own))
				return hwcpc_fail(EEXIST, "no directory has two files of one name");
		at = body + bytes;
	}
	return 0;
}

static void use_counters(const struct hwcpc_view *view)
{
	struct hwcpc_facts facts = { .size = sizeof(facts) };
	const struct hwcpc_counter *counter;
	struct hwcpc_selection *selection;
	char text[64];

	require(!hwcpc_view_facts(view, NULL, &facts));
	require(!hwcpc_selection_open(&selection, view));
	for (size_t i = 0; (counter = hwcpc_view_counter(view, i)); i++) {
		require(!hwcpc_selection_add(selection, counter->machine_name));
		require(hwcpc_selection_counter(selection, i) == counter);
		require(!counter->equation || hwcpc_view_formula(view, counter, text, sizeof(text)) > 0);
	}
	hwcpc_selection_close(selection);
}

static void use_presets(const struct hwcpc_view *view)
{
	struct hwcpc_selection *selection;
	const char *preset;

	require(!hwcpc_selection_open(&selection, view));
	for (size_t i = 0; (preset = hwcpc_view_preset(view, i)); i++)
		refused(hwcpc_selection_add(selection, preset));
	refused(hwcpc_reading_select(selection));
	hwcpc_selection_close(selection);
}

static void use_prose(struct hwcpc_view *view)
{
	const struct hwcpc_counter *counter;
	const char *term;

	for (size_t i = 0; (term = hwcpc_view_term(view, i)); i++)
		hwcpc_view_prose(view, HWCPC_PROSE_TERM, term);
	for (size_t i = 0; view->prose && (counter = hwcpc_view_counter(view, i)); i++)
		hwcpc_view_prose(view, HWCPC_PROSE_COUNTER, counter->machine_name);
}

static void use_rules(const struct hwcpc_view *view, const struct fuzz_sample *sample)
{
	struct hwcpc_reading *reading;

	if (refused(hwcpc_reading_open(&reading, view, sample->reader)))
		return;
	require(!hwcpc_reading_add(reading, sample->records));
	require(*hwcpc_reading_total(reading)->text);
	hwcpc_reading_close(reading);
}

static void run_command(const char *product, const char *path, uint32_t variant)
{
	if (variant == 0)
		COMMAND(list, "--gpu", product, "--json");
	else if (variant == 1)
		COMMAND(list, "--gpu", product);
	else if (variant == 2)
		COMMAND(list, "--gpu", product, "--format=markdown");
	else if (variant == 3)
		COMMAND(explain, "--gpu", product, "mine");
	else if (variant == 4)
		COMMAND(gpus, "--json");
	else if (variant == 5)
		COMMAND(report, path, "--json");
	else if (variant == 6)
		COMMAND(report, path, "--html");
	else if (variant == 7)
		COMMAND(export, path, "-fopenmetrics");
}

static void run(const char *input, size_t bytes, uint32_t variant)
{
	const struct fuzz_sample *sample = &fuzz_samples[strstr(input, "adreno") != NULL];
	const struct hwcpc_product *product = hwcpc_view_product(sample->view);
	struct hwcpc_view *view;
	struct hwcpc_db *db;
	int ret;

	directory = input;
	if (refused(hwcpc_db_open(&db)))
		return;
	/* The user's products come last. */
	if (db->nr_products && strstr(input, "\"products\""))
		product = hwcpc_db_product(db, db->nr_products - 1);
	if (variant % 2)
		ret = hwcpc_view_open(&view, db, variant % 16 == 15 ? "Adreno" : product->name);
	else
		ret = hwcpc_view_open_gpu(&view, db, hwcpc_reader_gpu(sample->reader));
	if (!refused(ret)) {
		if (strstr(input, "text/"))
			use_prose(view);
		else if (strstr(input, "reading"))
			use_rules(view, sample);
		else if (strstr(input, "presets"))
			use_presets(view);
		else
			use_counters(view);
		hwcpc_view_close(view);
		run_command(product->name, sample->path, variant);
	}
	hwcpc_db_close(db);
}

const struct fuzz_harness fuzz_harness = { FUZZ_JSON, 256, set_up, run };
