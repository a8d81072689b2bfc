// SPDX-License-Identifier: MIT
/* A view holds the counters of one GPU. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "equation.h"
#include "error.h"
#include "source/adreno.h"
#include "text.h"
#include "view.h"

#define STRING_CHUNK_BYTES	16384
/* For a GPU that neither the database nor its driver gives a block size. */
#define DEFAULT_BLOCK_SLOTS	128

struct hwcpc_strings {
	struct hwcpc_strings *previous;
	size_t free;
	char text[];
};

const char *hwcpc_block_name(uint32_t block)
{
	static const char *const names[] = {
		[HWCPC_BLOCK_FRONT_END] = "fe",
		[HWCPC_BLOCK_TILER] = "tiler",
		[HWCPC_BLOCK_MEMORY] = "memory",
		[HWCPC_BLOCK_CORE] = "core",
		[HWCPC_BLOCK_FIRMWARE] = "firmware",
		[HWCPC_BLOCK_CSG] = "csg",
		[HWCPC_BLOCK_NEURAL] = "neural",
	};

	if (block >= HWCPC_BLOCK_ADRENO)
		return hwcpc_adreno_group_name(block - HWCPC_BLOCK_ADRENO);
	return block < sizeof(names) / sizeof(*names) ? names[block] : NULL;
}

/* Points @string at a copy that lives as long as the view. */
static bool keep(struct hwcpc_view *view, const char **string)
{
	struct hwcpc_strings *chunk = view->strings;
	size_t bytes;

	if (!*string)
		return true;
	bytes = strlen(*string) + 1;
	if (!chunk || chunk->free < bytes) {
		chunk = malloc(sizeof(*chunk) + STRING_CHUNK_BYTES + bytes);
		if (!chunk)
			return false;
		chunk->previous = view->strings;
		chunk->free = STRING_CHUNK_BYTES + bytes;
		view->strings = chunk;
	}
	chunk->free -= bytes;
	*string = memcpy(chunk->text + chunk->free, *string, bytes);
	return true;
}

/* The same, but with no new copy of what @kept, which may be NULL, already says. */
static bool share(struct hwcpc_view *view, const char **string, const char *kept)
{
	if (!*string || !kept || strcmp(*string, kept) != 0)
		return keep(view, string);
	*string = kept;
	return true;
}

static int grow(struct hwcpc_view *view)
{
	size_t capacity = view->capacity ? view->capacity * 2 : 1024;
	void *counters = realloc(view->counters, capacity * sizeof(*view->counters));

	if (!counters)
		return hwcpc_fail(ENOMEM, "out of memory");
	view->counters = counters;
	view->capacity = capacity;
	return 0;
}

int hwcpc_view_append(struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	static const struct hwcpc_counter none;
	struct hwcpc_counter copy = *counter;
	const struct hwcpc_counter *last;

	/* The limit is on the database's counters, after which come a Mali's positions. */
	if (view->nr_counters == HWCPC_MAX_VIEW_COUNTERS && !view->ends[HWCPC_PART_RETIRED])
		return hwcpc_fail(E2BIG, "%s has more than %d counters", view->product->name,
				  HWCPC_MAX_VIEW_COUNTERS);
	if (view->nr_counters == view->capacity && grow(view))
		return -ENOMEM;
	last = view->nr_counters ? &view->counters[view->nr_counters - 1] : &none;
	if (!keep(view, &copy.machine_name) || !share(view, &copy.human_name, copy.machine_name) ||
	    !share(view, &copy.source_name, copy.machine_name) ||
	    !share(view, &copy.group_human_name, copy.human_name) ||
	    !share(view, &copy.section, last->section) || !share(view, &copy.group, last->group) ||
	    !share(view, &copy.unit, last->unit) || !keep(view, &copy.equation) ||
	    !keep(view, &copy.confidence))
		return hwcpc_fail(ENOMEM, "out of memory");
	view->counters[view->nr_counters++] = copy;
	return 0;
}

struct hwcpc_counter hwcpc_position_counter(const char *name, struct hwcpc_counter_id id)
{
	return (struct hwcpc_counter) {
		.machine_name = name,
		.human_name = name,
		.source_name = name,
		.section = "Raw Slots",
		.group = hwcpc_block_name(id.block),
		.group_human_name = name,
		.unit = "counts",
		.stable_id = -1,
		.visibility = HWCPC_ADVANCED_SYSTEM,
		.id = id,
		.scale = 1,
	};
}

/* Appends a counter for each slot of each of a Mali's blocks, named by its position. */
static int append_slots(struct hwcpc_view *view, unsigned int slots)
{
	char name[32];

	for (uint32_t block = 0; hwcpc_block_name(block); block++) {
		struct hwcpc_counter counter =
			hwcpc_position_counter(name, (struct hwcpc_counter_id) { block, 0 });
		char *number = stpcpy(stpcpy(name, counter.group), ".");

		for (uint32_t slot = HWCPC_MALI_HEADER_SLOTS; slot < slots; slot++) {
			char *end = number + 1 + (slot >= 10) + (slot >= 100);
			int err;

			/* There are hundreds, and snprintf() is slow. */
			*end = '\0';
			for (uint32_t rest = slot; rest; rest /= 10)
				*--end = (char)('0' + rest % 10);
			counter.id.countable = slot;
			err = hwcpc_view_append(view, &counter);
			if (err)
				return err;
		}
		/* Not every GPU has the later blocks. */
		if (!view->design && block <= HWCPC_BLOCK_CORE)
			view->nr_listed = view->nr_counters;
	}
	return 0;
}

static void name_unknown(struct hwcpc_view *view, const struct hwcpc_gpu_info *gpu)
{
	struct hwcpc_db_product *unknown = &view->unknown;
	bool adreno = hwcpc_is_adreno(gpu);

	if (view->entry && *gpu->model)
		memcpy(view->unknown_name, gpu->model, sizeof(view->unknown_name) - 1);
	else
		snprintf(view->unknown_name, sizeof(view->unknown_name), "0x%0*llx", adreno ? 8 : 1,
			 (unsigned long long)gpu->gpu_id);
	unknown->names[0] = view->unknown_name;
	unknown->ids[0] = gpu->gpu_id;
	unknown->product = (struct hwcpc_product) {
		.name = view->unknown_name,
		.names = unknown->names,
		.architecture = view->entry ? view->entry->product.architecture : "unknown",
		.ids = unknown->ids,
		.nr_ids = 1,
		.block_slots = gpu->block_slots || adreno ? gpu->block_slots : DEFAULT_BLOCK_SLOTS,
		.csf = gpu->flags & HWCPC_GPU_CSF,
		.adreno = adreno,
	};
	view->product = &unknown->product;
	view->display_name = view->unknown_name;
}

/* Captures and rules ask for counters by lists of their names. */
static int check_names(const struct hwcpc_view *view)
{
	char trimmed[HWCPC_MAX_NAME + 1];

	for (size_t i = 0; i < view->ends[HWCPC_PART_RETIRED]; i++) {
		const char *name = view->counters[i].machine_name;

		if (!*name || strpbrk(name, ",=*?[\r\n") ||
		    hwcpc_trim(trimmed, name, strlen(name)) != (int)strlen(name))
			return hwcpc_fail(EINVAL, "the database names a counter '%s': a name cannot be empty, begin or end with a space, or hold a line end or any of ,=*?[",
					  name);
	}
	return 0;
}

/* Tests check the built-in equations. A user's are checked before anything is recorded. */
static int check_equations(const struct hwcpc_view *view)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int ret = 0;

	for (size_t i = 0; ret >= 0 && i < view->ends[HWCPC_PART_CATALOG]; i++)
		ret = hwcpc_equation_resolve(view, &view->counters[i], terms);
	return ret < 0 ? ret : 0;
}

/* Another name for a native counter is native too, so that its values stay exact. */
static int settle_synonyms(struct hwcpc_view *view)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];

	for (size_t i = view->ends[HWCPC_PART_CATALOG]; i < view->ends[HWCPC_PART_RETIRED]; i++) {
		struct hwcpc_counter *counter = &view->counters[i];
		int nr_terms = hwcpc_equation_resolve(view, counter, terms);

		if (nr_terms < 0)
			return nr_terms;
		if (nr_terms > 1 || terms[0].op != HWCPC_OP_NATIVE)
			continue;
		counter->equation = NULL;
		counter->source_name = terms[0].native->source_name;
		counter->id = terms[0].native->id;
		counter->scale = terms[0].native->scale;
	}
	return 0;
}

/* @entry is NULL for an unknown GPU, and @gpu is NULL for a product that was asked for by name. */
static int fill(struct hwcpc_view *view, const struct hwcpc_db_product *entry,
		const struct hwcpc_gpu_info *gpu)
{
	unsigned int slots;
	int err;

	/* An entry with no ids is the generation of an Adreno that is not listed itself. */
	if (entry && (!gpu || entry->product.nr_ids))
		view->product = &entry->product;
	else
		name_unknown(view, gpu);
	/* The database's names describe the primary counter set alone. */
	if (entry && !(gpu && gpu->counter_set)) {
		view->design = &entry->design;
		err = hwcpc_view_load(view);
		if (err)
			return err;
		if (gpu || !entry->design.inferred)
			view->nr_listed = view->ends[HWCPC_PART_CATALOG];
	}
	slots = gpu && gpu->block_slots ? gpu->block_slots : view->product->block_slots;
	err = view->product->adreno ? 0 : append_slots(view, slots);
	if (!err)
		err = hwcpc_view_index(view);
	if (!err && view->db->nr_user_files)
		err = check_names(view) ?: check_equations(view);
	if (!err)
		err = settle_synonyms(view);
	return err ? err : hwcpc_view_order(view);
}

static int open_view(struct hwcpc_view **result, const struct hwcpc_db *db,
		     const struct hwcpc_db_product *entry, const struct hwcpc_gpu_info *gpu,
		     const char *display_name)
{
	struct hwcpc_view *view = calloc(1, sizeof(*view));
	int err;

	if (!view)
		return hwcpc_fail(ENOMEM, "out of memory");
	view->db = db;
	view->entry = entry;
	view->display_name = display_name;
	err = grow(view);
	if (!err)
		err = fill(view, entry, gpu);
	if (err) {
		hwcpc_view_close(view);
		return err;
	}
	*result = view;
	return 0;
}

int hwcpc_view_open(struct hwcpc_view **view, struct hwcpc_db *db, const char *name)
{
	const char *display_name = NULL;
	const struct hwcpc_db_product *entry = hwcpc_db_match_text(db, name, &display_name);

	return entry ? open_view(view, db, entry, NULL, display_name) : hwcpc_negative(errno);
}

int hwcpc_view_open_gpu(struct hwcpc_view **view, struct hwcpc_db *db,
			const struct hwcpc_gpu_info *gpu)
{
	const struct hwcpc_db_product *entry = hwcpc_db_match_gpu(db, gpu);

	if (gpu->block_slots > HWCPC_MAX_BLOCK_SLOTS)
		return hwcpc_fail(E2BIG, "the GPU has %u slots in a block; the limit is %d",
				  gpu->block_slots, HWCPC_MAX_BLOCK_SLOTS);
	return open_view(view, db, entry, gpu,
			 entry ? hwcpc_db_display_name(entry, gpu->core_mask) : NULL);
}

int hwcpc_view_check_gpu(const struct hwcpc_view *view, const struct hwcpc_gpu_info *gpu)
{
	const struct hwcpc_db_product *entry = hwcpc_db_match_gpu(view->db, gpu);

	if (!view->design)
		return 0;
	if (hwcpc_view_is_common(view))
		return hwcpc_fail(EINVAL, "the counters common to all Adrenos have other numbers on each: select the same names in the view of the GPU itself");
	if (!entry || entry->file != view->entry->file ||
	    entry->design.position != view->design->position)
		return hwcpc_fail(EINVAL, "the counters are the %s's, but the GPU is %s%s",
				  view->display_name, !entry ? "not in the database" :
				  entry->product.adreno ? "an " : "a ",
				  entry ? entry->product.name : "");
	if (gpu->counter_set)
		return hwcpc_fail(EINVAL, "the GPU counts set %u, whose slots have no names",
				  gpu->counter_set);
	return 0;
}

void hwcpc_view_close(struct hwcpc_view *view)
{
	if (!view)
		return;
	while (view->strings) {
		struct hwcpc_strings *chunk = view->strings;

		view->strings = chunk->previous;
		free(chunk);
	}
	for (size_t i = 0; view->spelled && i < view->nr_counters; i++)
		free(view->spelled[i]);
	free((void *)view->spelled);
	hwcpc_view_free_positions(view);
	cJSON_Delete(view->prose);
	hwcpc_names_release(&view->prose_index);
	free((void *)view->hardware);
	free(view->buckets);
	free(view->names);
	free(view->counters);
	free(view);
}

const struct hwcpc_product *hwcpc_view_product(const struct hwcpc_view *view)
{
	return view->product;
}

const char *hwcpc_view_display_name(const struct hwcpc_view *view)
{
	return view->display_name;
}

const struct hwcpc_counter *hwcpc_view_counter(const struct hwcpc_view *view, size_t index)
{
	return index < view->nr_listed ? &view->counters[index] : NULL;
}

const struct hwcpc_counter *hwcpc_view_portable(const struct hwcpc_view *view, size_t index)
{
	size_t first = view->ends[HWCPC_PART_CATALOG];

	return index < view->ends[HWCPC_PART_PORTABLE] - first ? &view->counters[first + index] :
								 NULL;
}
