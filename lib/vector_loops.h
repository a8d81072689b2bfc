/* SPDX-License-Identifier: MIT */
/*
 * The loops of vector.h, for any vector width. The file that includes this one defines
 * VECTOR_BYTES, the functions' attribute VECTOR_TARGET, and the table's name VECTOR_LOOPS.
 */
#include "vector.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "streams are read in place");

#define LANES		(VECTOR_BYTES / 8)
#define SLOTS		(VECTOR_BYTES / 4)
#define INLINE		static inline __attribute__((always_inline)) VECTOR_TARGET

/* Vectors of a sample's values may lie at any multiple of 4 bytes. */
#define VECTOR		__attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias))
typedef uint32_t words VECTOR;
typedef uint64_t integers VECTOR;
typedef double reals VECTOR;

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (integers) { __VA_ARGS__ })
#endif

static VECTOR_TARGET uint32_t check(const struct hwcpc_record *record)
{
	/* From position n on, a mask for the last n bytes of a vector. */
	static const uint32_t last_bytes[2 * SLOTS] = { [SLOTS ... 2 * SLOTS - 1] = ~0u };
	const words *next = (const void *)record;
	size_t bytes = record->size;
	uint32_t result = 0;
	words sum;

	if (bytes < VECTOR_BYTES) {
		for (size_t i = 0; i < bytes / 4; i++)
			result += ((const uint32_t *)record)[i];
		return result;
	}
	sum = *(const words *)((const char *)record + bytes - VECTOR_BYTES) &
	      *(const words *)((const char *)last_bytes + bytes % VECTOR_BYTES);
	for (size_t n = bytes / VECTOR_BYTES / 16; n; n--, next += 16) {
		words part = next[0] + next[8];

#pragma GCC unroll 8
		for (int i = 1; i < 8; i++)
			part += next[i] + next[i + 8];
		sum += part;
	}
#pragma GCC unroll 8
	for (size_t n = 8; n; n /= 2) {
		if (!(bytes & n * VECTOR_BYTES))
			continue;
#pragma GCC unroll 8
		for (size_t i = 0; i < n; i++)
			sum += *next++;
	}
	for (int i = 0; i < SLOTS; i++)
		result += sum[i];
	return result;
}

/*
 * Sums of pairs of 32-bit values, with no widening: @pairs adds each pair as one 64-bit number,
 * and @odd its upper value alone, which leaves the lower one's sum as their difference.
 */
struct pair_sums {
	integers pairs;
	integers odd;
};

INLINE void add_pairs(struct pair_sums *sums, const uint32_t *values)
{
	integers pairs = *(const integers *)values;

	sums->pairs += pairs;
	sums->odd += pairs >> 32;
}

INLINE integers even_sums(const struct pair_sums *sums)
{
	return sums->pairs - (sums->odd << 32);
}

/* Turns a vector for each row into one for each lane, and stores those in every other column. */
INLINE void store_transposed(const integers row[LANES], uint64_t *columns)
{
#if LANES == 4
	integers a = SHUFFLE(row[0], row[1], 0, 4, 2, 6), b = SHUFFLE(row[0], row[1], 1, 5, 3, 7);
	integers c = SHUFFLE(row[2], row[3], 0, 4, 2, 6), d = SHUFFLE(row[2], row[3], 1, 5, 3, 7);
	integers lane[] = { SHUFFLE(a, c, 0, 1, 4, 5), SHUFFLE(b, d, 0, 1, 4, 5),
			    SHUFFLE(a, c, 2, 3, 6, 7), SHUFFLE(b, d, 2, 3, 6, 7) };
#else
	integers lane[] = { SHUFFLE(row[0], row[1], 0, 2), SHUFFLE(row[0], row[1], 1, 3) };
#endif

#pragma GCC unroll 8
	for (size_t i = 0; i < LANES; i++)
		*(integers *)(columns + 2 * i * HWCPC_COLUMN_STRIDE) = lane[i];
}

INLINE void sum_chunk(const struct hwcpc_chunk *chunk, const uint32_t *const *row,
		      uint64_t *columns)
{
	struct pair_sums sums[HWCPC_ROW_GROUP];
	integers even[HWCPC_ROW_GROUP], odd[HWCPC_ROW_GROUP];
	ptrdiff_t at = chunk->first;

#pragma GCC unroll 8
	for (int i = 0; i < HWCPC_ROW_GROUP; i++) {
		sums[i].pairs = sums[i].odd = (integers){ 0 };
		add_pairs(&sums[i], row[i] + at);
	}
	for (unsigned int left = chunk->instances - 1; left; left--) {
		at += (ptrdiff_t)chunk->stride;
#pragma GCC unroll 8
		for (int i = 0; i < HWCPC_ROW_GROUP; i++)
			add_pairs(&sums[i], row[i] + at);
	}
#pragma GCC unroll 8
	for (int i = 0; i < HWCPC_ROW_GROUP; i++) {
		even[i] = even_sums(&sums[i]);
		odd[i] = sums[i].odd;
	}
#pragma GCC unroll 8
	for (int i = 0; i < HWCPC_ROW_GROUP; i += LANES) {
		store_transposed(even + i, columns + i);
		store_transposed(odd + i, columns + i + HWCPC_COLUMN_STRIDE);
	}
}

static VECTOR_TARGET void sum(const struct hwcpc_chunk *chunks, size_t nr_chunks,
			      const uint32_t *const *rows, size_t nr_rows, uint64_t *columns)
{
	for (size_t first = 0; first < nr_rows; first += HWCPC_ROW_GROUP) {
		const uint32_t *row[] = { rows[first], rows[first + 1], rows[first + 2],
					  rows[first + 3] };

		for (size_t i = 0; i < nr_chunks; i++)
			sum_chunk(&chunks[i], row,
				  columns + first + i * SLOTS * HWCPC_COLUMN_STRIDE);
	}
}

static VECTOR_TARGET bool total(const struct hwcpc_chunk *chunks, size_t nr_chunks,
				const uint32_t *const *rows, size_t nr_rows, uint64_t *totals)
{
	bool overflow = false;

	for (const struct hwcpc_chunk *chunk = chunks; chunk < chunks + nr_chunks; chunk++) {
		struct pair_sums sums = { 0 };
		integers even;

		for (size_t first = 0; first < nr_rows; first += HWCPC_ROW_GROUP) {
			ptrdiff_t at = chunk->first;

			for (unsigned int left = chunk->instances; left; left--) {
#pragma GCC unroll 8
				for (size_t i = 0; i < HWCPC_ROW_GROUP; i++)
					add_pairs(&sums, rows[first + i] + at);
				at += (ptrdiff_t)chunk->stride;
			}
		}
		even = even_sums(&sums);
		for (unsigned int slot = chunk->skip; slot < SLOTS; slot++)
			overflow |= hwcpc_add_saturating(&totals[slot], slot % 2 ? sums.odd[slot / 2] :
										   even[slot / 2]);
		totals += SLOTS;
	}
	return overflow;
}

/* All ones is a NaN, so a comparison's result makes "no value" of the lanes where it holds. */
INLINE reals no_value_if(integers condition, reals value)
{
	return (reals)((integers)value | condition);
}

/* A NaN in @right fails the comparison and so is chosen; one in @left has to be looked for. */
INLINE reals choose(integers left_wins, reals left, reals right)
{
	integers chosen = (left_wins & (integers)left) | (~left_wins & (integers)right);

	/* NOLINTNEXTLINE(misc-redundant-expression) */
	return no_value_if((integers)(left != left), (reals)chosen);
}

/* An integer below 2^52 in the mantissa of 2^52 is their sum. x86 has no vector conversion. */
INLINE reals narrow_to_reals(integers value)
{
	return (reals)(value | 0x4330000000000000) - 0x1p52;
}

/* Evaluates @expression, of the vectors a and b, down the columns of a step. */
#define FOR_ROWS(expression)								\
	do {										\
		size_t at = 0;								\
											\
		do {									\
			_Pragma("GCC unroll 8")						\
			for (size_t i = 0; i < 16 / LANES; i++, at++) {			\
				reals a = left[at], b __attribute__((unused)) = right[at]; \
											\
				result[at] = (expression);				\
			}								\
		} while (at < nr_vectors);						\
	} while (0)

static VECTOR_TARGET void run(const struct hwcpc_step *steps, size_t nr_steps, size_t nr_rows,
			      bool wide)
{
	size_t nr_vectors = (nr_rows + LANES - 1) / LANES;

	for (const struct hwcpc_step *step = steps; step < steps + nr_steps; step++) {
		const reals *left = step->left, *right = step->right;
		reals *result = (reals *)step->result;
		double factor = step->factor;

		switch (step->op) {
		case HWCPC_OP_ADD:
			FOR_ROWS(a + b);
			break;
		case HWCPC_OP_SUB:
			FOR_ROWS(a - b);
			break;
		case HWCPC_OP_MUL:
			FOR_ROWS(a * b);
			break;
		case HWCPC_OP_DIV:
			FOR_ROWS(no_value_if((integers)(b == 0), a / b * factor));
			break;
		case HWCPC_OP_MIN:
			FOR_ROWS(choose((integers)(a < b), a, b));
			break;
		case HWCPC_OP_MAX:
			FOR_ROWS(choose((integers)(a > b), a, b));
			break;
		default:
			if (wide)
				FOR_ROWS(__builtin_convertvector((integers)a, reals));
			else
				FOR_ROWS(narrow_to_reals((integers)a));
		}
	}
}

const struct hwcpc_loops VECTOR_LOOPS = {
	.chunk_slots = SLOTS,
	.check = check,
	.sum = sum,
	.total = total,
	.run = run,
};
