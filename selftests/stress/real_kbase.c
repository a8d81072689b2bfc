// SPDX-License-Identifier: MIT
/* Arm's own kbase, built with no GPU. Its truth is the sum of what has been injected. */
#include "stock.h"
#include "stress.h"

static struct stock_device device = { .fd = -1 };
static struct sim_truth injected;
static char driver[PATH_MAX], module[PATH_MAX];

static void resolve(char *resolved, const char *link)
{
	char path[PATH_MAX + 32];

	snprintf(path, sizeof(path), "%s/%s", device.sysfs, link);
	SIM_CHECK(realpath(path, resolved), "there is no %s", path);
}

bool real_kbase_exists(void)
{
	static const uint32_t zeros[SIM_MAX_ROWS * SIM_MAX_SLOTS];
	bool injects;

	if (sim_driver_exists(&sim_kbase) || stock_device_open(&device))
		return false;
	injects = !stock_inject(&device, zeros);
	resolve(driver, "driver");
	resolve(module, "driver/module");
	real_kbase_close();
	return injects;
}

void real_kbase_open(void)
{
	if (device.fd < 0)
		SIM_CHECK(!stock_device_open(&device) && !stock_power_set(&device, "always_on"),
			  "cannot open kbase and power its GPU: %s", strerror(errno));
}

void real_kbase_close(void)
{
	close(device.fd);
	device.fd = -1;
}

bool real_kbase_inject(void)
{
	static uint32_t values[SIM_MAX_ROWS * SIM_MAX_SLOTS];
	struct sim_row *row = injected.rows;
	uint32_t *value = values;

	if (device.fd < 0)
		return false;
	for (const struct stock_block *block = device.blocks;
	     block < device.blocks + device.nr_blocks; block++) {
		for (uint32_t i = 0; i < block->instances; i++, row++) {
			row->block = block->type;
			row->instance = i;
			for (int slot = HWCPC_MALI_HEADER_SLOTS; slot < block->values; slot++) {
				*value = 1 + random_below(1u << 20);
				row->slots[slot] += *value++;
			}
		}
	}
	injected.nr_rows = row - injected.rows;
	SIM_CHECK(!stock_inject(&device, values), "cannot inject counts: %s", strerror(errno));
	tally("kbase: injections");
	return true;
}

void real_kbase_read_truth(struct sim_truth *truth)
{
	*truth = injected;
}

void real_kbase_set_bound(bool bound)
{
	char path[PATH_MAX + 32];

	snprintf(path, sizeof(path), "%s/%s", driver, bound ? "bind" : "unbind");
	sim_write(path, strrchr(device.sysfs, '/') + 1);
}

long real_kbase_users(void)
{
	char path[PATH_MAX + 32];

	snprintf(path, sizeof(path), "%s/refcnt", module);
	return machine_number(path);
}
