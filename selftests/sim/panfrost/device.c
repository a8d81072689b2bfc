// SPDX-License-Identifier: GPL-2.0
/* A GPU's life: a platform device, and the driver that gives it a render node while it is bound. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "../compat.h"
#include "panfrost.h"

#define NODE_STEM "renderD"

static int panfrost_probe(struct platform_device *pdev)
{
	struct sim_panfrost *panfrost = *(void **)dev_get_platdata(&pdev->dev);
	struct miscdevice *misc = &panfrost->gpu.misc;

	platform_set_drvdata(pdev, &panfrost->gpu);
	*misc = (struct miscdevice){ .minor = MISC_DYNAMIC_MINOR, .fops = &sim_drm_fops };
	misc->name = panfrost->gpu.name;
	misc->nodename = panfrost->node;
	misc->parent = &pdev->dev;
	misc->mode = 0666;
	return misc_register(misc);
}

static SIM_REMOVE_TYPE panfrost_remove(struct platform_device *pdev)
{
	struct sim_gpu *gpu = platform_get_drvdata(pdev);

	/* The real driver frees what its open files point to. */
	WARN(atomic_read(&gpu->stats.files), "%s is unbound under an open file\n", gpu->name);
	misc_deregister(&gpu->misc);
	return SIM_REMOVED;
}

struct platform_driver sim_platform_driver = {
	.driver.name = "panfrost",
	.probe = panfrost_probe,
	.remove = panfrost_remove,
};

int sim_gpu_command(struct sim_gpu *gpu, int argc, char **argv)
{
	return sim_hardware_command(gpu, argc, argv);
}

static void free_panfrost(struct kref *ref)
{
	struct sim_panfrost *panfrost = container_of(ref, struct sim_panfrost, gpu.ref);

	sim_hardware_release(&panfrost->gpu);
	kvfree(panfrost);
}

void sim_gpu_put(struct sim_gpu *gpu)
{
	kref_put(&gpu->ref, free_panfrost);
}

static int parse_shape(struct sim_panfrost *panfrost, int argc, char **argv)
{
	/* A Mali-G52, and a release of kbase that had every layout of a job manager. */
	char defaults[][16] = { "id=0x74021000", "cores=0x3", "slices=1", "csf=0", "release=r21" };
	struct sim_gpu *gpu = &panfrost->gpu;
	char *settings[32];
	int err, count = 0;

	if (argc > ARRAY_SIZE(settings) - ARRAY_SIZE(defaults))
		return -E2BIG;
	for (; count < ARRAY_SIZE(defaults); count++)
		settings[count] = defaults[count];
	for (int i = 0; i < argc; i++)
		if (sscanf(argv[i], "driver=%15s", panfrost->other_name) != 1 &&
		    !str_has_prefix(argv[i], "release="))
			settings[count++] = argv[i];
	err = sim_shape_parse(gpu, count, settings);
	if (err || gpu->shape.csf || gpu->shape.slots != BLOCK_SLOTS)
		return err ?: -EINVAL;

	/* The driver powers only the first core group. */
	for (unsigned int i = 8; gpu->shape.groups && i < gpu->block_count; i++)
		gpu->blocks[i].present = false;
	return 0;
}

static int plug_in(struct sim_panfrost *panfrost, int number)
{
	struct platform_driver *driver = &sim_platform_driver;
	struct platform_device *pdev;

	if (panfrost->other_name[0]) {
		driver = &panfrost->other;
		*driver = (struct platform_driver){ .probe = panfrost_probe, .remove = panfrost_remove };
		driver->driver.name = panfrost->other_name;
		if (platform_driver_register(driver))
			return -EEXIST;
	}
	pdev = platform_device_register_data(NULL, driver->driver.name, number, &panfrost,
					     sizeof(void *));
	if (IS_ERR(pdev) && panfrost->other_name[0])
		platform_driver_unregister(driver);
	panfrost->gpu.pdev = pdev;
	return PTR_ERR_OR_ZERO(pdev);
}

struct sim_gpu *sim_gpu_create(int argc, char **argv)
{
	struct sim_panfrost *panfrost;
	u8 number;
	int err;

	if (argc < 1 || !str_has_prefix(argv[0], NODE_STEM) ||
	    kstrtou8(argv[0] + strlen(NODE_STEM), 10, &number))
		return ERR_PTR(-EINVAL);
	panfrost = kvzalloc(sizeof(*panfrost), GFP_KERNEL);
	if (!panfrost)
		return ERR_PTR(-ENOMEM);
	kref_init(&panfrost->gpu.ref);
	mutex_init(&panfrost->lock);
	snprintf(panfrost->gpu.name, sizeof(panfrost->gpu.name), NODE_STEM "%u", number);
	snprintf(panfrost->node, sizeof(panfrost->node), "dri/%s", panfrost->gpu.name);

	err = parse_shape(panfrost, argc - 1, argv + 1) ?: sim_hardware_init(&panfrost->gpu) ?:
	      plug_in(panfrost, number);
	if (err)
		sim_gpu_put(&panfrost->gpu);
	return err ? ERR_PTR(err) : &panfrost->gpu;
}

void sim_gpu_destroy(struct sim_gpu *gpu)
{
	platform_device_unregister(gpu->pdev);
	if (to_panfrost(gpu)->other_name[0])
		platform_driver_unregister(&to_panfrost(gpu)->other);
	sim_gpu_put(gpu);
}
