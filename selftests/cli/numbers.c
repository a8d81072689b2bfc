// SPDX-License-Identifier: MIT
/* cli-numbers COUNT: checks the command's numbers against the C library's. */
#include <err.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "number.h"

static uint64_t next_random(void)
{
	static uint64_t state = 88172645463325252;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

static void check_integer(uint64_t value)
{
	char ours[NUMBER_BYTES], theirs[NUMBER_BYTES];

	*number_integer(ours, value) = '\0';
	sprintf(theirs, "%" PRIu64, value);
	if (strcmp(ours, theirs))
		errx(1, "%s is written as %s", theirs, ours);
}

static int significant_digits(const char *text)
{
	int count = 0;

	for (text += strspn(text, "-0."); *text && *text != 'e'; text++)
		count += *text != '.';
	return count;
}

static void check_real(double value)
{
	char ours[NUMBER_BYTES], shorter[2 * DBL_MAX_10_EXP], *end;

	*number_real(ours, value) = '\0';
	if (strtod(ours, &end) != value || *end || end[-1] == '.')
		errx(1, "%a is written as %s", value, ours);
	if (value == floor(value) || fabs(value) < DBL_MIN || significant_digits(ours) == 1)
		return;
	snprintf(shorter, sizeof(shorter), "%.*g", significant_digits(ours) - 1, value);
	if (strtod(shorter, NULL) == value)
		errx(1, "%s is longer than %s", ours, shorter);
}

static void check_around(double value)
{
	check_real(value);
	check_real(-nextafter(value, 0));
	check_real(nextafter(value, DBL_MAX));
}

int main(int argc, char **argv)
{
	check_integer(UINT64_MAX);
	for (uint64_t power = 1, digits = 0; digits < 20; digits++, power *= 10) {
		check_integer(power - 1);
		check_integer(power);
	}
	for (int power = -1074; power < 1024; power++)
		check_around(ldexp(1, power));
	for (int power = -30; power <= 30; power++)
		check_around(pow(10, power));

	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
		uint64_t a = next_random(), b = next_random();

		check_integer(a >> b % 64);
		check_real(ldexp(a >> 11, (int)(b % 120) - 100));
		check_real(100.0 * (a % 100000) / (b % 1000 + 1));
	}
	return 0;
}
