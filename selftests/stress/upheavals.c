// SPDX-License-Identifier: MIT
/* What befalls the GPU, its driver, the module or the whole machine. */
#include "sim_adreno.h"
#include "stress.h"

#define PM_TEST_DELAY	"/sys/module/suspend/parameters/pm_test_delay"
#define REST_US		400000

const char *needs_simulator(void)
{
	return real_kbase_exists() ? "only a simulated driver can do that on request" : NULL;
}

void disturb_resets(void)
{
	const struct sim_gpu *gpu = gpu_of(TARGET);

	sim_command(gpu, this_round.driver == ADRENO ? "submit 7 ; fault 7 ; retire 7" : "fail");
	random_nap(100000);
	if (gpu->driver == &sim_kbase)
		sim_command(gpu, "reset");
	random_nap(REST_US);
}

void recover_from_resets(void)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options), .gpu = shared->target_index, .ring_bytes = 1,
	};

	if (gpu_of(TARGET)->driver != &sim_kbase)
		return;
	hwcpc_session_close(open_victim_with(&options, false));
	sim_command(gpu_of(TARGET), "reset");
}

/* The longest outlasts the module's patience in a close, in a mark and before it tells netlink. */
void disturb_hangs(void)
{
	unsigned int us = ONE_OF(30000, 700000, 1800000);

	if (this_round.driver == ADRENO)
		sim_command(gpu_of(TARGET), "delay %u 0", us);
	else
		sim_command(gpu_of(TARGET), "hang on");
	usleep(us);
	if (this_round.driver != ADRENO)
		sim_command(gpu_of(TARGET), "hang off");
	random_nap(REST_US);
}

void disturb_unbind(void)
{
	int lock;

	random_nap(4 * REST_US);
	lock = lock_node(true);
	/* The witnesses' last samples then have all that the GPU ever counted. */
	if (gpu_of(TARGET))
		sim_command(gpu_of(TARGET), "work idle");
	shared->was_unbound = true;
	target_set_bound(false);
	random_nap(100000);
	target_set_bound(true);
	unlock_node(lock);
}

const char *needs_second_cpu(void)
{
	return machine_set_online(1, true) ? "there is no second CPU that can go offline" : NULL;
}

void disturb_hotplug(void)
{
	int cpu = (int)random_below(sysconf(_SC_NPROCESSORS_ONLN));

	/* Some machines need their first CPU, and the PMU may be opening a group on it. */
	if (machine_set_online(cpu, false))
		return;
	tally("hotplug: CPUs taken offline");
	random_nap(REST_US);
	SIM_AWAIT(!machine_set_online(cpu, true));
	random_nap(REST_US);
}

const char *needs_pm_test(void)
{
	return access(PM_TEST_DELAY, F_OK) ? "the kernel lacks CONFIG_PM_DEBUG" : NULL;
}

void disturb_suspend(void)
{
	/* The worker that would let a stuck task go on may be frozen first. */
	bool may_fail = round_has(ONLY(HANGS) | ONLY(UNBIND));
	int err;

	random_nap(REST_US);
	sim_write(PM_TEST_DELAY, ONE_IN(8) ? "1" : "0");
	sim_write("/sys/power/pm_freeze_timeout", may_fail ? "2000" : "20000");
	sim_write("/sys/power/pm_test", "freezer");
	err = sim_try_write("/sys/power/state", "freeze");
	sim_write("/sys/power/pm_test", "none");
	/* EAGAIN: the kernel gave up on a slow modprobe, and did not try to freeze anything. */
	SIM_CHECK(!err || err == -EAGAIN || may_fail, "the machine did not suspend (%s): see its log",
		  strerror(-err));
	if (!err)
		tally("suspend: thaws");
}

const char *needs_module_file(void)
{
	int fd = machine_open_module("hwcpc");

	close(fd);
	return fd < 0 ? "$HWCPC_MODULES has no hwcpc.ko" : NULL;
}

void disturb_unload(void)
{
	pid_t loader;
	int err;

	/* The workers are done in the end, so this is reached in every such round. */
	while ((err = machine_unload("hwcpc")) == -EWOULDBLOCK) {
		tally("unload: refused while in use");
		usleep(5000);
	}
	SIM_CHECK(!err, "cannot unload the module: %s", strerror(-err));
	random_nap(50000);
	/* The module keeps its loader's address space, which is to be a dead program's. */
	loader = spawn();
	if (!loader) {
		err = machine_load("hwcpc");
		SIM_CHECK(!err, "cannot load the module: %s", strerror(-err));
		_exit(EXIT_SUCCESS);
	}
	reap(loader);
}
