// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "describe.h"
#include "quantity.h"
#include "recording.h"
#include "runs.h"
#include "workload.h"

/* Bounds the wait if a signal comes just before it, and keeps the progress line moving. */
#define WAIT_NS		(NS_PER_S / 2)
/* Each of the CPU's samples wakes this program, and interrupts the threads that are counted. */
#define CPU_PERIOD_NS	(NS_PER_S / 100)

int recording_stop(struct recording *recording)
{
	int err;

	if (recording->stopped)
		return 0;
	recording->stopped = true;
	if (!recording->session)
		return 0;
	do
		err = hwcpc_session_stop(recording->session);
	while (err == -EINTR);
	if (!err)
		return 0;
	sink_erase_progress(&recording->sink);
	return fail("cannot stop the session: %s", hwcpc_error());
}

/* The sink calls this too, so that the session stops on time while a slow pipe holds it up. */
static int stop_if_over(void *owner)
{
	struct recording *recording = owner;

	return !recording->stopped && workload_is_over() ? recording_stop(recording) : 0;
}

static int write_cpu_sample(struct recording *recording, bool last)
{
	return sink_write(&recording->sink, hwcpc_cpu_recorder_sample(recording->cpu, last));
}

/* Writes a sample of the CPU's counters if one is due, and says how long the next wait may be. */
static int tend_cpu(struct recording *recording, int64_t *wait_ns)
{
	uint64_t now_ns = read_clock(CLOCK_MONOTONIC), period_ns = recording->cpu_period_ns;
	bool due = now_ns >= recording->cpu_due_ns;

	if (due)
		recording->cpu_due_ns += ((now_ns - recording->cpu_due_ns) / period_ns + 1) * period_ns;
	if (recording->cpu_due_ns - now_ns < (uint64_t)*wait_ns)
		*wait_ns = recording->cpu_due_ns - now_ns;
	return due ? write_cpu_sample(recording, false) : 0;
}

/* As hwcpc_reader_read(), for a stream with no GPU, in which there is only time to pass. */
static int wait_alone(const struct recording *recording, int64_t wait_ns)
{
	if (recording->stopped)
		return 0;
	nanosleep(&(struct timespec){ .tv_nsec = wait_ns }, NULL);
	return -EAGAIN;
}

static int copy_stream(struct recording *recording)
{
	for (;;) {
		int64_t wait_ns = WAIT_NS;
		struct hwcpc_span span;
		bool ends;
		int ret;

		if (stop_if_over(recording))
			return EXIT_FAILURE;
		if (recording->shows_progress)
			sink_draw_progress(&recording->sink,
					   read_clock(CLOCK_MONOTONIC) - recording->started_ns);
		/* Nothing may follow the summary. */
		ends = recording->reader && hwcpc_reader_summary(recording->reader);
		if (recording->cpu && !ends && tend_cpu(recording, &wait_ns))
			return EXIT_FAILURE;
		ret = recording->reader ? hwcpc_reader_read(recording->reader, &span, wait_ns) :
					  wait_alone(recording, wait_ns);
		if (ret == -EINTR || ret == -EAGAIN)
			continue;
		ends = !recording->reader || (ret > 0 && hwcpc_reader_summary(recording->reader));
		if (recording->cpu && ends && write_cpu_sample(recording, true))
			return EXIT_FAILURE;
		if (ret <= 0) {
			sink_erase_progress(&recording->sink);
			return ret ? fail_library() : 0;
		}
		if (merge_write(&recording->merge, span))
			return EXIT_FAILURE;
	}
}

static void summarise_cpu(const struct recording *recording)
{
	struct hwcpc_reader *reader;
	size_t bytes;
	const void *preamble = hwcpc_cpu_recorder_preamble(recording->cpu, &bytes);

	if (hwcpc_reader_open_memory(&reader, preamble, bytes))
		return;
	if (!recording->session)
		print_samples(stderr, reader, &recording->sink.tally, recording->sink.duration_ns);
	print_field(stderr, "CPU", "counted %s", hwcpc_reader_note(reader, HWCPC_NOTE_CPU_SCOPE));
	if (recording->sink.multiplexed)
		print_field(stderr, "Caution", "the CPU's counters had to take turns; record fewer");
	hwcpc_reader_close(reader);
}

void recording_print_capture(const struct recording *recording)
{
	print_field(stderr, "Capture", "%s: %s from %s", recording->sink.destination.name,
		    show_bytes(recording->sink.bytes).text,
		    recording->session ? hwcpc_view_display_name(recording->plan->view) : "the CPU");
	if (recording->cpu)
		summarise_cpu(recording);
	if (recording->session)
		print_method(stderr, hwcpc_reader_start(recording->reader));
}

void recording_print_samples(const struct recording *recording, const struct hwcpc_reader *reader)
{
	const struct hwcpc_summary_record *summary = hwcpc_reader_summary(reader);
	const struct sink *sink = &recording->sink;

	print_samples(stderr, reader, &sink->tally, sink->duration_ns);
	if (sink->events || sink->events_lost || recording->tracer || recording->plan->tracing->jobs)
		print_field(stderr, "Events", "%s recorded, %s lost", show_count(sink->events).text,
			    show_count(sink->events_lost).text);
	if (summary && summary->stats.cuts_skipped)
		print_field(stderr, "Caution", "%s of them came too fast for a sample to end there",
			    show_count(summary->stats.cuts_skipped).text);
}

int recording_conclude(const struct recording *recording, const struct hwcpc_summary_record *summary)
{
	uint64_t cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID) - recording->started_cpu_ns;

	if (!summary)
		return fail("the stream ended with no summary; what was written is readable");
	/* Its work goes on after the last sample, so it is set against its own time. */
	print_cpu_time(stderr, "Recorder", cpu_ns, summary->stats.samples,
		       read_clock(CLOCK_MONOTONIC) - recording->started_ns);
	return summary->error ? fail("the recording ended early: %s", summary->message) : 0;
}

int recording_summarise(const struct recording *recording)
{
	recording_print_capture(recording);
	if (!recording->session)
		return 0;
	recording_print_samples(recording, recording->reader);
	print_cost(stderr, recording->reader);
	return recording_conclude(recording, hwcpc_reader_summary(recording->reader));
}

/* Nothing but the capture may reach a stream that carries it. */
static int run_command(struct recording *recording, char **command)
{
	const struct destination *destination = &recording->sink.destination;
	int error_fd = destination_shares(destination, STDERR_FILENO) ? -1 : STDERR_FILENO;
	int output_fd = destination_shares(destination, STDOUT_FILENO) ? error_fd : STDOUT_FILENO;

	if (recording->session && recording->plan->session.flags & HWCPC_CONFIG_EVENTS) {
		int mark_fd = hwcpc_session_mark_fd(recording->session);

		if (mark_fd < 0)
			return fail_library();
		if (workload_pass_marks(mark_fd))
			return EXIT_FAILURE;
	}
	return workload_run(command, output_fd, error_fd);
}

static void release_standard_streams(const struct destination *destination)
{
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (destination_shares(destination, fd))
			dup2(null, fd);
	close(null);
}

/* The GPU's counters are recorded even if the CPU's cannot be. */
static int start_cpu(struct recording *recording)
{
	const struct recording_plan *plan = recording->plan;
	uint64_t period_ns = plan->session.period_ns;

	recording->cpu_period_ns = period_ns > CPU_PERIOD_NS ? period_ns : CPU_PERIOD_NS;
	if (hwcpc_cpu_recorder_open(&recording->cpu, plan->cpu_set, plan->cpu_scope,
				    recording->cpu_period_ns, recording->reader)) {
		note("%s", hwcpc_error());
		return recording->session ? 0 : EXIT_FAILURE;
	}
	if (hwcpc_cpu_recorder_notice(recording->cpu))
		note("%s", hwcpc_cpu_recorder_notice(recording->cpu));
	recording->cpu_due_ns = read_clock(CLOCK_MONOTONIC) + recording->cpu_period_ns;
	return 0;
}

/* The tracer is slow to start, and so comes first. */
static int start_gpu(struct recording *recording)
{
	const struct recording_plan *plan = recording->plan;

	if (tracing_open(plan->tracing, plan->gpu, plan->session.history_ms, &recording->tracer) ||
	    tracing_open_session(plan->tracing, recording->tracer, plan->session, &recording->session))
		return EXIT_FAILURE;
	recording->reader = hwcpc_session_reader(recording->session);
	recording->merge.tracer = recording->tracer;
	recording->merge.from_ns = hwcpc_reader_start(recording->reader)->start_ns;
	return 0;
}

int recording_open(struct recording *recording, const struct recording_plan *plan)
{
	*recording = (struct recording){
		.plan = plan,
		.sink.destination.fd = -1,
		.sink.layout = plan->view ? HWCPC_LAYOUT_GPU : HWCPC_LAYOUT_CPU,
		.sink.tend = stop_if_over,
		.sink.owner = recording,
		.merge.sink = &recording->sink,
	};
	conditions_read(&recording->conditions, "/sys", plan->view ? plan->gpu : NULL);
	return (plan->output && destination_open(&recording->sink.destination, plan->output)) ||
	       (plan->view && start_gpu(recording)) || (plan->cpu_set && start_cpu(recording));
}

int recording_write_preamble(struct recording *recording, struct hwcpc_span preamble)
{
	struct sink_note notes[NR_CONDITIONS + 2];
	const char *jobs = NULL;
	size_t count = 0;

	for (; count < NR_CONDITIONS; count++)
		notes[count] = (struct sink_note){ condition_keys[count],
						   recording->conditions.values[count].text };
	if (recording->session && recording->plan->tracing->jobs)
		jobs = hwcpc_reader_start(recording->reader)->flags & HWCPC_START_CUT_AT_JOBS ?
		       "cut" : "traced";
	notes[count++] = (struct sink_note){ "jobs", jobs };
	notes[count++] = (struct sink_note){ RUNS_NOTE, recording->plan->has_runs ? "runs" : NULL };
	return sink_begin(&recording->sink, preamble, notes, count);
}

struct hwcpc_span recording_preamble(const struct recording *recording)
{
	struct hwcpc_span span;

	span.data = recording->cpu ? hwcpc_cpu_recorder_preamble(recording->cpu, &span.bytes) :
				     hwcpc_reader_preamble(recording->reader, &span.bytes);
	return span;
}

/* An earlier capture is moved only after all else that can fail. */
int recording_launch(struct recording *recording)
{
	struct destination *destination = &recording->sink.destination;
	char **command = recording->plan->command;
	int status;

	if (recording->plan->duration_ns)
		workload_set_duration(recording->plan->duration_ns);
	recording->started_ns = read_clock(CLOCK_MONOTONIC);
	recording->started_cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	status = command[0] ? run_command(recording, command) : 0;
	if (!status)
		status = destination_commit(destination);
	if (status)
		return status;

	release_standard_streams(destination);
	if (destination->kept)
		note("the earlier %s is now %s", destination->name, destination->kept);
	/* A command has the terminal to itself. */
	recording->shows_progress = !command[0] && isatty(STDERR_FILENO);
	return 0;
}

int recording_run(struct recording *recording)
{
	int status = recording_write_preamble(recording, recording_preamble(recording));

	if (!status)
		status = recording_launch(recording);
	return status ? status : copy_stream(recording);
}

int recording_close(struct recording *recording, int status)
{
	int closed, command_status;

	merge_release(&recording->merge);
	hwcpc_cpu_recorder_close(recording->cpu);
	hwcpc_session_close(recording->session);
	hwcpc_tracer_close(recording->tracer);
	closed = destination_close(&recording->sink.destination);
	command_status = workload_wait();
	return status ? status : closed ? closed : command_status;
}
