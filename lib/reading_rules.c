// SPDX-License-Identifier: MIT
#include <errno.h>
#include <math.h>

#include "error.h"
#include "reader.h"
#include "reading_rules.h"
#include "selection.h"

struct loader {
	const struct hwcpc_view *view;
	const struct hwcpc_db_file *file;
	struct hwcpc_rules *rules;
};

const char *hwcpc_limit_text(const char *limit)
{
	static const char *const texts[][2] = {
		{ "arithmetic", "bound by arithmetic" }, { "texturing", "bound by texturing" },
		{ "memory", "bound by memory" }, { "geometry", "bound by geometry" },
		{ "cpu", "bound by the CPU" }, { NULL },
	};

	for (size_t i = 0; texts[i][0]; i++)
		if (!strcmp(limit, texts[i][0]))
			return texts[i][1];
	return NULL;
}

static int resolve(const struct hwcpc_view *view, const char *equation,
		   struct hwcpc_term terms[HWCPC_MAX_TERMS])
{
	const struct hwcpc_counter counter = { .machine_name = "equation", .equation = equation };

	return hwcpc_equation_resolve(view, &counter, terms);
}

int hwcpc_rules_select(struct hwcpc_selection *selection, const char *equation)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int count = resolve(hwcpc_selection_view(selection), equation, terms), err = 0;

	for (int i = 0; !err && i < count; i++)
		if (terms[i].op == HWCPC_OP_NATIVE)
			err = hwcpc_selection_add(selection, terms[i].native->machine_name);
	return err;
}

bool hwcpc_rules_recorded(const struct hwcpc_view *view, const char *equation,
			  const struct hwcpc_reader *reader)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int left = resolve(view, equation, terms);

	while (left > 0 && (terms[left - 1].op != HWCPC_OP_NATIVE ||
			    hwcpc_reader_has(reader, terms[left - 1].native->id)))
		left--;
	return !left;
}

/* Leaves @text NULL if the field says nothing of this GPU. */
static int pick_text(const struct loader *loader, const cJSON *object, const char *key,
		     const char **text)
{
	const cJSON *value;
	int err = hwcpc_db_pick(loader->view->design, hwcpc_member(object, key), &value);

	if (err)
		return err;
	*text = cJSON_GetStringValue(value);
	return value && !*text ? hwcpc_fail(EINVAL, "\"%s\" must be a string", key) : 0;
}

/* A built-in rule may name what a user's catalog has dropped. It then has no value. */
static int pick_equation(const struct loader *loader, const cJSON *object, const char *key,
			 const char **equation)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int ret = pick_text(loader, object, key, equation);

	if (!ret && *equation && loader->file->path)
		ret = resolve(loader->view, *equation, terms);
	return ret < 0 ? ret : 0;
}

static int pick_threshold(const struct loader *loader, const cJSON *object, double *threshold)
{
	const cJSON *value;
	int err = hwcpc_db_pick(loader->view->design, hwcpc_member(object, "threshold"), &value);

	if (err)
		return err;
	*threshold = cJSON_GetNumberValue(value);
	if (*threshold > 0 && isfinite(*threshold))
		return 0;
	return hwcpc_fail(EINVAL, "it needs a \"threshold\" above 0");
}

static int load_rule(const struct loader *loader, const cJSON *json)
{
	struct hwcpc_rules *rules = loader->rules;
	struct hwcpc_finding rule = { .below = !rules->count };
	int err = pick_equation(loader, json, "equation", &rule.equation);

	if (!err && !rule.equation && !rule.below && hwcpc_member(json, "equation"))
		return 0;
	if (err || pick_text(loader, json, "title", &rule.title) ||
	    pick_text(loader, json, "source", &rule.source) ||
	    pick_text(loader, json, "limit", &rule.limit) ||
	    pick_threshold(loader, json, &rule.threshold))
		return -EINVAL;
	if (!rule.equation || !rule.title || !rule.source)
		return hwcpc_fail(EINVAL, "it needs an \"equation\", a \"title\" and a \"source\"");
	if (rule.below)
		rule.limit = "cpu";
	if (rule.limit && !hwcpc_limit_text(rule.limit))
		return hwcpc_fail(EINVAL, "'%s' is not arithmetic, texturing, memory, geometry or cpu",
				  rule.limit);
	if (rules->count == HWCPC_MAX_RULES)
		return hwcpc_fail(E2BIG, "there are more than %d rules", HWCPC_MAX_RULES - 1);
	rules->list[rules->count++] = rule;
	return 0;
}

static int fail_in(const struct loader *loader, const char *part)
{
	return hwcpc_fail(EINVAL, "%s: \"%s\": %s", hwcpc_db_file_label(loader->file), part,
			  hwcpc_error());
}

static int load_setting(const struct loader *loader, const char *key, double *threshold)
{
	return pick_threshold(loader, hwcpc_member(loader->rules->json, key), threshold) ?
	       fail_in(loader, key) : 0;
}

static int load(const struct loader *loader)
{
	struct hwcpc_rules *rules = loader->rules;
	const cJSON *busy = hwcpc_member(rules->json, "busy"), *json;
	int number = 0;

	if (load_rule(loader, busy) || pick_equation(loader, busy, "clock", &rules->clock))
		return fail_in(loader, "busy");
	if (load_setting(loader, "idle", &rules->idle) || load_setting(loader, "lead", &rules->lead) ||
	    load_setting(loader, "inexact", &rules->inexact))
		return -EINVAL;
	cJSON_ArrayForEach(json, hwcpc_member(rules->json, "rules")) {
		number++;
		if (load_rule(loader, json))
			return hwcpc_fail(EINVAL, "%s: rule %d: %s", hwcpc_db_file_label(loader->file),
					  number, hwcpc_error());
	}
	return 0;
}

int hwcpc_rules_load(struct hwcpc_rules *rules, const struct hwcpc_view *view)
{
	bool adreno = view->product->adreno;
	struct loader loader = { .view = view, .rules = rules };
	int err;

	*rules = (struct hwcpc_rules){ 0 };
	/* The rules go by the vendor's designs, and know nothing of a user's own family. */
	if (!view->design || view->design->family != (adreno ? view->db->adreno : view->db->mali))
		return 0;
	loader.file = hwcpc_db_file(view->db, adreno ? "adreno-reading.json" : "mali-reading.json");
	if (!loader.file)
		return 0;
	err = hwcpc_db_parse(loader.file, &rules->json);
	return err ? err : load(&loader);
}
