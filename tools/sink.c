// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "quantity.h"
#include "sink.h"

#define PROGRESS_NS (NS_PER_S / 5)

void sink_draw_progress(struct sink *sink, uint64_t elapsed_ns)
{
	if (sink->progress_ns && elapsed_ns - sink->progress_ns < PROGRESS_NS)
		return;
	sink->progress_ns = elapsed_ns;
	fprintf(stderr, "\rRecording: %.1f s, %s samples, %s stretched, %s. Ctrl-C stops.\033[K",
		elapsed_ns / 1e9, show_count(sink->tally.samples).text,
		show_count(sink->tally.flagged[__builtin_ctz(HWCPC_SAMPLE_STRETCHED)]).text,
		show_bytes(sink->bytes).text);
	fflush(stderr);
}

void sink_erase_progress(struct sink *sink)
{
	if (sink->progress_ns)
		fputs("\r\033[K", stderr);
	sink->progress_ns = 0;
}

static struct iovec *skip_written(struct iovec *piece, const struct iovec *end, size_t bytes)
{
	for (; piece < end && bytes >= piece->iov_len; piece++)
		bytes -= piece->iov_len;
	if (bytes) {
		piece->iov_base = (char *)piece->iov_base + bytes;
		piece->iov_len -= bytes;
	}
	return piece;
}

int sink_flush(struct sink *sink)
{
	struct pollfd output = { .fd = sink->destination.fd, .events = POLLOUT };
	struct iovec *piece = sink->pieces, *end = piece + sink->nr_pieces;

	sink->nr_pieces = 0;
	while (piece < end && sink->destination.name) {
		ssize_t written = writev(output.fd, piece, end - piece);
		int error = written < 0 ? errno : 0;

		if (error == EAGAIN) {
			poll(&output, 1, -1);
		} else if (error && error != EINTR) {
			sink_erase_progress(sink);
			return fail("cannot write %s: %s%s", sink->destination.name, strerror(error),
				    sink->tally.samples && sink->bytes && error != EPIPE ?
				    "; what was written is readable" : "");
		} else if (!error) {
			piece = skip_written(piece, end, written);
			sink->bytes += written;
		}
		if (sink->tend && sink->tend(sink->owner))
			return EXIT_FAILURE;
	}
	return 0;
}

static int queue(struct sink *sink, const void *data, size_t bytes)
{
	struct iovec *next = &sink->pieces[sink->nr_pieces];

	if (sink->nr_pieces && (char *)next[-1].iov_base + next[-1].iov_len == data) {
		next[-1].iov_len += bytes;
		return 0;
	}
	*next = (struct iovec){ (void *)data, bytes };
	return ++sink->nr_pieces == SINK_PIECES ? sink_flush(sink) : 0;
}

static void count_sample(struct sink *sink, const struct hwcpc_sample_record *sample)
{
	sink->multiplexed |= !!(sample->flags & HWCPC_SAMPLE_MULTIPLEXED);
	if (sample->record.source != sink->layout)
		return;
	sink->tally.samples++;
	sink->duration_ns += sample->end_ns - sample->begin_ns;
	for (uint32_t flags = sample->flags; flags; flags &= flags - 1)
		sink->tally.flagged[__builtin_ctz(flags)]++;
}

static void count_event(struct sink *sink, const struct hwcpc_event_record *event)
{
	if (event->kind == HWCPC_EVENT_LOST)
		sink->events_lost += event->value;
	else
		sink->events++;
}

int sink_add(struct sink *sink, struct hwcpc_span records)
{
	struct hwcpc_span rest = records;
	const struct hwcpc_record *record;

	while ((record = hwcpc_span_next(&rest))) {
		if (record->type == HWCPC_RECORD_SAMPLE)
			count_sample(sink, (const void *)record);
		else if (record->type == HWCPC_RECORD_EVENT)
			count_event(sink, (const void *)record);
	}
	if (sink->watch)
		sink->watch(sink->owner, records);
	return queue(sink, records.data, records.bytes);
}

void reseal(struct hwcpc_record *record)
{
	uint32_t word, sum = 0;

	for (size_t at = 0; at < record->size; at += sizeof(word)) {
		memcpy(&word, (char *)record + at, sizeof(word));
		sum += word;
	}
	record->check -= sum;
}

static struct hwcpc_record *make_note(const char *key, const char *value)
{
	size_t size = (sizeof(struct hwcpc_record) + strlen(key) + strlen(value) + 2 + 7) / 8 * 8;
	struct hwcpc_record *record = must(calloc(1, size));

	*record = (struct hwcpc_record){ .type = HWCPC_RECORD_NOTE, .size = size };
	stpcpy(stpcpy((char *)(record + 1), key) + 1, value);
	reseal(record);
	return record;
}

int sink_begin(struct sink *sink, struct hwcpc_span preamble, const struct sink_note *notes,
	       size_t nr_notes)
{
	const struct hwcpc_stream_header *header = preamble.data;
	struct hwcpc_span rest = { header + 1, preamble.bytes - sizeof(*header) };
	struct hwcpc_record **added = must(calloc(nr_notes + 1, sizeof(void *)));
	const struct hwcpc_record *record;
	int status = queue(sink, header, sizeof(*header));

	while (!status && (record = hwcpc_span_next(&rest))) {
		for (size_t i = 0; record->type == HWCPC_RECORD_START && i < nr_notes; i++) {
			if (!notes[i].value || !*notes[i].value)
				continue;
			added[i] = make_note(notes[i].key, notes[i].value);
			status = status || queue(sink, added[i], added[i]->size);
		}
		status = status || queue(sink, record, record->size);
	}
	status = status || sink_flush(sink);
	for (size_t i = 0; i < nr_notes; i++)
		free(added[i]);
	free((void *)added);
	return status;
}
