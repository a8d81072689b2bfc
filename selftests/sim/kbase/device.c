// SPDX-License-Identifier: GPL-2.0
/* A GPU's life: a platform device, and the driver that gives it a node while it is bound. */
#include <linux/mm.h>
#include <linux/platform_device.h>
#include <linux/poison.h>
#include <linux/slab.h>

#include "../compat.h"
#include "reader.h"

/* Sets the pointers that lead from a reader to the metadata. */
static void sim_gpu_publish(struct sim_gpu *gpu)
{
	kbase_hwcnt_metadata_init(gpu);
	gpu->hvirt.hctx = &gpu->hw;
	gpu->hvirt.dump_threshold_ns = gpu->shape.threshold_us * NSEC_PER_USEC;
	gpu->hvirt.metadata = gpu_pointer(gpu, POINTER_VIRTUALIZER_METADATA, &gpu->metadata);
	gpu->vinstr.hvirt = gpu_pointer(gpu, POINTER_CONTEXT_VIRTUALIZER, &gpu->hvirt);
	gpu->vinstr.metadata = &gpu->metadata;
	gpu->kinstr.hvirt = gpu->vinstr.hvirt;
	gpu->kinstr.metadata = &gpu->metadata;
}

static int corrupt(struct sim_gpu *gpu, int argc, char **argv)
{
	static const char *const pointers[] = {
		[POINTER_NONE] = "nothing",
		[POINTER_READER_CONTEXT] = "reader-context",
		[POINTER_READER_CLIENT] = "reader-client",
		[POINTER_CONTEXT_VIRTUALIZER] = "context-virtualizer",
		[POINTER_VIRTUALIZER_METADATA] = "virtualizer-metadata",
		[POINTER_CLIENT_VIRTUALIZER] = "client-virtualizer",
		[POINTER_CLIENT_METADATA] = "client-metadata",
		[POINTER_BUFFER_SIZE] = "buffer-size",
	};
	static const char *const ways[] = { "null", "wild", "stray" };
	static unsigned long stray[32];
	void *const values[] = { NULL, LIST_POISON1, stray };
	int pointer, way;

	if (argc != 3)
		return -EINVAL;
	pointer = match_string(pointers, ARRAY_SIZE(pointers), argv[1]);
	way = match_string(ways, ARRAY_SIZE(ways), argv[2]);
	if (pointer < 0 || way < 0)
		return -EINVAL;

	gpu->corrupt = pointer;
	gpu->corrupt_value = values[way];
	sim_gpu_publish(gpu);
	return 0;
}

int sim_gpu_command(struct sim_gpu *gpu, int argc, char **argv)
{
	if (!strcmp(argv[0], "corrupt"))
		return corrupt(gpu, argc, argv);
	return sim_jobs_command(gpu, argc, argv);
}

static struct sim_gpu *gpu_of(struct platform_device *pdev)
{
	return *(struct sim_gpu **)dev_get_platdata(&pdev->dev);
}

static int kbase_platform_device_probe(struct platform_device *pdev)
{
	struct sim_gpu *gpu = gpu_of(pdev);

	sim_gpu_publish(gpu);
	gpu->kinstr.info_item_count = 0;
	gpu->misc = (struct miscdevice){
		.minor = MISC_DYNAMIC_MINOR,
		.name = gpu->name,
		.fops = &kbase_fops,
		.parent = &pdev->dev,
		.mode = 0666,
	};
	return misc_register(&gpu->misc);
}

static SIM_REMOVE_TYPE kbase_platform_device_remove(struct platform_device *pdev)
{
	struct sim_gpu *gpu = gpu_of(pdev);

	misc_deregister(&gpu->misc);
	WARN(atomic_read(&gpu->stats.files), "%s: unbound while open\n", gpu->name);
	sim_readers_poison(gpu);
	return SIM_REMOVED;
}

struct platform_driver sim_platform_driver = {
	.probe = kbase_platform_device_probe,
	.remove = kbase_platform_device_remove,
	.driver.name = SIM_DRIVER,
};

static void free_gpu(struct kref *ref)
{
	struct sim_gpu *gpu = container_of(ref, struct sim_gpu, ref);

	sim_hardware_release(gpu);
	kvfree(gpu->hvirt.totals);
	kvfree(gpu);
}

void sim_gpu_put(struct sim_gpu *gpu)
{
	kref_put(&gpu->ref, free_gpu);
}

static int add_gpu(struct sim_gpu *gpu, int argc, char **argv)
{
	u8 number;
	int err;

	if (argc < 1 || !str_has_prefix(argv[0], "mali") || kstrtou8(argv[0] + 4, 10, &number))
		return -EINVAL;
	snprintf(gpu->name, sizeof(gpu->name), "mali%u", number);

	err = sim_shape_parse(gpu, argc - 1, argv + 1) ?: sim_hardware_init(gpu);
	if (err)
		return err;
	gpu->hvirt.totals = kvcalloc(gpu_totals(gpu), sizeof(u64), GFP_KERNEL);
	if (!gpu->hvirt.totals)
		return -ENOMEM;

	gpu->pdev = platform_device_register_data(NULL, SIM_DRIVER, number, &gpu, sizeof(gpu));
	return PTR_ERR_OR_ZERO(gpu->pdev);
}

/* The arguments are the node's name, then settings. */
struct sim_gpu *sim_gpu_create(int argc, char **argv)
{
	struct sim_gpu *gpu = kvzalloc(sizeof(*gpu), GFP_KERNEL);
	int err;

	if (!gpu)
		return ERR_PTR(-ENOMEM);
	kref_init(&gpu->ref);
	gpu->driver = &sim_platform_driver;
	sim_jobs_init(gpu);
	mutex_init(&gpu->readers_lock);
	INIT_LIST_HEAD(&gpu->readers);
	mutex_init(&gpu->hvirt.lock);
	INIT_LIST_HEAD(&gpu->hvirt.clients);

	err = add_gpu(gpu, argc, argv);
	if (!err)
		return gpu;
	sim_gpu_put(gpu);
	return ERR_PTR(err);
}

void sim_gpu_destroy(struct sim_gpu *gpu)
{
	sim_jobs_release(gpu);
	platform_device_unregister(gpu->pdev);
	sim_gpu_put(gpu);
}
