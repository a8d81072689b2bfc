// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A driver with marks. It has no hardware: /dev/annotated is "in use" while it is open, and each
 * write to it is a submission that an interrupt completes.
 */
#include <linux/fs.h>
#include <linux/irq_work.h>
#include <linux/miscdevice.h>

#define HWCPC_DRIVER annotated
#include <linux/hwcpc.h>

#define DUMP_TIMEOUT_MS 500

HWCPC_DEFINE_MARKS();

static struct irq_work interrupt;

static void annotated_interrupt(struct irq_work *work)
{
	hwcpc_mark("completed");
}

/* These marks never wait, so they may be anywhere. Their samples end on the usual beat. */
static ssize_t annotated_submit(struct file *file, const char __user *from, size_t bytes,
				loff_t *position)
{
	hwcpc_region_begin("submit");
	irq_work_queue(&interrupt);
	hwcpc_region_end("submit");
	return bytes;
}

/* These two have a sample end on the spot, so the region's counts are exact. */
static int annotated_open(struct inode *inode, struct file *file)
{
	hwcpc_mark_and_dump(HWCPC_REGION_BEGIN, "in use", DUMP_TIMEOUT_MS);
	return 0;
}

static int annotated_release(struct inode *inode, struct file *file)
{
	hwcpc_mark_and_dump(HWCPC_REGION_END, "in use", DUMP_TIMEOUT_MS);
	return 0;
}

static const struct file_operations annotated_fops = {
	.owner = THIS_MODULE,
	.open = annotated_open,
	.write = annotated_submit,
	.release = annotated_release,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "annotated",
	.fops = &annotated_fops,
};

static int __init annotated_init(void)
{
	init_irq_work(&interrupt, annotated_interrupt);
	return misc_register(&device);
}
module_init(annotated_init);

static void __exit annotated_exit(void)
{
	misc_deregister(&device);
	irq_work_sync(&interrupt);
}
module_exit(annotated_exit);

MODULE_DESCRIPTION("An example of a driver with hwcpc's marks");
MODULE_LICENSE("Dual MIT/GPL");
