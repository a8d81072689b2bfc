// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "describe.h"
#include "flight.h"
#include "quantity.h"
#include "window.h"
#include "workload.h"

#define NS_PER_MS		1000000
#define DEFAULT_AFTER_NS	(NS_PER_S / 2)
#define MAX_WINDOW_NS		(86400 * NS_PER_S)
/* How long a sample waits to be tested against a condition. */
#define LATENCY_NS		NS_PER_S
/* How much later than it should this program may stop the session, and still have the window. */
#define MARGIN_NS		(2 * NS_PER_S)

/* No session opens on a system without it. */
#ifndef __linux__
#define ppoll(fds, count, timeout, mask) ((void)(timeout), (void)(mask), poll(fds, count, 0))
#endif

int flight_parse(struct flight *flight, const struct flight_options *options,
		 struct tracing *tracing, struct hwcpc_session_options *session)
{
	uint64_t history_ns;

	if (!options->before && (options->after || options->triggers.count))
		return fail_usage("%s needs --flight", options->after ? "--after" : "--trigger");
	if (!options->before)
		return 0;
	flight->after_ns = DEFAULT_AFTER_NS;
	if (parse_duration(options->before, &flight->before_ns) ||
	    (options->after && parse_delay(options->after, &flight->after_ns)))
		return EXIT_USAGE;
	if (flight->before_ns + flight->after_ns > MAX_WINDOW_NS)
		return fail_usage("--flight and --after come to more than a day");
	for (size_t i = 0; i < options->triggers.count; i++)
		if (triggers_add(&flight->triggers, options->triggers.items[i], tracing))
			return EXIT_USAGE;
	if (tracing->nr_hooks && !(session->flags & HWCPC_CONFIG_EVENTS))
		return fail_usage("--no-events does not go with a trigger that is a mark");
	for (size_t i = 0; i < tracing->nr_hooks; i++)
		tracing->hooks[i].keep_ms = flight->before_ns / NS_PER_MS + 1;

	/* A condition is known to hold only when the sample has ended and has been read. */
	history_ns = flight->before_ns + flight->after_ns + MARGIN_NS + 2 * session->period_ns;
	if (flight->triggers.nr_conditions) {
		session->latency_ns = LATENCY_NS;
		history_ns += LATENCY_NS;
	} else {
		session->flags |= HWCPC_CONFIG_OVERWRITE;
	}
	session->history_ms = history_ns / NS_PER_MS;
	triggers_catch_signal();
	return 0;
}

/* Tests all that has arrived, and gives the ring its room back. */
static int read_along(struct flight *flight, struct recording *recording)
{
	struct triggers *triggers = &flight->triggers;
	struct hwcpc_span span;
	int ret;

	while ((ret = hwcpc_reader_read(recording->reader, &span, 0)) > 0) {
		if (triggers_check_conditions(triggers, span))
			return EXIT_FAILURE;
		if (recording->plan->tracing->nr_hooks)
			triggers_check_marks(triggers, span);
	}
	flight->session_ended = !ret;
	return ret && ret != -EAGAIN ? fail_library() : 0;
}

/*
 * Sleeps, with the signals that are in @mask blocked, and sees what has happened. Once @due_ns is
 * set, which is on the samples' clock, it watches only for the session's end.
 */
static int doze(struct flight *flight, struct recording *recording, const sigset_t *mask,
		const struct timespec *timeout, uint64_t *due_ns)
{
	struct triggers *triggers = &flight->triggers;
	struct pollfd fds[] = {
		{ hwcpc_reader_fd(recording->reader), triggers->decoder || !*due_ns ? POLLIN : 0, 0 },
		{ recording->tracer && !*due_ns ? hwcpc_tracer_fd(recording->tracer) : -1, POLLIN, 0 },
	};

	if (ppoll(fds, ARRAY_SIZE(fds), timeout, mask) < 0 && errno != EINTR)
		return fail("cannot wait for a trigger: %s", strerror(errno));
	triggers_check_signal(triggers);
	if (fds[1].revents)
		triggers_check_tracer(triggers, recording->tracer);
	if (!triggers->decoder)
		flight->session_ended = fds[0].revents & ~POLLIN;
	else if (read_along(flight, recording))
		return EXIT_FAILURE;

	if (*due_ns)
		return 0;
	/* Only a mark wakes the reader of a ring that overwrites. Its time is read later. */
	if (triggers->cause.time_ns)
		*due_ns = triggers->cause.time_ns + flight->after_ns;
	else if (!triggers->decoder && fds[0].revents)
		*due_ns = read_clock(CLOCK_MONOTONIC_RAW) + flight->after_ns;
	return 0;
}

/* What follows a trigger is waited for even if the command has ended, as it may by crashing. */
static int wait_for_window(struct flight *flight, struct recording *recording, const sigset_t *mask)
{
	static const struct timespec no_time;
	uint64_t due_ns = 0;
	bool over = false;
	int status = 0;

	while (!status && !due_ns && !over && !flight->session_ended) {
		triggers_check_signal(&flight->triggers);
		over = workload_is_over();
		status = doze(flight, recording, mask,
			      over || flight->triggers.cause.time_ns ? &no_time : NULL, &due_ns);
	}
	while (!status && !flight->session_ended && !(workload_is_over() && workload_is_interrupted())) {
		uint64_t now_ns = read_clock(CLOCK_MONOTONIC_RAW), left_ns = due_ns - now_ns;

		if (now_ns >= due_ns)
			break;
		status = doze(flight, recording, mask,
			      &(struct timespec){ left_ns / NS_PER_S, left_ns % NS_PER_S }, &due_ns);
	}
	return status;
}

/* Signals arrive only during ppoll(), so none is missed and the wait needs no timeout. */
static int fly(struct flight *flight, struct recording *recording)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGALRM, SIGCHLD, SIGUSR1 };
	sigset_t blocked, usual;
	int status;

	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&blocked, caught[i]);
	sigprocmask(SIG_BLOCK, &blocked, &usual);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigdelset(&usual, caught[i]);
	status = wait_for_window(flight, recording, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	if (!status)
		status = recording_stop(recording);
	return !status && flight->triggers.decoder ? read_along(flight, recording) : status;
}

static void print_trigger(const struct flight *flight, const struct window *window)
{
	const struct cause *cause = window->cause;
	uint64_t before_ns = cause->time_ns > window->begin_ns ? cause->time_ns - window->begin_ns : 0;

	if (!cause->time_ns) {
		print_field(stderr, "Trigger", "none fired, so the last %s were saved",
			    show_duration(window->end_ns - window->begin_ns).text);
		return;
	}
	print_field(stderr, "Trigger", "%s%s%s%s, with %s before it and %s after", cause->name,
		    *cause->detail ? " (" : "", cause->detail, *cause->detail ? ")" : "",
		    show_duration(before_ns).text, show_duration(window->end_ns - cause->time_ns).text);
	if (window->overwritten)
		print_field(stderr, "Caution", "some of the %s before it had been overwritten",
			    show_duration(flight->before_ns).text);
}

static int summarise(const struct flight *flight, const struct recording *recording,
		     const struct window *window)
{
	struct hwcpc_span preamble = recording_preamble(recording);
	const struct hwcpc_summary_record *summary = window->summary;
	struct hwcpc_reader *reader;

	recording_print_capture(recording);
	print_trigger(flight, window);
	/* The session's own reader would tell of the whole run's intervals. */
	if (!hwcpc_reader_open_memory(&reader, preamble.data, preamble.bytes))
		recording_print_samples(recording, reader);
	hwcpc_reader_close(reader);
	print_cpu_time(stderr, "Sampler", summary->stats.cpu_ns, summary->stats.samples,
		       summary->end_ns - hwcpc_reader_start(recording->reader)->start_ns);
	return recording_conclude(recording, summary);
}

static int save(struct flight *flight, struct recording *recording)
{
	struct triggers *triggers = &flight->triggers;
	struct window window = {
		.cause = &triggers->cause,
		.before_ns = flight->before_ns,
		.after_ns = flight->after_ns,
	};

	if (hwcpc_session_history(recording->session, &window.history))
		return fail_library();
	triggers_check_marks(triggers, window.history);
	if (recording->plan->tracing->triggers.count)
		triggers_check_tracer(triggers, recording->tracer);
	return window_write(&window, recording) || summarise(flight, recording, &window);
}

int flight_run(struct flight *flight, struct recording *recording)
{
	int status = triggers_compile(&flight->triggers, recording->plan->view, recording->reader);

	if (!status)
		status = recording_launch(recording);
	if (status)
		return status;
	note("waiting for a trigger, with the last %s in memory; 'kill -USR1 %d' is one",
	     show_duration(flight->before_ns).text, getpid());
	return fly(flight, recording) || save(flight, recording);
}
