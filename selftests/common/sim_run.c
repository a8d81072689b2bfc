// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim_run.h"

/* Short, since tests wait for one sample at a time. */
#define LATENCY_US	2000
#define MAX_READ_BYTES	65536

static struct hwcpc_status status_of(int fd)
{
	struct hwcpc_status status;

	SIM_CHECK(!ioctl(fd, HWCPC_IOC_STATUS, &status), "no status: %s", strerror(errno));
	return status;
}

static void check_device(int fd, long result, const char *what)
{
	int error = errno;

	SIM_CHECK(result >= 0, "cannot %s: %s: %s", what, strerror(error), status_of(fd).message);
}

static void check_library(int result, const char *what)
{
	SIM_CHECK(result >= 0, "cannot %s: %s", what, hwcpc_error());
}

/* Returns false at the end of the stream. */
static bool read_more(struct sim_run *run)
{
	static char buffer[MAX_READ_BYTES];
	struct hwcpc_span span = { buffer, 0 };
	ssize_t result;

	if (run->session) {
		result = hwcpc_reader_read(hwcpc_session_reader(run->session), &span, -1);
		check_library(result, "read");
	} else {
		result = read(run->fd, buffer, run->read_bytes);
		check_device(run->fd, result, "read");
		span.bytes = result;
	}
	if (result)
		sim_stream_append(&run->stream, span.data, span.bytes);
	return result;
}

static void expect_more(struct sim_run *run)
{
	SIM_CHECK(read_more(run), "the stream ended early: %s",
		  run->stream.summary ? run->stream.summary->message : "it has no summary");
}

static struct sim_run *new_run(const struct sim_gpu *gpu)
{
	struct sim_run *run = calloc(1, sizeof(*run));

	SIM_CHECK(run, "out of memory");
	run->gpu = gpu;
	/* KGSL counts for itself too. */
	run->partial = gpu && gpu->driver == &sim_kgsl;
	if (gpu)
		sim_read_truth(gpu, &run->base);
	return run;
}

struct sim_run *sim_run_adopt(const struct sim_gpu *gpu, int fd, size_t read_bytes)
{
	struct sim_run *run = new_run(gpu);

	run->fd = fd;
	run->read_bytes = read_bytes < MAX_READ_BYTES ? read_bytes : MAX_READ_BYTES;
	while (!run->stream.start)
		expect_more(run);
	return run;
}

static struct sim_run *start_device(const struct sim_gpu *gpu, struct sim_run_options options)
{
	struct hwcpc_config config = {
		.gpu = gpu ? sim_index(gpu) : 0,
		.period_ns = options.period_ns,
		.counters = (uintptr_t)options.counters,
		.nr_counters = options.nr_counters,
		.ring_bytes = options.ring_bytes,
		.latency_us = LATENCY_US,
	};
	int fd = open(SIM_DEVICE, O_RDONLY | O_CLOEXEC);
	struct sim_run *run;

	SIM_CHECK(fd >= 0, "cannot open " SIM_DEVICE ": %s", strerror(errno));
	check_device(fd, ioctl(fd, HWCPC_IOC_START, &config), "start");
	run = sim_run_adopt(gpu, fd, options.read_bytes);
	run->partial |= !!options.nr_counters;
	return run;
}

/* The selection outlives the session, and goes with the test's process. */
static int open_session(struct hwcpc_session **session, const struct sim_gpu *gpu,
			struct sim_run_options options)
{
	struct hwcpc_session_options wanted = {
		.size = sizeof(wanted),
		.gpu = gpu ? sim_index(gpu) : 0,
		.period_ns = options.period_ns,
		.ring_bytes = options.ring_bytes,
		.latency_ns = LATENCY_US * 1000,
		.flags = options.flags,
		.hooks = options.hooks,
		.nr_hooks = options.nr_hooks,
	};
	struct hwcpc_selection *selection = NULL;
	struct hwcpc_gpu_info info;
	struct hwcpc_view *view;
	struct hwcpc_db *db;
	int err = 0;

	if (options.names)
		err = hwcpc_gpu_query(wanted.gpu, &info) ?: hwcpc_db_open(&db) ?:
		      hwcpc_view_open_gpu(&view, db, &info) ?:
		      hwcpc_selection_open(&selection, view) ?:
		      hwcpc_selection_add(selection, options.names);
	wanted.selection = selection;
	return err < 0 ? err : hwcpc_session_open(session, &wanted);
}

int sim_run_refusal(const struct sim_gpu *gpu, const char *names)
{
	struct hwcpc_session *session;
	int err = open_session(&session, gpu, (struct sim_run_options){ .names = names });

	SIM_CHECK(err, "a session of %s was not refused", names ?: "the default counters");
	return -err;
}

static struct sim_run *start_library(const struct sim_gpu *gpu, struct sim_run_options options)
{
	struct sim_run *run = new_run(gpu);
	const void *preamble;
	size_t bytes;

	check_library(open_session(&run->session, gpu, options), "start");
	run->partial |= !!options.names;
	run->fd = hwcpc_reader_fd(hwcpc_session_reader(run->session));
	preamble = hwcpc_reader_preamble(hwcpc_session_reader(run->session), &bytes);
	sim_stream_append(&run->stream, preamble, bytes);
	return run;
}

struct sim_run *sim_run_start(const struct sim_gpu *gpu, struct sim_run_options options)
{
	return options.read_bytes ? start_device(gpu, options) : start_library(gpu, options);
}

void sim_run_close(struct sim_run *run)
{
	if (run->session)
		hwcpc_session_close(run->session);
	else
		close(run->fd);
	free(run);
}

const struct hwcpc_sample_record *sim_run_sample(struct sim_run *run)
{
	size_t number = run->stream.nr_samples;

	if (run->session)
		check_library(hwcpc_session_sample(run->session), "sample");
	else
		check_device(run->fd, ioctl(run->fd, HWCPC_IOC_SAMPLE), "sample");
	while (run->stream.nr_samples == number)
		expect_more(run);
	return run->stream.samples[number];
}

const struct hwcpc_sample_record *sim_run_fresh(struct sim_run *run)
{
	const struct sim_stream *stream = &run->stream;
	uint64_t now_ns = sim_now_ns();

	while (!stream->nr_samples || stream->samples[stream->nr_samples - 1]->begin_ns <= now_ns) {
		if (stream->start->period_ns)
			expect_more(run);
		else
			sim_run_sample(run);
	}
	return stream->samples[stream->nr_samples - 1];
}

void sim_run_work(struct sim_run *run)
{
	static const char *const commands[] = {
		"work steady", "work idle", "loop compute:300 geometry:700 fragment:900 idle:400",
	};

	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		sim_command(run->gpu, "%s", commands[i]);
		sim_run_fresh(run);
	}
}

struct hwcpc_stats sim_run_stats(struct sim_run *run)
{
	struct hwcpc_stats stats;

	if (!run->session)
		return status_of(run->fd).stats;
	check_library(hwcpc_session_stats(run->session, &stats), "get the statistics");
	return stats;
}

void sim_run_await_dump(struct sim_run *run)
{
	uint64_t under_way = sim_run_stats(run).dumps + 1;

	SIM_AWAIT(sim_run_stats(run).dumps > under_way);
}

static uint64_t dumps_held(struct sim_run *run)
{
	struct hwcpc_stats stats = sim_run_stats(run);

	return stats.dumps - stats.samples;
}

void sim_run_await_full_ring(struct sim_run *run)
{
	uint64_t before = dumps_held(run);

	SIM_AWAIT(dumps_held(run) > before + 2);
}

void sim_run_rebase(struct sim_run *run)
{
	sim_run_fresh(run);
	run->first = run->stream.nr_samples;
	sim_read_truth(run->gpu, &run->base);
}

void sim_run_drain(struct sim_run *run)
{
	while (read_more(run))
		;
	SIM_CHECK(run->stream.summary && run->stream.bytes == run->stream.checked_bytes,
		  "the stream does not end with a summary");
}

void sim_run_stop(struct sim_run *run)
{
	if (run->gpu)
		sim_command(run->gpu, "work idle");
	if (run->session)
		check_library(hwcpc_session_stop(run->session), "stop");
	else
		check_device(run->fd, ioctl(run->fd, HWCPC_IOC_STOP), "stop");
	sim_run_drain(run);
	SIM_CHECK(!run->stream.summary->error, "the session failed: %s",
		  run->stream.summary->message);
}

static uint64_t *truth_of(struct sim_truth *truth, struct sim_counter counter)
{
	for (struct sim_row *row = truth->rows; row < truth->rows + truth->nr_rows; row++)
		if (row->block == counter.block && row->instance == counter.instance &&
		    counter.countable < SIM_MAX_SLOTS)
			return &row->slots[counter.countable];
	sim_fail("the GPU has no slot %u of %s %u", counter.countable,
		 hwcpc_block_name(counter.block), counter.instance);
}

void sim_run_compare(const struct sim_run *run)
{
	static struct sim_truth truth;
	uint64_t any = 0;

	sim_read_truth(run->gpu, &truth);
	for (size_t row = 0; row < truth.nr_rows; row++)
		for (size_t slot = 0; slot < SIM_MAX_SLOTS; slot++)
			truth.rows[row].slots[slot] -= run->base.rows[row].slots[slot];

	for (size_t i = 0; i < run->stream.nr_counters; i++) {
		struct sim_counter counter = run->stream.counters[i];
		uint64_t total = sim_stream_total(&run->stream, run->first, i);
		uint64_t *counted = truth_of(&truth, counter);

		SIM_CHECK(total == *counted, "slot %u of %s %u adds up to %" PRIu64 ", not %" PRIu64,
			  counter.countable, hwcpc_block_name(counter.block), counter.instance,
			  total, *counted);
		any |= total;
		*counted = 0;
	}
	SIM_CHECK(any, "the GPU counted nothing, so nothing was compared");

	for (struct sim_row *row = truth.rows; row < truth.rows + truth.nr_rows; row++)
		for (size_t slot = 0; slot < SIM_MAX_SLOTS; slot++)
			SIM_CHECK(run->partial || !row->slots[slot],
				  "the layout lacks slot %zu of %s %u", slot,
				  hwcpc_block_name(row->block), row->instance);
}

void sim_run_finish(struct sim_run *run)
{
	sim_run_stop(run);
	sim_run_compare(run);
	for (size_t i = run->first; i < run->stream.nr_samples; i++)
		SIM_CHECK(!(run->stream.samples[i]->flags & HWCPC_SAMPLE_INEXACT),
			  "sample %zu has flags %#x", i, run->stream.samples[i]->flags);
}
