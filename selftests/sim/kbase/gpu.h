/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_KBASE_GPU_H
#define SIM_KBASE_GPU_H

#include <linux/kref.h>
#include <linux/miscdevice.h>
#include <linux/wait.h>

#include "../workload.h"
#include "hwcnt.h"
#include "jobs.h"

/* The releases of kbase that changed something that a sampler can see. */
enum {
	SINCE_VIRTUALIZER = 16,
	SINCE_GPU_IN_EVENTS = 17,
	SINCE_CYCLES = 26,
	SINCE_POWER_OF_TWO_BUFFERS = 28,
	SINCE_NO_GROUPS = 28,
	SINCE_PADDED_MAPPING = 31,
	SINCE_WIDE_VALUES = 34,
	SINCE_KINSTR = 35,
	SINCE_EARLY_PROPERTIES = 36,
	SINCE_DENSE_CORES = 42,
	SINCE_CONTEXT_MM = 43,
	SINCE_OWNER_CHECK = 44,
	SINCE_NO_VINSTR = 45,
	SINCE_BLOCK_STATES = 45,
	SINCE_SETUP_WITHOUT_ENUM = 45,
	SINCE_FIRMWARE_BLOCKS = 46,
	SINCE_NO_CSF_POWER_EVENTS = 46,
	SINCE_NO_OWNER_CHECK = 49,
	SINCE_UNKNOWN_LAYOUT = 90,
};

struct sim_release {
	const char *name;
	unsigned int number;
	struct kbase_version jm, csf;
	enum { ANSWERS_ALL, ANSWERS_VERSION, ANSWERS_NOTHING } answers;
};

struct sim_shape {
	const struct sim_release *release;
	u64 id, cores, slices, slots, csf, csgs, clocks, mhz, l2_features, group0, threshold_us;
	unsigned int groups;	/* 0 unless the dump is laid out by core groups */
};

/* A block of the raw buffer, which keeps a place for each absent core below the last. */
struct sim_block {
	u8 type, index;
	bool present;
};

enum sim_pointer {
	POINTER_NONE,
	POINTER_READER_CONTEXT,
	POINTER_READER_CLIENT,
	POINTER_CONTEXT_VIRTUALIZER,
	POINTER_VIRTUALIZER_METADATA,
	POINTER_CLIENT_VIRTUALIZER,
	POINTER_CLIENT_METADATA,
	POINTER_BUFFER_SIZE,
};

struct sim_stats {
	atomic_t reader_dumps, direct_dumps, hung_dumps;
	atomic_t files, vinstr_readers, kinstr_readers, vinstr_buffers, dump_buffers;
};

struct sim_hardware {
	struct mutex lock;	/* never held while a dump waits */
	struct sim_workload work;
	u64 cores_on;
	bool off, protected, fail_next, failed, hang;
	u32 delay_us;
	wait_queue_head_t released;
	u8 states[MAX_BLOCKS];	/* all that each block was in since the last dump */
	u64 *dumped, *scratch;
};

struct sim_gpu {
	struct kref ref;
	struct list_head node;
	char name[16];
	const void *driver;	/* tells copies of the driver in one kernel apart */
	struct platform_device *pdev;
	struct dentry *debugfs;
	struct miscdevice misc;

	struct sim_shape shape;
	struct sim_block blocks[MAX_BLOCKS];
	unsigned int block_count;
	struct sim_hardware hw;
	struct sim_jobs jobs;
	struct sim_stats stats;
	enum sim_pointer corrupt;
	void *corrupt_value;

	struct mutex readers_lock;	/* guards the list */
	struct list_head readers;
	struct kbase_hwcnt_metadata metadata;
	struct kbase_hwcnt_virtualizer hvirt;
	struct kbase_vinstr_context vinstr;
	struct kbase_kinstr_prfcnt_context kinstr;
};

static inline bool gpu_since(const struct sim_gpu *gpu, unsigned int release)
{
	return gpu->shape.release->number >= release;
}

/* An array of totals has every slot of every block, then the clocks. */
static inline unsigned int gpu_slots(const struct sim_gpu *gpu)
{
	return gpu->block_count * gpu->shape.slots;
}

static inline unsigned int gpu_totals(const struct sim_gpu *gpu)
{
	return gpu_slots(gpu) + CLOCK_DOMAINS;
}

/* The value to publish for a private pointer: @good, unless a test has corrupted that one. */
static inline void *gpu_pointer(const struct sim_gpu *gpu, enum sim_pointer which, void *good)
{
	return gpu->corrupt == which ? gpu->corrupt_value : good;
}

/* shape.c */
int sim_shape_parse(struct sim_gpu *gpu, int argc, char **argv);
long kbase_api_get_gpuprops(const struct sim_gpu *gpu, const void __user *arg);

/* rates.c */
int sim_rates_init(struct sim_gpu *gpu);

/* hardware.c */
extern const char *const sim_block_names[BLOCK_TYPES];
int sim_hardware_init(struct sim_gpu *gpu);
void sim_hardware_release(struct sim_gpu *gpu);
void sim_hardware_enable(struct sim_gpu *gpu);
int sim_hardware_dump(struct sim_gpu *gpu, u64 *totals, u8 *states, u64 *time_ns);
void sim_hardware_truth(struct sim_gpu *gpu, u64 *totals);
int sim_hardware_command(struct sim_gpu *gpu, int argc, char **argv);

/* device.c, kbase's or panfrost's */
extern struct platform_driver sim_platform_driver;
struct sim_gpu *sim_gpu_create(int argc, char **argv);
void sim_gpu_destroy(struct sim_gpu *gpu);
void sim_gpu_put(struct sim_gpu *gpu);
int sim_gpu_command(struct sim_gpu *gpu, int argc, char **argv);

/* file.c */
extern const struct file_operations kbase_fops;

static inline bool gpu_is_foreign(const struct sim_gpu *gpu)
{
	return WARN(gpu->driver != &sim_platform_driver, "%s belongs to another driver\n",
		    gpu->name);
}

#endif
