// SPDX-License-Identifier: MIT
/*
 * The module's recorder, on a scripted source and clock. Whatever mix of lateness, full rings, wide
 * counts, failures and power states it meets, each sample is the sum of the dumps in its time.
 */
#include <sys/mman.h>

#include "capture.h"
#include "reader.h"
#include "source/mali.h"
#include "source/port.h"
#include "source/recorder.h"

#include "expect.h"

#define NR_SEEDS	1000
#define NR_STEPS	400
/* A step dumps twice at most. */
#define MAX_DUMPS	(2 * NR_STEPS + 4)
#define SLOTS		24
#define MAX_POSITIONS	8
#define MAX_STREAM	(8 << 20)
/* How far the samples' clock is ahead of the sleeper's. */
#define RAW_AHEAD_NS	12345

struct logged_dump {
	u64 end_ns;
	u32 flags;
	u64 cycles;
	u8 states[MAX_POSITIONS];
	u64 values[MAX_POSITIONS * SLOTS];
};

enum trouble { LATE, STALL, WIDE, FAILURE, INEXACT, ZERO, OTHER_STATE, BAD_TIME, QUIET, NR_TROUBLES };

static struct script {
	struct capture random;
	u32 odds[NR_TROUBLES];	/* one time in so many, or 0 for never */
	u64 now_ns;
	struct hwcpc_source source;
	struct hwcpc_watch watch;
	u64 quiet_until_ns;
	struct hwcpc_recorder recorder;
	struct hwcpc_ring_control control;
	u64 nr_events;
	size_t nr_dumps, stream_bytes;
} script;

static struct logged_dump dumps[MAX_DUMPS];
static u64 stream[MAX_STREAM / sizeof(u64)];

/* These two take the place of the library's clocks. */
u64 hwcpc_port_now_ns(void)
{
	return script.now_ns + RAW_AHEAD_NS;
}

void hwcpc_port_clocks(struct hwcpc_clocks_record *clocks)
{
	*clocks = (struct hwcpc_clocks_record){
		.monotonic_raw_ns = hwcpc_port_now_ns(), .monotonic_ns = script.now_ns,
	};
}

static u64 below(u64 limit)
{
	return capture_random(&script.random) % limit;
}

static bool happens(enum trouble trouble)
{
	return script.odds[trouble] && !below(script.odds[trouble]);
}

static u8 random_state(u8 usual)
{
	static const u8 states[] = {
		0, HWCPC_STATE_ON, HWCPC_STATE_OFF, HWCPC_STATE_ON | HWCPC_STATE_OFF,
		HWCPC_STATE_ON | HWCPC_STATE_PROTECTED,
	};

	return happens(OTHER_STATE) ? states[below(ARRAY_SIZE(states))] : usual;
}

/* A wide dump has a few counts about 2^32, or far above. */
static void fill(struct logged_dump *logged)
{
	bool zero = happens(ZERO);

	for (size_t i = 0; !zero && i < ARRAY_SIZE(logged->values); i++)
		logged->values[i] = below(1000);
	for (int i = 0; !zero && i < 40 && happens(WIDE); i++)
		logged->values[below(ARRAY_SIZE(logged->values))] = below(4) ? U32_MAX - 2 + below(4) :
									       below(BIT_ULL(48));
	logged->cycles = below(BIT_ULL(33));
	memset(logged->states, random_state(zero ? HWCPC_STATE_OFF : HWCPC_STATE_ON), MAX_POSITIONS);
	if (happens(INEXACT))
		logged->flags = below(2) ? HWCPC_SAMPLE_RESET : HWCPC_SAMPLE_SATURATED;
}

static int scripted_dump(struct hwcpc_source *source, struct hwcpc_dump *dump)
{
	struct logged_dump *logged = &dumps[script.nr_dumps++];
	u64 last_ns = script.recorder.intervals.dumped_ns;

	script.now_ns += 2 + below(happens(LATE) ? 3 * HWCPC_MS : 5000);
	*logged = (struct logged_dump){ .end_ns = hwcpc_port_now_ns(), .flags = HWCPC_SAMPLE_FAILED };
	*dump = (struct hwcpc_dump){ .cycles = &logged->cycles };
	if (!happens(FAILURE)) {
		logged->flags = 0;
		fill(logged);
		dump->values = logged->values;
		dump->state = logged->states[0];
	}
	if (dump->values && below(2)) {
		logged->states[1] = random_state(dump->state);
		dump->states = logged->states;
	}
	dump->flags = logged->flags;
	dump->end_ns = logged->end_ns;
	/* The driver's time may stand still, be far ahead, or be that of another client's dump. */
	if (script.nr_dumps > 1 && happens(BAD_TIME)) {
		if (below(2))
			dump->end_ns = below(2) ? last_ns : last_ns + 100 * HWCPC_MAX_PERIOD_NS;
		else
			dump->end_ns = logged->end_ns = last_ns + 1;
	}
	script.quiet_until_ns = happens(QUIET) ? HWCPC_NEVER : 0;
	return 0;
}

static u64 scripted_quiet_until(struct hwcpc_watch *watch)
{
	u64 until_ns = script.quiet_until_ns;

	if (until_ns != HWCPC_NEVER)
		script.quiet_until_ns = 0;
	return until_ns;
}

static void make_source(struct __test_metadata *_metadata)
{
	static char message[HWCPC_MESSAGE_BYTES];
	struct hwcpc_source *source = &script.source;
	struct hwcpc_counter_id ids[12];
	u32 nr_ids = below(2) ? below(ARRAY_SIZE(ids)) : 0;
	struct hwcpc_mali_map map;

	*source = (struct hwcpc_source){
		.gpu = { .core_mask = 1 + below(15), .l2_slices = 1 + below(2), .block_slots = SLOTS },
		.interface = "script",
		.message = message,
		.drain_ns = HWCPC_MS,
		.watch = script.odds[QUIET] ? &script.watch : NULL,
		.dump = scripted_dump,
	};
	script.watch.quiet_until = scripted_quiet_until;
	for (u32 i = 0; i < nr_ids; i++)
		ids[i] = (struct hwcpc_counter_id){
			below(HWCPC_BLOCK_CORE + 1),
			HWCPC_MALI_HEADER_SLOTS + below(SLOTS - HWCPC_MALI_HEADER_SLOTS),
		};
	hwcpc_mali_map_flat(&map, &source->gpu, true);
	ASSERT_EQ(0, hwcpc_mali_layout(&source->layout, &map, ids, nr_ids, message));
	source->layout.nr_clocks = 1;
}

/* The smallest ring, whose positions are about to wrap. */
static void make_recorder(struct __test_metadata *_metadata)
{
	static const u64 periods_ns[] = { 0, 100 * HWCPC_US, HWCPC_MS, 5 * HWCPC_MS };
	const struct hwcpc_config config = {
		.flags = HWCPC_CONFIG_EVENTS,
		.period_ns = periods_ns[below(ARRAY_SIZE(periods_ns))],
		.ring_bytes = 1,
	};
	struct hwcpc_ring *ring = &script.recorder.ring;
	int fd = memfd_create("ring", 0);

	ASSERT_EQ(0, hwcpc_journal_check(&script.recorder.journal, &config, script.source.message));
	ASSERT_EQ(0, hwcpc_recorder_init(&script.recorder, &script.source, &config));
	ASSERT_EQ(0, ftruncate(fd, ring->bytes));
	ring->data = mmap(NULL, 2ul * ring->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, ring->data);
	ASSERT_NE(MAP_FAILED, mmap(ring->data + ring->bytes, ring->bytes, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_FIXED, fd, 0));
	close(fd);
	ring->control = &script.control;
	ring->head = -8 * below(1000);
	ring->woken = ring->head;
	script.control.head = ring->head;
	script.control.tail = ring->head;
}

static void keep(struct __test_metadata *_metadata, const void *data, size_t bytes)
{
	ASSERT_LE(script.stream_bytes + bytes, sizeof(stream));
	memcpy((char *)stream + script.stream_bytes, data, bytes);
	script.stream_bytes += bytes;
}

/* Reads all that is there or, as read() may, some bytes of it. */
static void read_ring(struct __test_metadata *_metadata, bool all)
{
	u32 bytes = script.control.head - script.control.tail;

	ASSERT_LE(bytes, script.recorder.ring.bytes);
	bytes = all ? bytes : below(bytes + 1);
	keep(_metadata, hwcpc_ring_at(&script.recorder.ring, script.control.tail), bytes);
	script.control.tail += bytes;
}

static void step(struct __test_metadata *_metadata)
{
	struct hwcpc_recorder *recorder = &script.recorder;
	struct hwcpc_event mark = { .kind = HWCPC_EVENT_MARK };

	script.now_ns += 1 + below(1000);
	if (script.quiet_until_ns == HWCPC_NEVER && !below(3))
		script.quiet_until_ns = script.now_ns;
	switch (below(recorder->period_ns ? 10 : 4)) {
	case 0:
		ASSERT_LE(0, hwcpc_recorder_sample(recorder));
		break;
	case 1:
		mark.time_ns = hwcpc_port_now_ns();
		memset(mark.name, 'm', below(sizeof(mark.name)));
		hwcpc_recorder_event(recorder, &mark);
		script.nr_events++;
		if (hwcpc_recorder_may_cut(recorder))
			ASSERT_EQ(0, hwcpc_recorder_cut(recorder));
		break;
	default:
		/* Work that begins wakes the sampler before its deadline. */
		if (script.now_ns < recorder->deadline_ns && script.quiet_until_ns != script.now_ns)
			script.now_ns = recorder->deadline_ns;
		if (happens(LATE))
			script.now_ns += below(20 * HWCPC_MS);
		ASSERT_EQ(0, hwcpc_recorder_tick(recorder, script.now_ns));
	}
}

static void record(struct __test_metadata *_metadata)
{
	struct hwcpc_recorder *recorder = &script.recorder;
	u32 stalled = 0;

	ASSERT_EQ(0, hwcpc_recorder_begin(recorder, HWCPC_MODE_NO_MODULE));
	keep(_metadata, recorder->preamble, recorder->preamble_bytes);
	for (int i = 0; i < NR_STEPS; i++) {
		step(_metadata);
		if (stalled)
			stalled--;
		else if (happens(STALL))
			stalled = below(NR_STEPS / 2);
		else
			read_ring(_metadata, below(2));
	}
	ASSERT_EQ(0, hwcpc_recorder_end(recorder, below(4), 0));
	read_ring(_metadata, true);
	munmap(recorder->ring.data, 2ul * recorder->ring.bytes);
	hwcpc_recorder_release(recorder);
}

/* What the checks have come to, and how often each hard case came up. */
struct progress {
	size_t dump;
	u64 events, lost;
	u64 samples, wide, with_states, ring_full, late, flagged[32];
};

/* Adds up the dumps that end within @sample. Returns how many of them succeeded. */
static size_t add_dumps(struct logged_dump *sum, const struct hwcpc_sample_record *sample,
			struct progress *progress)
{
	size_t known = 0;

	*sum = (struct logged_dump){ 0 };
	for (; progress->dump < script.nr_dumps && dumps[progress->dump].end_ns <= sample->end_ns;
	     progress->dump++) {
		const struct logged_dump *dump = &dumps[progress->dump];

		sum->end_ns = dump->end_ns;
		sum->flags |= dump->flags;
		sum->cycles += dump->cycles;
		for (size_t i = 0; i < ARRAY_SIZE(sum->states); i++)
			sum->states[i] |= dump->states[i];
		for (size_t i = 0; i < ARRAY_SIZE(sum->values); i++)
			sum->values[i] += dump->values[i];
		known += !(dump->flags & HWCPC_SAMPLE_FAILED);
	}
	return known;
}

/* Returns whether any count is not zero. */
static bool expect_values(struct __test_metadata *_metadata, const struct logged_dump *sum,
			  const struct hwcpc_sample_record *sample)
{
	const struct hwcpc_layout *layout = &script.source.layout;
	const u64 *cycles = (const void *)(sample + 1);
	const u8 *states = (const u8 *)sample + sample->record.size - ALIGN(layout->nr_rows, 8);
	const u32 *countables = layout->countables;
	size_t at = 0, row = 0;
	u64 bits = 0;

	ASSERT_EQ(sum->cycles, *cycles);
	for (u32 b = 0; b < layout->nr_blocks; countables += layout->blocks[b++].nr_countables) {
		for (u64 left = layout->blocks[b].instance_mask; left; left &= left - 1, row++) {
			u32 position = layout->positions[row];

			ASSERT_EQ(sum->states[position], sample->extras ? states[row] : sample->state);
			for (u32 i = 0; i < layout->blocks[b].nr_countables; i++, at++) {
				u64 value = 0;

				memcpy(&value, (const u8 *)(cycles + 1) + at * sample->value_bytes,
				       sample->value_bytes);
				ASSERT_EQ(sum->values[position * SLOTS + countables[i]], value);
				bits |= value;
			}
		}
	}
	return bits;
}

#define HAS(flag) (!!(sample->flags & HWCPC_SAMPLE_##flag))

static void expect_sample(struct __test_metadata *_metadata,
			  const struct hwcpc_sample_record *sample, struct progress *progress)
{
	const u32 passed_on = HWCPC_SAMPLE_FAILED | HWCPC_SAMPLE_RESET | HWCPC_SAMPLE_SATURATED;
	u64 period_ns = script.recorder.period_ns;
	struct logged_dump sum;
	size_t known = add_dumps(&sum, sample, progress);
	bool counted = expect_values(_metadata, &sum, sample);

	ASSERT_LT(sample->begin_ns, sample->end_ns);
	ASSERT_EQ(sum.flags, sample->flags & passed_on);
	/* Only a watched GPU has samples that end with no dump. */
	if (!script.source.watch) {
		ASSERT_EQ(sum.end_ns, sample->end_ns);
		ASSERT_EQ(!known, HAS(UNKNOWN));
	}
	ASSERT_FALSE(known && HAS(UNKNOWN));
	ASSERT_FALSE(sum.end_ns && HAS(IDLE));
	ASSERT_TRUE(sum.end_ns || HAS(IDLE));
	ASSERT_FALSE(HAS(OFF) && (counted || HAS(FAILED) || sample->state & HWCPC_STATE_ON));
	ASSERT_TRUE(HAS(OFF) || counted || HAS(FAILED) || sum.states[0] != HWCPC_STATE_OFF ||
		    sample->state != HWCPC_STATE_OFF);
	ASSERT_FALSE(HAS(POWER_UNKNOWN) && sample->state);
	ASSERT_TRUE(HAS(PROTECTED) || !(sample->state & HWCPC_STATE_PROTECTED));
	ASSERT_TRUE(HAS(STRETCHED) || !period_ns ||
		    2 * (sample->end_ns - sample->begin_ns) <= 3 * period_ns);

	progress->samples++;
	progress->wide += sample->value_bytes == sizeof(u64);
	progress->with_states += sample->extras;
	for (u32 flags = sample->flags; flags; flags &= flags - 1)
		progress->flagged[__builtin_ctz(flags)]++;
}

/* The reader refuses samples that do not tile time, from the start to the summary. */
static void expect_stream(struct __test_metadata *_metadata, struct progress *progress)
{
	const struct progress before = *progress;
	const struct hwcpc_event_record *event;
	const struct hwcpc_stats *stats;
	struct hwcpc_reader *reader;
	struct hwcpc_span span;

	/* The first dump only marks the start. */
	progress->dump = 1;
	must(hwcpc_reader_open_memory(&reader, stream, script.stream_bytes));
	ASSERT_EQ(dumps[0].end_ns, hwcpc_reader_start(reader)->start_ns);
	while (must(hwcpc_reader_read(reader, &span, 0))) {
		while ((event = (const void *)hwcpc_span_next(&span))) {
			if (event->record.type == HWCPC_RECORD_SAMPLE)
				expect_sample(_metadata, (const void *)event, progress);
			else if (event->record.type != HWCPC_RECORD_EVENT)
				continue;
			else if (event->kind == HWCPC_EVENT_LOST)
				progress->lost += event->value;
			else
				progress->events++;
		}
	}
	ASSERT_NE(NULL, hwcpc_reader_summary(reader));
	stats = &hwcpc_reader_summary(reader)->stats;
	ASSERT_EQ(script.nr_dumps, progress->dump);
	ASSERT_EQ(stats->samples, progress->samples - before.samples);
	ASSERT_EQ(stats->late + stats->ring_full,
		  progress->flagged[__builtin_ctz(HWCPC_SAMPLE_STRETCHED)] -
		  before.flagged[__builtin_ctz(HWCPC_SAMPLE_STRETCHED)]);
	ASSERT_EQ(stats->events, progress->events - before.events);
	ASSERT_EQ(script.nr_events - stats->events, progress->lost - before.lost);
	progress->ring_full += stats->ring_full;
	progress->late += stats->late;
	hwcpc_reader_close(reader);
}

TEST(any_mix_of_troubles_tiles_time_and_adds_up)
{
	static const u32 choices[] = { 0, 2, 5, 30 };
	struct progress progress = { 0 };

	for (int seed = 1; seed <= NR_SEEDS; seed++) {
		script = (struct script){ .random.random = seed, .now_ns = HWCPC_SECOND };
		for (size_t i = 0; i < NR_TROUBLES; i++)
			script.odds[i] = choices[below(ARRAY_SIZE(choices))];
		make_source(_metadata);
		make_recorder(_metadata);
		record(_metadata);
		expect_stream(_metadata, &progress);
	}
	/* Or the script has stopped reaching the hard cases. */
	EXPECT_TRUE(progress.wide > 100 && progress.with_states > 100 && progress.lost > 100);
	EXPECT_TRUE(progress.ring_full > 100 && progress.late > 100);
	for (u32 flag = 1; flag <= HWCPC_SAMPLE_POWER_UNKNOWN; flag *= 2)
		EXPECT_LT(100u, progress.flagged[__builtin_ctz(flag)]);
}

TEST_HARNESS_MAIN
