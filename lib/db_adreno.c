// SPDX-License-Identifier: MIT
/* From an Adreno's chip id to its product or, failing that, to its generation. */
#include "db.h"
#include "source/adreno.h"

#define PATCH_MASK 0xffull

const struct hwcpc_db_product *hwcpc_db_match_chip(const struct hwcpc_db *db, uint64_t chip_id)
{
	/* A user's products come last, and win. */
	for (size_t i = db->nr_products; i--;) {
		const struct hwcpc_db_product *entry = &db->products[i];

		for (size_t j = 0; entry->product.adreno && j < entry->product.nr_ids; j++)
			if (entry->ids[j] == (entry->any_patch[j] ? chip_id & ~PATCH_MASK : chip_id))
				return entry;
	}
	return NULL;
}

const struct hwcpc_db_product *hwcpc_db_match_generation(const struct hwcpc_db *db,
							 uint64_t chip_id, bool lite)
{
	unsigned int generation = hwcpc_adreno_generation(chip_id);
	const struct hwcpc_db_product *found = NULL;

	/* Of a generation's entries, the one that has fewer groups is first. */
	for (size_t i = 0; generation && i < db->nr_products && !(found && lite); i++)
		if (!db->products[i].product.nr_ids &&
		    db->products[i].design.generation == generation)
			found = &db->products[i];
	return found;
}
