// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "number.h"
#include "top_meters.h"

#define MAX_CHOICES 3
/* A load above this shows that the top clock which the driver gave is not the true one. */
#define MAX_CREDIBLE_LOAD 105

/* The first of a meter's counters that the GPU and the stream have is used. */
static const struct {
	const char *label;
	const char *choices[MAX_CHOICES];
} sources[NR_METERS] = {
	[METER_ACTIVE] = { .choices = { "GpuCycles" } },
	[METER_READ] = { .choices = { "ExternalMemoryReadBytes" } },
	[METER_WRITTEN] = { .choices = { "ExternalMemoryWriteBytes" } },
	[METER_CLOCK] = { .choices = { "gpu_frequency" } },
	[METER_CORES] = { .choices = { "MaliAnyActiveCy", "MaliCoreActiveCy" } },
	[METER_FIRST_UNIT] = { "Shaders", { "shaders_busy", "shader_core_utilization" } },
	{ "Arithmetic", { "MaliALUUtil", "alu_working" } },
	{ "Texture", { "MaliTexUtil", "texture_pipes_busy" } },
	{ "Load/store", { "MaliLSUtil" } },
	{ "Varying", { "MaliVarUtil" } },
	{ "Fragment", { "MaliFragQueueUtil", "MaliMainQueueUtil" } },
	{ "Vertex", { "MaliVertQueueUtil", "MaliBinningQueueUtil" } },
	{ "Compute", { "MaliCompQueueUtil" } },
	{ "Non-frag.", { "MaliNonFragQueueUtil" } },
	{ "Tiler", { "MaliTilerUtil" } },
	{ "Tex. stall", { "texture_fetch_stall" } },
	{ "Mem. stall", { "system_memory_stall" } },
};

int top_meters_select(struct gpu *gpu, const struct words *extras, enum top_scope scope)
{
	hwcpc_selection_close(gpu->selection);
	gpu->selection = NULL;
	if (gpu_select(gpu, extras, NULL))
		return EXIT_FAILURE;
	if (!gpu->selection && hwcpc_selection_open(&gpu->selection, gpu->view))
		return fail_library();
	for (size_t meter = 0; meter < (scope == SCOPE_MAIN ? METER_EXTRAS : NR_METERS); meter++)
		for (size_t i = 0; i < MAX_CHOICES && sources[meter].choices[i]; i++)
			if (!hwcpc_selection_add(gpu->selection, sources[meter].choices[i]))
				break;
	if (scope == SCOPE_READING && hwcpc_reading_select(gpu->selection))
		return fail_library();
	if (!hwcpc_selection_counter(gpu->selection, 0))
		return fail("the database does not know the counters of GPU %s: name some with -e",
			    hwcpc_view_display_name(gpu->view));
	return 0;
}

static int open_meter(struct top_meters *meters, enum top_meter meter, const struct gpu *gpu,
		      const struct hwcpc_reader *reader, const char *const *names, size_t count)
{
	struct hwcpc_selection *selection;
	int err = hwcpc_selection_open(&selection, gpu->view);

	if (err)
		return err;
	hwcpc_selection_learn_metrics(selection, reader);
	for (size_t i = 0; !err && i < count; i++)
		err = hwcpc_selection_add(selection, names[i]);
	if (!err)
		err = hwcpc_decoder_open(&meters->decoders[meter], reader, selection,
					 meter == METER_CORES ? HWCPC_DECODE_PER_CORE : 0);
	hwcpc_selection_close(selection);
	return err;
}

int top_meters_open(struct top_meters *meters, const struct gpu *gpu,
		    const struct hwcpc_reader *reader, const struct words *extras)
{
	size_t count;

	meters->top_hz = 1e3 * gpu->info.max_khz;
	if (hwcpc_reading_open(&meters->reading, gpu->view, reader) ||
	    open_meter(meters, METER_TIME, gpu, reader, NULL, 0) ||
	    open_meter(meters, METER_EXTRAS, gpu, reader, extras->items, extras->count))
		return fail_library();
	count = hwcpc_decoder_batch(meters->decoders[METER_EXTRAS])->nr_columns;
	if (count > TOP_MAX_EXTRAS)
		return fail_usage("-e names %zu counters, and top shows at most %d", count,
				  TOP_MAX_EXTRAS);
	for (size_t meter = 0; meter < NR_METERS; meter++)
		for (size_t i = 0; i < MAX_CHOICES && sources[meter].choices[i]; i++)
			if (!open_meter(meters, meter, gpu, reader, &sources[meter].choices[i], 1))
				break;
	return 0;
}

void top_meters_close(struct top_meters *meters)
{
	hwcpc_reading_close(meters->reading);
	for (size_t meter = 0; meter < NR_METERS; meter++)
		hwcpc_decoder_close(meters->decoders[meter]);
}

static void follow_clock(struct top_meters *meters, struct hwcpc_span span)
{
	bool has_cycles = hwcpc_decoder_batch(meters->decoders[METER_TIME])->cycles;
	const struct hwcpc_record *record;

	while ((record = hwcpc_span_next(&span))) {
		const struct hwcpc_sample_record *sample = (const void *)record;
		const struct hwcpc_event_record *event = (const void *)record;

		if (record->type == HWCPC_RECORD_EVENT && event->kind == HWCPC_EVENT_FREQUENCY)
			meters->told_hz = event->value;
		if (record->type == HWCPC_RECORD_SAMPLE && record->source == HWCPC_LAYOUT_GPU &&
		    has_cycles && !(sample->flags & HWCPC_SAMPLE_UNKNOWN) &&
		    *(const uint64_t *)(sample + 1))
			meters->clocked_ns += sample->end_ns - sample->begin_ns;
	}
}

void top_meters_add(struct top_meters *meters, struct hwcpc_span span)
{
	follow_clock(meters, span);
	hwcpc_reading_add(meters->reading, span);
	for (size_t meter = 0; meter < NR_METERS; meter++) {
		struct hwcpc_span copy = span;

		if (meters->decoders[meter])
			hwcpc_decoder_add(meters->decoders[meter], &copy);
	}
}

/* A meter that the stream lacks has no columns. */
static const struct hwcpc_batch *take_total(struct top_meters *meters, enum top_meter meter)
{
	static const struct hwcpc_batch none;

	if (!meters->decoders[meter])
		return &none;
	hwcpc_decoder_total(meters->decoders[meter]);
	return hwcpc_decoder_batch(meters->decoders[meter]);
}

static double take_value(struct top_meters *meters, enum top_meter meter)
{
	const struct hwcpc_batch *total = take_total(meters, meter);

	return total->nr_columns ? total_value(total, 0) : NAN;
}

static uint64_t flagged(const struct hwcpc_tally *tally, uint32_t flag)
{
	return tally->flagged[__builtin_ctz(flag)];
}

static void judge(struct top_frame *frame, const struct hwcpc_tally *tally)
{
	uint64_t off = flagged(tally, HWCPC_SAMPLE_OFF);

	if (flagged(tally, HWCPC_SAMPLE_UNKNOWN) == tally->samples)
		frame->state = TOP_FAILED;
	else if (off == tally->samples)
		frame->state = TOP_OFF;
	else if (off + flagged(tally, HWCPC_SAMPLE_IDLE) == tally->samples)
		frame->state = TOP_IDLE;
	else
		frame->state = TOP_BUSY;

	if (frame->state == TOP_FAILED)
		frame->caution = "No dump of the counters succeeded";
	else if (flagged(tally, HWCPC_SAMPLE_FAILED))
		frame->caution = "Some dumps failed: values may be low";
	else if (flagged(tally, HWCPC_SAMPLE_PROTECTED))
		frame->caution = "Protected work ran, and is not counted";
	else if (flagged(tally, HWCPC_SAMPLE_SATURATED))
		frame->caution = "A counter saturated: values may be low";
	else if (flagged(tally, HWCPC_SAMPLE_RESET))
		frame->caution = "Counting restarted: values may be low";
	else
		frame->caution = NULL;
}

static void take_gauges(struct top_meters *meters, struct top_frame *frame, double seconds,
			double cycles)
{
	const struct hwcpc_batch *cores = take_total(meters, METER_CORES);
	const struct hwcpc_batch *extras = take_total(meters, METER_EXTRAS);
	struct top_gauge *gauge = frame->cores;

	frame->nr_cores = cores->nr_columns;
	for (size_t i = 0; i < cores->nr_columns; i++, gauge++) {
		snprintf(gauge->label, sizeof(gauge->label), "Core %d", cores->columns[i]->core);
		gauge->value = 100 * total_value(cores, i) / cycles;
	}

	frame->nr_units = 0;
	for (size_t meter = METER_FIRST_UNIT; meter < NR_METERS; meter++) {
		if (!meters->decoders[meter])
			continue;
		gauge = &frame->units[frame->nr_units++];
		snprintf(gauge->label, sizeof(gauge->label), "%s", sources[meter].label);
		gauge->value = take_value(meters, meter);
	}

	frame->nr_extras = extras->nr_columns;
	for (size_t i = 0; i < extras->nr_columns; i++) {
		const char *unit = extras->columns[i]->counter->unit;

		gauge = &frame->extras[i];
		snprintf(gauge->label, sizeof(gauge->label), "%s", extras->columns[i]->name);
		gauge->unit = !unit ? "" : strcmp(unit, "percent") ? unit : NULL;
		gauge->is_rate = extras->columns[i]->accumulates;
		gauge->value = total_value(extras, i) / (gauge->is_rate ? seconds : 1);
	}
}

static void take_reading(struct top_meters *meters, struct top_frame *frame)
{
	const struct hwcpc_verdict *verdict = hwcpc_reading_total(meters->reading);

	frame->reading[0] = '\0';
	if (frame->state == TOP_BUSY)
		snprintf(frame->reading, sizeof(frame->reading), "%s: %s", verdict->text,
			 verdict->reason);
}

void top_meters_take(struct top_meters *meters, struct top_frame *frame)
{
	const struct hwcpc_tally *tally = hwcpc_decoder_total(meters->decoders[METER_TIME]);
	const struct hwcpc_batch *time = hwcpc_decoder_batch(meters->decoders[METER_TIME]);
	double counted_hz = take_value(meters, METER_CLOCK), seconds = tally->known_ns / 1e9, cycles;

	judge(frame, tally);
	if (meters->clocked_ns)
		frame->clock_hz = 1e9 * time->cycles[0] / meters->clocked_ns;
	else if (meters->told_hz)
		frame->clock_hz = meters->told_hz;
	/* An Adreno's counter of cycles stops while it sleeps, and is read late after that. */
	else if (flagged(tally, HWCPC_SAMPLE_IDLE) || flagged(tally, HWCPC_SAMPLE_CARRIED))
		frame->clock_hz = NAN;
	else
		frame->clock_hz = counted_hz;
	if (frame->state == TOP_OFF || frame->state == TOP_FAILED)
		frame->clock_hz = NAN;

	frame->of_top_clock = !time->cycles || (frame->state == TOP_BUSY && !meters->clocked_ns);
	cycles = seconds * (meters->clocked_ns ? frame->clock_hz : meters->top_hz);
	frame->load = 100 * take_value(meters, METER_ACTIVE) / cycles;
	if (!meters->clocked_ns && frame->load > MAX_CREDIBLE_LOAD) {
		frame->load = NAN;
		frame->caution = "The load needs a clock rate, which the driver does not tell";
		cycles = NAN;
	}
	frame->read_per_s = take_value(meters, METER_READ) / seconds;
	frame->written_per_s = take_value(meters, METER_WRITTEN) / seconds;
	take_gauges(meters, frame, seconds, cycles);
	take_reading(meters, frame);
	meters->clocked_ns = 0;
}
