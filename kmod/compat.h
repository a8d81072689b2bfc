/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the kernels that the module builds for. */
#ifndef HWCPC_COMPAT_H
#define HWCPC_COMPAT_H

#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/version.h>
#include <linux/workqueue.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 11, 0)
#define close_fd(fd) __close_fd(current->files, fd)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 17, 0)
#define module_put_and_kthread_exit(code) module_put_and_exit(code)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define hwcpc_import_namespace(name) MODULE_IMPORT_NS(name)
#else
#define hwcpc_import_namespace(name) MODULE_IMPORT_NS(#name)
#endif

/* Android's 6.1 has the accessors of 6.3, and a flags field that only they may write. */
static inline void hwcpc_vma_flags(struct vm_area_struct *vma, unsigned long set,
				   unsigned long clear)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
	vm_flags_t *flags = (vm_flags_t *)&vma->vm_flags;

	*flags = (*flags | set) & ~clear;
#else
	vm_flags_mod(vma, set, clear);
#endif
}

/* Drops a kernel thread's last reference to @file, and returns once it has been released. */
static inline void hwcpc_fput_and_wait(struct file *file)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 18, 0)
	fput(file);
	flush_delayed_fput();
	/* The worker may have taken the file first. */
	flush_workqueue(system_wq);
#else
	__fput_sync(file);
#endif
}

#endif
