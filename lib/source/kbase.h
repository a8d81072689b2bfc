/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The source for Arm's kbase driver: what its device and its two kinds of reader share. */
#ifndef HWCPC_SOURCE_KBASE_H
#define HWCPC_SOURCE_KBASE_H

#include "mali.h"
#include "port.h"

#define KBASE_MAX_GROUPS 16

/* A release, as the minor numbers of its job manager and CSF interfaces. */
struct kbase_release {
	u16 jm, csf;
};

#define KBASE_R16	((struct kbase_release){ 13, 0 })	/* the virtualizer */
#define KBASE_R31	((struct kbase_release){ 31, 4 })	/* vinstr maps part of a page */
#define KBASE_R35	((struct kbase_release){ 33, 8 })	/* kinstr_prfcnt */
#define KBASE_R42	((struct kbase_release){ 37, 17 })	/* and trustworthy */
#define KBASE_R45	((struct kbase_release){ 40, 22 })	/* no more vinstr */
#define KBASE_UNSEEN	((struct kbase_release){ 48, 39 })	/* after the last that we read */

struct kbase_source {
	struct hwcpc_source source;
	struct hwcpc_file *reader;
	struct kbase_direct *direct;	/* the module's faster way to dump the reader */
	bool kinstr;		/* else vinstr */
	bool failed;		/* the last dump did */
	atomic_t *changes;	/* the GPU's readers that came and went: see note_change() */
	int seen_changes;
	u8 suspect_dumps;	/* to come, that a change may have cut into */
	u32 nr_groups;		/* core groups, if the dump is laid out by them */
	u64 groups[KBASE_MAX_GROUPS];
	u8 nr_instances[HWCPC_MALI_BLOCKS];	/* as kinstr_prfcnt lists them */
	struct hwcpc_mali_map map;

	u32 sample_bytes;	/* of one of the reader's samples */
	u32 item_bytes;		/* kinstr_prfcnt: of an item of a sample's metadata */
	u32 values_at;		/* kinstr_prfcnt: where position 0 lies in a sample */
	void *sample;		/* our copy of the last sample */
	u64 *widened;		/* 32-bit values, made 64 */
	u64 cycles[HWCPC_MAX_CLOCKS];
	u8 states[HWCPC_MAX_ROWS];
};

static inline struct kbase_source *to_kbase(struct hwcpc_source *source)
{
	return container_of(source, struct kbase_source, source);
}

/* Whether the driver is @release or later. */
static inline bool kbase_since(const struct kbase_source *kbase, struct kbase_release release)
{
	const struct hwcpc_gpu_info *gpu = &kbase->source.gpu;
	u32 wanted = gpu->flags & HWCPC_GPU_CSF ? 1 << 16 | release.csf : 11 << 16 | release.jm;

	return ((u32)gpu->uapi_major << 16 | gpu->uapi_minor) >= wanted;
}

static inline const char *kbase_reader_name(const struct kbase_source *kbase)
{
	return kbase->kinstr ? "[mali_kinstr_prfcnt_desc]" : "[mali_vinstr_desc]";
}

void hwcpc_kbase_flag_changes(struct kbase_source *kbase, struct hwcpc_dump *dump);

/* Completes a dump whose end, values and states are set, or whose values are NULL. */
static inline void kbase_finish_dump(struct kbase_source *kbase, struct hwcpc_dump *dump)
{
	if (!hwcpc_mali_flag_dump(dump, &kbase->source.layout, &kbase->map, &kbase->failed))
		return;
	if (unlikely(kbase->suspect_dumps || atomic_read(kbase->changes) != kbase->seen_changes))
		hwcpc_kbase_flag_changes(kbase, dump);
}

/* Says that the driver refused @what, and gives @err back. */
int hwcpc_kbase_refused(struct kbase_source *kbase, int err, const char *what);

/* The slots of @block to enable, as a 128-bit mask. */
void hwcpc_kbase_enabled(const struct kbase_source *kbase, u32 block, u64 mask[2]);

/* Opens the reader that the device's ioctl @command makes. */
int hwcpc_kbase_open_reader(struct kbase_source *kbase, u32 command, void *arg);

/* Corrects the GPU's description by kinstr_prfcnt's list of blocks. */
int hwcpc_kinstr_enumerate(struct kbase_source *kbase);
int hwcpc_kinstr_prepare(struct kbase_source *kbase, const struct hwcpc_counter_id *ids, u32 count);
int hwcpc_kinstr_start(struct kbase_source *kbase);

int hwcpc_vinstr_prepare(struct kbase_source *kbase, const struct hwcpc_counter_id *ids, u32 count);
int hwcpc_vinstr_start(struct kbase_source *kbase);

#endif
