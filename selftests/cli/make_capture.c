// SPDX-License-Identifier: MIT
/*
 * cli-make_capture [OPTION]... INTERVAL...: writes a capture of an RK3588's GPU at 1 kHz.
 *
 * An interval is "MILLISECONDS STATE [COUNTER=VALUE[/VALUE]...]...". STATE is on, off, failed, or
 * busy for random counts. A counter's values go to its block's instances in turn.
 *
 * Among them, an event is "@MICROSECONDS KIND PID TRACK VALUE [NAME]", timed from the end of the
 * last interval. KIND is as in an export. The track of a loss is a time too.
 *
 *   -g ID     the GPU's id			-n COUNT  repeat the intervals
 *   -e NAMES  record only these counters	-t TEXT   the driver's strings, and a closing error
 *   -m MASK   the shader cores
 *   -N KEY=VALUE  a note; may be repeated
 *
 * "@MICROSECONDS clocks SECONDS" gives the time of day.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hwcpc/events.h>

#include "note.h"
#include "source/record.h"

#define SLOTS		64
#define SLICES		4
#define NR_VALUES	((2 + SLICES + HWCPC_MAX_INSTANCES) * SLOTS)
#define NS_PER_MS	1000000
#define CYCLES_PER_MS	800000

static struct hwcpc_gpu_info gpu = {
	.driver = HWCPC_DRIVER_KBASE,
	.gpu_id = 0xa8670005,
	.core_mask = 0x50005,
	.l2_slices = SLICES,
	.l2_slice_bytes = 256 << 10,
	.bus_bits = 128,
	.block_slots = SLOTS,
};
static struct hwcpc_view *view;
static const char *text;
static char *notes[8];
static size_t nr_notes;
static uint64_t now_ns;

static void check(int error)
{
	if (error)
		errx(1, "%s", hwcpc_error());
}

/* Each slot has its own magnitude, as real counters do. */
static void fill_randomly(uint64_t *values)
{
	static uint64_t state = 1;

	for (unsigned int i = 0; i < (2u + SLICES + __builtin_popcountll(gpu.core_mask)) * SLOTS; i++) {
		state = state * 6364136223846793005 + 1442695040888963407;
		values[i] = state >> (44 + i % SLOTS * 7 % 16);
	}
}

static void set_counter(uint64_t *values, char *setting)
{
	static const unsigned int first_instance[] = { 0, 1, 2, 2 + SLICES };
	const struct hwcpc_counter *counter = hwcpc_view_find(view, strsep(&setting, "="));

	check(!counter);
	values += first_instance[counter->id.block] * SLOTS + counter->id.countable;
	for (; setting; values += SLOTS)
		*values = strtoull(strsep(&setting, "/"), NULL, 10);
}

static void add_interval(struct hwcpc_writer *writer, const char *interval)
{
	uint64_t values[NR_VALUES] = { 0 };
	char copy[1024], *rest = copy, *state;
	struct hwcpc_raw_dump dump = { .size = sizeof(dump), .values = values };
	unsigned long ms;

	snprintf(copy, sizeof(copy), "%s", interval);
	ms = strtoul(strsep(&rest, " "), NULL, 10);
	state = strsep(&rest, " ");
	if (!state)
		errx(1, "an interval has no state");
	dump.duration_ns = (uint64_t)ms * NS_PER_MS;
	dump.cycles = strcmp(state, "off") ? (uint64_t)ms * CYCLES_PER_MS : 0;
	dump.state = strcmp(state, "off") ? HWCPC_STATE_ON : HWCPC_STATE_OFF;
	dump.flags = strcmp(state, "failed") ? 0 : HWCPC_SAMPLE_FAILED;
	if (!strcmp(state, "busy"))
		fill_randomly(values);
	while (rest)
		set_counter(values, strsep(&rest, " "));
	check(hwcpc_writer_add(writer, &dump));
	now_ns += dump.duration_ns;
}

/* Fills in what only the module can. */
static void add_text(struct hwcpc_span span)
{
	struct hwcpc_record *record;

	while ((record = (struct hwcpc_record *)hwcpc_span_next(&span))) {
		struct hwcpc_summary_record *summary = (void *)record;
		struct hwcpc_start_record *start = (void *)record;

		if (record->type == HWCPC_RECORD_START) {
			start->path = HWCPC_PATH_IOCTL;
			snprintf(start->interface, sizeof(start->interface), "%s", text);
			snprintf(start->reason, sizeof(start->reason), "%s", text);
		} else if (record->type == HWCPC_RECORD_SUMMARY) {
			summary->error = ENODEV;
			snprintf(summary->message, sizeof(summary->message), "%s", text);
		}
		hwcpc_record_seal(record, record->type, record->source, record->size);
	}
}

static void flush(struct hwcpc_writer *writer, size_t header_bytes)
{
	size_t bytes;
	const char *data = hwcpc_writer_take(writer, &bytes);
	void *noted = NULL;

	for (size_t i = 0; header_bytes && i < nr_notes; i++) {
		const char *key = strsep(&notes[i], "=");
		void *copy = hwcpc_note_insert(data, &bytes, (struct hwcpc_span){ "", 0 }, key, notes[i]);

		check(!copy);
		free(noted);
		noted = copy;
		data = copy;
	}
	if (text)
		add_text((struct hwcpc_span){ data + header_bytes, bytes - header_bytes });
	if (fwrite(data, 1, bytes, stdout) != bytes)
		err(1, "write");
	free(noted);
}

static void write_clocks(uint64_t time_ns, const char *seconds)
{
	struct hwcpc_clocks_record clocks = {
		.monotonic_raw_ns = time_ns,
		.realtime_ns = strtoull(seconds, NULL, 10) * 1000 * NS_PER_MS,
	};

	hwcpc_record_seal(&clocks, HWCPC_RECORD_CLOCKS, 0, sizeof(clocks));
	if (!fwrite(&clocks, sizeof(clocks), 1, stdout))
		err(1, "write");
}

static void write_event(char *rest)
{
	uint64_t record[HWCPC_MAX_EVENT_BYTES / sizeof(uint64_t)];
	struct hwcpc_event_record event = { .kind = 1 };
	const char *name;

	event.time_ns = now_ns + strtoll(rest + 1, &rest, 10) * 1000;
	if (!strncmp(rest, " clocks ", strlen(" clocks "))) {
		write_clocks(event.time_ns, rest + strlen(" clocks "));
		return;
	}
	for (; (name = hwcpc_event_kind_name(event.kind)); event.kind++)
		if (!strncmp(rest + 1, name, strlen(name)))
			break;
	if (!name)
		errx(1, "an event has no kind");
	event.pid = strtoul(rest + 1 + strlen(name), &rest, 10);
	event.track = strtoll(rest, &rest, 10);
	event.value = strtoull(rest, &rest, 10);
	if (event.kind == HWCPC_EVENT_LOST)
		event.track = now_ns + event.track * 1000;
	if (!fwrite(record, hwcpc_event_write(record, &event, rest + !!*rest, ""), 1, stdout))
		err(1, "write");
}

int main(int argc, char **argv)
{
	struct hwcpc_writer_options options = {
		.size = sizeof(options),
		.gpu = &gpu,
		.period_ns = NS_PER_MS,
		.nr_clocks = 1,
	};
	struct hwcpc_selection *selection = NULL;
	struct hwcpc_writer *writer;
	const char *names = NULL;
	unsigned long repeats = 1;
	struct hwcpc_db *db;
	int option;

	while ((option = getopt(argc, argv, "N:e:g:m:n:t:")) != -1) {
		if (option == 'e')
			names = optarg;
		else if (option == 'g')
			gpu.gpu_id = strtoull(optarg, NULL, 0);
		else if (option == 'm')
			gpu.core_mask = strtoull(optarg, NULL, 0);
		else if (option == 'n')
			repeats = strtoul(optarg, NULL, 0);
		else if (option == 'N' && nr_notes < sizeof(notes) / sizeof(*notes))
			notes[nr_notes++] = optarg;
		else if (option == 't')
			text = optarg;
		else
			return 1;
	}
	if (text) {
		snprintf(gpu.node, sizeof(gpu.node), "%s", text);
		snprintf(gpu.release, sizeof(gpu.release), "%s", text);
		snprintf(gpu.model, sizeof(gpu.model), "%s", text);
	}
	check(hwcpc_db_open(&db) || hwcpc_view_open_gpu(&view, db, &gpu));
	if (names)
		check(hwcpc_selection_open(&selection, view) || hwcpc_selection_add(selection, names));
	options.selection = selection;
	check(hwcpc_writer_open(&writer, &options));

	flush(writer, sizeof(struct hwcpc_stream_header));
	for (; repeats; repeats--) {
		for (int i = optind; i < argc; i++) {
			if (argv[i][0] == '@')
				write_event(argv[i]);
			else
				add_interval(writer, argv[i]);
			flush(writer, 0);
		}
	}
	check(hwcpc_writer_finish(writer));
	flush(writer, 0);
	hwcpc_writer_close(writer);
	hwcpc_selection_close(selection);
	hwcpc_view_close(view);
	hwcpc_db_close(db);
	return 0;
}
