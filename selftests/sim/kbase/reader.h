/* SPDX-License-Identifier: GPL-2.0 */
/* What vinstr's and kinstr_prfcnt's readers have in common. */
#ifndef SIM_KBASE_READER_H
#define SIM_KBASE_READER_H

#include <linux/hrtimer.h>
#include <linux/poll.h>
#include <linux/workqueue.h>

#include "gpu.h"

/* A reader file's private data begins with this. */
struct sim_reader {
	void *context;
	void *hvcli;
	struct list_head node;
	/* simulator */
	struct sim_gpu *gpu;
	struct kbase_hwcnt_virtualizer_client *client;
	struct kbase_hwcnt_enable_map map;
	struct kbase_hwcnt_dump_buffer raw;

	struct mutex lock;	/* held by ioctls and periodic dumps */
	u32 written, fetched, returned;
	wait_queue_head_t ready;

	u32 period_ns;
	struct hrtimer timer;
	struct work_struct work;
	int (*dump)(struct sim_reader *reader, bool periodic);
};

int sim_reader_attach(struct sim_reader *reader, struct sim_gpu *gpu, void *context,
		      const struct kbase_hwcnt_enable_map *map);
void sim_reader_detach(struct sim_reader *reader);
void sim_readers_poison(struct sim_gpu *gpu);
bool sim_reader_is_freed(const struct sim_reader *reader);

/* Zero stops periodic dumps. */
void sim_reader_set_period(struct sim_reader *reader, u32 period_ns);
void sim_reader_clean_block(const struct sim_reader *reader, unsigned int block, u64 *values,
			    unsigned int slots);
void sim_reader_publish(struct sim_reader *reader);
__poll_t sim_reader_poll(struct file *file, poll_table *wait);

long kbase_vinstr_hwcnt_reader_setup(struct sim_gpu *gpu, const void __user *arg);
long kbase_kinstr_prfcnt_enum_info(struct sim_gpu *gpu, void __user *arg);
long kbase_kinstr_prfcnt_setup(struct sim_gpu *gpu, void __user *arg);

#endif
