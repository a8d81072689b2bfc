/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_DECODER_H
#define HWCPC_DECODER_H

#include "vector.h"

/* hwcpc_decoder_open(), with this build of the loops. */
int hwcpc_decoder_open_loops(struct hwcpc_decoder **decoder, const struct hwcpc_reader *reader,
			     const struct hwcpc_selection *selection, unsigned int flags,
			     const struct hwcpc_loops *loops);

/* A total as plain words, which can be added and subtracted. */
enum {
	HWCPC_WORD_SAMPLES,
	HWCPC_WORD_KNOWN_NS,
	HWCPC_WORD_CYCLES,
	HWCPC_WORD_FLAGGED,
	HWCPC_WORD_SUMS = HWCPC_WORD_FLAGGED + 32,
};

size_t hwcpc_decoder_nr_words(const struct hwcpc_decoder *decoder);

/* Moves the running total into @words, which wrap. A sample counts as saturated if one does. */
void hwcpc_decoder_drain(struct hwcpc_decoder *decoder, uint64_t *words);

/* Evaluates @words in place of the running total, and keeps only the flags in @mask. */
const struct hwcpc_batch *hwcpc_decoder_evaluate(struct hwcpc_decoder *decoder,
						 const uint64_t *words, uint32_t mask);

#endif
