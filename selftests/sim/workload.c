// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/jhash.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/timekeeping.h>

#include "workload.h"

#define MIN_PHASE_US 50
#define MAX_VARY_PERCENT 90
#define MAX_JOB_US (10 * USEC_PER_SEC)
#define HITCH_STALL_FACTOR 16
/* Stands for the GPU's saturation of the unit. */
#define FULL U8_MAX

struct running_job {
	struct list_head node;
	const u8 *load;
	u64 left_ns;
};

/* How busy each kind of work keeps each unit, in percent and in the order of enum sim_unit. */
static const struct {
	const char *name;
	u8 load[SIM_UNITS];
} kinds[] = {
	{ "idle", { 0 } },
	{ "steady", { 100, 100, 100, 100, 100, 100, 100, 100, 100 } },
	{ "geometry", { 100, 100, 0, 90, 15, 45, 10, 75, 75 } },
	{ "fragment", { 100, 10, 0, 8, 100, 80, 100, 55, 55 } },
	{ "compute", { 100, 0, 100, 100, 0, 100, 0, 100, 100 } },
	{ "arithmetic-bound", { 100, 0, 100, 100, 0, FULL, 10, 30, 30 } },
	{ "texture-bound", { 100, 10, 0, 8, 100, 30, FULL, 55, 55 } },
	{ "memory-bound", { 100, 0, 100, 100, 0, 25, 10, 200, FULL } },
	{ "geometry-bound", { 100, FULL, 0, 100, 15, 30, 10, 75, 75 } },
	{ "cpu-bound", { 25, 5, 0, 5, 20, 20, 20, 15, 15 } },
	{ "mixed", { 100, 10, 0, 8, 100, FULL, FULL, 55, 55 } },
};

int sim_workload_init(struct sim_workload *work, unsigned int counters)
{
	*work = (struct sim_workload){
		.counters = kvcalloc(counters, sizeof(*work->counters), GFP_KERNEL),
		.count = counters,
		.now_ns = ktime_get_raw_ns(),
	};
	INIT_LIST_HEAD(&work->jobs);
	return work->counters ? 0 : -ENOMEM;
}

void sim_workload_release(struct sim_workload *work)
{
	kvfree(work->counters);
}

static const struct sim_phase *current_phase(const struct sim_workload *work)
{
	const struct sim_script *script = &work->script;

	if (!script->repeats && work->step >= script->length)
		return NULL;
	return &script->phases[work->step % script->length];
}

static void begin_step(struct sim_workload *work, unsigned int step)
{
	u32 vary = work->vary_percent;
	u32 percent = 100 - vary + jhash_1word(step, 0) % (2 * vary + 1);
	const struct sim_phase *phase;

	work->step = step;
	phase = current_phase(work);
	if (phase)
		work->step_end_ns = work->now_ns + (u64)phase->us * percent * (NSEC_PER_USEC / 100);
}

static void add_work(struct sim_workload *work, const u8 *load, u64 ns)
{
	for (int unit = 0; unit < SIM_UNITS; unit++)
		work->percent_ns[unit] += ns * (load[unit] == FULL ? work->saturation[unit] :
								     load[unit]);
}

/* How much of the next @ns is in the hitch. */
static u64 hitch_ns(const struct sim_workload *work, u64 ns)
{
	u64 begin = max(work->now_ns, work->hitch_begin_ns);
	u64 end = min(work->now_ns + ns, work->hitch_end_ns);

	return end > begin ? end - begin : 0;
}

static void add_hitch(struct sim_workload *work, u64 ns)
{
	add_work(work, kinds[1].load, ns);
	for (struct sim_counter *c = work->counters; c < work->counters + work->count; c++)
		if (c->stalls)
			c->offset += div_u64(ns * c->per_ms * (HITCH_STALL_FACTOR - 1), NSEC_PER_MSEC);
}

static void release_late(struct sim_workload *work)
{
	sim_workload_inject(work, work->late.counter, work->late.events);
	work->late.events = 0;
}

u64 sim_workload_advance(struct sim_workload *work)
{
	u64 now = ktime_get_raw_ns(), elapsed = now - work->now_ns;
	struct running_job *job;

	if (work->late.events && now >= work->late.due_ns)
		release_late(work);
	if (!work->halted)
		work->running_ns += elapsed;
	if (!work->halted && hitch_ns(work, elapsed))
		add_hitch(work, hitch_ns(work, elapsed));
	list_for_each_entry(job, &work->jobs, node) {
		u64 ns = min(elapsed, job->left_ns);

		add_work(work, job->load, ns);
		job->left_ns -= ns;
	}

	while (work->now_ns < now && current_phase(work)) {
		const u8 *load = current_phase(work)->load;
		u64 ns = min(now, work->step_end_ns) - work->now_ns;

		if (!work->halted && (!work->script.gated || work->step == work->admitted_step))
			add_work(work, load, ns - hitch_ns(work, ns));
		work->now_ns += ns;
		if (work->now_ns == work->step_end_ns)
			begin_step(work, work->step + 1);
	}
	work->now_ns = now;
	return now;
}

/* A unit's busy time, split so that multiplying it by a rate cannot overflow. */
struct busy_time {
	u64 ms;
	u32 ns;
};

static struct busy_time busy_time(const struct sim_workload *work, enum sim_unit unit)
{
	struct busy_time time;

	time.ms = div_u64_rem(div_u64(work->percent_ns[unit], 100), NSEC_PER_MSEC, &time.ns);
	return time;
}

static u64 total(const struct sim_counter *counter, struct busy_time time)
{
	u64 rate = counter->paused ? 0 : counter->per_ms;

	return counter->offset + time.ms * rate + div_u64(time.ns * rate, NSEC_PER_MSEC);
}

void sim_workload_read(const struct sim_workload *work, u64 *totals)
{
	struct busy_time times[SIM_UNITS];

	for (int unit = 0; unit < SIM_UNITS; unit++)
		times[unit] = busy_time(work, unit);
	for (unsigned int i = 0; i < work->count; i++)
		totals[i] = total(&work->counters[i], times[work->counters[i].unit]);
}

u64 sim_workload_total(const struct sim_workload *work, unsigned int counter)
{
	return total(&work->counters[counter], busy_time(work, work->counters[counter].unit));
}

/* Changes a counter's pace from now on, and leaves its total where it is. */
static void set_pace(struct sim_workload *work, struct sim_counter *counter, u32 per_ms,
		     bool paused)
{
	struct busy_time time = busy_time(work, counter->unit);
	u64 before = total(counter, time);

	counter->per_ms = per_ms;
	counter->paused = paused;
	counter->offset += before - total(counter, time);
}

void sim_workload_set_rate(struct sim_workload *work, unsigned int counter, u32 per_ms)
{
	set_pace(work, &work->counters[counter], per_ms, work->counters[counter].paused);
}

void sim_workload_pause(struct sim_workload *work, unsigned int counter, bool paused)
{
	set_pace(work, &work->counters[counter], work->counters[counter].per_ms, paused);
}

void sim_workload_inject(struct sim_workload *work, unsigned int counter, u64 events)
{
	work->counters[counter].offset += events;
}

void sim_workload_inject_late(struct sim_workload *work, unsigned int counter, u64 events, u32 us)
{
	release_late(work);
	work->late = (struct sim_late){ counter, events, work->now_ns + (u64)us * NSEC_PER_USEC };
}

const u8 *sim_workload_load(const struct sim_workload *work)
{
	return current_phase(work) ? current_phase(work)->load : NULL;
}

bool sim_workload_is_busy(const struct sim_workload *work)
{
	return current_phase(work) && current_phase(work)->load[SIM_ANY];
}

u64 sim_workload_phase_left_ns(const struct sim_workload *work)
{
	return current_phase(work) ? work->step_end_ns - work->now_ns : U64_MAX;
}

static int parse_kind(const char *name, struct sim_phase *phase)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		phase->load = kinds[i].load;
		if (!strcmp(name, kinds[i].name))
			return 0;
	}
	return -EINVAL;
}

static int parse_phase(char *text, bool timed, struct sim_phase *phase)
{
	const char *name = strsep(&text, ":");

	phase->us = USEC_PER_SEC;
	if (timed != !!text || (text && kstrtou32(text, 0, &phase->us)) || phase->us < MIN_PHASE_US)
		return -EINVAL;
	return parse_kind(name, phase);
}

int sim_job_parse(int argc, char **argv, struct sim_phase *phase, u32 *place)
{
	if (argc < 2 || argc > 3 || kstrtou32(argv[1], 0, &phase->us) || phase->us > MAX_JOB_US ||
	    (argc == 3 && kstrtou32(argv[2], 0, place)))
		return -EINVAL;
	return parse_kind(argv[0], phase);
}

static u64 job_ns(struct sim_workload *work, u32 us)
{
	/* In thousandths of the length, and so in nanoseconds for each microsecond. */
	u32 noise = work->noise_percent * 10;

	return (u64)us * (1000 - noise + jhash_1word(work->noisy_jobs++, work->noise_seed) %
					 (2 * noise + 1));
}

void sim_job_run(struct sim_workload *work, const struct sim_phase *phase, struct mutex *lock)
{
	struct running_job job = { .load = phase->load, .left_ns = job_ns(work, phase->us) };

	sim_workload_advance(work);
	list_add(&job.node, &work->jobs);
	while (job.left_ns) {
		unsigned long us = DIV_ROUND_UP_ULL(job.left_ns, NSEC_PER_USEC);

		mutex_unlock(lock);
		usleep_range(us, us + 1);
		mutex_lock(lock);
		sim_workload_advance(work);
	}
	list_del(&job.node);
}

static int plant_hitch(struct sim_workload *work, int argc, char **argv)
{
	u32 us, after = 0;

	if (argc < 1 || argc > 2 || kstrtou32(argv[0], 0, &us) || us > MAX_JOB_US ||
	    (argc == 2 && kstrtou32(argv[1], 0, &after)))
		return -EINVAL;
	work->hitch_begin_ns = work->now_ns + (u64)after * NSEC_PER_USEC;
	work->hitch_end_ns = work->hitch_begin_ns + (u64)us * NSEC_PER_USEC;
	return 0;
}

static int set_noise(struct sim_workload *work, int argc, char **argv)
{
	u32 percent, seed = 0;

	if (argc < 1 || argc > 2 || kstrtou32(argv[0], 0, &percent) || percent > MAX_VARY_PERCENT ||
	    (argc == 2 && kstrtou32(argv[1], 0, &seed)))
		return -EINVAL;
	work->noise_percent = percent;
	work->noise_seed = seed;
	work->noisy_jobs = 0;
	return 0;
}

static int start_script(struct sim_workload *work, int count, char **phases, bool timed,
			bool repeats)
{
	struct sim_script script = { .length = count, .repeats = repeats };

	if (count < 1 || count > (timed ? SIM_MAX_PHASES : 1))
		return -EINVAL;
	for (int i = 0; i < count; i++)
		if (parse_phase(phases[i], timed, &script.phases[i]))
			return -EINVAL;

	work->script = script;
	begin_step(work, 0);
	return 0;
}

int sim_workload_command(struct sim_workload *work, int argc, char **argv)
{
	u32 percent;

	if (!strcmp(argv[0], "work"))
		return start_script(work, argc - 1, argv + 1, false, true);
	if (!strcmp(argv[0], "loop"))
		return start_script(work, argc - 1, argv + 1, true, true);
	if (!strcmp(argv[0], "once"))
		return start_script(work, argc - 1, argv + 1, true, false);
	if (!strcmp(argv[0], "hitch"))
		return plant_hitch(work, argc - 1, argv + 1);
	if (!strcmp(argv[0], "noise"))
		return set_noise(work, argc - 1, argv + 1);
	if (strcmp(argv[0], "vary"))
		return -ENOENT;

	if (argc != 2 || kstrtou32(argv[1], 0, &percent) || percent > MAX_VARY_PERCENT)
		return -EINVAL;
	work->vary_percent = percent;
	return 0;
}
