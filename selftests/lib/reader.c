// SPDX-License-Identifier: MIT
/* One stream from memory, a file, a pipe and a ring: whole, cut anywhere, and damaged anywhere. */
#include <sys/mman.h>

#include <hwcpc/events.h>

#include "reader.h"
#include "source/record.h"

#include "fixture_capture.h"

enum medium { MEMORY, FILE_ON_DISK, PIPE, NR_MEDIA };

/* How a reading ended, and how many bytes it gave before that. */
struct outcome {
	int error;
	size_t bytes;
	bool has_summary;
};

/* Samples of each kind: busy, zero, 64-bit and unknown. */
static struct capture *make(FIXTURE_DATA(capture) * self, const char *counters, int nr_samples)
{
	struct capture *capture = begin(self, "G610", counters);

	for (int i = 0; i < nr_samples; i++) {
		for (size_t n = 0; n < capture->nr_values; n++)
			capture->values[n] = i % 4 == 1 ? 0 :
					     capture_random(capture) >> (i % 4 ? 24 : 48);
		capture_add(capture, MS, i % 4 == 3 ? HWCPC_SAMPLE_FAILED : 0, HWCPC_STATE_ON);
	}
	capture_finish(capture);
	return capture;
}

static struct capture *make_small(FIXTURE_DATA(capture) * self)
{
	return make(self, "CoreUtil,ExtBusRdBy", 5);
}

static size_t preamble_bytes(const struct capture *capture)
{
	size_t bytes;

	hwcpc_reader_preamble(capture->reader, &bytes);
	return bytes;
}

static struct hwcpc_record *record_at(const struct capture *capture, size_t offset)
{
	return (void *)(capture->data + offset);
}

/* Where the record that holds byte @offset begins. */
static size_t record_start(const struct capture *capture, size_t offset)
{
	size_t start = sizeof(struct hwcpc_stream_header);

	while (start < capture->bytes && start + record_at(capture, start)->size <= offset)
		start += record_at(capture, start)->size;
	return start;
}

static void *first_of(const struct capture *capture, uint32_t type)
{
	size_t start = sizeof(struct hwcpc_stream_header);

	while (record_at(capture, start)->type != type)
		start += record_at(capture, start)->size;
	return record_at(capture, start);
}

static void reseal(struct hwcpc_record *record, size_t bytes)
{
	record->check -= hwcpc_word_sum(record, bytes);
}

/* Reads to the end, and checks that the bytes given are those at @data. Closes @reader. */
static struct outcome drain(struct __test_metadata *_metadata, struct hwcpc_reader *reader,
			    const unsigned char *data)
{
	struct outcome outcome = { 0 };
	struct hwcpc_span span;

	span.data = hwcpc_reader_preamble(reader, &span.bytes);
	do {
		ASSERT_EQ(0, memcmp(span.data, data + outcome.bytes, span.bytes));
		outcome.bytes += span.bytes;
		outcome.error = hwcpc_reader_read(reader, &span, -1);
	} while (outcome.error > 0);
	EXPECT_EQ(outcome.error, hwcpc_reader_read(reader, &span, -1));
	outcome.has_summary = hwcpc_reader_summary(reader);
	hwcpc_reader_close(reader);
	return outcome;
}

/* For a pipe, @bytes must fit in its buffer. */
static struct outcome read_from(struct __test_metadata *_metadata, enum medium medium,
				const unsigned char *data, size_t bytes)
{
	struct outcome outcome = { 0 };
	struct hwcpc_reader *reader;
	int fds[2] = { -1, -1 };

	if (medium == MEMORY) {
		outcome.error = hwcpc_reader_open_memory(&reader, data, bytes);
	} else {
		if (medium == PIPE) {
			ASSERT_EQ(0, pipe(fds));
		} else {
			fds[0] = memfd_create("capture", 0);
			fds[1] = dup(fds[0]);
		}
		ASSERT_EQ((ssize_t)bytes, write(fds[1], data, bytes));
		close(fds[1]);
		lseek(fds[0], 0, SEEK_SET);
		outcome.error = hwcpc_reader_open_fd(&reader, fds[0]);
	}
	if (!outcome.error)
		outcome = drain(_metadata, reader, data);
	if (medium != MEMORY)
		ASSERT_EQ(0, close(fds[0]));
	return outcome;
}

#define EXPECT_REFUSED(message, data, bytes)						\
	do {										\
		EXPECT_EQ(-EBADMSG, read_from(_metadata, MEMORY, (const void *)(data),	\
					      bytes).error);				\
		EXPECT_ERROR(message);							\
	} while (0)

TEST_F(capture, a_capture_longer_than_the_buffer_reads_whole)
{
	struct capture *capture = make(self, "*", 3000);

	ASSERT_LT(4u << 20, capture->bytes);
	for (enum medium medium = MEMORY; medium < PIPE; medium++) {
		struct outcome outcome = read_from(_metadata, medium, capture->data, capture->bytes);

		EXPECT_TRUE(!outcome.error && outcome.has_summary);
		EXPECT_EQ(capture->bytes, outcome.bytes);
	}
}

static void expect_every_cut(struct __test_metadata *_metadata, const struct capture *capture,
			     enum medium last)
{
	for (size_t bytes = 0; bytes <= capture->bytes; bytes++) {
		for (enum medium medium = MEMORY; medium <= last; medium++) {
			struct outcome outcome = read_from(_metadata, medium, capture->data, bytes);

			if (bytes < preamble_bytes(capture)) {
				ASSERT_EQ(-EBADMSG, outcome.error);
				EXPECT_ERROR(bytes ? "within its preamble" : "empty");
				continue;
			}
			ASSERT_EQ(0, outcome.error)
				TH_LOG("cut at %zu: %s", bytes, hwcpc_error());
			ASSERT_EQ(record_start(capture, bytes), outcome.bytes);
			ASSERT_EQ(bytes == capture->bytes, outcome.has_summary);
		}
	}
}

TEST_F(capture, a_capture_cut_anywhere_reads_to_its_last_whole_record)
{
	expect_every_cut(_metadata, make_small(self), PIPE);
}

/* These words make the start of a record add up as if it were a whole one. */
static void *fill_with_words(struct capture *capture, size_t bytes)
{
	static const uint32_t words[] = { 0, 0, 1, 8, -8, -16, -24, -1 };
	uint32_t *out = (void *)(capture->data + capture->bytes);

	for (size_t i = 0; i < bytes / sizeof(*out); i++)
		out[i] = words[capture_random(capture) % ARRAY_SIZE(words)];
	return out;
}

static void append(struct capture *capture, uint32_t type, uint32_t source, size_t bytes)
{
	capture->bytes += hwcpc_record_seal(capture->data + capture->bytes, type, source, bytes);
}

/* Layout number @id has @id instances of one counter, and @id - 1 clocks. */
static void append_layout(struct capture *capture, uint32_t id)
{
	struct {
		struct hwcpc_layout_record head;
		struct hwcpc_layout_block block;
		uint32_t countable;
	} layout = {
		{ .nr_blocks = 1, .nr_clocks = id - 1 }, { HWCPC_BLOCK_CPU, 1, BIT_ULL(id) - 1 }, 0
	};

	memcpy(capture->data + capture->bytes, &layout, sizeof(layout));
	append(capture, HWCPC_RECORD_LAYOUT, id, offsetof(typeof(layout), countable) + 4);
}

static void append_sample(struct capture *capture, uint32_t id, uint64_t *now_ns)
{
	struct hwcpc_sample_record *sample = fill_with_words(capture, 128);

	*sample = (struct hwcpc_sample_record){
		.begin_ns = *now_ns,
		.end_ns = *now_ns + capture_random(capture) % MS,
		.value_bytes = capture_random(capture) % 3 * 4,
		.extras = capture_random(capture) % 2,
	};
	*now_ns = sample->end_ns;
	append(capture, HWCPC_RECORD_SAMPLE, id,
	       sizeof(*sample) + 8 * (id - 1 + sample->extras) + ALIGN(id * sample->value_bytes, 8));
}

/* Samples of three layouts, among events, clocks and records of a later version. */
static void make_mixed(struct capture *capture)
{
	static const char text[] = "a name or a detail, of any length up to that of this text";
	uint64_t now_ns[4] = { 0 };
	struct hwcpc_summary_record *summary;

	capture->bytes = stpcpy((char *)capture->data, HWCPC_MAGIC "\1") - (char *)capture->data + 7;
	append(capture, HWCPC_RECORD_GPU, 0, sizeof(struct hwcpc_gpu_record));
	for (uint32_t id = 1; id < ARRAY_SIZE(now_ns); id++)
		append_layout(capture, id);
	append(capture, HWCPC_RECORD_START, 0, sizeof(struct hwcpc_start_record));
	for (int i = 0; i < 30; i++) {
		uint32_t kind = capture_random(capture) % 8;
		size_t length = capture_random(capture) % sizeof(text);
		void *out = fill_with_words(capture, 128);

		if (kind >= 1 && kind < ARRAY_SIZE(now_ns))
			append_sample(capture, kind, &now_ns[kind]);
		else if (kind == 0)
			append(capture, HWCPC_RECORD_CLOCKS, 0, sizeof(struct hwcpc_clocks_record));
		else if (kind == 4)
			append(capture, 1000, 0, sizeof(struct hwcpc_record) + length);
		else
			capture->bytes += hwcpc_event_write(out, out, text + length,
							    kind == 5 ? text : "");
	}
	summary = memset(capture->data + capture->bytes, 0, sizeof(*summary));
	summary->end_ns = now_ns[HWCPC_LAYOUT_GPU];
	append(capture, HWCPC_RECORD_SUMMARY, 0, sizeof(*summary));
}

TEST_F(capture, a_mix_of_layouts_and_events_cut_anywhere_reads_as_far)
{
	struct capture *capture = &self->capture;

	for (int seed = 1; seed <= 40; seed++) {
		capture_close(capture);
		*capture = (struct capture){ .random = seed, .data = calloc(1, 8192) };
		ASSERT_NE(NULL, capture->data);
		make_mixed(capture);
		must(hwcpc_reader_open_memory(&capture->reader, capture->data, capture->bytes));
		expect_every_cut(_metadata, capture, seed == 1 ? PIPE : MEMORY);
	}
}

TEST_F(capture, any_flipped_bit_is_an_error_after_the_records_before_it)
{
	struct capture *capture = make_small(self);

	for (size_t bit = 0; bit < 8 * capture->bytes; bit++) {
		size_t sound = record_start(capture, bit / 8);
		struct outcome outcome;

		capture->data[bit / 8] ^= 1 << bit % 8;
		outcome = read_from(_metadata, bit % NR_MEDIA, capture->data, capture->bytes);
		capture->data[bit / 8] ^= 1 << bit % 8;
		ASSERT_EQ(-EBADMSG, outcome.error)
			TH_LOG("byte %zu, bit %zu", bit / 8, bit % 8);
		ASSERT_EQ(sound < preamble_bytes(capture) ? 0 : sound, outcome.bytes);
	}
}

TEST_F(capture, a_missing_sample_is_damage)
{
	struct capture *capture = make_small(self);
	size_t first = preamble_bytes(capture), second = first + record_at(capture, first)->size;
	char message[64];

	memmove(capture->data + first, capture->data + second, capture->bytes - second);
	snprintf(message, sizeof(message), "damaged at byte %zu: a sample does not begin", first);
	EXPECT_REFUSED(message, capture->data, capture->bytes - (second - first));
}

TEST_F(capture, joined_captures_are_named_as_such)
{
	struct capture *capture = make_small(self);
	size_t cut = record_start(capture, capture->bytes - 1);
	uint64_t joined[1024];

	memcpy(mempcpy(joined, capture->data, capture->bytes), capture->data, capture->bytes);
	EXPECT_REFUSED("two captures are joined", joined, 2 * capture->bytes);
	memcpy((char *)joined + cut, capture->data, capture->bytes);
	EXPECT_REFUSED("another capture begins here", joined, cut + capture->bytes);
}

TEST_F(capture, what_is_not_a_capture_is_named)
{
	static const char files[][2][48] __attribute__((aligned(8))) = {
		{ "time,MaliGPUActiveCy\n0,1\n", "not an hwcpc capture" },
		{ "\211HWCPC\r\r\n\1", "line ends were translated" },
		{ "\211HWCPC\n\1", "line ends were translated" },
		{ HWCPC_MAGIC "\2", "format version 2" },
	};
	struct hwcpc_reader *reader;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_REFUSED(files[i][1], files[i][0], sizeof(files[i][0]));
	EXPECT_EQ(-EISDIR, hwcpc_reader_open(&reader, SOURCE_DIR));
	EXPECT_ERROR(SOURCE_DIR ": a directory");
	EXPECT_EQ(-ENOENT, hwcpc_reader_open(&reader, SOURCE_DIR "/absent"));
	EXPECT_ERROR("/absent: No such file");
	EXPECT_EQ(-EBADMSG, hwcpc_reader_open(&reader, "/dev/zero"));
	EXPECT_EQ(-EINVAL, hwcpc_reader_open_memory(&reader, files[0][0] + 1, 8));
}

/* Decodes all that a stream gives, as a command would. Returns the number of rows, or an error. */
static int decode_all(struct hwcpc_db *db, const void *data, size_t bytes)
{
	struct capture parts = { 0 };
	struct hwcpc_span span, again;
	int rows = 0, ret;

	ret = hwcpc_reader_open_memory(&parts.reader, data, bytes) ?:
	      hwcpc_view_open_gpu(&parts.view, db, hwcpc_reader_gpu(parts.reader)) ?:
	      hwcpc_selection_open(&parts.selection, parts.view) ?:
	      hwcpc_selection_add_recorded(parts.selection, parts.reader) ?:
	      hwcpc_decoder_open(&parts.decoder, parts.reader, parts.selection,
				 HWCPC_DECODE_PER_CORE);
	while (ret >= 0 && (ret = hwcpc_reader_read(parts.reader, &span, 0)) > 0) {
		again = span;
		must(hwcpc_decoder_add(parts.decoder, &again));
		while (span.bytes)
			rows += must(hwcpc_decoder_decode(parts.decoder, &span));
	}
	capture_close(&parts);
	return ret ? ret : rows;
}

TEST_F(capture, a_wrong_word_under_a_right_check_is_refused_or_decodes)
{
	static const uint32_t wrong[] = { 0, 24, 0x801, UINT32_MAX };
	struct capture *capture = make_small(self);
	unsigned int refused = 0;

	for (size_t at = sizeof(struct hwcpc_stream_header); at < capture->bytes; at += 4) {
		struct hwcpc_record *record = record_at(capture, record_start(capture, at));
		uint32_t *word = (void *)(capture->data + at), right = *word, size = record->size;

		/* Runs of zeros are padding and unused text. */
		if (!right && !word[-1] && !word[-2])
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
			int ret;

			*word = wrong[i];
			reseal(record, record->size < size ? record->size : size);
			ret = decode_all(capture->db, capture->data, capture->bytes);
			refused += ret < 0;
			ASSERT_TRUE(ret == -EBADMSG || ret == -ENOENT || ret == -E2BIG || ret >= 4)
				TH_LOG("%#x at byte %zu gives %d", wrong[i], at, ret);
			*word = right;
			reseal(record, size);
		}
	}
	EXPECT_LT(100u, refused);
}

TEST_F(capture, unknown_records_and_longer_ones_are_passed_over)
{
	struct capture *capture = make_small(self);
	struct hwcpc_span rest = { first_of(capture, HWCPC_RECORD_GPU),
				   capture->bytes - sizeof(struct hwcpc_stream_header) };
	const struct hwcpc_record *record;
	uint64_t future[1024];
	char *end = mempcpy(future, capture->data, sizeof(struct hwcpc_stream_header));

	memset(end, 0x77, sizeof(future) - sizeof(struct hwcpc_stream_header));
	while ((record = hwcpc_span_next(&rest))) {
		end += hwcpc_record_seal(end, 1000, 0, 40);
		memcpy(end, record, record->size);
		end += hwcpc_record_seal(end, record->type, record->source, record->size + 16);
	}
	EXPECT_EQ(5, decode_all(capture->db, future, end - (char *)future));
}

TEST_F(capture, a_stream_may_come_a_byte_at_a_time)
{
	struct capture *capture = make_small(self);
	size_t sent = preamble_bytes(capture), given = sent;
	struct hwcpc_reader *reader;
	struct hwcpc_span span;
	int fds[2];

	ASSERT_EQ(0, pipe(fds));
	ASSERT_EQ((ssize_t)sent, write(fds[1], capture->data, sent));
	must(hwcpc_reader_open_fd(&reader, fds[0]));
	EXPECT_EQ(-EAGAIN, hwcpc_reader_read(reader, &span, MS));
	while (sent < capture->bytes) {
		ASSERT_EQ(1, write(fds[1], capture->data + sent++, 1));
		if (record_start(capture, sent) == given) {
			ASSERT_EQ(-EAGAIN, hwcpc_reader_read(reader, &span, 0));
			continue;
		}
		ASSERT_EQ(1, hwcpc_reader_read(reader, &span, 0));
		ASSERT_EQ(sent - given, span.bytes);
		ASSERT_EQ(0, memcmp(span.data, capture->data + given, span.bytes));
		given = sent;
	}
	close(fds[1]);
	EXPECT_EQ(0, hwcpc_reader_read(reader, &span, -1));
	hwcpc_reader_close(reader);
}

TEST_F(capture, a_ring_is_read_in_place_as_it_and_its_positions_wrap)
{
	enum { RING = 4096 };
	static unsigned char data[2 * RING] __attribute__((aligned(8)));
	struct hwcpc_ring_control control = { .head = -3u * RING + 8, .tail = -3u * RING + 8 };
	struct hwcpc_ring_map ring = { .fd = -1, .control = &control, .data = data, .bytes = RING };
	struct capture *capture = make(self, "CoreUtil,ExtBusRdBy", 1000);
	size_t sent = preamble_bytes(capture), given = sent;
	struct hwcpc_reader *reader;
	struct hwcpc_span span;

	must(hwcpc_reader_open_ring(&reader, &ring, capture->data, sent));
	EXPECT_EQ(-EAGAIN, hwcpc_reader_read(reader, &span, 0));
	while (given < capture->bytes) {
		while (sent < capture->bytes &&
		       control.head - control.tail + record_at(capture, sent)->size <= RING) {
			for (size_t n = record_at(capture, sent)->size; n; n--, control.head++) {
				data[control.head % RING] = capture->data[sent];
				data[control.head % RING + RING] = capture->data[sent++];
			}
		}
		ASSERT_EQ(1, hwcpc_reader_read(reader, &span, 0));
		ASSERT_EQ(control.tail % RING, ((uintptr_t)span.data - (uintptr_t)data) % RING);
		ASSERT_EQ(0, memcmp(span.data, capture->data + given, span.bytes));
		given += span.bytes;
	}
	EXPECT_EQ(0, hwcpc_reader_read(reader, &span, 0));
	EXPECT_EQ(control.head, control.tail);
	hwcpc_reader_close(reader);

	must(hwcpc_reader_open_ring(&reader, &ring, capture->data, preamble_bytes(capture)));
	control.head += RING + 8;
	EXPECT_EQ(-EBADMSG, hwcpc_reader_read(reader, &span, 0));
	hwcpc_reader_close(reader);
}

TEST_HARNESS_MAIN
