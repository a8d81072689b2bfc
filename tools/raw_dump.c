// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "raw_dump.h"

#define NR_BLOCK_TYPES	(HWCPC_BLOCK_CORE + 1)
#define MAX_VALUE	((1ull << 56) - 1)

#define refuse(dump, ...) (snprintf((dump)->fault, sizeof((dump)->fault), __VA_ARGS__), false)

static const char too_large[] = "is too large";

/* Returns what is wrong with @item, or NULL. cJSON rounds large numbers, so those are strings. */
static const char *parse_integer(const cJSON *item, uint64_t most, uint64_t *value)
{
	const char *text = cJSON_GetStringValue(item);

	if (!item)
		return "is missing";
	if (text) {
		bool hex = !strncasecmp(text, "0x", 2);
		const char *digits = text + (hex ? 2 : 0);

		if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
			return "is not a whole number, in decimal or after 0x";
		errno = 0;
		*value = strtoull(digits, NULL, hex ? 16 : 10);
		return errno || *value > most ? too_large : NULL;
	}
	if (!cJSON_IsNumber(item) || item->valuedouble < 0)
		return "is not a whole number of 0 or more";
	if (item->valuedouble >= 0x1p53)
		return "is 2^53 or more: write it as a string, so that it stays exact";
	*value = item->valuedouble;
	if (*value != item->valuedouble)
		return "is not a whole number";
	return *value > most ? too_large : NULL;
}

/* Keys match in any letter case. One that comes twice could mean either value. */
static bool find(struct raw_dump *dump, const cJSON *object, const char *key, const cJSON **item)
{
	*item = cJSON_GetObjectItem(object, key);
	for (const cJSON *later = *item ? (*item)->next : NULL; later; later = later->next)
		if (!strcasecmp(later->string, key))
			return refuse(dump, "\"%s\" is given twice", key);
	return true;
}

static bool get_integer(struct raw_dump *dump, const cJSON *object, const char *key, uint64_t most,
			uint64_t *value)
{
	const cJSON *item;
	const char *fault;

	if (!find(dump, object, key, &item))
		return false;
	fault = parse_integer(item, most, value);
	if (fault == too_large)
		return refuse(dump, "\"%s\" %s: the limit is %" PRIu64, key, fault, most);
	return fault ? refuse(dump, "\"%s\" %s", key, fault) : true;
}

/* "50005" could be hexadecimal that lacks its 0x. */
static bool get_register(struct raw_dump *dump, const cJSON *object, const char *key,
			 uint64_t *value)
{
	const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));

	if (text && strncasecmp(text, "0x", 2))
		return refuse(dump, "\"%s\" is a string that does not begin with 0x", key);
	return get_integer(dump, object, key, UINT64_MAX, value);
}

static bool parse_gpu(struct raw_dump *dump, const cJSON *object)
{
	uint64_t id, cores, slices, bus_bits, slots;

	if (!get_register(dump, object, "gpu_id", &id) ||
	    !get_register(dump, object, "core_mask", &cores) ||
	    !get_integer(dump, object, "l2_slices", HWCPC_MAX_INSTANCES, &slices) ||
	    !get_integer(dump, object, "bus_bits", UINT16_MAX, &bus_bits) ||
	    !get_integer(dump, object, "counters_per_block", RAW_MAX_SLOTS, &slots))
		return false;
	if (!cores || !slices)
		return refuse(dump, "\"%s\" is 0", cores ? "l2_slices" : "core_mask");
	if (!bus_bits || bus_bits % 8)
		return refuse(dump, "\"bus_bits\" is not a whole number of bytes, 1 or more");
	dump->gpu = (struct hwcpc_gpu_info){
		.driver = HWCPC_DRIVER_KBASE,
		.gpu_id = id,
		.core_mask = cores,
		.l2_slices = slices,
		.bus_bits = bus_bits,
		.block_slots = slots,
	};
	return true;
}

/* A bit for each instance of a block type. */
static uint64_t instances(const struct hwcpc_gpu_info *gpu, unsigned int type)
{
	if (type == HWCPC_BLOCK_MEMORY)
		return UINT64_MAX >> (64 - gpu->l2_slices);
	return type == HWCPC_BLOCK_CORE ? gpu->core_mask : 1;
}

static bool parse_values(struct raw_dump *dump, const cJSON *list, unsigned int type,
			 unsigned int index)
{
	size_t position = __builtin_popcountll(instances(&dump->gpu, type) & ((1ull << index) - 1));
	unsigned int slot = 0, slots = dump->gpu.block_slots;
	const cJSON *item;

	for (unsigned int before = 0; before < type; before++)
		position += __builtin_popcountll(instances(&dump->gpu, before));
	if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != (int)slots)
		return refuse(dump, "%s %u: \"values\" is not a list of %u numbers",
			      hwcpc_block_name(type), index, slots);
	cJSON_ArrayForEach(item, list) {
		const char *fault = parse_integer(item, MAX_VALUE,
						  &dump->values[position * slots + slot]);

		if (fault)
			return refuse(dump, "%s %u: slot %u %s", hwcpc_block_name(type), index, slot,
				      fault);
		slot++;
	}
	return true;
}

static bool parse_block(struct raw_dump *dump, const cJSON *block, uint64_t *seen)
{
	const cJSON *name, *values;
	unsigned int type = 0;
	uint64_t index;

	if (!cJSON_IsObject(block))
		return refuse(dump, "a block is not an object");
	if (!find(dump, block, "type", &name) || !find(dump, block, "values", &values) ||
	    !get_integer(dump, block, "index", HWCPC_MAX_INSTANCES - 1, &index))
		return false;
	while (!cJSON_IsString(name) || strcasecmp(name->valuestring, hwcpc_block_name(type)))
		if (++type == NR_BLOCK_TYPES)
			return refuse(dump, "a block's \"type\" is not fe, tiler, memory or core");

	if (seen[type] >> index & 1)
		return refuse(dump, "%s %" PRIu64 " is given twice", hwcpc_block_name(type), index);
	seen[type] |= 1ull << index;
	if (instances(&dump->gpu, type) >> index & 1)
		return parse_values(dump, values, type, index);
	/* The hardware's own dumps have a block of rubbish for each hole in the core mask. */
	if (type == HWCPC_BLOCK_CORE && dump->gpu.core_mask >> index)
		return true;
	return refuse(dump, "the GPU that this line describes has no %s %" PRIu64,
		      hwcpc_block_name(type), index);
}

bool raw_dump_parse(struct raw_dump *dump, const cJSON *object)
{
	uint64_t seen[NR_BLOCK_TYPES] = { 0 };
	const cJSON *blocks, *block;

	if (!cJSON_IsObject(object))
		return refuse(dump, "not an object: for a list of dumps, use jq -c '.[]'");
	if (!parse_gpu(dump, object) ||
	    !get_integer(dump, object, "time_span_ns", UINT64_MAX, &dump->duration_ns) ||
	    !find(dump, object, "blocks", &blocks))
		return false;
	if (!cJSON_IsArray(blocks))
		return refuse(dump, "\"blocks\" is %s", blocks ? "not a list" : "missing");
	cJSON_ArrayForEach(block, blocks)
		if (!parse_block(dump, block, seen))
			return false;
	for (unsigned int type = 0; type < NR_BLOCK_TYPES; type++) {
		uint64_t missing = instances(&dump->gpu, type) & ~seen[type];

		if (missing)
			return refuse(dump, "\"blocks\" lacks %s %d", hwcpc_block_name(type),
				      __builtin_ctzll(missing));
	}
	return true;
}
