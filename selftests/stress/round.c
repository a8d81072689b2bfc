// SPDX-License-Identifier: MIT
/* One round: a calm, a storm and a calm, with a check of the witnesses after each. */
#include <sys/prctl.h>

#include "stress.h"

#define STORM_NS (1500 * SIM_MS)

pid_t spawn(void)
{
	uint64_t seed = random_bits();
	pid_t child = fork();

	SIM_CHECK(child >= 0, "cannot fork: %s", strerror(errno));
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		random_seed(seed);
	}
	return child;
}

void reap(pid_t child)
{
	int status;

	SIM_CHECK(waitpid(child, &status, 0) == child, "a process is lost: %s", strerror(errno));
	SIM_CHECK(!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL),
		  "a process ended with status %#x", status);
}

static _Noreturn void work(struct actor *worker, uint32_t mask)
{
	while (!shared->storming)
		usleep(10000);
	do {
		unsigned int id = random_member(mask & shared->untried ?: mask);
		const struct disturbance *disturbance = &disturbances[id];

		shared->untried &= ~ONLY(id);
		worker->deed = disturbance->name;
		disturbance->act();
		tally(disturbance->name);
		/* The module can be unloaded only between actions. */
		if (round_has(ONLY(UNLOAD)))
			random_nap(400000);
	} while (!shared->calming);
	_exit(EXIT_SUCCESS);
}

static void start_worker(struct actor *worker, uint32_t mask)
{
	pid_t child = mask ? spawn() : 0;

	if (mask && !child)
		work(worker, mask);
	worker->pid = child;
}

/* Before the witnesses are opened, so that no worker has their files. */
static void start_workers(void)
{
	uint32_t grave = this_round.disturbances & ~ORDINARY;

	shared->untried = this_round.disturbances;
	shared->storming = false;
	shared->calming = false;
	shared->was_unbound = false;
	for (int i = 0; i < NR_WORKERS; i++) {
		start_worker(&shared->workers[i], i < NR_ORDINARY_WORKERS ?
			     this_round.disturbances & ORDINARY : grave & -grave);
		if (i >= NR_ORDINARY_WORKERS)
			grave &= grave - 1;
	}
}

static bool any_worker_is_left(void)
{
	bool any = false;
	int status;

	for (struct actor *worker = shared->workers; worker < shared->workers + NR_WORKERS; worker++) {
		if (worker->pid && waitpid(worker->pid, &status, WNOHANG) == worker->pid) {
			SIM_CHECK(!status, "a worker ended with status %#x, in '%s'", status,
				  worker->deed);
			worker->pid = 0;
		}
		any |= worker->pid;
	}
	return any;
}

static void storm(void)
{
	uint64_t began_ns = sim_now_ns();

	shared->conductor.deed = "the storm";
	if (round_has(ONLY(UNBIND)))
		real_kbase_close();
	gpus_set_busy(true);
	shared->storming = true;
	while (any_worker_is_left()) {
		witnesses_watch();
		shared->calming = !shared->untried && sim_now_ns() - began_ns > STORM_NS;
	}
	if (round_has(ONLY(RESETS)))
		recover_from_resets();
	witnesses_check(true);
}

static void calm(void)
{
	shared->conductor.deed = "a calm";
	witnesses_open();
	gpus_set_busy(true);
	witnesses_watch();
	witnesses_check(false);
}

void run_round(void)
{
	shared->conductor.pid = getpid();
	shared->conductor.deed = "setting up";
	gpus_add();
	start_workers();
	calm();
	if (round_has(ONLY(UNLOAD)))
		witnesses_close();
	storm();
	calm();
	shared->conductor.deed = "looking for leaks";
	if (this_round.number == 1)
		check_module_is_busy();
	witnesses_close();
	check_module_is_idle();
	gpus_remove();
}
