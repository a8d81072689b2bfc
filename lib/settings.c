// SPDX-License-Identifier: MIT
/* A configuration in JSON: which counters, how often, on which GPU and for whose threads. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "error.h"
#include "json.h"
#include "suggest.h"

#define TEXT_NAME "configuration"

enum key { KEY_CPU, KEY_GPU, KEY_RATE, KEY_GPU_INDEX, KEY_CPU_SCOPE };

static const char *const keys[] = { "cpu", "gpu", "rate", "gpu_index", "cpu_scope", NULL };
/* In the order of enum hwcpc_cpu_scope. */
static const char *const scopes[] = { "default", "process", "thread", "system", "command", NULL };

struct settings {
	struct hwcpc_settings public;
	uint32_t seen;		/* a bit for each enum key */
	uint32_t cpu_set;
	/* The names are no longer than the JSON that held them. */
	char list[HWCPC_MAX_SETTINGS_BYTES + HWCPC_NR_CPU_COUNTERS * (HWCPC_MAX_NAME + 1)];
	char *list_end;
};

/* The position of @text among @words. */
static int find_word(const char *const *words, const char *text, const char *kind,
		     const char *choices)
{
	char trimmed[HWCPC_MAX_NAME + 1], folded[HWCPC_MAX_NAME + 1];
	struct hwcpc_suggest suggest;
	int ret = hwcpc_trim(trimmed, text, strlen(text));

	if (ret < 0)
		return ret;
	hwcpc_fold(folded, trimmed);
	hwcpc_suggest_init(&suggest, folded);
	for (int i = 0; words[i]; i++) {
		if (!strcmp(folded, words[i]))
			return i;
		hwcpc_suggest_offer(&suggest, words[i], words[i]);
	}
	return hwcpc_fail(EINVAL, "there is no %s '%s'%s", kind, trimmed,
			  suggest.names[0] ? hwcpc_suggest_text(&suggest) : choices);
}

static void append(struct settings *settings, const char *name)
{
	settings->list_end = stpcpy(stpcpy(settings->list_end, name), "\n");
}

static int take_names(struct settings *settings, enum key key, const cJSON *list)
{
	const cJSON *item;

	if (!cJSON_IsArray(list))
		return hwcpc_fail(EINVAL, "\"%s\" must be a list of names, as [\"%s\"]", keys[key],
				  key == KEY_CPU ? "Cycles" : "GpuCycles");
	settings->public.counters = settings->list;
	cJSON_ArrayForEach(item, list) {
		char name[HWCPC_MAX_NAME + 1];

		if (!cJSON_IsString(item))
			return hwcpc_fail(EINVAL, "\"%s\" must hold only names", keys[key]);
		if (key == KEY_GPU)
			append(settings, item->valuestring);
		else if (hwcpc_trim(name, item->valuestring, strlen(item->valuestring)) < 0 ||
			 hwcpc_cpu_match(name, &settings->cpu_set))
			return hwcpc_negative(errno);
	}
	return 0;
}

static int take_member(struct settings *settings, const cJSON *member)
{
	int ret, key = find_word(keys, member->string, "key",
				 ": the keys are cpu, gpu, rate, gpu_index and cpu_scope");
	double number = cJSON_IsNumber(member) ? member->valuedouble : NAN;

	if (key < 0)
		return key;
	if (settings->seen & 1u << key)
		return hwcpc_fail(EINVAL, "\"%s\" is given twice", keys[key]);
	settings->seen |= 1u << key;

	switch (key) {
	case KEY_RATE:
		if (!(number >= 1e9 / HWCPC_MAX_PERIOD_NS && number <= 1e9 / HWCPC_MIN_PERIOD_NS))
			return hwcpc_fail(EINVAL, "\"rate\" must be a number of samples a second, %s",
					  "from once an hour to 100000");
		settings->public.period_ns = llround(1e9 / number);
		return 0;
	case KEY_GPU_INDEX:
		if (!(number >= 0 && number < HWCPC_MAX_GPUS && number == member->valueint))
			return hwcpc_fail(EINVAL, "\"gpu_index\" must be a whole number below %d",
					  HWCPC_MAX_GPUS);
		settings->public.gpu = member->valueint;
		return 0;
	case KEY_CPU_SCOPE:
		ret = find_word(scopes, cJSON_IsString(member) ? member->valuestring : "",
				"cpu_scope", ": choose process, thread, system or command");
		if (ret >= 0)
			settings->public.cpu_scope = ret;
		return ret < 0 ? ret : 0;
	default:
		return take_names(settings, key, member);
	}
}

static int take_object(struct settings *settings, const cJSON *json)
{
	const cJSON *member;

	if (!cJSON_IsObject(json))
		return hwcpc_fail(EINVAL, "not an object, as {\"gpu\": [\"GpuCycles\"]}");
	settings->list_end = settings->list;
	cJSON_ArrayForEach(member, json) {
		int err = take_member(settings, member);

		if (err)
			return err;
	}
	for (uint32_t left = settings->cpu_set; left; left &= left - 1)
		append(settings, hwcpc_cpu_counter(__builtin_ctz(left))->machine_name);
	if (settings->public.counters && !*settings->list)
		return hwcpc_fail(EINVAL, "the lists of counters are empty");
	return 0;
}

/* Frees @json. */
static int open_settings(struct hwcpc_settings **result, const char *name, cJSON *json)
{
	struct settings *settings = calloc(1, sizeof(*settings));
	int err = settings ? take_object(settings, json) : hwcpc_fail(ENOMEM, "out of memory");

	cJSON_Delete(json);
	if (err) {
		free(settings);
		return hwcpc_fail(-err, "%s: %s", name, hwcpc_error());
	}
	*result = &settings->public;
	return 0;
}

int hwcpc_settings_open(struct hwcpc_settings **settings, const char *text)
{
	size_t bytes = strnlen(text, HWCPC_MAX_SETTINGS_BYTES + 1);
	cJSON *json;
	int err;

	*settings = NULL;
	if (bytes > HWCPC_MAX_SETTINGS_BYTES)
		return hwcpc_fail(EFBIG, "the " TEXT_NAME " is larger than the limit of %d bytes",
				  HWCPC_MAX_SETTINGS_BYTES);
	err = hwcpc_json_parse(&json, TEXT_NAME, text, bytes);
	return err ? err : open_settings(settings, TEXT_NAME, json);
}

int hwcpc_settings_open_file(struct hwcpc_settings **settings, const char *path)
{
	cJSON *json;
	int err = hwcpc_json_read(&json, path, HWCPC_MAX_SETTINGS_BYTES);

	*settings = NULL;
	return err ? err : open_settings(settings, path, json);
}

void hwcpc_settings_close(struct hwcpc_settings *settings)
{
	free(settings);
}
