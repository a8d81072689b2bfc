/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The work of a simulated GPU, whatever its driver. A script of phases keeps the GPU's units
 * busy, and each counter counts at its own rate while its unit is busy. Counts are computed
 * from the time on request, so they are exact and need no timer. The caller serialises calls.
 */
#ifndef SIM_WORKLOAD_H
#define SIM_WORKLOAD_H

#include <linux/list.h>
#include <linux/mutex.h>

#define SIM_MAX_PHASES 32

enum sim_unit {
	SIM_ANY,
	SIM_GEOMETRY,
	SIM_COMPUTE,
	SIM_NON_FRAGMENT,
	SIM_FRAGMENT,
	SIM_ARITHMETIC,
	SIM_TEXTURE,
	SIM_MEMORY,
	SIM_STALL,	/* waits for memory */
	SIM_UNITS
};

struct sim_counter {
	u64 offset;
	u32 per_ms;
	u8 unit;
	bool paused;
	bool stalls;	/* it counts far faster in a hitch */
};

struct sim_phase {
	const u8 *load;
	u32 us;
};

struct sim_script {
	struct sim_phase phases[SIM_MAX_PHASES];
	unsigned int length;
	bool repeats;
	bool owned;	/* its phases are jobs */
	bool gated;	/* only the admitted step counts, so no work comes before its job */
};

/* Events that are yet to be counted. */
struct sim_late {
	unsigned int counter;
	u64 events;
	u64 due_ns;
};

struct sim_workload {
	struct sim_counter *counters;
	unsigned int count;

	struct sim_script script;
	unsigned int step, admitted_step;
	u32 vary_percent;
	u32 noise_percent, noise_seed, noisy_jobs;
	u64 step_end_ns;
	u64 now_ns;
	u64 hitch_begin_ns, hitch_end_ns;
	struct list_head jobs;
	struct sim_late late;
	/* The load, in percent of the rates, that makes each unit the limit of this GPU. */
	u16 saturation[SIM_UNITS];

	/* The script runs on while this is set, but nothing is counted. */
	bool halted;
	u64 running_ns;
	u64 percent_ns[SIM_UNITS];
};

int sim_workload_init(struct sim_workload *work, unsigned int counters);
void sim_workload_release(struct sim_workload *work);

/* Brings the workload up to the present, which it returns. The calls below act at that time. */
u64 sim_workload_advance(struct sim_workload *work);
void sim_workload_read(const struct sim_workload *work, u64 *totals);
u64 sim_workload_total(const struct sim_workload *work, unsigned int counter);
void sim_workload_set_rate(struct sim_workload *work, unsigned int counter, u32 per_ms);
void sim_workload_pause(struct sim_workload *work, unsigned int counter, bool paused);
void sim_workload_inject(struct sim_workload *work, unsigned int counter, u64 events);
/* Counts them @us from now. Any that were still waiting are counted at once. */
void sim_workload_inject_late(struct sim_workload *work, unsigned int counter, u64 events, u32 us);

/* How busy the present phase keeps each unit; NULL if the script is over. */
const u8 *sim_workload_load(const struct sim_workload *work);
bool sim_workload_is_busy(const struct sim_workload *work);
/* The time left in the present phase; U64_MAX if the script is over. */
u64 sim_workload_phase_left_ns(const struct sim_workload *work);

/*
 * work KIND          that work, until further notice
 * loop KIND:US...    those phases, over and over
 * once KIND:US...    those phases, then idle
 * vary PERCENT       each phase is longer or shorter by up to this much, the same in every run
 * noise PERCENT [SEED]  the same for the jobs from now on, in the same way for each seed
 * hitch US [AFTER]   steady work that stalls on memory replaces the script, AFTER us from now
 *
 * KIND is as in README.md. Returns -ENOENT for another command.
 */
int sim_workload_command(struct sim_workload *work, int argc, char **argv);

/* Takes KIND US [PLACE]. */
int sim_job_parse(int argc, char **argv, struct sim_phase *phase, u32 *place);
/* Adds exactly this work to the script's, and sleeps without @lock until it is done. */
void sim_job_run(struct sim_workload *work, const struct sim_phase *phase, struct mutex *lock);

#endif
