// SPDX-License-Identifier: MIT
/*
 * Each allocation of an operation fails in turn, from the last to the first.
 *
 * fail-nth counts for one task, and a sampler's thread does most of a start. So this task is marked
 * for failslab, and so is kthreadd, from which a new thread inherits the mark. The allocation that
 * overdraws a budget fails, and what is left of the budget tells how much came before it. That is
 * the next budget. A sweep lasts for many rounds, so a run with other disturbances picks at random.
 */
#include <glob.h>
#include <limits.h>

#include <hwcpc/monitor.h>

#include "stress.h"

#define FAULTS		"/sys/kernel/debug/"
#define OWN_MARK	"/proc/thread-self/make-it-fail"
#define TRIALS		32
#define KTHREADD_MARK	"/proc/2/make-it-fail"

static const char *const injectors[] = { "failslab", "fail_page_alloc" };

static void start_session(bool hand_over, uint32_t flags)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options), .gpu = shared->target_index, .period_ns = 10 * SIM_MS,
		.ring_bytes = 1, .flags = flags,
	};
	struct hwcpc_session *session;

	choose_mode(hand_over);
	if (hwcpc_session_open(&session, &options)) {
		SIM_CHECK(*hwcpc_error(), "a session was refused with no cause");
		return;
	}
	SIM_CHECK(gpu_has_node(TARGET, hwcpc_reader_gpu(hwcpc_session_reader(session))->node),
		  "a session has started on another GPU");
	hwcpc_session_sample(session);
	hwcpc_session_stop(session);
	hwcpc_session_close(session);
}

static void self_attach(void)
{
	start_session(false, HWCPC_CONFIG_EVENTS | HWCPC_CONFIG_CUT_AT_JOBS);
}

static void hand_over(void)
{
	start_session(true, HWCPC_CONFIG_NO_DIRECT);
}

static void open_event(void)
{
	struct hwcpc_counter_id id = common_counter();

	close(machine_open_event(shared->target_index, id.block, id.countable, -1));
}

static void monitor_a_session(void)
{
	struct hwcpc_monitor *monitor;

	if (hwcpc_monitor_open(&monitor))
		return;
	if (!hwcpc_monitor_subscribe(monitor) && !hwcpc_monitor_list(monitor))
		start_session(false, HWCPC_CONFIG_NO_DIRECT);
	hwcpc_monitor_close(monitor);
}

static void (*const operations[])(void) = { self_attach, hand_over, open_event, monitor_a_session };

#define NR_SUBJECTS (ARRAY_SIZE(operations) * ARRAY_SIZE(injectors))

struct path {
	char chars[80];
};

static struct path setting(const char *injector, const char *name)
{
	struct path path;

	snprintf(path.chars, sizeof(path.chars), FAULTS "%s/%s", injector, name);
	return path;
}

static void set(const char *injector, const char *name, long value)
{
	char text[24];

	snprintf(text, sizeof(text), "%ld", value);
	sim_write(setting(injector, name).chars, text);
}

const char *needs_fault_injection(void)
{
	if (real_kbase_exists())
		return "kbase's model of a GPU allocates each interrupt, and waits for ever without it";
	for (size_t i = 0; i < ARRAY_SIZE(injectors); i++)
		if (access(setting(injectors[i], "space").chars, F_OK))
			return "the kernel lacks CONFIG_FAILSLAB or CONFIG_FAIL_PAGE_ALLOC";
	return NULL;
}

static void prepare(void)
{
	/* Paging this program in from the host must not fail. */
	SIM_CHECK(!mlockall(MCL_CURRENT), "cannot lock the program in memory");
	set("fail_page_alloc", "min-order", 0);
	set("fail_page_alloc", "ignore-gfp-highmem", 0);
	for (size_t i = 0; i < ARRAY_SIZE(injectors); i++) {
		set(injectors[i], "verbose", 0);
		set(injectors[i], "task-filter", 1);
		set(injectors[i], "ignore-gfp-wait", 0);
	}
}

/* The kernel's new workers have inherited the mark too. */
static void clean_up(void)
{
	glob_t marks;

	SIM_CHECK(!glob("/proc/[0-9]*/make-it-fail", 0, NULL, &marks), "cannot list the tasks");
	for (char **path = marks.gl_pathv; *path; path++)
		sim_try_write(*path, "0");
	globfree(&marks);
	for (size_t i = 0; i < ARRAY_SIZE(injectors); i++)
		set(injectors[i], "task-filter", 0);
}

static void mark(int fd, bool marked)
{
	SIM_CHECK(write(fd, marked ? "1" : "0", 1) == 1, "cannot mark a task: %s", strerror(errno));
}

/* Returns how much was allocated before the failure, or in all if there was none. */
static long run_within(void (*operation)(void), const char *injector, long budget)
{
	int own = open(OWN_MARK, O_WRONLY | O_CLOEXEC);

	set(injector, "space", budget);
	set(injector, "times", 1);
	set(injector, "probability", 100);
	sim_write(KTHREADD_MARK, "1");
	mark(own, true);
	operation();
	mark(own, false);
	sim_write(KTHREADD_MARK, "0");
	set(injector, "probability", 0);
	close(own);
	if (!machine_number(setting(injector, "times").chars))
		tally("allocations: failed");
	return budget - machine_number(setting(injector, "space").chars);
}

static long run_subject(unsigned int subject, long budget)
{
	return run_within(operations[subject % ARRAY_SIZE(operations)],
			  injectors[subject / ARRAY_SIZE(operations)], budget);
}

static void try_next(struct sweep *sweep)
{
	sweep->budget = run_subject(sweep->subject, sweep->budget ?: INT_MAX);
	if (!sweep->budget) {
		sweep->subject = (sweep->subject + 1) % NR_SUBJECTS;
		tally("allocations: operations swept whole");
	}
}

static void try_some_at_random(void)
{
	unsigned int subject = random_below(NR_SUBJECTS);
	long all = run_subject(subject, INT_MAX);

	for (int i = 0; i < 3; i++)
		run_subject(subject, 1 + random_below(all));
}

void disturb_allocations(void)
{
	prepare();
	for (int i = 0; this_round.sweeps && i < TRIALS; i++)
		try_next(&shared->sweeps[this_round.driver]);
	for (int i = 0; !this_round.sweeps && i < TRIALS / 8; i++)
		try_some_at_random();
	clean_up();
}
