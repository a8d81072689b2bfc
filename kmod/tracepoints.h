/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks a driver's tracepoints by name, since drivers do not export them. */
#ifndef HWCPC_TRACEPOINTS_H
#define HWCPC_TRACEPOINTS_H

struct module;
struct tracepoint;

/*
 * Heads a probe's definition. Under CFI its type must be the tracepoint's, which shows only in the
 * function that calls the probes. That returns an int, so it is compared with NAME_model.
 */
#define HWCPC_PROBE(name, ...)						\
	static int name##_model(void *data, __VA_ARGS__) { return 0; }	\
	static void name(void *data, __VA_ARGS__)

/* @owner is NULL if built in, and stays loaded. Gives NULL, with the cause in @message. */
struct tracepoint *hwcpc_tracepoint_hook(struct module *owner, const char *name, void *probe,
					 const void *model, void *data, char *message);

/* The probe may still be running until tracepoint_synchronize_unregister() has returned. */
void hwcpc_tracepoint_unhook(struct tracepoint *tracepoint, void *probe, void *data);

#endif
