// SPDX-License-Identifier: MIT
/* Runs a plan over batches of samples, or over their total. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "decoder.h"
#include "error.h"
#include "plan.h"
#include "reader.h"

/* A total has these flags only if every sample has. */
#define UNANIMOUS_FLAGS	(HWCPC_SAMPLE_UNKNOWN | HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_OFF)

_Static_assert(HWCPC_ROWS <= 64, "rows are bits of a word");
_Static_assert(sizeof(struct hwcpc_sample_record) >= HWCPC_VALUES_LEAD, "loads stay in a record");

/* The samples of a batch. */
struct rows {
	/* 32-bit values. A row with none, or with wider ones, points at zeros. */
	const uint32_t *values[HWCPC_ROWS];
	const uint64_t *wide_values[HWCPC_ROWS];
	uint64_t begin_ns[HWCPC_ROWS];
	uint64_t end_ns[HWCPC_ROWS];
	uint64_t cycles[HWCPC_ROWS];
	uint32_t flags[HWCPC_ROWS];
	uint64_t wide;		/* a bit for each row that has @wide_values */
	uint64_t unknown;	/* and for each that is HWCPC_SAMPLE_UNKNOWN */
};

struct total {
	struct hwcpc_tally tally;
	uint64_t begin_ns;
	uint64_t end_ns;
	uint64_t cycles;
	bool overflow;
};

struct hwcpc_decoder {
	const struct hwcpc_loops *loops;
	struct hwcpc_plan plan;
	uint32_t layout_id;
	struct hwcpc_sample_shape shape;
	uint32_t *zeros;	/* HWCPC_MAX_CHUNK_SLOTS, then a sample's worth */
	struct rows rows;
	struct hwcpc_batch batch;
	const struct hwcpc_column **columns;
	struct total total;
	uint64_t *total_sums;
	struct hwcpc_tally last_tally;
};

static size_t nr_sums(const struct hwcpc_decoder *decoder)
{
	return decoder->plan.nr_chunks * decoder->loops->chunk_slots;
}

static int set_up(struct hwcpc_decoder *decoder, const struct hwcpc_reader *reader,
		  const struct hwcpc_selection *selection, unsigned int flags, uint32_t cpu_set)
{
	const unsigned int slots = decoder->loops->chunk_slots;
	const struct hwcpc_layout_record *layout;
	struct hwcpc_plan *plan = &decoder->plan;
	int ret = selection ? hwcpc_plan_compile(plan, reader, selection,
						 flags & HWCPC_DECODE_PER_CORE, slots) :
			      hwcpc_plan_compile_cpu(plan, reader, cpu_set, slots);

	if (ret)
		return ret;
	decoder->layout_id = selection ? HWCPC_LAYOUT_GPU : HWCPC_LAYOUT_CPU;
	layout = hwcpc_reader_layout(reader, decoder->layout_id);
	decoder->shape = hwcpc_layout_shape(layout);
	decoder->zeros = calloc(HWCPC_MAX_CHUNK_SLOTS + decoder->shape.nr_values, sizeof(uint32_t));
	decoder->columns = calloc(plan->nr_outputs + 1, sizeof(void *));
	decoder->total_sums = calloc(nr_sums(decoder) + 1, sizeof(uint64_t));
	if (!decoder->zeros || !decoder->columns || !decoder->total_sums)
		return hwcpc_fail(ENOMEM, "out of memory");
	for (size_t i = 0; i < plan->nr_outputs; i++)
		decoder->columns[i] = &plan->outputs[i].column;
	decoder->batch = (struct hwcpc_batch){
		.begin_ns = decoder->rows.begin_ns,
		.end_ns = decoder->rows.end_ns,
		.flags = decoder->rows.flags,
		.cycles = layout->nr_clocks ? decoder->rows.cycles : NULL,
		.nr_columns = plan->nr_outputs,
		.columns = decoder->columns,
	};
	return 0;
}

/* With no @selection, decodes @cpu_set. */
static int open_decoder(struct hwcpc_decoder **decoder, const struct hwcpc_reader *reader,
			const struct hwcpc_selection *selection, unsigned int flags,
			uint32_t cpu_set, const struct hwcpc_loops *loops)
{
	int ret;

	*decoder = NULL;
	if (flags & ~HWCPC_DECODE_PER_CORE)
		return hwcpc_fail(EINVAL, "unknown decoder flags %#x", flags);
	*decoder = calloc(1, sizeof(**decoder));
	if (!*decoder)
		return hwcpc_fail(ENOMEM, "out of memory");
	(*decoder)->loops = loops;
	ret = set_up(*decoder, reader, selection, flags, cpu_set);
	if (ret) {
		hwcpc_decoder_close(*decoder);
		*decoder = NULL;
		errno = -ret;
	}
	return ret;
}

int hwcpc_decoder_open_loops(struct hwcpc_decoder **decoder, const struct hwcpc_reader *reader,
			     const struct hwcpc_selection *selection, unsigned int flags,
			     const struct hwcpc_loops *loops)
{
	return open_decoder(decoder, reader, selection, flags, 0, loops);
}

int hwcpc_decoder_open_cpu(struct hwcpc_decoder **decoder, const struct hwcpc_reader *reader,
			   uint32_t set)
{
	return open_decoder(decoder, reader, NULL, 0, set, hwcpc_loops_best());
}

int hwcpc_decoder_open(struct hwcpc_decoder **decoder, const struct hwcpc_reader *reader,
		       const struct hwcpc_selection *selection, unsigned int flags)
{
	return hwcpc_decoder_open_loops(decoder, reader, selection, flags, hwcpc_loops_best());
}

void hwcpc_decoder_close(struct hwcpc_decoder *decoder)
{
	if (!decoder)
		return;
	hwcpc_plan_release(&decoder->plan);
	free(decoder->zeros);
	free((void *)decoder->columns);
	free(decoder->total_sums);
	free(decoder);
}

const struct hwcpc_batch *hwcpc_decoder_batch(const struct hwcpc_decoder *decoder)
{
	return &decoder->batch;
}

/* The rare samples: those with no values, or with 64-bit ones. Returns whether it is sound. */
static bool gather_other(const struct hwcpc_decoder *decoder, struct rows *rows, size_t row,
			 const struct hwcpc_sample_record *sample)
{
	if (sample->record.size < hwcpc_sample_bytes(&decoder->shape, sample->value_bytes))
		return false;
	rows->values[row] = decoder->zeros + HWCPC_MAX_CHUNK_SLOTS;
	if (sample->value_bytes == sizeof(uint64_t)) {
		rows->wide |= 1ull << row;
		rows->wide_values[row] = (const void *)((const char *)sample +
							decoder->shape.values_offset);
	}
	if (sample->flags & HWCPC_SAMPLE_UNKNOWN)
		rows->unknown |= 1ull << row;
	return true;
}

/* Takes a batch of samples off @span, and returns how many. */
static int gather(const struct hwcpc_decoder *decoder, struct hwcpc_span *span, struct rows *rows)
{
	const size_t usual_bytes = hwcpc_sample_bytes(&decoder->shape, sizeof(uint32_t));
	const size_t values_offset = decoder->shape.values_offset;
	/* With no clocks, some field is read in their place and never shown. */
	const size_t cycles_offset = decoder->batch.cycles ? sizeof(struct hwcpc_sample_record) : 0;
	const uint32_t layout_id = decoder->layout_id;
	struct hwcpc_span rest = *span;
	size_t count = 0;

	rows->wide = 0;
	rows->unknown = 0;
	while (count < HWCPC_ROWS && rest.bytes) {
		const struct hwcpc_sample_record *sample = (const void *)hwcpc_span_take(&rest);

		if (!sample)
			return hwcpc_fail(EINVAL, "the span does not hold whole records");
		if (sample->record.type != HWCPC_RECORD_SAMPLE ||
		    sample->record.source != layout_id)
			continue;
		if (sample->record.size >= usual_bytes && sample->value_bytes == sizeof(uint32_t))
			rows->values[count] = (const void *)((const char *)sample + values_offset);
		else if (sample->record.size < values_offset ||
			 !gather_other(decoder, rows, count, sample))
			return hwcpc_fail(EINVAL, "the span is not from the decoder's stream");
		rows->begin_ns[count] = sample->begin_ns;
		rows->end_ns[count] = sample->end_ns;
		rows->flags[count] = sample->flags;
		memcpy(&rows->cycles[count], (const char *)sample + cycles_offset, sizeof(uint64_t));
		count++;
	}
	*span = rest;
	for (size_t row = count; row % HWCPC_ROW_GROUP; row++)
		rows->values[row] = decoder->zeros + HWCPC_MAX_CHUNK_SLOTS;
	return (int)count;
}

/*
 * Adds a sample of 64-bit values to @sums, which lie @stride apart, and returns whether any
 * overflowed. A value needs 64 bits only after seconds of counting, so speed is of no use here.
 */
static bool add_wide(const struct hwcpc_decoder *decoder, const uint64_t *values, uint64_t *sums,
		     size_t stride)
{
	const unsigned int slots = decoder->loops->chunk_slots;
	const struct hwcpc_plan *plan = &decoder->plan;
	bool overflow = false;

	for (size_t i = 0; i < plan->nr_chunks; i++, sums += slots * stride) {
		const struct hwcpc_chunk *chunk = &plan->chunks[i];

		for (unsigned int slot = chunk->skip; slot < slots; slot++) {
			const uint64_t *value = values + (chunk->first + (ptrdiff_t)slot);

			for (size_t n = 0; n < chunk->instances; n++)
				overflow |= hwcpc_add_saturating(&sums[slot * stride],
								 value[n * chunk->stride]);
		}
	}
	return overflow;
}

static void scale(const struct hwcpc_scaling *scaling, size_t count, uint32_t *flags)
{
	const uint64_t *steps = scaling->steps, factor = scaling->scale;
	uint64_t *events = scaling->events;

	for (size_t row = 0; row < count; row++) {
		if (__builtin_mul_overflow(steps[row], factor, &events[row])) {
			events[row] = UINT64_MAX;
			flags[row] |= HWCPC_SAMPLE_SATURATED;
		}
	}
}

/* Makes the batch's values from the sums and durations of its rows. */
static void evaluate(struct hwcpc_decoder *decoder, size_t count, bool wide)
{
	const struct hwcpc_plan *plan = &decoder->plan;
	struct rows *rows = &decoder->rows;

	for (size_t i = 0; i < plan->nr_scalings; i++)
		scale(&plan->scalings[i], count, rows->flags);
	decoder->loops->run(plan->steps, plan->nr_steps, count, wide);
	for (uint64_t left = rows->unknown; left; left &= left - 1) {
		int row = __builtin_ctzll(left);

		rows->cycles[row] = 0;
		for (size_t i = 0; i < plan->nr_outputs; i++)
			if (plan->outputs[i].column.reals)
				((double *)plan->outputs[i].column.reals)[row] = NAN;
	}
	decoder->batch.nr_rows = count;
}

int hwcpc_decoder_decode(struct hwcpc_decoder *decoder, struct hwcpc_span *span)
{
	const struct hwcpc_plan *plan = &decoder->plan;
	struct rows *rows = &decoder->rows;
	int count = gather(decoder, span, rows);
	uint64_t longest = 0;

	decoder->batch.nr_rows = 0;
	if (count <= 0)
		return count;
	decoder->loops->sum(plan->chunks, plan->nr_chunks, rows->values, count, plan->sums);
	for (uint64_t left = rows->wide; left; left &= left - 1) {
		int row = __builtin_ctzll(left);

		if (add_wide(decoder, rows->wide_values[row], plan->sums + row, HWCPC_COLUMN_STRIDE))
			rows->flags[row] |= HWCPC_SAMPLE_SATURATED;
	}
	for (int row = 0; row < count; row++) {
		plan->durations[row] = rows->end_ns[row] - rows->begin_ns[row];
		longest |= plan->durations[row];
	}
	evaluate(decoder, count, rows->wide || longest >> 52);
	return count;
}

static void add_rows(struct hwcpc_decoder *decoder, const struct rows *rows, size_t count)
{
	const struct hwcpc_plan *plan = &decoder->plan;
	struct total *total = &decoder->total;

	total->overflow |= decoder->loops->total(plan->chunks, plan->nr_chunks, rows->values, count,
						 decoder->total_sums);
	for (uint64_t left = rows->wide; left; left &= left - 1)
		total->overflow |= add_wide(decoder, rows->wide_values[__builtin_ctzll(left)],
					    decoder->total_sums, 1);
	if (!total->tally.samples)
		total->begin_ns = rows->begin_ns[0];
	total->end_ns = rows->end_ns[count - 1];
	total->tally.samples += count;
	for (size_t row = 0; row < count; row++) {
		for (uint32_t flags = rows->flags[row]; flags; flags &= flags - 1)
			total->tally.flagged[__builtin_ctz(flags)]++;
		if (rows->flags[row] & HWCPC_SAMPLE_UNKNOWN)
			continue;
		total->tally.known_ns += rows->end_ns[row] - rows->begin_ns[row];
		if (decoder->batch.cycles)
			total->overflow |= hwcpc_add_saturating(&total->cycles, rows->cycles[row]);
	}
}

int hwcpc_decoder_add(struct hwcpc_decoder *decoder, struct hwcpc_span *span)
{
	struct rows rows;
	int count;

	while ((count = gather(decoder, span, &rows)) > 0)
		add_rows(decoder, &rows, count);
	return count;
}

static uint32_t total_flags(const struct total *total)
{
	uint32_t flags = total->overflow ? HWCPC_SAMPLE_SATURATED : 0;

	if (!total->tally.samples)
		return HWCPC_SAMPLE_UNKNOWN;
	for (unsigned int bit = 0; bit < 32; bit++)
		if (total->tally.flagged[bit] >=
		    (UNANIMOUS_FLAGS & 1u << bit ? total->tally.samples : 1))
			flags |= 1u << bit;
	return flags;
}

const struct hwcpc_tally *hwcpc_decoder_total(struct hwcpc_decoder *decoder)
{
	struct total *total = &decoder->total;
	struct rows *rows = &decoder->rows;

	for (size_t i = 0; i < nr_sums(decoder); i++) {
		decoder->plan.sums[i * HWCPC_COLUMN_STRIDE] = decoder->total_sums[i];
		decoder->total_sums[i] = 0;
	}
	decoder->plan.durations[0] = total->tally.known_ns;
	rows->begin_ns[0] = total->begin_ns;
	rows->end_ns[0] = total->end_ns;
	rows->cycles[0] = total->cycles;
	rows->flags[0] = total_flags(total);
	rows->unknown = rows->flags[0] & HWCPC_SAMPLE_UNKNOWN ? 1 : 0;
	evaluate(decoder, 1, true);

	decoder->last_tally = total->tally;
	*total = (struct total){ .begin_ns = total->end_ns, .end_ns = total->end_ns };
	return &decoder->last_tally;
}

size_t hwcpc_decoder_nr_words(const struct hwcpc_decoder *decoder)
{
	return HWCPC_WORD_SUMS + nr_sums(decoder);
}

void hwcpc_decoder_drain(struct hwcpc_decoder *decoder, uint64_t *words)
{
	uint64_t *sums = decoder->total_sums, *flagged = words + HWCPC_WORD_FLAGGED;
	struct total *total = &decoder->total;
	size_t count = nr_sums(decoder);
	uint64_t wraps = total->overflow;

	words[HWCPC_WORD_SAMPLES] += total->tally.samples;
	words[HWCPC_WORD_KNOWN_NS] += total->tally.known_ns;
	wraps += __builtin_add_overflow(words[HWCPC_WORD_CYCLES], total->cycles,
					&words[HWCPC_WORD_CYCLES]);
	for (unsigned int bit = 0; bit < 32; bit++)
		flagged[bit] += total->tally.flagged[bit];
	words += HWCPC_WORD_SUMS;
	for (size_t i = 0; i < count; i++) {
		words[i] += sums[i];
		wraps += words[i] < sums[i];
	}
	flagged[__builtin_ctz(HWCPC_SAMPLE_SATURATED)] += wraps != 0;
	memset(sums, 0, count * sizeof(*sums));
	*total = (struct total){ 0 };
}

const struct hwcpc_batch *hwcpc_decoder_evaluate(struct hwcpc_decoder *decoder,
						 const uint64_t *words, uint32_t mask)
{
	struct total *total = &decoder->total;

	total->tally.samples = words[HWCPC_WORD_SAMPLES];
	total->tally.known_ns = words[HWCPC_WORD_KNOWN_NS];
	total->cycles = words[HWCPC_WORD_CYCLES];
	memcpy(total->tally.flagged, words + HWCPC_WORD_FLAGGED, sizeof(total->tally.flagged));
	memcpy(decoder->total_sums, words + HWCPC_WORD_SUMS, nr_sums(decoder) * sizeof(*words));
	hwcpc_decoder_total(decoder);
	decoder->rows.flags[0] &= mask;
	return &decoder->batch;
}
