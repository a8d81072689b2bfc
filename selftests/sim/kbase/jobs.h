/* SPDX-License-Identifier: GPL-2.0 */
/* A GPU's jobs, and the tracepoints that tell of them. */
#ifndef SIM_KBASE_JOBS_H
#define SIM_KBASE_JOBS_H

#include <linux/mutex.h>

#define SIM_JOB_SLOTS	3
#define SIM_OWNERS	2

struct sim_gpu;

enum sim_slot_event { SLOT_START = 1, SLOT_STOP, SLOT_SOFT_STOP };

/* A job manager's atom, or the time for which a group of command streams has a slot. */
struct sim_job {
	pid_t tgid, pid;
	u8 slot, atom;
};

struct sim_jobs {
	/* A job manager's slot runs one atom, and holds the next. */
	struct mutex head[SIM_JOB_SLOTS], next[SIM_JOB_SLOTS];
	atomic_t atoms;
	bool hides;

	/* These are under the hardware's lock. The first owner's thread follows the script. */
	struct task_struct *owners[SIM_OWNERS];
	struct sim_job scripted;
	bool has_scripted;
};

/* jobs.c */
void sim_jobs_init(struct sim_gpu *gpu);
void sim_jobs_release(struct sim_gpu *gpu);
/* Runs any command of the hardware's too. */
int sim_jobs_command(struct sim_gpu *gpu, int argc, char **argv);
int sim_listener_arrives(void);
void sim_listener_leaves(void);

/* trace.c */
void sim_trace_job(const struct sim_gpu *gpu, const struct sim_job *job, enum sim_slot_event event);
void sim_trace_power(const struct sim_gpu *gpu);
void sim_trace_frequency(const struct sim_gpu *gpu, u32 mhz);
void sim_trace_hide(bool hidden);

#endif
