// SPDX-License-Identifier: MIT
#include <errno.h>
#include <math.h>

#include "error.h"
#include "text.h"
#include "view.h"

double hwcpc_sample_value(const struct hwcpc_sample *sample, const char *name)
{
	for (size_t i = 0; i < sample->nr_values; i++)
		if (hwcpc_same_letters(sample->values[i]->name, name))
			return sample->values[i]->value;
	/* Another of a counter's names may have been asked for. */
	for (size_t i = 0; i < sample->nr_values; i++) {
		const char *own = sample->values[i]->counter->machine_name;

		if (hwcpc_same_letters(hwcpc_name_key(own), hwcpc_name_key(name)))
			return sample->values[i]->value;
	}
	hwcpc_set_error(ENOENT, "the sample has no counter '%s'", name);
	return NAN;
}
