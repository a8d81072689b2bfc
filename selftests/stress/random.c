// SPDX-License-Identifier: MIT
/* The seed fixes each choice. It cannot fix how the processes interleave. */
#include "stress.h"

static _Thread_local unsigned short state[3];

void random_seed(uint64_t seed)
{
	seed ^= seed >> 48;
	memcpy(state, &seed, sizeof(state));
	/* Seeds that are close together begin alike. */
	random_bits();
}

uint64_t random_bits(void)
{
	uint64_t high = jrand48(state);

	return high << 32 | (uint32_t)jrand48(state);
}

uint32_t random_below(uint32_t limit)
{
	return (random_bits() >> 32) * limit >> 32;
}

void random_fill(void *to, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++)
		((volatile uint8_t *)to)[i] = random_below(256);
}

/* Short naps are as likely as long ones, so as to suit machines of any speed. */
void random_nap(uint32_t most_us)
{
	usleep(random_below(most_us >> random_below(8)));
}

unsigned int random_member(uint32_t mask)
{
	for (uint32_t skipped = random_below(__builtin_popcount(mask)); skipped; skipped--)
		mask &= mask - 1;
	return __builtin_ctz(mask);
}
