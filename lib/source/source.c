// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finds this machine's GPUs, and opens each through its driver's source. */
#include "port.h"
#include "source.h"

const struct hwcpc_node hwcpc_nodes[HWCPC_MAX_GPUS + 1] = {
	{ "/dev/mali0", &hwcpc_kbase_driver },
	{ "/dev/mali1", &hwcpc_kbase_driver },
	{ "/dev/mali2", &hwcpc_kbase_driver },
	{ "/dev/mali3", &hwcpc_kbase_driver },
	{ "/dev/mali4", &hwcpc_kbase_driver },
	{ "/dev/mali5", &hwcpc_kbase_driver },
	{ "/dev/mali6", &hwcpc_kbase_driver },
	{ "/dev/mali7", &hwcpc_kbase_driver },
};

int hwcpc_source_find(u32 index, char *message)
{
	u32 found = 0;
	int node;

	for (node = 0; hwcpc_nodes[node].path; node++)
		if (hwcpc_port_exists(hwcpc_nodes[node].path) && found++ == index)
			return node;
	if (!found)
		return hwcpc_refuse(message, ENODEV,
				    "no GPU: there is no /dev/mali0; load the GPU's kbase driver");
	return hwcpc_refuse(message, ENODEV, "no GPU number %u: this machine has %u, from 0",
			    index, found);
}

int hwcpc_source_open(struct hwcpc_source **out, struct hwcpc_port *port, int node, u32 index,
		      u32 options, char *message)
{
	const struct hwcpc_source_driver *driver = hwcpc_nodes[node].driver;
	struct hwcpc_source *source = hwcpc_zalloc(driver->bytes);
	int err;

	if (!source)
		return hwcpc_no_memory(message);
	source->driver = driver;
	source->port = port;
	source->message = message;
	source->options = options;
	source->path = HWCPC_PATH_IOCTL;
	source->gpu.index = index;
	snprintf(source->gpu.node, sizeof(source->gpu.node), "%s", hwcpc_nodes[node].path);

	err = hwcpc_port_open(port, source->gpu.node, &source->device);
	if (err)
		err = hwcpc_refuse(message, -err, "cannot open %s (error %d)", source->gpu.node, -err);
	else
		err = driver->open(source);
	if (err) {
		hwcpc_source_close(source);
		return err;
	}
	*out = source;
	return 0;
}

void hwcpc_source_close(struct hwcpc_source *source)
{
	if (!source)
		return;
	source->driver->close(source);
	hwcpc_port_close(source->device);
	hwcpc_free(source);
}
