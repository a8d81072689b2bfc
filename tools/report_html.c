// SPDX-License-Identifier: MIT
#include <string.h>
#include <unistd.h>

#include "describe.h"
#include "output.h"
#include "report_html.h"
#include "report_html_lanes.h"
#include "report_html_series.h"
#include "text.h"

/* These and the lanes keep a page under 10 MB. */
#define GPU_BYTES	6800000
#define CPU_BYTES	800000

#define SUMMARY_PLACE	"<!--summary-->"
#define DATA_PLACE	"<!--data-->"

struct page {
	const struct capture *capture;
	struct hwcpc_decoder *decoder;	/* the GPU's again, as --interval takes its running total */
	struct series *gpu;	/* either may be NULL */
	struct series *cpu;
	struct lanes *lanes;
};

int page_prepare(struct capture_options *options)
{
	const char *output = options->output;

	options->crossing = true;
	if (!*html_template)
		return fail("this build has no chart library for --html: install libjs-dygraphs, %s",
			    "or set HWCPC_DYGRAPHS to a dygraph.min.js, and build again");
	if ((!output || is_standard_stream(output)) && isatty(STDOUT_FILENO))
		return fail_usage("a page is not for a terminal: add -o PAGE.html");
	return 0;
}

int page_open(struct page **opened, struct capture *capture)
{
	struct page *page = must(calloc(1, sizeof(*page)));

	*opened = page;
	page->capture = capture;
	page->lanes = lanes_open(capture);
	if (capture->cpu)
		page->cpu = series_open(capture, capture->cpu, CPU_BYTES);
	if (!capture_has_gpu(capture))
		return 0;
	if (hwcpc_decoder_open(&page->decoder, capture->reader, capture->gpu.selection,
			       capture->cores ? HWCPC_DECODE_PER_CORE : 0))
		return fail_library();
	page->gpu = series_open(capture, page->decoder, GPU_BYTES);
	return 0;
}

void page_close(struct page *page)
{
	if (!page)
		return;
	series_close(page->gpu);
	series_close(page->cpu);
	hwcpc_decoder_close(page->decoder);
	lanes_close(page->lanes);
	free(page);
}

int page_add(struct page *page, struct hwcpc_span span)
{
	lanes_add(page->lanes, span);
	if ((page->gpu && series_add(page->gpu, span)) || (page->cpu && series_add(page->cpu, span)))
		return fail_library();
	return 0;
}

static const char *place(const char *marker)
{
	return strstr((const char *)html_template, marker);
}

static void print_between(const char *from, const char *to)
{
	fwrite(from, 1, to - from, stdout);
}

void page_begin(void)
{
	text_enter_page();
	print_between((const char *)html_template, place(SUMMARY_PLACE));
}

static void json_prose(struct json *json, const char *key, struct hwcpc_view *view,
		       enum hwcpc_prose kind, const char *name)
{
	json_text(json, key, name ? hwcpc_view_prose(view, kind, name) : NULL);
}

static void json_column(struct json *json, struct hwcpc_view *view, const struct hwcpc_batch *total,
			size_t index, size_t *place)
{
	const struct hwcpc_column *column = total->columns[index];
	const struct hwcpc_counter *counter = column->counter;

	json_begin(json, NULL, '{');
	json_text(json, "name", column->name);
	json_text(json, "unit", unit_label(counter));
	json_bool(json, "isCount", column->accumulates);
	json_text(json, "total", show_cell(total, index, 0).text);
	json_text(json, "label", counter_label(counter));
	json_text(json, "section", counter->section);
	json_text(json, "group", counter->group);
	if (column->core >= 0)
		json_integer(json, "core", column->core);
	/* A counter's other cores follow its first, and share its words. */
	if (!index || strcmp(total->columns[index - 1]->name, column->name)) {
		*place = counter_place(view, counter, *place);
		json_integer(json, "place", *place);
		json_text(json, "equation", counter->equation);
		json_text(json, "confidence", counter->confidence);
		json_prose(json, "description", view, HWCPC_PROSE_COUNTER, counter->machine_name);
		json_prose(json, "erratum", view, HWCPC_PROSE_ERRATUM, counter->machine_name);
		json_prose(json, "aboutGroup", view, HWCPC_PROSE_GROUP, counter->group);
	}
	json_end(json, '}');
}

static void json_source(struct json *json, const struct capture *capture, struct series *series,
			const struct hwcpc_decoder *decoder)
{
	const struct hwcpc_batch *total = hwcpc_decoder_batch(decoder);

	json_begin(json, NULL, '{');
	json_begin(json, "columns", '[');
	for (size_t i = 0, place = 0; i < total->nr_columns; i++)
		json_column(json, capture->gpu.view, total, i, &place);
	json_end(json, ']');
	json_series(json, series);
	json_end(json, '}');
}

void page_end(struct page *page)
{
	const struct capture *capture = page->capture;
	const char *slash = strrchr(capture->name, '/');
	struct json json = { 0 };

	print_between(place(SUMMARY_PLACE) + strlen(SUMMARY_PLACE), place(DATA_PLACE));
	json_begin(&json, NULL, '{');
	json_text(&json, "file", slash ? slash + 1 : capture->name);
	json_text(&json, "gpu", page->gpu ? hwcpc_view_display_name(capture->gpu.view) : NULL);
	json_integer(&json, "interval", page->gpu ? capture->interval_ns : 0);
	json_capture_end(&json, capture);
	json_begin(&json, "sources", '[');
	if (page->gpu)
		json_source(&json, capture, page->gpu, capture->cores ? capture->cores : capture->sums);
	if (page->cpu)
		json_source(&json, capture, page->cpu, capture->cpu);
	json_end(&json, ']');
	json_lanes(&json, page->lanes);
	json_end(&json, '}');
	fputs(place(DATA_PLACE) + strlen(DATA_PLACE), stdout);
}
