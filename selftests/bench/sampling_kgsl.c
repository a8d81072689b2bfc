// SPDX-License-Identifier: MIT
/* The plain way to sample an Adreno: a timer and KGSL's READ, here of hwcpc's default counters. */
#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include <hwcpc.h>

#include "sampling.h"
#include "source/adreno.h"

#define MAX_COUNTERS 100

struct get {
	uint32_t group, countable, unused[3];
};

struct entry {
	uint32_t group, countable;
	uint64_t value;
};

struct read {
	struct entry *entries;
	uint32_t count, unused[2];
};

#define KGSL_GET	_IOWR(0x09, 0x38, struct get)
#define KGSL_READ	_IOWR(0x09, 0x3b, struct read)

static struct entry entries[MAX_COUNTERS];
static struct read request = { .entries = entries };
static uint64_t due_ns, period;
static int fd;

static const char *open_loop(const struct stock_device *unused, uint64_t period_ns)
{
	struct hwcpc_counter_id ids[HWCPC_ADRENO_MAX_DEFAULTS];
	struct hwcpc_gpu_info gpu;

	if (hwcpc_gpu_query(0, &gpu))
		errx(1, "%s", hwcpc_error());
	fd = open(gpu.node, O_RDWR | O_CLOEXEC);
	request.count = hwcpc_adreno_defaults(gpu.gpu_id, ids);
	for (uint32_t i = 0; i < request.count && i < MAX_COUNTERS; i++) {
		struct get get = { ids[i].block - HWCPC_BLOCK_ADRENO, ids[i].countable, { 0 } };

		if (ioctl(fd, KGSL_GET, &get))
			err(1, "cannot reserve a counter on %s", gpu.node);
		entries[i] = (struct entry){ get.group, get.countable, 0 };
	}
	prctl(PR_SET_TIMERSLACK, 1);
	period = period_ns;
	due_ns = meter_now_ns();
	return "read";
}

static void read_once(struct delivery *delivery)
{
	due_ns += period;
	meter_sleep_until(due_ns);
	delivery->end_ns = meter_now_ns();
	if (ioctl(fd, KGSL_READ, &request))
		err(1, "cannot read the counters");
	/* A missed period cannot be read after the event. */
	if (delivery->end_ns > due_ns + period)
		due_ns = delivery->end_ns;
	delivery->samples++;
	delivery->with_values++;
	delivery->value_bytes += request.count * sizeof(*entries);
}

static void close_loop(void)
{
	close(fd);
}

const struct contender kgsl_contender = { "stock", open_loop, read_once, close_loop };
