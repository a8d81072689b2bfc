// SPDX-License-Identifier: GPL-2.0
/* What a GPU is: its release, its blocks, and the properties that describe it to userspace. */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "../command.h"
#include "gpu.h"

static const struct sim_release releases[] = {
	{ "r15", 15, { 11, 12 } },
	{ "r21", 21, { 11, 17 } },
	{ "r32", 32, { 11, 31 }, { 1, 5 } },
	{ "r38", 38, { 11, 35 }, { 1, 12 } },
	{ "r43", 43, { 11, 38 }, { 1, 18 } },
	{ "r46", 46, { 11, 40 }, { 1, 22 } },
	{ "r50", 50, { 11, 47 }, { 1, 31 } },
	{ "r54", 54, {}, { 1, 38 } },
	{ "future", SINCE_UNKNOWN_LAYOUT, { 11, 90 }, { 1, 90 } },
	{ "alien", SINCE_UNKNOWN_LAYOUT, { 13, 7 }, { 3, 7 }, ANSWERS_VERSION },
	{ "mute", SINCE_UNKNOWN_LAYOUT, { 13, 7 }, { 3, 7 }, ANSWERS_NOTHING },
};

static int parse_release(struct sim_shape *shape, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(releases); i++) {
		shape->release = &releases[i];
		if (!strcmp(name, releases[i].name))
			return 0;
	}
	return -EINVAL;
}

static int parse_setting(struct sim_shape *shape, char *word)
{
	const struct sim_setting settings[] = {
		{ "id", &shape->id, 0, U64_MAX },
		{ "cores", &shape->cores, 1, U64_MAX },
		{ "slices", &shape->slices, 1, 16 },
		{ "slots", &shape->slots, 64, 128 },
		{ "csf", &shape->csf, 0, 1 },
		{ "csgs", &shape->csgs, 0, 31 },
		{ "clocks", &shape->clocks, 0, CLOCK_DOMAINS },
		{ "mhz", &shape->mhz, 100, 2000 },
		{ "l2_features", &shape->l2_features, 0, U32_MAX },
		{ "group0", &shape->group0, 0, U64_MAX },
		{ "threshold_us", &shape->threshold_us, 0, U32_MAX },
	};
	size_t prefix = str_has_prefix(word, "release=");

	if (prefix)
		return parse_release(shape, word + prefix);
	return sim_setting_parse(settings, ARRAY_SIZE(settings), word);
}

static void add_block(struct sim_gpu *gpu, enum kbase_block_type type, u8 index, bool present)
{
	gpu->blocks[gpu->block_count++] = (struct sim_block){ type, index, present };
}

static void add_blocks(struct sim_gpu *gpu, enum kbase_block_type type, u64 mask)
{
	for (int i = 0; i < fls64(mask); i++)
		add_block(gpu, type, i, mask >> i & 1);
}

/* Mali-T600, T620 and T720 have eight blocks for each group of up to four cores. */
static int add_groups(struct sim_gpu *gpu)
{
	struct sim_shape *shape = &gpu->shape;

	if (shape->cores > 0xff || gpu_since(gpu, SINCE_NO_GROUPS))
		return -EINVAL;
	shape->groups = DIV_ROUND_UP(fls64(shape->cores), 4);
	for (u8 group = 0; group < shape->groups; group++) {
		for (u8 core = 4 * group; core < 4 * group + 4; core++)
			add_block(gpu, BLOCK_CORE, core, shape->cores >> core & 1);
		add_block(gpu, BLOCK_TILER, group, !group);
		add_block(gpu, BLOCK_MEMORY, group, true);
		add_block(gpu, BLOCK_MEMORY, group, false);
		add_block(gpu, BLOCK_FRONT_END, group, !group);
	}
	return 0;
}

/* Settings are NAME=VALUE; the last one of a name wins. The defaults are the RK3588's. */
int sim_shape_parse(struct sim_gpu *gpu, int argc, char **argv)
{
	struct sim_shape *shape = &gpu->shape;

	*shape = (struct sim_shape){
		.id = 0xa8670005, .cores = 0x50005, .slices = 4, .slots = 64, .csf = 1,
		.clocks = 2, .mhz = 800, .l2_features = 0x07120306, .threshold_us = 200,
	};
	parse_release(shape, "r50");
	for (int i = 0; i < argc; i++) {
		int err = parse_setting(shape, argv[i]);

		if (err)
			return err;
	}

	if (shape->slots % 64 || !(shape->csf ? shape->release->csf : shape->release->jm).major)
		return -EINVAL;
	if (!gpu_since(gpu, SINCE_CYCLES))
		shape->clocks = 0;

	if (shape->id >> 16 == 0x6956 || shape->id >> 16 == 0x620 || shape->id >> 16 == 0x720)
		return add_groups(gpu);
	if (shape->csgs && gpu_since(gpu, SINCE_FIRMWARE_BLOCKS)) {
		add_blocks(gpu, BLOCK_FIRMWARE, 1);
		add_blocks(gpu, BLOCK_CSG, BIT_ULL(shape->csgs) - 1);
	}
	add_blocks(gpu, BLOCK_FRONT_END, 1);
	add_blocks(gpu, BLOCK_TILER, 1);
	add_blocks(gpu, BLOCK_MEMORY, BIT_ULL(shape->slices) - 1);
	add_blocks(gpu, BLOCK_CORE, shape->cores);
	return 0;
}

enum property_size { SIZE_8, SIZE_16, SIZE_32, SIZE_64 };

#define MAX_PROPERTY_BYTES 384

/* A property is a 32-bit key, whose low two bits give the size, and a value with no padding. */
static size_t encode_properties(const struct sim_gpu *gpu, u8 *out)
{
	const struct sim_shape *shape = &gpu->shape;
	const u32 mem_features = (shape->slices - 1) << 8 | 1;
	/* One vendor's driver has nonsense in group 0, and the cores in group 1. */
	const u64 first_cores = shape->group0 ? 0 : shape->cores & (shape->groups ? 0xf : U64_MAX);
	/* A core with two engines is variant 2, but from architecture 12 on it is variant 4. */
	const u32 core_variant = shape->id >> 28 >= 12 ? 4 : 2;
	const struct {
		u32 key;
		enum property_size size;
		u64 value;
	} properties[] = {
		{ 1, SIZE_32, shape->id >> 16 & 0xffff },		/* product */
		{ 2, SIZE_16, shape->id & 0xf },			/* version status */
		{ 3, SIZE_16, shape->id >> 4 & 0xff },			/* minor revision */
		{ 4, SIZE_16, shape->id >> 12 & 0xf },			/* major revision */
		{ 6, SIZE_32, shape->mhz * 1000 },			/* highest clock, kHz */
		{ 82, SIZE_8, 2 },					/* execution engines */
		{ 13, SIZE_8, shape->l2_features & 0xff },		/* log2 of a line */
		{ 14, SIZE_8, shape->l2_features >> 16 & 0xff },	/* log2 of a slice */
		{ 15, SIZE_8, shape->slices },
		{ 25, SIZE_64, shape->cores },				/* SHADER_PRESENT */
		{ 26, SIZE_64, 1 },					/* TILER_PRESENT */
		{ 27, SIZE_64, 1 },					/* L2_PRESENT */
		{ 29, SIZE_32, shape->l2_features },
		{ 30, SIZE_32, core_variant },				/* CORE_FEATURES */
		{ 31, SIZE_32, mem_features },
		{ 55, shape->id > U32_MAX || gpu_since(gpu, 50) ? SIZE_64 : SIZE_32, shape->id },
		{ 59, SIZE_32, 0x04010000 },				/* THREAD_FEATURES */
		{ 61, SIZE_32, shape->groups ?: 1 },			/* coherency groups */
		{ 62, SIZE_32, shape->groups ?: 1 },			/* core groups */
		{ 63, SIZE_32, mem_features },
		{ 64, SIZE_64, shape->group0 ?: first_cores },
		{ 65, SIZE_64, shape->cores & ~first_cores },
	};
	size_t length = 0;

	BUILD_BUG_ON(ARRAY_SIZE(properties) * (sizeof(u32) + sizeof(u64)) > MAX_PROPERTY_BYTES);
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++) {
		__le32 key = cpu_to_le32(properties[i].key << 2 | properties[i].size);
		__le64 value = cpu_to_le64(properties[i].value);

		memcpy(out + length, &key, sizeof(key));
		memcpy(out + length + sizeof(key), &value, sizeof(value));
		length += sizeof(key) + BIT(properties[i].size);
	}
	return length;
}

long kbase_api_get_gpuprops(const struct sim_gpu *gpu, const void __user *arg)
{
	u8 properties[MAX_PROPERTY_BYTES];
	size_t length = encode_properties(gpu, properties);
	struct kbase_user_buffer buffer;

	if (copy_from_user(&buffer, arg, sizeof(buffer)))
		return -EFAULT;
	if (buffer.flags || (buffer.size && buffer.size < length))
		return -EINVAL;
	if (buffer.size && copy_to_user(u64_to_user_ptr(buffer.address), properties, length))
		return -EFAULT;
	return length;
}
