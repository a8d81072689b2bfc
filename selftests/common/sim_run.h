/* SPDX-License-Identifier: MIT */
/* A session under test, and the comparison of its samples with what its GPU really counted. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include <fcntl.h>
#include <sys/ioctl.h>

#include "sim_stream.h"

#define SIM_DEVICE	"/dev/hwcpc"
#define SIM_MS		1000000ull

struct sim_run_options {
	uint64_t period_ns;
	uint32_t ring_bytes;
	/* The length of each read() of the device, or 0 for the library, which maps the ring. */
	size_t read_bytes;
	/* Only with the library: a list for hwcpc_selection_add(). */
	const char *names;
	uint32_t flags;
	const struct hwcpc_hook *hooks;
	size_t nr_hooks;
	/* Only with read(). */
	const struct hwcpc_counter_id *counters;
	uint32_t nr_counters;
};

struct sim_run {
	const struct sim_gpu *gpu;
	struct hwcpc_session *session;	/* NULL if @fd is read */
	int fd;
	size_t read_bytes;
	bool partial;			/* the layout need not hold all that the GPU counts */
	size_t first;			/* the samples from this one on are compared */
	struct sim_truth base;		/* the truth when that sample began */
	struct sim_stream stream;
};

/*
 * Starts a session, and reads its preamble. @gpu is idle, or NULL for this machine's first GPU,
 * simulated or not, whose totals then cannot be compared.
 */
struct sim_run *sim_run_start(const struct sim_gpu *gpu, struct sim_run_options options);

/* The errno value with which the library refuses such a session. hwcpc_error() says why. */
int sim_run_refusal(const struct sim_gpu *gpu, const char *names);

#define SIM_RUN(gpu, ...) sim_run_start(gpu, (struct sim_run_options){ __VA_ARGS__ })

/* Takes over an open device. If no session was started there, this starts the default one. */
struct sim_run *sim_run_adopt(const struct sim_gpu *gpu, int fd, size_t read_bytes);
void sim_run_close(struct sim_run *run);

/* Takes one sample on demand. */
const struct hwcpc_sample_record *sim_run_sample(struct sim_run *run);

/* Gives a sample that begins after this call, and so shows only the GPU's present state. */
const struct hwcpc_sample_record *sim_run_fresh(struct sim_run *run);

/* Has the GPU do each kind of work, for a whole sample or more each. */
void sim_run_work(struct sim_run *run);

struct hwcpc_stats sim_run_stats(struct sim_run *run);

/* These read nothing. The first waits for a dump that begins after the call. */
void sim_run_await_dump(struct sim_run *run);
void sim_run_await_full_ring(struct sim_run *run);

/* Leaves the samples so far out of the comparison. The GPU is idle. */
void sim_run_rebase(struct sim_run *run);

/* Reads to the end of the stream, which has to have a summary. */
void sim_run_drain(struct sim_run *run);

/* Idles the GPU, stops the session and drains it. */
void sim_run_stop(struct sim_run *run);

/* Fails unless the GPU counted something, and every counter's total is exactly the truth. */
void sim_run_compare(const struct sim_run *run);

/* Stops, compares, and fails if a sample claims to be inexact. */
void sim_run_finish(struct sim_run *run);

#endif
