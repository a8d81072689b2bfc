// SPDX-License-Identifier: GPL-2.0
/*
 * A feed is an ordinary sampler whose ring is read in the kernel, by the call that would wake a
 * program. A Mali needs one, with every slot. An Adreno's has only the counters that were asked
 * for, and cannot gain one: a new counter gets a new feed, which takes over the tallies that are
 * not in use yet. perf opens all its events before it enables any, and so ends up with one.
 */
#include <linux/mutex.h>

#include "pmu_tally.h"
#include "sampler.h"
#include "source/adreno.h"

#define PERIOD_NS	(5 * HWCPC_MS)
#define LOSSES		(HWCPC_SAMPLE_FAILED | HWCPC_SAMPLE_SATURATED)

struct hwcpc_feed {
	struct hwcpc_sampler *sampler;
	wait_queue_head_t readers;
	wait_queue_entry_t reader;
	unsigned int nr_tallies;
	struct list_head unused;
};

static DEFINE_MUTEX(open_lock);		/* held while a feed starts, which can last for ever */
static DEFINE_SPINLOCK(lock);		/* guards the list, its tallies' feeds, and the rings' tails */
static LIST_HEAD(tallies);

/* The source goes when the sampler ends, but the preamble stays. */
static const struct hwcpc_layout_record *layout_of(const struct hwcpc_feed *feed)
{
	return (void *)feed->sampler->recorder.preamble + sizeof(struct hwcpc_stream_header) +
	       sizeof(struct hwcpc_gpu_record);
}

/* A GPU's index changes when an earlier one goes. */
static bool samples_gpu(const struct hwcpc_feed *feed, const struct hwcpc_gpu_info *gpu)
{
	return !strcmp(feed->sampler->gpu.node, gpu->node) && feed->sampler->gpu.gpu_id == gpu->gpu_id;
}

static bool is_live_on(const struct hwcpc_tally *tally, const struct hwcpc_gpu_info *gpu)
{
	return !hwcpc_sampler_ended(tally->feed->sampler) && samples_gpu(tally->feed, gpu);
}

static u64 value_in(const struct hwcpc_tally *tally, const struct hwcpc_sample_record *sample)
{
	const void *values = (const u64 *)(sample + 1) + layout_of(tally->feed)->nr_clocks;
	u64 rows, sum = 0;

	for (rows = sample->value_bytes ? tally->rows : 0; rows; rows &= rows - 1) {
		u32 at = tally->first + __ffs64(rows) * tally->stride;

		sum += sample->value_bytes == sizeof(u64) ? ((const u64 *)values)[at] :
							    ((const u32 *)values)[at];
	}
	return sum;
}

static void take_sample(const struct hwcpc_feed *feed, const struct hwcpc_sample_record *sample)
{
	struct hwcpc_tally *tally;

	list_for_each_entry(tally, &tallies, node) {
		/* A group's leader speaks for all its members, whichever feeds they have. */
		if (sample->flags & HWCPC_SAMPLE_INEXACT && samples_gpu(feed, &tally->gpu)) {
			atomic64_inc(&tally->inexact);
			atomic_add(!!(sample->flags & LOSSES), &tally->losses);
		}
		if (tally->feed == feed) {
			atomic64_add(value_in(tally, sample), &tally->total);
			WRITE_ONCE(tally->fed, jiffies);
		}
	}
}

static void drain(struct hwcpc_feed *feed)
{
	struct hwcpc_ring *ring = &feed->sampler->recorder.ring;
	bool ended = hwcpc_sampler_ended(feed->sampler);
	/* C in ring.h. */
	u32 head = smp_load_acquire(&ring->head), tail = ring->control->tail;
	struct hwcpc_tally *tally;

	while (tail != head) {
		const struct hwcpc_record *record = (void *)ring->data + (tail & (ring->bytes - 1));

		if (record->type == HWCPC_RECORD_SAMPLE)
			take_sample(feed, (const struct hwcpc_sample_record *)record);
		tail += record->size;
	}
	/* D in ring.h. */
	smp_store_release(&ring->control->tail, tail);
	list_for_each_entry(tally, &tallies, node)
		if (ended && tally->feed == feed)
			WRITE_ONCE(tally->ended, true);
}

static int on_records(wait_queue_entry_t *reader, unsigned int mode, int wake_flags, void *key)
{
	unsigned long flags;

	spin_lock_irqsave(&lock, flags);
	drain(container_of(reader, struct hwcpc_feed, reader));
	spin_unlock_irqrestore(&lock, flags);
	return 0;
}

static void close_feeds(struct list_head *unused)
{
	struct hwcpc_feed *feed, *next;

	list_for_each_entry_safe(feed, next, unused, unused) {
		hwcpc_sampler_close(feed->sampler);
		kfree(feed);
	}
}

static void leave(struct hwcpc_feed *feed, struct list_head *unused)
{
	if (!--feed->nr_tallies)
		list_add(&feed->unused, unused);
}

/* The rows of @block that hold these instances, or 0 unless it has them all. */
static u64 rows_of(const struct hwcpc_layout_block *block, u64 instances)
{
	u64 left, rows = 0;

	if (instances & ~block->instance_mask)
		return 0;
	for (left = instances ?: block->instance_mask; left; left &= left - 1)
		rows |= BIT_ULL(hweight64(block->instance_mask & hwcpc_low_bits(__ffs64(left))));
	return rows;
}

/* Changes nothing if @feed lacks the counter. */
static bool join(struct hwcpc_tally *tally, struct hwcpc_feed *feed)
{
	const struct hwcpc_layout_record *layout = layout_of(feed);
	const struct hwcpc_layout_block *block = (const void *)(layout + 1);
	const struct hwcpc_layout_block *end = block + layout->nr_blocks;
	const u32 *countables = (const u32 *)end;
	u32 i = 0, first = 0;

	for (; block < end && block->block != tally->id.block; block++) {
		first += block->nr_countables * hweight64(block->instance_mask);
		countables += block->nr_countables;
	}
	if (block == end || !rows_of(block, tally->instances))
		return false;
	while (i < block->nr_countables && countables[i] != tally->id.countable)
		i++;
	if (i == block->nr_countables)
		return false;

	tally->first = first + i;
	tally->stride = block->nr_countables;
	tally->rows = rows_of(block, tally->instances);
	tally->feed = feed;
	WRITE_ONCE(tally->fed, jiffies);
	feed->nr_tallies++;
	return true;
}

static int no_such_counter(const struct hwcpc_tally *tally, char *message)
{
	return hwcpc_refuse(message, ENOENT, "GPU %u has no slot %u in block %#x%s", tally->gpu.index,
			    tally->id.countable, tally->id.block,
			    tally->instances ? ", or not those instances" : "");
}

/* Returns 1 if it takes a new feed. */
static int share_feed(struct hwcpc_tally *tally, char *message)
{
	struct hwcpc_tally *other;

	list_for_each_entry(other, &tallies, node) {
		if (!is_live_on(other, &tally->gpu))
			continue;
		if (join(tally, other->feed)) {
			list_add(&tally->node, &tallies);
			return 0;
		}
		if (!hwcpc_is_adreno(&tally->gpu))
			return no_such_counter(tally, message);
	}
	return 1;
}

static bool can_move(const struct hwcpc_tally *tally, const struct hwcpc_gpu_info *gpu)
{
	return !READ_ONCE(tally->in_use) && is_live_on(tally, gpu);
}

static u32 list_counters(const struct hwcpc_tally *tally, struct hwcpc_counter_id *ids)
{
	const struct hwcpc_tally *other;
	u32 count = 1;

	if (!hwcpc_is_adreno(&tally->gpu))
		return 0;
	ids[0] = tally->id;
	spin_lock_irq(&lock);
	list_for_each_entry(other, &tallies, node)
		if (count < HWCPC_MAX_COUNTERS && can_move(other, &tally->gpu))
			ids[count++] = other->id;
	spin_unlock_irq(&lock);
	return count;
}

static int start_feed(struct hwcpc_feed *feed, const struct hwcpc_tally *tally, char *message)
{
	/* Each sample is read as soon as it is written, so the smallest ring will do. */
	struct hwcpc_config config = {
		.gpu = tally->gpu.index, .period_ns = PERIOD_NS, .ring_bytes = 1, .latency_us = 1,
	};
	struct hwcpc_counter_id *ids = kvmalloc_array(HWCPC_MAX_COUNTERS, sizeof(*ids), GFP_KERNEL);
	int err;

	if (!ids)
		return hwcpc_no_memory(message);
	config.nr_counters = list_counters(tally, ids);
	init_waitqueue_head(&feed->readers);
	err = hwcpc_sampler_open_kernel(&feed->sampler, &config, ids, &feed->readers, message);
	kvfree(ids);
	/* The configuration is sound, so the source has found fault with the counter. */
	if (err)
		return err == -EINVAL ? -ENOENT : err;
	init_waitqueue_func_entry(&feed->reader, on_records);
	add_wait_queue(&feed->readers, &feed->reader);
	return 0;
}

static void take_over(struct hwcpc_feed *feed, struct list_head *unused)
{
	struct hwcpc_tally *tally;

	list_for_each_entry(tally, &tallies, node) {
		struct hwcpc_feed *old = tally->feed;

		if (can_move(tally, &feed->sampler->gpu) && join(tally, feed))
			leave(old, unused);
	}
}

static int open_feed(struct hwcpc_tally *tally, struct list_head *unused, char *message)
{
	struct hwcpc_feed *feed = kzalloc(sizeof(*feed), GFP_KERNEL_ACCOUNT);
	int err = feed ? start_feed(feed, tally, message) : hwcpc_no_memory(message);

	if (err) {
		kfree(feed);
		return err;
	}
	spin_lock_irq(&lock);
	if (!samples_gpu(feed, &tally->gpu))
		err = hwcpc_refuse(message, ENODEV, "the driver of %s was unbound", tally->gpu.node);
	else if (!join(tally, feed))
		err = no_such_counter(tally, message);
	if (err) {
		list_add(&feed->unused, unused);
	} else {
		take_over(feed, unused);
		list_add(&tally->node, &tallies);
		/* It may have ended before it had a reader to wake. */
		drain(feed);
	}
	spin_unlock_irq(&lock);
	return err;
}

int hwcpc_tally_open(struct hwcpc_tally *tally, char *message)
{
	LIST_HEAD(unused);
	int err;

	if (mutex_lock_killable(&open_lock))
		return hwcpc_refuse(message, EINTR, "the caller was killed");
	spin_lock_irq(&lock);
	err = share_feed(tally, message);
	spin_unlock_irq(&lock);
	if (err > 0)
		err = open_feed(tally, &unused, message);
	mutex_unlock(&open_lock);
	close_feeds(&unused);
	return err;
}

void hwcpc_tally_close(struct hwcpc_tally *tally)
{
	LIST_HEAD(unused);

	spin_lock_irq(&lock);
	list_del(&tally->node);
	leave(tally->feed, &unused);
	spin_unlock_irq(&lock);
	close_feeds(&unused);
}
