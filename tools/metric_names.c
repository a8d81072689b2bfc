// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <string.h>

#include "metric_names.h"
#include "text.h"

struct metric_unit metric_unit(const char *ours)
{
	static const struct metric_unit units[] = {
		{ "Hz", "hertz", 1 },
		{ "bits", "bytes", 8 },
		{ "bytes/second", "bytes_per_second", 1 },
		{ "microseconds", "seconds", 1e6 },
		{ "nanoseconds", "seconds", 1e9 },
		{ "per second", "per_second", 1 },
	};
	bool is_word = !ours[strspn(ours, "abcdefghijklmnopqrstuvwxyz")];

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(ours, units[i].ours))
			return units[i];
	return (struct metric_unit){ ours, is_word ? ours : "", 1 };
}

/* "ExtBusRdBy" and "GPUActive" part before a capital, but "TP_2D" only at its underscore. */
static bool begins_word(const unsigned char *at)
{
	return isupper(at[0]) && (islower(at[-1]) || (isalnum(at[-1]) && islower(at[1])));
}

/* Appends the words of @name to @out, which ends in an underscore. So does the result. */
static char *add_words(char *out, const char *name)
{
	for (const unsigned char *at = (const void *)name; *at; at++) {
		if (out[-1] != '_' && (!isalnum(*at) || begins_word(at)))
			*out++ = '_';
		if (isalnum(*at))
			*out++ = tolower(*at);
	}
	if (out[-1] != '_')
		*out++ = '_';
	return out;
}

/* Prometheus's linter takes these for units or types. Each is joined to the word before it. */
static char *join_reserved(char *words, char *end)
{
	static const char *const reserved[] = {
		"_b_", "_kb_", "_mb_", "_gb_", "_tb_", "_pb_", "_ns_", "_us_", "_ms_", "_s_", "_sec_",
		"_m_", "_h_", "_d_", "_bits_", "_counter_", "_gauge_", "_histogram_", "_summary_",
	};
	char *found;

	*end = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		while ((found = strstr(words, reserved[i])))
			memmove(found, found + 1, end-- - found);
	return end;
}

/* Drops the end of a name if that is its unit, or short for it, as "cy" is for "cycles". */
static char *drop_unit(const char *words, char *end, const char *unit)
{
	for (char *word = end - 2; word > words; word--)
		if (word[-1] == '_' && end - word > 2 && !strncmp(word, unit, end - 1 - word))
			return word;
	return end;
}

const char *metric_name(struct name_set *taken, const char *name, const char *unit)
{
	/* With no ending of ours, a name could end as a counter's or a histogram's samples do. */
	const char *ending = *unit ? unit : "value";
	char *metric = must(malloc(2 * strlen(name) + strlen(ending) + 32));
	char *words = stpcpy(metric, "hwcpc_");
	char *end = join_reserved(words, drop_unit(words, add_words(words, name), unit));
	const char *kept;

	stpcpy(end, ending);
	for (unsigned int number = 2; name_set_find(taken, metric) < taken->count; number++)
		sprintf(end, "%u_%s", number, ending);
	kept = name_set_add(taken, metric);
	free(metric);
	return kept;
}

void metric_print_text(FILE *out, const char *text, bool escape_quotes)
{
	char *safe = NULL;
	size_t bytes;
	FILE *memory = must(open_memstream(&safe, &bytes));

	text_print(memory, text);
	for (const char *at = must(fclose(memory) ? NULL : safe); *at; at++) {
		if (*at == '\\' || (*at == '"' && escape_quotes))
			putc('\\', out);
		putc(*at, out);
	}
	free(safe);
}
