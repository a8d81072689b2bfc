// SPDX-License-Identifier: GPL-2.0
/* /dev/maliN: the handshake, and the ioctls that lead to a reader. */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "reader.h"

/* A job manager client older than this gets its context with the handshake. */
#define MINOR_WITH_MONITOR 15

enum file_state { NEEDS_VERSION, NEEDS_CONTEXT, COMPLETE };

struct kbase_file {
	struct sim_gpu *gpu;
	const struct files_struct *owner;
	enum file_state state;
	bool early_context;
};

static void create_context(struct kbase_file *kfile)
{
	WARN(gpu_since(kfile->gpu, SINCE_CONTEXT_MM) && !current->mm,
	     "a context needs an address space\n");
	kfile->state = COMPLETE;
}

static long kbase_api_handshake(struct kbase_file *kfile, void __user *arg)
{
	const struct sim_shape *shape = &kfile->gpu->shape;
	struct kbase_version ours = shape->csf ? shape->release->csf : shape->release->jm;
	struct kbase_version theirs;

	if (copy_from_user(&theirs, arg, sizeof(theirs)))
		return -EFAULT;
	if (theirs.major == ours.major)
		ours.minor = min(ours.minor, theirs.minor);
	if (copy_to_user(arg, &ours, sizeof(ours)))
		return -EFAULT;
	if (kfile->state != NEEDS_VERSION)
		return -EPERM;

	kfile->state = NEEDS_CONTEXT;
	kfile->early_context = !shape->csf && ours.minor < MINOR_WITH_MONITOR;
	if (kfile->early_context)
		create_context(kfile);
	return 0;
}

static long kbase_api_set_flags(struct kbase_file *kfile, const u32 __user *arg)
{
	u32 flags;

	if (get_user(flags, arg))
		return -EFAULT;
	if (flags & ~KBASE_CONTEXT_FLAGS)
		return -EINVAL;
	if (kfile->early_context)
		return 0;
	if (kfile->state != NEEDS_CONTEXT)
		return -EPERM;
	create_context(kfile);
	return 0;
}

static long kbase_api_get_ddk_version(const struct sim_gpu *gpu, const void __user *arg)
{
	struct kbase_user_buffer buffer;
	char text[32];
	size_t size = scnprintf(text, sizeof(text), "K:r%up0-01eac0(GPL)",
				gpu->shape.release->number) + 1;

	if (copy_from_user(&buffer, arg, sizeof(buffer)))
		return -EFAULT;
	if (!buffer.address)
		return size;
	if (buffer.size < size)
		return -EOVERFLOW;
	return copy_to_user(u64_to_user_ptr(buffer.address), text, size) ? -EFAULT : size;
}

static noinline long kbase_kfile_ioctl(struct kbase_file *kfile, unsigned int cmd,
				       unsigned long arg)
{
	void __user *user = (void __user *)arg;
	struct sim_gpu *gpu = kfile->gpu;

	if (gpu->shape.release->answers == ANSWERS_NOTHING)
		return -ENOIOCTLCMD;
	if (gpu_since(gpu, SINCE_OWNER_CHECK) && !gpu_since(gpu, SINCE_NO_OWNER_CHECK) &&
	    kfile->owner != current->files)
		return -EPERM;

	if (cmd == (gpu->shape.csf ? KBASE_VERSION_CHECK_CSF : KBASE_VERSION_CHECK_JM))
		return kbase_api_handshake(kfile, user);
	if (cmd == KBASE_VERSION_CHECK_CSF || cmd == KBASE_VERSION_CHECK_JM)
		return -EPERM;
	if (gpu->shape.release->answers == ANSWERS_VERSION)
		return -ENOIOCTLCMD;

	if (cmd == KBASE_SET_FLAGS)
		return kbase_api_set_flags(kfile, user);
	if (cmd == KBASE_KINSTR_ENUM && gpu_since(gpu, SINCE_KINSTR))
		return kbase_kinstr_prfcnt_enum_info(gpu, user);
	if (cmd == KBASE_KINSTR_SETUP && gpu_since(gpu, SINCE_KINSTR))
		return kbase_kinstr_prfcnt_setup(gpu, user);
	if (cmd == KBASE_GET_GPUPROPS &&
	    (kfile->state == COMPLETE || gpu_since(gpu, SINCE_EARLY_PROPERTIES)))
		return kbase_api_get_gpuprops(gpu, user);

	if (kfile->state != COMPLETE)
		return -EPERM;
	if (cmd == KBASE_GET_DDK_VERSION)
		return kbase_api_get_ddk_version(gpu, user);
	if (cmd == KBASE_VINSTR_SETUP && !gpu_since(gpu, SINCE_NO_VINSTR))
		return kbase_vinstr_hwcnt_reader_setup(gpu, user);
	return -ENOIOCTLCMD;
}

static long kbase_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	return kbase_kfile_ioctl(file->private_data, cmd, arg);
}

static int kbase_open(struct inode *inode, struct file *file)
{
	struct kbase_file *kfile = kzalloc(sizeof(*kfile), GFP_KERNEL);

	if (!kfile)
		return -ENOMEM;
	kfile->gpu = container_of(file->private_data, struct sim_gpu, misc);
	kfile->owner = current->files;
	file->private_data = kfile;
	kref_get(&kfile->gpu->ref);
	atomic_inc(&kfile->gpu->stats.files);
	return 0;
}

static int kbase_release(struct inode *inode, struct file *file)
{
	struct kbase_file *kfile = file->private_data;

	atomic_dec(&kfile->gpu->stats.files);
	sim_gpu_put(kfile->gpu);
	kfree(kfile);
	return 0;
}

const struct file_operations kbase_fops = {
	.owner = THIS_MODULE,
	.open = kbase_open,
	.release = kbase_release,
	.unlocked_ioctl = kbase_ioctl,
	.compat_ioctl = kbase_ioctl,
};
