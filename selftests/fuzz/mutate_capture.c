// SPDX-License-Identifier: MIT
/* Changes one record of a capture, and then mends its check words and its chain of times. */
#include "fuzz.h"
#include "reader_stream.h"
#include "source/record.h"

#define MAX_RECORDS	256
#define MAX_BYTES	4096

static size_t list_records(uint8_t *data, size_t bytes, struct hwcpc_record **records)
{
	size_t count = 0, at = sizeof(struct hwcpc_stream_header);

	while (count < MAX_RECORDS && at + sizeof(**records) <= bytes) {
		struct hwcpc_record *record = (void *)(data + at);

		if (record->size % 8 || record->size < sizeof(*record) ||
		    record->size > bytes - at || record->size > MAX_BYTES)
			break;
		records[count++] = record;
		at += record->size;
	}
	return count;
}

/* Each sample keeps its length. */
static void mend(uint8_t *data, size_t bytes, bool times)
{
	struct hwcpc_record *records[MAX_RECORDS];
	size_t count = list_records(data, bytes, records);
	uint64_t next_ns[HWCPC_MAX_LAYOUTS] = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct hwcpc_record *record = records[i];
		struct hwcpc_sample_record *sample = (void *)record;
		uint32_t type = times && record->size >= sizeof(*sample) ? record->type : 0;
		uint64_t *next = &next_ns[record->source % HWCPC_MAX_LAYOUTS];

		if (type == HWCPC_RECORD_START)
			next_ns[HWCPC_LAYOUT_GPU] = ((struct hwcpc_start_record *)record)->start_ns;
		if (type == HWCPC_RECORD_SUMMARY)
			((struct hwcpc_summary_record *)record)->end_ns = next_ns[HWCPC_LAYOUT_GPU];
		if (type == HWCPC_RECORD_SAMPLE && *next) {
			sample->end_ns += *next - sample->begin_ns;
			sample->begin_ns = *next;
		}
		if (type == HWCPC_RECORD_SAMPLE)
			*next = sample->end_ns;
		hwcpc_record_seal(record, record->type, record->source, record->size);
	}
}

static uint64_t edge_value(uint64_t near, unsigned int *seed)
{
	static const uint64_t edges[] = { 0, 1ull << 31, 1ull << 32, 1ull << 53, 1ull << 63 };

	switch (rand_r(seed) % 4) {
	case 0:
		return edges[rand_r(seed) % ARRAY_SIZE(edges)] + rand_r(seed) % 3 - 1;
	case 1:
		return rand_r(seed) % 16;
	case 2:
		return near + (1ull << rand_r(seed) % 64);
	default:
		return near + rand_r(seed) % 3 - 1;
	}
}

/* Returns the new size of @copy, whose numbers come before its texts and its values. */
static size_t change(struct hwcpc_record *copy, const struct hwcpc_record *other,
		     unsigned int *seed)
{
	size_t bytes = copy->size - sizeof(*copy), word = rand_r(seed) % (bytes / 8 + 1);
	uint64_t *words = (void *)(copy + 1), near;

	if (rand_r(seed) % 2)
		word %= 4;
	near = rand_r(seed) % 2 && sizeof(*other) + 8 * word < other->size ?
	       ((const uint64_t *)(other + 1))[word] : words[word];
	switch (rand_r(seed) % 16) {
	case 0:
		*(rand_r(seed) % 2 ? &copy->type : &copy->source) = rand_r(seed) % 10;
		break;
	case 1 ... 4:
		words[word] = edge_value(near, seed);
		break;
	case 5 ... 7:
		((uint32_t *)&words[word])[rand_r(seed) % 2] = edge_value(near, seed);
		break;
	case 8 ... 10:
		/* From a word on, which leaves the numbers before it in their places. */
		bytes = 8 * word + LLVMFuzzerMutate((uint8_t *)&words[word], bytes - 8 * word,
						    bytes - 8 * word + 64);
		break;
	default:
		if (bytes)
			LLVMFuzzerMutate((uint8_t *)words, bytes, bytes);
	}
	return hwcpc_record_seal(copy, copy->type, copy->source, sizeof(*copy) + bytes);
}

size_t fuzz_mutate_capture(uint8_t *data, size_t bytes, size_t room, unsigned int seed)
{
	static uint64_t buffer[(MAX_BYTES + 128) / 8];
	struct hwcpc_record *records[MAX_RECORDS], *copy = (void *)buffer, *record, *other;
	size_t count = list_records(data, bytes, records), at;

	if (!count)
		return LLVMFuzzerMutate(data, bytes, room);
	record = records[rand_r(&seed) % count];
	other = records[rand_r(&seed) % count];
	at = (uint8_t *)record - data;
	memcpy(copy, record, record->size);
	switch (rand_r(&seed) % 8) {
	case 0:
		bytes = fuzz_splice(data, bytes, room, at, record->size, copy, 0);
		break;
	case 1:
		bytes = fuzz_splice(data, bytes, room, (uint8_t *)other - data, 0, copy, copy->size);
		break;
	default:
		bytes = fuzz_splice(data, bytes, room, at, record->size, copy,
				    change(copy, other, &seed));
	}
	mend(data, bytes, rand_r(&seed) % 16);
	return bytes;
}
