// SPDX-License-Identifier: MIT
/*
 * The cost of a sample from its bytes to its values: the reader checks each record, the decoder
 * computes each counter, and the caller reads each value. Set-up is the same for any number of
 * samples, so the difference between two runs under callgrind is the cost of the extra ones.
 */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"
#include "capture.h"

/* The capture is this long, and is read as many times as it takes. */
#define CAPTURE_SAMPLES	1024
#define PERIOD_CYCLES	800000

static const char usage[] =
	"usage: hwcpc-bench decode [OPTION]...\n"
	"  --gpu NAME     the product (Mali-G610)\n"
	"  --cores N      its shader cores (4)\n"
	"  --slices N     its L2 slices (4)\n"
	"  --set all|12   every counter, or six native and six derived ones (all)\n"
	"  --samples N    how many to decode (1000000)\n"
	"  --every-slot   record every slot, not only those that the set needs\n"
	"  --write FILE   write the samples as a capture, and decode nothing\n";

static const char twelve[] =
	"GPUActiveCy,TilerActiveCy,CoreActiveCy,FragEZSKillQd,L2CacheRdLookup,ExtBusRdStallCy\n"
	"GPUPix,ExtBusRdBy,ExtBusWrBy,CoreUtil,ALUUtil,TexUtil";

struct settings {
	const char *gpu;
	const char *counters;
	const char *output;
	uint64_t cores;
	uint64_t slices;
	uint64_t samples;
	bool every_slot;
};

static uint64_t parse_count(const char *option, uint64_t least, uint64_t most)
{
	char *end;
	uint64_t count = strtoull(optarg, &end, 10);

	if (*end || end == optarg || strchr(optarg, '-') || count < least || count > most)
		errx(2, "--%s takes a number from %" PRIu64 " to %" PRIu64, option, least, most);
	return count;
}

static struct settings parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "gpu", required_argument, NULL, 'g' },
		{ "cores", required_argument, NULL, 'c' },
		{ "slices", required_argument, NULL, 'l' },
		{ "set", required_argument, NULL, 's' },
		{ "samples", required_argument, NULL, 'n' },
		{ "every-slot", no_argument, NULL, 'e' },
		{ "write", required_argument, NULL, 'w' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 }
	};
	struct settings settings = {
		.gpu = "Mali-G610", .counters = "*", .cores = 4, .slices = 4, .samples = 1000000,
	};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 'g':
			settings.gpu = optarg;
			break;
		case 'c':
			settings.cores = parse_count("cores", 1, HWCPC_MAX_INSTANCES);
			break;
		case 'l':
			settings.slices = parse_count("slices", 1, HWCPC_MAX_INSTANCES);
			break;
		case 's':
			if (strcmp(optarg, "all") != 0 && strcmp(optarg, "12") != 0)
				errx(2, "--set takes all or 12");
			settings.counters = strcmp(optarg, "all") ? twelve : "*";
			break;
		case 'n':
			settings.samples = parse_count("samples", 0, UINT32_MAX);
			break;
		case 'e':
			settings.every_slot = true;
			break;
		case 'w':
			settings.output = optarg;
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? 0 : 2);
		}
	}
	if (optind < argc)
		errx(2, "unexpected argument '%s'", argv[optind]);
	return settings;
}

/* A busy millisecond: no slot is zero, and each has a magnitude of its own. */
static void add_sample(struct capture *capture)
{
	for (size_t i = 0; i < capture->nr_values; i++)
		capture->values[i] = 1 + capture_random(capture) % (PERIOD_CYCLES >> i % 11);
	capture_add(capture, CAPTURE_PERIOD_NS, 0, HWCPC_STATE_ON);
}

static void write_capture(struct capture *capture, const struct settings *settings)
{
	FILE *file = fopen(settings->output, "we");

	if (!file)
		err(1, "%s", settings->output);
	for (uint64_t i = 0; i <= settings->samples; i++) {
		const void *data;
		size_t bytes;

		if (i < settings->samples)
			add_sample(capture);
		else
			must(hwcpc_writer_finish(capture->writer));
		data = hwcpc_writer_take(capture->writer, &bytes);
		if (fwrite(data, 1, bytes, file) != bytes)
			err(1, "%s", settings->output);
	}
	if (fclose(file))
		err(1, "%s", settings->output);
}

static uint64_t add_bits(const void *column, size_t nr_rows)
{
	uint64_t sum = 0, bits;

#pragma GCC unroll 64
	for (size_t row = 0; row < nr_rows; row++) {
		memcpy(&bits, (const char *)column + row * sizeof(bits), sizeof(bits));
		sum += bits;
	}
	return sum;
}

uint64_t bench_read_values(const struct hwcpc_batch *batch)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < batch->nr_columns; i++) {
		const struct hwcpc_column *column = batch->columns[i];

		sum += add_bits(column->reals ? (const void *)column->reals : column->integers,
				batch->nr_rows);
	}
	return sum;
}

/* Decodes the capture's first @bytes, adds the bits of each value to @digest, and counts rows. */
static uint64_t decode(struct capture *capture, size_t bytes, uint64_t *digest)
{
	const struct hwcpc_batch *batch = hwcpc_decoder_batch(capture->decoder);
	struct hwcpc_reader *reader;
	struct hwcpc_span span;
	uint64_t rows = 0;

	must(hwcpc_reader_open_memory(&reader, capture->data, bytes));
	while (must(hwcpc_reader_read(reader, &span, 0))) {
		while (must(hwcpc_decoder_decode(capture->decoder, &span))) {
			*digest += bench_read_values(batch);
			rows += batch->nr_rows;
		}
	}
	hwcpc_reader_close(reader);
	return rows;
}

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void measure(struct capture *capture, const struct settings *settings)
{
	size_t preamble_bytes, sample_bytes;
	uint64_t done = 0, digest = 0;
	double ns;

	for (int i = 0; i < CAPTURE_SAMPLES; i++)
		add_sample(capture);
	capture_finish(capture);
	must(hwcpc_decoder_open(&capture->decoder, capture->reader, capture->selection, 0));
	hwcpc_reader_preamble(capture->reader, &preamble_bytes);
	sample_bytes = ((const struct hwcpc_record *)(capture->data + preamble_bytes))->size;

	ns = -cpu_ns();
	while (done < settings->samples) {
		uint64_t left = settings->samples - done;
		size_t count = left < CAPTURE_SAMPLES ? left : CAPTURE_SAMPLES;

		if (decode(capture, preamble_bytes + count * sample_bytes, &digest) != count)
			errx(1, "the decoder lost samples");
		done += count;
	}
	ns += cpu_ns();
	printf("%s: %" PRIu64 " samples of %zu bytes, %zu counters, %.1f ns a sample, digest %016"
	       PRIx64 "\n", hwcpc_view_display_name(capture->view), done, sample_bytes,
	       hwcpc_decoder_batch(capture->decoder)->nr_columns, done ? ns / (double)done : 0,
	       digest);
}

int bench_decode(int argc, char **argv)
{
	struct settings settings = parse(argc, argv);
	struct hwcpc_gpu_info gpu = capture_gpu(settings.gpu, UINT64_MAX >> (64 - settings.cores),
						settings.slices);
	struct capture capture;

	capture_open(&capture, &gpu, settings.counters, settings.every_slot);
	if (settings.output)
		write_capture(&capture, &settings);
	else
		measure(&capture, &settings);
	capture_close(&capture);
	return 0;
}
