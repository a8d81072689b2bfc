// SPDX-License-Identifier: MIT
/* A list of counters and metrics is refused whole, or prints and decodes as it parsed. */
#include <math.h>

#include "evaluate.h"
#include "fuzz.h"
#include "reader.h"
#include "selection.h"
#include "view.h"

struct row {
	const struct fuzz_sample *source;
	const struct hwcpc_sample_record *sample;
};

static double count_of(const struct row *row, const struct hwcpc_counter *native)
{
	const struct hwcpc_layout_record *layout = hwcpc_reader_layout(row->source->reader,
								       HWCPC_LAYOUT_GPU);
	const void *values = (const uint64_t *)(row->sample + 1) + layout->nr_clocks;
	struct hwcpc_place place;
	uint64_t sum = 0;

	require(hwcpc_layout_find(layout, native->id, &place));
	for (int i = 0; i < __builtin_popcountll(place.block->instance_mask); i++) {
		size_t at = place.first_value + i * place.block->nr_countables + place.index;

		if (row->sample->value_bytes == sizeof(uint32_t))
			sum += ((const uint32_t *)values)[at];
		else if (row->sample->value_bytes)
			sum += ((const uint64_t *)values)[at];
	}
	return (double)sum * native->scale;
}

static double leaf(const struct hwcpc_term *term, const void *context)
{
	const struct row *row = context;
	const struct hwcpc_gpu_info *gpu = hwcpc_reader_gpu(row->source->reader);
	struct hwcpc_facts facts = { .size = sizeof(facts) };

	if (term->op == HWCPC_OP_NATIVE)
		return count_of(row, term->native);
	hwcpc_view_facts(row->source->view, gpu, &facts);
	switch (term->constant) {
	case HWCPC_CONSTANT_SECONDS:
		return (double)(row->sample->end_ns - row->sample->begin_ns) / 1e9;
	case HWCPC_CONSTANT_CORES:
		return facts.cores;
	case HWCPC_CONSTANT_L2_SLICES:
		return facts.l2_slices ? facts.l2_slices : NAN;
	case HWCPC_CONSTANT_BUS_BYTES:
		return facts.bus_bits / 8.0;
	case HWCPC_CONSTANT_MAX_HZ:
		return 1e3 * gpu->max_khz;
	default:
		return NAN;
	}
}

static void check_values(const struct fuzz_sample *source, const struct hwcpc_column *column,
			 const struct hwcpc_term *terms, int nr_terms)
{
	struct hwcpc_span rest = source->records;
	struct row row = { .source = source };
	const double *real = column->reals;

	while ((row.sample = (const void *)hwcpc_span_next(&rest))) {
		double plain = NAN;

		if (row.sample->record.type != HWCPC_RECORD_SAMPLE)
			continue;
		if (!(row.sample->flags & HWCPC_SAMPLE_UNKNOWN))
			plain = evaluate_terms(terms, nr_terms, leaf, &row);
		require(isnan(plain) ? isnan(*real) : plain == *real);
		real++;
	}
}

/* The formula of a metric that names an earlier one is not a view's to give. */
static void check_formula(const struct hwcpc_view *view, const struct hwcpc_counter *counter)
{
	static struct hwcpc_term terms[HWCPC_MAX_TERMS], read_back[HWCPC_MAX_TERMS];
	static char text[HWCPC_MAX_EQUATION_BYTES + 1];
	const struct hwcpc_counter printed = { .machine_name = "printed", .equation = text };
	int length = hwcpc_view_formula(view, counter, text, sizeof(text)), count, again;

	if (refused(length) || length >= (int)sizeof(text))
		return;
	count = hwcpc_equation_resolve(view, counter, terms);
	again = hwcpc_equation_resolve(view, &printed, read_back);
	/* A sign is printed as a subtraction in brackets, which nests deeper. */
	if (again == -E2BIG)
		return;
	require(again == count);
	for (int i = 0; i < count; i++) {
		const struct hwcpc_term *a = &terms[i], *b = &read_back[i];

		require(a->op == b->op);
		require(a->op != HWCPC_OP_LITERAL || a->literal == b->literal);
		require(a->op != HWCPC_OP_CONSTANT || a->constant == b->constant);
		require(a->op != HWCPC_OP_NATIVE || a->native == b->native);
	}
}

static void check_decoding(const struct fuzz_sample *source,
			   const struct hwcpc_selection *selection)
{
	static struct hwcpc_term terms[HWCPC_MAX_TERMS];
	struct hwcpc_span records = source->records;
	const struct hwcpc_selected *entry;
	const struct hwcpc_batch *batch;
	struct hwcpc_decoder *decoder;
	int ret = hwcpc_decoder_open(&decoder, source->reader, selection, 0);

	if (refused(ret)) {
		require(ret == -ENOENT);
		return;
	}
	require(hwcpc_decoder_decode(decoder, &records) > 0);
	batch = hwcpc_decoder_batch(decoder);
	for (size_t i = 0; (entry = hwcpc_selection_entry(selection, i)); i++)
		if (entry->metric)
			check_values(source, batch->columns[i], terms,
				     hwcpc_selection_resolve(selection, entry, terms));
	hwcpc_decoder_close(decoder);
}

/* A capture keeps this text, and its reader must get the same columns from it. */
static void check_note(const struct hwcpc_selection *selection)
{
	char *text = must(hwcpc_selection_text(selection)), *again;
	struct hwcpc_selection *copy;

	require(!hwcpc_selection_open(&copy, hwcpc_selection_view(selection)));
	require(!hwcpc_selection_add(copy, text));
	again = must(hwcpc_selection_text(copy));
	require(!strcmp(text, again));
	hwcpc_selection_close(copy);
	free(again);
	free(text);
}

static void run(const char *input, size_t bytes, uint32_t variant)
{
	/* The first character chooses the vendor, so that a mutation seldom changes it. */
	const struct fuzz_sample *source = &fuzz_samples[*input == ' '];
	const struct hwcpc_selected *entry;
	struct hwcpc_selection *selection;

	require(!hwcpc_selection_open(&selection, source->view));
	if (refused(hwcpc_selection_add(selection, input))) {
		require(!hwcpc_selection_counter(selection, 0));
	} else if (variant % 4 == 0) {
		check_note(selection);
	} else if (variant % 4 == 1) {
		for (size_t i = 0; (entry = hwcpc_selection_entry(selection, i)); i++)
			if (entry->metric)
				check_formula(source->view, entry->counter);
	} else {
		check_decoding(source, selection);
	}
	hwcpc_selection_close(selection);
	hwcpc_view_free_positions(source->view);
}

const struct fuzz_harness fuzz_harness = { FUZZ_EQUATION, 4, fuzz_open_samples, run };
