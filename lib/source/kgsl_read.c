// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Turns KGSL's running totals into counts, across torn reads, resets and the GPU's sleep. */
#include "kgsl.h"

#define KGSL_READ	0xc000093bu
#define TRIES		3

/* With no news of its power, a GPU that nobody read for this long may have slept. */
#define MAY_SLEEP_NS	(60 * HWCPC_MS)

/*
 * The scratch memory holds every entry, and then the argument of each READ. The driver changes
 * only their values, so they are written once.
 */
#define ARGUMENTS_AT	(HWCPC_MAX_COUNTERS * sizeof(struct kgsl_entry))

static u64 entries_address(const struct kgsl_source *kgsl, u32 first)
{
	return kgsl->scratch + first * sizeof(struct kgsl_entry);
}

static u64 argument_address(const struct kgsl_source *kgsl, u32 first)
{
	return kgsl->scratch + ARGUMENTS_AT + (u64)(first / KGSL_READ_LIMIT) * HWCPC_MAX_IOCTL_BYTES;
}

static u32 count_from(const struct kgsl_source *kgsl, u32 first)
{
	return kgsl->count - first < KGSL_READ_LIMIT ? kgsl->count - first : KGSL_READ_LIMIT;
}

static int write_argument(struct kgsl_source *kgsl, u32 first, u32 count)
{
	struct hwcpc_argument arg = hwcpc_argument();

	kgsl->scratch = hwcpc_port_scratch(kgsl->source.port);
	hwcpc_argument_long(&arg, entries_address(kgsl, first));
	hwcpc_argument_u32(&arg, count);
	arg.nr_words += 2;
	kgsl->read_command = hwcpc_argument_command(&arg, KGSL_READ);
	return hwcpc_port_write(argument_address(kgsl, first), arg.words, sizeof(arg.words));
}

static int send_read(struct kgsl_source *kgsl, u32 first)
{
	int err, tries = TRIES;

	do
		err = hwcpc_port_ioctl_at(kgsl->source.device, kgsl->read_command,
					  argument_address(kgsl, first));
	while (err == -EAGAIN && --tries);
	return err;
}

static int gate_closed(struct kgsl_source *kgsl)
{
	return hwcpc_refuse(kgsl->source.message, EPERM,
			    "KGSL's counters are closed. Open them with 'echo 1 > %s', and close them afterwards with 'echo 0 > %s'",
			    KGSL_SYSFS "perfcounter", KGSL_SYSFS "perfcounter");
}

/* The driver checks its gate before it refuses a read of nothing. */
int hwcpc_kgsl_check_gate(struct kgsl_source *kgsl)
{
	return (write_argument(kgsl, 0, 0) ?: send_read(kgsl, 0)) == -EPERM ? gate_closed(kgsl) : 0;
}

/*
 * Fills in the readings or, @again, lowers them, and takes each value to be its growth. Returns 1
 * if one has gone down, or may be torn.
 */
static __always_inline int read_all(struct kgsl_source *kgsl, bool again)
{
	u64 growth = 0, changed = 0;
	u32 first, count;
	int err;

	for (first = 0; first < kgsl->count; first += count) {
		const struct kgsl_entry *answer = kgsl->answer, *entry = kgsl->entries + first;
		u64 *readings = kgsl->readings + first, *values = kgsl->values + first;
		const u64 *totals = kgsl->totals + first;
		size_t i;

		count = count_from(kgsl, first);
		err = send_read(kgsl, first) ?:
		      hwcpc_port_read(kgsl->answer, entries_address(kgsl, first),
				      count * sizeof(*answer));
		if (err)
			return err;
		for (i = 0; i < count; i++) {
			u64 value = again && readings[i] < answer[i].value ? readings[i] :
									     answer[i].value;

			changed |= *(const u64 *)&answer[i] ^ *(const u64 *)&entry[i];
			readings[i] = value;
			value -= totals[i];
			values[i] = value;
			growth |= value;
		}
	}
	/* A program has written over what it lent, so these are some other counters. */
	return changed ? -EFAULT : growth > U32_MAX;
}

/*
 * The driver reads a low word and then its high word, so a carry in between makes a reading 2^32
 * too high. The lower of two readings is never torn. Returns 1 if the values need a closer look.
 */
static int read_whole(struct kgsl_source *kgsl, bool after_sleep)
{
	int result = read_all(kgsl, false);

	return result > 0 || (!result && after_sleep) ? read_all(kgsl, true) : result;
}

static enum hwcpc_motion judge(const struct kgsl_source *kgsl)
{
	u32 i;

	for (i = 0; kgsl->source.watch->unsure && i < kgsl->count; i++)
		if (kgsl->values[i] &&
		    hwcpc_adreno_shows_work(kgsl->entries[i].group, kgsl->entries[i].countable))
			return HWCPC_MOTION_SEEN;
	return HWCPC_MOTION_NONE;
}

/* Takes readings that no change of power lies between, and gives the power's state then. */
static int read_steadily(struct kgsl_source *kgsl, struct hwcpc_power *power)
{
	struct hwcpc_watch *watch = kgsl->source.watch;
	struct hwcpc_power after;
	int err, tries = TRIES;

	if (!watch)
		return read_whole(kgsl, false);
	watch->begin_read(watch, power);
	for (;;) {
		err = read_whole(kgsl, power->sleeps != kgsl->power.sleeps);
		watch->end_read(watch, err < 0 ? HWCPC_MOTION_UNKNOWN : judge(kgsl), &after);
		if (err < 0 || after.sleeps == power->sleeps)
			return err;
		if (!--tries)
			return -EAGAIN;
		watch->begin_read(watch, power);
	}
}

enum sleep { AWAKE, MAY_HAVE_SLEPT, SLEPT, SLEPT_UNREAD };

/* Corrects the values of counters that have restarted. Gives the flags. */
static u32 settle(struct kgsl_source *kgsl, enum sleep sleep)
{
	/* Later chips leave it to their firmware to keep counters across a sleep. */
	bool keeps = kgsl->generation == 5 || kgsl->generation == 6;
	u32 i, flags = 0;

	for (i = 0; i < kgsl->count; i++) {
		const struct kgsl_entry *entry = &kgsl->entries[i];
		bool bus = entry->group == HWCPC_ADRENO_VBIF || entry->group == HWCPC_ADRENO_VBIF_PWR;
		bool cleared = bus && kgsl->generation >= 6;
		u64 total = kgsl->totals[i];

		if (sleep >= SLEPT && cleared) {
			total = 0;
			if (sleep == SLEPT_UNREAD)
				flags = HWCPC_SAMPLE_RESET;
		} else if (kgsl->readings[i] < total) {
			total = 0;
			flags = HWCPC_SAMPLE_RESET;
		} else if (sleep != AWAKE && total && (bus || !keeps)) {
			/* It may have restarted, and then passed its old total. */
			flags = HWCPC_SAMPLE_RESET;
		}
		kgsl->values[i] = (kgsl->readings[i] - total) & HWCPC_MAX_VALUE;
	}
	return flags;
}

static u32 take_counts(struct kgsl_source *kgsl, const struct hwcpc_power *power, bool odd,
		       u64 now_ns)
{
	enum sleep sleep = power->sleeps != kgsl->power.sleeps ? SLEPT : AWAKE;
	u64 *spare = kgsl->totals;
	u32 flags;

	if (!kgsl->source.watch && now_ns - kgsl->read_ns > MAY_SLEEP_NS)
		sleep = MAY_HAVE_SLEPT;
	if (power->unread_sleeps != kgsl->power.unread_sleeps)
		sleep = SLEPT_UNREAD;
	flags = odd || sleep != AWAKE ? settle(kgsl, sleep) : 0;
	kgsl->totals = kgsl->readings;
	kgsl->readings = spare;
	if (power->faults != kgsl->power.faults)
		flags |= HWCPC_SAMPLE_RESET;
	if (kgsl->source.skipped)
		flags |= HWCPC_SAMPLE_CARRIED;
	kgsl->source.skipped = false;
	kgsl->power = *power;
	return flags;
}

static int kgsl_dump(struct hwcpc_source *source, struct hwcpc_dump *dump)
{
	struct kgsl_source *kgsl = to_kgsl(source);
	struct hwcpc_power power = { 0 };
	u64 asked_ns = source->watch ? 0 : hwcpc_port_now_ns();
	int err = read_steadily(kgsl, &power);

	/* The driver may wait long for its lock or for power, and reads the counters last. */
	*dump = (struct hwcpc_dump){ .end_ns = hwcpc_port_now_ns() };
	if (likely(err >= 0)) {
		dump->flags = take_counts(kgsl, &power, err, dump->end_ns);
		kgsl->read_ns = asked_ns;
		dump->values = kgsl->values;
		kgsl->has_baseline = true;
		return 0;
	}
	if (err == -EPERM)
		return gate_closed(kgsl);
	if (err == -EFAULT)
		return hwcpc_lost_memory(source->message);
	if (!kgsl->has_baseline)
		return hwcpc_refuse(source->message, -err, "%s refused to read (error %d)",
				    source->gpu.node, -err);
	/* The totals go on growing, so the next reading has these counts. */
	dump->flags = HWCPC_SAMPLE_FAILED;
	source->skipped = true;
	return 0;
}

/* Whatever makes this fail, the next dump finds too. */
static void kgsl_nudge(struct hwcpc_source *source)
{
	send_read(to_kgsl(source), 0);
}

int hwcpc_kgsl_start(struct hwcpc_source *source)
{
	struct kgsl_source *kgsl = to_kgsl(source);
	u32 first;
	int err = hwcpc_port_write(entries_address(kgsl, 0), kgsl->entries,
				   kgsl->count * sizeof(*kgsl->entries));

	for (first = 0; !err && first < kgsl->count; first += KGSL_READ_LIMIT)
		err = write_argument(kgsl, first, count_from(kgsl, first));
	kgsl->totals = kgsl->sides[0];
	kgsl->readings = kgsl->sides[1];
	source->dump = kgsl_dump;
	source->nudge = kgsl_nudge;
	return err ? hwcpc_lost_memory(source->message) : 0;
}
