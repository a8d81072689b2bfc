// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Turns KGSL's running totals into counts, across torn reads, resets and the GPU's sleep. */
#include "kgsl.h"

#define KGSL_READ	0xc000093bu
#define TRIES		3

/* With no news of its power, a GPU that nobody read for this long may have slept. */
#define MAY_SLEEP_NS	(60 * HWCPC_MS)

int hwcpc_kgsl_gate_closed(struct kgsl_source *kgsl)
{
	return hwcpc_refuse(kgsl->source.message, EPERM,
			    "KGSL's counters are closed. Open them with 'echo 1 > %s', and close them afterwards with 'echo 0 > %s'",
			    KGSL_SYSFS "perfcounter", KGSL_SYSFS "perfcounter");
}

int hwcpc_kgsl_read(struct kgsl_source *kgsl, u32 first, u32 count)
{
	u64 scratch = hwcpc_port_scratch(kgsl->source.port);
	size_t bytes = count * sizeof(struct kgsl_entry);
	struct hwcpc_argument arg = hwcpc_argument();
	int err, tries = TRIES;

	hwcpc_argument_long(&arg, scratch);
	hwcpc_argument_u32(&arg, count);
	arg.nr_words += 2;
	err = hwcpc_port_write(scratch, kgsl->entries + first, bytes);
	if (err)
		return err;
	do
		err = hwcpc_argument_ioctl(&arg, kgsl->source.device, KGSL_READ);
	while (err == -EAGAIN && --tries);
	return err ?: hwcpc_port_read(kgsl->answer, scratch, bytes);
}

/* Fills in the readings or, @again, lowers them. Returns 1 if one of them may be torn. */
static __always_inline int read_all(struct kgsl_source *kgsl, bool again)
{
	u32 i, first, count;
	u64 growth = 0;
	int err;

	for (first = 0; first < kgsl->count; first += count) {
		count = kgsl->count - first < KGSL_READ_LIMIT ? kgsl->count - first : KGSL_READ_LIMIT;
		err = hwcpc_kgsl_read(kgsl, first, count);
		if (err)
			return err;
		for (i = 0; i < count; i++) {
			u64 value = kgsl->answer[i].value;

			if (!again || value < kgsl->readings[first + i])
				kgsl->readings[first + i] = value;
			growth |= value - kgsl->entries[first + i].value;
		}
	}
	return growth > U32_MAX;
}

/*
 * The driver reads a low word and then its high word, so a carry in between makes a reading 2^32
 * too high. The lower of two readings is never torn.
 */
static int read_whole(struct kgsl_source *kgsl, bool after_sleep)
{
	int result = read_all(kgsl, false);

	if (result > 0 || (!result && after_sleep))
		result = read_all(kgsl, true);
	return result < 0 ? result : 0;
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
		watch->end_read(watch, !err, &after);
		if (err || after.sleeps == power->sleeps)
			return err;
		if (!--tries)
			return -EAGAIN;
		watch->begin_read(watch, power);
	}
}

enum sleep { AWAKE, MAY_HAVE_SLEPT, SLEPT, SLEPT_UNREAD };

/* Takes the counts, and moves the totals on to the readings. Gives the flags. */
static u32 settle(struct kgsl_source *kgsl, enum sleep sleep)
{
	/* Later chips leave it to their firmware to keep counters across a sleep. */
	bool keeps = kgsl->generation == 5 || kgsl->generation == 6;
	u32 i, flags = 0;

	for (i = 0; i < kgsl->count; i++) {
		struct kgsl_entry *entry = &kgsl->entries[i];
		bool bus = entry->group == HWCPC_ADRENO_VBIF || entry->group == HWCPC_ADRENO_VBIF_PWR;
		bool cleared = bus && kgsl->generation >= 6;

		if (sleep >= SLEPT && cleared) {
			entry->value = 0;
			if (sleep == SLEPT_UNREAD)
				flags = HWCPC_SAMPLE_RESET;
		} else if (kgsl->readings[i] < entry->value) {
			entry->value = 0;
			flags = HWCPC_SAMPLE_RESET;
		} else if (sleep != AWAKE && entry->value && (bus || !keeps)) {
			/* It may have restarted, and then passed its old total. */
			flags = HWCPC_SAMPLE_RESET;
		}
		kgsl->values[i] = (kgsl->readings[i] - entry->value) & HWCPC_MAX_VALUE;
		entry->value = kgsl->readings[i];
	}
	return flags;
}

static u32 take_counts(struct kgsl_source *kgsl, const struct hwcpc_power *power, u64 now_ns)
{
	enum sleep sleep = power->sleeps != kgsl->power.sleeps ? SLEPT : AWAKE;
	u32 flags;

	if (!kgsl->source.watch && now_ns - kgsl->read_ns > MAY_SLEEP_NS)
		sleep = MAY_HAVE_SLEPT;
	if (power->unread_sleeps != kgsl->power.unread_sleeps)
		sleep = SLEPT_UNREAD;
	flags = settle(kgsl, sleep);
	if (power->faults != kgsl->power.faults)
		flags |= HWCPC_SAMPLE_RESET;
	if (kgsl->source.skipped)
		flags |= HWCPC_SAMPLE_CARRIED;
	kgsl->source.skipped = false;
	kgsl->power = *power;
	return flags;
}

int hwcpc_kgsl_dump(struct hwcpc_source *source, struct hwcpc_dump *dump)
{
	struct kgsl_source *kgsl = to_kgsl(source);
	struct hwcpc_power power = { 0 };
	u64 asked_ns = source->watch ? 0 : hwcpc_port_now_ns();
	int err = read_steadily(kgsl, &power);

	/* The driver may wait long for its lock or for power, and reads the counters last. */
	*dump = (struct hwcpc_dump){ .end_ns = hwcpc_port_now_ns() };
	if (likely(!err)) {
		dump->flags = take_counts(kgsl, &power, dump->end_ns);
		kgsl->read_ns = asked_ns;
		dump->values = kgsl->values;
		kgsl->has_baseline = true;
		return 0;
	}
	if (err == -EPERM)
		return hwcpc_kgsl_gate_closed(kgsl);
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
