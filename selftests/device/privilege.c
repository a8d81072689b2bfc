// SPDX-License-Identifier: MIT
/*
 * A user with no privilege gets no counter, event or process name by any way in, whatever
 * perf_event_paranoid holds, while root samples. netlink.c tests sockets that change hands.
 */
#include <glob.h>
#include <grp.h>
#include <sched.h>
#include <sys/prctl.h>

#include <kselftest_harness.h>

#include "family.h"
#include "machine.h"
#include "sim_mali.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define NOBODY		65534
#define PMU_FILES	MACHINE_PMU "{*,format/*,events/*}"

FIXTURE(nobody) { char paranoia[8]; };
FIXTURE_VARIANT(nobody) { int namespaces; };
FIXTURE_VARIANT_ADD(nobody, plain) { 0 };
FIXTURE_VARIANT_ADD(nobody, root_of_a_user_namespace) { CLONE_NEWUSER };
FIXTURE_VARIANT_ADD(nobody, with_a_network_too) { CLONE_NEWUSER | CLONE_NEWNET };

FIXTURE_SETUP(nobody)
{
	snprintf(self->paranoia, sizeof(self->paranoia), "%ld", machine_number(PARANOID));
	if (!sim_driver_exists(&sim_kbase))
		SKIP(, "there is no simulated kbase");
	else if (access(MACHINE_PMU, F_OK))
		SKIP(, "the module has no PMU");
	else if (variant->namespaces && access("/proc/self/ns/user", F_OK))
		SKIP(, "this kernel has no user namespaces");
	else
		mali_set_up(&(struct mali_setup){ .settings = "" });
}

FIXTURE_TEARDOWN_PARENT(nobody)
{
	sim_try_write(PARANOID, self->paranoia);
	mali_clean_up();
}

static void become_nobody(int namespaces)
{
	SIM_CHECK(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY), "cannot become nobody");
	if (!namespaces)
		return;
	/* A process that has changed its user may not write its own map. */
	prctl(PR_SET_DUMPABLE, 1);
	SIM_CHECK(!unshare(namespaces), "no namespace: %s", strerror(errno));
	sim_write("/proc/self/uid_map", "0 65534 1");
}

/* @marks is what root may hand to a program so that it can mark. */
static void try_device(int marks)
{
	struct hwcpc_status status;
	char path[32], byte;

	for (int access = O_RDONLY; access <= O_ACCMODE; access++)
		SIM_CHECK(open(SIM_DEVICE, access) < 0 && errno == EACCES, "the device opens");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", marks);
	SIM_CHECK(open(path, O_RDONLY) < 0 && errno == EACCES, "a file for marks opens anew");
	SIM_CHECK(write(marks, "mark", 4) == 4, "a file for marks takes none");
	SIM_CHECK(read(marks, &byte, 1) < 0 && ioctl(marks, HWCPC_IOC_STATUS, &status) < 0 &&
		  ioctl(marks, HWCPC_IOC_START, &(struct hwcpc_config){}) < 0 &&
		  mmap(NULL, 1, PROT_READ, MAP_SHARED, marks, 0) == MAP_FAILED,
		  "a file for marks gives something");
}

static int try_netlink(void)
{
	int fd = family_socket();

	for (int command = HWCPC_CMD_GET_GPUS; command <= HWCPC_CMD_SUBSCRIBE; command++)
		SIM_CHECK(family_ask(fd, command) == -EPERM, "netlink serves command %d", command);
	for (int group = 1; group < 64; group++)
		setsockopt(fd, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group));
	return fd;
}

static int try_event(void)
{
	return machine_open_event(sim_index(mali), HWCPC_BLOCK_CORE, 4, -1);
}

/* What the PMU shows in sysfs. It tells of no work if no work changes it. */
static char *read_pmu_files(void)
{
	char *all, text[256];
	size_t bytes;
	FILE *out = open_memstream(&all, &bytes);
	glob_t files;

	SIM_CHECK(!glob(PMU_FILES, GLOB_BRACE, NULL, &files), "the PMU has no files");
	for (char **path = files.gl_pathv; *path; path++) {
		int fd = open(*path, O_RDONLY);
		ssize_t length = read(fd, text, sizeof(text));

		fprintf(out, "%s %.*s\n", *path, length > 0 ? (int)length : 0, text);
		close(fd);
	}
	fclose(out);
	return all;
}

/* It stops for root to set the next paranoia, and for root's work. */
static _Noreturn void try_everything(int namespaces, int marks)
{
	char *before;

	become_nobody(namespaces);
	before = read_pmu_files();
	raise(SIGSTOP);
	for (int paranoia = -1; paranoia <= 3; paranoia++) {
		int listener = try_netlink();

		try_device(marks);
		SIM_CHECK(try_event() == -EACCES, "the PMU does not refuse at paranoia %d", paranoia);
		raise(SIGSTOP);
		SIM_CHECK(!family_drain(listener), "a notification came at paranoia %d", paranoia);
	}
	SIM_CHECK(strstr(before, "events/") && !strcmp(before, read_pmu_files()),
		  "the PMU's files have changed");
	_exit(0);
}

static void let_run(pid_t child)
{
	int status;

	kill(child, SIGCONT);
	SIM_CHECK(waitpid(child, &status, WUNTRACED) == child && (WIFSTOPPED(status) || !status),
		  "the user got something");
}

TEST_F(nobody, gets_nothing)
{
	int marks = open(SIM_DEVICE, O_WRONLY), subscriber, status;
	struct sim_run *run;
	pid_t child;

	ASSERT_EQ(0, family_find());
	child = fork();
	if (!child)
		try_everything(variant->namespaces, marks);
	ASSERT_EQ(child, waitpid(child, &status, WUNTRACED));
	ASSERT_TRUE(WIFSTOPPED(status));

	/* Root gets each of them, so there is something to leak. */
	subscriber = family_socket();
	ASSERT_EQ(0, family_ask(subscriber, HWCPC_CMD_SUBSCRIBE));
	ASSERT_LE(0, try_event());
	sim_command(mali, "owners game inference");
	for (int paranoia = -1; paranoia <= 3; paranoia++) {
		char text[8];

		snprintf(text, sizeof(text), "%d", paranoia);
		sim_write(PARANOID, text);
		let_run(child);
		family_drain(subscriber);
		run = SIM_RUN(mali, .period_ns = 2 * SIM_MS, .flags = HWCPC_CONFIG_EVENTS);
		sim_run_work(run);
		sim_run_stop(run);
		sim_run_compare(run);
		sim_run_close(run);
		EXPECT_GT(family_drain(subscriber), 0);
	}
	let_run(child);
}

TEST_HARNESS_MAIN
