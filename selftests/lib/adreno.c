// SPDX-License-Identifier: MIT
/* The Adreno database: chips, countables, metrics and presets, down to decoded values. */
#include <math.h>

#include "fixture_view.h"

#include "capture.h"
#include "products.h"
#include "selection.h"
#include "source/interval.h"
#include "source/record.h"
#include "view.h"

#define A650		0x06050002
#define A740		0x43050a01
#define UNLISTED_A7XX	0x43990000
#define UNKNOWN_CHIP	0x09010000
#define GROUP(id)	((id).block - HWCPC_BLOCK_ADRENO)

static struct hwcpc_gpu_info chip(uint64_t chip_id)
{
	return (struct hwcpc_gpu_info){
		.driver = HWCPC_DRIVER_KGSL, .gpu_id = chip_id, .max_khz = 500000,
	};
}

#define OPEN_CHIP(chip_id)					\
	do {							\
		struct hwcpc_gpu_info info = chip(chip_id);	\
								\
		REOPEN(hwcpc_view_open_gpu, &info);		\
	} while (0)

static struct hwcpc_selection *selection_of(const struct hwcpc_view *view, const char *names)
{
	struct hwcpc_selection *selection;

	must(hwcpc_selection_open(&selection, view));
	must(hwcpc_selection_add(selection, names));
	return selection;
}

static int by_id(const void *a, const void *b)
{
	const struct hwcpc_counter_id *left = a, *right = b;

	return left->block != right->block ? (int)(left->block - right->block) :
					     (int)(left->countable - right->countable);
}

static int sorted_natives(const struct hwcpc_view *view, const char *names,
			  struct hwcpc_counter_id *ids)
{
	struct hwcpc_selection *selection = selection_of(view, names);
	int count = must(hwcpc_selection_natives(selection, ids));

	hwcpc_selection_close(selection);
	qsort(ids, count, sizeof(*ids), by_id);
	return count;
}

/* What each countable counts in the captures below. No two are alike. */
static uint64_t count_of(struct hwcpc_counter_id id)
{
	return 1000 * GROUP(id) + id.countable + 1;
}

/* A capture of one sample of 2 ms, with what @names read. Valid until the next. */
static struct hwcpc_reader *record(const struct hwcpc_view *view, const struct hwcpc_gpu_info *gpu,
				   const char *names)
{
	static uint64_t stream[8192];
	static u64 values[HWCPC_MAX_COUNTERS];
	struct hwcpc_dump dump = { .end_ns = 2000000, .values = values };
	struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS];
	struct hwcpc_layout layout = { .nr_countables = sorted_natives(view, names, ids) };
	struct hwcpc_intervals intervals = { 0 };
	struct hwcpc_reader *reader;
	char *end = memset(stream, 0, sizeof(stream));

	for (size_t i = 0; i < layout.nr_countables; i++) {
		if (!i || ids[i].block != ids[i - 1].block)
			layout.blocks[layout.nr_blocks++] =
				(struct hwcpc_layout_block){ ids[i].block, 0, 1 };
		layout.blocks[layout.nr_blocks - 1].nr_countables++;
		layout.countables[i] = ids[i].countable;
		values[i] = count_of(ids[i]);
	}
	layout.nr_rows = layout.nr_blocks;
	end += hwcpc_record_opening(end, gpu, &layout);
	end += hwcpc_record_seal(end, HWCPC_RECORD_START, 0, sizeof(struct hwcpc_start_record));
	must(hwcpc_intervals_init(&intervals, &layout, 0));
	end += hwcpc_intervals_emit(&intervals, &dump, end);
	hwcpc_intervals_release(&intervals);
	must(hwcpc_reader_open_memory(&reader, stream, end - (char *)stream));
	return reader;
}

/* The value of @name in a capture of @names, which is decoded as @names or as it was recorded. */
static double value_of(const struct hwcpc_view *view, struct hwcpc_gpu_info gpu, const char *names,
		       bool as_recorded, const char *name)
{
	struct hwcpc_reader *reader = record(view, &gpu, names);
	struct hwcpc_selection *selection;
	const struct hwcpc_batch *batch;
	struct hwcpc_decoder *decoder;
	struct hwcpc_span span;
	double value = -INFINITY;

	must(hwcpc_selection_open(&selection, view));
	must(as_recorded ? hwcpc_selection_add_recorded(selection, reader) :
			   hwcpc_selection_add(selection, names));
	must(hwcpc_decoder_open(&decoder, reader, selection, 0));
	must(hwcpc_reader_read(reader, &span, 0));
	must(hwcpc_decoder_decode(decoder, &span));
	batch = hwcpc_decoder_batch(decoder);
	for (size_t i = 0; i < batch->nr_columns; i++)
		if (!strcmp(batch->columns[i]->name, name))
			value = batch->columns[i]->reals ? batch->columns[i]->reals[0] :
							   (double)batch->columns[i]->integers[0];
	hwcpc_decoder_close(decoder);
	hwcpc_selection_close(selection);
	hwcpc_reader_close(reader);
	return value;
}

#define EXPECT_VALUE(expected, gpu, name)						\
	EXPECT_TRUE(fabs(value_of(self->view, gpu, name, false, name) / (expected) - 1) < 1e-12) \
		TH_LOG("%s is %g", name, value_of(self->view, gpu, name, false, name))

TEST_F(view, chip_ids_give_products_and_their_generations_counters)
{
	static const struct {
		uint64_t id;
		const char *name, *generation;
		uint32_t cores, bus_bits, vertices;
	} chips[] = {
		{ 0x07030001, "Adreno-730", "a7xx", 4, 256, 25 },
		{ A740, "Adreno-740", "a7xx", 6, 256, 25 },
		{ 0x07000200, "Adreno-702", "a6xx", 1, 128, 26 },
		{ 0x060500ff, "Adreno-650", "a6xx", 3, 256, 26 },
		{ 0x05000600, "Adreno-506", "a5xx", 1, 128, 26 },
		{ 0x44050a31, "Adreno-840", "a8xx", 6, 256, 73 },
		/* To kbase, this is a Mali-T620. */
		{ 0x06200000, "0x06200000", "a6xx", 0, 256, 26 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		struct hwcpc_facts facts = { .size = sizeof(facts) };
		struct hwcpc_gpu_info gpu = chip(chips[i].id);

		REOPEN(hwcpc_view_open_gpu, &gpu);
		EXPECT_STREQ(chips[i].name, hwcpc_view_product(self->view)->name);
		ASSERT_EQ(0, hwcpc_view_facts(self->view, &gpu, &facts));
		EXPECT_STREQ(chips[i].generation, facts.family);
		EXPECT_EQ(chips[i].cores, facts.cores);
		EXPECT_EQ(chips[i].bus_bits, facts.bus_bits);
		EXPECT_EQ(chips[i].vertices,
			  hwcpc_view_find(self->view, "PC_VS_INVOCATIONS")->id.countable);
	}
}

TEST_F(view, the_module_and_the_database_agree_on_generations_and_default_counters)
{
	struct hwcpc_counter_id preset[HWCPC_MAX_COUNTERS], defaults[HWCPC_ADRENO_MAX_DEFAULTS];
	const struct hwcpc_product *product;
	size_t checked = 0;

	for (size_t i = 0; (product = adreno_product(self->db, i)); i++) {
		for (size_t j = 0; j < product->nr_ids; j++, checked++) {
			int count = (int)hwcpc_adreno_defaults(product->ids[j], defaults);

			OPEN_CHIP(product->ids[j]);
			EXPECT_EQ(product, hwcpc_view_product(self->view));
			EXPECT_EQ(hwcpc_adreno_generation(product->ids[j]),
				  self->view->design->generation);
			ASSERT_EQ(count, sorted_natives(self->view, "default", preset));
			qsort(defaults, count, sizeof(*defaults), by_id);
			EXPECT_EQ(0, memcmp(preset, defaults, count * sizeof(*defaults)))
				TH_LOG("%s", product->name);
		}
	}
	EXPECT_LT(40u, checked);
	EXPECT_EQ(0u, hwcpc_adreno_defaults(UNKNOWN_CHIP, defaults));
}

/* While it scales the bus, the driver holds these slots of VBIF, which others can only share. */
static uint32_t count_slots(const struct hwcpc_view *view, const char *names, uint32_t block)
{
	bool gbif = hwcpc_view_find(view, "GBIF_AXI0_READ_DATA_BEATS_TOTAL");
	struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS];
	char list[256];
	uint32_t used = 0;

	snprintf(list, sizeof(list), "%s,%s", names,
		 gbif ? "VBIF.34,VBIF.35,VBIF.46,VBIF.47" : "VBIF.85");
	for (int i = sorted_natives(view, list, ids); i--;)
		used += ids[i].block == block;
	return used;
}

TEST_F(view, presets_fit_the_slots_and_the_default_leaves_half)
{
	static const char *const gpus[] = { "a530", "a630", "a650", "7xx-lite", "a740", "a840" };
	const char *preset;

	for (size_t i = 0; i < ARRAY_SIZE(gpus); i++) {
		REOPEN(hwcpc_view_open, gpus[i]);
		EXPECT_STREQ("default", hwcpc_view_preset(self->view, 0));
		for (size_t j = 0; (preset = hwcpc_view_preset(self->view, j)); j++) {
			for (uint32_t group = 0; group < HWCPC_ADRENO_GROUPS; group++) {
				uint32_t block = HWCPC_BLOCK_ADRENO + group;
				uint32_t share = j || group == HWCPC_ADRENO_VBIF ? 1 : 2;

				EXPECT_LE(count_slots(self->view, preset, block) * share,
					  hwcpc_view_slots(self->view, block))
					TH_LOG("%s: %s in %s", gpus[i], preset,
					       hwcpc_block_name(block));
			}
		}
	}
}

/* A misspelt member would pass for one that the GPU lacks. */
TEST_F(view, a_preset_leaves_out_only_what_the_gpu_lacks)
{
	struct hwcpc_selection *selection;
	const char *preset, *lacking;

	REOPEN(hwcpc_view_open, "Adreno-840");
	for (size_t i = 0; (preset = hwcpc_view_preset(self->view, i)); i++) {
		selection = selection_of(self->view, preset);
		lacking = hwcpc_selection_lacking(selection);
		EXPECT_STREQ(strcmp(preset, "portable") ? "" : "VertexComputeJobs, FragmentJobs",
			     lacking ? lacking : "");
		hwcpc_selection_close(selection);
	}

	REOPEN(hwcpc_view_open, "Adreno-530");
	selection = selection_of(self->view, "bandwidth,bandwidth");
	EXPECT_STREQ("system_memory_stall", hwcpc_selection_lacking(selection));
	EXPECT_NE(NULL, hwcpc_selection_counter(selection, 7));
	EXPECT_EQ(NULL, hwcpc_selection_counter(selection, 8));
	EXPECT_EQ(-ENOENT, hwcpc_selection_add(selection, "system_memory_stall"));
	EXPECT_ERROR("Adreno-530 has no counter 'system_memory_stall'");
	EXPECT_EQ(-ENOTSUP, hwcpc_selection_add(selection, "FragmentJobs"));
	hwcpc_selection_close(selection);
}

TEST_F(view, order_and_repeats_change_no_value)
{
	static const char *const names[] = {
		"CP_BUSY_GFX_CORE_IDLE", "CP_BUSY_CYCLES", "TP_L1_CACHELINE_REQUESTS",
		"TP_L1_CACHELINE_MISSES", "TP_OUTPUT_PIXELS_POINT", "TP_OUTPUT_PIXELS_BILINEAR",
		"TP_OUTPUT_PIXELS_MIP", "TP_OUTPUT_PIXELS_ANISO", "TP_OUTPUT_PIXELS_ZERO_LOD",
		"PC_VERTEX_HITS", "PC_NON_DRAWCALL_GLOBAL_EVENTS",
	};
	const size_t count = ARRAY_SIZE(names);

	OPEN_CHIP(A650);
	/* Their number is prime, so each step gives another order. The first comes again last. */
	for (size_t step = 1; step < count; step++) {
		char list[1024], *end = list;

		for (size_t i = 1; i <= count + 1; i++)
			end = stpcpy(stpcpy(end, names[i * step % count]), ",");
		for (size_t i = 0; i < count; i++)
			EXPECT_EQ(count_of(hwcpc_view_find(self->view, names[i])->id),
				  (uint64_t)value_of(self->view, chip(A650), list, false, names[i]));
	}
}

/* The counts are count_of() the selectors in freedreno's lists. */
TEST_F(view, metrics_use_the_chips_cores_bus_clock_and_twins)
{
	struct hwcpc_gpu_info no_clock = chip(A740);

	OPEN_CHIP(A650);
	EXPECT_VALUE(100.0 * 3 / (0.002 * 5e8), chip(A650), "gpu_utilization");
	EXPECT_VALUE(100.0 * 10001 / (0.002 * 5e8 * 3), chip(A650), "shader_core_utilization");
	EXPECT_VALUE(100.0 * 9008 / 9007, chip(A650), "texture_l1_miss");
	EXPECT_VALUE(32 * (13035 + 13036) / 0.002, chip(A650), "read_bandwidth");
	/* The constants are those of the GPU that counted, whichever of the design the view is. */
	EXPECT_VALUE(16 * (13035 + 13036) / 0.002, chip(0x07000200), "read_bandwidth");
	OPEN_CHIP(0x06030001);
	EXPECT_VALUE(32.0 * 13064, chip(0x06030001), "ExternalMemoryReadBytes");
	OPEN_CHIP(A740);
	EXPECT_VALUE(100.0 * (9008 + 48008) / (9007 + 48007), chip(A740), "texture_l1_miss");
	EXPECT_VALUE(100.0 * 10001 / (12 * 1007), chip(A740), "shaders_busy");
	no_clock.max_khz = 0;
	EXPECT_TRUE(isnan(value_of(self->view, no_clock, "default", false, "gpu_utilization")));
}

TEST_F(view, an_unlisted_chip_has_its_generations_counters)
{
	struct hwcpc_gpu_info gpu = chip(UNLISTED_A7XX);

	REOPEN(hwcpc_view_open_gpu, &gpu);
	EXPECT_STREQ("0x43990000", hwcpc_view_display_name(self->view));
	EXPECT_VALUE(2026.0 + 45026, gpu, "vertices");
	EXPECT_TRUE(isnan(value_of(self->view, gpu, "default", false, "shaders_busy")));

	strcpy(gpu.model, "Adreno710v1");
	gpu.flags = HWCPC_GPU_NO_BV;
	REOPEN(hwcpc_view_open_gpu, &gpu);
	EXPECT_STREQ("Adreno710v1", hwcpc_view_display_name(self->view));
	EXPECT_VALUE(2026.0, gpu, "vertices");
	EXPECT_EQ(NULL, hwcpc_view_find(self->view, "BV_PC_VS_INVOCATIONS"));
}

TEST_F(view, positions_serve_an_unknown_chip_and_nameless_countables)
{
	static const char *const wrong[] = { "CP.", "CP.-1", "CP.1024", "CP.1x", "XP.0", "core.4" };

	OPEN_CHIP(UNKNOWN_CHIP);
	EXPECT_STREQ("0x09010000", hwcpc_view_display_name(self->view));
	EXPECT_EQ(1, (int)value_of(self->view, chip(UNKNOWN_CHIP), "cp.0,CP.00", false, "CP.0"));
	EXPECT_EQ(10006, (int)value_of(self->view, chip(UNKNOWN_CHIP), "CP.0,SP.5", true, "SP.5"));
	EXPECT_EQ(NULL, hwcpc_view_find(self->view, "SP_BUSY_CYCLES"));
	EXPECT_ERROR("as CP.0");
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		EXPECT_EQ(NULL, hwcpc_view_find(self->view, wrong[i]));

	OPEN_CHIP(A650);
	EXPECT_EQ(10001, (int)value_of(self->view, chip(A650), "SP.0", true, "SP_BUSY_CYCLES"));
	EXPECT_TRUE(isinf(value_of(self->view, chip(A650), "SP.0", true, "SP.0")));
	EXPECT_EQ(10201, (int)value_of(self->view, chip(A650), "SP.0,SP.200", true, "SP.200"));
}

TEST_F(view, a_selection_holds_every_slot_of_the_largest_chip)
{
	static char list[16384];
	struct hwcpc_selection *selection;
	char *end = list, name[32];
	size_t count = 0;
	int err = 0;

	OPEN_CHIP(0x44050a00);
	for (uint32_t block = HWCPC_BLOCK_ADRENO; block < HWCPC_BLOCK_ADRENO + 64; block++)
		for (uint32_t i = 0; i < hwcpc_view_slots(self->view, block); i++, count++)
			end += sprintf(end, "%s.%u,", hwcpc_block_name(block), i);
	EXPECT_EQ(284u, count);
	EXPECT_EQ(54006, (int)value_of(self->view, chip(0x44050a00), list, false, "BV_HLSQ.5"));

	selection = selection_of(self->view, "*");
	for (count = 0; !err; count++) {
		sprintf(name, "%s.%zu", count % 2 ? "CP" : "SP", count / 2);
		err = hwcpc_selection_add(selection, name);
	}
	EXPECT_EQ(-E2BIG, err);
	EXPECT_EQ(HWCPC_MAX_COUNTERS + 1u, count);
	hwcpc_selection_close(selection);
}

TEST_F(view, the_common_counters_are_just_those_of_every_design)
{
	static const char *const gpus[] = { "a530", "a630", "a650", "7xx-lite", "a740", "a840" };
	struct hwcpc_view *views[ARRAY_SIZE(gpus)];
	const struct hwcpc_counter *counter;
	struct hwcpc_gpu_info gpu = chip(A740);
	size_t count = 0;

	REOPEN(hwcpc_view_open, "Adreno");
	for (size_t i = 0; i < ARRAY_SIZE(gpus); i++)
		must(hwcpc_view_open(&views[i], self->db, gpus[i]));
	for (size_t i = 0; i < views[0]->nr_counters; i++) {
		const char *name = views[0]->counters[i].machine_name;
		bool everywhere = true;

		for (size_t j = 1; j < ARRAY_SIZE(gpus); j++)
			everywhere &= !!hwcpc_view_look_up(views[j], name);
		counter = hwcpc_view_find(self->view, name);
		EXPECT_EQ(everywhere, !!counter) TH_LOG("%s", name);
		count += everywhere;
	}
	EXPECT_EQ(count, self->view->nr_counters);
	EXPECT_EQ(HWCPC_NO_COUNTABLE, hwcpc_view_find(self->view, "SP_BUSY_CYCLES")->id.countable);
	EXPECT_EQ(-EINVAL, hwcpc_view_check_gpu(self->view, &gpu));
	EXPECT_EQ(-EINVAL, hwcpc_view_check_gpu(views[2], &gpu));
	EXPECT_ERROR("the counters are the Adreno-650's, but the GPU is an Adreno-740");
	for (size_t i = 0; i < ARRAY_SIZE(gpus); i++)
		hwcpc_view_close(views[i]);
}

static const char *text_of(struct hwcpc_view *view, enum hwcpc_prose kind, const char *name)
{
	const char *text = name ? hwcpc_view_prose(view, kind, name) : NULL;

	return text ? text : "";
}

/* What an equation reads has a description of its own, and not one made from its name. */
static void expect_explained(struct __test_metadata *_metadata, struct hwcpc_view *view,
			     const struct hwcpc_counter *counter)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int nr_terms = hwcpc_equation_resolve(view, counter, terms);

	EXPECT_LT(0, nr_terms) TH_LOG("%s: %s", view->display_name, hwcpc_error());
	EXPECT_STRNE("", text_of(view, HWCPC_PROSE_CONFIDENCE, counter->confidence));
	for (int i = 0; i < nr_terms; i++) {
		const char *name = terms[i].op == HWCPC_OP_NATIVE ? terms[i].native->machine_name :
								    counter->machine_name;

		EXPECT_EQ(NULL, strstr(text_of(view, HWCPC_PROSE_COUNTER, name), "not document"))
			TH_LOG("%s", name);
	}
}

TEST_F(view, everything_resolves_and_is_described)
{
	static const char *const gpus[] = {
		"Adreno", "a530", "a630", "a650", "7xx-lite", "a740", "a840"
	};

	for (size_t i = 0; i < ARRAY_SIZE(gpus); i++) {
		REOPEN(hwcpc_view_open, gpus[i]);
		for (size_t j = 0; j < self->view->nr_counters; j++) {
			const struct hwcpc_counter *counter = &self->view->counters[j];

			EXPECT_TRUE(*text_of(self->view, HWCPC_PROSE_COUNTER, counter->machine_name) &&
				    *text_of(self->view, HWCPC_PROSE_GROUP, counter->group) &&
				    *text_of(self->view, HWCPC_PROSE_SECTION, counter->section))
				TH_LOG("%s: %s", gpus[i], hwcpc_error());
			if (counter->equation || counter->confidence)
				expect_explained(_metadata, self->view, counter);
		}
	}
}

TEST_HARNESS_MAIN
