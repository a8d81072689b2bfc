// SPDX-License-Identifier: MIT
/* The packets that have nothing to do with GPUs: clocks, tracks, slices and instants. */
#include "export_perfetto.h"
#include "text.h"

enum { TRACE_PACKET = 1 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { SNAPSHOT_CLOCKS = 1, SNAPSHOT_PRIMARY_CLOCK = 2 };
enum { CLOCKS_ID = 1, CLOCKS_TIMESTAMP = 2 };
enum { REALTIME = 1, MONOTONIC = 3, MONOTONIC_RAW = 5, BOOTTIME = 6 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PARENT_UUID = 5, TRACK_COUNTER = 8 };
enum { COUNTER_UNIT_NAME = 6 };
enum { EVENT_ANNOTATIONS = 4, EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_NAME = 23, EVENT_VALUE = 30 };
enum { TYPE_SLICE_BEGIN = 1, TYPE_SLICE_END = 2, TYPE_INSTANT = 3, TYPE_COUNTER = 4 };
enum { ANNOTATION_UINT = 3, ANNOTATION_STRING = 6, ANNOTATION_NAME = 10 };

#define SEQUENCE_ID 2

/* A length is padded, as by Perfetto's own writer, so that it can be filled in afterwards. */
#define LENGTH_BYTES 4

char *begin_message(char *out, unsigned int field)
{
	return put_varint(out, field << 3 | WIRE_MESSAGE) + LENGTH_BYTES;
}

char *end_message(char *start, char *end)
{
	size_t length = end - start;

	for (int i = -LENGTH_BYTES; i < 0; i++, length >>= 7)
		start[i] = (char)((length & 0x7f) | (i < -1 ? 0x80 : 0));
	return end;
}

char *put_text(char *out, unsigned int field, const char *text)
{
	out = begin_message(out, field);
	return end_message(out, text_copy(out, TEXT_BYTES, text));
}

static char *begin_fields(struct packet *packet, char *out)
{
	packet->first = out;
	packet->start = begin_message(out, TRACE_PACKET);
	return put_integer(packet->start, PACKET_SEQUENCE_ID, SEQUENCE_ID);
}

char *begin_packet(struct packet *packet, char *out, unsigned int field, uint64_t time_ns)
{
	out = begin_fields(packet, out);
	if (time_ns != NO_TIME) {
		out = put_integer(out, PACKET_TIMESTAMP, time_ns);
		out = put_integer(out, PACKET_TIMESTAMP_CLOCK_ID, MONOTONIC_RAW);
	}
	if (field == PACKET_GPU_RENDER_STAGE_EVENT || field == PACKET_INTERNED_DATA)
		out = put_integer(out, PACKET_SEQUENCE_FLAGS, NEEDS_STATE);
	packet->payload = begin_message(out, field);
	return packet->payload;
}

char *end_packet(const struct packet *packet, char *end)
{
	return end_message(packet->start, end_message(packet->payload, end));
}

void print_packet(const struct packet *packet, char *end)
{
	fwrite(packet->first, 1, end_packet(packet, end) - packet->first, stdout);
}

void print_sequence_start(void)
{
	char buffer[PACKET_BYTES];
	struct packet packet;
	char *out = put_integer(begin_fields(&packet, buffer), PACKET_SEQUENCE_FLAGS, STATE_CLEARED);

	packet.payload = begin_message(out, PACKET_INTERNED_DATA);
	print_packet(&packet, packet.payload);
}

static char *put_clock(char *out, unsigned int id, uint64_t time_ns)
{
	out = begin_message(out, SNAPSHOT_CLOCKS);
	return end_message(out, put_integer(put_integer(out, CLOCKS_ID, id), CLOCKS_TIMESTAMP,
					    time_ns));
}

void print_clocks(const struct hwcpc_clocks_record *clocks)
{
	char buffer[PACKET_BYTES];
	struct packet packet;
	char *out = begin_packet(&packet, buffer, PACKET_CLOCK_SNAPSHOT, NO_TIME);

	out = put_clock(out, BOOTTIME, clocks->boottime_ns);
	out = put_clock(out, MONOTONIC_RAW, clocks->monotonic_raw_ns);
	if (clocks->monotonic_ns)
		out = put_clock(out, MONOTONIC, clocks->monotonic_ns);
	if (clocks->realtime_ns)
		out = put_clock(out, REALTIME, clocks->realtime_ns);
	print_packet(&packet, put_integer(out, SNAPSHOT_PRIMARY_CLOCK, BOOTTIME));
}

static uint64_t describe_track(uint64_t parent, const char *name, const char *unit)
{
	static uint64_t track;
	char buffer[PACKET_BYTES];
	struct packet packet;
	char *out = begin_packet(&packet, buffer, PACKET_TRACK_DESCRIPTOR, NO_TIME);

	out = put_text(put_integer(out, TRACK_UUID, ++track), TRACK_NAME, name);
	if (parent)
		out = put_integer(out, TRACK_PARENT_UUID, parent);
	if (unit) {
		out = begin_message(out, TRACK_COUNTER);
		out = end_message(out, put_text(out, COUNTER_UNIT_NAME, unit));
	}
	print_packet(&packet, out);
	return track;
}

uint64_t print_track(uint64_t parent, const char *name)
{
	return describe_track(parent, name, NULL);
}

uint64_t print_counter_track(const char *name, const char *unit)
{
	return describe_track(0, name, unit);
}

static char *annotate(char *out, const char *name, const char *text, uint64_t number)
{
	char *start;

	if (text ? !*text : !number)
		return out;
	start = begin_message(out, EVENT_ANNOTATIONS);
	out = put_text(start, ANNOTATION_NAME, name);
	return end_message(start, text ? put_text(out, ANNOTATION_STRING, text) :
					 put_integer(out, ANNOTATION_UINT, number));
}

static void print_event(unsigned int type, uint64_t track, uint64_t time_ns,
			const struct label *label, uint64_t value)
{
	char buffer[PACKET_BYTES];
	struct packet packet;
	char *out = begin_packet(&packet, buffer, PACKET_TRACK_EVENT, time_ns);

	out = put_integer(put_integer(out, EVENT_TYPE, type), EVENT_TRACK, track);
	if (type == TYPE_COUNTER)
		out = put_integer(out, EVENT_VALUE, value);
	if (label) {
		out = put_text(out, EVENT_NAME, label->name);
		out = annotate(out, "detail", label->detail, 0);
		out = annotate(out, "pid", NULL, label->pid);
		out = annotate(out, "tid", NULL, label->tid);
		out = annotate(out, "count", NULL, label->count);
	}
	print_packet(&packet, out);
}

void print_slice(uint64_t track, uint64_t begin_ns, uint64_t end_ns, const struct label *label)
{
	print_event(TYPE_SLICE_BEGIN, track, begin_ns, label, 0);
	print_event(TYPE_SLICE_END, track, end_ns, NULL, 0);
}

void print_instant(uint64_t track, uint64_t time_ns, const struct label *label)
{
	print_event(TYPE_INSTANT, track, time_ns, label, 0);
}

void print_level(uint64_t track, uint64_t time_ns, uint64_t value)
{
	print_event(TYPE_COUNTER, track, time_ns, NULL, value);
}
