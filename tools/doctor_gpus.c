// SPDX-License-Identifier: MIT
/* Finds Malis and Adrenos whatever their driver, and checks that it gives counters. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "doctor.h"

#define PLATFORM_DEVICES	"/sys/bus/platform/devices"
#define DEVICE_TREE		"/sys/firmware/devicetree/base"
#define KGSL_NODE		"/dev/kgsl-3d0"
#define KGSL_GATE		"/sys/class/kgsl/kgsl-3d0/perfcounter"
#define PANFROST_GATE		"/sys/module/panfrost/parameters/unstable_ioctls"

enum family { NO_GPU, MALI, UTGARD, ADRENO };

struct found_gpu {
	enum family family;
	struct line name;	/* with where it was found */
	struct line driver;	/* empty if none is bound */
	struct line node;	/* empty unless hwcpc knows the driver */
	bool disabled;
};

static struct found_gpu gpus[HWCPC_MAX_GPUS];
static size_t nr_gpus;

/* Arm's display, video and camera processors are called Mali too. Later lines take precedence. */
static const struct {
	const char *pattern;
	enum family family;
	const char *name;	/* if NULL: the string's own model, if it has one */
} compatibles[] = {
	{ "*,*-mali", MALI, NULL },
	{ "arm,mali", MALI, NULL },
	{ "arm,malit6*", MALI, NULL },
	{ "arm,mali-midgard", MALI, NULL },
	{ "arm,mali-bifrost", MALI, NULL },
	{ "arm,mali-valhall*", MALI, NULL },
	{ "arm,mali-[tg][0-9]*", MALI, NULL },
	{ "arm,mali-utgard", UTGARD, NULL },
	{ "arm,mali-[34][0-9]0", UTGARD, NULL },
	{ "rockchip,rk3568-mali", MALI, "Mali-G52" },
	{ "rockchip,rk3588-mali", MALI, "Mali-G610" },
	{ "qcom,kgsl", ADRENO, NULL },
	{ "qcom,kgsl-3d0", ADRENO, NULL },
	{ "qcom,adreno", ADRENO, NULL },
	{ "qcom,adreno-[0-9]*", ADRENO, NULL },
};

/* By the name of the platform driver. */
static const struct driver {
	const char *bound_as, *name;
	enum family family;
	bool known;
} drivers[] = {
	{ "mali", "kbase", MALI, true },
	{ "panfrost", "panfrost", MALI, true },
	{ "kgsl-3d", "KGSL", ADRENO, true },
	{ "panthor", "panthor", MALI, false },
	{ "lima", "lima", UTGARD, false },
	{ "adreno", "msm", ADRENO, false },
};

static const struct driver *driver_bound_as(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(name, drivers[i].bound_as))
			return &drivers[i];
	return NULL;
}

static const char *family_name(enum family family)
{
	return family == ADRENO ? "Adreno" : "Mali";
}

/* As "Mali-T860" for "arm,mali-t860", and "Adreno-630" for "qcom,adreno-630.2". */
static void name_model(struct line *name, const char *compatible)
{
	char model[8], dot;

	if (sscanf(compatible, "arm,mali-%7[tg0-9]%c", model, &dot) == 1)
		*name = line_of("Mali-%c%s", toupper(model[0]), model + 1);
	else if (sscanf(compatible, "qcom,adreno-%3[0-9]%c", model, &dot) == 2 && dot == '.')
		*name = line_of("Adreno-%s", model);
}

static enum family recognise(struct line strings, struct line *name)
{
	enum family family = NO_GPU;
	size_t best = 0;
	char *rest;

	for (char *word = strtok_r(strings.text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		for (size_t i = best; i < ARRAY_SIZE(compatibles); i++) {
			if (fnmatch(compatibles[i].pattern, word, 0))
				continue;
			best = i;
			family = compatibles[i].family;
			*name = line_of("%s", compatibles[i].name ?: family_name(family));
			name_model(name, word);
		}
	}
	return family;
}

static void add(const struct found_gpu *gpu)
{
	if (nr_gpus < ARRAY_SIZE(gpus))
		gpus[nr_gpus++] = *gpu;
}

static struct line node_under(const char *device, const char *pattern, const char *directory)
{
	struct line path = machine_find_first(line_of("%s/%s", device, pattern).text);

	return *path.text ? line_of("%s%s", directory, strrchr(path.text, '/')) : path;
}

static void examine_device(const char *device)
{
	struct line compatible = machine_read(line_of("%s/of_node/compatible", device).text);
	struct line bound = machine_link_name(line_of("%s/driver", device).text), name;
	const struct driver *driver = driver_bound_as(bound.text);
	struct found_gpu gpu = { .family = recognise(compatible, &name) };

	if (!gpu.family && !driver)
		return;
	if (!gpu.family) {
		gpu.family = driver->family;
		name = line_of("%s", family_name(gpu.family));
	}
	/* Vendors rename kbase, so it is known by its node. */
	gpu.node = node_under(device, "misc/mali[0-9]*", "/dev");
	if (*gpu.node.text)
		driver = driver_bound_as("mali");
	else if (driver && driver->known)
		gpu.node = gpu.family == ADRENO ? line_of(KGSL_NODE) :
						  node_under(device, "[dm]*/renderD*", "/dev/dri");
	gpu.driver = driver ? line_of("%s", driver->name) : bound;
	gpu.name = line_of("%s at %s%s%s%s", name.text, strrchr(device, '/') + 1,
			   *compatible.text ? " (" : "", compatible.text, *compatible.text ? ")" : "");
	add(&gpu);
}

/* Android may hide sysfs. */
static void examine_node(const char *node)
{
	bool adreno = !strcmp(node, KGSL_NODE);
	const struct driver *driver = driver_bound_as(adreno ? "kgsl-3d" : "mali");

	for (size_t i = 0; i < nr_gpus; i++)
		if (!strcmp(gpus[i].node.text, node))
			return;
	add(&(struct found_gpu){
		.family = driver->family, .name = line_of("%s", family_name(driver->family)),
		.driver = line_of("%s", driver->name), .node = line_of("%s", node)
	});
}

/* A node of the device tree that is disabled gets no platform device. */
static void examine_tree_node(const char *path)
{
	struct line node = line_of("%.*s", (int)(strrchr(path, '/') - path), path), name;
	struct line compatible = machine_read(path);
	struct line status = machine_read(line_of("%s/status", node.text).text);
	struct found_gpu gpu = { .family = recognise(compatible, &name) };

	if (!gpu.family)
		return;
	gpu.disabled = *status.text && strncmp(status.text, "ok", 2);
	gpu.name = line_of("%s at %s (%s)", name.text, node.text + strlen(DEVICE_TREE),
			   compatible.text);
	add(&gpu);
}

static void examine_each(const char *pattern, void (*examine)(const char *path))
{
	glob_t found;

	machine_find(&found, pattern);
	for (size_t i = 0; machine_found(&found, i); i++)
		examine(machine_found(&found, i));
	globfree(&found);
}

static void check_gate(const char *what, const char *path, const char *open, const char *cost)
{
	struct line value = machine_read(path);

	if (!*value.text && machine_has(path))
		doctor_say(LEVEL_NOTE, "gate", NULL, "%s cannot be read by this user", path);
	else if (!strcmp(value.text, "0") || !strcmp(value.text, "N"))
		doctor_say(LEVEL_FAULT, "gate", doctor_write_command(open, path).text,
			   "%s's counters are closed: %s holds %s. Opening them %s", what, path,
			   value.text, cost);
	else if (*value.text)
		doctor_say(LEVEL_OK, "gate", NULL, "%s's counters are open", what);
}

static void say_usable(const struct found_gpu *gpu)
{
	doctor_say(LEVEL_OK, "gpu", NULL, "%s, on %s, as %s", gpu->name.text, gpu->driver.text,
		   gpu->node.text);
	if (gpu->family == ADRENO)
		check_gate("KGSL", KGSL_GATE, "1",
			   "lets every app see the others' counters, until 0 is written there");
	else if (!strcmp(gpu->driver.text, "panfrost"))
		check_gate("panfrost", PANFROST_GATE, "Y", "taints the kernel");
}

static void say_other_driver(const struct found_gpu *gpu, enum level level)
{
	struct line fix = line_of("# Boot a kernel that has KGSL: Android's, or Qualcomm's own Linux");

	if (gpu->family == MALI)
		fix = line_of("# Boot the board vendor's kernel, which has kbase, with no overlay for the present driver");
	if (!strcmp(gpu->driver.text, "panthor"))
		fix = line_of("%s\n%s", fix.text,
			      doctor_write_command("blacklist panthor",
						   "/etc/modprobe.d/no-panthor.conf").text);
	doctor_say(level, "gpu", fix.text,
		   "%s is bound to %s, through which hwcpc cannot read counters: switch to %s",
		   gpu->name.text, gpu->driver.text,
		   gpu->family == MALI ? "kbase, Arm's own driver" : "KGSL, Qualcomm's own driver");
}

static void say_unusable(const struct found_gpu *gpu, enum level level)
{
	const char *sudo = doctor_sudo();

	if (gpu->family == UTGARD)
		doctor_say(level, "gpu", NULL,
			   "%s, on %s, is of the Utgard family, which hwcpc supports with no driver: it needs a Mali-T600 or later, on kbase or panfrost",
			   gpu->name.text, *gpu->driver.text ? gpu->driver.text : "no driver");
	else if (gpu->disabled)
		doctor_say(level, "gpu",
			   "# Boot with a device tree or an overlay that gives it status = \"okay\"",
			   "%s is disabled in the device tree", gpu->name.text);
	else if (*gpu->node.text)
		doctor_say(level, "gpu",
			   line_of("%sudevadm trigger\n# In a container, pass it in: --device %s", sudo,
				   gpu->node.text).text,
			   "%s is on %s, but there is no %s", gpu->name.text, gpu->driver.text,
			   gpu->node.text);
	else if (*gpu->driver.text)
		say_other_driver(gpu, level);
	else
		doctor_say(level, "gpu",
			   line_of("%smodprobe %s\n%sdmesg | grep -iE 'gpu|%s'    # if it does not bind",
				   sudo, gpu->family == MALI ?
				   "mali_kbase    # or bifrost_kbase, or panfrost" : "msm_kgsl", sudo,
				   gpu->family == MALI ? "mali|panfrost" : "kgsl").text,
			   "%s has no driver bound: it needs %s", gpu->name.text,
			   gpu->family == MALI ? "kbase or panfrost" : "KGSL");
}

static void say_none(void)
{
	struct line others = { "" };
	glob_t found;

	machine_find(&found, "/sys/class/drm/renderD*/device/driver");
	for (size_t i = 0; machine_found(&found, i); i++)
		others = line_of("%s%s%s", others.text, i ? ", " : ". Other GPUs' drivers here: ",
				 machine_link_name(machine_found(&found, i)).text);
	globfree(&found);
	doctor_say(LEVEL_FAULT, "gpu",
		   "# Record on the device that has the GPU. Its captures can be read here",
		   "found no Mali or Adreno. Checked: /dev/mali*, " KGSL_NODE ", the drivers and compatible strings in "
		   PLATFORM_DEVICES ", and the device tree in " DEVICE_TREE "%s%s",
		   machine_has(DEVICE_TREE) ? "" : ", which is absent", others.text);
}

static bool is_usable(const struct found_gpu *gpu)
{
	return *gpu->node.text && machine_has(gpu->node.text);
}

void doctor_check_gpus(struct nodes *nodes)
{
	examine_each(PLATFORM_DEVICES "/*", examine_device);
	examine_each("/dev/mali[0-9]*", examine_node);
	examine_each(KGSL_NODE, examine_node);
	if (!nr_gpus) {
		examine_each(DEVICE_TREE "/*/compatible", examine_tree_node);
		examine_each(DEVICE_TREE "/*/*/compatible", examine_tree_node);
	}
	if (!nr_gpus)
		say_none();

	for (size_t i = 0; i < nr_gpus; i++)
		if (is_usable(&gpus[i]))
			nodes->paths[nodes->count++] = gpus[i].node;
	for (size_t i = 0; i < nr_gpus; i++) {
		if (is_usable(&gpus[i]))
			say_usable(&gpus[i]);
		else
			say_unusable(&gpus[i], nodes->count ? LEVEL_WARNING : LEVEL_FAULT);
	}
}
