// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "interval.h"
#include "record.h"

int hwcpc_intervals_init(struct hwcpc_intervals *intervals, const struct hwcpc_layout *layout,
			 u64 period_ns)
{
	size_t values;

	memset(intervals, 0, sizeof(*intervals));
	hwcpc_packer_init(&intervals->packer, layout);
	values = intervals->packer.nr_values * sizeof(u64);
	intervals->layout = layout;
	intervals->late_ns = period_ns ? period_ns + period_ns / 2 : ~0ull;
	intervals->max_bytes = sizeof(struct hwcpc_sample_record) +
			       layout->nr_clocks * sizeof(u64) + values + ALIGN(layout->nr_rows, 8);
	intervals->backlog.sums = hwcpc_zalloc(values);
	return intervals->backlog.sums ? 0 : -ENOMEM;
}

void hwcpc_intervals_release(struct hwcpc_intervals *intervals)
{
	hwcpc_free(intervals->backlog.sums);
	intervals->backlog.sums = NULL;
}

void hwcpc_intervals_hold(struct hwcpc_intervals *intervals, const struct hwcpc_dump *dump)
{
	const struct hwcpc_layout *layout = intervals->layout;
	struct hwcpc_backlog *backlog = &intervals->backlog;
	u32 i;

	intervals->stats.dumps++;
	intervals->stats.failed += !!(dump->flags & HWCPC_SAMPLE_FAILED);
	intervals->dumped_ns = dump->end_ns;
	backlog->held = true;
	backlog->flags |= dump->flags & (HWCPC_SAMPLE_INEXACT | HWCPC_SAMPLE_CARRIED);
	backlog->busy |= !(dump->flags & HWCPC_SAMPLE_IDLE);
	if (!dump->values)
		return;

	backlog->known = true;
	backlog->state |= dump->state;
	hwcpc_pack_add(&intervals->packer, dump->values, backlog->sums);
	for (i = 0; i < layout->nr_clocks; i++)
		backlog->cycles[i] += dump->cycles[i];
	for (i = 0; i < layout->nr_rows; i++)
		backlog->states[i] |= dump->states ? dump->states[layout->positions[i]] :
						     dump->state;
}

/* What the block states and the values say of a sample that has them. */
static __always_inline u32 state_flags(u32 flags, u8 state, bool zero)
{
	if (state & HWCPC_STATE_PROTECTED)
		flags |= HWCPC_SAMPLE_PROTECTED;
	if (!(state & (HWCPC_STATE_ON | HWCPC_STATE_OFF)))
		flags |= HWCPC_SAMPLE_POWER_UNKNOWN;
	else if (!(state & HWCPC_STATE_ON) && zero && !(flags & HWCPC_SAMPLE_FAILED))
		flags |= HWCPC_SAMPLE_OFF;
	/* Work that was not counted is still work. */
	if (!zero || (flags & (HWCPC_SAMPLE_OFF | HWCPC_SAMPLE_INEXACT)))
		flags &= ~HWCPC_SAMPLE_IDLE;
	return flags;
}

/*
 * Completes a sample whose values are in place and add up to @check, from a dump whose states, if
 * any, go by position or @by_row.
 */
static __always_inline size_t finish(struct hwcpc_intervals *intervals,
				     const struct hwcpc_dump *dump, bool by_row,
				     struct hwcpc_sample_record *sample, u32 value_bytes, u32 check)
{
	const struct hwcpc_layout *layout = intervals->layout;
	size_t values = (size_t)intervals->packer.nr_values * value_bytes;
	u64 *cycles = (u64 *)(sample + 1);
	u8 *end = (u8 *)(cycles + layout->nr_clocks) + values;
	u8 any = dump->state, all = dump->state;
	u32 flags = dump->flags, extras = 0, nr_rows = layout->nr_rows, i;

	for (i = 0; i < layout->nr_clocks; i++) {
		cycles[i] = dump->cycles[i];
		check += (u32)cycles[i] + (u32)(cycles[i] >> 32);
	}
	if (values % 8) {
		memset(end, 0, 4);
		end += 4;
	}
	if (dump->states) {
		any = 0;
		all = 0xff;
		for (i = 0; i < nr_rows; i++) {
			any |= dump->states[by_row ? i : layout->positions[i]];
			all &= dump->states[by_row ? i : layout->positions[i]];
		}
	}
	if (any != all) {
		size_t padded = ALIGN(nr_rows, 8);

		memset(end + padded - 8, 0, 8);
		for (i = 0; i < nr_rows; i++)
			end[i] = dump->states[by_row ? i : layout->positions[i]];
		check += hwcpc_word_sum(end, padded);
		end += padded;
		extras = HWCPC_EXTRA_STATES;
	}

	flags = state_flags(flags, any | dump->state, !value_bytes);
	if (flags & HWCPC_SAMPLE_STRETCHED) {
		intervals->stats.ring_full++;
	} else if (dump->end_ns - intervals->begin_ns > intervals->late_ns) {
		intervals->stats.late++;
		flags |= HWCPC_SAMPLE_STRETCHED;
	}

	*sample = (struct hwcpc_sample_record){
		.record.type = HWCPC_RECORD_SAMPLE,
		.record.size = end - (u8 *)sample,
		.record.source = HWCPC_LAYOUT_GPU,
		.begin_ns = intervals->begin_ns,
		.end_ns = dump->end_ns,
		.flags = flags,
		.value_bytes = value_bytes,
		.state = any,
		.extras = extras,
	};
	sample->record.check = -(check + hwcpc_word_sum(sample, sizeof(*sample)));

	hwcpc_intervals_begin(intervals, dump->end_ns);
	intervals->was_zero = !value_bytes;
	intervals->stats.samples++;
	intervals->stats.bytes += end - (u8 *)sample;
	return end - (u8 *)sample;
}

static void *values_of(const struct hwcpc_intervals *intervals, void *sample)
{
	return (u8 *)sample + sizeof(struct hwcpc_sample_record) +
	       intervals->layout->nr_clocks * sizeof(u64);
}

static size_t emit_backlog(struct hwcpc_intervals *intervals, void *out)
{
	struct hwcpc_backlog *backlog = &intervals->backlog;
	struct hwcpc_dump dump = {
		.end_ns = intervals->dumped_ns,
		.cycles = backlog->cycles,
		.states = backlog->states,
		.state = backlog->state,
		.flags = backlog->flags | (backlog->known ? 0 : HWCPC_SAMPLE_UNKNOWN) |
			 (backlog->busy ? 0 : HWCPC_SAMPLE_IDLE) |
			 (backlog->ring_full ? HWCPC_SAMPLE_STRETCHED : 0),
	};
	u32 i, value_bytes, count = intervals->packer.nr_values;
	u32 *narrow = values_of(intervals, out);
	u64 bits = 0, *sums = backlog->sums;
	size_t bytes;

	for (i = 0; i < count; i++)
		bits |= sums[i];
	value_bytes = bits > U32_MAX ? 8 : bits ? 4 : 0;
	if (value_bytes == 8)
		memcpy(narrow, sums, count * sizeof(*sums));
	for (i = 0; value_bytes == 4 && i < count; i++)
		narrow[i] = sums[i];
	bytes = finish(intervals, &dump, true, out, value_bytes,
		       hwcpc_word_sum(narrow, (size_t)count * value_bytes));

	memset(sums, 0, count * sizeof(*sums));
	*backlog = (struct hwcpc_backlog){ .sums = sums };
	return bytes;
}

size_t hwcpc_intervals_emit(struct hwcpc_intervals *intervals, const struct hwcpc_dump *dump,
			    void *out)
{
	const struct hwcpc_packer *packer = &intervals->packer;

	if (likely(dump && dump->values && !intervals->backlog.held)) {
		u64 sum = 0;

		if (!intervals->was_zero || !hwcpc_pack_is_zero(packer, dump->values))
			sum = hwcpc_pack_narrow(packer, dump->values, values_of(intervals, out));
		if (likely(sum <= U32_MAX)) {
			intervals->stats.dumps++;
			return finish(intervals, dump, false, out, sum ? 4 : 0, sum);
		}
	}
	if (dump)
		hwcpc_intervals_hold(intervals, dump);
	return emit_backlog(intervals, out);
}

size_t hwcpc_intervals_summary(const struct hwcpc_intervals *intervals, int error,
			       const char *message, void *out)
{
	struct hwcpc_summary_record *summary = out;

	memset(summary, 0, sizeof(*summary));
	summary->end_ns = intervals->begin_ns;
	summary->stats = intervals->stats;
	summary->error = error;
	snprintf(summary->message, sizeof(summary->message), "%s", error ? message : "");
	return hwcpc_record_seal(summary, HWCPC_RECORD_SUMMARY, 0, sizeof(*summary));
}
