// SPDX-License-Identifier: MIT
/* Sessions of every kind for the disturbances to spoil, and those that only come and go. */
#include <hwcpc/events.h>

#include "sim_adreno.h"
#include "stress.h"

#define TRIGGER "trigger"

/* Rounds in which a start, or a session, can fail through no fault of the module's. */
#define UPSETS (ONLY(RESETS) | ONLY(HANGS) | ONLY(UNBIND) | ONLY(UNLOAD))

void choose_mode(bool hand_over)
{
	setenv("HWCPC_MODE", hand_over ? "hand-over" : "self-attach", 1);
}

struct hwcpc_counter_id common_counter(void)
{
	if (this_round.driver == ADRENO)
		return (struct hwcpc_counter_id){ HWCPC_BLOCK_ADRENO + ADRENO_SP, random_below(8) };
	return (struct hwcpc_counter_id){ random_below(4), 4 + random_below(60) };
}

struct hwcpc_session_options random_options(void)
{
	static const struct hwcpc_hook hook = { HWCPC_HOOK_TRIGGER_AT_MARK, 5, TRIGGER };
	struct hwcpc_session_options options = {
		.size = sizeof(options),
		.gpu = shared->target_index,
		.period_ns = ONE_IN(16) ? HWCPC_MIN_PERIOD_NS :
			     ONE_OF(0, SIM_MS, 3 * SIM_MS, 10 * SIM_MS, HWCPC_MAX_PERIOD_NS),
		.latency_ns = ONE_OF(0, 1, SIM_MS),
		.ring_bytes = ONE_OF(1, 64 << 10, 256 << 10),
		.flags = ONE_OF(0, HWCPC_CONFIG_NO_DIRECT) | ONE_OF(0, HWCPC_CONFIG_KEEP_AWAKE),
	};

	if (ONE_IN(2)) {
		options.flags |= HWCPC_CONFIG_EVENTS | ONE_OF(0, HWCPC_CONFIG_CUT_AT_MARKS) |
				 ONE_OF(0, HWCPC_CONFIG_CUT_AT_JOBS);
		options.hooks = &hook;
		options.nr_hooks = random_below(2);
	}
	if (options.period_ns >= SIM_MS && ONE_IN(4)) {
		options.history_ms = 20;
		options.flags |= ONE_OF(0, HWCPC_CONFIG_OVERWRITE);
	}
	return options;
}

static void tally_start(const struct hwcpc_start_record *start)
{
	static const char *const ways[2][2] = {
		{ "sessions: self-attach, ioctl", "sessions: self-attach, direct" },
		{ "sessions: hand-over, ioctl", "sessions: hand-over, direct" },
	};

	tally(ways[start->mode == HWCPC_MODE_HAND_OVER][start->path == HWCPC_PATH_DIRECT]);
	if (start->flags & HWCPC_START_JOBS)
		tally("sessions: with jobs");
	if (start->flags & HWCPC_START_OVERWRITES)
		tally("sessions: with a ring that overwrites");
}

struct hwcpc_session *open_victim_with(const struct hwcpc_session_options *options, bool hand_over)
{
	int err, lock = hand_over ? lock_node(false) : -1;
	struct hwcpc_session *session;
	bool untraced;

	choose_mode(hand_over);
	err = hwcpc_session_open(&session, options);
	if (hand_over)
		unlock_node(lock);
	if (!err) {
		tally_start(hwcpc_reader_start(hwcpc_session_reader(session)));
		return session;
	}
	/* panfrost's jobs are not followed, and Arm's driver may be built with no tracepoints. */
	untraced = (this_round.driver == PANFROST || this_round.driver == REAL_KBASE) &&
		   options->flags & HWCPC_CONFIG_CUT_AT_JOBS;
	SIM_CHECK(*hwcpc_error() &&
		  (err == -EBUSY || (err == -EOPNOTSUPP && untraced) || round_has(UPSETS)),
		  "a session was refused with error %d: %s", -err, hwcpc_error());
	tally("sessions: refused");
	return NULL;
}

struct hwcpc_session *open_victim(void)
{
	struct hwcpc_session_options options = random_options();

	return open_victim_with(&options, ONE_IN(2));
}

int victim_fd(struct hwcpc_session *session)
{
	return hwcpc_reader_fd(hwcpc_session_reader(session));
}

static bool overwrites(struct hwcpc_session *session)
{
	return hwcpc_reader_start(hwcpc_session_reader(session))->flags & HWCPC_START_OVERWRITES;
}

static int read_victim(struct hwcpc_session *session, int64_t timeout_ns)
{
	struct hwcpc_span span;
	int result = overwrites(session) ? 0 :
		     hwcpc_reader_read(hwcpc_session_reader(session), &span, timeout_ns);

	SIM_CHECK(result >= 0 || result == -EAGAIN || result == -EINTR, "cannot read a session: %s",
		  hwcpc_error());
	return result;
}

static void mark(int fd)
{
	static const char *const marks[] = { "B|region", "E|region", "mark", TRIGGER };
	const char *text = marks[random_below(ARRAY_SIZE(marks))];

	SIM_CHECK(write(fd, text, strlen(text)) > 0, "cannot mark: %s", strerror(errno));
	tally("sessions: marks");
}

void use_victim(struct hwcpc_session *session)
{
	for (uint32_t left = random_below(12); left; left--) {
		int err = ONE_IN(2) ? hwcpc_session_sample(session) : 0;

		SIM_CHECK(!err || err == -ENOSPC || round_has(UPSETS), "cannot sample: %s",
			  hwcpc_error());
		if (ONE_IN(3))
			mark(victim_fd(session));
		if (ONE_IN(2))
			read_victim(session, 2 * SIM_MS);
	}
}

static const struct hwcpc_summary_record *read_to_summary(struct hwcpc_session *session)
{
	const struct hwcpc_record *record, *last = NULL;
	struct hwcpc_span span;

	while (read_victim(session, -1))
		;
	if (!overwrites(session))
		return hwcpc_reader_summary(hwcpc_session_reader(session));
	SIM_CHECK(!hwcpc_session_history(session, &span), "no history: %s", hwcpc_error());
	while ((record = hwcpc_span_next(&span)))
		last = record;
	return last && last->type == HWCPC_RECORD_SUMMARY ? (const void *)last : NULL;
}

void disturb_sessions(void)
{
	struct hwcpc_session *session = open_victim();
	const struct hwcpc_summary_record *summary;

	if (!session)
		return;
	use_victim(session);
	SIM_CHECK(!hwcpc_session_stop(session), "cannot stop: %s", hwcpc_error());
	summary = read_to_summary(session);
	SIM_CHECK(summary && (!summary->error || round_has(UPSETS)), "a session ended badly: %s",
		  summary ? summary->message : "it has no summary");
	hwcpc_session_close(session);
}

void disturb_crowd(void)
{
	struct hwcpc_session *sessions[HWCPC_MAX_SESSIONS + 1];
	uint32_t count = 0, wanted = ONE_IN(8) ? HWCPC_MAX_SESSIONS + 1 : 2 + random_below(6);
	const struct hwcpc_session_options cheap = {
		.size = sizeof(cheap), .gpu = shared->target_index, .ring_bytes = 1,
		.flags = HWCPC_CONFIG_NO_DIRECT,
	};

	for (; count < wanted; count++) {
		sessions[count] = count < 3 ? open_victim() : open_victim_with(&cheap, false);
		if (!sessions[count])
			break;
	}
	if (count > HWCPC_MAX_SESSIONS / 2)
		tally("crowd: up to the limit");
	while (count) {
		uint32_t i = random_below(count);

		hwcpc_session_close(sessions[i]);
		sessions[i] = sessions[--count];
	}
}
