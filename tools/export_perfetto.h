/* SPDX-License-Identifier: MIT */
/* Perfetto's trace format: its packets, and the tracks that a capture's events go on. */
#ifndef TOOLS_EXPORT_PERFETTO_H
#define TOOLS_EXPORT_PERFETTO_H

#include <string.h>

#include "capture.h"

/* A field's number has the name of its message and its own in protos/perfetto/. */
enum {
	PACKET_PROCESS_TREE = 2,
	PACKET_CLOCK_SNAPSHOT = 6,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_GPU_COUNTER_EVENT = 52,
	PACKET_GPU_RENDER_STAGE_EVENT = 53,
	PACKET_TIMESTAMP_CLOCK_ID = 58,
	PACKET_TRACK_DESCRIPTOR = 60,
	PACKET_GPU_INFO = 128,
};

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_MESSAGE = 2 };

/* Longer texts are cut. */
#define TEXT_BYTES	4096
/* Holds any packet with up to three texts. */
#define PACKET_BYTES	(4 * TEXT_BYTES)

/*
 * Each of these writes at @out, and returns the end of what it wrote.
 */

static inline char *put_varint(char *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (char)(value | 0x80);
	*out++ = (char)value;
	return out;
}

static inline char *put_integer(char *out, unsigned int field, uint64_t value)
{
	return put_varint(put_varint(out, field << 3 | WIRE_VARINT), value);
}

static inline char *put_double(char *out, unsigned int field, double value)
{
	out = put_varint(out, field << 3 | WIRE_FIXED64);
	return (char *)memcpy(out, &value, sizeof(value)) + sizeof(value);
}

/* As valid UTF-8, with no controls. */
char *put_text(char *out, unsigned int field, const char *text);

/* Returns where the message's fields go, which is the @start of its end_message(). */
char *begin_message(char *out, unsigned int field);
char *end_message(char *start, char *end);

/* A packet's only payload is the message in @field. */
struct packet {
	char *first;
	char *start;
	char *payload;
};

#define NO_TIME UINT64_MAX

char *begin_packet(struct packet *packet, char *out, unsigned int field, uint64_t time_ns);
char *end_packet(const struct packet *packet, char *end);

/*
 * The rest write whole packets to standard output.
 */

void print_packet(const struct packet *packet, char *end);
void print_clocks(const struct hwcpc_clocks_record *clocks);

/* Precedes every packet that has or names interned data. */
void print_sequence_start(void);

/* Each returns the new track. @parent may be 0. */
uint64_t print_track(uint64_t parent, const char *name);
uint64_t print_counter_track(const char *name, const char *unit);

/* What a slice or an instant says of itself. Whatever is 0 or NULL is left out. */
struct label {
	const char *name;
	const char *detail;
	uint64_t pid;
	uint64_t tid;
	uint64_t count;
};

/* Slices of one track must not overlap. */
void print_slice(uint64_t track, uint64_t begin_ns, uint64_t end_ns, const struct label *label);
void print_instant(uint64_t track, uint64_t time_ns, const struct label *label);
void print_level(uint64_t track, uint64_t time_ns, uint64_t value);

struct timeline;

/* Close it whether or not this succeeds. */
int timeline_open(struct timeline **result, const struct capture *capture);
/* Takes the events and the clocks of @span. */
int timeline_add(struct timeline *timeline, struct hwcpc_span span);
/* Writes what it has held back. What is still open ends with the last sample or event. */
int timeline_finish(struct timeline *timeline, uint64_t end_ns);
void timeline_close(struct timeline *timeline);

#endif
