// SPDX-License-Identifier: MIT
/* Counts what the processes have done. */
#include "stress.h"

void tally(const char *name)
{
	for (struct tally *entry = shared->tallies; entry < shared->tallies + MAX_TALLIES; entry++) {
		const char *found = NULL;

		if (atomic_compare_exchange_strong(&entry->name, &found, name) || found == name) {
			entry->count++;
			return;
		}
	}
	sim_fail("there is no room to count '%s'", name);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct tally *)a)->name, ((const struct tally *)b)->name);
}

void print_tallies(void)
{
	size_t count = 0;

	while (count < MAX_TALLIES && shared->tallies[count].name)
		count++;
	qsort(shared->tallies, count, sizeof(*shared->tallies), by_name);
	for (size_t i = 0; i < count; i++)
		printf("# %9lu %s\n", shared->tallies[i].count, shared->tallies[i].name);
}
