// SPDX-License-Identifier: MIT
/* The module's bookkeeping: samples tile time and add up, however many dumps each covers. */
#include "capture.h"
#include "source/interval.h"
#include "source/mali.h"
#include "source/record.h"

#include "expect.h"

#define SLOTS		64
/* The front end, the tiler, one slice, and cores 0 and 2 with a hole between. */
#define POSITIONS	6
#define CORE_0		(3 * SLOTS + 5)
#define CORE_2		(5 * SLOTS + 5)
#define PERIOD		1000ull

struct sample {
	struct hwcpc_sample_record head;
	u64 cycles;
	union {
		u32 narrow[2];
		u64 wide[2];
		u8 bytes[24];
	};
};

FIXTURE(intervals) {
	struct hwcpc_layout layout;
	struct hwcpc_intervals intervals;
	u64 values[POSITIONS * SLOTS];
	u64 cycles;
	struct hwcpc_dump dump;
	struct sample sample;
};

FIXTURE_SETUP(intervals)
{
	const struct hwcpc_gpu_info gpu = { .core_mask = 5, .l2_slices = 1, .block_slots = SLOTS };
	const struct hwcpc_counter_id id = { HWCPC_BLOCK_CORE, 5 };
	char message[HWCPC_MESSAGE_BYTES];
	struct hwcpc_mali_map map;

	hwcpc_mali_map_flat(&map, &gpu, true);
	ASSERT_EQ(0, hwcpc_mali_layout(&self->layout, &map, &id, 1, message));
	self->layout.nr_clocks = 1;
	ASSERT_EQ(0, hwcpc_intervals_init(&self->intervals, &self->layout, PERIOD));
	ASSERT_GE(sizeof(self->sample), self->intervals.max_bytes);
	hwcpc_intervals_begin(&self->intervals, 0);
	memset(self->values, 0x5a, sizeof(self->values));
	self->cycles = 800;
}

FIXTURE_TEARDOWN(intervals)
{
	hwcpc_intervals_release(&self->intervals);
}

/* The dump of the next period. */
static struct hwcpc_dump *next(FIXTURE_DATA(intervals) * self, u64 core_0, u64 core_2, u32 flags)
{
	self->values[CORE_0] = core_0;
	self->values[CORE_2] = core_2;
	self->dump = (struct hwcpc_dump){
		.end_ns = self->dump.end_ns + PERIOD,
		.values = flags & HWCPC_SAMPLE_FAILED ? NULL : self->values,
		.cycles = &self->cycles,
		.flags = flags,
		.state = HWCPC_STATE_ON,
	};
	return &self->dump;
}

/* Writes a sample, and checks what holds of each. Returns its flags. */
static u32 emit(struct __test_metadata *_metadata, FIXTURE_DATA(intervals) * self,
		const struct hwcpc_dump *dump)
{
	const struct hwcpc_sample_record *head = &self->sample.head;
	u64 last_end_ns = head->end_ns;
	size_t bytes;

	memset(&self->sample, 0xa5, sizeof(self->sample));
	bytes = hwcpc_intervals_emit(&self->intervals, dump, &self->sample);
	ASSERT_EQ(bytes, head->record.size);
	ASSERT_EQ(0u, hwcpc_word_sum(head, bytes));
	ASSERT_EQ(last_end_ns, head->begin_ns);
	ASSERT_EQ(self->dump.end_ns, head->end_ns);
	return head->flags;
}

TEST_F(intervals, dumps_held_by_a_full_ring_add_up_past_32_bits)
{
	for (int i = 0; i < 3; i++)
		hwcpc_intervals_hold(&self->intervals, next(self, UINT32_MAX, 1, 0));
	self->intervals.backlog.ring_full = true;
	EXPECT_EQ(HWCPC_SAMPLE_STRETCHED, emit(_metadata, self, next(self, 3, 1, 0)));
	EXPECT_EQ(3ull << 32, self->sample.wide[0]);
	EXPECT_EQ(4u, self->sample.wide[1]);
	EXPECT_EQ(3200u, self->sample.cycles);

	EXPECT_EQ(0u, emit(_metadata, self, next(self, 10, 20, 0)));
	EXPECT_TRUE(self->sample.narrow[0] == 10 && self->sample.narrow[1] == 20);
	EXPECT_EQ(5u, self->intervals.stats.dumps);
	EXPECT_EQ(1u, self->intervals.stats.ring_full);
	EXPECT_EQ(0u, self->intervals.stats.late);
}

TEST_F(intervals, a_dump_is_late_after_one_and_a_half_periods)
{
	self->dump.end_ns += PERIOD / 2;
	EXPECT_EQ(0u, emit(_metadata, self, next(self, 1, 1, 0)));
	self->dump.end_ns += PERIOD / 2 + 1;
	EXPECT_EQ(HWCPC_SAMPLE_STRETCHED, emit(_metadata, self, next(self, 1, 1, 0)));
	EXPECT_EQ(1u, self->intervals.stats.late);
}

TEST_F(intervals, a_sample_is_unknown_only_if_no_dump_succeeded)
{
	const u32 both = HWCPC_SAMPLE_FAILED | HWCPC_SAMPLE_UNKNOWN;

	EXPECT_EQ(both, emit(_metadata, self, next(self, 0, 0, HWCPC_SAMPLE_FAILED)) & both);
	EXPECT_EQ(0u, self->sample.head.value_bytes);
	hwcpc_intervals_hold(&self->intervals, next(self, 0, 0, HWCPC_SAMPLE_FAILED));
	EXPECT_EQ(HWCPC_SAMPLE_FAILED, emit(_metadata, self, next(self, 6, 0, 0)) & both);
	EXPECT_EQ(6u, self->sample.narrow[0]);
	EXPECT_EQ(2u, self->intervals.stats.failed);
}

TEST_F(intervals, zeros_say_why_they_are_zero)
{
	static const struct {
		u8 state;
		u32 flags;
	} zeros[] = {
		{ HWCPC_STATE_ON, HWCPC_SAMPLE_IDLE },
		{ HWCPC_STATE_OFF, HWCPC_SAMPLE_OFF },
		{ HWCPC_STATE_ON | HWCPC_STATE_OFF, HWCPC_SAMPLE_IDLE },
		{ HWCPC_STATE_ON | HWCPC_STATE_PROTECTED, HWCPC_SAMPLE_PROTECTED },
		{ 0, HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_POWER_UNKNOWN },
	};

	for (size_t i = 0; i < ARRAY_SIZE(zeros); i++) {
		next(self, 0, 0, HWCPC_SAMPLE_IDLE)->state = zeros[i].state;
		EXPECT_EQ(zeros[i].flags, emit(_metadata, self, &self->dump));
		EXPECT_EQ(0u, self->sample.head.value_bytes);
	}
	EXPECT_EQ(0u, emit(_metadata, self, next(self, 0, 1, HWCPC_SAMPLE_IDLE)));
}

TEST_F(intervals, states_are_listed_where_they_differ)
{
	u8 states[POSITIONS] = { [3] = HWCPC_STATE_ON, [5] = HWCPC_STATE_ON };

	next(self, 1, 0, 0)->states = states;
	emit(_metadata, self, &self->dump);
	EXPECT_EQ(0u, self->sample.head.extras);

	states[5] = HWCPC_STATE_OFF;
	for (int held = 0; held <= 1; held++) {
		next(self, 1, 0, 0)->states = states;
		if (held)
			hwcpc_intervals_hold(&self->intervals, &self->dump);
		emit(_metadata, self, held ? NULL : &self->dump);
		EXPECT_EQ(HWCPC_EXTRA_STATES, self->sample.head.extras);
		EXPECT_EQ(0, memcmp(self->sample.bytes + 8, "\1\2\0\0\0\0\0", 8));
	}
}

TEST_F(intervals, any_mix_of_holding_and_writing_adds_up)
{
	struct capture source = { 0 };
	u64 counted = 0, written = 0;

	for (int left = 10000; left--;) {
		u64 bits = capture_random(&source), count = bits % 3 ? bits >> (30 + bits % 32) : 0;

		next(self, bits % 2, count, 0);
		counted += count;
		if (left && bits % 5 < 2) {
			hwcpc_intervals_hold(&self->intervals, &self->dump);
			continue;
		}
		emit(_metadata, self, &self->dump);
		if (self->sample.head.value_bytes == sizeof(u64))
			written += self->sample.wide[1];
		else if (self->sample.head.value_bytes)
			written += self->sample.narrow[1];
	}
	EXPECT_EQ(counted, written);
	EXPECT_EQ(10000u, self->intervals.stats.dumps);
}

TEST_HARNESS_MAIN
