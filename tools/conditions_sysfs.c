// SPDX-License-Identifier: MIT
/* Where each driver tells its governor, its clock range and the GPU's temperature. */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "conditions.h"
#include "driver.h"

const char *const condition_keys[] = {
	[CONDITION_KERNEL] = "kernel",
	[CONDITION_GOVERNOR] = "governor",
	[CONDITION_CLOCK_RANGE] = "clock_range_hz",
	[CONDITION_TEMPERATURE] = "temperature_mc",
};

#define SET(conditions, which, ...) \
	snprintf((conditions)->values[which].text, sizeof(struct condition_text), __VA_ARGS__)

static bool join(char path[PATH_MAX], const char *directory, const char *name)
{
	return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX;
}

static struct condition_text read_line(const char *directory, const char *name)
{
	struct condition_text line = { "" };
	char path[PATH_MAX];
	FILE *file = join(path, directory, name) ? fopen(path, "re") : NULL;

	if (!file)
		return line;
	if (!fgets(line.text, sizeof(line.text), file))
		*line.text = '\0';
	fclose(file);
	line.text[strcspn(line.text, "\n")] = '\0';
	return line;
}

static bool read_number(const char *directory, const char *name, long long *number)
{
	struct condition_text line = read_line(directory, name);
	char *end;

	*number = strtoll(line.text, &end, 10);
	return end != line.text && !*end;
}

/* Gives the path of the next entry, if @entries could be opened. */
static bool next_entry(DIR *entries, const char *directory, char path[PATH_MAX])
{
	const struct dirent *entry;

	while (entries && (entry = readdir(entries)))
		if (*entry->d_name != '.' && join(path, directory, entry->d_name))
			return true;
	return false;
}

static void read_range(struct conditions *conditions, const char *directory, const char *min_name,
		       const char *max_name, unsigned long long unit_hz)
{
	long long min, max;

	if (read_number(directory, min_name, &min) && read_number(directory, max_name, &max) &&
	    min >= 0 && max > 0)
		SET(conditions, CONDITION_CLOCK_RANGE, "%llu-%llu", min * unit_hz, max * unit_hz);
}

/* The devfreq device is a child of the node's parent, under a name that varies with the kernel. */
static void read_devfreq(struct conditions *conditions, const char *node)
{
	char directory[PATH_MAX], devfreq[PATH_MAX];
	DIR *entries = join(directory, node, "device/devfreq") ? opendir(directory) : NULL;

	if (next_entry(entries, directory, devfreq)) {
		conditions->values[CONDITION_GOVERNOR] = read_line(devfreq, "governor");
		read_range(conditions, devfreq, "min_freq", "max_freq", 1);
	}
	if (entries)
		closedir(entries);
}

/* KGSL keeps limits of its own, and gives a temperature of 0 if it has no sensor. */
static void read_kgsl(struct conditions *conditions, const char *node)
{
	long long temperature;

	conditions->values[CONDITION_GOVERNOR] = read_line(node, "devfreq/governor");
	read_range(conditions, node, "min_clock_mhz", "max_clock_mhz", 1000000);
	if (read_number(node, "temp", &temperature) && temperature)
		SET(conditions, CONDITION_TEMPERATURE, "%lld", temperature);
}

/* Takes the hottest of the zones that are named after a GPU. */
static void read_thermal_zones(struct conditions *conditions, const char *sysfs)
{
	char directory[PATH_MAX], zone[PATH_MAX];
	DIR *entries = join(directory, sysfs, "class/thermal") ? opendir(directory) : NULL;
	long long hottest = -273000, temperature;	/* a sensor that is off may give less */

	while (next_entry(entries, directory, zone)) {
		struct condition_text type = read_line(zone, "type");

		if ((strcasestr(type.text, "gpu") || strcasestr(type.text, "g3d")) &&
		    read_number(zone, "temp", &temperature) && temperature > hottest) {
			hottest = temperature;
			SET(conditions, CONDITION_TEMPERATURE, "%lld", hottest);
		}
	}
	if (entries)
		closedir(entries);
}

void conditions_read(struct conditions *conditions, const char *sysfs,
		     const struct hwcpc_gpu_info *gpu)
{
	const char *name = gpu ? strrchr(gpu->node, '/') : NULL;
	struct utsname system;
	char node[PATH_MAX];

	memset(conditions, 0, sizeof(*conditions));
	if (!uname(&system))
		SET(conditions, CONDITION_KERNEL, "%.127s", system.release);
	if (!name || !driver_facts(gpu->driver)->sysfs_class)
		return;
	snprintf(node, sizeof(node), "%s/class/%s%s", sysfs, driver_facts(gpu->driver)->sysfs_class,
		 name);
	if (gpu->driver == HWCPC_DRIVER_KGSL)
		read_kgsl(conditions, node);
	else
		read_devfreq(conditions, node);
	if (!*conditions->values[CONDITION_TEMPERATURE].text)
		read_thermal_zones(conditions, sysfs);
}
