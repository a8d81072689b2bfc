// SPDX-License-Identifier: GPL-2.0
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

/* How busy each kind of work keeps each unit, in percent and in the order of enum sim_unit. */
static const struct {
	const char *name;
	u8 load[SIM_UNITS];
} kinds[] = {
	{ "idle", { 0 } },
	{ "steady", { 100, 100, 100, 100, 100, 100, 100, 100 } },
	{ "geometry", { 100, 100, 0, 90, 15, 45, 10, 75 } },
	{ "fragment", { 100, 10, 0, 8, 100, 80, 100, 55 } },
	{ "compute", { 100, 0, 100, 100, 0, 100, 0, 100 } },
};

int sim_workload_init(struct sim_workload *work, unsigned int counters)
{
	*work = (struct sim_workload){
		.counters = kvcalloc(counters, sizeof(*work->counters), GFP_KERNEL),
		.count = counters,
		.now_ns = ktime_get_raw_ns(),
	};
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

u64 sim_workload_advance(struct sim_workload *work)
{
	u64 now = ktime_get_raw_ns();

	if (!work->halted)
		work->running_ns += now - work->now_ns;

	while (work->now_ns < now && current_phase(work)) {
		const u8 *load = current_phase(work)->load;
		u64 ns = min(now, work->step_end_ns) - work->now_ns;

		for (int unit = 0; unit < SIM_UNITS && !work->halted; unit++)
			work->percent_ns[unit] += ns * load[unit];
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

bool sim_workload_is_busy(const struct sim_workload *work)
{
	return current_phase(work) && current_phase(work)->load[SIM_ANY];
}

u64 sim_workload_phase_left_ns(const struct sim_workload *work)
{
	return current_phase(work) ? work->step_end_ns - work->now_ns : U64_MAX;
}

static int parse_phase(char *text, bool timed, struct sim_phase *phase)
{
	const char *name = strsep(&text, ":");

	phase->us = USEC_PER_SEC;
	if (timed != !!text || (text && kstrtou32(text, 0, &phase->us)) || phase->us < MIN_PHASE_US)
		return -EINVAL;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		phase->load = kinds[i].load;
		if (!strcmp(name, kinds[i].name))
			return 0;
	}
	return -EINVAL;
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
	if (strcmp(argv[0], "vary"))
		return -ENOENT;

	if (argc != 2 || kstrtou32(argv[1], 0, &percent) || percent > MAX_VARY_PERCENT)
		return -EINVAL;
	work->vary_percent = percent;
	return 0;
}
