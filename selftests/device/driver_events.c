// SPDX-License-Identifier: MIT
/* What the module makes of the simulated drivers' tracepoints. */
#include <errno.h>
#include <hwcpc/events.h>
#include <linux/capability.h>
#include <sys/prctl.h>

#include "expect.h"
#include "machine.h"
#include "sim_adreno.h"
#include "sim_mali.h"

#define EVENTS		HWCPC_CONFIG_EVENTS
#define CUTS		(HWCPC_CONFIG_EVENTS | HWCPC_CONFIG_CUT_AT_JOBS)
#define JOB_MANAGER	"release=r43 csf=0"

static const struct hwcpc_event_record *next_event(const struct sim_run *run, const void *after)
{
	const struct hwcpc_record *record = after ?: (const void *)run->stream.start;

	do
		record = (const void *)((const char *)record + record->size);
	while (record->type != HWCPC_RECORD_EVENT && record->type != HWCPC_RECORD_SUMMARY);
	return record->type == HWCPC_RECORD_EVENT ? (const void *)record : NULL;
}

#define for_each_event(run) \
	for (const struct hwcpc_event_record *event = NULL; (event = next_event(run, event));)

static const struct hwcpc_event_record *begin_of(const struct sim_run *run,
						 const struct hwcpc_event_record *end)
{
	for_each_event(run)
		if (event < end && event->kind == HWCPC_EVENT_JOB_BEGIN &&
		    event->track == end->track && event->value == end->value)
			return event;
	return NULL;
}

static void print_job(FILE *out, char sign, const struct hwcpc_event_record *begin, __u64 track)
{
	if (begin && begin->pid != (__u32)getpid())
		fprintf(out, " %c%u@%llu", sign, begin->pid, track);
	else
		fprintf(out, " %c%s@%llu", sign, begin ? "me" : "?", track);
}

/* Stops the session, and gives its events. "+OWNER@TRACK" begins a job, and "-" ends that one. */
static const char *events_of(struct sim_run *run)
{
	static char text[1000];
	FILE *out = fmemopen(memset(text, 0, sizeof(text)), sizeof(text) - 1, "w");

	sim_run_stop(run);
	for_each_event(run) {
		if (event->kind == HWCPC_EVENT_JOB_BEGIN)
			print_job(out, '+', event, event->track);
		else if (event->kind == HWCPC_EVENT_JOB_END)
			print_job(out, '-', begin_of(run, event), event->track);
		else
			fprintf(out, " %s=%llu", hwcpc_event_kind_name(event->kind), event->value);
	}
	fclose(out);
	return text + 1;
}

/* Runs commands that are parted by commas, in a session of their own. */
static const char *events_from(const struct sim_gpu *gpu, const char *commands)
{
	struct sim_run *run = SIM_RUN(gpu, .flags = EVENTS);
	char *rest = strdupa(commands), *command;
	const char *events;

	while ((command = strsep(&rest, ",")))
		sim_command(gpu, "%s", command);
	events = events_of(run);
	sim_run_close(run);
	return events;
}

static int refusal(const struct sim_gpu *gpu)
{
	struct hwcpc_session_options options = {
		.size = sizeof(options),
		.gpu = sim_index(gpu),
		.flags = CUTS,
	};
	struct hwcpc_session *session;

	return -hwcpc_session_open(&session, &options);
}

MALI_FIXTURE(slots);
MALI_VARIANT(slots, r43, .settings = JOB_MANAGER " clocks=0");
MALI_VARIANT(slots, r15, .settings = "release=r15 csf=0");

TEST_F(slots, a_job_has_its_owner_and_name)
{
	struct sim_run *run = SIM_RUN(mali, .flags = EVENTS);

	prctl(PR_SET_NAME, "renderer");
	EXPECT_EQ(HWCPC_START_JOBS,
		  run->stream.start->flags & (HWCPC_START_JOBS | HWCPC_START_CUT_AT_JOBS));
	sim_command(mali, "job steady 1000 2");
	ASSERT_STREQ("+me@2 -me@2", events_of(run));
	EXPECT_STREQ("renderer", hwcpc_event_name(next_event(run, NULL)));
}

TEST_F(slots, power_is_told_once_and_its_loss_ends_every_job)
{
	EXPECT_STREQ("power=1 +7@0 -7@0 power=0 power=1",
		     events_from(mali, "cores 1,cores 5,slot start 0 7 1,slot start 0 8 1,power off,power on"));
}

MALI_FIXTURE(atoms);
MALI_VARIANT(atoms, job_manager, .settings = JOB_MANAGER);

TEST_F(atoms, are_paired_whatever_the_driver_leaves_out)
{
	static const struct {
		const char *what, *traced, *events;
	} cases[] = {
		{ "the next atom waits, but not for another slot",
		  "start 0 7 1,start 0 8 1,start 1 9 1,stop 0,stop 1,stop 0",
		  "+7@0 +9@1 -7@0 +8@0 -9@1 -8@0" },
		{ "only a stop before any start is from before the stream",
		  "stop 1,start 1 7 1,stop 1,stop 1", "-?@1 +7@1 -7@1" },
		{ "a soft stop takes back its context's next atom",
		  "start 0 7 1,start 0 7 2,soft-stop 0,start 0 8 1,stop 0", "+7@0 -7@0 +8@0 -8@0" },
		{ "another's may run on", "start 0 7 1,start 0 8 1,soft-stop 0,stop 0",
		  "+7@0 -7@0 +8@0 -8@0" },
		{ "or not, and no later job is given to it",
		  "start 0 7 1,start 0 8 1,soft-stop 0,start 0 9 1,stop 0,start 0 6 1,stop 0",
		  "+7@0 -7@0 +8@0 +9@0 -8@0 -9@0 +0@0 -0@0" },
		{ "an atom that a fault evicted starts again",
		  "start 0 7 1,start 0 8 1,stop 0,start 0 8 1,stop 0,start 0 9 1,stop 0",
		  "+7@0 -7@0 +8@0 -8@0 +8@0 -8@0 +9@0 -9@0" },
		{ "a third atom replaces the one that waited",
		  "start 0 7 1,start 0 8 1,start 0 9 1,stop 0,stop 0", "+7@0 -7@0 +9@0 -9@0" },
		{ "there is no such slot", "start 200 7 1,stop 200", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sim_run *run = SIM_RUN(mali, .flags = EVENTS);
		char *rest = strdupa(cases[i].traced), *traced;

		/* An idle moment would clear any doubt. */
		sim_command(mali, "work steady");
		while ((traced = strsep(&rest, ",")))
			sim_command(mali, "slot %s", traced);
		EXPECT_STREQ(cases[i].events, events_of(run))
			TH_LOG("%s", cases[i].what);
		sim_run_close(run);
	}
}

TEST_F(atoms, get_no_owner_that_a_hidden_one_could_make_wrong)
{
	sim_command(mali, "work steady");
	EXPECT_STREQ("+0@0 -0@0 +0@0 -0@0 +8@0 -8@0 -?@0",
		     events_from(mali, "slot start 0 7 1,slot stop 0,slot start 0 8 1,slot stop 0,slot start 0 8 2,slot stop 0,slot stop 0"));
}

TEST_F(atoms, get_owners_after_an_idle_moment_between_samples)
{
	struct sim_run *run;
	long dumps;

	sim_command(mali, "work steady");
	run = SIM_RUN(mali, .flags = EVENTS);
	sim_command(mali, "slot start 0 7 1");
	sim_command(mali, "work idle");
	dumps = sim_stat(mali, "direct_dumps") + sim_stat(mali, "reader_dumps");
	sim_command(mali, "slot stop 0");
	SIM_AWAIT(sim_stat(mali, "direct_dumps") + sim_stat(mali, "reader_dumps") >= dumps + 2);
	/* It returns only when those dumps are done with. */
	sim_run_sample(run);
	sim_command(mali, "slot start 0 8 1");
	EXPECT_STREQ("+0@0 -0@0 +8@0", events_of(run));
	EXPECT_GE(run->stream.summary->stats.dumps, 4u);
}

TEST_F(atoms, of_another_gpu_are_left_out)
{
	struct sim_run *run;

	sim_add(mali_other, JOB_MANAGER " clocks=0");
	run = SIM_RUN(mali, .flags = EVENTS);
	sim_command(mali_other, "job steady 100");
	sim_command(mali_other, "power off");
	sim_command(mali, "job steady 100 1");
	EXPECT_STREQ("+me@1 -me@1", events_of(run));
}

TEST_F(atoms, are_not_told_without_cap_perfmon)
{
	struct sim_run *run;

	sim_use_capabilities(~(1ull << CAP_PERFMON | 1ull << CAP_SYS_ADMIN));
	EXPECT_EQ(EPERM, refusal(mali));
	run = SIM_RUN(mali, .flags = EVENTS);
	EXPECT_FALSE(run->stream.start->flags & HWCPC_START_JOBS);
	sim_command(mali, "job steady 100");
	sim_command(mali, "frequency 300");
	EXPECT_STREQ("", events_of(run));
}

TEST_F(atoms, in_a_flood_cost_events_and_no_counts)
{
	struct sim_run *run = SIM_RUN(mali, .flags = CUTS, .period_ns = 10 * SIM_MS);
	const struct hwcpc_stats *stats;
	__u64 told = 0, lost = 0;

	sim_command(mali, "work steady");
	sim_command(mali, "flood 20000");
	sim_run_finish(run);
	for_each_event(run) {
		told += event->kind <= HWCPC_EVENT_JOB_END;
		lost += event->kind == HWCPC_EVENT_LOST ? event->value : 0;
	}
	stats = &run->stream.summary->stats;
	EXPECT_EQ(40000, told + lost);
	EXPECT_EQ(lost, stats->events_lost);
}

MALI_FIXTURE(kbase);

TEST_F(kbase, tells_the_first_clock_when_it_changes)
{
	sim_add(mali, "");
	EXPECT_STREQ("frequency=300000000 frequency=1000000000 frequency=0",
		     events_from(mali, "frequency 300,frequency 300,frequency 1000,power off"));
}

/* With no period, nothing else ends a sample. */
static void await_cut(struct sim_run *run, const char *command)
{
	__u64 samples = sim_run_stats(run).samples;

	sim_command(run->gpu, "%s", command);
	SIM_AWAIT(sim_run_stats(run).samples > samples);
}

TEST_F(kbase, cuts_at_a_csf_slot_and_tells_no_job)
{
	struct sim_run *run;

	sim_add(mali, "");
	run = SIM_RUN(mali, .flags = CUTS);
	EXPECT_EQ(HWCPC_START_CUT_AT_JOBS,
		  run->stream.start->flags & (HWCPC_START_JOBS | HWCPC_START_CUT_AT_JOBS));
	await_cut(run, "slot start 0");
	await_cut(run, "slot stop 0");
	EXPECT_STREQ("", events_of(run));
}

TEST_F(kbase, without_tracepoints_refuses_only_to_cut)
{
	sim_add(mali, "");
	sim_add(mali_other, JOB_MANAGER);
	sim_command(mali, "tracepoints off");
	EXPECT_EQ(EOPNOTSUPP, refusal(mali));
	EXPECT_ERROR("CONFIG_MALI_SYSTEM_TRACE");
	EXPECT_ERROR("CONFIG_MALI_VALHALL_SYSTEM_TRACE)");
	EXPECT_EQ(EOPNOTSUPP, refusal(mali_other));
	EXPECT_ERROR("CONFIG_MALI_BIFROST_GATOR_SUPPORT");
	EXPECT_STREQ("", events_from(mali_other, "job steady 100"));
}

static struct sim_run *cut_at(const char *name)
{
	struct hwcpc_hook hooks[3] = {
		{ .kind = HWCPC_HOOK_CUT_AT_TRACEPOINT, .name = "no_such_tracepoint" },
		{ .kind = HWCPC_HOOK_CUT_AT_TRACEPOINT },
	};

	snprintf(hooks[1].name, sizeof(hooks[1].name), "%s", name);
	hooks[2] = hooks[1];
	sim_add(mali, "");
	return SIM_RUN(mali, .flags = EVENTS, .hooks = hooks, .nr_hooks = ARRAY_SIZE(hooks));
}

TEST_F(kbase, cuts_at_any_tracepoint_of_the_driver)
{
	await_cut(cut_at("gpu_frequency"), "frequency 300");
}

TEST_F(kbase, cuts_at_any_tracepoint_of_the_kernel)
{
	struct sim_run *run = cut_at("task_rename");
	__u64 samples = sim_run_stats(run).samples;

	prctl(PR_SET_NAME, "renamed");
	SIM_AWAIT(sim_run_stats(run).samples > samples);
}

static long kgsl_users(void)
{
	long users = machine_number("/sys/module/sim_kgsl/refcnt");

	SIM_CHECK(users >= 0, "the module's users cannot be read");
	return users;
}

TEST_F(kbase, cuts_at_a_tracepoint_of_another_module_and_holds_that)
{
	struct sim_run *run;
	__u64 samples;
	long users;

	if (!adreno_is_simulated())
		SKIP(return, "there is no simulated KGSL");
	adreno_add(A650);
	users = kgsl_users();
	run = cut_at("kgsl_pwrlevel");
	EXPECT_EQ(users + 2, kgsl_users());
	samples = sim_run_stats(run).samples;
	sim_command(adreno, "level 1");
	SIM_AWAIT(sim_run_stats(run).samples > samples);
	sim_run_close(run);
	SIM_AWAIT(kgsl_users() == users);
	adreno_clean_up();
}

/* The sampler's own sleeps and wake-ups fire this one, with the scheduler's lock held. */
TEST_F(kbase, survives_cutting_at_the_scheduler)
{
	struct sim_run *run = cut_at("sched_switch");

	sim_command(mali, "job steady 20000");
	sim_run_finish(run);
	EXPECT_GT(run->stream.nr_samples, 1);
}

ADRENO_FIXTURE(batches, adreno_is_watched(&variant->setup));
ADRENO_VARIANT(batches, modern, A650, SELF_ATTACH);
ADRENO_VARIANT(batches, legacy, A650 " legacy=1", HAND_OVER);

/* The simulated context N has the id N + 1. Starting a session wakes the GPU. */
TEST_F(batches, of_a_context_take_turns)
{
	EXPECT_STREQ("+me@2 +me@3 -me@2 +me@2 -me@3 -me@2",
		     events_from(adreno, "submit 1,submit 1,submit 2,retire 1,retire 2,retire 1"));
}

TEST_F(batches, that_never_ran_are_no_jobs)
{
	EXPECT_STREQ("+me@2 -me@2", events_from(adreno, "skip 1,submit 1,retire 1,skip 1"));
}

TEST_F(batches, end_with_their_context)
{
	EXPECT_STREQ("+me@2 -me@2 +me@2 -me@2",
		     events_from(adreno, "submit 1,submit 1,destroy 1,submit 1,retire 1"));
}

TEST_F(batches, come_with_power_and_frequency)
{
	EXPECT_STREQ("frequency=544000000 power=0 power=1 +me@2 -me@2",
		     events_from(adreno, "level 1,sleep,submit 1,retire 1"));
}

ADRENO_FIXTURE(kgsl, adreno_is_watched(&variant->setup));
ADRENO_VARIANT(kgsl, modern, A650, SELF_ATTACH);

TEST_F(kgsl, a_batch_may_retire_before_it_is_submitted)
{
	EXPECT_STREQ("+me@2 -me@2 +me@2 -me@2", events_from(adreno, "overtake 1,overtake 1"));
}

TEST_F(kgsl, a_batch_from_before_the_stream_only_ends)
{
	sim_command(adreno, "submit 1");
	EXPECT_STREQ("-?@2", events_from(adreno, "retire 1"));
}

TEST_F(kgsl, without_tracepoints_refuses_to_cut)
{
	adreno_add(A650 " traced=0");
	EXPECT_EQ(EOPNOTSUPP, refusal(adreno));
	EXPECT_ERROR("adreno_cmdbatch_retired is missing");
}

TEST_HARNESS_MAIN
