// SPDX-License-Identifier: GPL-2.0
/* Self-attach: a kernel thread borrows an address space, and opens the GPU's node itself. */
#include <linux/mman.h>
#include <linux/namei.h>
#include <linux/sched/mm.h>

#include "compat.h"
#include "port.h"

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

/* Even this allocates, and a mapping that stayed would hold the driver's file for ever. */
static void unmap(unsigned long address, size_t bytes)
{
	while (vm_munmap(address, bytes) == -ENOMEM)
		schedule_timeout_uninterruptible(1);
}

int hwcpc_self_enter(struct hwcpc_port *port)
{
	kthread_use_mm(loader_mm);
	port->scratch = vm_mmap(NULL, 0, HWCPC_LENT_BYTES, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, 0);
	if (!IS_ERR_VALUE(port->scratch))
		return 0;
	kthread_unuse_mm(loader_mm);
	return (int)port->scratch;
}

void hwcpc_self_leave(struct hwcpc_port *port)
{
	unmap(port->scratch, HWCPC_LENT_BYTES);
	kthread_unuse_mm(loader_mm);
}

static int look_up(const char *name, struct path *path)
{
	scoped_with_init_fs()
		return kern_path(name, LOOKUP_FOLLOW, path);
}

static struct file *open_path(const char *name, int flags)
{
	scoped_with_init_fs()
		return filp_open(name, flags, 0);
}

int hwcpc_port_device_number(const char *name, dev_t *number)
{
	const struct inode *inode;
	struct path path;
	int err = look_up(name, &path);

	if (err)
		return err;
	inode = d_backing_inode(path.dentry);
	*number = inode->i_rdev;
	err = S_ISCHR(inode->i_mode) ? 0 : -ENODEV;
	path_put(&path);
	return err;
}

int hwcpc_port_probe(const char *node, const char *driver)
{
	struct path path;
	char link[64];
	dev_t number;
	int err = hwcpc_port_device_number(node, &number);

	if (err || !driver)
		return err;
	snprintf(link, sizeof(link), HWCPC_DRIVER_LINK, MAJOR(number), MINOR(number));
	err = look_up(link, &path);
	if (err)
		return err;
	err = strcmp(path.dentry->d_name.name, driver) ? -ENODEV : 0;
	path_put(&path);
	return err;
}

u64 hwcpc_port_read_number(const char *path)
{
	struct file *file = open_path(path, O_RDONLY);
	char text[24] = "";
	loff_t position = 0;
	u64 number;

	if (IS_ERR(file))
		return 0;
	kernel_read(file, text, sizeof(text) - 1, &position);
	filp_close(file, NULL);
	text[strspn(text, "0123456789")] = '\0';
	return kstrtou64(text, 10, &number) ? 0 : number;
}

struct file *hwcpc_self_open(const char *path)
{
	return open_path(path, O_RDWR);
}

void hwcpc_self_close_fd(int fd)
{
	close_fd(fd);
}

int hwcpc_self_map(struct hwcpc_file *file, size_t bytes)
{
	unsigned long address = vm_mmap(file->file, 0, bytes, PROT_READ, MAP_SHARED, 0);
	struct vm_area_struct *vma;

	if (IS_ERR_VALUE(address))
		return (int)address;
	file->address = address;
	file->mapped_bytes = bytes;

	/* Should the loader live on and fork, its child must not keep the reader open. */
	mmap_write_lock(current->mm);
	vma = find_vma(current->mm, address);
	if (vma && vma->vm_file == file->file)
		hwcpc_vma_flags(vma, VM_DONTCOPY, 0);
	mmap_write_unlock(current->mm);
	return 0;
}

void hwcpc_self_close(struct hwcpc_file *file)
{
	if (file->mapped_bytes)
		unmap(file->address, file->mapped_bytes);
	filp_close(get_file(file->file), current->files);
}
