// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "machine.h"
#include "sim.h"

static int or_errno(long result)
{
	return result < 0 ? -errno : (int)result;
}

bool machine_is_since(unsigned int major, unsigned int minor)
{
	struct utsname kernel;
	char wanted[32];

	uname(&kernel);
	snprintf(wanted, sizeof(wanted), "%u.%u", major, minor);
	return strverscmp(kernel.release, wanted) >= 0;
}

long machine_number(const char *path)
{
	int result, fd = or_errno(open(path, O_RDONLY | O_CLOEXEC));
	char text[32] = "";

	if (fd < 0)
		return fd;
	result = or_errno(read(fd, text, sizeof(text) - 1));
	close(fd);
	return result < 0 ? result : strtol(text, NULL, 10);
}

int machine_open_module(const char *name)
{
	const char *directory = getenv("HWCPC_MODULES");
	char path[PATH_MAX];

	if (!directory)
		return -ENOENT;
	snprintf(path, sizeof(path), "%s/%s.ko", directory, name);
	return or_errno(open(path, O_RDONLY | O_CLOEXEC));
}

int machine_load(const char *name)
{
	int err, fd = machine_open_module(name);

	if (fd < 0)
		return fd;
	err = or_errno(syscall(SYS_finit_module, fd, "", 0));
	close(fd);
	return err;
}

int machine_unload(const char *name)
{
	return or_errno(syscall(SYS_delete_module, name, O_NONBLOCK));
}

int machine_enable_memory_cgroups(void)
{
	mkdir(MACHINE_CGROUPS, 0700);
	mount("cgroup2", MACHINE_CGROUPS, "cgroup2", 0, NULL);
	return sim_try_write(MACHINE_CGROUPS "/cgroup.subtree_control", "+memory");
}

int machine_set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return sim_try_write(path, online ? "1" : "0");
}

int machine_open_event(uint64_t gpu, uint64_t block, uint64_t slot, int leader)
{
	long type = machine_number(MACHINE_PMU "type"), cpu = machine_number(MACHINE_PMU "cpumask");
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = block << 16 | slot << 32 | gpu << 48,
	};

	if (type < 0 || cpu < 0)
		return -ENOENT;
	return or_errno(syscall(SYS_perf_event_open, &attr, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC));
}
