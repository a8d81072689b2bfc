// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finds this machine's GPUs, and opens each through its driver's source. */
#include "port.h"
#include "source.h"

/* A 32-bit counter of a fast GPU fills in about a second. */
#define DRAIN_NS (500 * HWCPC_MS)

/* In the order in which GPUs are numbered. */
static const struct hwcpc_source_driver *const drivers[] = {
#ifndef HWCPC_NO_MALI
	&hwcpc_kbase_driver,
	&hwcpc_panfrost_driver,
#endif
#ifndef HWCPC_NO_ADRENO
	&hwcpc_kgsl_driver,
#endif
	NULL
};

const struct hwcpc_source_driver *hwcpc_source_driver_of(const char *ioctl_name)
{
	const struct hwcpc_source_driver *const *driver = drivers;

	while (*driver && strcmp((*driver)->ioctl_name, ioctl_name))
		driver++;
	return *driver;
}

static void name_node(struct hwcpc_node *node, const struct hwcpc_source_driver *driver, u32 i)
{
	node->driver = driver;
	snprintf(node->path, sizeof(node->path), "%s%u", driver->nodes.stem, driver->nodes.first + i);
}

#define append(message, ...) \
	snprintf((message) + strlen(message), HWCPC_MESSAGE_BYTES - strlen(message), __VA_ARGS__)

void hwcpc_source_list_nodes(char *message)
{
	const struct hwcpc_source_driver *const *driver;

	for (driver = drivers; *driver; driver++) {
		const struct hwcpc_node_family *nodes = &(*driver)->nodes;

		if (driver != drivers)
			append(message, "%s", driver[1] ? ", " : " or ");
		if (nodes->bound_to)
			append(message, "%sN of %s", nodes->stem, nodes->bound_to);
		else
			append(message, "%s%u", nodes->stem, nodes->first);
	}
}

int hwcpc_source_find(struct hwcpc_node *node, u32 index, char *message)
{
	const struct hwcpc_source_driver *const *driver;
	u32 i, found = 0;
	int err;

	node->index = index;
	for (driver = drivers; *driver; driver++) {
		for (i = 0; i < (*driver)->nodes.count && found < HWCPC_MAX_GPUS; i++) {
			name_node(node, *driver, i);
			err = hwcpc_port_probe(node->path, (*driver)->nodes.bound_to);
			/* Passing over a GPU would give its number to the next. */
			if (err == -ENOMEM)
				return hwcpc_no_memory(message);
			if (!err && found++ == index)
				return 0;
		}
	}
	if (!*drivers)
		return hwcpc_refuse(message, ENODEV, "no GPU: this build leaves out every vendor");
	if (found)
		return hwcpc_refuse(message, ENODEV, "no GPU number %u: this machine has %u, from 0",
				    index, found);
	snprintf(message, HWCPC_MESSAGE_BYTES, "no GPU to sample: there is no ");
	hwcpc_source_list_nodes(message);
	append(message, "; 'hwcpc doctor' tells why");
	return -ENODEV;
}

int hwcpc_source_recognise(struct hwcpc_node *node, const char *name, const char *bound_to)
{
	const struct hwcpc_source_driver *const *driver;
	int rank = 0;
	u32 i;

	for (driver = drivers; *driver; rank += (*driver++)->nodes.count) {
		const struct hwcpc_node_family *nodes = &(*driver)->nodes;
		const char *stem = strrchr(nodes->stem, '/') + 1;

		if (strncmp(name, stem, strlen(stem)) ||
		    (nodes->bound_to && strcmp(nodes->bound_to, bound_to)))
			continue;
		for (i = 0; i < nodes->count; i++) {
			name_node(node, *driver, i);
			if (!strcmp(node->path + (stem - nodes->stem), name))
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
