// SPDX-License-Identifier: MIT
/* The library's entry points by themselves, for selftests/bench/scaling to count. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <hwcpc/attribution.h>
#include <hwcpc/reading.h>

#include "bench.h"
#include "capture.h"

/* A capture, with the counters that it recorded selected. */
struct subject {
	struct hwcpc_reader *reader;
	struct hwcpc_db *db;
	struct hwcpc_view *view;
	struct hwcpc_selection *selection;
	struct hwcpc_span span;
};

static bool next_span(struct subject *subject)
{
	return must(hwcpc_reader_read(subject->reader, &subject->span, -1));
}

static void use_reader(struct subject *subject)
{
	while (next_span(subject))
		while (hwcpc_span_next(&subject->span))
			;
}

/* Every counter, by each of its names. */
static void use_view(struct subject *subject)
{
	const struct hwcpc_counter *counter;
	char formula[4096];

	for (size_t i = 0; (counter = hwcpc_view_counter(subject->view, i)); i++) {
		must(hwcpc_view_find(subject->view, counter->machine_name) ? 0 : -1);
		must(hwcpc_view_formula(subject->view, counter, formula, sizeof(formula)));
		hwcpc_view_prose(subject->view, HWCPC_PROSE_COUNTER, counter->machine_name);
	}
}

static struct hwcpc_decoder *open_decoder(const struct subject *subject, unsigned int flags)
{
	struct hwcpc_decoder *decoder;

	must(hwcpc_decoder_open(&decoder, subject->reader, subject->selection, flags));
	return decoder;
}

static void use_decoder(struct subject *subject)
{
	struct hwcpc_decoder *decoder = open_decoder(subject, HWCPC_DECODE_PER_CORE);

	while (next_span(subject))
		while (must(hwcpc_decoder_decode(decoder, &subject->span)))
			;
	hwcpc_decoder_close(decoder);
}

static void use_reading(struct subject *subject)
{
	struct hwcpc_reading *reading;

	must(hwcpc_reading_open(&reading, subject->view, subject->reader));
	while (next_span(subject))
		must(hwcpc_reading_add(reading, subject->span));
	hwcpc_reading_total(reading);
	hwcpc_reading_close(reading);
}

static void use_pairing(struct subject *subject)
{
	struct hwcpc_activity *activity;
	struct hwcpc_pairing *pairing;

	must(hwcpc_pairing_open(&pairing, subject->reader, HWCPC_BY_JOB));
	while (next_span(subject))
		must(hwcpc_pairing_add(pairing, subject->span));
	while (must(hwcpc_pairing_next(pairing, UINT64_MAX, &activity)))
		;
	hwcpc_pairing_close(pairing);
}

/* A dump for each sample that the capture has. */
static void use_writer(struct subject *subject)
{
	const struct hwcpc_record *record;
	struct capture capture;
	size_t bytes;

	capture_open(&capture, hwcpc_reader_gpu(subject->reader), "*", true);
	for (size_t i = 0; i < capture.nr_values; i++)
		capture.values[i] = capture_random(&capture) >> 44;
	while (next_span(subject)) {
		while ((record = hwcpc_span_next(&subject->span)))
			if (record->type == HWCPC_RECORD_SAMPLE)
				capture_add(&capture, CAPTURE_PERIOD_NS, 0, HWCPC_STATE_ON);
		hwcpc_writer_take(capture.writer, &bytes);
	}
	capture_close(&capture);
}

static void use_capture(const char *path, void (*use)(struct subject *subject))
{
	struct subject subject;

	must(hwcpc_reader_open(&subject.reader, path));
	must(hwcpc_db_open(&subject.db));
	must(hwcpc_view_open_gpu(&subject.view, subject.db, hwcpc_reader_gpu(subject.reader)));
	must(hwcpc_selection_open(&subject.selection, subject.view));
	must(hwcpc_selection_add_recorded(subject.selection, subject.reader));
	use(&subject);
	hwcpc_selection_close(subject.selection);
	hwcpc_view_close(subject.view);
	hwcpc_db_close(subject.db);
	hwcpc_reader_close(subject.reader);
}

int bench_library(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*use)(struct subject *subject);
	} parts[] = {
		{ "decoder", use_decoder }, { "pairing", use_pairing }, { "reader", use_reader },
		{ "reading", use_reading }, { "view", use_view }, { "writer", use_writer },
	};
	struct hwcpc_settings *settings;

	if (argc == 3 && !strcmp(argv[1], "settings")) {
		must(hwcpc_settings_open_file(&settings, argv[2]));
		hwcpc_settings_close(settings);
		return 0;
	}
	for (size_t i = 0; argc == 3 && i < sizeof(parts) / sizeof(*parts); i++) {
		if (!strcmp(argv[1], parts[i].name)) {
			use_capture(argv[2], parts[i].use);
			return 0;
		}
	}
	errx(2, "usage: hwcpc-bench library decoder|pairing|reader|reading|settings|view|writer FILE");
}
