/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks tracepoints by name, since drivers do not export them. */
#ifndef HWCPC_TRACEPOINTS_H
#define HWCPC_TRACEPOINTS_H

#include "source/base.h"

/* Those that a session names, and room for any driver's. */
#define HWCPC_MAX_PROBES (HWCPC_MAX_HOOKS + 8)

struct module;
struct tracepoint;

/*
 * Heads a probe's definition. Under CFI its type must be the tracepoint's, which shows only in the
 * function that calls the probes. That returns an int, so it is compared with NAME_model.
 */
#define HWCPC_PROBE(name, ...)							\
	static int name##_model(void *data, __VA_ARGS__) { return 0; }	\
	static void name(void *data, __VA_ARGS__)

struct hwcpc_probe {
	const char *tracepoint;
	void *function, *model;
};

#define HWCPC_PROBE_AT(tracepoint, name) (&(struct hwcpc_probe){ tracepoint, name, name##_model })

/* Probes that are hooked. It begins as zeros. */
struct hwcpc_probes {
	unsigned int count;
	struct {
		struct tracepoint *tracepoint;
		void *function, *data;
		struct module *held;
	} hooked[HWCPC_MAX_PROBES];
};

/*
 * Hooks a tracepoint of @owner, which stays loaded, or with NULL one that is built in. No two
 * probes of a tracepoint may have the same function and @data. Gives ENOENT if it is missing, and
 * any cause in @message unless that is NULL.
 */
int hwcpc_probes_hook(struct hwcpc_probes *probes, struct module *owner,
		      const struct hwcpc_probe *probe, void *data, char *message);

/* The same, for a tracepoint of any module. That then stays loaded until it is unhooked. */
int hwcpc_probes_hook_in_modules(struct hwcpc_probes *probes, const struct hwcpc_probe *probe,
				 void *data);

/* No probe is running when it returns. */
void hwcpc_probes_unhook(struct hwcpc_probes *probes);

#endif
