/* SPDX-License-Identifier: MIT */
/*
 * The stress runs in rounds, each a process. It holds witnesses, which are sessions that nothing
 * touches, while its workers raise a storm of disturbances. Their sessions are victims.
 */
#ifndef STRESS_H
#define STRESS_H

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine.h"
#include "sim_run.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define NR_ORDINARY_WORKERS	3
#define NR_WORKERS		(NR_ORDINARY_WORKERS + 2)
#define MAX_TALLIES		96

/* A round has at most two of those from RESETS on, and any of the others. */
enum disturbance_id {
	SESSIONS, THREADS, CROWD, KILLS, FORKS, CONTROL, SCRATCH, PMU, NETLINK, CALLS,
	RESETS, HANGS, UNBIND, HOTPLUG, SUSPEND, UNLOAD, ALLOCATIONS, NR_DISTURBANCES
};

#define ONLY(id) (1u << (id))
#define ORDINARY (ONLY(RESETS) - 1)

struct disturbance {
	const char *name, *description;
	void (*act)(void);
	const char *(*obstacle)(void);	/* why this machine cannot, or NULL */
};

extern const struct disturbance disturbances[NR_DISTURBANCES];

enum driver_id { CSF, JOB_MANAGER, ADRENO, PANFROST, REAL_KBASE, NR_DRIVERS };

extern const char *const driver_names[NR_DRIVERS];

/* Fixed before the round's process starts. */
extern struct round {
	unsigned int number;
	enum driver_id driver;
	uint32_t disturbances;
	bool sweeps;	/* the run has no disturbance but ALLOCATIONS */
} this_round;

static inline bool round_has(uint32_t mask)
{
	return this_round.disturbances & mask;
}

typedef const char *_Atomic atomic_text;

struct actor {
	atomic_int pid;
	atomic_text deed;
};

struct tally {
	atomic_text name;
	atomic_ulong count;
};

struct sweep {
	unsigned int subject;
	long budget;
};

/* In memory that every process has. */
extern struct shared {
	atomic_bool storming, calming, was_unbound;
	atomic_uint target_index;
	atomic_uint untried;	/* the disturbances that this storm has yet to begin */
	struct actor conductor, workers[NR_WORKERS];
	struct tally tallies[MAX_TALLIES];
	struct sweep sweeps[NR_DRIVERS];
} *shared;

/* tally.c. @name is a constant, which is known by its address. */
void tally(const char *name);
void print_tallies(void);

/* random.c: each thread has a sequence of its own. */
void random_seed(uint64_t seed);
uint64_t random_bits(void);
uint32_t random_below(uint32_t limit);
void random_fill(void *to, size_t bytes);
void random_nap(uint32_t most_us);
/* The number of one of the bits of @mask. */
unsigned int random_member(uint32_t mask);

#define ONE_IN(odds) (!random_below(odds))
#define CHOICES(...) ((const uint64_t[]){ __VA_ARGS__ })
#define ONE_OF(...) (CHOICES(__VA_ARGS__)[random_below(ARRAY_SIZE(CHOICES(__VA_ARGS__)))])

/* round.c */
void run_round(void);
/* Like fork(), but the child has a sequence of its own, and dies with its parent. */
pid_t spawn(void);
/* Fails unless the child succeeds or was killed by SIGKILL. */
void reap(pid_t child);

/* watchdog.c. Returns whether the round passed in time. */
bool watch_round(pid_t round);
/* Counts the threads whose names begin so, and can print their kernel stacks. */
size_t find_threads(const char *prefix, bool print);

/* leaks.c */
void check_module_is_busy(void);
void check_module_is_idle(void);

/* gpus.c. The storm is aimed at the target. Real kbase has no bystander. */
enum role { TARGET, BYSTANDER };

uint32_t available_drivers(void);
void gpus_add(void);
/* Fails if the driver has not got back all that it gave out. */
void gpus_remove(void);
/* NULL for real kbase. */
const struct sim_gpu *gpu_of(enum role role);
unsigned int gpu_index(enum role role);
bool gpu_has_node(enum role role, const char *path);
void gpus_set_busy(bool busy);
void gpu_read_truth(enum role role, struct sim_truth *truth);
void target_set_bound(bool bound);

/* No driver survives an unbind while a program has its node open, as in starting a hand-over. */
int lock_node(bool for_unbind);
void unlock_node(int lock);

/* real_kbase.c. It counts only what is injected, which the next dump takes. */
bool real_kbase_exists(void);
void real_kbase_open(void);
void real_kbase_close(void);
/* Returns false while it is closed. */
bool real_kbase_inject(void);
void real_kbase_read_truth(struct sim_truth *truth);
void real_kbase_set_bound(bool bound);
long real_kbase_users(void);

/* witness.c */
void witnesses_open(void);
/* Lets a moment of work pass, and reads what the witnesses have. */
void witnesses_watch(void);
/* Compares what they have counted since the last check with the truth. */
void witnesses_check(bool after_storm);
void witnesses_close(void);

/* victim.c */
void choose_mode(bool hand_over);
struct hwcpc_session_options random_options(void);
/* These give NULL if the session is refused for a cause that this round can have. */
struct hwcpc_session *open_victim_with(const struct hwcpc_session_options *options, bool hand_over);
struct hwcpc_session *open_victim(void);
int victim_fd(struct hwcpc_session *session);
/* Reads, samples and marks at random. */
void use_victim(struct hwcpc_session *session);
struct hwcpc_counter_id common_counter(void);

/* The disturbances. Each call is one short action, and leaves nothing open. */
void disturb_sessions(void);
void disturb_threads(void);
void disturb_crowd(void);
void disturb_kills(void);
void disturb_forks(void);
void disturb_control(void);
void disturb_scratch(void);
void disturb_pmu(void);
void disturb_netlink(void);
void disturb_calls(void);
void disturb_resets(void);
void disturb_hangs(void);
void disturb_unbind(void);
void disturb_hotplug(void);
void disturb_suspend(void);
void disturb_unload(void);
void disturb_allocations(void);

/* Ends a failure that a reset has left waiting for the next dump. */
void recover_from_resets(void);

const char *needs_simulator(void);
const char *needs_pmu(void);
const char *needs_second_cpu(void);
const char *needs_pm_test(void);
const char *needs_module_file(void);
const char *needs_fault_injection(void);

#endif
