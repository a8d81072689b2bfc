// SPDX-License-Identifier: MIT
#include <string.h>

#include "sim_mali.h"

#define PARAMETERS "/sys/module/hwcpc/parameters/"

static const struct sim_gpu gpus[] = {
	{ &sim_kbase, 0 }, { &sim_kbase, 5 }, { &sim_kbase, 6 }, { &sim_midgard, 7 },
};

const struct sim_gpu *const mali_guest = &gpus[0];
const struct sim_gpu *const mali = &gpus[1];
const struct sim_gpu *const mali_other = &gpus[2];
const struct sim_gpu *const mali_twin = &gpus[3];

static void set_parameters(bool direct, bool vinstr)
{
	sim_write(PARAMETERS "direct", direct ? "Y" : "N");
	sim_write(PARAMETERS "vinstr", vinstr ? "Y" : "N");
}

void mali_set_up(const struct mali_setup *setup)
{
	mali_clean_up();
	if (!setup)
		return;
	sim_add(mali, setup->settings);
	set_parameters(!setup->no_direct, setup->prefer_vinstr);
}

void mali_check_path(const struct sim_run *run, const char *interface, enum hwcpc_path path)
{
	const struct hwcpc_start_record *start = run->stream.start;
	long direct_dumps = sim_stat(run->gpu, "direct_dumps");
	bool direct = path == HWCPC_PATH_DIRECT;

	SIM_CHECK(!strcmp(start->interface, interface), "the interface is %s, not %s",
		  start->interface, interface);
	SIM_CHECK(start->path == path && direct == !start->reason[0],
		  "expected path %u, and got %u because '%s'", path, start->path, start->reason);
	SIM_CHECK(direct ? direct_dumps >= (long)run->stream.nr_samples : !direct_dumps,
		  "the driver saw %ld direct dumps for %zu samples on path %u", direct_dumps,
		  run->stream.nr_samples, path);
}

void mali_await_release(const struct sim_gpu *gpu)
{
	SIM_AWAIT(!sim_stat(gpu, "vinstr_readers") && !sim_stat(gpu, "kinstr_readers"));
	SIM_AWAIT(!sim_stat(gpu, "dump_buffers"));
	SIM_AWAIT(!sim_stat(gpu, "files"));
}

void mali_clean_up(void)
{
	if (sim_exists(mali_guest) && !sim_is_bound(mali_guest))
		sim_set_bound(mali_guest, true);
	set_parameters(true, false);
	for (const struct sim_gpu *gpu = mali; gpu <= mali_twin; gpu++) {
		if (!sim_exists(gpu))
			continue;
		sim_command(gpu, "hang off");
		mali_await_release(gpu);
		sim_remove(gpu);
	}
}
