// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "conditions.h"
#include "describe.h"

static const char *note_of(const struct hwcpc_reader *reader, enum run_condition which)
{
	const char *value = hwcpc_reader_note(reader, condition_keys[which]);

	return value && *value ? value : NULL;
}

static bool get_range(const struct hwcpc_reader *reader, uint64_t *min_hz, uint64_t *max_hz)
{
	const char *value = note_of(reader, CONDITION_CLOCK_RANGE);
	char *end;

	if (!value)
		return false;
	*min_hz = strtoull(value, &end, 10);
	if (*end != '-')
		return false;
	*max_hz = strtoull(end + 1, &end, 10);
	return *max_hz && !*end;
}

static bool get_temperature(const struct hwcpc_reader *reader, long long *mc)
{
	const char *value = note_of(reader, CONDITION_TEMPERATURE);
	char *end;

	if (!value)
		return false;
	*mc = strtoll(value, &end, 10);
	return !*end;
}

struct condition_text show_condition(const struct hwcpc_reader *reader, enum run_condition which)
{
	struct condition_text shown = { "" };
	uint64_t min_hz, max_hz;
	long long mc;

	if (which == CONDITION_CLOCK_RANGE) {
		if (get_range(reader, &min_hz, &max_hz))
			snprintf(shown.text, sizeof(shown), "clock %s to %s",
				 show_rate(min_hz).text, show_rate(max_hz).text);
	} else if (which == CONDITION_TEMPERATURE) {
		if (get_temperature(reader, &mc))
			snprintf(shown.text, sizeof(shown), "%.1f C at the start", mc / 1e3);
	} else if (note_of(reader, which)) {
		snprintf(shown.text, sizeof(shown), "%s %s", condition_keys[which],
			 note_of(reader, which));
	}
	return shown;
}

bool condition_differs(const struct hwcpc_reader *a, const struct hwcpc_reader *b,
		       enum run_condition which)
{
	long long a_mc, b_mc;

	if (which == CONDITION_TEMPERATURE)
		return get_temperature(a, &a_mc) && get_temperature(b, &b_mc) &&
		       fabs((double)a_mc - (double)b_mc) > TEMPERATURE_MARGIN_MC;
	return *show_condition(a, which).text && *show_condition(b, which).text &&
	       strcmp(note_of(a, which), note_of(b, which)) != 0;
}

void print_conditions(FILE *out, const struct hwcpc_reader *reader)
{
	char line[NR_CONDITIONS * (sizeof(struct condition_text) + 2)], *end = line;

	for (enum run_condition which = 0; which < NR_CONDITIONS; which++) {
		struct condition_text shown = show_condition(reader, which);

		if (*shown.text)
			end = stpcpy(stpcpy(end, end > line ? ", " : ""), shown.text);
	}
	if (end > line)
		print_field(out, "Conditions", "%s", line);
}

void json_conditions(struct json *json, const struct hwcpc_reader *reader)
{
	uint64_t min_hz, max_hz;
	long long mc;

	json_begin(json, "conditions", '{');
	json_text(json, "kernel", note_of(reader, CONDITION_KERNEL));
	json_text(json, "governor", note_of(reader, CONDITION_GOVERNOR));
	json_key(json, "clock_range_hz");
	if (get_range(reader, &min_hz, &max_hz))
		printf("[%llu, %llu]", (unsigned long long)min_hz, (unsigned long long)max_hz);
	else
		fputs("null", stdout);
	json_key(json, "temperature_mc");
	if (get_temperature(reader, &mc))
		printf("%lld", mc);
	else
		fputs("null", stdout);
	json_end(json, '}');
}
