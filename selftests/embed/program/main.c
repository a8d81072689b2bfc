// SPDX-License-Identifier: MIT
/* Prints the name of a product, and the unit of one of its counters. This is C99 and C++. */
#include <hwcpc.h>

#include <stdio.h>

int main(void)
{
	const struct hwcpc_counter *counter = NULL;
	struct hwcpc_view *view = NULL;
	struct hwcpc_db *db = NULL;

	if (!hwcpc_db_open(&db) && !hwcpc_view_open(&view, db, "0xa8670005"))
		counter = hwcpc_view_find(view, "ExtBusRdBy");
	if (counter)
		printf("%s %s\n", hwcpc_view_product(view)->name, counter->unit);
	else
		fprintf(stderr, "%s\n", hwcpc_error());
	hwcpc_view_close(view);
	hwcpc_db_close(db);
	return !counter;
}
