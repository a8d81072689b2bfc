// SPDX-License-Identifier: MIT
/* Each build of the vector loops against a plain evaluation of the same dumps, bit for bit. */
#include <math.h>

#include "capture.h"
#include "decoder.h"
#include "evaluate.h"
#include "products.h"
#include "source/record.h"

#include "expect.h"

/* Two whole batches, and one that ends within a vector. */
#define NR_SAMPLES	(2 * HWCPC_ROWS + 7)
#define MAX_VALUES	((2 + 2 * HWCPC_MAX_INSTANCES) * 128)

/* What a row of the decoder should be made of. */
struct truth {
	const struct capture *capture;
	const uint64_t *values;		/* NULL if unknown */
	uint64_t duration_ns;
	int core;
};

FIXTURE(loops) {
	const struct hwcpc_loops *loops;
};

FIXTURE_VARIANT(loops) {
	const struct hwcpc_loops *loops;
};

FIXTURE_VARIANT_ADD(loops, baseline) { &hwcpc_loops_baseline };
#ifdef __x86_64__
FIXTURE_VARIANT_ADD(loops, avx2) { &hwcpc_loops_avx2 };
#endif

FIXTURE_SETUP(loops)
{
	self->loops = variant->loops;
	if (self->loops != &hwcpc_loops_baseline && self->loops != hwcpc_loops_best())
		SKIP(return, "this processor lacks the instructions");
}

FIXTURE_TEARDOWN(loops)
{
}

static uint64_t plain_sum(const struct truth *truth, const struct hwcpc_counter *native)
{
	const struct hwcpc_gpu_info *gpu = &truth->capture->gpu;
	bool in_core = native->id.block == HWCPC_BLOCK_CORE;
	uint64_t left = 1, sum = 0;

	if (in_core)
		left = gpu->core_mask;
	else if (native->id.block == HWCPC_BLOCK_MEMORY)
		left = hwcpc_low_bits(gpu->l2_slices);
	for (unsigned int instance = 0; left; left &= left - 1, instance++)
		if (!in_core || truth->core < 0 || truth->core == __builtin_ctzll(left))
			sum += truth->values[capture_position(truth->capture, native->id, instance)];
	return sum * native->scale;
}

static double plain_leaf(const struct hwcpc_term *term, const void *context)
{
	const struct truth *truth = context;
	const struct hwcpc_gpu_info *gpu = &truth->capture->gpu;

	if (term->op == HWCPC_OP_NATIVE)
		return (double)plain_sum(truth, term->native);
	switch (term->constant) {
	case HWCPC_CONSTANT_CORES:
		return truth->core < 0 ? __builtin_popcountll(gpu->core_mask) : 1;
	case HWCPC_CONSTANT_L2_SLICES:
		return gpu->l2_slices;
	case HWCPC_CONSTANT_BUS_BYTES:
		return gpu->bus_bits / 8.0;
	default:
		return (double)truth->duration_ns / 1e9;
	}
}

static void expect_batch(struct __test_metadata *_metadata, const struct hwcpc_batch *batch,
			 const struct truth *rows)
{
	for (size_t i = 0; i < batch->nr_columns; i++) {
		const struct hwcpc_column *column = batch->columns[i];
		struct hwcpc_term terms[HWCPC_MAX_TERMS];
		int nr_terms = must(hwcpc_equation_resolve(rows->capture->view, column->counter,
							   terms));

		for (size_t row = 0; row < batch->nr_rows; row++) {
			struct truth truth = rows[row];
			double real = NAN;
			bool same;

			truth.core = column->core;
			if (truth.values)
				real = evaluate_terms(terms, nr_terms, plain_leaf, &truth);
			if (column->reals)
				same = isnan(real) ? isnan(column->reals[row]) :
						     real == column->reals[row];
			else
				same = !truth.values ||
				       plain_sum(&truth, column->counter) == column->integers[row];
			ASSERT_TRUE(same)
				TH_LOG("%s, core %d, row %zu, on %s", column->name, column->core,
				       row, hwcpc_view_display_name(rows->capture->view));
		}
	}
}

enum kind { BUSY, SPARSE, NEAR_32_BITS, ZERO, FAILED, WIDE, NR_KINDS };

static uint64_t random_value(struct capture *capture, enum kind kind)
{
	uint64_t bits = capture_random(capture);

	switch (kind) {
	case BUSY:
		return bits >> (44 + bits % 16);
	case SPARSE:
		return bits % 8 ? 0 : bits >> 62;
	case NEAR_32_BITS:
		return UINT32_MAX - bits % 4;
	case WIDE:
		return bits >> 15;
	default:
		return 0;
	}
}

/* Only the second batch has 64-bit values, since one such row changes how a batch converts. */
static void write_samples(struct capture *capture, struct truth *rows, uint64_t *dumps)
{
	struct truth *total = &rows[NR_SAMPLES];
	uint64_t *sums = dumps + NR_SAMPLES * capture->nr_values;

	*total = (struct truth){ .capture = capture, .values = sums };
	memset(sums, 0, capture->nr_values * sizeof(*sums));
	for (size_t row = 0; row < NR_SAMPLES; row++, dumps += capture->nr_values) {
		enum kind kind = capture_random(capture) % (row / HWCPC_ROWS == 1 ? NR_KINDS : WIDE);
		uint64_t duration_ns = row % 10 ? capture_random(capture) >> 40 : 0;

		for (size_t i = 0; i < capture->nr_values; i++) {
			dumps[i] = random_value(capture, kind);
			capture->values[i] = dumps[i];
			sums[i] += dumps[i];
		}
		capture_add(capture, duration_ns, kind == FAILED ? HWCPC_SAMPLE_FAILED : 0, 0);
		rows[row] = (struct truth){
			.capture = capture,
			.values = kind == FAILED ? NULL : dumps,
			.duration_ns = duration_ns,
		};
		total->duration_ns += kind == FAILED ? 0 : duration_ns;
	}
	capture_finish(capture);
}

/* Takes some records off @span: from one to more than a batch. */
static struct hwcpc_span take_some(struct capture *capture, struct hwcpc_span *span)
{
	size_t count = 1 + capture_random(capture) % (capture_random(capture) % 2 ? 9 : NR_SAMPLES);
	struct hwcpc_span taken = *span;

	while (count-- && hwcpc_span_next(span))
		;
	taken.bytes -= span->bytes;
	return taken;
}

/*
 * Compares each sample and their total. Returns the number of columns. With a @seed, the values
 * are that seed's own and the batches have any size.
 */
static size_t compare_seeded(struct __test_metadata *_metadata, const struct hwcpc_loops *loops,
			     struct hwcpc_gpu_info gpu, const char *counters, bool every_slot,
			     unsigned int flags, uint64_t seed)
{
	static uint64_t dumps[(NR_SAMPLES + 1) * MAX_VALUES];
	struct truth rows[NR_SAMPLES + 1];
	const struct hwcpc_batch *batch;
	struct hwcpc_span rest = { 0 }, span, again;
	size_t done = 0, nr_columns;
	struct capture capture;

	capture_open(&capture, &gpu, counters, every_slot);
	capture.random += seed;
	write_samples(&capture, rows, dumps);
	must(hwcpc_decoder_open_loops(&capture.decoder, capture.reader, capture.selection, flags,
				      loops));
	batch = hwcpc_decoder_batch(capture.decoder);
	while (rest.bytes || must(hwcpc_reader_read(capture.reader, &rest, 0))) {
		span = seed ? take_some(&capture, &rest) : rest;
		rest.bytes = seed ? rest.bytes : 0;
		again = span;
		must(hwcpc_decoder_add(capture.decoder, &again));
		for (; must(hwcpc_decoder_decode(capture.decoder, &span)); done += batch->nr_rows)
			expect_batch(_metadata, batch, rows + done);
	}
	EXPECT_EQ((size_t)NR_SAMPLES, done);
	hwcpc_decoder_total(capture.decoder);
	EXPECT_EQ(1u, batch->nr_rows);
	EXPECT_EQ(0u, batch->flags[0] & HWCPC_SAMPLE_SATURATED);
	expect_batch(_metadata, batch, &rows[NR_SAMPLES]);
	nr_columns = batch->nr_columns;
	capture_close(&capture);
	return nr_columns;
}

#define compare(...) compare_seeded(__VA_ARGS__, 0)

TEST_F(loops, every_counter_of_every_product)
{
	const struct hwcpc_product *product;
	struct hwcpc_db *db;

	must(hwcpc_db_open(&db));
	for (size_t i = 0; (product = mali_product(db, i)); i++)
		EXPECT_LT(70u, compare(_metadata, self->loops,
				       capture_gpu(product->name, 1 + i * 7, 1 + i % 4), "*", i % 2,
				       0));
	hwcpc_db_close(db);
}

TEST_F(loops, each_core_of_a_sparse_mask)
{
	struct hwcpc_gpu_info rk3588 = capture_gpu("G610", 0x50005, 4);
	struct hwcpc_gpu_info spread = capture_gpu("G925", 0x8000000100000012, 2);

	EXPECT_LT(2 * 267u, compare(_metadata, self->loops, rk3588, "*", true,
				    HWCPC_DECODE_PER_CORE));
	EXPECT_LT(2 * 330u, compare(_metadata, self->loops, spread, "*", false,
				    HWCPC_DECODE_PER_CORE));
}

TEST_F(loops, the_largest_topology)
{
	struct hwcpc_gpu_info gpu = capture_gpu("G720", UINT64_MAX, HWCPC_MAX_INSTANCES);

	EXPECT_EQ(2u, compare(_metadata, self->loops, gpu, "CoreUtil,ExtBusRdBy", true, 0));
	EXPECT_EQ(65u, compare(_metadata, self->loops, gpu, "CoreUtil,ExtBusRdBy", false,
			       HWCPC_DECODE_PER_CORE));
}

/* A block whose counters do not fill its last vector borrows from what lies before it. */
TEST_F(loops, blocks_of_any_length)
{
	struct hwcpc_gpu_info gpu = capture_gpu("G57", 0xb, 2);
	char names[1024] = "", *end = names;

	for (unsigned int count = 1; count <= 2 * HWCPC_MAX_CHUNK_SLOTS + 1; count++) {
		end += sprintf(end, "core.%u,", 3 * count + 1);
		EXPECT_EQ(count, compare(_metadata, self->loops, gpu, names, false, 0));
		sprintf(end, "fe.9,memory.4,memory.63");
		EXPECT_EQ(3 * count + 3, compare(_metadata, self->loops, gpu, names, false,
						 HWCPC_DECODE_PER_CORE));
	}
}

#define PICK(random, list) ((list)[capture_random(random) % ARRAY_SIZE(list)])

/* Operands come again and again, so that the plan has much to share and to fold. */
static char *write_equation(char *out, struct capture *random, const char *const (*names)[4],
			    int depth)
{
	static const char *const numbers[] = {
		"0", "1", "2", "3", "100", "0.1", "0.25", "1e300", "1e-300", "9007199254740993",
		"TIME_SPAN", "GPU_CORES", "GPU_L2_SLICES", "GPU_BUS_BYTES",
	};
	static const char *const forms[][2] = {
		{ "(", "+" }, { "(", "-" }, { "(", "*" }, { "(", "/" }, { "(", "/" }, { "-(", "*" },
		{ "min(", "," }, { "max(", "," },
	};
	const char *const *form = PICK(random, forms);

	if (!depth || capture_random(random) % 5 == 0)
		return stpcpy(out, capture_random(random) % 2 ? PICK(random, *names) :
								PICK(random, numbers));
	out = write_equation(stpcpy(out, form[0]), random, names, depth - 1);
	out = write_equation(stpcpy(out, form[1]), random, names, depth - 1);
	return stpcpy(out, ")");
}

/* Some counters of @view, and metrics over some of its native ones. */
static void write_selection(char *out, struct capture *random, const struct hwcpc_view *view)
{
	const struct hwcpc_counter *counter;
	const char *names[4] = { "fe.4", "tiler.63", "memory.17", "core.5" };

	for (size_t i = 0; (counter = hwcpc_view_counter(view, i)); i++) {
		if (capture_random(random) % 32)
			continue;
		out = stpcpy(stpcpy(out, counter->machine_name), ",");
		if (!counter->equation)
			PICK(random, names) = counter->machine_name;
	}
	for (int i = 0; i < 8; i++)
		out = stpcpy(write_equation(out + sprintf(out, "metric_%d=", i), random, &names,
					    1 + i % 4), ",");
}

TEST_F(loops, random_gpus_selections_equations_and_batches)
{
	struct capture random = { 0 };
	size_t nr_products = 0;
	struct hwcpc_db *db;

	must(hwcpc_db_open(&db));
	while (mali_product(db, nr_products))
		nr_products++;
	for (uint64_t seed = 1; nr_products && seed <= 60; seed++) {
		const char *name = mali_product(db, capture_random(&random) % nr_products)->name;
		uint64_t cores = 0;
		struct hwcpc_gpu_info gpu;
		struct hwcpc_view *view;
		char counters[16384];

		for (uint64_t left = 1 + capture_random(&random) % 12; left; left--)
			cores |= 1ull << capture_random(&random) % HWCPC_MAX_INSTANCES;
		gpu = capture_gpu(name, cores, 1 + capture_random(&random) % 8);
		must(hwcpc_view_open_gpu(&view, db, &gpu));
		write_selection(counters, &random, view);
		hwcpc_view_close(view);
		EXPECT_LE(8u, compare_seeded(_metadata, self->loops, gpu, counters, seed % 3 == 0,
					     seed % 2 ? HWCPC_DECODE_PER_CORE : 0, seed));
	}
	EXPECT_LT(0u, nr_products);
	hwcpc_db_close(db);
}

TEST_F(loops, no_value_passes_through_min_and_max)
{
	const double left[HWCPC_ROWS] = { NAN, 1, 2, 5 }, right[HWCPC_ROWS] = { 1, NAN, 3, 4 };
	double low[HWCPC_ROWS], high[HWCPC_ROWS];
	const struct hwcpc_step steps[] = {
		{ HWCPC_OP_MIN, 1, left, right, low }, { HWCPC_OP_MAX, 1, left, right, high },
	};

	self->loops->run(steps, ARRAY_SIZE(steps), 4, false);
	EXPECT_TRUE(isnan(low[0]) && isnan(low[1]) && low[2] == 2 && low[3] == 4);
	EXPECT_TRUE(isnan(high[0]) && isnan(high[1]) && high[2] == 3 && high[3] == 5);
}

TEST_F(loops, borrowed_slots_do_not_saturate_a_total)
{
	const unsigned int own = self->loops->chunk_slots - 1;
	const uint32_t values[HWCPC_MAX_CHUNK_SLOTS] = { 1, 1, 1, 1, 1, 1, 1, 1 };
	const uint32_t *const rows[HWCPC_ROW_GROUP] = { values, values, values, values };
	const struct hwcpc_chunk chunk = { .stride = 1, .instances = 1, .skip = own };
	uint64_t totals[HWCPC_MAX_CHUNK_SLOTS] = { UINT64_MAX };

	totals[own] = UINT64_MAX - ARRAY_SIZE(rows);
	EXPECT_FALSE(self->loops->total(&chunk, 1, rows, ARRAY_SIZE(rows), totals));
	EXPECT_TRUE(self->loops->total(&chunk, 1, rows, ARRAY_SIZE(rows), totals));
	EXPECT_EQ(UINT64_MAX, totals[own]);
}

TEST_F(loops, records_of_any_size_are_summed)
{
	struct capture source = { 0 };
	uint32_t words[600];
	struct hwcpc_record *record = (void *)words;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = capture_random(&source);
	for (record->size = sizeof(*record); record->size <= sizeof(words); record->size += 8)
		ASSERT_EQ(hwcpc_word_sum(words, record->size), self->loops->check(record));
}

TEST_HARNESS_MAIN
