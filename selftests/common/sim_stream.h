/* SPDX-License-Identifier: MIT */
/*
 * Keeps a session's stream and checks it as it arrives: its check words, that its intervals tile
 * time, and that its summary agrees with its samples. It shares no code with the library's reader.
 */
#ifndef SIM_STREAM_H
#define SIM_STREAM_H

#include <hwcpc.h>

#include "sim.h"

#define SIM_MAX_SAMPLES 100000

/* One place in the layout. */
struct sim_counter {
	uint32_t block, instance, countable;
};

struct sim_stream {
	const struct hwcpc_gpu_info *gpu;
	const struct hwcpc_layout_record *layout;
	const struct hwcpc_start_record *start;
	const struct hwcpc_summary_record *summary;
	size_t nr_counters, nr_rows, nr_samples;
	struct sim_counter counters[SIM_MAX_ROWS * SIM_MAX_SLOTS];
	const struct hwcpc_sample_record *samples[SIM_MAX_SAMPLES];
	uint64_t end_ns;
	size_t bytes, checked_bytes;
	uint64_t data[8 << 20];
};

/* Takes any number of bytes. @stream begins as zeros. */
void sim_stream_append(struct sim_stream *stream, const void *data, size_t bytes);

/* The position of a counter in the layout. */
size_t sim_stream_find(const struct sim_stream *stream, struct sim_counter counter);

uint64_t sim_stream_value(const struct sim_stream *stream, const struct hwcpc_sample_record *sample,
			  size_t position);

/* The HWCPC_STATE_* of the instance that holds this counter. */
uint8_t sim_stream_state(const struct sim_stream *stream, const struct hwcpc_sample_record *sample,
			 size_t position);

/* The sum of a counter over the samples from number @first on. */
uint64_t sim_stream_total(const struct sim_stream *stream, size_t first, size_t position);

/* The number of samples that have any of @flags. */
size_t sim_stream_count(const struct sim_stream *stream, uint32_t flags);

static inline const uint64_t *sim_sample_cycles(const struct hwcpc_sample_record *sample)
{
	return (const void *)(sample + 1);
}

static inline uint64_t sim_sample_ns(const struct hwcpc_sample_record *sample)
{
	return sample->end_ns - sample->begin_ns;
}

#endif
