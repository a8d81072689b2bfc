/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A source: one GPU's counters, open for dumping, whatever its driver. */
#ifndef HWCPC_SOURCE_H
#define HWCPC_SOURCE_H

#include "base.h"

/* The most block instances in a layout. */
#define HWCPC_MAX_ROWS 256

/* Leaves room to add many up. */
#define HWCPC_MAX_VALUE (BIT_ULL(56) - 1)
#define HWCPC_NEVER	(~0ull)

#define HWCPC_SOURCE_VINSTR (1u << 0)	/* prefer kbase's older reader */

struct hwcpc_file;
struct hwcpc_port;

/* What a source counts, and where a dump has it. A row is one instance of one block. */
struct hwcpc_layout {
	u32 nr_blocks;
	u32 nr_countables;
	u32 nr_rows;
	u32 nr_clocks;
	/*
	 * A row's countable is at values[position * stride + countable] of a dump. With no stride, a
	 * dump holds just the layout's values, in order.
	 */
	u32 stride;
	struct hwcpc_layout_block blocks[HWCPC_MAX_BLOCKS];
	u32 countables[HWCPC_MAX_COUNTERS];
	u16 positions[HWCPC_MAX_ROWS];
};

/* The counts since the previous dump. The arrays are the source's, until its next dump. */
struct hwcpc_dump {
	u64 end_ns;
	const u64 *values;	/* each at most HWCPC_MAX_VALUE; NULL if the dump failed */
	const u64 *cycles;
	const u8 *states;	/* by position; NULL if every row has @state */
	u32 flags;		/* HWCPC_SAMPLE_INEXACT, CARRIED, and IDLE if it seems so */
	u8 state;		/* of the GPU as a whole */
};

/* How often each has happened to a GPU. */
struct hwcpc_power {
	u32 sleeps;
	u32 unread_sleeps;	/* that came before its last work had been read */
	u32 faults;
};

/* Whether a read found work counted. It is unknown if the read failed. */
enum hwcpc_motion { HWCPC_MOTION_UNKNOWN, HWCPC_MOTION_NONE, HWCPC_MOTION_SEEN };

/* Sees the work of a GPU that a read would wake. Only the module can provide one. */
struct hwcpc_watch {
	/* Work from before the watch may be running. Only then need motion be looked for. */
	bool unsure;
	/* A source calls these around each read. */
	void (*begin_read)(struct hwcpc_watch *watch, struct hwcpc_power *power);
	void (*end_read)(struct hwcpc_watch *watch, enum hwcpc_motion motion,
			 struct hwcpc_power *power);
	/*
	 * HWCPC_NEVER if the GPU has had no work since the last read. Otherwise, the first time that
	 * it is asked, when on CLOCK_MONOTONIC that work began; and then 0.
	 */
	u64 (*quiet_until)(struct hwcpc_watch *watch);
};

struct hwcpc_source {
	struct hwcpc_gpu_info gpu;
	struct hwcpc_gpu_properties properties;
	struct hwcpc_layout layout;
	const char *interface;
	enum hwcpc_path path;
	char reason[HWCPC_MESSAGE_BYTES];	/* why a faster path is not in use */
	char *message;				/* takes the cause of a failure */
	bool keeps_awake;			/* sampling stops the GPU from sleeping */
	u32 start_flags;			/* the other HWCPC_START_* */
	bool skipped;				/* an interval has gone by with no read */
	u64 drain_ns;				/* the longest that it may go unread */
	struct hwcpc_watch *watch;		/* or NULL */
	u32 options;				/* HWCPC_SOURCE_* */
	struct hwcpc_port *port;
	struct hwcpc_file *device;
	struct {
		struct hwcpc_file *file;	/* NULL if the driver's dumps need none */
		u32 bytes;
		u64 address;
	} mapping;
	const struct hwcpc_source_driver *driver;

	/* A dump that the driver fails is flagged. An error means that none will succeed again. */
	int (*dump)(struct hwcpc_source *source, struct hwcpc_dump *dump);
	/* Puts off the GPU's sleep, and takes no counts. Needed only with a @watch. */
	void (*nudge)(struct hwcpc_source *source);
};

/* What a driver's file provides. It embeds struct hwcpc_source at the start of its own state. */
struct hwcpc_source_driver {
	size_t bytes;
	enum hwcpc_driver id;
	const char *name;
	/* Its device nodes, which differ by a number. */
	struct hwcpc_node_family {
		const char *stem;
		u32 first, count;
		const char *bound_to;	/* its platform driver, if others' nodes have such names too */
	} nodes;
	const char *ioctl_name;	/* the kernel's name for the entry point of the driver's node */
	/* A file that begins with the highest clock rate, in Hz, if no ioctl gives that. */
	const char *max_hz_path;
	/* Fills in source->gpu from source->device. */
	int (*open)(struct hwcpc_source *source);
	/* Sets up these counters, or the default ones if there are none. */
	int (*prepare)(struct hwcpc_source *source, const struct hwcpc_counter_id *ids, u32 count);
	/* Begins counting, once any source->mapping has been made. */
	int (*start)(struct hwcpc_source *source);
	/* Undoes as much of all three as was done, but for opening the device. May be NULL. */
	void (*close)(struct hwcpc_source *source);
};

/* The device node of a GPU. */
struct hwcpc_node {
	char path[32];
	u32 index;
	const struct hwcpc_source_driver *driver;
};

extern const struct hwcpc_source_driver hwcpc_kbase_driver, hwcpc_kgsl_driver, hwcpc_panfrost_driver;

/* The source whose driver has an entry point of this name, or NULL. */
const struct hwcpc_source_driver *hwcpc_source_driver_of(const char *ioctl_name);

/* Appends to @message the nodes that are looked for, as "/dev/mali0 or /dev/kgsl-3d0". */
void hwcpc_source_list_nodes(char *message);

/* Finds this machine's GPU number @index, and opens nothing. */
int hwcpc_source_find(struct hwcpc_node *node, u32 index, char *message);

/*
 * Fills in @node, but for its index, if the device @name of a parent that is @bound_to a driver is
 * a GPU's. Returns a number by which GPUs sort as their indices do, or else -ENODEV.
 */
int hwcpc_source_recognise(struct hwcpc_node *node, const char *name, const char *bound_to);

/* What the driver's max_hz_path gives, or 0. It does not open the GPU. */
u32 hwcpc_source_max_khz(const struct hwcpc_node *node);

/* Says that opening @node failed with @err, and gives that back. */
int hwcpc_source_cannot_open(const struct hwcpc_node *node, int err, char *message);

/* @port and @message outlive the source. Close it after a failure too. */
int hwcpc_source_open(struct hwcpc_source **out, struct hwcpc_port *port,
		      const struct hwcpc_node *node, u32 options, char *message);
void hwcpc_source_close(struct hwcpc_source *source);

/* Maps and starts a source that its driver has prepared. */
int hwcpc_source_start(struct hwcpc_source *source);

/* Keeps a number that the driver gave, for people who want to see them all. */
void hwcpc_source_add_property(struct hwcpc_source *source, u32 id, u64 value);

#endif
