/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kbase's private counter objects. Tags, prototypes and the fields above each "simulator" mark
 * are the real driver's. The simulator never follows those pointers itself, which leaves tests
 * free to corrupt them.
 */
#ifndef SIM_KBASE_HWCNT_H
#define SIM_KBASE_HWCNT_H

#include <linux/list.h>
#include <linux/mutex.h>

#include "abi.h"

#define MAX_BLOCKS 128
#define CLOCK_DOMAINS 2

struct sim_gpu;

struct kbase_hwcnt_metadata {
	size_t table_length;
	const void *table;
	size_t enable_map_bytes;
	size_t dump_buf_bytes;
	union {
		u64 avail_mask;
		size_t blk_stt_bytes;	/* from r45 */
	};
};

struct kbase_hwcnt_enable_map {
	const struct kbase_hwcnt_metadata *metadata;
	/* simulator */
	u64 bits[BLOCK_TYPES][2];
};

/* Older releases have only the leading fields. */
struct kbase_hwcnt_dump_buffer {
	const struct kbase_hwcnt_metadata *metadata;
	void *dump_buf;		/* 32-bit values before r34 */
	u64 *clk_cnt_buf;	/* from r26 */
	u8 *blk_stt_buf;	/* from r45 */
};

struct kbase_vinstr_context {
	struct kbase_hwcnt_virtualizer *hvirt;
	const struct kbase_hwcnt_metadata *metadata;
};

struct kbase_kinstr_prfcnt_context {
	struct kbase_hwcnt_virtualizer *hvirt;
	u32 info_item_count;
	const struct kbase_hwcnt_metadata *metadata;
};

struct kbase_hwcnt_virtualizer {
	void *hctx;
	u64 dump_threshold_ns;
	const struct kbase_hwcnt_metadata *metadata;
	struct mutex lock;	/* held throughout a dump */
	/* simulator */
	struct list_head clients;
	u64 last_dump_ns;
	u64 *totals;		/* as of the last dump, less what failures lost */
};

struct kbase_hwcnt_virtualizer_client {
	struct list_head node;
	struct kbase_hwcnt_virtualizer *hvirt;
	struct kbase_hwcnt_enable_map enable_map;
	/* simulator */
	struct sim_gpu *gpu;
	const struct kbase_hwcnt_dump_buffer *reader_buf;
	bool freed;
	u64 begin_ns;
	u8 states[MAX_BLOCKS];
	u64 *totals;		/* the virtualizer's, as of this client's last dump */
};

static inline bool hwcnt_block_enabled(const struct kbase_hwcnt_enable_map *map, int type)
{
	return map->bits[type][0] | map->bits[type][1];
}

static inline bool hwcnt_slot_enabled(const struct kbase_hwcnt_enable_map *map, int type, int slot)
{
	return map->bits[type][slot / 64] & BIT_ULL(slot % 64);
}

/* The hardware's form of an enable mask has one bit for four slots. */
u32 hwcnt_mask_to_hardware(const u64 bits[2]);
void hwcnt_mask_from_hardware(u64 bits[2], u32 mask);

void kbase_hwcnt_metadata_init(struct sim_gpu *gpu);
int kbase_hwcnt_dump_buffer_alloc(const struct kbase_hwcnt_metadata *metadata,
				  struct kbase_hwcnt_dump_buffer *dump_buf);
void kbase_hwcnt_dump_buffer_free(struct kbase_hwcnt_dump_buffer *dump_buf);

struct kbase_hwcnt_virtualizer_client *
kbase_hwcnt_virtualizer_client_create(struct sim_gpu *gpu, const struct kbase_hwcnt_enable_map *map,
				      const struct kbase_hwcnt_dump_buffer *reader_buf);
void kbase_hwcnt_virtualizer_client_destroy(struct kbase_hwcnt_virtualizer_client *hvcli);
int kbase_hwcnt_virtualizer_client_set_counters(struct kbase_hwcnt_virtualizer_client *hvcli,
						const struct kbase_hwcnt_enable_map *map,
						u64 *ts_start_ns, u64 *ts_end_ns,
						struct kbase_hwcnt_dump_buffer *dump_buf);
int kbase_hwcnt_virtualizer_client_dump(struct kbase_hwcnt_virtualizer_client *hvcli,
					u64 *ts_start_ns, u64 *ts_end_ns,
					struct kbase_hwcnt_dump_buffer *dump_buf);

#endif
