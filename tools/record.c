// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <unistd.h>

#include "cpu_names.h"
#include "flight.h"
#include "output.h"
#include "quantity.h"
#include "workload.h"

/* How far the file may lag. Each wake-up costs two system calls. */
#define LATENCY_NS	(NS_PER_S / 4)
#define DEFAULT_PERIOD_NS (NS_PER_S / 1000)

static struct {
	struct words counters;
	const char *rate;
	const char *duration;
	const char *output;
	const char *gpu;
	const char *config;
	bool keep_awake;
	struct tracing_options tracing;
	struct flight_options flight;
} options = { .output = "run.hwcpc" };

/* Messages wait in a buffer: they are printed if the start fails, and otherwise go nowhere. */
static void hold_messages_if_merged(void)
{
	const struct destination output = { .fd = STDOUT_FILENO };
	static char held[16384];

	if (is_standard_stream(options.output) && destination_shares(&output, STDERR_FILENO))
		setvbuf(stderr, held, _IOFBF, sizeof(held));
}

static int read_config(struct recording_plan *plan, struct sorted_names *names)
{
	struct hwcpc_settings *settings;
	int status;

	if (hwcpc_settings_open_file(&settings, options.config))
		return fail_library();
	if (settings->period_ns)
		plan->session.period_ns = settings->period_ns;
	plan->session.gpu = settings->gpu;
	plan->cpu_scope = settings->cpu_scope;
	status = sorted_names_add(names, &settings->counters, !!settings->counters);
	hwcpc_settings_close(settings);
	return status;
}

/* This program's own threads are of no interest, so "process" and "thread" mean the command. */
static int choose_cpu_scope(struct recording_plan *plan)
{
	if (plan->cpu_scope == HWCPC_CPU_SYSTEM)
		return 0;
	if (plan->cpu_set && !plan->command[0] && plan->cpu_scope)
		return fail_usage("%s: that cpu_scope needs a command to run", options.config);
	plan->cpu_scope = plan->command[0] ? HWCPC_CPU_COMMAND : HWCPC_CPU_SYSTEM;
	return 0;
}

/* All that can be judged without a GPU. */
static int read_options(struct recording_plan *plan, struct sorted_names *names,
			struct tracing *tracing, struct flight *flight)
{
	int status = options.config ? read_config(plan, names) : 0;

	if (status)
		return status;
	if ((options.rate && parse_rate(options.rate, &plan->session.period_ns)) ||
	    (options.gpu && parse_gpu_index(options.gpu, &plan->session.gpu)) ||
	    (options.duration && parse_duration(options.duration, &plan->duration_ns)) ||
	    tracing_parse(tracing, &options.tracing, &plan->session) ||
	    flight_parse(flight, &options.flight, tracing, &plan->session))
		return EXIT_USAGE;
	if (sorted_names_add(names, options.counters.items, options.counters.count))
		return EXIT_FAILURE;
	if (options.keep_awake)
		plan->session.flags |= HWCPC_CONFIG_KEEP_AWAKE;
	plan->cpu_set = names->cpu_set;
	if (plan->cpu_set && options.flight.before)
		return fail_usage("--flight cannot record the CPU's counters");
	if (only_cpu(names) && tracing_is_asked(tracing))
		return fail_usage("events are recorded beside a GPU's counters: name one with -e");
	return choose_cpu_scope(plan);
}

static int choose_counters(struct recording_plan *plan, struct gpu *gpu, const struct words *names,
			   const struct flight *flight)
{
	int status = gpu_open_local(gpu, plan->session.gpu);

	if (!status)
		status = gpu_select(gpu, names, NULL);
	if (!status)
		status = triggers_select(&flight->triggers, gpu);
	plan->gpu = &gpu->info;
	plan->view = gpu->view;
	plan->session.selection = gpu->selection;
	return status;
}

static int record(const struct recording_plan *plan, struct flight *flight)
{
	struct recording recording;
	int status;

	workload_catch_signals();
	status = recording_open(&recording, plan);
	if (!status)
		status = flight->before_ns ? flight_run(flight, &recording) : recording_run(&recording);
	if (!status && !flight->before_ns)
		status = recording_summarise(&recording);
	return recording_close(&recording, status);
}

static int run(char **command)
{
	struct sorted_names names = { 0 };
	struct tracing tracing = { 0 };
	struct flight flight = { 0 };
	struct gpu gpu = { 0 };
	struct recording_plan plan = {
		.session.size = sizeof(plan.session),
		.session.period_ns = DEFAULT_PERIOD_NS,
		.session.latency_ns = LATENCY_NS,
		.tracing = &tracing,
		.output = options.output,
		.command = command,
	};
	int status;

	hold_messages_if_merged();
	status = read_options(&plan, &names, &tracing, &flight);
	if (!status && !only_cpu(&names))
		status = choose_counters(&plan, &gpu, &names.gpu, &flight);
	if (!status)
		status = record(&plan, &flight);
	triggers_release(&flight.triggers);
	tracing_release(&tracing);
	gpu_close(&gpu);
	sorted_names_release(&names);
	return status;
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample a GPU's counters into a capture",
	.details = "Recording ends after TIME, when COMMAND ends, or on Ctrl-C. COMMAND is always\n"
		   "waited for, and its exit status is passed on. An earlier FILE becomes FILE.old.\n"
		   "CPU counters, as in -e '*,Cpu*', count COMMAND, or without one the whole system.\n"
		   "\n"
		   "A TRIGGER is mark:NAME, event:SYSTEM:NAME, signal, or a condition on counters, as\n"
		   "'MaliExtBusRdStallRate > 40'. SIGUSR1 is always one. The first to fire counts.\n",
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
		{ "keep-awake", 0, NULL, "keep an Adreno from sleeping, which can restart its counters",
		  .given = &options.keep_awake },
		TRACING_OPTIONS(options.tracing),
		{ "flight", 0, "TIME", "save only this much before a trigger, and a little after",
		  .value = &options.flight.before },
		{ "trigger", 0, "TRIGGER", "what --flight waits for; may be repeated (default signal)",
		  .values = &options.flight.triggers },
		{ "after", 0, "TIME", "how much to save after the trigger (default 500ms)",
		  .value = &options.flight.after },
		{ 0 }
	},
	.operands = OPERANDS_COMMAND,
	.run = run,
};
