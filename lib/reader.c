// SPDX-License-Identifier: MIT
/* Brings a stream's bytes from a descriptor, from memory or from a session's ring. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifndef HWCPC_NO_SOURCES
#include <sys/ioctl.h>
#endif

#include <hwcpc/events.h>

#include "error.h"
#include "reader_stream.h"

/* Small enough that a span is still in the cache when the decoder comes to it. */
#define SPAN_BYTES	(256u << 10)
#define BUFFER_BYTES	(HWCPC_MAX_RECORD_BYTES + SPAN_BYTES)
/* The ring's producer gets room back at least this many times as it goes round. */
#define RING_SPANS	4
/* Fewer samples than this are not worth the system call that the caller may make for a span. */
#define RING_BATCH	256
#define NS_PER_MS	1000000

struct hwcpc_reader {
	struct hwcpc_stream stream;
	struct hwcpc_span input;	/* has arrived, and is not yet given */
	size_t span_bytes;
	bool at_end;			/* nothing will follow @input */
	int fd;
	bool owns_fd;
	unsigned char *buffer;		/* for a descriptor that is read */
	struct hwcpc_ring_map ring;	/* for one that is mapped */
	uint32_t ring_head;		/* the position at which @input ends */
	uint32_t ring_batch_bytes;
};

/* One call's time limit. The clock is read only if it has to wait. */
struct deadline {
	int64_t timeout_ns;
	int64_t started_ns;
};

/* Returns poll()'s events, or 0 when time is up. */
static int wait_readable(int fd, struct deadline *deadline)
{
	struct pollfd wanted = { .fd = fd, .events = POLLIN };
	int64_t left_ms = deadline->timeout_ns ? -1 : 0;

	if (deadline->timeout_ns > 0) {
		struct timespec now;
		int64_t now_ns, left_ns;

		clock_gettime(CLOCK_MONOTONIC, &now);
		now_ns = now.tv_sec * 1000000000ll + now.tv_nsec;
		if (!deadline->started_ns)
			deadline->started_ns = now_ns;
		left_ns = deadline->timeout_ns - (now_ns - deadline->started_ns);
		left_ms = left_ns > 0 ? (left_ns - 1) / NS_PER_MS + 1 : 0;
	}
	if (poll(&wanted, 1, left_ms < INT_MAX ? (int)left_ms : INT_MAX) < 0)
		return hwcpc_fail(errno, "cannot wait for the stream: %s", strerror(errno));
	return wanted.revents;
}

static int timed_out(void)
{
	return hwcpc_fail(EAGAIN, "no record came in time");
}

static int read_failed(int fd)
{
	int error = errno;
#ifndef HWCPC_NO_SOURCES
	struct hwcpc_status status = { 0 };

	/* /dev/hwcpc can say why. */
	if (error != EINTR && !ioctl(fd, HWCPC_IOC_STATUS, &status) && status.error == error)
		return hwcpc_fail(error, "%.*s", HWCPC_MESSAGE_BYTES, status.message);
#endif
	if (error == EISDIR)
		return hwcpc_fail(error, "a directory, not a capture");
	return hwcpc_fail(error, "cannot read the stream: %s", strerror(error));
}

static int fill_from_fd(struct hwcpc_reader *reader, struct deadline *deadline)
{
	/* What is left is less than a record. */
	size_t kept = reader->input.bytes;
	bool wait = deadline->timeout_ns >= 0;
	ssize_t bytes;

	if (reader->input.data != reader->buffer)
		reader->input.data = memmove(reader->buffer, reader->input.data, kept);
	do {
		int events = wait ? wait_readable(reader->fd, deadline) : POLLIN;

		if (events <= 0)
			return events ? events : timed_out();
		bytes = read(reader->fd, reader->buffer + kept, SPAN_BYTES);
		wait = true;
	} while (bytes < 0 && errno == EAGAIN);
	if (bytes < 0)
		return read_failed(reader->fd);
	reader->input.bytes += bytes;
	reader->at_end = !bytes;
	return 0;
}

static uint32_t ring_tail(const struct hwcpc_reader *reader)
{
	return reader->ring_head - reader->input.bytes;
}

/* Pairs with the kernel's release of the head, after it wrote the records. */
static uint32_t ring_unseen(const struct hwcpc_reader *reader)
{
	return __atomic_load_n(&reader->ring.control->head, __ATOMIC_ACQUIRE) - reader->ring_head;
}

/*
 * A caller that takes a period or more over each span would always find a sample or two waiting,
 * and never sleep. So a dribble waits for the kernel's wake-up, which the latency bounds.
 */
static int fill_from_ring(struct hwcpc_reader *reader, struct deadline *deadline)
{
	const struct hwcpc_ring_map *ring = &reader->ring;
	uint32_t unseen = ring_unseen(reader), tail = ring_tail(reader);
	int events = 0;

	if (deadline->timeout_ns && unseen < reader->ring_batch_bytes) {
		events = wait_readable(ring->fd, deadline);
		if (events < 0)
			return events;
		unseen = ring_unseen(reader);
	}
	if (unseen > ring->bytes - reader->input.bytes)
		return hwcpc_fail(EBADMSG, "the ring's control page was overwritten");
	if (!unseen && !events)
		return timed_out();
	reader->at_end = !unseen && events != POLLIN;
	reader->ring_head += unseen;
	reader->input.data = ring->data + (tail & (ring->bytes - 1));
	reader->input.bytes += unseen;
	return 0;
}

int hwcpc_reader_read(struct hwcpc_reader *reader, struct hwcpc_span *span, int64_t timeout_ns)
{
	struct deadline deadline = { .timeout_ns = timeout_ns };
	struct hwcpc_stream *stream = &reader->stream;
	bool mapped = reader->ring.control;

	if (mapped && hwcpc_reader_start(reader)->flags & HWCPC_START_OVERWRITES)
		return hwcpc_fail(EINVAL, "a session that overwrites is read through its history");
	/* Pairs with the kernel's acquire of the tail, before it overwrites the last span. */
	if (mapped)
		__atomic_store_n(&reader->ring.control->tail, ring_tail(reader), __ATOMIC_RELEASE);
	if (reader->ring.released)
		reader->ring.released(&reader->ring);
	for (;;) {
		int ret = hwcpc_stream_take(stream, &reader->input, reader->span_bytes, span);

		if (ret || span->bytes)
			return ret ? ret : 1;
		if (reader->at_end || (mapped && stream->ended))
			return hwcpc_stream_finish(stream, reader->input);
		ret = mapped ? fill_from_ring(reader, &deadline) : fill_from_fd(reader, &deadline);
		if (ret)
			return ret;
	}
}

static int read_preamble(struct hwcpc_reader *reader)
{
	struct deadline never = { .timeout_ns = -1 };

	for (;;) {
		int ret = hwcpc_stream_take_preamble(&reader->stream, &reader->input);

		if (ret || reader->stream.start_offset)
			return ret;
		if (reader->at_end)
			return hwcpc_stream_finish(&reader->stream, reader->input);
		ret = fill_from_fd(reader, &never);
		if (ret)
			return ret;
	}
}

/* Opens a reader of @fd or, if that is negative, of @memory. */
static int open_reader(struct hwcpc_reader **result, int fd, struct hwcpc_span memory)
{
	struct hwcpc_reader *reader = calloc(1, sizeof(*reader));
	int ret;

	*result = NULL;
	if (!reader)
		return hwcpc_fail(ENOMEM, "out of memory");
	reader->stream.loops = hwcpc_loops_best();
	reader->span_bytes = SPAN_BYTES;
	reader->fd = fd;
	reader->at_end = fd < 0;
	reader->input = memory;
	if (fd >= 0) {
		reader->buffer = malloc(BUFFER_BYTES);
		reader->input.data = reader->buffer;
		reader->span_bytes = BUFFER_BYTES;
	}
	ret = fd >= 0 && !reader->buffer ? hwcpc_fail(ENOMEM, "out of memory") :
					   read_preamble(reader);
	if (ret) {
		hwcpc_reader_close(reader);
		errno = -ret;
		return ret;
	}
	*result = reader;
	return 0;
}

int hwcpc_reader_open_fd(struct hwcpc_reader **reader, int fd)
{
	*reader = NULL;
	if (fd < 0)
		return hwcpc_fail(EBADF, "cannot read the stream: %s", strerror(EBADF));
	return open_reader(reader, fd, (struct hwcpc_span){ 0 });
}

int hwcpc_reader_open(struct hwcpc_reader **reader, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int ret;

	*reader = NULL;
	if (fd < 0)
		return hwcpc_fail(errno, "%s: %s", path, strerror(errno));
	ret = hwcpc_reader_open_fd(reader, fd);
	if (!*reader) {
		close(fd);
		return hwcpc_fail(-ret, "%s: %s", path, hwcpc_error());
	}
	(*reader)->owns_fd = true;
	return 0;
}

int hwcpc_reader_open_memory(struct hwcpc_reader **reader, const void *data, size_t bytes)
{
	*reader = NULL;
	if ((uintptr_t)data % 8)
		return hwcpc_fail(EINVAL, "the stream is not 8-byte aligned in memory");
	return open_reader(reader, -1, (struct hwcpc_span){ data, bytes });
}

int hwcpc_reader_open_ring(struct hwcpc_reader **result, const struct hwcpc_ring_map *ring,
			   const void *preamble, size_t bytes)
{
	int ret = hwcpc_reader_open_memory(result, preamble, bytes);
	struct hwcpc_reader *reader = *result;
	const struct hwcpc_stream_layout *layout;
	size_t batch_bytes;

	if (!reader)
		return ret;
	reader->stream.loops = NULL;
	reader->input = (struct hwcpc_span){ ring->data, 0 };
	reader->span_bytes = ring->bytes / RING_SPANS;
	reader->at_end = false;
	reader->fd = ring->fd;
	reader->ring = *ring;
	reader->ring_head = __atomic_load_n(&ring->control->tail, __ATOMIC_RELAXED);

	layout = hwcpc_stream_layout(&reader->stream, HWCPC_LAYOUT_GPU);
	batch_bytes = RING_BATCH * hwcpc_sample_bytes(&layout->shape, sizeof(uint32_t));
	if (batch_bytes > reader->span_bytes)
		batch_bytes = reader->span_bytes;
	/* Samples on demand do not dribble. */
	reader->ring_batch_bytes = hwcpc_reader_start(reader)->period_ns ? batch_bytes : 1;
	return 0;
}

void hwcpc_reader_close(struct hwcpc_reader *reader)
{
	if (!reader)
		return;
	if (reader->owns_fd)
		close(reader->fd);
	free(reader->stream.preamble);
	free(reader->buffer);
	free(reader);
}

static const void *in_preamble(const struct hwcpc_reader *reader, size_t offset)
{
	return reader->stream.preamble + offset;
}

const struct hwcpc_gpu_info *hwcpc_reader_gpu(const struct hwcpc_reader *reader)
{
	const struct hwcpc_gpu_record *record = in_preamble(reader, reader->stream.gpu_offset);

	return &record->gpu;
}

const struct hwcpc_start_record *hwcpc_reader_start(const struct hwcpc_reader *reader)
{
	return in_preamble(reader, reader->stream.start_offset);
}

const char *hwcpc_reader_note(const struct hwcpc_reader *reader, const char *key)
{
	const size_t first = sizeof(struct hwcpc_stream_header);
	struct hwcpc_span rest = { in_preamble(reader, first), reader->stream.start_offset - first };
	const struct hwcpc_record *record;

	while ((record = hwcpc_span_next(&rest))) {
		const char *text = (const char *)(record + 1);

		if (record->type == HWCPC_RECORD_NOTE && !strcmp(text, key))
			return text + strlen(text) + 1;
	}
	return NULL;
}

const void *hwcpc_reader_preamble(const struct hwcpc_reader *reader, size_t *bytes)
{
	*bytes = reader->stream.preamble_bytes;
	return reader->stream.preamble;
}

const struct hwcpc_layout_record *hwcpc_reader_layout(const struct hwcpc_reader *reader,
						      uint32_t id)
{
	const struct hwcpc_stream_layout *layout = hwcpc_stream_layout(&reader->stream, id);

	return layout ? in_preamble(reader, layout->offset) : NULL;
}

bool hwcpc_reader_has(const struct hwcpc_reader *reader, struct hwcpc_counter_id id)
{
	const struct hwcpc_stream *stream = &reader->stream;
	struct hwcpc_place place;

	for (size_t i = 0; i < stream->nr_layouts; i++)
		if (hwcpc_layout_find(in_preamble(reader, stream->layouts[i].offset), id, &place))
			return true;
	return false;
}

const struct hwcpc_summary_record *hwcpc_reader_summary(const struct hwcpc_reader *reader)
{
	return reader->stream.ended ? &reader->stream.summary : NULL;
}

uint64_t hwcpc_reader_events(const struct hwcpc_reader *reader)
{
	return reader->stream.events;
}

int hwcpc_reader_fd(const struct hwcpc_reader *reader)
{
	return reader->fd;
}

const struct hwcpc_record *hwcpc_span_next(struct hwcpc_span *span)
{
	return hwcpc_span_take(span);
}
