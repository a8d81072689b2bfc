// SPDX-License-Identifier: GPL-2.0
/* Jobs: those of the processes that write commands, and the phases of a script that has owners. */
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <linux/string.h>

#include "gpu.h"

/* A script's jobs cost nothing until somebody listens for them. */
static atomic_t listeners;
static DECLARE_WAIT_QUEUE_HEAD(news);

int sim_listener_arrives(void)
{
	atomic_inc(&listeners);
	wake_up_all(&news);
	return 0;
}

void sim_listener_leaves(void)
{
	atomic_dec(&listeners);
	wake_up_all(&news);
}

static struct sim_job new_job(struct sim_gpu *gpu, const struct task_struct *owner, u8 slot)
{
	return (struct sim_job){ owner->tgid, owner->pid, slot, atomic_inc_return(&gpu->jobs.atoms) };
}

/* Makes the scripted job agree with the script. Gives the time until it must again. */
static ktime_t follow_script(struct sim_gpu *gpu)
{
	struct sim_workload *work = &gpu->hw.work;
	struct sim_jobs *jobs = &gpu->jobs;
	bool follows;

	mutex_lock(&gpu->hw.lock);
	sim_workload_advance(work);
	follows = work->script.owned && atomic_read(&listeners);
	if (jobs->has_scripted && (!follows || work->admitted_step != work->step)) {
		sim_trace_job(gpu, &jobs->scripted, SLOT_STOP);
		jobs->has_scripted = false;
	}
	if (follows && !jobs->has_scripted && sim_workload_is_busy(work)) {
		const u8 *load = sim_workload_load(work);

		jobs->scripted = new_job(gpu, jobs->owners[!!load[SIM_COMPUTE]],
					 load[SIM_NON_FRAGMENT] > load[SIM_FRAGMENT]);
		jobs->has_scripted = true;
		sim_trace_job(gpu, &jobs->scripted, SLOT_START);
	}
	work->script.gated = follows;
	work->admitted_step = work->step;

	u64 left_ns = follows ? sim_workload_phase_left_ns(work) : U64_MAX;

	mutex_unlock(&gpu->hw.lock);
	return min_t(u64, left_ns, KTIME_MAX);
}

static int own_jobs(void *gpu)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);

	add_wait_queue(&news, &wait);
	while (!kthread_should_stop()) {
		WRITE_ONCE(wait.flags, wait.flags & ~WQ_FLAG_WOKEN);
		/* News that comes after the look below leaves the flag set. */
		smp_mb();

		ktime_t left = gpu ? follow_script(gpu) : KTIME_MAX;

		set_current_state(TASK_IDLE);
		if (!(READ_ONCE(wait.flags) & WQ_FLAG_WOKEN) && !kthread_should_stop())
			schedule_hrtimeout(left == KTIME_MAX ? NULL : &left, HRTIMER_MODE_REL);
		__set_current_state(TASK_RUNNING);
	}
	remove_wait_queue(&news, &wait);
	return 0;
}

static int set_owners(struct sim_gpu *gpu, int argc, char **argv)
{
	int err = argc == SIM_OWNERS ? 0 : -EINVAL;

	mutex_lock(&gpu->hw.lock);
	for (int i = 0; !err && i < SIM_OWNERS; i++) {
		struct task_struct *owner = gpu->jobs.owners[i] ?:
					    kthread_run(own_jobs, i ? NULL : gpu, "%s", argv[i]);

		err = PTR_ERR_OR_ZERO(owner);
		if (!err)
			gpu->jobs.owners[i] = owner;
	}
	gpu->hw.work.script.owned = !err;
	mutex_unlock(&gpu->hw.lock);
	return err;
}

static int run_job(struct sim_gpu *gpu, int argc, char **argv)
{
	struct sim_jobs *jobs = &gpu->jobs;
	struct sim_phase phase;
	struct sim_job job;
	u32 slot = 0;
	int err = sim_job_parse(argc, argv, &phase, &slot);

	if (err || slot >= SIM_JOB_SLOTS || gpu->hw.work.halted)
		return -EINVAL;
	job = new_job(gpu, current, slot);

	mutex_lock(&jobs->next[slot]);
	if (!gpu->shape.csf)
		sim_trace_job(gpu, &job, SLOT_START);
	mutex_lock(&jobs->head[slot]);
	mutex_unlock(&jobs->next[slot]);
	if (gpu->shape.csf)
		sim_trace_job(gpu, &job, SLOT_START);

	mutex_lock(&gpu->hw.lock);
	sim_job_run(&gpu->hw.work, &phase, &gpu->hw.lock);
	mutex_unlock(&gpu->hw.lock);

	sim_trace_job(gpu, &job, SLOT_STOP);
	mutex_unlock(&jobs->head[slot]);
	return 0;
}

static int trace_slot(struct sim_gpu *gpu, int argc, char **argv)
{
	static const char *const events[] = { "start", "stop", "soft-stop" };
	int event = argc ? match_string(events, ARRAY_SIZE(events), argv[0]) : -EINVAL;
	struct sim_job job;
	u8 slot;

	if (event < 0 || (argc != 2 && argc != 4) || kstrtou8(argv[1], 0, &slot))
		return -EINVAL;
	job = new_job(gpu, current, slot);
	if (argc == 4 && (kstrtoint(argv[2], 0, &job.tgid) || kstrtou8(argv[3], 0, &job.atom)))
		return -EINVAL;
	if (argc == 4)
		job.pid = job.tgid;
	sim_trace_job(gpu, &job, SLOT_START + event);
	return 0;
}

static int flood(struct sim_gpu *gpu, int argc, char **argv)
{
	u32 count;

	if (argc != 1 || kstrtou32(argv[0], 0, &count))
		return -EINVAL;
	while (count-- && !signal_pending(current)) {
		struct sim_job job = new_job(gpu, current, SIM_JOB_SLOTS - 1);

		sim_trace_job(gpu, &job, SLOT_START);
		sim_trace_job(gpu, &job, SLOT_STOP);
		cond_resched();
	}
	return 0;
}

static int trace_frequency(struct sim_gpu *gpu, int argc, char **argv)
{
	u16 mhz;

	if (argc != 1 || kstrtou16(argv[0], 0, &mhz))
		return -EINVAL;
	sim_trace_frequency(gpu, mhz);
	return 0;
}

static int show_tracepoints(struct sim_gpu *gpu, int argc, char **argv)
{
	bool shown;

	if (argc != 1 || kstrtobool(argv[0], &shown))
		return -EINVAL;
	gpu->jobs.hides = !shown;
	sim_trace_hide(!shown);
	return 0;
}

static const struct {
	const char *name;
	int (*run)(struct sim_gpu *gpu, int argc, char **argv);
} commands[] = {
	{ "job", run_job },
	{ "owners", set_owners },
	{ "slot", trace_slot },
	{ "flood", flood },
	{ "frequency", trace_frequency },
	{ "tracepoints", show_tracepoints },
};

static int run_command(struct sim_gpu *gpu, int argc, char **argv)
{
	int err;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(gpu, argc - 1, argv + 1);
	err = sim_hardware_command(gpu, argc, argv);
	if (!err && (!strcmp(argv[0], "power") || !strcmp(argv[0], "cores")))
		sim_trace_power(gpu);
	return err;
}

int sim_jobs_command(struct sim_gpu *gpu, int argc, char **argv)
{
	int err = run_command(gpu, argc, argv);

	/* A new script has no owners, and the last one's job ends before the command returns. */
	if (gpu->jobs.owners[0] && atomic_read(&listeners)) {
		follow_script(gpu);
		wake_up_all(&news);
	}
	return err;
}

void sim_jobs_init(struct sim_gpu *gpu)
{
	for (int slot = 0; slot < SIM_JOB_SLOTS; slot++) {
		mutex_init(&gpu->jobs.head[slot]);
		mutex_init(&gpu->jobs.next[slot]);
	}
}

void sim_jobs_release(struct sim_gpu *gpu)
{
	for (int i = 0; i < SIM_OWNERS; i++)
		if (gpu->jobs.owners[i])
			kthread_stop(gpu->jobs.owners[i]);
	if (gpu->jobs.hides)
		sim_trace_hide(false);
}
