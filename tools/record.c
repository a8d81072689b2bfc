// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cpu_names.h"
#include "describe.h"
#include "destination.h"
#include "output.h"
#include "quantity.h"
#include "workload.h"

/* How far the file may lag. Each wake-up costs two system calls. */
#define LATENCY_NS	(NS_PER_S / 4)
/* Bounds the wait if a signal comes just before it, and keeps the progress line moving. */
#define WAIT_NS		(NS_PER_S / 2)
#define PROGRESS_NS	(NS_PER_S / 5)
/* Each of the CPU's samples wakes this program, and interrupts the threads that are counted. */
#define CPU_PERIOD_NS	(NS_PER_S / 100)
#define DEFAULT_PERIOD_NS (NS_PER_S / 1000)

static struct {
	struct words counters;
	const char *rate;
	const char *duration;
	const char *output;
	const char *gpu;
	const char *config;
} options = { .output = "run.hwcpc" };

struct recording {
	struct gpu gpu;
	struct destination destination;
	struct sorted_names names;
	enum hwcpc_cpu_scope cpu_scope;
	struct hwcpc_session *session;	/* NULL for the CPU's counters alone */
	struct hwcpc_reader *reader;
	struct hwcpc_cpu_recorder *cpu;	/* NULL for the GPU's alone */
	uint64_t cpu_period_ns;
	uint64_t cpu_due_ns;
	bool stopped;
	/* Of what has been written: */
	struct hwcpc_tally tally;
	uint64_t duration_ns;
	uint64_t bytes;
	bool multiplexed;

	uint64_t started_ns;
	uint64_t started_cpu_ns;
	uint64_t progress_ns;		/* when the progress line was last drawn; 0 if it is not up */
	bool shows_progress;
};

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void draw_progress(struct recording *recording)
{
	uint64_t now_ns = read_clock(CLOCK_MONOTONIC);

	if (now_ns - recording->progress_ns < PROGRESS_NS)
		return;
	recording->progress_ns = now_ns;
	fprintf(stderr, "\rRecording: %.1f s, %s samples, %s stretched, %s. Ctrl-C stops.\033[K",
		(now_ns - recording->started_ns) / 1e9, show_count(recording->tally.samples).text,
		show_count(recording->tally.flagged[__builtin_ctz(HWCPC_SAMPLE_STRETCHED)]).text,
		show_bytes(recording->bytes).text);
	fflush(stderr);
}

static void erase_progress(struct recording *recording)
{
	if (recording->progress_ns)
		fputs("\r\033[K", stderr);
	recording->progress_ns = 0;
}

static int stop_if_over(struct recording *recording)
{
	int err;

	if (recording->stopped || !workload_is_over())
		return 0;
	recording->stopped = true;
	if (!recording->session)
		return 0;
	do
		err = hwcpc_session_stop(recording->session);
	while (err == -EINTR);
	if (!err)
		return 0;
	erase_progress(recording);
	return fail("cannot stop the session: %s", hwcpc_error());
}

/* The session stops on time even while a slow pipe holds this up. */
static int write_bytes(struct recording *recording, const char *data, size_t bytes)
{
	struct pollfd output = { .fd = recording->destination.fd, .events = POLLOUT };

	while (bytes) {
		ssize_t written = write(output.fd, data, bytes);
		int error = written < 0 ? errno : 0;

		if (error == EAGAIN) {
			poll(&output, 1, -1);
		} else if (error && error != EINTR) {
			erase_progress(recording);
			return fail("cannot write %s: %s%s", recording->destination.name,
				    strerror(error), recording->tally.samples && error != EPIPE ?
				    "; what was written is readable" : "");
		} else if (!error) {
			data += written;
			bytes -= written;
			recording->bytes += written;
		}
		if (stop_if_over(recording))
			return EXIT_FAILURE;
	}
	return 0;
}

static void count_samples(struct recording *recording, struct hwcpc_span span)
{
	const uint32_t layout = recording->session ? HWCPC_LAYOUT_GPU : HWCPC_LAYOUT_CPU;
	const struct hwcpc_record *record;

	while ((record = hwcpc_span_next(&span))) {
		const struct hwcpc_sample_record *sample = (const void *)record;

		if (record->type != HWCPC_RECORD_SAMPLE)
			continue;
		recording->multiplexed |= !!(sample->flags & HWCPC_SAMPLE_MULTIPLEXED);
		if (record->source != layout)
			continue;
		recording->tally.samples++;
		recording->duration_ns += sample->end_ns - sample->begin_ns;
		for (uint32_t flags = sample->flags; flags; flags &= flags - 1)
			recording->tally.flagged[__builtin_ctz(flags)]++;
	}
}

static int write_span(struct recording *recording, struct hwcpc_span span)
{
	if (write_bytes(recording, span.data, span.bytes))
		return EXIT_FAILURE;
	count_samples(recording, span);
	return 0;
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
	return due ? write_span(recording, hwcpc_cpu_recorder_sample(recording->cpu, false)) : 0;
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
			draw_progress(recording);
		/* Nothing may follow the summary. */
		ends = recording->reader && hwcpc_reader_summary(recording->reader);
		if (recording->cpu && !ends && tend_cpu(recording, &wait_ns))
			return EXIT_FAILURE;
		ret = recording->reader ? hwcpc_reader_read(recording->reader, &span, wait_ns) :
					  wait_alone(recording, wait_ns);
		if (ret == -EINTR || ret == -EAGAIN)
			continue;
		ends = !recording->reader || (ret > 0 && hwcpc_reader_summary(recording->reader));
		if (recording->cpu && ends &&
		    write_span(recording, hwcpc_cpu_recorder_sample(recording->cpu, true)))
			return EXIT_FAILURE;
		if (ret <= 0) {
			erase_progress(recording);
			return ret ? fail_library() : 0;
		}
		if (write_span(recording, span))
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
		print_samples(stderr, reader, &recording->tally, recording->duration_ns);
	print_field(stderr, "CPU", "counted %s", hwcpc_reader_note(reader, HWCPC_NOTE_CPU_SCOPE));
	if (recording->multiplexed)
		print_field(stderr, "Caution", "the CPU's counters had to take turns; record fewer");
	hwcpc_reader_close(reader);
}

static int summarise(const struct recording *recording)
{
	uint64_t cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID) - recording->started_cpu_ns;
	const struct hwcpc_summary_record *summary;

	print_field(stderr, "Capture", "%s: %s from %s", recording->destination.name,
		    show_bytes(recording->bytes).text,
		    recording->session ? hwcpc_view_display_name(recording->gpu.view) : "the CPU");
	if (recording->cpu)
		summarise_cpu(recording);
	if (!recording->session)
		return 0;
	summary = hwcpc_reader_summary(recording->reader);
	print_method(stderr, hwcpc_reader_start(recording->reader));
	print_samples(stderr, recording->reader, &recording->tally, recording->duration_ns);
	print_cost(stderr, recording->reader);
	print_cpu_time(stderr, "Recorder", cpu_ns, recording->tally.samples, recording->duration_ns);
	if (!summary)
		return fail("the stream ended with no summary; what was written is readable");
	if (summary->error)
		return fail("the recording ended early: %s", summary->message);
	return 0;
}

/* Nothing but the capture may reach a stream that carries it. */
static int run_command(const struct destination *destination, char **command)
{
	int error_fd = destination_shares(destination, STDERR_FILENO) ? -1 : STDERR_FILENO;
	int output_fd = destination_shares(destination, STDOUT_FILENO) ? error_fd : STDOUT_FILENO;

	return workload_run(command, output_fd, error_fd);
}

/* Messages wait in a buffer: they are printed if the start fails, and otherwise go nowhere. */
static void hold_messages_if_merged(void)
{
	const struct destination output = { .fd = STDOUT_FILENO };
	static char held[16384];

	if (is_standard_stream(options.output) && destination_shares(&output, STDERR_FILENO))
		setvbuf(stderr, held, _IOFBF, sizeof(held));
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
static int start_cpu(struct recording *recording, uint64_t period_ns)
{
	recording->cpu_period_ns = period_ns > CPU_PERIOD_NS ? period_ns : CPU_PERIOD_NS;
	if (hwcpc_cpu_recorder_open(&recording->cpu, recording->names.cpu_set, recording->cpu_scope,
				    recording->cpu_period_ns, recording->reader)) {
		note("%s", hwcpc_error());
		return recording->session ? 0 : EXIT_FAILURE;
	}
	if (hwcpc_cpu_recorder_notice(recording->cpu))
		note("%s", hwcpc_cpu_recorder_notice(recording->cpu));
	recording->cpu_due_ns = read_clock(CLOCK_MONOTONIC) + recording->cpu_period_ns;
	return 0;
}

/* An earlier capture is moved only after all else that can fail. */
static int start(struct recording *recording, const struct hwcpc_session_options *session,
		 uint64_t duration_ns, char **command)
{
	struct destination *destination = &recording->destination;
	const void *preamble;
	size_t bytes;
	int status;

	if (recording->gpu.view) {
		if (hwcpc_session_open(&recording->session, session))
			return fail_library();
		recording->reader = hwcpc_session_reader(recording->session);
	}
	if (recording->names.cpu_set && start_cpu(recording, session->period_ns))
		return EXIT_FAILURE;
	if (duration_ns)
		workload_set_duration(duration_ns);
	recording->started_ns = read_clock(CLOCK_MONOTONIC);
	recording->started_cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	preamble = recording->cpu ? hwcpc_cpu_recorder_preamble(recording->cpu, &bytes) :
				    hwcpc_reader_preamble(recording->reader, &bytes);
	status = write_bytes(recording, preamble, bytes);
	if (!status && command[0])
		status = run_command(destination, command);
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

static int record(struct recording *recording, struct hwcpc_session_options *session,
		  uint64_t duration_ns, char **command)
{
	int status, closed, command_status;

	workload_catch_signals();
	status = destination_open(&recording->destination, options.output);
	if (!status)
		status = start(recording, session, duration_ns, command);
	if (!status)
		status = copy_stream(recording);
	if (!status)
		status = summarise(recording);
	hwcpc_cpu_recorder_close(recording->cpu);
	hwcpc_session_close(recording->session);
	closed = destination_close(&recording->destination);
	command_status = workload_wait();
	return status ? status : closed ? closed : command_status;
}

static int read_config(struct recording *recording, struct hwcpc_session_options *session)
{
	struct hwcpc_settings *settings;
	int status;

	if (hwcpc_settings_open_file(&settings, options.config))
		return fail_library();
	if (settings->period_ns)
		session->period_ns = settings->period_ns;
	session->gpu = settings->gpu;
	recording->cpu_scope = settings->cpu_scope;
	status = sorted_names_add(&recording->names, &settings->counters, !!settings->counters);
	hwcpc_settings_close(settings);
	return status;
}

/* This program's own threads are of no interest, so "process" and "thread" mean the command. */
static int choose_cpu_scope(struct recording *recording, char **command)
{
	if (recording->names.cpu_set && !command[0] && recording->cpu_scope &&
	    recording->cpu_scope != HWCPC_CPU_SYSTEM)
		return fail_usage("%s: that cpu_scope needs a command to run", options.config);
	if (recording->cpu_scope != HWCPC_CPU_SYSTEM)
		recording->cpu_scope = command[0] ? HWCPC_CPU_COMMAND : HWCPC_CPU_SYSTEM;
	return 0;
}

static int run(char **command)
{
	struct hwcpc_session_options session = {
		.size = sizeof(session), .period_ns = DEFAULT_PERIOD_NS, .latency_ns = LATENCY_NS,
	};
	struct recording recording = { 0 };
	uint64_t duration_ns = 0;
	int status;

	hold_messages_if_merged();
	status = options.config ? read_config(&recording, &session) : 0;
	if (!status && ((options.rate && parse_rate(options.rate, &session.period_ns)) ||
			(options.gpu && parse_gpu_index(options.gpu, &session.gpu)) ||
			(options.duration && parse_duration(options.duration, &duration_ns))))
		status = EXIT_USAGE;
	if (!status)
		status = sorted_names_add(&recording.names, options.counters.items,
					  options.counters.count);
	if (!status)
		status = choose_cpu_scope(&recording, command);
	if (!status && !only_cpu(&recording.names))
		status = gpu_open_local(&recording.gpu, session.gpu);
	if (!status && !only_cpu(&recording.names))
		status = gpu_select(&recording.gpu, &recording.names.gpu, NULL);
	session.selection = recording.gpu.selection;
	if (!status)
		status = record(&recording, &session, duration_ns, command);
	gpu_close(&recording.gpu);
	sorted_names_release(&recording.names);
	return status;
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample a GPU's counters into a capture",
	.details = "Recording ends after TIME, when COMMAND ends, or on Ctrl-C. COMMAND is always\n"
		   "waited for, and its exit status is passed on. An earlier FILE becomes FILE.old.\n"
		   "CPU counters, as in -e '*,Cpu*', count COMMAND, or without one the whole system.\n",
	.options = (const struct command_option[]){
		OPTION_COUNTERS(&options.counters),
		{ "config", 0, "FILE", "counters and rate from a JSON file; other options go on top",
		  .value = &options.config },
		{ "rate", 'F', "HZ", "samples a second, up to 100k (default 1000)",
		  .value = &options.rate },
		{ "duration", 'd', "TIME", "stop after this long, as 500ms, 5s or 2min",
		  .value = &options.duration },
		{ "output", 'o', "FILE", "the capture, or - for standard output (default run.hwcpc)",
		  .value = &options.output },
		{ "gpu", 0, "INDEX", "which GPU, as 'hwcpc info' numbers them (default 0)",
		  .value = &options.gpu },
		{ 0 }
	},
	.operands = OPERANDS_COMMAND,
	.run = run,
};
