/* SPDX-License-Identifier: MIT */
/* The simple API, and its settings. <hwcpc.h> has the rules, and includes this. */
#ifndef HWCPC_PROFILER_H
#define HWCPC_PROFILER_H

#include <hwcpc.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Settings: a configuration in JSON, as {"cpu": ["Cycles"], "gpu": ["GpuCycles"], "rate": 100}
 */

#define HWCPC_MAX_SETTINGS_BYTES 65536

struct hwcpc_settings {
	const char *counters;	/* as for hwcpc_profiler_enable(); NULL if it has no lists */
	uint64_t period_ns;	/* 0 if it gives no rate */
	uint32_t gpu;		/* the index of the GPU */
	enum hwcpc_cpu_scope cpu_scope;
};

HWCPC_API int hwcpc_settings_open(struct hwcpc_settings **settings, const char *json);
HWCPC_API int hwcpc_settings_open_file(struct hwcpc_settings **settings, const char *path);
HWCPC_API void hwcpc_settings_close(struct hwcpc_settings *settings);

/*
 * Profilers, the simple API: the GPU's and the CPU's counters, sampled when the caller asks
 */

struct hwcpc_profiler;

struct hwcpc_value {
	const char *name;		/* as it was asked for */
	const struct hwcpc_counter *counter;
	double value;			/* NaN is "no value" */
	uint64_t count;			/* if native and not UNKNOWN: @value, exactly. Else 0 */
	uint32_t flags;			/* HWCPC_SAMPLE_* */
};

/* What happened since the last sample, or the start. */
struct hwcpc_sample {
	uint64_t begin_ns;
	uint64_t end_ns;
	uint32_t flags;			/* those of any value */
	size_t nr_values;
	/* The GPU's in the order asked for, then the CPU's in that of hwcpc_cpu_counter(). */
	const struct hwcpc_value *const *values;
};

/*
 * Opens a profiler with these settings. If they are NULL or name no counters, it enables the
 * portable and CPU counters that this machine has.
 */
HWCPC_API int hwcpc_profiler_open(struct hwcpc_profiler **profiler, const char *json);
HWCPC_API int hwcpc_profiler_open_file(struct hwcpc_profiler **profiler, const char *path);
HWCPC_API void hwcpc_profiler_close(struct hwcpc_profiler *profiler);

/*
 * Replaces the enabled counters with a list for hwcpc_selection_add(), which may hold CPU counters
 * too. Those that this machine cannot give are left out; if that is all of them, or a name is
 * wrong, it fails and nothing changes.
 *
 * While running, the counters that stay lose nothing. A new one that missed the beginning of the
 * interval has HWCPC_SAMPLE_RESET in the next sample. On an Adreno, a list that needs other slots
 * restarts all the GPU's counters in that way, even if it is refused: take a sample first.
 */
HWCPC_API int hwcpc_profiler_enable(struct hwcpc_profiler *profiler, const char *names);

/* Which counters were left out, why and, if known, the fix; or NULL. */
HWCPC_API const char *hwcpc_profiler_notice(const struct hwcpc_profiler *profiler);

/*
 * Counter number @index, or NULL past the last. Supported are the CPU's, the portable ones and then
 * the product's own. Enabled ones are in the order of a sample's values.
 */
HWCPC_API const struct hwcpc_counter *hwcpc_profiler_supported(struct hwcpc_profiler *profiler,
							       size_t index);
HWCPC_API const struct hwcpc_counter *hwcpc_profiler_enabled(const struct hwcpc_profiler *profiler,
							     size_t index);

/* The GPU's counters and product, or NULL if there is no GPU to sample. */
HWCPC_API const struct hwcpc_view *hwcpc_profiler_view(const struct hwcpc_profiler *profiler);

/* Whose threads the CPU counters count, and in which modes, in words. NULL if none is enabled. */
HWCPC_API const char *hwcpc_profiler_cpu_scope(const struct hwcpc_profiler *profiler);

HWCPC_API int hwcpc_profiler_start(struct hwcpc_profiler *profiler);

/* NULL on failure. Valid until the next sample or change of counters. Allocates nothing. */
HWCPC_API const struct hwcpc_sample *hwcpc_profiler_sample(struct hwcpc_profiler *profiler);

/* Drops what was counted since the last sample. The profiler can be started again. */
HWCPC_API void hwcpc_profiler_stop(struct hwcpc_profiler *profiler);

/* The value of the counter with this name, in any letter case; NaN if the sample has none. */
HWCPC_API double hwcpc_sample_value(const struct hwcpc_sample *sample, const char *name);

#ifdef __cplusplus
}
#endif

#endif
