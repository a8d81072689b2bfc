// SPDX-License-Identifier: MIT
/* The CPU's counters as records of a stream. */
#include "error.h"
#include "note.h"
#include "perf_event.h"
#include "source/port.h"
#include "source/record.h"

struct hwcpc_cpu_recorder {
	struct hwcpc_perf perf;
	bool alone;		/* the stream has no GPU */
	uint64_t period_ns;
	uint64_t start_ns;
	uint64_t last_ns;
	void *preamble;
	size_t preamble_bytes;
	char notice[HWCPC_NOTICE_BYTES];
	uint64_t records[(sizeof(struct hwcpc_sample_record) +
			  sizeof(struct hwcpc_summary_record)) / 8 + HWCPC_NR_CPU_COUNTERS];
};

/* A stream with no GPU still describes one: all zeros, with an empty layout. */
struct lone_preamble {
	struct hwcpc_stream_header header;
	struct hwcpc_gpu_record gpu;
	struct hwcpc_layout_record layout;
	struct hwcpc_start_record start;
};

static void make_lone_preamble(const struct hwcpc_cpu_recorder *recorder, struct lone_preamble *out)
{
	static const struct hwcpc_gpu_info no_gpu;
	static const struct hwcpc_layout no_layout;

	hwcpc_record_opening(out, &no_gpu, &no_layout);
	out->start = (struct hwcpc_start_record){
		.start_ns = recorder->start_ns,
		.period_ns = recorder->period_ns,
	};
	hwcpc_record_seal(&out->start, HWCPC_RECORD_START, 0, sizeof(out->start));
}

static int make_preamble(struct hwcpc_cpu_recorder *recorder, const struct hwcpc_reader *gpu)
{
	struct {
		struct hwcpc_layout_record record;
		struct hwcpc_layout_block block;
		uint32_t countables[HWCPC_NR_CPU_COUNTERS];
	} layout = { .record.nr_blocks = 1, .block = { HWCPC_BLOCK_CPU, 0, 1 } };
	struct hwcpc_span added = { &layout, sizeof(layout.record) + sizeof(layout.block) };
	struct lone_preamble lone;
	const void *base = &lone;

	for (uint32_t left = recorder->perf.set; left; left &= left - 1)
		layout.countables[layout.block.nr_countables++] = __builtin_ctz(left);
	added.bytes = hwcpc_record_seal(&layout, HWCPC_RECORD_LAYOUT, HWCPC_LAYOUT_CPU,
					added.bytes + layout.block.nr_countables * sizeof(uint32_t));
	recorder->preamble_bytes = sizeof(lone);
	if (gpu)
		base = hwcpc_reader_preamble(gpu, &recorder->preamble_bytes);
	else
		make_lone_preamble(recorder, &lone);
	recorder->preamble = hwcpc_note_insert(base, &recorder->preamble_bytes, added,
					       HWCPC_NOTE_CPU_SCOPE, recorder->perf.words);
	return recorder->preamble ? 0 : hwcpc_negative(errno);
}

int hwcpc_cpu_recorder_open(struct hwcpc_cpu_recorder **result, uint32_t set,
			    enum hwcpc_cpu_scope scope, uint64_t period_ns,
			    const struct hwcpc_reader *gpu)
{
	struct hwcpc_cpu_recorder *recorder;
	int err;

	*result = NULL;
	if (!set || set & ~HWCPC_CPU_ALL || (unsigned int)scope > HWCPC_CPU_COMMAND)
		return hwcpc_fail(EINVAL, "no such set of CPU counters, or no such scope");
	recorder = calloc(1, sizeof(*recorder));
	if (!recorder)
		return hwcpc_fail(ENOMEM, "out of memory");
	hwcpc_perf_init(&recorder->perf, scope, "/sys");
	err = hwcpc_perf_add(&recorder->perf, set);
	if (err)
		snprintf(recorder->notice, sizeof(recorder->notice), "%s", hwcpc_error());
	recorder->alone = !gpu;
	recorder->period_ns = period_ns;
	if (recorder->perf.set) {
		/* Opening takes a while, in which the first counters ran ahead. */
		hwcpc_cpu_recorder_sample(recorder, false);
		recorder->start_ns = recorder->last_ns;
		err = make_preamble(recorder, gpu);
	}
	if (err) {
		hwcpc_cpu_recorder_close(recorder);
		errno = -err;
		return err;
	}
	*result = recorder;
	return 0;
}

void hwcpc_cpu_recorder_close(struct hwcpc_cpu_recorder *recorder)
{
	if (!recorder)
		return;
	hwcpc_perf_remove(&recorder->perf, HWCPC_CPU_ALL);
	free(recorder->preamble);
	free(recorder);
}

const char *hwcpc_cpu_recorder_notice(const struct hwcpc_cpu_recorder *recorder)
{
	return *recorder->notice ? recorder->notice : NULL;
}

const void *hwcpc_cpu_recorder_preamble(const struct hwcpc_cpu_recorder *recorder, size_t *bytes)
{
	*bytes = recorder->preamble_bytes;
	return recorder->preamble;
}

struct hwcpc_span hwcpc_cpu_recorder_sample(struct hwcpc_cpu_recorder *recorder, bool last)
{
	struct hwcpc_sample_record *sample = (void *)recorder->records;
	uint64_t *value = (uint64_t *)(sample + 1);
	size_t bytes;

	*sample = (struct hwcpc_sample_record){
		.begin_ns = recorder->last_ns,
		.end_ns = hwcpc_port_now_ns(),
		.value_bytes = sizeof(*value),
	};
	recorder->last_ns = sample->end_ns;
	if (recorder->period_ns && sample->end_ns - sample->begin_ns > recorder->period_ns * 3 / 2)
		sample->flags = HWCPC_SAMPLE_STRETCHED;
	for (uint32_t left = recorder->perf.set; left; left &= left - 1)
		sample->flags |= hwcpc_perf_read(&recorder->perf, __builtin_ctz(left), value++);
	bytes = hwcpc_record_seal(sample, HWCPC_RECORD_SAMPLE, HWCPC_LAYOUT_CPU,
				  (char *)value - (char *)sample);
	if (last && recorder->alone) {
		struct hwcpc_summary_record *summary = (void *)value;

		/* The summary is of the GPU's samples, and there were none. */
		*summary = (struct hwcpc_summary_record){ .end_ns = recorder->start_ns };
		bytes += hwcpc_record_seal(summary, HWCPC_RECORD_SUMMARY, 0, sizeof(*summary));
	}
	return (struct hwcpc_span){ sample, bytes };
}
