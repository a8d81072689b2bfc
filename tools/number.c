// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "number.h"

#define TEN_TO_8	100000000u
#define ASCII_ZEROS	0x3030303030303030ull
#define FRACTION_BITS	52
#define EXPONENT_BIAS	(1023 + FRACTION_BITS)
/* Between these, a double has a fraction and fits the arithmetic of shortest_digits(). */
#define LEAST_FAST	0x1p-33
#define LEAST_WHOLE	0x1p52

/* The eight digits of @value, a byte each, with the first in the lowest. */
static inline uint64_t spread_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007full;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000full;

	return tens | (twos - 10 * tens) << 8;
}

static inline void put_digits(char *out, uint64_t digits)
{
	digits |= ASCII_ZEROS;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	digits = __builtin_bswap64(digits);
#endif
	memcpy(out, &digits, sizeof(digits));
}

/* Writes a value below 10^8 with no branch, as lengths cannot be predicted. */
static inline char *put_short(char *out, uint32_t value)
{
	uint64_t digits = spread_digits(value);
	unsigned int zeros = __builtin_ctzll(digits | 1ull << 56) / 8;

	put_digits(out, digits >> 8 * zeros);
	return out + 8 - zeros;
}

char *number_integer(char *out, uint64_t value)
{
	if (value < TEN_TO_8)
		return put_short(out, value);
	out = number_integer(out, value / TEN_TO_8);
	put_digits(out, spread_digits(value % TEN_TO_8));
	return out + 8;
}

/* The upper half of a 128-bit product, a type that 32-bit machines lack. */
static inline uint64_t multiply_high(uint64_t a, uint64_t b)
{
	uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
	uint64_t middle = a1 * b0 + (a0 * b0 >> 32);

	return a1 * b1 + (middle >> 32) + ((a0 * b1 + (uint32_t)middle) >> 32);
}

/*
 * Returns the integer that, with @decimals of its digits after the point, reads back as @value.
 *
 * @value is scaled, exactly, by the power of ten that makes the gap between doubles at least 1 and
 * less than 10. Within half a gap of it lies at most one multiple of ten, which is then the
 * shortest answer. Failing that, the nearest integer is.
 */
static uint64_t shortest_digits(double value, unsigned int *decimals)
{
	static const uint64_t powers_of_five[] = {
		1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125,
		244140625, 1220703125, 6103515625, 30517578125, 152587890625, 762939453125,
		3814697265625, 19073486328125, 95367431640625, 476837158203125, 2384185791015625,
		11920928955078125, 59604644775390625, 298023223876953125, 1490116119384765625,
	};
	uint64_t bits, mantissa, gap, low, whole, fraction, one, below, reach;
	unsigned int halvings, shift;

	memcpy(&bits, &value, sizeof(bits));
	mantissa = (bits & ((1ull << FRACTION_BITS) - 1)) | 1ull << FRACTION_BITS;
	halvings = EXPONENT_BIAS - (bits >> FRACTION_BITS);
	*decimals = (halvings * 1233 >> 12) + 1;	/* 1233 / 4096 is log10(2) */

	/* Distances are in units of 2^-shift. */
	shift = halvings - *decimals;
	one = 1ull << shift;
	gap = powers_of_five[*decimals];
	low = mantissa * gap;
	whole = multiply_high(mantissa, gap) << 1 << (63 - shift) | low >> shift;
	fraction = low & (one - 1);

	/* The double before a power of two is half as far away. */
	reach = mantissa == 1ull << FRACTION_BITS ? gap / 4 : gap / 2;
	below = whole % 10 * one + fraction;
	if (below <= reach)
		return whole - whole % 10;
	if (10 * one - below <= gap / 2)
		return whole - whole % 10 + 10;
	return whole + (2 * fraction + whole % 2 > one || fraction > reach);
}

static char *put_rare_real(char *out, double value)
{
	for (int digits = 15;; digits++) {
		int length = snprintf(out, NUMBER_BYTES - 1, "%.*g", digits, value);

		if (digits == 17 || strtod(out, NULL) == value)
			return out + length;
	}
}

char *number_real(char *out, double value)
{
	unsigned int decimals, length;
	uint64_t digits;
	char *end;

	*out = '-';
	out += value < 0;
	value = fabs(value);
	if (value < 0x1p63 && value == (double)(int64_t)value)
		return number_integer(out, (int64_t)value);
	if (value < LEAST_FAST || value >= LEAST_WHOLE)
		return put_rare_real(out, value);

	/* There are 16 or 17 digits, some of them after the point. */
	digits = shortest_digits(value, &decimals);
	length = digits >= (uint64_t)TEN_TO_8 * TEN_TO_8 ? 17 : 16;
	if (decimals >= length) {
		memset(out, '0', 16);
		out[1] = '.';
		end = number_integer(out + 2 + decimals - length, digits);
	} else {
		/* Writing the whole part over the digits leaves a place for the point. */
		char *point = out + length - decimals;
		uint64_t kept;

		end = number_integer(out + 1, digits);
		memcpy(&kept, point + 1, sizeof(kept));
		number_integer(out, (int64_t)value);
		memcpy(point + 1, &kept, sizeof(kept));
		*point = '.';
	}
	while (end[-1] == '0')
		end--;
	return end;
}
