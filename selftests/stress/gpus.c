// SPDX-License-Identifier: MIT
/* A round's GPUs. The bystander comes first, so that its index outlasts an unbind of the target. */
#include <sys/file.h>

#include "sim_adreno.h"
#include "sim_mali.h"
#include "stress.h"

#define NODE_LOCK	"/run/hwcpc-stress.lock"
#define GAME		"loop compute:700 geometry:2600 fragment:3400 idle:1900"
#define SMALL		"cores=0x5 slices=1 "

const char *const driver_names[NR_DRIVERS] = { "csf", "jm", "adreno", "panfrost", "kbase" };

static const struct sim_driver sim_panfrost = { "sim_panfrost", "panfrost", "renderD" };

static const struct sim_gpu gpus[REAL_KBASE][2] = {
	[CSF] = { { &sim_kbase, 6 }, { &sim_kbase, 5 } },
	[JOB_MANAGER] = { { &sim_kbase, 6 }, { &sim_kbase, 5 } },
	[ADRENO] = { { &sim_kgsl, 0 }, { &sim_kbase, 5 } },
	[PANFROST] = { { &sim_panfrost, 131 }, { &sim_panfrost, 130 } },
};

static const char *const shapes[REAL_KBASE][3] = {
	[CSF] = { SMALL "release=r43", SMALL "release=r50", SMALL "release=r54 slots=128 csgs=2" },
	[JOB_MANAGER] = { SMALL "id=0x60000001 csf=0 release=r21",
			  SMALL "id=0x72110000 csf=0 release=r32",
			  SMALL "id=0x90930010 csf=0 release=r43" },
	[ADRENO] = { A530, A650, A740 },
	[PANFROST] = { "id=0x74021000 cores=0x3", "id=0x90930010 cores=0x5", "id=0x07201000 cores=0x3" },
};

static bool has_driver(const struct sim_driver *driver)
{
	return sim_driver_exists(driver) || !machine_load(driver->name);
}

uint32_t available_drivers(void)
{
	uint32_t mask = 0;

	if (real_kbase_exists())
		return ONLY(REAL_KBASE);
	for (int id = 0; id < REAL_KBASE; id++)
		if (has_driver(gpus[id][TARGET].driver) && has_driver(gpus[id][BYSTANDER].driver))
			mask |= ONLY(id);
	return mask;
}

const struct sim_gpu *gpu_of(enum role role)
{
	return this_round.driver == REAL_KBASE ? NULL : &gpus[this_round.driver][role];
}

void gpus_add(void)
{
	const char *shape;

	if (this_round.driver == REAL_KBASE)
		return;
	shape = shapes[this_round.driver][random_below(ARRAY_SIZE(*shapes))];
	if (this_round.driver == PANFROST)
		sim_write("/sys/module/sim_panfrost/parameters/unstable_ioctls", "Y");
	sim_add(gpu_of(BYSTANDER), this_round.driver == ADRENO ? SMALL : shape);
	if (this_round.driver == ADRENO)
		adreno_add(shape);
	else
		sim_add(gpu_of(TARGET), shape);
	if (gpu_of(TARGET)->driver == &sim_kbase)
		sim_command(gpu_of(TARGET), "owners game inference");
	shared->target_index = gpu_index(TARGET);
}

unsigned int gpu_index(enum role role)
{
	struct hwcpc_gpu_info info;
	unsigned int index = 0;

	choose_mode(false);
	for (; gpu_of(role); index++) {
		SIM_CHECK(!hwcpc_gpu_query(index, &info), "%s", hwcpc_error());
		if (gpu_has_node(role, info.node))
			break;
	}
	return index;
}

bool gpu_has_node(enum role role, const char *path)
{
	const struct sim_gpu *gpu = gpu_of(role);
	char name[32];

	if (!gpu)
		return true;
	snprintf(name, sizeof(name), "/%s%u", gpu->driver->node, gpu->number);
	return !strcmp(strrchr(path, '/'), name);
}

static void remove_gpu(const struct sim_gpu *gpu)
{
	if (gpu->driver == &sim_kbase)
		mali_await_release(gpu);
	else if (gpu->driver == &sim_kgsl)
		adreno_await_release();
	else
		SIM_AWAIT(!sim_stat(gpu, "files"));
	sim_remove(gpu);
}

void gpus_remove(void)
{
	if (this_round.driver == REAL_KBASE) {
		real_kbase_close();
		SIM_AWAIT(real_kbase_users() == 0);
		return;
	}
	remove_gpu(gpu_of(TARGET));
	remove_gpu(gpu_of(BYSTANDER));
}

void gpus_set_busy(bool busy)
{
	for (enum role role = TARGET; role <= BYSTANDER && gpu_of(role); role++)
		sim_command(gpu_of(role), busy ? GAME : "work idle");
}

void gpu_read_truth(enum role role, struct sim_truth *truth)
{
	if (gpu_of(role))
		sim_read_truth(gpu_of(role), truth);
	else
		real_kbase_read_truth(truth);
}

void target_set_bound(bool bound)
{
	if (gpu_of(TARGET))
		sim_set_bound(gpu_of(TARGET), bound);
	else
		real_kbase_set_bound(bound);
}

int lock_node(bool for_unbind)
{
	int lock = open(NODE_LOCK, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

	SIM_CHECK(!flock(lock, for_unbind ? LOCK_EX : LOCK_SH), "cannot lock " NODE_LOCK);
	return lock;
}

void unlock_node(int lock)
{
	/* A child may have the file too. */
	flock(lock, LOCK_UN);
	close(lock);
}
