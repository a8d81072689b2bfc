/* SPDX-License-Identifier: MIT */
/* What a run's results depend on besides the work. A capture keeps each as a note. */
#ifndef TOOLS_CONDITIONS_H
#define TOOLS_CONDITIONS_H

#include <stdio.h>

#include "json.h"
#include "quantity.h"

enum run_condition {
	CONDITION_KERNEL,
	CONDITION_GOVERNOR,
	CONDITION_CLOCK_RANGE,
	CONDITION_TEMPERATURE,
	NR_CONDITIONS
};

struct condition_text {
	char text[128];
};

/* The notes' values. One that is not known is empty. */
struct conditions {
	struct condition_text values[NR_CONDITIONS];
};

extern const char *const condition_keys[NR_CONDITIONS];

/* Those of this machine, now. @sysfs is where that is mounted, and @gpu may be NULL. */
void conditions_read(struct conditions *conditions, const char *sysfs,
		     const struct hwcpc_gpu_info *gpu);

/* In words, as "clock 300 MHz to 900 MHz". Empty if the capture does not say. */
struct condition_text show_condition(const struct hwcpc_reader *reader, enum run_condition which);

/* Whether both captures say, and disagree. Temperatures have a margin. */
#define TEMPERATURE_MARGIN_MC 5000
bool condition_differs(const struct hwcpc_reader *a, const struct hwcpc_reader *b,
		       enum run_condition which);

/* One line, or none if the capture says nothing. */
void print_conditions(FILE *out, const struct hwcpc_reader *reader);
/* The member "conditions". */
void json_conditions(struct json *json, const struct hwcpc_reader *reader);

#endif
