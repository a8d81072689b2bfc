// SPDX-License-Identifier: GPL-2.0
/* A render node: DRM's version call, and panfrost's parameters and counters. */
#include <linux/compat.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "panfrost.h"

#include <drm/panfrost_drm.h>

#define T600_IN_HARDWARE	0x6956
#define T600_IN_PANFROST	0x0600

static bool unstable_ioctls;
module_param(unstable_ioctls, bool, 0600);
MODULE_PARM_DESC(unstable_ioctls, "Allow the counter ioctls (default N)");

/* Gives as much of @text as there is room for, with no terminator, and its whole length. */
static int give_text(char __user *to, __kernel_size_t *room, const char *text)
{
	size_t bytes = min_t(size_t, *room, strlen(text));

	*room = strlen(text);
	return to && copy_to_user(to, text, bytes) ? -EFAULT : 0;
}

static int get_version(const struct sim_panfrost *panfrost, struct drm_version *version)
{
	const char *name = panfrost->other_name[0] ? panfrost->other_name : "panfrost";

	version->version_major = 1;
	version->version_minor = 2;
	version->version_patchlevel = 0;
	return give_text(version->name, &version->name_len, name) ?:
	       give_text(version->date, &version->date_len, "20180908") ?:
	       give_text(version->desc, &version->desc_len, "simulated");
}

static int get_param(const struct sim_shape *shape, struct drm_panfrost_get_param *arg)
{
	const u32 product = shape->id >> 16;
	const u64 values[DRM_PANFROST_PARAM_THREAD_TLS_ALLOC + 2] = {
		[DRM_PANFROST_PARAM_GPU_PROD_ID] =
			product == T600_IN_HARDWARE ? T600_IN_PANFROST : product,
		[DRM_PANFROST_PARAM_GPU_REVISION] = shape->id & 0xffff,
		[DRM_PANFROST_PARAM_SHADER_PRESENT] = shape->cores,
		[DRM_PANFROST_PARAM_TILER_PRESENT] = 1,
		/* An L2's bit is that of its group's first core. */
		[DRM_PANFROST_PARAM_L2_PRESENT] = shape->groups > 1 ? 0x11 : 1,
		[DRM_PANFROST_PARAM_L2_FEATURES] = shape->l2_features,
		[DRM_PANFROST_PARAM_CORE_FEATURES] = 2,
		[DRM_PANFROST_PARAM_MEM_FEATURES] = (shape->slices - 1) << 8 | 1,
		[DRM_PANFROST_PARAM_THREAD_FEATURES] = 0x04010000,
		[DRM_PANFROST_PARAM_NR_CORE_GROUPS] = shape->groups ?: 1,
	};

	if (arg->pad || arg->param >= ARRAY_SIZE(values))
		return -EINVAL;
	arg->value = values[arg->param];
	return 0;
}

/* Has the GPU write its counters out and clear them. */
static void sample(struct sim_panfrost *panfrost)
{
	struct sim_hardware *hw = &panfrost->gpu.hw;

	sim_hardware_truth(&panfrost->gpu, hw->scratch);
	for (unsigned int i = 0; i < gpu_slots(&panfrost->gpu); i++)
		panfrost->dump[i] = i % BLOCK_SLOTS == HEADER_ENABLE_SLOT ? 0xffff :
				    min_t(u64, hw->scratch[i] - hw->dumped[i], U32_MAX);
	swap(hw->scratch, hw->dumped);
}

static int enable(struct sim_panfrost *panfrost, const struct file *file,
		  const struct drm_panfrost_perfcnt_enable *arg)
{
	/* hwcpc's database has the first set only, and so has this GPU. */
	if (arg->counterset || (!arg->enable && panfrost->owner != file))
		return -EINVAL;
	if (panfrost->owner && panfrost->owner != file)
		return -EBUSY;
	if (!panfrost->owner) {
		WRITE_ONCE(panfrost->gpu.hw.fail_next, false);
		sample(panfrost);
	}
	panfrost->owner = arg->enable ? file : NULL;
	return 0;
}

/* The counters are cleared whether or not their interrupt is waited for. */
static int await_interrupt(struct sim_gpu *gpu)
{
	struct sim_hardware *hw = &gpu->hw;
	long left;

	/* As after a reset of the GPU, which leaves its counters off until they are enabled. */
	if (READ_ONCE(hw->fail_next))
		return -ETIMEDOUT;
	if (!READ_ONCE(hw->hang))
		return signal_pending(current) ? -ERESTARTSYS : 0;
	atomic_inc(&gpu->stats.hung_dumps);
	left = wait_event_interruptible_timeout(hw->released, !READ_ONCE(hw->hang), HZ);
	atomic_dec(&gpu->stats.hung_dumps);
	return left > 0 ? 0 : left ?: -ETIMEDOUT;
}

static int dump(struct sim_panfrost *panfrost, const struct file *file,
		const struct drm_panfrost_perfcnt_dump *arg)
{
	int err;

	if (panfrost->owner != file)
		return -EINVAL;
	atomic_inc(&panfrost->gpu.stats.reader_dumps);
	sample(panfrost);
	err = await_interrupt(&panfrost->gpu);
	if (!err && copy_to_user(u64_to_user_ptr(arg->buf_ptr), panfrost->dump,
				 gpu_slots(&panfrost->gpu) * sizeof(u32)))
		err = -EFAULT;
	return err;
}

union argument {
	struct drm_version version;
	struct drm_panfrost_get_param param;
	struct drm_panfrost_perfcnt_enable enable;
	struct drm_panfrost_perfcnt_dump dump;
};

static int dispatch(struct file *file, unsigned int cmd, union argument *arg)
{
	struct sim_panfrost *panfrost = file->private_data;
	int err;

	if (cmd == DRM_IOCTL_VERSION)
		return get_version(panfrost, &arg->version);
	if (WARN(panfrost->other_name[0], "ioctl %#x means something else to %s\n", cmd,
		 panfrost->other_name))
		return -EINVAL;
	if (cmd == DRM_IOCTL_PANFROST_GET_PARAM)
		return get_param(&panfrost->gpu.shape, &arg->param);
	if (cmd != DRM_IOCTL_PANFROST_PERFCNT_ENABLE && cmd != DRM_IOCTL_PANFROST_PERFCNT_DUMP)
		return -EINVAL;
	if (!READ_ONCE(unstable_ioctls))
		return -ENOSYS;

	mutex_lock(&panfrost->lock);
	err = cmd == DRM_IOCTL_PANFROST_PERFCNT_DUMP ? dump(panfrost, file, &arg->dump) :
						       enable(panfrost, file, &arg->enable);
	mutex_unlock(&panfrost->lock);
	return err;
}

/* Stricter than DRM, which pads or cuts an argument of the wrong size. */
static noinline long drm_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	union argument arg;
	int err;

	if (_IOC_TYPE(cmd) != DRM_IOCTL_BASE)
		return -ENOTTY;
	if (_IOC_SIZE(cmd) > sizeof(arg))
		return -EINVAL;
	if (copy_from_user(&arg, (void __user *)address, _IOC_SIZE(cmd)))
		return -EFAULT;
	err = dispatch(file, cmd, &arg);
	if (cmd & IOC_OUT && copy_to_user((void __user *)address, &arg, _IOC_SIZE(cmd)))
		return -EFAULT;
	return err;
}

#ifdef CONFIG_COMPAT
static long drm_compat_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	struct {
		s32 numbers[3];
		struct {
			u32 length;
			compat_uptr_t text;
		} name, date, desc;
	} narrow;
	struct drm_version wide;
	int err;

	if (_IOC_NR(cmd) != _IOC_NR(DRM_IOCTL_VERSION))
		return drm_ioctl(file, cmd, address);
	if (copy_from_user(&narrow, compat_ptr(address), sizeof(narrow)))
		return -EFAULT;
	wide = (struct drm_version){
		.name_len = narrow.name.length, .name = compat_ptr(narrow.name.text),
		.date_len = narrow.date.length, .date = compat_ptr(narrow.date.text),
		.desc_len = narrow.desc.length, .desc = compat_ptr(narrow.desc.text),
	};
	err = get_version(file->private_data, &wide);
	memcpy(narrow.numbers, &wide, sizeof(narrow.numbers));
	narrow.name.length = wide.name_len;
	narrow.date.length = wide.date_len;
	narrow.desc.length = wide.desc_len;
	return err ?: copy_to_user(compat_ptr(address), &narrow, sizeof(narrow)) ? -EFAULT : 0;
}
#endif

static int drm_open(struct inode *inode, struct file *file)
{
	struct sim_panfrost *panfrost = container_of(file->private_data, struct sim_panfrost,
						     gpu.misc);

	kref_get(&panfrost->gpu.ref);
	atomic_inc(&panfrost->gpu.stats.files);
	file->private_data = panfrost;
	return 0;
}

static int drm_release(struct inode *inode, struct file *file)
{
	struct sim_panfrost *panfrost = file->private_data;

	mutex_lock(&panfrost->lock);
	if (panfrost->owner == file)
		panfrost->owner = NULL;
	mutex_unlock(&panfrost->lock);
	atomic_dec(&panfrost->gpu.stats.files);
	sim_gpu_put(&panfrost->gpu);
	return 0;
}

const struct file_operations sim_drm_fops = {
	.owner = THIS_MODULE,
	.open = drm_open,
	.release = drm_release,
	.unlocked_ioctl = drm_ioctl,
#ifdef CONFIG_COMPAT
	.compat_ioctl = drm_compat_ioctl,
#endif
};
