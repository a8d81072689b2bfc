// SPDX-License-Identifier: GPL-2.0
/* The newer reader, kinstr_prfcnt: 64-bit values in samples that describe themselves. */
#include <linux/anon_inodes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "reader.h"

/* Two kinds of request, the sample's description, the block types and the end. */
#define MAX_ENUM_ITEMS (3 + BLOCK_TYPES + 1)

/* A sample is a list of items, then the whole raw buffer, then the cycles. */
struct kbase_kinstr_prfcnt_client {
	struct sim_reader reader;
	void *samples;
	size_t sample_bytes, list_bytes;
	u32 period_ns, flags;
	u64 tag;
	bool active;
};

static const struct kbase_hwcnt_enable_map nothing_enabled;

static unsigned int count_blocks(const struct sim_gpu *gpu, int type)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < gpu->block_count; i++)
		count += gpu->blocks[i].present && gpu->blocks[i].type == type;
	return count;
}

static size_t sample_offset(const struct kbase_kinstr_prfcnt_client *cli, u32 sequence)
{
	return sequence % READER_MAX_BUFFERS * cli->sample_bytes;
}

static void output_blocks(const struct kbase_kinstr_prfcnt_client *cli, struct kinstr_meta *item,
			  u64 *values)
{
	const struct sim_reader *reader = &cli->reader;
	const struct sim_gpu *gpu = reader->gpu;
	u8 dense[BLOCK_TYPES] = {};

	for (unsigned int i = 0; i < gpu->block_count; i++, values += gpu->shape.slots) {
		const struct sim_block *block = &gpu->blocks[i];

		sim_reader_clean_block(reader, i, values, gpu->shape.slots);
		if (!block->present || !hwcnt_block_enabled(&reader->map, block->type))
			continue;

		item->type = KINSTR_META_BLOCK;
		item->block.type = block->type;
		item->block.index = gpu_since(gpu, SINCE_DENSE_CORES) ? dense[block->type]++ :
									block->index;
		item->block.offset = (void *)values - cli->samples;
		if (gpu_since(gpu, SINCE_BLOCK_STATES))
			item->block.state = reader->raw.blk_stt_buf[i];
		item++;
	}
}

/* After an error the sample has no times, and repeats the values of the one before. */
static void output_sample(struct kbase_kinstr_prfcnt_client *cli, int err, u64 begin_ns, u64 end_ns)
{
	struct sim_reader *reader = &cli->reader;
	void *sample = cli->samples + sample_offset(cli, reader->written);
	struct kinstr_meta *item = sample;

	item[0] = (struct kinstr_meta){
		.type = KINSTR_META_SAMPLE,
		.sample = { begin_ns, end_ns, reader->written, cli->tag,
			    cli->flags | (err ? KINSTR_ERROR : 0) },
	};
	item[1].type = KINSTR_META_CLOCK;
	item[1].clock.count = reader->gpu->shape.clocks;
	memcpy(item[1].clock.cycles, reader->raw.clk_cnt_buf, item[1].clock.count * sizeof(u64));
	output_blocks(cli, &item[2], sample + cli->list_bytes);

	cli->flags = 0;
	sim_reader_publish(reader);
}

static int kbasep_kinstr_prfcnt_client_dump(struct sim_reader *reader, bool periodic)
{
	struct kbase_kinstr_prfcnt_client *cli = container_of(reader, typeof(*cli), reader);
	u64 begin_ns = 0, end_ns = 0;
	int err;

	/* The last buffer is kept for the sample that stopping makes. */
	if (reader->written - reader->returned >= READER_MAX_BUFFERS - 1) {
		if (periodic)
			cli->flags |= KINSTR_OVERFLOW;
		return -EBUSY;
	}
	err = kbase_hwcnt_virtualizer_client_dump(reader->client, &begin_ns, &end_ns, &reader->raw);
	output_sample(cli, err, begin_ns, end_ns);
	return 0;
}

static int kbasep_kinstr_prfcnt_client_start(struct kbase_kinstr_prfcnt_client *cli)
{
	struct sim_reader *reader = &cli->reader;
	u64 begin_ns, end_ns;
	int err;

	if (cli->active)
		return 0;
	if (reader->written - reader->returned == READER_MAX_BUFFERS)
		return -EBUSY;
	err = kbase_hwcnt_virtualizer_client_set_counters(reader->client, &reader->map, &begin_ns,
							  &end_ns, NULL);
	if (err)
		return err;
	cli->active = true;
	sim_reader_set_period(reader, cli->period_ns);
	return 0;
}

static int kbasep_kinstr_prfcnt_client_stop(struct kbase_kinstr_prfcnt_client *cli)
{
	struct sim_reader *reader = &cli->reader;
	u64 begin_ns = 0, end_ns = 0;
	int err;

	if (!cli->active)
		return -EINVAL;
	err = kbase_hwcnt_virtualizer_client_set_counters(reader->client, &nothing_enabled,
							  &begin_ns, &end_ns, &reader->raw);
	output_sample(cli, err, begin_ns, end_ns);
	cli->active = false;
	sim_reader_set_period(reader, 0);
	return 0;
}

static noinline int kbasep_kinstr_prfcnt_cmd(struct kbase_kinstr_prfcnt_client *cli,
					     const void __user *arg)
{
	struct sim_reader *reader = &cli->reader;
	struct kinstr_command command;

	if (copy_from_user(&command, arg, sizeof(command)))
		return -EFAULT;

	switch (command.code) {
	case KINSTR_START:
		cli->tag = command.tag;
		return kbasep_kinstr_prfcnt_client_start(cli);
	case KINSTR_STOP:
		cli->tag = command.tag;
		return kbasep_kinstr_prfcnt_client_stop(cli);
	case KINSTR_SAMPLE:
		if (!cli->active || cli->period_ns)
			return -EINVAL;
		cli->tag = command.tag;
		return kbasep_kinstr_prfcnt_client_dump(reader, false);
	case KINSTR_DISCARD:
		if (reader->fetched == reader->returned)
			reader->returned = reader->written;
		reader->fetched = reader->written;
		return 0;
	default:
		return -EINVAL;
	}
}

static int get_sample(struct kbase_kinstr_prfcnt_client *cli, void __user *arg)
{
	struct sim_reader *reader = &cli->reader;
	struct kinstr_access access = { reader->returned, sample_offset(cli, reader->returned) };

	if (reader->returned == reader->written)
		return -EINVAL;
	if (reader->returned != reader->fetched)
		return -EBUSY;
	reader->fetched++;
	return copy_to_user(arg, &access, sizeof(access)) ? -EFAULT : 0;
}

static int put_sample(struct kbase_kinstr_prfcnt_client *cli, const void __user *arg)
{
	struct sim_reader *reader = &cli->reader;
	struct kinstr_access access;

	if (copy_from_user(&access, arg, sizeof(access)))
		return -EFAULT;
	if (reader->returned == reader->written || access.sequence != reader->returned ||
	    access.offset != sample_offset(cli, reader->returned))
		return -EINVAL;
	WARN(reader->returned == reader->fetched, "a sample was put back but never got\n");
	reader->returned = reader->fetched;
	return 0;
}

static long kbasep_kinstr_prfcnt_hwcnt_reader_ioctl(struct file *file, unsigned int cmd,
						    unsigned long arg)
{
	struct kbase_kinstr_prfcnt_client *cli = file->private_data;
	void __user *user = (void __user *)arg;
	long ret = -EINVAL;

	if (sim_reader_is_freed(&cli->reader))
		return ret;

	mutex_lock(&cli->reader.lock);
	if (_IOC_NR(cmd) == KINSTR_COMMAND)
		ret = kbasep_kinstr_prfcnt_cmd(cli, user);
	else if (_IOC_NR(cmd) == KINSTR_GET_SAMPLE)
		ret = get_sample(cli, user);
	else if (_IOC_NR(cmd) == KINSTR_PUT_SAMPLE)
		ret = put_sample(cli, user);
	mutex_unlock(&cli->reader.lock);
	return ret;
}

static int kbasep_kinstr_prfcnt_hwcnt_reader_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct kbase_kinstr_prfcnt_client *cli = file->private_data;

	return remap_vmalloc_range(vma, cli->samples, 0);
}

static noinline void kbasep_kinstr_prfcnt_client_destroy(struct kbase_kinstr_prfcnt_client *cli)
{
	sim_reader_detach(&cli->reader);
	vfree(cli->samples);
	kbase_hwcnt_dump_buffer_free(&cli->reader.raw);
	kfree_sensitive(cli);
}

static int kbasep_kinstr_prfcnt_hwcnt_reader_release(struct inode *inode, struct file *file)
{
	struct kbase_kinstr_prfcnt_client *cli = file->private_data;

	atomic_dec(&cli->reader.gpu->stats.kinstr_readers);
	kbasep_kinstr_prfcnt_client_destroy(cli);
	return 0;
}

static const struct file_operations kinstr_prfcnt_client_fops = {
	.owner = THIS_MODULE,
	.poll = sim_reader_poll,
	.unlocked_ioctl = kbasep_kinstr_prfcnt_hwcnt_reader_ioctl,
	.compat_ioctl = kbasep_kinstr_prfcnt_hwcnt_reader_ioctl,
	.mmap = kbasep_kinstr_prfcnt_hwcnt_reader_mmap,
	.release = kbasep_kinstr_prfcnt_hwcnt_reader_release,
};

static unsigned int enumerate(const struct sim_gpu *gpu, struct kinstr_item *items)
{
	struct kinstr_item *item = items;

	memset(items, 0, MAX_ENUM_ITEMS * sizeof(*items));
	for (int request = 0; request < 2; request++, item++) {
		item->type = KINSTR_ENUM_REQUEST;
		item->request.type = request;
		item->request.versions = 1;
	}
	item->type = KINSTR_ENUM_SAMPLE_INFO;
	item++->clocks = gpu->shape.clocks;

	/* A block's item begins with zeros, as the end of the list does. */
	for (unsigned int i = 0; i < gpu->block_count; i++) {
		if (gpu->blocks[i].index)
			continue;
		item->block.type = gpu->blocks[i].type;
		item->block.instances = count_blocks(gpu, gpu->blocks[i].type);
		item->block.slots = gpu->shape.slots;
		memset(item++->block.mask, 0xff, sizeof(items->block.mask));
	}
	return item + 1 - items;
}

long kbase_kinstr_prfcnt_enum_info(struct sim_gpu *gpu, void __user *arg)
{
	struct kinstr_item items[MAX_ENUM_ITEMS];
	unsigned int count = enumerate(gpu, items);
	struct kinstr_enum info;

	if (copy_from_user(&info, arg, sizeof(info)))
		return -EFAULT;
	if (!info.address) {
		gpu->kinstr.info_item_count = count;
		info = (struct kinstr_enum){ sizeof(*items), count };
		return copy_to_user(arg, &info, sizeof(info)) ? -EFAULT : 0;
	}
	if (!info.item_size || info.count != count)
		return -EINVAL;
	return copy_to_user(u64_to_user_ptr(info.address), items, count * sizeof(*items)) ?
	       -EFAULT : 0;
}

static int parse_requests(struct kbase_kinstr_prfcnt_client *cli, const struct sim_gpu *gpu,
			  const struct kinstr_item *item, unsigned int count)
{
	bool enabled = false;
	int periodic = -1;

	for (; --count; item++) {
		if (item->version)
			return -EINVAL;

		if (item->type == KINSTR_REQUEST_MODE) {
			if (item->mode.periodic > 1 || periodic == !item->mode.periodic ||
			    (item->mode.periodic && !item->mode.period_ns))
				return -EINVAL;
			periodic = item->mode.periodic;
			cli->period_ns = periodic ? item->mode.period_ns : 0;
		} else if (item->type == KINSTR_REQUEST_ENABLE) {
			if (item->block.set || !count_blocks(gpu, item->block.type))
				return -EINVAL;
			cli->reader.map.bits[item->block.type][0] |= item->block.mask[0] | 0xf;
			cli->reader.map.bits[item->block.type][1] |= item->block.mask[1];
			enabled = true;
		} else if (item->type != KINSTR_REQUEST_SCOPE) {
			return -EINVAL;
		}
	}
	return item->type || item->version || periodic < 0 || !enabled ? -EINVAL : 0;
}

static noinline int kbasep_kinstr_prfcnt_client_create(struct kbase_kinstr_prfcnt_client *cli,
						       struct sim_gpu *gpu,
						       const union kinstr_setup *setup)
{
	struct sim_reader *reader = &cli->reader;
	struct kinstr_item *requests;
	size_t items = 3;
	int err;

	requests = memdup_user(u64_to_user_ptr(setup->in.address),
			       setup->in.count * sizeof(*requests));
	if (IS_ERR(requests))
		return PTR_ERR(requests);
	err = parse_requests(cli, gpu, requests, setup->in.count);
	kfree(requests);
	if (err)
		return err;

	for (int type = 0; type < BLOCK_TYPES; type++)
		if (hwcnt_block_enabled(&reader->map, type))
			items += count_blocks(gpu, type);
	cli->list_bytes = items * sizeof(struct kinstr_meta);
	cli->sample_bytes = cli->list_bytes + (gpu_slots(gpu) + gpu->shape.clocks) * sizeof(u64);
	cli->samples = vmalloc_user(cli->sample_bytes * READER_MAX_BUFFERS);
	if (!cli->samples)
		return -ENOMEM;

	reader->dump = kbasep_kinstr_prfcnt_client_dump;
	return kbase_hwcnt_dump_buffer_alloc(&gpu->metadata, &reader->raw) ?:
	       sim_reader_attach(reader, gpu, &gpu->kinstr, &nothing_enabled);
}

long kbase_kinstr_prfcnt_setup(struct sim_gpu *gpu, void __user *arg)
{
	struct kinstr_item items[MAX_ENUM_ITEMS];
	struct kbase_kinstr_prfcnt_client *cli;
	union kinstr_setup setup;
	int fd;

	if (copy_from_user(&setup, arg, sizeof(setup)))
		return -EFAULT;
	if (gpu_since(gpu, SINCE_SETUP_WITHOUT_ENUM))
		gpu->kinstr.info_item_count = enumerate(gpu, items);
	if (!setup.in.address || !setup.in.item_size || setup.in.count < 2 ||
	    setup.in.count > 2 * gpu->kinstr.info_item_count)
		return -EINVAL;

	cli = kzalloc(sizeof(*cli), GFP_KERNEL);
	if (!cli)
		return -ENOMEM;
	fd = kbasep_kinstr_prfcnt_client_create(cli, gpu, &setup);
	setup.out.item_size = sizeof(struct kinstr_meta);
	setup.out.mmap_bytes = cli->sample_bytes * READER_MAX_BUFFERS;
	fd = fd ?: anon_inode_getfd("[mali_kinstr_prfcnt_desc]", &kinstr_prfcnt_client_fops, cli,
				    O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		kbasep_kinstr_prfcnt_client_destroy(cli);
		return fd;
	}
	atomic_inc(&gpu->stats.kinstr_readers);
	return copy_to_user(arg, &setup, sizeof(setup)) ? -EFAULT : fd;
}
