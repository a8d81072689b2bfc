// SPDX-License-Identifier: MIT
/* What a GPU is made of, from what its driver says and what the database knows. */
#include <errno.h>
#include <string.h>

#include "error.h"
#include "view.h"

#define CORE_VARIANT_MASK	0xf	/* of CORE_FEATURES */
#define REGISTERS_MASK		0xffff	/* of THREAD_FEATURES */
#define SMALL_CORE_REGISTERS	0x2000

static uint32_t number_or(const cJSON *json, uint32_t otherwise)
{
	if (!json || !hwcpc_db_is_integer(json, 0, INT32_MAX))
		return otherwise;
	return json->valueint;
}

static uint32_t design_fact(const struct hwcpc_design *design, const char *key)
{
	const cJSON *value;

	if (hwcpc_db_pick(design, hwcpc_member(design->family, key), &value))
		return 0;
	return number_or(value, 0);
}

/* The rules are those of Arm's libGPUInfo. */
static uint32_t count_engines(const struct hwcpc_db_product *entry,
			      const struct hwcpc_gpu_info *gpu)
{
	const cJSON *variants = hwcpc_member(entry->json, "engines_by_variant");
	const cJSON *small = hwcpc_member(entry->json, "engines_if_small");
	uint32_t usual = design_fact(&entry->design, "engines");
	int variant = (int)(gpu->core_features & CORE_VARIANT_MASK);

	/* Only a driver tells one configuration from another. */
	if ((variants || small) && !gpu->driver)
		return 0;
	if (__builtin_popcountll(gpu->core_mask) == 1 &&
	    (gpu->thread_features & REGISTERS_MASK) == SMALL_CORE_REGISTERS)
		usual = number_or(small, usual);
	return number_or(cJSON_GetArrayItem(variants, variant), usual);
}

/* KGSL tells neither. The view may be a generation's, or that of another chip of the design. */
static void add_adreno_facts(struct hwcpc_facts *facts, const struct hwcpc_view *view,
			     const struct hwcpc_gpu_info *gpu)
{
	const struct hwcpc_db_product *entry = gpu->driver ? hwcpc_db_match_gpu(view->db, gpu) :
							     view->entry;

	if (!entry)
		return;
	facts->cores = number_or(hwcpc_member(entry->json, "cores"), 0);
	facts->bus_bits = number_or(hwcpc_member(entry->json, "bus_bits"),
				    design_fact(&entry->design, "bus_bits"));
}

int hwcpc_view_facts(const struct hwcpc_view *view, const struct hwcpc_gpu_info *gpu,
		     struct hwcpc_facts *result)
{
	static const struct hwcpc_gpu_info none;
	const struct hwcpc_gpu_info *info = gpu ? gpu : &none;
	struct hwcpc_facts facts = {
		.size = result->size,
		.family = view->product->architecture,
		.cores = __builtin_popcountll(info->core_mask),
		.bus_bits = info->bus_bits,
		.l2_slices = info->l2_slices,
		.l2_slice_bytes = info->l2_slice_bytes,
	};

	if (result->size < sizeof(result->size))
		return hwcpc_fail(EINVAL, "the facts must begin with their size");
	if (view->entry && view->product->adreno) {
		add_adreno_facts(&facts, view, info);
	} else if (view->entry) {
		facts.engines = count_engines(view->entry, info);
		facts.tile_size = design_fact(&view->entry->design, "tile_size");
		facts.warp_width = design_fact(&view->entry->design, "warp_width");
	}
	memset(result, 0, facts.size);
	memcpy(result, &facts, facts.size < sizeof(facts) ? facts.size : sizeof(facts));
	return 0;
}
