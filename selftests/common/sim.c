// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <hwcpc.h>

#include "sim.h"

#define DEBUGFS		"/sys/kernel/debug"
#define DRIVERS		"/sys/bus/platform/drivers"
#define NAP_US		2000
#define MAX_NAPS	7500
#define MAX_MALIS	8

const struct sim_driver sim_kbase = { "sim_kbase", "mali", "mali" };
const struct sim_driver sim_kgsl = { "sim_kgsl", "kgsl-3d", "kgsl-3d" };
const struct sim_driver sim_midgard = { "sim_midgard", "sim_midgard", "mali" };

struct text {
	char chars[256];
};

/* The result lives to the end of the caller's expression. */
#define TEXT(...) (format_text(__VA_ARGS__).chars)

static SIM_PRINTF(1, 2) struct text format_text(const char *format, ...)
{
	struct text text;
	va_list args;

	va_start(args, format);
	vsnprintf(text.chars, sizeof(text.chars), format, args);
	va_end(args);
	return text;
}

static struct text gpu_file(const struct sim_gpu *gpu, const char *name)
{
	return format_text(DEBUGFS "/%s/%s%u/%s", gpu->driver->name, gpu->driver->node, gpu->number,
			   name);
}

void sim_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("# ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	_exit(EXIT_FAILURE);
}

void sim_nap(unsigned int naps, const char *awaited)
{
	SIM_CHECK(naps < MAX_NAPS, "waited in vain for %s", awaited);
	usleep(NAP_US);
}

uint64_t sim_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

int sim_try_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int err = fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return err;
}

void sim_write(const char *path, const char *text)
{
	int err = sim_try_write(path, text);

	SIM_CHECK(!err, "cannot write '%s' to %s: %s", text, path, strerror(-err));
}

void sim_use_capabilities(uint64_t mask)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	SIM_CHECK(!syscall(SYS_capget, &header, sets), "cannot get the capabilities");
	sets[0].effective = sets[0].permitted & mask;
	sets[1].effective = sets[1].permitted & (mask >> 32);
	SIM_CHECK(!syscall(SYS_capset, &header, sets), "cannot set the capabilities");
}

bool sim_driver_exists(const struct sim_driver *driver)
{
	return !access(TEXT(DEBUGFS "/%s", driver->name), F_OK);
}

bool sim_exists(const struct sim_gpu *gpu)
{
	return !access(gpu_file(gpu, "control").chars, F_OK);
}

static void driver_command(const struct sim_gpu *gpu, const char *verb, const char *settings)
{
	sim_write(TEXT(DEBUGFS "/%s/control", gpu->driver->name),
		  TEXT("%s %s%u %s", verb, gpu->driver->node, gpu->number, settings));
}

void sim_add(const struct sim_gpu *gpu, const char *settings)
{
	driver_command(gpu, "add", settings);
}

void sim_remove(const struct sim_gpu *gpu)
{
	driver_command(gpu, "remove", "");
}

void sim_command(const struct sim_gpu *gpu, const char *format, ...)
{
	struct text command;
	va_list args;

	va_start(args, format);
	vsnprintf(command.chars, sizeof(command.chars), format, args);
	va_end(args);
	sim_write(gpu_file(gpu, "control").chars, command.chars);
}

bool sim_is_bound(const struct sim_gpu *gpu)
{
	const char *driver = gpu->driver->bus_name;

	return !access(TEXT(DRIVERS "/%s/%s.%u", driver, driver, gpu->number), F_OK);
}

void sim_set_bound(const struct sim_gpu *gpu, bool bound)
{
	const char *driver = gpu->driver->bus_name;

	sim_write(TEXT(DRIVERS "/%s/%s", driver, bound ? "bind" : "unbind"),
		  TEXT("%s.%u", driver, gpu->number));
}

unsigned int sim_index(const struct sim_gpu *gpu)
{
	bool is_mali = !strcmp(gpu->driver->node, "mali");
	unsigned int index = 0;

	/* Malis come first. */
	for (unsigned int number = 0; number < (is_mali ? gpu->number : MAX_MALIS); number++)
		index += !access(TEXT("/dev/mali%u", number), F_OK);
	return index;
}

static FILE *open_file(const struct sim_gpu *gpu, const char *name)
{
	FILE *file = fopen(gpu_file(gpu, name).chars, "re");

	SIM_CHECK(file, "cannot open %s: %s", gpu_file(gpu, name).chars, strerror(errno));
	return file;
}

long sim_stat(const struct sim_gpu *gpu, const char *name)
{
	FILE *file = open_file(gpu, name);
	long value;

	SIM_CHECK(fscanf(file, "%ld", &value) == 1, "%s holds no number", name);
	fclose(file);
	return value;
}

/* Returns false for a line that is not a block's. An Adreno's begins with its group's number. */
static bool parse_row(char *line, struct sim_row *row)
{
	const char *name = strsep(&line, " ");
	uint32_t number = strtoul(line, &line, 10);

	for (size_t slot = 0; slot < SIM_MAX_SLOTS; slot++)
		row->slots[slot] = *line == ' ' ? strtoull(line, &line, 10) : 0;
	if (!strcmp(name, "adreno")) {
		row->block = HWCPC_BLOCK_ADRENO + number;
		row->instance = 0;
		return true;
	}
	row->instance = number;
	for (row->block = 0; hwcpc_block_name(row->block); row->block++)
		if (!strcmp(name, hwcpc_block_name(row->block)))
			return true;
	SIM_CHECK(!strcmp(name, "clock"), "the truth has an unknown block, '%s'", name);
	return false;
}

void sim_read_truth(const struct sim_gpu *gpu, struct sim_truth *truth)
{
	FILE *file = open_file(gpu, "truth");
	char line[4096];

	truth->nr_rows = 0;
	while (truth->nr_rows < SIM_MAX_ROWS && fgets(line, sizeof(line), file))
		truth->nr_rows += parse_row(line, &truth->rows[truth->nr_rows]);
	fclose(file);
}
