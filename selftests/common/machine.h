/* SPDX-License-Identifier: MIT */
/* What tests ask of a guest's kernel. Each function gives a negative errno value if it fails. */
#ifndef MACHINE_H
#define MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define MACHINE_PMU "/sys/bus/event_source/devices/hwcpc/"
#define MACHINE_CGROUPS "/run/cgroups"

bool machine_is_since(unsigned int major, unsigned int minor);

/* The number that a file begins with. */
long machine_number(const char *path);

/* Opens @name.ko in $HWCPC_MODULES. */
int machine_open_module(const char *name);
int machine_load(const char *name);
int machine_unload(const char *name);

/* Mounts MACHINE_CGROUPS, and gives its children the memory controller. */
int machine_enable_memory_cgroups(void);

int machine_set_online(int cpu, bool online);

/* Opens an event of the PMU that counts one slot. It joins the group of @leader, unless that is -1. */
int machine_open_event(uint64_t gpu, uint64_t block, uint64_t slot, int leader);

#endif
