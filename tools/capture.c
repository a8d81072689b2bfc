// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <hwcpc/events.h>

#include "capture.h"
#include "cpu_names.h"
#include "describe.h"
#include "number.h"
#include "output.h"
#include "text.h"

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
	interrupted = true;
}

/*
 * Ctrl-C is how a live stream is ended, and must not end its reader before the results. It reaches
 * a pipe's writer too, so that is read to its end. A second Ctrl-C ends this program.
 */
static void outlive_interrupt(struct capture *capture)
{
	struct sigaction action = {
		.sa_handler = on_interrupt,
		.sa_flags = SA_RESTART | SA_RESETHAND,
	};
	struct stat file;

	if (fstat(hwcpc_reader_fd(capture->reader), &file))
		return;
	capture->is_file = S_ISREG(file.st_mode) && hwcpc_reader_fd(capture->reader) != STDIN_FILENO;
	if (S_ISREG(file.st_mode))
		return;
	capture->is_device = S_ISCHR(file.st_mode);
	sigaction(SIGINT, &action, NULL);
}

static int open_reader(struct capture *capture, const char *path)
{
	capture->name = path;
	if (!is_standard_stream(path))
		return hwcpc_reader_open(&capture->reader, path) ? fail_library() : 0;

	capture->name = "standard input";
	if (isatty(STDIN_FILENO))
		return fail("standard input is a terminal: name a capture, or pipe one in");
	if (hwcpc_reader_open_fd(&capture->reader, STDIN_FILENO))
		return fail("%s: %s", capture->name, hwcpc_error());
	return 0;
}

bool capture_has_gpu(const struct capture *capture)
{
	return capture->gpu.info.driver || capture->gpu.info.gpu_id || !capture_cpu_scope(capture);
}

const char *capture_cpu_scope(const struct capture *capture)
{
	return hwcpc_reader_note(capture->reader, HWCPC_NOTE_CPU_SCOPE);
}

/* With no names, selects what was recorded. */
static int select_counters(struct capture *capture, const struct words *names)
{
	struct sorted_names sorted = { 0 };
	struct gpu *gpu = &capture->gpu;
	int status = sorted_names_add(&sorted, names->items, names->count);

	capture->only_cpu = only_cpu(&sorted) || !capture_has_gpu(capture);
	capture->cpu_set = sorted.cpu_set;
	if (!status && sorted.gpu.count && !capture_has_gpu(capture))
		status = fail("%s has only the CPU's counters", capture->name);
	else if (!status && capture->only_cpu)
		status = hwcpc_selection_open(&gpu->selection, gpu->view) ? fail_library() : 0;
	else if (!status)
		status = gpu_select(gpu, &sorted.gpu, capture->reader);
	if (!status && (names->count ? sorted.cpu_set != 0 : capture_cpu_scope(capture) != NULL) &&
	    hwcpc_decoder_open_cpu(&capture->cpu, capture->reader, sorted.cpu_set))
		status = fail("%s: %s", capture->name, hwcpc_error());
	sorted_names_release(&sorted);
	return status;
}

static bool read_span(struct capture *capture, struct hwcpc_span *span)
{
	int ret;

	do {
		if (interrupted && capture->is_device)
			return false;
		ret = hwcpc_reader_read(capture->reader, span, -1);
	} while (ret == -EINTR);
	if (ret < 0)
		capture->damage = must(strdup(hwcpc_error()));
	return ret > 0;
}

static void read_range(struct capture *capture)
{
	struct hwcpc_span span;

	if (read_span(capture, &span)) {
		if (!range_filter(&capture->range, span))
			exit(fail("%s: more than %d MiB of events wait for their samples: %s",
				  capture->name, RANGE_MAX_WAITING_MIB,
				  "record fewer, or at a higher rate"));
		capture->drained = capture->range.done;
	} else {
		range_finish(&capture->range);
		capture->drained = true;
	}
}

static struct shown show_seconds(uint64_t ns)
{
	struct shown shown;
	char *end = shown.text + sprintf(shown.text, "%" PRIu64 ".%09u", (uint64_t)(ns / NS_PER_S),
					 (unsigned int)(ns % NS_PER_S));

	while (end[-1] == '0')
		end--;
	memcpy(end - (end[-1] == '.'), " s", sizeof(" s"));
	return shown;
}

struct shown show_offset(const struct capture *capture, uint64_t time_ns)
{
	uint64_t origin_ns = capture->range.origin_ns;

	return show_seconds(time_ns > origin_ns ? time_ns - origin_ns : 0);
}

void print_range(FILE *out, const struct capture *capture)
{
	if (capture->range.is_part)
		print_field(out, "Range", "%s to %s, in whole samples",
			    show_offset(capture, capture->range.begin_ns).text,
			    show_offset(capture, capture->range.end_ns).text);
}

static int refuse_range(const struct capture *capture)
{
	const struct range_request *request = &capture->range.request;
	struct shown from = show_seconds(request->from_ns), to = show_seconds(request->to_ns);
	struct shown length = show_offset(capture, capture->range.read_ns);
	const char *so_far = capture->drained ? "" : " so far";

	if (capture->damage)
		return fail("%s: %s, after %s and before any sample of the range", capture->name,
			    capture->damage, length.text);
	if (request->from_ns >= request->to_ns)
		return fail_usage("--to %s is not after --from %s; %s is %s long%s", to.text,
				  from.text, capture->name, length.text, so_far);
	return fail("no sample has its middle between %s and %s; %s is %s long%s", from.text,
		    request->to_ns == RANGE_NO_END ? "the end" : to.text, capture->name, length.text,
		    so_far);
}

/* Reads up to the range's first sample, so that nothing is written for a range that has none. */
static int find_range(struct capture *capture)
{
	const struct range *range = &capture->range;
	const struct range_request *request = &range->request;

	if (!range->is_part && range->has_origin)
		return 0;
	while (!range->begun && !capture->drained) {
		/* A device has no end, and so no length to wait for. */
		if (capture->is_device && (request->from_ns >= request->to_ns ||
					   range->read_ns - range->origin_ns > request->to_ns))
			break;
		read_range(capture);
	}
	capture->has_ahead = true;
	return range->begun || !range->is_part ? 0 : refuse_range(capture);
}

int capture_reopen(struct capture *again, const struct capture *capture)
{
	*again = (struct capture){ 0 };
	if (open_reader(again, capture->name))
		return EXIT_FAILURE;
	range_open(&again->range, &capture->range.request, again->reader);
	return 0;
}

int capture_open(struct capture *capture, const char *path, const struct capture_options *options)
{
	struct range_request request = { .to_ns = RANGE_NO_END, .crossing = options->crossing };
	struct gpu *gpu = &capture->gpu;
	int status;

	*capture = (struct capture){ 0 };
	if ((options->from && parse_delay(options->from, &request.from_ns)) ||
	    (options->to && parse_delay(options->to, &request.to_ns)) ||
	    (options->interval && parse_duration(options->interval, &capture->interval_ns)))
		return EXIT_USAGE;
	if (open_reader(capture, path) || gpu_open(gpu, hwcpc_reader_gpu(capture->reader)) ||
	    select_counters(capture, &options->counters))
		return EXIT_FAILURE;
	if (hwcpc_decoder_open(&capture->sums, capture->reader, gpu->selection, 0) ||
	    (options->per_core && hwcpc_decoder_open(&capture->cores, capture->reader,
						     gpu->selection, HWCPC_DECODE_PER_CORE)))
		return fail("%s: %s", capture->name, hwcpc_error());
	outlive_interrupt(capture);
	request.layout = capture->only_cpu ? HWCPC_LAYOUT_CPU : HWCPC_LAYOUT_GPU;
	request.with_cpu = capture->cpu;
	range_open(&capture->range, &request, capture->reader);
	status = find_range(capture);
	return status ? status : output_open(options->output, hwcpc_reader_fd(capture->reader));
}

void capture_close(struct capture *capture)
{
	hwcpc_decoder_close(capture->cpu);
	hwcpc_decoder_close(capture->cores);
	hwcpc_decoder_close(capture->sums);
	gpu_close(&capture->gpu);
	hwcpc_reader_close(capture->reader);
	range_close(&capture->range);
	free(capture->rows);
	free(capture->damage);
}

char *column_name(const struct hwcpc_column *column)
{
	char *name = must(malloc(strlen(column->name) + sizeof(".core2147483647")));
	char *end = stpcpy(name, column->name);

	if (column->core >= 0)
		sprintf(end, ".core%d", column->core);
	return name;
}

size_t column_keys(const struct hwcpc_batch *batch, char **keys, size_t **starts)
{
	size_t bytes;
	FILE *out = must(open_memstream(keys, &bytes));

	*starts = must(calloc(batch->nr_columns + 1, sizeof(**starts)));
	for (size_t i = 0; i < batch->nr_columns; i++) {
		char *name = column_name(batch->columns[i]);

		fputs(i ? "," : "", out);
		text_print_json(out, name);
		putc(':', out);
		(*starts)[i + 1] = ftell(out);
		free(name);
	}
	must(fclose(out) ? NULL : *keys);
	return bytes + (batch->nr_columns + 1) * (NUMBER_BYTES + 1);
}

bool capture_next(struct capture *capture, struct hwcpc_span *span)
{
	struct range *range = &capture->range;

	if (!capture->has_ahead)
		range->kept.bytes = 0;
	capture->has_ahead = false;
	while (!range->kept.bytes && !capture->drained) {
		if (range->is_part || range->waiting.bytes) {
			read_range(capture);
			continue;
		}
		if (read_span(capture, span))
			return true;
		capture->drained = true;
	}
	*span = (struct hwcpc_span){ range->kept.data, range->kept.bytes };
	if (span->bytes)
		return true;
	if (capture->at_end || !capture->interval_ns)
		return false;
	capture->at_end = true;
	return true;
}

uint64_t capture_events(const struct capture *capture)
{
	return capture->range.is_part ? capture->range.nr_events :
					hwcpc_reader_events(capture->reader);
}

static struct open_row *open_row_of(struct capture *capture, struct hwcpc_decoder *decoder)
{
	for (size_t i = 0; i < capture->nr_rows; i++)
		if (capture->rows[i].decoder == decoder)
			return &capture->rows[i];
	capture->rows = must(realloc(capture->rows, ++capture->nr_rows * sizeof(*capture->rows)));
	capture->rows[capture->nr_rows - 1] = (struct open_row){ decoder, 0 };
	return &capture->rows[capture->nr_rows - 1];
}

/* Rows lie on a grid that begins at --from, and each has the samples whose middles it holds. */
int capture_merge(struct capture *capture, struct hwcpc_decoder *decoder, uint32_t layout,
		  struct hwcpc_span *span)
{
	uint64_t from_ns = capture->range.request.from_ns, step_ns = capture->interval_ns;
	struct hwcpc_span rest = *span, run = *span;
	struct open_row *row = open_row_of(capture, decoder);
	const struct hwcpc_record *record;
	int ret;

	for (; (record = hwcpc_span_next(&rest)); *span = rest) {
		uint64_t place_ns;

		if (record->type != HWCPC_RECORD_SAMPLE || record->source != layout)
			continue;
		place_ns = range_place(&capture->range, (const void *)record);
		if (!row->until_ns)
			row->until_ns = place_ns - (place_ns - from_ns) % step_ns + step_ns;
		else if (place_ns >= row->until_ns)
			break;
	}
	run.bytes -= span->bytes;
	ret = hwcpc_decoder_add(decoder, &run);
	if (ret || (!span->bytes && !capture->at_end) || !row->until_ns)
		return ret;
	row->until_ns = 0;
	hwcpc_decoder_total(decoder);
	return 1;
}

int capture_decode(struct capture *capture, struct hwcpc_decoder *decoder, struct hwcpc_span *span)
{
	uint32_t layout = decoder == capture->cpu ? HWCPC_LAYOUT_CPU : HWCPC_LAYOUT_GPU;

	return capture->interval_ns ? capture_merge(capture, decoder, layout, span) :
				      hwcpc_decoder_decode(decoder, span);
}

void json_capture_start(struct json *json, const struct capture *capture)
{
	const struct hwcpc_start_record *start = hwcpc_reader_start(capture->reader);

	json_integer(json, "format_version", JSON_FORMAT_VERSION);
	if (capture_has_gpu(capture)) {
		json_gpu(json, &capture->gpu);
	} else {
		json_null(json, "product");
		json_null(json, "display_name");
		json_null(json, "gpu");
	}
	if (capture->cpu)
		json_text(json, "cpu_scope", capture_cpu_scope(capture));
	json_method(json, start);
	json_integer(json, "start_ns", start->start_ns);
	json_if_known(json, "period_ns", start->period_ns);
	if (capture->interval_ns)
		json_integer(json, "interval_ns", capture->interval_ns);
}

static void json_stats(struct json *json, const struct hwcpc_stats *stats, bool measured)
{
	json_begin(json, "stats", '{');
	json_integer(json, "dumps", stats->dumps);
	json_integer(json, "failed_dumps", stats->failed);
	json_integer(json, "late", stats->late);
	json_integer(json, "ring_full", stats->ring_full);
	json_integer(json, "bytes", stats->bytes);
	if (measured) {
		json_integer(json, "cuts_skipped", stats->cuts_skipped);
		json_integer(json, "cpu_ns", stats->cpu_ns);
		json_integer(json, "jitter_sum_ns", stats->jitter_sum_ns);
		json_integer(json, "jitter_max_ns", stats->jitter_max_ns);
	}
	json_end(json, '}');
}

void json_capture_end(struct json *json, const struct capture *capture)
{
	const struct hwcpc_summary_record *summary = hwcpc_reader_summary(capture->reader);
	const char *end = "cut", *error = NULL;

	if (capture->range.is_part) {
		json_begin(json, "range", '{');
		json_integer(json, "from_ns", capture->range.begin_ns - capture->range.origin_ns);
		json_integer(json, "to_ns", capture->range.end_ns - capture->range.origin_ns);
		json_end(json, '}');
	}
	if (capture->range.done) {
		end = "unread";
		summary = NULL;
	} else if (capture->damage) {
		end = "damaged";
		error = capture->damage;
	} else if (summary) {
		end = summary->error ? "aborted" : "whole";
		error = summary->message;
	}
	json_text(json, "end", end);
	json_text(json, "error", error);
	if (summary)
		json_stats(json, &summary->stats,
			   hwcpc_reader_start(capture->reader)->mode != HWCPC_MODE_NONE);
	else
		json_null(json, "stats");
}

int capture_finish(const struct capture *capture)
{
	const struct hwcpc_summary_record *summary = hwcpc_reader_summary(capture->reader);

	if (output_flush())
		return EXIT_FAILURE;
	if (capture->range.done)
		return 0;
	if (capture->damage)
		return fail("%s: %s; only what came before that was read", capture->name,
			    capture->damage);
	if (!summary)
		note("%s was cut before its closing summary; every whole sample was read",
		     capture->name);
	else if (summary->error)
		note("%s: the recording ended early: %s", capture->name, summary->message);
	return 0;
}
