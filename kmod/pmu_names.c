// SPDX-License-Identifier: GPL-2.0
/* Reads the tables that "make pmu-names" writes from db/. */
#include "pmu_names.h"
#include "source/adreno.h"
#include "source/mali.h"

enum match { MALI_ID, ADRENO_ID, ADRENO_ANY_PATCH, ADRENO_GENERATION, ADRENO_GENERATION_NO_BV };

/* The first that matches wins. */
static const struct product {
	enum match match;
	u32 id;
	u16 design;
	u16 bus_bits;		/* 0 if only the driver can tell */
} products[] = {
#include "pmu_products.inc"
};

/* Where a name is counted on some designs. An entry with no designs begins the next name's. */
struct hwcpc_pmu_place {
	u64 designs;
	u16 block, slot, factor;
	bool times_bus_bytes;
};

#define NAME(...)		{},
#define AT(...)			{ __VA_ARGS__ },
static const struct hwcpc_pmu_place places[] = {
#include "pmu_names.inc"
};

#undef NAME
#undef AT

/* Texts end to end take a fraction of the room that thousands of pointers and relocations would. */
#define NAME(name, unit)	__PASTE(line_, __LINE__)[sizeof(name "\0" unit)],
#define AT(...)
struct texts {
	char
#include "pmu_names.inc"
	end;
};

#undef NAME

#define NAME(name, unit)	name "\0" unit,
static const struct texts texts = {
#include "pmu_names.inc"
};

static bool matches(const struct product *product, const struct hwcpc_gpu_info *gpu)
{
	if ((product->match == MALI_ID) == hwcpc_is_adreno(gpu))
		return false;
	if (product->match == MALI_ID)
		return product->id == hwcpc_mali_product_id(gpu->gpu_id);
	if (product->match == ADRENO_ID)
		return product->id == gpu->gpu_id;
	if (product->match == ADRENO_ANY_PATCH)
		return product->id >> 8 == gpu->gpu_id >> 8;
	return product->id == hwcpc_adreno_generation(gpu->gpu_id) &&
	       (product->match == ADRENO_GENERATION_NO_BV) == !!(gpu->flags & HWCPC_GPU_NO_BV);
}

static const struct product *product_of(const struct hwcpc_gpu_info *gpu)
{
	const struct product *product;

	/* The names describe the primary counter set alone. */
	if (gpu->counter_set)
		return NULL;
	for (product = products; product < products + ARRAY_SIZE(products); product++)
		if (matches(product, gpu))
			return product;
	return NULL;
}

static const char *after(const char *text)
{
	return text + strlen(text) + 1;
}

bool hwcpc_pmu_next_name(struct hwcpc_pmu_name *name, const struct hwcpc_gpu_info *gpu)
{
	const struct hwcpc_pmu_place *place = name->place ? name->place + 1 : places;
	const struct product *product = product_of(gpu);

	for (; product && place < places + ARRAY_SIZE(places); place++) {
		if (!place->designs) {
			name->name = name->number++ ? after(name->unit) : (const char *)&texts;
			name->unit = after(name->name);
		}
		if (!(place->designs & BIT_ULL(product->design)))
			continue;
		name->place = place;
		name->id = (struct hwcpc_counter_id){ place->block, place->slot };
		name->factor = place->factor;
		if (place->times_bus_bytes)
			name->factor *= (product->bus_bits ?: gpu->bus_bits) / 8;
		if (name->factor)
			return true;
	}
	return false;
}
