// SPDX-License-Identifier: MIT
/* A ring's positions wrap at 2^32, which a busy session reaches in minutes. These begin near it. */
#include <sys/mman.h>

#include "capture.h"
#include "expect.h"
#include "reader.h"
#include "source/record.h"
#include "source/ring.h"

#define RING_BYTES	(64u << 10)
#define KEPT_BYTES	4096

FIXTURE(wrap) {
	struct capture capture;		/* gives the preamble, and one sample to copy */
	const struct hwcpc_sample_record *model;
	struct hwcpc_ring_control control;
	struct hwcpc_ring ring;
	uint64_t written_ns, read_ns;
};

typedef FIXTURE_DATA(wrap) wrap_data;

FIXTURE_VARIANT(wrap) { uint32_t first; };
FIXTURE_VARIANT_ADD(wrap, in_the_first_record) { -8u };
FIXTURE_VARIANT_ADD(wrap, while_the_ring_fills) { -(RING_BYTES / 2) };
FIXTURE_VARIANT_ADD(wrap, later) { -(3 * RING_BYTES + 24) };
FIXTURE_VARIANT_ADD(wrap, of_the_sign) { (1u << 31) - 2 * RING_BYTES };

static u8 *map_twice(void)
{
	int fd = memfd_create("ring", 0);
	u8 *data = mmap(NULL, 2ul * RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (ftruncate(fd, RING_BYTES) || data == MAP_FAILED ||
	    mmap(data + RING_BYTES, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
		 0) == MAP_FAILED)
		abort();
	return data;
}

FIXTURE_SETUP(wrap)
{
	struct hwcpc_gpu_info gpu = capture_gpu("Mali-G610", 0x5, 1);
	struct hwcpc_span span;

	capture_open(&self->capture, &gpu, "MaliGPUActiveCy", true);
	capture_set(&self->capture, "MaliGPUActiveCy", 1);
	capture_add(&self->capture, CAPTURE_PERIOD_NS, 0, 0);
	capture_finish(&self->capture);
	must(hwcpc_reader_read(self->capture.reader, &span, 0));
	do
		self->model = (const void *)hwcpc_span_next(&span);
	while (self->model->record.type != HWCPC_RECORD_SAMPLE);

	self->written_ns = CAPTURE_START_NS;
	self->read_ns = CAPTURE_START_NS;
	self->control.head = variant->first;
	self->control.tail = variant->first;
	self->ring = (struct hwcpc_ring){
		.control = &self->control,
		.data = map_twice(),
		.bytes = RING_BYTES,
		.most_used = RING_BYTES - KEPT_BYTES,
		.head = variant->first,
		.oldest = variant->first,
	};
}

FIXTURE_TEARDOWN(wrap)
{
}

/* Writes up to @count samples, while there is room. Returns how many. */
static uint32_t produce(wrap_data *self, uint32_t count)
{
	uint32_t done = 0, bytes = self->model->record.size;

	for (; done < count && hwcpc_ring_has_room(&self->ring); done++) {
		struct hwcpc_sample_record *sample = hwcpc_ring_at(&self->ring, self->ring.head);

		memcpy(sample, self->model, bytes);
		sample->begin_ns = self->written_ns;
		self->written_ns += CAPTURE_PERIOD_NS;
		sample->end_ns = self->written_ns;
		hwcpc_ring_publish(&self->ring, hwcpc_record_seal(sample, HWCPC_RECORD_SAMPLE,
								  HWCPC_LAYOUT_GPU, bytes));
	}
	return done;
}

static uint32_t capacity(const wrap_data *self)
{
	return self->ring.most_used / self->model->record.size + 1;
}

static void expect_in_order(struct __test_metadata *_metadata, wrap_data *self,
			    struct hwcpc_span span)
{
	const struct hwcpc_sample_record *sample;

	while ((sample = (const void *)hwcpc_span_next(&span))) {
		ASSERT_EQ(0u, hwcpc_word_sum(sample, sample->record.size));
		ASSERT_EQ(self->read_ns, sample->begin_ns);
		self->read_ns = sample->end_ns;
	}
}

static void fill_and_read(struct __test_metadata *_metadata, wrap_data *self)
{
	const struct hwcpc_ring_map map = {
		.fd = -1, .control = &self->control, .data = self->ring.data, .bytes = RING_BYTES,
	};
	struct hwcpc_reader *reader;
	struct hwcpc_span span;
	size_t bytes;
	const void *preamble = hwcpc_reader_preamble(self->capture.reader, &bytes);

	hwcpc_ring_begin(&self->ring);
	must(hwcpc_reader_open_ring(&reader, &map, preamble, bytes));
	for (int turn = 0; turn < 8; turn++) {
		ASSERT_EQ(capacity(self), produce(self, 2 * capacity(self)));
		while (hwcpc_reader_read(reader, &span, 0) == 1)
			expect_in_order(_metadata, self, span);
		ASSERT_EQ(self->written_ns, self->read_ns);
		ASSERT_EQ(self->control.head, self->control.tail);
	}
	hwcpc_reader_close(reader);
}

TEST_F(wrap, a_ring_holds_as_much_and_gives_each_record_once)
{
	fill_and_read(_metadata, self);
}

TEST_F(wrap, a_history_drops_only_what_was_read)
{
	self->ring.history_ns = CAPTURE_PERIOD_NS;
	fill_and_read(_metadata, self);
}

TEST_F(wrap, a_ring_that_overwrites_keeps_the_newest_records)
{
	self->ring.history_ns = CAPTURE_PERIOD_NS;
	self->ring.overwrites = true;
	hwcpc_ring_begin(&self->ring);
	ASSERT_EQ(capacity(self), produce(self, capacity(self)));
	for (uint32_t i = 0; i < 8 * capacity(self); i++) {
		const struct hwcpc_sample_record *oldest;
		uint32_t used;

		ASSERT_EQ(1u, produce(self, 1));
		hwcpc_ring_end(&self->ring);
		used = self->control.head - self->control.tail;
		ASSERT_LE(used, RING_BYTES);
		ASSERT_GT(used, RING_BYTES * 3 / 4);
		oldest = hwcpc_ring_at(&self->ring, self->control.tail);
		self->read_ns = oldest->begin_ns;
		expect_in_order(_metadata, self, (struct hwcpc_span){ oldest, used });
		ASSERT_EQ(self->written_ns, self->read_ns);
	}
}

TEST_F(wrap, a_trigger_within_the_first_sample_to_keep_is_kept)
{
	struct hwcpc_event_record *trigger;
	uint32_t position;

	self->ring.history_ns = CAPTURE_PERIOD_NS;
	self->ring.overwrites = true;
	hwcpc_ring_begin(&self->ring);
	ASSERT_EQ(3u, produce(self, 3));
	position = self->ring.head;
	trigger = hwcpc_ring_at(&self->ring, position);
	*trigger = (struct hwcpc_event_record){
		.time_ns = self->written_ns + 1, .kind = HWCPC_EVENT_TRIGGER,
	};
	self->ring.keep_from_ns = trigger->time_ns;
	hwcpc_ring_publish(&self->ring, hwcpc_record_event(trigger, "hitch", "", 256));

	ASSERT_LE(produce(self, 2 * capacity(self)), capacity(self));
	EXPECT_EQ(position, self->ring.oldest);
}

TEST_HARNESS_MAIN
