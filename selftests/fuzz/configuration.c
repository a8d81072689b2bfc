// SPDX-License-Identifier: MIT
/* One text goes to every parser of what users set. What is taken must be within its limits. */
#include "../../tools/diff.h"
#include "../../tools/trigger.h"
#include "fuzz.h"

#define YEAR_NS (365 * 86400 * NS_PER_S)

static bool is_period(uint64_t ns)
{
	return ns >= HWCPC_MIN_PERIOD_NS && ns <= HWCPC_MAX_PERIOD_NS;
}

static void parse_settings(const char *text, size_t bytes, bool from_file)
{
	struct hwcpc_settings *settings;

	if (refused(from_file ? hwcpc_settings_open_file(&settings, fuzz_file(text, bytes)) :
				hwcpc_settings_open(&settings, text)))
		return;
	require(!settings->period_ns || is_period(settings->period_ns));
	require(settings->gpu < HWCPC_MAX_GPUS && settings->cpu_scope <= HWCPC_CPU_COMMAND);
	if (settings->counters) {
		char *names = must(strdup(settings->counters));
		uint32_t set = 0;

		require(*names);
		refused(hwcpc_cpu_take_names(names, &set));
		free(names);
	}
	hwcpc_settings_close(settings);
}

static void parse_quantities(const char *text)
{
	uint64_t ns;

	if (!parse_duration(text, &ns))
		require(ns >= 1000 && ns <= YEAR_NS);
	if (!parse_delay(text, &ns))
		require(ns <= YEAR_NS);
	if (!parse_rate(text, &ns))
		require(is_period(ns));
}

static void parse_limits(const char *text, bool below)
{
	char *list = must(strdup(text)), *rest = list, *item;
	struct check check = { .below = below };
	struct diff diff = { 0 };

	while ((item = take_item(&rest)) && !parse_limit(item, &check))
		require(*item && check.limit >= 0 && isfinite(check.limit));
	if (!parse_per(&diff, trim(strcpy(list, text))))
		require(!diff.region || diff.per == PER_REGION);
	free(list);
}

static void parse_trigger(const char *text)
{
	const struct fuzz_sample *sample = fuzz_samples;
	struct triggers triggers = { 0 };
	struct tracing tracing = { 0 };

	if (!triggers_add(&triggers, text, &tracing) &&
	    !triggers_compile(&triggers, sample->view, sample->reader) && triggers.decoder) {
		require(hwcpc_decoder_batch(triggers.decoder)->nr_columns == triggers.nr_conditions);
		require(!triggers_check_conditions(&triggers, sample->records));
	}
	triggers_release(&triggers);
	tracing_release(&tracing);
}

/* Three times, with a bar between each and the next. */
static void parse_range(const char *path, const char *text)
{
	char *rest = must(strdup(text)), *from = strsep(&rest, "|"), *to = strsep(&rest, "|");

	COMMAND(report, path, "--json", "--from", from, "--to", to ?: "1", "-I", rest ?: "1ms");
	free(from);
}

/* What has been parsed is then put to use. */
static void parse_options(const char *text, uint32_t variant)
{
	const char *path = fuzz_samples[variant % FUZZ_NR_SAMPLES].path;

	if (variant < 4 && strchr(text, '='))
		COMMAND(diff, path, path, "--json", variant < 2 ? "--fail-above" : "--fail-below", text);
	else if (variant < 4 && strchr(text, '|'))
		parse_range(path, text);
	else if (variant == 4)
		COMMAND(diff, path, path, "--per", text);
	else if (variant == 5 && strlen(text) < 16)
		COMMAND(export, path, "-f", text, "--by", text);
}

static void run(const char *input, size_t bytes, uint32_t variant)
{
	if (strchr(input, '{') || variant == 6) {
		parse_settings(input, bytes, variant == 6);
		return;
	}
	fuzz_hold_output();
	parse_quantities(input);
	parse_limits(input, variant % 2);
	parse_trigger(input);
	fuzz_release_output();
	parse_options(input, variant);
}

const struct fuzz_harness fuzz_harness = { FUZZ_JSON, 512, fuzz_open_samples, run };
