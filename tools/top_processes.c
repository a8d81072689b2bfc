// SPDX-License-Identifier: MIT
#include <string.h>

#include "command.h"
#include "top_processes.h"

/* A process stays listed for this many frames after its last job, so that rows do not flicker. */
#define LINGER_FRAMES 10

struct top_account {
	const char *name;
	uint32_t pid;
	uint64_t open_jobs;
	uint64_t counted_to_ns;
	uint64_t busy_ns;	/* these two are of this interval */
	uint64_t jobs;
	uint64_t total_ns;
	uint64_t listed_until;	/* a frame's number */
};

int top_processes_open(struct top_processes *processes, const struct hwcpc_reader *reader)
{
	return hwcpc_pairing_open(&processes->pairing, reader, HWCPC_BY_JOB) ? fail_library() : 0;
}

void top_processes_close(struct top_processes *processes)
{
	hwcpc_pairing_close(processes->pairing);
	free(processes->accounts);
	free(processes->failure);
}

void top_processes_add(struct top_processes *processes, struct hwcpc_span span)
{
	if (!processes->failure && hwcpc_pairing_add(processes->pairing, span))
		processes->failure = must(strdup(hwcpc_error()));
}

static struct top_account *find_account(struct top_processes *processes,
					const struct hwcpc_activity *job)
{
	size_t known = processes->nr_accounts, count = job->group + 1;
	struct top_account *account;

	if (count > known) {
		processes->accounts = must(realloc(processes->accounts, count * sizeof(*account)));
		memset(processes->accounts + known, 0, (count - known) * sizeof(*account));
		processes->nr_accounts = count;
	}
	account = &processes->accounts[job->group];
	account->name = job->name;
	account->pid = job->pid;
	return account;
}

/* Time in which several of a process's jobs overlap counts once. */
static void count_until(struct top_account *account, const struct top_frame *frame, uint64_t time_ns)
{
	if (account->counted_to_ns < frame->begin_ns)
		account->counted_to_ns = frame->begin_ns;
	if (time_ns <= account->counted_to_ns)
		return;
	if (account->open_jobs)
		account->busy_ns += time_ns - account->counted_to_ns;
	account->counted_to_ns = time_ns;
}

static void count_job(struct top_account *account, const struct top_frame *frame,
		      const struct hwcpc_activity *job)
{
	if (!job->ended || job->flags & HWCPC_ACTIVITY_NO_BEGIN) {
		count_until(account, frame, job->begin_ns);
		account->open_jobs++;
		account->jobs++;
	}
	if (job->ended) {
		count_until(account, frame, job->end_ns);
		account->open_jobs--;
	}
}

static void list_process(struct top_frame *frame, const struct top_process *process)
{
	size_t at = frame->nr_processes;

	if (at < TOP_MAX_PROCESSES)
		frame->nr_processes++;
	for (; at && frame->processes[at - 1].share < process->share; at--)
		if (at < TOP_MAX_PROCESSES)
			frame->processes[at] = frame->processes[at - 1];
	if (at < TOP_MAX_PROCESSES)
		frame->processes[at] = *process;
}

static void count_jobs(struct top_processes *processes, const struct top_frame *frame)
{
	struct hwcpc_activity *job;
	int ret;

	processes->lost = false;
	while ((ret = hwcpc_pairing_next(processes->pairing, frame->end_ns, &job)) > 0) {
		if (job->kind == HWCPC_ACTIVITY_LOSS)
			processes->lost = true;
		else
			count_job(find_account(processes, job), frame, job);
	}
	if (ret)
		processes->failure = must(strdup(hwcpc_error()));
}

void top_processes_take(struct top_processes *processes, struct top_frame *frame)
{
	double interval_ns = frame->end_ns - frame->begin_ns;

	frame->nr_processes = 0;
	if (!processes->failure)
		count_jobs(processes, frame);
	if (processes->failure) {
		frame->why_no_processes = processes->failure;
		return;
	}
	if (processes->nr_accounts)
		frame->why_no_processes = NULL;
	if (processes->lost && !frame->caution)
		frame->caution = "Events were lost: shares may be wrong";

	for (size_t i = 0; i < processes->nr_accounts; i++) {
		struct top_account *account = &processes->accounts[i];

		count_until(account, frame, frame->end_ns);
		account->total_ns += account->busy_ns;
		if (account->busy_ns || account->jobs)
			account->listed_until = frame->number + LINGER_FRAMES;
		if (frame->number <= account->listed_until)
			list_process(frame, &(struct top_process){
				.name = account->name,
				.pid = account->pid,
				.share = 100 * (double)account->busy_ns / interval_ns,
				.jobs_per_s = 1e9 * account->jobs / interval_ns,
				.total_ns = account->total_ns,
			});
		account->busy_ns = 0;
		account->jobs = 0;
	}
}
