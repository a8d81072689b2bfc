/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_TEST_PRODUCTS_H
#define HWCPC_TEST_PRODUCTS_H

#include <hwcpc.h>

/* Number @index of one vendor's products, or NULL past the last. */
static inline const struct hwcpc_product *vendor_product(const struct hwcpc_db *db, bool adreno,
							 size_t index)
{
	const struct hwcpc_product *product;

	for (size_t i = 0; (product = hwcpc_db_product(db, i)); i++)
		if (product->adreno == adreno && !index--)
			break;
	return product;
}

#define mali_product(db, index)		vendor_product(db, false, index)
#define adreno_product(db, index)	vendor_product(db, true, index)

#endif
