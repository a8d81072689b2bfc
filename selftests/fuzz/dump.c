// SPDX-License-Identifier: MIT
/* A raw dump is refused with a cause, or gives each of its blocks a place of its own. */
#include "../../tools/raw_dump.h"
#include "fuzz.h"

static struct raw_dump dump;

static void set_up(void)
{
}

static size_t count_values(void)
{
	return dump.gpu.block_slots *
	       (2 + dump.gpu.l2_slices + __builtin_popcountll(dump.gpu.core_mask));
}

/* If a place keeps its filling through a second parse, two blocks shared another. */
static void check_values(const cJSON *object)
{
	require(count_values() <= ARRAY_SIZE(dump.values));
	memset(dump.values, 0xff, count_values() * sizeof(*dump.values));
	require(raw_dump_parse(&dump, object));
	for (size_t i = 0; i < count_values(); i++)
		require(dump.values[i] < 1ull << 56);
}

static void run(const char *input, size_t bytes, uint32_t variant)
{
	cJSON *object = cJSON_Parse(input);
	bool parsed;

	*dump.fault = '\0';
	parsed = object && raw_dump_parse(&dump, object);
	require(parsed || !object || *dump.fault);
	if (parsed)
		check_values(object);
	cJSON_Delete(object);
	if (!variant || (parsed && dump.gpu.block_slots > HWCPC_MALI_HEADER_SLOTS && variant < 16))
		COMMAND(decode, fuzz_file(input, bytes));
}

const struct fuzz_harness fuzz_harness = { FUZZ_JSON, 512, set_up, run };
