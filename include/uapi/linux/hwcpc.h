/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The hwcpc stream format, and the ring and ioctls of /dev/hwcpc.
 *
 * Every structure is little-endian and the same for 32-bit and 64-bit programs.
 * Reserved fields are zero. Times are CLOCK_MONOTONIC_RAW unless they name another clock.
 */
#ifndef _UAPI_LINUX_HWCPC_H
#define _UAPI_LINUX_HWCPC_H

#ifdef __linux__
#include <linux/ioctl.h>
#include <linux/types.h>
#else
/* Captures open on any system. */
#include <stdint.h>
#define __u8 uint8_t
#define __u16 uint16_t
#define __s32 int32_t
#define __u32 uint32_t
#define __u64 uint64_t
#endif

/*
 * The stream
 *
 * A stream is a struct hwcpc_stream_header and then records. Its preamble describes the GPU and
 * the layouts, and ends with the HWCPC_RECORD_START record. A stream that was not cut ends with
 * the HWCPC_RECORD_SUMMARY record. A reader skips the types that it does not know, and the bytes
 * by which a record is longer than it expects.
 */

#define HWCPC_MAGIC		"\211HWCPC\r\n"
#define HWCPC_FORMAT_VERSION	1

#define HWCPC_MAX_RECORD_BYTES	(1u << 20)
#define HWCPC_MAX_BLOCKS	64	/* block types in a layout */
#define HWCPC_MAX_INSTANCES	64	/* instances of a block type */
#define HWCPC_MAX_COUNTERS	1024	/* (block, countable) pairs in a layout */
#define HWCPC_MAX_CLOCKS	4
#define HWCPC_MESSAGE_BYTES	256

struct hwcpc_stream_header {
	__u8 magic[8];		/* HWCPC_MAGIC, with no terminator */
	__u32 version;		/* HWCPC_FORMAT_VERSION */
	__u32 reserved;
};

enum hwcpc_record_type {
	HWCPC_RECORD_GPU = 1,		/* struct hwcpc_gpu_record */
	HWCPC_RECORD_LAYOUT = 2,	/* struct hwcpc_layout_record */
	HWCPC_RECORD_START = 3,		/* struct hwcpc_start_record */
	HWCPC_RECORD_SAMPLE = 4,	/* struct hwcpc_sample_record */
	HWCPC_RECORD_CLOCKS = 5,	/* struct hwcpc_clocks_record */
	HWCPC_RECORD_SUMMARY = 6,	/* struct hwcpc_summary_record */
	HWCPC_RECORD_NOTE = 7,		/* a record, then a key and a value, each ending in NUL */
	HWCPC_RECORD_EVENT = 8,		/* struct hwcpc_event_record */
};

/* The start of every record. */
struct hwcpc_record {
	__u32 type;		/* enum hwcpc_record_type */
	__u32 size;		/* of the whole record; a multiple of 8 */
	__u32 check;		/* makes the record's 32-bit words add up to 0, modulo 2^32 */
	__u32 source;		/* the layout's id in a layout or a sample, else 0 */
};

enum hwcpc_driver {
	HWCPC_DRIVER_KBASE = 1,
	HWCPC_DRIVER_KGSL = 2,
	HWCPC_DRIVER_PANFROST = 3,
};

#define HWCPC_GPU_CSF		(1u << 0)	/* a Mali with a command stream front end */
#define HWCPC_GPU_NO_BV		(1u << 1)	/* an Adreno whose driver has no BV_ groups */

/* A GPU as its driver describes it. A number that the driver does not give is 0. */
struct hwcpc_gpu_info {
	__u32 index;		/* position among this machine's GPUs */
	__u32 driver;		/* enum hwcpc_driver */
	__u64 gpu_id;		/* Mali: the whole GPU_ID register; Adreno: the chip id */
	__u64 core_mask;	/* Mali: shader cores that are present */
	__u32 l2_slices;
	__u32 l2_slice_bytes;
	__u32 bus_bits;		/* width of the external bus */
	__u32 block_slots;	/* Mali: slots in a block, its header included */
	__u32 counter_set;	/* Mali: 0 primary; in other sets the slots have other meanings */
	__u32 flags;		/* HWCPC_GPU_* */
	__u16 uapi_major;	/* version of the driver's ioctl interface */
	__u16 uapi_minor;
	__u32 max_khz;		/* highest clock rate */
	__u64 core_features;	/* Mali: the CORE_FEATURES register */
	__u64 thread_features;	/* Mali: the THREAD_FEATURES register */
	__u64 reserved[4];
	char node[32];		/* path of the driver's device node */
	char release[64];	/* the driver's release string */
	char model[32];		/* the driver's name for the GPU */
};

struct hwcpc_gpu_record {
	struct hwcpc_record record;
	struct hwcpc_gpu_info gpu;
};

/* On Mali a countable is a slot of its block, from HWCPC_MALI_HEADER_SLOTS on. */
enum hwcpc_block {
	HWCPC_BLOCK_FRONT_END = 0,
	HWCPC_BLOCK_TILER = 1,
	HWCPC_BLOCK_MEMORY = 2,		/* an instance for each L2 slice */
	HWCPC_BLOCK_CORE = 3,		/* an instance for each shader core that is present */
	HWCPC_BLOCK_FIRMWARE = 4,
	HWCPC_BLOCK_CSG = 5,
	HWCPC_BLOCK_NEURAL = 6,
	HWCPC_BLOCK_ADRENO = 0x100,	/* plus KGSL's number for a group; a countable is a selector */
	HWCPC_BLOCK_CPU = 0x10000,	/* one instance: the sum over all clusters */
};

enum hwcpc_cpu_countable {
	HWCPC_CPU_CYCLES = 0,
	HWCPC_CPU_INSTRUCTIONS = 1,
	HWCPC_CPU_CACHE_REFERENCES = 2,
	HWCPC_CPU_CACHE_MISSES = 3,
	HWCPC_CPU_BRANCHES = 4,
	HWCPC_CPU_BRANCH_MISSES = 5,
};

#define HWCPC_MALI_HEADER_SLOTS	4

struct hwcpc_layout_block {
	__u32 block;		/* enum hwcpc_block; ascending through the layout */
	__u32 nr_countables;	/* at least 1 */
	__u64 instance_mask;	/* a bit for each instance, at its hardware number; not 0 */
};

/* The layout of the GPU's own samples. */
#define HWCPC_LAYOUT_GPU	1
/* That of the CPU's, which only the library writes. */
#define HWCPC_LAYOUT_CPU	2

/*
 * What the samples of one layout hold. There follow @nr_blocks struct hwcpc_layout_block, then the
 * countables of each block in turn, ascending, as __u32.
 */
struct hwcpc_layout_record {
	struct hwcpc_record record;
	__u32 nr_blocks;
	__u32 nr_clocks;	/* cycle counts in a sample: 0 if the driver gives none */
};

/* How the counters are dumped. */
enum hwcpc_path {
	HWCPC_PATH_NONE = 0,		/* the dumps came from another tool */
	HWCPC_PATH_IOCTL = 1,
	HWCPC_PATH_DIRECT = 2,
};

/* Where the dumps run. */
enum hwcpc_mode {
	HWCPC_MODE_NONE = 0,		/* the dumps came from another tool */
	HWCPC_MODE_SELF_ATTACH = 1,	/* in the module, which opened the GPU itself */
	HWCPC_MODE_NO_MODULE = 2,	/* in the library */
	HWCPC_MODE_HAND_OVER = 3,	/* in the module, on a GPU that the program opened */
};

#define HWCPC_START_KEEPS_AWAKE	(1u << 0)	/* sampling stops an idle GPU from sleeping */
#define HWCPC_START_EVENTS	(1u << 1)	/* it has marks, and what the driver tells */
#define HWCPC_START_JOBS	(1u << 2)	/* the driver tells the module of its jobs */
#define HWCPC_START_CUT_AT_JOBS	(1u << 3)	/* samples also end where jobs begin and end */
#define HWCPC_START_OVERWRITES	(1u << 4)	/* the first sample may begin after @start_ns */

struct hwcpc_start_record {
	struct hwcpc_record record;
	__u64 start_ns;		/* where the first sample begins */
	__u64 period_ns;	/* 0 if sampled on demand */
	__u32 path;		/* enum hwcpc_path */
	__u32 mode;		/* enum hwcpc_mode */
	__u32 flags;		/* HWCPC_START_* */
	__u32 reserved;
	char interface[32];	/* the driver's interface in use, as "kinstr_prfcnt" */
	char reason[HWCPC_MESSAGE_BYTES];	/* why a faster path is not in use; may be empty */
};

/*
 * Intervals tile time, and their counts add up to what the GPU counted, except across those with
 * a flag in HWCPC_SAMPLE_INEXACT.
 */
#define HWCPC_SAMPLE_STRETCHED	(1u << 0)	/* a late dump or a full ring made it longer */
#define HWCPC_SAMPLE_RESET	(1u << 1)	/* counting restarted, so counts may be missing */
#define HWCPC_SAMPLE_PROTECTED	(1u << 2)	/* protected work ran, which is not counted */
#define HWCPC_SAMPLE_SATURATED	(1u << 3)	/* a counter stuck at its highest value */
#define HWCPC_SAMPLE_FAILED	(1u << 4)	/* a dump failed */
#define HWCPC_SAMPLE_UNKNOWN	(1u << 5)	/* no dump succeeded: there are no values at all */
#define HWCPC_SAMPLE_IDLE	(1u << 6)	/* not known to be off, and counted no work */
#define HWCPC_SAMPLE_OFF	(1u << 7)	/* the driver says that it was off throughout */
#define HWCPC_SAMPLE_POWER_UNKNOWN (1u << 8)	/* the driver does not tell the power state */
#define HWCPC_SAMPLE_MULTIPLEXED (1u << 9)	/* a counter was lent out for part of the time */
/*
 * It also has the counts of the idle or failed samples just before it, for which the GPU was not
 * read. While a GPU is idle, only the counters of its clocks go on.
 */
#define HWCPC_SAMPLE_CARRIED	(1u << 10)

#define HWCPC_SAMPLE_INEXACT	(HWCPC_SAMPLE_RESET | HWCPC_SAMPLE_PROTECTED | \
				 HWCPC_SAMPLE_SATURATED | HWCPC_SAMPLE_FAILED | \
				 HWCPC_SAMPLE_MULTIPLEXED)

/* States that a block was in at some time in the interval. None set means unknown. */
#define HWCPC_STATE_ON		(1u << 0)
#define HWCPC_STATE_OFF		(1u << 1)
#define HWCPC_STATE_AVAILABLE	(1u << 2)
#define HWCPC_STATE_UNAVAILABLE	(1u << 3)	/* given to another virtual machine */
#define HWCPC_STATE_NORMAL	(1u << 4)
#define HWCPC_STATE_PROTECTED	(1u << 5)

#define HWCPC_EXTRA_STATES	(1u << 0)	/* a __u8 of HWCPC_STATE_* for each instance */

/*
 * The counts of one interval. There follow, each padded with zeros to a multiple of 8 bytes:
 *  - the layout's nr_clocks cycle counts, as __u64: the top-level clock first;
 *  - the values, unless @value_bytes is 0: for each block of the layout, for each of its
 *    instances, for each of its countables;
 *  - the parts named in @extras, lowest bit first.
 *
 * With no values every count is zero, unless HWCPC_SAMPLE_UNKNOWN is set; then the cycle counts
 * mean nothing either.
 */
struct hwcpc_sample_record {
	struct hwcpc_record record;
	__u64 begin_ns;		/* the end of this layout's previous sample */
	__u64 end_ns;
	__u32 flags;		/* HWCPC_SAMPLE_* */
	__u8 value_bytes;	/* 0, 4 or 8 */
	__u8 state;		/* HWCPC_STATE_* of all instances together */
	__u16 extras;		/* HWCPC_EXTRA_* */
};

/* One moment on several clocks. Sent in the preamble, then about once a second. */
struct hwcpc_clocks_record {
	struct hwcpc_record record;
	__u64 monotonic_raw_ns;
	__u64 monotonic_ns;
	__u64 boottime_ns;
	__u64 realtime_ns;
};

/* A begin and its end have the same @track and @value, unless stated. */
enum hwcpc_event_kind {
	/*
	 * @track is a slot or a context, and @value tells its jobs apart. A begin has the owner's
	 * @pid and name, if known. An end with no begin is of a job from before the stream.
	 */
	HWCPC_EVENT_JOB_BEGIN = 1,
	HWCPC_EVENT_JOB_END = 2,
	HWCPC_EVENT_POWER = 3,		/* @value is 1 for on, 0 for off */
	HWCPC_EVENT_FREQUENCY = 4,	/* @value is the top-level clock, in Hz */
	/*
	 * @track is the thread. A region's end has its name, and may come from another thread. The
	 * marker waited until the next sample had ended, unless @value is HWCPC_MARK_UNCUT.
	 */
	HWCPC_EVENT_MARK = 5,
	HWCPC_EVENT_REGION_BEGIN = 6,
	HWCPC_EVENT_REGION_END = 7,
	/* Entry to a kernel function, and return from it. @track is the thread. */
	HWCPC_EVENT_SPAN_BEGIN = 8,
	HWCPC_EVENT_SPAN_END = 9,
	/* Named "SYSTEM:NAME", with its fields as the detail. @track is the thread. */
	HWCPC_EVENT_TRACEPOINT = 10,
	HWCPC_EVENT_FRAME = 11,		/* the same, for a tracepoint that begins a frame */
	HWCPC_EVENT_TRIGGER = 12,	/* what a flight recorder waited for */
	HWCPC_EVENT_LOST = 13,		/* @value events were dropped since time @track */
};

#define HWCPC_MARK_UNCUT	1
#define HWCPC_MAX_NAME_BYTES	128	/* of a mark, with its NUL */

/*
 * There follow a name and a detail, each ending in NUL. Either may be empty, and neither need be
 * valid UTF-8. An event comes before the sample that covers its time, and in time order; one that
 * was held up on its way can come later.
 */
struct hwcpc_event_record {
	struct hwcpc_record record;
	__u64 time_ns;
	__u32 kind;		/* enum hwcpc_event_kind */
	__u32 pid;		/* the process, in the first pid namespace; 0 if not known */
	__u64 track;
	__u64 value;
};

/* A session's own account of its work so far. */
struct hwcpc_stats {
	__u64 samples;
	__u64 dumps;		/* more than @samples after a full ring, or with long periods */
	__u64 late;		/* samples stretched by a late dump */
	__u64 ring_full;	/* samples stretched by a full ring */
	__u64 failed;		/* dumps that failed */
	__u64 bytes;		/* of samples */
	__u64 cpu_ns;		/* used by the sampler's thread; the driver's workers are extra */
	__u64 jitter_sum_ns;	/* over periodic dumps, of |interval - period| */
	__u64 jitter_max_ns;
	__u64 events;
	__u64 events_lost;
	__u64 cuts_skipped;	/* boundaries with no sample ending there, for want of time or room */
};

struct hwcpc_summary_record {
	struct hwcpc_record record;
	__u64 end_ns;		/* where the last sample ends */
	struct hwcpc_stats stats;
	__s32 error;		/* 0 if the session was stopped, else a positive Linux errno */
	__u32 reserved;
	char message[HWCPC_MESSAGE_BYTES];	/* the cause of @error */
};

/*
 * The device
 *
 * An open file is a session. read() gives its stream, in pieces of any length, and returns 0 after
 * the summary. A read() before HWCPC_IOC_START starts the default session: all zeros in struct
 * hwcpc_config, but for HWCPC_CONFIG_EVENTS and a period of 1 ms. poll() gives POLLIN at the
 * watermark or the latency bound and after HWCPC_IOC_SAMPLE, and POLLHUP as well once the summary
 * is in the ring.
 *
 * To read with no copy, read() the preamble and then map, shared:
 *  - at offset 0, one page: struct hwcpc_ring_control, writable;
 *  - at the offset of one page, twice the ring's size, read-only: the ring, two times over, so
 *    that no record wraps.
 *
 * A write() is a mark, for every session that takes events: "M|NAME" or just "NAME", or "B|NAME"
 * and "E|NAME" around a region. A line end is dropped. It waits, up to HWCPC_MARK_WAIT_MS, for the
 * samples that end there. A file that is open for writing alone can do nothing else.
 */

#define HWCPC_MAX_GPUS		16
#define HWCPC_MAX_SESSIONS	64
#define HWCPC_MIN_PERIOD_NS	10000ull		/* 100 kHz */
#define HWCPC_MAX_PERIOD_NS	3600000000000ull	/* an hour */
#define HWCPC_MAX_RING_BYTES	(1u << 30)	/* and all rings have at most half of memory */
#define HWCPC_MAX_PERF_EVENTS	1024
#define HWCPC_MAX_HOOKS		16
#define HWCPC_MAX_CUTS_A_SECOND	5000
#define HWCPC_MARK_WAIT_MS	500

/* Positions count bytes from the end of the preamble, and wrap at 2^32. */
struct hwcpc_ring_control {
	__u32 head;		/* the kernel's; load it with acquire, then read the records */
	__u32 data_offset;	/* the mmap() offset of the ring */
	__u32 data_bytes;	/* the ring's size, a power of two */
	__u32 oldest;		/* with a history, once the session has ended: its first record */
	__u32 reserved[28];	/* keeps @tail in a cache line of its own */
	__u32 tail;		/* the reader's; store it with release. read() advances it too */
	__u32 reserved2[31];
};

#define HWCPC_MAX_PROPERTIES	192

struct hwcpc_gpu_property {
	__u32 id;		/* the driver's own number for it */
	__u32 reserved;
	__u64 value;
};

/* Every number that a GPU's driver gives about it, in the driver's order. */
struct hwcpc_gpu_properties {
	__u32 index;		/* of the GPU */
	__u32 count;
	struct hwcpc_gpu_property list[HWCPC_MAX_PROPERTIES];
};

struct hwcpc_counter_id {
	__u32 block;		/* enum hwcpc_block */
	__u32 countable;
};

/* Marks and, with CAP_PERFMON, the driver's events. The next two flags and hooks need it. */
#define HWCPC_CONFIG_EVENTS		(1u << 0)
#define HWCPC_CONFIG_CUT_AT_MARKS	(1u << 1)	/* end a sample at each mark that waits */
#define HWCPC_CONFIG_CUT_AT_JOBS	(1u << 2)	/* and where a job begins or ends */
/*
 * With a history: drop the oldest records unread, and wake the reader only at a trigger and at the
 * end. The tail is then moved to the oldest record.
 */
#define HWCPC_CONFIG_OVERWRITE		(1u << 3)
#define HWCPC_CONFIG_NO_DIRECT		(1u << 4)	/* dump through the driver's ioctls */
/* Keep an idle Adreno awake, since its counters may restart in a sleep. */
#define HWCPC_CONFIG_KEEP_AWAKE		(1u << 5)

enum hwcpc_hook_kind {
	/* Ends a sample at the tracepoint of this name, if it can be hooked. Needs CAP_PERFMON. */
	HWCPC_HOOK_CUT_AT_TRACEPOINT = 1,
	/*
	 * The first mark or region of this name is followed by HWCPC_EVENT_TRIGGER. It wakes the
	 * reader, and from then on the @keep_ms before it are not dropped, even if the ring fills.
	 */
	HWCPC_HOOK_TRIGGER_AT_MARK = 2,
};

struct hwcpc_hook {
	__u32 kind;		/* enum hwcpc_hook_kind */
	__u32 keep_ms;		/* for a trigger, else 0 */
	char name[HWCPC_MAX_NAME_BYTES];
};

struct hwcpc_config {
	__u32 gpu;		/* index of the GPU */
	__u32 flags;		/* HWCPC_CONFIG_* */
	__u64 period_ns;	/* 0 to sample on demand only */
	__u64 counters;		/* address of struct hwcpc_counter_id[], in any order */
	__u32 nr_counters;	/* 0 for the GPU's default counters: all of them on Mali */
	__u32 ring_bytes;	/* rounded up; 0 for two seconds, up to 64 MiB. Out: the size */
	__u32 watermark_bytes;	/* wake the reader at this much new data; 0 for a quarter */
	__u32 latency_us;	/* or before a sample has waited this long; 0 for 100 ms */
	__u32 preamble_bytes;	/* out */
	__u32 history_ms;	/* keep this much in the ring, read or not; it needs a period */
	__u64 hooks;		/* address of struct hwcpc_hook[] */
	__u32 nr_hooks;
	__u32 reserved[3];
};

/*
 * Hand-over starts a session on a GPU that the program has opened, where the module cannot. It
 * needs CAP_PERFMON. A thread with its signals blocked calls HWCPC_IOC_HAND_OVER, and again after
 * each step that it returns but the last; the driver is called on that thread meanwhile.
 *
 * After any call, failed or not, close @fd and any @reader_fd, once that has been mapped. Unmap it
 * after the last. Until then the GPU's driver cannot be unbound.
 */
enum hwcpc_hand_over_step {
	HWCPC_HAND_OVER_DONE = 0,	/* the thread is not needed any more */
	HWCPC_HAND_OVER_MAP = 1,	/* map @reader_fd, shared and read-only, at @map_address */
	HWCPC_HAND_OVER_STARTED = 2,	/* as after HWCPC_IOC_START */
};

#define HWCPC_LENT_BYTES	(32u << 10)

struct hwcpc_hand_over {
	struct hwcpc_config config;	/* its @gpu, under HWCPC_MAX_GPUS, labels the stream */
	__u64 scratch;		/* address of HWCPC_LENT_BYTES, writable, for the driver's arguments */
	__u64 map_address;
	__u32 map_bytes;	/* out */
	__s32 reader_fd;	/* out; left alone if the call is refused at once, else -1 if none */
	__s32 fd;		/* the GPU's node, newly opened */
	__u32 max_khz;		/* for the stream, if the driver does not tell; may be 0 */
	__u64 reserved[4];
	char node[32];		/* the node's path, for the stream */
};

enum hwcpc_session_state {
	HWCPC_SESSION_NEW = 0,
	HWCPC_SESSION_RUNNING = 1,
	HWCPC_SESSION_ENDED = 2,
};

struct hwcpc_status {
	__u32 state;		/* enum hwcpc_session_state */
	__s32 error;		/* errno of this file's last refusal, or of its session's end */
	struct hwcpc_stats stats;	/* may lack the last 20 ms of periodic samples */
	char message[HWCPC_MESSAGE_BYTES];	/* the cause of @error and, if known, the fix */
};

/* What a build of the module, or the kernel that it was built for, may leave out. */
#define HWCPC_FEATURE_SELF_ATTACH	(1u << 0)
#define HWCPC_FEATURE_DRIVER_EVENTS	(1u << 1)
#define HWCPC_FEATURE_KERNEL_MARKS	(1u << 2)
#define HWCPC_FEATURE_NETLINK		(1u << 3)
#define HWCPC_FEATURE_PMU		(1u << 4)

#ifdef __linux__
#define HWCPC_IOC_TYPE		0xb9

/* Describes GPU number @index; every other field must be 0. ENODEV past the last GPU. */
#define HWCPC_IOC_GPU_INFO	_IOWR(HWCPC_IOC_TYPE, 0x40, struct hwcpc_gpu_info)
/* Starts this file's session. It may be tried again after a failure; after success, EBUSY. */
#define HWCPC_IOC_START		_IOWR(HWCPC_IOC_TYPE, 0x41, struct hwcpc_config)
/* Ends the current interval now. ENOSPC if the ring is full: a later sample has the counts. */
#define HWCPC_IOC_SAMPLE	_IO(HWCPC_IOC_TYPE, 0x42)
/* Takes a last sample and writes the summary. The rest of the stream stays readable. */
#define HWCPC_IOC_STOP		_IO(HWCPC_IOC_TYPE, 0x43)
#define HWCPC_IOC_STATUS	_IOR(HWCPC_IOC_TYPE, 0x44, struct hwcpc_status)
/* As HWCPC_IOC_GPU_INFO. */
#define HWCPC_IOC_GPU_PROPERTIES _IOWR(HWCPC_IOC_TYPE, 0x45, struct hwcpc_gpu_properties)
/* In place of HWCPC_IOC_START, once for each file. Returns an enum hwcpc_hand_over_step. */
#define HWCPC_IOC_HAND_OVER	_IOWR(HWCPC_IOC_TYPE, 0x46, struct hwcpc_hand_over)
/* Ends the session as the last close would, with no last sample and no wait. */
#define HWCPC_IOC_ABANDON	_IO(HWCPC_IOC_TYPE, 0x47)
/* Returns the HWCPC_FEATURE_* that this module has. */
#define HWCPC_IOC_FEATURES	_IO(HWCPC_IOC_TYPE, 0x48)
#endif

#endif /* _UAPI_LINUX_HWCPC_H */
