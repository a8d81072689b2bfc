/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the kernels that the module builds for. */
#ifndef HWCPC_COMPAT_H
#define HWCPC_COMPAT_H

#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/version.h>
#include <linux/workqueue.h>

#define KERNEL_BEFORE(major, minor) (KERNEL_VERSION(major, minor, 0) > LINUX_VERSION_CODE)

#ifdef HWCPC_ANDROID
#define HWCPC_SELF_ATTACH 0
#else
#define HWCPC_SELF_ATTACH 1
#endif

/* kCFI, from 6.1, keeps a hash of its type in the word before each function. */
#define HWCPC_CFI_NONE		0
#define HWCPC_CFI_HASHES	1
#define HWCPC_CFI_UNTESTED	2

#if !defined(CONFIG_CFI_CLANG) && !defined(CONFIG_CFI)
#define HWCPC_CFI HWCPC_CFI_NONE
#elif defined(CONFIG_ARM64) && !KERNEL_BEFORE(6, 1) && \
	!defined(CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS)
#define HWCPC_CFI HWCPC_CFI_HASHES
#else
#define HWCPC_CFI HWCPC_CFI_UNTESTED
#endif

/* From 6.19 arm64 lends its vector registers in another way, which has not been tested. */
#if defined(CONFIG_X86_64)
#include <asm/fpu/api.h>
#define HWCPC_HAS_VECTORS	1
#define hwcpc_vectors_begin()	kernel_fpu_begin()
#define hwcpc_vectors_end()	kernel_fpu_end()
#elif defined(CONFIG_ARM64) && KERNEL_BEFORE(6, 19)
#include <asm/neon.h>
#define HWCPC_HAS_VECTORS	cpu_has_neon()
#define hwcpc_vectors_begin()	kernel_neon_begin()
#define hwcpc_vectors_end()	kernel_neon_end()
#else
#define HWCPC_HAS_VECTORS	0
#define hwcpc_vectors_begin()	((void)0)
#define hwcpc_vectors_end()	((void)0)
#endif

/* Before 5.11 a page that is charged to a cgroup has a type, and then cannot be mapped. */
#ifdef PG_kmemcg
#define HWCPC_GFP_MAPPABLE	GFP_KERNEL
#else
#define HWCPC_GFP_MAPPABLE	GFP_KERNEL_ACCOUNT
#endif

/* Both changed in 5.11 and in 5.10.220. A vendor's version number does not tell which it has. */
#ifdef fcheck
#define close_fd(fd) __close_fd(current->files, fd)
#endif

/* This came with 5.17, and later to the stable series of 5.10 and 5.15. */
#ifndef module_put_and_kthread_exit
#define module_put_and_kthread_exit(code) module_put_and_exit(code)
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(callback) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = callback })
#endif

#if KERNEL_BEFORE(5, 17)
#define kthread_complete_and_exit(completion, code) complete_and_exit(completion, code)
#endif

#if KERNEL_BEFORE(6, 13)
#define hwcpc_hrtimer_setup(timer, callback, clock, mode) \
	({ struct hrtimer *__new = timer; hrtimer_init(__new, clock, mode); __new->function = callback; })
#else
#define hwcpc_hrtimer_setup hrtimer_setup
#endif

/* In 7.3 a kernel thread's own root is empty. Earlier ones shared that of the first process. */
#ifndef scoped_with_init_fs
#define scoped_with_init_fs()
#endif

/* Android's kernels do not export the one that an NMI may read, and have no marks from one. */
#ifdef HWCPC_ANDROID
#define hwcpc_clock_in_any_context() ktime_get_raw_ns()
#else
#define hwcpc_clock_in_any_context() ktime_get_raw_fast_ns()
#endif

/* Ends a kernel thread, and drops its reference to the module. */
#ifdef HWCPC_ANDROID
void __noreturn hwcpc_thread_exit(void);
#else
#define hwcpc_thread_exit() module_put_and_kthread_exit(0)
#endif

#if KERNEL_BEFORE(6, 13)
#define hwcpc_import_namespace(name) MODULE_IMPORT_NS(name)
#else
#define hwcpc_import_namespace(name) MODULE_IMPORT_NS(#name)
#endif

/* Android's 6.1 has the accessors of 6.3, and a flags field that only they may write. */
static inline void hwcpc_vma_flags(struct vm_area_struct *vma, unsigned long set,
				   unsigned long clear)
{
#if KERNEL_BEFORE(6, 3)
	vm_flags_t *flags = (vm_flags_t *)&vma->vm_flags;

	*flags = (*flags | set) & ~clear;
#else
	vm_flags_mod(vma, set, clear);
#endif
}

/* Drops a kernel thread's last reference to @file, and returns once it has been released. */
#ifdef HWCPC_ANDROID
void hwcpc_fput_and_wait(struct file *file);
#else
static inline void hwcpc_fput_and_wait(struct file *file)
{
#if KERNEL_BEFORE(5, 18)
	static DEFINE_MUTEX(lock);

	/* Another of our threads, or the kernel's worker, may take the file off the list first. */
	mutex_lock(&lock);
	fput(file);
	flush_delayed_fput();
	flush_workqueue(system_wq);
	mutex_unlock(&lock);
#else
	__fput_sync(file);
#endif
}
#endif

#endif
