// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <hwcpc/events.h>
#include <hwcpc/mark.h>

#include "describe.h"
#include "output.h"
#include "recording.h"
#include "stat.h"
#include "workload.h"

#define NS_PER_MS	(NS_PER_S / 1000)
/* Long enough to see one frame of another program, at 60 Hz. */
#define PRELUDE_NS	(20 * NS_PER_MS)
/* A CSF GPU may release its last counts 3 ms after the work has ended. */
#define SETTLE_NS	(10 * NS_PER_MS)
/* Bounds the wait if a signal comes just before it. */
#define WAIT_NS		(100 * NS_PER_MS)
#define MAX_RUNS	100000
#define DEFAULT_PAIRS	5

static struct {
	struct words counters;
	const char *repeat;
	const char *interval;
	const char *duration;
	const char *rate;
	const char *output;
	const char *log;
	const char *gpu;
	bool json;
	bool overhead;
} options;

struct job {
	struct recording_plan plan;	/* has no command: each run starts it */
	struct recording recording;
	struct stats stats;
	int output_fd;			/* the command's standard output */
	int command_status;		/* of the first run that failed */
	bool launched;			/* this recording has been */
	bool ended;			/* and its stream has */
	uint64_t elapsed_ns;		/* of the last run */
};

/* Takes records for up to @wait_ns. Sets @got if there were any. */
static int pump(struct job *job, int64_t wait_ns, bool *got)
{
	struct hwcpc_span span;
	int ret = hwcpc_reader_read(job->recording.reader, &span, wait_ns);

	*got = ret > 0 || ret == -EINTR;
	job->ended = !ret;
	if (ret > 0)
		return runs_add(&job->stats.runs, span) || merge_write(&job->recording.merge, span);
	return !ret || ret == -EINTR || ret == -EAGAIN ? 0 : fail_library();
}

static int drain(struct job *job)
{
	bool got = true;

	while (got)
		if (pump(job, 0, &got))
			return EXIT_FAILURE;
	return 0;
}

static void pause_for(uint64_t ns)
{
	struct timespec left = { .tv_nsec = ns };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

/* Returns once a sample has ended at the mark. A session that has ended is found out later. */
static int mark(struct job *job, char kind, const char *name)
{
	int fd = hwcpc_session_mark_fd(job->recording.session);
	char text[2 + HWCPC_MARK_NAME_LENGTH];
	int err, bytes = snprintf(text, sizeof(text), "%c|%s", kind, name);

	if (fd < 0)
		return fail_library();
	if (hwcpc_reader_start(job->recording.reader)->mode == HWCPC_MODE_NO_MODULE)
		err = hwcpc_mark_to_socket(fd, text, bytes);
	else
		err = hwcpc_mark_to_device(fd, text, bytes);
	return err && !job->ended ? fail("cannot mark the run: %s", strerror(-err)) : 0;
}

static int start_command(struct job *job)
{
	return job->stats.command[0] ? workload_run(job->stats.command, job->output_fd, STDERR_FILENO) :
				       0;
}

static int collect_command(struct job *job)
{
	int status = workload_wait();

	if (!job->command_status)
		job->command_status = status;
	return status;
}

static int begin_run(struct job *job)
{
	int fd = hwcpc_session_mark_fd(job->recording.session), status;

	if (fd < 0)
		return fail_library();
	if (job->stats.command[0] && workload_pass_marks(fd))
		return EXIT_FAILURE;
	job->stats.runs.from_ns = read_clock(CLOCK_MONOTONIC_RAW);
	if (mark(job, 'B', RUN_REGION))
		return EXIT_FAILURE;
	job->elapsed_ns = -read_clock(CLOCK_MONOTONIC);
	status = start_command(job);
	if (!status && !job->launched)
		status = recording_launch(&job->recording);
	job->launched = true;
	return status;
}

/* Reads up to the end of the region, which a full ring or a slow dump may hold up. */
static int end_run(struct job *job)
{
	bool got;

	if (job->stats.command[0] && job->plan.gpu->flags & HWCPC_GPU_CSF) {
		if (mark(job, 'M', RUN_EXIT_MARK))
			return EXIT_FAILURE;
		pause_for(SETTLE_NS);
	}
	if (mark(job, 'E', RUN_REGION) || drain(job))
		return EXIT_FAILURE;
	for (int tries = 0; job->stats.runs.phase != RUN_BETWEEN && !job->ended; tries++) {
		if (tries == 10)
			return fail("the end of the run was lost, so there are no totals");
		hwcpc_session_sample(job->recording.session);
		if (pump(job, WAIT_NS, &got) || drain(job))
			return EXIT_FAILURE;
	}
	return 0;
}

static int run_sampled(struct job *job)
{
	struct stats *stats = &job->stats;
	int status = begin_run(job);
	bool got;

	if (status)
		return status;
	if (!stats->elapsed.count)
		stats_print_start(stats, job->recording.reader);
	stats_print_run_start(stats);
	while (!status && !job->ended && !workload_is_over())
		status = pump(job, WAIT_NS, &got);
	/* After Ctrl-C, what the command does on its way out is still its own. */
	if (workload_is_interrupted())
		workload_wait();
	job->elapsed_ns += read_clock(CLOCK_MONOTONIC);
	if (status || end_run(job))
		return EXIT_FAILURE;
	stats->was_interrupted = workload_is_interrupted() && stats->nr_asked > 1;
	status = collect_command(job);
	stats_end_run(stats, job->elapsed_ns, status);
	if (status || (stats->command[0] && workload_is_interrupted()))
		return mark(job, 'M', RUN_FAILED_MARK);
	return 0;
}

static int open_session(struct job *job)
{
	struct recording *recording = &job->recording;

	job->launched = false;
	job->ended = false;
	if (recording_open(recording, &job->plan))
		return EXIT_FAILURE;
	if (job->plan.output && (destination_shares(&recording->sink.destination, STDOUT_FILENO) ||
				 destination_shares(&recording->sink.destination, STDERR_FILENO) ||
				 destination_shares(&recording->sink.destination, job->output_fd)) &&
	    strcmp(job->plan.output, "/dev/null") != 0)
		return fail_usage("the capture needs a file of its own, apart from the results");
	recording->sink.tend = NULL;
	if (stats_attach(&job->stats, recording->reader) ||
	    recording_write_preamble(recording, recording_preamble(recording)))
		return EXIT_FAILURE;
	if (job->stats.command[0])
		pause_for(PRELUDE_NS);
	return 0;
}

static int finish_session(struct job *job)
{
	const struct hwcpc_summary_record *summary;
	bool got;

	if (!job->ended && recording_stop(&job->recording))
		return EXIT_FAILURE;
	while (!job->ended)
		if (pump(job, WAIT_NS, &got))
			return EXIT_FAILURE;
	summary = hwcpc_reader_summary(job->recording.reader);
	return summary && !summary->error ? 0 :
	       fail("sampling ended early, so the totals are too low: %s",
		    summary ? summary->message : "the stream was cut");
}

static int sample_runs(struct job *job, uint64_t count)
{
	int closed, status = open_session(job);

	/* After a signal the command would be ended at once, so even the first run is left out. */
	for (; !status && count && !job->ended && !workload_is_interrupted(); count--)
		status = run_sampled(job);
	if (!status)
		status = finish_session(job);
	/* Each run has collected its own status. */
	closed = destination_close(&job->recording.sink.destination);
	job->recording.sink.destination = (struct destination){ .fd = -1 };
	recording_close(&job->recording, 0);
	return status ? status : closed;
}

static int run_unsampled(struct job *job, uint64_t *elapsed_ns)
{
	int status;

	/* Both kinds of run then find the machine equally rested. */
	pause_for(PRELUDE_NS);
	unsetenv(HWCPC_MARK_VARIABLE);
	*elapsed_ns = -read_clock(CLOCK_MONOTONIC);
	status = start_command(job);
	if (!status)
		job->stats.nr_failed += !!workload_join();
	*elapsed_ns += read_clock(CLOCK_MONOTONIC);
	collect_command(job);
	return status;
}

/* The order within a pair alternates, so that a drift in speed favours neither kind. */
static int compare_runs(struct job *job)
{
	struct overhead *overhead = &job->stats.overhead;
	int status = 0;

	for (uint64_t pair = 0; pair < job->stats.nr_asked; pair++) {
		uint64_t without_ns = 0;

		if (pair % 2)
			status = run_unsampled(job, &without_ns);
		if (!status && !workload_is_interrupted())
			status = sample_runs(job, 1);
		if (!status && !workload_is_interrupted() && !(pair % 2))
			status = run_unsampled(job, &without_ns);
		if (status || workload_is_interrupted())
			break;
		spread_add(&overhead->with, job->elapsed_ns);
		spread_add(&overhead->without, without_ns);
		spread_add(&overhead->extra, (double)job->elapsed_ns - without_ns);
	}
	return status;
}

static int parse_repeat(const char *text, uint64_t *count)
{
	char *end;

	*count = strtoull(text, &end, 10);
	if (end[strspn(end, " \t\r\n")] || *count < 1 || *count > MAX_RUNS)
		return fail_usage("'%s' is not a number of runs from 1 to %d", text, MAX_RUNS);
	return 0;
}

/* As for perf, a plain number is milliseconds. */
static int parse_interval(const char *text, uint64_t *ns)
{
	char with_unit[64];

	if (!*text || text[strspn(text, "0123456789. \t")] || strlen(text) > sizeof(with_unit) - 3)
		return parse_duration(text, ns);
	snprintf(with_unit, sizeof(with_unit), "%sms", text);
	return parse_duration(with_unit, ns);
}

static int read_options(struct recording_plan *plan, struct stats *stats)
{
	stats->nr_asked = options.overhead ? DEFAULT_PAIRS : 1;
	if ((options.repeat && parse_repeat(options.repeat, &stats->nr_asked)) ||
	    (options.interval && parse_interval(options.interval, &stats->interval_ns)) ||
	    (options.rate && parse_rate(options.rate, &plan->session.period_ns)) ||
	    (options.gpu && parse_gpu_index(options.gpu, &plan->session.gpu)) ||
	    (options.duration && parse_duration(options.duration, &plan->duration_ns)))
		return EXIT_USAGE;
	if (options.overhead && stats->nr_asked < 2)
		return fail_usage("--overhead needs at least 2 runs to tell the noise");
	if (stats->nr_asked > 1 && (!stats->command[0] || options.duration))
		return fail_usage("%s needs a command, and does not go with -d",
				  options.overhead ? "--overhead" : "-r");
	if (options.overhead && options.output)
		return fail_usage("--overhead stops sampling between runs, and so writes no capture");
	if (options.output && is_standard_stream(options.output))
		return fail_usage("the capture needs a file of its own, apart from the results");
	if (stats->interval_ns && stats->interval_ns < plan->session.period_ns)
		return fail_usage("the interval '%s' is shorter than a sample: raise the rate with -F",
				  options.interval);
	if (stats->interval_ns && stats->interval_ns < plan->session.latency_ns)
		plan->session.latency_ns = stats->interval_ns;
	return 0;
}

/* The command keeps the standard output that it was meant to have, unless JSON goes there. */
static int open_results(struct job *job)
{
	bool to_file = options.log && !is_standard_stream(options.log);

	job->stats.out = options.json || options.log ? stdout : stderr;
	job->output_fd = options.json ? STDERR_FILENO : STDOUT_FILENO;
	if (!to_file)
		return 0;
	job->output_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return output_open(options.log, -1);
}

static int measure(struct job *job)
{
	int status;

	workload_catch_signals();
	status = options.overhead ? compare_runs(job) : sample_runs(job, job->stats.nr_asked);
	if (job->stats.elapsed.count && (!status || job->stats.runs.phase == RUN_BETWEEN || job->ended))
		stats_print_end(&job->stats);
	else if (!status)
		status = fail("interrupted before anything was measured");
	return status ? status : job->command_status;
}

static int run(char **command)
{
	struct hwcpc_selection *recorded = NULL;
	const struct tracing tracing = { 0 };
	struct gpu gpu = { 0 };
	struct job job = {
		.plan.session = {
			.size = sizeof(job.plan.session),
			.period_ns = NS_PER_MS,
			.latency_ns = NS_PER_S / 4,
			.flags = HWCPC_CONFIG_EVENTS | HWCPC_CONFIG_CUT_AT_MARKS |
				 HWCPC_CONFIG_KEEP_AWAKE,
		},
		.plan.gpu = &gpu.info,
		.plan.tracing = &tracing,
		.plan.has_runs = true,
		.plan.output = options.output,
		.plan.command = (char *[]){ NULL },
		.stats = { .gpu = &gpu, .command = command, .as_json = options.json },
	};
	int status = read_options(&job.plan, &job.stats);

	if (!status)
		status = gpu_open_local(&gpu, job.plan.session.gpu);
	if (!status)
		status = stat_select(&gpu, &options.counters, &recorded);
	job.plan.view = gpu.view;
	job.plan.session.selection = recorded;
	if (!status)
		status = open_results(&job);
	if (!status)
		status = measure(&job);
	stats_release(&job.stats);
	hwcpc_selection_close(recorded);
	gpu_close(&gpu);
	return status;
}

const struct command stat_command = {
	.name = "stat",
	.summary = "Count a GPU's work during a command, and say what limits it",
	.details = "Results go to standard error, and COMMAND's exit status is passed on. With no\n"
		   "COMMAND, it counts until Ctrl-C or for TIME. The counters are the whole GPU's.\n"
		   "JSON goes to standard output, and COMMAND's output then to standard error.\n",
	.options = (const struct command_option[]){
		OPTION_COUNTERS(&options.counters),
		{ "repeat", 'r', "N", "run COMMAND N times, and give means and their spread",
		  .value = &options.repeat },
		{ "interval", 'I', "TIME", "also print counts this often; a plain number is ms",
		  .value = &options.interval },
		{ "duration", 'd', "TIME", "stop counting after this long, as 500ms, 5s or 2min",
		  .value = &options.duration },
		{ "rate", 'F', "HZ", "samples a second (default 1000)", .value = &options.rate },
		{ "output", 'o', "FILE", "also write a capture, with a region for each run",
		  .value = &options.output },
		{ "log", 0, "FILE", "write the results to FILE, or - for standard output",
		  .value = &options.log },
		OPTION_JSON(&options.json),
		{ "overhead", 0, NULL, "time COMMAND with and without sampling, 5 times each or N",
		  .given = &options.overhead },
		{ "gpu", 0, "INDEX", "which GPU, as 'hwcpc info' numbers them (default 0)",
		  .value = &options.gpu },
		{ 0 }
	},
	.operands = OPERANDS_COMMAND,
	.run = run,
};
