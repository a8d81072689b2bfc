/* SPDX-License-Identifier: GPL-2.0 */
/* kbase's user interface. It is stated apart from hwcpc's own copy, so a slip in either shows. */
#ifndef SIM_KBASE_ABI_H
#define SIM_KBASE_ABI_H

#include <linux/bits.h>
#include <linux/types.h>

#define KBASE_VERSION_CHECK_JM	0xc0048000
#define KBASE_VERSION_CHECK_CSF	0xc0048034
#define KBASE_SET_FLAGS		0x40048001
#define KBASE_GET_GPUPROPS	0x40108003
#define KBASE_VINSTR_SETUP	0x40148008
#define KBASE_GET_DDK_VERSION	0x4010800d
#define KBASE_KINSTR_ENUM	0xc0108038
#define KBASE_KINSTR_SETUP	0xc0108039

/* "Monitor only" and the memory group. */
#define KBASE_CONTEXT_FLAGS	(BIT(1) | GENMASK(6, 3))

struct kbase_version {
	u16 major, minor;
};

struct kbase_user_buffer {
	u64 address;
	u32 size, flags;
};

enum kbase_block_type {
	BLOCK_FRONT_END,
	BLOCK_TILER,
	BLOCK_MEMORY,
	BLOCK_CORE,
	BLOCK_FIRMWARE,
	BLOCK_CSG,
	BLOCK_TYPES
};

#define STATE_ON		BIT(0)
#define STATE_OFF		BIT(1)
#define STATE_AVAILABLE		BIT(2)
#define STATE_UNAVAILABLE	BIT(3)
#define STATE_NORMAL		BIT(4)
#define STATE_PROTECTED		BIT(5)

#define HEADER_SLOTS		4
#define HEADER_ENABLE_SLOT	2
#define READER_MAX_BUFFERS	32
#define READER_MIN_PERIOD_NS	100000

#define VINSTR_IOCTL_TYPE	0xbe
#define VINSTR_SLOTS		64

enum vinstr_ioctl {
	VINSTR_GET_HWVER = 0x00,
	VINSTR_GET_BUFFER_SIZE = 0x01,
	VINSTR_DUMP = 0x10,
	VINSTR_CLEAR = 0x11,
	VINSTR_GET_BUFFER = 0x20,
	VINSTR_PUT_BUFFER = 0x21,
	VINSTR_SET_INTERVAL = 0x30,
	VINSTR_ENABLE_EVENT = 0x40,
	VINSTR_DISABLE_EVENT = 0x41,
	VINSTR_GET_API_VERSION = 0xff,
};

struct vinstr_setup {
	u32 buffers, front_end, core, tiler, memory;
};

struct vinstr_sample {
	u64 end_ns;
	u32 periodic, buffer;
	u64 cycles[2];
};

enum kinstr_ioctl { KINSTR_COMMAND = 0x00, KINSTR_GET_SAMPLE = 0x01, KINSTR_PUT_SAMPLE = 0x10 };
enum kinstr_command_code { KINSTR_START = 1, KINSTR_STOP, KINSTR_SAMPLE, KINSTR_DISCARD = 5 };

enum kinstr_item_type {
	KINSTR_ENUM_BLOCK = 0x0000,
	KINSTR_ENUM_REQUEST,
	KINSTR_ENUM_SAMPLE_INFO,
	KINSTR_REQUEST_MODE = 0x1000,
	KINSTR_REQUEST_ENABLE,
	KINSTR_REQUEST_SCOPE,
	KINSTR_META_SAMPLE = 0x2000,
	KINSTR_META_CLOCK,
	KINSTR_META_BLOCK,
};

#define KINSTR_OVERFLOW	BIT(0)
#define KINSTR_ERROR	BIT(30)

struct kinstr_enum {
	u32 item_size, count;
	u64 address;
};

union kinstr_setup {
	struct {
		u32 count, item_size;
		u64 address;
	} in;
	struct {
		u32 item_size, mmap_bytes;
	} out;
};

/* An item of the enumeration or of a request. */
struct kinstr_item {
	u16 type, version;
	u32 pad;
	union {
		struct {
			u8 type, set, pad[2];
			u16 instances, slots;
			u64 mask[2];
		} block;
		struct {
			u16 type, pad;
			u32 versions;
		} request;
		struct {
			u8 periodic, pad[7];
			u64 period_ns;
		} mode;
		u32 clocks;
	};
};

struct kinstr_meta {
	u16 type, version;
	u32 pad;
	union {
		struct {
			u64 begin_ns, end_ns, sequence, tag;
			u32 flags;
		} sample;
		struct {
			u32 count, pad;
			u64 cycles[4];
		} clock;
		struct {
			u8 type, index, set, pad;
			u32 state, offset;
		} block;
	};
};

struct kinstr_command {
	u16 code, pad[3];
	u64 tag;
};

struct kinstr_access {
	u64 sequence, offset;
};

#endif
