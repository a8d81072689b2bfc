// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/mman.h>
#include <linux/namei.h>
#include <linux/sched/mm.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "port.h"

/* An ioctl's own argument follows what it points to. */
#define MAPPED_SCRATCH_BYTES (HWCPC_SCRATCH_BYTES + HWCPC_MAX_IOCTL_BYTES)

/* Rockchip's and Android's kernels keep filp_open() and kern_path() in these. */
hwcpc_import_namespace(VFS_internal_I_am_really_a_filesystem_and_am_NOT_a_driver);
hwcpc_import_namespace(ANDROID_GKI_VFS_EXPORT_ONLY);

/* That of the program that loaded the module: no reader of the device can touch it. */
static struct mm_struct *loader_mm;

int hwcpc_port_init(void)
{
	loader_mm = get_task_mm(current);
	return loader_mm ? 0 : -EINVAL;
}

void hwcpc_port_exit(void)
{
	mmput(loader_mm);
}

bool hwcpc_port_holds(const struct mm_struct *mm)
{
	return mm == loader_mm;
}

int hwcpc_port_enter(struct hwcpc_port *port)
{
	kthread_use_mm(loader_mm);
	port->scratch = vm_mmap(NULL, 0, MAPPED_SCRATCH_BYTES, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, 0);
	if (!IS_ERR_VALUE(port->scratch))
		return 0;
	kthread_unuse_mm(loader_mm);
	return (int)port->scratch;
}

void hwcpc_port_leave(struct hwcpc_port *port)
{
	vm_munmap(port->scratch, MAPPED_SCRATCH_BYTES);
	kthread_unuse_mm(loader_mm);
}

dev_t hwcpc_port_device_number(const char *name)
{
	const struct inode *inode;
	struct path path;
	dev_t number;

	if (kern_path(name, LOOKUP_FOLLOW, &path))
		return 0;
	inode = d_backing_inode(path.dentry);
	number = S_ISCHR(inode->i_mode) ? inode->i_rdev : 0;
	path_put(&path);
	return number;
}

bool hwcpc_port_exists(const char *path)
{
	return hwcpc_port_device_number(path);
}

/* Once this returns the driver may be unbound, so its release must have run. */
static void release_file(struct file *file)
{
	get_file(file);
	filp_close(file, current->files);
	/* A helper program forked from the kernel threads can hold it until its exec. */
	while (file_count(file) > 1)
		msleep(20);
	hwcpc_fput_and_wait(file);
}

static int wrap_file(struct hwcpc_port *port, struct file *file, struct hwcpc_file **out)
{
	struct hwcpc_file *wrapped = NULL;
	int err = -ENOTTY;

	if (file->f_op->unlocked_ioctl) {
		wrapped = kzalloc(sizeof(*wrapped), GFP_KERNEL);
		err = -ENOMEM;
	}
	if (!wrapped) {
		release_file(file);
		return err;
	}
	wrapped->port = port;
	wrapped->file = file;
	*out = wrapped;
	return 0;
}

int hwcpc_port_open(struct hwcpc_port *port, const char *path, struct hwcpc_file **out)
{
	struct file *file = filp_open(path, O_RDWR, 0);

	if (IS_ERR(file))
		return PTR_ERR(file);
	/* The node was made anew since the claim. */
	if (file_inode(file)->i_rdev != port->claimed) {
		release_file(file);
		return -ENODEV;
	}
	return wrap_file(port, file, out);
}

int hwcpc_port_adopt(struct hwcpc_port *port, int fd, struct hwcpc_file **out)
{
	struct file *file = fget(fd);

	if (!file)
		return -EBADF;
	/* The table is shared by all kernel threads, so the number must not linger in it. */
	close_fd(fd);
	return wrap_file(port, file, out);
}

void hwcpc_port_close(struct hwcpc_file *file)
{
	if (!file)
		return;
	if (file->mapped_bytes)
		vm_munmap(file->address, file->mapped_bytes);
	release_file(file->file);
	kfree(file);
}

int hwcpc_port_ioctl(struct hwcpc_file *file, u32 command, void *arg)
{
	unsigned long address = arg ? file->port->scratch + HWCPC_SCRATCH_BYTES : 0;
	size_t bytes = arg ? _IOC_SIZE(command) : 0;
	long result;

	if (WARN_ON_ONCE(bytes > HWCPC_MAX_IOCTL_BYTES))
		return -EINVAL;
	if (hwcpc_port_write(address, arg, bytes))
		return -EFAULT;
	result = file->file->f_op->unlocked_ioctl(file->file, command, address);
	if (result < 0)
		return result == -ENOIOCTLCMD ? -ENOTTY : result;
	/* Some drivers answer through a command that is declared write-only. */
	return hwcpc_port_read(arg, address, bytes) ?: result;
}

int hwcpc_port_map(struct hwcpc_file *file, size_t bytes, u64 *out)
{
	unsigned long address = vm_mmap(file->file, 0, bytes, PROT_READ, MAP_SHARED, 0);
	struct vm_area_struct *vma;

	if (IS_ERR_VALUE(address))
		return (int)address;
	file->address = address;
	file->mapped_bytes = bytes;
	*out = address;

	/* Should the loader live on and fork, its child must not keep the reader open. */
	mmap_write_lock(current->mm);
	vma = find_vma(current->mm, address);
	if (vma && vma->vm_file == file->file)
		hwcpc_vma_flags(vma, VM_DONTCOPY, 0);
	mmap_write_unlock(current->mm);
	return 0;
}

u64 hwcpc_port_scratch(struct hwcpc_port *port)
{
	return port->scratch;
}

int hwcpc_port_read(void *to, u64 address, size_t bytes)
{
	return copy_from_user(to, u64_to_user_ptr(address), bytes) ? -EFAULT : 0;
}

int hwcpc_port_write(u64 address, const void *from, size_t bytes)
{
	return copy_to_user(u64_to_user_ptr(address), from, bytes) ? -EFAULT : 0;
}

u64 hwcpc_port_now_ns(void)
{
	return ktime_get_raw_ns();
}

void hwcpc_port_clocks(struct hwcpc_clocks_record *clocks)
{
	unsigned long flags;
	ktime_t now;

	local_irq_save(flags);
	clocks->monotonic_raw_ns = ktime_get_raw_ns();
	now = ktime_get();
	local_irq_restore(flags);
	clocks->monotonic_ns = ktime_to_ns(now);
	clocks->boottime_ns = ktime_to_ns(ktime_mono_to_any(now, TK_OFFS_BOOT));
	clocks->realtime_ns = ktime_to_ns(ktime_mono_to_real(now));
}
