// SPDX-License-Identifier: GPL-2.0
/* The files in debugfs through which tests make GPUs, drive them and read the truth. */
#include <linux/debugfs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "../command.h"
#include "gpu.h"

static struct dentry *root;
static LIST_HEAD(gpus);
static DEFINE_MUTEX(gpus_lock);

static int truth_show(struct seq_file *out, void *unused)
{
	struct sim_gpu *gpu = out->private;
	u64 *totals = kvcalloc(gpu_totals(gpu), sizeof(u64), GFP_KERNEL);

	if (!totals)
		return -ENOMEM;
	sim_hardware_truth(gpu, totals);

	for (unsigned int i = 0; i < gpu->block_count; i++) {
		const struct sim_block *block = &gpu->blocks[i];

		if (!block->present)
			continue;
		seq_printf(out, "%s %u", sim_block_names[block->type], block->index);
		for (unsigned int slot = 0; slot < gpu->shape.slots; slot++)
			seq_printf(out, " %llu", totals[i * gpu->shape.slots + slot]);
		seq_putc(out, '\n');
	}
	for (unsigned int clock = 0; clock < gpu->shape.clocks; clock++)
		seq_printf(out, "clock %u %llu\n", clock, totals[gpu_slots(gpu) + clock]);
	kvfree(totals);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(truth);

static const struct file_operations control_fops;

static void add_files(struct sim_gpu *gpu)
{
	struct dentry *dir = debugfs_create_dir(gpu->name, root);
	struct sim_stats *stats = &gpu->stats;

	gpu->debugfs = dir;
	debugfs_create_file("control", 0200, dir, gpu, &control_fops);
	debugfs_create_file("truth", 0400, dir, gpu, &truth_fops);
	debugfs_create_atomic_t("reader_dumps", 0400, dir, &stats->reader_dumps);
	debugfs_create_atomic_t("direct_dumps", 0400, dir, &stats->direct_dumps);
	debugfs_create_atomic_t("hung_dumps", 0400, dir, &stats->hung_dumps);
	debugfs_create_atomic_t("files", 0400, dir, &stats->files);
	debugfs_create_atomic_t("vinstr_readers", 0400, dir, &stats->vinstr_readers);
	debugfs_create_atomic_t("kinstr_readers", 0400, dir, &stats->kinstr_readers);
	debugfs_create_atomic_t("vinstr_buffers", 0400, dir, &stats->vinstr_buffers);
	debugfs_create_atomic_t("dump_buffers", 0400, dir, &stats->dump_buffers);
}

static void remove_gpu(struct sim_gpu *gpu)
{
	list_del(&gpu->node);
	debugfs_remove(gpu->debugfs);
	sim_gpu_destroy(gpu);
}

static struct sim_gpu *find_gpu(const char *name)
{
	struct sim_gpu *gpu;

	list_for_each_entry(gpu, &gpus, node)
		if (!strcmp(gpu->name, name))
			return gpu;
	return NULL;
}

static int add_or_remove(int argc, char **argv)
{
	struct sim_gpu *gpu = argc < 2 ? NULL : find_gpu(argv[1]);

	if (!strcmp(argv[0], "remove")) {
		if (!gpu)
			return -ENODEV;
		remove_gpu(gpu);
		return 0;
	}
	if (strcmp(argv[0], "add"))
		return -ENOENT;
	if (gpu)
		return -EEXIST;

	gpu = sim_gpu_create(argc - 1, argv + 1);
	if (IS_ERR(gpu))
		return PTR_ERR(gpu);
	list_add(&gpu->node, &gpus);
	add_files(gpu);
	return 0;
}

static int driver_command(int argc, char **argv)
{
	int err;

	mutex_lock(&gpus_lock);
	err = add_or_remove(argc, argv);
	mutex_unlock(&gpus_lock);
	return err;
}

static int run_command(void *gpu, int argc, char **argv)
{
	return gpu ? sim_gpu_command(gpu, argc, argv) : driver_command(argc, argv);
}

static ssize_t control_write(struct file *file, const char __user *user, size_t size, loff_t *pos)
{
	return sim_command_write(user, size, run_command, file->private_data);
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = control_write,
};

static int __init sim_init(void)
{
	int err = platform_driver_register(&sim_platform_driver);

	if (err)
		return err;
	root = debugfs_create_dir(SIM_NAME, NULL);
	debugfs_create_file("control", 0200, root, NULL, &control_fops);
	return 0;
}
module_init(sim_init);

static void __exit sim_exit(void)
{
	struct sim_gpu *gpu, *next;

	list_for_each_entry_safe(gpu, next, &gpus, node)
		remove_gpu(gpu);
	debugfs_remove(root);
	platform_driver_unregister(&sim_platform_driver);
}
module_exit(sim_exit);

MODULE_DESCRIPTION("Simulated Arm Mali driver, " SIM_DRIVER);
MODULE_LICENSE("GPL");
