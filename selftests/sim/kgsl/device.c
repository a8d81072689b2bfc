// SPDX-License-Identifier: GPL-2.0
/* The GPU's life: a platform device, and the node and attributes that it has while it is bound. */
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>

#include "../command.h"
#include "../compat.h"
#include "gpu.h"

#define DRIVER_NAME "kgsl-3d"

static int major;
static DEFINE_MUTEX(bound_lock);
static struct kgsl_device *bound;

struct kgsl_device *kgsl_gpu_open(void)
{
	struct kgsl_device *gpu;

	mutex_lock(&bound_lock);
	gpu = bound;
	if (gpu)
		gpu->stats.files++;
	mutex_unlock(&bound_lock);
	return gpu;
}

void kgsl_gpu_close(struct kgsl_device *gpu)
{
	mutex_lock(&bound_lock);
	gpu->stats.files--;
	mutex_unlock(&bound_lock);
}

static void set_bound(struct kgsl_device *gpu)
{
	mutex_lock(&bound_lock);
	WARN(bound && bound->stats.files, KGSL_NODE ": unbound while open\n");
	bound = gpu;
	mutex_unlock(&bound_lock);
}

static ssize_t perfcounter_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct kgsl_device *gpu = dev_get_drvdata(dev);

	return sysfs_emit(text, "%llu\n", gpu->is.open);
}

static ssize_t perfcounter_store(struct device *dev, struct device_attribute *attr,
				 const char *text, size_t size)
{
	struct kgsl_device *gpu = dev_get_drvdata(dev);
	bool open;

	if (kstrtobool(text, &open))
		return -EINVAL;
	kgsl_lock(gpu);
	if (gpu->is.open != open) {
		kgsl_suspend(gpu, true);
		gpu->is.open = open;
		kgsl_counters_clear(gpu, false);
		kgsl_suspend(gpu, false);
	}
	mutex_unlock(&gpu->mutex);
	return size;
}
static DEVICE_ATTR_RW(perfcounter);

static ssize_t idle_timer_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct kgsl_device *gpu = dev_get_drvdata(dev);

	return sysfs_emit(text, "%u\n", gpu->idle_ms);
}

static ssize_t idle_timer_store(struct device *dev, struct device_attribute *attr,
				const char *text, size_t size)
{
	struct kgsl_device *gpu = dev_get_drvdata(dev);
	int err;

	kgsl_lock(gpu);
	err = kstrtou32(text, 0, &gpu->idle_ms);
	kgsl_dispatch(gpu);
	mutex_unlock(&gpu->mutex);
	return err ?: size;
}
static DEVICE_ATTR_RW(idle_timer);

static ssize_t gpu_available_frequencies_show(struct device *dev, struct device_attribute *attr,
					      char *text)
{
	int size = 0;

	for (u32 level = 0; level < KGSL_LEVELS; level++)
		size += sysfs_emit_at(text, size, "%u000000 ", kgsl_mhz(dev_get_drvdata(dev), level));
	return size + sysfs_emit_at(text, size, "\n");
}
static DEVICE_ATTR_RO(gpu_available_frequencies);

static struct attribute *kgsl_attrs[] = {
	&dev_attr_perfcounter.attr, &dev_attr_idle_timer.attr,
	&dev_attr_gpu_available_frequencies.attr, NULL,
};

static umode_t attribute_mode(struct kobject *kobj, struct attribute *attr, int index)
{
	struct kgsl_device *gpu = dev_get_drvdata(kobj_to_dev(kobj));

	return attr != &dev_attr_perfcounter.attr || gpu->is.gated ? attr->mode : 0;
}

static const struct attribute_group kgsl_group = {
	.attrs = kgsl_attrs,
	.is_visible = attribute_mode,
};
__ATTRIBUTE_GROUPS(kgsl);

static struct class kgsl_class = {
	.name = "kgsl",
	.dev_groups = kgsl_groups,
};

static int adreno_probe(struct platform_device *pdev)
{
	struct kgsl_device *gpu = *(struct kgsl_device **)dev_get_platdata(&pdev->dev);
	struct device *dev = device_create(&kgsl_class, &pdev->dev, MKDEV(major, 0), gpu, KGSL_NODE);

	if (!IS_ERR(dev))
		set_bound(gpu);
	return PTR_ERR_OR_ZERO(dev);
}

static SIM_REMOVE_TYPE adreno_remove(struct platform_device *pdev)
{
	device_destroy(&kgsl_class, MKDEV(major, 0));
	set_bound(NULL);
	return SIM_REMOVED;
}

static struct platform_driver adreno_platform_driver = {
	.probe = adreno_probe,
	.remove = adreno_remove,
	.driver.name = DRIVER_NAME,
};

int kgsl_driver_register(void)
{
	int err;

	major = register_chrdev(0, "kgsl", &kgsl_fops);
	if (major < 0)
		return major;
	err = class_register(&kgsl_class);
	if (err)
		goto unregister_chrdev;
	err = platform_driver_register(&adreno_platform_driver);
	if (!err)
		return 0;

	class_unregister(&kgsl_class);
unregister_chrdev:
	unregister_chrdev(major, "kgsl");
	return err;
}

void kgsl_driver_unregister(void)
{
	platform_driver_unregister(&adreno_platform_driver);
	class_unregister(&kgsl_class);
	unregister_chrdev(major, "kgsl");
}

static int parse_settings(struct sim_settings *is, int argc, char **argv)
{
	const struct sim_setting settings[] = {
		{ "id", &is->id, 0, U32_MAX },
		{ "model", &is->model, 0, 9999 },
		{ "generation", &is->generation, 5, 8 },
		{ "cores", &is->cores, 1, 8 },
		{ "mhz", &is->mhz, 100, 2000 },
		{ "bv", &is->bv, 0, 1 },
		{ "gmu", &is->gmu, 0, 1 },
		{ "uche", &is->uche, 0, KGSL_MAX_SLOTS },
		{ "bus", &is->bus, 0, 1 },
		{ "gated", &is->gated, 0, 1 },
		{ "open", &is->open, 0, 1 },
		{ "traced", &is->traced, 0, 1 },
		{ "legacy", &is->legacy, 0, 1 },
		{ "retains", &is->retains, 0, 1 },
		{ "clocks", &is->clocks, 0, 1 },
	};
	int err = 0;

	*is = (struct sim_settings){
		.id = 0x43050a01, .generation = 7, .cores = 6, .mhz = 680, .bv = 1, .gmu = 1,
		.bus = 1, .gated = 1, .traced = 1, .retains = 1,
	};
	for (int i = 0; !err && i < argc; i++)
		err = sim_setting_parse(settings, ARRAY_SIZE(settings), argv[i]);
	return err;
}

static int add_gpu(struct kgsl_device *gpu)
{
	kgsl_set_saturation(gpu);
	kgsl_counters_init(gpu);
	kgsl_trace_choose(gpu->is.traced, gpu->is.legacy);
	gpu->dispatcher = kthread_run(kgsl_dispatcher, gpu, "game");
	if (IS_ERR(gpu->dispatcher))
		return PTR_ERR(gpu->dispatcher);
	sched_set_fifo(gpu->dispatcher);
	gpu->pdev = platform_device_register_data(NULL, DRIVER_NAME, 0, &gpu, sizeof(gpu));
	if (IS_ERR(gpu->pdev))
		kthread_stop(gpu->dispatcher);
	return PTR_ERR_OR_ZERO(gpu->pdev);
}

static void free_gpu(struct kgsl_device *gpu)
{
	sim_workload_release(&gpu->work);
	kvfree(gpu);
}

struct kgsl_device *kgsl_gpu_create(int argc, char **argv)
{
	struct kgsl_device *gpu = kvzalloc(sizeof(*gpu), GFP_KERNEL);
	int err;

	if (!gpu)
		return ERR_PTR(-ENOMEM);
	mutex_init(&gpu->mutex);
	init_waitqueue_head(&gpu->news);
	gpu->state = KGSL_STATE_SLUMBER;
	gpu->idle_ms = 80;

	err = parse_settings(&gpu->is, argc, argv) ?:
	      sim_workload_init(&gpu->work, SIM_MAX_COUNTABLES) ?: add_gpu(gpu);
	if (!err)
		return gpu;
	free_gpu(gpu);
	return ERR_PTR(err);
}

void kgsl_gpu_destroy(struct kgsl_device *gpu)
{
	platform_device_unregister(gpu->pdev);
	kthread_stop(gpu->dispatcher);
	/* Files that outlived it have been warned of, and still point to it. */
	if (!gpu->stats.files)
		free_gpu(gpu);
}
