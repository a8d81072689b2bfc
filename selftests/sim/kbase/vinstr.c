// SPDX-License-Identifier: GPL-2.0
/* The older reader: 64 saturating 32-bit values a block, in physically contiguous buffers. */
#include <linux/anon_inodes.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "reader.h"

#define LAYOUT_GROUPED 4
#define LAYOUT_FLAT 5
#define API_VERSION 1

struct kbase_vinstr_client {
	struct sim_reader reader;
	u32 buffer_count, buffer_bytes;
	struct page *pages;
	unsigned int order;
	struct vinstr_sample samples[READER_MAX_BUFFERS];
};

static int kbasep_vinstr_client_dump(struct sim_reader *reader, bool periodic)
{
	struct kbase_vinstr_client *cli = container_of(reader, struct kbase_vinstr_client, reader);
	u32 buffer = reader->written % cli->buffer_count;
	u32 *out = page_address(cli->pages) + buffer * cli->buffer_bytes;
	struct vinstr_sample *sample = &cli->samples[buffer];
	u64 begin_ns, end_ns, values[VINSTR_SLOTS];
	int err;

	if (reader->written - reader->returned == cli->buffer_count)
		return -EBUSY;
	err = kbase_hwcnt_virtualizer_client_dump(reader->client, &begin_ns, &end_ns, &reader->raw);
	if (err)
		return err;

	for (unsigned int block = 0; block < reader->gpu->block_count; block++) {
		sim_reader_clean_block(reader, block, values, VINSTR_SLOTS);
		for (int slot = 0; slot < VINSTR_SLOTS; slot++)
			*out++ = min_t(u64, values[slot], U32_MAX);
	}
	*sample = (struct vinstr_sample){ end_ns, periodic, buffer };
	for (unsigned int clock = 0; clock < reader->gpu->shape.clocks; clock++)
		sample->cycles[clock] = reader->raw.clk_cnt_buf[clock];
	sim_reader_publish(reader);
	return 0;
}

/* Later releases take the length of a sample's description from the ioctl number. */
static bool size_is_known(const struct sim_reader *reader, size_t size)
{
	return gpu_since(reader->gpu, SINCE_CYCLES) ||
	       size == offsetof(struct vinstr_sample, cycles);
}

static long get_buffer(struct kbase_vinstr_client *cli, void __user *arg, size_t size)
{
	struct sim_reader *reader = &cli->reader;
	const struct vinstr_sample *sample = &cli->samples[reader->fetched % cli->buffer_count];

	if (!size_is_known(reader, size))
		return -EINVAL;
	if (reader->fetched == reader->written)
		return -EAGAIN;
	if (reader->fetched != reader->returned)
		return -EBUSY;
	if (clear_user(arg, size) || copy_to_user(arg, sample, min(size, sizeof(*sample))))
		return -EFAULT;
	reader->fetched++;
	return 0;
}

static long put_buffer(struct kbase_vinstr_client *cli, const void __user *arg, size_t size)
{
	struct sim_reader *reader = &cli->reader;
	struct vinstr_sample sample;
	int err;

	if (!size_is_known(reader, size))
		return -EINVAL;
	if (reader->fetched == reader->returned)
		return -EPERM;
	err = copy_struct_from_user(&sample, sizeof(sample), arg, size);
	if (err == -EFAULT)
		return err;
	if (err || sample.buffer != reader->returned % cli->buffer_count)
		return -EINVAL;
	reader->returned++;
	return 0;
}

static long get_api_version(const struct sim_gpu *gpu, void __user *arg, size_t size)
{
	const u32 version[] = { API_VERSION, BIT(gpu->shape.clocks) - 1 };

	if (size != sizeof(u32) && (size != sizeof(version) || !gpu_since(gpu, SINCE_CYCLES)))
		return -EINVAL;
	return copy_to_user(arg, version, size) ? -EFAULT : 0;
}

static long kbasep_vinstr_hwcnt_reader_ioctl_locked(struct kbase_vinstr_client *cli,
						    unsigned int cmd, unsigned long arg)
{
	struct sim_reader *reader = &cli->reader;
	u32 __user *user = (u32 __user *)arg;
	u64 begin_ns, end_ns;

	switch (_IOC_NR(cmd)) {
	case VINSTR_GET_API_VERSION:
		return get_api_version(reader->gpu, user, _IOC_SIZE(cmd));
	case VINSTR_GET_HWVER:
		return put_user(reader->gpu->shape.groups ? LAYOUT_GROUPED : LAYOUT_FLAT, user);
	case VINSTR_GET_BUFFER_SIZE:
		return put_user(cli->buffer_bytes, user);
	case VINSTR_DUMP:
		return kbasep_vinstr_client_dump(reader, false);
	case VINSTR_CLEAR:
		return kbase_hwcnt_virtualizer_client_dump(reader->client, &begin_ns, &end_ns, NULL);
	case VINSTR_GET_BUFFER:
		return get_buffer(cli, user, _IOC_SIZE(cmd));
	case VINSTR_PUT_BUFFER:
		return put_buffer(cli, user, _IOC_SIZE(cmd));
	case VINSTR_SET_INTERVAL:
		sim_reader_set_period(reader, arg);
		return 0;
	case VINSTR_ENABLE_EVENT:
	case VINSTR_DISABLE_EVENT:
		return 0;
	default:
		return -EINVAL;
	}
}

static long kbasep_vinstr_hwcnt_reader_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct kbase_vinstr_client *cli = file->private_data;
	long ret;

	if (_IOC_TYPE(cmd) != VINSTR_IOCTL_TYPE || sim_reader_is_freed(&cli->reader))
		return -EINVAL;

	mutex_lock(&cli->reader.lock);
	ret = kbasep_vinstr_hwcnt_reader_ioctl_locked(cli, cmd, arg);
	mutex_unlock(&cli->reader.lock);
	return ret;
}

static int kbasep_vinstr_hwcnt_reader_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct kbase_vinstr_client *cli = file->private_data;
	unsigned long pages = BIT(cli->order);

	if (!gpu_since(cli->reader.gpu, SINCE_PADDED_MAPPING))
		pages = cli->buffer_count * cli->buffer_bytes / PAGE_SIZE;
	if (vma->vm_pgoff > pages || vma_pages(vma) > pages - vma->vm_pgoff)
		return -EINVAL;
	return remap_pfn_range(vma, vma->vm_start, page_to_pfn(cli->pages) + vma->vm_pgoff,
			       vma->vm_end - vma->vm_start, vma->vm_page_prot);
}

static void kbasep_vinstr_client_destroy(struct kbase_vinstr_client *cli)
{
	sim_reader_detach(&cli->reader);
	if (cli->pages)
		__free_pages(cli->pages, cli->order);
	kbase_hwcnt_dump_buffer_free(&cli->reader.raw);
	kfree_sensitive(cli);
}

static int kbasep_vinstr_hwcnt_reader_release(struct inode *inode, struct file *file)
{
	struct kbase_vinstr_client *cli = file->private_data;

	atomic_dec(&cli->reader.gpu->stats.vinstr_readers);
	kbasep_vinstr_client_destroy(cli);
	return 0;
}

static const struct file_operations vinstr_client_fops = {
	.owner = THIS_MODULE,
	.poll = sim_reader_poll,
	.unlocked_ioctl = kbasep_vinstr_hwcnt_reader_ioctl,
	.compat_ioctl = kbasep_vinstr_hwcnt_reader_ioctl,
	.mmap = kbasep_vinstr_hwcnt_reader_mmap,
	.release = kbasep_vinstr_hwcnt_reader_release,
};

static int kbasep_vinstr_client_create(struct kbase_vinstr_client *cli, struct sim_gpu *gpu,
				       const struct vinstr_setup *setup)
{
	struct sim_reader *reader = &cli->reader;

	reader->dump = kbasep_vinstr_client_dump;
	hwcnt_mask_from_hardware(reader->map.bits[BLOCK_FRONT_END], setup->front_end);
	hwcnt_mask_from_hardware(reader->map.bits[BLOCK_TILER], setup->tiler);
	hwcnt_mask_from_hardware(reader->map.bits[BLOCK_MEMORY], setup->memory);
	hwcnt_mask_from_hardware(reader->map.bits[BLOCK_CORE], setup->core);

	cli->buffer_count = setup->buffers;
	cli->buffer_bytes = gpu->block_count * VINSTR_SLOTS * sizeof(u32);
	cli->order = get_order(cli->buffer_count * cli->buffer_bytes);
	cli->pages = alloc_pages(GFP_KERNEL | __GFP_ZERO, cli->order);
	if (!cli->pages)
		return -ENOMEM;
	return kbase_hwcnt_dump_buffer_alloc(&gpu->metadata, &reader->raw) ?:
	       sim_reader_attach(reader, gpu, &gpu->vinstr, &reader->map);
}

long kbase_vinstr_hwcnt_reader_setup(struct sim_gpu *gpu, const void __user *arg)
{
	struct kbase_vinstr_client *cli;
	struct vinstr_setup setup;
	int fd;

	if (copy_from_user(&setup, arg, sizeof(setup)))
		return -EFAULT;
	if (!setup.buffers || setup.buffers > READER_MAX_BUFFERS ||
	    (gpu_since(gpu, SINCE_POWER_OF_TWO_BUFFERS) && !is_power_of_2(setup.buffers)))
		return -EINVAL;
	atomic_set(&gpu->stats.vinstr_buffers, setup.buffers);

	cli = kzalloc(sizeof(*cli), GFP_KERNEL);
	if (!cli)
		return -ENOMEM;
	fd = kbasep_vinstr_client_create(cli, gpu, &setup) ?:
	     anon_inode_getfd("[mali_vinstr_desc]", &vinstr_client_fops, cli, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		kbasep_vinstr_client_destroy(cli);
	else
		atomic_inc(&gpu->stats.vinstr_readers);
	return fd;
}
