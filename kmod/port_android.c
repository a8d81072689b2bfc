// SPDX-License-Identifier: GPL-2.0
/* Takes the place of port_self.c where the kernel exports too little to attach with. */
#include <linux/anon_inodes.h>
#include <linux/completion.h>
#include <linux/delay.h>

#include "compat.h"
#include "port.h"

static atomic_t nr_exits;
static DECLARE_COMPLETION(exited);

/* Android 5.10 lacks module_put_and_exit(), so unloading waits for threads to leave this code. */
void __noreturn hwcpc_thread_exit(void)
{
	atomic_inc(&nr_exits);
	module_put(THIS_MODULE);
	kthread_complete_and_exit(&exited, 0);
}

int hwcpc_port_init(void)
{
	return 0;
}

void hwcpc_port_exit(void)
{
	while (atomic_dec_return(&nr_exits) >= 0)
		wait_for_completion(&exited);
}

bool hwcpc_port_holds(const struct mm_struct *mm)
{
	return false;
}

int hwcpc_port_probe(const char *node, const char *driver)
{
	return -ENODEV;
}

u64 hwcpc_port_read_number(const char *path)
{
	return 0;
}

static int release_marker(struct inode *inode, struct file *file)
{
	complete(file->private_data);
	return 0;
}

static const struct file_operations marker_fops = {
	.owner = THIS_MODULE,
	.release = release_marker,
};

/*
 * One worker releases the kernel threads' files, a batch at a time and in no order within one. The
 * first marker may share @file's batch, so the second cannot.
 */
void hwcpc_fput_and_wait(struct file *file)
{
	DECLARE_COMPLETION_ONSTACK(released);
	int left = 2;

	fput(file);
	while (left) {
		file = anon_inode_getfile("[hwcpc]", &marker_fops, &released, O_RDONLY);
		if (IS_ERR(file)) {
			msleep(20);
			continue;
		}
		fput(file);
		wait_for_completion(&released);
		left--;
	}
}
