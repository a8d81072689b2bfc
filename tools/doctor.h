/* SPDX-License-Identifier: MIT */
/* The parts of hwcpc doctor. Each check tells what it finds through doctor_say(). */
#ifndef TOOLS_DOCTOR_H
#define TOOLS_DOCTOR_H

#include "gpu.h"
#include "json.h"
#include "machine.h"

#define MODULE_NODE "/dev/hwcpc"

enum level {
	LEVEL_OK,
	LEVEL_NOTE,	/* it was not checked, or does not apply */
	LEVEL_WARNING,	/* it limits what can be done */
	LEVEL_FAULT,	/* it stops what was asked for */
};

/* @fix is NULL, or shell commands and comments, one on each line. */
PRINTF_LIKE(4) void doctor_say(enum level level, const char *topic, const char *fix,
			       const char *format, ...);

/* "sudo ", or nothing on Android, which has a root shell instead. */
const char *doctor_sudo(void);

/* The command that writes @value to a file of root's. */
struct line doctor_write_command(const char *value, const char *path);

/* The device nodes of the GPUs whose drivers hwcpc knows. */
struct nodes {
	struct line paths[HWCPC_MAX_GPUS];
	size_t count;
};

void doctor_check_gpus(struct nodes *nodes);

/* @file is the module to examine, or NULL to look for one unless it is loaded. */
void doctor_check_module(const char *file);

void doctor_check_access(const struct nodes *nodes);

/* Whether sessions will go through the module. */
bool doctor_uses_module(void);

/* Whether this process may hand a GPU over and hook tracepoints. */
bool doctor_has_perfmon(void);

/* Samples GPU number @index once. Returns the enum hwcpc_path, which is none if that failed. */
uint32_t doctor_try(struct gpu *gpu, unsigned int index);

/* A session, and a decoder of all that it records. */
struct trial {
	struct hwcpc_session *session;
	struct hwcpc_reader *reader;
	struct hwcpc_decoder *decoder;
};

/* These fail as the library does, and print nothing. A failed open leaves nothing to close. */
int trial_open(struct trial *trial, const struct gpu *gpu, uint64_t period_ns, uint32_t flags);
/* Adds what has arrived to the decoder's total. */
int trial_drain(struct trial *trial);
void trial_close(struct trial *trial);

void trial_sleep(uint64_t ns);

/* Keeps its figures for doctor_json_measurements(). @path is the one that sessions take. */
void doctor_measure(const struct gpu *gpu, uint32_t path, uint64_t duration_ns);
void doctor_json_measurements(struct json *json);

#endif
