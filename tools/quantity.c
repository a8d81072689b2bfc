// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <hwcpc.h>

#include "command.h"
#include "quantity.h"

#define MAX_DURATION_DAYS 365

struct unit {
	const char *name;
	double size;
};

/* Returns whether @text is a plain decimal number, then one of @units. */
static bool parse_quantity(const char *text, const struct unit *units, double *value)
{
	size_t length;
	char *end;

	text += strspn(text, " \t");
	*value = strtod(text, &end);
	if (end == text || strspn(text, "0123456789.eE+-") < (size_t)(end - text))
		return false;
	text = end + strspn(end, " \t");
	length = strcspn(text, " \t\r\n");
	if (text[length + strspn(text + length, " \t\r\n")])
		return false;
	for (; units->name; units++) {
		if (strlen(units->name) == length && !strncasecmp(text, units->name, length)) {
			*value *= units->size;
			return true;
		}
	}
	return false;
}

static int parse_time(const char *text, bool may_be_zero, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "", 1e9 }, { "ns", 1 }, { "us", 1e3 }, { "\xc2\xb5s", 1e3 }, { "ms", 1e6 },
		{ "s", 1e9 }, { "sec", 1e9 }, { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { 0 }
	};
	double value;

	if (!parse_quantity(text, units, &value))
		return fail_usage("'%s' is not a duration: write it like 500ms, 1.5s, 2min or 1h",
				  text);
	if ((value < 1000 && (value || !may_be_zero)) || value > MAX_DURATION_DAYS * 86400e9)
		return fail_usage("the duration '%s' is impossible: it must be from 1 us to %d days",
				  text, MAX_DURATION_DAYS);
	*ns = llround(value);
	return 0;
}

int parse_duration(const char *text, uint64_t *ns)
{
	return parse_time(text, false, ns);
}

int parse_delay(const char *text, uint64_t *ns)
{
	return parse_time(text, true, ns);
}

int parse_rate(const char *text, uint64_t *period_ns)
{
	static const struct unit units[] = {
		{ "", 1 }, { "Hz", 1 }, { "k", 1e3 }, { "kHz", 1e3 }, { "MHz", 1e6 }, { 0 }
	};
	double hz;

	if (!parse_quantity(text, units, &hz))
		return fail_usage("'%s' is not a rate: write it like 1000, 10kHz or 0.5", text);
	if (hz < 1e9 / HWCPC_MAX_PERIOD_NS || hz > 1e9 / HWCPC_MIN_PERIOD_NS)
		return fail_usage("the rate '%s' is impossible: it must be from once an hour to %s",
				  text, show_rate(1e9 / HWCPC_MIN_PERIOD_NS).text);
	*period_ns = llround(1e9 / hz);
	return 0;
}

/* Puts commas between the thousands of a number. */
static struct shown grouped(const char *plain)
{
	size_t sign = *plain == '-', whole_end = sign + strspn(plain + sign, "0123456789");
	struct shown shown = { "" };
	char *out = shown.text;

	for (size_t i = 0; plain[i]; i++) {
		if (i > sign && i < whole_end && (whole_end - i) % 3 == 0)
			*out++ = ',';
		*out++ = plain[i];
	}
	return shown;
}

struct shown show_count(uint64_t count)
{
	char plain[24];

	snprintf(plain, sizeof(plain), "%" PRIu64, count);
	return grouped(plain);
}

struct shown show_real(double value)
{
	char plain[32];

	if (value == 0)
		strcpy(plain, "0");
	else if (fabs(value) < 0.1 || fabs(value) >= 1e20)
		snprintf(plain, sizeof(plain), "%.3g", value);
	else
		snprintf(plain, sizeof(plain), "%.*f", value == floor(value) || fabs(value) >= 1e6 ? 0 : 2,
			 value);
	return grouped(plain);
}

/* Uses the last of @units that @value reaches, and three or four figures. */
static struct shown scaled(double value, const struct unit *units)
{
	struct shown shown;

	while (units[1].name && value >= units[1].size)
		units++;
	value /= units->size;
	snprintf(shown.text, sizeof(shown.text), "%.*g %s", value < 1 ? 3 : value < 9999 ? 4 : 9,
		 value, units->name);
	return shown;
}

struct shown show_duration(double ns)
{
	static const struct unit units[] = {
		{ "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }, { 0 }
	};

	return scaled(ns, units);
}

struct shown show_rate(double hz)
{
	static const struct unit units[] = { { "Hz", 1 }, { "kHz", 1e3 }, { "MHz", 1e6 }, { 0 } };

	return scaled(hz, units);
}

struct shown show_bytes(uint64_t bytes)
{
	static const struct unit units[] = {
		{ "B", 1 }, { "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 }, { 0 }
	};

	return scaled(bytes, units);
}
