// SPDX-License-Identifier: MIT
/* What sampling costs with hwcpc, beside the usual way to read the driver. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hwcpc.h>

#include "bench.h"
#include "sampling.h"
#include "source/base.h"

#define PERIOD_NS		MS
/* Often enough for every dump to have counts, and out of step with the dumps. */
#define INJECT_PERIOD_NS	(PERIOD_NS * 937 / 1000)
/* A new session takes an Adreno to be busy for 250 ms. */
#define WARM_UP_NS		(400 * MS)

#define STALL_PERIOD_NS		100000
#define STALL_CYCLE_NS		(150 * MS)
#define STALL_NS		(50 * MS)

enum figure { CPU, CPU_SHARE, SYSCALLS, BYTES, TOP_RATE, TOP_RATE_SHARE, DELIVERED, NR_FIGURES };

static const struct {
	const char *name;
	int decimals;
} figures[NR_FIGURES] = {
	[CPU] = { "cpu_ns_per_sample", 0 },
	[CPU_SHARE] = { "cpu_share_with_values", 3 },
	[SYSCALLS] = { "syscalls_per_sample", 4 },
	[BYTES] = { "bytes_per_sample", 0 },
	[TOP_RATE] = { "top_rate_hz", 0 },
	[TOP_RATE_SHARE] = { "top_rate_share_with_values", 3 },
	[DELIVERED] = { "delivered_under_stalls", 4 },
};

struct run {
	const struct contender *contender;
	const char *path;		/* NULL until the contender has run */
	double figures[NR_FIGURES];	/* NaN if not measured */
};

static const char usage[] =
	"usage: hwcpc-bench sampling [OPTION]...\n"
	"Measures hwcpc beside kbase's own periodic reader: kinstr_prfcnt or, on a driver\n"
	"that has none, vinstr. On an Adreno the peer is a loop of timed READ calls, and the\n"
	"GPU is left as busy or as idle as it is. Run it as root.\n"
	"\n"
	"  --json            print an object\n"
	"  --reader NAME     only stock, or only hwcpc\n"
	"  --test NAME       only one of:\n"
	"      cpu           time and bytes a sample at 1 kHz: the whole system, less its rest\n"
	"      syscalls      the reader's system calls a sample at 1 kHz\n"
	"      rate          samples a second when asked for 100 kHz\n"
	"      stalls        share delivered at 10 kHz, the reader stalling 50 ms in every 150\n"
	"  --duration MS     length of each test (default 1500)\n"
	"  --gpu-off         let the GPU power down; by default it is kept on\n"
	"  --decode          hwcpc also decodes and reads all counters; stock does not\n"
	"  --no-inject       do not feed counts to a kbase that has no GPU\n"
	"\n"
	"hwcpc sends no values for a sample that is all zeros, which is cheaper. So bytes_per_sample\n"
	"counts only samples with values, and *_share_with_values tell how many had them.\n";

static struct stock_device device;
static uint64_t duration_ns = 1500 * MS;
static bool inject = true, injected, decode, gpu_off, adreno;

static void read_for(struct run *run, struct delivery *delivery, uint64_t time_ns)
{
	for (uint64_t until_ns = delivery->end_ns + time_ns; delivery->end_ns < until_ns;)
		run->contender->read(delivery);
}

/* Returns an empty delivery, which ends where the warm-up did. */
static struct delivery start(struct run *run, uint64_t period_ns)
{
	struct delivery delivery = {};

	run->path = run->contender->open(&device, period_ns);
	run->contender->read(&delivery);
	read_for(run, &delivery, WARM_UP_NS);
	return (struct delivery){ .end_ns = delivery.end_ns };
}

/* The busy time of @time_ns with no reader, which includes the meter's own and the injector's. */
static int64_t baseline_ns(uint64_t time_ns)
{
	uint64_t begin_ns;
	int64_t busy_ns;

	meter_sleep_until(meter_now_ns() + WARM_UP_NS);
	begin_ns = meter_now_ns();
	busy_ns = meter_busy_ns();
	meter_sleep_until(begin_ns + time_ns);
	return meter_busy_ns() - busy_ns;
}

static void test_cpu(struct run *run)
{
	struct delivery delivery;
	uint64_t time_ns;
	int64_t busy_ns;

	injected = inject && injector_start(&device, INJECT_PERIOD_NS);
	meter_busy_ns(); /* its first call costs more */
	delivery = start(run, PERIOD_NS);

	time_ns = meter_now_ns();
	busy_ns = meter_busy_ns();
	read_for(run, &delivery, duration_ns);
	time_ns = meter_now_ns() - time_ns;
	busy_ns = meter_busy_ns() - busy_ns;

	run->contender->close();
	busy_ns -= baseline_ns(time_ns);
	if (injected)
		injector_stop();

	run->figures[CPU] = (double)busy_ns / delivery.samples;
	run->figures[CPU_SHARE] = (double)delivery.with_values / delivery.samples;
	if (delivery.with_values)
		run->figures[BYTES] = (double)delivery.value_bytes / delivery.with_values;
}

static double count_syscalls(const volatile uint64_t *count, const void *parent)
{
	struct run run = *(const struct run *)parent;
	struct delivery delivery;
	uint64_t before;

	/* Some releases answer only the process that opened the node. */
	if (!adreno && stock_device_open(&device))
		err(1, "cannot use " STOCK_NODE);
	delivery = start(&run, PERIOD_NS);
	before = *count;
	read_for(&run, &delivery, duration_ns);
	return (double)(*count - before) / delivery.samples;
}

static void test_syscalls(struct run *run)
{
	run->figures[SYSCALLS] = meter_syscalls(count_syscalls, run);
}

static void test_rate(struct run *run)
{
	struct delivery delivery = start(run, HWCPC_MIN_PERIOD_NS);
	uint64_t begin_ns = delivery.end_ns;

	read_for(run, &delivery, duration_ns);
	run->contender->close();
	run->figures[TOP_RATE] = (double)delivery.samples * SECOND / (delivery.end_ns - begin_ns);
	run->figures[TOP_RATE_SHARE] = (double)delivery.with_values / delivery.samples;
}

static void test_stalls(struct run *run)
{
	struct delivery delivery = start(run, STALL_PERIOD_NS);
	uint64_t begin_ns = delivery.end_ns, cycle_ns = meter_now_ns();
	double share;

	/* A reader that wakes late for a stall still stalls for as long. */
	for (uint64_t end_ns = cycle_ns + duration_ns; cycle_ns < end_ns;) {
		meter_sleep_until(meter_now_ns() + STALL_NS);
		for (cycle_ns += STALL_CYCLE_NS; meter_now_ns() < cycle_ns;)
			run->contender->read(&delivery);
	}
	run->contender->close();
	share = (double)delivery.samples * STALL_PERIOD_NS / (delivery.end_ns - begin_ns);
	run->figures[DELIVERED] = share < 1 ? share : 1;
}

static const struct {
	const char *name;
	void (*run)(struct run *run);
} tests[] = {
	{ "cpu", test_cpu },
	{ "syscalls", test_syscalls },
	{ "rate", test_rate },
	{ "stalls", test_stalls },
};

static void print_json(const struct run *runs, size_t nr_runs, const char *policy)
{
	printf("{\"power_policy\": \"%s\", \"injected\": %s, \"decoded\": %s", policy,
	       injected ? "true" : "false", decode ? "true" : "false");
	for (const struct run *run = runs; run < runs + nr_runs; run++) {
		printf(",\n \"%s\": {\"path\": ", run->contender->name);
		printf(run->path ? "\"%s\"" : "null", run->path);
		for (int i = 0; i < NR_FIGURES; i++) {
			printf(", \"%s\": ", figures[i].name);
			printf(isnan(run->figures[i]) ? "null" : "%.*f", figures[i].decimals,
			       run->figures[i]);
		}
		printf("}");
	}
	printf("}\n");
}

static void print_table(const struct run *runs, size_t nr_runs, const char *policy)
{
	printf("Power policy: %s%s\n\n%-28s", policy,
	       injected ? "; counts were injected during the cpu test" : "", "");
	for (size_t run = 0; run < nr_runs; run++)
		printf("%10s", runs[run].contender->name);
	printf("%s\n%-28s", nr_runs == NR_CONTENDERS ? "     ratio" : "", "path");
	for (size_t run = 0; run < nr_runs; run++)
		printf("%10s", runs[run].path ?: "-");
	for (int i = 0; i < NR_FIGURES; i++) {
		double ratio = runs[nr_runs - 1].figures[i] / runs[0].figures[i];

		printf("\n%-28s", figures[i].name);
		for (size_t run = 0; run < nr_runs; run++)
			if (isnan(runs[run].figures[i]))
				printf("%10s", "-");
			else
				printf("%10.*f", figures[i].decimals, runs[run].figures[i]);
		if (nr_runs == NR_CONTENDERS && isfinite(ratio))
			printf("%10.3f", ratio);
	}
	printf("\n");
}

static void restore_and_die(int number)
{
	stock_power_restore();
	raise(number);
}

/* Returns the policy that is in force. */
static const char *hold_power(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };
	struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };
	const char *policy = gpu_off ? "coarse_demand" : "always_on";

	atexit(stock_power_restore);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
	if (!stock_power_set(&device, policy))
		return policy;
	if (errno != ENOENT || gpu_off)
		err(1, "cannot set the GPU's power policy");
	return "unknown";
}

static uint64_t parse_duration(const char *text)
{
	char *end;
	unsigned long ms = strtoul(text, &end, 10);

	if (*end || ms < 1 || ms > 600000)
		errx(2, "--duration takes 1 to 600000 milliseconds, not '%s'", text);
	return ms * MS;
}

int bench_sampling(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "reader", required_argument, NULL, 'r' },
		{ "test", required_argument, NULL, 't' },
		{ "duration", required_argument, NULL, 'd' },
		{ "gpu-off", no_argument, NULL, 'o' },
		{ "decode", no_argument, NULL, 'D' },
		{ "no-inject", no_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	const char *reader = NULL, *test = NULL, *policy;
	size_t nr_runs = 0, first = 0, last = ARRAY_SIZE(tests);
	struct run runs[NR_CONTENDERS] = {};
	struct hwcpc_gpu_info gpu;
	bool json = false;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			json = true;
			break;
		case 'r':
			reader = optarg;
			break;
		case 't':
			test = optarg;
			break;
		case 'd':
			duration_ns = parse_duration(optarg);
			break;
		case 'o':
			gpu_off = true;
			inject = false;
			break;
		case 'D':
			decode = true;
			break;
		case 'n':
			inject = false;
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? 0 : 2;
		}
	}
	if (optind < argc)
		errx(2, "unexpected argument '%s'", argv[optind]);

	for (size_t i = 0; i < NR_CONTENDERS; i++)
		if (!reader || !strcasecmp(reader, contenders[i].name))
			runs[nr_runs++].contender = &contenders[i];
	if (!nr_runs)
		errx(2, "--reader takes stock or hwcpc, not '%s'", reader);
	if (test) {
		while (strcasecmp(test, tests[first].name))
			if (++first == last)
				errx(2, "--test takes cpu, syscalls, rate or stalls, not '%s'", test);
		last = first + 1;
	}

	adreno = !hwcpc_gpu_query(0, &gpu) && gpu.driver == HWCPC_DRIVER_KGSL;
	inject &= !adreno;
	if (adreno && runs[0].contender == &contenders[0])
		runs[0].contender = &kgsl_contender;
	if (!adreno && stock_device_open(&device))
		err(1, "cannot use " STOCK_NODE);
	if (decode)
		contender_enable_decoding();
	policy = adreno ? "unchanged" : hold_power();
	for (struct run *run = runs; run < runs + nr_runs; run++) {
		for (int i = 0; i < NR_FIGURES; i++)
			run->figures[i] = NAN;
		for (size_t i = first; i < last; i++)
			tests[i].run(run);
	}
	(json ? print_json : print_table)(runs, nr_runs, policy);
	return 0;
}
