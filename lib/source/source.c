// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finds this machine's GPUs, and opens each through its driver's source. */
#include "port.h"
#include "source.h"

/* A 32-bit counter of a fast GPU fills in about a second. */
#define DRAIN_NS (500 * HWCPC_MS)

/* Device nodes that differ by a number. kbase takes a new one each time that it is bound. */
static const struct node_family {
	const char *stem;
	u32 first, count;
	const struct hwcpc_source_driver *driver;
	const char *bound_to;	/* if other drivers' nodes have such names too */
} families[] = {
#ifndef HWCPC_NO_MALI
	{ "/dev/mali", 0, 256, &hwcpc_kbase_driver, NULL },
	{ "/dev/dri/renderD", 128, 64, &hwcpc_panfrost_driver, "panfrost" },
#endif
#ifndef HWCPC_NO_ADRENO
	{ "/dev/kgsl-3d", 0, 1, &hwcpc_kgsl_driver, NULL },
#endif
	{}
};

const struct hwcpc_source_driver *hwcpc_source_driver_of(const char *ioctl_name)
{
	const struct node_family *family = families;

	while (family->stem && strcmp(family->driver->ioctl_name, ioctl_name))
		family++;
	return family->driver;
}

static void name_node(struct hwcpc_node *node, const struct node_family *family, u32 i)
{
	node->driver = family->driver;
	snprintf(node->path, sizeof(node->path), "%s%u", family->stem, family->first + i);
}

int hwcpc_source_find(struct hwcpc_node *node, u32 index, char *message)
{
	const struct node_family *family;
	u32 i, found = 0;

	node->index = index;
	for (family = families; family->stem; family++) {
		for (i = 0; i < family->count && found < HWCPC_MAX_GPUS; i++) {
			name_node(node, family, i);
			if (hwcpc_port_exists(node->path, family->bound_to) && found++ == index)
				return 0;
		}
	}
	if (!families->stem)
		return hwcpc_refuse(message, ENODEV, "no GPU: this build leaves out every vendor");
	if (!found)
		return hwcpc_refuse(message, ENODEV,
				    "no GPU to sample: there is no /dev/mali0, /dev/kgsl-3d0 or render node of panfrost; 'hwcpc doctor' tells why");
	return hwcpc_refuse(message, ENODEV, "no GPU number %u: this machine has %u, from 0",
			    index, found);
}

int hwcpc_source_recognise(struct hwcpc_node *node, const char *name, const char *bound_to)
{
	const struct node_family *family;
	int rank = 0;
	u32 i;

	for (family = families; family->stem; rank += family++->count) {
		const char *stem = strrchr(family->stem, '/') + 1;

		if (strncmp(name, stem, strlen(stem)) ||
		    (family->bound_to && strcmp(family->bound_to, bound_to)))
			continue;
		for (i = 0; i < family->count; i++) {
			name_node(node, family, i);
			if (!strcmp(node->path + (stem - family->stem), name))
				return rank + i;
		}
	}
	return -ENODEV;
}

u32 hwcpc_source_max_khz(const struct hwcpc_node *node)
{
	const char *path = node->driver->max_hz_path;

	return path ? div64_u64(hwcpc_port_read_number(path), 1000) : 0;
}

int hwcpc_source_cannot_open(const struct hwcpc_node *node, int err, char *message)
{
	if (err == -EACCES)
		return hwcpc_refuse(message, EACCES, "no permission to open %s: see 'hwcpc doctor'",
				    node->path);
	return hwcpc_refuse(message, -err, "cannot open %s (error %d)", node->path, -err);
}

int hwcpc_source_open(struct hwcpc_source **out, struct hwcpc_port *port,
		      const struct hwcpc_node *node, u32 options, char *message)
{
	const struct hwcpc_source_driver *driver = node->driver;
	struct hwcpc_source *source = hwcpc_zalloc(driver->bytes);
	int err;

	if (!source)
		return hwcpc_no_memory(message);
	*out = source;
	source->driver = driver;
	source->drain_ns = DRAIN_NS;
	source->port = port;
	source->message = message;
	source->options = options;
	source->path = HWCPC_PATH_IOCTL;
	source->gpu.index = node->index;
	source->gpu.driver = driver->id;
	source->properties.index = node->index;
	snprintf(source->gpu.node, sizeof(source->gpu.node), "%s", node->path);

	err = hwcpc_port_open(port, source->gpu.node, &source->device);
	if (err)
		return hwcpc_source_cannot_open(node, err, message);
	source->gpu.max_khz = hwcpc_source_max_khz(node);
	return driver->open(source);
}

int hwcpc_source_start(struct hwcpc_source *source)
{
	int err = 0;

	if (source->mapping.file)
		err = hwcpc_port_map(source->mapping.file, source->mapping.bytes,
				     &source->mapping.address);
	if (err)
		return hwcpc_refuse(source->message, -err, "cannot map the samples of %s (error %d)",
				    source->gpu.node, -err);
	return source->driver->start(source);
}

void hwcpc_source_add_property(struct hwcpc_source *source, u32 id, u64 value)
{
	struct hwcpc_gpu_properties *all = &source->properties;

	if (all->count < HWCPC_MAX_PROPERTIES)
		all->list[all->count++] = (struct hwcpc_gpu_property){ .id = id, .value = value };
}

void hwcpc_source_close(struct hwcpc_source *source)
{
	if (!source)
		return;
	if (source->driver->close)
		source->driver->close(source);
	hwcpc_port_close(source->device);
	hwcpc_free(source);
}
