// SPDX-License-Identifier: MIT
/*
 * The sessions that are left alone. Their streams are checked as they arrive, and every counter's
 * total against the truth. HWCPC_SAMPLE_RESET excuses no total: sessions raise it in one another
 * all the time, but these drivers lose no counts when a reader comes or goes.
 */
#include <inttypes.h>

#include "stress.h"

#define WATCH_US 20000

static struct witness {
	enum role role;
	struct hwcpc_session *session;
	struct sim_stream *stream;
	size_t first;		/* the samples before this one have been compared */
	struct sim_truth base;	/* the truth when that sample began */
} witnesses[] = { { .role = TARGET }, { .role = TARGET }, { .role = TARGET }, { .role = BYSTANDER } };

static const struct witness *const end = witnesses + ARRAY_SIZE(witnesses);

static bool is_live(const struct witness *witness)
{
	return witness->session && !witness->stream->summary;
}

static void read_waiting(struct witness *witness)
{
	struct hwcpc_span span;
	int result = hwcpc_reader_read(hwcpc_session_reader(witness->session), &span, 0);

	SIM_CHECK(result >= 0 || result == -EAGAIN, "a witness cannot read: %s", hwcpc_error());
	if (result > 0)
		sim_stream_append(witness->stream, span.data, span.bytes);
}

/* Reads up to the present, and gives the flags of the last sample. */
static uint32_t catch_up(struct witness *witness)
{
	const struct sim_stream *stream = witness->stream;
	uint64_t now_ns = sim_now_ns();

	do {
		int err = hwcpc_session_sample(witness->session);

		SIM_CHECK(!err || err == -ENOSPC || (err == -ENODEV && shared->was_unbound),
			  "a witness cannot sample: %s", hwcpc_error());
		read_waiting(witness);
	} while (!stream->summary && stream->end_ns < now_ns);
	return stream->samples[stream->nr_samples - 1]->flags;
}

static void open_witness(struct witness *witness, uint32_t flags, bool hand_over)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options),
		.gpu = gpu_index(witness->role),
		.period_ns = round_has(ONLY(ALLOCATIONS)) ? 100 * SIM_MS :
			     ONE_OF(0, 3 * SIM_MS, 20 * SIM_MS, 50 * SIM_MS),
		.ring_bytes = ONE_OF(1, 1 << 20),
		.flags = flags | ONE_OF(0, HWCPC_CONFIG_EVENTS,
					HWCPC_CONFIG_EVENTS | HWCPC_CONFIG_CUT_AT_MARKS),
	};
	const void *preamble;
	size_t bytes;

	choose_mode(hand_over);
	SIM_CHECK(!hwcpc_session_open(&witness->session, &options), "no witness: %s", hwcpc_error());
	witness->stream = calloc(1, sizeof(*witness->stream));
	SIM_CHECK(witness->stream, "out of memory");
	preamble = hwcpc_reader_preamble(hwcpc_session_reader(witness->session), &bytes);
	sim_stream_append(witness->stream, preamble, bytes);
	/* A GPU with firmware takes its time to power up. */
	if (this_round.driver == REAL_KBASE)
		SIM_AWAIT(!(catch_up(witness) & HWCPC_SAMPLE_OFF));
	witness->first = 0;
	gpu_read_truth(witness->role, &witness->base);
}

static void close_witness(struct witness *witness)
{
	hwcpc_session_close(witness->session);
	witness->session = NULL;
	free(witness->stream);
}

static bool is_wanted(const struct witness *witness)
{
	if (witness->role == BYSTANDER)
		return gpu_of(BYSTANDER);
	/* panfrost serves one session, which is mostly left to the victims. */
	return this_round.driver != PANFROST ||
	       (witness == witnesses && !round_has(ONLY(ALLOCATIONS)) && ONE_IN(4));
}

void witnesses_open(void)
{
	if (this_round.driver == REAL_KBASE)
		real_kbase_open();
	for (struct witness *witness = witnesses; witness < end; witness++) {
		/* Both paths are among the first two, and both modes. */
		size_t number = witness - witnesses;
		bool direct = number < 2 ? number : ONE_IN(2);
		bool hand_over = number < 2 ? (number + this_round.number) % 2 : ONE_IN(2);

		if (!witness->session && is_wanted(witness))
			open_witness(witness, direct ? 0 : HWCPC_CONFIG_NO_DIRECT, hand_over);
	}
}

static bool any_has(const struct sim_stream *stream, size_t first, uint32_t flags)
{
	for (size_t i = first; i < stream->nr_samples; i++)
		if (stream->samples[i]->flags & flags)
			return true;
	return false;
}

/*
 * Arm's kbase stops counting as a reader comes or goes. Its model of a GPU keeps an injection for
 * afterwards, unless the next one replaces it.
 */
static void follow_injection(struct witness *witness)
{
	size_t first = witness->stream->nr_samples;

	catch_up(witness);
	if (sim_stream_total(witness->stream, first, 0))
		return;
	SIM_CHECK(any_has(witness->stream, first - 1, HWCPC_SAMPLE_RESET),
		  "counting stopped with no flag");
	SIM_AWAIT((catch_up(witness), sim_stream_total(witness->stream, first, 0)));
	tally("kbase: injections seen late, as a reader came or went");
}

void witnesses_watch(void)
{
	if (witnesses->session && real_kbase_inject())
		follow_injection(witnesses);
	usleep(WATCH_US);
	for (struct witness *witness = witnesses; witness < end; witness++)
		if (is_live(witness))
			read_waiting(witness);
}

static uint64_t count_in(const struct sim_truth *truth, struct sim_counter counter)
{
	for (const struct sim_row *row = truth->rows; row < truth->rows + truth->nr_rows; row++)
		if (row->block == counter.block && row->instance == counter.instance)
			return row->slots[counter.countable];
	return 0;
}

static bool may_be_short(const struct witness *witness, bool after_storm)
{
	/* 32 bits fill while a dump is held up for long enough. */
	uint32_t excuses = HWCPC_SAMPLE_SATURATED;
	bool reset = after_storm && witness->role == TARGET && round_has(ONLY(RESETS));

	/* kbase tells of a reset only to the readers whose dumps it failed. */
	if (reset && gpu_of(TARGET)->driver == &sim_kbase)
		return true;
	if (reset)
		excuses |= HWCPC_SAMPLE_FAILED | HWCPC_SAMPLE_RESET;
	/* panfrost drops a dump that it gave up waiting for, or that the freezer interrupted. */
	if (after_storm && this_round.driver == PANFROST && round_has(ONLY(HANGS) | ONLY(SUSPEND)))
		excuses |= HWCPC_SAMPLE_FAILED;
	return any_has(witness->stream, witness->first, excuses);
}

static void compare(struct witness *witness, bool after_storm)
{
	const struct sim_stream *stream = witness->stream;
	bool excused = may_be_short(witness, after_storm), exact = true, any = false;
	static struct sim_truth truth;

	gpu_read_truth(witness->role, &truth);
	for (size_t i = 0; i < stream->nr_counters; i++) {
		struct sim_counter counter = stream->counters[i];
		uint64_t total = sim_stream_total(stream, witness->first, i);
		uint64_t counted = count_in(&truth, counter) - count_in(&witness->base, counter);

		SIM_CHECK(total == counted || (excused && total < counted),
			  "in %s, on %s, mode %u, path %u: slot %u of block %#x.%u adds up to %" PRIu64 ", not %" PRIu64,
			  shared->conductor.deed, stream->gpu->node, stream->start->mode,
			  stream->start->path, counter.countable, counter.block, counter.instance, total,
			  counted);
		exact &= total == counted;
		any |= counted;
	}
	SIM_CHECK(any || after_storm, "%s counted nothing, so nothing was compared", stream->gpu->node);
	if (any)
		tally(!exact ? "witnesses: short, after a reset or a flag" :
		      after_storm ? "witnesses: exact after a storm" : "witnesses: exact in a calm");
	witness->base = truth;
	witness->first = stream->nr_samples;
}

void witnesses_check(bool after_storm)
{
	gpus_set_busy(false);
	for (struct witness *witness = witnesses; witness < end; witness++) {
		const struct hwcpc_summary_record *summary;
		bool unbound = after_storm && witness->role == TARGET && shared->was_unbound;

		if (!witness->session)
			continue;
		catch_up(witness);
		summary = witness->stream->summary;
		SIM_CHECK(summary ? unbound && summary->error == ENODEV : !unbound,
			  "a witness on %s %s", witness->stream->gpu->node,
			  summary ? summary->message : "outlived its driver");
		compare(witness, after_storm);
		if (summary)
			close_witness(witness);
	}
}

void witnesses_close(void)
{
	for (struct witness *witness = witnesses; witness < end; witness++) {
		if (!witness->session)
			continue;
		SIM_CHECK(!hwcpc_session_stop(witness->session), "cannot stop: %s", hwcpc_error());
		while (is_live(witness))
			read_waiting(witness);
		SIM_CHECK(!witness->stream->summary->error, "a witness failed: %s",
			  witness->stream->summary->message);
		close_witness(witness);
	}
}
