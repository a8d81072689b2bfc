// SPDX-License-Identifier: MIT
/* libFuzzer's entry points. */
#include "fuzz.h"

static uint32_t nr_variants;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *fewer = getenv("FUZZ_VARIANTS");

	nr_variants = fewer ? strtoul(fewer, NULL, 10) : fuzz_harness.nr_variants;
	require(nr_variants);
	unsetenv("HWCPC_DB");
	fuzz_harness.set_up();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	uint64_t hash = bytes;

	for (size_t at = 0; at < bytes; at += sizeof(hash)) {
		uint64_t word = 0;

		if (bytes - at >= sizeof(word))
			memcpy(&word, data + at, sizeof(word));
		else
			memcpy(&word, data + at, bytes - at);
		hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
	}
	fuzz_run(data, bytes, (hash >> 32) % nr_variants);
	return 0;
}

size_t fuzz_splice(uint8_t *data, size_t bytes, size_t room, size_t at, size_t old_bytes,
		   const void *text, size_t new_bytes)
{
	if (bytes - old_bytes + new_bytes > room)
		return bytes;
	memmove(data + at + new_bytes, data + at + old_bytes, bytes - at - old_bytes);
	memcpy(data + at, text, new_bytes);
	return bytes - old_bytes + new_bytes;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t room, unsigned int seed)
{
	if (fuzz_harness.syntax == FUZZ_CAPTURE && rand_r(&seed) % 16)
		return fuzz_mutate_capture(data, bytes, room, seed);
	if (fuzz_harness.syntax == FUZZ_JSON && rand_r(&seed) % 4)
		return fuzz_mutate_json(data, bytes, room, seed);
	if (fuzz_harness.syntax == FUZZ_EQUATION && rand_r(&seed) % 2)
		return fuzz_mutate_equation(data, bytes, room, seed);
	return LLVMFuzzerMutate(data, bytes, room);
}
