// SPDX-License-Identifier: MIT
/* The reader that hwcpc is measured against: kbase paces the dumps, and each is polled for. */
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stock.h"

#define SETUP		0xc0108039u
#define COMMAND		0x4010bf00u
#define GET_SAMPLE	0x8010bf01u
#define PUT_SAMPLE	0x4010bf10u

#define VINSTR_SETUP	0x40148008u
#define VINSTR_BYTES	0x8004be01u
#define VINSTR_INTERVAL	0x4004be30u
#define VINSTR_GET	0x8010be20u
#define VINSTR_PUT	0x4010be21u

#define REQUEST_MODE	0x1000
#define REQUEST_ENABLE	0x1001
#define MODE_PERIODIC	1
#define COMMAND_START	1
#define SAMPLE_ERROR	(1u << 30)

/* What kinstr_prfcnt gives, and the most that vinstr allows. */
#define BUFFERS		32
#define TIMEOUT_MS	5000

struct request {
	uint16_t type;
	uint16_t version;
	uint32_t padding;
	uint8_t kind;		/* the mode, or the block type */
	uint8_t set;
	uint8_t padding2[6];
	uint64_t words[2];	/* the period, or the counter mask */
};

/* The first item of every sample. */
struct sample_item {
	uint64_t header;
	uint64_t begin_ns;
	uint64_t end_ns;
	uint64_t sequence;
	uint64_t tag;
	uint32_t flags;
};

static int start_vinstr(struct stock_reader *reader, int fd, uint32_t period_ns)
{
	uint32_t bytes, setup[] = { BUFFERS, ~0u, ~0u, ~0u, ~0u };

	reader->fd = ioctl(fd, VINSTR_SETUP, setup);
	if (reader->fd < 0 || ioctl(reader->fd, VINSTR_BYTES, &bytes))
		return -1;
	reader->map_bytes = (size_t)bytes * BUFFERS;
	return ioctl(reader->fd, VINSTR_INTERVAL, (unsigned long)period_ns);
}

static int start_kinstr(struct stock_reader *reader, const struct stock_device *device,
			uint64_t period_ns)
{
	struct request requests[STOCK_MAX_BLOCKS + 2] = {
		{ .type = REQUEST_MODE, .kind = MODE_PERIODIC, .words = { period_ns } },
	};
	union {
		struct {
			uint32_t count, item_bytes;
			uint64_t items;
		} in;
		struct {
			uint32_t item_bytes, map_bytes;
		} out;
	} setup = { .in = { device->nr_blocks + 2, sizeof(*requests), (uintptr_t)requests } };
	uint64_t start[2] = { COMMAND_START };

	for (size_t i = 0; i < device->nr_blocks; i++) {
		const struct stock_block *block = &device->blocks[i];

		requests[i + 1] = (struct request){
			.type = REQUEST_ENABLE,
			.kind = block->type,
			.set = block->set,
			.words = { block->counter_mask[0], block->counter_mask[1] },
		};
	}
	reader->fd = ioctl(device->fd, SETUP, &setup);
	if (reader->fd < 0)
		return -1;
	reader->map_bytes = setup.out.map_bytes;
	return ioctl(reader->fd, COMMAND, start);
}

int stock_reader_open(struct stock_reader *reader, const struct stock_device *device, bool vinstr,
		      uint64_t period_ns)
{
	*reader = (struct stock_reader){ .vinstr = vinstr, .map = MAP_FAILED };
	if (!(vinstr ? start_vinstr(reader, device->fd, period_ns) :
		       start_kinstr(reader, device, period_ns)))
		reader->map = mmap(NULL, reader->map_bytes, PROT_READ, MAP_PRIVATE, reader->fd, 0);
	if (reader->map == MAP_FAILED) {
		stock_reader_close(reader);
		return -1;
	}
	reader->sample_bytes = reader->map_bytes / BUFFERS;
	return 0;
}

void stock_reader_close(struct stock_reader *reader)
{
	if (reader->map != MAP_FAILED)
		munmap((void *)reader->map, reader->map_bytes);
	if (reader->fd >= 0)
		close(reader->fd);
}

static int take_vinstr(struct stock_reader *reader, uint64_t *end_ns)
{
	struct {
		uint64_t end_ns;
		uint32_t event, buffer;
	} access;

	if (ioctl(reader->fd, VINSTR_GET, &access))
		return -1;
	*end_ns = access.end_ns;
	return ioctl(reader->fd, VINSTR_PUT, &access);
}

static int take_kinstr(struct stock_reader *reader, uint64_t *end_ns)
{
	const struct sample_item *sample;
	struct {
		uint64_t sequence, offset;
	} access;

	if (ioctl(reader->fd, GET_SAMPLE, &access))
		return -1;
	sample = (const void *)(reader->map + access.offset);
	if (sample->flags & SAMPLE_ERROR) {
		errno = EIO;
		return -1;
	}
	*end_ns = sample->end_ns;
	return ioctl(reader->fd, PUT_SAMPLE, &access);
}

int stock_reader_next(struct stock_reader *reader, uint64_t *end_ns)
{
	struct pollfd wait = { .fd = reader->fd, .events = POLLIN };
	int ready = poll(&wait, 1, TIMEOUT_MS);

	if (!ready)
		errno = ETIMEDOUT;
	if (ready <= 0)
		return -1;
	return reader->vinstr ? take_vinstr(reader, end_ns) : take_kinstr(reader, end_ns);
}
