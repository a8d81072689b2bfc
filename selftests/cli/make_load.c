// SPDX-License-Identifier: MIT
/*
 * cli-make_load [KEY=VALUE]...: writes a capture at 1 kHz whose every dimension can be set, past
 * the format's limits too. The keys are those of main().
 *
 * Activities are spread evenly over the samples. They end in the order in which they began, each
 * on a track of its own among those that are open; or, if nested, innermost first and on one track.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwcpc/events.h>

#include "capture.h"
#include "source/record.h"

#define ROOM_BYTES (2 * HWCPC_MAX_RECORD_BYTES)

static const char *product = "Mali-G610", *kind = "job", *name = "work", *selection;
static uint64_t cores = 4, slices = 4, counters, blocks, clocks = 1, layouts = 1;
static uint64_t notes, note_bytes = 64, samples = 100;
static uint64_t activities, names = 1, name_bytes, in_flight = 1, nested, unended, early, losses;

static uint64_t record[ROOM_BYTES / sizeof(uint64_t)];
static size_t nr_values;

static void put(void *data, uint32_t type, uint32_t source, size_t bytes)
{
	if (!fwrite(data, hwcpc_record_seal(data, type, source, bytes), 1, stdout))
		err(1, "write");
}

static uint64_t mask_of(uint64_t count)
{
	return count < 64 ? (1ull << count) - 1 : UINT64_MAX;
}

static int by_id(const void *left, const void *right)
{
	const struct hwcpc_counter_id *a = left, *b = right;

	return a->block != b->block ? (int)(a->block - b->block) : (int)(a->countable - b->countable);
}

static void put_layout(uint32_t id, struct hwcpc_counter_id *ids, size_t count)
{
	struct hwcpc_layout_record *layout = (void *)record;
	struct hwcpc_layout_block *first = (void *)(layout + 1), *end = first;
	uint32_t *countables;

	nr_values = 0;
	qsort(ids, count, sizeof(*ids), by_id);
	for (size_t i = 0; i < count; i++) {
		uint64_t instances = ids[i].block == HWCPC_BLOCK_CORE ? cores :
				     ids[i].block == HWCPC_BLOCK_MEMORY ? slices : 1;

		if (end == first || end[-1].block != ids[i].block)
			*end++ = (struct hwcpc_layout_block){ ids[i].block, 0, mask_of(instances) };
		end[-1].nr_countables++;
		nr_values += instances;
	}
	layout->nr_blocks = end - first;
	layout->nr_clocks = clocks;
	countables = (uint32_t *)end;
	for (size_t i = 0; i < count; i++)
		*countables++ = ids[i].countable;
	put(record, HWCPC_RECORD_LAYOUT, id, (char *)countables - (char *)record);
}

/* The GPU's own counters, or else made-up ones in that many block types. */
static void put_layouts(const struct hwcpc_view *view)
{
	static struct hwcpc_counter_id ids[2 * HWCPC_MAX_COUNTERS];
	size_t most = counters && counters < ARRAY_SIZE(ids) ? counters : HWCPC_MAX_COUNTERS;
	const struct hwcpc_counter *counter;
	size_t cursor = 0, count = 0;

	for (; blocks && count < most; count++)
		ids[count] = (struct hwcpc_counter_id){ HWCPC_BLOCK_ADRENO + count % blocks, count };
	while (count < most &&
	       (counter = hwcpc_view_next(view, &cursor, HWCPC_INTERNAL, HWCPC_LIST_HARDWARE)))
		if (!count || by_id(&counter->id, &ids[count - 1]))
			ids[count++] = counter->id;
	for (uint32_t i = 0; i < layouts; i++)
		put_layout(HWCPC_LAYOUT_GPU + 2 * i, ids, count);
}

static void put_note(const char *key, const char *value, size_t bytes)
{
	char *end = (char *)record + sizeof(struct hwcpc_record);

	memset(record, 0, bytes);
	end = stpcpy(stpcpy(end, key) + 1, value) + 1;
	put(record, HWCPC_RECORD_NOTE, 0, bytes ? bytes : (size_t)(end - (char *)record));
}

static void put_preamble(void)
{
	struct hwcpc_stream_header header = { .version = HWCPC_FORMAT_VERSION };
	struct hwcpc_clocks_record time = { .realtime_ns = 1700000000000000000 };
	struct hwcpc_start_record start = { .period_ns = CAPTURE_PERIOD_NS };
	struct hwcpc_gpu_record gpu = { .gpu = capture_gpu(product, mask_of(cores), slices) };
	struct hwcpc_view *view;
	struct hwcpc_db *db;

	/* An Adreno has no slots, and its id is not shifted. */
	if (!gpu.gpu.block_slots)
		gpu.gpu = (struct hwcpc_gpu_info){
			.driver = HWCPC_DRIVER_KGSL, .gpu_id = gpu.gpu.gpu_id >> 16
		};
	must(hwcpc_db_open(&db));
	must(hwcpc_view_open_gpu(&view, db, &gpu.gpu));
	memcpy(header.magic, HWCPC_MAGIC, sizeof(header.magic));
	fwrite(&header, sizeof(header), 1, stdout);
	put(&gpu, HWCPC_RECORD_GPU, 0, sizeof(gpu));
	put_layouts(view);
	for (uint64_t i = 0; i < notes; i++)
		put_note("padding", "", note_bytes);
	if (selection)
		put_note("selection", selection, 0);
	put(&time, HWCPC_RECORD_CLOCKS, 0, sizeof(time));
	put(&start, HWCPC_RECORD_START, 0, sizeof(start));
	hwcpc_view_close(view);
	hwcpc_db_close(db);
}

/* Each counter has its own magnitude, as real ones do. */
static void put_samples(uint64_t index)
{
	static uint64_t state = 1;
	struct hwcpc_sample_record *sample = (void *)record;
	uint64_t *cycles = (void *)(sample + 1);
	uint32_t *values = (void *)(cycles + clocks);

	*sample = (struct hwcpc_sample_record){
		.begin_ns = index * CAPTURE_PERIOD_NS,
		.end_ns = (index + 1) * CAPTURE_PERIOD_NS,
		.value_bytes = sizeof(*values),
	};
	for (uint64_t i = 0; i < clocks; i++)
		cycles[i] = CAPTURE_PERIOD_NS / 5 * 4;
	for (size_t i = 0; i < nr_values; i++) {
		state = state * 6364136223846793005 + 1442695040888963407;
		values[i] = state >> (44 + i * 7 % 16);
	}
	for (uint32_t i = 0; i < layouts; i++)
		put(record, HWCPC_RECORD_SAMPLE, HWCPC_LAYOUT_GPU + 2 * i,
		    (char *)(values + nr_values) - (char *)record);
}

static uint32_t begin_kind(void)
{
	for (uint32_t each = 1; hwcpc_event_kind_name(each); each++)
		if (!strncmp(hwcpc_event_kind_name(each), kind, strlen(kind)))
			return each;
	errx(1, "no event is of the kind '%s'", kind);
}

static void put_event(uint64_t time_ns, uint64_t number, bool ends)
{
	struct hwcpc_event_record *event = (void *)record;
	char *text = (char *)(event + 1);
	size_t length;

	*event = (struct hwcpc_event_record){
		.time_ns = time_ns,
		.kind = begin_kind() + ends,
		.pid = 100 + number % names,
		.track = nested ? 1 : 1 + number % in_flight,
		.value = begin_kind() == HWCPC_EVENT_JOB_BEGIN ? number : 0,
	};
	length = sprintf(text, names > 1 ? "%.100s %u" : "%.100s", name, event->pid);
	for (; length < name_bytes; length++)
		text[length] = 'x';
	memset(text + length, 0, 2);
	put(record, HWCPC_RECORD_EVENT, 0, sizeof(*event) + length + 2);
}

static void put_next_event(uint64_t time_ns)
{
	static uint64_t begun, open;
	static bool leaving;
	struct hwcpc_event_record loss = {
		.time_ns = time_ns, .kind = HWCPC_EVENT_LOST, .track = time_ns, .value = 1
	};

	if (losses && begun && begun % (activities / losses) == 0 && !leaving)
		put(record, HWCPC_RECORD_EVENT, 0, hwcpc_event_write(record, &loss, "", ""));
	leaving = !unended && open && (open == in_flight || begun == activities || (nested && leaving));
	if (!leaving) {
		put_event(time_ns, begun++, false);
		open++;
	} else {
		put_event(time_ns, nested ? (begun - 1) / in_flight * in_flight + open - 1 :
					    begun - open, true);
		open--;
	}
}

static void put_body(void)
{
	struct hwcpc_summary_record summary = { .end_ns = samples * CAPTURE_PERIOD_NS };
	uint64_t nr_events, index = 0;

	unended |= begin_kind() == HWCPC_EVENT_MARK;
	nr_events = unended ? activities : 2 * activities;
	for (uint64_t i = 0; i < nr_events; i++) {
		uint64_t time_ns = (double)summary.end_ns * ((double)i + 0.5) / (double)nr_events;

		while (!early && (index + 1) * CAPTURE_PERIOD_NS <= time_ns)
			put_samples(index++);
		put_next_event(time_ns);
	}
	while (index < samples)
		put_samples(index++);
	put(&summary, HWCPC_RECORD_SUMMARY, 0, sizeof(summary));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *key;
		uint64_t *number;
		const char **text;
	} keys[] = {
		{ "gpu", .text = &product },
		{ "cores", .number = &cores },
		{ "slices", .number = &slices },
		/* native ones; by default all that fit */
		{ "counters", .number = &counters },
		/* of made-up counters */
		{ "blocks", .number = &blocks },
		{ "clocks", .number = &clocks },
		/* whose samples take turns */
		{ "layouts", .number = &layouts },
		{ "notes", .number = &notes },
		/* of each one's record */
		{ "note_bytes", .number = &note_bytes },
		/* as if it was recorded with this -e */
		{ "selection", .text = &selection },
		{ "samples", .number = &samples },
		/* job, mark, region or span */
		{ "kind", .text = &kind },
		{ "activities", .number = &activities },
		{ "name", .text = &name },
		/* and as many processes */
		{ "names", .number = &names },
		{ "name_bytes", .number = &name_bytes },
		/* at once */
		{ "open", .number = &in_flight },
		{ "nested", .number = &nested },
		{ "unended", .number = &unended },
		/* every event comes before any sample */
		{ "early", .number = &early },
		{ "losses", .number = &losses },
	};

	for (int i = 1; i < argc; i++) {
		const char *key = strsep(&argv[i], "=");
		size_t at = 0;

		while (strcmp(key, keys[at].key) != 0 || !argv[i])
			if (++at == ARRAY_SIZE(keys))
				errx(2, "'%s' is not a key with a value", key);
		if (keys[at].text)
			*keys[at].text = argv[i];
		else
			*keys[at].number = strtoull(argv[i], NULL, 0);
	}
	put_preamble();
	put_body();
	return 0;
}
