// SPDX-License-Identifier: GPL-2.0
#include <linux/poison.h>

#include "../compat.h"
#include "reader.h"

static void arm_timer(struct sim_reader *reader)
{
	u32 since_ns;

	if (!reader->period_ns)
		return;
	div_u64_rem(ktime_get_raw_ns(), reader->period_ns, &since_ns);
	hrtimer_start(&reader->timer, reader->period_ns - since_ns, HRTIMER_MODE_REL);
}

static void dump_worker(struct work_struct *work)
{
	struct sim_reader *reader = container_of(work, struct sim_reader, work);

	mutex_lock(&reader->lock);
	if (reader->period_ns)
		reader->dump(reader, true);
	arm_timer(reader);
	mutex_unlock(&reader->lock);
}

static enum hrtimer_restart dump_timer(struct hrtimer *timer)
{
	queue_work(system_highpri_wq, &container_of(timer, struct sim_reader, timer)->work);
	return HRTIMER_NORESTART;
}

void sim_reader_set_period(struct sim_reader *reader, u32 period_ns)
{
	reader->period_ns = period_ns ? max_t(u32, period_ns, READER_MIN_PERIOD_NS) : 0;
	arm_timer(reader);
}

static void stop_timer(struct sim_reader *reader)
{
	mutex_lock(&reader->lock);
	reader->period_ns = 0;
	mutex_unlock(&reader->lock);
	hrtimer_cancel(&reader->timer);
	cancel_work_sync(&reader->work);
}

int sim_reader_attach(struct sim_reader *reader, struct sim_gpu *gpu, void *context,
		      const struct kbase_hwcnt_enable_map *map)
{
	struct kbase_hwcnt_virtualizer_client *client;

	client = kbase_hwcnt_virtualizer_client_create(gpu, map, &reader->raw);
	if (IS_ERR(client))
		return PTR_ERR(client);

	reader->context = gpu_pointer(gpu, POINTER_READER_CONTEXT, context);
	reader->hvcli = gpu_pointer(gpu, POINTER_READER_CLIENT, client);
	reader->gpu = gpu;
	reader->client = client;
	mutex_init(&reader->lock);
	init_waitqueue_head(&reader->ready);
	INIT_WORK(&reader->work, dump_worker);
	hrtimer_setup(&reader->timer, dump_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);

	mutex_lock(&gpu->readers_lock);
	list_add(&reader->node, &gpu->readers);
	mutex_unlock(&gpu->readers_lock);
	return 0;
}

void sim_reader_detach(struct sim_reader *reader)
{
	if (!reader->client)
		return;

	stop_timer(reader);
	mutex_lock(&reader->gpu->readers_lock);
	kbase_hwcnt_virtualizer_client_destroy(reader->client);
	list_del(&reader->node);
	mutex_unlock(&reader->gpu->readers_lock);
}

/* The real driver frees these under their owners. Keeping the memory turns a crash into a WARN. */
void sim_readers_poison(struct sim_gpu *gpu)
{
	struct sim_reader *reader;

	mutex_lock(&gpu->readers_lock);
	WARN(!list_empty(&gpu->readers), "%s: unbound with a reader open\n", gpu->name);
	list_for_each_entry(reader, &gpu->readers, node) {
		reader->context = LIST_POISON1;
		reader->hvcli = LIST_POISON2;
		reader->client->freed = true;
		stop_timer(reader);
	}
	mutex_unlock(&gpu->readers_lock);
}

bool sim_reader_is_freed(const struct sim_reader *reader)
{
	return WARN(reader->client->freed, "%s: use of a freed reader\n", reader->gpu->name);
}

/* Copies a block of the last dump, with the reader's own mask in the header and no other counts. */
void sim_reader_clean_block(const struct sim_reader *reader, unsigned int block, u64 *values,
			    unsigned int slots)
{
	const struct sim_gpu *gpu = reader->gpu;
	const bool wide = gpu_since(gpu, SINCE_WIDE_VALUES);
	const void *raw = reader->raw.dump_buf;
	const int type = gpu->blocks[block].type;

	for (unsigned int slot = 0, i = block * gpu->shape.slots; slot < slots; slot++, i++) {
		if (!hwcnt_slot_enabled(&reader->map, type, slot))
			values[slot] = 0;
		else if (slot == HEADER_ENABLE_SLOT)
			values[slot] = hwcnt_mask_to_hardware(reader->map.bits[type]);
		else
			values[slot] = wide ? ((const u64 *)raw)[i] : ((const u32 *)raw)[i];
	}
}

void sim_reader_publish(struct sim_reader *reader)
{
	WRITE_ONCE(reader->written, reader->written + 1);
	wake_up_interruptible(&reader->ready);
}

__poll_t sim_reader_poll(struct file *file, poll_table *wait)
{
	struct sim_reader *reader = file->private_data;

	poll_wait(file, &reader->ready, wait);
	return READ_ONCE(reader->written) != READ_ONCE(reader->fetched) ? EPOLLIN | EPOLLRDNORM : 0;
}
