// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "port.h"
#include "recorder.h"

#define SLOW_DUMP_NS		(100 * HWCPC_US)
#define DEFAULT_LATENCY_NS	(100 * HWCPC_MS)
#define DEFAULT_RING_NS		(2 * HWCPC_SECOND)
#define DEFAULT_RING_LIMIT	(64u << 20)
#define FEWEST_DEFAULT_SAMPLES	256
#define MOST_IDLE_AT_ONCE	4096
#define LEAST_EVENT_BYTES	(1u << 20)

#define EVENT_FLAGS (HWCPC_CONFIG_EVENTS | HWCPC_CONFIG_CUT_AT_MARKS | HWCPC_CONFIG_CUT_AT_JOBS)
#define OTHER_FLAGS (HWCPC_CONFIG_OVERWRITE | HWCPC_CONFIG_NO_DIRECT | HWCPC_CONFIG_KEEP_AWAKE)

static int check_events(const struct hwcpc_config *config, char *message)
{
	if (config->flags & ~(EVENT_FLAGS | OTHER_FLAGS))
		return hwcpc_refuse(message, EINVAL, "unknown flags %#x", config->flags);
	if (config->nr_hooks > HWCPC_MAX_HOOKS)
		return hwcpc_refuse(message, E2BIG, "%u hooks are too many: the most is %d",
				    config->nr_hooks, HWCPC_MAX_HOOKS);
	if ((config->nr_hooks || config->flags & EVENT_FLAGS) &&
	    !(config->flags & HWCPC_CONFIG_EVENTS))
		return hwcpc_refuse(message, EINVAL, "cuts and hooks need HWCPC_CONFIG_EVENTS");
	if (config->flags & HWCPC_CONFIG_OVERWRITE && !config->history_ms)
		return hwcpc_refuse(message, EINVAL, "a ring that overwrites needs a history");
	if (config->history_ms && !config->period_ns)
		return hwcpc_refuse(message, EINVAL, "a history needs a period");
	return 0;
}

int hwcpc_config_check(const struct hwcpc_config *config, char *message)
{
	u32 i, reserved = config->preamble_bytes;

	for (i = 0; i < ARRAY_SIZE(config->reserved); i++)
		reserved |= config->reserved[i];
	if (reserved)
		return hwcpc_refuse(message, EINVAL, "a reserved field is not zero");
	if (config->period_ns && config->period_ns < HWCPC_MIN_PERIOD_NS)
		return hwcpc_refuse(message, EINVAL,
				    "a period of %llu ns is too short: the highest rate is %llu Hz",
				    config->period_ns, HWCPC_SECOND / HWCPC_MIN_PERIOD_NS);
	if (config->period_ns > HWCPC_MAX_PERIOD_NS)
		return hwcpc_refuse(message, EINVAL,
				    "a period of %llu ns is too long: the longest is an hour",
				    config->period_ns);
	if (config->nr_counters > HWCPC_MAX_COUNTERS)
		return hwcpc_refuse(message, E2BIG, "%u counters are too many: the most is %d",
				    config->nr_counters, HWCPC_MAX_COUNTERS);
	if (config->ring_bytes > HWCPC_MAX_RING_BYTES)
		return hwcpc_refuse(message, E2BIG, "a ring of %u bytes is too large: the most is %u",
				    config->ring_bytes, HWCPC_MAX_RING_BYTES);
	return check_events(config, message);
}

/* That of a sample whose values fit 32 bits. */
static u32 usual_bytes(const struct hwcpc_recorder *recorder)
{
	return recorder->intervals.max_bytes - recorder->intervals.packer.nr_values * sizeof(u32);
}

static u64 default_ring_bytes(const struct hwcpc_recorder *recorder)
{
	u64 samples = recorder->period_ns ? div64_u64(DEFAULT_RING_NS, recorder->period_ns) : 0;
	u64 bytes;

	if (samples < FEWEST_DEFAULT_SAMPLES)
		samples = FEWEST_DEFAULT_SAMPLES;
	bytes = samples * usual_bytes(recorder);
	if (recorder->journal.flags & HWCPC_CONFIG_EVENTS && bytes < LEAST_EVENT_BYTES)
		return LEAST_EVENT_BYTES;
	return bytes < DEFAULT_RING_LIMIT ? bytes : DEFAULT_RING_LIMIT;
}

/* What the periodic records take in the time of the history. */
static u64 history_bytes(const struct hwcpc_recorder *recorder)
{
	/* A count can pass 32 bits only in an interval so long that the samples are few. */
	u32 each = recorder->period_ns < 10 * HWCPC_MS ? usual_bytes(recorder) :
							 recorder->intervals.max_bytes;

	return (div64_u64(recorder->ring.history_ns, recorder->period_ns) + 2) *
	       (each + sizeof(struct hwcpc_clocks_record) + sizeof(struct hwcpc_event_record) + 8);
}

static int size_ring(struct hwcpc_recorder *recorder, const struct hwcpc_config *config)
{
	struct hwcpc_ring *ring = &recorder->ring;
	/* A tick's records, and then the closing ones. */
	u32 kept = 2 * recorder->intervals.max_bytes + sizeof(struct hwcpc_clocks_record) +
		   sizeof(struct hwcpc_summary_record) +
		   (config->flags & HWCPC_CONFIG_EVENTS ? HWCPC_JOURNAL_BYTES : 0);
	u64 wanted = config->ring_bytes ?: default_ring_bytes(recorder);
	u64 history = ring->history_ns ? history_bytes(recorder) : 0;
	/* The rest is for events, and for the samples that they cut. */
	u64 needed = history + history / (config->flags & HWCPC_CONFIG_CUT_AT_JOBS ? 1 : 4) +
		     LEAST_EVENT_BYTES + 4 * kept;

	if (history && needed > HWCPC_MAX_RING_BYTES)
		return hwcpc_refuse(recorder->source->message, E2BIG,
				    "a history of %u ms needs %llu MiB, and a ring has at most %u: ask for less time, a lower rate or fewer counters",
				    config->history_ms, needed >> 20, HWCPC_MAX_RING_BYTES >> 20);
	if (history && wanted < needed)
		wanted = needed;
	/* The watermark is then reached before the ring is full. */
	ring->bytes = hwcpc_page_bytes();
	while (ring->bytes < wanted || ring->bytes < 2 * kept)
		ring->bytes *= 2;
	ring->most_used = ring->bytes - kept;

	recorder->journal.allowance = ring->bytes / 16;
	/* Any stretch of the history meets two allowances at most, each overdrawn by a sample. */
	if (history)
		recorder->journal.allowance = (ring->most_used - ring->bytes / HWCPC_HISTORY_STEPS -
					       history - kept) / 2;
	return 0;
}

int hwcpc_recorder_init(struct hwcpc_recorder *recorder, struct hwcpc_source *source,
			const struct hwcpc_config *config)
{
	struct hwcpc_ring *ring = &recorder->ring;
	int err;

	recorder->source = source;
	recorder->period_ns = config->period_ns;
	recorder->usual_ns = config->period_ns ? 2 * config->period_ns + SLOW_DUMP_NS : 0;
	source->keeps_awake |= source->watch && config->flags & HWCPC_CONFIG_KEEP_AWAKE;
	recorder->journal.ring = ring;
	recorder->journal.stats = &recorder->intervals.stats;
	ring->history_ns = config->history_ms * HWCPC_MS;
	ring->overwrites = config->flags & HWCPC_CONFIG_OVERWRITE;
	if (hwcpc_intervals_init(&recorder->intervals, &source->layout, config->period_ns))
		return hwcpc_no_memory(source->message);
	err = size_ring(recorder, config);
	if (err)
		return err;

	recorder->watermark = config->watermark_bytes ?: ring->bytes / 4;
	if (recorder->watermark > ring->bytes / 2)
		recorder->watermark = ring->bytes / 2;
	recorder->latency_ns = config->latency_us ? config->latency_us * HWCPC_US : DEFAULT_LATENCY_NS;
	if (ring->overwrites) {
		recorder->watermark = U32_MAX;
		recorder->latency_ns = HWCPC_NEVER / 2;
	}
	return 0;
}

void hwcpc_recorder_release(struct hwcpc_recorder *recorder)
{
	hwcpc_intervals_release(&recorder->intervals);
}

/* Dumps, and sees to it that time goes forward and not past the present, whatever the driver says. */
static __always_inline int take_dump(struct hwcpc_recorder *recorder, struct hwcpc_dump *dump)
{
	u64 now_ns, last_ns = recorder->intervals.dumped_ns;
	int err = recorder->source->dump(recorder->source, dump);

	if (unlikely(err) || likely(dump->end_ns - last_ns - 1 < recorder->usual_ns))
		return err;
	now_ns = hwcpc_port_now_ns();
	if (dump->end_ns <= last_ns || dump->end_ns > now_ns)
		dump->end_ns = now_ns > last_ns ? now_ns : last_ns + 1;
	return 0;
}

static __always_inline void drain(struct hwcpc_recorder *recorder, u64 until_ns, u32 flags)
{
	if (recorder->journal.drain)
		recorder->journal.drain(&recorder->journal, until_ns, flags);
}

static size_t write_clocks(struct hwcpc_clocks_record *clocks)
{
	hwcpc_port_clocks(clocks);
	return hwcpc_record_seal(clocks, HWCPC_RECORD_CLOCKS, 0, sizeof(*clocks));
}

static void set_deadline(struct hwcpc_recorder *recorder, u64 now_ns)
{
	recorder->deadline_ns = now_ns + recorder->source->drain_ns;
	if (recorder->sample_due_ns < recorder->deadline_ns)
		recorder->deadline_ns = recorder->sample_due_ns;
}

int hwcpc_recorder_begin(struct hwcpc_recorder *recorder, enum hwcpc_mode mode)
{
	const struct hwcpc_source *source = recorder->source;
	u8 *out = (u8 *)recorder->preamble;
	struct hwcpc_clocks_record *clocks;
	struct hwcpc_start_record *start;
	struct hwcpc_dump dump;
	int err = take_dump(recorder, &dump);

	if (err)
		return err;
	hwcpc_intervals_begin(&recorder->intervals, dump.end_ns);
	recorder->ticked_ns = dump.end_ns;
	hwcpc_ring_begin(&recorder->ring);
	/* Only to tell whether the GPU was idle. */
	drain(recorder, 0, dump.flags);

	out += hwcpc_record_opening(out, &source->gpu, &source->layout);
	clocks = (struct hwcpc_clocks_record *)out;
	out += write_clocks(clocks);
	start = (struct hwcpc_start_record *)out;
	*start = (struct hwcpc_start_record){
		.start_ns = dump.end_ns,
		.period_ns = recorder->period_ns,
		.path = source->path,
		.mode = mode,
		.flags = source->start_flags | (source->keeps_awake ? HWCPC_START_KEEPS_AWAKE : 0) |
			 (recorder->journal.flags & HWCPC_CONFIG_EVENTS ? HWCPC_START_EVENTS : 0) |
			 (recorder->ring.overwrites ? HWCPC_START_OVERWRITES : 0),
	};
	snprintf(start->interface, sizeof(start->interface), "%s", source->interface);
	snprintf(start->reason, sizeof(start->reason), "%s", source->reason);
	out += hwcpc_record_seal(start, HWCPC_RECORD_START, 0, sizeof(*start));
	recorder->preamble_bytes = out - (u8 *)recorder->preamble;

	recorder->clocks_due_ns = dump.end_ns + HWCPC_SECOND;
	recorder->sample_due_ns = HWCPC_NEVER;
	/* The periods count from the dump, which may have been a while ago. */
	if (recorder->period_ns)
		recorder->sample_due_ns = clocks->monotonic_ns + recorder->period_ns -
					  (clocks->monotonic_raw_ns - dump.end_ns);
	set_deadline(recorder, clocks->monotonic_ns);
	return 0;
}

static void *ring_space(const struct hwcpc_ring *ring, size_t written)
{
	return (u8 *)hwcpc_ring_at(ring, ring->head) + written;
}

static void wake_reader(struct hwcpc_recorder *recorder, u32 position)
{
	/* After the head, so that whoever sees this finds the records. */
	smp_store_release(&recorder->ring.woken, position);
	recorder->wake = true;
}

void hwcpc_recorder_event(struct hwcpc_recorder *recorder, const struct hwcpc_event *event)
{
	struct hwcpc_ring *ring = &recorder->ring;

	if (ring->woken == ring->head)
		recorder->wake_due_ns = event->time_ns + recorder->latency_ns;
	/* The tail of a ring that overwrites stays at 0, however far the head has gone round. */
	if (hwcpc_journal_add(&recorder->journal, event))
		wake_reader(recorder, ring->overwrites ? sizeof(u64) : ring->head);
}

/* Writes a sample that ends with @dump. With no room, keeps the counts and returns false. */
static __always_inline bool store(struct hwcpc_recorder *recorder, const struct hwcpc_dump *dump)
{
	struct hwcpc_ring *ring = &recorder->ring;
	size_t bytes = 0;

	drain(recorder, dump->end_ns, dump->flags);
	if (!hwcpc_ring_has_room(ring)) {
		hwcpc_intervals_hold(&recorder->intervals, dump);
		recorder->intervals.backlog.ring_full = true;
		return false;
	}
	if (ring->woken == ring->head)
		recorder->wake_due_ns = dump->end_ns + recorder->latency_ns;
	if (unlikely(recorder->journal.lost))
		hwcpc_journal_own_up(&recorder->journal, dump->end_ns);
	if (unlikely(dump->end_ns >= recorder->clocks_due_ns)) {
		recorder->clocks_due_ns = dump->end_ns + HWCPC_SECOND;
		bytes = write_clocks(ring_space(ring, 0));
	}
	bytes += hwcpc_intervals_emit(&recorder->intervals, dump, ring_space(ring, bytes));
	hwcpc_ring_publish(ring, bytes);
	return true;
}

static void note_jitter(struct hwcpc_recorder *recorder, u64 end_ns)
{
	struct hwcpc_stats *stats = &recorder->intervals.stats;
	u64 due_ns = recorder->ticked_ns + recorder->period_ns;
	u64 jitter_ns = end_ns > due_ns ? end_ns - due_ns : due_ns - end_ns;

	recorder->ticked_ns = end_ns;
	stats->jitter_sum_ns += jitter_ns;
	if (jitter_ns > stats->jitter_max_ns)
		stats->jitter_max_ns = jitter_ns;
}

static __always_inline void wake_if_due(struct hwcpc_recorder *recorder, u64 end_ns)
{
	const struct hwcpc_ring *ring = &recorder->ring;

	if (ring->head - ring->woken >= recorder->watermark ||
	    (ring->head != ring->woken && end_ns + recorder->period_ns > recorder->wake_due_ns))
		wake_reader(recorder, ring->head);
}

static void drain_between_samples(struct hwcpc_recorder *recorder, u64 until_ns, u32 flags)
{
	drain(recorder, until_ns, flags | HWCPC_DUMP_BETWEEN);
	wake_if_due(recorder, until_ns);
}

/* They are not made up for: one sample covers them. */
static __always_inline void skip_missed_periods(struct hwcpc_recorder *recorder, u64 now_ns)
{
	u64 period_ns = recorder->period_ns, behind_ns = now_ns - recorder->sample_due_ns;

	if (unlikely(behind_ns >= period_ns))
		recorder->sample_due_ns += div64_u64(behind_ns, period_ns) * period_ns;
}

/* A dump of a GPU that had no work, and was left unread. */
static struct hwcpc_dump idle_dump(struct hwcpc_recorder *recorder, u64 end_ns)
{
	static u64 zeros[HWCPC_MAX_COUNTERS];
	u64 last_ns = recorder->intervals.dumped_ns;

	recorder->source->skipped = true;
	return (struct hwcpc_dump){
		.end_ns = end_ns > last_ns ? end_ns : last_ns + 1,
		.values = zeros,
		.cycles = zeros,
		.flags = HWCPC_SAMPLE_IDLE,
	};
}

/* Writes the samples that fell due while the GPU was quiet. Returns the watch's verdict. */
static u64 catch_up(struct hwcpc_recorder *recorder, struct hwcpc_clocks_record *now)
{
	struct hwcpc_watch *watch = recorder->source->watch;
	u64 last_ns, until_ns = watch->quiet_until(watch);
	u32 written = 0;

	if (!until_ns)
		return 0;
	/* The verdict has to be the later of the two. */
	hwcpc_port_clocks(now);
	if (until_ns == HWCPC_NEVER)
		until_ns = watch->quiet_until(watch);

	last_ns = until_ns < now->monotonic_ns ? until_ns : now->monotonic_ns;
	while (recorder->sample_due_ns <= last_ns) {
		struct hwcpc_dump dump;

		/* After a long stop, one stretched sample covers the rest. */
		if (++written > 2 * MOST_IDLE_AT_ONCE)
			skip_missed_periods(recorder, last_ns);
		dump = idle_dump(recorder, now->monotonic_raw_ns -
					   (now->monotonic_ns - recorder->sample_due_ns));
		recorder->sample_due_ns += recorder->period_ns;
		recorder->ticked_ns = dump.end_ns;
		store(recorder, &dump);
		wake_if_due(recorder, dump.end_ns);
	}
	return until_ns;
}

/* With the GPU quiet there is nothing to do until work begins, or the reader is to be woken. */
static void set_quiet_deadline(struct hwcpc_recorder *recorder, const struct hwcpc_clocks_record *now)
{
	u64 most = recorder->watermark / sizeof(struct hwcpc_sample_record);
	u64 due_ns = recorder->sample_due_ns, wait_ns = recorder->latency_ns;

	if (!recorder->period_ns) {
		recorder->deadline_ns = now->monotonic_ns + HWCPC_MAX_PERIOD_NS;
		return;
	}
	if (recorder->ring.woken != recorder->ring.head)
		wait_ns = recorder->wake_due_ns - recorder->ticked_ns - recorder->period_ns;
	if (wait_ns > recorder->latency_ns)
		wait_ns = 0;
	if (most > MOST_IDLE_AT_ONCE)
		most = MOST_IDLE_AT_ONCE;
	if (wait_ns > most * recorder->period_ns)
		wait_ns = most * recorder->period_ns;
	recorder->deadline_ns = due_ns + div64_u64(wait_ns, recorder->period_ns) * recorder->period_ns;
}

static void keep_awake(struct hwcpc_recorder *recorder, u64 now_ns)
{
	struct hwcpc_source *source = recorder->source;

	source->nudge(source);
	if (recorder->deadline_ns > now_ns + source->drain_ns)
		recorder->deadline_ns = now_ns + source->drain_ns;
}

/* Returns whether the tick is over without a dump. */
static bool pass_quiet_time(struct hwcpc_recorder *recorder, u64 now_ns)
{
	struct hwcpc_clocks_record now;
	u64 until_ns = catch_up(recorder, &now);

	if (until_ns == HWCPC_NEVER) {
		drain_between_samples(recorder, now.monotonic_raw_ns, HWCPC_SAMPLE_IDLE);
		set_quiet_deadline(recorder, &now);
		if (recorder->source->keeps_awake)
			keep_awake(recorder, now.monotonic_ns);
	} else if (until_ns && now_ns < recorder->sample_due_ns) {
		set_deadline(recorder, now_ns);
	} else {
		return false;
	}
	return true;
}

int hwcpc_recorder_tick(struct hwcpc_recorder *recorder, u64 now_ns)
{
	struct hwcpc_dump dump;
	int err;

	if (recorder->source->watch && pass_quiet_time(recorder, now_ns))
		return 0;
	err = take_dump(recorder, &dump);
	if (unlikely(err))
		return err;
	if (likely(now_ns >= recorder->sample_due_ns)) {
		skip_missed_periods(recorder, now_ns);
		recorder->sample_due_ns += recorder->period_ns;
		note_jitter(recorder, dump.end_ns);
		store(recorder, &dump);
		wake_if_due(recorder, dump.end_ns);
	} else {
		drain_between_samples(recorder, dump.end_ns, dump.flags);
		hwcpc_intervals_hold(&recorder->intervals, &dump);
	}
	set_deadline(recorder, now_ns);
	return 0;
}

/* Gives a dump that ends no earlier than this call. */
static int take_fresh_dump(struct hwcpc_recorder *recorder, struct hwcpc_dump *dump)
{
	u64 asked_ns = hwcpc_port_now_ns();
	struct hwcpc_clocks_record now;
	int err;

	if (recorder->source->watch && catch_up(recorder, &now) == HWCPC_NEVER) {
		*dump = idle_dump(recorder, now.monotonic_raw_ns);
		return 0;
	}
	err = take_dump(recorder, dump);
	if (err || dump->end_ns >= asked_ns)
		return err;
	/* Just after another client's dump, kbase answers with that one. The next is its own. */
	hwcpc_intervals_hold(&recorder->intervals, dump);
	return take_dump(recorder, dump);
}

int hwcpc_recorder_sample(struct hwcpc_recorder *recorder)
{
	struct hwcpc_dump dump;
	int err = take_fresh_dump(recorder, &dump);

	if (err)
		return err;
	err = !store(recorder, &dump);
	if (!recorder->ring.overwrites)
		wake_reader(recorder, recorder->ring.head);
	return err;
}

bool hwcpc_recorder_may_cut(struct hwcpc_recorder *recorder)
{
	return hwcpc_journal_may_cut(&recorder->journal, hwcpc_port_now_ns(), usual_bytes(recorder));
}

int hwcpc_recorder_cut(struct hwcpc_recorder *recorder)
{
	struct hwcpc_dump dump;
	int err = take_fresh_dump(recorder, &dump);

	if (err)
		return err;
	store(recorder, &dump);
	/* With no period, no later sample is sure to come. */
	wake_if_due(recorder, dump.end_ns + (recorder->period_ns ? 0 : HWCPC_NEVER / 2));
	return 0;
}

int hwcpc_recorder_end(struct hwcpc_recorder *recorder, bool dump, int error)
{
	struct hwcpc_intervals *intervals = &recorder->intervals;
	struct hwcpc_ring *ring = &recorder->ring;
	struct hwcpc_dump last;
	size_t bytes = 0;
	int err = dump ? take_fresh_dump(recorder, &last) : 0;

	if (dump && !err)
		hwcpc_intervals_hold(intervals, &last);
	error = err ?: error;
	drain(recorder, intervals->dumped_ns, 0);
	/* Room was kept for these. */
	if (recorder->journal.lost)
		hwcpc_journal_own_up(&recorder->journal, intervals->dumped_ns);
	if (intervals->backlog.held)
		bytes = hwcpc_intervals_emit(intervals, NULL, ring_space(ring, 0));
	bytes += hwcpc_intervals_summary(intervals, -error, recorder->source->message,
					 ring_space(ring, bytes));
	hwcpc_ring_end(ring);
	hwcpc_ring_publish(ring, bytes);
	wake_reader(recorder, ring->head);
	return error;
}
