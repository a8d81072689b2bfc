// SPDX-License-Identifier: GPL-2.0
/* The files in debugfs through which tests make the GPU, drive it and read the truth. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>

#include "../command.h"
#include "gpu.h"

#define MAX_NUMBERS		3
#define TRUTH_COUNTABLES	512

static struct dentry *root, *gpu_dir;
static struct kgsl_device *the_gpu;
static DEFINE_MUTEX(gpu_lock);

static void show_group(struct seq_file *out, struct kgsl_device *gpu, u32 group, u64 *totals)
{
	u32 length = 0;

	memset(totals, 0, TRUTH_COUNTABLES * sizeof(*totals));
	for (u32 i = 0; i < gpu->nr_countables; i++) {
		u32 number = gpu->countables[i].number;

		if (gpu->countables[i].group != group || number >= TRUTH_COUNTABLES)
			continue;
		totals[number] = sim_workload_total(&gpu->work, i);
		length = max(length, number + 1);
	}
	seq_printf(out, "adreno %u", group);
	for (u32 number = 0; number < length; number++)
		seq_put_decimal_ull(out, " ", totals[number]);
	seq_putc(out, '\n');
}

static int truth_show(struct seq_file *out, void *unused)
{
	static u64 totals[TRUTH_COUNTABLES];
	struct kgsl_device *gpu = out->private;

	kgsl_lock(gpu);
	for (u32 group = 0; group < KGSL_GROUPS; group++)
		show_group(out, gpu, group, totals);
	mutex_unlock(&gpu->mutex);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(truth);

static int do_count(struct kgsl_device *gpu, const u64 *numbers)
{
	struct sim_slot *slot = kgsl_slot_of(gpu, numbers[0], numbers[1]);

	if (!slot || !gpu->stats.in_flight)
		return -ENOENT;
	sim_workload_inject(&gpu->work, slot->counter, numbers[2]);
	return 0;
}

static int do_inject(struct kgsl_device *gpu, const u64 *numbers)
{
	int err = kgsl_submit(gpu, 0);

	if (err)
		return err;
	err = do_count(gpu, numbers);
	kgsl_retire(gpu, 0);
	return err;
}

static int do_tear(struct kgsl_device *gpu, const u64 *numbers)
{
	struct sim_slot *slot = kgsl_slot_of(gpu, numbers[0], numbers[1]);

	if (!slot)
		return -ENOENT;
	gpu->countables[slot->counter].tears = true;
	return 0;
}

static int do_hold(struct kgsl_device *gpu, const u64 *numbers)
{
	int slot = kgsl_counter_get(gpu, numbers[0], numbers[1]);

	return min(slot, 0);
}

static int do_reset(struct kgsl_device *gpu, const u64 *numbers)
{
	kgsl_counters_clear(gpu, false);
	return 0;
}

static int do_sleep(struct kgsl_device *gpu, const u64 *numbers)
{
	return kgsl_slumber(gpu);
}

static int do_suspend(struct kgsl_device *gpu, const u64 *numbers)
{
	kgsl_suspend(gpu, numbers[0]);
	return 0;
}

static int do_level(struct kgsl_device *gpu, const u64 *numbers)
{
	u32 previous = gpu->level;

	if (numbers[0] >= KGSL_LEVELS)
		return -ERANGE;
	gpu->level = numbers[0];
	for (u32 i = 0; i < gpu->nr_countables; i++)
		kgsl_rate_assign(gpu, i);
	kgsl_trace_level(gpu, previous);
	return 0;
}

static int set_failure(struct sim_failure *failure, const u64 *numbers)
{
	if (!numbers[0] || numbers[0] > MAX_ERRNO)
		return -ERANGE;
	*failure = (struct sim_failure){ numbers[0], numbers[1], numbers[2] };
	return 0;
}

static int do_fail_get(struct kgsl_device *gpu, const u64 *numbers)
{
	return set_failure(&gpu->get_failure, numbers);
}

static int do_fail_read(struct kgsl_device *gpu, const u64 *numbers)
{
	return set_failure(&gpu->read_failure, numbers);
}

static int do_delay(struct kgsl_device *gpu, const u64 *numbers)
{
	gpu->delay_us = numbers[0];
	gpu->delay_skip = numbers[1];
	return 0;
}

static int do_flood(struct kgsl_device *gpu, const u64 *numbers)
{
	int err = 0;

	for (u64 i = 0; !err && i < numbers[0] && !signal_pending(current); i++) {
		err = kgsl_submit(gpu, 0) ?: kgsl_retire(gpu, 0);
		mutex_unlock(&gpu->mutex);
		cond_resched();
		kgsl_lock(gpu);
	}
	return err;
}

static int run_job(struct kgsl_device *gpu, int argc, char **argv)
{
	u32 context = current->tgid % SIM_SCRIPT_CONTEXT;
	struct sim_phase phase;
	int err = sim_job_parse(argc, argv, &phase, &context);

	if (err || context >= SIM_SCRIPT_CONTEXT)
		return -EINVAL;
	err = kgsl_submit(gpu, context);
	if (err)
		return err;
	sim_job_run(&gpu->work, &phase, &gpu->mutex);
	return kgsl_retire(gpu, context);
}

static const struct command {
	const char *name;
	int nr_numbers;
	int (*run)(struct kgsl_device *gpu, const u64 *numbers);
	int (*on_context)(struct kgsl_device *gpu, u32 context);
} commands[] = {
	{ "count", 3, do_count },
	{ "inject", 3, do_inject },
	{ "tear", 2, do_tear },
	{ "hold", 2, do_hold },
	{ "reset", 0, do_reset },
	{ "sleep", 0, do_sleep },
	{ "suspend", 1, do_suspend },
	{ "level", 1, do_level },
	{ "fail-get", 3, do_fail_get },
	{ "fail-read", 3, do_fail_read },
	{ "delay", 2, do_delay },
	{ "flood", 1, do_flood },
	{ "submit", 1, NULL, kgsl_submit },
	{ "retire", 1, NULL, kgsl_retire },
	{ "skip", 1, NULL, kgsl_skip },
	{ "overtake", 1, NULL, kgsl_overtake },
	{ "fault", 1, NULL, kgsl_fault },
	{ "destroy", 1, NULL, kgsl_destroy_context },
};

static int run_one(struct kgsl_device *gpu, int argc, char **argv)
{
	const struct command *command = commands;
	u64 numbers[MAX_NUMBERS] = {};

	if (!strcmp(argv[0], "job"))
		return run_job(gpu, argc - 1, argv + 1);
	while (strcmp(command->name, argv[0]))
		if (++command == commands + ARRAY_SIZE(commands))
			return sim_workload_command(&gpu->work, argc, argv);
	if (argc != command->nr_numbers + 1)
		return -EINVAL;
	for (int i = 1; i < argc; i++)
		if (kstrtou64(argv[i], 0, &numbers[i - 1]))
			return -EINVAL;
	if (command->run)
		return command->run(gpu, numbers);
	return numbers[0] < SIM_SCRIPT_CONTEXT ? command->on_context(gpu, numbers[0]) : -ERANGE;
}

/* No read comes between the commands of one write. */
static int gpu_commands(void *data, int argc, char **argv)
{
	struct kgsl_device *gpu = data;
	int err = 0;

	kgsl_lock(gpu);
	for (int first = 0, end = 0; !err && first < argc; first = ++end) {
		while (end < argc && strcmp(argv[end], ";"))
			end++;
		err = run_one(gpu, end - first, argv + first);
		kgsl_dispatch(gpu);
	}
	mutex_unlock(&gpu->mutex);
	return err;
}

static const struct file_operations control_fops;

static int add_gpu(int argc, char **argv)
{
	struct kgsl_device *gpu = kgsl_gpu_create(argc, argv);

	if (IS_ERR(gpu))
		return PTR_ERR(gpu);
	the_gpu = gpu;
	gpu->stats.traced = gpu->is.traced && IS_ENABLED(CONFIG_TRACEPOINTS);
	gpu->stats.cfi = IS_ENABLED(CONFIG_CFI_CLANG);
	gpu_dir = debugfs_create_dir(KGSL_NODE, root);
	debugfs_create_file("control", 0200, gpu_dir, gpu, &control_fops);
	debugfs_create_file("truth", 0400, gpu_dir, gpu, &truth_fops);
	debugfs_create_u32("files", 0400, gpu_dir, &gpu->stats.files);
	debugfs_create_u32("reservations", 0400, gpu_dir, &gpu->stats.reservations);
	debugfs_create_u32("gets", 0400, gpu_dir, &gpu->stats.gets);
	debugfs_create_u32("reads", 0400, gpu_dir, &gpu->stats.reads);
	debugfs_create_u32("delayed", 0400, gpu_dir, &gpu->stats.delayed);
	debugfs_create_u32("boots", 0400, gpu_dir, &gpu->stats.boots);
	debugfs_create_u32("slumbers", 0400, gpu_dir, &gpu->stats.slumbers);
	debugfs_create_u32("awake", 0400, gpu_dir, &gpu->stats.awake);
	debugfs_create_u32("cfi", 0400, gpu_dir, &gpu->stats.cfi);
	debugfs_create_u32("batches", 0400, gpu_dir, &gpu->stats.batches);
	debugfs_create_u32("traced", 0400, gpu_dir, &gpu->stats.traced);
	return 0;
}

static int remove_gpu(void)
{
	if (!the_gpu)
		return -ENODEV;
	debugfs_remove(gpu_dir);
	kgsl_gpu_destroy(the_gpu);
	the_gpu = NULL;
	return 0;
}

static int driver_command(void *unused, int argc, char **argv)
{
	int err = -ENOENT;

	if (argc < 2 || strcmp(argv[1], KGSL_NODE))
		return -EINVAL;
	mutex_lock(&gpu_lock);
	if (!strcmp(argv[0], "add"))
		err = the_gpu ? -EEXIST : add_gpu(argc - 2, argv + 2);
	else if (!strcmp(argv[0], "remove"))
		err = remove_gpu();
	mutex_unlock(&gpu_lock);
	return err;
}

static ssize_t control_write(struct file *file, const char __user *user, size_t size, loff_t *pos)
{
	struct kgsl_device *gpu = file->private_data;

	return sim_command_write(user, size, gpu ? gpu_commands : driver_command, gpu);
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = control_write,
};

static int __init sim_kgsl_init(void)
{
	int err = kgsl_driver_register();

	if (err)
		return err;
	root = debugfs_create_dir("sim_kgsl", NULL);
	debugfs_create_file("control", 0200, root, NULL, &control_fops);
	return 0;
}
module_init(sim_kgsl_init);

static void __exit sim_kgsl_exit(void)
{
	remove_gpu();
	debugfs_remove(root);
	kgsl_driver_unregister();
}
module_exit(sim_kgsl_exit);

MODULE_DESCRIPTION("Simulated Qualcomm Adreno KGSL driver");
MODULE_LICENSE("GPL");
