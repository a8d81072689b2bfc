// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "capture.h"
#include "cpu_names.h"
#include "describe.h"
#include "output.h"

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

int capture_open(struct capture *capture, const char *path, const struct capture_options *options)
{
	struct gpu *gpu = &capture->gpu;

	*capture = (struct capture){ 0 };
	if (open_reader(capture, path) || gpu_open(gpu, hwcpc_reader_gpu(capture->reader)) ||
	    select_counters(capture, &options->counters))
		return EXIT_FAILURE;
	if (hwcpc_decoder_open(&capture->sums, capture->reader, gpu->selection, 0) ||
	    (options->per_core && hwcpc_decoder_open(&capture->cores, capture->reader,
						     gpu->selection, HWCPC_DECODE_PER_CORE)))
		return fail("%s: %s", capture->name, hwcpc_error());
	outlive_interrupt(capture);
	return output_open(options->output, hwcpc_reader_fd(capture->reader));
}

void capture_close(struct capture *capture)
{
	hwcpc_decoder_close(capture->cpu);
	hwcpc_decoder_close(capture->cores);
	hwcpc_decoder_close(capture->sums);
	gpu_close(&capture->gpu);
	hwcpc_reader_close(capture->reader);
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

bool capture_next(struct capture *capture, struct hwcpc_span *span)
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

	if (capture->damage) {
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
