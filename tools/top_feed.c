// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>

#include "driver.h"
#include "top_feed.h"

/* The default goes by the samples, and at this rate would leave no room for jobs. */
#define RING_BYTES (1u << 20)

static int open_parts(struct top_feed *feed, const struct words *extras)
{
	return top_processes_open(&feed->processes, feed->reader) ?:
	       top_meters_open(&feed->meters, &feed->capture.gpu, feed->reader, extras);
}

static void open_tracer(struct top_feed *feed)
{
	const struct hwcpc_tracer_options options = {
		.size = sizeof(options),
		.jobs = &feed->capture.gpu.info,
	};

	if (hwcpc_tracer_has_jobs(options.jobs) && hwcpc_tracer_open(&feed->tracer, &options))
		feed->why_untraced = must(strdup(hwcpc_error()));
}

static const char *why_no_jobs(const struct top_feed *feed)
{
	const struct hwcpc_start_record *start = hwcpc_reader_start(feed->reader);

	if (start->flags & HWCPC_START_JOBS || feed->tracer || hwcpc_reader_note(feed->reader, "jobs"))
		return NULL;
	if (!feed->session)
		return "record with --jobs to see them";
	if (feed->why_untraced)
		return feed->why_untraced;
	if (driver_facts(feed->capture.gpu.info.driver)->lacks_jobs)
		return "hwcpc does not follow this driver's jobs";
	if (start->mode == HWCPC_MODE_NO_MODULE)
		return "they need the module: load it with 'sudo insmod hwcpc.ko'";
	return "they need root, and a driver with tracepoints for its jobs";
}

static int open_session(struct top_feed *feed, unsigned int index)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options),
		.selection = feed->capture.gpu.selection,
		.period_ns = TOP_PERIOD_NS,
		.gpu = index,
		.ring_bytes = RING_BYTES,
		.flags = HWCPC_CONFIG_EVENTS,
	};

	return hwcpc_session_open(&feed->session, &options);
}

int top_feed_open_gpu(struct top_feed *feed, unsigned int index, const struct words *extras)
{
	struct gpu *gpu = &feed->capture.gpu;
	enum top_scope scope = SCOPE_READING;

	if (gpu_open_local(gpu, index) || top_meters_select(gpu, extras, scope))
		return EXIT_FAILURE;
	open_tracer(feed);
	while (open_session(feed, index)) {
		/* An Adreno may be short of slots. */
		if (!hwcpc_view_product(gpu->view)->adreno || scope == SCOPE_MAIN)
			return fail_library();
		if (top_meters_select(gpu, extras, --scope))
			return EXIT_FAILURE;
	}
	feed->reader = hwcpc_session_reader(feed->session);
	feed->frame.why_no_processes = why_no_jobs(feed);
	return open_parts(feed, extras);
}

int top_feed_open_capture(struct top_feed *feed, const char *path, const struct words *extras)
{
	if (capture_open(&feed->capture, path, &(struct capture_options){ 0 }))
		return EXIT_FAILURE;
	if (!capture_has_gpu(&feed->capture))
		return fail("%s has only the CPU's counters", feed->capture.name);
	feed->reader = feed->capture.reader;
	feed->frame.why_no_processes = why_no_jobs(feed);
	return open_parts(feed, extras);
}

void top_feed_close(struct top_feed *feed)
{
	top_processes_close(&feed->processes);
	top_meters_close(&feed->meters);
	hwcpc_session_close(feed->session);
	hwcpc_tracer_close(feed->tracer);
	capture_close(&feed->capture);
	free(feed->why_untraced);
}

/* Uses records up to the sample that ends the interval, and returns whether there was one. */
static bool use_records(struct top_feed *feed, uint64_t delay_ns)
{
	uint64_t period_ns = hwcpc_reader_start(feed->reader)->period_ns;
	/* The sample that ends nearest to the due time is the last, even if it is a little early. */
	uint64_t enough_ns = delay_ns - (period_ns < delay_ns ? period_ns : delay_ns) / 2;
	const struct hwcpc_sample_record *sample;
	struct hwcpc_span used = feed->unused;
	bool full = false;

	while (!full && (sample = (const void *)hwcpc_span_next(&feed->unused))) {
		if (sample->record.type != HWCPC_RECORD_SAMPLE ||
		    sample->record.source != HWCPC_LAYOUT_GPU)
			continue;
		if (!feed->samples++)
			feed->begin_ns = sample->begin_ns;
		feed->end_ns = sample->end_ns;
		full = feed->end_ns - feed->begin_ns > enough_ns;
	}
	used.bytes -= feed->unused.bytes;
	top_meters_add(&feed->meters, used);
	top_processes_add(&feed->processes, used);
	while (feed->tracer && hwcpc_tracer_read(feed->tracer, &used, feed->end_ns) > 0)
		top_processes_add(&feed->processes, used);
	return full;
}

static void make_frame(struct top_feed *feed)
{
	struct top_frame *frame = &feed->frame;
	struct top_point *point = &frame->history[frame->number % TOP_HISTORY];

	if (!frame->number++)
		feed->start_ns = feed->begin_ns;
	frame->begin_ns = feed->begin_ns;
	frame->end_ns = feed->end_ns;
	frame->elapsed_ns = feed->end_ns - feed->start_ns;
	feed->samples = 0;
	top_meters_take(&feed->meters, frame);
	top_processes_take(&feed->processes, frame);
	if (!frame->caution && feed->session &&
	    hwcpc_reader_start(feed->reader)->flags & HWCPC_START_KEEPS_AWAKE)
		frame->caution = "Sampling keeps this GPU awake: see 'hwcpc info'";
	*point = (struct top_point){
		.state = frame->state,
		.begin_ns = frame->begin_ns,
		.load = frame->load,
		.bytes_per_s = frame->read_per_s + frame->written_per_s,
	};
}

bool top_feed_next(struct top_feed *feed, uint64_t delay_ns)
{
	while (!feed->ended && !use_records(feed, delay_ns)) {
		int ret = hwcpc_reader_read(feed->reader, &feed->unused, 0);

		if (ret > 0)
			continue;
		feed->unused.bytes = 0;
		if (ret == -EAGAIN || ret == -EINTR)
			return false;
		if (ret)
			feed->capture.damage = must(strdup(hwcpc_error()));
		feed->ended = true;
	}
	if (!feed->samples)
		return false;
	make_frame(feed);
	return true;
}

int top_feed_finish(const struct top_feed *feed)
{
	const struct hwcpc_summary_record *summary = hwcpc_reader_summary(feed->reader);

	if (!feed->ended)
		return 0;
	if (!feed->session)
		return capture_finish(&feed->capture);
	return fail("sampling ended: %s",
		    summary ? summary->message : feed->capture.damage ?: "the stream was cut");
}
